//! `install` and `uninstall`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, checksums, feed, with};

const CLAUDE: &str = "../home/.claude/settings.json";
const CODEX: &str = "../home/.codex/hooks.json";
const GEMINI: &str = "../home/.gemini/settings.json";

fn settings(desk: &Desk, path: &str) -> Value {
    serde_json::from_str(&desk.read(path)).unwrap()
}

#[test]
fn without_yes_the_change_is_only_shown() {
    let desk = Desk::new();
    desk.write(CLAUDE, "{\n  \"model\": \"opus\"\n}\n");
    let before = checksums(&desk);
    desk.run(&["install", "claude"]).exits(0).says("+  \"hooks\": {").says("commands/mixer.md").says("--yes");
    assert_eq!(checksums(&desk), before);

    desk.run(&["install", "claude", "--yes"]).exits(0);
    let installed = checksums(&desk);
    desk.run(&["uninstall"]).exits(0).says("-  \"hooks\": {").says("--yes");
    desk.run(&["install", "claude", "--yes"]).exits(0).says("already installed");
    assert_eq!(checksums(&desk), installed);
}

#[test]
fn the_tool_hook_sees_every_tool_and_only_it_blocks_on_failure() {
    let desk = Desk::new();
    for (harness, path) in [("claude", CLAUDE), ("codex", CODEX)] {
        desk.run(&["install", harness, "--yes"]).exits(0).says("is in a ");
        let handler = json!({"type": "command", "command": shell_words::join([BINARY, "hook", harness]), "timeout": 30});
        let hooks = &settings(&desk, path)["hooks"];
        assert_eq!(hooks["UserPromptSubmit"], json!([{"hooks": [handler]}]));
        assert_eq!(hooks["PreToolUse"], json!([{"hooks": [with(handler, json!({"onFailure": "block"}))]}]));
    }
    desk.run(&["install", "gemini", "--yes"]).exits(0);
    assert_eq!(settings(&desk, GEMINI)["hooks"]["BeforeTool"][0]["hooks"][0]["timeout"], 30_000);
    assert!(desk.read("../home/.claude/commands/mixer.md").contains("disable-model-invocation: true"));
    assert!(desk.read("../home/.gemini/commands/mixer.toml").contains("/mixer {{args}}"));
}

#[test]
fn trust_is_left_to_the_person() {
    let desk = Desk::new();
    desk.run(&["install", "codex", "--yes"]).exits(0).says("until you trust them");
    desk.run(&["install", "gemini", "--yes"]).exits(0).says("a folder that you trust");
    assert!(
        !desk.home.join(".codex/config.toml").exists()
            && !desk.home.join(".gemini/trustedFolders.json").exists()
    );
}

#[test]
fn with_no_name_each_harness_that_is_found_is_taken() {
    let desk = Desk::new();
    let install =
        || feed(desk.program(BINARY).args(["install", "--yes"]).env("PATH", desk.root.join("bin")), b"");
    install().exits(1).says("no harness was found");
    desk.sh("mkdir bin ~/.gemini && touch bin/codex bin/claude && chmod +x bin/codex");
    install().exits(0).says("Codex: installed").says("Gemini CLI: installed");
    assert!(!desk.home.join(".claude").exists());
}

#[test]
fn settings_json_prints_what_an_install_writes() {
    let desk = Desk::new();
    for (harness, path) in [("claude", CLAUDE), ("codex", CODEX), ("gemini", GEMINI)] {
        let before = checksums(&desk);
        let printed = desk.run(&["install", harness, "--settings-json", "--yes"]).exits(0).json();
        assert_eq!(checksums(&desk), before);
        desk.run(&["install", harness, "--yes"]).exits(0);
        assert_eq!(printed, settings(&desk, path));
    }
    desk.run(&["install", "--settings-json"]).exits(2).says("claude|codex|gemini");
}

