//! Tools that Mixer knows only by name and arguments.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, SCOPE};

fn offer(desk: &Desk, verb: &str, input: Value) -> Ran {
    desk.before(&desk.call(&format!("mcp__server__{verb}"), input))
}

#[test]
fn a_name_that_writes_or_runs_asks_under_plan() {
    let desk = Desk::furnished();
    desk.start("edits plan");
    for verb in
        ["replace_symbol_body", "writeFile", "execute_shell_command", "start_process", "get_or_create_page"]
    {
        offer(&desk, verb, json!({"relative_path": "src/app.py", "command": "make"})).is("ask");
    }
    for verb in ["find_symbol", "get_merge_request", "list_workflow_runs"] {
        offer(&desk, verb, json!({"relative_path": "src/app.py"})).is("silent");
    }
    for tool in ["TodoWrite", "TaskCreate", "ExitPlanMode", "CronDelete", "WebFetch"] {
        desk.before(&desk.call(tool, json!({}))).is("silent");
    }
    desk.before(&desk.call("Artifact", json!({"out_dir": "docs"}))).is("deny");
}

#[test]
fn an_unknown_tool_with_a_command_or_a_path_is_never_silent_under_plan() {
    let desk = Desk::furnished();
    let inputs = [
        json!({"command": "ls"}),
        json!({"argv": ["rm", "a"]}),
        json!({"action": "submit", "data": "rm a"}),
        json!({"job": {"script": "print(1)"}}),
        json!({"path": "docs/new.md"}),
        json!({"workdir": "src"}),
    ];
    let hosts = [
        ("claude", "PreToolUse"),
        ("codex", "PreToolUse"),
        ("gemini", "BeforeTool"),
        ("hermes", "pre_tool_call"),
    ];
    desk.start("edits plan");
    for (harness, event) in hosts {
        for (tool, input) in ["frobnicate", "task_manage", "get_going"].into_iter().cycle().zip(&inputs) {
            desk.hook(harness, event, desk.call(tool, input.clone())).says("does not know");
        }
        desk.hook(harness, event, desk.call("frobnicate", json!({"level": "high"}))).is("silent");
    }
    offer(&desk, "tidy", json!({"path": "src/app.py"})).is("ask");
    offer(&desk, "query", json!({"command": "make"})).is("ask");
    desk.start("edits auto");
    desk.before(&desk.call("frobnicate", inputs[4].clone())).is("silent");
}

#[test]
fn the_files_that_a_writer_names_are_judged() {
    let desk = Desk::furnished();
    desk.start(SCOPE);
    for (verb, input) in [
        ("write_file", json!({"path": desk.root.join("docs/new.md")})),
        ("move_file", json!({"source": "README.md", "destination": "src/README.md"})),
        ("edit_files", json!({"edits": [{"filePath": "src/app.py"}, {"filePath": "docs/api.md"}]})),
        ("update_document", json!({"document": "README.md"})),
        ("delete_directory", json!({"path": "docs"})),
        ("start_process", json!({"command": "echo a > docs/a.md"})),
    ] {
        assert_eq!(offer(&desk, verb, input).verdict(), "deny", "{verb}");
    }
    for (verb, input) in [
        (
            "replace_symbol_body",
            json!({"name_path": "User/save", "relative_path": "src/app.py", "body": "README.md"}),
        ),
        ("copy_file", json!({"source": "README.md", "destination": "src/README.md"})),
        ("create_or_update_file", json!({"owner": "a", "repo": "b", "path": "docs/new.md"})),
        ("create_resource", json!({"path": "/v1/users"})),
        ("run_tests", json!({"path": "docs/api.md"})),
    ] {
        assert_eq!(offer(&desk, verb, input).verdict(), "silent", "{verb}");
    }
    desk.start("preset builder; secrets block");
    offer(&desk, "write_file", json!({"path": desk.mixer_home().join("config.toml")})).is("deny");
    offer(&desk, "execute", json!({"language": "shell", "code": "agent-mixer edits auto"})).is("deny");
    offer(&desk, "read_multiple_files", json!({"paths": ["README.md", ".env"]})).is("deny").says("secrets");
}

#[test]
fn one_that_does_not_say_that_it_reads_is_audited() {
    let desk = Desk::furnished();
    let call = desk.call("mcp__server__tidy", json!({}));
    desk.start(SCOPE).before(&call).is("silent");
    desk.write("docs/tidied.md", "a\n");
    desk.after(&call).says("docs/tidied.md");
}
