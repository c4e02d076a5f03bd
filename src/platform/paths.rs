//! How paths are spelled, compared and resolved.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// One system's rules, as a value, so that every system's can be tested on any of them.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// Drive letters, and `\` as a separator.
    pub drives: bool,
    pub case_blind: bool,
}

pub const HERE: Rules = Rules { drives: cfg!(windows), case_blind: cfg!(any(windows, target_os = "macos")) };

/// As many links as Linux follows before it reports a loop.
const MOST_LINKS: usize = 40;

impl Rules {
    pub fn is_absolute(self, text: &str) -> bool {
        let drive =
            matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
        text.starts_with('/') || self.drives && (drive || text.starts_with('\\'))
    }

    /// The text with `/` as its only separator.
    pub fn slashed(self, text: &str) -> Cow<'_, str> {
        if self.drives { text.trim_start_matches(r"\\?\").replace('\\', "/").into() } else { text.into() }
    }

    /// A path with its drive spelled `C:/`, where Git Bash, Cygwin or WSL has `/c/`, `/cygdrive/c/` or `/mnt/c/`.
    pub fn with_drive(self, text: &str) -> Cow<'_, str> {
        let mounted = |mount| {
            let rest = text.strip_prefix(mount)?;
            let (drive, rest) = rest.split_once('/').unwrap_or((rest, ""));
            matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic())
                .then(|| format!("{}:/{rest}", drive.to_uppercase()))
        };
        let mounts: &[&str] =
            if self.drives { &["/", "/cygdrive/", "/proc/cygdrive/", "/mnt/"] } else { &[] };
        mounts.iter().copied().find_map(mounted).map_or(text.into(), Into::into)
    }

    /// The path that bash means. On Windows that is Git Bash, whose `/tmp` is the user's temp folder.
    pub fn as_in_bash(self, text: &str) -> Cow<'_, str> {
        if !self.drives || !text.starts_with('/') || text.starts_with("//") {
            return text.into();
        }
        // `..` leads from one mount to another.
        let mut folded = self.slashed(&normalize(Path::new(text)).to_string_lossy()).into_owned();
        if text.ends_with('/') && !folded.ends_with('/') {
            folded.push('/');
        }
        match below(&folded, "/tmp") {
            Some(rest) => {
                self.slashed(&std::env::temp_dir().join(rest).to_string_lossy()).into_owned().into()
            }
            None => self.with_drive(&folded).into_owned().into(),
        }
    }

    /// One spelling for all those that name the same path.
    pub fn comparable(self, path: &Path) -> String {
        let text = path.to_string_lossy();
        self.folded(&self.slashed(&text))
    }

    /// Without the differences that the file system does not mind. On macOS `é` may be one character or two.
    pub fn folded(self, text: &str) -> String {
        match self {
            Rules { case_blind: false, .. } => text.to_owned(),
            Rules { drives: false, .. } if !text.is_ascii() => text.to_lowercase().nfc().collect(),
            _ => text.to_lowercase(),
        }
    }
}

/// A path from a harness that takes Git Bash's drives in its file tools too.
pub fn with_drive(path: PathBuf) -> PathBuf {
    match path.to_str().map(|text| HERE.with_drive(text)) {
        Some(Cow::Owned(respelled)) => respelled.into(),
        _ => path,
    }
}

/// What follows `folder` in `path`, both comparable: empty if they are the same.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `folder` or lies in it.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    below(&HERE.comparable(path), &HERE.comparable(folder)).is_some()
}

/// `/dev/null` and its kin: writing to them changes no file.
pub fn is_sink(path: &Path) -> bool {
    const SINKS: [&str; 9] =
        ["null", "zero", "full", "random", "urandom", "tty", "stdin", "stdout", "stderr"];
    let numbered = |name: &str| name.parse::<u32>().is_ok();
    let (Some(folder), Some(name)) = (path.parent(), path.file_name().and_then(|name| name.to_str())) else {
        return false;
    };
    // On Windows a drive has been put before it.
    let is_in = |top: &str| folder.components().filter(is_name).eq(Path::new(top).components());
    is_in("dev") && SINKS.contains(&name)
        || folder.has_root() && (is_in("dev/fd") || is_in("proc/self/fd")) && numbered(name)
        || HERE.drives && name.eq_ignore_ascii_case("nul")
}

