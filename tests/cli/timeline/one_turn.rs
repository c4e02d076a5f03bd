//! Each turn can be seen and taken back: the receipt, `diff`, `undo turn`, `redo` and `keep`.

use serde_json::json;

use crate::support::{BINARY, Desk, Ran, SCOPE, files, lines, script, strays};

fn stop(desk: &Desk) -> Ran {
    desk.hook("claude", "Stop", json!({}))
}

#[test]
fn a_turn_that_changed_something_ends_with_one_line_for_the_person() {
    let desk = Desk::furnished();
    desk.start("").run_write("src/new.py", &lines(3));
    desk.run_bash(&script(&desk, "sed -i 1d README.md; mv docs/api.md docs/b.md"));
    assert_eq!(
        stop(&desk).json(),
        json!({"systemMessage": "Agent Mixer: turn 1 · 3 files, +3 −1 · /mixer diff"})
    );
    stop(&desk).is_quiet();
    assert_eq!(
        files(&desk),
        [
            "change README.md +0 -1",
            "remove docs/api.md +0 -0",
            "move docs/b.md +0 -0",
            "create src/new.py +3 -0"
        ]
    );

    desk.prompt("Only look.").is_quiet();
    desk.run_bash("make check; cat README.md; echo x > f");
    desk.run_bash("rm f");
    stop(&desk).is_quiet();
    assert_eq!(files(&desk).len(), 4, "the latest turn that changed something");

    desk.start("journal quiet").run_write("a", "x");
    stop(&desk).is_quiet();
    assert_eq!(files(&desk), ["create a +1 -0"]);
    desk.start("journal off").run_write("b", "x");
    assert!(desk.dial("undo turn").contains("journal is off"));
    desk.start(SCOPE).run_bash(&script(&desk, "echo x > c"));
    stop(&desk).says("1 file, +1 −0 · 1 strayed from the dials · /mixer diff");
}

#[test]
fn a_project_file_cannot_switch_the_journal_off() {
    let desk = Desk::new();
    desk.write(".agent-mixer.toml", "journal = 'off'");
    assert_eq!(desk.start("").board()["journal"]["value"], "on");
    desk.run(&["board"]).says("cannot set journal");
    desk.run(&["--project", "journal", "quiet"]).exits(1).says("--saved");
}

#[test]
fn an_interrupted_turn_gets_its_receipt_with_the_next_prompt() {
    let desk = Desk::furnished();
    desk.start("").run_write("a", "x\n");
    desk.hook("claude", "Interrupt", json!({"reason": "stop"})).is_quiet();
    desk.prompt("Next.").says("1 file, +1 −0");

    // Gemini CLI says nothing at all, so what is seen afterwards may be the person's.
    desk.hook(
        "gemini",
        "BeforeTool",
        json!({"tool_name": "run_shell_command", "tool_input": {"command": "make"}}),
    );
    desk.write("b", "x\n");
    desk.hook("gemini", "BeforeAgent", json!({"prompt": "/mixer undo turn"})).says("Left alone");
    assert_eq!(files(&desk), ["create b +1 -0 doubtful"]);
}

#[test]
fn undo_goes_back_turn_by_turn_and_redo_forward_and_the_model_is_told() {
    let desk = Desk::furnished();
    let mut trees = vec![desk.tree()];
    desk.start("");
    for body in ["echo 1 >> README.md; mkdir -p a/b; touch a/b/c", "echo 2 >> README.md; rm -r docs"] {
        desk.run_bash(&script(&desk, body));
        desk.prompt("Next.");
        trees.push(desk.tree());
    }
    for (words, index) in [
        ("undo turn", 1),
        ("undo turn", 0),
        ("undo turn", 0),
        ("redo", 1),
        ("redo", 2),
        ("redo", 2),
        ("undo turn", 1),
    ] {
        let answer = desk.prompt(&format!("/mixer {words}"));
        assert!(desk.tree() == trees[index], "{words}: {answer:?}");
    }
    assert!(desk.prompt("Next.").context().contains("the person undid your changes to README.md, docs/"));
    desk.prompt("Next.").is_quiet();
}

#[test]
fn two_installs_do_not_undo_two_turns() {
    let desk = Desk::new();
    desk.start("").run_write("a", "x");
    desk.prompt("Next.");
    desk.run_write("b", "x");
    desk.prompt("/mixer undo turn");
    desk.hook("claude", "UserPromptSubmit", json!({"prompt": "/mixer undo turn"})).is("block");
    assert_eq!(desk.sh("ls"), "a\n");
}

#[test]
fn paths_are_undone_and_kept_one_by_one() {
    let desk = Desk::new();
    desk.start("lines 50");
    ["a", "dir/b", "dir/c", "d"].iter().for_each(|path| desk.run_write(path, &lines(2)));
    desk.run(&["undo", "nothing"]).exits(1).says("did not change nothing");
    desk.dial("undo dir; keep a");
    assert_eq!(
        (desk.sh("ls"), desk.used(), files(&desk)),
        ("a\nd\n".into(), 2, vec!["create d +2 -0".into()])
    );
    desk.dial("redo");
    assert_eq!(desk.used(), 6);
    desk.dial("undo turn");
    assert_eq!((desk.sh("ls"), desk.used()), ("a\n".into(), 0));
}

