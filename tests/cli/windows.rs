//! Windows: Git Bash's paths, its small stack, and the main job from end to end.

use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Desk, feed};

/// `C:\Work` as `/c/Work`.
fn mounted(path: &Path) -> String {
    let text = path.to_str().unwrap().replace('\\', "/");
    format!("/{}{}", text[..1].to_lowercase(), &text[2..])
}

fn furnished() -> (Desk, String) {
    let desk = Desk::new();
    desk.write("src/a.txt", "a\n");
    desk.write("docs/b.txt", "b\n");
    let root = mounted(&desk.root);
    (desk, root)
}

#[test]
fn a_mounted_drive_is_the_drive() {
    let (desk, root) = furnished();
    desk.start("scope src");
    for root in [format!("/cygdrive{root}"), root] {
        for command in
            ["echo x > ROOT/IN/c", "cd ROOT/IN && touch c", "rm ROOT/IN/*.txt", "cp ROOT/src/a.txt ROOT/IN/c"]
        {
            let command = command.replace("ROOT", &root);
            desk.offer_bash(&command.replace("IN/", "src/").replace("IN ", "src ")).is("silent");
            desk.offer_bash(&command.replace("IN/", "docs/").replace("IN ", "docs "))
                .is("deny")
                .says("docs/");
        }
    }
}

#[test]
fn a_mounted_drive_does_not_hide_mixers_files() {
    let desk = Desk::new();
    desk.run(&["install", "claude", "--yes"]).exits(0);
    desk.start("preset builder");
    let home = mounted(&desk.home);
    desk.offer_bash(&format!("rm {}/.claude/settings.json", home.to_lowercase())).is("ask");
    desk.offer_bash(&format!("rm {home}/.claude/s*.json")).is("ask");
    desk.offer_bash(&format!("cd {home} && rm -r mixer")).is("deny");
    let write = json!({"file_path": format!("{home}/mixer/config.toml"), "content": ""});
    desk.before(&desk.call("Write", write)).is("deny");
}

#[test]
fn file_tools_and_globs_take_a_mounted_drive() {
    let (desk, root) = furnished();
    desk.start(&format!("scope {root}/src/**"));
    for (folder, verdict) in [("src", "silent"), ("docs", "deny")] {
        let path = format!("{root}/{folder}/c");
        desk.offer_write(format!("{folder}/c"), "x").is(verdict);
        desk.before(&desk.call("Write", json!({"file_path": path, "content": "x"}))).is(verdict);
        let input = json!({"path": path, "content": "x"});
        for (harness, tool) in [("pi", "write"), ("hermes", "write_file")] {
            desk.hook(harness, "pre_tool_call", desk.call(tool, input.clone())).is(verdict);
        }
    }
}

#[test]
fn tmp_is_the_temp_folder_to_git_bash_alone() {
    let (desk, root) = furnished();
    desk.start("scope src");
    for command in [
        "echo x > /tmp/a",
        "cd /tmp && touch a",
        "ls > /tmp/log-$$",
        "ls > $(mktemp)",
        "ls > /dev/fd/2 2> /dev/null",
    ] {
        assert_eq!(desk.offer_bash(command).verdict(), "silent", "{command}");
    }
    for path in ["/tmp/a".to_owned(), format!("{root}/src/c")] {
        desk.before(&desk.call("PowerShell", json!({"command": format!("Set-Content {path} x")}))).is("deny");
    }
}

#[test]
fn qwen_code_runs_bash_when_started_from_git_bash() {
    let (desk, root) = furnished();
    desk.start("scope src");
    for (folder, verdict) in [("src", "silent"), ("docs", "deny")] {
        let call = desk.call("run_shell_command", json!({"command": format!("echo x > {root}/{folder}/c")}));
        let payload = desk.payload("PreToolUse", call).to_string();
        feed(desk.hook_command("qwen").env("MSYSTEM", "MINGW64"), payload.as_bytes()).is(verdict);
    }
}

#[test]
fn a_turn_is_counted_audited_and_undone() {
    let (desk, _) = furnished();
    let before = desk.tree();
    desk.start("scope src; lines 10");
    desk.run_write("src/a.txt", "a\nb\n");
    assert_eq!(desk.used(), 1);
    let call = desk.call("PowerShell", json!({"command": r".\build.ps1"}));
    desk.before(&call).is("silent");
    desk.write("docs/stray.txt", "x\n");
    desk.after(&call).says("docs/stray.txt");
    desk.dial("undo turn");
    assert_eq!(desk.tree(), before);
}

#[test]
fn a_long_list_fits_the_stack() {
    let desk = Desk::new();
    desk.start("edits plan");
    desk.offer_bash(&format!("{}:", ": && ".repeat(990))).is("silent");
}

#[test]
fn every_harness_is_installed_proven_and_uninstalled() {
    let desk = Desk::new();
    for checkup in desk.run(&["doctor", "--json"]).json()["harnesses"].as_array().unwrap() {
        desk.run(&["install", checkup["name"].as_str().unwrap(), "--yes"]).exits(0);
    }
    let all_are = |fields: &[&str], wanted: bool| {
        let report = desk.run(&["doctor", "--json"]).json();
        for checkup in report["harnesses"].as_array().unwrap() {
            assert!(fields.iter().all(|field| checkup[field] == wanted), "{checkup}");
        }
    };
    all_are(&["installed", "current", "proven"], true);
    desk.run(&["uninstall", "--yes"]).exits(0);
    all_are(&["installed"], false);
}

#[test]
fn a_payload_that_never_ends_is_refused_at_the_deadline() {
    let desk = Desk::new();
    let mut hook = desk.hook_command("claude").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _held_open = hook.stdin.take();
    let output = hook.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("did not arrive in time"));
}
