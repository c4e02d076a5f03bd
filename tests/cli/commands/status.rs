//! The status line.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, feed, fixture, with};

/// What Claude Code gives its status-line command.
fn status_json(desk: &Desk, session: &str) -> String {
    let recorded: Value = serde_json::from_str(&desk.read(fixture("claude/status-line.json"))).unwrap();
    with(recorded, json!({"session_id": session, "workspace": {"project_dir": desk.root}})).to_string()
}

/// The line, while stdin stays open after `input`.
fn line_with_open_pipe(desk: &Desk, input: &str) -> String {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(input.as_bytes()).unwrap();
    let output = desk.program(BINARY).arg("status").stdin(reader).stderr(Stdio::inherit()).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn it_shows_the_four_dials_and_the_lines_left() {
    let desk = Desk::new();
    assert_eq!(desk.run(&["status"]).exits(0).stdout, "auto · anywhere · lines off · deps ask\n");
    assert!(!desk.mixer_home().exists(), "looking creates nothing");
    desk.start("preset surgical");
    assert_eq!(desk.run(&["status"]).stdout, "auto · src/** +1 · 30 left · deps ask\n");
    desk.offer_write("src/a.txt", "1\n2\n").is("silent");
    assert_eq!(desk.dial("status"), "auto · src/** +1 · 28 left · deps ask\n");
    assert_eq!(desk.dial("status --json"), desk.dial("board --json"));
}

#[test]
fn it_adds_what_is_switched_on_or_needs_the_person() {
    let desk = Desk::new();
    desk.start("edits ask; secrets block");
    let patch = json!({"command": "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"});
    desk.hook("codex", "PreToolUse", desk.call("apply_patch", patch)).is("deny");
    desk.write(desk.mixer_home().join("config.toml"), "linez = 3");
    assert_eq!(
        desk.dial("status"),
        "ask · anywhere · lines off · deps ask · secrets block · 1 held · 1 warning\n"
    );
}

#[test]
fn a_glob_stays_short_and_cannot_steer_the_terminal() {
    let desk = Desk::new();
    desk.dial(&format!("scope \u{202e}{}/**", "long/".repeat(40)));
    let line = desk.dial("status");
    assert!(line.chars().count() < 60 && !line.contains('\u{202e}'), "{line}");
}

#[test]
fn claude_codes_json_picks_the_session_unless_a_flag_does() {
    let desk = Desk::new();
    desk.start("edits plan").start("edits ask");
    assert!(line_with_open_pipe(&desk, &status_json(&desk, "s1")).starts_with("plan · "));
    let flagged = feed(desk.program(BINARY).args(["status", "--saved"]), status_json(&desk, "s1").as_bytes());
    assert!(flagged.stdout.starts_with("auto · "), "{flagged:?}");
}

#[test]
fn a_session_without_a_prompt_yet_shows_its_projects_dials() {
    let desk = Desk::new();
    desk.write(".agent-mixer.toml", "lines = 12");
    desk.write("../input.json", status_json(&desk, "new"));
    assert!(desk.sh(&format!("cd .. && '{BINARY}' status <input.json")).contains(" · 12 left · "));
}

#[test]
fn a_silent_pipe_or_other_input_gives_the_latest_session() {
    let desk = Desk::new();
    desk.start("edits plan");
    for input in ["", r#"{"session_id": "#, "ls -l\n", "[1]"] {
        assert!(line_with_open_pipe(&desk, input).starts_with("plan · "), "{input}");
    }
}
