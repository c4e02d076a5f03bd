//! The packages that a write to a manifest brings.

use std::path::Path;

use super::contents::texts;
use crate::model::{Added, Change, Content, Effects, Hints};
use crate::packages::{LARGEST_MANIFEST, members, of_manifest};
use crate::platform::paths;

/// Adds the packages that a write to a manifest brings.
pub fn find_new_packages(effects: &mut Effects, root: &Path) {
    find_in_manifests(effects, root);
    members::leave_out(&mut effects.packages, |added| &added.package, root);
}

/// Whether a change is only what a permitted install writes to its manifest, which is not the agent's own.
pub fn is_installed(change: &Change, hints: &Hints, root: &Path) -> bool {
    let ecosystem = of_manifest(&change.path);
    let Some(ecosystem) =
        ecosystem.filter(|ecosystem| hints.managers.iter().any(|name| name == ecosystem.name))
    else {
        return false;
    };
    let mut effects = Effects { changes: vec![change.clone()], ..Effects::default() };
    find_new_packages(&mut effects, root);
    let manifest = texts(&mut change.clone())[1].take().unwrap_or_default();
    let is_accounted_for = |added: &Added| {
        hints.installs.iter().any(|requested| ecosystem.accounts_for(requested, &added.package))
            || ecosystem.is_indirect(&added.package, &manifest)
    };
    // A package that is asked for by its address has another name in the manifest.
    let asked_for_all = hints.only_installs && !hints.installs.is_empty() && !ecosystem.adds_more();
    asked_for_all || effects.packages.iter().all(is_accounted_for)
}

fn find_in_manifests(effects: &mut Effects, root: &Path) {
    for index in 0..effects.changes.len() {
        let change = &effects.changes[index];
        let Some(ecosystem) = of_manifest(&change.path) else { continue };
        let is_backup = matches!(&change.after, Content::Unread(source) if source.starts_with(root) && !paths::is_within(&change.path, root));
        if is_backup || change.before == change.after {
            continue;
        }
        let mut change = change.clone();
        let [before, after] = texts(&mut change);
        let source = change.moved_from.as_ref().filter(|from| of_manifest(from).is_some());
        let source = source.and_then(|from| effects.changes.iter().find(|other| other.path == *from));
        let mut earlier: Vec<String> = before
            .into_iter()
            .chain(source.and_then(|source| texts(&mut source.clone())[0].take()))
            .collect();
        let is_too_large = earlier.iter().chain(&after).any(|text| text.len() > LARGEST_MANIFEST);
        let packages = match (after, change.fragment) {
            _ if is_too_large => vec![ecosystem.package("unread-in-a-manifest-over-2-mib")],
            (Some(after), _) => ecosystem.added(&earlier, &after),
            (None, Some((old, new))) => {
                earlier.push(old);
                ecosystem.added_by_fragment(&earlier, &new)
            }
            (None, None) => continue,
        };
        effects.packages.extend(packages.into_iter().map(|package| Added {
            package,
            manifest: Some(change.path.clone()),
            folder: None,
        }));
    }
}
