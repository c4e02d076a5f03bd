//! The board: every value with its choices and its source. As JSON it is a released interface.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::context::{Seat, Target};
use crate::dials::{Choice, Dials, List, SWITCHES, Switch, Syntax, setting_names};
use crate::engine::syntax;
use crate::journal::strays;
use crate::ledger::{Held, Tally};
use crate::model::Key;
use crate::text::{clip, list, printable, relative};

/// A scope longer than this goes on over several rows.
const WIDEST_VALUE: usize = 44;

#[derive(Serialize)]
pub struct Board {
    pub session: Option<String>,
    /// `session`, `saved`, `project`, or `defaults` where no session was found.
    pub target: &'static str,
    pub harness: Option<String>,
    pub root: String,
    #[serde(flatten)]
    pub switches: BTreeMap<&'static str, Setting>,
    pub scope: Globs,
    pub lines: Budget,
    #[serde(flatten)]
    pub lists: BTreeMap<&'static str, Vec<String>>,
    pub held: Vec<Request>,
    pub strays: Vec<Strayed>,
    pub warnings: Vec<String>,
    /// What the command that was just run has to add.
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    spelling: &'static str,
}

#[derive(Serialize)]
pub struct Setting {
    pub value: &'static str,
    pub source: &'static str,
    pub choices: Vec<&'static str>,
    /// Only the syntax guard has one.
    #[serde(flatten)]
    tally: Option<Tally>,
    #[serde(skip)]
    pub is_default: bool,
}

#[derive(Serialize)]
pub struct Globs {
    pub value: Vec<String>,
    pub source: &'static str,
}

#[derive(Serialize)]
pub struct Budget {
    /// 0 is off.
    pub value: u64,
    pub source: &'static str,
    pub used: u64,
    /// `None` when off.
    pub left: Option<u64>,
}

#[derive(Serialize)]
pub struct Request {
    pub stage: String,
    pub target: String,
    pub keys: Vec<Key>,
}

#[derive(Serialize)]
pub struct Strayed {
    pub path: String,
    pub stage: &'static str,
}

fn setting(dials: &Dials, switch: &'static Switch, tally: Tally) -> Setting {
    let dial = dials.position(switch);
    Setting {
        value: dial.value.name,
        source: dial.source.name(),
        choices: switch.names(),
        tally: (switch.name == Syntax::SWITCH.name).then_some(tally),
        is_default: dials.is_default(switch),
    }
}

impl Board {
    pub fn of(seat: &Seat) -> Board {
        let context = seat.context();
        let strayed = strays::of_session(&context.session, &context.texts());
        let unread = strayed.as_ref().err().map(|error| format!("{error:#}."));
        let (dials, session, root) = (context.dials, context.session, context.workspace.root);
        let fault =
            context.fault.map(|fault| format!("{fault:#}. Until then, calls that may write are denied."));
        let bad_expressions = dials.contracts.iter().flat_map(syntax::bad_expressions);
        let idle_contracts = (!dials.contracts.is_empty() && dials.is(Syntax::Off))
            .then(|| "Contracts have no effect while syntax is off.".to_owned());
        let warnings = fault
            .into_iter()
            .chain(dials.warnings.clone())
            .chain(bad_expressions)
            .chain(idle_contracts)
            .chain(session.unaudited().map(str::to_owned))
            .chain(unread);
        let (budget, used) = (dials.lines.value, session.turn().used);
        Board {
            session: seat.session_id().map(str::to_owned),
            target: match seat.target {
                Target::Session(_) => "session",
                Target::Saved => "saved",
                Target::Project => "project",
                Target::Defaults => "defaults",
            },
            harness: session.harness().map(str::to_owned),
            root: root.display().to_string(),
            switches: SWITCHES
                .iter()
                .map(|switch| (switch.name, setting(&dials, switch, session.syntax())))
                .collect(),
            scope: Globs { value: dials.scope.value.clone(), source: dials.scope.source.name() },
            lines: Budget {
                value: budget,
                source: dials.lines.source.name(),
                used: if budget > 0 { used } else { 0 },
                left: (budget > 0).then(|| budget.saturating_sub(used)),
            },
            lists: List::ALL.iter().map(|list| (list.name, dials.list(*list).to_vec())).collect(),
            held: session
                .held()
                .iter()
                .cloned()
                .map(|Held { stage, target, keys, .. }| Request { stage, target, keys })
                .collect(),
            strays: strays::paths(&strayed.unwrap_or_default())
                .into_iter()
                .map(|(path, stage)| Strayed { path: relative(path, &root), stage: stage.name() })
                .collect(),
            warnings: warnings.collect(),
            notes: Vec::new(),
            spelling: seat.spelling,
        }
    }

