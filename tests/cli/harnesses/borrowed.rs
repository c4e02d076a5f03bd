//! Cursor and VS Code, which run Claude Code's hooks. These payloads follow their makers' pages: none was recorded.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, with};

fn cursor(desk: &Desk, event: &str, fields: Value) -> Ran {
    let shared = json!({"hook_event_name": event, "conversation_id": "s1", "generation_id": "g1",
        "cursor_version": "3.0", "workspace_roots": [desk.root], "cwd": ""});
    desk.send("claude", &with(shared, fields))
}

fn vscode(desk: &Desk, hook: &str, event: &str, fields: Value) -> Ran {
    let shared = json!({"hook_event_name": event, "session_id": "s1", "cwd": desk.root,
        "timestamp": "2026-06-01T10:00:00.000Z", "transcript_path": desk.home.join("transcripts/s1.jsonl")});
    desk.send(hook, &with(shared, fields))
}

#[test]
fn cursors_calls_are_judged_and_an_ask_is_held() {
    let desk = Desk::new();
    desk.write("a.txt", "a\n");
    assert_eq!(
        cursor(&desk, "beforeSubmitPrompt", json!({"prompt": "mixer edits ask"})).json()["continue"],
        false
    );
    let file = json!({"file_path": desk.root.join("a.txt")});
    for (tool, input) in
        [("Write", file.clone()), ("Delete", file.clone()), ("Shell", json!({"command": "rm a.txt"}))]
    {
        let reply = cursor(&desk, "preToolUse", desk.call(tool, input));
        assert_eq!(reply.is("deny").says("mixer approve").json()["permission"], "deny");
    }
    cursor(&desk, "preToolUse", desk.call("Read", file)).is_quiet();
}

#[test]
fn vscodes_calls_are_judged_once_by_either_install() {
    let desk = Desk::new();
    vscode(&desk, "claude", "UserPromptSubmit", json!({"prompt": "mixer lines 3"}))
        .says("\"continue\":false");
    let create = desk.call("create_file", json!({"filePath": desk.root.join("a.txt"), "content": "1\n2\n"}));
    for hook in ["claude", "copilot"] {
        vscode(&desk, hook, "PreToolUse", create.clone()).is("silent");
    }
    assert_eq!(desk.used(), 2);
    let command = desk.call("run_in_terminal", json!({"command": "printf '1\\n2\\n' > b.txt"}));
    vscode(&desk, "claude", "PreToolUse", command).is("deny").says("lines");
}

#[test]
fn the_audit_covers_a_call_whose_arguments_are_unknown() {
    let desk = Desk::furnished();
    desk.dial("scope src/**");
    let call = desk.call("replace_string_in_file", json!({"uri": 1}));
    vscode(&desk, "claude", "PreToolUse", call.clone()).is("silent");
    desk.write("stray.txt", "x\n");
    assert!(vscode(&desk, "claude", "PostToolUse", call).context().contains("stray.txt"));
}

#[test]
fn doctor_says_that_they_are_untested() {
    let desk = Desk::new();
    desk.run(&["install", "claude", "--yes"]).exits(0);
    cursor(&desk, "beforeSubmitPrompt", json!({"prompt": "Go on."})).is_quiet();
    desk.run(&["doctor"]).exits(0).says("untested in both. Cursor has run them.");
}
