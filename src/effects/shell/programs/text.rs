//! The few programs whose output is worked out, so that the lines of a redirect are known in advance.

use super::Operands::Files;
use super::{Invocation, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Status, Stream};
use crate::effects::shell::word::{is_name, unescape};

/// Wider fields and longer sequences are left unknown.
const MOST_GENERATED: usize = 100_000;

pub const TABLE: &[Program] = &[
    Program { names: "echo", about: "", leading: true, run: echo, ..ROW },
    Program { names: "cat", operands: Files, run: cat, ..ROW },
    Program {
        names: "head tail",
        valued: "-n --lines -c --bytes -s --pid",
        operands: Files,
        run: head_or_tail,
        ..ROW
    },
    Program { names: "printf", about: "", valued: "-v", leading: true, run: printf, ..ROW },
    Program { names: "tee", followed: "-a --append -i -p", wary: true, run: tee, ..ROW },
    Program { names: "pwd", run: pwd, ..ROW },
    Program { names: "basename dirname", valued: "-s --suffix", run: path_part, ..ROW },
    Program { names: "seq", valued: "-s -f", run: seq, ..ROW },
];

fn succeeding(output: Stream) -> Ran {
    Ran { output: Some(output), status: Status::Succeeds }
}

fn echo(shell: &mut Shell, call: &Invocation) -> Ran {
    let is_option = |word: &&Arg| {
        word.text.strip_prefix('-').is_some_and(|letters| {
            !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
        })
    };
    let (options, words) = call.words.split_at(call.words.iter().take_while(is_option).count());
    let letters: String = options.iter().map(|option| option.text.as_str()).collect();
    let text = Arg::joined(words, " ");
    if shell.streams.is_heard()
        && (text.text.contains('\\') && !letters.contains(['e', 'E']) || text.text.starts_with('-'))
    {
        shell.differs_in_zsh();
    }
    let mut output = if letters.contains('n') { Stream::of(text.clone()) } else { Stream::line(&text) };
    if letters.chars().rfind(|letter| "eE".contains(*letter)) == Some('e')
        && let Stream::Known(bytes) | Stream::Roughly(bytes) = &mut output
    {
        *bytes = unescape(&String::from_utf8_lossy(bytes), true);
        output = if text.text.contains("\\c") { Stream::ANY } else { output };
    }
    succeeding(output)
}

/// The operands one after the other, or else standard input.
pub fn concatenated(shell: &mut Shell, files: &[Arg]) -> Stream {
    if files.is_empty() {
        return shell.take_input();
    }
    let mut all = Stream::EMPTY;
    for file in files {
        if !matches!(all, Stream::Unknown(Shape::Any)) {
            all.append(shell.read_operand(file));
        }
    }
    all
}

fn cat(shell: &mut Shell, call: &Invocation) -> Ran {
    if !call.parsed.has_only("-u") || !shell.streams.is_heard() {
        return (ROW.run)(shell, call);
    }
    Ran::printing(concatenated(shell, &call.files))
}

fn head_or_tail(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    if call.files.len() > 1
        || parsed.has_exactly("-c --bytes -f -F --follow -v -z -r")
        || !shell.streams.is_heard()
    {
        return (ROW.run)(shell, call);
    }
    // `-20` reads as the cluster `-2 -0`.
    let digits: String = parsed
        .options
        .iter()
        .flat_map(|(name, _)| name.strip_prefix('-'))
        .filter(|name| name.bytes().all(|byte| byte.is_ascii_digit()))
        .collect();
    let count =
        parsed.value("-n --lines").map_or(Some(if digits.is_empty() { "10" } else { &digits }), Arg::known);
    let input = concatenated(shell, &call.files);
    let (Stream::Known(bytes), Some((count, Ok(number)))) =
        (&input, count.map(|count| (count, count.trim_start_matches(['+', '-']).parse::<usize>())))
    else {
        return Ran::printing(Stream::Unknown(input.shape()));
    };
    let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let (first, all_but) = (number.min(lines.len()), lines.len().saturating_sub(number));
    Ran::printing(Stream::Known(
        match call.name {
            "head" if count.starts_with('-') => &lines[..all_but],
            "head" => &lines[..first],
            _ if count.starts_with('+') => &lines[number.saturating_sub(1).min(lines.len())..],
            _ => &lines[all_but..],
        }
        .concat(),
    ))
}

fn printf(shell: &mut Shell, call: &Invocation) -> Ran {
    let (format, arguments) = match call.parsed.operands.split_first() {
        Some((format, arguments)) if call.parsed.has_only("-v") => (format, arguments),
        _ => return Ran::testing(Stream::ANY),
    };
    let text = format.known().and_then(|format| formatted(shell, format, arguments));
    let is_exact = arguments.iter().all(|argument| argument.known().is_some());
    match (call.parsed.value("-v"), text) {
        (Some(variable), _) if !is_name(&variable.text) => super::unknown(shell, "printf -v"),
        (Some(variable), text) => {
            let value = if is_exact { text.and_then(|text| String::from_utf8(text).ok()) } else { None };
            shell.set(&variable.text, vec![value.map_or_else(|| Arg::unknown(Shape::Any), Arg::exact)]);
            succeeding(Stream::EMPTY)
        }
        (None, Some(text)) => succeeding(if is_exact { Stream::Known(text) } else { Stream::Roughly(text) }),
        (None, None) => Ran::printing(Stream::ANY),
    }
}

