//! `loss` asks only where Mixer could not give the thing back.

use crate::support::{Desk, alerts, script, small_project};

fn with_large_files() -> Desk {
    let desk = small_project();
    desk.sh("mkdir -p renders dist node_modules/m; echo x >> src/a.py; git stash -q
        for file in renders/a.tif dist/app node_modules/m/native; do dd if=/dev/zero of=$file bs=1M seek=33 count=0 2>/dev/null; done");
    desk
}

#[test]
fn what_cannot_be_given_back_asks_and_says_how_much() {
    let desk = with_large_files();
    let table = [
        ("rm -rf renders", "33 MiB"),
        ("echo x > renders/a.tif", "renders/a.tif"),
        ("git clean -fd", "renders/a.tif"),
        ("rm -rf .git", "commit"),
        ("git filter-repo --force --path src", "history"),
        ("git filter-branch HEAD", "history"),
        ("git gc --prune=now", "no ref holds"),
        ("git reflog expire --expire=now --all", "reflog"),
        ("git stash clear", "1 in all"),
    ];
    for (command, words) in table {
        desk.start("").offer_bash(command).is("ask").says(words);
        desk.start("loss block").offer_bash(command).is("deny");
        for dials in ["loss allow", "journal off"] {
            desk.start(dials).offer_bash(command).is("silent");
        }
    }
}

#[test]
fn what_can_be_given_back_or_made_again_never_asks() {
    let desk = with_large_files();
    desk.start("");
    for command in [
        "mv renders old",
        "rm -rf dist node_modules",
        "echo x >> renders/a.tif",
        "gzip renders/a.tif",
        "rm -r src",
        "git gc",
        "git stash drop",
    ] {
        desk.offer_bash(command).is("silent");
    }
    desk.start("").run_bash(&script(&desk, "cp renders/a.tif mine.bin; git init -q probe"));
    desk.offer_bash("rm -rf mine.bin probe").is("silent");
}

#[test]
fn a_loss_that_could_not_be_foreseen_is_told() {
    let desk = with_large_files();
    assert!(
        desk.turn("Tidy.", &script(&desk, "rm renders/a.tif")).contains("cannot be undone: renders/a.tif")
    );
    assert_eq!(alerts(&desk), ["lost"]);
}
