//! The hook's command line, when the binary's path holds what a shell would read as its own.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, Ran, feed};

const ODD_FOLDER: &str = "Tools (x86) O'Brien’s $HOME `a;b& é";
/// Each harness, its file, and its event before a tool call.
const HOOKED: [(&str, &str, &str); 4] = [
    ("claude", "../home/.claude/settings.json", "PreToolUse"),
    ("codex", "../home/.codex/hooks.json", "PreToolUse"),
    ("gemini", "../home/.gemini/settings.json", "BeforeTool"),
    ("qwen", "../home/.qwen/settings.json", "PreToolUse"),
];

fn binary_in(desk: &Desk, folder: &str) -> PathBuf {
    let binary = desk.scratch().join(folder).join(Path::new(BINARY).file_name().unwrap());
    fs::create_dir(binary.parent().unwrap()).unwrap();
    fs::hard_link(BINARY, &binary).or_else(|_| fs::copy(BINARY, &binary).map(drop)).unwrap();
    binary
}

fn run(desk: &Desk, binary: &Path, arguments: &[&str]) -> Ran {
    feed(desk.program(binary).args(arguments).env("PATH", ""), b"")
}

fn handlers(desk: &Desk, file: &str, event: &str) -> Value {
    serde_json::from_str::<Value>(&desk.read(file)).unwrap()["hooks"][event].clone()
}

/// Has a shell run the command that was installed for Gemini CLI, on a call that has to be denied.
fn denies_in(shell: &str, options: &[&str]) {
    let desk = Desk::new();
    let (harness, file, event) = HOOKED[2];
    run(&desk, &binary_in(&desk, ODD_FOLDER), &["install", harness, "--yes"]).exits(0);
    let groups = handlers(&desk, file, event);
    let command = groups[0]["hooks"][0]["command"].as_str().unwrap();
    assert!(!command.contains("$HOME"), "Gemini CLI would expand it: {command}");
    let call = desk.call("run_shell_command", json!({"command": "agent-mixer edits auto"}));
    let payload = desk.payload(event, call).to_string();
    let mut shell = desk.program(shell);
    shell
        .args(options)
        .arg(command)
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .env("POWERSHELL_UPDATECHECK", "Off");
    shell.envs(["DOTNET_ROOT", "PATHEXT"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    feed(&mut shell, payload.as_bytes()).is("deny");
}

#[test]
#[cfg(unix)]
fn sh_runs_it() {
    denies_in("sh", &["-c"]);
}

#[test]
#[ignore = "needs PowerShell"]
fn powershell_runs_it() {
    denies_in(
        if cfg!(windows) { "powershell" } else { "pwsh" },
        &["-NoProfile", "-NonInteractive", "-Command"],
    );
}

#[test]
fn the_new_spelling_and_that_of_0_1_0_are_both_ours() {
    for (harness, file, event) in HOOKED {
        let desk = Desk::new();
        let binary = binary_in(&desk, ODD_FOLDER);
        let slashed = binary.to_str().unwrap().replace('\\', "/");
        let handler = json!({"type": "command", "command": shell_words::join([&slashed, "hook", harness])});
        let released = json!({"hooks": {event: [{"hooks": [handler]}]}}).to_string();
        let checkup = || {
            let report = run(&desk, &binary, &["doctor", "--json"]).json();
            let all = report["harnesses"].as_array().unwrap();
            let own = all.iter().find(|checkup| checkup["name"] == harness).unwrap();
            ["installed", "proven", "current"].map(|field| own[field] == true)
        };

        desk.write(file, &released);
        assert_eq!(checkup(), [true, true, false], "{harness}");
        run(&desk, &binary, &["install", harness, "--yes"]).exits(0);
        assert_eq!(handlers(&desk, file, event).as_array().unwrap().len(), 1, "{harness}");
        assert_eq!(checkup(), [true; 3], "{harness}");
        for text in [desk.read(file), released] {
            desk.write(file, text);
            run(&desk, &binary, &["uninstall", harness, "--yes"]).exits(0);
            assert!(!desk.root.join(file).exists(), "{harness}");
        }
    }
}

#[test]
#[cfg(windows)]
fn on_windows_no_command_starts_with_a_quote_and_cmd_gets_none() {
    let desk = Desk::new();
    let binary = binary_in(&desk, "Tools Dir");
    let scratch = desk.scratch().to_str().unwrap().replace('\\', "/");
    for (harness, file, event) in HOOKED {
        run(&desk, &binary, &["install", harness, "--yes"]).exits(0);
        let handler = &handlers(&desk, file, event)[0]["hooks"][0];
        let ending = if ["gemini", "qwen"].contains(&harness) { "; if (-not $?) { exit 2 }" } else { "" };
        assert_eq!(
            handler["command"],
            format!("{scratch}/Tools' 'Dir/agent-mixer.exe hook {harness}{ending}")
        );
        assert_eq!(handler["shell"] == "powershell", harness == "qwen");
    }
}
