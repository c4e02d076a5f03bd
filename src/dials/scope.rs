//! Globs, and which paths a list of them admits.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

use crate::platform::paths::{HERE, Rules, below, expand_home};

/// Longer globs are refused, which bounds the cost of a cloned project's.
const LONGEST_GLOB: usize = 1024;

/// Where globs start, and how their leading folders are resolved.
#[derive(Clone, Copy)]
pub struct Anchor<'a> {
    pub folder: &'a Path,
    pub home: Option<&'a Path>,
    pub resolve: &'a dyn Fn(&Path) -> PathBuf,
    pub rules: Rules,
}

/// One glob: a real folder or file, and what must match below it.
#[derive(Debug)]
pub struct Pattern {
    base: String,
    /// Empty if everything below `base` matches, which needs no compiling.
    tail: String,
    matcher: OnceLock<Option<GlobMatcher>>,
    rules: Rules,
}

#[derive(Debug, Default)]
pub struct Scope {
    included: Vec<Pattern>,
    /// Each with its glob as the person wrote it.
    excluded: Vec<(Pattern, String)>,
    /// A project's scope admits nothing outside this folder.
    fence: Option<Pattern>,
    /// The tops of linked worktrees, each with the top that the globs are anchored in.
    worktrees: Vec<(PathBuf, PathBuf)>,
}

fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '{'])
}

/// Why a glob cannot be used, if it cannot.
pub fn fault(glob: &str) -> Option<String> {
    let body = glob.strip_prefix('!').unwrap_or(glob);
    if body.trim().is_empty() {
        Some("it is empty".to_owned())
    } else if body.len() > LONGEST_GLOB {
        Some(format!("it is over {LONGEST_GLOB} bytes long"))
    } else if body.contains(char::is_control) {
        Some("it holds a control character".to_owned())
    } else if body.contains("*, ") || body.contains("/, ") || body.contains("*,") && !body.contains('{') {
        Some("it is several globs in one; give each by itself".to_owned())
    } else if body.contains(['{', '}']) {
        GlobBuilder::new(&for_globset(body))
            .backslash_escape(false)
            .build()
            .err()
            .map(|_| "its braces do not pair up".to_owned())
    } else {
        None
    }
}

/// Whether a glob names anything outside the folder it starts from.
pub fn reaches_out(glob: &str) -> bool {
    let glob = HERE.slashed(glob);
    HERE.is_absolute(&glob)
        || glob == "~"
        || glob.starts_with("~/")
        || glob.split('/').any(|part| part == "..")
}

/// Brackets are literal, for `app/[id]`, and `**` crosses folders wherever it stands.
fn for_globset(glob: &str) -> String {
    let segment = |segment: &str| {
        let literal = segment.replace('[', "\0").replace(']', "[]]").replace('\0', "[[]");
        if literal == "**" { literal } else { literal.replace("**", "{*,*/**/*}") }
    };
    glob.split('/').map(segment).collect::<Vec<_>>().join("/")
}

fn compile(glob: &str, rules: Rules) -> Option<GlobMatcher> {
    let glob = for_globset(glob);
    let mut builder = GlobBuilder::new(&glob);
    builder
        .literal_separator(true)
        .backslash_escape(false)
        .empty_alternates(true)
        .case_insensitive(rules.case_blind);
    Some(builder.build().ok()?.compile_matcher())
}

impl Pattern {
    pub fn new(glob: &str, anchor: Anchor) -> Self {
        let glob = anchor.rules.slashed(glob.trim());
        let split =
            glob.find(['*', '?', '{']).map(|wild| glob[..wild].rfind('/').map_or(0, |slash| slash + 1));
        let (leading, tail) = glob.split_at(split.unwrap_or(glob.len()));
        let base = if anchor.rules.is_absolute(leading) {
            PathBuf::from(&*anchor.rules.as_in_bash(leading))
        } else {
            anchor.folder.join(expand_home(leading.as_ref(), anchor.home))
        };
        let mut pattern = Pattern::folder(&(anchor.resolve)(&base), anchor.rules);
        pattern.tail = match tail {
            "**" | "**/" | "**/*" => String::new(),
            folders if folders.ends_with('/') => format!("{folders}**"),
            other => other.to_owned(),
        };
        pattern.tail = anchor.rules.folded(&pattern.tail);
        pattern
    }

