//! Which value is in force, of the default, the saved one, the project's and the session's.

use std::path::{Path, PathBuf};

use super::{Choice, Contract, Deps, Edits, Guard, Values};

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
    pub invalid_scope: bool,
    pub invalid_lines: bool,
    pub extra_write_tools: Vec<String>,
    pub secret_paths: Vec<String>,
    pub contracts: Vec<Contract>,
    /// Invalid values: each names the file, the key and the fix.
    pub problems: Vec<String>,
    /// Harmless oddities, such as an unknown key.
    pub remarks: Vec<String>,
    /// For the project file, the folder it governs.
    pub folder: PathBuf,
}

#[derive(Debug, Default, Clone)]
pub struct Dials {
    pub edits: Dial<Edits>,
    pub scope: Dial<Vec<String>>,
    pub lines: Dial<u64>,
    pub deps: Dial<Deps>,
    pub syntax: Dial<Guard>,
    pub secrets: Dial<Guard>,
    /// With a project's scope: its folder, and how many leading globs of `scope` are its own.
    pub fence: Option<(PathBuf, usize)>,
    /// `scope` or `lines`, if its stored value is invalid. Writes ask until it is mended.
    pub unreadable: Option<&'static str>,
    pub extra_write_tools: Vec<String>,
    pub secret_paths: Vec<String>,
    pub contracts: Vec<Contract>,
    pub warnings: Vec<String>,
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
        let (mine, theirs) = (&saved.values, &project.values);
        let (scope, fence) = scope(mine, &project, session);
        let tightness = |lines: &u64| lines.checked_sub(1).map(|lines| u64::MAX - lines);
        let unreadable = [
            ("scope", session.scope.is_none() && (saved.invalid_scope || project.invalid_scope)),
            ("lines", session.lines.is_none() && (saved.invalid_lines || project.invalid_lines)),
        ];
        let mut dials = Dials {
            edits: stricter(mine.edits, theirs.edits, session.edits, |edits| *edits),
            lines: stricter(mine.lines, theirs.lines, session.lines, tightness),
            deps: stricter(mine.deps, theirs.deps, session.deps, |deps| *deps),
            syntax: stricter(mine.syntax, theirs.syntax, session.syntax, |guard| *guard),
            secrets: stricter(mine.secrets, theirs.secrets, session.secrets, |guard| *guard),
            scope,
            fence,
            unreadable: unreadable.iter().find(|(_, invalid)| *invalid).map(|(dial, _)| *dial),
            extra_write_tools: [saved.extra_write_tools, project.extra_write_tools].concat(),
            secret_paths: [saved.secret_paths, project.secret_paths].concat(),
            contracts: [saved.contracts, project.contracts].concat(),
            warnings: [saved.problems, project.problems, saved.remarks, project.remarks].concat(),
        };
        if project.values.deps == Some(Deps::Allow) && dials.deps.source == Source::Default {
            let (allow, ask) = (Deps::Allow.name(), Deps::Ask.name());
            dials
                .warnings
                .push(format!("The project file's deps = {allow} is looser than yours, so {ask} applies."));
        }
        dials
    }

    pub fn all_default(&self) -> bool {
        self.edits.value == Edits::default()
            && self.scope.value.is_empty()
            && self.lines.value == 0
            && self.deps.value == Deps::default()
            && self.syntax.value == Guard::Off
            && self.secrets.value == Guard::Off
            && self.unreadable.is_none()
    }

    /// Whether a dial cares what an opaque call did.
    pub fn need_audit(&self) -> bool {
        !self.scope.value.is_empty()
            || self.lines.value > 0
            || self.edits.value == Edits::Ask
            || self.deps.value == Deps::Block
    }

    /// The scope in force, spelled so that it means the same from the workspace root.
    pub fn scope_from(&self, root: &Path) -> Vec<String> {
        let Some((folder, own)) = &self.fence else { return self.scope.value.clone() };
        let (theirs, kept) = self.scope.value.split_at(*own);
        let inside = theirs.iter().filter(|glob| !super::scope::reaches_out(glob));
        let anchored = inside.map(|glob| match glob.strip_prefix('!') {
            _ if folder == root => glob.clone(),
            Some(excluded) => format!("!{}/{excluded}", folder.display()),
            None => format!("{}/{glob}", folder.display()),
        });
        anchored.chain(kept.iter().cloned()).collect()
    }
}

/// A cloned repository is not trusted, so its value counts only if it is at least as strict.
fn stricter<T: Default, K: Ord>(
    saved: Option<T>,
    project: Option<T>,
    session: Option<T>,
    rank: fn(&T) -> K,
) -> Dial<T> {
    let own = saved.map_or_else(Dial::default, |value| Dial { value, source: Source::Saved });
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
