//! `undo` never loses work.

use std::collections::BTreeSet;
use std::process::Stdio;

use fastrand::Rng;
use serde_json::json;

use crate::support::{BINARY, Desk, Entry, SCOPE, feed, has, rounds, script, strays};

const PATHS: [&str; 9] =
    ["clean", "dirty", "untracked", "link", "dir", "dir/a", "dir/sub/b", "new", "new/deep/c"];
const CHANGES: [&str; 9] = [
    "mkdir -p $(dirname A); echo $RANDOM > A",
    "echo more >> A",
    "rm -rf A",
    "mv A B",
    "test -f A && chmod 700 A",
    "rm -rf A; ln -s B A",
    "rm -rf A; mkdir A; echo in > A/inner",
    "rm -rf A; echo file > A",
    "printf '\\0\\1' > A",
];

#[test]
fn random_changes_are_named_exactly_and_undone() {
    for seed in 0..rounds(60) {
        let (desk, mut random) = (Desk::new(), Rng::with_seed(seed));
        desk.sh(
            "mkdir -p dir/sub; for f in clean dirty dir/a dir/sub/b; do echo $f > $f; done; ln -s clean link",
        );
        desk.sh(if seed % 3 > 0 { "git init -q; git add -A; git commit -qm a" } else { "true" });
        desk.sh("echo unsaved >> dirty; printf 'a\\r\\nb' > untracked; chmod 755 untracked");
        let change = |_| {
            random
                .choice(CHANGES)
                .unwrap()
                .replace("RANDOM", "{#PWD}")
                .replace('A', random.choice(PATHS).unwrap())
                .replace('B', random.choice(PATHS).unwrap())
        };
        let body = (0..1 + seed % 5).map(change).collect::<Vec<_>>().join("\n");

        let before = desk.tree();
        desk.start("scope nothing").run_bash(&script(&desk, &body));
        let after = desk.tree();
        let file = |entry: Option<&'_ Entry>| entry.is_some_and(|entry| *entry != Entry::Folder);
        let differs = |path: &&String| {
            before.get(*path) != after.get(*path) && (file(before.get(*path)) || file(after.get(*path)))
        };
        let changed: BTreeSet<String> = before.keys().chain(after.keys()).filter(differs).cloned().collect();
        assert_eq!(BTreeSet::from_iter(strays(&desk)), changed, "seed {seed}:\n{body}");
        let printed = desk.dial("undo");
        let undone = desk.tree();
        assert!(
            changed.iter().all(|path| undone.get(path) == before.get(path)),
            "seed {seed}:\n{body}\n{printed}"
        );
        // An empty folder is no stray.
        desk.dial("undo turn");
        assert_eq!(desk.tree(), before, "seed {seed}:\n{body}");
    }
}

#[test]
fn newer_work_is_skipped_and_named_and_what_is_replaced_is_kept() {
    let desk = Desk::furnished();
    let draft = desk.read("docs/draft.md");
    desk.start("scope src").run_bash(&script(
        &desk,
        "echo script | tee docs/draft.md README.md; mv docs/api.md src/; echo fine > src/fine",
    ));
    desk.write("README.md", "the person's");
    desk.prompt("/mixer undo")
        .is("block")
        .says("Skipped README.md: it has changed again")
        .says("restored 2 files")
        .says("removed 1 file: src/api.md");
    assert_eq!(
        [desk.read("docs/draft.md"), desk.read("README.md"), desk.read("src/fine")],
        [draft, "the person's".into(), "fine\n".into()]
    );
    desk.sh("test -f docs/api.md -a ! -e src/api.md");
    desk.dial("redo");
    assert_eq!([desk.read("docs/draft.md"), desk.read("README.md")], ["script\n", "the person's"]);
}

#[test]
fn each_undo_takes_back_one_command() {
    let desk = Desk::new();
    desk.start("scope src").run_bash(&script(&desk, "echo 1 > a"));
    let second = desk.bash_call("make");
    desk.before(&second).is("ask");
    desk.sh("echo 2 | tee a > b");
    desk.after(&second);
    assert!(desk.dial("undo").contains("`agent-mixer undo` again"));
    assert_eq!((desk.read("a"), desk.tree().len()), ("1\n".to_owned(), 1));
    desk.dial("undo");
    assert!(desk.tree().is_empty() && desk.dial("undo").contains("`agent-mixer undo turn`"));
}

