//! Which value is in force, of the default, the saved one, the project's and the session's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::contract::Contract;
use super::grammar::either;
use super::presets::{self, Preset};
use super::scope::{Anchor, Scope, reaches_out};
use super::switches::{Choice, Deps, Edits, Journal, Notch, Role, SWITCHES, Switch, Tests};
use super::values::{List, Values};
use crate::platform::paths::HERE;
use crate::text::clip;

pub const PROJECT_FILE: &str = ".agent-mixer.toml";

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    #[default]
    Default,
    Saved,
    Project,
    Session,
}

#[derive(Debug, Default, Clone)]
pub struct Dial<T> {
    pub value: T,
    pub source: Source,
}

/// One settings file, read.
#[derive(Debug, Default, Clone)]
pub struct Layer {
    pub values: Values,
    /// Those of `scope`, `lines` and `protect` whose value is invalid.
    pub invalid: Vec<&'static str>,
    pub presets: Vec<Preset>,
    pub lists: BTreeMap<List, Vec<String>>,
    pub contracts: Vec<Contract>,
    /// Invalid values: each names the file, the key and the fix.
    pub problems: Vec<String>,
    /// Keys that have no effect, being misspelt or misplaced. Each is told like a problem.
    pub idle_keys: Vec<String>,
    /// Oddities that loosen nothing.
    pub remarks: Vec<String>,
    /// For the project file, the folder it governs.
    pub folder: PathBuf,
    /// How many folders the workspace root lies below that.
    depth: usize,
}

#[derive(Debug, Clone)]
pub struct Dials {
    /// The index of a position, for each of `SWITCHES`.
    positions: BTreeMap<&'static str, Dial<usize>>,
    pub scope: Dial<Vec<String>>,
    pub lines: Dial<u64>,
    /// With a project's scope: its folder, and how many leading globs of `scope` are its own.
    pub fence: Option<(PathBuf, usize)>,
    pub presets: Vec<Preset>,
    /// `scope`, `lines` or `protect`, if its stored value is invalid. Writes ask until it is mended.
    pub unreadable: Option<&'static str>,
    lists: BTreeMap<List, Vec<String>>,
    pub contracts: Vec<Contract>,
    /// What the settings files say that cannot be applied.
    pub mistakes: Vec<String>,
    /// Those, and all else that the board warns of.
    pub warnings: Vec<String>,
    /// The project file's exclusions, spelled from the workspace root. Every preset keeps them.
    pub project_exclusions: Vec<String>,
}

impl Layer {
    /// Makes it a project's, whose file lies in `folder`. Its lists and presets are spelled from `root`.
    pub fn anchored(mut self, folder: &Path, root: &Path) -> Layer {
        self.folder = folder.to_owned();
        self.depth = root.strip_prefix(folder).map_or(0, |below| below.components().count());
        for contract in &mut self.contracts {
            contract.anchor = Some(folder.to_owned());
        }
        let lists =
            self.lists.iter_mut().filter(|(list, _)| List::ANCHORED.contains(list)).map(|(_, globs)| globs);
        for glob in lists.chain(self.presets.iter_mut().map(|preset| &mut preset.scope)).flatten() {
            *glob = from_below(glob, self.depth);
        }
        self
    }
}

/// A glob as it is spelled from this many folders further down.
fn from_below(glob: &str, depth: usize) -> String {
    let (sign, body) = glob.split_at(usize::from(glob.starts_with('!')));
    let is_relative = !body.starts_with('~') && !HERE.is_absolute(body);
    format!("{sign}{}{body}", "../".repeat(if is_relative { depth } else { 0 }))
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Source::Default => "default",
            Source::Saved => "saved",
            Source::Project => "project",
            Source::Session => "session",
        }
    }
}

impl Dials {
    pub fn layered(saved: Layer, project: Layer, session: &Values) -> Dials {
        let mine = &saved.values;
        let theirs = &project.values;
        let (scope, fence) = scope(mine, &project, session);
        let tightness = |lines: &u64| lines.checked_sub(1).map(|lines| u64::MAX - lines);
        let is_replaced = |name: &str| {
            name == "scope" && session.scope.is_some() || name == "lines" && session.lines.is_some()
        };
        let unreadable =
            saved.invalid.iter().chain(&project.invalid).copied().find(|name| !is_replaced(name));
        let mistakes = [saved.problems, project.problems, saved.idle_keys, project.idle_keys].concat();
        let mut warnings = [mistakes.clone(), saved.remarks, project.remarks].concat();
        let mut positions = BTreeMap::new();
        for switch in SWITCHES {
            let [mine, theirs, own] = [mine, theirs, session].map(|values| values.position(switch));
            let theirs = theirs.filter(|_| switch.role != Role::Preference);
            let dial = stricter(switch.default, mine, theirs, own, |position| *position);
            if let Some(looser) = theirs
                && dial.source == Source::Default
            {
                let [looser, applied] = [looser, dial.value].map(|index| switch.positions[index].name);
                warnings.push(format!(
                    "The project file's {} = {looser} is looser than yours, so {applied} applies.",
                    switch.name
                ));
            }
            positions.insert(switch.name, dial);
        }
        let mut project_exclusions = Vec::new();
        for exclusion in theirs.scope.iter().flatten().filter(|glob| glob.starts_with('!')) {
            let spelled = from_below(exclusion, project.depth);
            if session.scope.as_ref().is_some_and(|globs| !globs.contains(&spelled)) {
                warnings.push(format!(
                    "The session's scope drops the project's exclusion `{exclusion}`. List it under `protect` in {PROJECT_FILE} to hold whatever the scope."
                ));
            }
            project_exclusions.push(spelled);
        }
        let mut lists = saved.lists;
        for (list, items) in project.lists {
            lists.entry(list).or_default().extend(items);
        }
        for list in List::OF_COMMANDS {
            session.edit_list(list, lists.entry(list).or_default());
        }
        Dials {
            positions,
            lines: stricter(0, mine.lines, theirs.lines, session.lines, tightness),
            scope,
            fence,
            unreadable,
            presets: presets::layered(saved.presets, project.presets),
            lists,
            contracts: [saved.contracts, project.contracts].concat(),
            mistakes,
            warnings,
            project_exclusions,
        }
    }

