//! One timeline for each workspace: `turns`, `diff` of any turn, `why`, `forget`, and how long it is kept.

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, clear, column, has, lines, numbered, script};

#[test]
fn turns_are_numbered_across_sessions_and_an_undo_is_one() {
    let desk = numbered();
    desk.turn("First.", "echo a > a");
    assert_eq!(desk.turn("Only look.", "cat a"), "");
    desk.session.replace("other".into());
    desk.prompt("Second,\n  on two lines.");
    desk.run_write("b", "1\n2\n");
    desk.run_bash("make -v");
    desk.run_bash("sed -i 1d f");
    assert!(desk.stop().contains("turn 2 · 2 files, +2 −1"));
    desk.dial("undo 1");

    let turns = desk.json("turns");
    assert_eq!(column(&turns, "turn"), json!([3, 2, 1]));
    assert_eq!(column(&turns, "by"), json!(["undo", "agent", "agent"]));
    assert_eq!(column(&turns, "undone"), json!([false, false, true]));
    let wanted = json!({"session": "other", "harness": "claude", "prompt": "Second, on two lines.", "added": 2, "removed": 1, "files": ["b", "f"]});
    assert!(wanted.as_object().unwrap().iter().all(|(key, value)| turns[1][key] == *value), "{turns}");
    assert_eq!(
        desk.json("turns 2"),
        json!([{"call": "2.1", "tool": "Write", "command": "", "files": ["b"]},
            {"call": "2.2", "tool": "Bash", "command": "sed -i 1d f", "files": ["f"]}])
    );
    assert_eq!(column(&desk.json("turns a"), "turn"), json!([3, 1]));
    desk.prompt("/mixer turns").is("block").says("1 file   +1 −0  (undone) First.");
    desk.attempt("turns 9").exits(1).says("The latest is 3");
}

#[test]
fn prompts_and_commands_are_stored_without_their_secrets() {
    let desk = numbered();
    desk.turn("Use KEY=hunter2 and ghp_a1B2c3D4e5F6g7H8i9J0k1L2.", "TOKEN=hunter2 make -v > out");
    desk.run_bash("printf 'hunter%s' 2 | tee .env");
    desk.run_bash(&(script(&desk, "echo x >> .env") + " hunter2"));
    assert_eq!(column(&desk.json("turns 1"), "command"), json!(["TOKEN=… make -v > out", "printf", "bash"]));
    assert_eq!(desk.sh("cd $AGENT_MIXER_HOME/state; grep -rl 'hunter\\|a1B2' journal sessions; true"), "");
}

#[test]
fn a_diff_is_what_those_turns_made_whatever_came_later() {
    let desk = numbered();
    desk.turn("Fix.", "sed -i s/^2$/fixed/ f");
    desk.run_bash("echo debug >> f");
    desk.sh("sed -i s/^20$/mine/ f");
    desk.turn("Tidy.", "sed -i /debug/d f; echo new > 4");
    let changed = |words: &str| desk.sh(&format!("'{BINARY}' {words} | grep '^[-+][^-+]' | tr '\\n' ' '"));
    assert_eq!(changed("diff turn 1"), "-2 +fixed +debug ");
    assert_eq!(changed("diff 1.2"), "+debug ");
    for words in ["diff 1..2", "diff turn 1..", "diff session"] {
        assert_eq!(changed(words), "+new -2 +fixed ", "{words}");
    }
    assert_eq!(changed("diff 4"), "+new ", "a path of that name comes first");
    assert_eq!(
        (desk.json("diff 1..")["turn"].clone(), changed("diff session f")),
        (json!(2), "-2 +fixed ".into())
    );
    desk.dial("undo 2");
    assert_eq!(
        (changed("diff 2 f"), changed("diff session")),
        ("-debug ".into(), "-2 +fixed +debug ".into())
    );
    assert_eq!(desk.dial("diff 1 --stat").lines().next(), Some("  change  f  +2 −1"));
    for (words, code, says) in [
        ("diff turn 0", 2, "names no turn"),
        ("undo turn 2..1", 2, "names no turn"),
        ("diff 1.3", 1, "has 2 calls"),
        ("diff turn 8", 1, "there is no turn 8"),
    ] {
        desk.attempt(words).exits(code).says(says);
    }
    desk.prompt("/mixer undo turn --forse").says("`--forse` is no option");
    for word in ["undo", "keep", "diff", "why", "turns", "forget"] {
        desk.run(&[word, ""]).exits(2).says("A path is empty");
    }
}

