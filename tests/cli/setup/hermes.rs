//! `install`, `uninstall` and `doctor` for Hermes.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, Ran, feed, fixture};

fn config(desk: &Desk) -> PathBuf {
    desk.home.join(".hermes/config.yaml")
}

fn plugin(desk: &Desk) -> PathBuf {
    desk.home.join(".hermes/plugins/agent-mixer")
}

fn desk_with(settings: &str) -> Desk {
    let desk = Desk::new();
    desk.write(config(&desk), settings);
    desk
}

fn install(desk: &Desk) -> Ran {
    desk.run(&["install", "hermes", "--yes"])
}

fn uninstall(desk: &Desk) -> Ran {
    desk.run(&["uninstall", "hermes", "--yes"])
}

fn checkup(desk: &Desk) -> Value {
    let all = desk.run(&["doctor", "--json"]).json();
    all["harnesses"].as_array().unwrap().iter().find(|harness| harness["name"] == "hermes").unwrap().clone()
}

#[test]
fn install_adds_one_line_and_uninstall_leaves_no_trace() {
    let settings = fs::read_to_string(fixture("hermes/config.yaml")).unwrap();
    let desk = desk_with(&settings);
    let preview = desk.run(&["install", "hermes"]);
    assert!(preview.exits(0).says("+    - agent-mixer").stdout.lines().count() < 50, "{preview:?}");
    assert!(!plugin(&desk).exists());

    install(&desk).exits(0);
    install(&desk).exits(0).says("already installed");
    assert_eq!(desk.read(config(&desk)), settings.replace("  enabled:\n", "  enabled:\n    - agent-mixer\n"));
    assert_eq!(desk.read(plugin(&desk).join("binary-path")), format!("{BINARY}\n"));

    desk.write(plugin(&desk).join("__pycache__/relay.cpython-311.pyc"), b"\xa7\r\r\n");
    uninstall(&desk).exits(0);
    assert_eq!(desk.read(config(&desk)), settings);
    assert!(!desk.home.join(".hermes/plugins").exists());
}

#[test]
fn a_missing_config_goes_again_and_an_empty_one_stays() {
    let desk = Desk::new();
    let elsewhere = desk.home.join("other home");
    for (verb, exists) in [("install", true), ("uninstall", false)] {
        feed(desk.program(BINARY).args([verb, "hermes", "--yes"]).env("HERMES_HOME", &elsewhere), b"")
            .exits(0);
        assert_eq!((elsewhere.join("config.yaml").exists(), elsewhere.exists()), (exists, exists));
    }
    desk.write(config(&desk), "");
    install(&desk).exits(0);
    uninstall(&desk).exits(0);
    assert_eq!(desk.read(config(&desk)), "");
}

#[test]
fn what_cannot_be_read_or_is_not_ours_is_left_alone() {
    let desk = desk_with("model: a\nplugins: [\n");
    install(&desk).exits(1).says("config.yaml is not valid YAML at line 3");
    assert!(!plugin(&desk).exists());

    desk.write(config(&desk), "");
    desk.write(plugin(&desk).join("__init__.py"), "# mine\n");
    install(&desk).exits(1).says("holds another plugin");
    uninstall(&desk).exits(0);
    assert_eq!(desk.read(plugin(&desk).join("__init__.py")), "# mine\n");
}

#[test]
fn a_shape_that_cannot_be_edited_gets_the_command_instead() {
    let settings = "plugins: {enabled: [notes]}\n";
    let desk = desk_with(settings);
    install(&desk).exits(0).says("hermes plugins enable agent-mixer");
    assert_eq!(desk.read(config(&desk)), settings);
    assert!(checkup(&desk)["problems"][0]["fix"].as_str().unwrap().starts_with("hermes plugins enable"));
}

#[test]
fn the_python_original_is_switched_off_and_its_settings_fill_the_gaps() {
    let entries = "  entries:\n    hermes-agent-mixer:\n      settings:\n        edits: plan\n        scope: [src/**, docs/**]\n        \
                   lines: false\n        deps: block\n        extra_write_tools: [store_*]\n";
    let desk = desk_with(&format!("plugins:\n  enabled:\n  - hermes-agent-mixer\n{entries}"));
    let saved = desk.mixer_home().join("config.toml");
    desk.write(&saved, "Deps = \"allow\" # mine\n");
    assert!(checkup(&desk)["problems"][0]["problem"].as_str().unwrap().contains("Python original"));
    desk.run(&["install", "hermes"]).says("edits = \"plan\"");
    assert_eq!(desk.board()["edits"]["value"], "auto");

    install(&desk).exits(0);

    assert_eq!(desk.read(config(&desk)), format!("plugins:\n  enabled:\n  - agent-mixer\n{entries}"));
    let carried = "edits = \"plan\"\nscope = [\"src/**\", \"docs/**\"]\nlines = \"off\"\nextra_write_tools = [\"store_*\"]\n";
    assert_eq!(desk.read(&saved), format!("Deps = \"allow\" # mine\n{carried}"));
    desk.run(&["--saved", "reset"]).exits(0);
    install(&desk).says("already installed");
    assert_eq!(desk.board()["edits"]["value"], "auto");
}

#[test]
fn doctor_names_each_fault_and_install_mends_it() {
    let desk = Desk::new();
    install(&desk).exits(0);
    for (file, text, quality) in [
        (config(&desk), "plugins:\n  enabled: [agent-mixer]\n  disabled: [agent-mixer]\n", "enabled"),
        (config(&desk), "plugins:\n  enabled: []\n", "enabled"),
        (plugin(&desk).join("relay.py"), "# an older one\n", "current"),
        (plugin(&desk).join("binary-path"), "/gone/agent-mixer\n", "proven"),
    ] {
        desk.write(&file, text);
        let faulty = checkup(&desk);
        assert_eq!(
            (&faulty[quality], &faulty["problems"][0]["fix"]),
            (&json!(false), &json!("agent-mixer install hermes --yes"))
        );
        install(&desk).exits(0);
        let sound = checkup(&desk);
        assert_eq!((&sound[quality], &sound["problems"]), (&json!(true), &json!([])), "{text}");
    }
}

#[test]
fn an_active_profile_without_the_plugin_is_pointed_out() {
    let desk = Desk::new();
    desk.write(desk.home.join(".hermes/active_profile"), "work\n");
    install(&desk).exits(0).says("profile `work`");
    let fix = checkup(&desk)["problems"][0]["fix"]
        .as_str()
        .unwrap()
        .replace("agent-mixer install", &format!("'{BINARY}' install"));
    desk.sh(&fix);
    assert_eq!(checkup(&desk)["problems"], json!([]));
}
