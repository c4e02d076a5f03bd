//! Cutting PowerShell into commands and words, and spelling a word as bash would.

pub struct PipelinePart<'a> {
    /// With quotes and brackets still on.
    pub words: Vec<&'a str>,
    pub is_piped_to: bool,
}

/// `None` if a quote or a bracket is not closed.
pub fn statements(mut rest: &str) -> Option<Vec<PipelinePart<'_>>> {
    // PowerShell takes curly quotes for quotes, and ends a line at a lone carriage return.
    if rest.contains(['\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}', '\u{201c}', '\u{201d}', '\u{201e}'])
        || rest.contains("<#")
    {
        return None;
    }
    let mut all = vec![PipelinePart { words: Vec::new(), is_piped_to: false }];
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '&' if rest.starts_with("&&") => 2,
            _ if ";|".contains(first) || first.is_whitespace() => first.len_utf8(),
            _ => word_length(rest)?,
        };
        let (word, after) = rest.split_at(length);
        match word {
            "\n" | "\r" if all.last()?.words.is_empty() => {}
            ";" | "|" | "\n" | "\r" | "&&" => {
                all.push(PipelinePart { words: Vec::new(), is_piped_to: word == "|" })
            }
            _ if first == '#' || first.is_whitespace() => {}
            _ => match word.split_once('=').filter(|(name, _)| bash_variable(name).is_some()) {
                Some((name, value)) => all
                    .last_mut()?
                    .words
                    .extend([name, "=", value].into_iter().filter(|word| !word.is_empty())),
                None => all.last_mut()?.words.push(word),
            },
        }
        rest = after;
    }
    all.retain(|statement| !statement.words.is_empty());
    Some(all)
}

fn word_length(text: &str) -> Option<usize> {
    let mut length = 0;
    while let Some(next) = text[length..].chars().next() {
        // `%{ … }` is a command and its block.
        let starts_block = next == '{' && length > 0 && !text[..length].contains(['$', '@', ')']);
        if next.is_whitespace() || ";|".contains(next) || starts_block {
            break;
        }
        length += piece_length(&text[length..])?;
    }
    Some(length)
}

/// The length of the quote or bracket that a text starts with, or else of its first character.
pub fn piece_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    for (at, letter) in text.char_indices() {
        match (letter, quote) {
            _ if is_escaped => is_escaped = false,
            ('`', None | Some('"')) => is_escaped = true,
            (_, Some(open)) if letter == open => quote = None,
            (_, Some(_)) => {}
            ('\'' | '"', None) => quote = Some(letter),
            ('(' | '[' | '{', None) => depth += 1,
            (')' | ']' | '}', None) => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 && quote.is_none() && !is_escaped {
            return Some(at + letter.len_utf8());
        }
    }
    None
}

/// `$Name` is `ps_name`, and `$env:NAME` is `NAME`.
pub fn bash_variable(word: &str) -> Option<String> {
    let name = word.strip_prefix('$')?.to_lowercase();
    let bare = name.strip_prefix("env:").unwrap_or(&name);
    let is_name = bare.starts_with(|first: char| !first.is_ascii_digit())
        && bare.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    // This one gives parameters to every later cmdlet.
    (is_name && bare != "psdefaultparametervalues")
        .then(|| if bare.len() < name.len() { bare.to_uppercase() } else { format!("ps_{bare}") })
}

/// A word as bash would quote it. `None` if it may run or expand something.
pub fn literal(word: &str) -> Option<String> {
    // `--glob='a|b'`
    if let Some((option, value)) = word
        .split_once('=')
        .filter(|(option, value)| option.starts_with('-') && value.starts_with(['\'', '"']))
    {
        return Some(format!("{}={}", literal(option)?, literal(value)?));
    }
    let is_one_quote = piece_length(word) == Some(word.len());
    let text = match word.chars().next()? {
        '\'' if is_one_quote => &word[1..word.len() - 1],
        '"' if is_one_quote && !word.contains(['$', '`']) => &word[1..word.len() - 1],
        _ if word.contains(['$', '`', '(', ')', '{', '&', '"', '\'', '>', '<']) || word.starts_with('@') => {
            return None;
        }
        _ => word,
    };
    // Wildcards stay bare, so that they are expanded.
    let quoted = |part: &str| {
        if part.is_empty() && !text.is_empty() {
            String::new()
        } else {
            shell_words::quote(part).into_owned()
        }
    };
    Some(text.replace('\\', "/").split('*').map(quoted).collect::<Vec<_>>().join("*"))
}
