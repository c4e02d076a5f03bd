//! An exception is cheap, and grants no more than it showed.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, lines, script};

fn offer(desk: &Desk, command: &str) -> Ran {
    desk.hook("codex", "PreToolUse", desk.bash_call(command))
}

fn held(desk: &Desk) -> Value {
    desk.board()["held"]
        .as_array()
        .unwrap()
        .iter()
        .map(|request| json!([request["id"], request["grants"]]))
        .collect()
}

#[test]
fn requests_are_approved_and_refused_one_at_a_time() {
    let desk = Desk::new();
    desk.start("edits ask");
    ["a", "b", "c", "a"].iter().for_each(|path| _ = offer(&desk, &format!("seq 2 > {path}")).is("deny"));
    assert_eq!(
        held(&desk),
        json!([[2, ["change b (2 lines)"]], [3, ["change c (2 lines)"]], [1, ["change a (2 lines)"]]])
    );
    desk.run(&["board"]).says("Held 2: change b").says("from Bash: seq 2 > b");
    desk.run(&["approve", "2", "9"]).exits(1).says("request 9 is not held");
    desk.run(&["refuse", "x"]).exits(2);
    desk.dial("approve 2; refuse 3");
    assert!(offer(&desk, "seq 2 > b").is("silent").context().contains("refused this: change c"));
    offer(&desk, "seq 2 > c").is("deny");
    desk.dial("refuse; reset; edits ask");
    offer(&desk, "seq 2 > a").is("deny");
    assert_eq!(desk.board()["held"][0]["id"], 5, "a number is never used again");
}

#[test]
fn a_request_goes_once_the_dials_no_longer_ask_about_it() {
    let desk = Desk::new();
    desk.start("edits ask");
    ["touch a", "npm i zod"].iter().for_each(|command| _ = offer(&desk, command));
    desk.dial("edits auto; edits ask");
    assert_eq!(held(&desk), json!([[2, ["add npm:zod"]]]));
    desk.dial("save deps block");
    assert_eq!(held(&desk), json!([]));
    assert!(desk.dial("approve").contains("nothing waits"));
}

#[test]
fn an_ask_names_all_that_it_grants() {
    let desk = Desk::new();
    let command = "echo 'lines = 5' > .agent-mixer.toml && npm i left-pad";
    offer(desk.start(""), command).is("deny").says(".agent-mixer.toml").says("npm:left-pad");
    assert_eq!(held(&desk), json!([[1, ["change .agent-mixer.toml", "add npm:left-pad"]]]));
    desk.offer_bash(command).is("ask").says(".agent-mixer.toml").says("npm:left-pad");
}

#[test]
fn a_yes_to_appending_is_none_to_removing() {
    let desk = Desk::new();
    desk.write("a", "x\n");
    offer(desk.start("edits ask"), "echo y >> a");
    desk.dial("approve always");
    offer(&desk, "rm a").is("deny").says("remove a");
    offer(&desk, ": > a").is("deny");
    offer(&desk, "echo z >> a").is("silent");
}

#[test]
fn more_lines_last_for_one_turn() {
    let desk = Desk::new();
    let left = || desk.board()["lines"]["left"].clone();
    desk.start("").run(&["lines", "+20"]).exits(1).says("lines is off");
    desk.dial("lines 30; lines +20");
    assert_eq!((left(), &desk.board()["lines"]["value"]), (json!(50), &json!(30)));
    desk.run_write("a", &lines(45));
    desk.prompt("Next.");
    assert_eq!(left(), 30);

    desk.hook("claude", "Stop", json!({}));
    desk.dial("lines +5");
    desk.prompt("/mixer lines +5").says("the next turn");
    assert!(desk.prompt("Next.").context().contains("at most 40 changed lines"));
    desk.prompt("Next.");
    assert_eq!(left(), 30);
}

