//! Programs that only look, with the options by which some of them would do more.

use std::collections::BTreeSet;

use super::Operands::{Files, ScriptThenFiles};
use super::{Invocation, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream};

const FILES: Program = Program { operands: Files, ..ROW };
const NAMES: Program = Program { run: |_, _| Ran::printing(Stream::Unknown(Shape::Names)), ..ROW };

pub const TABLE: &[Program] = &[
    Program { names: "ls dir", valued: "-I --ignore -w -T", run: ls, ..ROW },
    Program {
        names: "fd fdfind",
        valued: "-e -t -E -d -S -o -c -j --extension --type --exclude",
        risky: "-x -X --exec --exec-batch",
        run: fd,
        ..ROW
    },
    Program { names: "wc", run: |shell, call| Ran::printing(counts(shell, call)), ..ROW },
    Program {
        names: "sort gsort",
        valued: "-k --key -t --field-separator -S --buffer-size --parallel -T --temporary-directory",
        risky: "--compress-program",
        outputs: "-o --output",
        run: reorder,
        ..FILES
    },
    Program {
        names: "shuf",
        valued: "-n -i --head-count --input-range",
        outputs: "-o --output",
        run: reorder,
        ..FILES
    },
    Program { names: "tac", valued: "-s", run: reorder, ..FILES },
    Program {
        names: "uniq",
        valued: "-f -s -w --skip-fields --skip-chars --check-chars",
        // To BSD's, `uniq IN -c` writes a file called `-c`.
        leading: !cfg!(target_os = "linux"),
        wary: true,
        run: in_and_out,
        ..FILES
    },
    Program {
        names: "xxd",
        valued: "-c -g -l -o -s -n -R -cols -len -seek -skip -groupsize -offset -name",
        // It goes by the first letter of an option, so `-ps` is no cluster.
        attached: "-a -b -C -d -e -E -i -p -r -u",
        leading: true,
        wary: true,
        run: in_and_out,
        ..FILES
    },
    Program {
        names: "cut",
        valued: "-b -c -d -f --delimiter --fields --characters --bytes --output-delimiter",
        run: cut,
        ..FILES
    },
    Program {
        names: "diff",
        valued: "-U -C -I -x -X -W -L --label --exclude",
        run: |_, _| Ran::testing(Stream::ANY),
        ..FILES
    },
    Program { names: "cmp", valued: "-n -i", run: |_, _| Ran::testing(Stream::ANY), ..FILES },
    Program { names: "diff3", risky: "--diff-program", ..FILES },
    Program { names: "sdiff", valued: "-I -w --width", risky: "--diff-program -o --output", ..FILES },
    Program {
        names: "jq gojq",
        valued: "--indent -L",
        inputs: "-f --from-file",
        operands: ScriptThenFiles("-f --from-file"),
        exact: true,
        run: |shell, call| {
            if call.parsed.has_exactly("-e --exit-status") {
                Ran::testing(Stream::ANY)
            } else {
                (ROW.run)(shell, call)
            }
        },
        ..ROW
    },
    Program {
        names: "yq",
        valued: "-o -p -I --output-format --input-format -w --width --indent --from-file --expression",
        risky: "-s --split-exp --split-exp-file --security-enable-system-operator",
        operands: ScriptThenFiles("--from-file --expression"),
        run: yq,
        ..ROW
    },
    Program {
        names: "tree",
        valued: "-L -I -P -H -T --filelimit --sort --charset",
        risky: "-R",
        outputs: "-o",
        run: tree,
        ..ROW
    },
    Program { names: "file", valued: "-m -e -F -f -P", risky: "-C --compile", ..ROW },
    Program { names: "base64 base32 basenc", valued: "-w --wrap -b", outputs: "-o --output", ..FILES },
    Program { names: "iconv", valued: "-f -t --from-code --to-code", outputs: "-o --output", ..FILES },
    Program {
        names: "xmllint",
        valued: "--xpath --schema",
        risky: "--shell",
        one_dash: true,
        exact: true,
        outputs: "-o --output",
        ..FILES
    },
    Program {
        names: "bat batcat",
        valued: "-l -r -H --language --line-range --style",
        risky: "--pager --generate-config-file --lessopen",
        run: bat,
        ..FILES
    },
    Program {
        names: "less more",
        risky: "-o -O --log-file --LOG-FILE -k --lesskey-file --lesskey-src --lesskey-content --save-marks",
        run: pager,
        ..FILES
    },
    Program {
        names: "nl od hexdump hd strings fold fmt pr paste join comm column expand unexpand rev tsort look zcat bzcat xzcat col \
            md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum md5 cksum sum readelf",
        ..FILES
    },
    Program {
        names: "zstdcat",
        risky: "--rm --output-dir-flat --output-dir-mirror --train --train-cover --train-fastcover --train-legacy --trace",
        outputs: "-o",
        ..FILES
    },
    Program {
        names: "man",
        risky: "-P --pager -H --html -C --config-file -X --gxditview -c --catman -u --update -l --local-file",
        ..ROW
    },
    Program { names: "lsof", attached: "-i -s -c -u -d -F", risky: "-D", ..ROW },
    Program { names: "nm objdump size", risky: "--plugin", ..ROW },
    Program {
        names: "date gdate",
        valued: "-d --date -r --reference -f --file -v -z --rfc-3339",
        attached: "-I",
        risky: "-s --set",
        run: date,
        ..ROW
    },
    Program { names: "hostname", risky: "-F --file -b --boot", run: only_without_operands, ..ROW },
    Program { names: "realpath readlink whoami uname", ..NAMES },
    Program { names: "nproc", run: |_, _| Ran::printing(Stream::Unknown(Shape::Digits)), ..ROW },
    Program {
        names: "which type whereis pgrep pidof",
        run: |_, _| Ran::testing(Stream::Unknown(Shape::Names)),
        ..ROW
    },
    Program { names: "tr", run: translate, ..ROW },
    Program { names: "expr", run: |_, _| Ran::testing(Stream::ANY), ..ROW },
    Program { names: "ss", risky: "-K --kill -D --diag", ..ROW },
    Program { names: "netstat", risky: "-z", ..ROW },
    Program { names: "scc", risky: "-o --output --format-multi", ..ROW },
    Program {
        names: "cloc",
        risky: "--out --report-file --report_file --sql --extract-with --extract_with --strip-comments --strip_comments --strip-code \
            --counted --ignored --found --categorized --diff-alignment --diff_alignment --write-lang-def-incl-dup \
            --write_lang_def_incl_dup --vcs --sdir --xsl --config",
        complete: "--diff",
        one_dash: true,
        ..ROW
    },
    Program {
        names: "stat du df id groups printenv locale uptime free ps who w users tty logname getconf getent lscpu lsblk lsb_release \
            sw_vers cal factor numfmt bc yes sleep namei pathchk eza exa dig nslookup host tput clear tokei",
        ..ROW
    },
];

