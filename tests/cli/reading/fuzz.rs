//! Seeded mutations of the fixtures, fed to the real binary. `FUZZ_SECONDS` and `SEED` make it a long search,
//! and `FUZZ_BINARY` names a build to use in place of the test's own.
//!
//! Every input has to get an answer in good form, and none may end in a panic or at the deadline.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{DIALECTS, Desk, Ran, cases, feed, fixture, node, node_command, python, python_command};

const SHELL_TOKENS: &str = "$( ) ( (( )) ${ } { , .. ` \" ' \\ $' \n ; ;; & && | || < > >> << <<- <<< <( >& # ~ * ? [ ] [[ ]] = += ! - -- -i / % : @ é \u{fffc} \r \0 \
    0 99999999999999999999 if then fi for do done case esac while EOF sed find xargs awk perl git cd eval read printf";
const PATCH_TOKENS: &str =
    "\n \r\n @@ *** + - \\ \t é / .. /dev/null --- +++ , 0 99999999999999999999 File: Move End";
const JSON_TOKENS: &str = "\" { } [ ] : , null true 1e999 -1 \\u0000 \\ud800 \\ é .. / % @ ~ /mixer \"\"";

const CODE_TOKENS: &str = "( ) [ ] { } , . : ; = += => ... * ** ? ?. ! - + / \\ \" ' ` ${ f' \n \t # // é 😀 \u{fffc} \r 0 -1 99999999999999999999 \
    if else for in of while def lambda return break try except catch with as import const var function open fs s p";
const NUMBERS: [&str; 8] =
    ["0", "1", "-1", "3", "100000", "4294967296", "9223372036854775807", "-9223372036854775808"];
/// A name, a member, a number, an option, a word, a string, a bracket, and a line.
static PIECES: LazyLock<[Regex; 9]> = LazyLock::new(|| {
    [
        r"[A-Za-z_]\w*",
        r"\.[A-Za-z_]\w*",
        r"[0-9]+",
        r" -[\w-]+",
        r"\S+",
        r#"'[^'\n]*'|"[^"\n]*""#,
        r#"'[^'\n]*'|"[^"\n]*"|\b[sp]\b|\b[0-9]+\b"#,
        r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}",
        r"(?m)^\S.*$",
    ]
    .map(|pattern| Regex::new(pattern).unwrap())
});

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

/// Exchanges words and lines for others of the seeds. Most results still parse, and so reach what lies past the parser.
fn reword(random: &mut Rng, seeds: &[String], tokens: &str) -> String {
    if random.u8(..4) == 0 {
        return lossy(mutate(random, seeds, tokens));
    }
    let mut text = random.choice(seeds).unwrap().clone();
    for _ in 0..random.usize(1..4) {
        let pattern = random.choice(&*PIECES).unwrap();
        let places: Vec<_> = pattern.find_iter(&text).map(|found| found.range()).collect();
        let donor = random.choice(seeds).unwrap();
        let others: Vec<&str> = pattern.find_iter(donor).map(|found| found.as_str()).collect();
        let (Some(place), Some(other)) = (random.choice(places), random.choice(others)) else { continue };
        let is_number = other.bytes().all(|byte| byte.is_ascii_digit());
        let piece = if is_number { random.choice(NUMBERS).unwrap() } else { other };
        text.replace_range(place, piece);
    }
    text
}

fn hook(desk: &Desk, harness: &str, payload: &[u8]) -> Ran {
    let mut usual = desk.hook_command(harness);
    let Some(binary) = std::env::var_os("FUZZ_BINARY") else { return feed(&mut usual, payload) };
    let variables = usual.get_envs().filter_map(|(name, value)| Some((name, value?)));
    feed(desk.program(binary).args(usual.get_args()).envs(variables), payload)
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
            desk.next_turn();
            hook(
                desk,
                "claude",
                desk.payload("UserPromptSubmit", json!({"prompt": "Next."})).to_string().as_bytes(),
            );
        }
        let (harness, payload) = make(&mut Rng::with_seed(seed));
        let ran = hook(desk, harness, &payload);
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

fn offered(desk: &Desk, call: Value) -> (&'static str, Vec<u8>) {
    ("claude", desk.payload("PreToolUse", call).to_string().into_bytes())
}

/// The texts of a file in `fixtures`, which lines of `%%` separate.
fn samples(name: &str) -> Vec<String> {
    std::fs::read_to_string(fixture(name)).unwrap().split("\n%%\n").map(str::to_owned).collect()
}

#[test]
fn shell_reader() {
    let desk = Desk::furnished();
    let hard = samples("shell/parser-commands.txt");
    let seeds =
        [texts("shell/commands.jsonl", "/command"), texts("deps/installs.jsonl", "/command"), hard].concat();
    fuzz(&desk, 600, |random| offered(&desk, desk.bash_call(&lossy(mutate(random, &seeds, SHELL_TOKENS)))));
}

