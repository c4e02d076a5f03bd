//! The files as a call leaves them, laid over the disk, which is only read.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::model::LARGEST_FILE;
use crate::model::{Certainty, Change, Content, Effects, OpaqueKind};
use crate::platform::{files, paths};

/// A call that touches more paths is judged on these, and audited for the rest.
const MOST_PATHS: usize = 20_000;
/// The most text worked out for one call, however often it copies a file onto itself.
const MOST_TEXT: usize = 256 << 20;

pub struct View {
    changes: BTreeMap<PathBuf, Change>,
    /// Paths as the call spelled them, before links were resolved.
    spelled: Vec<PathBuf>,
    /// Removed folders whose files are not among the changes.
    unlisted: BTreeSet<PathBuf>,
    /// Of the step being taken. It only ever rises, except that `Possible` ends with its branch.
    pub certainty: Certainty,
    /// An earlier step may fail or was a guess, so later ones are estimates at best.
    shaky: Cell<bool>,
    overflowed: Cell<bool>,
    text_spent: Cell<usize>,
    /// How often a path has been given content.
    pub writes: usize,
}

impl Default for View {
    fn default() -> Self {
        let (shaky, overflowed, text_spent) = Default::default();
        View {
            changes: BTreeMap::new(),
            spelled: Vec::new(),
            unlisted: BTreeSet::new(),
            certainty: Certainty::Exact,
            shaky,
            overflowed,
            text_spent,
            writes: 0,
        }
    }
}

