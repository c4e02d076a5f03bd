//! What a script did is seen and counted, and nothing else is.

use serde_json::{Value, json};

use crate::support::{Desk, Entry, SCOPE, command, commands, has, lines, outside, script, strays, with};

const PROGRAMS: [&str; 12] =
    ["jq", "rg", "tree", "rsync", "make", "patch", "perl", "xxd", "python3", "python", "node", "npm"];

/// Runs each case that passes `wanted` and whose programs are here, in a workspace of its own.
fn each_case(wanted: impl Fn(&Value) -> bool, check: impl Fn(&Desk, &Value)) {
    let pristine = Desk::furnished();
    for case in commands(&["write", "opaque"]).iter().filter(|case| wanted(case)) {
        let words: Vec<&str> = command(case).split(|letter: char| !letter.is_alphanumeric()).collect();
        let mut needed: Vec<&str> = PROGRAMS.into_iter().filter(|program| words.contains(program)).collect();
        needed.extend(needed.contains(&"make").then_some("python3"));
        let desk = Desk::new();
        desk.sh(&format!("cp -a '{}'/. . && git update-index -q --refresh; true", pristine.root.display()));
        if has(&desk, case["id"].as_str().unwrap(), &needed) {
            check(&desk, case);
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the cases were observed with GNU tools")]
fn each_stray_is_stopped_or_reported_and_undone() {
    each_case(
        |case| !outside(case).is_empty() && !command(case).contains("git merge"),
        |desk, case| {
            let strayed = || {
                desk.tree()
                    .into_iter()
                    .filter(|(path, entry)| outside(case).contains(&path.as_str()) && *entry != Entry::Folder)
                    .collect::<Vec<_>>()
            };
            let pristine = strayed();
            if desk.run(&["check", "--preset", "surgical", "--json", "--", command(case)]).json()["stage"]
                != "scope"
            {
                let report = desk.start(SCOPE).run_bash(command(case)).context();
                assert!(
                    outside(case).iter().any(|path| report.contains(path)) && report.contains("/mixer undo"),
                    "{case}: {report}"
                );
                desk.dial("undo");
                assert_eq!(strayed(), pristine, "{case}");
            }
        },
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the cases were observed with GNU tools")]
fn each_command_inside_the_scope_is_counted_quietly() {
    each_case(
        |case| outside(case).is_empty(),
        |desk, case| {
            desk.start(&format!("{SCOPE}; lines 100000")).run_bash(command(case)).is_quiet();
            // The cases count a move or a link as lines, and Mixer does not.
            let moves = command(case)
                .split(|letter: char| !letter.is_alphanumeric())
                .any(|word| ["mv", "ln", "link"].contains(&word));
            assert!(moves || desk.used() == case["lines"], "{} for {case}", desk.used());
        },
    );
}

#[test]
fn after_a_stray_scripts_ask_until_the_person_says_yes() {
    let desk = Desk::furnished();
    let ran = desk.start(SCOPE).run_bash(&script(&desk, "echo x >> README.md"));
    assert!(ran.context().contains("README.md") && ran.context().contains("Stop and report"));
    let notice = ran.json()["systemMessage"].to_string();
    assert!(notice.contains("README.md") && !notice.contains("Stop and report"), "{notice}");
    desk.run(&["board"]).says("Strays: README.md");
    desk.run(&["log"]).says("stray");
    desk.offer_bash("cat README.md; echo x > src/a").is("silent");
    let call = desk.bash_call("make");
    desk.before(&call).is("ask").says("/mixer undo");
    desk.after(&call);
    desk.run_bash(&script(&desk, "echo y >> README.md"));
    desk.offer_bash("make").is("ask");
    desk.prompt("Next.");
    desk.offer_bash("make").is("silent");
}

#[test]
fn each_dial_has_its_stray() {
    let desk = Desk::furnished();
    let table = [
        ("lines 5", "seq 6 > src/long", "over the turn's budget"),
        ("deps block", "echo httpx >> requirements.txt; touch other", "1 file adding a dependency"),
        ("edits ask", "touch src/unasked", "without approval"),
        ("scope *", "echo \"scope = '**'\" > .agent-mixer.toml", "own settings"),
        ("scope src .gitignore", "echo hidden >> .gitignore; touch hidden", "outside the scope: hidden"),
    ];
    for (dials, body, words) in table {
        desk.start(dials).run_bash(&script(&desk, body)).says(words);
        desk.dial("undo");
        assert_eq!(desk.used(), 0);
    }
}

#[test]
fn the_text_before_is_right_for_every_kind_of_file() {
    let setups = [
        "true",
        "git init -q && git add -A && git commit -qm a",
        "git init -q && git add -A && git commit -qm a && echo more >> out/f",
        "git init -q && echo '* text eol=crlf' > .gitattributes && git add -A && git commit -qm a && rm out/f && git checkout -q out",
        "git init -q && echo out > .gitignore && git add -f out/f",
        "git init -q out && git -C out add f && git -C out commit -qm a && git init -q && git submodule -q add ./out out && git submodule -q absorbgitdirs",
        "git init -q ../main && mv out ../main && cd ../main && git add -A && git commit -qm a && git worktree add -q ../project",
        "git init -q .. && git add -A && git commit -qm a",
        // The index vouches for a file that is older than itself, but these are not their blobs.
        "git init -q && sleep .1 && git add -A && git commit -qm a && git gc -q",
        "git init -q && git add -A && rm out/f && git -c core.autocrlf=true checkout -q out && sleep .1 && touch x && git add x",
        "git init -q && git config filter.up.clean 'tr a-z A-Z' && echo 'f filter=up' > .gitattributes && sleep .1 && git add -A",
        "git init -q && git add -A && git update-index --assume-unchanged out/f && sed -i 1s/./X/ out/f && sleep .1 && touch x && git add x",
        "git init -q && echo out/ > .gitignore && git init -q out && git -C out add f && git -C out commit -qm a && git add -f out 2>/dev/null",
    ];
    for setup in setups {
        let desk = Desk::new();
        desk.write("out/f", lines(20));
        desk.sh(setup);
        let before = desk.tree();
        desk.start("scope src; lines 100")
            .run_bash(&script(&desk, "{ echo new; tail -n +3 out/f; } > t && mv t out/f"))
            .says("out/f");
        assert_eq!(desk.used(), 3, "{setup}");
        desk.dial("undo");
        assert_eq!(desk.tree(), before, "{setup}");
    }
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen() {
    let desk = Desk::new();
    for _ in 0..10 {
        desk.write("f", "a\n");
        desk.start("scope src")
            .run_bash(&script(&desk, "cp -p f ~/was; echo b > f; touch -r ~/was f"))
            .says("scope: f");
    }
    desk.start("scope src").run_bash(&script(&desk, "touch f; cp f g; mv g f")).is_quiet();
}

#[test]
fn a_folder_whose_names_are_remembered_hides_nothing() {
    let changes = [
        ("echo new > out/g", "out/g"),
        ("cp -p out/f ~/was; sed s/./X/ ~/was > out/f; touch -r ~/was out/f", "out/f"),
        ("touch -r out ~/was; echo new > out/g; touch -r ~/was out", "out/g"),
        ("rm out/f", "out/f"),
        ("mv out/f out/deep/g", "out/deep/g"),
        ("mv out/deep ~/deep; mkdir out/deep; echo other > out/deep/f", "out/deep/f"),
    ];
    for (change, path) in changes {
        let desk = Desk::new();
        desk.sh("mkdir -p out/deep; seq 9 | tee out/f > out/deep/f; git init -q; sleep .1; git add -A");
        let (before, call) = (desk.tree(), script(&desk, change));
        desk.start("scope src").run_bash("make --version").is_quiet();
        desk.run_bash(&call).says(path);
        desk.dial("undo");
        assert_eq!(desk.tree(), before, "{change}");
    }
}

#[test]
fn a_tracked_file_stays_in_view_when_a_new_rule_covers_it() {
    let desk = Desk::new();
    desk.sh("mkdir out; echo a > out/f; git init -q; git add -A");
    desk.start("scope src").run_bash(&script(&desk, "true")).is_quiet();
    desk.write(".gitignore", "out/\n");
    desk.run_bash(&script(&desk, "echo b > out/f")).says("scope: out/f");
}

#[test]
fn a_note_that_was_cut_off_is_taken_again() {
    let desk = Desk::new();
    desk.sh("mkdir out; echo a > out/f; git init -q; sleep .1; git add -A");
    desk.start("scope src").run_bash(&script(&desk, "true")).is_quiet();
    desk.sh("perl -e 'truncate $_, -5 + -s for @ARGV' $AGENT_MIXER_HOME/state/notes/*/*");
    desk.run_bash(&script(&desk, "echo b > out/f")).says("scope: out/f");
    desk.dial("undo");
    assert_eq!(desk.read("out/f"), "a\n");
}

#[test]
fn overlapping_calls_are_charged_once() {
    let desk = Desk::furnished();
    let (tests, other, edit) =
        (desk.bash_call("make a"), desk.bash_call("make b"), desk.write_call("src/f", &lines(7)));
    desk.start(&format!("{SCOPE}; lines 100")).before(&tests);
    desk.write("src/f", lines(2));
    desk.before(&with(edit.clone(), json!({"agent_id": "sub"})));
    desk.write("src/f", lines(7));
    desk.after(&edit);
    desk.before(&other);
    desk.write("src/f", lines(10));
    desk.after(&other).is_quiet();
    desk.write("src/f", lines(11));
    desk.after(&tests).is_quiet();
    assert_eq!(desk.used(), 11);
    desk.run_bash(&format!("seq 4 > src/g && {}", script(&desk, "echo 5 >> src/g"))).is_quiet();
    assert_eq!(desk.used(), 16);
}

#[test]
fn what_another_session_accounts_for_is_left_out() {
    let desk = Desk::furnished();
    let (call, theirs) =
        (desk.bash_call("make"), with(desk.write_call("docs/theirs", "x\n"), json!({"session_id": "other"})));
    desk.start(&format!("{SCOPE}; lines 9")).before(&call);
    desk.before(&theirs);
    desk.write("docs/theirs", "x\n");
    desk.after(&theirs);
    desk.after(&call).is_quiet();
    assert_eq!(desk.used(), 0);
}

#[test]
fn open_audits_in_other_sessions_do_not_push_a_running_one_out() {
    let desk = Desk::furnished();
    let call = desk.bash_call("make");
    desk.start(SCOPE).before(&call);
    for number in 0..70 {
        desk.before(&with(desk.bash_call("make"), json!({"session_id": format!("other-{}", number % 2)})));
    }
    desk.write("docs/x", "x");
    desk.after(&call).says("docs/x");
}

#[test]
fn a_change_while_two_sessions_run_scripts_is_doubtful_to_both() {
    let desk = Desk::furnished();
    let (mine, theirs) = (desk.bash_call("./strays"), desk.bash_call("make"));
    desk.start("lines 9").before(&theirs);
    let other = desk.session.borrow().clone();
    desk.start(SCOPE).before(&mine);
    desk.write("docs/x", "x\n");
    desk.after(&with(theirs, json!({"session_id": other}))).is_quiet();
    desk.after(&mine).says("docs/x").says("someone else");
    assert_eq!(desk.run(&["--session", &other, "board", "--json"]).json()["lines"]["used"], 0);
    desk.offer_bash("make; git commit").is("silent");
    assert!(desk.dial("undo turn").contains("Left alone") && desk.root.join("docs/x").exists());
    assert!(desk.dial("undo docs/x").contains("removed 1 file"));
}

#[test]
fn a_write_that_another_session_announced_earlier_is_not_the_scripts() {
    let desk = Desk::furnished();
    let (call, theirs) =
        (desk.bash_call("make"), with(desk.write_call("docs/theirs", "x\n"), json!({"session_id": "other"})));
    desk.before(&theirs);
    desk.start(SCOPE).before(&call);
    desk.write("docs/theirs", "x\n");
    desk.after(&call).is_quiet();
    desk.after(&theirs).is_quiet();
    assert_eq!(desk.run(&["--session", "other", "diff", "--json"]).json()["files"][0]["path"], "docs/theirs");
}

#[test]
fn what_the_person_edits_while_a_script_waits_for_a_yes_is_doubtful() {
    let desk = Desk::furnished();
    let call = desk.bash_call("make");
    desk.start("").before(&call);
    desk.write("docs/mine", "x\n");
    std::thread::sleep(std::time::Duration::from_millis(3200));
    desk.write("docs/made", "x\n");
    desk.after(&with(call, json!({"duration_ms": 20})));
    desk.dial("undo turn");
    assert_eq!(["docs/mine", "docs/made"].map(|path| desk.root.join(path).exists()), [true, false]);
}

#[test]
fn a_background_or_interrupted_command_is_audited_until_the_turn_ends() {
    let desk = Desk::furnished();
    let call = desk.bash_call("make watch");
    desk.start(SCOPE).before(&call);
    desk.after(&with(call, json!({"tool_response": {"backgroundTaskId": "b1"}}))).is_quiet();
    desk.write("docs/late", "x");
    assert!(desk.before(&desk.call("Read", json!({"file_path": "a"}))).context().contains("docs/late"));
    desk.write("docs/later", "x");
    desk.hook("claude", "Stop", json!({})).says("docs/later");
    desk.write("docs/by-the-person", "x");
    assert!(desk.prompt("Next.").context().contains("docs/later"));
    desk.run_bash("make build").is_quiet();
    let doubtful = json!([["docs/late", true], ["docs/later", true]]);
    let files = desk.run(&["diff", "--json"]).json()["files"].as_array().unwrap().clone();
    assert_eq!(files.iter().map(|file| json!([file["path"], file["doubtful"]])).collect::<Value>(), doubtful);
    assert!(strays(&desk).is_empty());

    desk.start(SCOPE).offer_bash("make");
    desk.write("docs/half", "x");
    desk.hook("claude", "Interrupt", json!({"reason": "stop"})).says("docs/half");
}

#[test]
fn a_codex_terminal_that_is_never_reported_is_audited_at_the_next_event() {
    let desk = Desk::furnished();
    desk.start(SCOPE).hook("codex", "PreToolUse", desk.bash_call("python3"));
    desk.write("docs/typed", "x");
    desk.hook("codex", "PreToolUse", desk.bash_call("make"))
        .is("deny")
        .says("docs/typed")
        .says("`mixer approve`");
    desk.dial("approve");
    desk.hook("codex", "PreToolUse", desk.bash_call("make")).is("silent");
}

#[test]
fn history_raises_no_alarm_and_hides_no_script() {
    let desk = Desk::furnished();
    let dials = "scope nothing; lines 1; edits ask";
    let commands = [
        "git switch -q feature",
        "git stash -q",
        "git checkout -q main && git merge -q feature",
        "git stash pop -q; make check",
        "git commit -qam wip",
    ];
    commands.iter().for_each(|command| desk.start(dials).run_bash(command).is_quiet());
    desk.start(dials).run_bash(&script(&desk, "git checkout -q HEAD~2")).is_quiet();
    desk.start("scope nothing; lines 9").run_bash(&format!(
        "git checkout -q main && {}",
        script(&desk, "echo x >> CHANGELOG.md; git commit -qam x")
    ));
    assert_eq!((strays(&desk), desk.used()), (vec!["CHANGELOG.md".to_owned()], 1));
}

#[test]
fn builds_tests_and_permitted_installs_raise_no_alarm() {
    let desk = Desk::furnished();
    desk.write("Cargo.toml", "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2021'\n");
    desk.write("vendor/near/package.json", r#"{"name": "near", "version": "1.0.0"}"#);
    desk.write("package.json", r#"{"scripts": {"test": "node tests/index.test.js"}}"#);
    desk.sh("rm .gitignore");
    let commands = [
        ("cargo", "build --offline"),
        ("cargo", "test --offline"),
        ("npm", "test"),
        ("npm", "install --offline ./vendor/near"),
        ("pytest", "-q"),
    ];
    for (program, arguments) in commands.iter().filter(|(program, _)| has(&desk, program, &[program])) {
        let before = desk.tree();
        desk.start("scope nothing; lines 1; edits ask; deps block")
            .run_bash(&format!("{program} {arguments}"))
            .is_quiet();
        assert!(desk.tree() != before || *arguments == "test", "{program} {arguments} did nothing");
    }
}

#[test]
fn a_permitted_install_may_write_its_own_manifest_and_no_other_file() {
    let desk = Desk::new();
    let installs = [
        ("pipenv install zod", "Pipfile"),
        ("dotnet add package Zod", "App.csproj"),
        ("cargo add zod", "Cargo.toml"),
    ];
    for (command, manifest) in installs {
        let call = desk.bash_call(command);
        desk.start("scope src; deps allow").before(&call).is("silent");
        [manifest, "other"].iter().for_each(|path| desk.write(path, command));
        desk.after(&call);
        assert_eq!(strays(&desk), ["other"]);
    }
}

#[test]
fn the_repository_is_neither_changed_nor_allowed_to_run_anything() {
    let desk = Desk::furnished();
    desk.sh("for key in core.fsmonitor filter.f.clean filter.f.smudge diff.f.textconv diff.external; do git config $key 'touch ~/ran; cat'; done
        echo '* filter=f diff=f' > .gitattributes; touch README.md");
    let fingerprint = || desk.sh("find .git -type f | sort | xargs cksum");
    let before = fingerprint();
    desk.start("scope src; lines 99").run_bash(&script(&desk, "echo x >> README.md")).says("README.md");
    desk.offer_bash("git restore .");
    desk.dial("undo");
    assert_eq!((fingerprint(), desk.home.join("ran").exists()), (before, false));
    assert_eq!(desk.sh("find $AGENT_MIXER_HOME/state -perm /077"), "");
}

#[test]
fn it_costs_nothing_where_nothing_needs_it() {
    let desk = Desk::furnished();
    desk.start("journal off; syntax block").run_bash("make check; echo x > src/a");
    desk.start(SCOPE).run_bash("git status");
    assert_eq!(desk.sh("ls $AGENT_MIXER_HOME/state | grep -v git-system"), "clock\nlog.jsonl\nsessions\n");
    desk.run_bash("echo y > src/a");
    assert!(!desk.mixer_home().join("state/notes").exists());
}

#[test]
fn a_script_is_audited_under_an_invalid_scope() {
    let desk = Desk::furnished();
    desk.write(desk.mixer_home().join("config.toml"), "scope = 5\njournal = 'off'");
    desk.start("").run_bash(&script(&desk, "echo x >> src/app.py")).says("without approval: src/app.py");
}

#[test]
fn a_script_that_switches_the_hooks_off_strays_but_the_harness_may_rewrite_its_settings() {
    let desk = Desk::furnished();
    desk.sh("echo .claude >> .gitignore; mkdir .claude");
    let write = |json: &str| script(&desk, &format!("echo '{json}' > .claude/settings.local.json"));
    desk.start("").run_bash(&write(r#"{"permissions": {}}"#)).is_quiet();
    desk.run_bash(&write(r#"{"disableAllHooks": true}"#)).says(".claude/settings.local.json");
    desk.dial("undo");
    assert!(desk.read(".claude/settings.local.json").contains("permissions"));
}

#[test]
fn in_a_home_folder_what_changes_by_itself_is_left_out() {
    let mut desk = Desk::new();
    desk.root = desk.home.clone();
    let call = desk.bash_call("make");
    desk.start("scope src").before(&call);
    [".claude.json", ".codex/history.jsonl"].iter().for_each(|path| desk.write(path, "{}"));
    desk.dial("save lines 500");
    desk.after(&call).is_quiet();
}

#[test]
fn a_cache_hides_no_file_that_git_tracks() {
    let desk = Desk::furnished();
    desk.write("docs/pyvenv.cfg", "");
    desk.start(SCOPE).run_bash(&script(&desk, "echo x >> docs/api.md; mkdir env; touch env/{pyvenv.cfg,x}"));
    assert_eq!(strays(&desk), ["docs/api.md"]);
}

#[test]
fn a_workspace_too_large_to_note_is_reported() {
    let desk = Desk::new();
    desk.sh("seq 20001 | xargs touch");
    desk.start(SCOPE).offer_bash("make").is("silent").says("not recorded in full");
    desk.run(&["board"]).says("Warning: Commands were not recorded in full: the workspace is too large");
}

#[test]
fn braces_in_an_ignore_file_are_literal_as_they_are_to_git() {
    let desk = Desk::furnished();
    desk.write(".gitignore", "*.{out,tmp}\n");
    desk.start("scope src").run_bash(&script(&desk, "echo > a.out; echo > 'b.{out,tmp}'"));
    let strays = desk.board()["strays"].clone();
    assert_eq!((strays.as_array().unwrap().len(), strays[0]["path"].as_str()), (1, Some("a.out")));
}
