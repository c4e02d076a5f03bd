//! The grammar, in a shell and in a prompt.

use serde_json::json;

use crate::support::{BINARY, Desk, feed};

#[test]
fn the_board_starts_at_the_defaults() {
    let desk = Desk::new();
    let board = desk.run(&["board", "--json"]).exits(0).json();
    let expected = [
        ("edits", json!("auto")),
        ("scope", json!([])),
        ("lines", json!(0)),
        ("deps", json!("ask")),
        ("syntax", json!("off")),
        ("secrets", json!("off")),
    ];
    for (dial, value) in expected {
        assert_eq!((&board[dial]["value"], &board[dial]["source"]), (&value, &json!("default")));
    }
    desk.run(&[]).exits(0).says("[auto] ask review plan").says("allow [ask] block");
    assert!(!desk.mixer_home().exists(), "looking creates nothing");
}

#[test]
fn a_preset_sets_all_four_dials_and_leaves_the_guards() {
    let desk = Desk::new();
    desk.dial("syntax block; edits plan; PRESET Surgical");
    let board = desk.board();
    assert_eq!(board["scope"], json!({"value": ["src/**", "tests/**"], "source": "session"}));
    assert_eq!(board["lines"], json!({"value": 30, "source": "session", "used": 0, "left": 30}));
    assert_eq!(
        (&board["edits"]["value"], &board["deps"]["source"], &board["syntax"]["value"]),
        (&json!("auto"), &json!("session"), &json!("block"))
    );
}

