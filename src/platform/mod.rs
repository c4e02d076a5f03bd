//! Everything that differs between operating systems.

pub mod browser;
pub mod child;
pub mod files;
pub mod last_word;
pub mod paths;
pub mod peer;
pub mod process;
pub mod programs;
pub mod stat;
pub mod threads;

use std::path::PathBuf;

/// Whether a harness's plain "shell" tool runs PowerShell here.
pub const SHELL_IS_POWERSHELL: bool = cfg!(windows);

/// A variable's value. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The path in a variable. An empty one counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn home() -> Option<PathBuf> {
    path_variable("HOME")
        .or_else(|| path_variable("USERPROFILE"))
        .or_else(|| Some(directories::BaseDirs::new()?.home_dir().to_owned()))
}

/// Where programs keep settings. macOS follows XDG too, as command-line tools there do.
pub fn config_base() -> Option<PathBuf> {
    base("APPDATA", "XDG_CONFIG_HOME", ".config")
}

/// Where programs keep state.
pub fn state_base() -> Option<PathBuf> {
    base("LOCALAPPDATA", "XDG_STATE_HOME", ".local/state")
}

/// Where programs keep the person's data.
pub fn data_base() -> Option<PathBuf> {
    base("LOCALAPPDATA", "XDG_DATA_HOME", ".local/share")
}

/// The system's folders for temporary files.
pub fn temp_folders() -> Vec<PathBuf> {
    let fixed: &[&str] = if cfg!(unix) { &["/tmp", "/var/tmp"] } else { &[] };
    let named = Some(std::env::temp_dir()).filter(|folder| folder.is_absolute() && folder.parent().is_some());
    named.into_iter().chain(fixed.iter().map(PathBuf::from)).collect()
}

/// `%LOCALAPPDATA%`. Other systems have none.
pub fn local_app_data() -> Option<PathBuf> {
    if cfg!(windows) { path_variable("LOCALAPPDATA") } else { None }
}

fn base(on_windows: &str, xdg: &str, under_home: &str) -> Option<PathBuf> {
    path_variable(if cfg!(windows) { on_windows } else { xdg })
        .filter(|path| path.is_absolute())
        .or_else(|| Some(home()?.join(under_home)))
}

/// The process that started this one, where the system tells.
pub fn parent_process() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}