#[test]
fn the_budget_is_the_net_diff_without_what_the_person_did() {
    let desk = Desk::new();
    desk.write("f", "a\n");
    desk.start("lines 21");
    for _ in 0..3 {
        desk.run_write("f", &format!("a\n{}", lines(20)));
        assert_eq!(desk.used(), 20);
        desk.run_bash(&script(&desk, "echo a > f")).is_quiet();
        assert_eq!(desk.used(), 0);
    }
    desk.run_bash("seq 20 >> f");
    desk.sh("seq 100 130 >> f");
    desk.run_bash("echo mine >> f; sed -i s/^7$/seven/ f");
    assert_eq!(desk.used(), 21);
    desk.offer_bash("echo more >> f").is("deny");
    desk.dial("lines 5");
    desk.run_bash("sed -i s/seven/7/ f && mv f g");
    assert_eq!(desk.used(), 21);
}

#[test]
fn the_patch_applies_in_reverse_for_every_kind_of_file() {
    let desk = Desk::furnished();
    desk.sh(r"printf 'a\r\nb\rc' > crlf; printf '\0\1\2' > bin; : > empty; ln -s crlf link; echo x | tee 'a b' $'odd\n\xff' kind");
    let before = desk.tree();
    let body = r"printf 'x\r\nb\rd' > crlf; seq 99 >> bin; printf '\0' > new.bin; rm empty; touch new; ln -sf bin link; chmod +x README.md
        echo y | tee -a 'a b' odd*; mv docs/api.md 'docs/é api.md'; echo z >> docs/é*; mv src/app.py src/utils.py; ln -sf bin kind";
    desk.start("").run_bash(&script(&desk, body));
    desk.sh(&format!("'{}' diff | git apply -R", BINARY));
    assert!(desk.tree() == before);
}

#[test]
fn a_diff_in_a_prompt_is_cut_ends_with_its_summary_and_shows_no_credential() {
    let desk = Desk::new();
    desk.start("").run_write(".env", "KEY=hunter2\n");
    desk.run_write("a", &format!("**bold** `x`\u{1b}[31m\n{}", lines(5000)));
    let answer = desk.prompt("/mixer diff").reason();
    assert!(
        answer.contains("+**bold** `x`\\u{1b}[31m") && answer.len() < 30_000 && !answer.contains("hunter2"),
        "{answer}"
    );
    assert!(
        answer.lines().last().unwrap().contains("2 files, +5002 −0") && answer.contains("credential file")
    );
    assert!(!desk.dial("diff .env").contains("hunter2"));
    desk.hook("gemini", "BeforeAgent", json!({"prompt": "/mixer diff a"})).says("``+**bold** `x`");
}

#[test]
fn an_open_stray_holds_a_commit_and_a_yes_keeps_it() {
    let desk = Desk::furnished();
    desk.start(SCOPE).run_bash(&script(&desk, "echo x >> README.md"));
    desk.prompt("Next.");
    desk.hook("codex", "PreToolUse", desk.bash_call("git push"))
        .is("deny")
        .says("README.md")
        .says("mixer approve");
    let call = desk.bash_call("git add -A && git commit -m x");
    desk.before(&call).is("ask").says("1 file that strayed");
    desk.after(&call);
    desk.offer_bash("git push").is("silent");
    assert!(strays(&desk).is_empty() && desk.dial("undo turn").contains("nothing to undo"));
}

#[test]
fn a_stray_closes_when_it_is_undone_kept_committed_changed_back_or_reset() {
    for (command, words) in [
        ("", "undo"),
        ("", "keep"),
        ("", "keep README.md"),
        ("", "reset"),
        ("git commit -qm x README.md", ""),
        ("git checkout -q README.md", ""),
    ] {
        let desk = Desk::furnished();
        desk.start(SCOPE).run_bash(&script(&desk, "echo x >> README.md"));
        desk.prompt("Next.");
        desk.run_write("src/a", "x");
        desk.sh("git commit -qm other --allow-empty");
        assert_eq!(strays(&desk), ["README.md"]);
        desk.sh(command);
        desk.dial(words);
        assert!(strays(&desk).is_empty(), "{command}{words}");
        desk.offer_bash("git commit -am x").is("silent");
    }
}

#[test]
fn many_strays_do_not_grow_what_a_hook_reads() {
    let desk = Desk::new();
    desk.start("scope src").run_bash(&script(&desk, "seq 500 | xargs touch"));
    assert_eq!(strays(&desk).len(), 500);
    assert!(desk.sh("cat $AGENT_MIXER_HOME/state/sessions/*").len() < 2000);
}

#[test]
fn a_file_moved_in_from_the_harness_folder_goes_back_there() {
    let desk = Desk::new();
    desk.write("../home/.claude/plans/a.md", "x\n");
    desk.start("").run_bash("mv ~/.claude/plans/a.md .");
    assert_eq!(files(&desk), ["create a.md +1 -0"]);
    desk.dial("undo turn");
    assert_eq!((desk.tree().len(), desk.read("../home/.claude/plans/a.md")), (0, "x\n".into()));
}

#[test]
fn a_file_that_a_script_moves_and_rewrites_costs_only_its_edit() {
    let desk = Desk::new();
    desk.write("a", lines(30));
    desk.start("lines 5").run_bash(&script(&desk, "mv a b; sed -i 1d b; seq 3 > c")).is_quiet();
    assert_eq!(files(&desk), ["remove a +0 -0", "move b +0 -1", "create c +3 -0"]);
}

#[test]
fn the_agent_may_revert_its_stray_with_git_without_asking() {
    let desk = Desk::furnished();
    desk.start("lines 5").run_bash(&script(&desk, "seq 50 >> README.md"));
    assert_eq!(strays(&desk), ["README.md"]);
    desk.run_bash("git checkout -- README.md");
    assert!(strays(&desk).is_empty());
}
