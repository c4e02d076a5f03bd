//! Once a turn has read from outside, its next change asks.

use serde_json::{Value, json};

use crate::support::Desk;

fn fetch(desk: &Desk) -> Value {
    desk.call("WebFetch", json!({"url": "https://example.com/page", "prompt": "Sum it up."}))
}

fn carry_out(desk: &Desk, call: &Value, verdict: &str) {
    desk.before(call).is(verdict);
    desk.after(call);
}

#[test]
fn each_kind_of_outside_read_marks_the_turn_and_is_named() {
    let desk = Desk::furnished();
    for (call, source) in [
        (fetch(&desk), "example.com"),
        (desk.call("WebSearch", json!({"query": "x"})), "outside"),
        (desk.call("mcp__hub__get_issue", json!({"number": 1})), "get_issue"),
        (desk.bash_call("curl -s https://example.org/a | head"), "example.org"),
        (desk.bash_call("gh issue view 7"), "gh"),
    ] {
        carry_out(desk.start("taint ask"), &call, "silent");
        desk.run_bash("git status; cat README.md").is_quiet();
        desk.offer_write("src/a.py", "x\n").is("ask").says(source);
        desk.offer_bash("make").is("ask");
        desk.prompt("A new turn.");
        desk.run_write("src/a.py", "");
    }
    for call in
        [desk.bash_call("curl localhost:3000"), desk.call("mcp__fs__read_file", json!({"path": "README.md"}))]
    {
        carry_out(desk.start("taint ask"), &call, "silent");
        desk.run_write("src/b.py", "");
    }
}

#[test]
fn a_yes_lasts_until_the_next_read_and_lifts_no_limit() {
    let desk = Desk::furnished();
    carry_out(desk.start("taint ask; scope src"), &fetch(&desk), "silent");
    desk.offer_write("docs/a", "x").is("deny");
    carry_out(&desk, &desk.write_call("src/a", ""), "ask");
    desk.run_write("src/b", "x");
    carry_out(&desk, &fetch(&desk), "silent");
    desk.offer_write("src/b", "y").is("ask");
}

#[test]
fn observe_logs_the_first_change_and_off_nothing() {
    for (setting, logged) in [("taint observe", 1), ("taint off", 0)] {
        let desk = Desk::furnished();
        carry_out(desk.start(setting), &fetch(&desk), "silent");
        ["src/a", "src/b"].iter().for_each(|path| desk.run_write(path, "x"));
        let log: Vec<Value> = serde_json::from_str(&desk.dial("log --json")).unwrap();
        assert_eq!(log.iter().filter(|entry| entry["stage"] == "taint").count(), logged);
    }
}
