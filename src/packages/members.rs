//! The members of a workspace: which ones a command picks, and which names are theirs.

use std::path::{Path, PathBuf};

use super::{ECOSYSTEMS, Ecosystem, npm, text_of};
use crate::model::Package;
use crate::text::wildcard;

const DEEPEST: usize = 5;
const MOST_NAMES: usize = 20_000;

/// The globs by which the workspace at `root` lists its members, in any ecosystem.
pub fn globs(root: &Path) -> Vec<String> {
    ECOSYSTEMS.iter().flat_map(|ecosystem| (ecosystem.member_globs)(root)).collect()
}

/// The folders of the members that a selector such as `@acme/web`, `web...` or `./apps/*` names.
pub fn picked(ecosystem: &Ecosystem, selector: &str, root: &Path) -> Vec<PathBuf> {
    let selector = selector.trim_start_matches("...").trim_end_matches("...").trim_matches(['^', '{', '}']);
    let is_picked = |(folder, name): &(PathBuf, String)| {
        let place = folder.strip_prefix(root).unwrap_or(folder).to_string_lossy();
        // pnpm lets a name's scope be left out.
        [name, name.rsplit('/').next().unwrap_or(name)].iter().any(|name| wildcard(selector, name))
            || wildcard(selector.trim_start_matches("./"), &place)
    };
    projects(ecosystem, root).into_iter().filter(is_picked).map(|(folder, _)| folder).collect()
}

/// Takes out what is named like any package, and is a member of the workspace.
pub fn leave_out<T>(all: &mut Vec<T>, package: impl Fn(&T) -> &Package, root: &Path) {
    all.retain(|one| {
        package(one).ecosystem != npm::NPM.name || !npm::is_linked_from_inside(&package(one).name, root)
    });
    for ecosystem in ECOSYSTEMS {
        if !all.iter().any(|one| package(one).ecosystem == ecosystem.name) {
            continue;
        }
        let globs = (ecosystem.member_globs)(root);
        if globs.is_empty() {
            continue;
        }
        for (folder, name) in projects(ecosystem, root) {
            let place = folder.strip_prefix(root).unwrap_or(&folder).to_string_lossy().into_owned();
            if globs.iter().any(|glob| wildcard(glob.trim_start_matches("./").trim_end_matches('/'), &place))
            {
                all.retain(|one| *package(one) != ecosystem.package(&name));
            }
        }
    }
}

/// Each folder with a manifest, and the name that it gives itself.
fn projects(ecosystem: &Ecosystem, root: &Path) -> Vec<(PathBuf, String)> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.max_depth(Some(DEEPEST))
        .filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != "target");
    let paths = walk.build().take(MOST_NAMES).flatten().map(ignore::DirEntry::into_path);
    let manifests = paths.filter(|path| super::ends_like(path, &ecosystem.manifests[..1]));
    manifests
        .filter_map(|path| Some((path.parent()?.to_owned(), (ecosystem.own_name)(&text_of(&path)?)?)))
        .collect()
}
