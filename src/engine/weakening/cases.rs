//! A file's test cases, told by the table's marks and by indentation. Comments and strings are no code.

use super::frameworks::{Language, is_in_word, starts_with_mark};
use crate::text::wildcard;

pub struct TestCase {
    pub name: String,
    /// The first lines of the groups that hold it, without their marks.
    pub groups: String,
    /// Its annotations and its body, each line trimmed.
    pub lines: Vec<String>,
    /// The line of each assertion, once for each that it makes.
    pub assertions: Vec<String>,
    pub is_skipped: bool,
    /// It runs, and so the others do not.
    pub is_only: bool,
}

/// A line that has code.
struct Line<'a> {
    indent: usize,
    /// Without comments, and with the insides of strings blanked.
    code: &'a str,
    text: &'a str,
}

/// A group, a case or the whole file, by the indexes of its lines.
struct Block {
    /// Its first annotation.
    start: usize,
    opener: usize,
    end: usize,
}

pub fn read(text: &str, language: &Language) -> Vec<TestCase> {
    let first_words = language.cases.split('|').chain(language.annotations.split('|'));
    if !first_words.filter(|mark| !mark.is_empty()).any(|mark| text.contains(mark)) {
        return Vec::new();
    }
    let code = blanked(text, language);
    let mut lines = Vec::new();
    for (code, text) in code.split('\n').zip(text.split('\n')).filter(|(code, _)| !code.trim().is_empty()) {
        let indent = code.len() - code.trim_start().len();
        lines.push(Line { indent, code: code.trim(), text: text.trim() });
    }
    let is_file_skipped = lines.iter().any(|line| line.indent == 0 && is_skipping_call(line, language));

    let mut cases = Vec::new();
    let mut groups: Vec<(Block, bool)> = Vec::new();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        groups.retain(|(group, _)| index < group.end);
        let is_annotated = starts_with_mark(line.code, language.annotations);
        if is_annotated || starts_with_mark(line.code, language.cases) && !is_skipping_call(line, language) {
            let opener =
                (index..lines.len()).find(|at| !is_annotation_of(&lines[*at], line)).unwrap_or(index);
            let block = block_at(&lines, if is_annotated { opener } else { index });
            let marks_only = |block: &Block| starts_with_mark(lines[block.opener].code, language.only);
            let own = &lines[block.start..block.end];
            cases.push(TestCase {
                name: name_in(&lines[block.opener..block.end]),
                groups: groups.iter().map(|(group, _)| name_in(&lines[group.opener..group.end])).collect(),
                lines: own.iter().map(|line| line.text.to_owned()).collect(),
                assertions: own
                    .iter()
                    .flat_map(|line| vec![line.text.to_owned(); assertions(line.code, language)])
                    .collect(),
                is_skipped: is_file_skipped
                    || is_skipped(&lines, &block, language)
                    || groups.iter().any(|(_, is_skipped)| *is_skipped),
                is_only: marks_only(&block) || groups.iter().any(|(group, _)| marks_only(group)),
            });
            index = block.end;
            continue;
        }
        if starts_with_mark(line.code, language.groups) {
            let group = block_at(&lines, index);
            let is_skipped = is_skipped(&lines, &group, language);
            groups.push((group, is_skipped));
        }
        index += 1;
    }
    cases
}

/// Whether a line is an annotation at the depth of `anchor`, or goes on with one.
fn is_annotation_of(line: &Line, anchor: &Line) -> bool {
    let is_whole = line.code.starts_with(['@', '[', '#']) && !line.code.ends_with(['{', '}', ';']);
    line.indent > anchor.indent
        || line.indent == anchor.indent && (is_whole || line.code.starts_with([')', ']']))
}

fn block_at(lines: &[Line], opener: usize) -> Block {
    let first = &lines[opener];
    let above = (0..opener).rev().take_while(|at| is_annotation_of(&lines[*at], first));
    let starts =
        above.filter(|at| lines[*at].indent == first.indent && lines[*at].code.starts_with(['@', '[', '#']));
    let mut start = opener;
    for at in starts {
        // A one-line annotation that deeper lines follow belongs to something else.
        if at + 1 < start && !lines[start - 1].code.ends_with([')', ']']) {
            break;
        }
        start = at;
    }
    let is_inside = |line: &&Line| {
        line.indent > first.indent
            || line.indent == first.indent && line.code.starts_with(['{', ')', ']', '`'])
    };
    Block { start, opener, end: opener + 1 + lines[opener + 1..].iter().take_while(is_inside).count() }
}

