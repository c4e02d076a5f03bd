//! Printing. A closed pipe is no error, and colour is for terminals only.

use std::io::{IsTerminal, Write};

use serde::Serialize;

use crate::dials::{Role, Switch};
use crate::text::can_steer;

pub fn text(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// For the person, where stdout is for a program.
pub fn remark(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn complain(message: &str) {
    remark(&format!("agent-mixer: {message}"));
}

pub fn json(value: &impl Serialize) {
    text(&as_json(value));
}

pub fn as_json(value: &impl Serialize) -> String {
    let mut json = String::new();
    // JSON itself escapes only the controls below a space.
    for character in serde_json::to_string_pretty(value).unwrap_or_default().chars() {
        if character != '\n' && can_steer(character) {
            json += &format!("\\u{:04x}", u32::from(character));
        } else {
            json.push(character);
        }
    }
    json
}

fn has_colour() -> bool {
    std::io::stdout().is_terminal() && crate::platform::variable("NO_COLOR").is_none()
}

/// The lines of a patch as one text, each with its line break.
pub fn coloured_patch(lines: &[String]) -> String {
    let mut text = String::new();
    let mut is_in_hunk = false;
    let has_colour = has_colour();
    for line in lines {
        // A removed line may itself start with `-- `, so only its place tells it from a heading.
        is_in_hunk = line.starts_with("@@") || is_in_hunk && !line.starts_with("diff ");
        let colour = match line.bytes().next() {
            _ if !is_in_hunk => Some(1),
            Some(b'@') => Some(36),
            Some(b'+') => Some(32),
            Some(b'-') => Some(31),
            _ => None,
        };
        match colour.filter(|_| has_colour) {
            Some(colour) => text += &format!("\x1b[{colour}m{line}\x1b[0m\n"),
            None => text += &format!("{line}\n"),
        }
    }
    text
}

/// Prints a board, with the position of each dial and the warnings picked out.
pub fn board(board: &str) {
    if !has_colour() {
        return text(board);
    }
    for line in board.lines() {
        let is_switch =
            line.split_whitespace().next().and_then(Switch::named).is_some_and(|row| row.role == Role::Dial);
        match line {
            _ if is_switch => text(&line.replacen(']', "]\x1b[0m", 1).replacen(" [", " \x1b[1;32m[", 1)),
            _ if ["  Warning:", "  Held ", "  Strays:"].iter().any(|start| line.starts_with(start)) => {
                text(&format!("\x1b[33m{line}\x1b[0m"))
            }
            _ => text(line),
        }
    }
}
