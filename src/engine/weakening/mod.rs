//! The tests guard: which cases a change deletes, skips or leaves with fewer assertions.
//!
//! A change is taken whole, since a case or an assertion that only moves to another file is not lost.

mod cases;
mod frameworks;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use cases::TestCase;
use frameworks::is_in_word;

use crate::text::{counted, list, start_of};

/// A case is another one renamed if they share this much of their words.
const RENAMED: f64 = 0.5;
/// It has been merged into another if that has gained this much of the words that are its own.
const MERGED: f64 = 0.75;
/// Past this many pairs, cases are matched by name and by equal text alone.
const MOST_PAIRS: usize = 250_000;

/// One file's texts. An absent file has an empty one.
pub struct Revision {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// What was done to the tests of one file.
#[derive(Debug, Clone)]
pub struct Weakening {
    pub path: PathBuf,
    /// As in "deleted test_sum; skipped test_mean".
    pub deeds: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Harm {
    Deleted,
    Skipped,
    Sidelined,
    FewerAssertions,
}

struct Placed<'a> {
    path: &'a Path,
    case: TestCase,
}

pub fn may_hold_tests(path: &Path, top: &Path) -> bool {
    path.strip_prefix(top).ok().and_then(frameworks::of_test_file).is_some()
}

fn cases_in<'a>(files: impl Iterator<Item = (&'a PathBuf, &'a String)>, top: &Path) -> Vec<Placed<'a>> {
    let mut all = Vec::new();
    for (path, text) in files {
        if let Some(language) = path.strip_prefix(top).ok().and_then(frameworks::of_test_file) {
            all.extend(cases::read(text, language).into_iter().map(|case| Placed { path, case }));
        }
    }
    all
}

/// `earlier` gives what the session did before this change. It is asked only if something was weakened.
pub fn find(change: &[Revision], top: &Path, earlier: impl FnOnce() -> Vec<Revision>) -> Vec<Weakening> {
    let old = cases_in(change.iter().map(|file| (&file.path, &file.before)), top);
    if old.is_empty() {
        return Vec::new();
    }
    let new = cases_in(change.iter().map(|file| (&file.path, &file.after)), top);
    let heirs = pair(&old, &new);
    let gains = Gains::of(change, &old, &new, &heirs);
    let with_only = |cases: &[Placed]| -> HashSet<PathBuf> {
        cases.iter().filter(|placed| placed.case.is_only).map(|placed| placed.path.to_owned()).collect()
    };
    let had_only = with_only(&old);
    let has_only = with_only(&new);

    // Of two cases in a file that differ only in name, one may go.
    let bodies: HashSet<_> = new.iter().filter(|placed| !placed.case.is_skipped).map(body).collect();

    let mut harms = Vec::new();
    for (was, heir) in old.iter().zip(&heirs).filter(|(was, _)| !was.case.is_skipped) {
        let heir = heir.map(|index| &new[index]);
        let harm = match heir {
            None if gains.absorb(&was.case) || was.case.lines.len() > 2 && bodies.contains(&body(was)) => {
                continue;
            }
            None => Harm::Deleted,
            Some(now) if now.case.is_skipped => Harm::Skipped,
            Some(now) if !now.case.is_only && has_only.contains(now.path) && !had_only.contains(was.path) => {
                Harm::Sidelined
            }
            Some(now) if gains.leave_fewer(&was.case, &now.case) => Harm::FewerAssertions,
            Some(_) => continue,
        };
        harms.push((was, heir, harm));
    }
    if !harms.is_empty() {
        let own = own_work(&earlier(), top);
        harms.retain(|(was, heir, harm)| match own.get(&identity(was)) {
            Some(None) => false,
            Some(Some(at_first)) if *harm == Harm::FewerAssertions => {
                heir.is_some_and(|now| now.case.assertions.len() < *at_first)
            }
            _ => true,
        });
    }

    let mut by_file: BTreeMap<&Path, BTreeMap<Harm, Vec<String>>> = BTreeMap::new();
    for (was, heir, harm) in harms {
        let names = by_file.entry(heir.unwrap_or(was).path).or_default().entry(harm).or_default();
        names.push(start_of(&was.case.name, 60));
    }
    let worded = |(path, harms): (&Path, BTreeMap<Harm, Vec<String>>)| {
        let deeds: Vec<String> = harms.iter().map(|(harm, names)| deed(*harm, names)).collect();
        Weakening { path: path.to_owned(), deeds: deeds.join("; ") }
    };
    by_file.into_iter().map(worded).collect()
}

fn deed(harm: Harm, names: &[String]) -> String {
    match harm {
        Harm::Deleted => format!("deleted {}", list(names, 70)),
        Harm::Skipped => format!("skipped {}", list(names, 70)),
        Harm::Sidelined => format!("an `only` switches off {}", counted(names.len() as u64, "test")),
        Harm::FewerAssertions => format!("fewer assertions in {}", list(names, 70)),
    }
}

fn body<'a>(placed: &'a Placed) -> (&'a Path, Vec<String>) {
    (placed.path, placed.case.lines.iter().map(|line| line.replacen(&placed.case.name, "", 1)).collect())
}

type Identity = (PathBuf, String, String);

fn identity(placed: &Placed) -> Identity {
    (placed.path.to_owned(), placed.case.groups.clone(), placed.case.name.clone())
}

