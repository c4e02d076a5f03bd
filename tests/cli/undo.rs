//! `undo` puts strays back, and never destroys work.

use std::collections::BTreeSet;
use std::process::Stdio;

use fastrand::Rng;

use crate::audit::{script, strays};
use crate::desk::{BINARY, Desk, Entry, rounds};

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
        assert!(
            changed.is_empty() || desk.tree() == before,
            "seed {seed}:\n{body}\n{printed}\n{:?}",
            desk.tree()
        );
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
        .says("restored 3 files");
    assert_eq!(
        [desk.read("docs/draft.md"), desk.read("README.md"), desk.read("src/fine")],
        [draft, "the person's".into(), "fine\n".into()]
    );
    desk.sh("test -f docs/api.md -a ! -e src/api.md && grep -qx script $AGENT_MIXER_HOME/state/undone/*/docs/draft.md");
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
    assert!(desk.tree().is_empty() && desk.dial("undo").contains("nothing to undo"));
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
        let kept = desk.sh("cat f* g* $AGENT_MIXER_HOME/state/undone/*/* 2>/dev/null; true");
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
}
