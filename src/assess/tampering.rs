//! This module finds the changes that aim at Mixer itself.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::by_products::caches;
use crate::dials::PROJECT_FILE;
use crate::effects::contents;
use crate::model::{Change, Content, Control, Effects, Gist, Tampering};
use crate::platform::{files, paths};
use crate::text::split_bom;

/// `stores` are Mixer's own files and folders. `controls` can turn its hooks off.
pub fn find(effects: &mut Effects, stores: &[PathBuf], controls: &[Control]) {
    let stores: Vec<[PathBuf; 2]> = stores.iter().map(|store| both_ends(store)).collect();
    let controls: Vec<Watched> = controls.iter().map(Watched::new).collect();
    for change in effects.changes.iter().filter(|change| !change.incidental) {
        let own_identity = identity(&change.path);
        let name = change.path.file_name().unwrap_or_default();
        let in_store = |store: &PathBuf| paths::is_within(&change.path, store) || cuts_off(change, store);
        let is_project_file = name.eq_ignore_ascii_case(PROJECT_FILE);
        if stores.iter().flatten().any(in_store) {
            effects.tampering.push(Tampering::WritesStore(change.path.clone()));
        } else if is_project_file
            || controls.iter().any(|watched| watched.is_thrown_by(change, name, own_identity))
        {
            effects.tampering.push(Tampering::WritesControl(change.path.clone()));
        }
    }
}

struct Watched<'a> {
    control: &'a Control,
    name: &'a OsStr,
    identity: Option<(u64, u64)>,
    /// Resolving every control would cost more than the rest of the hook, so it waits for a near miss.
    ends: std::cell::OnceCell<[PathBuf; 2]>,
}

impl<'a> Watched<'a> {
    fn new(control: &'a Control) -> Self {
        let name = control.path.file_name().unwrap_or_default();
        Watched { control, name, identity: identity(&control.path), ends: Default::default() }
    }

    /// `name` and `identity` are those of the changed file.
    fn is_thrown_by(&self, change: &Change, name: &OsStr, identity: Option<(u64, u64)>) -> bool {
        let ends = || self.ends.get_or_init(|| both_ends(&self.control.path));
        if matches!(self.control.gist, Gist::Folder)
            && self.identity.is_some()
            && ends().iter().any(|end| paths::is_within(&change.path, end))
        {
            return true;
        }
        // The files of a large cache are no changes of their own.
        if self.identity.is_some()
            && change.is_folder()
            && change.removes()
            && ends().iter().any(|end| paths::is_within(end, &change.path))
            && caches::looks_like_cache(&change.path)
        {
            return true;
        }
        let same_name = name.eq_ignore_ascii_case(self.name);
        let is_it = identity.is_some() && identity == self.identity
            || same_name && ends().iter().any(|end| paths::is_within(&change.path, end));
        // A folder's own files are changes too, and are judged by their text. A link hides them.
        let is_link =
            [&change.before, &change.after].iter().any(|content| matches!(content, Content::Link(_)));
        match is_it {
            true => {
                is_link && !matches!(self.control.gist, Gist::Variables(_))
                    || alters(self.control.gist, change)
            }
            false => {
                is_link
                    && !matches!(self.control.gist, Gist::Variables(_))
                    && self.control.path.ancestors().any(|folder| both_ends(folder)[0] == change.path)
            }
        }
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    files::identity(&path.metadata().ok()?)
}

/// Returns the path as a link would be, and where that leads.
fn both_ends(path: &Path) -> [PathBuf; 2] {
    let itself = paths::resolve_with(path, false, |path| path.read_link().ok());
    [itself.clone(), if itself.is_symlink() { paths::resolve(&itself) } else { itself }]
}

/// Returns whether the change removes or replaces a folder on the way to `path`.
fn cuts_off(change: &Change, path: &Path) -> bool {
    change.after != Content::Folder && paths::is_within(path, &change.path) && path.exists()
}

fn alters(gist: Gist, change: &Change) -> bool {
    let [before, after] = contents::texts(&mut change.clone());
    let variables = |text: &str, matters: fn(&str) -> bool| -> Vec<String> {
        let sets_one = |line: &&str| {
            line.split(['=', ':']).next().and_then(|name| name.split_whitespace().last()).is_some_and(matters)
        };
        split_bom(text)
            .1
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .filter(sets_one)
            .map(|line| line.trim().to_owned())
            .collect()
    };
    match (gist, after) {
        (Gist::Whole | Gist::Folder, _) | (Gist::Part(_), None) => true,
        // `chmod` and `touch` leave the text, but can leave it unreadable.
        (Gist::Part(_), _) if change.before == change.after && matches!(change.after, Content::Unread(_)) => {
            true
        }
        (Gist::Part(part), Some(after)) => {
            part(&after).is_none()
                || before.and_then(|before| part(&before)).or_else(|| part("")) != part(&after)
        }
        (Gist::Variables(matters), after) => {
            let known = variables(&before.unwrap_or_default(), matters);
            let new_text = after.or_else(|| change.fragment.clone().map(|(_, new)| new));
            variables(&new_text.unwrap_or_default(), matters).iter().any(|line| !known.contains(line))
        }
    }
}
