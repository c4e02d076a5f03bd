//! Stat data, and getting it for a whole folder at the least cost.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

use super::files;

#[derive(Clone, Copy)]
pub struct Stat {
    /// In nanoseconds, as the next.
    pub changed_at: u64,
    pub modified_at: u64,
    pub size: u64,
    /// The device and the inode.
    pub identity: Option<(u64, u64)>,
    pub mode: u32,
    pub is_link: bool,
}

/// A folder's files, links and subfolders. A subfolder has no stat data.
pub type Listing = Vec<(OsString, Option<Stat>)>;

impl Stat {
    pub fn of(metadata: &Metadata) -> Stat {
        Stat {
            changed_at: files::changed_at(metadata),
            modified_at: files::modified_at(metadata),
            size: metadata.len(),
            identity: files::identity(metadata),
            mode: files::mode(metadata),
            is_link: metadata.is_symlink(),
        }
    }

    /// All of it as one number. If that is the same, and was not taken too early, so is the file.
    pub fn stamp(&self) -> u64 {
        hash((self.changed_at, self.modified_at, self.size, self.identity, self.mode))
    }

    /// 0 where the system has none.
    pub fn inode(&self) -> u64 {
        self.identity.map_or(0, |(_, inode)| inode)
    }
}

/// The same in every run, so that it can be stored.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The stamp of what a path leads to, or 0.
pub fn stamp(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| Stat::of(&metadata).stamp())
}

pub fn list(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for entry in fs::read_dir(folder)?.flatten() {
        let Ok(kind) = entry.file_type() else { continue };
        if kind.is_dir() {
            listing.push((entry.file_name(), None));
        } else if (kind.is_file() || kind.is_symlink())
            && let Ok(metadata) = entry.metadata()
        {
            listing.push((entry.file_name(), Some(Stat::of(&metadata))));
        }
    }
    Ok(listing)
}

/// The same for files whose names are known. `None` if one of them is not there.
#[cfg(unix)]
#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
pub fn of_files<'a>(folder: &Path, names: impl Iterator<Item = &'a OsStr>) -> Option<Listing> {
    use rustix::fs::{AtFlags, FileType, statat};

    let nanoseconds = |seconds: u64, more: u64| seconds.wrapping_mul(1_000_000_000).wrapping_add(more);
    let folder = fs::File::open(folder).ok()?;
    let mut listing = Listing::new();
    for name in names {
        let raw = statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let is_link = match FileType::from_raw_mode(raw.st_mode) {
            FileType::RegularFile => false,
            FileType::Symlink => true,
            _ => return None,
        };
        let is_before_1970 = (raw.st_mtime as i64) < 0;
        let stat = Stat {
            changed_at: nanoseconds(raw.st_ctime as u64, raw.st_ctime_nsec as u64),
            modified_at: if is_before_1970 {
                0
            } else {
                nanoseconds(raw.st_mtime as u64, raw.st_mtime_nsec as u64)
            },
            size: raw.st_size as u64,
            identity: Some((raw.st_dev as u64, raw.st_ino as u64)),
            mode: raw.st_mode as u32 & 0o7777,
            is_link,
        };
        listing.push((name.to_owned(), Some(stat)));
    }
    Some(listing)
}

/// On Windows a listing brings the stat data along, so nothing is cheaper.
#[cfg(not(unix))]
pub fn of_files<'a>(_: &Path, _: impl Iterator<Item = &'a OsStr>) -> Option<Listing> {
    None
}

/// Whether this file system is known to change a folder's times whenever a name comes or goes in it.
/// FAT, network and FUSE mounts may not.
pub fn keeps_folder_times(folder: &Path) -> bool {
    #[cfg(target_os = "linux")]
    {
        // ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs.
        const KNOWN: [u32; 7] =
            [0xef53, 0x5846_5342, 0x9123_683e, 0x2fc1_2fc1, 0xf2f5_2010, 0x0102_1994, 0x794c_7630];
        rustix::fs::statfs(folder).is_ok_and(|system| KNOWN.contains(&(system.f_type as u32)))
    }
    #[cfg(target_os = "macos")]
    {
        let is_apfs = |name: &[libc::c_char]| name.iter().map(|letter| *letter as u8).take(5).eq(*b"apfs\0");
        rustix::fs::statfs(folder).is_ok_and(|system| is_apfs(&system.f_fstypename))
    }
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    {
        let _ = folder;
        false
    }
}
