//! The string literals that a piece of code uses as paths, in any of the usual scripting languages.
//!
//! This is a scan, not a parse. It serves the secrets guard, which must not take `print(".env")` or
//! `process.env` for a file.

use std::collections::HashMap;

use crate::text::listed;

/// Calls whose first argument is a path.
const OPENS: &str = "open fopen read readlines foreach binread read_file write_file read_csv read_json loadtxt dotenv_values \
    readFile readFileSync writeFile writeFileSync appendFile appendFileSync openSync createReadStream createWriteStream \
    readTextFile writeTextFile file file_get_contents file_put_contents expanduser glob remove unlink unlinkSync";
/// Calls that take only paths, or parts of one.
const TAKES_PATHS: &str = "Path PurePath join joinpath resolve copy copy2 copyfile copytree copyFile copyFileSync move rename renameSync";
/// Calls whose text is a command line.
const RUNS: &str = "system popen run call check_call check_output Popen getoutput exec execSync spawnSync execFileSync terminal";
/// Among the words of such a command line, these show a file's content.
const SHOWS: &str = "cat head tail less more grep rg sed awk base64 xxd od strings cp source";

struct Frame<'a> {
    callee: &'a str,
    argument: usize,
    literals: Vec<String>,
}

pub fn paths(source: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut frames: Vec<Frame> = Vec::new();
    // Literals by the variable that they were assigned to.
    let mut variables: HashMap<&str, String> = HashMap::new();
    let (mut word, mut assigned, mut previous) = ("", "", ' ');
    let mut rest = source;
    while let Some(character) = rest.chars().next() {
        let (mut length, mut literal) = (character.len_utf8(), None);
        match character {
            '"' | '\'' | '`' => {
                let (text, spanned) = string_at(rest, character);
                (length, literal) = (spanned, Some(text.to_owned()));
                if previous == '=' {
                    variables.insert(assigned, text.to_owned());
                }
            }
            '#' => length = rest.find('\n').unwrap_or(rest.len()),
            '(' => frames.push(Frame {
                callee: if previous == 'w' { word } else { "" },
                argument: 0,
                literals: Vec::new(),
            }),
            ')' => found.extend(frames.pop().into_iter().flat_map(leave)),
            ',' => {
                if let Some(frame) = frames.last_mut() {
                    frame.argument += 1;
                }
            }
            '=' => assigned = word,
            _ if character.is_alphanumeric() || character == '_' => {
                length = rest.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(rest.len());
                word = &rest[..length];
                literal = variables.get(word).cloned();
            }
            _ => {}
        }
        match (literal, frames.last_mut()) {
            // pathlib's `home / ".ssh"`, and Perl's `open my $f, "<", ".env"`.
            (Some(text), _)
                if previous == '/'
                    || previous == ','
                        && source[..source.len() - rest.len()]
                            .trim_end_matches([' ', ',', '"', '\''])
                            .ends_with('<') =>
            {
                found.push(text)
            }
            (Some(text), Some(frame)) if frame.argument == 0 || !listed(OPENS, frame.callee) => {
                frame.literals.push(text)
            }
            _ => {}
        }
        if !character.is_whitespace() {
            previous = if character.is_alphanumeric() || character == '_' { 'w' } else { character };
        }
        rest = &rest[length..];
    }
    found
}

/// The paths among the literals of a call that has just closed.
fn leave(frame: Frame) -> Vec<String> {
    let words = || frame.literals.iter().flat_map(|literal| literal.split_whitespace());
    match frame.callee {
        callee if listed(RUNS, callee) && words().any(|word| listed(SHOWS, word)) => {
            words().map(str::to_owned).collect()
        }
        callee if listed(OPENS, callee) || listed(TAKES_PATHS, callee) => {
            let joined = frame.literals.join("/");
            // `f"{root}/.env"` and `root + "/.env"` name a file by its end, and Perl puts a mode in front.
            frame
                .literals
                .iter()
                .map(|literal| literal.trim_start_matches(['<', '>']).to_owned())
                .chain([joined])
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The text of the literal that `source` starts with, and how many bytes it spans.
fn string_at(source: &str, quote: char) -> (&str, usize) {
    let fence = if source.starts_with(&quote.to_string().repeat(3)) { &source[..3] } else { &source[..1] };
    let body = &source[fence.len()..];
    let mut escaped = false;
    for (at, character) in body.char_indices() {
        if !escaped && body[at..].starts_with(fence) {
            return (&body[..at], at + 2 * fence.len());
        }
        // An apostrophe in a comment opens no string that outlasts its line.
        if character == '\n' && fence.len() == 1 && quote != '`' {
            return ("", at + 1);
        }
        escaped = character == '\\' && !escaped;
    }
    ("", source.len())
}
