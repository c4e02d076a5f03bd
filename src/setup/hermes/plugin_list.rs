//! Adding a name to a list under `plugins:` in `config.yaml`, and taking it out, while every other byte stays.
//!
//! The edit is made on lines. Its result is parsed, and kept only if that one name is all that changed.

use std::ops::Range;

use yaml_rust2::Yaml;

use super::yaml_lines::{ADDED, YamlLines, code, indent};
use crate::harness::hermes::config;

/// `None` if the file has a shape that cannot be edited without loss.
pub fn add(text: &str, list: &str, name: &str) -> Option<String> {
    let settings = config::parse(text).ok()?;
    if config::lists(&settings, list, name) {
        return Some(text.to_owned());
    }
    // A key of ours would hide the one that `<<` merges in.
    let is_merged = |parent: &Yaml, key: &str| !parent["<<"].is_badvalue() && parent[key].is_badvalue();
    if is_merged(&settings, "plugins") || is_merged(&settings["plugins"], list) {
        return None;
    }
    let mut document = YamlLines::new(text);
    let plugins = match document.key(0..document.lines.len(), "plugins") {
        Some(line) => line,
        None => document.insert(document.end(), &format!("plugins:{ADDED}")),
    };
    document.make_way(plugins);
    let key = match document.key(document.body(plugins), list) {
        Some(line) => line,
        None => {
            let indent = document.inner_indent(plugins);
            document.insert(plugins + 1, &format!("{indent}{list}:{ADDED}"))
        }
    };
    document.make_way(key);
    if let Some(items) = document.flow_list(key) {
        let (line, column) = items.opening;
        let ends_line = code(&document.lines[line]).len() == column + 1;
        let comma = if items.is_empty {
            ""
        } else if ends_line {
            ","
        } else {
            ", "
        };
        document.lines[line].insert_str(column + 1, &format!("{name}{comma}"));
    } else {
        document.insert(key + 1, &format!("{}- {name}", document.inner_indent(key)));
    }
    checked(text, document.text(), list, name, true)
}

/// `None` if the file has a shape that cannot be edited without loss.
pub fn remove(text: &str, list: &str, name: &str) -> Option<String> {
    if !config::lists(&config::parse(text).ok()?, list, name) {
        return Some(text.to_owned());
    }
    let mut document = YamlLines::new(text);
    let plugins = document.key(0..document.lines.len(), "plugins")?;
    let key = document.key(document.body(plugins), list)?;
    let is_flow = document.flow_list(key).is_some();
    for line in (key..document.body(key).end).rev() {
        while let Some(item) = find_item(code(&document.lines[line]), name) {
            document.lines[line].replace_range(item, "");
            let rest = &document.lines[line];
            if code(rest).trim() == if is_flow { "" } else { "-" } {
                // A comment beside the item stays, on a line of its own.
                match rest[code(rest).len()..].trim_start() {
                    "" => document.delete(line),
                    comment => document.lines[line] = format!("{}{comment}", indent(rest)),
                }
                break;
            }
        }
    }
    document.give_back(key);
    document.give_back(plugins);
    checked(text, document.text(), list, name, false)
}

fn checked(old: &str, new: String, list: &str, name: &str, wanted: bool) -> Option<String> {
    let before = config::parse(old).ok()?;
    let after = config::parse(&new).ok()?;
    let is_right = config::lists(&after, list, name) == wanted;
    (is_right && without(before, &["plugins", list], name) == without(after, &["plugins", list], name))
        .then_some(new)
}

/// The value without `name` in the list at `path`. What is left empty on the way there counts as missing.
fn without(value: Yaml, path: &[&str], name: &str) -> Option<Yaml> {
    match (value, path) {
        (Yaml::Null, _) => None,
        (Yaml::Array(mut items), []) => {
            items.retain(|item| item.as_str() != Some(name));
            (!items.is_empty()).then_some(Yaml::Array(items))
        }
        (Yaml::Hash(mut entries), [key, rest @ ..]) => {
            let key = Yaml::String((*key).to_owned());
            let kept = entries.remove(&key).and_then(|inner| without(inner, rest, name));
            entries.extend(kept.map(|inner| (key, inner)));
            (!entries.is_empty()).then_some(Yaml::Hash(entries))
        }
        (other, _) => Some(other),
    }
}

