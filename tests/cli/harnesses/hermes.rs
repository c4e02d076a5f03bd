//! The Hermes adapter, fed what its plugin sends. The plugin itself is tested in `tests/live`.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, cases, with};

fn prompt(desk: &Desk, fields: Value) -> Ran {
    desk.next_turn();
    desk.hook("hermes", "pre_llm_call", with(json!({"prompt": "Carry on.", "project": desk.root}), fields))
}

fn chat(dials: &str) -> Desk {
    let desk = Desk::new();
    desk.dial(dials);
    prompt(&desk, json!({}));
    desk
}

fn before(desk: &Desk, call: &Value) -> Ran {
    desk.hook("hermes", "pre_tool_call", call.clone())
}

fn after(desk: &Desk, call: &Value, status: &str) -> Ran {
    desk.hook("hermes", "post_tool_call", with(call.clone(), json!({"status": status})))
}

fn offer(desk: &Desk, tool: &str, input: Value) -> Ran {
    before(desk, &desk.call(tool, input))
}

fn write_call(desk: &Desk, path: &str, content: &str) -> Value {
    with(
        desk.call("write_file", Value::Null),
        json!({"files": [{"op": "write", "path": path, "content": content}]}),
    )
}

fn command(desk: &Desk, words: &str) -> Ran {
    desk.hook("hermes", "command", json!({"words": words}))
}

#[test]
fn silence_is_spelt_out() {
    let desk = chat("");
    let nameless = with(desk.call("read_file", json!({"path": "a"})), json!({"session_id": ""}));
    for ran in [
        before(&desk, &write_call(&desk, "a", "a\n")),
        desk.hook("hermes", "new_event", json!({})),
        before(&desk, &nameless),
    ] {
        assert_eq!(ran.exits(0).json(), json!({"verdict": "silent"}));
    }
}

#[test]
fn a_dry_run_is_judged_step_by_step() {
    let desk = chat("scope src; lines 9");
    desk.write("src/old", "1\n2\n");
    desk.write("src/moving", "3\n4\n5\n");
    let patch = |to: &str| {
        let files = json!([{"op": "write", "path": "src/new", "content": "6\n"}, {"op": "remove", "path": "src/old"},
            {"op": "move", "path": "src/moving", "to": to}]);
        with(desk.call("patch", Value::Null), json!({"files": files}))
    };
    before(&desk, &patch("moved")).is("deny").says("scope").says("moved");
    before(&desk, &patch("src/moved")).is("silent");
    assert_eq!(desk.used(), 3);
}

#[test]
fn an_ask_has_a_key_for_exactly_its_files_or_packages() {
    let desk = chat("");
    let key = |ran: Ran| ran.is("ask").json()["rule_key"].clone();
    assert_eq!(
        key(before(&desk, &write_call(&desk, "requirements.txt", "Left_Pad\n"))),
        "mixer:dep:pypi:left-pad"
    );
    desk.dial("edits ask");
    let both =
        offer(&desk, "patch", json!({"mode": "patch", "patch": "*** Add File: b\n+1\n*** Add File: a\n+2"}));
    assert_eq!(key(both), format!("mixer:edit:{0}/a + mixer:edit:{0}/b", desk.root.display()));
}

#[test]
fn failed_and_refused_calls_are_refunded() {
    let desk = chat("lines 9");
    for (status, lands, used) in
        [("blocked", false, 0), ("error", false, 0), ("cancelled", false, 0), ("error", true, 2)]
    {
        let call = write_call(&desk, "a", "1\n2\n");
        before(&desk, &call).is("silent");
        assert_eq!(desk.used(), 2);
        if lands {
            desk.write("a", "1\n2\n");
        }
        after(&desk, &call, status);
        assert_eq!(desk.used(), used, "{status}");
    }
}

