//! Whole days of work: two sessions, a person, git, and undos of random turns, ranges and hunks.
//!
//! Every line is written once and says who wrote it, so the files themselves are the model.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fastrand::Rng;

use crate::support::{Desk, Entry, rounds};

const SESSIONS: [&str; 2] = ["first", "second"];

struct Day {
    desk: Desk,
    random: Rng,
    story: String,
    names: u32,
    /// The turn that wrote each of the agents' lines.
    authors: HashMap<String, u64>,
    /// The lines that an agent removed or an undo brought back, which taking back an undo may remove again.
    removed: BTreeSet<String>,
    /// If git brings one of these back, it cannot be told from a line that the person typed again.
    undone: BTreeSet<String>,
    agent_turns: Vec<u64>,
    on_main: bool,
}

impl Day {
    fn new(seed: u64) -> Day {
        let desk = Desk::new();
        desk.sh("git init -q -b main; for f in a b c; do seq -f \"person $f %g\" 30 > $f; done; git add -A; git commit -qm a; git branch other");
        Day {
            desk,
            random: Rng::with_seed(seed),
            story: format!("seed {seed}"),
            names: 0,
            authors: HashMap::new(),
            removed: BTreeSet::new(),
            undone: BTreeSet::new(),
            agent_turns: Vec::new(),
            on_main: true,
        }
    }

    fn files(&self) -> BTreeMap<String, Vec<String>> {
        let lines = |(path, entry)| match entry {
            Entry::File(bytes, _) => {
                Some((path, String::from_utf8(bytes).unwrap().lines().map(String::from).collect()))
            }
            _ => None,
        };
        self.desk.tree().into_iter().filter_map(lines).collect()
    }

    fn lines(&self) -> BTreeSet<String> {
        self.files().into_values().flatten().collect()
    }

    /// An undo may bring a file back beside the copy that the person renamed, so a line can stand twice.
    fn counts(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for line in self.files().into_values().flatten() {
            *counts.entry(line).or_default() += 1;
        }
        counts
    }

    fn fresh(&mut self, word: &str) -> String {
        self.names += 1;
        format!("{word}{}", self.names)
    }

    fn any_file(&mut self) -> (String, Vec<String>) {
        let files: Vec<_> = self.files().into_iter().collect();
        self.random.choice(files).unwrap()
    }

    /// A file, and its text with a line put in, replaced or taken out in one or two places.
    fn edit(&mut self, who: &str) -> (String, String) {
        let (path, mut lines) = self.any_file();
        for _ in 0..self.random.usize(1..3) {
            let (at, line) = (self.random.usize(..lines.len()), self.fresh(who));
            match self.random.usize(..4) {
                0 if lines.len() > 12 => drop(lines.remove(at)),
                1 => lines[at] = line,
                _ => lines.insert(at, line),
            }
        }
        (path, lines.join("\n") + "\n")
    }

    fn tell(&mut self, what: &str) {
        self.story += &format!("\n{what}");
    }

    fn agent_turn(&mut self) {
        self.desk.session.replace(self.random.choice(SESSIONS).unwrap().into());
        self.desk.prompt("Work.");
        let mut written = Vec::new();
        for _ in 0..self.random.usize(1..4) {
            let before = self.lines();
            self.agent_call();
            let after = self.lines();
            written.extend(after.difference(&before).cloned());
            self.removed.extend(before.difference(&after).cloned());
            if self.random.usize(..8) == 0 {
                self.person_edits();
            }
        }
        let receipt = self.desk.stop();
        self.tell(&format!("{}: {receipt}", self.desk.session.clone().borrow()));
        // An edit may take out the very line that it put in.
        if receipt.is_empty() && written.is_empty() && self.desk.json("turns")[0]["by"] != "agent" {
            return;
        }
        let number = self.desk.json("turns")[0]["turn"].as_u64().unwrap();
        self.authors.extend(written.into_iter().map(|line| (line, number)));
        self.agent_turns.push(number);
    }

    fn agent_call(&mut self) {
        let kind = self.random.usize(..10);
        let (path, text) = match kind {
            0 => (self.fresh("made"), (0..14).map(|_| self.fresh("agent ") + "\n").collect()),
            _ => self.edit("agent "),
        };
        let new_name = self.fresh("moved");
        self.tell(&format!("agent: call of kind {kind} on {path} ({new_name})"));
        // A script is whatever changes the files between the two hooks of an opaque call.
        let call = self.desk.bash_call("make");
        match kind {
            1 => self.desk.run_bash(&format!("mv {path} {new_name}")).is_quiet(),
            2..5 => {
                self.desk.before(&call).is_quiet();
                self.desk.write(&path, text);
                if kind == 2 {
                    std::fs::rename(self.desk.root.join(&path), self.desk.root.join(new_name)).unwrap();
                }
                self.desk.after(&call).is_quiet();
            }
            _ => self.desk.run_write(&path, &text),
        }
    }

