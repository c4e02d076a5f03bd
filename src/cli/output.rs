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

pub fn patch(lines: &[String]) {
    const COLOURS: [(&str, u8); 6] =
        [("diff ", 1), ("--- ", 1), ("+++ ", 1), ("@@", 36), ("+", 32), ("-", 31)];
    let colours = if has_colour() { &COLOURS[..] } else { &[] };
    for line in lines {
        match colours.iter().find(|(start, _)| line.starts_with(start)) {
            Some((_, colour)) => text(&format!("\x1b[{colour}m{line}\x1b[0m")),
            None => text(line),
        }
    }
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