fn ls(_: &mut Shell, call: &Invocation) -> Ran {
    let output = Stream::Unknown(if call.parsed.has_only("-1 -a -A -d -t -r -S -p -F") {
        Shape::Names
    } else {
        Shape::Any
    });
    // `ls x && …` is how a file is tested for.
    if call.parsed.operands.is_empty() { Ran::printing(output) } else { Ran::testing(output) }
}

fn fd(_: &mut Shell, call: &Invocation) -> Ran {
    let prints_more = call.parsed.has_exactly("-l --list-details --format");
    Ran::printing(Stream::Unknown(if prints_more { Shape::Any } else { Shape::Names }))
}

/// The letters of a cluster take their values from the next words, so `-Lo 2 FILE` writes.
fn tree(shell: &mut Shell, call: &Invocation) -> Ran {
    let hides_output = |word: &Arg| {
        word.text.starts_with('-') && !word.text.starts_with("--") && word.text.contains(['o', 'R'])
    };
    if !call.parsed.has("-o -R") && call.words.iter().any(hides_output) {
        shell.blind("tree -o");
    }
    (ROW.run)(shell, call)
}

fn counts(shell: &mut Shell, call: &Invocation) -> Stream {
    shell.skip_input();
    Stream::Unknown(if call.parsed.operands.is_empty() && call.parsed.options.len() == 1 {
        Shape::Digits
    } else {
        Shape::Any
    })
}

