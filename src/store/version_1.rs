//! A session file of version 1, which held its strays itself and its open audits in `watches.json`.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, from_value, json};

use super::{Store, read_if_present};
use crate::ledger::Session;
use crate::model::{Blame, Entry, Name, Stage, Step, Version};
use crate::platform::files;

/// Files get their times from a clock that lags by a tick.
const TICK_MS: u64 = 50;

/// The session as version 2 has it, and its strays as the entries of their turn.
pub fn upgrade(store: &Store, mut old: Value) -> Result<(Session, u64, Vec<Entry>)> {
    ensure!(list(&old["open"]).iter().all(Value::is_object), "an open call is damaged");
    let strays = list(&old["strays"]);
    let turn = strays.last().and_then(|stray| stray["turn"].as_u64()).unwrap_or(0);
    let entries = strays.iter().map(|stray| entry(stray, &strays)).collect::<Result<Vec<Entry>>>()?;
    let watches = read_if_present(&store.state_folder.join("watches.json"), 1 << 28).ok().flatten();
    let watches = list(&serde_json::from_slice(&watches.unwrap_or_default()).unwrap_or_default());
    let open = list(&old["open"]).into_iter().enumerate();
    old["open"] = open.map(|(index, call)| open_call(call, index as u64, &old["id"], &watches)).collect();
    let held = list(&old["approvals"]["held"]);
    let requests: Vec<Value> = held.iter().zip(1..).map(|(request, id)| numbered(request, id)).collect();
    let once = list(&old["approvals"]["once"]);
    let always = list(&old["approvals"]["always"]);
    old["approvals"] = json!({"held": requests, "numbered": held.len(), "once": once, "always": always});
    old["active_at"] = (old["turn"]["prompted_at"].as_u64().unwrap_or(0) * 1000).into();
    if let Some(dials) = old["dials"].as_object_mut() {
        dials.retain(|_, value| !value.is_null());
    }
    old["version"] = super::version_2::VERSION.into();
    Ok((from_value(old)?, turn, entries))
}

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

/// A folder had no mode.
fn version(old: &Value) -> Value {
    if old == "folder" { json!({"folder": {"mode": 0o755}}) } else { old.clone() }
}

/// A request had no number, and did not say which call it came from.
fn numbered(request: &Value, id: u64) -> Value {
    let [keys, stage, target, turn] = ["keys", "stage", "target", "turn"].map(|key| &request[key]);
    let grounds = json!([{"stage": stage, "grant": target}]);
    json!({"id": id, "keys": keys, "stage": stage, "target": target, "turn": turn, "call": "", "grounds": grounds})
}

fn open_call(mut call: Value, index: u64, session: &Value, watches: &[Value]) -> Value {
    let opened_at = call["opened_at"].as_u64().unwrap_or(0);
    let reservation = |file: &Value| {
        let step = json!({"path": file["path"], "before": version(&file["before"]), "after": "unknown", "moved_from": file["moved_from"]});
        json!({"step": step, "lines": file["lines"], "released": file["released"] == true})
    };
    let is_its = |watch: &&Value| watch["caller"] == json!({"session": session, "call": call["id"]});
    let watch = if call["watch"].is_object() { watches.iter().find(is_its) } else { None };
    let watch = watch.map(
        |watch| json!({"hints": call["watch"], "areas": [{"top": watch["root"], "note": watch["note"]}]}),
    );
    call["watch"] = watch.into();
    call["files"] = list(&call["files"]).iter().map(reservation).collect();
    call["number"] = (opened_at * 1000 + index).into();
    call["looked"] = json!([opened_at * 1000, opened_at * 1000]);
    call["started"] = (opened_at.saturating_sub(TICK_MS) * 1_000_000).into();
    call
}

fn entry(stray: &Value, all: &[Value]) -> Result<Entry> {
    let path = |stray: &Value| from_value::<Name>(stray["path"].clone());
    let [before, after] = ["before", "after"].map(|side| from_value::<Version>(version(&stray[side])));
    let mut step = Step::new(path(stray)?.0, before?, after?);
    // A call was known by its id and the time that it was opened at.
    let opened_at: u64 =
        stray["call"].as_str().and_then(|call| call.rsplit(' ').next()?.parse().ok()).unwrap_or(0);
    if step.makes_file() {
        let is_source = |other: &&Value| other["call"] == stray["call"] && other["before"] == stray["after"];
        step.moved_from = all.iter().find(is_source).map(path).transpose()?;
        // That release took a file that was moved in for one that the call had made.
        step.moved_in = step.moved_from.is_none() && is_older(&step.path, opened_at);
    }
    let stage = from_value(stray["stage"].clone()).unwrap_or(Stage::Scope);
    let blame = if step.is_of_file() { Blame::Stray { stage, head: None } } else { Blame::Agent };
    let at = opened_at * 1000;
    Ok(Entry { free: stray["lines"] == 0, ..Entry::new(step, at, at as i64, at as i64, blame) })
}

fn is_older(path: &Path, opened_at: u64) -> bool {
    let time = opened_at.saturating_sub(TICK_MS) * 1_000_000;
    path.symlink_metadata().is_ok_and(|metadata| files::is_older_than(&metadata, time))
}