impl View {
    pub fn is_untouched(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn has_changed(&self, real: &Path) -> bool {
        self.changes.get(real).is_some_and(|change| !change.incidental)
    }

    pub fn doubt(&self) {
        self.shaky.set(true);
    }

    pub fn is_doubtful(&self) -> bool {
        self.shaky.get()
    }

    /// The real path. `follow` is false for an operation that acts on a link itself.
    pub fn locate(&self, path: &Path, follow: bool) -> PathBuf {
        paths::resolve_with(path, follow, |path| match self.overlaid(path) {
            Some(Content::Link(target)) => Some(target),
            Some(_) => None,
            None => fs::read_link(path).ok(),
        })
    }

    /// What is at a real path.
    pub fn at(&self, real: &Path) -> Content {
        self.overlaid(real).unwrap_or_else(|| match fs::symlink_metadata(real) {
            Err(_) => Content::Absent,
            Ok(metadata) if metadata.is_dir() => Content::Folder,
            Ok(metadata) if metadata.is_file() => Content::Unread(real.to_owned()),
            Ok(_) => fs::read_link(real).map_or(Content::Unknown, Content::Link),
        })
    }

    fn overlaid(&self, real: &Path) -> Option<Content> {
        let (depth, change) =
            real.ancestors().enumerate().find_map(|(depth, path)| Some((depth, self.changes.get(path)?)))?;
        if change.certainty != Certainty::Exact {
            self.doubt();
        }
        match (depth, &change.before, &change.after) {
            (0, _, after) => Some(after.clone()),
            (_, Content::Folder, Content::Folder) => None,
            _ => Some(Content::Absent),
        }
    }

    /// What a path leads to.
    pub fn behind(&self, path: &Path) -> Content {
        self.at(&self.locate(path, true))
    }

    /// What a path names: a link itself, not what it leads to.
    pub fn named(&self, path: &Path) -> Content {
        self.at(&self.locate(path, false))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.behind(path) == Content::Folder
    }

    /// A file's bytes, if they can be known.
    pub fn text(&self, path: &Path) -> Option<Rc<Vec<u8>>> {
        let text = match self.behind(path) {
            Content::Text(text) => text,
            Content::Unread(file) => Rc::new(files::read_regular(&file, LARGEST_FILE).ok()?),
            _ => return None,
        };
        self.afford(text.len()).then_some(text)
    }

    pub fn afford(&self, bytes: usize) -> bool {
        self.text_spent.set(self.text_spent.get().saturating_add(bytes));
        self.text_spent.get() <= MOST_TEXT
    }

    /// The names in a real folder, sorted. One that may or may not be gone is listed.
    pub fn names(&self, folder: &Path) -> Vec<OsString> {
        let on_disk = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let hidden = |name: &OsString| {
            !self.changes.is_empty() && self.overlaid(&folder.join(name)) == Some(Content::Absent)
        };
        let mut names: BTreeSet<OsString> = on_disk.filter(|name| !hidden(name)).collect();
        let below = self.changes.range(folder.to_owned()..).take_while(|(path, _)| path.starts_with(folder));
        for (path, change) in below.filter(|(path, _)| path.parent() == Some(folder)) {
            if change.after != Content::Absent || change.certainty == Certainty::Possible {
                names.extend(path.file_name().map(OsString::from));
            }
        }
        names.into_iter().collect()
    }

    /// A real path and everything below it, folders first. Links are not followed.
    pub fn tree(&self, top: &Path) -> Vec<(PathBuf, Content)> {
        let (mut found, mut pending) = (Vec::new(), vec![top.to_owned()]);
        while let Some(path) = pending.pop() {
            if found.len() + self.changes.len() >= MOST_PATHS && !found.is_empty() {
                self.overflowed.set(true);
                break;
            }
            let content = self.at(&path);
            if content == Content::Folder {
                pending.extend(self.names(&path).iter().rev().map(|name| path.join(name)));
            }
            found.push((path, content));
        }
        found
    }

    /// Records that a real path now holds `content`.
    pub fn put(&mut self, real: &Path, content: Content) -> &mut Change {
        if let Some(folder) = real.ancestors().find(|folder| self.unlisted.contains(*folder)) {
            self.list_removal(folder);
        }
        self.writes += 1;
        let before = self.at(real);
        let certainty =
            self.certainty.max(if self.is_doubtful() { Certainty::Estimate } else { Certainty::Exact });
        let change = self
            .changes
            .entry(real.to_owned())
            .or_insert_with(|| Change::new(real.to_owned(), before.clone(), before));
        change.certainty = change.certainty.max(certainty);
        // Made and removed again by one call, so only a temporary file.
        change.incidental = change.before == Content::Absent
            && change.after != Content::Absent
            && content == Content::Absent
            && change.certainty != Certainty::Possible;
        if content == Content::Absent {
            change.moved_from = None;
        }
        change.only_appends &= content == change.after;
        change.after = content;
        change
    }

    /// Writes a file through any links. `None` if there is no file to write: a sink or a folder.
    pub fn write(&mut self, path: &Path, content: Content) -> Option<&mut Change> {
        let real = self.locate(path, true);
        if paths::is_sink(&paths::normalize(path)) || paths::is_sink(&real) {
            return None;
        }
        if self.at(&real) == Content::Folder {
            self.doubt();
            return None;
        }
        if real != path {
            self.spelled.push(path.to_owned());
        }
        Some(self.put(&real, content))
    }

    /// Writes a file as an `open` would: through links, and only into a folder that is there.
    pub fn create(&mut self, path: &Path, content: Content) {
        if !path.parent().is_none_or(|folder| self.is_folder(folder)) {
            self.doubt();
        }
        self.write(path, content);
    }

    /// Makes a folder. Those on the way to it come with it, and are no targets of their own.
    pub fn make_folder(&mut self, real: &Path) {
        let missing: Vec<&Path> =
            real.ancestors().take_while(|folder| self.at(folder) == Content::Absent).collect();
        for folder in missing.into_iter().rev() {
            self.put(folder, Content::Folder);
        }
    }

    /// `None` appends text that is not known.
    pub fn append(&mut self, path: &Path, more: Option<&[u8]>) {
        let old = if self.behind(path) == Content::Absent {
            Some(Rc::default())
        } else {
            more.and_then(|_| self.text(path))
        };
        let earlier = self.changes.get(&self.locate(path, true));
        let only_appends = earlier.is_none_or(|change| change.only_appends || change.before == change.after);
        let Some(change) = self.write(path, Content::Unknown) else { return };
        change.only_appends = only_appends;
        if let (Some(mut text), Some(more)) = (old, more) {
            Rc::make_mut(&mut text).extend_from_slice(more);
            change.after = Content::Text(text);
        }
    }

    /// An edit whose result cannot be worked out.
    pub fn write_fragment(&mut self, path: &Path, old: &str, new: &str) {
        if let Some(change) = self.write(path, Content::Unknown) {
            let (all_old, all_new) = change.fragment.get_or_insert_default();
            for (all, more) in [(all_old, old), (all_new, new)] {
                all.extend((!all.is_empty() && !all.ends_with('\n')).then_some('\n'));
                all.push_str(more);
            }
        }
    }

    /// Removes a real path with all it holds.
    pub fn remove(&mut self, real: &Path) {
        for (path, _) in self.tree(real).into_iter().rev() {
            self.put(&path, Content::Absent);
        }
    }

    /// Removes a folder as one change, unless the call also changes something in it.
    pub fn remove_unlisted(&mut self, folder: &Path) {
        if self.changes.range(folder.to_owned()..).next().is_some_and(|(path, _)| path.starts_with(folder)) {
            return self.remove(folder);
        }
        self.put(folder, Content::Absent);
        self.unlisted.insert(folder.to_owned());
    }

    fn list_removal(&mut self, folder: &Path) {
        self.unlisted.remove(folder);
        let Some(removal) = self.changes.remove(folder) else { return };
        let certainty = std::mem::replace(&mut self.certainty, removal.certainty);
        self.remove(folder);
        self.certainty = certainty;
    }

    /// Moves a real path with all it holds.
    pub fn rename(&mut self, from: &Path, to: &Path) {
        if to.starts_with(from) {
            return self.doubt();
        }
        let tree = self.tree(from);
        for (source, content) in &tree {
            let origin = match self.changes.get(source) {
                Some(change) if change.moved_from.is_some() || change.before == Content::Absent => {
                    change.moved_from.clone()
                }
                _ => Some(source.clone()),
            };
            let target = rebased(source, from, to);
            let content = if *content == Content::Absent { Content::Unknown } else { content.clone() };
            let origin = origin.filter(|origin| *origin != target && content != Content::Folder);
            self.put(&target, content).moved_from = origin;
        }
        for (source, _) in tree.iter().rev() {
            self.put(source, Content::Absent);
        }
    }

    pub fn finish(self, effects: &mut Effects) {
        if self.overflowed.get() {
            effects.is_cut_short = true;
            effects.add_opaque(OpaqueKind::BlindWrite, &format!("a change to over {MOST_PATHS} files"));
        }
        effects.opened.extend(self.spelled);
        effects.changes.extend(self.changes.into_values());
    }
}

/// Where `path`, which is `from` or lies in it, ends up when `from` becomes `to`.
pub fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components().chain(path.strip_prefix(from).unwrap_or(path).components()).collect()
}