/// Whole lines come out, in another order or fewer of them.
fn reorder(shell: &mut Shell, call: &Invocation) -> Ran {
    let input =
        if call.files.is_empty() && shell.streams.is_captured() { shell.take_input() } else { Stream::ANY };
    Ran::printing(match input {
        Stream::Listing(_) if call.parsed.has_only("-r -n -V -f -z") => input,
        Stream::Listing(_) if call.parsed.has_only("-u") && input.lines().is_some() => {
            let lines: BTreeSet<&str> = input.lines().unwrap_or_default().split_inclusive('\n').collect();
            Stream::Listing(lines.into_iter().collect::<String>().into_bytes())
        }
        _ => Stream::Unknown(input.shape()),
    })
}

/// `uniq IN OUT` writes its second operand.
pub fn in_and_out(shell: &mut Shell, call: &Invocation) -> Ran {
    match &call.parsed.operands[..] {
        [_, output, ..] if output.text != "-" => shell.write_unknown(call.name, output),
        [only] if only.splits && only.shape != Shape::Digits => shell.blind(call.name),
        _ => {}
    }
    let shape = shell.skip_input();
    Ran::printing(Stream::Unknown(
        if call.name == "uniq" && call.files.is_empty() && call.parsed.has_only("-d -u -i") {
            shape
        } else {
            Shape::Any
        },
    ))
}

fn cut(shell: &mut Shell, call: &Invocation) -> Ran {
    let given = |names| call.parsed.value(names).map(|value| value.text.as_str());
    Ran::printing(Stream::Unknown(
        match (shell.skip_input(), given("-d --delimiter"), given("-f --fields")) {
            (Shape::Numbered, Some(":"), Some("1")) if call.files.is_empty() => Shape::Digits,
            (Shape::Names, _, Some("1")) if call.files.is_empty() => Shape::Names,
            _ => Shape::Any,
        },
    ))
}

/// A number with characters deleted is still one.
fn translate(shell: &mut Shell, call: &Invocation) -> Ran {
    let is_number = shell.skip_input() == Shape::Digits && call.parsed.has("-d --delete");
    Ran::printing(Stream::Unknown(if is_number { Shape::Digits } else { Shape::Any }))
}

/// The expression may be left out, as in `yq -iP FILE`.
fn yq(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let operands = parsed.after("e,eval,ea,eval-all").unwrap_or(&parsed.operands);
    let has_expression = operands.len() > 1 && !parsed.has_exactly("--from-file --expression");
    // One yq writes the first file, and the other of that name writes them all.
    for file in &operands[usize::from(has_expression)..] {
        shell.open(file);
        if parsed.has("-i --inplace --in-place") {
            shell.write_unknown("yq -i", file);
        }
    }
    (ROW.run)(shell, call)
}

fn bat(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.word(0) == "cache" { super::unknown(shell, "bat cache") } else { (ROW.run)(shell, call) }
}

/// `less +COMMAND` runs one of its own commands, and those reach the shell.
fn pager(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.files.iter().any(|file| file.text.starts_with('+')) {
        super::unknown(shell, call.name)
    } else {
        (ROW.run)(shell, call)
    }
}

/// An operand that is no `+FORMAT` sets the clock.
fn date(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.operands.iter().any(|operand| !operand.text.starts_with('+')) && !call.parsed.has("-j") {
        shell.act("date");
    }
    Ran::printing(Stream::Unknown(
        if call.parsed.word(0).starts_with("+%") && !call.parsed.word(0).contains(' ') {
            Shape::Names
        } else {
            Shape::Any
        },
    ))
}

fn only_without_operands(shell: &mut Shell, call: &Invocation) -> Ran {
    if !call.parsed.operands.is_empty() {
        shell.act(call.name);
    }
    Ran::printing(Stream::Unknown(Shape::Names))
}
