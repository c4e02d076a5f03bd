//! Git's `core` settings. Starting git costs as much as a whole hook, so it is asked only where a
//! config file says something about the key in any but the plainest way.

use std::path::PathBuf;

use super::query::lines;
use super::repo::{Repo, read_small};
use crate::platform;

/// The value that git would use. `key` is in lower case.
pub fn core_setting(repo: &Repo, key: &str) -> Option<String> {
    let mut value = None;
    for text in files(repo).iter().filter_map(|file| read_small(file)) {
        let mut section = "";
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
                return lines(&repo.top, &["config", "--get", &format!("core.{key}")]).pop();
            }
        }
    }
    value
}

fn plain_value(line: &str, key: &str) -> Option<String> {
    let (name, value) = line.split_once('=')?;
    let is_plain = name.trim().eq_ignore_ascii_case(key) && !value.contains(['"', '#', ';', '\\']);
    is_plain.then(|| value.trim().to_owned())
}

/// From the weakest to the strongest.
fn files(repo: &Repo) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if platform::variable("GIT_CONFIG_NOSYSTEM").is_none() {
        files.push(platform::path_variable("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()));
    }
    match platform::path_variable("GIT_CONFIG_GLOBAL") {
        Some(file) => files.push(file),
        None => files.extend(
            xdg_file("config").into_iter().chain(platform::home().map(|home| home.join(".gitconfig"))),
        ),
    }
    files.extend([repo.common_folder().join("config"), repo.git_folder.join("config.worktree")]);
    files
}

pub(super) fn xdg_file(name: &str) -> Option<PathBuf> {
    let base = platform::path_variable("XDG_CONFIG_HOME").or_else(|| Some(platform::home()?.join(".config")));
    Some(base?.join("git").join(name))
}