#[test]
fn project_and_each_folder_variable_choose_the_place() {
    let desk = Desk::new();
    let places = [
        ("claude", ".claude/settings.local.json", "CLAUDE_CONFIG_DIR", "moved/settings.json"),
        ("codex", ".codex/hooks.json", "CODEX_HOME", "moved/hooks.json"),
        ("gemini", ".gemini/settings.json", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
    ];
    for (harness, in_project, variable, moved) in places {
        let before = checksums(&desk);
        desk.run(&["install", harness, "--project", "--yes"]).exits(0);
        assert!(desk.read(in_project).contains(&format!("hook {harness}")));
        desk.run(&["uninstall", "--project", "--yes"]).exits(0);
        assert_eq!(checksums(&desk), before);

        feed(desk.program(BINARY).args(["install", harness, "--yes"]).env(variable, "moved"), b"").exits(0);
        assert!(desk.read(moved).contains(&format!("hook {harness}")));
    }
    assert_eq!(desk.sh("ls -A ~"), "");
    let in_home = feed(
        desk.program(BINARY).args(["install", "codex", "--project", "--yes"]).current_dir(&desk.home),
        b"",
    );
    in_home.exits(1).says("leave out --project");
}

#[test]
fn the_binary_is_named_by_its_path_entry_and_survives_spaces() {
    let desk = Desk::new();
    let link = desk.root.join("Zoë's tools/agent-mixer");
    fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(BINARY, &link).unwrap();
    feed(desk.program(BINARY).args(["install", "claude", "--yes"]).env("PATH", link.parent().unwrap()), b"")
        .exits(0);

    let installed = settings(&desk, CLAUDE);
    let command = installed["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(shell_words::split(command).unwrap(), [link.to_str().unwrap(), "hook", "claude"]);
    let call = desk.payload("PreToolUse", desk.bash_call("agent-mixer edits auto"));
    feed(desk.program("sh").args(["-c", command]), call.to_string().as_bytes()).is("deny");
}

#[test]
fn a_symlink_and_a_mode_stay() {
    let desk = Desk::new();
    desk.sh("mkdir ~/.claude && echo '{}' > real.json && chmod 640 real.json && ln -s $PWD/real.json ~/.claude/settings.json");
    for (command, is_hooked) in [("install", true), ("uninstall", false)] {
        desk.run(&[command, "claude", "--yes"]).exits(0);
        assert!(desk.root.join(CLAUDE).is_symlink());
        assert_eq!(desk.read("real.json").contains("hook claude"), is_hooked);
        assert_eq!(desk.root.join("real.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
    assert_eq!(desk.read("real.json"), "{}\n");
}

#[test]
fn the_originals_entries_are_replaced_where_they_stand() {
    let desk = Desk::new();
    let run = |command: &str| json!({"type": "command", "command": command});
    let (lint, old) =
        (run("lint --agent-mixer"), run("/usr/bin/python3 -m hermes_agent_mixer.cli hook claude"));
    let before = json!({"hooks": {
        "PreToolUse": [{"matcher": "Write|Bash", "hooks": [old]}, {"matcher": "Bash", "hooks": [old, lint]}],
        "Notification": [{"hooks": [run("'/my tools/agent-mixer' hook claude")]}],
    }});
    desk.write(CLAUDE, before.to_string());
    desk.write("../home/.claude/commands/mixer.md", "The Agent Mixer hook handles /mixer.");
    desk.run(&["install", "claude", "--yes"]).exits(0);

    let fresh = desk.run(&["install", "claude", "--settings-json"]).json();
    let (mut expected, theirs) = (fresh, json!({"matcher": "Bash", "hooks": [lint]}));
    expected["hooks"]["PreToolUse"].as_array_mut().unwrap().push(theirs.clone());
    assert_eq!(settings(&desk, CLAUDE), expected);
    assert!(desk.read("../home/.claude/commands/mixer.md").contains("disable-model-invocation"));

    desk.run(&["uninstall", "--yes"]).exits(0);
    assert_eq!(settings(&desk, CLAUDE), json!({"hooks": {"PreToolUse": [theirs]}}));
}

#[test]
fn what_the_person_adds_after_an_install_outlasts_the_uninstall() {
    let desk = Desk::new();
    desk.run(&["install", "gemini", "--yes"]).exits(0);
    let edited = desk.read(GEMINI).replacen(
        "\"BeforeTool\": [",
        "\"BeforeTool\": [ // mine\n{\"hooks\": []}, // too",
        1,
    );
    desk.write(GEMINI, edited.replace("  }\n}", "  },\n  \"ui\": {}\n}"));
    desk.run(&["uninstall", "--yes"]).exits(0);
    let expected = "{\n  \"hooks\": {\n    \"BeforeTool\": [ // mine\n{\"hooks\": []} // too\n    ]\n  },\n  \"ui\": {}\n}\n";
    assert_eq!(desk.read(GEMINI), expected);
}

#[test]
fn a_command_file_of_the_persons_is_left_alone() {
    let desk = Desk::new();
    desk.write("../home/.claude/commands/mixer.md", "Mix the audio.");
    desk.run(&["install", "claude", "--yes"]).exits(0).says("mixer.md is not ours");
    desk.run(&["uninstall", "claude", "--yes"]).exits(0);
    assert_eq!(desk.read("../home/.claude/commands/mixer.md"), "Mix the audio.");
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone_and_the_error_says_why() {
    let broken: [(&[u8], &str); 9] = [
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "line 2, column 9"),
        (b"{\r\n\t\"a\": 1,\r\n}", "line 2, column 8"),
        ("\u{feff}{\"é\": “x”}".as_bytes(), "line 1, column 7: use straight quotes"),
        (b"{\"hooks\": {", "line 1, column"),
        (b"[]", "line 1, column 1: the whole file must be an object"),
        (b"{\n\"hooks\": {\"Stop\": {}}}", "line 2, column 19: `hooks.Stop` must be a list"),
        (b"{\"hooks\": {},\n\"hooks\": {}}", "line 2, column 1: `hooks` is there twice"),
        (b"{\"a\": \"caf\xe9\"}", "not UTF-8 at line 1, column 11"),
        (b"\xff\xfe{\0}\0", "UTF-16"),
    ];
    for (bytes, cause) in broken {
        let desk = Desk::new();
        desk.write(CLAUDE, bytes);
        let before = checksums(&desk);
        desk.run(&["install", "claude", "--yes"]).exits(1).says("settings.json").says(cause);
        desk.run(&["uninstall", "claude", "--yes"]);
        assert_eq!(checksums(&desk), before);
    }
}

#[test]
fn one_broken_file_does_not_stop_the_other_harnesses() {
    let desk = Desk::new();
    desk.write(CLAUDE, "{");
    desk.write(GEMINI, "{}");
    desk.run(&["install", "--yes"])
        .exits(1)
        .says("Claude Code is not installed")
        .says("Gemini CLI: installed");
}

#[test]
fn a_file_that_the_harness_itself_would_refuse_gets_a_warning() {
    let refused = [
        ("claude", CLAUDE, "{\n// mine\n}", "line 2 has a comment"),
        ("codex", CODEX, "{\"version\": 1}", "the key \"version\""),
        ("codex", CODEX, "\u{feff}{}", "BOM"),
        ("gemini", GEMINI, "\u{feff}{}", "BOM"),
    ];
    for (harness, path, text, cause) in refused {
        let desk = Desk::new();
        desk.write(path, text);
        desk.run(&["install", harness, "--yes"]).exits(0).says(cause);
        desk.run(&["doctor"]).exits(1).says(cause);
    }
}

#[test]
fn new_entries_follow_the_files_own_layout() {
    let desk = Desk::new();
    desk.write(GEMINI, "{\r\n\t\"ui\": {} // café\r\n}");
    desk.run(&["install", "gemini", "--yes"]).exits(0);
    let text = desk.read(GEMINI);
    assert!(
        text.starts_with(
            "{\r\n\t\"ui\": {}, // café\r\n\t\"hooks\": {\r\n\t\t\"BeforeTool\": [\r\n\t\t\t{\r\n"
        ),
        "{text}"
    );
    assert!(text.ends_with("\t\t]\r\n\t}\r\n}") && !text.replace("\r\n", "").contains('\n'), "{text}");
}
