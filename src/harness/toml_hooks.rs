//! The `[[hooks]]` list in TOML that Kimi Code and Mistral Vibe both use.

use std::ops::Range;

use serde_json::{Map, Value, json};
use toml_edit::{Document, Item, TableLike, TomlError};

use super::hook_entries;
use crate::text::split_bom;

pub struct Hook {
    /// Its texts, whole numbers and booleans. Any other value is null.
    pub fields: Map<String, Value>,
    /// Where it stands in the text, from its header or brace to the end of its last value or brace.
    pub span: Range<usize>,
}

pub struct HookList {
    pub hooks: Vec<Hook>,
    /// Where the items start, if the list is written as `hooks = […]`.
    pub inline_start: Option<usize>,
}

impl Hook {
    pub fn text(&self, key: &str) -> &str {
        self.fields.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn is_ours(&self) -> bool {
        hook_entries::is_ours(&json!({"command": self.text("command")}))
    }

    fn new(table: &dyn TableLike, span: Option<Range<usize>>, offset: usize) -> Hook {
        let span = span.unwrap_or_default();
        let mut end = span.end;
        let mut fields = Map::new();
        for (key, item) in table.iter() {
            end = end.max(item.span().unwrap_or_default().end);
            let value = item.as_str().map(Value::from).or(item.as_integer().map(Value::from));
            fields.insert(key.to_owned(), value.or(item.as_bool().map(Value::from)).unwrap_or_default());
        }
        Hook { fields, span: span.start + offset..end + offset }
    }
}

pub fn parse(text: &str) -> Result<HookList, TomlError> {
    let body = split_bom(text).1;
    let offset = text.len() - body.len();
    let document = Document::parse(body)?;
    let list = document.get("hooks");
    let mut hooks = Vec::new();
    for table in list.and_then(Item::as_array_of_tables).into_iter().flatten() {
        hooks.push(Hook::new(table, table.span(), offset));
    }
    let inline = list.and_then(Item::as_array);
    for table in inline.into_iter().flatten().filter_map(|item| item.as_inline_table()) {
        hooks.push(Hook::new(table, table.span(), offset));
    }
    let inline_start = inline.and_then(|array| array.span()).map(|span| span.start + offset + 1);
    Ok(HookList { hooks, inline_start })
}

/// The hooks that run Mixer or bear its name.
pub(super) fn gist(text: &str) -> Option<String> {
    let hooks = parse(text).ok()?.hooks;
    let is_about_us =
        |hook: &Hook| ["command", "name"].iter().any(|key| hook.text(key).contains("agent-mixer"));
    Some(hooks.into_iter().filter(is_about_us).map(|hook| Value::from(hook.fields).to_string()).collect())
}
