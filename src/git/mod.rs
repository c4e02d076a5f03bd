//! Questions to a git repository. Nothing here writes to it, or runs a program that its config names.

pub mod ignored;

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::model::Digest;
use crate::platform::{files, paths};

/// git waits for ever on a FIFO that has the name of one of its files.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug, Clone)]
pub struct Repo {
    /// The top of the working tree.
    pub top: PathBuf,
    /// The working tree's own git folder.
    pub git_folder: PathBuf,
}

/// A file in the index or in a commit, by its path from the folder that was asked.
pub struct Tracked {
    pub path: PathBuf,
    /// `None` in a repository whose ids are not SHA-1.
    pub digest: Option<Digest>,
}

pub fn read_small(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&files::read_regular(path, 1 << 20).ok()?).into_owned())
}

impl Repo {
    /// The repository whose working tree starts exactly here.
    pub fn at(top: &Path) -> Option<Repo> {
        let dot_git = top.join(".git");
        let git_folder = match dot_git.metadata().ok()?.is_dir() {
            true => dot_git,
            false => paths::resolve(&top.join(read_small(&dot_git)?.strip_prefix("gitdir:")?.trim())),
        };
        Some(Repo { top: top.to_owned(), git_folder })
    }

    pub fn holding(folder: &Path) -> Option<Repo> {
        folder.ancestors().find_map(Repo::at)
    }

    /// Whether `git worktree add` made this working tree.
    pub fn is_linked(&self) -> bool {
        self.git_folder.parent().is_some_and(|parent| parent.ends_with("worktrees"))
    }

    /// The git folder that all worktrees of the repository share.
    pub fn common_folder(&self) -> &Path {
        self.git_folder.ancestors().nth(if self.is_linked() { 2 } else { 0 }).unwrap_or(&self.git_folder)
    }

    /// The last value that a config file of this repository, or the person's own, gives a `core` key.
    pub fn core_setting(&self, key: &str) -> Option<String> {
        let personal = [crate::platform::home().map(|home| home.join(".gitconfig")), xdg_file("config")];
        let mut files =
            [self.common_folder().join("config")].into_iter().chain(personal.into_iter().flatten());
        files.find_map(|file| {
            let text = read_small(&file)?;
            let (_, value) = text
                .lines()
                .rev()
                .filter_map(|line| line.split_once('='))
                .find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
            Some(value.trim().trim_matches('"').to_owned())
        })
    }
}

fn xdg_file(name: &str) -> Option<PathBuf> {
    let base = crate::platform::path_variable("XDG_CONFIG_HOME")
        .or_else(|| Some(crate::platform::home()?.join(".config")));
    Some(base?.join("git").join(name))
}

/// Runs plumbing that only reads. `None` if git is missing, fails or hangs.
pub fn query<S: AsRef<OsStr>>(
    folder: &Path,
    arguments: impl IntoIterator<Item = S>,
    input: &[u8],
) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
        git.env_remove(name);
    }
    git.env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "none")
        .env("GIT_NO_REPLACE_OBJECTS", "1");
    git.arg("-C")
        .arg(folder)
        .args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"])
        .args(arguments);
    let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut stdin, mut stdout, input) = (child.stdin.take()?, child.stdout.take()?, input.to_vec());
    // Each pipe has its own thread, so that neither can fill while the other waits.
    if input.is_empty() {
        drop(stdin);
    } else {
        thread::Builder::new().spawn(move || stdin.write_all(&input)).ok()?;
    }
    let (sender, receiver) = mpsc::channel();
    let read = move || {
        let mut output = Vec::new();
        sender.send(stdout.read_to_end(&mut output).map(|_| output).ok())
    };
    let output =
        thread::Builder::new().spawn(read).ok().and_then(|_| receiver.recv_timeout(PATIENCE).ok()?);
    if output.is_none() {
        let _ = child.kill();
    }
    child.wait().ok().filter(|status| status.success()).and(output)
}

/// The files that match `pathspecs`: in a commit, or else in the index.
pub fn tracked<S: AsRef<OsStr>>(
    folder: &Path,
    commit: Option<&str>,
    pathspecs: &[S],
) -> Option<Vec<Tracked>> {
    let (listing, digest_field) = match commit {
        Some(commit) => (vec!["ls-tree", "-r", "-z", "--end-of-options", commit], 2),
        None => (vec!["ls-files", "--stage", "-z", "--"], 1),
    };
    let output =
        query(folder, listing.iter().map(OsStr::new).chain(pathspecs.iter().map(AsRef::as_ref)), &[])?;
    let entry = |record: &[u8]| {
        let (fields, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
        let digest = Digest::from_hex(fields.split(|byte| *byte == b' ').nth(digest_field)?);
        (!fields.starts_with(b"160000")).then(|| Tracked { path: paths::from_bytes(&path[1..]), digest })
    };
    Some(output.split(|byte| *byte == 0).filter_map(entry).collect())
}

/// The blobs that the repository has, of those asked for.
pub fn blobs(folder: &Path, digests: &[Digest]) -> Vec<(Digest, Vec<u8>)> {
    let request: String = digests.iter().map(|digest| format!("{digest}\n")).collect();
    let output = query(folder, ["cat-file", "--batch"], request.as_bytes()).unwrap_or_default();
    let (mut rest, mut found) = (output.as_slice(), Vec::new());
    for digest in digests {
        let Some(end) = rest.iter().position(|byte| *byte == b'\n') else { break };
        let size = String::from_utf8_lossy(&rest[..end])
            .split(' ')
            .nth(2)
            .and_then(|size| size.parse::<usize>().ok());
        rest = &rest[end + 1..];
        if let Some((bytes, after)) = size.and_then(|size| rest.split_at_checked(size)) {
            found.push((*digest, bytes.to_vec()));
            rest = after.get(1..).unwrap_or_default();
        }
    }
    found
}

/// Whether a working file is this blob, as it stands or with CRLF put in on checkout.
pub fn is_checkout_of(bytes: &[u8], blob: Digest) -> bool {
    let without_cr = || {
        bytes
            .iter()
            .enumerate()
            .filter(|(at, byte)| **byte != b'\r' || bytes.get(at + 1) != Some(&b'\n'))
            .map(|(_, byte)| *byte)
    };
    Digest::of(bytes) == blob
        || bytes.contains(&b'\r') && Digest::of(without_cr().collect::<Vec<u8>>()) == blob
}
