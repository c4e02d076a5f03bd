//! PowerShell, as far as plain pipelines go. Each command is put in bash's terms and read as that.
//!
//! There is no parser here, so anything but words, quotes, pipes and redirects is opaque.

use anyhow::Result;

use super::{Place, shell};
use crate::dials::Dials;
use crate::model::Effects;
use crate::text::listed;

/// Cmdlets and aliases that only look, besides `Get-*` and `Format-*`.
const LOOKS: &str = "select-object sort-object group-object measure-object compare-object where-object foreach-object test-path resolve-path \
    split-path join-path out-string out-null out-host write-output write-host convertto-json convertfrom-json convertto-csv convertfrom-csv \
    select sort group measure compare where ? % foreach dir gci ls gi gl pwd gcm ft fl echo write";
/// Cmdlets by the bash command that has the same effect on their paths, and how many operands are paths.
const LIKE: [(&str, &str, usize); 9] = [
    ("get-content gc cat type import-csv", "cat", 1),
    ("select-string sls", "grep", 2),
    ("set-location sl cd chdir", "cd", 1),
    ("set-content sc add-content ac out-file clear-content export-csv tee-object tee", "sponge", 1),
    ("new-item ni", "touch", 1),
    ("mkdir md", "mkdir -p", 1),
    ("remove-item ri rm del erase rd rmdir", "rm -rf", 1),
    ("copy-item cpi cp copy", "cp -r", 2),
    ("move-item mi mv move", "mv", 2),
];
const PATH_PARAMETERS: &str = "-path -literalpath -filepath -destination -pattern";
const OTHER_VALUED: &str = "-value -encoding -itemtype -type -name -filter -include -exclude -totalcount -tail -head -first -context -inputobject -erroraction -ea";

pub fn read(command: &str, place: Place, dials: &Dials) -> Result<Effects> {
    let opaque = || "PowerShell".to_owned();
    let in_bash = statements(command).map_or_else(opaque, |all| {
        all.iter().map(|words| translate(words).unwrap_or_else(opaque)).collect::<Vec<_>>().join("\n")
    });
    shell::read(&in_bash, place, dials)
}

/// The words of each command, with quotes still on. `None` if a quote or a block is not closed.
fn statements(mut rest: &str) -> Option<Vec<Vec<&str>>> {
    let mut all = vec![Vec::new()];
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\'' | '"' => rest[1..].find(first)? + 2,
            '{' => rest.find('}')? + 1,
            '&' if rest.starts_with("&&") => 2,
            _ if ";|\n".contains(first) || first.is_whitespace() => first.len_utf8(),
            _ => rest.find(|next: char| next.is_whitespace() || ";|{".contains(next)).unwrap_or(rest.len()),
        };
        let (word, after) = rest.split_at(length);
        match word {
            ";" | "|" | "\n" | "&&" => all.push(Vec::new()),
            _ if first == '#' || first.is_whitespace() => {}
            _ => all.last_mut()?.push(word),
        }
        rest = after;
    }
    all.retain(|words| !words.is_empty());
    Some(all)
}

/// A word as bash would quote it. `None` if it may run or expand something.
fn literal(word: &str) -> Option<String> {
    let text = match word.chars().next()? {
        '\'' => word[1..].strip_suffix('\'')?,
        '"' if !word.contains(['$', '`']) => word[1..].strip_suffix('"')?,
        _ if word.contains(['$', '`', '(', ')', '{', '&', '"', '\'', '>', '<']) || word.starts_with('@') => {
            return None;
        }
        _ => word,
    };
    // Wildcards stay bare, so that they are expanded.
    Some(
        text.replace('\\', "/")
            .split('*')
            .map(|part| if part.is_empty() { String::new() } else { shell_words::quote(part).into_owned() })
            .collect::<Vec<_>>()
            .join("*"),
    )
}

/// A filter such as `{ $_.Length -gt 10 }`: properties, operators and literals, and no call.
fn is_plain_block(word: &str) -> bool {
    let is_plain = |token: &str| {
        token.starts_with(['$', '-', '\'', '"']) || token.starts_with(|first: char| first.is_ascii_digit())
    };
    word.strip_prefix('{').and_then(|block| block.strip_suffix('}')).is_some_and(|block| {
        !block.contains(['(', '=', ';', '|', '&', '>', '`', '\n']) && block.split_whitespace().all(is_plain)
    })
}

fn translate(words: &[&str]) -> Option<String> {
    let (mut arguments, mut redirects, mut words) = (Vec::new(), String::new(), words.iter().copied());
    let name = words.find(|word| *word != "&")?;
    while let Some(word) = words.next() {
        match word
            .trim_start_matches(['1', '2', '*'])
            .strip_prefix('>')
            .map(|target| target.trim_start_matches('>'))
        {
            Some(target) => match if target.is_empty() { words.next()? } else { target } {
                "$null" | "&1" => {}
                file => redirects += &format!("; sponge {}", literal(file)?),
            },
            None => arguments.push(word),
        }
    }
    let cmdlet = name.to_lowercase();
    let is_harmless = |word: &&str| {
        is_plain_block(word)
            || literal(word).is_some()
            || word.starts_with('$')
                && word[1..].chars().all(|letter| letter.is_alphanumeric() || "_:.".contains(letter))
    };
    let command = match LIKE.iter().find(|(names, _, _)| listed(names, &cmdlet)) {
        Some((_, like, count)) => {
            let makes_folder =
                arguments.iter().any(|word| word.eq_ignore_ascii_case("directory")) && *like == "touch";
            format!(
                "{} {}",
                if makes_folder { "mkdir -p" } else { like },
                paths(&arguments, *count)?.join(" ")
            )
        }
        None if cmdlet.starts_with("get-")
            || cmdlet.starts_with("format-") && cmdlet != "format-volume"
            || listed(LOOKS, &cmdlet) =>
        {
            // `ForEach-Object Delete` calls a method by name.
            let calls = listed("foreach-object foreach %", &cmdlet)
                && !arguments.iter().all(|word| is_plain_block(word));
            (arguments.iter().all(is_harmless) && !calls).then(|| "stat".to_owned())?
        }
        None => {
            [name].iter().chain(&arguments).map(|word| literal(word)).collect::<Option<Vec<_>>>()?.join(" ")
        }
    };
    // A cmdlet that writes takes its paths from the pipeline if it is given none.
    (!["rm -rf ", "sponge ", "cp -r ", "mv "].contains(&command.as_str())).then_some(command + &redirects)
}

/// The first `count` paths among a cmdlet's arguments, named or by position.
fn paths(arguments: &[&str], count: usize) -> Option<Vec<String>> {
    let (mut found, mut last, mut words) = (Vec::new(), None, arguments.iter());
    while let Some(word) = words.next() {
        match word.to_lowercase().as_str() {
            "-destination" => last = Some(literal(words.next()?)?),
            "-pattern" => found.insert(0, literal(words.next()?)?),
            "-name" => return None,
            parameter if listed(OTHER_VALUED, parameter) => _ = literal(words.next()?)?,
            parameter if parameter.starts_with('-') && !listed(PATH_PARAMETERS, parameter) => {
                _ = literal(word)?
            }
            parameter if parameter.starts_with('-') => {}
            _ if word.contains(',') && !word.starts_with(['\'', '"']) => return None,
            _ => found.push(literal(word)?),
        }
    }
    found.truncate(count - usize::from(last.is_some()).min(count));
    Some(found.into_iter().chain(last).collect())
}
