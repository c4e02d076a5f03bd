//! Keeping text whole on a screen that renders Markdown.

use crate::model::Reply;

/// A command's answer, for a screen that renders only inline Markdown.
pub fn shielded_answer(reply: &Reply) -> Option<String> {
    let answer = shielded(reply.answer.as_ref()?);
    let lines: Vec<String> = reply.listing.iter().map(|line| code_span(line)).chain([answer]).collect();
    Some(lines.join("\n"))
}

/// A code block, for a screen that renders all of Markdown.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}", text.trim_end())
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}

/// Keeps a whole line from being read as Markdown, which a fence does not.
fn code_span(line: &str) -> String {
    let longest_run = longest_run_of_backticks(line);
    let fence = "`".repeat(longest_run + 1);
    let gap = if line.ends_with('`') { " " } else { "" };
    format!("{fence}{line}{gap}{fence}")
}

/// Inline Markdown would eat the stars of a glob. Backticks keep them.
pub fn shielded(text: &str) -> String {
    let mut in_code = false;
    let shield = |word: &str| {
        let was_in_code = in_code;
        in_code ^= word.matches('`').count() % 2 == 1;
        let bare =
            word.trim_end_matches(|character: char| character.is_whitespace() || ",;:".contains(character));
        let at_risk = bare.contains('*') || bare.contains("__") || bare.starts_with('_');
        if at_risk && !was_in_code && !word.contains('`') {
            format!("`{bare}`{}", &word[bare.len()..])
        } else {
            word.to_owned()
        }
    };
    text.split_inclusive(char::is_whitespace).map(shield).collect()
}