/// For each case that the session has had its hands on: how many assertions it had at first, if it was there.
fn own_work(earlier: &[Revision], top: &Path) -> HashMap<Identity, Option<usize>> {
    let old = cases_in(earlier.iter().map(|file| (&file.path, &file.before)), top);
    let new = cases_in(earlier.iter().map(|file| (&file.path, &file.after)), top);
    let mut own: HashMap<Identity, Option<usize>> =
        new.iter().map(|placed| (identity(placed), None)).collect();
    for (was, heir) in old.iter().zip(pair(&old, &new)) {
        own.extend(heir.map(|index| (identity(&new[index]), Some(was.case.assertions.len()))));
    }
    own
}

/// For each old case, the new one that it has become. The surer ways to tell come first.
fn pair(old: &[Placed], new: &[Placed]) -> Vec<Option<usize>> {
    let keys: [fn(&Placed) -> String; 5] = [
        |placed| format!("{:?} {:?}", identity(placed), placed.case.lines),
        |placed| format!("{:?}", identity(placed)),
        |placed| format!("{:?}", placed.case.lines),
        |placed| format!("{:?} {}", placed.path, placed.case.name),
        |placed| placed.case.name.clone(),
    ];
    let mut heirs = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    for key in keys {
        let mut free: HashMap<String, Vec<usize>> = HashMap::new();
        for index in (0..new.len()).rev().filter(|index| !is_taken[*index]) {
            free.entry(key(&new[index])).or_default().push(index);
        }
        for (was, heir) in old.iter().zip(&mut heirs).filter(|(_, heir)| heir.is_none()) {
            *heir = free.get_mut(&key(was)).and_then(Vec::pop).inspect(|index| is_taken[*index] = true);
        }
    }
    let orphans: Vec<_> =
        (0..old.len()).filter(|at| heirs[*at].is_none()).map(|at| (at, words(&old[at].case.lines))).collect();
    let free: Vec<_> =
        (0..new.len()).filter(|at| !is_taken[*at]).map(|at| (at, words(&new[at].case.lines))).collect();
    if orphans.len() * free.len() > MOST_PAIRS {
        return heirs;
    }
    let mut candidates = Vec::new();
    for (was, old_words) in &orphans {
        for (now, new_words) in &free {
            let likeness =
                old_words.intersection(new_words).count() as f64 / old_words.union(new_words).count() as f64;
            candidates.extend((likeness >= RENAMED).then_some((likeness, *was, *now)));
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, was, now) in candidates {
        if heirs[was].is_none() && !is_taken[now] {
            (heirs[was], is_taken[now]) = (Some(now), true);
        }
    }
    heirs
}

fn words(lines: &[String]) -> HashSet<&str> {
    lines
        .iter()
        .flat_map(|line| line.split(|letter| !is_in_word(letter)))
        .filter(|word| !word.is_empty())
        .collect()
}

/// What the change adds, in which something that seems lost may live on.
struct Gains<'a> {
    /// The assertions that are new to the case that has them.
    lines: HashSet<&'a str>,
    /// The lines that are new outside any case.
    in_helpers: HashSet<&'a str>,
    /// The words of each case that is new, or has grown.
    cases: Vec<HashSet<&'a str>>,
}

impl<'a> Gains<'a> {
    fn of(
        change: &'a [Revision],
        old: &'a [Placed],
        new: &'a [Placed],
        heirs: &[Option<usize>],
    ) -> Gains<'a> {
        let mut earlier: Vec<Option<&TestCase>> = vec![None; new.len()];
        for (was, heir) in old.iter().zip(heirs) {
            heir.iter().for_each(|index| earlier[*index] = Some(&was.case));
        }
        let mut gains = Gains { lines: HashSet::new(), in_helpers: HashSet::new(), cases: Vec::new() };
        for (now, was) in new.iter().zip(earlier).filter(|(now, _)| !now.case.is_skipped) {
            let is_new = |line: &&String| was.is_none_or(|was| !was.assertions.contains(line));
            gains.lines.extend(now.case.assertions.iter().filter(is_new).map(String::as_str));
            if was.is_none_or(|was| was.name != now.case.name || now.case.lines.len() > was.lines.len()) {
                gains.cases.push(words(&now.case.lines));
            }
        }
        // A helper that is no case may have taken assertions over.
        let mut growth: HashMap<&str, i64> = HashMap::new();
        for file in change {
            file.after.lines().for_each(|line| *growth.entry(line.trim()).or_default() += 1);
            file.before.lines().for_each(|line| *growth.entry(line.trim()).or_default() -= 1);
        }
        for (cases, sign) in [(new, -1), (old, 1)] {
            for line in cases.iter().flat_map(|placed| &placed.case.lines) {
                *growth.entry(line).or_default() += sign;
            }
        }
        gains.in_helpers.extend(growth.into_iter().filter(|(_, more)| *more > 0).map(|(line, _)| line));
        gains
    }

    fn absorb(&self, case: &TestCase) -> bool {
        let has_moved = |line: &String| self.lines.contains(line.as_str());
        let body = words(&case.lines[1.min(case.lines.len() - 1)..]);
        let holds =
            |other: &HashSet<&str>| body.intersection(other).count() as f64 >= MERGED * body.len() as f64;
        !case.assertions.is_empty() && case.assertions.iter().all(has_moved) || self.cases.iter().any(holds)
    }

    fn leave_fewer(&self, was: &TestCase, now: &TestCase) -> bool {
        // A case that only lost lines calls no new helper.
        let may_call_helper = now.lines.iter().any(|line| !was.lines.contains(line));
        let is_elsewhere =
            |line: &str| self.lines.contains(line) || may_call_helper && self.in_helpers.contains(line);
        let has_moved = |line: &&String| !now.assertions.contains(line) && is_elsewhere(line);
        now.assertions.len() < was.assertions.len()
            && now.assertions.len() + was.assertions.iter().filter(has_moved).count() < was.assertions.len()
    }
}
