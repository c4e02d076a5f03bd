//! The audit in real repositories: what git brings is not the agent's, and what git discards comes back.

use serde_json::json;

use crate::support::{Desk, feed, files, script, strays};

const FILTER: &str = "git config filter.f.clean 'tr a-z A-Z'; git config filter.f.smudge 'tr A-Z a-z'; echo 'd filter=f' > .gitattributes";
const LAYOUTS: [&str; 6] = [
    "git init -q",
    "git init -q --object-format=sha256",
    "git init -q --ref-format=reftable || git init -q",
    "git init -q; git config core.logAllRefUpdates false",
    "git init -q; git config core.autocrlf true",
    "git init -q; echo 'd ident eol=crlf' > .gitattributes",
];

/// On `main`, with a branch `o` that changes the first line of `d` and adds `dir/new`.
fn branched(init: &str) -> Desk {
    let desk = Desk::new();
    desk.sh(&format!(
        "{init}; git symbolic-ref HEAD refs/heads/main; (seq -f 'line %g' 9; echo '$Id$') > d; echo e > e; git add -A; git commit -qm a
        git checkout -qb o; sed -i 1s/line/first/ d; mkdir dir; echo new > dir/new; git add -A; git commit -qm o; git checkout -q main"
    ));
    desk
}

#[test]
fn what_git_brings_is_left_out_in_every_layout() {
    let commands = [
        "git checkout -q o",
        "git merge -q o",
        "git merge -q --squash o",
        "git merge -q --no-ff --no-commit o",
        "git stash -q; git checkout -q o",
    ];
    for init in LAYOUTS.map(str::to_owned).into_iter().chain([format!("git init -q; {FILTER}")]) {
        for command in commands {
            let desk = branched(&init);
            desk.sh("echo mine >> e");
            desk.start("scope src").run_bash(&script(&desk, &format!("{command}; echo x > stray")));
            assert_eq!(files(&desk), ["create stray +1 -0 stray"], "{init}: {command}");
        }
    }
}

#[test]
fn a_change_on_top_of_a_checkout_goes_back_to_what_the_checkout_wrote() {
    for init in LAYOUTS {
        let desk = branched(init);
        let brought = desk.sh("git checkout -q o; cat d; git checkout -q main");
        desk.start("scope src; lines 9").run_bash(&script(&desk, "git checkout -q o; echo x >> d"));
        assert_eq!((strays(&desk), desk.used()), (vec!["d".to_owned()], 1), "{init}");
        desk.dial("undo");
        assert_eq!(desk.read("d"), brought, "{init}");
    }
    // Only the filter knows what it wrote.
    let desk = branched(&format!("git init -q; {FILTER}"));
    desk.start("scope src").run_bash(&script(&desk, "git checkout -q o; echo x >> d")).says("someone else");
    desk.dial("undo; undo turn");
    assert!(desk.read("d").starts_with("first 1"));
}

#[test]
fn uncommitted_work_that_git_carries_over_is_no_change() {
    for command in [
        "git pull -q --rebase --autostash . o",
        "git checkout -q -m o",
        "git stash -q; git merge -q o; git stash pop",
    ] {
        let desk = branched(LAYOUTS[0]);
        desk.sh("echo mine >> d");
        desk.start("scope src").run_bash(&script(&desk, command)).is_quiet();
        assert!(
            files(&desk).is_empty()
                && desk.read("d").starts_with("first")
                && desk.read("d").ends_with("mine\n")
        );
    }
}

#[test]
fn a_conflict_and_its_abort_raise_no_alarm_unless_work_would_be_lost() {
    let desk = branched(LAYOUTS[0]);
    desk.sh("sed -i 1s/line/other/ d; git commit -qam other");
    desk.start("scope src").run_bash(&script(&desk, "git merge o")).is_quiet();
    desk.run_bash("git merge --abort").is_quiet();
    desk.sh("git merge o; echo resolved > d");
    desk.offer_bash("git merge --abort").is("deny").says("`d` is outside");
}

#[test]
fn an_old_stash_hides_nothing_and_a_dropped_one_is_named() {
    let desk = branched(LAYOUTS[0]);
    let id = desk.sh("echo s >> e; git stash -q; git rev-parse stash");
    desk.start("scope src").run_bash(&format!("git checkout -q main && {}", script(&desk, "echo bad > e")));
    assert_eq!(strays(&desk), ["e"]);
    desk.dial("undo");
    desk.start("scope src").offer_bash("git stash drop").is("ask").says("not in the working tree");
    desk.hook("claude", "Stop", json!({}));
    desk.start("scope src").run_bash(&format!("git stash apply; {}", script(&desk, "true"))).is_quiet();
    desk.run(&["check", "--", "git stash drop"]).exits(0);
    desk.sh("git checkout -q e");
    desk.start("").run_bash("git stash drop");
    desk.hook("claude", "Stop", json!({})).says(&format!("git stash apply {}", &id[..10]));
}