#[test]
fn a_bad_value_exits_2_names_the_choices_and_changes_nothing() {
    let desk = Desk::new();
    desk.dial("preset auditor");
    let before = desk.board();
    let mistakes = [
        ("edits maybe", "auto, ask, review or plan"),
        ("lines -5", "a whole number or off"),
        ("lines 99999999999999999999", "a whole number"),
        ("preset nope", "builder, auditor, explorer, reviewer or surgical"),
        ("scope add", "GLOB"),
        ("scope src/{a", "not a glob"),
        ("deps", "allow|ask|block"),
        ("reset now", "no further words"),
        ("save undo", "DIAL VALUE"),
        ("edit plan", "edits"),
        ("--saved edits auto", "only one"),
    ];
    for (words, fix) in mistakes {
        desk.run(&["--session", "s1"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
            .exits(2)
            .says(fix);
    }
    assert_eq!(desk.board(), before);
}

#[test]
fn scope_is_edited_from_the_list_in_force() {
    let desk = Desk::new();
    desk.write("src/a.rs", "");
    desk.dial("save scope src/** docs/**; scope add Tests/** src; scope remove docs/");
    assert_eq!(desk.board()["scope"], json!({"value": ["src/**", "Tests/**"], "source": "session"}));
    desk.run(&["--session", "s1", "scope", "remove", "lib"]).exits(1).says("not in the scope");
    assert!(desk.dial("scope add scr/**").contains("`scr/**` matches no file"));
    assert!(!desk.dial("scope src/*.rs").contains("matches no file"));
    assert!(desk.dial("scope clear; scope show").contains("anywhere"));
}

#[test]
fn without_a_target_the_latest_session_of_the_folder_is_taken() {
    let desk = Desk::new();
    desk.run(&["edits", "plan"]).exits(1).says("--saved");
    desk.start("");
    desk.write("deep/er/file", "");
    feed(desk.program(BINARY).current_dir(desk.root.join("deep/er")).args(["edits", "plan"]), b"")
        .exits(0)
        .says("Agent Mixer · s1");
    feed(desk.program(BINARY).current_dir(&desk.home).args(["edits", "plan"]), b"").exits(1);
    feed(desk.program(BINARY).env("CLAUDE_CODE_SESSION_ID", "named").arg("board"), b"")
        .says("Agent Mixer · named");
    desk.run(&["lines", "5", "--session", "Later"]).exits(0).says("Agent Mixer · Later");
    assert_eq!(desk.board()["edits"]["value"], "plan");
}

#[test]
fn a_session_id_is_never_a_path() {
    let desk = Desk::new();
    desk.run(&["--session", "../../../escape", "edits", "plan"]).exits(0);
    assert_eq!(desk.sh("find .. -name '*escape*' | wc -l").trim(), "0");
    assert_eq!(desk.sh("find ../home/mixer/state -perm /077 | wc -l").trim(), "0", "state is private");
}

#[test]
fn a_prompt_command_is_answered_in_place_of_the_model_and_keeps_the_budget() {
    let desk = Desk::new();
    desk.start("lines 10").offer_write("a", "1\n2\n3\n").is("silent");
    desk.prompt("  /MIXER Lines 20").is("block").says("17 of 20 left");
    desk.prompt("/mixer scope add 'my docs/**' \"b c\"").is("block");
    assert_eq!(desk.board()["scope"]["value"], json!(["my docs/**", "b c"]));
    desk.prompt("/mixer lines lots").is("block").says("whole number");
    desk.prompt("/mixer help approve").is("block").says("approve [ID…] [always]");
    desk.hook(
        "claude",
        "UserPromptExpansion",
        json!({"command_name": "mixer", "command_args": "deps block"}),
    )
    .is("block")
    .says("[block]");
    assert_eq!(desk.used(), 3);
}

#[test]
fn a_prompt_that_only_mentions_the_command_passes_untouched() {
    let desk = Desk::new();
    for text in ["What does /mixer edits plan do?", "/mixers edits plan", "mixer edits plan"] {
        desk.prompt(text).is_quiet();
    }
    assert_eq!(desk.board()["edits"]["value"], "auto");
}

#[test]
fn the_rules_line_is_one_short_line_and_only_off_the_defaults() {
    let desk = Desk::new();
    desk.dial("edits auto; lines off");
    desk.prompt("Go.").is_quiet();
    let globs: Vec<String> = (0..60).map(|number| format!("folder-{number}/**")).collect();
    desk.dial(&format!(
        "edits ask; lines 1234567; deps block; syntax block; secrets block; scope {}",
        globs.join(" ")
    ));
    let line = desk.prompt("Go.").context();
    assert!(line.starts_with("Agent Mixer:") && line.chars().count() < 300 && !line.contains('\n'), "{line}");
    assert!(
        ["folder-0/**", "1234567", "no new dependencies", "do not work around"]
            .iter()
            .all(|part| line.contains(part)),
        "{line}"
    );
    assert_eq!(desk.hook("claude", "SubagentStart", json!({"agent_id": "a"})).context(), line);
}

#[test]
fn the_log_has_decisions_and_changes_but_no_content() {
    let desk = Desk::new();
    desk.start("scope src").offer_write("docs/\u{1b}[31mred", "SECRET TEXT").is("deny");
    let log = desk.run(&["log", "--json"]).json();
    assert_eq!((&log[0]["decision"], &log[0]["target"]), (&json!("change"), &json!("scope src")));
    assert_eq!(
        (&log[1]["decision"], &log[1]["stage"], &log[1]["tool"]),
        (&json!("deny"), &json!("scope"), &json!("Write"))
    );
    desk.dial("save lines 9");
    assert!(!desk.run(&["log"]).says("lines 9").says("red").stdout.contains('\u{1b}'));
    assert!(!desk.read(desk.mixer_home().join("state/log.jsonl")).contains("SECRET"));
}

#[test]
fn check_judges_as_the_hook_would_and_changes_nothing() {
    let desk = Desk::new();
    desk.start("lines 3");
    let write = |path: &str, content: &str| {
        feed(desk.program(BINARY).args(["check", "--json", "--write", path]), content.as_bytes())
    };
    assert_eq!(
        write("a", "1\n2\n").exits(0).json()["writes"],
        json!([{"path": "a", "action": "create", "lines": 2, "exact": true}])
    );
    assert_eq!(write("a", "1\n2\n3\n4\n").exits(1).json()["stage"], "lines");
    feed(desk.program(BINARY).args(["check", "--preset", "surgical", "--write", "a"]), b"")
        .exits(1)
        .says("deny (scope)");
    desk.run(&["check"]).exits(2).says("check -- COMMAND");
    assert_eq!((desk.used(), desk.root.join("a").exists()), (0, false));
}

#[test]
fn help_fits_one_screen_and_each_command_in_it_has_an_example() {
    let desk = Desk::new();
    let in_shell = desk.run(&["--help"]).stdout;
    for help in [&in_shell, &desk.prompt("/mixer help").reason()] {
        assert!(help.lines().count() <= 24 && help.lines().all(|line| line.chars().count() <= 80), "{help}");
        assert!(help.find("undo turn") < help.find("edits") && help.find("edits") < help.find("install"));
    }
    for line in in_shell.lines().filter_map(|line| line.strip_prefix("  ")) {
        let names = match line.split_once(": ") {
            Some((_, names)) => names,
            None => line.split(' ').next().unwrap(),
        };
        for name in names.split(", ") {
            desk.run(&["help", name]).exits(0).says(&format!("Example: agent-mixer {name}"));
            desk.run(&[name, "--help"]).exits(0).says(&format!("Example: agent-mixer {name}"));
        }
    }
}
