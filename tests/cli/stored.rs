//! What a release stored opens whole in every later one. A file in `fixtures/stored` is never edited.

use serde_json::json;

use crate::audit::strays;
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

#[test]
fn version_1_state_from_the_middle_of_a_turn_opens_whole() {
    let desk = Desk::new();
    // A workspace's notes lie in a folder that is named by a digest of its path.
    desk.sh(&format!(
        r#"cp -R '{0}/project/.' .; chmod 644 *.txt */*; mkdir $AGENT_MIXER_HOME; cp -R '{0}/state' $AGENT_MIXER_HOME; root=$PWD
        cd $AGENT_MIXER_HOME/state; perl -pi -e "s|/home/dev/project|$root|g" *.json* */*.json
        notes=notes/$(printf %s "$root" | git hash-object --stdin); mkdir $notes; mv notes/*.json $notes"#,
        fixture("stored/mid-turn-1").display()
    ));
    desk.session.replace("mid-turn".into());
    let board = desk.board();
    assert_eq!((&board["lines"]["used"], &board["held"][0]["target"]), (&json!(4), &json!("npm:left-pad")));
    assert_eq!(strays(&desk), ["docs/notes.md", "from.txt", "made.txt", "old/gone.txt", "to.txt"]);

    // A script was running, and its audit goes on.
    desk.write("src/built.txt", "1\n2\n");
    desk.hook("codex", "PostToolUse", json!({"tool_name": "Bash", "tool_use_id": "d"})).is_quiet();
    assert_eq!(desk.used(), 6);
    desk.dial("undo");
    assert_eq!(
        desk.sh("grep -r . | sort"),
        "docs/notes.md:one\ndocs/notes.md:two\nfrom.txt:moved\nold/gone.txt:gone\nsrc/a.txt:a\nsrc/a.txt:b\nsrc/built.txt:1\nsrc/built.txt:2\n"
    );
    assert_eq!(desk.used(), 3);
}
