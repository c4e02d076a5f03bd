//! The budget: counting, reserving, refunds, and what starts a turn.

use serde_json::json;

use crate::support::{Desk, feed, lines, with};

#[test]
fn an_edit_is_matched_as_claude_code_matches_it() {
    let desk = Desk::new();
    let utf16: Vec<u8> = "\u{feff}one\ntwo\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let table: [(&[u8], &str, &str, u64); 9] = [
        (b"a\nb\nc\n", "a\nb\nc", "a\nB\nc", 2),
        (b"a\r\nb\r\nc\r\n", "a\nb\nc", "a\nb\nx\nc", 1),
        (b"a\nb\r\nc\n", "c", "C", 2),
        ("say “hi”\nit’s\nx\n".as_bytes(), "say \"hi\"\nit's\nx", "say \"hi\"\nit's\ny", 2),
        (b"a\nb\nc\n", "b", "", 1),
        (b"ab\nc\n", "b", "", 3),
        (b"\n", "", "x\ny\n", 3),
        (&utf16, "two", "2", 2),
        (b"a\n", "not\nthere", "1\n2\n3", 3),
    ];
    for (file, old, new, count) in table {
        desk.write("f", file);
        desk.start("lines 100").before(&desk.edit_call("f", old, new)).is("silent");
        assert_eq!(desk.used(), count, "{old:?} to {new:?}");
    }
}

#[test]
fn every_file_tool_is_counted() {
    let desk = Desk::new();
    desk.write("f", "x\ny\nx\n");
    desk.write("n.ipynb", json!({"cells": [{"id": "c1", "source": ["a\n", "b\n", "c"]}]}).to_string());
    let [file, notebook] = ["f", "n.ipynb"].map(|name| desk.root.join(name));
    let edits = json!([{"old_string": "y", "new_string": "z"}, {"old_string": "z", "new_string": "y\nw"}]);
    let calls = [
        (
            desk.call(
                "Edit",
                json!({"file_path": file, "old_string": "x", "new_string": "z", "replace_all": true}),
            ),
            4,
        ),
        (desk.call("MultiEdit", json!({"file_path": file, "edits": edits})), 1),
        (
            desk.call(
                "NotebookEdit",
                json!({"notebook_path": notebook, "cell_id": "c1", "new_source": "a\nB\nc"}),
            ),
            1,
        ),
        (desk.write_call("f", "x\ny\nx"), 2),
    ];
    for (call, count) in calls {
        desk.start("lines 100").before(&call).is("silent");
        assert_eq!(desk.used(), count, "{call}");
    }
}

#[test]
fn renames_binaries_lockfiles_and_ignored_files_are_free() {
    let desk = Desk::furnished();
    desk.sh("mkdir build; seq 9 > build/tracked; seq 9 > build/big; git add -f build/tracked; printf '*.log\\n!keep.log\\n' > src/.gitignore");
    desk.start("lines 1");
    ["Cargo.lock", "web/package-lock.json", "build/out.js", "src/deep/a.log"]
        .iter()
        .for_each(|path| desk.offer_write(path, &lines(50)).is_quiet());
    desk.offer_write("image.png", "\0\n\n\n").is_quiet();
    desk.offer_bash("mv src/data lib && mv src/app.py src/main.py").is_quiet();
    assert_eq!(desk.used(), 0);
    ["build/tracked", "src/keep.log", "a.log"]
        .iter()
        .for_each(|path| _ = desk.offer_write(path, &lines(50)).is("deny"));
    desk.offer_bash("mv build/big src/big").is("deny");
    desk.start("lines 9").offer_bash("mv src/app.py src/main.py && sed -i s/30/60/ src/main.py").is("silent");
    assert_eq!(desk.used(), 2);
}

#[test]
fn the_budget_is_exact_and_raising_it_keeps_what_is_spent() {
    let desk = Desk::new();
    desk.start("lines 10").offer_write("a", &lines(7)).is("silent");
    desk.offer_write("b", &lines(4)).is("deny").says("3 of 10 left").says("/mixer lines +20");
    desk.offer_write("b", &lines(3)).is("silent");
    desk.dial("lines 12");
    assert_eq!(desk.board()["lines"]["left"], 2);
    desk.prompt("Next.");
    assert_eq!(desk.used(), 0);
}

#[test]
fn sixty_four_parallel_writes_let_exactly_twenty_through() {
    let desk = Desk::new();
    desk.start("lines 100");
    let offers: Vec<_> = (0..64)
        .map(|number| {
            (
                desk.hook_command("claude"),
                desk.payload("PreToolUse", desk.write_call(format!("f{number}"), &lines(5))),
            )
        })
        .collect();
    let verdicts: Vec<String> = std::thread::scope(|scope| {
        let hooks: Vec<_> = offers
            .into_iter()
            .map(|(mut hook, payload)| {
                scope.spawn(move || feed(&mut hook, payload.to_string().as_bytes()).verdict())
            })
            .collect();
        hooks.into_iter().map(|hook| hook.join().unwrap()).collect()
    });
    let count = |wanted: &str| verdicts.iter().filter(|verdict| *verdict == wanted).count();
    assert_eq!((count("silent"), count("deny"), desk.used()), (20, 44, 100));
}