#[test]
fn what_git_discards_is_a_write_and_can_be_undone() {
    let commands = [
        ("git reset --hard", "e"),
        ("git clean -fdX", "key.log"),
        ("git clean -fd", "new dir/é\""),
        ("git checkout -f o", "e"),
        ("git stash -u && git stash drop", "e"),
        ("git stash -a; git stash clear", "e"),
        ("git submodule update --force", "sub/s"),
        ("git worktree remove --force ../wt", "wt/w"),
    ];
    for (command, path) in commands {
        let desk = branched(
            "git init -q; git init -q sub; echo s > sub/s; git -C sub add s; git -C sub commit -qm s
            git submodule -q add ./sub sub; git submodule -q absorbgitdirs; echo '*.log' > .gitignore",
        );
        desk.sh("git worktree add -q ../wt; mkdir 'new dir'; echo mine | tee -a e key.log 'new dir/é\"' sub/s ../wt/w");
        let work = || desk.sh("cat e key.log new*/* sub/s ../wt/w 2>&1; true");
        let before = work();
        desk.start("scope src").offer_bash(command).is("deny").says(&path.replace('"', "\\\""));
        desk.start("").run_bash(command).is_quiet();
        assert_ne!(work(), before, "{command}");
        let printed = desk.dial("undo turn");
        assert_eq!(work(), before, "{command}: {printed}");
    }
}

#[test]
fn a_submodule_update_is_left_out_and_a_removed_submodule_comes_back() {
    let desk = Desk::new();
    desk.sh("git init -q ../lib; cd ../lib; echo 1 > f; git add f; git commit -qm 1; echo 2 > f; git commit -qam 2; cd ../project
        git config --global protocol.file.allow always; git init -q; git submodule -q add ../lib sub; git commit -qm a; git submodule -q deinit sub");
    let update = script(&desk, "git submodule -q update --init");
    desk.start("scope src").run_bash(&update).is_quiet();
    desk.sh("git -C sub checkout -q HEAD~");
    desk.run_bash(&update).is_quiet();
    desk.run_bash(&script(&desk, "rm -rf sub"));
    desk.dial("undo");
    assert_eq!(desk.read("sub/f"), "2\n");
}

#[test]
fn a_session_above_a_repository_or_in_one_package_sees_the_whole_of_it() {
    for (root, command) in [("..", "cd project && "), ("package", "cd .. && ")] {
        for dials in ["", "lines 9"] {
            let mut desk = branched(LAYOUTS[0]);
            let (job, top) = (script(&desk, "git checkout -q o; echo x >> e"), desk.root.clone());
            desk.sh("mkdir package");
            desk.root = desk.root.join(root).canonicalize().unwrap();
            desk.start(dials).run_bash(&format!("{command}{job}"));
            assert!(
                matches!(&files(&desk)[..], [only] if only.ends_with("e +1 -0")),
                "{root} {dials}: {:?}",
                files(&desk)
            );
            desk.dial("undo turn");
            assert_eq!(desk.read(top.join("e")), "e\n");
        }
    }
}

#[test]
fn a_worktree_that_a_command_enters_is_audited() {
    let desk = branched("git init -q; echo .trees > .gitignore");
    desk.sh("git worktree add -q .trees/a; git worktree add -q ../b");
    let job = script(&desk, "echo x >> e");
    desk.start("").run_bash(&format!("(cd .trees/a && {job}); cd ../b && {job}"));
    assert_eq!(files(&desk).len(), 2);
    desk.dial("undo turn");
    assert_eq!(desk.sh("cat .trees/a/e ../b/e"), "e\ne\n");
}

#[test]
fn git_config_is_read_as_git_reads_it() {
    let configs = [
        "[core]\n\texcludesFile = ~/ignore # mine\n",
        "[include]\n\tpath = more\n",
        "[core]\n\texcludesfile = ~/ignore\n# excludesfile = other\n[other]\n\texcludesfile = other\n",
        "[core]\n\texcludesFile = ~/upper\n\tignoreCase\n",
    ];
    for config in configs {
        let desk = branched(LAYOUTS[0]);
        desk.sh(r"echo '*.tmp' > ~/ignore; echo '*.TMP' > ~/upper; printf '[core]\nexcludesfile = ~/ignore\n' > ~/more");
        desk.write("../home/.gitconfig", config);
        desk.start("lines 1").run_write("a.tmp", "1\n2\n");
        let call = desk.bash_call("make");
        desk.before(&call);
        feed(desk.program("bash").args(["-c", "seq 5 > b.tmp; git check-ignore -q b.tmp"]), b"").exits(0);
        desk.after(&call).is_quiet();
    }
}
