//! Reading the saved settings and the project file, as people really write them.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use toml_edit::{DocumentMut, Item, TableLike};

use super::{Store, decode, legacy, read_if_present};
use crate::dials::grammar::either;
use crate::dials::{
    Contract, Language, Layer, List, MOST_LINES, PROJECT_FILE, Switch, parse_lines, scope, setting_names,
};
use crate::text::{clip, position};

const CONTRACT_KEYS: [&str; 6] = ["glob", "syntax", "max_lines", "max_bytes", "required", "forbidden"];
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
        let document = legacy::as_document(&path, decode(&path, &bytes)?)?;
        Ok(Some((path, document)))
    }
}

/// The nearest project file from `root` up to `top`, the git root.
pub fn project_file(root: &Path, top: Option<&Path>) -> Option<PathBuf> {
    let folders = root.ancestors().take_while(|folder| folder.starts_with(top.unwrap_or(root)));
    folders.map(|folder| folder.join(PROJECT_FILE)).find(|path| path.symlink_metadata().is_ok())
}

pub fn project(path: &Path) -> Result<Layer> {
    let mut layer = document(path)?.map(|document| read(path, &document)).unwrap_or_default();
    layer.folder = path.parent().unwrap_or(path).to_owned();
    for contract in &mut layer.contracts {
        contract.anchor = Some(layer.folder.clone());
    }
    for glob in layer.values.scope.iter().flatten().filter(|glob| scope::reaches_out(glob)) {
        let (file, glob) = (path.display(), clip(glob, 60));
        layer.remarks.push(format!("{file}: scope `{glob}` admits nothing outside that file's folder."));
    }
    Ok(layer)
}

pub fn document(path: &Path) -> Result<Option<DocumentMut>> {
    let Some(bytes) = read_if_present(path, LARGEST_SETTINGS)? else { return Ok(None) };
    let text = decode(path, &bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    text.parse().map(Some).map_err(|error: toml_edit::TomlError| {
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

/// A key as Mixer spells it.
pub(super) fn canonical(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

fn read(path: &Path, document: &DocumentMut) -> Layer {
    let mut reader = Reader { file: path.display().to_string(), layer: Layer::default() };
    for (key, item) in document.iter() {
        reader.setting(key, item);
    }
    reader.layer
}

struct Reader {
    file: String,
    layer: Layer,
}

impl Reader {
    fn setting(&mut self, key: &str, item: &Item) {
        let values = self.layer.values.clone();
        match canonical(key).as_str() {
            name if let Some(switch) = Switch::named(name) => {
                // `edits` and `Edits` can both stand in one file. The stricter counts.
                let position = self.position(key, item, switch).max(values.position(switch).unwrap_or(0));
                self.layer.values = values.with_position(switch, position);
            }
            name if let Some(list) = List::ALL.iter().find(|list| list.name == name) => {
                let items = self.list(key, item, if list.holds_globs { globs(item) } else { strings(item) });
                self.layer.lists.entry(*list).or_default().extend(items);
            }
            "lines" => match count(item).filter(|lines| values.lines.is_none_or(|earlier| earlier == *lines))
            {
                Some(lines) => self.layer.values.lines = Some(lines),
                None => {
                    self.layer.invalid_lines = true;
                    self.invalid(key, item, "one whole number, or \"off\"", "writes ask");
                }
            },
            "scope" => match globs(item).filter(|_| values.scope.is_none()) {
                Some(globs) => self.layer.values.scope = Some(globs),
                None => {
                    self.layer.invalid_scope = true;
                    self.invalid(key, item, "one list of globs, such as [\"src/**\"]", "writes ask");
                }
            },
            "contract" => match tables(item) {
                Some(tables) => tables.into_iter().for_each(|table| self.contract(table)),
                None => self.invalid(key, item, "[[contract]] tables", "it is ignored"),
            },
            _ => {
                let lists = List::ALL.iter().map(|list| list.name).collect();
                self.unknown(key, &[setting_names(), lists, vec!["contract"]].concat())
            }
        }
    }

    fn contract(&mut self, table: &dyn TableLike) {
        let mut contract = Contract { file: self.file.clone(), ..Contract::default() };
        for (name, item) in table.iter() {
            let key = &format!("contract.{name}");
            match canonical(name).as_str() {
                "glob" => contract.glob = item.as_str().unwrap_or_default().trim().to_owned(),
                // `true` asks for the check that the file's name implies, which is made anyway.
                "syntax" if item.is_bool() => {
                    contract.syntax = (item.as_bool() == Some(false)).then_some(Language::Text)
                }
                "syntax" => {
                    contract.syntax = item.as_str().and_then(Language::parse);
                    if contract.syntax.is_none() {
                        self.invalid(
                            key,
                            item,
                            &either(&Language::NAMED.map(|(name, _)| name)),
                            "it is ignored",
                        );
                    }
                }
                "max_lines" => contract.max_lines = self.limit(key, item),
                "max_bytes" => contract.max_bytes = self.limit(key, item),
                "required" => contract.required = self.list(key, item, expressions(item)),
                "forbidden" => contract.forbidden = self.list(key, item, expressions(item)),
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
        let (file, key, value) = (&self.file, clip(key, 40), clip(&value, 60));
        self.layer.problems.push(format!("{file}: {key} = {value} is invalid, so {meanwhile}. Use {fix}."));
    }

    fn unknown(&mut self, key: &str, known: &[&str]) {
        let (file, key) = (&self.file, clip(key, 40));
        self.layer
            .remarks
            .push(format!("{file}: `{key}` is not a setting and has no effect. Use {}.", either(known)));
    }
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