    /// Each row's name, value and source.
    fn rows(&self) -> Vec<(&'static str, String, String)> {
        let mut scope: Vec<String> = Vec::new();
        for glob in self.scope.value.iter().map(|glob| printable(glob)) {
            match scope.last_mut().filter(|line| line.chars().count() + glob.chars().count() < WIDEST_VALUE) {
                Some(line) => *line += &format!(" {glob}"),
                None => scope.push(glob),
            }
        }
        let lines = match self.lines {
            Budget { left: None, .. } => "off".to_owned(),
            Budget { value, .. } if self.session.is_none() => format!("{value} a turn"),
            Budget { value, used, .. } if used > value => {
                format!("0 of {value} left this turn, {} over", used - value)
            }
            Budget { value, used, .. } => format!("{} of {value} left this turn", value - used),
        };
        let mut rows = Vec::new();
        for name in setting_names() {
            match self.switches.get(name) {
                Some(setting) => rows.push((name, setting.marked_choices(), setting.remark())),
                None if name == "lines" => rows.push((name, lines.clone(), self.lines.source.to_owned())),
                None => {
                    let first = scope.first().map_or("none (anywhere)", String::as_str);
                    rows.push((name, first.to_owned(), self.scope.source.to_owned()));
                    rows.extend(scope.iter().skip(1).map(|more| ("", more.clone(), String::new())));
                }
            }
        }
        rows
    }
}

impl Setting {
    fn marked_choices(&self) -> String {
        let marked =
            |choice: &&str| if *choice == self.value { format!("[{choice}]") } else { (*choice).to_owned() };
        self.choices.iter().map(marked).collect::<Vec<_>>().join(" ")
    }

    fn remark(&self) -> String {
        match self.tally {
            Some(Tally { checked: checked @ 1.., passed, blocked }) => {
                format!("{} · {checked} checked, {passed} passed, {blocked} blocked", self.source)
            }
            _ => self.source.to_owned(),
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let title = match (self.target, &self.session) {
            (_, Some(id)) => clip(id, 64),
            ("saved", _) => "saved defaults".to_owned(),
            ("project", _) => "project file".to_owned(),
            _ => "defaults (no session in this folder)".to_owned(),
        };
        write!(out, "Agent Mixer · {title}")?;
        let rows = self.rows();
        let width =
            rows.iter().map(|(_, value, _)| value.chars().count()).max().unwrap_or(0).min(WIDEST_VALUE);
        for (name, value, source) in rows {
            write!(out, "\n{}", format!("  {name:<7}  {value:<width$}  {source}").trim_end())?;
        }
        for (name, items) in self.lists.iter().filter(|(_, items)| !items.is_empty()) {
            write!(out, "\n  {name}: {}", list(items, 200))?;
        }
        if !self.held.is_empty() {
            let targets: Vec<&String> = self.held.iter().map(|held| &held.target).collect();
            write!(out, "\n  Held: {}. `{} approve` lets it through.", list(&targets, 300), self.spelling)?;
        }
        if !self.strays.is_empty() {
            let paths: Vec<&String> = self.strays.iter().map(|stray| &stray.path).collect();
            write!(
                out,
                "\n  Strays: {0}. `{1} undo` restores them, and `{1} keep` accepts them.",
                list(&paths, 300),
                self.spelling
            )?;
        }
        self.warnings.iter().try_for_each(|warning| write!(out, "\n  Warning: {}", printable(warning)))?;
        self.notes.iter().try_for_each(|note| write!(out, "\n  {}", printable(note)))
    }
}
