//! What is no part of the change is stopped by no dial, and costs nothing.

use serde_json::json;

use crate::support::{Desk, feed, files};

#[test]
fn the_temp_folder_is_free_under_every_dial() {
    let desk = Desk::furnished();
    let temp = desk.scratch().display().to_string();
    for dials in ["preset surgical; lines 1", "edits ask; deps block; syntax block", "edits plan"] {
        desk.start(dials)
            .run_write(format!("{temp}/package.json"), "{\"dependencies\": {\"zod\": \"1\"}}\n\n\n,");
        desk.run_bash(&format!(
            "mkdir -p {temp}/a && cp -R docs {temp}/a && git log > {temp}/log; rm -rf {temp}/*"
        ))
        .is_quiet();
        assert_eq!((desk.used(), files(&desk).len()), (0, 0));
    }
}

#[test]
fn what_lies_in_the_temp_folder_and_is_somebodys_is_not_scratch() {
    let desk = Desk::furnished();
    let (outer, temp) = (desk.home.parent().unwrap(), desk.scratch());
    desk.sh("git worktree add -q ../wt; ln README.md ../scratch/twin; ln -s $PWD/docs ../scratch/link; touch ../a.log");
    desk.start("scope src");
    let offer = |command: &str| {
        let payload = desk.payload("PreToolUse", desk.bash_call(command)).to_string();
        feed(desk.hook_command("claude").env("TMPDIR", outer), payload.as_bytes())
    };
    for target in ["~/a", "../wt/docs/a", "../scratch/twin", "../scratch/link/a", "~/mixer/config.toml"] {
        offer(&format!("echo x >> {target}")).is("deny");
    }
    for command in ["rm -rf ${PWD%/*}", "rm ../*.log", "cd ..; rm -f *.log", "mv README.md ../scratch"] {
        offer(command).is("deny");
    }
    offer("cat ../*.log > ../b.txt; rm ../a.log").is("silent");
    desk.start(&format!("scope !{}/**", temp.display()))
        .offer_write(temp.join("a"), "x")
        .is("deny")
        .says("scope remove !/");
}

#[test]
fn removing_a_cache_or_nothing_concerns_only_plan_and_review() {
    let desk = Desk::furnished();
    desk.sh("mkdir -p target/debug node_modules/a docs/__pycache__ vendor/node_modules; seq 99 | tee target/CACHEDIR.TAG target/debug/a node_modules/a/b docs/__pycache__/c vendor/node_modules/d
        git add -f vendor");
    let commands = [
        "rm -rf target node_modules",
        "find . -name __pycache__ -exec rm -rf {} +",
        "rm -f docs/missing",
        "git add -A; git commit -m x",
    ];
    for command in commands {
        desk.start("preset surgical; edits ask; lines 1").offer_bash(command).is("silent");
        desk.start("edits review").offer_bash(command).is("deny");
    }
    desk.start("preset surgical")
        .offer_bash("rm -rf vendor/node_modules")
        .is("deny")
        .says("`/mixer scope add vendor/node_modules`");
}

#[test]
fn ignored_build_output_may_be_cleared_away_and_can_come_back() {
    let desk = Desk::furnished();
    desk.sh("printf 'dist\\nresults\\n' >> .gitignore; mkdir dist results; echo x | tee dist/a results/a");
    desk.start("preset surgical").offer_bash("rm -rf results").is("deny");
    desk.run_bash("rm -rf dist && make check").is_quiet();
    desk.dial("undo turn");
    assert_eq!(desk.read("dist/a"), "x\n");
}

#[test]
fn a_package_added_to_a_project_in_scratch_is_not_new() {
    let desk = Desk::furnished();
    let temp = desk.scratch().display().to_string();
    desk.start("deps block")
        .offer_bash(&format!("mkdir {temp}/repro && cd {temp}/repro && npm init -y && npm i zod"))
        .is("silent");
    desk.offer_bash(&format!("cd {temp} && npm i -g zod")).is("deny");
    desk.offer_bash(&format!("cd {temp}; cd - && npm i zod")).is("deny");
}

#[test]
fn a_temporary_name_is_scratch_however_it_is_made() {
    let desk = Desk::furnished();
    for command in [
        "git log > /tmp/log-$$.txt; wc -l /tmp/log-$$.txt; rm /tmp/log-$$.txt",
        "git diff > \"$TMPDIR/a-$RANDOM.diff\"",
        "t=$(mktemp); git log > $t; grep -c a $t; rm $t",
        "d=$(mktemp -d /tmp/probe.XXXXXX) && cp -R docs \"$d\" && cd \"$d\" && rm -r docs",
    ] {
        desk.start("preset reviewer").offer_bash(command).is("silent");
    }
    for command in [
        "echo > a-$$",
        "mktemp a.XXX",
        "mktemp -p docs",
        "TMPDIR=docs; mktemp",
        "TMPDIR=docs mktemp",
        "echo > $PWD/a-$$",
    ] {
        desk.start("edits plan").offer_bash(command).is("deny");
    }
    desk.start("scope src").offer_bash("t=$(mktemp); sed 1d README.md > $t && mv $t README.md").is("deny");
}

#[test]
fn a_default_stands_in_for_a_tmpdir_that_is_not_set() {
    let desk = Desk::furnished();
    desk.start("edits plan");
    let offer = |command: &str| {
        let payload = desk.payload("PreToolUse", desk.bash_call(command)).to_string();
        feed(desk.hook_command("claude").env_remove("TMPDIR"), payload.as_bytes())
    };
    offer("git log > \"${TMPDIR:-/tmp}/mixer-log\"").is("silent");
    offer("git log > \"${TMPDIR:-docs}/log\"").is("deny");
    offer("TMPDIR=docs; git log > \"${TMPDIR:-/tmp}/log\"").is("deny");
}

#[test]
fn a_large_cache_is_removed_unlisted_unless_a_file_in_it_matters() {
    let desk = Desk::furnished();
    desk.sh("mkdir -p node_modules/a .claude; cd node_modules/a; seq 20100 | xargs touch");
    let report = |command| desk.run(&["check", "--json", "--", command]).json();
    assert_eq!(report("rm -rf node_modules")["opaque"], json!([]));
    desk.sh("cd node_modules/a; seq 600 20100 | xargs rm");
    let again =
        report("rm -rf node_modules; mkdir -p node_modules/a; test -f node_modules/a/1 || rm README.md");
    assert_eq!(again["writes"][0]["path"], "README.md");

    desk.start("scope src").offer_bash("rm -rf node_modules").is("silent");
    desk.sh("echo '{}' > node_modules/a/s.json; ln -s ../node_modules/a/s.json .claude/settings.json");
    desk.start("scope src").offer_bash("rm -rf node_modules").is("ask");
    desk.sh("rm .claude/settings.json; git add -f node_modules/a/1");
    desk.start("scope src").offer_bash("rm -rf node_modules").is("deny");
}
