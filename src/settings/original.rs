//! The Python original's `settings.json`, read as if it were a `config.toml`.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde_json::{Map, Value as Json};
use toml_edit::{DocumentMut, Item, Value};

pub fn as_document(path: &Path, text: &str) -> Result<DocumentMut> {
    let object: Map<String, Json> = serde_json::from_str(text)
        .map_err(|error| anyhow!("{} is not a JSON object: {error}; mend or remove it", path.display()))?;
    let mut document = DocumentMut::new();
    for (key, value) in &object {
        if let Some(value) = as_toml(value) {
            document.insert(key, Item::Value(value));
        }
    }
    Ok(document)
}

/// `null` meant the default, which TOML says by leaving the key out.
fn as_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map(Value::from).or_else(|| number.as_f64().map(Value::from))?
        }
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().filter_map(as_toml).collect(),
        Json::Object(object) => {
            object.iter().filter_map(|(key, value)| Some((key, as_toml(value)?))).collect()
        }
    })
}
