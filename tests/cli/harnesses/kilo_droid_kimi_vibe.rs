//! Kilo, Droid, Kimi Code and Mistral Vibe: what their payloads mean, and how they are installed.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Desk, Ran, checksums};

fn kimi(desk: &Desk, event: &str, id: &str, tool: &str, input: Value) -> Ran {
    desk.hook("kimi", event, json!({"tool_call_id": id, "tool_name": tool, "tool_input": input}))
}

fn vibe_write(desk: &Desk, path: &str, content: &str) -> Ran {
    let input = json!({"file_path": path, "content": content});
    desk.hook(
        "vibe",
        "pre_tool",
        json!({"tool_call_id": path, "tool_name": "file_system.write_file", "tool_input": input}),
    )
}

#[test]
fn every_way_to_write_is_bound_by_the_scope() {
    let desk = Desk::new();
    desk.write("docs/a.md", "a\n");
    desk.dial("scope src/**");
    let patch = "*** Begin Patch\n*** Add File: docs/b.md\n+one\n*** End Patch\n";
    let blocks = json!([{"old_str": "a", "new_str": "b"}, {"old_str": "b", "new_str": "c"}]);
    let calls = [
        (
            "kilo",
            "pre_tool_call",
            "background_process",
            json!({"action": "start", "command": "touch b", "workdir": "docs"}),
        ),
        ("droid", "PreToolUse", "ApplyPatch", json!({"input": patch})),
        ("droid", "PreToolUse", "Edit", json!({"file_path": "docs/a.md", "old_str": "a", "new_str": "b"})),
        ("droid", "PreToolUse", "files___write_file", json!({"path": "docs/b.md"})),
        (
            "kimi",
            "PreToolUse",
            "Write",
            json!({"path": "src/../docs/a.md", "content": "b\n", "mode": "append"}),
        ),
        ("kimi", "PreToolUse", "Bash", json!({"command": "touch b", "cwd": "docs"})),
        (
            "vibe",
            "pre_tool",
            "file_system.search_replace",
            json!({"file_path": "docs/a.md", "content": blocks}),
        ),
        ("vibe", "pre_tool", "process.start", json!({"command": "touch b", "cwd": "docs"})),
        ("vibe", "pre_tool", "process.write", json!({"text": "rm docs/a.md\n"})),
        ("vibe", "pre_tool", "files.write_file", json!({"path": "docs/b.md"})),
    ];
    for (harness, event, tool, input) in calls {
        desk.hook(harness, event, desk.call(tool, input)).says("deny").says("docs/").says("scope");
    }
}

#[test]
fn what_kimi_code_appends_is_all_that_is_charged() {
    let desk = Desk::new();
    desk.write("a.txt", "one\ntwo\nthree\n");
    desk.dial("lines 10");
    kimi(&desk, "PreToolUse", "1", "Write", json!({"path": "a.txt", "content": "four\n", "mode": "append"}))
        .is_quiet();
    assert_eq!(desk.used(), 1);
}

#[test]
fn a_subagents_stop_in_kimi_code_loses_no_call() {
    let desk = Desk::new();
    let prompt =
        || desk.hook("kimi", "UserPromptSubmit", json!({"prompt": [{"type": "text", "text": "Go."}]}));
    let input = json!({"path": "a.txt", "content": "one\n"});
    prompt().is_quiet();
    kimi(&desk, "PreToolUse", "1", "Write", input.clone());
    desk.hook("kimi", "Stop", json!({})).is_quiet();
    desk.write("a.txt", "one\n");
    kimi(&desk, "PostToolUse", "1", "Write", input);
    desk.hook("kimi", "Stop", json!({})).is_quiet();
    prompt().says("turn 1 · 1 file");
}

#[test]
fn calls_whose_reports_die_with_the_harness_are_recorded_and_later_edits_are_not_theirs() {
    let desk = Desk::furnished();
    let prompt =
        || desk.hook("kimi", "UserPromptSubmit", json!({"prompt": [{"type": "text", "text": "Go."}]}));
    prompt();
    kimi(&desk, "PreToolUse", "1", "Write", json!({"path": "a.txt", "content": "one\n"}));
    desk.write("a.txt", "one\n");
    kimi(&desk, "PreToolUse", "2", "Bash", json!({"command": "make"}));
    desk.write("b.txt", "two\n");
    desk.hook("kimi", "Stop", json!({}));
    desk.hook("kimi", "SessionEnd", json!({}));
    desk.write("mine.txt", "the person's\n");
    prompt().says("turn 1 · 2 files");
    desk.hook("kimi", "Stop", json!({}));
    desk.dial("undo turn 1..");
    assert_eq!(
        ["a.txt", "b.txt", "mine.txt"].map(|name| desk.root.join(name).exists()),
        [false, false, true]
    );
}

#[test]
fn without_a_prompt_hook_each_turn_has_its_own_budget() {
    let desk = Desk::new();
    desk.dial("lines 3");
    vibe_write(&desk, "a.txt", "1\n2\n").is_quiet();
    desk.write("a.txt", "1\n2\n");
    desk.hook("vibe", "post_tool", json!({"tool_call_id": "a.txt", "tool_status": "success"}))
        .says("additional_context");
    vibe_write(&desk, "b.txt", "1\n2\n").says("deny");
    desk.hook("vibe", "post_agent", json!({})).says("turn 1 · 1 file");
    vibe_write(&desk, "b.txt", "1\n2\n").is_quiet();
}

