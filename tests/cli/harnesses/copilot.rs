//! Copilot CLI's recorded payloads, through its own hook and through Claude Code's.

use serde_json::{Value, json};

use crate::support::{Desk, feed, fixture, with};

fn recorded(desk: &Desk, name: &str) -> Value {
    desk.recorded("copilot", name)
}

/// Makes the session of this payload the desk's, with these dials.
fn join(desk: &Desk, session: &Value, dials: &str) {
    desk.session.replace(session.as_str().unwrap().to_owned());
    desk.dial(dials);
}

#[test]
fn under_plan_each_write_is_denied_and_at_the_defaults_nothing_is() {
    let writes = ["pre_apply_patch", "pre_bash", "pre_create", "pre_edit", "pre_write"];
    for file in std::fs::read_dir(fixture("copilot/payloads")).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        let hook = if name.starts_with("claude_form") { "claude" } else { "copilot" };
        let desk = Desk::new();
        desk.send(hook, &recorded(&desk, &name)).is("silent");

        let desk = Desk::new();
        desk.run(&["save", "edits", "plan"]).exits(0);
        let expected = match name.as_str() {
            "claude_form_pre_bash_subagent" => "silent",
            "pre_mcp" => "ask",
            name if writes.iter().any(|write| name.contains(write)) => "deny",
            _ => "silent",
        };
        assert_eq!(desk.send(hook, &recorded(&desk, &name)).verdict(), expected, "{name}");
    }
}

#[test]
fn a_call_that_both_installs_deliver_is_charged_once() {
    let desk = Desk::new();
    let own = recorded(&desk, "pre_bash");
    join(&desk, &own["sessionId"], "lines 1");
    desk.send("copilot", &own).is("silent");
    desk.send("claude", &recorded(&desk, "claude_form_pre_bash")).is("silent");
    assert_eq!(desk.used(), 1);

    desk.write("out.txt", "hi\n");
    desk.send("claude", &recorded(&desk, "claude_form_post_bash")).is_quiet();
    desk.send("copilot", &recorded(&desk, "post_bash")).is_quiet();
    assert_eq!(desk.used(), 1);
    desk.send("copilot", &recorded(&desk, "agent_stop")).says("\"progress\"").says("1 file, +1");
}

#[test]
fn a_subagents_subagent_follows_the_persons_session_and_cannot_turn_its_dials() {
    let desk = Desk::new();
    let prompt = recorded(&desk, "prompt_subagent_mixer");
    join(&desk, &prompt["parentAgentId"], "edits plan");
    let reply = desk.send("copilot", &prompt).json();
    assert!(reply["handled"].is_null() && reply["additionalContext"].as_str().unwrap().contains("plan"));
    desk.send("copilot", &recorded(&desk, "pre_create_nested_subagent")).is("deny").says("plan");
}

#[test]
fn a_command_is_taken_as_typed_or_as_the_skill_and_not_from_a_mention() {
    for name in ["prompt_mixer", "prompt_mixer_skill"] {
        let desk = Desk::new();
        let prompt = recorded(&desk, name);
        let mention = format!("Why does it say: {}", prompt["prompt"].as_str().unwrap());
        desk.send("copilot", &with(prompt.clone(), json!({"prompt": mention}))).is_quiet();
        desk.send("copilot", &prompt).says("\"handled\":true").says("[plan]");
    }
}

#[test]
fn a_servers_name_makes_no_writer_pass_for_a_reader() {
    let desk = Desk::new();
    desk.run(&["save", "edits", "plan"]).exits(0);
    for (tool, verdict) in [("docs-create_page", "ask"), ("docs-get_page", "silent")] {
        desk.send("copilot", &with(recorded(&desk, "pre_mcp"), json!({"toolName": tool}))).is(verdict);
    }
}

#[test]
fn a_denial_has_a_line_for_the_person_only_in_a_version_that_takes_one() {
    let desk = Desk::new();
    desk.run(&["save", "edits", "plan"]).exits(0);
    let payload = recorded(&desk, "pre_create").to_string();
    for (version, lines) in [("1.0.102", 2), ("1.0.54", 1), ("", 1)] {
        let mut hook = desk.hook_command("copilot");
        let ran = feed(hook.env("COPILOT_CLI_BINARY_VERSION", version), payload.as_bytes());
        assert_eq!(ran.says("\"deny\"").stdout.lines().count(), lines, "{version}");
    }
}