    /// Where a switch stands, as in `dials.get::<Edits>()`.
    pub fn get<T: Choice>(&self) -> T {
        T::ALL[self.positions[T::SWITCH.name].value]
    }

    pub fn is<T: Choice + PartialEq>(&self, choice: T) -> bool {
        self.get::<T>() == choice
    }

    pub fn position(&self, switch: &'static Switch) -> Dial<&'static Notch> {
        let Dial { value, source } = self.positions[switch.name];
        Dial { value: &switch.positions[value], source }
    }

    pub fn is_default(&self, switch: &Switch) -> bool {
        self.positions[switch.name].value == switch.default
    }

    /// An error names the cause and the fix.
    pub fn preset(&self, name: &str) -> Result<&Preset, String> {
        let Some(preset) = self.presets.iter().find(|preset| preset.name == name.trim().to_lowercase())
        else {
            let names: Vec<&str> = self.presets.iter().map(|preset| preset.name.as_str()).collect();
            return Err(format!("`{}` is not a value for preset. Use {}.", clip(name, 40), either(&names)));
        };
        preset.fault.clone().map_or(Ok(preset), Err)
    }

    pub fn list(&self, list: List) -> &[String] {
        self.lists.get(&list).map_or(&[], Vec::as_slice)
    }

    /// Whether all that can stop a call is at its default, or for a guard looser still.
    pub fn all_default(&self) -> bool {
        SWITCHES.iter().all(|switch| {
            matches!(switch.role, Role::Manner | Role::Preference)
                || self.is_default(switch)
                || switch.role == Role::Guard && self.positions[switch.name].value < switch.default
        }) && self.scope.value.is_empty()
            && self.lines.value == 0
            && self.list(List::PROTECT).is_empty()
            && self.unreadable.is_none()
    }

    /// Whether a dial cares what an opaque call did.
    pub fn need_audit(&self) -> bool {
        !self.scope.value.is_empty()
            || self.lines.value > 0
            || !self.is(Edits::Auto)
            || self.is(Deps::Block)
            || self.is(Tests::Ask)
            || !self.list(List::PROTECT).is_empty()
            || self.unreadable.is_some()
    }

    pub fn need_journal(&self) -> bool {
        !self.is(Journal::Off) || self.need_audit()
    }

    /// The scope in force, with `anchor` at the workspace root.
    pub fn scope_at(&self, anchor: Anchor) -> Scope {
        Scope::new(&self.scope.value, self.fence.as_ref(), anchor)
    }

    /// The scope in force, spelled so that it means the same from the workspace root.
    pub fn scope_from(&self, root: &Path) -> Vec<String> {
        let Some((folder, own)) = &self.fence else { return self.scope.value.clone() };
        let (theirs, kept) = self.scope.value.split_at(*own);
        let inside = theirs.iter().filter(|glob| !reaches_out(glob));
        let depth = root.strip_prefix(folder).map_or(0, |below| below.components().count());
        let anchored = inside.map(|glob| from_below(glob, depth));
        anchored.chain(kept.iter().cloned()).collect()
    }
}

/// A cloned repository is not trusted, so its value counts only if it is at least as strict.
fn stricter<T, K: Ord>(
    default: T,
    saved: Option<T>,
    project: Option<T>,
    session: Option<T>,
    rank: fn(&T) -> K,
) -> Dial<T> {
    let own = match saved {
        Some(value) => Dial { value, source: Source::Saved },
        None => Dial { value: default, source: Source::Default },
    };
    let wins = |value: &T| {
        rank(value) > rank(&own.value) || rank(value) == rank(&own.value) && own.source == Source::Default
    };
    match (session, project) {
        (Some(value), _) => Dial { value, source: Source::Session },
        (None, Some(value)) if wins(&value) => Dial { value, source: Source::Project },
        _ => own,
    }
}

/// Layouts differ, so a project's globs replace the saved ones. The saved exclusions stay.
fn scope(saved: &Values, project: &Layer, session: &Values) -> (Dial<Vec<String>>, Option<(PathBuf, usize)>) {
    let dial = |value, source| Dial { value, source };
    match (&session.scope, &project.values.scope, &saved.scope) {
        (Some(globs), _, _) => (dial(globs.clone(), Source::Session), None),
        (None, Some(globs), saved) if !globs.is_empty() => {
            let exclusions = saved.iter().flatten().filter(|glob| glob.starts_with('!'));
            let all = globs.iter().chain(exclusions).cloned().collect();
            (dial(all, Source::Project), Some((project.folder.clone(), globs.len())))
        }
        (None, _, Some(globs)) => (dial(globs.clone(), Source::Saved), None),
        (None, _, None) => (Dial::default(), None),
    }
}