/// `%s`, `%b`, `%d` and `%%`, with widths, and `%.Ns`. The format is used again while arguments are left.
fn formatted(shell: &Shell, format: &str, arguments: &[Arg]) -> Option<Vec<u8>> {
    let (mut output, mut arguments) = (Vec::new(), arguments.iter().map(|argument| argument.text.as_str()));
    loop {
        let (mut rest, left) = (format, arguments.len());
        while let Some((plain, directive)) = rest.split_once('%') {
            output.extend(unescape(plain, false));
            let (flags, after) =
                directive.split_at(directive.find(|letter: char| !"0123456789-.".contains(letter))?);
            let (flags, precision) = match flags.split_once('.') {
                Some((flags, digits)) => (flags, Some(digits.parse::<usize>().ok()?)),
                None => (flags, None),
            };
            let width = flags.trim_start_matches('-').parse().unwrap_or(0);
            let kind = after.chars().next()?;
            let value = match (kind, if kind == '%' { "" } else { arguments.next().unwrap_or_default() }) {
                ('s', text) => text.bytes().take(precision.unwrap_or(usize::MAX)).collect(),
                _ if precision.is_some() => return None,
                ('%', _) => b"%".to_vec(),
                ('b', text) if !text.contains("\\c") => unescape(text, true),
                ('d' | 'i', "") => b"0".to_vec(),
                ('d' | 'i', digits)
                    if digits.parse::<u64>().is_ok_and(|number| number.to_string() == digits) =>
                {
                    digits.as_bytes().to_vec()
                }
                _ => return None,
            };
            let filler = if flags.starts_with('0') && "di".contains(kind) { b'0' } else { b' ' };
            if width > MOST_GENERATED || !shell.view.afford(width) {
                return None;
            }
            let padding = vec![filler; width.saturating_sub(value.len())];
            output.extend(if flags.starts_with('-') { [value, padding] } else { [padding, value] }.concat());
            rest = &after[1..];
        }
        output.extend(unescape(rest, false));
        if arguments.len() == 0 || arguments.len() == left {
            return Some(output);
        }
        if !shell.view.afford(format.len()) {
            return None;
        }
    }
}

fn tee(shell: &mut Shell, call: &Invocation) -> Ran {
    let operator = if call.parsed.has("-a --append") { ">>" } else { ">" };
    let mut paths: Vec<_> =
        call.parsed.operands.iter().filter_map(|file| shell.create(file, operator)).collect();
    let (input, named) = (shell.take_input(), paths.len());
    paths.sort();
    paths.dedup();
    if paths.len() < named {
        shell.view.doubt();
    }
    for path in &paths {
        shell.pour(path, &input);
    }
    Ran::printing(input)
}

fn pwd(shell: &mut Shell, call: &Invocation) -> Ran {
    let cwd = shell
        .env
        .cwd
        .as_ref()
        .map(|cwd| if call.parsed.has("-P") { shell.view.locate(cwd, true) } else { cwd.clone() });
    succeeding(
        cwd.as_ref()
            .and_then(|cwd| cwd.to_str())
            .map_or(Stream::Unknown(Shape::Names), |cwd| Stream::line(&Arg::exact(cwd))),
    )
}

fn path_part(_: &mut Shell, call: &Invocation) -> Ran {
    let known: Option<Vec<&str>> = call.parsed.operands.iter().map(Arg::known).collect();
    let (path, suffix) = match known.as_deref() {
        Some([path]) => (path.trim_end_matches('/'), ""),
        Some([path, suffix]) if call.name == "basename" => (path.trim_end_matches('/'), *suffix),
        _ => ("", ""),
    };
    if path.is_empty() || !call.parsed.options.is_empty() {
        return Ran::printing(Stream::Unknown(Shape::Names));
    }
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    let part = match call.name {
        "basename" => name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name),
        _ if folder.trim_end_matches('/').is_empty() => "/",
        _ => folder.trim_end_matches('/'),
    };
    succeeding(Stream::line(&Arg::exact(part)))
}

fn seq(_: &mut Shell, call: &Invocation) -> Ran {
    let numbers: Option<Vec<usize>> = call.words.iter().map(|word| word.known()?.parse().ok()).collect();
    let (first, step, last) = match numbers.as_deref() {
        Some([last]) => (1, 1, *last),
        Some([first, last]) => (*first, 1, *last),
        Some([first, step, last]) => (*first, *step, *last),
        _ => (0, 0, 0),
    };
    if step == 0 || last.saturating_sub(first) / step > MOST_GENERATED {
        return Ran::printing(Stream::Unknown(if call.parsed.has_only("-w") {
            Shape::Digits
        } else {
            Shape::Any
        }));
    }
    succeeding(Stream::Known(
        (first..=last).step_by(step).flat_map(|number| format!("{number}\n").into_bytes()).collect(),
    ))
}
