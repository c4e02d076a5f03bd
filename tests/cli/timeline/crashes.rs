//! A hook or an undo that is killed, or runs out of room, loses nothing.

use fastrand::Rng;
use serde_json::json;

use crate::support::{Desk, feed, has, killed_at, rounds};

const WORK: &str =
    "mv work archive; cat wip >> kept; rm wip; echo agent >> linked; sed -i 1d long; echo new > made";
const WRITES: [&str; 5] = ["write", "write", "/^rename", "/^unlink", "/^open"];

/// Untracked work of the person's, of which one file has a second name.
fn furnished() -> Desk {
    let desk = Desk::new();
    desk.sh("git init -q; echo kept > kept; seq 9000 > long; git add -A; git commit -qm a; mkdir work");
    desk.sh("for n in $(seq 100); do echo mine $n > work/f$n; done; seq -f 'wip %g' 9 > wip; seq 9000 > linked; ln linked ~/twin");
    desk.start("lines 20000");
    desk
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs strace")]
fn an_after_hook_that_is_killed_leaves_the_call_to_the_next_event() {
    if !has(&Desk::new(), "a killed hook", &["strace"]) {
        return;
    }
    let mut kills = 0;
    for seed in 0..rounds(12) {
        let (desk, mut random) = (furnished(), Rng::with_seed(seed));
        let (before, call) = (desk.tree(), desk.bash_call("make"));
        desk.before(&call);
        desk.sh(WORK);
        let (kind, nth) = (random.choice(&WRITES[..3]).unwrap(), random.usize(1..16));
        let payload = desk.payload("PostToolUse", call.clone()).to_string();
        kills += u64::from(killed_at(&desk, kind, nth, &["hook", "claude"], payload.as_bytes()));
        let batch = json!([{"tool_use_id": call["tool_use_id"], "tool_response": "done"}]);
        desk.hook("claude", "PostToolBatch", json!({"tool_calls": batch}));
        let story = format!("seed {seed}: {kind} {nth}");
        assert!(desk.stop().contains("turn 1 · "), "{story}");
        assert_eq!((desk.used(), desk.json("turns").as_array().unwrap().len()), (21, 1), "{story}");
        desk.dial("undo turn");
        assert!(desk.tree() == before, "{story}");
    }
    assert!(kills > 3);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs strace")]
fn an_undo_that_is_killed_is_finished_by_the_next() {
    if !has(&Desk::new(), "a killed undo", &["strace"]) {
        return;
    }
    let mut kills = 0;
    for seed in 0..rounds(12) {
        let (desk, mut random) = (furnished(), Rng::with_seed(seed));
        let before = desk.tree();
        desk.turn("Tidy.", &format!("eval \"$(echo '{WORK}')\"; make -v"));
        let after = desk.tree();
        let (kind, nth) = (random.choice(WRITES).unwrap(), random.usize(1..130));
        kills += u64::from(killed_at(&desk, kind, nth, &["undo", "turn", "1"], b""));
        let story = format!("seed {seed}: {kind} {nth}");
        assert_eq!(desk.sh("cat work/f* archive/f* 2>/dev/null | sort -u | wc -l").trim(), "100", "{story}");
        desk.sh("grep -q 'wip 5' wip kept");
        desk.dial("undo turn 1");
        assert!(desk.tree() == before && desk.used() == 0, "{story}");
        desk.dial("redo; redo");
        assert!(desk.tree() == after, "{story}");
    }
    assert!(kills > 3);
}

#[test]
fn a_record_with_no_room_is_absent_and_is_made_once_there_is_room() {
    for kibibytes in [0, 1, 16] {
        let desk = furnished();
        let (before, call) = (desk.tree(), desk.bash_call("make"));
        desk.before(&call);
        desk.sh(WORK);
        let payload = desk.payload("PostToolUse", call).to_string();
        feed(&mut desk.cramped(kibibytes, &["hook", "claude"]), payload.as_bytes()).says("Agent Mixer");
        desk.stop();
        desk.dial("undo turn");
        assert!(desk.tree() == before, "{kibibytes} KiB");
    }
}

#[test]
fn a_record_that_was_cut_short_or_damaged_counts_as_absent() {
    for damage in ["truncate -s 9000 $f", "printf '\\0\\0' | dd of=$f bs=1 seek=9000 conv=notrunc"] {
        let desk = furnished();
        desk.run_write("first", "x\n");
        desk.run_bash("mv work archive");
        desk.sh(&format!("f=$(ls $AGENT_MIXER_HOME/state/journal/*/1.jsonl); {damage}"));
        desk.run_write("last", "x\n");
        desk.attempt("undo turn").exits(0).says("removed 2 files: first, last");
        assert_eq!(desk.sh("ls archive | wc -l").trim(), "100");
    }
}

#[test]
fn an_undo_with_no_room_is_finished_once_there_is_room() {
    for (kibibytes, command) in
        [(0, WORK), (16, "echo agent >> linked"), (16, "echo agent > linked"), (40, WORK)]
    {
        let desk = furnished();
        let before = desk.tree();
        desk.turn("Tidy.", command);
        let after = desk.tree();
        let cramped = feed(&mut desk.cramped(kibibytes, &["undo", "turn"]), b"");
        assert!(desk.tree() == after || !cramped.stderr.contains("othing changed"), "{cramped:?}");
        desk.dial("undo turn 1");
        assert!(desk.tree() == before && desk.read("../home/twin") == desk.read("linked"), "{command}");
        desk.dial("redo; redo");
        assert!(desk.tree() == after, "{command}");
    }
}

#[test]
fn a_newer_format_stops_undo_and_is_left_as_it_is() {
    for change in [r#"sed -i 's/"version":3/"version":4/' meta.json"#, r#"printf '{"new":1}\n\n' >> 1.jsonl"#]
    {
        let desk = Desk::new();
        desk.turn("Write.", "echo x > a");
        let stored = desk.sh(&format!("cd $AGENT_MIXER_HOME/state/journal/*; {change}; cat *"));
        desk.attempt("undo turn").exits(1).says("newer agent-mixer");
        assert_eq!(
            (desk.sh("cat $AGENT_MIXER_HOME/state/journal/*/*"), desk.read("a")),
            (stored, "x\n".into())
        );
    }
}

#[test]
fn order_does_not_come_from_the_time_of_day() {
    let desk = Desk::new();
    desk.write("a", "mine\n");
    desk.start("").run_write("a", "first\n");
    // The clock cannot be set back here, so every stored time moves a minute ahead.
    desk.sh(r"cd $AGENT_MIXER_HOME/state; perl -pi -e 's/\b\d{16}\b/$& + 60_000_000/ge' sessions/* journal/*/*.jsonl");
    desk.run_write("a", "second\n");
    desk.dial("undo turn");
    assert_eq!(desk.read("a"), "mine\n");
}

#[test]
fn a_file_that_is_made_while_a_hook_waits_for_the_lock_is_not_older_than_its_call() {
    let desk = Desk::new();
    desk.sh("git init -q");
    let (first, second) = (desk.bash_call("make a"), desk.bash_call("make b"));
    desk.start("").before(&first);
    let lock = std::fs::File::open(desk.mixer_home().join("state/.lock")).unwrap();
    lock.lock().unwrap();
    let (mut hook, payload) =
        (desk.hook_command("claude"), desk.payload("PreToolUse", second.clone()).to_string());
    let waiting = std::thread::spawn(move || feed(&mut hook, payload.as_bytes()));
    std::thread::sleep(std::time::Duration::from_millis(700));
    desk.sh("echo x > made; sleep .1");
    drop(lock);
    waiting.join().unwrap().is_quiet();
    desk.after(&second);
    desk.after(&first);
    desk.dial("undo turn");
    assert_eq!(desk.sh("ls"), "");
}
