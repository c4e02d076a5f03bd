//! `verify` judges a change that no hook saw, as the hook would have.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{BINARY, Desk, Ran, feed, rounds};

const RULES: &str = "protect = ['docs']\nfree = ['**/*.snap']\nscope = ['!notes']\ndeps = 'block'\nsyntax = 'block'\nsecrets = 'block'
[presets.small]\nlines = 12\ndeps = 'block'\nscope = ['src', 'docs', 'package.json']\n";

/// The rules are on the branch `base`, and the work is on another.
fn branched() -> Desk {
    let desk = Desk::furnished();
    desk.write(".agent-mixer.toml", RULES);
    desk.sh("seq 20 > src/long; git add -A; git commit -qm rules; git branch base; git switch -qc work");
    desk
}

fn verify(desk: &Desk, options: &str) -> Ran {
    desk.run(&["verify"].into_iter().chain(options.split(' ')).collect::<Vec<_>>())
}

fn listed(objections: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    objections.as_array().unwrap().iter().map(|one| word(&one["stage"]) + " " + &word(&one["path"])).collect()
}

#[test]
fn the_rules_are_the_bases_and_nothing_of_the_persons_counts() {
    let desk = branched();
    desk.write(desk.mixer_home().join("config.toml"), "protect = ['src']");
    desk.sh("seq 500 > src/big; git add -A; git commit -qm big");
    let verified = verify(&desk, "--base base --json").exits(0).json();
    assert_eq!([&verified["added"], &verified["removed"]], [500, 0]);
    verify(&desk, "--base base --preset small").exits(1).says("the budget is 12");

    desk.sh("rm .agent-mixer.toml; echo > docs/a; git add -A; git commit -qm loose
        mkdir notes; echo > notes/a; echo '{' > src/a.json; echo A=1 > src/prod.env");
    let verified = verify(&desk, "--base base --json").exits(1).json();
    assert_eq!(
        listed(&verified["problems"]),
        ["protect docs/a", "secrets src/prod.env", "scope notes/a", "syntax src/a.json"]
    );
    assert_eq!(listed(&verified["notes"]).len(), 1);
    assert!(!desk.mixer_home().join("state").exists());
}

#[test]
fn what_the_base_gained_since_is_not_the_branchs() {
    let desk = branched();
    desk.sh("git switch -q base; echo > docs/a; git add -A; git commit -qm docs; git switch -q work");
    verify(&desk, "--base base").exits(0).says("0 files");
}

#[test]
fn staged_looks_at_the_index_alone() {
    let desk = branched();
    desk.sh("echo '{}' > src/a.json; git add -A; echo '{' > src/a.json; echo > docs/a");
    verify(&desk, "--staged").exits(0).says("1 file, +1 −0");
    desk.sh("git add -A; echo '{}' > src/a.json; rm docs/a");
    verify(&desk, "--staged").exits(1).says("2 problems");

    let new = Desk::new();
    verify(&new, "--staged").exits(1).says("not a git repository");
    new.sh("git init -q; echo > a; git add a");
    verify(&new, "--staged").exits(0).says("1 file");
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch() {
    let desk = branched();
    desk.sh("for n in 1 2; do echo $n > docs/a; git add -A; git commit -qm $n; done; git clone -q --depth 1 file://$PWD ../clone");
    let in_clone = || {
        let mut command = desk.program(BINARY);
        feed(
            command.args(["verify", "--base", "origin/base"]).current_dir(desk.root.with_file_name("clone")),
            b"",
        )
    };
    for code in [2, 1] {
        let ran = in_clone();
        let fetch = ran.exits(code).stderr.split('`').find(|part| part.starts_with("git fetch"));
        desk.sh(&format!("cd ../clone; {}", fetch.unwrap_or_else(|| panic!("{ran:?}"))));
    }
    in_clone().exits(1).says("docs/a");
}

#[test]
fn annotations_keep_a_path_as_text() {
    let desk = branched();
    desk.write("docs/a,b:%\n::error::x", "");
    let ran =
        feed(desk.program(BINARY).args(["verify", "--base", "base"]).env("GITHUB_ACTIONS", "true"), b"");
    assert!(ran.exits(1).stdout.starts_with("::error file=docs/a%2Cb%3A%25"), "{ran:?}");
    assert_eq!(ran.stdout.lines().count(), 2);
}

#[test]
fn a_change_that_breaks_the_project_file_fails() {
    let desk = branched();
    desk.write(".agent-mixer.toml", "protect = ['{docs']");
    verify(&desk, "--base base").exits(1).says(".agent-mixer.toml: protect =");
}

#[test]
fn verify_and_the_hook_agree_on_the_same_change() {
    let desk = branched();
    let mut stages = BTreeSet::new();
    for seed in 0..rounds(60) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut steps = [
            format!("printf '{}' > src/new.py", "x = 1\\n".repeat(random.usize(..16))),
            format!("sed -i '1,{}d' src/long", random.usize(1..16)),
            format!("printf '{}' > src/a.snap", "x\\n".repeat(40)),
            "echo '{\"dependencies\": {\"left-pad\": \"1\"}}' > src/package.json".to_owned(),
            format!("echo '{}' > src/a.json", ["{}", "{"][random.usize(..2)]),
            format!("mv src/app.py {}/moved.py", ["src", "src", "docs", "tests"][random.usize(..4)]),
            format!(
                "echo x > {}",
                ["docs/new", "tests/new", "src/prod.env", "src/.env.example"][random.usize(..4)]
            ),
        ];
        random.shuffle(&mut steps);
        let command = steps[..random.usize(1..4)].join("; ");

        desk.sh("git reset -q --hard; git clean -qfd");
        let call = desk.start("preset small").bash_call(&command);
        let verdict = desk.before(&call).verdict();
        let log: Vec<Value> = serde_json::from_str(&desk.dial("log --json")).unwrap();
        let denied = log.iter().find(|entry| entry["decision"] == "deny").map(|entry| entry["stage"].clone());
        desk.sh(&command);
        desk.after(&call);
        for change in ["--base base", "--staged"] {
            let verified = verify(&desk, &format!("{change} --preset small --json")).json();
            assert_eq!(verified["ok"], verdict != "deny", "{command}: {verified}");
            assert_eq!(
                verified["problems"].get(0).map(|first| first["stage"].clone()),
                denied,
                "{command}: {verified}"
            );
            desk.sh("git add -A");
        }
        stages.insert(denied.map(|stage| stage.to_string()));
    }
    assert_eq!(stages.len(), 7, "every stage, and none: {stages:?}");
}

#[test]
fn it_runs_no_filter_or_hook_and_leaves_the_index_alone() {
    let desk = branched();
    desk.sh(
        "echo 'docs/kept filter=f' > .git/info/attributes; git config filter.f.clean 'tee ../filtered | tr a-z A-Z'
        echo text > docs/kept; git add -A; git commit -qm kept; git branch -f base; rm ../filtered
        printf '#!/bin/sh\\ntouch ../hooked' > .git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
        touch -d 2001-01-01 docs/api.md; cp .git/index ../index",
    );
    verify(&desk, "--base base").exits(0).says("0 files");
    desk.sh("echo more >> docs/kept; chmod +x docs/api.md");
    let verified = verify(&desk, "--base base --json").exits(1).json();
    assert_eq!(listed(&verified["problems"]), ["protect docs/api.md", "protect docs/kept"]);
    desk.sh("cmp .git/index ../index && test ! -e ../filtered && test ! -e ../hooked");
}

#[test]
fn a_commit_that_is_taken_back_by_hand_is_no_change() {
    let desk = branched();
    desk.sh("echo x >> docs/api.md; echo x > docs/new; git add -A; git commit -qm docs");
    verify(&desk, "--base base").exits(1).says("2 problems");
    desk.sh("git show base:docs/api.md > docs/api.md; rm docs/new");
    verify(&desk, "--base base").exits(0).says("0 files");
}

#[test]
fn a_waived_problem_is_a_note() {
    let desk = branched();
    desk.sh("echo > docs/a; mkdir notes; echo > notes/a");
    let verified = verify(&desk, "--base base --waive docs/** --json").exits(1).json();
    assert_eq!(listed(&verified["problems"]), ["scope notes/a"]);
    assert_eq!(listed(&verified["notes"]), ["protect docs/a"]);
    verify(&desk, "--base base --waive docs --waive notes/a").exits(0).says("waived");
    verify(&desk, "--base base --waive {docs").exits(2).says("not a glob");
}

#[test]
fn a_rule_that_cannot_be_applied_fails_until_a_change_mends_it() {
    for broken in ["protects = ['docs']", "[presets.surgical]\nprotect = ['docs']", "protect = ['docs'"] {
        let desk = branched();
        desk.write(".agent-mixer.toml", broken);
        desk.sh("git commit -qam broken; git branch -f base");
        verify(&desk, "--base base").exits(1).says(".agent-mixer.toml");
        desk.write(".agent-mixer.toml", format!("# Still so.\n{broken}"));
        verify(&desk, "--base base").exits(1);
        desk.write(".agent-mixer.toml", "protect = ['docs']");
        verify(&desk, "--base base").exits(0);
    }
}

#[test]
fn a_preset_keeps_the_exclusions_and_goes_by_the_bases_layout() {
    let desk = Desk::new();
    desk.write(".agent-mixer.toml", "scope = ['!lib/gen']");
    desk.sh("git init -q; mkdir -p lib/gen; touch lib/a.js lib/gen/a.js; git add -A; git commit -qm one; git branch base
        mkdir app; echo | tee lib/a.js lib/gen/a.js app/a.js; git add -A");
    let verified = verify(&desk, "--base base --preset surgical --json").exits(1).json();
    assert_eq!(listed(&verified["problems"]), ["scope app/a.js", "scope lib/gen/a.js"]);
}
