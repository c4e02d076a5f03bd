//! What each key of a settings file means, as people really write it.

use std::path::Path;

use toml_edit::{DocumentMut, Item, TableLike};

use crate::dials::grammar::either;
use crate::dials::{
    Choice, Contract, Deps, Edits, Format, Layer, List, MOST_LINES, Preset, SURGICAL, Switch, parse_lines,
    scope, setting_names,
};
use crate::text::{clip, listed};

const CONTRACT_KEYS: [&str; 6] = ["glob", "syntax", "max_lines", "max_bytes", "required", "forbidden"];

/// A key as Mixer spells it.
pub(super) fn canonical(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

pub(super) fn read(path: &Path, document: &DocumentMut) -> Layer {
    let mut reader = LayerReader { file: path.display().to_string(), layer: Layer::default() };
    for (key, item) in document.iter() {
        reader.setting(key, item);
    }
    reader.layer
}

struct LayerReader {
    file: String,
    layer: Layer,
}

impl LayerReader {
    fn setting(&mut self, key: &str, item: &Item) {
        let values = self.layer.values.clone();
        match canonical(key).as_str() {
            name if let Some(switch) = Switch::named(name) => {
                // `edits` and `Edits` can both stand in one file. The stricter counts.
                let position = self.position(key, item, switch).max(values.position(switch).unwrap_or(0));
                self.layer.values = values.with_position(switch, position);
            }
            name if let Some(list) = List::ANCHORED.into_iter().find(|list| list.name == name) => {
                self.anchored(key, item, list)
            }
            "presets" => match item.as_table_like() {
                Some(tables) => {
                    for (name, table) in tables.iter() {
                        self.preset(name, table);
                    }
                }
                None => self.invalid(key, item, "[presets.NAME] tables", "it is ignored"),
            },
            name if let Some(list) = List::ALL.iter().find(|list| list.name == name) => {
                let items = self.list(key, item, if list.holds_globs { globs(item) } else { strings(item) });
                self.layer.lists.entry(*list).or_default().extend(items);
            }
            "lines" => match count(item).filter(|lines| values.lines.is_none_or(|earlier| earlier == *lines))
            {
                Some(lines) => self.layer.values.lines = Some(lines),
                None => {
                    self.layer.invalid.push("lines");
                    self.invalid(key, item, "one whole number, or \"off\"", "writes ask");
                }
            },
            "scope" => match globs(item) {
                Some(globs) if values.scope.is_none() => self.layer.values.scope = Some(globs),
                _ => {
                    self.layer.invalid.push("scope");
                    self.invalid(key, item, "one list of globs, such as [\"src/**\"]", "writes ask");
                }
            },
            "contract" => match tables(item) {
                Some(tables) => {
                    for table in tables {
                        self.contract(table);
                    }
                }
                None => self.invalid(key, item, "[[contract]] tables", "it is ignored"),
            },
            _ => self.unknown(key, &top_level_keys()),
        }
    }

    /// The globs that are valid still hold.
    fn anchored(&mut self, key: &str, item: &Item, list: List) {
        let is_valid = |glob: &String| {
            scope::fault(glob).is_none()
                && !glob.starts_with('!')
                && (glob.contains('{') || !glob.contains(','))
        };
        let values: Vec<Option<&str>> = item
            .as_array()
            .map_or(vec![item.as_str()], |all| all.iter().map(|value| value.as_str()).collect());
        let valid: Vec<String> =
            values.iter().flatten().map(|glob| glob.trim().to_owned()).filter(is_valid).collect();
        if valid.len() < values.len() && item.as_str() != Some("") {
            let is_protect = list == List::PROTECT;
            self.layer.invalid.extend(is_protect.then_some(list.name));
            let meanwhile = if is_protect { "writes ask" } else { "only its valid globs count" };
            self.invalid(
                key,
                item,
                "a list of globs, each in its own quotes and with no `!`, such as [\"vendor/**\"]",
                meanwhile,
            );
        }
        self.layer.lists.entry(list).or_default().extend(valid);
    }

    fn preset(&mut self, name: &str, item: &Item) {
        const UNUSABLE: &str = "the preset cannot be used";
        let mut preset = Preset::starting(&name.trim().to_lowercase());
        let known = self.layer.problems.len();
        let is_built_in = Preset::built_in_names().contains(&preset.name.as_str());
        let is_word = !preset.name.is_empty()
            && !preset.name.contains(char::is_whitespace)
            && !listed("show list", &preset.name);
        let is_taken = self.layer.presets.iter().any(|other| other.name == preset.name);
        let is_usable = is_word && !is_taken && (!is_built_in || preset.name == SURGICAL);
        let (Some(table), true) = (item.as_table_like(), is_usable) else {
            let fix = "a table [presets.NAME] with a name of one word that no other preset has";
            return self.invalid(&format!("presets.{name}"), item, fix, "it is ignored");
        };
        for (dial, item) in table.iter() {
            let key = &format!("presets.{name}.{dial}");
            let word = item.as_str().unwrap_or_default();
            match canonical(dial).as_str() {
                "scope" if let Some(globs) = globs(item).filter(|globs| !is_built_in || !globs.is_empty()) => {
                    preset.scope = globs;
                    preset.follows_layout = false;
                }
                "scope" => self.invalid(key, item, "one list of globs, such as [\"src/**\"]", UNUSABLE),
                name if !listed("edits lines deps", name) && top_level_keys().contains(&name) => {
                    self.misplaced(dial, &format!("[presets.{}]", clip(&preset.name, 40)));
                    preset.fault = preset.fault.or(self.layer.idle_keys.last().filter(|_| !is_built_in).cloned());
                }
                _ if is_built_in => self.layer.idle_keys.push(format!(
                    "{}: `{}` has no effect: only the scope of surgical can be changed. Use a preset with a name of its own, or move the key above the first [table].",
                    self.file,
                    clip(key, 60)
                )),
                "lines" if let Some(lines) = count(item) => preset.lines = lines,
                "lines" => self.invalid(key, item, "one whole number, or \"off\"", UNUSABLE),
                "edits" if let Some(index) = Edits::SWITCH.parse(word) => preset.edits = Edits::ALL[index],
                "edits" => self.invalid(key, item, &either(&Edits::SWITCH.names()), UNUSABLE),
                "deps" if let Some(index) = Deps::SWITCH.parse(word) => preset.deps = Deps::ALL[index],
                "deps" => self.invalid(key, item, &either(&Deps::SWITCH.names()), UNUSABLE),
                _ => self.invalid(key, item, "only the keys edits, scope, lines and deps", UNUSABLE),
            }
        }
        preset.fault = self.layer.problems.get(known).cloned().or(preset.fault);
        self.layer.presets.push(preset);
    }

    fn contract(&mut self, table: &dyn TableLike) {
        let mut contract = Contract { file: self.file.clone(), ..Contract::default() };
        for (name, item) in table.iter() {
            let key = &format!("contract.{name}");
            match canonical(name).as_str() {
                "glob" => contract.glob = item.as_str().unwrap_or_default().trim().to_owned(),
                // `true` asks for the check that the file's name implies, which is made anyway.
                "syntax" if item.is_bool() => {
                    contract.syntax = (item.as_bool() == Some(false)).then_some(Format::Text)
                }
                "syntax" => {
                    contract.syntax = item.as_str().and_then(Format::parse);
                    if contract.syntax.is_none() {
                        self.invalid(
                            key,
                            item,
                            &either(&Format::NAMED.map(|(name, _)| name)),
                            "it is ignored",
                        );
                    }
                }
                "max_lines" => contract.max_lines = self.limit(key, item),
                "max_bytes" => contract.max_bytes = self.limit(key, item),
                "required" => contract.required = self.list(key, item, expressions(item)),
                "forbidden" => contract.forbidden = self.list(key, item, expressions(item)),
                known if top_level_keys().contains(&known) => self.misplaced(name, "[[contract]]"),
                _ => self.unknown(key, &CONTRACT_KEYS),
            }
        }
        match scope::fault(&contract.glob) {
            Some(fault) => self.layer.problems.push(format!(
                "{}: a contract is ignored for its glob: {fault}. Write, for example, glob = \"src/**/*.py\".",
                self.file
            )),
            None => self.layer.contracts.push(contract),
        }
    }

    fn position(&mut self, key: &str, item: &Item, switch: &Switch) -> usize {
        item.as_str().and_then(|word| switch.parse(word)).unwrap_or_else(|| {
            let meanwhile = format!("it counts as {}", switch.positions[switch.if_invalid].name);
            self.invalid(key, item, &either(&switch.names()), &meanwhile);
            switch.if_invalid
        })
    }

    fn limit(&mut self, key: &str, item: &Item) -> Option<u64> {
        if count(item).is_none() {
            self.invalid(key, item, "a whole number", "it is ignored");
        }
        count(item).filter(|limit| *limit > 0)
    }

    fn list(&mut self, key: &str, item: &Item, parsed: Option<Vec<String>>) -> Vec<String> {
        parsed.unwrap_or_else(|| {
            self.invalid(key, item, "a list of patterns in quotes", "it is ignored");
            Vec::new()
        })
    }

    fn invalid(&mut self, key: &str, item: &Item, fix: &str, meanwhile: &str) {
        let value =
            item.as_value().map_or("a table".to_owned(), |value| value.clone().decorated("", "").to_string());
        let file = &self.file;
        let key = clip(key, 60);
        let value = clip(&value, 60);
        self.layer.problems.push(format!("{file}: {key} = {value} is invalid, so {meanwhile}. Use {fix}."));
    }

    /// A line that is added at the end of a file lands in its last table.
    fn misplaced(&mut self, key: &str, table: &str) {
        self.layer.idle_keys.push(format!(
            "{}: `{key}` has no effect under {table}. Move it above the first [table].",
            self.file
        ));
    }

    fn unknown(&mut self, key: &str, known: &[&str]) {
        let file = &self.file;
        let key = clip(key, 40);
        self.layer
            .idle_keys
            .push(format!("{file}: `{key}` is not a setting and has no effect. Use {}.", either(known)));
    }
}

fn top_level_keys() -> Vec<&'static str> {
    let lists = List::ALL.iter().map(|list| list.name).collect();
    [setting_names(), lists, vec!["presets", "contract"]].concat()
}

