//! A JSON object whose values are decoded only when asked for.
//!
//! Payloads carry whole files and tool outputs that Mixer never looks at. Skipping them costs no
//! memory and has no depth limit, and an unknown field of any shape does no harm.

use std::fmt;
use std::path::PathBuf;

use serde::Deserializer as _;
use serde::de::{MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::model::Digest;

/// Fields past this many are skipped. No harness sends a tenth of it.
const MOST_FIELDS: usize = 4096;

#[derive(Debug, Default)]
pub struct Fields<'a> {
    entries: Vec<(String, &'a RawValue)>,
    /// The text ended early, so a missing field may only have been cut off.
    partial: bool,
}

impl<'a> Fields<'a> {
    pub fn parse(text: &'a str) -> Result<Self, serde_json::Error> {
        let mut fields = Fields::default();
        let mut deserializer = Deserializer::from_str(text);
        deserializer.deserialize_map(&mut fields)?;
        deserializer.end().map(|()| fields)
    }

    /// The fields that are whole in the first part of a payload.
    pub fn salvage(text: &'a str) -> Self {
        let mut fields = Fields { partial: true, ..Fields::default() };
        let _ = Deserializer::from_str(text).deserialize_map(&mut fields);
        fields
    }

    /// A value as it stands in the payload. `null` counts as missing.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.entries.iter().rev().find(|(name, _)| name == key)?;
        Some(value.get()).filter(|raw| *raw != "null")
    }

    pub fn text(&self, key: &str) -> Option<String> {
        let raw = self.raw(key).filter(|raw| raw.starts_with('"'))?;
        // Through bytes, because JavaScript lets half a surrogate pair into a string.
        Deserializer::from_str(raw).deserialize_bytes(LossyText).ok()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(key, _)| key.as_str())
    }

    /// A text, or the texts in a list of them.
    pub fn texts(&self, key: &str) -> Vec<String> {
        let list = || self.raw(key).and_then(|raw| serde_json::from_str(raw).ok()).unwrap_or_default();
        self.text(key).map_or_else(list, |text| vec![text])
    }

    /// A text that is there and not empty.
    pub fn word(&self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !text.is_empty())
    }

    pub fn required(&self, key: &str) -> Result<String, String> {
        let cut_off = self.partial.then(String::new);
        self.text(key).or(cut_off).ok_or_else(|| format!("`{key}` is missing or is not a string"))
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.word(key).map(PathBuf::from)
    }

    /// True for `true`, and for `"true"`, which harnesses coerce.
    pub fn flag(&self, key: &str) -> bool {
        self.raw(key).is_some_and(|raw| raw.trim_matches('"').eq_ignore_ascii_case("true"))
    }

    /// Empty if the value is missing or no object.
    pub fn object(&self, key: &str) -> Fields<'a> {
        let empty = Fields { partial: self.partial, ..Fields::default() };
        self.raw(key).and_then(|raw| Fields::parse(raw).ok()).unwrap_or(empty)
    }

    /// The same for the same fields in any order.
    pub fn digest(&self) -> Digest {
        let mut entries: Vec<_> =
            self.entries.iter().map(|(key, value)| (key, Digest::of(value.get()))).collect();
        entries.sort();
        Digest::of(format!("{entries:?}"))
    }

    pub fn objects(&self, key: &str) -> Vec<Fields<'a>> {
        let items: Vec<&RawValue> =
            self.raw(key).and_then(|raw| serde_json::from_str(raw).ok()).unwrap_or_default();
        items.into_iter().filter_map(|item| Fields::parse(item.get()).ok()).collect()
    }
}

impl<'a> Visitor<'a> for &mut Fields<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(entry) = map.next_entry()? {
            if self.entries.len() < MOST_FIELDS {
                self.entries.push(entry);
            }
        }
        Ok(())
    }
}

struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}
