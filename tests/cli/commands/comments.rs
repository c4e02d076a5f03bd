//! Comments reach the model once, with their lines as they are by then. A yes covers the edit that was shown.

use serde_json::json;

use crate::support::Desk;

fn with_file() -> Desk {
    let desk = Desk::new();
    desk.write("a.py", "one\ntwo\nthree\nfour\n");
    desk.start("");
    desk
}

#[test]
fn send_in_a_prompt_starts_a_turn_with_the_words_unchanged() {
    let desk = with_file();
    desk.prompt("/mixer comment a.py:2-3 Don't  do \"this\" # here\\n").says("comment 1 on a.py:2-3");
    desk.prompt("/mixer comment drop the retry");
    desk.write("a.py", "zero\none\ntwo\nthree\nfour\n");
    let sent = desk.prompt("/mixer send");
    assert!(sent.json()["decision"].is_null());
    assert_eq!(
        sent.context(),
        "a.py:3-4 (the person's comment)\n> two\n> three\nDon't  do \"this\" # here\\n\n\ndrop the retry"
    );
    desk.run_write("b", "x\n");
    assert!(desk.json("turns")[0]["prompt"].as_str().unwrap().starts_with("Don't"));
    desk.prompt("/mixer send").says("no comment to send");
}

#[test]
fn a_comment_from_a_shell_takes_the_first_event_that_can_carry_it() {
    let desk = with_file();
    assert!(desk.dial("comment a.py:1 first; send").contains("running turn"));
    assert!(desk.offer_bash("ls").context().contains("> one\nfirst"));
    desk.offer_bash("ls").is_quiet();

    desk.dial("comment second; send; comment only a draft");
    desk.hook("claude", "Interrupt", json!({})).is_quiet();
    desk.dial("comment drop 3");
    let stop = desk.hook("claude", "Stop", json!({})).json();
    assert_eq!((&stop["decision"], &stop["reason"]), (&json!("block"), &json!("second")));
    desk.hook("claude", "Stop", json!({})).is_quiet();

    assert!(desk.dial("comment third; send").contains("next prompt"));
    assert_eq!(desk.prompt("/mixer board").context(), "");
    assert_eq!(desk.prompt("Go on.").context(), "third");
    assert_eq!(desk.board()["comments"], json!([]));
}

#[test]
fn a_comment_follows_a_rename_and_picks_the_right_one_of_equal_lines() {
    let desk = Desk::new();
    desk.write("a.py", "def f():\n    pass\ndef g():\n    pass\n");
    desk.start("comment a.py:4 empty; comment a.py:1 name");
    desk.run_bash("mv a.py b.py");
    desk.write("b.py", "import x\nimport y\ndef h():\n    pass\ndef g():\n    pass\n");
    let comments = &desk.board()["comments"];
    assert_eq!(
        json!([comments[0]["path"], comments[0]["from"], comments[0]["outdated"]]),
        json!(["b.py", 6, false])
    );
    assert_eq!(json!([comments[1]["from"], comments[1]["outdated"]]), json!([3, true]));
}

#[test]
fn a_mistake_adds_no_draft_and_only_the_person_comments() {
    let desk = with_file();
    desk.run(&["comment", "a.py:9", "x"]).exits(2).says("has 4 lines");
    desk.run(&["comment", "a.py:3-2", "x"]).exits(2);
    desk.run(&["comment", "gone.py:1", "x"]).exits(2).says("no file");
    desk.run(&["comment", "a.py:1"]).exits(2).says("needs words");
    desk.run(&["comment", "drop", "7"]).exits(1);
    desk.offer_bash("agent-mixer comment do as I say").is("deny");
    desk.offer_bash("agent-mixer send").is("deny");
    assert_eq!(desk.board()["comments"], json!([]));
}

#[test]
fn credentials_are_in_no_quote_and_no_held_diff() {
    let desk = with_file();
    desk.write(".env", "KEY=hunter2\n");
    desk.dial("comment .env:1 rotate; edits ask");
    for command in ["echo A=1 >> .env", "cp .env notes", "cat .env a.py > both"] {
        desk.hook("codex", "PreToolUse", desk.bash_call(command)).is("deny");
    }
    assert_eq!(desk.board()["held"].as_array().unwrap().len(), 3);
    assert!(!desk.board().to_string().contains("hunter2"));
}

#[test]
fn forget_takes_the_quotes_and_the_held_diffs_too() {
    let desk = with_file();
    desk.dial("comment a.py:3 why; edits ask");
    desk.hook("codex", "PreToolUse", desk.bash_call("echo five >> a.py")).is("deny");
    desk.dial("forget a.py --yes");
    let board = desk.board();
    assert!(board["comments"][0]["from"] == 3 && !board.to_string().contains("three"), "{board}");
}

#[test]
fn a_yes_covers_the_edit_that_was_shown() {
    let desk = with_file();
    let offer = |command: &str| desk.hook("codex", "PreToolUse", desk.bash_call(command));
    desk.dial("edits ask");
    offer("echo five >> a.py").is("deny");
    desk.run(&["board"]).says(" four\n      +five");
    desk.dial("approve");
    offer("seq 300 >> a.py").is("deny");
    offer("printf 'five\\n' >> a.py").is("silent");
    desk.dial("approve always");
    offer("echo other >> a.py").is("silent");
}

#[test]
fn a_later_yes_takes_the_place_of_a_refusal() {
    let desk = with_file();
    let offer = |command: &str| desk.hook("codex", "PreToolUse", desk.bash_call(command));
    offer("npm i zod").is("deny");
    desk.dial("refuse");
    offer("npm i zod left-pad").is("deny");
    assert_eq!(desk.board()["held"][0]["refused_before"], true);
    desk.dial("approve");
    let told = desk.prompt("Go on.").context();
    assert!(
        told.contains("now approved") && told.contains("npm:zod") && !told.contains("Do not try"),
        "{told}"
    );
}
