//! Ordinary calls: a read and an Edit.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::measure::{ROOMY, SETTINGS, Subject, hook, medians, megabytes_of_both, row, time};
use crate::support::{Desk, feed};

const READ: &str = "git status --short && grep -rn TODO src | head -20";
const ROUNDS: usize = 600;
const EDITS_IN_A_TURN: usize = 10;

/// A session in which one line is edited again and again, each time to a new value.
pub struct Editor {
    pub desk: Desk,
    value: Cell<usize>,
}

impl Editor {
    pub fn new(dials: &str) -> Editor {
        let desk = Desk::furnished();
        desk.start(dials);
        Editor { desk, value: Cell::new(30) }
    }

    fn read(&self) -> Subject<'_> {
        Box::new(|| hook(&self.desk, "PreToolUse", &self.desk.bash_call(READ)))
    }

    /// The next call, and the file as it will leave it.
    fn next_edit(&self) -> (Value, String) {
        let value = self.value.replace(self.value.get() + 1);
        let [old, new] = [value, value + 1].map(|value| format!("TIMEOUT = {value}\n"));
        (self.desk.edit_call("src/app.py", &old, &new), self.desk.read("src/app.py").replace(&old, &new))
    }

    /// The seconds of the hook before an Edit, and of the one after it.
    fn edit(&self) -> [f64; 2] {
        let (call, text) = self.next_edit();
        let before = hook(&self.desk, "PreToolUse", &call);
        self.desk.write("src/app.py", text);
        [before, hook(&self.desk, "PostToolUse", &call)]
    }

    fn edit_in_turns(&self) -> [f64; 2] {
        if self.value.get().is_multiple_of(EDITS_IN_A_TURN) {
            self.next_turn();
        }
        self.edit()
    }

    pub fn next_turn(&self) {
        self.desk.hook("claude", "Stop", json!({})).exits(0);
        self.desk.prompt("Go on.").exits(0);
    }

    /// Has a script change this many files, which leaves as many entries.
    fn churn(&self, files: usize) {
        let call = self.desk.bash_call("make");
        hook(&self.desk, "PreToolUse", &call);
        for number in 0..files {
            self.desk
                .write(format!("src/made/{}/{number}", number / 100), format!("{}\n", fastrand::u64(..)));
        }
        hook(&self.desk, "PostToolUse", &call);
    }
}

fn build_baseline(folder: &Path) -> PathBuf {
    let (source, program) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/baseline.rs"), folder.join("baseline"));
    let flags = "-O -Cpanic=abort -Cstrip=symbols -Ctarget-feature=+crt-static -Crelocation-model=static -o";
    assert!(
        Command::new("rustc").args(flags.split(' ')).arg(&program).arg(source).status().unwrap().success()
    );
    program
}

pub fn ordinary(peer: Option<&String>) {
    for (name, dials) in SETTINGS {
        let editor = Editor::new(dials);
        let desk = &editor.desk;
        let (baseline, payload) =
            (build_baseline(&desk.home), desk.payload("PreToolUse", desk.bash_call(READ)).to_string());
        let [floor, read, edit, after] = medians(
            ROUNDS,
            [
                Box::new(|| time(desk.program(&baseline), payload.as_bytes())),
                editor.read(),
                Box::new(|| editor.edit_in_turns()[0]),
                Box::new(|| editor.edit_in_turns()[1]),
            ],
        );
        row("the baseline", floor * 1e3, "ms", None);
        row(&format!("{name}: a read-only shell command"), read / floor, "× baseline", Some(1.4));
        row(&format!("{name}: an Edit that is journaled"), edit / floor, "× baseline", Some(2.3));
        row(&format!("{name}: the hook after that Edit"), after / floor, "× baseline", None);
        let (call, text) = editor.next_edit();
        let peak = megabytes_of_both(desk, &call, || desk.write("src/app.py", text));
        row(&format!("{name}: peak memory of the Edit"), peak, "MB", Some(10.0));

        let Some(peer) = peer else { continue };
        feed(desk.program(peer).args(["init", "--hosts", "claude-code"]), b"").exits(0);
        let guard = || {
            let mut guard = desk.program(peer);
            guard.args(["guard", "--host", "claude-code"]).env("CLAUDE_PROJECT_DIR", &desk.root);
            time(guard, payload.as_bytes())
        };
        let [ours, theirs] = medians(200, [editor.read(), Box::new(guard)]);
        row(&format!("{name}: the read, against OpenMoat"), ours / theirs, "× OpenMoat", Some(0.1));
    }
}

/// Each round adds an entry to both sessions, so there are few.
pub fn against_empty(what: &str, full: &Editor, dials: &str) {
    let empty = Editor::new(dials);
    let [read, full_read] = medians(ROUNDS, [empty.read(), full.read()]);
    let both = |editor: &Editor| editor.edit().iter().sum::<f64>();
    let [edit, full_edit] = medians(100, [Box::new(|| both(&empty)), Box::new(|| both(full))]);
    row(&format!("{what}: the read"), full_read / read, "× new workspace", Some(1.2));
    row(&format!("{what}: the Edit's two hooks"), full_edit / edit, "× new workspace", Some(1.2));
}

pub fn in_long_sessions() {
    for (name, dials) in SETTINGS {
        let long = Editor::new("");
        for _ in 0..50 {
            long.churn(100);
            long.next_turn();
        }
        long.desk.dial(dials);
        against_empty(&format!("{name}, 50 turns and 5,000 entries"), &long, dials);
    }
    let one_turn = Editor::new(ROOMY);
    one_turn.churn(5_000);
    against_empty("5,000 entries in the running turn", &one_turn, ROOMY);

    let crowded = Editor::new(ROOMY);
    for number in 0..999 {
        crowded.desk.run(&["--session", &format!("other-{number}"), "lines", "5"]).exits(0);
    }
    against_empty("1,000 sessions stored", &crowded, ROOMY);

    let worn = Editor::new("");
    for _ in 0..100 {
        for _ in 0..19 {
            worn.edit();
        }
        worn.churn(5);
        worn.next_turn();
    }
    let kilobytes: f64 = worn.desk.sh("du -sk $AGENT_MIXER_HOME/state | cut -f1").trim().parse().unwrap();
    row("the state after 2,000 calls and 100 turns", kilobytes / 1024.0, "MB", Some(1024.0));
}