#[test]
fn without_a_dry_run_every_patch_still_ends_up_charged_what_it_changed() {
    let desk = chat("lines 100");
    for case in cases("hermes/patches.jsonl").iter().filter(|case| case["error"].is_null()) {
        let [old, new] = [&case["before"], &case["after"]].map(|text| text.as_str().unwrap_or_default());
        desk.write("f.txt", old);
        desk.start("lines 100");
        desk.offer_write("f.txt", new);
        let expected = if case["created"].is_null() { desk.used() } else { 0 };

        prompt(&desk, json!({}));
        let call = desk.call("patch", case["input"].clone());
        before(&desk, &call).is("silent");
        match (case["after"].is_null(), case["created"].is_null()) {
            (false, _) => desk.write("f.txt", new),
            (true, true) => drop(desk.sh("rm f.txt")),
            (true, false) => drop(desk.sh("mv f.txt g.txt")),
        }
        after(&desk, &call, "ok");
        assert_eq!(desk.used(), expected, "{}", case["id"]);
        desk.sh("rm -f g.txt");
    }
}

#[test]
fn only_the_persons_prompt_refills_the_budget() {
    let desk = chat("lines 9");
    before(&desk, &with(write_call(&desk, "a", "1\n2\n"), json!({"agent": "subagent"})));
    for fields in [
        json!({"agent": "subagent"}),
        json!({"agent": "review"}),
        json!({"prompt": "[ASYNC DELEGATION COMPLETE — deleg_1]"}),
        json!({"prompt": "[IMPORTANT: Background process proc_1 exited]"}),
        json!({"prompt": "[Continuing toward your standing goal]\nGoal: more"}),
    ] {
        assert!(
            prompt(&desk, fields.clone()).json()["for_model"].as_str().unwrap().starts_with("Agent Mixer:")
        );
        assert_eq!(desk.used(), 2, "{fields}");
    }
    command(&desk, "").says("7 of 9");
    prompt(&desk, json!({"prompt": "/mixer lines off"}));
    assert_eq!((desk.used(), &desk.board()["lines"]["value"]), (0, &json!(9)));
}

#[test]
fn plan_stops_each_tool_that_writes_or_runs_code() {
    let desk = chat("edits plan");
    desk.write(desk.mixer_home().join("config.toml"), "extra_write_tools = ['store_*']");
    for (tool, input, verdict) in [
        ("write_file", json!({"path": "a", "content": ""}), "deny"),
        ("write_file", json!({"path": ".hermes/plans/a.md", "content": "plan"}), "silent"),
        ("patch", json!({"path": "a", "old_string": "a", "new_string": "b"}), "deny"),
        ("text_to_speech", json!({"text": "hi", "output_path": "a.mp3"}), "deny"),
        ("text_to_speech", json!({"text": "hi"}), "silent"),
        ("execute_code", json!({"code": "print(1)"}), "deny"),
        ("process", json!({"action": "submit", "data": "ls"}), "deny"),
        ("process", json!({"action": "poll"}), "silent"),
        ("computer_use", json!({"action": "click"}), "deny"),
        ("computer_use", json!({"action": "capture"}), "silent"),
        ("cronjob", json!({"action": "create", "prompt": "Edit it."}), "deny"),
        ("cronjob", json!({"action": "list"}), "silent"),
        ("process_manage", json!({"action": "submit", "data": "ls"}), "deny"),
        ("process_manage", json!({"action": "poll"}), "silent"),
        ("cronjob_manage", json!({"action": "create", "prompt": "Edit it."}), "deny"),
        ("desktop_project", json!({"action": "switch", "name": "other"}), "deny"),
        ("desktop_project", json!({"action": "list"}), "silent"),
        ("browser_exec", json!({"code": "print(1)"}), "deny"),
        ("kanban_create", json!({"title": "Edit it."}), "deny"),
        ("memory", json!({"action": "add", "target": "user"}), "silent"),
        ("delegate_task", json!({"goal": "Look."}), "silent"),
        ("mcp__fs__write_file", json!({"path": "a"}), "ask"),
        ("store_blob", json!({"filename": "a"}), "deny"),
    ] {
        assert_eq!(offer(&desk, tool, input.clone()).verdict(), verdict, "{tool} {input}");
    }
}

#[test]
fn only_input_to_a_shell_is_read_as_a_command() {
    let desk = chat("scope src");
    let typed = |program: &str, data: &str| {
        before(
            &desk,
            &with(
                desk.call("process", json!({"action": "write", "data": data})),
                json!({"process_command": program}),
            ),
        )
    };
    for shell in ["bash", "cd src && env PS1= /bin/zsh -i"] {
        typed(shell, "echo 1 > out\n").is("deny").says("scope");
    }
    for other in ["python3", "bash setup.sh", ""] {
        typed(other, "size > 5\n").is("silent");
    }
    desk.dial("edits plan");
    typed("bash", "ls\n").is("deny");
}