fn is_name(component: &Component) -> bool {
    matches!(component, Component::Normal(_))
}

/// The path with a leading `~` replaced by the home folder, if there is one.
pub fn expand_home(path: &Path, home: Option<&Path>) -> PathBuf {
    match (path.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.components().chain(rest.components()).collect(),
        _ => path.to_owned(),
    }
}

/// Removes `.` and `..` without asking the disk.
pub fn normalize(path: &Path) -> PathBuf {
    resolve_with(path, true, |_| None)
}

/// Where an absolute path really leads, also if it does not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    resolve_with(path, true, |path| std::fs::read_link(path).ok())
}

/// Resolves `path` as the kernel would, with `link_at` telling where each link points.
pub fn resolve_with(path: &Path, follow_last: bool, link_at: impl Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    let mut path = Cow::Borrowed(path);
    let mut links = 0;
    'restart: loop {
        let mut resolved = PathBuf::with_capacity(path.as_os_str().len());
        let mut components = path.components();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(resolved.pop()),
                other => resolved.push(other),
            }
            let rest = components.as_path();
            let follow = is_name(&component) && (follow_last || !rest.as_os_str().is_empty());
            if let Some(target) = (follow && links < MOST_LINKS).then(|| link_at(&resolved)).flatten() {
                links += 1;
                resolved.pop();
                path = Cow::Owned(resolved.join(target).join(rest));
                continue 'restart;
            }
        }
        return resolved;
    }
}

/// The path that `OsStr::as_encoded_bytes` gave these bytes for.
pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub const LINUX: Rules = Rules { drives: false, case_blind: false };
    pub const MACOS: Rules = Rules { drives: false, case_blind: true };
    pub const WINDOWS: Rules = Rules { drives: true, case_blind: true };

    #[test]
    fn a_drive_is_a_plain_name_off_windows() {
        for text in [r"C:\x", "c:/x", r"\\server\share"] {
            assert!(WINDOWS.is_absolute(text));
            assert!(!LINUX.is_absolute(text) && !MACOS.is_absolute(text));
        }
        assert!(!WINDOWS.is_absolute("C:x"));
    }

    #[test]
    fn git_bash_mounts_the_drives() {
        for text in
            ["/c/Work/a", "/C/Work/a", "/cygdrive/c/Work/a", "/mnt/c/Work/a", "/tmp/../d/../c/./Work/a"]
        {
            assert_eq!(WINDOWS.as_in_bash(text), "C:/Work/a");
            assert_eq!(LINUX.as_in_bash(text), text);
        }
        assert_eq!(WINDOWS.as_in_bash("/d"), "D:/");
        assert_eq!(WINDOWS.as_in_bash("/d/*/"), "D:/*/");
        for text in ["/cc/a", "c/a", "//c/share", "/1/a", "/tmpl/a", "/dev/null", "/é/a"] {
            assert_eq!(WINDOWS.as_in_bash(text), text);
        }
    }

    #[test]
    fn spellings_of_one_path_compare_equal() {
        assert_eq!(WINDOWS.comparable(Path::new(r"\\?\C:\Work\SRC")), "c:/work/src");
        assert_eq!(MACOS.comparable(Path::new(r"/Users/Dev/a\B")), r"/users/dev/a\b");
        assert_eq!(LINUX.comparable(Path::new("/Work/SRC")), "/Work/SRC");
    }

    #[test]
    fn a_folder_does_not_hold_its_longer_named_neighbour() {
        assert_eq!(below("/a/src/x", "/a/src"), Some("x"));
        assert_eq!(below("/a/src2/x", "/a/src"), None);
        assert_eq!(below("/a", "/"), Some("a"));
    }

    #[test]
    fn dot_dot_applies_after_the_link_before_it() {
        let link = |path: &Path| (path == Path::new("/p/src/link")).then(|| PathBuf::from("../docs/old"));
        assert_eq!(resolve_with(Path::new("/p/src/link/../a"), true, link), Path::new("/p/docs/a"));
        assert_eq!(resolve_with(Path::new("/p/src/link"), false, link), Path::new("/p/src/link"));
    }
}
