//! Finding and parsing the saved settings and the project file.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use toml_edit::DocumentMut;

use super::settings_keys::read;
use super::{Store, legacy, read_if_present, settings_text};
use crate::dials::{Layer, List, PROJECT_FILE, Role, SWITCHES, scope};
use crate::text::{clip, position};

pub(super) const LARGEST_SETTINGS: u64 = 1 << 20;

impl Store {
    /// The saved settings. An error means that the file cannot be read at all.
    pub fn saved(&self) -> Result<Layer> {
        Ok(self.saved_document()?.map(|(path, document)| read(&path, &document)).unwrap_or_default())
    }

    pub(super) fn saved_document(&self) -> Result<Option<(PathBuf, DocumentMut)>> {
        let path = self.config_file();
        if let Some(document) = document(&path)? {
            return Ok(Some((path, document)));
        }
        let path = self.legacy_file();
        let Some(bytes) = read_if_present(&path, LARGEST_SETTINGS)? else { return Ok(None) };
        let document = legacy::as_document(&path, settings_text(&path, &bytes)?)?;
        Ok(Some((path, document)))
    }
}

/// The nearest project file from `root` up to `top`, the git root.
pub fn project_file(root: &Path, top: Option<&Path>) -> Option<PathBuf> {
    let folders = root.ancestors().take_while(|folder| folder.starts_with(top.unwrap_or(root)));
    folders.map(|folder| folder.join(PROJECT_FILE)).find(|path| path.symlink_metadata().is_ok())
}

pub fn project_text(path: &Path) -> Result<Vec<u8>> {
    Ok(read_if_present(path, LARGEST_SETTINGS)?.unwrap_or_default())
}

pub fn project(path: &Path) -> Result<Layer> {
    project_from(path, &project_text(path)?)
}

/// The project file at `path`, with this text. It has yet to be anchored.
pub fn project_from(path: &Path, bytes: &[u8]) -> Result<Layer> {
    let mut layer = read(path, &parse(path, bytes)?);
    let file = path.display();
    // A cloned repository could otherwise have its own code run under plan.
    let reads = layer.lists.remove(&List::READS).filter(|items| !items.is_empty()).map(|_| List::READS.name);
    let preferences = SWITCHES
        .iter()
        .filter(|switch| switch.role == Role::Preference && layer.values.position(switch).is_some());
    for name in preferences.map(|switch| switch.name).chain(reads) {
        layer.idle_keys.push(format!(
            "{file}: a project file cannot set {name}. Take it out there, and use `save {name} …`."
        ));
    }
    for glob in layer.values.scope.iter().flatten().filter(|glob| scope::reaches_out(glob)) {
        layer
            .remarks
            .push(format!("{file}: scope `{}` admits nothing outside that file's folder.", clip(glob, 60)));
    }
    for preset in &mut layer.presets {
        if let Some(glob) = preset.scope.iter().find(|glob| scope::reaches_out(glob)) {
            let (name, glob) = (clip(&preset.name, 40), clip(glob, 60));
            let fault = format!(
                "{file}: presets.{name}.scope has `{glob}`, so the preset cannot be used. Use globs inside that file's folder."
            );
            layer.problems.push(fault.clone());
            preset.fault = Some(fault);
        }
    }
    Ok(layer)
}

pub fn document(path: &Path) -> Result<Option<DocumentMut>> {
    read_if_present(path, LARGEST_SETTINGS)?.map(|bytes| parse(path, &bytes)).transpose()
}

fn parse(path: &Path, bytes: &[u8]) -> Result<DocumentMut> {
    let text = settings_text(path, bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    text.parse().map_err(|error: toml_edit::TomlError| {
        let (line, column) = position(text.as_bytes(), error.span().map_or(0, |span| span.start));
        let culprit = text.lines().nth(line - 1).unwrap_or_default();
        let cause = match culprit {
            _ if culprit.contains(['“', '”', '‘', '’']) => "use straight quotes, not curly ones",
            _ if culprit.contains('\u{a0}') => "use plain spaces, not no-break ones",
            _ => error.message().trim(),
        };
        anyhow!("{} is not valid TOML at line {line}, column {column}: {}", path.display(), clip(cause, 100))
    })
}
