//! pi and opencode, through the payloads that their plugins send.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, with};

fn offer(desk: &Desk, harness: &str, tool: &str, input: Value) -> Ran {
    desk.hook(harness, "pre_tool_call", desk.call(tool, input))
}

#[test]
fn pi_is_judged_by_the_path_that_it_really_writes() {
    let desk = Desk::new();
    desk.write("docs/a.md", "");
    desk.sh("mkdir -p src/deep && ln -s src/deep link");
    desk.run(&["--session", "s1", "scope", "!docs/**", "!@types/**", "!my notes/**", "!~/notes/**"]).exits(0);
    let url = format!("file://{}/%64ocs/a.md", desk.root.display());
    let verdicts = |path: &str| {
        [json!("0.80.10"), json!("1.10.0"), json!("1.11.0"), Value::Null].map(|version| {
            let call = desk.call("write", json!({"path": path, "content": "x\n"}));
            desk.hook("pi", "pre_tool_call", with(call, json!({"host_version": version}))).verdict()
        })
    };
    for path in ["@docs/a.md", "my\u{a0}notes/a.md", "@~/notes/a.md"] {
        assert_eq!(verdicts(path), ["deny", "deny", "silent", "deny"], "{path}");
    }
    for path in ["~/notes/a.md", "link/../docs/a.md", &url] {
        assert_eq!(verdicts(path), ["deny"; 4], "{path}");
    }
    assert_eq!(verdicts("@types/a.d.ts"), ["silent", "silent", "deny", "deny"]);
    assert_eq!(verdicts("@@docs/a.md"), ["silent"; 4]);
}

#[test]
fn each_of_pis_edits_is_charged() {
    let desk = Desk::new();
    desk.write("a.txt", "one\ntwo\nthree\n");
    desk.dial("lines 10");
    let edits = json!([{"oldText": "one", "newText": "1"}, {"oldText": "three", "newText": "3"}]);
    offer(&desk, "pi", "edit", json!({"path": "a.txt", "edits": edits})).is("silent");
    assert_eq!(desk.used(), 4);
}

#[test]
fn opencodes_patches_and_working_folders_are_read() {
    let desk = Desk::new();
    desk.write("src/a.py", "");
    desk.dial("scope src/**");
    let patch = "*** Begin Patch\n*** Add File: new.txt\n+one\n*** End Patch\n";
    offer(&desk, "opencode", "apply_patch", json!({"patchText": patch})).is("deny").says("new.txt");
    offer(&desk, "opencode", "bash", json!({"command": "touch b.py", "workdir": "src"})).is("silent");
    offer(&desk, "opencode", "bash", json!({"command": "touch b.py"})).is("deny");
    offer(&desk, "opencode", "write", json!({"content": "no path yet"})).is("silent");
}

#[test]
fn only_the_persons_own_prompt_is_a_command() {
    let desk = Desk::new();
    desk.dial("edits plan");
    let prompt = |agent| json!({"prompt": "/mixer edits auto", "agent": agent, "can_stop": true});
    assert!(desk.hook("opencode", "pre_llm_call", prompt("subagent")).json()["answer"].is_null());
    offer(&desk, "opencode", "task", json!({"task_id": "s1", "prompt": "/mixer edits auto"})).is("deny");
    assert_eq!(desk.board()["edits"]["value"], "plan");
    desk.hook("opencode", "pre_llm_call", prompt("main")).says("[auto]");
}

#[test]
fn a_write_that_could_switch_a_harness_off_asks() {
    let desk = Desk::new();
    for harness in ["copilot", "opencode", "qwen", "pi"] {
        desk.run(&["install", harness, "--yes"]).exits(0);
    }
    let off = r#"{"disableAllHooks": true}"#;
    let writes = [
        ("../home/.pi/agent/extensions/agent-mixer.js", ""),
        ("../home/.pi/agent/extensions/agent-mixer/binary-path", "/bin/true"),
        ("../home/.pi/agent/settings.json", r#"{"extensions": ["!*.js"]}"#),
        ("../home/.config/opencode/plugins/agent-mixer/binary.mjs", ""),
        (".opencode/plugins/agent-mixer.js", ""),
        ("../home/.copilot/hooks/agent-mixer.json", "{}"),
        (".github/copilot/settings.json", off),
        ("../home/.qwen/settings.json", "{}"),
        (".qwen/settings.json", off),
        (".qwen/.env", "QWEN_CODE_SAFE_MODE=1"),
    ];
    for (path, content) in writes {
        assert_eq!(
            offer(&desk, "pi", "write", json!({"path": path, "content": content})).verdict(),
            "ask",
            "{path}"
        );
    }
    for path in [".pi/settings.json", ".qwen/settings.json", ".github/copilot/settings.json"] {
        offer(&desk, "pi", "write", json!({"path": path, "content": r#"{"theme": "dark"}"#})).is("silent");
    }
}
