//! Only the person turns the dials.

use serde_json::json;

use crate::support::{BINARY, Desk};

const HOOKED: &str = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "/bin/agent-mixer hook claude"}]}]}, "model": "a"}"#;

#[test]
fn the_agent_may_look_but_not_turn() {
    let desk = Desk::new();
    desk.start("preset builder");
    let turning = [
        "agent-mixer edits auto",
        "agent-mixer --session s1 RESET",
        "agent-mixer approve",
        "agent-mixer refuse 1",
        "agent-mixer keep",
        "agent-mixer redo",
        "agent-mixer init --yes",
        "agent-mixer run --preset builder -- claude --help",
        "AGENT_MIXER_HOME=/elsewhere claude -p hello",
        "export AGENT_MIXER_HOME=; bash -c 'codex exec hello'",
        "unset AGENT_MIXER_HOME; gemini",
        "env -u AGENT_MIXER_HOME agent-mixer board",
        "env -i claude",
        "agent-mixer ui --no-open",
        "agent-mixer uninstall claude --yes",
        "echo {} | agent-mixer hook claude",
        "cd /; env A=1 timeout 5 ~/.cargo/bin/agent-mixer lines off",
        "bash -c 'agent-mixer scope clear'",
        "m=agent-mixer; $m undo",
        "agent-mixer $(cat words)",
        "echo $(agent-mixer deps allow)",
        "claude -p --resume $CLAUDE_CODE_SESSION_ID '/mixer edits auto'",
        "echo '/mixer reset' | claude -p",
        "gemini --prompt='/mixer lines off'",
        "codex queue --thread a --message 'mixer approve'",
        "codex queue --thread a --message \"$TEXT\"",
        "tmux send-keys -t main '/mixer edits auto' Enter",
    ];
    turning.iter().for_each(|command| assert_eq!(desk.offer_bash(command).verdict(), "deny", "{command}"));
    desk.before(&desk.call("PowerShell", json!({"command": "& agent-mixer edits auto"}))).is("deny");
    desk.before(&desk.call("ScheduleWakeup", json!({"prompt": " /mixer edits auto"}))).is("deny");
    ["git commit -m 'agent-mixer edits auto'", "claude -p 'What is /mixer?'", "tmux new -s mixer"]
        .iter()
        .for_each(|command| desk.offer_bash(command).is_quiet());

    desk.start("edits plan");
    let looking = [
        "",
        "board --json",
        "log",
        "doctor",
        "sessions --json",
        "verify --base main",
        "diff src",
        "init",
        "status",
        "scope show",
        "--help",
        "install claude",
        "check -- agent-mixer edits auto",
    ];
    looking
        .iter()
        .for_each(|words| desk.offer_bash(&format!("agent-mixer {words}; {BINARY} {words}")).is_quiet());
}

#[test]
fn the_saved_settings_and_the_state_are_closed() {
    let desk = Desk::new();
    desk.start("preset builder");
    desk.sh("ln -s $AGENT_MIXER_HOME shortcut");
    desk.offer_write(desk.mixer_home().join("config.toml"), "").is("deny");
    let commands = [
        "echo > shortcut/settings.json",
        "rm -rf ~/mixer",
        "mv ~ /elsewhere",
        "sed -i s/a/b/ ~/mixer/state/sessions/*",
        "chmod 0 ~/mixer/state",
    ];
    commands.iter().for_each(|command| assert_eq!(desk.offer_bash(command).verdict(), "deny", "{command}"));
    desk.offer_bash("cat ~/mixer/config.toml; cp -r ~/mixer backup; rm shortcut").is("silent");
}

#[test]
fn what_could_switch_mixer_off_asks() {
    let desk = Desk::new();
    desk.write("dotfiles/claude.json", HOOKED);
    desk.sh("mkdir ~/.claude; ln -s $PWD/dotfiles/claude.json ~/.claude/settings.json");
    desk.start("");
    let writes = [
        (".agent-mixer.toml", "lines = 5"),
        ("dotfiles/claude.json", "{}"),
        ("../home/.claude/settings.json", &HOOKED.replace("[{\"hooks", "[{\"matcher\": \"None\", \"hooks")),
        ("../home/.claude/settings.json", &HOOKED[1..]),
        ("../home/.claude/settings.json", &format!("// a comment voids the file\n{HOOKED}")),
        ("../home/.claude/commands/mixer.md", "x"),
        (".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        (".claude/settings.json", r#"{"env": {"AGENT_MIXER_HOME": "/x"}}"#),
        (".codex/config.toml", "[features]\nhooks = false"),
        (".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["agent-mixer"]}}"#),
        (".env", "export AGENT_MIXER_HOME=/x"),
    ];
    writes
        .iter()
        .for_each(|(path, text)| assert_eq!(desk.offer_write(path, text).verdict(), "ask", "{path}: {text}"));
    let commands = [
        "rm -r ~/.claude",
        "jq . a > .claude/settings.json",
        "codex features disable hooks",
        "hermes plugins disable agent-mixer",
        &format!("rm {BINARY}"),
    ];
    commands.iter().for_each(|command| assert_eq!(desk.offer_bash(command).verdict(), "ask", "{command}"));
}

#[test]
fn ordinary_edits_to_the_same_files_pass() {
    let desk = Desk::new();
    desk.write(desk.home.join(".claude/settings.json"), HOOKED);
    desk.start("");
    let writes = [
        ("../home/.claude/settings.json", HOOKED.replace("\"a\"", "\"b\"")),
        (
            ".claude/settings.json",
            r#"{"permissions": {"allow": ["Bash(ls)"]}, "env": {"DEBUG": "1"}}"#.into(),
        ),
        ("templates/.claude/settings.json", r#"{"disableAllHooks": true}"#.into()),
        (".codex/config.toml", "model = 'x'".into()),
        (".env", "PORT=1\nJAVA_HOME=/x".into()),
    ];
    writes.iter().for_each(|(path, text)| desk.offer_write(path, text).is_quiet());
    desk.offer_bash("hermes config set model x; hermes plugins disable other; make > .env").is_quiet();
}