#[test]
fn a_denials_hint_is_enough_for_the_rest_of_a_rename() {
    let desk = Desk::new();
    desk.start("lines 30");
    for file in 0..15 {
        if file == 7 {
            desk.offer_write("f7", &lines(4)).is("deny").says("`/mixer lines +40`");
            desk.dial("lines +40");
        }
        desk.run_write(format!("f{file}"), &lines(4));
    }
}

#[test]
fn the_person_is_not_shown_the_models_orders_and_no_hint_has_a_placeholder() {
    let desk = Desk::furnished();
    desk.start("scope !docs !config !*.md");
    let call = json!({"tool_name": "run_shell_command", "tool_input": {"command": "touch config/a"}});
    let denial = desk.hook("gemini", "BeforeTool", call).json();
    let [reason, shown] = ["reason", "systemMessage"].map(|key| denial[key].as_str().unwrap().to_owned());
    assert!(reason.contains("Do not") && reason.contains("`/mixer scope remove !config`"), "{reason}");
    assert!(shown.contains("You can") && !shown.contains("Do not"), "{shown}");
    desk.start("scope src")
        .offer_write(format!("docs/{}", "long".repeat(40)), "")
        .says("`/mixer scope add docs`");
    desk.offer_bash("touch docs/a config/b").says("`/mixer scope add config/b docs/a`");
    assert!(!desk.start("preset explorer").prompt("Go.").context().contains("dependencies"));
    assert_eq!(desk.start("preset surgical; syntax block").dial("board").lines().count(), 6);
    assert!(desk.start("").dial("scope add src").contains("all else is now outside"));
    assert!(desk.dial("scope off").contains("anywhere"));
}

#[test]
fn a_yes_to_a_file_outside_the_scope_covers_that_file_for_the_turn() {
    let desk = Desk::furnished();
    let call = desk.bash_call("echo x >> CHANGELOG.md");
    desk.start("preset surgical; over ask")
        .before(&call)
        .is("ask")
        .says("CHANGELOG.md for the rest of the turn");
    desk.hook("claude", "PostToolBatch", json!({"tool_calls": [call]}));
    desk.before(&call).is("ask");
    desk.sh("echo x >> CHANGELOG.md");
    desk.after(&call).is_quiet();
    desk.run_bash(&script(&desk, "echo y >> CHANGELOG.md")).is_quiet();
    ["rm CHANGELOG.md", "touch README.md"].iter().for_each(|command| _ = desk.offer_bash(command).is("ask"));
    desk.dial("over deny");
    desk.offer_bash("touch CHANGELOG.md").is("deny");
    desk.dial("over ask");
    desk.prompt("Next.");
    desk.offer_bash("touch CHANGELOG.md").is("ask");
    assert_eq!(desk.board()["scope"]["value"], json!(["src/**", "tests/**"]));
}

#[test]
fn a_yes_past_the_budget_covers_the_call_and_one_more_budget() {
    let desk = Desk::new();
    let call = desk.bash_call("seq 15 > a; make");
    desk.start("lines 10; over ask").before(&call).is("ask").says("A yes covers it and 10 more");
    desk.sh("seq 15 > a");
    desk.after(&call).is_quiet();
    desk.run_write("b", &lines(10));
    desk.offer_write("c", "x").is("ask");
}

#[test]
fn where_a_harness_cannot_ask_going_over_is_held() {
    let desk = Desk::new();
    offer(desk.start("scope src; lines 10; over ask"), "seq 15 > a").is("deny").says("mixer approve");
    let grants =
        ["change a for the rest of the turn", "go past the budget with 15 lines, and use 10 more after that"];
    assert_eq!(held(&desk), json!([[1, grants]]));
    desk.dial("approve 1");
    desk.prompt("Try again.");
    offer(&desk, "seq 15 > a").is("silent");
    desk.write("a", lines(15));
    offer(&desk, "seq 10 >> a").is("silent");
    offer(&desk, "touch b").is("deny");
    desk.dial("scope add b");
    assert_eq!(held(&desk), json!([]));
}