    fn folder(path: &Path, rules: Rules) -> Self {
        Pattern { base: rules.comparable(path), tail: String::new(), matcher: OnceLock::new(), rules }
    }

    /// Whether it matches the path. A glob that ends in a plain name also takes what that folder holds.
    pub fn matches(&self, path: &Path) -> bool {
        let path = self.rules.comparable(path);
        let Some(rest) = below(&path, &self.base) else { return false };
        if self.tail.is_empty() {
            return true;
        }
        // Compiling costs as much as the rest of a hook, and most paths lack the glob's plain text.
        if !self.tail.contains('{') && !self.tail.split(['*', '?', '/']).all(|plain| rest.contains(plain)) {
            return false;
        }
        let Some(matcher) = self.matcher.get_or_init(|| compile(&self.tail, self.rules)) else {
            return false;
        };
        let names_folder = !self.tail.rsplit('/').next().is_some_and(|last| last.contains(['*', '?']));
        matcher.is_match(rest)
            || names_folder && rest.match_indices('/').any(|(end, _)| matcher.is_match(&rest[..end]))
    }

    /// Whether something in this folder could match.
    fn could_match_in(&self, folder: &Path) -> bool {
        let folder = self.rules.comparable(folder);
        if below(&self.base, &folder).is_some() {
            return true;
        }
        let Some(rest) = below(&folder, &self.base) else { return false };
        let folder_parts = self.tail.match_indices('/').map(|(end, _)| &self.tail[..end]);
        self.tail.starts_with("**")
            || folder_parts.into_iter().any(|part| match compile(part, self.rules) {
                Some(matcher) => matcher.is_match(rest),
                // The cut fell inside braces: judge by the choices that they open with.
                None => {
                    compile(&format!("{part}}}"), self.rules).is_some_and(|matcher| matcher.is_match(rest))
                }
            })
    }

    /// The folder or file that every match lies in.
    pub fn base(&self) -> &Path {
        Path::new(&self.base)
    }
}

impl Scope {
    /// With a `fence`, that many leading globs start at its folder, and nothing outside it is admitted.
    pub fn new(globs: &[String], fence: Option<&(PathBuf, usize)>, anchor: Anchor) -> Self {
        let mut scope = Scope::default();
        for (index, glob) in globs.iter().enumerate() {
            let folder = fence.filter(|(_, own)| index < *own).map_or(anchor.folder, |(folder, _)| folder);
            let choices = choices(glob.strip_prefix('!').unwrap_or(glob));
            let patterns = choices.iter().map(|choice| Pattern::new(choice, Anchor { folder, ..anchor }));
            if glob.starts_with('!') {
                scope.excluded.extend(patterns.map(|pattern| (pattern, glob.clone())));
            } else {
                scope.included.extend(patterns);
            }
        }
        scope.fence = fence.map(|(folder, _)| Pattern::folder(folder, anchor.rules));
        scope
    }

    /// From here on a path in this worktree is judged as the same path under `own_top`.
    pub fn anchor_also_at(&mut self, worktree: PathBuf, own_top: &Path) {
        self.worktrees.push((worktree, own_top.to_owned()));
    }

