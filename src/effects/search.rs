//! Which files a recursive search reaches, and which of them match.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use super::Place;
use super::view::View;
use crate::git::ignored::Ignored;
use crate::model::{Content, LARGEST_FILE, Sweep};
use crate::platform::files;
use crate::platform::paths::HERE;

/// A search that meets more names than this is not worked out.
const MOST_NAMES: usize = 20_000;

#[derive(Default)]
pub struct Filter {
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    pub follows_links: bool,
    /// If there are any, a file has to match one, and then is searched even if it is hidden or ignored.
    pub included: Vec<GlobMatcher>,
    pub excluded: Vec<GlobMatcher>,
    pub excluded_folders: Vec<GlobMatcher>,
}

pub struct Reached {
    /// Each as the search would print it, and its real path. Those nearest the top come first.
    pub files: Vec<(PathBuf, PathBuf)>,
    pub is_whole: bool,
}

/// One without a slash goes by a file's name.
pub fn glob(text: &str) -> Option<GlobMatcher> {
    let text = text.trim_end_matches('/');
    let anywhere =
        if text.contains('/') { text.trim_start_matches('/').to_owned() } else { format!("**/{text}") };
    Some(GlobBuilder::new(&anywhere).literal_separator(true).build().ok()?.compile_matcher())
}

impl Filter {
    /// Adds a glob as ripgrep takes it: with `!` it excludes files and folders.
    pub fn add_glob(&mut self, text: &str) -> Option<()> {
        match text.strip_prefix('!') {
            Some(excluded) => {
                self.excluded.push(glob(excluded)?);
                self.excluded_folders.push(glob(excluded)?);
            }
            None => self.included.push(glob(text)?),
        }
        Some(())
    }

    /// `starts` are as spelled in `cwd`. A file among them is searched whatever the filter says.
    pub fn reach(&self, view: &View, place: Place, cwd: &Path, starts: &[&str]) -> Reached {
        let mut ignored = Ignored::new(place.root, place.repo);
        let (mut reached, mut pending) = (Reached { files: Vec::new(), is_whole: true }, VecDeque::new());
        for start in starts {
            let real = view.locate(&cwd.join(&*HERE.as_in_bash(start)), true);
            match view.at(&real) {
                Content::Folder => pending.push_back((PathBuf::from(start), real)),
                Content::Absent => {}
                _ => reached.files.push((PathBuf::from(start), real)),
            }
        }
        let mut met = 0;
        while let Some((folder, real_folder)) = pending.pop_front() {
            for name in view.names(&real_folder) {
                met += 1;
                if met > MOST_NAMES {
                    return Reached { is_whole: false, ..reached };
                }
                // ripgrep has ignore files of its own.
                reached.is_whole &= !self.skips_ignored || name != ".ignore" && name != ".rgignore";
                let (spelled, mut real) = (folder.join(&name), real_folder.join(&name));
                if self.follows_links {
                    real = view.locate(&real, true);
                }
                let content = view.at(&real);
                let is_folder = content == Content::Folder;
                let matches = |globs: &[GlobMatcher]| {
                    globs.iter().any(|glob| glob.is_match(spelled.strip_prefix(".").unwrap_or(&spelled)))
                };
                let is_skipped = self.skips_hidden && name.as_encoded_bytes().starts_with(b".")
                    || self.skips_ignored && ignored.contains(&real, is_folder, false);
                let is_wanted = match content {
                    Content::Folder => {
                        !matches(&self.excluded_folders) && (!is_skipped || matches(&self.included))
                    }
                    Content::Text(_) | Content::Unread(_) | Content::Unknown => {
                        !matches(&self.excluded)
                            && if self.included.is_empty() { !is_skipped } else { matches(&self.included) }
                    }
                    Content::Absent | Content::Link(_) => false,
                };
                match (is_wanted, is_folder) {
                    (true, true) => pending.push_back((spelled, real)),
                    (true, false) => reached.files.push((spelled, real)),
                    (false, _) => {}
                }
            }
        }
        reached
    }
}

/// The globs in a search tool's argument. A comma parts them too, except in braces.
fn tool_globs(globs: Option<&str>) -> impl Iterator<Item = &str> {
    let words = globs.unwrap_or_default().split_whitespace();
    words
        .flat_map(|word| word.split(move |letter| letter == ',' && !word.contains('{')))
        .filter(|glob| !glob.is_empty())
}

/// What a search tool singles out: `.env*` aims at env files, while `*` only sweeps them up.
pub fn aimed_at(place: Place, path: &Path, globs: Option<&str>) -> Vec<PathBuf> {
    let folder = place.absolute(path);
    let included = tool_globs(globs).filter(|glob| !glob.starts_with('!'));
    included.map(|glob| folder.join(glob.trim_end_matches(['*', '.']))).chain([folder.clone()]).collect()
}

/// The harnesses search with ripgrep, hidden files included.
pub fn by_tool(place: Place, path: &Path, globs: Option<&str>, pattern: &str) -> Sweep {
    let mut filter = Filter { skips_ignored: place.repo.is_some(), ..Filter::default() };
    for glob in tool_globs(globs) {
        filter.add_glob(glob);
    }
    let reached = filter.reach(&View::default(), place, &place.absolute(path), &[""]);
    let patterns = Regex::new(pattern).ok().map(|pattern| vec![pattern]);
    Sweep {
        files: reached.files.into_iter().map(|(_, real)| real).collect(),
        patterns,
        excluding: "glob: !{}",
    }
}

pub fn has_match(bytes: &[u8], patterns: &[Regex]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.split_terminator('\n').any(|line| patterns.iter().any(|pattern| pattern.is_match(line)))
}

/// Whether a search would print from one of the files that it reaches.
pub fn prints_from(sweep: &Sweep, file: &Path) -> bool {
    let Some(patterns) = &sweep.patterns else { return true };
    files::read_regular(file, LARGEST_FILE).is_ok_and(|bytes| has_match(&bytes, patterns))
}