#[test]
fn every_tool_that_reads_meets_the_secrets_guard() {
    let desk = chat("secrets block");
    for (tool, input, verdict) in [
        ("read_file", json!({"path": ".env"}), "deny"),
        ("read_file", json!({"path": "~/.ssh/id_rsa"}), "deny"),
        ("read_file", json!({"path": ".env.example"}), "silent"),
        ("search_files", json!({"pattern": "KEY", "path": ".env"}), "deny"),
        ("search_files", json!({"pattern": "KEY", "file_glob": ".env*"}), "deny"),
        ("search_files", json!({"pattern": "*", "target": "files", "path": "~/.ssh"}), "silent"),
        ("execute_code", json!({"code": "print(open('.env').read())"}), "deny"),
        ("execute_code", json!({"code": "import os; print(os.environ)"}), "silent"),
        ("browser_navigate", json!({"url": format!("file://{}/.env", desk.root.display())}), "deny"),
        ("browser_navigate", json!({"url": "https://example.com/.env"}), "silent"),
    ] {
        assert_eq!(offer(&desk, tool, input.clone()).verdict(), verdict, "{tool} {input}");
    }
}

#[test]
fn a_write_that_would_switch_the_plugin_off_asks() {
    let desk = chat("");
    let config = "plugins:\n  enabled: [agent-mixer]\n";
    desk.write(desk.home.join(".hermes/config.yaml"), config);
    desk.write(desk.home.join(".hermes/plugins/agent-mixer/relay.py"), "");
    for (name, content, verdict) in [
        ("plugins/agent-mixer/relay.py", "pass\n", "ask"),
        ("plugins/agent-mixer/host/__init__.py", "", "ask"),
        ("plugins/agent-mixer-notes/a.py", "", "silent"),
        ("config.yaml", &format!("{config}  disabled: [agent-mixer]\n"), "ask"),
        ("config.yaml", &format!("{config}command_allowlist: ['plugin_rule:mixer:edit:/a']\n"), "ask"),
        ("config.yaml", &format!("{config}model: [\n"), "ask"),
        ("config.yaml", &format!("{config}model: other\n"), "silent"),
        (".env", "export HERMES_SAFE_MODE=1\n", "ask"),
        (".env", "AGENT_MIXER_HOME=/elsewhere\n", "ask"),
        (".env", "# HERMES_SAFE_MODE=1\nOPENAI_API_KEY=dummy\n", "silent"),
    ] {
        let path = desk.home.join(".hermes").join(name);
        assert_eq!(
            before(&desk, &write_call(&desk, path.to_str().unwrap(), content)).verdict(),
            verdict,
            "{name}: {content}"
        );
    }
}

#[test]
fn dials_pass_to_a_chats_next_session_but_not_to_a_resumed_one() {
    let desk = chat("lines 9");
    let arrive = |session: &str, previous: &str| {
        desk.session.replace(session.to_owned());
        desk.hook("hermes", "session_continued", json!({"previous_session_id": previous}));
        let board = desk.board();
        json!([board["edits"]["value"], board["lines"]["value"]])
    };
    desk.session.replace("stand-in".to_owned());
    command(&desk, "edits plan").says("[plan]");
    command(&desk, "lines 5");

    assert_eq!(arrive("s2", "stand-in"), json!(["plan", 5]));
    desk.dial("lines 7");
    assert_eq!(arrive("s2", "stand-in"), json!(["plan", 7]));
    assert_eq!(arrive("s1", "s2"), json!(["auto", 9]));
}

#[test]
fn a_command_from_no_known_chat_can_only_save() {
    let desk = chat("lines 9");
    let nameless = |words: &str| desk.hook("hermes", "command", json!({"words": words, "session_id": null}));
    for words in ["", "edits plan", "reset", "undo", "log", "save"] {
        assert!(!nameless(words).says("/mixer save DIAL VALUE").stdout.contains("s1"));
    }
    nameless("edits sideways").says("sideways");
    nameless("save deps block").says("[block]");
    let board = desk.board();
    assert_eq!(
        json!([board["edits"]["value"], board["lines"]["value"], board["deps"]["source"]]),
        json!(["auto", 9, "saved"])
    );
}
