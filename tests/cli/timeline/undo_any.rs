//! Any turn, call, range, file or hunk goes back by itself, and all that came later stays.

use serde_json::json;

use crate::support::{Desk, column, numbered, script};

/// The lines of `f` that are no numbers.
fn words(desk: &Desk) -> String {
    desk.sh("grep '[a-z]' f | tr '\\n' ' '").trim_end().to_owned()
}

fn three_turns() -> Desk {
    let desk = numbered();
    desk.turn("One.", "sed -i s/^2$/one/ f");
    desk.turn("Two.", "sed -i s/^12$/two/ f");
    desk.run_bash("sed -i s/^22$/too/ f");
    desk.turn("Three.", "sed -i s/^32$/three/ f");
    desk.sh("echo mine >> f");
    desk
}

#[test]
fn each_selector_takes_back_only_what_it_names() {
    for (selector, left) in [
        ("turn 2", "one three mine"),
        ("2.1", "one too three mine"),
        ("turn 1..2", "three mine"),
        ("2..", "one mine"),
        ("turn 2 f:23", "one two three mine"),
        ("1.. f:2 f:32", "two too mine"),
        ("f", "one two too mine"),
    ] {
        let desk = three_turns();
        desk.attempt(&format!("undo {selector} --dry-run")).exits(0).says("would take back");
        assert_eq!(
            (words(&desk).as_str(), desk.json("turns")[0]["turn"].clone()),
            ("one two too three mine", json!(3))
        );
        desk.dial(&format!("undo {selector}"));
        assert_eq!(words(&desk), left, "{selector}");
        desk.dial("redo; redo");
        assert_eq!(words(&desk), "one two too three mine", "{selector}");
    }
}

#[test]
fn a_hunk_is_found_where_it_is_now_and_gives_its_lines_back() {
    let desk = numbered();
    desk.start("lines 9").run_bash("sed -i 's/^2$/one/; /^20$/d; s/^38$/two/' f");
    desk.sh("seq 100 109 | cat - f > g; cat g > f; rm g");
    desk.attempt("undo f:2").exits(1).says("now at lines: 11-15, 27-32, 44-49");
    desk.dial("undo f:30");
    assert_eq!(
        (desk.sh("grep -c ^20$ f"), desk.used(), &desk.json("diff")["removed"]),
        ("1\n".into(), 4, &json!(2))
    );
    desk.dial("undo f:12; undo f:48");
    assert_eq!(
        (words(&desk), desk.used(), &desk.json("turns 1..1")[0]["undone"]),
        (String::new(), 0, &json!(true))
    );
    desk.dial("redo; redo");
    assert_eq!((words(&desk).as_str(), desk.used()), ("one two", 4));
}

