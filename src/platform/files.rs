//! Files as each system has them: permissions, links, identity and safe reading.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Reads a regular file of at most `limit` bytes. A FIFO or a device is never opened.
pub fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() && metadata.len() > limit {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over {limit} bytes long")));
    }
    read_start(path, &metadata, limit)
}

/// Reads the first `count` bytes of the regular file that `metadata` describes.
pub fn read_start(path: &Path, metadata: &Metadata, count: u64) -> io::Result<Vec<u8>> {
    ensure_regular(metadata)?;
    read_sized(path, metadata.len(), count)
}

/// The same for what has just been seen as a regular file of this size.
pub fn read_sized(path: &Path, size: u64, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size.min(count) as usize + 1);
    open_without_waiting(path)?.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn open_regular(path: &Path) -> io::Result<File> {
    ensure_regular(&fs::metadata(path)?)?;
    open_without_waiting(path)
}

fn ensure_regular(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

/// A file may have been swapped for a FIFO since it was looked at.
fn open_without_waiting(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.custom_flags(libc::O_NONBLOCK);
    options.read(true).open(path)
}

/// Options under which a new file is readable by its owner alone.
pub fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.create(true).write(true);
    options
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Opens a file in Mixer's state, making its folder if that is missing.
pub fn open_making_folder(path: &Path, options: &OpenOptions) -> io::Result<File> {
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_folder(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

/// Replaces a file of Mixer's state in one step, so that a reader sees the old bytes or the new.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_through_draft(path, |draft| open_making_folder(draft, private().truncate(true))?.write_all(bytes))
}

/// Replaces a person's file in one step. A symlink stays a symlink, and the mode and owner stay as they are.
pub fn replace_keeping_mode(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = super::paths::resolve(&std::path::absolute(path)?);
    let old = fs::metadata(&path).ok();
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    replace_through_draft(&path, |draft| {
        let mut file = File::create(draft)?;
        if let Some(old) = &old {
            copy_owner(old, draft);
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    })
}

/// Has `make` build a draft beside `path`, then renames it into place.
pub fn replace_through_draft(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    use std::sync::atomic::{AtomicU32, Ordering};
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_file_name(format!("{DRAFT_PREFIX}{}-{number}", std::process::id()));
    make(&draft).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

pub const DRAFT_PREFIX: &str = ".agent-mixer-draft-";

/// The permission bits. Windows has none.
pub fn mode(metadata: &Metadata) -> u32 {
    #[cfg(unix)]
    return metadata.mode() & 0o7777;
    #[cfg(not(unix))]
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    #[cfg(unix)]
    permissions.set_mode(mode);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, link)
}

/// The device and inode, where the system has them.
pub fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    #[cfg(unix)]
    return Some((metadata.dev(), metadata.ino()));
    #[cfg(not(unix))]
    {
        let _ = metadata;
        None
    }
}

/// When the file last changed, in nanoseconds. On Unix a program cannot set this back.
pub fn changed_at(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    return (metadata.ctime() as u64).wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec() as u64);
    #[cfg(not(unix))]
    modified_at(metadata)
}

/// When the content was last written, in nanoseconds.
pub fn modified_at(metadata: &Metadata) -> u64 {
    let since_epoch =
        metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    since_epoch.map_or(0, |duration| duration.as_nanos() as u64)
}

/// The inode of a file that has other names too.
pub fn shared_inode(metadata: &Metadata) -> Option<u64> {
    #[cfg(unix)]
    return (metadata.is_file() && metadata.nlink() > 1).then(|| metadata.ino());
    #[cfg(not(unix))]
    identity(metadata).map(|(_, inode)| inode)
}

/// In nanoseconds since 1970, where the file system keeps it.
pub fn born_at(metadata: &Metadata) -> Option<u64> {
    let born = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    (!born.is_zero()).then_some(born.as_nanos() as u64)
}

/// Whether the file was there, under any name, before this time in nanoseconds.
pub fn is_older_than(metadata: &Metadata, time: u64) -> bool {
    let born = born_at(metadata).unwrap_or_else(|| modified_at(metadata));
    // Some file systems keep whole seconds, or even ones.
    let slack = if born.is_multiple_of(1_000_000_000) { 2_000_000_000 } else { 0 };
    born + slack < time
}

/// Whether the file is known to have been made after `earlier`, whatever its time of birth says.
///
/// On macOS, giving a file an earlier time, as `cp -p`, tar and unzip do, takes its birth back with it.
/// But APFS and HFS+ number a volume's files in the order that they are made.
pub fn is_made_after(metadata: &Metadata, earlier: Option<&Metadata>) -> bool {
    cfg!(target_os = "macos") && is_numbered_after(identity(metadata), earlier.and_then(identity))
}

fn is_numbered_after(file: Option<(u64, u64)>, earlier: Option<(u64, u64)>) -> bool {
    file.zip(earlier).is_some_and(|(file, earlier)| file.0 == earlier.0 && file.1 > earlier.1)
}

/// Gives a file the owner of another, where the system lets it.
pub fn copy_owner(from: &Metadata, to: &Path) {
    #[cfg(unix)]
    let _ = std::os::unix::fs::lchown(to, Some(from.uid()), Some(from.gid()));
    #[cfg(not(unix))]
    let _ = (from, to);
}

/// What is at a path that was real when it was recorded. Nothing is, behind a folder that has become a link.
pub fn metadata_in_place(path: &Path) -> Option<Metadata> {
    let metadata = path.symlink_metadata().ok()?;
    path.parent().is_none_or(|folder| super::paths::resolve(folder) == folder).then_some(metadata)
}

#[cfg(test)]
mod tests {
    use super::is_numbered_after;

    #[test]
    fn numbers_tell_the_order_only_on_one_volume() {
        assert!(is_numbered_after(Some((1, 9)), Some((1, 8))));
        assert!(!is_numbered_after(Some((1, 7)), Some((1, 8))));
        assert!(!is_numbered_after(Some((2, 9)), Some((1, 8))));
        assert!(!is_numbered_after(Some((1, 9)), None));
    }
}
