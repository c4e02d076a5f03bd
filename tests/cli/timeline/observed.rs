//! The record comes from what happened, however wrong the reading of a command was.

use serde_json::json;

use crate::support::{Desk, alerts, feed, script, small_project, strays, turn_as_if, with};

const LATER: &str = "echo v1 > docs/new.md; git add -A; git commit -qm n; echo mine >> docs/new.md";
const SUBMODULE: &str = "git init -q ../s; (cd ../s; echo 1 > f; git add -A; git commit -qm s)
    git submodule add -q ../s lib; git commit -qm sub; echo mine >> lib/f";
const REBASING: &str = "git checkout -qb o; echo o > src/a.py; git commit -qam o; git checkout -q main
    echo m > src/a.py; git commit -qam m; git rebase o; echo mine >> docs/d.md";
const PATCH: &str =
    "sed -i 5s/line/X/ docs/d.md; git diff > ../p.diff; git checkout -q .; sed -i 5s/line/Y/ docs/d.md";

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the commands are written for GNU tools")]
fn what_a_writer_does_beyond_its_reading_goes_back() {
    let table = [
        (LATER, "git restore --source=HEAD~1 docs"),
        (LATER, "git checkout --no-overlay HEAD~1 -- docs"),
        ("echo mine > docs/new.md; git add docs", "git restore --staged --worktree ."),
        (SUBMODULE, "git checkout --recurse-submodules -- ."),
        (PATCH, "patch -p1 < ../p.diff"),
        ("true", "cp --sparse always src/a.py docs/d.md"),
        ("true", "cp -S .old src/a.py docs/d.md"),
        ("true", "git rm -q 'docs/[d].md'"),
        ("chmod +x docs/d.md", "git checkout -- ."),
        ("echo mine > wip", "for i in {1..20000}; do :; done; rm wip"),
        (
            "git rm -q --cached .gitignore; git commit -qm b; echo K=1 > .env",
            "rm .gitignore && git clean -fdq",
        ),
    ];
    for (setup, command) in table {
        let desk = small_project();
        desk.sh(setup);
        let before = desk.tree();
        desk.turn("Go on.", command);
        assert!(desk.tree() != before, "{command} did nothing");
        let printed = desk.dial("undo turn");
        assert!(desk.tree() == before, "{command}: {printed}");
    }
}

#[test]
fn what_bsd_programs_do_otherwise_goes_back() {
    for (command, on_bsd) in [
        ("cp -R src/ docs/", "cp -R src/. docs/"),
        ("sed -i -e s/a/b/ src/a.py", "cp src/a.py src/a.py-e; echo b > src/a.py"),
    ] {
        let desk = small_project();
        let before = desk.tree();
        turn_as_if(&desk, command, on_bsd);
        desk.dial("undo turn");
        assert!(desk.tree() == before, "{command}");
    }
}

#[test]
fn a_writer_with_an_unknown_option_is_opaque() {
    let desk = small_project();
    for command in ["cp --novel src/a.py b", "mv --novel src/a.py b", "rm --novel src/a.py", "tee --novel b"]
    {
        let report = desk.run(&["check", "--json", "--", command]).json();
        assert!(report["fully_known"] == false && report["opaque"] != json!([]), "{command}: {report}");
    }
}

#[test]
fn what_git_would_wipe_is_judged_in_advance_and_comes_back() {
    for (setup, command, path) in [
        (REBASING, "git rebase --abort", "docs/d.md"),
        (REBASING, "git rebase --skip", "docs/d.md"),
        (LATER, "git restore --source=HEAD~1 docs", "docs/new.md"),
    ] {
        let desk = small_project();
        desk.sh(setup);
        let mine = desk.read(path);
        desk.start("scope src").offer_bash(command).is("deny").says(path);
        desk.start("").run_bash(command);
        desk.dial("undo turn");
        assert_eq!(desk.read(path), mine, "{command}");
    }
}

#[test]
fn what_any_hook_of_git_writes_is_seen() {
    for hook in ["pre-commit", "commit-msg", "post-commit"] {
        let desk = small_project();
        desk.write(format!(".git/hooks/{hook}"), "#!/bin/sh\necho formatted >> docs/d.md\n");
        desk.sh("chmod +x .git/hooks/*; echo x >> src/a.py");
        desk.start("scope src").run_bash("git commit -qam x");
        assert_eq!(strays(&desk), ["docs/d.md"], "{hook}");
    }
}

