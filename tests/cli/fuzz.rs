//! Seeded mutations of the fixtures, fed to the real binary. `FUZZ_SECONDS` and `SEED` make it a long search.
//!
//! Every input has to get an answer in good form, and none may end in a panic or at the deadline.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::code::{node, python};
use crate::code_property::{node_command, python_command};
use crate::desk::{Desk, cases, feed, fixture};
use crate::failure::DIALECTS;

const SHELL_TOKENS: &str = "$( ) ( (( )) ${ } { , .. ` \" ' \\ $' \n ; ;; & && | || < > >> << <<- <<< <( >& # ~ * ? [ ] [[ ]] = += ! - -- -i / % : @ é \u{fffc} \r \0 \
    0 99999999999999999999 if then fi for do done case esac while EOF sed find xargs awk perl git cd eval read printf";
const PATCH_TOKENS: &str =
    "\n \r\n @@ *** + - \\ \t é / .. /dev/null --- +++ , 0 99999999999999999999 File: Move End";
const JSON_TOKENS: &str = "\" { } [ ] : , null true 1e999 -1 \\u0000 \\ud800 \\ é .. / % @ ~ /mixer \"\"";

fn mutate(random: &mut Rng, seeds: &[String], tokens: &str) -> Vec<u8> {
    let tokens: Vec<&str> = tokens.split(' ').chain([" "]).collect();
    let mut bytes = random.choice(seeds).unwrap().clone().into_bytes();
    for _ in 0..random.usize(1..6) {
        let at = random.usize(..=bytes.len());
        let span = at..bytes.len().min(at + random.usize(..12));
        let other = random.choice(seeds).unwrap().as_bytes();
        match random.u8(..7) {
            0 => _ = bytes.drain(span),
            1 => _ = bytes.splice(at..at, bytes[span].repeat(random.usize(2..40))),
            2 => _ = bytes.splice(at.., other[random.usize(..=other.len())..].iter().copied()),
            3 => _ = bytes.splice(span, random.choice(&tokens).unwrap().bytes()),
            _ => _ = bytes.splice(at..at, random.choice(&tokens).unwrap().bytes()),
        }
    }
    bytes
}

