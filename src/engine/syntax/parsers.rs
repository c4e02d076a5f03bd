//! The real parsers behind the syntax guard, and which file gets which.

use std::path::Path;

use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::IgnoredAny;

use crate::dials::Format;
use crate::text::{listed, wildcard};

/// Files that their tools read as JSON with comments and trailing commas.
const WITH_COMMENTS: &str = "*.jsonc *.code-workspace *.code-snippets tsconfig*.json *.tsconfig.json jsconfig*.json \
    .eslintrc.json .babelrc.json babel.config.json devcontainer.json .devcontainer.json deno.json tslint.json tsdoc.json \
    typedoc.json api-extractor.json language-configuration.json *color-theme.json turbo.json nx.json rush.json biome.json \
    pyrightconfig.json cspell.json .oxlintrc.json .markdownlint.json wrangler.json appsettings*.json launchsettings.json";
const FOLDERS_WITH_COMMENTS: &str = ".vscode .devcontainer .zed .gemini tsconfig tsconfigs";
/// Prefix operators in a row. CPython gives up near here too.
const DEEPEST: usize = 6000;
/// CPython's own limit.
const DEEPEST_PYTHON_BRACKETS: usize = 200;

pub fn language_of(path: &Path) -> Format {
    let lowered = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().to_lowercase();
    let name = lowered(path.file_name());
    let folder = lowered(path.parent().and_then(Path::file_name));
    match lowered(path.extension()).as_str() {
        _ if WITH_COMMENTS.split_ascii_whitespace().any(|pattern| wildcard(pattern, &name)) => {
            Format::JsonWithComments
        }
        "json" if listed(FOLDERS_WITH_COMMENTS, &folder) => Format::JsonWithComments,
        "json" | "ipynb" | "webmanifest" => Format::Json,
        "toml" => Format::Toml,
        "py" | "pyi" | "pyw" => Format::Python,
        _ => Format::Text,
    }
}

/// The language's name, and the byte offset and cause of the first error.
pub fn first_error(language: Format, text: &str) -> Option<(&'static str, usize, String)> {
    let (name, error) = match language {
        // `touch` makes an empty file, to be filled next.
        _ if text.is_empty() => return None,
        Format::Text => return None,
        Format::Json => ("JSON", json(text)),
        Format::JsonWithComments => ("JSON with comments", json_with_comments(text)),
        Format::Toml => ("TOML", toml(text)),
        Format::Python => ("Python", python(text)),
    };
    error.map(|(offset, cause)| (name, offset, cause))
}

/// Skipping a value needs no recursion, so no depth is too much for this one.
fn json(text: &str) -> Option<(usize, String)> {
    let skipped = serde_json::from_str::<IgnoredAny>(text).err()?;
    // Building the value finds the same error, and names it better.
    let built = serde_json::from_str::<serde_json::Value>(text).err();
    let error = built
        .filter(|built| built.line() == skipped.line() && built.column().abs_diff(skipped.column()) < 2)
        .unwrap_or(skipped);
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let cause = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
    Some((line_start + error.column().saturating_sub(1), cause))
}

fn json_with_comments(text: &str) -> Option<(usize, String)> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let error = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).err()?;
    Some((error.range().start, error.kind().to_string()))
}

fn toml(text: &str) -> Option<(usize, String)> {
    let error = toml_edit::Document::parse(text).err()?;
    Some((error.span().map_or(0, |span| span.start), error.message().to_owned()))
}

fn python(text: &str) -> Option<(usize, String)> {
    if is_too_deep(text) {
        // The lexer tells no offsets, so look for the shortest start of the text that is too deep.
        let mut fine = 0;
        let mut deep = text.len();
        while deep - fine > 1 {
            let middle = fine.midpoint(deep);
            *(if is_too_deep(&text[..text.floor_char_boundary(middle)]) { &mut deep } else { &mut fine }) =
                middle;
        }
        return Some((fine, "it is nested too deeply".to_owned()));
    }
    let parsed = ruff_python_parser::parse_unchecked(text, ruff_python_parser::Mode::Module.into());
    let error =
        parsed.errors().first().map(|error| (error.location.start().to_usize(), error.error.to_string()));
    // Dropping a tree recurses as deep as the tree is, and a long chain of `+` is a deep tree.
    std::mem::forget(parsed);
    error
}

/// Goes by tokens, so that brackets in strings and comments do not count.
fn is_too_deep(text: &str) -> bool {
    use ruff_python_ast::token::TokenKind::*;
    let mut lexer = ruff_python_parser::lexer::lex(text, ruff_python_parser::Mode::Module);
    let mut brackets = 0_usize;
    let mut prefixes = 0;
    loop {
        match lexer.next_token() {
            EndOfFile => return false,
            Lpar | Lsqb | Lbrace => brackets += 1,
            Rpar | Rsqb | Rbrace => brackets = brackets.saturating_sub(1),
            Minus | Plus | Tilde | Not | Await | Star => prefixes += 1,
            _ => prefixes = 0,
        }
        if brackets > DEEPEST_PYTHON_BRACKETS || prefixes > DEEPEST {
            return true;
        }
    }
}
