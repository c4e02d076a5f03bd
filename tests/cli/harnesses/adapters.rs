//! Codex and Gemini CLI through their hooks, and every recorded payload of all three harnesses.

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, Ran, cases, distance, feed, fixture, lines, with};

fn codex_prompt(desk: &Desk, text: &str) -> Ran {
    desk.next_turn();
    desk.hook("codex", "UserPromptSubmit", json!({"prompt": text}))
}

fn add(path: &str, count: usize) -> String {
    format!("*** Begin Patch\n*** Add File: {path}\n{}*** End Patch\n", "+x\n".repeat(count))
}

fn patch(desk: &Desk, text: &str) -> Value {
    desk.call("apply_patch", json!({"command": text}))
}

fn gemini(desk: &Desk, event: &str, tool: &str, input: Value) -> Ran {
    let transcript = desk.home.join(".gemini/tmp/project/chats/s.jsonl");
    let payload =
        desk.payload(event, json!({"tool_name": tool, "tool_input": input, "transcript_path": transcript}));
    feed(
        desk.hook_command("gemini").env("GEMINI_PLANS_DIR", desk.home.join(".gemini/tmp/project/s/plans")),
        payload.to_string().as_bytes(),
    )
}

fn gemini_write(desk: &Desk, path: &str) -> Ran {
    gemini(desk, "BeforeTool", "write_file", json!({"file_path": path, "content": "x\n"}))
}

#[test]
fn every_recorded_payload_gets_a_reply_that_its_harness_accepts() {
    for harness in ["claude", "codex", "gemini"] {
        let mut denied = 0;
        for file in std::fs::read_dir(fixture(&format!("{harness}/payloads"))).unwrap() {
            let desk = Desk::new();
            desk.write(desk.mixer_home().join("config.toml"), "edits = 'plan'");
            let text = std::fs::read_to_string(file.unwrap().path())
                .unwrap()
                .replace("/home/dev/project", desk.root.to_str().unwrap())
                .replace("/home/dev", desk.home.to_str().unwrap());
            let ran = feed(&mut desk.hook_command(harness), text.as_bytes());
            let (reply, payload): (Value, Value) =
                (ran.exits(0).json(), serde_json::from_str(&text).unwrap());
            assert!(
                reply.as_object().into_iter().flatten().all(|(key, _)| [
                    "decision",
                    "reason",
                    "systemMessage",
                    "hookSpecificOutput"
                ]
                .contains(&key.as_str())),
                "{reply}"
            );
            assert!(
                harness == "gemini"
                    || reply["hookSpecificOutput"].is_null()
                    || reply["hookSpecificOutput"]["hookEventName"] == payload["hook_event_name"]
            );
            assert!(ran.verdict() != "allow" && (harness == "claude" || ran.verdict() != "ask"), "{reply}");
            denied += usize::from(ran.verdict() == "deny");
        }
        assert!(denied >= 9, "{harness}: {denied}");
    }
}

#[test]
fn each_codex_patch_is_charged_in_advance_what_it_really_changes() {
    for case in cases("codex/patches.jsonl").iter().filter(|case| case["after"].is_object()) {
        let desk = Desk::new();
        case["files"]
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(path, text)| desk.write(path, text.as_str().unwrap()));
        let (text, after) = (case["patch"].as_str().unwrap(), case["after"].as_object().unwrap());
        let bytes = |text: &'_ Value| text.as_str().unwrap_or_default().as_bytes().to_vec();
        let moved = after
            .iter()
            .find(|(_, text)| text.is_null())
            .filter(|_| after.len() > 1 && text.contains("*** Move to:"));
        let cost = |(path, text): (&String, &Value)| match moved {
            Some(_) if text.is_null() => 0,
            Some((source, _)) => {
                distance(&bytes(&case["files"][source]), &bytes(text))
                    + distance(&bytes(&case["files"][path]), b"")
            }
            None => distance(&bytes(&case["files"][path]), &bytes(text)),
        };
        desk.start("edits ask");
        desk.hook("codex", "PreToolUse", patch(&desk, text)).is("deny");
        let keys: Vec<String> =
            after.keys().map(|path| format!("mixer:edit:{}", desk.root.join(path).display())).collect();
        assert_eq!(desk.board()["held"][0]["keys"], json!(keys), "{}", case["id"]);
        desk.start("lines 100").hook("codex", "PreToolUse", patch(&desk, text)).is("silent");
        assert_eq!(desk.used() as usize, after.iter().map(cost).sum::<usize>(), "{}", case["id"]);
    }
}

