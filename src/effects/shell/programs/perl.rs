//! Perl. `perl -pi -e 's/a/b/'` is read as the edit that it is. Any other script is opaque.

use regex::RegexBuilder;

use super::interpreters::scan_code;
use super::sed::rewrite_in_place;
use super::{Invocation, LONGEST_PROGRAM, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::effects::shell::word::unescaped;

pub const PERL: Program = Program {
    names: "perl",
    valued: "-e -E -I",
    attached: "-i -M -m -F -x -C -d -D",
    about: "--version -v -V",
    leading: true,
    run: perl,
    ..ROW
};

struct Substitution<'a> {
    pattern: &'a str,
    replacement: &'a str,
    flags: &'a str,
}

fn perl(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let script = Arg::joined(&parsed.values("-e -E").cloned().collect::<Vec<_>>(), ";");
    let is_inline = parsed.has("-e -E");
    let files = parsed.operands.get(usize::from(!is_inline)..).unwrap_or_default();
    let is_plain = is_inline && parsed.has_only("-p -i -e -E -w -l -0 -7");
    let substitutions = match script.known() {
        Some(text) if is_plain && text.len() <= LONGEST_PROGRAM => substitutions(text),
        _ => None,
    };
    shell.act("perl");
    if substitutions.is_none() {
        scan_code(shell, &script.text);
        shell.opaque("perl");
    }
    if parsed.has("-p -n -i") {
        shell.open_all(files);
    }
    if !parsed.has("-i") {
        return (ROW.run)(shell, call);
    }
    // Perl's expressions are not quite Rust's, so the count is checked afterwards.
    shell.view.doubt();
    let followed = if parsed.has("-p") && !parsed.has("-l") { substitutions } else { None };
    let edit = |text: &str| apply(followed.as_ref()?, text, parsed.has("-0"));
    rewrite_in_place(shell, "perl -i", files, parsed.value("-i"), false, &edit);
    Ran::printing(Stream::EMPTY)
}

/// The script as a list of `s///`, if it is nothing else and none of them runs code.
fn substitutions(script: &str) -> Option<Vec<Substitution<'_>>> {
    let (mut all, mut rest) = (Vec::new(), script.trim_matches([' ', ';', '\n']));
    while !rest.is_empty() {
        let delimiter =
            rest.strip_prefix('s')?.chars().next().filter(|delimiter| "/|#!,:~%@{".contains(*delimiter))?;
        let close = if delimiter == '{' { '}' } else { delimiter };
        let (pattern, after) = until(&rest[2..], close)?;
        let (replacement, after) =
            until(if delimiter == '{' { after.trim_start().strip_prefix('{')? } else { after }, close)?;
        let (flags, after) =
            after.split_at(after.find(|flag| !"gimsx".contains(flag)).unwrap_or(after.len()));
        let interpolates_code = |text: &str| {
            ["(?{", "(??{", "(*{", "@{", "${\\", "${ ", "->"]
                .iter()
                .any(|code| text.contains(code) && (*code != "->" || text.contains('$')))
        };
        let has_subscript = |text: &str| {
            text.split(['$', '@']).skip(1).any(|after| {
                after
                    .trim_start_matches(|letter: char| letter.is_alphabetic() || letter == '_')
                    .starts_with(['[', '{'])
                    && !after.starts_with('{')
            })
        };
        if [pattern, replacement].into_iter().any(|text| interpolates_code(text) || has_subscript(text))
            || !(after.trim_start().is_empty() || after.trim_start().starts_with(';'))
        {
            return None;
        }
        all.push(Substitution { pattern, replacement, flags });
        rest = after.trim_start_matches([' ', ';', '\n']);
    }
    Some(all)
}

fn until(text: &str, close: char) -> Option<(&str, &str)> {
    let end = unescaped(text, close).ok()?;
    Some((&text[..end], &text[end + 1..]))
}

fn apply(substitutions: &[Substitution], text: &str, slurps: bool) -> Option<String> {
    let mut records: Vec<String> =
        if slurps { vec![text.to_owned()] } else { text.split_inclusive('\n').map(str::to_owned).collect() };
    for Substitution { pattern, replacement, flags } in substitutions {
        let mut builder = RegexBuilder::new(&pattern.replace("\\<", "<").replace("\\>", ">"));
        // In one line, `$` also matches before its newline.
        builder
            .multi_line(flags.contains('m') || !slurps)
            .case_insensitive(flags.contains('i'))
            .dot_matches_new_line(flags.contains('s'));
        let (regex, template) = (
            builder.ignore_whitespace(flags.contains('x')).size_limit(1 << 20).build().ok()?,
            template(replacement)?,
        );
        for record in &mut records {
            // After a line's newline there is no further line for `^` or `$` to match in.
            let matches = regex
                .find_iter(record)
                .filter(|found| slurps || found.start() < record.len() || !record.ends_with('\n'))
                .count();
            let count = if flags.contains('g') { matches } else { matches.min(1) };
            if count.saturating_mul(template.len()) > 32 << 20 {
                return None;
            }
            if count > 0 {
                *record = regex.replacen(record, count, template.as_str()).into_owned();
            }
        }
    }
    Some(records.concat())
}

/// Perl's replacement as the regex crate's. `None` if it uses a variable or changes case.
fn template(replacement: &str) -> Option<String> {
    let (mut template, mut letters) = (String::new(), replacement.chars().peekable());
    while let Some(letter) = letters.next() {
        match (letter, letters.next_if(|_| letter == '\\' || letter == '$')) {
            ('\\' | '$', Some(group @ '1'..='9')) => template += &format!("${{{group}}}"),
            ('$', Some('&')) => template += "${0}",
            ('$', Some('{')) => template += "${",
            ('\\', Some('n')) => template.push('\n'),
            ('\\', Some('t')) => template.push('\t'),
            ('\\', Some('$')) => template += "$$",
            ('\\', Some(sign)) if !sign.is_alphanumeric() => template.push(sign),
            ('\\' | '$' | '@', _) => return None,
            _ => template.push(letter),
        }
    }
    Some(template)
}
