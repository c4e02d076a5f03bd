//! Noting the files of a folder that has changed.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::checkout::Heritage;
use super::state::Walk;
use crate::model::{LARGEST_FILE, Name, Version};
use crate::platform::stat::{Listing, Stat};
use crate::snapshot::record::{Entries, Folder, NotedFile};

impl Walk<'_> {
    /// If a limit is reached, the record holds the files noted until then, and the others as they were known.
    pub fn fill(
        &self,
        folder: &mut Folder,
        mut listing: Listing,
        heritage: &Heritage,
        ignored: bool,
    ) -> Result<()> {
        let absolute = self.survey.root.join(&folder.path.0);
        let mut known: HashMap<OsString, NotedFile> = HashMap::new();
        if let Some(earlier) = self.earlier.folder(&folder.path) {
            // What is damaged is read again.
            let files = earlier.entries.files().unwrap_or_default();
            known.extend(files.into_iter().map(|file| (file.0.0.clone().into(), file)));
        }
        let skipped = self.survey.skipped.iter().filter(|path| path.parent() == Some(&absolute));
        let skipped: Vec<_> = skipped.filter_map(|path| path.file_name()).chain([".git".as_ref()]).collect();
        let (mut files, mut result) = (Vec::new(), Ok(()));
        listing.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, stat) in listing {
            let path = absolute.join(&name);
            let ignored = ignored || heritage.rules.ignores(&path, stat.is_none());
            if ignored && !heritage.is_forced(&path) || skipped.contains(&name.as_os_str()) {
                continue;
            }
            let Some(stat) = stat else {
                folder.subfolders.push((Name(name.into()), ignored));
                continue;
            };
            let (stamp, earlier) = (self.stamp(&stat), known.remove(&name));
            let is_same = earlier.as_ref().is_some_and(|file| file.1 == stamp && stamp != 0);
            if !is_same && result.is_ok() {
                match self.read(&path, &stat, heritage, earlier.as_ref()) {
                    Ok((version, copy)) => {
                        files.push(NotedFile(Name(name.into()), stamp, version, copy, stat.inode()));
                        continue;
                    }
                    Err(error) => result = Err(error),
                }
            }
            // One that there was no time to read stays as it was known, and its stamp has it read later.
            files.extend(earlier);
        }
        if result.is_err() || files.iter().any(|NotedFile(_, stamp, ..)| *stamp == 0) {
            folder.fingerprint = 0;
        }
        let copies = files.iter().filter_map(|NotedFile(_, _, _, copy, _)| *copy);
        folder.copied = (copies.clone().sum(), copies.count() as u64);
        folder.entries = Entries::of(&files)?;
        result
    }

    /// What a file whose stat data changed holds, and the size of its copy if git cannot give its text back.
    fn read(
        &self,
        path: &Path,
        stat: &Stat,
        heritage: &Heritage,
        earlier: Option<&NotedFile>,
    ) -> Result<(Version, Option<u64>)> {
        if earlier.is_none()
            && !stat.is_link
            && stat.size <= LARGEST_FILE
            && let Some(digest) = heritage.clean_digest(stat)
        {
            return Ok((Version::File { digest, mode: stat.mode }, None));
        }
        self.check_deadline()?;
        let (version, bytes) = Version::read_stated(path, stat);
        if let Some(NotedFile(_, _, known, copy, _)) = earlier {
            if known.digest() == version.digest() {
                self.count_reread(stat.size);
                return Ok((version, *copy));
            }
            if let Some(size) = copy {
                self.give_back(*size);
            }
        }
        let size = bytes.len() as u64;
        if let Some(digest) = version.digest()
            && !heritage.git_has(digest)
            && self.has_room(size)?
        {
            self.survey.store.keep_file(path, (self.survey.is_credential)(path), digest, &bytes)?;
            return Ok((version, Some(size)));
        }
        Ok((version, None))
    }
}
