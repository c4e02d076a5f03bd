//! The board has every value with its choices and its source. As JSON it is a released interface.

use std::collections::BTreeMap;

use serde::Serialize;

use super::comments::CommentRow;
use crate::context::{Caller, Context, Target};
use crate::dials::{Choice, Dials, List, SWITCHES, Switch, Syntax};
use crate::engine::syntax;
use crate::journal::strays;
use crate::ledger::{Held, Tally};
use crate::model::{Key, is_default};
use crate::store::micros;

#[derive(Serialize)]
pub struct Board {
    pub session: Option<String>,
    /// This is `session`, `saved`, `project`, or `defaults` where no session was found.
    pub target: &'static str,
    pub harness: Option<String>,
    pub title: String,
    pub ended: bool,
    /// This session took over after a `/clear`.
    pub successor: Option<String>,
    pub root: String,
    #[serde(flatten)]
    pub switches: BTreeMap<&'static str, Setting>,
    pub scope: Globs,
    pub lines: Budget,
    #[serde(flatten)]
    pub lists: BTreeMap<&'static str, Vec<String>>,
    pub held: Vec<HeldRow>,
    pub comments: Vec<CommentRow>,
    pub strays: Vec<StrayRow>,
    pub warnings: Vec<String>,
    /// These ignored folders are too large to copy.
    pub left_out: Vec<String>,
    /// The command that was just run has this to add.
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) spelling: &'static str,
}

#[derive(Serialize)]
pub struct Setting {
    pub value: &'static str,
    pub source: &'static str,
    pub choices: Vec<&'static str>,
    /// Only the syntax guard has a tally.
    #[serde(flatten)]
    pub tally: Option<Tally>,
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
    /// A value of 0 means that the budget is off.
    pub value: u64,
    pub source: &'static str,
    pub used: u64,
    /// This is `None` when the budget is off.
    pub left: Option<u64>,
    /// This turn may use this many lines beyond `value`.
    #[serde(skip_serializing_if = "is_default")]
    pub extra: u64,
}

#[derive(Serialize)]
pub struct HeldRow {
    pub id: u64,
    /// This names the tool, and its command if it has one.
    pub call: String,
    pub grants: Vec<String>,
    pub stage: String,
    pub target: String,
    pub keys: Vec<Key>,
    /// This is its edits as a patch, or empty.
    pub diff: String,
    /// It has come back after a refusal.
    pub refused_before: bool,
}

#[derive(Serialize)]
pub struct StrayRow {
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

impl HeldRow {
    fn of(held: &Held) -> HeldRow {
        let mut keys: Vec<Key> = held.keys.iter().map(Key::grain).collect();
        keys.sort();
        keys.dedup();
        let Held { id, call, stage, target, .. } = held.clone();
        HeldRow {
            id,
            call,
            grants: held.grants(),
            stage,
            target,
            keys,
            diff: held.diff.join("\n"),
            refused_before: held.was_refused,
        }
    }
}

impl Board {
    pub fn of(caller: &Caller) -> Board {
        let context = caller.context();
        let strayed = strays::of_session(&context.session, &context.texts());
        Board::with(caller, context, strayed)
    }

    /// Reads no journal, and none of the files that it names.
    pub fn without_strays(caller: &Caller) -> Board {
        Board::with(caller, caller.context(), Ok(Vec::new()))
    }

    fn with(caller: &Caller, context: Context, strayed: anyhow::Result<Vec<strays::Strayed>>) -> Board {
        let unread = strayed.as_ref().err().map(|error| format!("{error:#}."));
        let held = context.held().into_iter().map(HeldRow::of).collect();
        let names = context.workspace.names();
        let comments =
            context.session.comments().iter().map(|comment| CommentRow::of(&context, comment)).collect();
        let dials = context.dials;
        let session = context.session;
        let root = context.workspace.root;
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
        let budget = dials.lines.value;
        let used = session.turn().used;
        Board {
            session: caller.session_id().map(str::to_owned),
            target: match caller.target {
                Target::Session(_) => "session",
                Target::Saved => "saved",
                Target::Project => "project",
                Target::Defaults => "defaults",
            },
            harness: session.harness().map(str::to_owned),
            left_out: session.traces().left_out.iter().map(|folder| names.of(&folder.0)).collect(),
            title: session.title().to_owned(),
            ended: session.has_ended(micros()),
            successor: session.successor().map(str::to_owned),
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
                left: (budget > 0).then(|| (budget + session.extra_lines()).saturating_sub(used)),
                extra: if budget > 0 { session.extra_lines() } else { 0 },
            },
            lists: List::ALL.iter().map(|list| (list.name, dials.list(*list).to_vec())).collect(),
            held,
            comments,
            strays: strays::paths(&strayed.unwrap_or_default())
                .into_iter()
                .map(|(path, stage)| StrayRow { path: names.of(path), stage: stage.name() })
                .collect(),
            warnings: warnings.collect(),
            notes: Vec::new(),
            spelling: caller.spelling,
        }
    }
}
