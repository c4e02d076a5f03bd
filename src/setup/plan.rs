//! The changes that an install or an uninstall would make to one site.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Site;
use crate::model::Digest;
use crate::platform::{self, files};
use crate::store::{self, Store};

const LARGEST_FILE: u64 = 16 << 20;
/// Marks a folder in the receipt that the install made.
const MADE: &str = "made";
/// The words by which a command file of ours is known, and the Python original's.
const SIGNATURES: [&str; 3] = [
    "Agent Mixer's hook takes this command",
    "Agent Mixer's hook answers this command",
    "The Agent Mixer hook handles /mixer",
];

/// One file's text before and after. `None` is no file.
pub struct Rewrite {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// A file of Mixer's own code. Its diff would bury the change to the person's settings.
    pub is_embedded: bool,
}

pub struct Proposal {
    pub changes: Vec<Rewrite>,
    /// What the person should know, or must still do.
    pub notes: Vec<String>,
    /// Settings of the Python original that an install saves as defaults.
    pub saved_defaults: Vec<(&'static str, toml_edit::Value)>,
    /// Folders that the harness has compiled from our files. An uninstall removes them.
    pub caches: Vec<PathBuf>,
    /// Folders of Mixer's own that an install makes. An uninstall removes those that are still empty.
    pub new_folders: Vec<PathBuf>,
    /// The outermost folder that an install may have made.
    folder: PathBuf,
    /// An uninstall removes whatever it leaves empty, unless the install found it so. This holds the
    /// text of each such folder, file and value. Most installs find none, and keep no receipt.
    found_empty: BTreeMap<String, String>,
    receipt: Option<PathBuf>,
}

/// A person's file as text, with its BOM if it has one.
pub fn read(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = store::read_if_present(path, LARGEST_FILE)? else { return Ok(None) };
    crate::settings::text(path, &bytes)?;
    Ok(Some(String::from_utf8(bytes)?))
}

/// A site can lie deeper in the home folder, as `~/.config/opencode` does.
fn outermost_folder(site: &Site) -> PathBuf {
    let home = if site.is_project { None } else { platform::home() };
    let in_home = site.folder.ancestors().find(|folder| home.is_some() && folder.parent() == home.as_deref());
    in_home.unwrap_or(&site.folder).to_owned()
}

impl Proposal {
    pub fn new(site: &Site) -> Proposal {
        let name = format!("installs/{}.json", Digest::of(site.folder.as_os_str().as_encoded_bytes()));
        let receipt = Store::locate().ok().map(|store| store.state_folder.join(name));
        let found_empty = receipt.as_ref().and_then(|path| serde_json::from_str(&read(path).ok()??).ok());
        let changes = Vec::new();
        let notes = Vec::new();
        Proposal {
            changes,
            notes,
            saved_defaults: Vec::new(),
            caches: Vec::new(),
            new_folders: Vec::new(),
            folder: outermost_folder(site),
            found_empty: found_empty.unwrap_or_default(),
            receipt,
        }
    }

    /// Plans to give a file this text, or with `None` to remove it.
    pub fn set(&mut self, path: &Path, after: Option<String>) -> Result<()> {
        let before = read(path)?;
        if before.is_none() && after.is_some() {
            let nearest = path.ancestors().find(|folder| folder.exists()).unwrap_or(path);
            if nearest.starts_with(&self.folder)
                && fs::read_dir(nearest).is_ok_and(|mut all| all.next().is_none())
            {
                self.remember_empty(nearest, "", "");
            }
        }
        if before != after {
            self.changes.push(Rewrite { path: path.to_owned(), before, after, is_embedded: false });
        }
        Ok(())
    }

    /// As `set`, for a file of Mixer's own code.
    pub fn set_embedded(&mut self, path: &Path, text: Option<&str>) -> Result<()> {
        let earlier = self.changes.len();
        self.set(path, text.map(str::to_owned))?;
        for change in &mut self.changes[earlier..] {
            change.is_embedded = true;
        }
        Ok(())
    }

    /// As `set`, for a slash command's file. One that the person wrote is left alone.
    pub fn set_command_file(&mut self, path: &Path, text: Option<&str>) -> Result<()> {
        if path.symlink_metadata().is_err()
            || matches!(read(path), Ok(Some(text)) if SIGNATURES.iter().any(|words| text.contains(words)))
        {
            return self.set(path, text.map(str::to_owned));
        }
        if text.is_some() {
            let path = path.display();
            self.notes.push(format!("{path} is not ours and stays as it is. Rename it, and install again."));
        }
        Ok(())
    }

    pub fn make_folder(&mut self, folder: PathBuf) {
        for missing in folder.ancestors().take_while(|folder| !folder.exists()) {
            self.remember_empty(missing, MADE, "");
        }
        if !folder.exists() {
            self.new_folders.push(folder);
        }
    }

    /// Notes that this `part` of a file was there before the install, empty, and spelled as `text`.
    pub fn remember_empty(&mut self, path: &Path, part: &str, text: &str) {
        self.found_empty.insert(format!("{}#{part}", path.display()), text.to_owned());
    }

    pub fn was_empty(&self, path: &Path, part: &str) -> Option<&str> {
        self.found_empty.get(&format!("{}#{part}", path.display())).map(String::as_str)
    }

    pub fn apply_install(&self) -> Result<()> {
        for folder in &self.new_folders {
            files::create_private_folder(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        if !self.saved_defaults.is_empty() {
            crate::settings::edit::add_saved(&Store::locate()?, &self.saved_defaults)?;
        }
        if let Some(receipt) = &self.receipt
            && !self.found_empty.is_empty()
        {
            // Without it an uninstall only tidies away more than it had to.
            let _ = files::replace_private(receipt, &serde_json::to_vec(&self.found_empty)?);
        }
        self.changes.iter().try_for_each(|change| self.apply(change))
    }

    pub fn apply_uninstall(&self) -> Result<()> {
        for cache in &self.caches {
            let _ = fs::remove_dir_all(cache);
        }
        self.changes.iter().try_for_each(|change| self.apply(change))?;
        if let Some(receipt) = self.receipt.as_ref().filter(|receipt| fs::remove_file(receipt).is_ok()) {
            let _ = receipt.ancestors().skip(1).take(2).try_for_each(fs::remove_dir);
        }
        let mut made: Vec<&str> =
            self.found_empty.keys().filter_map(|key| key.strip_suffix(MADE)?.strip_suffix('#')).collect();
        made.sort();
        for folder in made.into_iter().rev() {
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    fn apply(&self, Rewrite { path, after, .. }: &Rewrite) -> Result<()> {
        if let Some(text) = after {
            return files::replace_keeping_mode(path, text.as_bytes())
                .with_context(|| format!("cannot write {}", path.display()));
        }
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        let made_by_us =
            |folder: &&Path| folder.starts_with(&self.folder) && self.was_empty(folder, "").is_none();
        // This stops at the first folder that still holds something.
        let _ = path.ancestors().skip(1).take_while(made_by_us).try_for_each(fs::remove_dir);
        Ok(())
    }
}