#[test]
fn patch_readers() {
    let desk = Desk::furnished();
    let files = ["one\ntwo\nthree\n", "a\r\nb\n“x”\n\tone", ""].map(str::to_owned);
    let envelopes =
        [texts("codex/patches.jsonl", "/patch"), texts("hermes/patches.jsonl", "/input/patch")].concat();
    let diffs: Vec<String> = texts("shell/commands.jsonl", "/command")
        .into_iter()
        .filter(|command| command.contains("\n@@"))
        .collect();
    fuzz(&desk, 400, |random| {
        let text = |random: &mut Rng, seeds: &[String]| lossy(mutate(random, seeds, PATCH_TOKENS));
        ["a.txt", "f.txt"].iter().for_each(|path| desk.write(path, text(random, &files)));
        let edit = json!({"file_path": "a.txt", "old_string": text(random, &files).chars().take(4).collect::<String>(), "new_string": text(random, &files), "replace_all": true});
        let (dialect, tool, input): (usize, _, Value) = match random.u8(..5) {
            0 => (0, "Edit", edit),
            1 => (2, "replace", edit),
            2 => (0, "Bash", json!({"command": text(random, &diffs)})),
            3 => (3, "patch", json!({"mode": "patch", "patch": text(random, &envelopes)})),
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

/// `wrap` makes a command of a program, and `generated` makes one from a seed.
fn fuzz_code(language: &str, wrap: fn(&str) -> String, generated: fn(u64) -> String) {
    let desk = Desk::furnished();
    desk.write("a.txt", "one\né\r\n😀");
    let body = |command: String| Some(command.split_once("<<'EOF'\n")?.1.strip_suffix("\nEOF")?.to_owned());
    let mut commands = texts("code/commands.jsonl", "/command");
    commands.retain(|command| command.starts_with(language));
    commands.extend((0..40).map(generated));
    let mut seeds: Vec<String> = commands.into_iter().filter_map(body).collect();
    for _ in 0..4 {
        seeds.extend(samples(&format!("fuzz/{language}.txt")));
    }
    fuzz(&desk, 150, |random| offered(&desk, desk.bash_call(&wrap(&reword(random, &seeds, CODE_TOKENS)))));
}

#[test]
fn python_reader() {
    fuzz_code("python", python, python_command);
}

#[test]
fn javascript_reader() {
    fuzz_code("node", node, node_command);
}

#[test]
fn file_list_readers() {
    let desk = Desk::furnished();
    desk.write("src/é.txt", b"one\r\n\xff\0");
    let seeds = samples("fuzz/file-lists.txt");
    // A search from the root would take as long as the machine has files.
    let from_root = Regex::new(r#"(^|[\s;&|('"])/"#).unwrap();
    fuzz(&desk, 150, |random| {
        let command = reword(random, &seeds, SHELL_TOKENS);
        offered(&desk, desk.bash_call(&from_root.replace_all(&command, "$1./")))
    });
}

#[test]
fn powershell_reader() {
    const TOKENS: &str = "$ $( @( @{ ( ) { } [ ] ` \" ' @' '@ \n \r ; | & && > >> 2>&1 = += , . :: # <# * \\ - é 😀 ” \u{a0} \u{fffc} $_ $env: $null";
    let desk = Desk::furnished();
    let seeds = samples("fuzz/powershell.txt");
    fuzz(&desk, 150, |random| {
        offered(&desk, desk.call("PowerShell", json!({"command": reword(random, &seeds, TOKENS)})))
    });
}

#[test]
fn manifest_readers() {
    const TOKENS: &str = "\" ' { } [ ] ( ) < > </ /> <!-- &a *a &amp; : , = == => @ / \\ # // /* . .. - -r -e ; ${ \n \r \t é 😀 \u{feff} null";
    let desk = Desk::furnished();
    let mut by_path: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for case in cases("deps/manifests.jsonl") {
        let [path, text] = ["path", "after"].map(|field| case[field].as_str().unwrap().to_owned());
        by_path.entry(path).or_default().push(text);
    }
    for sample in samples("fuzz/manifests.txt") {
        let (path, text) = sample.split_once('\n').unwrap();
        by_path.entry(path.to_owned()).or_default().push(text.to_owned());
    }
    fuzz(&desk, 200, |random| {
        let (path, seeds) = random.choice(&by_path).unwrap();
        desk.write(path, reword(random, seeds, TOKENS));
        offered(&desk, desk.write_call(path, &reword(random, seeds, TOKENS)))
    });
}

#[test]
fn deep_nesting_is_never_taken_for_a_read_and_crashes_no_reader() {
    let desk = Desk::furnished();
    let nested = |open: &str, close: &str| format!("{}a{}", open.repeat(10_000), close.repeat(10_000));
    let commands = [
        python(&nested("-", "")),
        python(&format!("open('a', 'w')\n{}", nested("lambda: ", ""))),
        node(&format!("fs.rmSync('a');\n{}", nested("a => ", ""))),
        format!("find . {} -delete", nested("\\( ", " \\)")),
        format!("grep -rlE '{}' . | xargs rm", nested("(", ")")),
        format!("rm {}", nested("**/", "")),
    ];
    let mut calls: Vec<Value> = commands.iter().map(|command| desk.bash_call(command)).collect();
    calls.push(desk.call("PowerShell", json!({"command": nested("(", ")")})));
    for (path, text) in [
        ("package.json", nested("{\"a\":", "}")),
        ("Cargo.toml", format!("a = {}", nested("[", "]"))),
        ("pom.xml", nested("<a>", "</a>")),
        ("environment.yml", nested("- ", "")),
        ("build.gradle", nested("dependencies {", "}")),
    ] {
        calls.push(desk.write_call(path, &text));
    }
    desk.start("edits plan; deps block");
    for call in calls {
        desk.before(&call).is("deny").says("plan");
    }
}
