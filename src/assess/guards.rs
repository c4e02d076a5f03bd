//! This module gathers the facts that the secrets guard and the syntax guard go by.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::dials::Contract;
use crate::dials::scope::{Anchor, Pattern};
use crate::effects::{self, contents};
use crate::engine::{Inspection, secrets, syntax};
use crate::model::{Change, Content, Effects};
use crate::platform::paths;
use crate::text::lines;

pub fn credentials(context: &Context, effects: &Effects) -> Vec<PathBuf> {
    // A folder that is removed or moved whole, such as node_modules, is judged by its own name.
    let folders: HashSet<&Path> = effects
        .changes
        .iter()
        .filter(|change| change.is_folder())
        .map(|change| change.path.as_path())
        .collect();
    let goes_with_folder = |change: &Change| {
        (change.after == Content::Absent || change.moved_from.is_some())
            && change.path.parent().is_some_and(|parent| folders.contains(parent))
    };
    let is_from_example = |change: &Change| {
        change.before == Content::Absent
            && effects.opened.iter().any(|source| secrets::is_made_from_example(&change.path, source))
    };
    let written = effects.changes.iter().filter(|change| {
        change.after != Content::Folder && !goes_with_folder(change) && !is_from_example(change)
    });
    let printed = effects.sweeps.iter().flat_map(|sweep| {
        sweep
            .files
            .iter()
            .filter(|file| context.credentials.include(file) && effects::search::prints_from(sweep, file))
    });
    let touched = effects.opened.iter().chain(written.map(|change| &change.path)).chain(printed);
    let spellings = touched.flat_map(|path| [paths::normalize(path), paths::resolve(path)]);
    // A virtual environment is often called `.env`, and no credential.
    spellings.filter(|path| context.credentials.include(path) && !path.join("pyvenv.cfg").exists()).collect()
}

pub fn inspections(context: &Context, effects: &Effects, are_made: bool) -> Vec<Inspection> {
    let anchor = context.workspace.anchor();
    let pattern = |contract: &Contract| {
        Pattern::new(
            &contract.glob,
            Anchor { folder: contract.anchor.as_deref().unwrap_or(anchor.folder), ..anchor },
        )
    };
    let contracts: Vec<(Pattern, &Contract)> =
        context.dials.contracts.iter().map(|contract| (pattern(contract), contract)).collect();
    let mut inspections = Vec::new();
    for change in &effects.changes {
        let mut change = change.clone();
        if are_made && change.moved_from.is_none() {
            let _ = contents::load(&mut change.after);
            // A script may well make an image or an archive.
            if change.after.bytes().is_some_and(lines::is_binary) {
                continue;
            }
        }
        // A copy or a move brings no new text.
        if matches!(change.after, Content::Text(_)) || change.fragment.is_some() {
            let _ = contents::load(&mut change.before);
            let binding = contracts.iter().filter(|(pattern, _)| pattern.matches(&change.path));
            inspections.extend(syntax::inspect(
                &change,
                &binding.map(|(_, contract)| *contract).collect::<Vec<_>>(),
            ));
        }
    }
    inspections
}
