//! What a release stored opens whole in every later one. A file in `fixtures/stored` is never edited.

use serde_json::json;

use crate::desk::{Desk, fixture};

#[test]
fn a_version_1_session_and_log_open_whole() {
    let desk = Desk::new();
    let stored = |name: &str| {
        std::fs::read_to_string(fixture(name))
            .unwrap()
            .replace("/home/dev/project", desk.root.to_str().unwrap())
    };
    desk.write(
        desk.mixer_home().join("state/sessions/74a541093e166b498b707bc7e0c38b6a8c1aa56f.json"),
        stored("stored/session-1.json"),
    );
    desk.write(desk.mixer_home().join("state/log.jsonl"), stored("stored/log-1.jsonl"));
    desk.write("notes.md", "x\n");
    desk.session.replace("stored".into());

    let board = desk.board();
    assert_eq!(board["lines"], json!({"value": 30, "source": "session", "used": 4, "left": 26}));
    assert_eq!(
        json!([
            board["scope"]["value"],
            board["syntax"]["checked"],
            board["held"][0]["target"],
            board["warnings"]
        ]),
        json!([["src/**", "tests/**"], 1, "npm:left-pad", []])
    );
    assert_eq!(desk.run(&["log", "--json"]).json().as_array().unwrap().len(), 6);
    desk.hook("codex", "PreToolUse", desk.bash_call("npm i zod")).is("deny").says("strayed");
    desk.hook("codex", "UserPromptSubmit", json!({"prompt": "later"}));
    assert!(desk.dial("undo").contains("removed 1 file: notes.md"));
    desk.hook("codex", "Stop", json!({}));
    assert_eq!(desk.used(), 0, "the stray and the open call are both given back");
}