    fn person_edits(&mut self) {
        let (path, text) = self.edit("person ");
        self.tell(&format!("person: edits {path}"));
        self.desk.write(path, text);
    }

    fn person_runs(&mut self, script: &str) {
        self.tell(&format!("person: {script}"));
        self.desk.sh(script);
    }

    fn undo(&mut self) {
        let Some(turn) = self.random.choice(self.agent_turns.clone()) else { return };
        let files = self.files();
        let own = |(path, lines): (&String, &Vec<String>)| {
            let at = lines.iter().position(|line| self.authors.get(line) == Some(&turn))?;
            Some((format!("{path}:{}", at + 1), lines[at].clone()))
        };
        let hunk = files.iter().find_map(own).filter(|_| self.random.bool());
        let words = match (&hunk, self.random.usize(..4)) {
            (Some((place, _)), _) => format!("undo turn {turn} {place}"),
            (None, 0) => format!("undo turn {turn}..{}", turn + self.random.u64(..4)),
            (None, 1) => format!("undo turn {turn}.."),
            _ => format!("undo turn {turn}"),
        };
        let (tree, lines, counts) = (self.desk.tree(), self.lines(), self.counts());
        let ran = self.desk.attempt(&words);
        self.tell(&format!("{words}\n    {}{}", ran.stdout.trim(), ran.stderr.trim()));
        let story = &self.story;
        if ran.code != 0 {
            let refusals =
                ["ended on branch", "still live", "no change left to", "did not change", "no hunk at"];
            assert!(
                self.desk.tree() == tree && refusals.iter().any(|why| ran.stderr.contains(why)),
                "{story}"
            );
            return;
        }
        let left = self.lines();
        let is_range = words.contains("..");
        for line in lines.difference(&left) {
            let author = self.authors.get(line);
            let may_go =
                author == Some(&turn) || is_range && (author > Some(&turn) || self.removed.contains(line));
            assert!(may_go, "`{line}` of turn {author:?} was lost in {story}");
        }
        if let Some((_, line)) = hunk.filter(|_| ran.stdout.contains("took back the hunk")) {
            assert!(self.counts().get(&line) < counts.get(&line), "`{line}` stayed in {story}");
        }
        self.removed.extend(lines.difference(&left).cloned());
        let brought_back = self.counts().into_iter().filter(|(line, count)| Some(count) > counts.get(line));
        self.removed.extend(brought_back.map(|(line, _)| line));
        if self.desk.tree() != tree && self.random.bool() {
            let printed = self.desk.dial("redo");
            self.tell(&format!("redo\n    {}", printed.trim()));
            assert!(self.desk.tree() == tree, "{}", self.story);
        } else {
            self.undone.extend(lines.difference(&left).cloned());
        }
    }

    fn step(&mut self) {
        const COMMIT: &str = "git add -A; git commit -qm c --allow-empty";
        match self.random.usize(..16) {
            0..6 => self.agent_turn(),
            6..8 => self.person_edits(),
            8 => {
                let (path, name) = (self.any_file().0, self.fresh("renamed"));
                self.person_runs(&format!("mv {path} {name}"));
            }
            9 => self.person_runs(COMMIT),
            10 => {
                self.on_main = !self.on_main;
                self.person_runs(&format!(
                    "{COMMIT}; git checkout -q {}",
                    if self.on_main { "main" } else { "other" }
                ));
            }
            11 => {
                self.person_runs("git stash -qu");
                if self.random.bool() {
                    self.undo()
                } else {
                    self.agent_turn()
                }
                self.person_runs(
                    "git stash pop -q || { git reset -q --hard; git clean -qfd; git stash clear; }",
                );
            }
            _ => self.undo(),
        }
    }

    fn check_why(&self) {
        for (path, lines) in self.files() {
            let mut found = Vec::new();
            for run in self.desk.json(&format!("why {path}")).as_array().unwrap() {
                found.resize(run["to"].as_u64().unwrap() as usize, run["turn"].as_u64());
            }
            assert_eq!(found.len(), lines.len());
            for (line, found) in lines.iter().zip(found) {
                let wanted = self.authors.get(line).copied();
                let is_right = found == wanted || found.is_none() && self.undone.contains(line);
                assert!(is_right, "why {path}: `{line}` is {wanted:?} and not {found:?} in {}", self.story);
            }
        }
    }
}

#[test]
fn no_line_of_the_persons_is_lost_redo_mirrors_undo_and_why_knows_each_author() {
    let first = std::env::var("SEED").map_or(0, |seed| seed.parse().unwrap());
    for seed in first..first + rounds(8) {
        let mut day = Day::new(seed);
        for _ in 0..20 {
            day.step();
        }
        day.check_why();
    }
}
