//! Taking what may be a secret out of a prompt or a command before it is stored.

use super::{listed, words_in_name};

const MOST_KEPT: usize = 200;
/// Masking shortens a text, so more is read than is kept.
const MOST_READ: usize = 4000;
const MASK: &str = "…";
/// A name with one of these words in it stands before a secret, however the two are joined.
const SECRET_NAMES: &str = "apikey auth authorization cookie credential credentials key pass passphrase passwd \
    password pwd secret token";
/// The word after one of these is a secret.
const BEFORE_SECRET: &str = "Bearer bearer";
const HEADER_OPTIONS: &str = "-H --header --proxy-header";

/// The first 200 characters on one line, without assigned values, header values and long random words.
pub fn masked(text: &str) -> String {
    let text: String = text.chars().take(MOST_READ).collect();
    let mut kept = String::new();
    let mut rest = text.as_str();
    while !rest.is_empty() && kept.len() < 4 * MOST_KEPT {
        let length = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
        if length == 0 {
            let mut letters = rest.chars();
            kept.extend(letters.next());
            rest = letters.as_str();
            continue;
        }
        let (word, after) = rest.split_at(length);
        let secret = secret_after(&kept, word, after);
        kept += if is_random(word) { MASK } else { word };
        rest = after;
        if let Some((start, end)) = secret.filter(|(start, end)| start < end) {
            kept += &after[..start];
            kept += MASK;
            rest = &after[end..];
        }
    }
    let words: Vec<&str> = kept.split_whitespace().collect();
    words.join(" ").chars().take(MOST_KEPT).collect()
}

/// Of a command, only the name of its first program.
pub fn program_of(command: &str) -> String {
    let command = masked(command);
    let first = command.split(' ').find(|word| !word.contains('=')).unwrap_or_default();
    let first =
        first.split(|letter| !is_in_word(letter) && !"./\\".contains(letter)).find(|word| !word.is_empty());
    first.unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "_-+".contains(letter)
}

/// Where a secret starts and ends in the text `after` a word.
fn secret_after(before: &str, word: &str, after: &str) -> Option<(usize, usize)> {
    let is_secret_name = words_in_name(word).iter().any(|part| listed(SECRET_NAMES, part));
    let past = |skipped: &[char], from: usize| after.len() - after[from..].trim_start_matches(skipped).len();
    let value_from = |start: usize| Some((start, start + value_length(&after[start..])));

    // A name in JSON is followed by its closing quote.
    let sign = past(&[' ', '"', '\''], 0);
    if after[sign..].starts_with('=') && !after[sign + 1..].starts_with(['=', '>', '~']) {
        let is_constant = word.len() > 1 && !word.contains(char::is_lowercase);
        return match sign {
            0 => value_from(1),
            _ if is_secret_name || is_constant => value_from(past(&[' '], sign + 1)),
            _ => None,
        };
    }
    if after[sign..].starts_with(':') && !after[sign + 1..].starts_with([':', '/']) {
        let option = before.trim_end_matches([' ', '"', '\'', '=']).rsplit(' ').next().unwrap_or_default();
        let is_header = listed(HEADER_OPTIONS, option) || word.starts_with("X-");
        let start = past(&[' '], sign + 1);
        if sign == 0 && (is_header || listed("authorization cookie", &word.to_lowercase())) {
            return Some((
                start,
                after[start..].find(['"', '\'', '\n']).map_or(after.len(), |end| start + end),
            ));
        }
        if before.ends_with("://") {
            // Without an `@` this is a port.
            return after[..value_length(after)].rfind('@').map(|end| (1, end));
        }
        return if is_secret_name || listed("-u --user", option) { value_from(start) } else { None };
    }
    let takes_secret = word.starts_with('-') && is_secret_name || listed(BEFORE_SECRET, word);
    let start = past(&[' '], 0);
    if takes_secret && start > 0 && !after[start..].starts_with('-') { value_from(start) } else { None }
}

/// A value ends at its closing quote, or else with its word.
fn value_length(text: &str) -> usize {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].find(quote).map_or(text.len(), |end| end + 2),
        _ => {
            text.find(|letter: char| letter.is_whitespace() || "\"'`".contains(letter)).unwrap_or(text.len())
        }
    }
}

/// Names are made of words, so their letters seldom change between small, capital and digit.
fn is_random(word: &str) -> bool {
    const SHORTEST: usize = 16;
    let letters: Vec<u8> = word.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let kind = |letter: u8| (letter.is_ascii_digit(), letter.is_ascii_uppercase());
    let is_break = |pair: &&[u8]| {
        kind(pair[0]) != kind(pair[1]) && !(pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase())
    };
    let breaks = letters.windows(2).filter(is_break).count();
    let is_long_mix = |part: &str| {
        part.len() >= 20
            && part.contains(|letter: char| letter.is_ascii_digit())
            && !part.contains(char::is_lowercase)
            || part.len() >= 20 && part.bytes().filter(u8::is_ascii_digit).count() >= 4
    };
    letters.len() >= SHORTEST && 4 * breaks > letters.len() || word.split(['_', '-']).any(is_long_mix)
}

#[test]
fn secrets_go_and_the_rest_stays() {
    let table = [
        ("TOKEN=hunter2 make deploy", "TOKEN=… make deploy"),
        ("export A='two words' B=\"c\"; ls", "export A=… B=…; ls"),
        ("Set DB_URL = hunter2 and x == 2", "Set DB_URL = … and x == 2"),
        ("curl -H 'Api: a b' -H \"Authorization: Bearer x\" h", "curl -H 'Api: …' -H \"Authorization: …\" h"),
        ("psql postgres://me:hunter2@db:5432/a", "psql postgres://me:…@db:5432/a"),
        ("curl -u me:hunter2 http://localhost:80/a?sig=b", "curl -u me:… http://localhost:80/a?sig=…"),
        ("login --password hunter2 --verbose", "login --password … --verbose"),
        (r#"{"apiKey": "hunter2", "a": 1}"#, r#"{"apiKey": …, "a": 1}"#),
        ("use sk-ant-api03-Zx81kQp0LmN7vB2cR5tY and AKIAIOSFODNN7EXAMPLE", "use … and …"),
        ("ghp_abcdefghijklmnopqrstuvwxyz0123456789", "…"),
        (
            "Fix:\n  src/core.py:12 in parseHttp2ResponseHeaders",
            "Fix: src/core.py:12 in parseHttp2ResponseHeaders",
        ),
        ("Rename test_utf8_and_base64_round_trip", "Rename test_utf8_and_base64_round_trip"),
    ];
    for (text, kept) in table {
        assert_eq!(masked(text), kept);
    }
    assert_eq!(masked(&"é ".repeat(5000)).chars().count(), MOST_KEPT);
}
