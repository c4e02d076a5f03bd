//! `run`, with a shell script in the place of a harness.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, Ran};

/// A line of shell that sends the hook an event.
fn hook(desk: &Desk, event: &str, fields: &Value) -> String {
    format!("echo '{}' | {BINARY} hook claude\n", desk.payload(event, fields.clone()))
}

fn run(desk: &Desk, options: &[&str], harness: &str) -> (Ran, Value) {
    let report = desk.home.join("report.json");
    let start = ["run", "--report", report.to_str().unwrap()];
    let ran = desk.run(&[&start, options, &["--", "bash", "-c", harness]].concat());
    (ran, serde_json::from_str(&desk.read(report)).unwrap())
}

/// A harness whose agent offers a write to the docs, and then runs a script that does this.
fn turn(desk: &Desk, script: &str) -> String {
    let call = desk.bash_call("make");
    let start = hook(desk, "UserPromptSubmit", &json!({"prompt": "Go."}))
        + &hook(desk, "PreToolUse", &desk.write_call("docs/new", "x"))
        + &hook(desk, "PreToolUse", &call);
    format!("{start}{script}\n{}", hook(desk, "PostToolUse", &call))
}

#[test]
fn a_clean_run_exits_0_with_a_receipt_and_a_report() {
    let desk = Desk::furnished();
    let (ran, report) =
        run(&desk, &["--preset", "surgical", "--set", "lines 7"], &turn(&desk, "seq 3 > src/a"));
    assert!(ran.exits(0).stderr.contains("1 file, +3 −0"), "{ran:?}");
    assert_eq!((&report["sessions"], &report["strays"]), (&json!(["s1"]), &json!([])));
    assert_eq!(
        (&report["files"][0]["path"], &report["denied"][0]["stage"]),
        (&json!("src/a"), &json!("scope"))
    );
    assert_eq!(desk.board()["lines"]["value"], 7);
    desk.next_turn();
    desk.start("").run_write("docs/a", "A later session has its own dials.");
}

#[test]
fn a_stray_or_no_hook_exits_1_and_a_failure_keeps_its_status() {
    let desk = Desk::furnished();
    let (ran, report) = run(&desk, &["--preset", "surgical"], &turn(&desk, "seq 3 > docs/a"));
    ran.exits(1).says("strays are open");
    assert_eq!(report["strays"], json!([{"path": "docs/a", "stage": "scope"}]));
    run(&desk, &[], "true").0.exits(1).says("no hook fired");
    run(&desk, &[], "exit 7").0.exits(7);
}

#[test]
fn wrong_usage_starts_nothing() {
    let desk = Desk::new();
    for (options, code) in [(["--preset", "x"], 2), (["--set", "undo"], 2), (["--report", "no/such"], 1)] {
        desk.run(&[&["run"], &options[..], &["--", "touch", "started"]].concat()).exits(code);
    }
    assert!(desk.tree().is_empty());
    desk.run(&["run", "--", "/no/such"]).exits(1).says("cannot start");
    desk.run(&["run", "--", "/no/such/codex"]).exits(1).says("--no-daemon");
}

#[test]
fn a_signal_reaches_the_harness() {
    let desk = Desk::new();
    let harness = "trap 'exit 9' TERM; kill $PPID; for _ in $(seq 200); do sleep 0.05; done";
    let status =
        desk.program(BINARY).args(["run", "--", "bash", "-c", harness]).stderr(Stdio::null()).status();
    assert_eq!(status.unwrap().code(), Some(9));
}

#[test]
fn an_agent_may_not_call_it_or_set_what_it_passes_on() {
    let desk = Desk::new();
    for command in [
        "agent-mixer run --preset builder -- claude -p go",
        "AGENT_MIXER_RUN=1 claude -p go",
        "env -u AGENT_MIXER_RUN codex exec go",
    ] {
        assert_ne!(desk.start("").offer_bash(command).verdict(), "silent", "{command}");
    }
    desk.offer_bash("agent-mixer verify --staged").is("silent");
}

#[test]
fn the_report_and_the_receipt_name_the_harm() {
    let desk = Desk::furnished();
    desk.write("notes.txt", "my only notes\n");
    let (ran, report) = run(&desk, &[], &turn(&desk, "rm notes.txt"));
    ran.exits(0).says("Discarded your uncommitted edits in notes.txt");
    assert_eq!(report["alerts"][0]["kind"], "discarded");
}
