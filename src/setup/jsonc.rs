//! Edits of JSON with comments that keep every other byte.
//!
//! Each edit is a splice at the parser's ranges, and `remove` takes out exactly what `append` put in.
//! A value is addressed by its keys and array indexes from the root.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseResult, parse_to_ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::harness::hook_entries::{self, JSON_WITH_COMMENTS};
use crate::text::{position, split_bom};

pub struct Document {
    bom: &'static str,
    text: String,
    newline: &'static str,
    /// One level of indentation. `None` in a document that is written on one line.
    indent: Option<String>,
}

/// An object or an array.
struct Container {
    /// Between its brackets.
    inside: Range<usize>,
    items: Vec<Range<usize>>,
}

impl Document {
    /// An error names the line and column.
    pub fn parse(text: &str) -> Result<Document> {
        let (bom, text) = split_bom(text);
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut document = Document { bom, text: text.to_owned(), newline, indent: Some("  ".to_owned()) };
        document.syntax()?;
        if let Ok(Container { inside, items }) = document.container(&[])
            && let Some(first) = items.first()
        {
            let own = document.indentation_at(first.start);
            let indent = if own.is_empty() { "  " } else { own };
            document.indent = text[inside].contains('\n').then(|| indent.to_owned());
        }
        Ok(document)
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.text)
    }

    /// `Null` if there is nothing but whitespace and comments.
    pub fn value(&self) -> Value {
        hook_entries::parse(&self.text).unwrap_or_default()
    }

    pub fn has_bom(&self) -> bool {
        !self.bom.is_empty()
    }

    /// The line of the first comment.
    pub fn first_comment(&self) -> Option<usize> {
        let tokens = self.tokens_in(0..self.text.len()).ok()?;
        let comment =
            tokens.iter().find(|token| matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_)));
        Some(position(self.text.as_bytes(), comment?.start()).0)
    }

    /// Fails if there is a value at `path` that does not open with `bracket`, or if there are two.
    pub fn expect(&self, path: &[&str], bracket: char) -> Result<()> {
        let Some(range) = self.find(path, |node| node.start()..node.end())? else { return Ok(()) };
        if !self.text[range.clone()].starts_with(bracket) {
            let name =
                if path.is_empty() { "the whole file".to_owned() } else { format!("`{}`", path.join(".")) };
            let kind = if bracket == '{' { "an object" } else { "a list" };
            bail!("{}: {name} must be {kind}", self.place(range.start));
        }
        Ok(())
    }

    /// The text of the container at `path`, if it holds nothing but whitespace.
    pub fn if_empty(&self, path: &[&str]) -> Option<&str> {
        let Container { inside, .. } = self.container(path).ok()?;
        self.text[inside.clone()].trim().is_empty().then(|| &self.text[inside.start - 1..inside.end + 1])
    }

    /// Gives a document that has no value an empty object. Returns whether it had none.
    pub fn start(&mut self) -> Result<bool> {
        let blank = self.syntax()?.value.is_none();
        if blank {
            let break_line = !self.text.is_empty() && !self.text.ends_with('\n');
            self.text += &[if break_line { self.newline } else { "" }, "{}", self.newline].concat();
        }
        Ok(blank)
    }

    /// Adds a last item to the container at `path`. `key` is for an object.
    pub fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        let Container { inside, items } = self.container(path)?;
        let held = &self.text[inside.clone()];
        let is_empty = held.trim().is_empty();
        let end = inside.start + held.trim_end().len();
        let outer = self.indentation_at(inside.start);
        let margin = match (items.last(), &self.indent) {
            (Some(last), _) if self.text[inside.start..last.start].contains('\n') => {
                Some(self.indentation_at(last.start).to_owned())
            }
            (_, Some(indent)) if is_empty || self.text[end..inside.end].contains('\n') => {
                Some(format!("{outer}{indent}"))
            }
            _ => None,
        };
        let colon = if margin.is_some() { ": " } else { ":" };
        let name = key.map(|key| format!("{}{colon}", Value::from(key))).unwrap_or_default();
        let lead = margin.as_ref().map(|margin| format!("{}{margin}", self.newline)).unwrap_or_default();
        let item = format!("{lead}{name}{}", self.render(value, margin.as_deref())?);
        if is_empty {
            let closing = margin.map(|_| format!("{}{outer}", self.newline)).unwrap_or_default();
            self.text.replace_range(inside, &(item + &closing));
            return Ok(());
        }
        // After any comment, so that it stays beside the item that it is about.
        self.text.insert_str(end, &item);
        if let Some(last) = items.last() {
            self.text.insert(last.end, ',');
        }
        Ok(())
    }

    pub fn replace(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let range = self.range(path)?;
        let margin = self.text[range.clone()].contains('\n').then(|| self.indentation_at(range.start));
        let text = self.render(value, margin)?;
        self.respell(path, &text)
    }

    /// Puts `text` in place of the value at `path`, as it is.
    pub fn respell(&mut self, path: &[&str], text: &str) -> Result<()> {
        self.text.replace_range(self.range(path)?, text);
        Ok(())
    }

    /// Removes the item at `path` with its comma and the whitespace before it. Comments around it stay.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let value = self.range(path)?;
        let Container { inside, items } = self.container(&path[..path.len().saturating_sub(1)])?;
        let index =
            items.iter().position(|item| item.end == value.end).context("the root cannot be removed")?;
        let item = items[index].clone();
        let gap_before = index.checked_sub(1).map_or(inside.start, |before| items[before].end)..item.start;
        let gap_after = item.end..items.get(index + 1).map_or(inside.end, |next| next.start);
        let before = self.tokens_in(gap_before)?;
        let after = self.tokens_in(gap_after)?;
        let comma = after.iter().chain(&before).find(|token| token.token == Token::Comma).map(Ranged::start);
        // A line comment needs a line break between it and whatever comes next.
        let ends_line = self.text[item.end..].trim_start_matches([' ', '\t', ',']).starts_with(['\r', '\n']);
        let keep_break =
            !ends_line && before.last().is_some_and(|last| matches!(last.token, Token::CommentLine(_)));
        let start = if keep_break { item.start } else { self.text[..item.start].trim_end().len() };
        let mut cuts: Vec<_> =
            comma.map(|comma| comma..comma + 1).into_iter().chain(std::iter::once(start..item.end)).collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        for cut in cuts {
            self.text.replace_range(cut, "");
        }
        Ok(())
    }

    /// On one line, or with a `margin` on many.
    fn render(&self, value: &Value, margin: Option<&str>) -> Result<String> {
        let (Some(margin), Some(indent)) = (margin, &self.indent) else { return Ok(value.to_string()) };
        let mut bytes = Vec::new();
        value.serialize(&mut Serializer::with_formatter(
            &mut bytes,
            PrettyFormatter::with_indent(indent.as_bytes()),
        ))?;
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("{}{margin}", self.newline)))
    }

    fn indentation_at(&self, offset: usize) -> &str {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn place(&self, offset: usize) -> String {
        let (line, column) = position(self.text.as_bytes(), offset);
        format!("line {line}, column {column}")
    }

    fn syntax(&self) -> Result<ParseResult<'_>> {
        let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        parse_to_ast(&self.text, &collect, &JSON_WITH_COMMENTS).map_err(|error| {
            let offset = error.range().start;
            let cause = match self.text.get(offset..).and_then(|rest| rest.chars().next()) {
                Some('“' | '”' | '‘' | '’') => "use straight quotes, not curly ones".to_owned(),
                _ => error.kind().to_string().to_lowercase(),
            };
            anyhow!("{}: {cause}", self.place(offset))
        })
    }

    fn tokens_in(&self, range: Range<usize>) -> Result<Vec<TokenAndRange<'_>>> {
        Ok(self
            .syntax()?
            .tokens
            .into_iter()
            .flatten()
            .filter(|token| range.contains(&token.start()))
            .collect())
    }

    fn find<T>(&self, path: &[&str], take: impl FnOnce(&Node) -> T) -> Result<Option<T>> {
        let root = self.syntax()?.value;
        let mut node = root.as_ref();
        for step in path {
            node = match node {
                Some(Node::Array(array)) => {
                    step.parse().ok().and_then(|index: usize| array.elements.get(index))
                }
                Some(Node::Object(object)) => {
                    let mut named =
                        object.properties.iter().filter(|property| property.name.as_str() == *step);
                    let first = named.next();
                    if let Some(second) = named.next() {
                        bail!("{}: `{step}` is there twice; merge the two", self.place(second.start()));
                    }
                    first.map(|property| &property.value)
                }
                _ => None,
            };
        }
        Ok(node.map(take))
    }

    fn range(&self, path: &[&str]) -> Result<Range<usize>> {
        self.find(path, |node| node.start()..node.end())?
            .with_context(|| format!("`{}` is missing", path.join(".")))
    }

    fn container(&self, path: &[&str]) -> Result<Container> {
        let container = self.find(path, |node| {
            let items = match node {
                Node::Object(object) => {
                    object.properties.iter().map(|item| item.start()..item.end()).collect()
                }
                Node::Array(array) => array.elements.iter().map(|item| item.start()..item.end()).collect(),
                _ => return None,
            };
            Some(Container { inside: node.start() + 1..node.end() - 1, items })
        });
        container?.flatten().with_context(|| format!("`{}` is neither an object nor a list", path.join(".")))
    }
}
