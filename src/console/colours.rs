//! Syntax colours. The grammars are unpacked on first use, so a hook never pays for them.

use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::text::listed;

/// One line's stretches: where each ends, in UTF-16 units, and its kind. Plain text has an empty kind.
pub type Coloured = Vec<(usize, &'static str)>;

/// The lines that are not reached by then stay plain.
const PATIENCE: Duration = Duration::from_secs(3);
/// A grammar can take very long over one minified line.
const WIDEST_LINE: usize = 500;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

/// Extensions that have no grammar, and the extension of one that is close enough.
const STAND_INS: [(&str, &str); 5] = [
    ("ts tsx mts cts jsx mjs cjs", "js"),
    ("kt kts swift dart", "java"),
    ("toml ini cfg", "properties"),
    ("scss less", "css"),
    ("vue svelte", "html"),
];

/// The first row that fits a scope gives its kind, and the innermost scope that has one decides.
const KINDS: [(&str, &str); 9] = [
    ("comment punctuation.definition.comment", "comment"),
    ("string punctuation.definition.string markup.raw", "string"),
    ("constant support.constant variable.language", "constant"),
    ("keyword.operator.logical.python keyword.operator.word", "keyword"),
    ("keyword.operator", ""),
    ("keyword storage markup.heading", "keyword"),
    ("entity.name.function variable.function support.function support.macro variable.annotation", "function"),
    ("entity support.type support.class", "type"),
    ("meta.interpolation meta.template.expression", ""),
];

static SCOPES: LazyLock<Vec<(Scope, &'static str)>> = LazyLock::new(|| {
    let scopes = |(names, kind): &(&'static str, &'static str)| {
        let kind = *kind;
        names.split(' ').filter_map(move |name| Some((Scope::new(name).ok()?, kind)))
    };
    KINDS.iter().flat_map(scopes).collect()
});

fn grammar_of(path: &Path, first_line: &str) -> Option<&'static SyntaxReference> {
    let ending = path.extension().or(path.file_name())?.to_string_lossy().into_owned();
    let stand_in = STAND_INS.iter().find(|(endings, _)| listed(endings, &ending));
    let ending = stand_in.map_or(ending.as_str(), |(_, other)| other);
    GRAMMARS.find_syntax_by_extension(ending).or_else(|| GRAMMARS.find_syntax_by_first_line(first_line))
}

pub fn of(path: &Path, lines: &[String]) -> Vec<Coloured> {
    let Some(grammar) = lines.first().and_then(|first| grammar_of(path, first)) else { return Vec::new() };
    let deadline = Instant::now() + PATIENCE;
    let mut state = ParseState::new(grammar);
    let mut stack = ScopeStack::new();
    let colour = |line: &String| {
        let mut stretches = Coloured::new();
        if line.len() > WIDEST_LINE {
            return Some(stretches);
        }
        let operations = state.parse_line(line, &GRAMMARS).ok()?;
        let mut end = 0;
        for (text, operation) in ScopeRegionIterator::new(&operations, line) {
            stack.apply(operation).ok()?;
            end += text.encode_utf16().count();
            let kind = kind_of(&stack);
            match stretches.last_mut() {
                _ if text.is_empty() => {}
                Some(last) if last.1 == kind => last.0 = end,
                _ => stretches.push((end, kind)),
            }
        }
        Some(stretches)
    };
    lines.iter().take_while(|_| Instant::now() < deadline).map_while(colour).collect()
}

fn kind_of(stack: &ScopeStack) -> &'static str {
    let kind =
        |scope: &Scope| SCOPES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, kind)| *kind);
    stack.as_slice().iter().rev().find_map(kind).unwrap_or_default()
}