fn count(item: &Item) -> Option<u64> {
    let whole = |number: f64| {
        (number >= 0.0 && number.fract() == 0.0 && number <= MOST_LINES as f64).then_some(number as u64)
    };
    let spelled = |text: &str| if text.trim().is_empty() { Some(0) } else { parse_lines(text) };
    let number = item.as_integer().map(|number| number as f64).or(item.as_float());
    number.and_then(whole).or_else(|| item.as_str().and_then(spelled))
}

/// A list of strings, or one string for a list of one.
fn expressions(item: &Item) -> Option<Vec<String>> {
    match item.as_array() {
        Some(array) => array.iter().map(|value| value.as_str().map(str::to_owned)).collect(),
        None => Some(vec![item.as_str()?.to_owned()]),
    }
}

fn strings(item: &Item) -> Option<Vec<String>> {
    Some(
        expressions(item)?
            .iter()
            .map(|text| text.trim().to_owned())
            .filter(|text| !text.is_empty())
            .collect(),
    )
}

fn globs(item: &Item) -> Option<Vec<String>> {
    strings(item).filter(|globs| globs.iter().all(|glob| scope::fault(glob).is_none()))
}

fn tables(item: &Item) -> Option<Vec<&dyn TableLike>> {
    match item {
        Item::ArrayOfTables(tables) => Some(tables.iter().map(|table| table as &dyn TableLike).collect()),
        _ if item.is_array() => {
            item.as_array()?.iter().map(|value| Some(value.as_inline_table()? as &dyn TableLike)).collect()
        }
        _ => Some(vec![item.as_table_like()?]),
    }
}