    /// The path that relative globs are matched against.
    pub fn anchored<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        let moved = self
            .worktrees
            .iter()
            .find_map(|(worktree, own)| Some(own.join(path.strip_prefix(worktree).ok()?)));
        moved.map_or(path.into(), Into::into)
    }

    pub fn admits(&self, path: &Path) -> bool {
        self.admits_if(path, Pattern::matches)
    }

    /// For a list of globs, which names nothing when it is empty.
    pub fn lists(&self, path: &Path) -> bool {
        !self.included.is_empty() && self.admits(path)
    }

    /// A folder may be made or removed if the scope could admit something in it.
    pub fn admits_folder(&self, folder: &Path) -> bool {
        self.admits_if(folder, |pattern, folder| pattern.matches(folder) || pattern.could_match_in(folder))
    }

    /// The exclusion that keeps the path out, if one does.
    pub fn exclusion_of(&self, path: &Path) -> Option<&str> {
        self.excluded.iter().find(|(pattern, _)| pattern.matches(path)).map(|(_, glob)| glob.as_str())
    }

    fn admits_if(&self, path: &Path, includes: impl Fn(&Pattern, &Path) -> bool) -> bool {
        let anchored = self.anchored(path);
        // A glob may also name the worktree itself.
        let names_it = |pattern: &Pattern| {
            self.worktrees.iter().any(|(worktree, _)| pattern.base().starts_with(worktree))
        };
        let is_included =
            |pattern: &Pattern| includes(pattern, if names_it(pattern) { path } else { &anchored });
        self.fence.as_ref().is_none_or(|fence| fence.matches(&anchored))
            && (self.included.is_empty() || self.included.iter().any(is_included))
            && self.exclusion_of(&anchored).is_none()
            && (anchored == path
                || !self.excluded.iter().any(|(pattern, _)| names_it(pattern) && pattern.matches(path)))
    }
}

/// Splits a leading `{a,b}` into globs of their own, so that each one's folders can be resolved.
fn choices(glob: &str) -> Vec<String> {
    let split = glob.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    match split {
        Some((head, (inner, tail))) if !has_wildcard(head) && !inner.contains('{') => {
            inner.split(',').map(|choice| format!("{head}{choice}{tail}")).collect()
        }
        _ => vec![glob.to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::paths::tests::WINDOWS;
    #[cfg(unix)]
    use crate::platform::paths::tests::{LINUX, MACOS};

    fn matches(rules: Rules, root: &str, glob: &str, path: &str) -> bool {
        // macOS keeps its temp folder behind a link.
        let resolve = |path: &Path| {
            path.strip_prefix("/tmp").map_or(path.to_owned(), |rest| Path::new("/private/tmp").join(rest))
        };
        let anchor =
            Anchor { folder: Path::new(root), home: Some(Path::new("/home/dev")), resolve: &resolve, rules };
        Pattern::new(glob, anchor).matches(Path::new(path))
    }

    #[test]
    fn windows_takes_drives_backslashes_and_any_case() {
        assert!(matches(WINDOWS, r"C:\Work", r"src\**\*.rs", r"c:\work\SRC\deep\Main.RS"));
        assert!(matches(WINDOWS, r"C:\Work", r"D:\data\**", r"\\?\d:\Data\a.csv"));
        assert!(matches(WINDOWS, r"C:\Work", "/d/data/*.csv", r"D:\data\a.csv"));
        assert!(!matches(WINDOWS, r"C:\Work", "src/**", r"D:\Work\src\a.rs"));
    }

    #[test]
    #[cfg(unix)] // Windows's `Path` joins with a backslash, which these rules take for a letter.
    fn macos_is_case_blind_and_resolves_the_temp_folder() {
        assert!(matches(MACOS, "/Users/Dev/p", "Src/É*", "/users/dev/P/src/été.md"));
        assert!(matches(MACOS, "/Users/Dev/p", "/tmp/**", "/private/tmp/a"));
    }

    #[test]
    #[cfg(unix)]
    fn only_macos_takes_both_forms_of_an_accent_for_one() {
        for (glob, path) in [
            ("caf\u{e9}/**/\u{e9}*", "/p/cafe\u{301}/e\u{301}t"),
            ("cafe\u{301}/E\u{301}*", "/p/caf\u{e9}/\u{e9}t"),
        ] {
            assert!(matches(MACOS, "/p", glob, path));
            assert!(!matches(LINUX, "/p", glob, path) && !matches(WINDOWS, "/p", glob, path));
        }
    }

    #[test]
    #[cfg(unix)]
    fn linux_minds_case_and_has_no_drives() {
        assert!(!matches(LINUX, "/p", "src/**", "/p/SRC/a"));
        assert!(matches(LINUX, "/p", r"C:\x", r"/p/C:\x"));
    }
}
