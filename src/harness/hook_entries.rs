//! Mixer's entries in the `hooks` object that Claude Code, Codex, Gemini CLI and Qwen Code all use.

use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::relocates_store;
use crate::text::split_bom;

/// JSON with comments, and none of the parser's other liberties.
pub const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Ends a command whose harness takes no other failure for a block.
pub const OR_BLOCK: &str = " || exit 2";
/// Windows PowerShell has no `||`.
pub const OR_BLOCK_IN_POWERSHELL: &str = "; if (-not $?) { exit 2 }";

pub fn without_or_block(command: &str) -> &str {
    command.trim_end_matches(OR_BLOCK).trim_end_matches(OR_BLOCK_IN_POWERSHELL)
}

/// One handler of ours, and where it stands.
pub struct HookEntry<'a> {
    pub event: &'a str,
    /// The index of its group in the event, and its own in the group.
    pub place: (usize, usize),
    pub matcher: &'a Value,
    pub handler: &'a Value,
}

/// Whether a handler is one that Mixer or the Python original wrote, and not a command of the person's around it.
pub fn is_ours(handler: &Value) -> bool {
    let command = without_or_block(handler["command"].as_str().unwrap_or_default());
    // With `args` there is no shell.
    let words =
        if handler["args"].is_array() { Ok(vec![command.to_owned()]) } else { shell_words::split(command) };
    let is_only_program = match words.as_deref().unwrap_or_default() {
        [_] => true,
        [_, hook, _] => hook == "hook",
        [_, flag, _, _, _] => flag == "-m",
        _ => false,
    };
    is_only_program && runs_mixer(handler)
}

fn runs_mixer(handler: &Value) -> bool {
    let command = without_or_block(handler["command"].as_str().unwrap_or_default());
    let arguments = handler["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let words: Vec<&str> = command.split_whitespace().chain(arguments).collect();
    let names_us = |word: &&str| word.contains("agent-mixer") || word.contains("agent_mixer");
    matches!(&words[..], [program @ .., "hook", harness] if super::named(harness).is_some() && program.iter().any(names_us))
}

pub fn ours(settings: &Value) -> Vec<HookEntry<'_>> {
    entries(settings, is_ours)
}

fn entries(settings: &Value, wanted: fn(&Value) -> bool) -> Vec<HookEntry<'_>> {
    let numbered = |list| Value::as_array(list).into_iter().flatten().enumerate();
    let mut entries = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (group_index, group) in numbered(groups) {
            for (index, handler) in numbered(&group["hooks"]).filter(|(_, handler)| wanted(handler)) {
                entries.push(HookEntry {
                    event,
                    place: (group_index, index),
                    matcher: &group["matcher"],
                    handler,
                });
            }
        }
    }
    entries
}

/// A settings text as JSON. A blank one has no settings.
pub fn parse(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(split_bom(text).1, &JSON_WITH_COMMENTS).ok()
}

/// The same for a harness that ignores the whole file for one comment.
pub(super) fn parse_strictly(text: &str) -> Option<Value> {
    if text.trim().is_empty() { Some(Value::Null) } else { serde_json::from_str(text).ok() }
}

/// The entries that run Mixer, the variables that would move our files, and the values at `pointers` that are set.
pub(super) fn gist(settings: &Value, pointers: &[&str]) -> String {
    let entries = entries(settings, runs_mixer)
        .into_iter()
        .map(|entry| format!("{} {} {}", entry.event, entry.matcher, entry.handler));
    let variables =
        settings["env"].as_object().into_iter().flatten().filter(|(name, _)| relocates_store(name));
    let values =
        pointers.iter().filter_map(|pointer| Some(format!("{pointer} {}", settings.pointer(pointer)?)));
    entries.chain(variables.map(|(name, value)| format!("{name} {value}"))).chain(values).collect()
}
