//! The change that `verify` judges: a branch's, or what is staged.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest as _, Sha256};

use super::config::core_setting;
use super::installed;
use super::objects::{self, Blob, Difference};
use super::position::commit;
use super::query::{self, fields, lines};
use super::repo::Repo;
use crate::model::{Change, Content};
use crate::platform::{self, paths};

/// Nothing waits on this as a harness does on a hook.
const PATIENCE: Duration = Duration::from_secs(600);

/// The commit that a branch's change starts from. An error says what to fetch.
pub fn merge_base(repo: &Repo, base: &str) -> Result<String> {
    if let Some(found) = lines(&repo.top, &["merge-base", base, "HEAD"]).pop() {
        return Ok(found);
    }
    if repo.common_folder().join("shallow").exists() {
        bail!(
            "this shallow clone lacks the commit that the branch started from. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
        );
    }
    bail!("HEAD has no history in common with the base. Name the branch that it started from.")
}

pub fn resolve(repo: &Repo, name: &str) -> Option<String> {
    commit(repo, &format!("{name}^{{commit}}"))
}

/// The text of a file in a commit, by its absolute path.
pub fn file_in(repo: &Repo, commit: &str, path: &Path) -> Result<Option<Vec<u8>>> {
    let inside = paths::HERE.slashed(&path.strip_prefix(&repo.top)?.to_string_lossy()).into_owned();
    // The text of a link is the file that it leads to.
    let output = query::query(
        &repo.top,
        ["cat-file", "--batch", "--follow-symlinks"],
        format!("{commit}:{inside}\n").as_bytes(),
    );
    let output = output.context("git cannot read the base")?;
    let (header, text) = output.split_at(output.iter().position(|byte| *byte == b'\n').unwrap_or(0));
    if String::from_utf8_lossy(header).split(' ').nth(1) == Some("blob") {
        return Ok(text.get(1..text.len() - 1).map(<[u8]>::to_vec));
    }
    if objects::entries(&repo.top, Some(commit), &[&inside]).is_some_and(|files| files.is_empty()) {
        return Ok(None);
    }
    bail!("git cannot read {inside} in the base. In a partial clone, check out the base once to fetch it.")
}

/// Fails with git's own words if it will not work in this repository, as in one that someone else owns.
pub fn ensure_readable(repo: &Repo) -> Result<()> {
    match installed::version() {
        None => bail!("git does not run. Install {}.", installed::wanted()),
        Some(version) if installed::is_too_old(&version) => {
            bail!("git {version} is too old. Install {}.", installed::wanted())
        }
        Some(_) => {}
    }
    let output = query::command(&repo.top).args(["rev-parse", "--git-dir"]).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git refuses this repository: {}",
        complaint.split_whitespace().collect::<Vec<_>>().join(" ")
    );
    Ok(())
}

fn ask(repo: &Repo, arguments: &[&str]) -> Result<Vec<u8>> {
    const CANNOT: &str = "git cannot list the change";
    let mut git = query::unfiltered(&repo.top).context(CANNOT)?;
    // `git commit -a` gives its hooks an index of their own.
    git.envs(platform::path_variable("GIT_INDEX_FILE").map(|index| ("GIT_INDEX_FILE", index)));
    query::run(git.args(arguments), &[], Instant::now() + PATIENCE).context(CANNOT)
}

fn differences(repo: &Repo, command: &[&str], from: Option<&str>) -> Result<Vec<Difference>> {
    const OPTIONS: &[&str] = &[
        "--raw",
        "-z",
        "--no-renames",
        "--no-abbrev",
        "--no-relative",
        "--no-ext-diff",
        "--ignore-submodules=dirty",
    ];
    let listing = ask(repo, &[command, OPTIONS, from.as_slice(), &["--"]].concat())?;
    Ok(objects::parse_differences(repo, &listing))
}

/// The working files that differ from the index, or are not in it.
fn unstaged(repo: &Repo) -> Result<HashSet<PathBuf>> {
    let listing = ask(repo, &["ls-files", "-z", "--modified", "--others", "--exclude-standard"])?;
    let mut files: HashSet<PathBuf> =
        fields(&listing).map(|name| repo.top.join(paths::from_bytes(name))).collect();
    // Without its filter, git takes a file that it has just checked out for changed.
    let filtered = objects::filtered(repo, files.iter().map(PathBuf::as_path));
    if !filtered.is_empty() {
        let untouched = crate::git::index::untouched(repo);
        files.retain(|path| !(filtered.contains(path) && untouched.contains_key(path)));
    }
    Ok(files)
}