#[test]
fn a_text_that_git_has_ceased_to_hold_is_copied() {
    let desk = small_project();
    desk.sh("echo only > wip; git add -A; sleep .1");
    desk.turn("Look.", &script(&desk, "true"));
    desk.sh("git reset -q; git gc -q --prune=now; mkdir lib; cd lib; echo nested > m; git init -q; git add -A; git commit -qm c");
    desk.turn("Tidy.", &script(&desk, "rm -rf wip lib"));
    desk.attempt("undo turn");
    assert_eq!(desk.sh("cat wip lib/m"), "only\nnested\n");
}

#[test]
fn a_script_outside_git_is_recorded_but_not_in_a_home_folder() {
    let mut desk = Desk::new();
    desk.write("viewer.py", "only copy\n");
    desk.turn("Build.", &script(&desk, "rm *.py"));
    desk.dial("undo turn");
    assert_eq!(desk.read("viewer.py"), "only copy\n");

    desk.sh("mkdir ~/Downloads");
    for folder in [desk.home.clone(), desk.home.join("Downloads")] {
        desk.root = folder;
        desk.start("").run_bash(&script(&desk, "echo x > made"));
        assert!(desk.stop().contains("Scripts are not recorded in"));
        assert_eq!(alerts(&desk), ["gap"]);
        assert_eq!(desk.turn("Again.", &script(&desk, "echo y > made")), "", "it is said once a session");
    }
}

#[test]
fn a_state_that_cannot_be_written_is_told_once() {
    let desk = small_project();
    desk.write("wip", "mine\n".repeat(20_000));
    desk.start("");
    let offer = || {
        let payload = desk.payload("PreToolUse", desk.write_call("wip", "x\n")).to_string();
        feed(&mut desk.cramped(16, &["hook", "claude"]), payload.as_bytes())
    };
    offer().is("silent").says("was not recorded");
    offer().is_quiet();
}

#[test]
fn a_file_tool_that_leaves_its_file_as_it_was_is_a_gap() {
    let desk = small_project();
    let call = desk.write_call("src/b.py", "b\n");
    desk.start("").before(&call);
    desk.after(&call);
    assert!(desk.stop().contains("Write left src/b.py as it was"));
    assert_eq!(alerts(&desk), ["gap"]);
}

#[test]
fn what_the_person_saves_while_the_tests_run_survives_undo() {
    let desk = small_project();
    let tests = desk.bash_call("pytest");
    desk.start("").before(&tests);
    desk.sh("echo my notes > notes.md; echo my line > docs/d.md");
    desk.after(&with(tests, json!({"duration_ms": 60_000})));
    desk.run_write("src/a.py", "b\n");
    desk.stop();
    assert!(alerts(&desk).is_empty());
    desk.attempt("undo turn").exits(0).says("Left alone").says("notes.md");
    assert_eq!(desk.sh("cat notes.md docs/d.md src/a.py"), "my notes\nmy line\na\n");
}

#[test]
fn what_the_person_saves_while_a_read_command_waits_for_a_yes_survives_undo() {
    let desk = small_project();
    let call = desk.bash_call("sed -i 1d docs/d.md");
    desk.start("").before(&call);
    desk.sh("echo my line >> docs/d.md; sleep 2.2; tail -n +2 docs/d.md > ~/t; cat ~/t > docs/d.md");
    desk.after(&with(call, json!({"duration_ms": 10})));
    desk.dial("undo turn");
    assert!(desk.read("docs/d.md").ends_with("my line\n"));
}

#[test]
fn a_test_run_is_not_blamed_for_what_another_session_does() {
    for (dials, command) in [("journal off", "echo new > src/new.py"), ("", "ruff format src/new.py")] {
        let desk = small_project();
        let tests = desk.bash_call("pytest -q");
        desk.start("").before(&tests);
        let tester = desk.session.borrow().clone();
        let theirs = desk.bash_call(command);
        desk.start(dials).before(&theirs);
        desk.write("src/new.py", "new\n");
        desk.after(&theirs);
        desk.session.replace(tester);
        desk.after(&tests);
        assert_eq!(desk.stop(), "", "{command}");
    }
}

#[test]
fn a_burst_of_scripts_leaves_few_notes() {
    let desk = small_project();
    let long = desk.bash_call("make long");
    desk.start("").before(&long);
    for number in 0..12 {
        desk.run_bash(&script(&desk, &format!("echo {number} > src/a.py")));
    }
    assert!(desk.sh("ls $AGENT_MIXER_HOME/state/notes/*").lines().count() <= 4);
    desk.write("docs/late", "x\n");
    desk.after(&long);
    assert!(desk.stop().contains("2 files"), "the note of an open call stays");
}
