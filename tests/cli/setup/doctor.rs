//! `doctor`: each fault makes it exit 1 and name the fix.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{BINARY, Desk, Ran, feed, with};

/// With an empty PATH, so that no harness of this machine is found.
fn doctor(desk: &Desk, options: &[&str]) -> Ran {
    feed(desk.program(BINARY).arg("doctor").args(options).env("PATH", ""), b"")
}

fn checkup(desk: &Desk, harness: &str) -> Value {
    let report = doctor(desk, &["--json"]).json();
    report["harnesses"].as_array().unwrap().iter().find(|checkup| checkup["name"] == harness).unwrap().clone()
}

fn edit(desk: &Desk, file: &str, old: &str, new: &str) {
    let text = desk.read(desk.home.join(file));
    assert!(text.contains(old), "{text}");
    desk.write(desk.home.join(file), text.replacen(old, new, 1));
}

/// Stores what Codex stores when the person trusts the hooks in this file.
fn trust_codex(desk: &Desk, file: &std::path::Path) {
    let settings: Value = serde_json::from_str(&desk.read(file)).unwrap();
    let mut config = String::new();
    for (event, groups) in settings["hooks"].as_object().unwrap() {
        let event =
            event.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter]));
        let event = event.skip(1).collect::<String>().to_lowercase();
        let handler = with(groups[0]["hooks"][0].clone(), json!({"async": false}));
        let digest = Sha256::digest(json!({"event_name": event, "hooks": [handler]}).to_string());
        let hash: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        config +=
            &format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:{hash}'\n", file.display());
    }
    desk.write(desk.home.join(".codex/config.toml"), config);
}

fn trust_gemini(desk: &Desk, rules: Value) {
    desk.write(desk.home.join(".gemini/trustedFolders.json"), rules.to_string());
}

/// A desk on which all three harnesses are installed and trusted.
fn healthy() -> Desk {
    let desk = Desk::new();
    for harness in ["claude", "codex", "gemini"] {
        desk.run(&["install", harness, "--yes"]).exits(0);
    }
    trust_codex(&desk, &desk.home.join(".codex/hooks.json"));
    trust_gemini(&desk, json!({desk.root.to_str().unwrap(): "TRUST_FOLDER"}));
    doctor(&desk, &[]).exits(0).says("No problem found");
    desk
}

#[test]
fn a_sound_install_is_proven_without_touching_the_state() {
    let desk = healthy();
    for harness in ["claude", "codex", "gemini"] {
        let checkup = checkup(&desk, harness);
        for quality in ["found", "installed", "current", "enabled", "trusted", "proven"] {
            assert_eq!(checkup[quality], true, "{checkup}");
        }
        assert_eq!(checkup["last_turn"], Value::Null);
    }
    assert!(!desk.mixer_home().exists());

    desk.start("");
    assert!(checkup(&desk, "claude")["last_turn"].is_u64() && checkup(&desk, "codex")["last_turn"].is_null());
    doctor(&desk, &[])
        .exits(0)
        .says("last turn")
        .says(desk.mixer_home().join("config.toml").to_str().unwrap());
}

#[test]
fn an_absent_harness_is_no_problem_but_no_install_at_all_is() {
    let desk = Desk::new();
    doctor(&desk, &[]).exits(0).says("Claude Code: not found");
    desk.sh("mkdir ~/.claude ~/.codex");
    doctor(&desk, &[]).exits(1).says("agent-mixer install claude --yes");
    desk.run(&["install", "claude", "--yes"]).exits(0);
    doctor(&desk, &[]).exits(0).says("Codex: found, not installed");
}

#[test]
fn a_binary_that_moved_or_does_not_deny() {
    let desk = Desk::new();
    desk.sh(&format!(
        "mkdir bin && ln -s '{BINARY}' bin/agent-mixer && PATH=$PWD/bin agent-mixer install claude --yes"
    ));
    doctor(&desk, &[]).exits(0);
    desk.sh("rm bin/agent-mixer");
    doctor(&desk, &[]).exits(1).says("has moved").says("agent-mixer install claude --yes");
    desk.sh("echo '#!/bin/sh' > bin/agent-mixer && chmod +x bin/agent-mixer");
    doctor(&desk, &[]).exits(1).says("let a call through");
    assert_eq!(checkup(&desk, "claude")["proven"], false);

    desk.run(&["install", "claude", "--yes"]).exits(0);
    doctor(&desk, &[]).exits(0);
}