#[test]
fn each_gemini_replace_ends_up_charged_what_it_really_changes() {
    for case in cases("gemini/replaces.jsonl").iter().filter(|case| case["after"].is_string()) {
        let (desk, id, path) =
            (Desk::new(), case["id"].as_str().unwrap(), case["input"]["file_path"].as_str().unwrap());
        case["before"].as_str().into_iter().for_each(|before| desk.write(path, before));
        let [before, after] = ["before", "after"].map(|side| case[side].as_str().unwrap_or_default());
        let real = distance(before.as_bytes(), after.as_bytes()) as u64;
        gemini(desk.start("scope elsewhere"), "BeforeTool", "replace", case["input"].clone())
            .is("deny")
            .says(path);
        gemini(desk.start("lines 100"), "BeforeTool", "replace", case["input"].clone()).is_quiet();
        assert!(desk.used() == real || id.starts_with("regex") || id.starts_with("fuzzy"), "{id}");
        desk.write(path, after);
        gemini(&desk, "AfterTool", "replace", case["input"].clone()).is_quiet();
        assert_eq!(desk.used(), real, "{id}");
    }
}

#[test]
fn codex_takes_a_bare_command_but_not_prose_or_a_subagent_word() {
    let desk = Desk::new();
    codex_prompt(&desk, "mixer edits plan").is("block");
    codex_prompt(&desk, "mixer lines 5").is("block");
    for text in ["mixer is broken", "mixer scope is too narrow", "mixer edits auto\nplease"] {
        codex_prompt(&desk, text).is("silent");
    }
    desk.hook("codex", "UserPromptSubmit", json!({"prompt": "/mixer edits auto", "agent_id": "a"}))
        .is("silent");
    desk.hook("codex", "PreToolUse", patch(&desk, &add("a", 1))).is("deny").says("`mixer edits auto`");
}

#[test]
fn codex_anchors_at_the_project_and_charges_a_shell_patch_once() {
    let desk = Desk::furnished();
    desk.dial("scope src; lines 10");
    codex_prompt(&desk, "Go.");
    desk.hook(
        "codex",
        "PreToolUse",
        with(desk.bash_call("touch src/a"), json!({"cwd": desk.root.join("docs")})),
    )
    .is("deny");
    let outer = desk.bash_call(&format!("cd src && apply_patch <<'EOF'\n{}EOF", add("new", 6)));
    let inner = with(
        patch(&desk, &add("new", 6)),
        json!({"parent_tool_use_id": outer["tool_use_id"], "cwd": desk.root.join("src")}),
    );
    for (event, call) in [("PreToolUse", &outer), ("PreToolUse", &inner), ("PostToolUse", &inner)] {
        if event == "PostToolUse" {
            desk.write("src/new", lines(6));
        }
        desk.hook("codex", event, call.clone()).is_quiet();
        assert_eq!(desk.used(), 6);
    }
    desk.hook(
        "codex",
        "PreToolUse",
        with(patch(&desk, &add("src/b", 6)), json!({"agent_id": "a", "turn_id": "its-own"})),
    )
    .is("deny");
}

