//! What a release stored opens whole in every later one. A file in `fixtures/stored` is never edited.

use serde_json::json;

use crate::support::{Desk, fixture, has, killed_at, strays};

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

/// The state of version 2, laid out for a project whose path is as long as the one that it was written for.
fn version_2() -> Desk {
    let mut desk = Desk::new();
    desk.root = format!("{:_<120}", desk.root.display()).into();
    std::fs::create_dir(&desk.root).unwrap();
    desk.sh(&format!(
        r#"cp -R '{0}/project/.' .; chmod 644 */*; mkdir $AGENT_MIXER_HOME; cp -R '{0}/state' $AGENT_MIXER_HOME; root=$PWD
        cd $AGENT_MIXER_HOME/state; perl -pi -e "s|/home/dev/project_+|$root|g" */*.json journal/*/*
        notes=notes/$(printf %s "$root" | git hash-object --stdin); mkdir $notes; mv notes/*.json $notes"#,
        fixture("stored/mid-turn-2").display()
    ));
    desk.session.replace("stored".into());
    desk
}

#[track_caller]
fn assert_version_2_is_whole(desk: &Desk) {
    let turns = desk.json("turns");
    let row = |turn: &serde_json::Value| {
        json!([turn["turn"], turn["by"], turn["session"], turn["undone"], turn["files"]])
    };
    let tried = json!(["src/a.txt", "src/undone.txt"]);
    assert_eq!(
        turns.as_array().unwrap().iter().map(row).collect::<Vec<_>>(),
        [
            json!([7, "agent", "stored", false, ["docs/notes.md", "from.txt", "src/b.txt", "src/to.txt"]]),
            json!([6, "undo", "stored", false, tried]),
            json!([5, "undo", "stored", false, tried]),
            json!([4, "undo", "stored", true, tried]),
            json!([3, "agent", "stored", true, tried]),
            json!([2, "agent", "stored", false, ["src/a.txt"]]),
            json!([1, "agent", "earlier", false, ["src/first.txt"]]),
        ]
    );
    assert_eq!(turns[6]["prompt"], "Write the first file.");
    assert_eq!(
        (desk.used(), strays(desk)),
        (2, vec!["docs/notes.md".into(), "from.txt".into(), "src/to.txt".into()])
    );

    // A script was running, and its audit goes on in the same turn.
    desk.write("src/built.txt", "1\n2\n");
    desk.hook("claude", "PostToolUse", json!({"tool_name": "Bash", "tool_use_id": "open"})).is_quiet();
    assert_eq!((desk.used(), &desk.json("turns 7")[2]["files"]), (4, &json!(["src/built.txt"])));
    desk.dial("redo");
    assert_eq!(desk.read("src/undone.txt"), "undone\n");
    desk.dial("undo; undo turn; undo turn; undo turn; undo turn 1");
    assert_eq!(
        desk.sh("grep -r '[a-z19]' | sort"),
        "docs/notes.md:one\ndocs/notes.md:two\nfrom.txt:moved\nsrc/a.txt:1\nsrc/a.txt:9\nsrc/kept.txt:kept\n"
    );
    desk.dial("undo turn 2 src/kept.txt");
    assert_eq!((desk.sh("ls src"), desk.used()), ("a.txt\n".into(), 0));
}

#[test]
fn version_2_state_from_the_middle_of_a_turn_opens_whole() {
    assert_version_2_is_whole(&version_2());
}

#[test]
fn the_turns_of_version_2_come_before_those_of_a_new_session() {
    let desk = version_2();
    assert!(desk.start("").turn("New.", "echo x > new").contains("turn 8 "));
}

#[test]
fn a_turn_of_version_2_outlives_its_session() {
    let desk = version_2();
    desk.sh("git init -q; rm $AGENT_MIXER_HOME/state/sessions/*");
    desk.run(&["undo", "turn", "1"]).exits(0).says("removed 1 file: src/first.txt");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs strace")]
fn an_upgrade_that_is_killed_at_any_write_loses_nothing() {
    if !has(&Desk::new(), "a killed upgrade", &["strace"]) {
        return;
    }
    for call in ["write", "/^rename", "/^unlink"] {
        let mut kills = 0;
        for nth in (1..).step_by(3) {
            let desk = version_2();
            if !killed_at(&desk, call, nth, &["--session", "stored", "turns"], b"") {
                break;
            }
            kills += 1;
            assert_version_2_is_whole(&desk);
        }
        assert!(kills > 1, "{call}");
    }
}