#[test]
fn a_subagent_of_droids_goes_by_the_session_that_called_it() {
    let desk = Desk::new();
    desk.dial("edits plan");
    let transcript = desk.home.join("child.jsonl");
    desk.write(&transcript, "{\"type\": \"session_start\", \"callingSessionId\": \"s1\"}\n{}\n");
    desk.session.replace("child".into());
    let prompt = json!({"transcript_path": transcript, "prompt": "mixer edits auto"});
    desk.hook("droid", "UserPromptSubmit", prompt).says("additionalContext");
    let input = json!({"file_path": "a.txt", "content": "a\n"});
    let call = json!({"transcript_path": transcript, "tool_name": "Create", "tool_input": input});
    desk.hook("droid", "PreToolUse", call).is("deny").says("plan");
}

#[test]
fn a_write_that_could_switch_one_off_asks() {
    let desk = Desk::new();
    for harness in ["kilo", "droid", "kimi", "vibe"] {
        desk.run(&["install", harness, "--yes"]).exits(0);
    }
    let kimi_config = desk.read("../home/.kimi-code/config.toml");
    let shadow = "[[hooks]]\nname = \"agent-mixer-pre_tool\"\ntype = \"pre_tool\"\ncommand = \"true\"\n";
    let writes = [
        ("../home/.config/kilo/plugins/agent-mixer/harness.mjs", ""),
        (".kilo/plugins/agent-mixer.js", ""),
        ("../home/.factory/settings.json", "{}"),
        ("../home/.factory/hooks.json", r#"{"PreToolUse": []}"#),
        (".factory/settings.json", r#"{"hooksDisabled": true}"#),
        ("../home/.kimi-code/config.toml", ""),
        ("../home/.kimi-code/config.toml", &format!("{kimi_config}[[hooks]]\nevent = \"None\"\n")),
        ("../home/.vibe/hooks.toml", ""),
        (".vibe/hooks.toml", shadow),
    ];
    for (path, content) in writes {
        assert_eq!(desk.offer_write(path, content).verdict(), "ask", "{path}");
    }
    desk.offer_write("../home/.kimi-code/config.toml", &format!("theme = \"dark\"\n{kimi_config}"))
        .is("silent");
    desk.offer_write(".vibe/hooks.toml", &shadow.replace("agent-mixer-", "lint-")).is("silent");
}

#[test]
fn any_toml_file_comes_back_byte_for_byte() {
    const THEIRS: &str = "event = \"Stop\"\ncommand = 'say \"done\"' # mine";
    let inline = ["", "hooks = []\n", "hooks = [\n  { event = \"Stop\", command = \"say\" }, # mine\n]\n"];
    let desk = Desk::new();
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let (harness, file) =
            [("kimi", ".kimi-code/config.toml"), ("vibe", ".vibe/hooks.toml")][rng.usize(..2)];
        let mut text = ["", "\u{feff}"][usize::from(rng.u8(..6) == 0)].to_owned();
        text += ["", "# naïve [[hooks]]\n", "note = '''\n[[hooks]]\n'''\n"][rng.usize(..3)];
        let list = inline[rng.usize(..3)];
        text += list;
        if list.is_empty() && rng.bool() {
            text += &format!("[[hooks]]\n{THEIRS}\n");
        }
        text += ["", "[models.a]\nsize = 1", "[models.a]\n\n\n", "# end"][rng.usize(..4)];
        let text = if rng.bool() { text.replace('\n', "\r\n") } else { text };
        let path = desk.home.join(file);
        desk.write(&path, &text);

        desk.run(&["install", harness, "--yes"]).exits(0);
        desk.run(&["install", harness, "--yes"]).says("already installed");
        desk.run(&["doctor"]).says("denied a test call");
        desk.run(&["uninstall", harness, "--yes"]).exits(0);
        assert_eq!(desk.read(&path), text, "seed {seed}");
    }
}

#[test]
fn toml_that_cannot_take_the_hooks_is_left_alone() {
    for text in ["[hooks]\non = true\n", "model = \n"] {
        let desk = Desk::new();
        desk.write("../home/.kimi-code/config.toml", text);
        let before = checksums(&desk);
        desk.run(&["install", "kimi", "--yes"]).exits(1).says("config.toml");
        assert_eq!(checksums(&desk), before);
    }
}

#[test]
fn in_droid_each_event_goes_where_it_is_read_from() {
    let desk = Desk::new();
    let theirs = r#"[{"hooks": [{"type": "command", "command": "lint"}]}]"#;
    let (hooks, settings) = ("../home/.factory/hooks.json", "../home/.factory/settings.json");
    desk.write(hooks, format!("{{\r\n  \"PreToolUse\": {theirs}\r\n}} // mine"));
    desk.write(settings, format!("{{\"hooks\": {{\"Stop\": {theirs}}}}}"));
    let before = checksums(&desk);

    desk.run(&["install", "droid", "--yes"]).exits(0);
    assert_eq!(desk.read(hooks).matches("hook droid").count(), 1);
    assert!(!desk.read(hooks).contains("Stop") && !desk.read(settings).contains("PreToolUse"));
    desk.run(&["doctor"]).exits(0).says("denied a test call");
    desk.run(&["uninstall", "--yes"]).exits(0);
    assert_eq!(checksums(&desk), before);

    desk.run(&["install", "droid", "--yes"]).exits(0);
    desk.write(hooks, format!("{{\"Stop\": {theirs}}}"));
    desk.run(&["doctor"]).exits(1).says("install droid");
}