#[test]
fn a_codex_patch_that_fails_without_a_word_is_refunded() {
    let desk = Desk::new();
    let (silent, other) = (patch(&desk, &add("a", 8)), desk.bash_call("ls"));
    desk.start("lines 10").hook("codex", "PreToolUse", silent.clone());
    desk.hook("codex", "PreToolUse", patch(&desk, &add("b", 8))).is("deny");
    desk.hook("codex", "PostToolUse", other);
    assert_eq!(desk.used(), 0);
    desk.hook("codex", "PostToolUse", silent);
    assert_eq!(desk.used(), 8, "it was only slow");

    desk.start("lines 10").hook("codex", "PreToolUse", patch(&desk, &add("a", 8)));
    desk.hook("codex", "PreToolUse", patch(&desk, &add("a", 7))).is("silent");
    desk.hook("codex", "Stop", json!({}));
    assert_eq!(desk.used(), 0);
}

#[test]
fn a_held_request_goes_through_once_after_approve_in_the_same_turn() {
    let desk = Desk::new();
    let offer = |path: &str| desk.hook("codex", "PreToolUse", patch(&desk, &add(path, 2)));
    desk.dial("edits ask; lines 6");
    codex_prompt(&desk, "mixer approve").is("block").says("nothing waits");
    codex_prompt(&desk, "Go.");
    offer("a").is("deny").says("`mixer approve`");
    assert_eq!((desk.used(), &desk.board()["held"][0]["target"]), (0, &json!("a")));
    assert!(codex_prompt(&desk, "mixer approve").is("silent").context().contains("Retry"));
    desk.hook("codex", "UserPromptSubmit", json!({"prompt": "mixer approve"})).is("silent");
    offer("a").is("silent");
    desk.write("a", lines(1));
    offer("a").is("deny");
    codex_prompt(&desk, "mixer approve always");
    offer("a").is("silent");
    desk.write("a", lines(2));
    offer("a").is("deny").says("left this turn");
    codex_prompt(&desk, "Next.");
    offer("a").is("silent");
    offer("b").is("deny");
}

#[test]
fn an_approved_package_lasts_and_lets_no_other_through() {
    let desk = Desk::new();
    let install = |package: &str| {
        gemini(&desk, "BeforeTool", "run_shell_command", json!({"command": format!("npm i {package}")}))
    };
    assert!(install("zod").is("deny").json()["systemMessage"].as_str().unwrap().contains("/mixer approve"));
    desk.hook("gemini", "BeforeAgent", json!({"prompt": "Why do you need it?"}));
    feed(desk.program(BINARY).arg("approve"), b"").exits(0).says("npm:zod");
    (0..2).for_each(|_| install("zod").is_quiet());
    install("zod left-pad").is("deny");
}

#[test]
fn gemini_paths_are_those_that_it_really_writes() {
    let desk = Desk::furnished();
    desk.start("scope src *.txt");
    gemini_write(&desk, "src/%2e%2e/docs/a").is("deny").says("`docs/a`");
    ["@src/a", "src/100%", "../home/.gemini/tmp/project/memory/M.md", "../home/.gemini/GEMINI.md"]
        .iter()
        .for_each(|path| gemini_write(&desk, path).is_quiet());
    let replace = |path: &str| {
        gemini(
            &desk,
            "BeforeTool",
            "replace",
            json!({"file_path": path, "old_string": "a", "new_string": "b"}),
        )
    };
    replace("client.js").is("silent");
    replace("roles.txt").is("deny").says("config/roles.txt");
    gemini(&desk, "BeforeTool", "run_shell_command", json!({"command": "touch a", "dir_path": "src"}))
        .is("silent");
    gemini(&desk, "AfterTool", "enter_plan_mode", json!({}));
    gemini_write(&desk, "plan.md").is("silent");
    gemini(&desk, "AfterTool", "exit_plan_mode", json!({}));
    gemini_write(&desk, "plan.md").is("deny");
}

#[test]
fn globs_survive_gemini_markdown() {
    let desk = Desk::new();
    let prompt = "<hook_context>x</hook_context>\n\n/mixer scope src/** tests/**\n--- Content from referenced files ---\nbody";
    desk.hook("gemini", "BeforeAgent", json!({"prompt": prompt})).is("deny").says("`src/**` `tests/**`");
}