#[test]
fn a_conflict_names_the_turn_in_the_way_and_force_replaces_only_that_edit() {
    let desk = three_turns();
    desk.turn("Four.", "sed -i s/^one$/four/ f");
    desk.attempt("undo 1").exits(0).says(r#"Skipped f: it has changed again in turn 4 "Four.""#);
    desk.dial("undo 1 --force");
    assert_eq!(words(&desk), "two too three mine");
    desk.dial("redo; undo 4; undo 1");
    assert_eq!(words(&desk), "two too three mine");
    desk.sh("sed -i s/three/edited/ f");
    desk.attempt("undo 3").exits(0).says("outside any turn");
}

#[test]
fn a_function_goes_back_from_under_the_one_that_was_added_after_it() {
    let desk = Desk::new();
    desk.write("a.py", "import os\n");
    for name in ["one", "two"] {
        desk.turn("Add.", &format!("printf '\\n\\ndef {name}():\\n    return {name}\\n' >> a.py"));
    }
    desk.dial("undo 1");
    assert_eq!(desk.read("a.py"), "import os\n\n\ndef two():\n    return two\n");
    assert!(!desk.dial("why a.py").contains("turn 1"), "not even the blank lines are the undone turn's");
    desk.sh("echo '    mine()' >> a.py");
    desk.attempt("undo 2").says("Skipped a.py");
}

#[test]
fn an_undo_follows_a_later_rename_and_carries_an_edit_over_an_earlier_one() {
    let desk = three_turns();
    desk.turn("Move.", "mv f g");
    desk.turn("Move again.", "mkdir d; mv g d/h");
    desk.dial("undo 1; undo 2 d/h:12");
    assert_eq!(desk.sh("grep '[a-z]' d/h; ls"), "too\nthree\nmine\nd\n");

    for (old, new) in [("a", "z"), ("z", "a")] {
        let desk = Desk::new();
        desk.write(old, "one\ntwo\n");
        desk.turn("Rename.", &format!("mv {old} {new}"));
        desk.sh(&format!("echo mine >> {new}"));
        desk.dial("undo turn");
        assert_eq!(desk.sh("grep -r ."), format!("{old}:one\n{old}:two\n{old}:mine\n"));
    }
}

#[test]
fn text_that_moved_goes_back_whole_and_nothing_else_goes_with_a_path() {
    for body in ["sed -i 1d wip; mv wip f", "cat wip >> f; rm wip", "sed -n 1,15p wip >> f; sed -i 1,15d wip"]
    {
        let desk = numbered();
        desk.sh("seq -f 'mine %g' 20 > wip");
        let before = desk.tree();
        desk.turn("Move.", &script(&desk, body));
        desk.dial("undo f");
        assert!(desk.tree() == before, "{body}");
        desk.dial("redo");
        desk.write("wip", "new\n");
        desk.attempt("undo 1").exits(0).says("Skipped f: its text may have moved to or from wip");
        desk.sh("grep -q 'mine 5' f");
    }
    let desk = numbered();
    desk.turn("Both.", &script(&desk, "echo new > made; rm f"));
    desk.dial("undo made");
    assert_eq!(desk.sh("ls"), "");

    let desk = numbered();
    desk.write("wip", "mine\n");
    desk.turn("Move.", "mv wip f");
    desk.dial("undo turn");
    desk.sh("sed -i s/^7$/seven/ f");
    desk.attempt("redo").says("Skipped wip");
    assert_eq!(desk.read("wip"), "mine\n");
}

#[test]
fn a_database_goes_back_with_its_log_or_not_at_all() {
    let desk = Desk::new();
    desk.sh("printf 'old\\0' | tee app.db > app.db-wal");
    let before = desk.tree();
    desk.turn("Migrate.", "printf 'new\\0' > app.db");
    desk.run_bash("rm app.db-wal");
    desk.dial("undo app.db");
    assert!(desk.tree() == before);

    desk.sh("rm app.db-wal");
    desk.turn("Migrate.", "printf 'new\\0' > app.db");
    desk.write("app.db-wal", "rows");
    desk.attempt("undo turn").exits(0).says("app.db-wal holds changes");
    desk.dial("undo turn --force");
    assert_eq!(desk.sh("ls; cat *"), "app.db\nold\0");
    desk.dial("redo");
    assert_eq!(desk.read("app.db-wal"), "rows");
}

#[test]
fn undo_turn_stops_at_a_turn_with_nothing_to_take_back() {
    let desk = numbered();
    desk.turn("Good.", "echo good > good");
    desk.turn("Probe.", "echo x > probe");
    desk.run_bash("rm probe");
    for _ in 0..2 {
        desk.attempt("undo turn").exits(0).says(r#"nothing to undo in turn 2 "Probe.""#).says("undo turn 1`");
    }
    desk.dial("undo 2.2");
    assert_eq!(desk.sh("cat good probe"), "good\nx\n");
}

#[test]
fn a_turn_whose_work_is_in_a_stash_is_not_used_up() {
    let desk = numbered();
    desk.turn("Edit.", "sed -i s/^2$/one/ f");
    desk.sh("git stash -q");
    desk.attempt("undo turn").exits(0).says("a stash holds its change");
    desk.sh("git stash pop -q");
    desk.dial("undo turn");
    assert_eq!(words(&desk), "");
}

#[test]
fn a_range_leaves_out_another_live_session() {
    let desk = three_turns();
    desk.session.replace("other".into());
    desk.turn("Four.", "echo four > theirs");
    desk.session.replace("s1".into());
    desk.attempt("undo 3..").says("leaves out turn 4 of another session");
    assert_eq!((words(&desk).as_str(), desk.read("theirs").as_str()), ("one two too mine", "four\n"));
    desk.run(&["undo", "4"]).exits(0);
    assert_eq!(column(&desk.json("turns 3..4"), "undone"), json!([true, true]));
    desk.session.replace("other".into());
    assert!(desk.prompt("Next.").context().contains("undid your changes to theirs"));
}

#[test]
fn a_range_takes_back_the_undos_in_it_too() {
    let desk = three_turns();
    desk.dial("undo 1; undo 3; redo; undo 3..");
    assert_eq!(words(&desk), "one two too mine");
    assert_eq!(column(&desk.json("turns 1..3"), "undone"), json!([true, false, false]));
}

#[test]
fn on_another_branch_undo_needs_every_file_as_the_turn_left_it() {
    let desk = numbered();
    desk.prompt("Edit.");
    desk.run_bash("sed -i s/^2$/one/ f");
    desk.run_bash("git checkout -qb feature; git commit -qam b");
    desk.stop();
    desk.sh("git checkout -qb hotfix; echo mine >> f");
    desk.attempt("undo turn").exits(1).says("branch feature").says("branch hotfix");
    assert_eq!(words(&desk), "one mine");
    desk.dial("undo turn --force; redo");
    desk.sh("git checkout -q f");
    desk.attempt("undo turn").exits(0).says("A commit still holds");
}

#[test]
fn git_is_said_to_hold_a_change_only_when_it_does() {
    let desk = numbered();
    desk.write("f", "my work\n");
    desk.turn("Wipe.", "git checkout .");
    assert!(!desk.dial("undo turn").contains("still holds") && desk.read("f") == "my work\n");

    let desk = three_turns();
    desk.sh("git commit -qam b; echo more >> f");
    desk.attempt("undo 2").says("A commit still holds what was undone in f");

    desk.sh("truncate -s 33M big; git add big; git commit -qm big");
    desk.turn("Remove.", "rm big");
    desk.attempt("undo turn").exits(1).says("`git restore -- big`");
}

#[test]
fn what_was_kept_goes_back_when_it_is_named_with_its_turn() {
    let desk = Desk::new();
    desk.write("wip", "mine\n");
    desk.turn("Overwrite.", "echo x > wip");
    desk.dial("keep wip");
    desk.attempt("undo 1").says("Kept: wip");
    assert!(desk.dial("diff 1").is_empty() && desk.dial("diff 1 wip").contains("-mine"));
    desk.dial("undo 1 wip");
    assert_eq!(desk.read("wip"), "mine\n");
}

#[test]
fn a_folder_that_the_turn_made_stays_for_the_persons_work_in_it() {
    let desk = Desk::new();
    desk.start("").run_write("new/n", "a\n");
    desk.sh("echo mine >> new/n");
    desk.run_bash("rm new/n");
    desk.dial("undo turn");
    assert!(desk.read("new/n").contains("mine"));
}

#[test]
fn the_rest_of_a_turn_goes_back_after_a_rename_and_the_undo_of_one_hunk() {
    for (afterwards, name) in [("true", "g"), ("mv g a", "a")] {
        let desk = numbered();
        desk.turn("Change two.", "sed -i 's/^5$/five/; s/^30$/thirty/' f");
        desk.turn("Rename.", "mv f g");
        desk.dial("undo turn 1 g:5");
        desk.turn("Go on.", afterwards);
        desk.dial("undo turn 1");
        assert_eq!(desk.read(name), desk.sh("seq 40"));
    }
}

#[test]
fn an_undone_hunk_is_not_made_again_when_the_rest_of_its_turn_cannot_be_followed() {
    let desk = numbered();
    desk.turn("Change two.", "sed -i 's/^5$/five/; s/^30$/thirty/' f");
    desk.turn("Rename.", "mv f g");
    desk.dial("undo turn 1 g:5");
    desk.write("f", "another file\n");
    desk.attempt("undo turn 1").says("Skipped f");
    assert!(!desk.read("g").contains("five"));
}

#[test]
fn a_new_file_that_was_renamed_and_edited_by_hand_is_skipped_under_its_new_name() {
    let desk = numbered();
    desk.turn("Make it.", "seq 100 120 > made; mv f g");
    desk.sh("sed -i s/110/mine/ made");
    desk.turn("Rename.", "mv made moved");
    desk.attempt("undo turn 1..2").says("Skipped made");
    assert!(desk.read("moved").contains("mine") && !desk.root.join("made").exists());
}
