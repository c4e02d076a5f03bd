//! A long timeline, against a new one and against git with the same history.

use fastrand::Rng;

use crate::audit::git;
use crate::calls::{Editor, against_empty};
use crate::measure::{clock, hook, medians, row};
use crate::support::{BINARY, Desk, feed};

const FILES: usize = 20;
const LINES: usize = 400;

/// Each turn changes a few lines of the file that `why` is asked about, and of one other. So does a commit.
struct History {
    editor: Editor,
    files: Vec<Vec<String>>,
    random: Rng,
    turns: usize,
}

impl History {
    fn new() -> History {
        let editor = Editor::new("");
        let file = |file| {
            (0..LINES).map(|line| format!("    value_{file}_{line} = compute({line}, options)\n")).collect()
        };
        let files: Vec<Vec<String>> = (0..FILES).map(file).collect();
        for (index, lines) in files.iter().enumerate() {
            editor.desk.write(format!("src/{index}.py"), lines.concat());
        }
        editor.desk.sh("git add -A; git commit -qm start");
        History { editor, files, random: Rng::with_seed(1), turns: 0 }
    }

    fn grow_to(&mut self, turns: usize) {
        let desk = &self.editor.desk;
        let branch = desk.sh("git symbolic-ref HEAD");
        let mut commits = format!("reset {branch}from {}\n", desk.sh("git rev-parse HEAD").trim());
        for turn in self.turns..turns {
            commits += &format!(
                "commit {branch}committer Dev <dev@example.com> {} +0000\ndata 4\nturn\n",
                1_800_000_000 + turn
            );
            for index in [0, self.random.usize(1..FILES)] {
                // The first half is never touched, so that all of the history has to be looked through.
                let at = self.random.usize(LINES / 2..LINES - 3);
                for line in at..at + 3 {
                    self.files[index][line] =
                        format!("    value_{index}_{line} = changed_in({turn}, options)\n");
                }
                let (path, text) = (format!("src/{index}.py"), self.files[index].concat());
                let call = desk.write_call(&path, &text);
                hook(desk, "PreToolUse", &call);
                desk.write(&path, &text);
                hook(desk, "PostToolUse", &call);
                commits += &format!("M 644 inline {path}\ndata {}\n{text}\n", text.len());
            }
            self.editor.next_turn();
        }
        self.turns = turns;
        feed(desk.program("git").args(["fast-import", "--quiet"]), commits.as_bytes()).exits(0);
        desk.sh("git reset -q; git repack -adfq; sync");
    }
}

fn mixer(desk: &Desk, words: &str) -> f64 {
    clock(|| assert!(desk.program(BINARY).args(words.split(' ')).output().unwrap().status.success()))
}

pub fn with_many_turns() {
    let mut history = History::new();
    for (turns, size, most) in [(500, "500", Some(1.5)), (5_000, "5,000", None)] {
        history.grow_to(turns);
        let desk = &history.editor.desk;
        let against = |ours: &str, theirs: &str| {
            let [ours_took, git_took] =
                medians(21, [Box::new(|| mixer(desk, ours)), Box::new(|| git(desk, theirs))]);
            row(
                &format!("{size} turns: {ours}, which took {:.1} ms", ours_took * 1e3),
                ours_took / git_took,
                &format!("× git {theirs}"),
                most,
            );
        };
        against("turns", "log --stat -20");
        against("why src/0.py", "blame src/0.py");
        against("why src/1.py", "blame src/1.py");
        against_empty(&format!("{size} turns"), &history.editor, "");
    }
}