#[test]
fn a_kill_during_undo_loses_nothing() {
    let desk = Desk::new();
    desk.sh("for n in $(seq 150); do echo old $n > f$n; done");
    let before = desk.tree();
    desk.start("scope src")
        .run_bash(&script(&desk, "for n in $(seq 150); do echo new $n > f$n; echo made $n > g$n; done"));
    for watched in ["g99", "g50", "f100", "f50"] {
        let mut undo = desk.program(BINARY).arg("undo").stdout(Stdio::null()).spawn().unwrap();
        let is_done = || {
            std::fs::read_to_string(desk.root.join(watched)).ok().is_none_or(|text| text.starts_with("old"))
        };
        while !is_done() && undo.try_wait().unwrap().is_none() {}
        undo.kill().and_then(|()| undo.wait()).unwrap();
        let kept = desk.sh("cat f* g* $AGENT_MIXER_HOME/state/copies/* 2>/dev/null; true");
        for number in 1..=150 {
            assert!(
                ["old", "new"]
                    .iter()
                    .any(|word| desk.read(format!("f{number}")) == format!("{word} {number}\n"))
            );
            assert!(
                ["new", "made"].iter().all(|word| kept.contains(&format!("{word} {number}\n"))),
                "{number}"
            );
        }
    }
    desk.dial("undo");
    assert_eq!(desk.tree(), before);
    (0..5).for_each(|_| _ = desk.dial("redo"));
    assert_eq!(desk.sh("cat f* g* | grep -c 'new\\|made'"), "300\n");
}

#[test]
fn a_file_that_only_came_into_view_stays() {
    let table = [
        ("mv cache/thesis .env.bak", ".env.bak"),
        ("mv ~/thesis docs/", "docs/thesis"),
        ("mv ~/thesis docs/api.md", "docs/api.md"),
        ("mv ~/folder docs/", "docs/folder/thesis"),
        ("git init -q docs; echo x >> README.md", "docs/.env"),
        (": > .gitignore", "docs/.env"),
        ("rm cache/CACHEDIR.TAG; echo x >> README.md", "cache/thesis"),
    ];
    for (body, path) in table {
        let desk = Desk::furnished();
        desk.sh("echo .env >> .gitignore; mkdir ~/folder cache; touch cache/CACHEDIR.TAG");
        desk.sh("echo only | tee .env docs/.env ~/thesis ~/folder/thesis cache/thesis");
        desk.start("scope src").run_bash(&script(&desk, body));
        let printed = desk.dial("undo; undo turn");
        assert_eq!(desk.read(path), "only\n", "{body}: {printed}");
        assert!(
            !body.starts_with("mv") || printed.contains(&format!("Skipped {path}: it is older")),
            "{printed}"
        );
    }
}

#[test]
fn a_move_goes_back_whole() {
    let bodies = [
        "mv big docs/big",
        "mv src/wip.py docs/wip.py; echo more >> docs/wip.py",
        "sed s/a/b/ src/wip.py > docs/wip.py; rm src/wip.py",
        "mv docs manual",
        "mv src/app.py t; mv README.md src/app.py; mv t README.md",
    ];
    for body in bodies {
        let desk = Desk::furnished();
        desk.sh("echo '*.log' >> .gitignore; mkdir docs/old.log; echo x | tee docs/a.log docs/old.log/b; chmod 700 docs");
        desk.sh(if body.contains("big") { "truncate -s 33M big" } else { "true" });
        let before = desk.tree();
        desk.start("scope src").run_bash(&script(&desk, body));
        let (after, printed) = (desk.tree(), desk.dial("undo"));
        assert!(desk.tree() == before, "{body}: {printed}");
        assert_eq!(desk.sh("ls -ld docs | cut -c-10"), "drwx------\n");
        desk.dial("redo");
        assert!(desk.tree() == after, "{body}");
    }
}

