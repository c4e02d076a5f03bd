//! Finding and parsing the saved settings and the project file.

pub mod edit;
mod keys;
mod original;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use toml_edit::DocumentMut;

use crate::dials::{Layer, List, PROJECT_FILE, Role, SWITCHES, scope};
use crate::store::{Store, read_if_present};
use crate::text::{clip, position, split_bom};
use keys::read;

const LARGEST_SETTINGS: u64 = 1 << 20;

/// The saved settings. An error means that the file cannot be read at all.
pub fn saved(store: &Store) -> Result<Layer> {
    Ok(saved_document(store)?.map(|(path, document)| read(&path, &document)).unwrap_or_default())
}

fn saved_document(store: &Store) -> Result<Option<(PathBuf, DocumentMut)>> {
    let path = store.config_file();
    if let Some(document) = document(&path)? {
        return Ok(Some((path, document)));
    }
    let path = store.legacy_file();
    let Some(bytes) = read_if_present(&path, LARGEST_SETTINGS)? else { return Ok(None) };
    let document = original::as_document(&path, text(&path, &bytes)?)?;
    Ok(Some((path, document)))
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
            let name = clip(&preset.name, 40);
            let glob = clip(glob, 60);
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
    let text = text(path, bytes)?.replace("\r\n", "\n").replace('\r', "\n");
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

/// A person's settings file as text, without its BOM. An error names what is wrong with the encoding.
pub fn text<'a>(path: &Path, bytes: &'a [u8]) -> Result<&'a str> {
    if bytes.starts_with(b"\xff\xfe")
        || bytes.starts_with(b"\xfe\xff")
        || bytes.iter().take(2).any(|byte| *byte == 0)
    {
        bail!("{} is saved as UTF-16; save it as UTF-8", path.display());
    }
    match std::str::from_utf8(bytes) {
        Ok(text) => Ok(split_bom(text).1),
        Err(error) => {
            let (line, column) = position(bytes, error.valid_up_to());
            bail!("{} is not UTF-8 at line {line}, column {column}; save it as UTF-8", path.display())
        }
    }
}