/// `make` gives a harness and a payload for it.
fn fuzz(desk: &Desk, usual: u64, make: impl Fn(&mut Rng) -> (&'static str, Vec<u8>)) {
    desk.write(
        desk.mixer_home().join("config.toml"),
        "scope = ['*/**', '!docs']\nlines = 100000\nsyntax = 'observe'\nsecrets = 'observe'",
    );
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (first, seconds, started) =
        (setting("SEED").unwrap_or(0), setting("FUZZ_SECONDS"), std::time::Instant::now());
    for seed in first.. {
        if seconds.map_or(seed - first == usual, |seconds| started.elapsed().as_secs() >= seconds) {
            return println!("{} inputs", seed - first);
        }
        if seed % 50 == 0 {
            desk.prompt("Next.");
        }
        let (harness, payload) = make(&mut Rng::with_seed(seed));
        let ran = feed(&mut desk.hook_command(harness), &payload);
        let gave_up = ["panicked", "overflowed", "internal error", "time limit"]
            .iter()
            .any(|words| ran.stderr.contains(words) || ran.reason().contains(words));
        assert!(
            ran.verdict() != "crashed" && !gave_up,
            "seed {seed}: {}\n{ran:?}",
            String::from_utf8_lossy(&payload)
        );
    }
}

fn texts(fixture: &str, pointer: &str) -> Vec<String> {
    cases(fixture).iter().filter_map(|case| Some(case.pointer(pointer)?.as_str()?.to_owned())).collect()
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn shell_reader() {
    let desk = Desk::furnished();
    let hard = std::fs::read_to_string(fixture("shell/parser-commands.txt"))
        .unwrap()
        .split("\n%%\n")
        .map(str::to_owned)
        .collect();
    let seeds =
        [texts("shell/commands.jsonl", "/command"), texts("deps/installs.jsonl", "/command"), hard].concat();
    fuzz(&desk, 600, |random| {
        let tool = if random.u8(..10) == 0 { "PowerShell" } else { "Bash" };
        let call = desk.call(tool, json!({"command": lossy(mutate(random, &seeds, SHELL_TOKENS))}));
        ("claude", desk.payload("PreToolUse", call).to_string().into_bytes())
    });
}

#[test]
fn patch_and_manifest_readers() {
    let desk = Desk::furnished();
    let files = ["one\ntwo\nthree\n", "a\r\nb\n“x”\n\tone", ""].map(str::to_owned);
    let envelopes =
        [texts("codex/patches.jsonl", "/patch"), texts("hermes/patches.jsonl", "/input/patch")].concat();
    let diffs: Vec<String> = texts("shell/commands.jsonl", "/command")
        .into_iter()
        .filter(|command| command.contains("\n@@"))
        .collect();
    let manifests = cases("deps/manifests.jsonl");
    fuzz(&desk, 400, |random| {
        let text = |random: &mut Rng, seeds: &[String]| lossy(mutate(random, seeds, PATCH_TOKENS));
        ["a.txt", "f.txt"].iter().for_each(|path| desk.write(path, text(random, &files)));
        let edit = json!({"file_path": "a.txt", "old_string": text(random, &files).chars().take(4).collect::<String>(), "new_string": text(random, &files), "replace_all": true});
        let manifest = random.choice(&manifests).unwrap();
        let (dialect, tool, input): (usize, _, Value) = match random.u8(..6) {
            0 => (0, "Edit", edit),
            1 => (2, "replace", edit),
            2 => (0, "Bash", json!({"command": text(random, &diffs)})),
            3 => (
                0,
                "Write",
                json!({"file_path": manifest["path"], "content": lossy(mutate(random, &[manifest["after"].as_str().unwrap().to_owned()], JSON_TOKENS))}),
            ),
            4 => (3, "patch", json!({"mode": "patch", "patch": text(random, &envelopes)})),
            _ => (1, "apply_patch", json!({"command": text(random, &envelopes)})),
        };
        (
            DIALECTS[dialect].name,
            desk.payload(DIALECTS[dialect].before, desk.call(tool, input)).to_string().into_bytes(),
        )
    });
}

#[test]
fn payload_readers() {
    let desk = Desk::furnished();
    let recorded = |harness: &str| -> Vec<String> {
        let files = std::fs::read_dir(fixture(&format!("{harness}/payloads")))
            .unwrap()
            .map(|file| file.unwrap().path());
        let mut texts: Vec<String> = files
            .map(|file| std::fs::read_to_string(file).unwrap().replace("/home/dev/project", "ROOT"))
            .collect();
        texts.sort();
        texts
    };
    let for_hermes = [
        json!({"tool_name": "patch", "files": [{"op": "write", "path": "ROOT/a", "content": "x\n"}, {"op": "move", "path": "ROOT/a", "to": "ROOT/b"}]}),
        json!({"tool_name": "execute_code", "tool_input": {"code": "print(open('a').read())  # it's \"b\""}}),
        json!({"tool_name": "process", "tool_input": {"action": "submit", "data": "rm a"}, "process_command": "bash"}),
        json!({"hook_event_name": "command", "words": "scope add 'a b' {c,d}/**"}),
    ];
    let seeds = [
        recorded("claude"),
        recorded("codex"),
        recorded("gemini"),
        for_hermes
            .map(|fields| {
                desk.payload("pre_tool_call", fields).to_string().replace(desk.root.to_str().unwrap(), "ROOT")
            })
            .to_vec(),
    ];
    fuzz(&desk, 600, |random| {
        let dialect = random.usize(..4);
        let mut payload =
            lossy(mutate(random, &seeds[dialect], JSON_TOKENS)).replace("ROOT", desk.root.to_str().unwrap());
        // A mutated folder must not lead an audit out of the test's own.
        if let Ok(Value::Object(mut fields)) = serde_json::from_str(&payload) {
            fields.retain(|key, value| {
                !["cwd", "workspace_cwd"].contains(&key.as_str()) || *value == json!(desk.root)
            });
            payload = Value::Object(fields).to_string();
        }
        (DIALECTS[dialect].name, payload.into_bytes())
    });
}

#[test]
fn code_readers() {
    const TOKENS: &str = "( ) [ ] { } , . : ; = += => ... * ** ? ?. ! - + / \\ \" ' ` ${ f' \n \t # // é 😀 \u{fffc} \r 0 -1 99999999999999999999 \
        if else for in of while def lambda return break try except catch with as import const var function open fs s p";
    let desk = Desk::furnished();
    desk.write("a.txt", "one\né\r\n😀");
    let mut scripts = texts("code/commands.jsonl", "/command");
    scripts.extend((0..100).flat_map(|seed| [python_command(seed), node_command(seed)]));
    let bodies = |program: &str| -> Vec<String> {
        let heredocs = scripts.iter().filter(|script| script.starts_with(program));
        heredocs
            .filter_map(|script| Some(script.split_once("<<'EOF'\n")?.1.strip_suffix("\nEOF")?.to_owned()))
            .collect()
    };
    let (in_python, in_javascript) = (bodies("python"), bodies("node"));
    fuzz(&desk, 300, |random| {
        let command = if random.bool() {
            python(&lossy(mutate(random, &in_python, TOKENS)))
        } else {
            node(&lossy(mutate(random, &in_javascript, TOKENS)))
        };
        ("claude", desk.payload("PreToolUse", desk.bash_call(&command)).to_string().into_bytes())
    });
}

#[test]
fn search_powershell_and_project_file_readers() {
    let desk = Desk::furnished();
    let seeds = |lines: &str| lines.lines().map(str::to_owned).collect::<Vec<_>>();
    let in_bash = seeds(
        "grep -rlw --include='*.py' 'get_\\(user\\)' src | xargs rm\nrm $(rg -l -g '!docs' 'a|b') src/**/*.py\n\
        git grep -n -E 'a+' -- src; git ls-files -z | xargs -0 cat\nmise x a -C src -- rtk grep a .; make -j 2 test A=b",
    );
    let in_powershell = seeds(
        "$p = 'a b'; (Get-Content $p)[1..2].Trim() | % { \"$_\" } > $env:A\ngci | Move-Item -Destination @('a', \"b`\"\")",
    );
    let files = seeds(
        "<project><groupId>a</groupId><dependency><groupId>a</groupId><artifactId>b</artifactId></dependency></project>\n\
        <Project><PackageReference Include=\"A\"/></Project>\ndependencies { api(\"a:b:1\"); api group: 'a', name: 'c' }\n\
        dependencies: [a=1, {pip: [b]}]\n{\"imports\": {\"a\": \"jsr:@a/b@1/c\"}}",
    );
    fuzz(&desk, 300, |random| {
        let path =
            random.choice(["pom.xml", "a.csproj", "build.gradle", "environment.yml", "deno.json"]).unwrap();
        let call = match random.u8(..3) {
            0 => desk.bash_call(&lossy(mutate(random, &in_bash, SHELL_TOKENS))),
            1 => desk
                .call("PowerShell", json!({"command": lossy(mutate(random, &in_powershell, SHELL_TOKENS))})),
            _ => desk.write_call(path, &lossy(mutate(random, &files, JSON_TOKENS))),
        };
        ("claude", desk.payload("PreToolUse", call).to_string().into_bytes())
    });
}
