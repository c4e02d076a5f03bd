//! Changing a settings file while its comments, order, unknown keys and line endings stay.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, RawString, Value};

use super::keys::{canonical, read};
use super::{LARGEST_SETTINGS, saved_document};
use crate::dials::{self, List, Values, setting_names};
use crate::platform::files;
use crate::store::{Lock, Store, read_if_present};
use crate::text::split_bom;

/// Sets the values that are `Some`, in the saved settings or the project file at `path`.
pub fn write_values(store: &Store, path: &Path, values: &Values, lock: &Lock) -> Result<()> {
    edit_settings(store, path, lock, |document| {
        for (key, value) in values.entries() {
            let value = match value {
                dials::DialValue::Word(word) => word.into(),
                dials::DialValue::Globs(globs) => globs.iter().collect(),
                dials::DialValue::Lines(lines) => (lines as i64).into(),
            };
            set(document, key, value);
        }
        for list in List::OF_COMMANDS.into_iter().filter(|list| values.commands(*list).next().is_some()) {
            let mut items = read(path, document).lists.remove(&list).unwrap_or_default();
            values.edit_list(list, &mut items);
            set(document, list.name, items.iter().collect());
        }
    })
}

pub fn has_saved(store: &Store, key: &str) -> Result<bool> {
    Ok(saved_document(store)?.is_some_and(|(_, document)| !spellings(&document, key).is_empty()))
}

pub fn add_saved(store: &Store, settings: &[(&str, Value)]) -> Result<()> {
    edit_settings(store, &store.config_file(), &store.lock()?, |document| {
        for (key, value) in settings {
            set(document, key, value.clone());
        }
    })
}

pub fn drop_values(store: &Store, path: &Path, lock: &Lock) -> Result<()> {
    edit_settings(store, path, lock, |document| {
        for key in setting_names().into_iter().flat_map(|key| spellings(document, key)).collect::<Vec<_>>() {
            remove(document, &key);
        }
    })
}

/// The first edit of the saved settings starts from the Python original's, and so carries them over.
pub fn edit_settings(
    store: &Store,
    path: &Path,
    _: &Lock,
    edit: impl FnOnce(&mut DocumentMut),
) -> Result<()> {
    let old = read_if_present(path, LARGEST_SETTINGS)?;
    let stored = match path == store.config_file() {
        true => saved_document(store)?.map(|(_, document)| document),
        false => super::document(path)?,
    };
    let is_new = stored.is_none();
    let mut document = stored.unwrap_or_default();
    edit(&mut document);
    let mut text = document.to_string();
    let old_bytes = old.as_deref().unwrap_or_default();
    if old_bytes.windows(2).any(|pair| pair == b"\r\n") {
        text = text.replace('\n', "\r\n");
    }
    text.insert_str(0, split_bom(&String::from_utf8_lossy(old_bytes)).0);
    if is_new && text.is_empty() || old.as_deref() == Some(text.as_bytes()) {
        return Ok(());
    }
    files::replace_keeping_mode(path, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The keys in the document that mean `key`.
fn spellings(document: &DocumentMut, key: &str) -> Vec<String> {
    document.iter().map(|(name, _)| name.to_owned()).filter(|name| canonical(name) == key).collect()
}

fn set(document: &mut DocumentMut, key: &str, mut value: Value) {
    let mut names = spellings(document, key).into_iter();
    let name = names.next().unwrap_or_else(|| key.to_owned());
    for double in names {
        remove(document, &double);
    }
    if let Some(old) = document.get_mut(&name).and_then(Item::as_value_mut) {
        if let (Some(old), Some(new)) = (old.as_array(), value.as_array()) {
            value = with_comments(old, new).into();
        }
        *value.decor_mut() = old.decor().clone();
        *old = value;
        return;
    }
    // In a file of comments alone, the first key belongs below them.
    let heading = document.is_empty().then(|| text_of(Some(document.trailing())));
    document.insert(&name, Item::Value(value));
    if let Some(heading) = heading.filter(|heading| !heading.is_empty()) {
        document.set_trailing("");
        prepend(document, &name, &format!("{}\n", heading.strip_suffix('\n').unwrap_or(&heading)));
    }
}

/// The new list in the layout of the old, if that spans lines. What stood around a removed item passes on.
fn with_comments(old: &Array, new: &Array) -> Array {
    if !old.to_string().trim().contains('\n') {
        return new.clone();
    }
    let holds = |list: &Array, item: &Value| list.iter().any(|other| other.as_str() == item.as_str());
    let on_a_new_line = |comments: &str, indent: &str| format!("{}\n{indent}", comments.trim_end());
    let mut list = Array::new();
    let mut comments = String::new();
    for item in old {
        comments = comments.trim_end().to_owned() + &text_of(item.decor().prefix());
        if holds(new, item) {
            let indent = comments.rsplit_once('\n').map_or("  ", |(_, indent)| indent);
            list.push_formatted(item.clone().decorated(on_a_new_line(&comments, indent), ""));
            comments.clear();
        }
        comments = comments.trim_end().to_owned() + &text_of(item.decor().suffix());
    }
    comments = comments.trim_end().to_owned() + &text_of(Some(old.trailing()));
    for item in new.iter().filter(|item| !holds(old, item)) {
        list.push_formatted(item.clone().decorated(on_a_new_line(&std::mem::take(&mut comments), "  "), ""));
    }
    list.set_trailing_comma(true);
    list.set_trailing(on_a_new_line(&comments, ""));
    list
}

/// Removes a key. The comments above and beside it pass to what follows.
fn remove(document: &mut DocumentMut, key: &str) {
    let next = document.iter().skip_while(|(name, _)| *name != key).nth(1).map(|(name, _)| name.to_owned());
    let Some((key, item)) = document.remove_entry(key) else { return };
    let mut comments = text_of(key.leaf_decor().prefix());
    let beside = text_of(item.as_value().and_then(|value| value.decor().suffix()));
    if beside.contains('#') {
        comments += &format!("{}\n", beside.trim());
    }
    match next {
        Some(next) => prepend(document, &next, &comments),
        None => document.set_trailing(comments + &text_of(Some(document.trailing()))),
    }
}

fn prepend(document: &mut DocumentMut, key: &str, comments: &str) {
    let Some((mut key, item)) = document.get_key_value_mut(key) else { return };
    let decor = match item {
        Item::Table(table) => Some(table.decor_mut()),
        Item::ArrayOfTables(tables) => tables.get_mut(0).map(|table| table.decor_mut()),
        _ => Some(key.leaf_decor_mut()),
    };
    if let Some(decor) = decor {
        decor.set_prefix(format!("{comments}{}", text_of(decor.prefix())));
    }
}

fn text_of(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}