#[test]
fn what_a_call_made_stays_if_what_it_removed_cannot_come_back() {
    let desk = Desk::furnished();
    desk.sh("truncate -s 33M big");
    desk.start("").run_bash(&script(&desk, "gzip big"));
    desk.hook("claude", "Stop", json!({})).says("cannot be undone: big");
    desk.run(&["undo", "turn"]).exits(1).says("Skipped big: Mixer has no copy").says("Skipped big.gz");
    assert!(desk.root.join("big.gz").exists());
}

#[test]
fn an_edit_since_goes_back_with_a_moved_file() {
    let desk = Desk::new();
    desk.write("a", "1\n2\n3\n4\n5\n");
    desk.start("").run_bash("mv a b && sed -i s/1/one/ b");
    desk.sh("sed -i s/5/five/ b");
    desk.dial("undo turn");
    assert_eq!((desk.read("a"), desk.tree().len()), ("1\n2\n3\n4\nfive\n".to_owned(), 1));
}

#[test]
fn a_write_through_a_hard_link_is_taken_back_through_it_and_a_new_link_is_not() {
    let desk = Desk::furnished();
    let [api, readme] = ["docs/api.md", "README.md"].map(|path| desk.read(path));
    desk.sh("ln docs/api.md ~/twin; echo other > ~/other");
    desk.start("").run_bash(&script(&desk, "echo bad >> docs/api.md; ln -f ~/other README.md"));
    desk.dial("undo turn");
    assert_eq!(
        [desk.read("../home/twin"), desk.read("README.md"), desk.read("../home/other")],
        [api, readme, "other\n".into()]
    );
}

#[test]
fn overlapping_scripts_are_undone_in_full() {
    let desk = Desk::new();
    let (outer, inner) = (desk.bash_call("./a"), desk.bash_call("./b"));
    desk.start("scope src").before(&outer);
    desk.sh("echo 1 >> f");
    desk.before(&inner);
    desk.sh("echo 2 >> f");
    desk.after(&inner);
    desk.sh("echo 3 >> f");
    desk.after(&outer);
    for left in ["1\n2\n", "1\n", ""] {
        desk.dial("undo");
        assert_eq!(desk.sh("cat f; true"), left);
    }
}

#[test]
fn git_is_asked_again_for_what_it_did_not_give_during_the_audit() {
    let desk = Desk::furnished();
    let (before, call) = (desk.tree(), desk.bash_call("make"));
    desk.start(SCOPE).before(&call);
    desk.sh("rm docs/api.md");
    feed(
        desk.hook_command("claude").env("PATH", ""),
        desk.payload("PostToolUse", call).to_string().as_bytes(),
    );
    desk.dial("undo");
    assert!(desk.tree() == before);
}

#[test]
fn undo_says_when_the_index_or_a_commit_still_holds_the_change() {
    let desk = Desk::furnished();
    desk.start("").run_bash(
        "echo x >> README.md && git commit -qm x README.md && echo y >> src/app.py && git add src/app.py",
    );
    let position = || desk.sh("git rev-parse HEAD; git write-tree");
    let before = position();
    desk.run(&["undo", "turn"])
        .says("A commit still holds what was undone in README.md")
        .says("The index still holds what was undone in src/app.py");
    assert_eq!(position(), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs strace")]
fn in_a_prompt_a_slow_undo_says_what_is_left_and_goes_on_from_there() {
    let desk = Desk::new();
    if !has(&desk, "a slow undo", &["strace"]) {
        return;
    }
    desk.sh("for n in $(seq 40); do echo old > f$n; done");
    let before = desk.tree();
    desk.start("").run_bash("sed -i s/old/new/ f*");
    let after = desk.tree();
    desk.next_turn();
    let slowly = ["-f", "-o", "/dev/null", "-e", "inject=/chmod:delay_exit=300000", BINARY, "hook", "claude"];
    let payload = desk.payload("UserPromptSubmit", json!({"prompt": "/mixer undo turn"}));
    feed(desk.program("strace").args(slowly), payload.to_string().as_bytes())
        .is("block")
        .says("Time ran out with");
    desk.prompt("/mixer undo turn").says("restored");
    assert_eq!(desk.tree(), before);
    desk.dial("redo");
    assert_eq!(desk.tree(), after);
}
