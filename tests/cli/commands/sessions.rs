//! Telling sessions apart, and their workspaces in monorepos and worktrees.

use serde_json::json;

use crate::support::{BINARY, Desk, feed, script, strays, with};

const IDS: [&str; 2] = ["74c79e91-aaaa-000001", "74c79e91-bbbb-000002"];

fn two_sessions() -> Desk {
    let desk = Desk::new();
    for (id, prompt) in IDS.into_iter().zip(["Fix the\nlogin bug", &"long ".repeat(40)]) {
        desk.session.replace(id.into());
        desk.prompt("/mixer");
        desk.prompt(prompt);
        desk.prompt("And then this.");
    }
    desk
}

fn latest(desk: &Desk) -> serde_json::Value {
    desk.run(&["board", "--json"]).json()["session"].clone()
}

#[test]
fn sessions_are_listed_by_the_agents_own_events() {
    let desk = two_sessions();
    desk.run(&["--session", IDS[0], "edits", "plan"]).exits(0);
    let listed = desk.run(&["sessions", "--json"]).json();
    assert_eq!(
        json!([listed[0]["id"], listed[1]["title"], listed[1]["harness"], listed[1]["ended"]]),
        json!([IDS[1], "Fix the login bug", "claude", false])
    );
    assert_eq!((listed[0]["title"].as_str().unwrap().len(), latest(&desk)), (60, json!(IDS[1])));
    desk.run(&["sessions"]).says("Fix the login bug");
}

#[test]
fn part_of_an_id_is_enough_if_it_fits_one_session() {
    let desk = two_sessions();
    for part in ["74c79e91-a", "000001"] {
        assert_eq!(desk.run(&["--session", part, "edits", "plan", "--json"]).json()["session"], IDS[0]);
    }
    desk.run(&["--session", "74c79e91", "edits", "plan"]).exits(2).says(IDS[0]).says(IDS[1]);
    assert!(desk.run(&["--session", "00001", "edits", "plan"]).exits(0).stderr.contains("restrict nothing"));
}

#[test]
fn a_live_session_comes_before_an_ended_one() {
    let desk = two_sessions();
    desk.hook("claude", "SessionEnd", json!({"reason": "other"})).is_quiet();
    assert_eq!(latest(&desk), IDS[0]);
    assert!(desk.dial("edits plan").contains("has ended"));
    desk.offer_bash("ls");
    assert_eq!(latest(&desk), IDS[1], "it has been resumed");
}

#[test]
fn undo_does_not_guess_between_two_sessions_with_changes() {
    let desk = two_sessions();
    desk.run_write("b", "x");
    desk.run(&["diff"]).says(IDS[1]);
    desk.session.replace(IDS[0].into());
    desk.run_write("a", "x");
    for words in [&["undo", "turn"][..], &["redo"], &["keep"]] {
        desk.run(words).exits(1).says("--session").says(IDS[0]).says(IDS[1]);
    }
    desk.hook("claude", "SessionEnd", json!({"reason": "other"}));
    desk.run(&["undo", "turn"]).exits(0).says(IDS[1]);
    assert_eq!(desk.sh("ls"), "a\n");
}

#[test]
fn a_write_into_a_worktree_is_judged_by_the_scope_anchored_there() {
    let desk = Desk::furnished();
    desk.sh("git worktree add -q ../wt; git worktree add -q .trees/inner");
    for tree in ["../wt", ".trees/inner"] {
        desk.start("scope src").offer_write(format!("{tree}/src/a.py"), "x").is("silent");
        desk.offer_write(format!("{tree}/docs/a"), "x").is("deny").says("`/mixer scope add docs/a`");
        desk.start("scope !docs").offer_write(format!("{tree}/docs/a"), "x").is("deny");
    }
    let from_worktree = json!({"cwd": desk.root.join("../wt")});
    desk.start("scope src").before(&with(desk.write_call("src/a.py", "x"), from_worktree)).is("deny");
}

#[test]
fn a_package_keeps_its_anchor_in_a_worktree() {
    let mut desk = Desk::new();
    desk.sh("mkdir -p packages/{web,api}/src; touch packages/{web,api}/src/a; git init -q; git add -A; git commit -qm a; git worktree add -q ../wt
        echo \"scope = 'packages/web/src'\" > .agent-mixer.toml");
    let there = desk.home.with_file_name("wt").join("packages/web");
    desk.root.push("packages/web");
    let in_worktree = |call| with(call, json!({"cwd": there}));
    for dials in ["", "scope add notes", "scope src"] {
        desk.start(dials).before(&in_worktree(desk.write_call(there.join("src/b"), "x"))).is("silent");
        desk.before(&in_worktree(desk.write_call(there.join("../api/src/b"), "x")))
            .is("deny")
            .says("`../api/src/b`");
        assert!(!desk.board()["scope"].to_string().contains("\"/"), "{}", desk.board());
    }
    let call = in_worktree(desk.bash_call(&script(&desk, "true")));
    desk.before(&call);
    desk.write(there.join("c"), "x");
    desk.after(&call);
    assert_eq!(strays(&desk), ["c"]);
    feed(desk.program(BINARY).current_dir(&there).arg("undo"), b"").exits(0).says("removed 1 file: c");
}

/// Stands in for a harness's process, and ends with the test.
struct Running(std::process::Child);

impl Running {
    fn start(desk: &Desk) -> Running {
        Running(desk.program("cat").stdin(std::process::Stdio::piped()).spawn().unwrap())
    }

    fn tells(&self, desk: &Desk, event: &str, fields: serde_json::Value) {
        let mut hook = desk.hook_command("claude");
        hook.env("CLAUDE_PID", self.0.id().to_string());
        feed(&mut hook, desk.payload(event, fields).to_string().as_bytes()).exits(0);
    }
}

#[test]
fn a_session_lives_from_its_start_until_its_process_is_gone() {
    let desk = Desk::new();
    let mut harness = Running::start(&desk);
    harness.tells(&desk, "SessionStart", json!({"source": "startup"}));
    desk.run(&["edits", "plan"]).exits(0);
    assert_eq!(desk.board()["ended"], false);
    harness.0.kill().and_then(|()| harness.0.wait()).unwrap();
    assert_eq!(desk.board()["ended"], true);

    Running::start(&desk).tells(&desk, "SessionStart", json!({"source": "resume"}));
    desk.offer_write("a", "x").is("deny");
    let resumed = Running::start(&desk);
    resumed.tells(&desk, "SessionStart", json!({"source": "resume"}));
    assert_eq!(desk.board()["ended"], false);
}

#[test]
fn codex_says_when_a_session_starts_and_ends() {
    let desk = Desk::new();
    for (name, has_ended) in
        [("session_start", false), ("session_end", true), ("session_start_resume", false)]
    {
        desk.send("codex", &with(desk.recorded("codex", name), json!({"session_id": "c1"}))).is_quiet();
        assert_eq!(desk.run(&["sessions", "--json"]).json()[0]["ended"], has_ended, "{name}");
    }
}

#[test]
fn ended_sessions_make_room_before_a_live_one() {
    let desk = Desk::new();
    let folder = desk.mixer_home().join("state/sessions");
    desk.start("edits ask").hook("claude", "SessionEnd", json!({"reason": "other"}));
    let ended = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let text = desk.read(ended);
    desk.start("edits plan");
    desk.sh(&format!("touch -d '1 hour ago' {}/*", folder.display()));
    for number in 0..1005 {
        desk.write(folder.join(format!("{number}.json")), &text);
    }
    desk.run(&["--session", "the-next-one", "edits", "ask"]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1000);
    desk.offer_write("a", "x").is("deny");
}