fn is_skipped(lines: &[Line], block: &Block, language: &Language) -> bool {
    let depth = lines[block.opener].indent;
    let head = &lines[block.start..=block.opener];
    let body = &lines[block.opener + 1..block.end];
    let statement_depth = body.iter().map(|line| line.indent).filter(|indent| *indent > depth).min();
    let statements: Vec<&Line> = body.iter().filter(|line| Some(line.indent) == statement_depth).collect();
    // A `return` that ends the body cuts nothing off.
    let cuts_off =
        |index: usize| index + 1 < statements.len() || !statements[index].code.starts_with("return");
    head.iter().any(|line| line.indent == depth && starts_with_mark(line.code, language.skips))
        || (0..statements.len()).any(|index| is_skipping_call(statements[index], language) && cuts_off(index))
}

fn is_skipping_call(line: &Line, language: &Language) -> bool {
    starts_with_mark(line.code, language.skipping_calls)
        && !line.code.contains(" if ")
        && !line.code.contains(" unless ")
}

/// The string that a block opens with, or else the word before its parameters.
fn name_in(block: &[Line]) -> String {
    let line = if block[0].code.ends_with('(') && !block[0].code.contains(' ') { block.get(1) } else { None };
    let Line { code, text, .. } = line.unwrap_or(&block[0]);
    let is_declaration = code.split(['(', '"', '\'']).next().is_some_and(|start| start.trim().contains(' '));
    if !is_declaration
        && let Some(start) = text.find(['"', '\'', '`'])
        && let Some(length) = text[start + 1..].rfind(&text[start..=start])
    {
        return text[start + 1..start + 1 + length].to_owned();
    }
    let head = code.split(['(', '<', '{', ':']).next().unwrap_or_default();
    head.split_whitespace().next_back().unwrap_or_default().to_owned()
}

fn assertions(code: &str, language: &Language) -> usize {
    let mut count = 0;
    let mut is_chained = false;
    let mut start = 0;
    for (end, letter) in
        code.char_indices().chain([(code.len(), ' ')]).filter(|(_, letter)| !is_in_word(*letter))
    {
        let word = &code[start..end];
        let is_method = code[..start].ends_with('.');
        let fits = |pattern: &str| match pattern.split_once('.') {
            Some((owner, name)) => wildcard(name, word) && is_method && code[..start - 1].ends_with(owner),
            None => !is_method && wildcard(pattern, word),
        };
        // `assert.equal` is one assertion, and so is `expect(x).to.equal`.
        let is_its_own = !(is_chained && is_method);
        if !word.is_empty() && is_its_own && language.assertions.split('|').any(fits) {
            count += 1;
            is_chained = !is_method;
        }
        start = end + letter.len_utf8();
    }
    count
}

/// The same lines, with spaces for comments and for the insides of strings.
fn blanked(text: &str, language: &Language) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let (length, kept) = hidden_at(rest, language).unwrap_or((letter.len_utf8(), letter.len_utf8()));
        code.push_str(&rest[..kept]);
        code.extend(rest[kept..length].chars().map(|letter| if letter == '\n' { '\n' } else { ' ' }));
        rest = &rest[length..];
    }
    code
}

/// The length of the comment or string that `rest` starts with, and how much of its start stays.
fn hidden_at(rest: &str, language: &Language) -> Option<(usize, usize)> {
    if !rest.starts_with(['/', '#', '"', '\'', '`']) {
        return None;
    }
    if rest.starts_with(language.line_comment) {
        return Some((rest.find('\n').unwrap_or(rest.len()), 0));
    }
    if language.line_comment == "//" && rest.starts_with("/*") {
        return Some((rest.find("*/")? + 2, 0));
    }
    if rest.starts_with("'\"'") && !language.quotes.contains(&"'") {
        return Some((3, 1));
    }
    let quote = language.quotes.iter().find(|quote| rest.starts_with(**quote))?;
    // A quote that its line does not close is in a regular expression or the like, unless such strings span lines.
    let spans_lines = quote.len() > 1 || *quote == "`" || language.quotes.len() == 1;
    let mut letters = rest.char_indices().skip(quote.len());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '\n' if !spans_lines => return None,
            _ if rest[at..].starts_with(quote) => return Some((at + quote.len(), quote.len())),
            _ => {}
        }
    }
    None
}