#[test]
fn the_timeline_outlives_a_clear_and_a_session() {
    let desk = numbered();
    desk.turn("First.", "echo a > a");
    desk.turn("Second.", "echo b > b");
    clear(&desk, "cleared");
    desk.prompt("/mixer diff session").says("2 turns from turn 1");
    desk.prompt("/mixer undo turn").says(r#"took back turn 2 \"Second.\""#);
    assert!(desk.prompt("Go on.").context().contains("undid your changes to b"));

    desk.start("").prompt("/mixer diff").says(r#"turn 1 \"First.\""#);
    desk.prompt("/mixer undo turn").says("`/mixer undo turn 1`");
    assert_eq!(desk.read("a"), "a\n");
    desk.sh(&format!(
        "rm $AGENT_MIXER_HOME/state/sessions/*; mkdir deep; cd deep; '{BINARY}' undo 1; test ! -e ../a"
    ));
}

#[test]
fn the_timeline_follows_a_folder_that_is_renamed_or_moved_to_another_disk() {
    // A copy with the same times, whose original goes, is what a move to another disk leaves.
    for moving in
        ["mv project moved", "cp -a project moved; rm -rf project", "mv project moved; mkdir project"]
    {
        let mut desk = numbered();
        desk.write("wip", "mine\n");
        desk.turn("Replace.", "rm wip; echo new > new");
        desk.sh(&format!("cd ..; {moving}"));
        let old = desk.root.clone();
        if old.exists() {
            assert_eq!(desk.json("turns"), json!([]));
        }
        desk.root.set_file_name("moved");
        desk.run(&["undo", "turn"]).exits(0);
        assert_eq!((desk.sh("ls"), old.join("wip").exists()), ("f\nwip\n".into(), false), "{moving}");
        assert!(desk.turn("Next.", "echo x > x").contains("turn 3"));
    }
}

#[test]
fn in_a_prompt_no_file_pushes_the_others_off_the_screen() {
    let desk = numbered();
    desk.start("").run_write("a", &lines(5000));
    desk.run_write("wide", &format!("{}\n", "w".repeat(900)).repeat(200));
    desk.run_bash("echo last > z; rm f");
    let answer = desk.prompt("/mixer diff").reason();
    assert!(answer.contains("\n+last\n") && answer.contains("more lines of this file"), "{answer}");
    assert!(answer.contains("  remove  f  +0 −40") && !answer.contains("\n-7\n") && answer.len() < 30_000);
    assert!(answer.lines().last().unwrap().starts_with(r#"Agent Mixer: turn 1 "Carry on." · 4 files"#));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs the `script` of util-linux")]
fn on_a_terminal_a_diff_has_colour_and_the_persons_pager() {
    let desk = numbered();
    if !has(&desk, "a terminal", &["script"]) {
        return;
    }
    desk.turn("Fix.", "sed -i s/^2$/fixed/ f");
    let on_terminal =
        |variables: &str| desk.sh(&format!("{variables} script -qec \"'{BINARY}' diff\" /dev/null"));
    assert!(on_terminal("PAGER='sed s/^/paged:/'").contains("paged:\x1b[32m+fixed\x1b[0m"));
    assert!(on_terminal("NO_COLOR=1 PAGER=no-such-pager").contains("\n+fixed\r\n"));
}

fn authors(desk: &Desk, name: &str) -> Value {
    let runs = desk.json(&format!("why {name}"));
    let written = runs.as_array().unwrap().iter().filter(|run| !run["turn"].is_null());
    written.map(|run| json!([run["from"], run["to"], run["turn"]])).collect()
}

#[test]
fn why_follows_renames_commits_undos_and_the_persons_edits() {
    let desk = numbered();
    desk.turn("One.", "sed -i 's/^10$/one\\nmore/' f");
    desk.sh("sed -i 1d f; git commit -qam b");
    desk.turn("Two.", "git mv f g; echo two >> g");
    desk.turn("Three.", "sed -i s/one/three/ g");
    assert_eq!(authors(&desk, "g"), json!([[9, 9, 3], [10, 10, 1], [41, 41, 2]]));
    desk.dial("undo 3");
    desk.sh("git mv g h; sed -i s/more/mine/ h; sed -i 's/$/\\r/' h");
    desk.sh("sed -i 's/\\r//' h");
    assert_eq!(authors(&desk, "h"), json!([[9, 9, 1], [41, 41, 2]]));
    assert_eq!(desk.json("why h:9"), json!([{"from": 9, "to": 9, "turn": 1, "prompt": "One."}]));
    assert_eq!(desk.json("why h:10-11"), json!([{"from": 10, "to": 11, "turn": null, "prompt": null}]));
    desk.prompt("/mixer why h:41").says(r#"turn 2 \"Two.\" wrote h:41"#);
    desk.attempt("why h:42").exits(2).says("41 lines");
    desk.attempt("why f").exits(1).says("there is no file f");
}

#[test]
fn an_agent_may_look_at_the_timeline_under_plan_and_not_change_it() {
    let desk = numbered();
    desk.start("edits plan");
    for words in ["turns", "turns 3 --json", "why \"$f\"", "diff turn 4..7 --stat"] {
        desk.offer_bash(&format!("agent-mixer {words}")).is_quiet();
    }
    desk.start("");
    for words in ["forget all --yes", "undo 3 --force"] {
        desk.offer_bash(&format!("agent-mixer {words}")).is("deny");
    }
    for prose in ["mixer why not", "mixer turns out", "mixer forget it"] {
        desk.hook("codex", "UserPromptSubmit", json!({"prompt": prose})).is("silent");
    }
}

#[test]
fn forget_removes_every_text_and_no_number_is_used_again() {
    let desk = numbered();
    desk.write("notes", "hunter1\n");
    desk.turn("Write.", "make -v; echo hunter2 >> notes; echo other > other");
    desk.turn("Move.", "mv notes moved; echo hunter3 >> moved");
    let stored = || desk.sh("grep -rl hunter $AGENT_MIXER_HOME; true");
    desk.attempt("forget moved").exits(2).says("--yes");
    desk.attempt("forget typo --yes").exits(1).says("nothing was forgotten");
    assert_ne!(stored(), "");
    desk.dial("forget moved --yes");
    assert_eq!((stored(), desk.read("moved")), (String::new(), "hunter1\nhunter2\nhunter3\n".into()));
    desk.attempt("undo 1..").exits(0).says("removed with `forget`").says("removed 1 file: other");

    // The note that went must not leave the next script's work without a copy.
    desk.turn("Remove.", &script(&desk, "rm moved"));
    desk.dial("undo turn");
    desk.prompt("/mixer forget all").says("5 turns");
    assert_eq!(
        (stored(), desk.json("turns"), desk.sh("cat moved | wc -l").trim()),
        (String::new(), json!([]), "3")
    );
    desk.attempt("diff 2").exits(1).says("turn 2 is gone");
    assert!(desk.turn("Next.", "echo x > x").contains("turn 6"));
}

/// Makes all that is stored this many days old, and has the next turn sweep it.
fn age(desk: &Desk, days: u32) {
    let older = format!("utime undef, time - {days} * 86400, $_ for @ARGV").replace("undef", "time");
    desk.sh(&format!(
        "find $AGENT_MIXER_HOME/state -mindepth 1 -not -path '*/sessions*' -exec perl -e '{older}' {{}} +"
    ));
}

#[test]
fn old_copies_are_compressed_and_after_30_days_a_turn_is_gone() {
    let desk = numbered();
    desk.sh("seq 20000 > long");
    for turn in 1..=3 {
        desk.turn("Edit.", &format!("sed -i s/^{turn}000$/changed/ long"));
    }
    let kilobytes =
        || desk.sh("cd $AGENT_MIXER_HOME/state; cat co*/* | wc -c").trim().parse::<u64>().unwrap() / 1024;
    let plain = kilobytes();
    age(&desk, 29);
    desk.turn("Next.", "echo x > x");
    assert!(kilobytes() < plain);
    desk.attempt("undo 2").exits(0).says("restored 1 file");
    assert_eq!(desk.sh("grep -c changed long"), "2\n");

    age(&desk, 31);
    desk.turn("Next.", "echo y > y");
    desk.attempt("undo 1").exits(1).says("turn 1 is gone");
    assert_eq!((column(&desk.json("turns"), "turn"), kilobytes()), (json!([6]), 0));
}

#[test]
fn past_1_gib_the_oldest_turns_of_the_largest_workspace_go() {
    let mut desk = numbered();
    desk.turn("Small.", "echo small > small");
    desk.turn("Small.", "echo smaller > small");
    let small = desk.root.clone();
    desk.root = desk.home.join("large");
    std::fs::create_dir(&desk.root).unwrap();
    desk.start("");
    for turn in 1..=3 {
        desk.turn("Large.", &format!("echo large {turn} > f{turn}"));
    }
    // Only a copy's length counts, and a hole takes no room.
    desk.sh("cd $AGENT_MIXER_HOME/state; truncate -s 400M $(grep -l large copies/*); rm swept");
    desk.turn("Next.", "echo x > x");
    assert_eq!(desk.sh("ls $AGENT_MIXER_HOME/state/journal/*/[0-9]*.jsonl | wc -l").trim(), "5");
    desk.attempt("diff 1").exits(1).says("turn 1 is gone");
    desk.root = small;
    assert_eq!(column(&desk.run(&["turns", "--json"]).json(), "turn"), json!([2, 1]));
}

#[test]
fn a_line_keeps_its_turn_when_an_undo_did_not_find_its_renamed_file() {
    let desk = numbered();
    desk.turn("Make a list.", "seq 100 120 > list");
    desk.sh("mv list renamed");
    desk.attempt("undo turn 1");
    assert_eq!(desk.json("why renamed:3")[0]["turn"], 1);
}

#[test]
fn a_line_keeps_its_turn_in_a_renamed_file_when_an_undo_brings_the_old_name_back() {
    let desk = numbered();
    desk.prompt("Change and rename.");
    desk.run_bash("sed -i 's/^5$/five/' f");
    desk.run_bash("mv f g");
    desk.sh("mv g renamed");
    desk.dial("undo turn 1");
    assert_eq!(desk.json("why renamed:5")[0]["turn"], 1);
}
