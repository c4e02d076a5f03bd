//! Block-style YAML as lines: enough of it to find a key, and to add or remove a line below it.
//!
//! `uninstall` has to give back the same bytes. `yaml-edit` 0.3 does not: it leaves `{}` or `[]` where
//! nothing or `null` stood, and respaces a list in brackets.

use std::ops::Range;

use crate::text::split_bom;

/// Marks a key that the installer made, so that it goes again with its last item.
pub const ADDED: &str = " # added by agent-mixer";
/// Goes before an empty value that had to make way, so that it can come back.
const DISPLACED: &str = " # before agent-mixer:";

pub struct YamlLines {
    bom: &'static str,
    /// Split at `\n`, so a line may end in `\r`, and the last is empty if the text ends with a newline.
    pub lines: Vec<String>,
    is_crlf: bool,
}

pub struct FlowList {
    /// The line and column of its `[`.
    pub opening: (usize, usize),
    pub is_empty: bool,
}

impl YamlLines {
    pub fn new(text: &str) -> Self {
        let (bom, text) = split_bom(text);
        YamlLines {
            bom,
            lines: text.split('\n').map(str::to_owned).collect(),
            is_crlf: text.contains("\r\n"),
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.lines.join("\n"))
    }

    /// Where a new top-level key goes: last, but before a `...` that closes the document.
    pub fn end(&self) -> usize {
        let closing = self.lines.iter().position(|line| code(line) == "...");
        closing.unwrap_or(self.lines.len() - usize::from(self.lines.last().is_some_and(String::is_empty)))
    }

    fn filled(&self, lines: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        lines.map(|line| (line, code(&self.lines[line]))).filter(|(_, code)| !code.is_empty())
    }

    /// The line of this key, among the outermost ones in `lines`.
    pub fn key(&self, lines: Range<usize>, name: &str) -> Option<usize> {
        let depth = self.filled(lines.clone()).map(|(_, code)| indent(code).len()).min()?;
        let is_it = |code: &str| {
            indent(code).len() == depth
                && code.split_once(':').is_some_and(|(key, _)| unquoted(key.trim()) == name)
        };
        self.filled(lines).find(|(_, code)| is_it(code)).map(|(line, _)| line)
    }

    /// The lines below a key that belong to it. A list's dashes may stand as far out as the key.
    pub fn body(&self, key: usize) -> Range<usize> {
        let depth = indent(&self.lines[key]).len();
        let belongs = |code: &str| {
            indent(code).len() > depth
                || indent(code).len() == depth
                    && (code[depth..].starts_with("- ") || code[depth..].starts_with(']'))
        };
        let last = self.filled(key + 1..self.lines.len()).take_while(|(_, code)| belongs(code)).last();
        key + 1..last.map_or(key, |(line, _)| line) + 1
    }

    pub fn inner_indent(&self, key: usize) -> String {
        match self.filled(self.body(key)).next() {
            Some((_, first)) => indent(first).to_owned(),
            None => format!("{}  ", indent(&self.lines[key])),
        }
    }

    pub fn flow_list(&self, key: usize) -> Option<FlowList> {
        let whole: String = self.filled(key..self.body(key).end).map(|(_, code)| code).collect();
        let items = whole.split_once(':')?.1.trim_start().strip_prefix('[')?;
        let opening =
            self.filled(key..self.body(key).end).find_map(|(line, code)| Some((line, code.find('[')?)))?;
        Some(FlowList { opening, is_empty: items.trim_start().starts_with(']') })
    }

    /// Turns an empty value beside a key into a comment, so that lines can go below the key.
    pub fn make_way(&mut self, key: usize) {
        if let Some((name, value)) = code(&self.lines[key]).split_once(':')
            && ["{}", "~", "null", "Null", "NULL"].contains(&value.trim())
        {
            let after_colon = name.len() + 1;
            self.lines[key].insert_str(after_colon, DISPLACED);
        }
    }

    /// Takes back what the installer did to a key, once nothing stands below it.
    pub fn give_back(&mut self, key: usize) {
        if !self.body(key).is_empty() {
            return;
        }
        match self.lines[key].trim_end().ends_with(&format!(":{ADDED}")) {
            true => self.delete(key),
            false => self.lines[key] = self.lines[key].replacen(DISPLACED, "", 1),
        }
    }

    pub fn insert(&mut self, line: usize, text: &str) -> usize {
        self.lines.insert(line, text.to_owned());
        // The last line has no ending, so a new last line gives one to the line before it.
        if self.is_crlf {
            let ended = line.min(self.lines.len() - 2);
            self.lines[ended].push('\r');
        }
        line
    }

    pub fn delete(&mut self, line: usize) {
        self.lines.remove(line);
        if line == self.lines.len()
            && let Some(last) = self.lines.last_mut()
        {
            last.truncate(last.trim_end_matches('\r').len());
        }
    }
}

pub fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

/// A line without its comment and the space before that.
pub fn code(line: &str) -> &str {
    let starts_comment = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(line.len())].trim_end()
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}
