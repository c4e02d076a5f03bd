//! The path by which a harness is told to run this program.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::platform::{paths, programs};
use crate::text::listed;

/// Absolute, with symlinks unresolved: a package manager points the same link at the next version.
pub fn path() -> Result<String> {
    let running = std::env::current_exe().context("cannot tell where agent-mixer is")?;
    let typed = std::env::args_os().next().and_then(|typed| std::path::absolute(typed).ok());
    let mut spellings = programs::on_path("agent-mixer").chain(typed.map(|typed| paths::normalize(&typed)));
    let path: PathBuf = spellings.find(|path| is_this_program(path)).unwrap_or(running);
    let Some(text) = path.to_str().filter(|text| !text.contains(char::is_control)) else {
        bail!("a settings file cannot name {path:?}; move agent-mixer to a folder with a plain name");
    };
    // Its name is what marks an entry as ours.
    if !text.contains("agent-mixer") {
        bail!("{text} could not be found again by `uninstall`; rename it to agent-mixer");
    }
    Ok(paths::HERE.slashed(text).into_owned())
}

pub fn is_this_program(path: &Path) -> bool {
    std::env::current_exe().is_ok_and(|running| paths::resolve(&running) == paths::resolve(path))
}

/// Where `npx`, `pnpm dlx`, `bunx`, `uvx` and `pipx run` keep what they have fetched.
fn is_package_cache(folder: &OsStr) -> bool {
    let name = folder.to_string_lossy();
    listed("_npx dlx .cache Caches npm-cache", &name)
        || name.starts_with("archive-v")
        || name.starts_with("bunx-")
}

/// A warning, if the binary lies where it is likely to be deleted.
pub fn warning(binary: &str) -> Option<String> {
    let path = Path::new(binary);
    let is_profile = |folder: &Path| folder.ends_with("debug") || folder.ends_with("release");
    let in_target = path.ancestors().any(|folder| folder.ends_with("target"));
    let temps = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
    let place = match path.parent() {
        Some(folder) if is_profile(folder) && (in_target || folder.join(".fingerprint").is_dir()) => "build",
        _ if path.iter().any(is_package_cache) => "package cache",
        _ if temps.iter().any(|temp| paths::is_within(path, temp)) => "temp",
        _ => return None,
    };
    let remedy = match place {
        "build" => "Put it on your PATH with `cargo install --path .`",
        "package cache" => {
            "Install the same package for good, with `npm install -g`, `uv tool install` or `pipx install`"
        }
        _ => "Move it to a folder on your PATH that lasts",
    };
    Some(format!(
        "{binary} is in a {place} folder, and the hooks block the agent once it is gone. \
         {remedy}, and run `agent-mixer install --yes` from there."
    ))
}
