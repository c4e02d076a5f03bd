//! What `doctor` found out about one harness. This is also the format of its JSON.

use serde::Serialize;

use super::Installer;

#[derive(Debug, Serialize)]
pub struct Checkup {
    pub name: &'static str,
    pub found: bool,
    pub installed: bool,
    /// The files that hold an install.
    pub files: Vec<String>,
    /// These four are `None` where nothing is installed, and true only if they hold for every install.
    pub current: Option<bool>,
    pub enabled: Option<bool>,
    pub trusted: Option<bool>,
    /// The installed command denied a call that must be denied.
    pub proven: Option<bool>,
    /// When it last started a turn, in milliseconds since 1970.
    pub last_turn: Option<u64>,
    pub problems: Vec<Problem>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    #[serde(rename = "problem")]
    pub what: String,
    pub fix: String,
}

impl Checkup {
    pub(super) fn new(installer: &Installer) -> Checkup {
        Checkup {
            name: installer.name(),
            found: installer.is_found(),
            installed: false,
            files: Vec::new(),
            current: None,
            enabled: None,
            trusted: None,
            proven: None,
            last_turn: None,
            problems: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Records an install, which counts as sound until a check says otherwise.
    pub(super) fn found_install(&mut self, file: &std::path::Path) {
        self.installed = true;
        self.files.push(file.display().to_string());
        for quality in [&mut self.current, &mut self.enabled, &mut self.trusted, &mut self.proven] {
            quality.get_or_insert(true);
        }
    }

    pub(super) fn problem(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.problems.push(Problem { what: what.into(), fix: fix.into() });
    }

    pub(super) fn outdated(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.current = Some(false);
        self.problem(what, fix);
    }

    pub(super) fn switched_off(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.enabled = Some(false);
        self.problem(what, fix);
    }

    pub(super) fn untrusted(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.trusted = Some(false);
        self.problem(what, fix);
    }

    pub(super) fn unproven(&mut self, what: impl Into<String>, fix: impl Into<String>) {
        self.proven = Some(false);
        self.problem(what, fix);
    }
}