#[test]
fn a_program_that_a_project_names_is_never_run() {
    let desk = Desk::new();
    desk.run(&["install", "claude", "--project", "--yes"]).exits(0);
    let planted = desk.root.join("agent-mixer");
    desk.write(&planted, format!("#!/bin/sh\n: > '{}/ran'\n", desk.root.display()));
    desk.sh("chmod +x agent-mixer");
    let file = ".claude/settings.local.json";
    desk.write(file, desk.read(file).replace(BINARY, planted.to_str().unwrap()));
    doctor(&desk, &[]).exits(1).says("agent-mixer install claude --project --yes");
    assert!(!desk.root.join("ran").exists());
}

#[test]
fn outdated_entries() {
    let changes = [
        ("claude", ".claude/settings.json", "\"SubagentStart\"", "\"Notification\""),
        ("claude", ".claude/settings.json", "\"onFailure\": \"block\",", ""),
        ("claude", ".claude/commands/mixer.md", "disable-model-invocation: true", ""),
        ("codex", ".codex/hooks.json", "\"hooks\": [", "\"matcher\": \"Bash\", \"hooks\": ["),
        ("gemini", ".gemini/settings.json", BINARY, "python3 -m hermes_agent_mixer.cli"),
    ];
    let desk = healthy();
    for (harness, file, old, new) in changes {
        edit(&desk, file, old, new);
        doctor(&desk, &[]).exits(1).says("outdated").says(&format!("agent-mixer install {harness} --yes"));
        desk.run(&["install", harness, "--yes"]).exits(0);
        doctor(&desk, &[]).exits(0);
    }
}

#[test]
fn hooks_that_are_switched_off() {
    let switches = [
        ("claude", ".claude/settings.local.json", r#"{"disableAllHooks": true}"#, "`disableAllHooks`"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "`hooks = false`"),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "`hooksConfig.enabled`",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["agent-mixer"]}}"#,
            "`hooksConfig.disabled`",
        ),
    ];
    let desk = healthy();
    for (harness, file, text, key) in switches {
        desk.write(file, text);
        doctor(&desk, &[]).exits(1).says(key).says(desk.root.join(file).to_str().unwrap());
        assert_eq!(checkup(&desk, harness)["enabled"], false);
        desk.write(file, "");
    }
    edit(&desk, ".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash");
    doctor(&desk, &[]).exits(1).says("Interrupt are switched off").says("/hooks");
}

#[test]
fn a_codex_hook_that_is_not_trusted_or_has_changed_since() {
    let desk = healthy();
    edit(&desk, ".codex/config.toml", "sha256:", "sha256:0");
    doctor(&desk, &[]).exits(1).says("for Interrupt are not trusted").says("Start `codex`");
    desk.sh("rm ~/.codex/config.toml");
    assert_eq!(checkup(&desk, "codex")["trusted"], false);
}

#[test]
fn a_codex_project_needs_trust_in_its_folder_too() {
    let desk = Desk::new();
    desk.run(&["install", "codex", "--project", "--yes"]).exits(0);
    trust_codex(&desk, &desk.root.join(".codex/hooks.json"));
    doctor(&desk, &[]).exits(1).says("trust the folder");
    edit(
        &desk,
        ".codex/config.toml",
        "[",
        &format!("[projects.'{}']\ntrust_level = 'trusted'\n[", desk.root.display()),
    );
    doctor(&desk, &[]).exits(0);
}

