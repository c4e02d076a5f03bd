//! A harness runs the call when its hook crashes, so the hook answers in good form whatever goes wrong.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{BINARY, DIALECTS, Desk, feed, lines};

fn session_file(desk: &Desk) -> std::path::PathBuf {
    std::fs::read_dir(desk.mixer_home().join("state/sessions")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn unreadable_input_exits_2_with_the_cause() {
    let desk = Desk::new();
    for dialect in &DIALECTS {
        let whole = dialect.shell_payload(&desk, "touch a");
        let mistyped =
            desk.payload(dialect.before, desk.call(dialect.shell, json!({"command": 7}))).to_string();
        let inputs = [
            (&b""[..], "EOF"),
            (b"[]", "JSON object"),
            (&whole[..whole.len() - 5], "EOF"),
            (b"{}", "hook_event_name"),
            (mistyped.as_bytes(), "command"),
        ];
        // Hermes coerces a model's arguments after the hook, so there a number is no fault of the payload.
        for (input, cause) in
            inputs.into_iter().filter(|(_, cause)| *cause != "command" || dialect.name != "hermes")
        {
            assert_eq!(
                feed(&mut desk.hook_command(dialect.name), input).is("refused").says(cause).stdout,
                ""
            );
        }
        desk.hook(dialect.name, "SomethingNew", json!({"tool_input": 5})).is("silent");
    }
}

#[test]
fn odd_but_readable_input_is_judged() {
    let desk = Desk::new();
    desk.start("scope src");
    for dialect in &DIALECTS {
        let text = String::from_utf8(dialect.shell_payload(&desk, "echo HOLE > a")).unwrap();
        let deep = format!("{{\"extra\":{}{},{}", "[".repeat(100_000), "]".repeat(100_000), &text[1..]);
        let (head, tail) = text.split_once("HOLE").unwrap();
        let variants = [
            [head.as_bytes(), b"\xff\xfe", tail.as_bytes()].concat(),
            text.replace("HOLE", "\\ud800\\u0000").into(),
            deep.into(),
            format!("\u{feff}{text}\r\n").into(),
        ];
        variants.iter().for_each(|payload| {
            _ = feed(&mut desk.hook_command(dialect.name), payload).is("deny").says("outside the scope")
        });
    }
}

#[test]
fn at_each_limit_a_command_is_read_and_past_it_the_reason_names_the_limit() {
    let desk = Desk::new();
    let nested =
        |open: &str, close: &str, depth: usize| format!("{}ls{}", open.repeat(depth), close.repeat(depth));
    let padded = |length: usize| format!("ls #{}", "x".repeat(length - 4));
    let limits = [
        (nested("echo $(", ")", 64), nested("echo $(", ")", 65), "limit of 64"),
        (nested("( ", " )", 64), nested("( ", " )", 10_000), "limit of 64"),
        (nested("{ ", "; }", 64), nested("{ ", "; }", 10_000), "limit of 64"),
        (nested("if ls; then ", "; fi", 64), nested("if ls; then ", "; fi", 10_000), "limit of 64"),
        (
            format!("[[ {} ]]", nested("( ", " )", 60)),
            format!("[[ {} ]]", nested("( ", " )", 10_000)),
            "limit of 64",
        ),
        (
            format!("echo {}", nested("${a:-", "}", 64)),
            format!("cat <<E\n{}\nE", nested("${a:-", "}", 10_000)),
            "limit of 64",
        ),
        (format!("echo {}", nested("{a,", "}", 64)), format!("echo {}", "{".repeat(1 << 20)), "limit of 64"),
        (nested("env ", "", 64), nested("env ", "", 1000), "limit of 64"),
        ("echo {1..100}{1..100}".to_owned(), "echo {1..99999999999}".to_owned(), "10,000 words"),
        ("echo {1..10000}".to_owned(), format!("echo {}", "{a,b}".repeat(5000)), "10,000 words"),
        (padded(4 << 20), padded((4 << 20) + 1), "4 MiB"),
    ];
    for (at_limit, past_limit, words) in &limits {
        desk.start("edits plan");
        DIALECTS[0].offer(&desk, at_limit).is("silent");
        DIALECTS.iter().for_each(|dialect| {
            _ = dialect.offer(&desk, past_limit).is("deny").says(words).says("agent-mixer doctor")
        });
        DIALECTS[0].offer(desk.start(""), past_limit).is("silent");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces ulimit -v")]
fn deep_input_is_refused_by_each_reader_in_little_memory() {
    let desk = Desk::new();
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let calls = [
        (desk.bash_call(&nested("find . -exec ", "")), "100,000 words"),
        (desk.bash_call(&format!("python3 -c '{}'", nested("[", "]"))), "limit of 64"),
        (desk.bash_call(&format!("node -e '{}'", nested("[", "]"))), "limit of 64"),
        (desk.call("PowerShell", json!({"command": nested("iex ", "")})), "not known to be read-only"),
        (desk.call("PowerShell", json!({"command": "ls;".repeat(2 << 20)})), "4 MiB"),
    ];
    let offer = |call: &serde_json::Value| {
        let payload = desk.payload("PreToolUse", call.clone());
        DIALECTS[0].hook_after(&desk, "ulimit -v 400000", payload.to_string().as_bytes())
    };
    desk.start("edits plan");
    for (call, words) in &calls {
        offer(call).is("deny").says(words);
    }
    desk.start("deps block");
    let manifest = format!(r#"{{"files": [{}0]}}"#, "[0],".repeat(1 << 20));
    offer(&desk.write_call("package.json", &manifest)).is("deny").says("over-2-mib");
}

#[test]
fn brackets_in_quoted_text_or_a_heredoc_are_not_nesting() {
    let desk = Desk::new();
    let brackets = "$({[".repeat(2000);
    desk.start("edits plan");
    let commands = [
        format!("echo '{brackets}' # {brackets}"),
        format!("echo \"$(cat <<'E'\n{brackets}\nE\n)\""),
        format!("cat <<E\n{}\nE", "({".repeat(2000)),
    ];
    commands.iter().for_each(|command| desk.offer_bash(command).is_quiet());
}

#[test]
fn explosions_below_the_limits_are_contained() {
    let desk = Desk::new();
    desk.sh("mkdir src; for n in 1 2 3 4 5 6 7 8; do ln -s . src/$n; done; echo x > src/a");
    desk.start("scope src; lines 5");
    let commands = [
        "ls src/*/*/*/*/*/*/*/*/*/*".to_owned(),
        "f() { f; f; }; f".to_owned(),
        "for a in {1..900}; do for b in {1..900}; do for c in {1..900}; do :; done; done; done".to_owned(),
        format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(200)),
        format!("{}ls{}", "while ls; do ".repeat(50), "; done".repeat(50)),
        "ls; ".repeat(3000),
        "ls && ".repeat(20_000) + "ls",
        format!("echo {}", "[a".repeat(20_000)),
        (0..20_000).map(|number| format!("v{number}=a\n")).collect(),
        format!("{}echo {}{}", "echo $(".repeat(60), "x".repeat(100_000), ")".repeat(60)),
    ];
    for command in &commands {
        DIALECTS[0].offer(&desk, &format!("{command}\ntouch outside")).is("deny").says("outside the scope");
    }
}

#[test]
fn a_payload_past_its_limit_stops_writes_only() {
    let desk = Desk::new();
    let padding = "x".repeat(64 << 20);
    desk.start("lines 5");
    for dialect in &DIALECTS {
        let payload =
            String::from_utf8(dialect.shell_payload(&desk, "PADDING")).unwrap().replace("PADDING", &padding);
        dialect
            .hook_after(&desk, "ulimit -v 1500000 2>/dev/null", payload.as_bytes())
            .is("deny")
            .says("64 MiB");
    }
    let prompt =
        format!(r#"{{"session_id": "s1", "hook_event_name": "UserPromptSubmit", "prompt": "{padding}"}}"#);
    feed(&mut desk.hook_command("claude"), prompt.as_bytes()).is("silent");
}

#[test]
fn a_file_past_its_limit_is_named_unless_it_is_free() {
    let desk = Desk::new();
    desk.write("at-limit", "x".repeat(32 << 20));
    desk.write("past-limit", "x".repeat((32 << 20) + 1));
    desk.sh("dd if=/dev/zero of=image bs=1 count=0 seek=4000000000 2>/dev/null");
    desk.start("lines 5; loss allow");
    DIALECTS[0].offer(&desk, "rm at-limit image; mv past-limit other").is("silent");
    DIALECTS.iter().for_each(|dialect| _ = dialect.offer(&desk, "rm past-limit").is("deny").says("32 MiB"));
    desk.offer_bash("echo x >> past-limit").is("deny").says("32 MiB");
    desk.before(&desk.edit_call("past-limit", "a", "b")).is("deny").says("32 MiB");
    desk.start("scope *; loss allow").offer_bash("rm past-limit").is("silent");
}

#[test]
fn fifos_devices_and_link_loops_are_never_opened() {
    let desk = Desk::furnished();
    desk.sh("mkfifo src/pipe src/package.json src/.gitignore; ln -s b src/a; ln -s a src/b; ln -s /dev/urandom src/noise; touch src/$'\\xff'; true");
    desk.start("scope src; lines 99; syntax block; secrets block");
    for path in ["src/pipe", "src/package.json", "src/a", "src/noise"] {
        desk.offer_write(path, "{}").is("silent");
        desk.before(&desk.edit_call(path, "a", "b")).is("silent");
        let command =
            format!("cat {path} > src/copy; echo x >> {path}; sed -i s/a/b/ src/p*; cd src; npm i react");
        DIALECTS.iter().for_each(|dialect| _ = dialect.offer(&desk, &command).is("silent"));
    }
    desk.start("").sh("mkfifo .agent-mixer.toml");
    DIALECTS.iter().for_each(|dialect| dialect.fails_closed(&desk, ":", "not a regular file"));
}

#[test]
fn damaged_or_newer_state_stops_writes_until_reset() {
    for (text, cause) in [
        ("", "damaged"),
        ("{\"version\":1,\"id\":\"s1\",\"tur", "damaged"),
        ("{\"version\":99,\"turn\":[]}", "newer agent-mixer"),
    ] {
        let desk = Desk::new();
        desk.write(session_file(desk.start("lines 5")), text);
        DIALECTS.iter().for_each(|dialect| dialect.fails_closed(&desk, ":", cause));
        desk.run(&["--session", "s1", "lines", "9"]).exits(1).says(cause);
        assert_eq!(desk.read(session_file(&desk)), text);
        desk.prompt("/mixer reset").is("block");
        desk.offer_write("a", "x").is_quiet();
    }
}

#[test]
fn a_full_or_unwritable_disk_stops_writes_and_harms_no_state() {
    let desk = Desk::new();
    desk.start("lines 5").offer_write("first", "x");
    DIALECTS.iter().for_each(|dialect| dialect.fails_closed(&desk, "ulimit -f 0", "cannot write"));
    assert_eq!((desk.used(), desk.sh("ls -A $AGENT_MIXER_HOME/state/sessions | wc -l").trim()), (1, "1"));

    // Root writes anywhere, so a file stands where the folder should be.
    desk.sh("cd $AGENT_MIXER_HOME; rm -r state; touch state; echo 'lines = 5' > config.toml");
    DIALECTS.iter().for_each(|dialect| dialect.fails_closed(&desk, ":", "Not a directory"));
    desk.sh("rm $AGENT_MIXER_HOME/config.toml");
    DIALECTS.iter().for_each(|dialect| _ = dialect.offer(&desk, "echo x > a").is("silent"));
    desk.offer_bash("agent-mixer edits auto").is("deny");
}

#[test]
fn a_held_lock_stops_writes_and_not_reads() {
    let desk = Desk::new();
    desk.start("lines 5");
    let lock = std::fs::File::open(desk.mixer_home().join("state/.lock")).unwrap();
    lock.lock().unwrap();
    let hooks =
        DIALECTS.map(|dialect| (desk.hook_command(dialect.name), dialect.shell_payload(&desk, "echo x > a")));
    std::thread::scope(|scope| {
        for (mut hook, payload) in hooks {
            scope.spawn(move || _ = feed(&mut hook, &payload).is("deny").says("held the lock"));
        }
        DIALECTS.iter().for_each(|dialect| _ = dialect.offer(&desk, "ls").is("silent"));
    });
}

#[test]
fn an_abort_or_the_deadline_ends_in_a_denial() {
    let desk = Desk::new();
    desk.start("lines 5");
    let lock = std::fs::File::open(desk.mixer_home().join("state/.lock")).unwrap();
    lock.lock().unwrap();
    for (dialect, (signal, cause)) in DIALECTS.iter().flat_map(|dialect| {
        [("ABRT", "internal error"), ("ALRM", "time limit")].map(|ending| (dialect, ending))
    }) {
        // The hook is past reading its input once it has the lock's file open.
        let waits = "until ls -l /proc/$$/fd 2>/dev/null | grep -q state/.lock || { [ ! -d /proc ] && sleep 1; }; do sleep 0.01; done";
        let setup = format!("({waits}; kill -{signal} $$) </dev/null & true");
        dialect.hook_after(&desk, &setup, &dialect.shell_payload(&desk, "echo x > a")).is("deny").says(cause);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces ulimit -v")]
fn running_out_of_memory_ends_in_a_denial() {
    let desk = Desk::new();
    desk.write("big", "\n".repeat(30 << 20));
    desk.start("lines 5");
    for dialect in &DIALECTS {
        dialect
            .hook_after(&desk, "ulimit -v 90000", &dialect.shell_payload(&desk, "cat big big big big > a"))
            .is("deny");
    }
}

#[test]
fn a_hook_killed_at_any_moment_leaves_whole_state_and_a_free_lock() {
    let desk = Desk::new();
    desk.start("lines 100000");
    for round in 0..150 {
        let mut hook =
            desk.hook_command("claude").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let payload = desk.payload("PreToolUse", desk.write_call(format!("f{round}"), &lines(5)));
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        std::thread::sleep(std::time::Duration::from_micros(round * 40));
        hook.kill().and_then(|()| hook.wait()).unwrap();
        let board = desk.board();
        assert_eq!((&board["warnings"], board["lines"]["used"].as_u64().unwrap() % 5), (&json!([]), 0));
    }
    desk.offer_write("last", "x").is_quiet();
}

#[test]
fn no_home_and_a_deleted_working_folder_change_nothing() {
    let desk = Desk::new();
    desk.start("scope src");
    for (dialect, setup) in DIALECTS.iter().flat_map(|dialect| {
        ["unset HOME", "mkdir gone; cd gone; rmdir ../gone"].map(|setup| (dialect, setup))
    }) {
        dialect
            .hook_after(&desk, setup, &dialect.shell_payload(&desk, "touch a"))
            .is("deny")
            .says("outside the scope");
        dialect.hook_after(&desk, setup, &dialect.shell_payload(&desk, "touch src/a; make")).is("silent");
    }
    feed(
        desk.program("bash").args(["-c", "mkdir gone; cd gone; rmdir ../gone; exec \"$0\" board", BINARY]),
        b"",
    )
    .exits(1)
    .says("working folder is gone");
}

#[test]
fn a_read_in_a_known_session_writes_nothing() {
    let desk = Desk::furnished();
    desk.start("preset surgical");
    let state = || desk.sh("ls -liR $AGENT_MIXER_HOME; cat $AGENT_MIXER_HOME/state/sessions/*");
    let before = state();
    desk.run_bash("git status | head");
    desk.before(&desk.call("Read", json!({"file_path": "README.md"})));
    assert_eq!(state(), before);
}

#[test]
fn the_log_is_capped() {
    let desk = Desk::new();
    desk.start("edits plan");
    for _ in 0..3 {
        desk.write(desk.mixer_home().join("state/log.jsonl"), "{}\n".repeat(200_000));
        desk.offer_write("a", "x").is("deny");
    }
    assert_eq!(desk.sh("cd $AGENT_MIXER_HOME/state; ls log*"), "log.1.jsonl\n");
    desk.run(&["log"]).says("edits is plan");
}
