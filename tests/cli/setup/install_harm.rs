//! An install protects, or says that it does not, and harms nothing of the person's.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, Ran, feed};

const SETTINGS: &str = "../home/.claude/settings.json";

/// Runs the binary where the only `claude` prints this for its version.
fn with_claude(desk: &Desk, version: &str, arguments: &[&str]) -> Ran {
    desk.sh(&format!("mkdir -p bin; printf '#!/bin/sh\\necho \"{version} (Claude Code)\"' > bin/claude; chmod +x bin/claude"));
    feed(desk.program(BINARY).args(arguments).env("PATH", desk.root.join("bin")), b"")
}

fn settings(desk: &Desk) -> Value {
    serde_json::from_str(&desk.read(SETTINGS)).unwrap()
}

#[test]
fn only_the_events_that_the_version_accepts_are_written() {
    let desk = Desk::new();
    for (version, count) in [("2.1.358", 11), ("2.1.98", 8), ("2.0.30", 6), ("broken", 8), ("2.1.101", 11)] {
        let ran = with_claude(&desk, version, &["install", "claude", "--yes"]);
        assert_eq!(ran.exits(0).stdout.contains("cannot be told"), version == "broken");
        assert_eq!(settings(&desk)["hooks"].as_object().unwrap().len(), count, "{version}");
        with_claude(&desk, version, &["doctor"]).exits(0);
    }
}

#[test]
fn doctor_notices_an_upgrade_and_a_downgrade() {
    let desk = Desk::new();
    with_claude(&desk, "2.1.98", &["install", "claude", "--yes"]).exits(0);
    with_claude(&desk, "2.1.358", &["doctor"]).exits(1).says("outdated");
    with_claude(&desk, "2.1.358", &["install", "claude", "--yes"]).exits(0);
    with_claude(&desk, "2.1.98", &["doctor"]).exits(1).says("your own rules too");
    with_claude(&desk, "broken", &["doctor"]).exits(0).says("need 2.1.101 or later");
}

#[test]
fn a_malformed_hook_that_voids_the_file_is_named() {
    let lint = json!({"type": "command", "command": "lint"});
    let groups = [
        (json!({"matcher": ["Bash"], "hooks": [lint]}), "`matcher`"),
        (json!({"matcher": null, "hooks": [lint]}), "`matcher`"),
        (json!({"matcher": "Bash"}), "`hooks`"),
        (json!({"hooks": [{"command": "lint"}]}), "`type`"),
        (json!({"hooks": [{"type": "command"}]}), "`command`"),
        (json!({"hooks": [{"type": "command", "command": "lint", "timeout": "5"}]}), "`timeout`"),
    ];
    for (group, cause) in groups {
        for (version, event, code) in
            [("2.1.358", "PreToolUse", 1), ("2.1.358", "Stop", 0), ("2.1.101", "Stop", 1)]
        {
            let desk = Desk::new();
            desk.write(SETTINGS, json!({"hooks": {event: [group]}}).to_string());
            let installed = with_claude(&desk, version, &["install", "claude", "--yes"]);
            assert_eq!(installed.stdout.contains(cause), code == 1, "{installed:?}");
            with_claude(&desk, version, &["doctor"]).exits(code);
        }
    }
}

#[test]
fn an_agent_that_would_write_such_a_hook_asks() {
    let desk = Desk::new();
    desk.run(&["install", "claude", "--yes"]).exits(0);
    for (matcher, verdict) in [(json!("Bash"), "silent"), (json!(["Bash"]), "ask")] {
        let mut changed = settings(&desk);
        changed["hooks"]["PreToolUse"].as_array_mut().unwrap().push(json!({"matcher": matcher, "hooks": []}));
        desk.offer_write(SETTINGS, &changed.to_string()).is(verdict);
    }
}

#[test]
fn the_persons_command_file_and_hooks_stay_though_they_mention_mixer() {
    let desk = Desk::new();
    let (file, text) = ("../home/.claude/commands/mixer.md", "Run `agent-mixer doctor` and sum it up.\n");
    let commands = [
        "lint && agent-mixer hook claude",
        "tee log | agent-mixer hook claude",
        "nice agent-mixer hook claude",
    ];
    let hooks = commands.map(|command| json!({"type": "command", "command": command}));
    let before = json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}});
    desk.write(file, text);
    desk.write(SETTINGS, before.to_string());
    for verb in ["install", "uninstall"] {
        desk.run(&[verb, "claude", "--yes"]).exits(0);
        assert_eq!(desk.read(file), text);
        assert_eq!(settings(&desk)["hooks"]["PreToolUse"][0], before["hooks"]["PreToolUse"][0]);
    }
}

#[test]
fn a_file_keeps_its_owner() {
    let desk = Desk::new();
    desk.write(SETTINGS, "{}");
    let path = desk.root.join(SETTINGS);
    if std::os::unix::fs::chown(&path, Some(1234), Some(1234)).is_err() {
        // The release workflow's runners are not root.
        assert!(
            std::env::var_os("CI").is_none() || std::env::var_os("GITHUB_ACTIONS").is_some(),
            "it needs root"
        );
        return eprintln!("only root can give a file away");
    }
    desk.run(&["install", "claude", "--yes"]).exits(0);
    assert_eq!(path.metadata().map(|metadata| (metadata.uid(), metadata.gid())).unwrap(), (1234, 1234));
}

#[test]
fn qwen_code_gets_no_timeout_since_its_versions_differ_on_the_unit() {
    let desk = Desk::new();
    let settings = "../home/.qwen/settings.json";
    let released =
        json!({"type": "command", "command": format!("{BINARY} hook qwen || exit 2"), "timeout": 30});
    desk.write(settings, json!({"hooks": {"PreToolUse": [{"hooks": [released]}]}}).to_string());
    desk.run(&["install", "qwen", "--yes"]).exits(0);
    let text = desk.read(settings);
    assert!(text.contains("hook qwen || exit 2") && !text.contains("timeout"), "{text}");
}

#[test]
fn a_binary_in_a_package_cache_gets_a_warning() {
    for folder in [".npm/_npx/1a2b/node_modules/.bin", ".cache/uv/archive-v0/1a2b/bin"] {
        let desk = Desk::new();
        desk.sh(&format!("mkdir -p ~/{folder} && ln -s '{BINARY}' ~/{folder}/agent-mixer"));
        let mut install = desk.program(BINARY);
        install.args(["install", "codex"]).env("PATH", desk.home.join(folder));
        feed(&mut install, b"").says("is in a package cache folder").says("npm install -g");
    }
}

#[test]
fn json_spells_out_what_could_steer_a_terminal() {
    let ran = Desk::new().run(&["check", "--json", "--", "touch 'a\u{9b}31m\u{202e}b'"]);
    assert!(ran.stdout.is_ascii(), "{ran:?}");
    assert_eq!(ran.json()["writes"][0]["path"], "a\u{9b}31m\u{202e}b");
}