/// Where `name` stands as a whole item, with its quotes and one comma beside it.
fn find_item(code: &str, name: &str) -> Option<Range<usize>> {
    code.match_indices(name).find_map(|(at, _)| {
        let before = code[..at].trim_end_matches(['"', '\'']);
        let after = code[at + name.len()..].trim_start_matches(['"', '\'']);
        let lead = before.trim_end();
        let trail = after.trim_start();
        let starts_item = lead.is_empty() || lead.ends_with(['[', ',']) || lead.trim_start() == "-";
        let (start, end) = match (lead.strip_suffix(','), trail.strip_prefix(',')) {
            (_, Some(rest)) => (before.len(), code.len() - rest.strip_prefix(' ').unwrap_or(rest).len()),
            (Some(kept), None) => (kept.len(), code.len() - after.len()),
            (None, None) => (before.len(), code.len() - after.len()),
        };
        (starts_item && (trail.is_empty() || trail.starts_with([',', ']']))).then_some(start..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPES: [&str; 18] = [
        "",
        "# only a comment\n",
        "model: a  # mine\n",
        "---\nmodel: a\n...\n",
        "plugins:\nmodel: a\n",
        "plugins: {}  # none yet\n",
        "plugins: null\nmodel: a\n",
        "plugins:\n    disabled: [x]\n",
        "plugins:\n  enabled:\n",
        "plugins:\n  enabled: ~\n  disabled: []\n",
        "plugins:\n  enabled: []\n",
        "plugins:\n  enabled: [ ]  # [later]\n",
        "plugins:\n  enabled: ['a', \"hermes-agent-mixer\"]\n",
        "plugins:\n  enabled: [\n    a,  # first\n    b\n  ]\n",
        "plugins:\n  enabled:\n    [a, b]\n",
        "plugins:\n  enabled:\n  - a\n  # - agent-mixer\n  - b\n  disabled:\n  - c\n",
        "\"plugins\":\n\n  # mine\n  entries:\n    a:\n      enabled: true\n  'enabled':\n      - a\n",
        "prompt: |\n  plugins:\n    enabled: [é]\nmemory:\n  enabled: true\n",
    ];

    #[test]
    fn a_name_comes_and_goes_without_a_trace_however_the_file_is_saved() {
        for shape in SHAPES {
            let crlf = shape.replace('\n', "\r\n");
            for text in [shape, shape.trim_end(), &crlf, crlf.trim_end(), &format!("\u{feff}{shape}")] {
                let added = add(text, "enabled", "agent-mixer").unwrap_or_else(|| panic!("refused {text:?}"));
                assert!(config::is_enabled(&config::parse(&added).unwrap(), "agent-mixer"), "{added:?}");
                assert!(
                    !text.contains('\r') || !added.replace("\r\n", "").contains(['\r', '\n']),
                    "{added:?}"
                );
                assert_eq!(add(&added, "enabled", "agent-mixer").as_ref(), Some(&added));
                assert_eq!(remove(&added, "enabled", "agent-mixer").as_deref(), Some(text), "{added:?}");
            }
        }
    }

    #[test]
    fn a_name_is_taken_out_wherever_it_stands() {
        for (list, left) in [
            (" [a, x]", " [a]"),
            (" [a,'x',b, x] # x", " [a,b] # x"),
            (" [\n    a-x,\n    x\n  ]", " [\n    a-x,\n  ]"),
            ("\n  - x-a\n  - \"x\"\n  - x", "\n  - x-a"),
            ("\n    - x  # why\n    - a", "\n    # why\n    - a"),
        ] {
            let file = |list| format!("plugins:\n  enabled:{list}\n  disabled: [x]\n");
            assert_eq!(remove(&file(list), "enabled", "x"), Some(file(left)));
        }
    }

    #[test]
    fn a_key_that_has_gained_other_items_stays() {
        let added = add("", "enabled", "x").unwrap() + "    - a\n";
        let left = config::parse(&remove(&added, "enabled", "x").unwrap()).unwrap();
        assert!(config::is_enabled(&left, "a"));
    }

    #[test]
    fn other_shapes_are_refused() {
        for text in [
            "plugins: {enabled: [a]}\n",
            "plugins: [a]\n",
            "plugins:\n  enabled: a\n",
            "mine: &mine [a]\nplugins:\n  enabled: *mine\n",
            "plugins:\n  enabled: &mine\n    - a\nother: *mine\n",
            "base: &base\n  enabled: [a]\nplugins:\n  <<: *base\n",
            "{model: a}\n",
        ] {
            assert_eq!(add(text, "enabled", "x"), None, "{text:?}");
        }
    }
}
