//! Git's `core` settings. Starting git costs as much as a whole hook, so it is asked only where a
//! config file says something about the key in any but the plainest way.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::query::{fields, lines, query, settings_in_environment};
use super::repo::{Repo, read_small};
use crate::platform::{self, paths, programs};

/// The value that git would use. `key` is in lower case.
pub fn core_setting(repo: &Repo, key: &str) -> Option<String> {
    let ask_git = || lines(&repo.top, &["config", "--get", &format!("core.{key}")]).pop();
    let may_set_it =
        |name: String| name.to_lowercase().contains(key) || name.to_lowercase().starts_with("include");
    let mut names = (0..settings_in_environment())
        .map_while(|index| platform::variable(&format!("GIT_CONFIG_KEY_{index}")));
    if names.any(may_set_it) {
        return ask_git();
    }
    // The system's files come last, so that they are looked for only if no other has the key.
    let system = std::iter::once_with(system_files).flatten();
    for text in own_files(repo).into_iter().chain(system).filter_map(|file| read_small(&file)) {
        let mut section = "";
        let mut value = None;
        for line in text.lines().map(str::trim) {
            if line.starts_with('[') {
                section = line;
            }
            let lowered = line.to_lowercase();
            if !lowered.contains(key) && !lowered.contains("[include") {
                continue;
            }
            value = if section == "[core]" { plain_value(line, key) } else { None };
            if value.is_none() {
                return ask_git();
            }
        }
        if value.is_some() {
            return value;
        }
    }
    None
}

fn plain_value(line: &str, key: &str) -> Option<String> {
    let (name, value) = line.split_once('=')?;
    let is_plain = name.trim().eq_ignore_ascii_case(key) && !value.contains(['"', '#', ';', '\\']);
    is_plain.then(|| value.trim().to_owned())
}

/// The repository's and the person's, from the strongest to the weakest.
fn own_files(repo: &Repo) -> Vec<PathBuf> {
    let mut files = vec![repo.git_folder.join("config.worktree"), repo.common_folder().join("config")];
    match platform::path_variable("GIT_CONFIG_GLOBAL") {
        Some(file) => files.push(file),
        None => files.extend(
            platform::home().map(|home| home.join(".gitconfig")).into_iter().chain(xdg_file("config")),
        ),
    }
    files
}

/// A Linux distribution's git keeps its config in /etc. Any other, such as Apple's, Homebrew's or Git
/// for Windows, is asked once.
fn system_files() -> Vec<PathBuf> {
    static ASKED: OnceLock<Vec<PathBuf>> = OnceLock::new();
    let is_the_distributions =
        |git: PathBuf| git == Path::new("/usr/bin/git") || git == Path::new("/bin/git");
    let is_usual = cfg!(target_os = "linux")
        && platform::variable("GIT_CONFIG_NOSYSTEM").is_none()
        && programs::on_path("git").next().is_none_or(is_the_distributions);
    if is_usual {
        return vec![platform::path_variable("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into())];
    }
    ASKED.get_or_init(ask_for_system_files).clone()
}

fn ask_for_system_files() -> Vec<PathBuf> {
    let arguments = ["config", "-z", "--list", "--name-only", "--show-scope", "--show-origin"];
    let output = query(Path::new("/"), arguments, &[]).unwrap_or_default();
    let words: Vec<&[u8]> = fields(&output).collect();
    // The file that Apple's git brings along has no scope.
    let entries = words.chunks_exact(3).rev().filter(|entry| entry[0] == b"system" || entry[0] == b"unknown");
    let mut files: Vec<PathBuf> =
        entries.filter_map(|entry| entry[1].strip_prefix(b"file:")).map(paths::from_bytes).collect();
    files.dedup();
    files
}

pub(super) fn xdg_file(name: &str) -> Option<PathBuf> {
    let base = platform::path_variable("XDG_CONFIG_HOME").or_else(|| Some(platform::home()?.join(".config")));
    Some(base?.join("git").join(name))
}
