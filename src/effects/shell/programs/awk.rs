//! awk. Its program is scanned for what reaches outside: `system`, pipes and redirects.

use super::{Invocation, LONGEST_PROGRAM, Operands, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream};
use crate::text::listed;

pub const AWK: Program = Program {
    names: "awk gawk mawk nawk",
    valued: "-F -v -e --source -i --include --field-separator --assign -f --file -W -l -E",
    risky: "-f --file -E --exec -l --load -W -o --pretty-print -p --profile -d --dump-variables -D --debug",
    operands: Operands::ScriptThenFiles("-e --source -f --file"),
    leading: true,
    run: awk,
    ..ROW
};

#[derive(PartialEq)]
enum AwkToken<'a> {
    Word(&'a str),
    Text(&'a str),
    Regex,
    Sign(char),
}

fn awk(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    for library in parsed.values("-i --include") {
        match library.text.as_str() {
            "inplace" => {
                for file in call.files.iter().filter(|file| !file.text.contains('=')) {
                    shell.write_unknown("awk -i inplace", file);
                }
            }
            _ => shell.opaque("awk -i"),
        }
    }
    let mut programs: Vec<&Arg> = parsed.values("-e --source").collect();
    if call.files.len() < parsed.operands.len() {
        programs.extend(parsed.operands.first());
    }
    for program in &programs {
        match tokens(&program.text) {
            Some(tokens) if program.shape <= Shape::Digits => follow(shell, &tokens, program),
            _ => shell.opaque("awk with a program that cannot be read"),
        }
    }
    let prints_number = matches!(&programs[..], [only] if prints_line_numbers(&only.text));
    let cuts_number = shell.skip_input() == Shape::Numbered
        && parsed.value("-F").is_some_and(|separator| separator.text == ":")
        && matches!(&parsed.operands[..], [only] if only.text.replace(' ', "") == "{print$1}");
    Ran::printing(Stream::Unknown(if prints_number || cuts_number { Shape::Digits } else { Shape::Any }))
}

/// `/pattern/ { print NR }`, with or without an `exit`.
fn prints_line_numbers(program: &str) -> bool {
    let program = program.replace(' ', "");
    let action = program.split_once('{').map_or("", |(_, action)| action);
    listed("printNR} printFNR} printNR;exit} printFNR;exit}", action)
}

fn follow(shell: &mut Shell, tokens: &[AwkToken], program: &Arg) {
    // In a print statement, outside brackets, `>` is a redirect. Anywhere else it compares.
    let (mut printing, mut depth) = (false, 0_usize);
    for (index, token) in tokens.iter().enumerate() {
        let (previous, rest) = (index.checked_sub(1).map(|index| &tokens[index]), &tokens[index + 1..]);
        match token {
            AwkToken::Word("print" | "printf") => (printing, depth) = (true, 0),
            AwkToken::Word("system") | AwkToken::Sign('@') => shell.opaque("awk's system()"),
            AwkToken::Word("getline") => {
                if let [AwkToken::Sign('<'), AwkToken::Text(file), ..]
                | [_, AwkToken::Sign('<'), AwkToken::Text(file), ..] = rest
                {
                    shell.open(&Arg::exact(*file));
                }
            }
            AwkToken::Sign('(' | '[') => depth += 1,
            AwkToken::Sign(')' | ']') => depth = depth.saturating_sub(1),
            AwkToken::Sign('\n')
                if depth > 0 || matches!(previous, Some(AwkToken::Sign(',' | '&' | '|' | '?' | ':'))) => {}
            AwkToken::Sign(';' | '\n' | '}') => printing = false,
            AwkToken::Sign('|') if previous != Some(token) && rest.first() != Some(token) => {
                shell.opaque("a pipe in awk")
            }
            AwkToken::Sign('>') if printing && depth == 0 && rest.first() != Some(token) => match rest {
                [AwkToken::Text(file)] | [AwkToken::Text(file), AwkToken::Sign(';' | '\n' | '}'), ..]
                    if !file.contains('\\') =>
                {
                    shell.write_unknown("awk", &program.part(file))
                }
                _ => shell.blind("a redirect in awk"),
            },
            _ => {}
        }
    }
}

/// `None` if it is too long, or a string or a regular expression is not closed.
fn tokens(program: &str) -> Option<Vec<AwkToken<'_>>> {
    if program.len() > LONGEST_PROGRAM {
        return None;
    }
    let (mut tokens, mut rest) = (Vec::new(), program);
    while let Some(first) = rest.chars().next() {
        // After a value `/` divides. Anywhere else it starts a regular expression.
        let after_value = match tokens.as_slice() {
            [.., AwkToken::Word(word)] => !listed("print printf return in else do case", word),
            [.., AwkToken::Text(_) | AwkToken::Regex | AwkToken::Sign(')' | ']')]
            | [.., AwkToken::Sign('+'), AwkToken::Sign('+')]
            | [.., AwkToken::Sign('-'), AwkToken::Sign('-')] => true,
            _ => false,
        };
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '.';
        let (token, length) = match first {
            '"' => closing(&rest[1..], '"').map(|end| (Some(AwkToken::Text(&rest[1..=end])), end + 2))?,
            '/' if !after_value => (Some(AwkToken::Regex), closing(&rest[1..], '/')? + 2),
            '#' => (None, rest.find('\n').unwrap_or(rest.len())),
            '\\' if rest.starts_with("\\\n") => (None, 2),
            ' ' | '\t' | '\r' => (None, 1),
            // A number ends where its digits do: `1system("x")` is two tokens.
            '0'..='9' | '.' => (
                Some(AwkToken::Word("0")),
                rest.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(rest.len()),
            ),
            _ if is_word(first) => {
                let word = rest.split(|letter| !is_word(letter) || letter == '.').next()?;
                (Some(AwkToken::Word(word)), word.len())
            }
            sign => (Some(AwkToken::Sign(sign)), sign.len_utf8()),
        };
        tokens.extend(token);
        rest = &rest[length..];
    }
    Some(tokens)
}

/// In a regular expression, a `/` inside `[…]` does not close it.
fn closing(text: &str, end: char) -> Option<usize> {
    let (mut escaped, mut in_class) = (false, false);
    text.find(|letter: char| {
        let closes = letter == end && !escaped && !in_class;
        in_class = end == '/' && if escaped { in_class } else { letter == '[' || in_class && letter != ']' };
        escaped = letter == '\\' && !escaped;
        closes
    })
}