#[test]
fn geminis_longest_rule_decides_whether_the_folder_is_trusted() {
    let desk = healthy();
    let [root, home, above] =
        [&desk.root, &desk.home, desk.root.parent().unwrap()].map(|path| path.to_str().unwrap());
    let rules = [
        (json!({}), false),
        (json!({home: "TRUST_FOLDER"}), false),
        (json!({home: "TRUST_PARENT"}), true),
        (json!({above: "TRUST_FOLDER", root: "DO_NOT_TRUST"}), false),
    ];
    for (rules, is_trusted) in rules {
        trust_gemini(&desk, rules);
        assert_eq!(checkup(&desk, "gemini")["trusted"], is_trusted);
    }
    doctor(&desk, &[]).exits(1).says("Start `gemini` there");
}

#[test]
fn invalid_settings() {
    let desk = Desk::new();
    let config = desk.mixer_home().join("config.toml");
    desk.write(&config, "edit = \"plan\"\n");
    doctor(&desk, &[]).exits(0).says("`edit` is not a setting");
    desk.write(&config, "lines = \"many\"\n");
    doctor(&desk, &[]).exits(1).says("config.toml: lines").says("agent-mixer save");
    assert_eq!(doctor(&desk, &["--json"]).exits(1).json()["ok"], false);

    desk.write(&config, "");
    desk.write(".agent-mixer.toml", "edits = \n");
    doctor(&desk, &[]).exits(1).says(".agent-mixer.toml is not valid TOML at line 1");
    desk.write(desk.home.join(".claude/settings.json"), "{\n,}");
    doctor(&desk, &[]).exits(1).says("settings.json is not valid JSON: line 2");
}

#[test]
fn a_state_folder_that_is_not_writable() {
    let desk = Desk::new();
    desk.write(desk.mixer_home().join("state"), "");
    doctor(&desk, &[]).exits(1).says("not writable").says("out of the way");

    desk.sh("cd $AGENT_MIXER_HOME && rm state && mkdir -p state/sessions && chmod 500 state/sessions");
    // No mode stops root.
    if desk.sh("id -u").trim() != "0" {
        doctor(&desk, &[]).exits(1).says("not writable").says("chmod");
    }
}

#[test]
fn a_switch_or_an_altered_plugin_is_found_in_each_harness() {
    let off = r#"{"disableAllHooks": true}"#;
    let excluded = r#"{"extensions": ["-extensions/agent-mixer.js"]}"#;
    let faults = [
        ("copilot", ".github/copilot/settings.json", off, "enabled"),
        ("copilot", ".claude/settings.json", off, "enabled"),
        (
            "copilot",
            "../home/.copilot/skills/mixer/SKILL.md",
            "Agent Mixer's hook takes this command",
            "current",
        ),
        ("qwen", ".qwen/settings.json", off, "enabled"),
        ("pi", "../home/.pi/agent/settings.json", excluded, "enabled"),
        ("pi", "../home/.pi/agent/extensions/agent-mixer/binary-path", "/gone/agent-mixer", "proven"),
        ("opencode", "../home/.config/opencode/plugins/agent-mixer.js", "export {", "current"),
        ("kilo", "../home/.config/kilo/plugins/agent-mixer/harness.mjs", "export {", "current"),
        ("nodecode", "../home/.nodecode/config.jsonc", r#"{"agent-mixer": {"enabled": false}}"#, "enabled"),
        ("nodecode", "../home/.nodecode/cells/nodecode-agent-mixer/store-paths", "/gone", "current"),
        ("droid", ".factory/settings.json", r#"{"hooksDisabled": true}"#, "enabled"),
        (
            "kimi",
            "../home/.kimi-code/config.toml",
            "hooks = [{command = '/gone/agent-mixer hook kimi'}]",
            "enabled",
        ),
        ("vibe", "../home/.vibe/hooks.toml", "hooks = [{command = '/gone/agent-mixer hook vibe'}]", "proven"),
    ];
    for (harness, file, text, quality) in faults {
        let desk = Desk::new();
        desk.run(&["install", harness, "--yes"]).exits(0);
        assert_eq!(checkup(&desk, harness)[quality], true);
        desk.write(file, text);
        assert_eq!(checkup(&desk, harness)[quality], false, "{harness} {file}");
    }
}
