//! What the index knows of the working files, so that a clean one need not be read.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::objects::{self, Tracked};
use super::query::query;
use super::repo::Repo;
use crate::model::Digest;
use crate::platform::stat::Stat;
use crate::text::decode;

/// Git keeps loose objects in 256 folders. With more than this in one, their sizes cost more than reading the files.
const MOST_LOOSE_IN_A_FOLDER: usize = 40;

/// The part of an index that lies in one folder, by paths from there.
#[derive(Default)]
pub struct Staged {
    pub files: Vec<PathBuf>,
    pub submodules: Vec<PathBuf>,
    pub blobs: Vec<Digest>,
    /// The stat data that each blob was made from, if that was asked for.
    seen: Vec<(SeenStat, Digest)>,
}

/// The files that hold exactly the bytes of a blob, as long as their stat data is what git saw.
#[derive(Default)]
pub struct CleanFiles(HashMap<SeenStat, Digest>);

/// Stat data as the index has it: the times in nanoseconds, and 32 bits of the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SeenStat {
    changed_at: u64,
    modified_at: u64,
    inode: u32,
    size: u32,
}

impl CleanFiles {
    pub fn digest(&self, stat: &Stat) -> Option<Digest> {
        let inode = stat.identity?.1 as u32;
        let size = u32::try_from(stat.size).ok()?;
        let seen = SeenStat { changed_at: stat.changed_at, modified_at: stat.modified_at, inode, size };
        self.0.get(&seen).copied()
    }
}

impl Staged {
    /// `None` if git does not answer.
    pub fn read(folder: &Path) -> Option<Staged> {
        let mut staged = Staged::default();
        for file in objects::entries::<&str>(folder, None, &[])? {
            staged.add(file);
        }
        Some(staged)
    }

    /// The same with the stat data, unless reading the files would be quicker.
    pub fn read_with_stats(folder: &Path, repo: &Repo) -> Option<Staged> {
        let loose = repo.common_folder().join("objects/17").read_dir().map_or(0, Iterator::count);
        if loose > MOST_LOOSE_IN_A_FOLDER || cfg!(not(unix)) {
            return Staged::read(folder);
        }
        let written = Stat::of(&repo.git_folder.join("index").metadata().ok()?).modified_at;
        let Some(entries) = with_stats(folder) else { return Staged::read(folder) };
        let mut staged = Staged::default();
        for (file, stat) in entries {
            // A file written in the index's own clock tick may have been written again.
            if stat.changed_at.max(stat.modified_at) < written {
                staged.seen.extend(file.blob.digest().map(|digest| (stat, digest)));
            }
            staged.add(file);
        }
        Some(staged)
    }

    /// To git a file with converted line endings is clean too. Its size gives it away, whatever the settings are now.
    pub fn clean_files(&self, folder: &Path, filtered: &HashSet<Digest>) -> CleanFiles {
        if self.seen.is_empty() {
            return CleanFiles::default();
        }
        let mut request = String::new();
        for (_, digest) in &self.seen {
            let _ = writeln!(request, "{digest}");
        }
        let sizes =
            query(folder, ["cat-file", "--buffer", "--batch-check=%(objectsize)"], request.as_bytes());
        let mut clean = HashMap::with_capacity(self.seen.len());
        for ((stat, digest), size) in self.seen.iter().zip(decode(&sizes.unwrap_or_default()).lines()) {
            if size.parse() == Ok(stat.size) && !filtered.contains(digest) {
                clean.insert(*stat, *digest);
            }
        }
        CleanFiles(clean)
    }

    fn add(&mut self, entry: Tracked) {
        if entry.blob.is_submodule() {
            self.submodules.push(entry.path);
        } else {
            self.blobs.extend(entry.blob.digest());
            self.files.push(entry.path);
        }
    }
}

/// The blobs of the files that have a `filter` attribute, which could change their bytes and keep their size.
pub fn filtered_blobs(folder: &Path) -> Option<HashSet<Digest>> {
    let files = objects::entries(folder, None, &[".", ":(exclude,attr:!filter)"])?;
    Some(files.into_iter().filter_map(|file| file.blob.digest()).collect())
}

/// The id of each file that nobody has touched since git wrote or read it.
pub fn untouched(repo: &Repo) -> HashMap<PathBuf, String> {
    let mut found = HashMap::new();
    for (file, seen) in with_stats(&repo.top).unwrap_or_default() {
        let path = repo.top.join(file.path);
        let Ok(stat) = path.symlink_metadata().map(|metadata| Stat::of(&metadata)) else { continue };
        if stat.modified_at == seen.modified_at && stat.size == u64::from(seen.size) {
            found.insert(path, file.blob.id);
        }
    }
    found
}

/// `None` if git does not answer in the usual form, which it does not promise.
fn with_stats(folder: &Path) -> Option<Vec<(Tracked, SeenStat)>> {
    let listing = query(folder, ["ls-files", "-z", "--stage", "--debug"], &[])?;
    let mut rest = listing.as_slice();
    let mut entries = Vec::new();
    while !rest.is_empty() {
        entries.push(next_entry(&mut rest)?);
    }
    Some(entries)
}

/// Takes one entry off the listing: `MODE ID STAGE\tPATH\0`, then five lines of stat data.
fn next_entry(listing: &mut &[u8]) -> Option<(Tracked, SeenStat)> {
    const LABELS: [&str; 9] =
        ["  ctime: ", ":", "\n  mtime: ", ":", "\n  dev: ", "\tino: ", "\n  uid: ", "\tgid: ", "\n  size: "];
    let end = memchr::memchr(0, listing)?;
    let entry = Tracked::parse(&listing[..end], 1)?;
    let mut rest = &listing[end + 1..];
    let mut numbers = [0_u64; 9];
    for (number, label) in numbers.iter_mut().zip(LABELS) {
        rest = rest.strip_prefix(label.as_bytes())?;
        while let [digit @ b'0'..=b'9', more @ ..] = rest {
            (*number, rest) = (number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')), more);
        }
    }
    *listing = &rest[memchr::memchr(b'\n', rest)? + 1..];
    let [changed, changed_nanos, modified, modified_nanos, _, inode, _, _, size] = numbers;
    let in_nanos = |seconds: u64, nanos| seconds.saturating_mul(1_000_000_000).saturating_add(nanos);
    let changed_at = in_nanos(changed, changed_nanos);
    let modified_at = in_nanos(modified, modified_nanos);
    Some((entry, SeenStat { changed_at, modified_at, inode: inode as u32, size: size as u32 }))
}
