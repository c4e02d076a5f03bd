//! Git's `core` settings. Starting git costs as much as a whole hook, so it is asked only where a
//! config file says something about the key in any but the plainest way.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::UNIX_EPOCH;

use super::query::{fields, lines, query, settings_in_environment};
use super::repo::{Repo, read_small};
use crate::platform::{self, files, paths, programs, stat};

static MEMO_FILE: OnceLock<PathBuf> = OnceLock::new();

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
    let system = std::iter::once_with(system_files).flatten().cloned();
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

/// Has this process remember in a file where git's system config lies, so that the next need not ask git.
pub fn remember_system_files_in(file: PathBuf) {
    let _ = MEMO_FILE.set(file);
}

/// A Linux distribution's git keeps its config in /etc. Any other, such as Apple's, Homebrew's or Git
/// for Windows, has to be asked.
fn system_files() -> &'static [PathBuf] {
    static FILES: OnceLock<Vec<PathBuf>> = OnceLock::new();
    FILES.get_or_init(|| {
        let git = programs::on_path("git").next().unwrap_or_else(|| "/usr/bin/git".into());
        let is_the_distributions = git == Path::new("/usr/bin/git") || git == Path::new("/bin/git");
        let named = platform::path_variable("GIT_CONFIG_SYSTEM");
        let switched_off = platform::variable("GIT_CONFIG_NOSYSTEM");
        if cfg!(target_os = "linux") && is_the_distributions && switched_off.is_none() {
            return vec![named.unwrap_or_else(|| "/etc/gitconfig".into())];
        }
        // Git names only a file that has settings, so the answer holds for an hour at most.
        let hour = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 3600;
        remembered_or_asked(stat::hash((git, named, switched_off, hour)))
    })
}

fn remembered_or_asked(question: u64) -> Vec<PathBuf> {
    let Some(memo) = MEMO_FILE.get() else { return ask_for_system_files() };
    let remembered =
        read_small(memo).and_then(|json| serde_json::from_str::<(u64, Vec<PathBuf>)>(&json).ok());
    if let Some((earlier_question, answer)) = remembered
        && earlier_question == question
    {
        return answer;
    }
    let answer = ask_for_system_files();
    if let Ok(json) = serde_json::to_vec(&(question, &answer)) {
        // If this fails, git is asked again.
        let _ = files::replace_private(memo, &json);
    }
    answer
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