#[test]
fn a_call_that_fails_or_is_refused_gets_its_lines_back() {
    let desk = Desk::new();
    let endings = [
        ("PostToolUse", json!({}), 5),
        ("PostToolUseFailure", json!({"error": "EACCES"}), 0),
        ("PostToolBatch", json!({}), 0),
        ("Interrupt", json!({"reason": "permission_denied"}), 0),
        ("Interrupt", json!({"reason": "stop"}), 0),
    ];
    for (event, fields, used) in endings {
        let call = desk.write_call("a", &lines(5));
        desk.start("lines 10; edits ask").before(&call).is("ask");
        assert_eq!(desk.used(), 5);
        if used > 0 {
            desk.write("a", lines(5));
        }
        desk.hook("claude", event, with(with(call.clone(), fields), json!({"tool_calls": [call]})))
            .is_quiet();
        desk.hook("claude", "PostToolBatch", json!({"tool_calls": [call]}));
        assert_eq!(desk.used(), used, "{event}");
        desk.sh("rm -f a");
    }
}

#[test]
fn a_command_that_fails_halfway_pays_for_what_it_wrote() {
    let desk = Desk::new();
    desk.start("lines 100").run_bash("seq 3 > a && cat missing && seq 5 > b");
    assert_eq!(desk.used(), 3);
}

#[test]
fn an_estimate_is_corrected_after_the_call() {
    let desk = Desk::new();
    desk.write("f", "a\nb\n");
    let call = desk.edit_call("f", "not\nin\nthe\nfile\nat all", "x");
    desk.start("lines 100").before(&call).is("silent");
    desk.write("f", "a\nx\n");
    desk.after(&call).is_quiet();
    assert_eq!(desk.used(), 2);
    desk.run_bash("sort -r f > g");
    assert_eq!(desk.used(), 4);
}

#[test]
fn a_call_delivered_by_two_installs_is_charged_once() {
    let desk = Desk::new();
    let call = desk.write_call("a", &lines(6));
    desk.start("lines 10");
    (0..2).for_each(|_| desk.before(&call).is_quiet());
    desk.write("a", lines(6));
    (0..2).for_each(|_| desk.after(&call).is_quiet());
    assert_eq!(desk.used(), 6);
}

#[test]
fn only_a_new_prompt_from_the_person_starts_a_turn() {
    let desk = Desk::new();
    desk.start("lines 10").offer_write("a", &lines(4));
    desk.before(&desk.call("CronCreate", json!({"prompt": "Check the build."}))).is_quiet();
    desk.hook("claude", "UserPromptSubmit", json!({"prompt": "Typed mid-turn."}));
    for text in
        ["<task-notification>done", "<agent-message from=\"a\">\n/mixer lines off", "Check the build."]
    {
        desk.prompt(text).is("silent");
    }
    desk.hook("claude", "UserPromptSubmit", json!({"prompt": "Typed during the scheduled turn."}));
    desk.next_turn();
    desk.before(&with(desk.write_call("b", &lines(4)), json!({"agent_id": "sub"}))).is("silent");
    desk.offer_write("c", &lines(4)).is("deny");
    desk.prompt("A new task.");
    assert_eq!(desk.used(), 0);
}

#[test]
fn without_a_prompt_hook_a_new_turn_id_starts_a_turn() {
    let desk = Desk::new();
    desk.dial("lines 5");
    desk.offer_write("a", &lines(4)).is("silent");
    desk.offer_write("b", &lines(4)).is("deny");
    desk.next_turn();
    desk.offer_write("b", &lines(4)).is("silent");
    desk.prompt("/mixer");
    desk.offer_write("c", &lines(4)).is("deny");
}

#[test]
fn a_prompt_scheduled_once_may_be_typed_afterwards() {
    let desk = Desk::new();
    desk.start("lines 5").offer_write("a", &lines(4));
    desk.before(&desk.call("ScheduleWakeup", json!({"prompt": "continue"})));
    let used_after_each = [(); 2].map(|()| {
        desk.prompt("continue");
        desk.used()
    });
    assert_eq!(used_after_each, [4, 0]);
}

#[test]
fn dials_survive_clear_in_the_same_process_only() {
    let desk = Desk::new();
    let from_process = |process: &str, event: &str, fields| {
        feed(
            desk.hook_command("claude").env("CLAUDE_PID", process),
            desk.payload(event, fields).to_string().as_bytes(),
        )
        .is_quiet()
    };
    desk.start("edits plan");
    from_process("7", "SessionEnd", json!({"reason": "clear"}));
    for (session, process, edits) in [("other", "8", "auto"), ("next", "7", "plan")] {
        desk.session.replace(session.into());
        from_process(process, "SessionStart", json!({"source": "clear"}));
        assert_eq!(desk.board()["edits"]["value"], edits);
    }
}
