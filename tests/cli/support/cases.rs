//! Inputs: the cases in `fixtures/`, and small made-up ones.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Desk;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// The lines of a JSON Lines fixture.
pub fn cases(name: &str) -> Vec<Value> {
    fs::read_to_string(fixture(name))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// How many rounds a seeded test runs. `ROUNDS` asks for a longer search.
pub fn rounds(usual: u64) -> u64 {
    std::env::var("ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// `base` with the fields of `more` added.
pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

pub fn lines(count: usize) -> String {
    (0..count).map(|number| format!("line {number}\n")).collect()
}

pub const SCOPE: &str = "scope src/** tests/**";

pub fn commands(classes: &[&str]) -> Vec<Value> {
    cases("shell/commands.jsonl")
        .into_iter()
        .filter(|case| classes.contains(&case["class"].as_str().unwrap()))
        .collect()
}

pub fn command(case: &Value) -> &str {
    case["command"].as_str().unwrap()
}

/// The paths outside the scope that the case really changes.
pub fn outside(case: &Value) -> Vec<&str> {
    let changed = case["changed"].as_array().unwrap().iter().map(|path| path.as_str().unwrap());
    changed.filter(|path| !["src", "tests"].contains(&path.split('/').next().unwrap())).collect()
}

#[track_caller]
pub fn all_get(verdict: &str, dials: &str, commands: impl IntoIterator<Item = impl AsRef<str>>) {
    let desk = Desk::furnished();
    desk.start(dials);
    let verdicts: Vec<(String, String)> = commands
        .into_iter()
        .map(|command| (desk.offer_bash(command.as_ref()).verdict(), command.as_ref().to_owned()))
        .collect();
    let misses: Vec<_> = verdicts.iter().filter(|(got, _)| got != verdict).collect();
    assert!(misses.is_empty() && !verdicts.is_empty(), "not {verdict}: {misses:#?}");
}
