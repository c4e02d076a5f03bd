//! This module judges a case against what its session has approved. A yes covers only the result that was
//! shown.

use std::collections::HashSet;

use crate::effects::contents::loaded;
use crate::engine::{self, Case, Judgement, Standing};
use crate::ledger::Session;
use crate::model::{Call, Change, Content, Digest, Key};

/// Returns the judgement on a call, with nothing changed.
pub fn weigh(session: &Session, case: &Case, call: &Call, stamp: Option<&str>) -> Judgement {
    let (used, mut granted) = session.standing(session.twin(call, stamp), case.host);
    let approved = session.shown_results();
    let coming = results(case, call, &approved.iter().map(|(key, _)| key).collect::<Vec<_>>());
    let others: HashSet<&Key> =
        coming.iter().filter(|result| !approved.contains(result)).map(|(key, _)| key).collect();
    granted.retain(|key| !others.contains(key));
    engine::judge(case, &Standing { used, granted, ..Standing::of(session) })
}

/// For each of these keys that is about a file, returns a digest of what the call would make of that file.
pub fn results(case: &Case, call: &Call, keys: &[&Key]) -> Vec<(Key, Digest)> {
    let mut results = Vec::new();
    if keys.is_empty() {
        return results;
    }
    let keys: HashSet<&Key> = keys.iter().copied().collect();
    for change in &case.effects.changes {
        let key = case.key_of(&change.path);
        for key in
            [key.outside(), Key::weakening(&change.path), key].into_iter().filter(|key| keys.contains(key))
        {
            results.push((key, result(change, call)));
        }
    }
    results
}

/// Where the new text cannot be told, only the same call again has the same result.
fn result(change: &Change, call: &Call) -> Digest {
    let [before, after] = [&change.before, &change.after].map(|content| match loaded(content) {
        Content::Text(text) => Digest::of(&*text).to_string(),
        other => format!("{other:?}"),
    });
    match change.is_exact() {
        true => Digest::of(format!("{before} {after}")),
        false => Digest::of(format!("{before} {:?}", call.action)),
    }
}
