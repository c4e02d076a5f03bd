//! The change that `verify` judges: a branch's, or what is staged.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::config::core_setting;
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

/// From a commit to the working tree, files that git does not track yet included. With none, what is staged.
pub fn changes(repo: &Repo, from: Option<&str>) -> Result<Vec<Change>> {
    let ask = |arguments: &[&str]| {
        let mut git = query::command(&repo.top);
        // `git commit -a` gives its hooks an index of their own.
        git.envs(platform::path_variable("GIT_INDEX_FILE").map(|index| ("GIT_INDEX_FILE", index)));
        query::run(git.args(arguments), &[], Instant::now() + PATIENCE).context("git cannot list the change")
    };
    let options = [
        "--raw",
        "-z",
        "--no-renames",
        "--no-abbrev",
        "--no-relative",
        "--no-ext-diff",
        "--ignore-submodules=dirty",
    ];
    let listing = ask(&[&["diff"], &options[..], &[from.unwrap_or("--cached"), "--"]].concat())?;
    let mut files = objects::parse_differences(repo, &listing);
    if from.is_some() {
        let known: HashSet<PathBuf> = files.iter().map(|file| file.path.clone()).collect();
        let untracked = ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let untracked = fields(&untracked)
            .map(|name| repo.top.join(paths::from_bytes(name)))
            .filter(|path| !known.contains(path));
        files.extend(untracked.map(|path| Difference { path, from: None, to: None, is_unmerged: false }));
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));

    let staged = |file: &'_ Difference| if from.is_none() { file.to.clone() } else { None };
    let blobs: Vec<Blob> =
        files.iter().flat_map(|file| [file.from.clone(), staged(file)]).flatten().collect();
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
    for file in &files {
        let after = if from.is_some() { on_disk(&file.path) } else { content(file.to.as_ref())? };
        let mut change = Change::new(file.path.clone(), content(file.from.as_ref())?, after);
        if change.before == Content::Absent && matches!(change.after, Content::Absent | Content::Folder) {
            // A submodule or a repository of its own, which has a path but no lines.
            change.after = Content::Unknown;
        }
        changes.push(change);
    }
    if from.is_some() {
        drop_converted_line_ends(repo, &mut changes);
    }
    Ok(changes)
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
fn drop_converted_line_ends(repo: &Repo, changes: &mut [Change]) {
    let has_crlf = |content: &Content| {
        content.bytes().is_some_and(|bytes| memchr::memmem::find(bytes, b"\r\n").is_some())
    };
    let mut gaining: Vec<&mut Change> =
        changes.iter_mut().filter(|change| has_crlf(&change.after) && !has_crlf(&change.before)).collect();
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
