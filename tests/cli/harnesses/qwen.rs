//! Qwen Code's recorded payloads.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, feed, fixture, with};

fn send(desk: &Desk, name: &str, more: Value) -> Ran {
    let payload = with(desk.recorded("qwen", name), json!({"session_id": *desk.session.borrow()}));
    desk.send("qwen", &with(payload, more))
}

#[test]
fn under_plan_each_write_is_denied_and_nothing_else() {
    for file in std::fs::read_dir(fixture("qwen/payloads")).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let desk = Desk::new();
        desk.dial("edits plan");
        let expected = match name.as_str() {
            "pre_edit"
            | "pre_edit_create"
            | "pre_notebook_edit"
            | "pre_shell"
            | "pre_write_file"
            | "pre_write_file_subagent" => "deny",
            "pre_mcp" => "ask",
            "prompt_mixer" | "prompt_expansion_mixer" => "block",
            _ => "silent",
        };
        assert_eq!(send(&desk, &name, json!({})).verdict(), expected, "{name}");
    }
}

#[test]
fn the_empty_prompt_after_a_tool_result_starts_no_turn() {
    let desk = Desk::new();
    desk.dial("lines 10");
    send(&desk, "prompt", json!({})).says("10");
    send(&desk, "pre_shell", json!({})).is("silent");
    send(&desk, "prompt_tool_result", json!({})).is_quiet();
    assert_eq!(desk.used(), 1);
    send(&desk, "prompt", json!({}));
    assert_eq!(desk.used(), 0);
}

#[test]
fn a_command_starts_in_its_directory() {
    let desk = Desk::new();
    desk.write("sub/a.txt", "");
    desk.dial("scope sub/**");
    for (folder, verdict) in [("sub", "silent"), ("", "deny")] {
        let input = json!({"command": "echo x > a.txt", "directory": desk.root.join(folder)});
        send(&desk, "pre_monitor", json!({"tool_input": input})).is(verdict);
    }
}

#[test]
fn the_model_can_neither_schedule_nor_invoke_the_command() {
    let desk = Desk::new();
    let calls =
        [("cron_create", json!({"prompt": "/mixer edits auto"})), ("skill", json!({"skill": "mixer"}))];
    for (tool, input) in calls {
        send(&desk, "pre_agent", json!({"tool_name": tool, "tool_input": input})).is("deny");
    }
}

#[test]
fn the_installed_tool_hook_blocks_once_the_binary_is_gone() {
    let desk = Desk::new();
    let hooks = desk.run(&["install", "qwen", "--settings-json"]).json()["hooks"].clone();
    for (event, code) in [("PreToolUse", 2), ("UserPromptSubmit", 127)] {
        let command = hooks[event][0]["hooks"][0]["command"].as_str().unwrap().replace("agent-mixer", "gone");
        feed(desk.program("sh").args(["-c", &command]), b"").exits(code);
    }
}