/// From a commit to the working tree, files that git does not track yet included. With none, what is staged.
///
/// `git diff` would refresh the index to look at working files, so those are listed by plumbing.
pub fn changes(repo: &Repo, from: Option<&str>) -> Result<Vec<Change>> {
    let by_path = |files: Vec<Difference>| files.into_iter().map(|file| (file.path.clone(), file));
    let mut files: BTreeMap<PathBuf, Difference> =
        by_path(differences(repo, &["diff", "--cached"], from)?).collect();
    let staged: HashSet<PathBuf> = files.keys().cloned().collect();
    let mut on_disk_only = HashSet::new();
    if from.is_some() {
        on_disk_only = unstaged(repo)?;
        let mut suspects: HashMap<PathBuf, Difference> =
            by_path(differences(repo, &["diff-index"], from)?).collect();
        for path in &on_disk_only {
            let from = suspects.remove(path).and_then(|file| file.from);
            files.insert(path.clone(), Difference { path: path.clone(), from, to: None, is_unmerged: false });
        }
    }

    let blobs: Vec<Blob> =
        files.values().flat_map(|file| [file.from.clone(), file.to.clone()]).flatten().collect();
    let mut texts: HashMap<&str, Rc<Vec<u8>>> = HashMap::new();
    let ids: Vec<&str> = blobs.iter().map(|blob| blob.id.as_str()).collect();
    objects::each_blob(&repo.git_folder, &ids, Instant::now() + PATIENCE, |id, bytes| {
        texts.insert(id, Rc::new(bytes.to_vec()));
        true
    });
    let content = |blob: Option<&Blob>| match blob.map(|blob| (blob, texts.get(blob.id.as_str()))) {
        None => Ok(Content::Absent),
        Some((blob, Some(bytes))) if blob.is_link() => Ok(Content::Link(paths::from_bytes(bytes))),
        Some((_, Some(bytes))) => Ok(Content::Text(bytes.clone())),
        Some(_) => bail!(
            "this partial clone lacks the text of the base. Run `git diff --stat` against it once, which fetches that."
        ),
    };
    let mut changes = Vec::new();
    for file in files.values() {
        let is_on_disk = on_disk_only.contains(&file.path);
        let after = if is_on_disk { on_disk(&file.path) } else { content(file.to.as_ref())? };
        let mut change = Change::new(file.path.clone(), content(file.from.as_ref())?, after);
        if change.before == Content::Absent
            && change.after == Content::Absent
            && (!is_on_disk || file.path.is_dir())
        {
            // A submodule or a repository of its own, which has a path but no lines.
            change.after = Content::Unknown;
        }
        changes.push(change);
    }
    drop_converted_line_ends(repo, changes.iter_mut().filter(|change| on_disk_only.contains(&change.path)));
    let has_other_mode = |path: &Path| {
        let modes = files[path].from.as_ref().zip(path.metadata().ok());
        !staged.contains(path)
            && modes.is_some_and(|(blob, now)| (blob.mode ^ platform::files::mode(&now)) & 0o100 != 0)
    };
    let is_as_in_base = |change: &Change| {
        (change.before == change.after || is_same_large_file(change)) && !has_other_mode(&change.path)
    };
    changes.retain(|change| !(on_disk_only.contains(&change.path) && is_as_in_base(change)));
    Ok(changes)
}

/// Whether the base holds Git LFS's pointer to this very content.
fn is_same_large_file(change: &Change) -> bool {
    let (Content::Text(pointer), Content::Text(text)) = (&change.before, &change.after) else { return false };
    if !pointer.starts_with(b"version https://git-lfs") {
        return false;
    }
    let digest: String = Sha256::digest(&**text).iter().map(|byte| format!("{byte:02x}")).collect();
    String::from_utf8_lossy(pointer).contains(&format!("oid sha256:{digest}"))
}

fn on_disk(path: &Path) -> Content {
    match platform::files::metadata_in_place(path) {
        None => Content::Absent,
        Some(metadata) if metadata.is_dir() => Content::Absent,
        Some(metadata) if metadata.is_symlink() => path.read_link().map_or(Content::Unknown, Content::Link),
        Some(metadata) if metadata.len() > crate::model::LARGEST_FILE => Content::Unread(path.to_owned()),
        Some(metadata) => platform::files::read_start(path, &metadata, metadata.len())
            .map_or(Content::Unknown, Content::text),
    }
}

/// Where git puts CRLF in on checkout and takes it out again, that is no part of the change.
fn drop_converted_line_ends<'a>(repo: &Repo, changes: impl Iterator<Item = &'a mut Change>) {
    let has_crlf = |content: &Content| {
        content.bytes().is_some_and(|bytes| memchr::memmem::find(bytes, b"\r\n").is_some())
    };
    let mut gaining: Vec<&mut Change> =
        changes.filter(|change| has_crlf(&change.after) && !has_crlf(&change.before)).collect();
    if gaining.is_empty() {
        return;
    }
    let converts_all =
        core_setting(repo, "autocrlf").is_some_and(|value| !value.eq_ignore_ascii_case("false"));
    let marked =
        objects::with_attribute(repo, &["text", "eol"], gaining.iter().map(|change| change.path.as_path()));
    for change in gaining.iter_mut().filter(|change| converts_all || marked.contains(&change.path)) {
        change.after = Content::text(objects::without_cr(change.after.bytes().unwrap_or_default()));
    }
}
