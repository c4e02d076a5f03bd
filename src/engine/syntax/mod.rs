//! The syntax guard: no file is left broken, or in breach of a contract.

mod contract;
mod parsers;

pub use contract::bad_expressions;

use super::case::Inspection;
use crate::dials::{Contract, Format};
use crate::model::{Certainty, Change, Content};
use crate::text::{clip, decode, position};

pub const LARGEST_CHECKED: usize = 2 << 20;

/// Checks the whole file as it would be. `None` if there is no text to check.
pub fn inspect(change: &Change, contracts: &[&Contract]) -> Option<Inspection> {
    let language = contracts
        .iter()
        .rev()
        .find_map(|contract| contract.syntax)
        .unwrap_or_else(|| parsers::language_of(&change.path));
    let before = match &change.before {
        Content::Text(text) => Some(text.as_slice()),
        _ => None,
    };
    // A file that was already broken in some way may still be edited, and stay broken in that way.
    let anew = |check: &dyn Fn(&[u8]) -> Option<String>, text: &[u8]| {
        let flaw = check(text)?;
        if before.and_then(check).is_some() { None } else { Some(flaw) }
    };
    let flaw = match (&change.after, &change.fragment) {
        (Content::Text(text), _) if change.before != change.after => anew(&oversize, text)
            .or_else(|| anew(&nul_byte, text))
            .or_else(|| {
                if change.certainty == Certainty::Possible {
                    return None;
                }
                anew(&|text| broken(language, text), text)
            })
            .or_else(|| contracts.iter().find_map(|contract| contract::breach(contract, before, text))),
        (Content::Unknown, Some((old, new))) => {
            oversize(new.as_bytes()).or_else(|| nul_byte(new.as_bytes())).or_else(|| {
                contracts
                    .iter()
                    .find_map(|contract| contract::fragment_breach(contract, old.as_bytes(), new.as_bytes()))
            })
        }
        _ => return None,
    };
    Some(Inspection { path: change.path.clone(), flaw })
}

fn oversize(text: &[u8]) -> Option<String> {
    (text.len() > LARGEST_CHECKED).then(|| format!("would be {} bytes long, over the 2 MB cap", text.len()))
}

fn nul_byte(text: &[u8]) -> Option<String> {
    let (line, column) = position(text, text.iter().position(|byte| *byte == 0)?);
    Some(format!("would hold a NUL byte at line {line}, column {column}"))
}

fn broken(language: Format, text: &[u8]) -> Option<String> {
    if text.len() > LARGEST_CHECKED {
        return None;
    }
    let text = &*decode(text);
    let (name, offset, cause) = parsers::first_error(language, text)?;
    let (line, column) = position(text.as_bytes(), offset);
    Some(format!(
        "would not be valid {name} at line {line}, column {column}: {}",
        clip(cause.trim().trim_end_matches('.'), 110)
    ))
}
