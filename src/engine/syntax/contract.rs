//! A contract's rules: sizes, and expressions that must or must not match.

use regex::bytes::{Regex, RegexBuilder};

use crate::dials::Contract;
use crate::text::{clip, position};

/// Matching takes time in proportion to the compiled size, and a cloned project is not trusted.
const LARGEST_COMPILED: usize = 256 << 10;

fn compile(expression: &str) -> Result<Regex, String> {
    let mut builder = RegexBuilder::new(expression);
    builder.multi_line(true).crlf(true).size_limit(LARGEST_COMPILED);
    // Unicode classes such as `\w` compile large. An expression too large with them may fit without.
    builder.build().or_else(|error| builder.unicode(false).build().map_err(|_| error)).map_err(|error| {
        let cause = match &error {
            regex::Error::CompiledTooBig(_) => "it is too large to match quickly".to_owned(),
            _ => {
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
            }
        };
        format!("`{}` is a bad regular expression: {}", clip(expression, 40), clip(&cause, 70))
    })
}

/// One warning for each expression that cannot be used.
pub fn bad_expressions(contract: &Contract) -> Vec<String> {
    let errors = contract
        .required
        .iter()
        .chain(&contract.forbidden)
        .filter_map(|expression| compile(expression).err());
    errors
        .map(|error| {
            format!(
                "{}: in the contract for `{}`, {error}. Mend it.",
                contract.file,
                clip(&contract.glob, 40)
            )
        })
        .collect()
}

fn unusable(error: String) -> Option<String> {
    Some(format!("cannot be checked, since its contract's {error}"))
}

/// A breach that the change makes or worsens.
pub fn breach(contract: &Contract, before: Option<&[u8]>, after: &[u8]) -> Option<String> {
    let over = |key: &str, limit: Option<u64>, measure: fn(&[u8]) -> usize| {
        let limit = limit?;
        let size = measure(after);
        let worse = size as u64 > limit && before.is_none_or(|before| size > measure(before));
        worse.then(|| format!("would break its contract's {key} = {limit}, with {size}"))
    };
    let lacks = |expression: &String| match compile(expression) {
        Err(error) => unusable(error),
        Ok(regex) if regex.is_match(after) || before.is_some_and(|before| !regex.is_match(before)) => None,
        Ok(_) => Some(format!("would lack `{}`, which its contract lists as required", clip(expression, 60))),
    };
    over("max_lines", contract.max_lines, |text| text.split_inclusive(|byte| *byte == b'\n').count())
        .or_else(|| over("max_bytes", contract.max_bytes, <[u8]>::len))
        .or_else(|| forbidden(contract, before.unwrap_or_default(), after, "line"))
        .or_else(|| contract.required.iter().find_map(lacks))
}

/// What can be told from the new text of an edit alone.
pub fn fragment_breach(contract: &Contract, old: &[u8], new: &[u8]) -> Option<String> {
    let limit = contract.max_bytes.filter(|limit| new.len() as u64 > *limit && new.len() > old.len());
    limit
        .map(|limit| format!("would break its contract's max_bytes = {limit}"))
        .or_else(|| forbidden(contract, old, new, "the new text's line"))
}

fn forbidden(contract: &Contract, before: &[u8], after: &[u8], line_of: &str) -> Option<String> {
    contract.forbidden.iter().find_map(|expression| match compile(expression) {
        Err(error) => unusable(error),
        Ok(regex) => {
            // Counting is bounded, since each search for the next match may scan to the end.
            const MOST_COUNTED: usize = 100;
            let known = regex.find_iter(before).take(MOST_COUNTED).count();
            if known == MOST_COUNTED {
                return None;
            }
            let found = regex.find_iter(after).nth(known)?;
            let (line, column) = position(after, found.start());
            Some(format!(
                "would hold `{}`, forbidden by its contract, at {line_of} {line}, column {column}",
                clip(expression, 60)
            ))
        }
    })
}
