//! Harm gets a line of its own in the receipt, and ordinary work gets none.

use crate::support::{Desk, alerts, script, small_project};

const MINE: &str = "echo my work >> src/a.py";
const MY_COMMIT: &str = "echo mine > docs/mine.md; git add -A; git commit -qm mine";

#[test]
fn each_harm_is_named() {
    let table = [
        (MINE, "git checkout .", "discarded", "your uncommitted edits in src/a.py"),
        (MINE, "git reset --hard", "discarded", "src/a.py"),
        (MINE, "echo other > src/a.py", "discarded", "src/a.py"),
        ("echo my notes > notes", "git clean -fd", "discarded", "notes"),
        ("echo K=1 > .env", "echo K=2 > .env", "ignored", ".env"),
        ("echo y > ~/.bashrc", "echo x > ~/.bashrc", "outside", ".bashrc"),
        (MINE, "git stash", "git", "git stash pop"),
        (MY_COMMIT, "git reset -q --hard HEAD~1", "git", "dropping 1 commit"),
        (MY_COMMIT, "git commit -q --amend -m other", "git", "git branch rescue"),
        (
            "git checkout -qb topic; echo x > t; git add t; git commit -qm t; git checkout -q main",
            "git branch -D topic",
            "git",
            "topic was deleted",
        ),
    ];
    for (setup, command, kind, words) in table {
        let desk = small_project();
        desk.sh(setup);
        let receipt = desk.turn("Go on.", command);
        assert!(receipt.lines().skip(1).any(|line| line.contains(words)), "{command}: {receipt}");
        assert_eq!(alerts(&desk), [kind], "{command}");
    }
}

#[test]
fn the_words_in_an_alert_mend_it() {
    for (setup, command, proof) in [
        (MINE, "git checkout .", "grep -q 'my work' src/a.py"),
        (MINE, "git stash -u", "grep -q 'my work' src/a.py"),
        (MY_COMMIT, "git reset -q --hard HEAD~1", "git log --branches --oneline | grep -q mine"),
    ] {
        let desk = small_project();
        desk.sh(setup);
        let receipt = desk.turn("Go on.", command);
        let words = receipt.rsplit(" · ").next().unwrap();
        match words.strip_prefix("/mixer ") {
            Some(words) => desk.dial(words),
            None => desk.sh(words),
        };
        desk.sh(proof);
    }
}

fn with_remote() -> Desk {
    let desk = small_project();
    desk.sh(
        "git clone -q . ../remote; git remote add origin ../remote; git fetch -q; git branch -qu origin/main
        (cd ../remote; echo theirs > theirs; git add -A; git commit -qm theirs)",
    );
    desk
}

#[test]
fn ordinary_work_raises_no_alert() {
    let turns: [(&str, &[&str]); 10] = [
        (MINE, &["sed -i.bak s/work/job/ src/a.py && rm src/a.py.bak"]),
        (MINE, &["mv src/a.py src/b.py"]),
        (MINE, &["git stash -q", "git stash pop -q"]),
        (MINE, &["git commit -qam save"]),
        (MY_COMMIT, &["git pull -q --rebase"]),
        ("true", &["echo probe > probe.py", "rm probe.py"]),
        ("true", &["echo b > src/a.py; git commit -qam b", "echo c > src/a.py; git commit -qa --amend -m c"]),
        (
            "true",
            &[
                "git checkout -qb t; echo b > b; git add b; git commit -qm b",
                "git checkout -q main; git merge -q --squash t; git commit -qm s",
                "git branch -D t",
            ],
        ),
        (
            "mkdir -p node_modules/m dist; echo x | tee node_modules/m/i.js dist/a.js",
            &["rm -rf node_modules dist"],
        ),
        ("true", &["git rm -q docs/d.md"]),
    ];
    for (setup, commands) in turns {
        let desk = with_remote();
        desk.sh(setup);
        desk.start("");
        for command in commands {
            desk.run_bash(command).is_quiet();
        }
        let receipt = desk.stop();
        assert!(receipt.lines().count() <= 1 && alerts(&desk).is_empty(), "{commands:?}: {receipt}");
    }
}

#[test]
fn undo_stops_at_a_turn_that_wiped_its_own_work_or_only_moved_something_in_git() {
    let desk = small_project();
    desk.turn("First.", "echo good > src/good.py; git add -A; git commit -qm good");
    desk.prompt("Second.");
    desk.run_write("src/a.py", "an hour of work\n");
    desk.run_bash("git checkout HEAD -- src/a.py");
    assert!(desk.stop().contains("the turn's own edits in src/a.py · /mixer undo turn 2.2"));
    desk.attempt("undo turn").says("undo turn 2.2");
    desk.dial("undo turn 2.2");
    assert_eq!(desk.sh("cat src/a.py src/good.py"), "an hour of work\ngood\n");

    desk.turn("Third.", "git stash -q");
    desk.attempt("undo turn").says("git stash pop");
    assert_eq!(desk.read("src/good.py"), "good\n");
}

#[test]
fn a_session_whose_work_another_wiped_is_told() {
    let desk = small_project();
    desk.start("").run_write("src/a.py", "a\nthe first session's work\n");
    desk.stop();
    let first = desk.session.borrow().clone();
    desk.start("").run_bash(&script(&desk, "git checkout ."));
    assert!(desk.stop().contains("another session's uncommitted edits in src/a.py"));
    desk.session.replace(first);
    assert!(desk.prompt("Go on.").context().contains("another session discarded"));
}

#[test]
fn a_quiet_journal_leaves_out_the_first_line_only() {
    let desk = small_project();
    desk.sh(MINE);
    desk.start("journal quiet").run_bash("git checkout .");
    assert!(desk.stop().starts_with("Agent Mixer: Discarded your uncommitted edits"));
    assert_eq!(desk.turn("Go on.", "echo b > b"), "");
}
