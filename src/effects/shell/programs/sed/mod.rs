//! sed, GNU and BSD. Its script is parsed for what it writes or runs, and followed where it is plain.

mod expression;
mod run;
mod script;

use super::text::concatenated;
use super::{Invocation, Operands, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream};
use crate::model::Content;
use script::SedAction;

pub const SED: Program = Program {
    names: "sed gsed",
    valued: "-e --expression -f --file -l --line-length",
    attached: "-i -I",
    risky: "-f --file",
    followed: "-i -I --in-place -e --expression -n --quiet --silent -E -r --regexp-extended -s --separate -z --null-data -u --posix --follow-symlinks",
    operands: Operands::ScriptThenFiles("-e --expression -f --file"),
    run: sed,
    ..ROW
};

fn sed(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let in_place = parsed.has("-i -I --in-place");
    // BSD's `-l` takes no value, so what follows it is an option or the script.
    if parsed.values("-l").any(|length| length.text.parse::<usize>().is_err()) {
        shell.opaque("sed -l");
    }
    let mut suffix = parsed.value("-i -I --in-place");
    let mut operands = &parsed.operands[..];
    // BSD takes the suffix as the next word. No script is empty or starts with a dot, and no file is called `.bak`.
    let after_flag = call
        .words
        .windows(2)
        .find(|pair| pair[0].text.starts_with('-') && pair[0].text.ends_with('i'))
        .map(|pair| &pair[1]);
    let is_suffix = |word: &Arg| {
        word.text.is_empty()
            || word.text.starts_with('.')
                && !word.text.contains('/')
                && shell.path(word).is_some_and(|path| shell.view.behind(&path) == Content::Absent)
    };
    if let [first, rest @ ..] = operands
        && in_place
        && suffix.is_none()
        && !rest.is_empty()
        && after_flag == Some(first)
        && is_suffix(first)
    {
        (suffix, operands) = (Some(first), rest);
        shell.view.doubt();
    }
    let given: Vec<Arg> = parsed.values("-e --expression").cloned().collect();
    let (text, files) = match operands {
        [script, files @ ..] if !parsed.has("-e --expression -f --file") => (script.clone(), files),
        files => (Arg::joined(&given, "\n"), files),
    };

    let script = if text.shape <= Shape::Digits { script::parse(&text.text) } else { None };
    if script.is_none() {
        shell.curious = true;
        shell.opaque("sed with a script that cannot be read");
    }
    for command in script.iter().flatten() {
        match &command.action {
            SedAction::Execute => shell.opaque("sed's e command"),
            SedAction::Read(file) => shell.open(&text.part(file)),
            SedAction::Write(file) => shell.write_unknown("sed's w command", &text.part(file)),
            _ => {}
        }
    }
    let is_plain = text.known().is_some()
        && parsed.has_only(
            "-n --quiet --silent -E -r --regexp-extended -e --expression -i --in-place --follow-symlinks -s",
        );
    let editor = match &script {
        Some(script) if is_plain && (in_place || shell.streams.is_heard()) && shell.is_thorough() => {
            run::Editor::new(script, parsed.has("-E -r --regexp-extended"), parsed.has("-n --quiet --silent"))
        }
        _ => None,
    };
    if editor.as_ref().is_some_and(|editor| !editor.is_exact) {
        shell.view.doubt();
    }
    let edit = |text: &str| editor.as_ref()?.edit(text);
    if in_place {
        rewrite_in_place(shell, "sed -i", files, suffix, parsed.has("--follow-symlinks"), &edit);
        return Ran::printing(Stream::EMPTY);
    }
    if editor.is_none() || files.len() > 1 {
        return (ROW.run)(shell, call);
    }
    let output = concatenated(shell, files).known().and_then(|input| edit(std::str::from_utf8(&input).ok()?));
    Ran::printing(output.map_or(Stream::ANY, |text| Stream::Known(text.into_bytes())))
}

/// A POSIX regular expression in the regex crate's syntax.
pub fn translated(text: &str, extended: bool) -> Option<String> {
    let expression = expression::PosixRegex { text: text.to_owned(), delimiter: '\n', case_blind: false };
    expression::compile(&expression, extended).map(|(regex, _)| regex.as_str().to_owned())
}

/// Replaces each file with its edited text, as `-i` does: a link is replaced, not followed.
pub fn rewrite_in_place(
    shell: &mut Shell,
    program: &str,
    files: &[Arg],
    suffix: Option<&Arg>,
    follows: bool,
    edit: &dyn Fn(&str) -> Option<String>,
) {
    shell.writer(program);
    for file in files {
        let Some(path) = shell.target(program, file) else { continue };
        let real = shell.view.locate(&path, follows);
        let found = shell.view.behind(&real);
        if matches!(found, Content::Absent | Content::Folder) {
            shell.view.doubt();
            if file.swept || found == Content::Folder {
                continue;
            }
        }
        let before = if shell.is_thorough() { shell.view.text(&real) } else { None };
        let after = before
            .as_ref()
            .and_then(|text| edit(std::str::from_utf8(text).ok()?))
            .filter(|text| shell.view.afford(text.len()));
        let is_same = after.as_ref().map(String::as_bytes) == before.as_ref().map(|text| text.as_slice())
            && after.is_some();
        match suffix.map(|suffix| suffix.known().filter(|suffix| !suffix.contains(['*', '/']))) {
            Some(Some("")) | None
                if is_same && file.swept && !matches!(shell.view.at(&real), Content::Link(_)) =>
            {
                let is_new = !shell.view.has_changed(&real);
                shell.view.put(&real, found).incidental = is_new;
                continue;
            }
            Some(Some("")) | None => {}
            Some(Some(suffix)) => {
                let mut backup = real.clone().into_os_string();
                backup.push(suffix);
                shell.view.put(backup.as_ref(), shell.view.at(&real));
            }
            Some(None) => shell.blind(program),
        }
        shell.view.put(&real, after.map_or(Content::Unknown, Content::text));
    }
}
