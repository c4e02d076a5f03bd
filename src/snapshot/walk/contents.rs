//! This module captures the files of a folder that has changed.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::checkout::Inherited;
use super::ignored::Cover;
use super::state::{Ignoring, Walk};
use crate::by_products;
use crate::model::{LARGEST_FILE, Name, Runs, Version};
use crate::platform::stat::{Listing, Stat};
use crate::snapshot::record::{CapturedFile, Entries, Folder, Origin, Pool};

/// A log that is longer would be read and copied again around every call.
const LARGEST_LOG: u64 = 1 << 20;
/// For this long, an ignored file that changed between calls is taken to be a running program's.
const RESTLESS_SECONDS: u64 = 600;
const NANOSECONDS: u64 = 1_000_000_000;

/// This is a file as the folder's listing has it.
struct Found<'a> {
    path: &'a Path,
    stat: &'a Stat,
    is_ignored: bool,
    pool: Pool,
}

impl Walk<'_> {
    /// If a limit is reached, the record holds the files captured until then, and the others as they were
    /// known.
    pub fn fill(
        &self,
        folder: &mut Folder,
        mut listing: Listing,
        from_above: &Inherited,
        cover: Cover,
    ) -> Result<()> {
        let absolute = self.tree.root.join(&folder.path.0);
        let earlier_folder = self.earlier.folder(&folder.path);
        // What is damaged is read again.
        let known = earlier_folder.and_then(|earlier| earlier.entries.files().ok()).unwrap_or_default();
        let mut known: HashMap<OsString, CapturedFile> =
            known.into_iter().map(|file| (file.name.0.clone().into(), file)).collect();
        let mut skipped = self.skipped_in(&absolute);
        skipped.push(".git".as_ref());
        let rechecks = from_above.may_have_lost_blobs_of(&absolute);
        let mut files = Vec::new();
        let mut result = Ok(());
        listing.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, stat) in listing {
            let path = absolute.join(&name);
            let by_rules = cover != Cover::Everything || from_above.rules.ignores(&path, stat.is_none());
            let is_ignored = by_rules && !from_above.is_forced(&path);
            let is_known = || match stat {
                Some(_) => known.contains_key(&name),
                None => self.earlier.folder(&Name(folder.path.0.join(&name))).is_some(),
            };
            let is_captured = match cover {
                _ if !is_ignored => true,
                Cover::OnlyTracked => false,
                Cover::OnlyKnown => is_known(),
                _ => self.captures_ignored && !by_products::is_litter(&path, stat.is_none()),
            };
            if !is_captured || skipped.contains(&name.as_os_str()) {
                continue;
            }
            let Some(stat) = stat else {
                folder.subfolders.push((Name(name.into()), by_rules));
                continue;
            };
            let stamp = self.stamp(&stat);
            let earlier = known.remove(&name);
            let is_same = earlier.as_ref().is_some_and(|file| {
                let may_need_copy = rechecks && file.copy.is_none() && file.version.digest().is_some();
                file.stamp == stamp && stamp != 0 && file.ignored.is_some() == is_ignored && !may_need_copy
            });
            if !is_same && result.is_ok() {
                let pool = if is_ignored { Pool::Ignored } else { folder.pool };
                let found = Found { path: &path, stat: &stat, is_ignored, pool };
                match self.read(&found, from_above, earlier.as_ref(), rechecks) {
                    Ok((version, copy)) => {
                        let ignored = is_ignored.then(|| self.origin(&found, &version, earlier.as_ref()));
                        files.push(CapturedFile {
                            name: Name(name.into()),
                            stamp,
                            version,
                            copy,
                            inode: stat.inode(),
                            ignored,
                        });
                        continue;
                    }
                    Err(error) => result = Err(error),
                }
            }
            // One that there was no time to read stays as it was known, and its stamp has it read later.
            files.extend(earlier);
        }
        if result.is_err() || files.iter().any(|file| file.stamp == 0) {
            folder.fingerprint = 0;
        }
        for file in &files {
            let total = if file.ignored.is_some() { &mut folder.copied_ignored } else { &mut folder.copied };
            if let Some(size) = file.copy {
                total.0 += size;
                total.1 += 1;
            }
        }
        folder.entries = Entries::of(&files)?;
        result
    }

    /// Returns what a file whose stat data changed holds, and the size of its copy if git cannot give its
    /// text back.
    fn read(
        &self,
        found: &Found,
        from_above: &Inherited,
        earlier: Option<&CapturedFile>,
        rechecks: bool,
    ) -> Result<(Version, Option<u64>)> {
        let Found { path, stat, is_ignored, pool } = *found;
        // A credential file is sealed even if git has it, so that its text is known under any other name.
        let is_credential = (self.tree.is_credential)(path);
        if earlier.is_none()
            && !is_credential
            && !stat.is_link
            && stat.size <= LARGEST_FILE
            && let Some(digest) = from_above.clean_digest(stat)
        {
            return Ok((Version::File { digest, mode: stat.mode }, None));
        }
        self.check_deadline()?;
        let earlier_copy = earlier.and_then(|earlier| earlier.copy);
        if is_ignored && stat.size > LARGEST_LOG && by_products::is_trivial(path) {
            return Ok((Version::Unread { stamp: stat.inode() }, None));
        }
        if is_ignored && !is_credential && earlier_copy.is_none() && !self.room.fits(pool, stat.size) {
            // Reading it would cost time, and no copy could be kept.
            return Ok((Version::unread_file(stat), None));
        }
        let (version, bytes) = Version::read_stated(path, stat);
        if earlier.is_some_and(|earlier| earlier.version.digest() == version.digest()) {
            self.count_reread(stat.size);
            if earlier_copy.is_some() || !rechecks {
                return Ok((version, earlier_copy));
            }
        } else if let Some(size) = earlier_copy {
            self.room.give_back(pool, size);
        }
        let size = bytes.len() as u64;
        if let Some(digest) = version.digest()
            && (is_credential || !from_above.git_has(digest) && self.room.take(pool, size)?)
        {
            self.tree.store.save_copy_of(path, is_credential, digest, &bytes)?;
            return Ok((version, Some(size)));
        }
        Ok((version, None))
    }

    /// Returns what is known of who writes an ignored file.
    fn origin(&self, found: &Found, version: &Version, earlier: Option<&CapturedFile>) -> Origin {
        let known = earlier.and_then(|earlier| earlier.ignored);
        let now = self.started / NANOSECONDS;
        if earlier.is_some_and(|earlier| earlier.version == *version) {
            return known.unwrap_or(Origin::Unknown);
        }
        if self.ignoring == Ignoring::AsNow {
            let until = found.stat.modified_at / NANOSECONDS + RESTLESS_SECONDS;
            return if earlier.is_some() && until > now {
                Origin::Restless { until }
            } else {
                Origin::Unknown
            };
        }
        match (known, self.tree.runs) {
            (Some(restless @ Origin::Restless { until }), _) if until > now => restless,
            (None | Some(Origin::Output), Runs::Checks | Runs::Builds) => Origin::Output,
            (_, Runs::Builds) if !by_products::is_database(found.path) => Origin::Output,
            (None, _) => Origin::Made { at: self.started / 1_000_000 },
            (Some(made @ Origin::Made { .. }), _) => made,
            _ => Origin::Unknown,
        }
    }
}
