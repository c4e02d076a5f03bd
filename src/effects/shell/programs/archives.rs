//! Archivers and compressors.

use super::writers::WRITER;
use super::{Invocation, Operands, Program, ROW, Ran};
use crate::effects::shell::options::{self, Syntax};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::model::Content;
use crate::text::listed;

const UNZIP_VALUED: &str = "-d -P -x -O -I";

const TAR: Program = Program {
    valued: "-f --file -C --directory -T --files-from -X --exclude-from --exclude --strip-components --transform -b -H --format --owner --group --mtime \
        -K --starting-file -N --newer -V --label",
    risky: "-I --use-compress-program --to-command --checkpoint-action -F --info-script --new-volume-script --rsh-command --rmt-command --remove-files \
        -g --listed-incremental --index-file --volno-file -P --absolute-names",
    followed: "-c --create -r --append -u --update -x --extract -f --file -C --directory -v --verbose -z --gzip -j --bzip2 -J --xz -a --zstd \
        -p -h --exclude -X --exclude-from --exclude-vcs -T --files-from --strip-components --owner --group --mtime --format --sort",
    complete: "--list --checkpoint",
    run: tar,
    ..WRITER
};

pub const TABLE: &[Program] = &[
    Program { names: "tar gtar bsdtar", run: tar_in_any_style, ..ROW },
    Program {
        names: "gzip gunzip bzip2 bunzip2 xz unxz",
        valued: "-T --threads -F --format -C --check -M --memlimit",
        risky: "-S --suffix -N --name --files --files0",
        operands: Operands::Files,
        followed: "-d --decompress --uncompress -z --compress -k --keep -f --force -q --quiet -v --verbose -n --no-name -e -T --threads \
            -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --fast --best",
        run: compress,
        ..WRITER
    },
    Program {
        names: "zip",
        valued: "-x -i -P -n -t",
        risky: "-m --move -T -O --output-file -b",
        followed: "-r --recurse-paths -q --quiet -v -j -y -X -D -u -x -i -0 -1 -2 -3 -4 -5 -6 -7 -8 -9",
        run: zip,
        ..WRITER
    },
    Program { names: "unzip", valued: UNZIP_VALUED, run: unzip, ..WRITER },
    Program { names: "zipinfo", ..ROW },
];

/// In `tar czf FILE`, the letters come without a dash and their values follow in order.
fn tar_in_any_style(shell: &mut Shell, call: &Invocation) -> Ran {
    let (mut words, mut rest) = (Vec::new(), call.words.iter());
    if let Some(letters) = call.words.first().filter(|first| !first.text.starts_with('-')) {
        rest.next();
        for letter in letters.text.chars() {
            words.push(letters.part(&format!("-{letter}")));
            if "fCTXbHIFgKNV".contains(letter) {
                words.extend(rest.next().cloned());
            }
        }
    }
    words.extend(rest.cloned());
    shell.run(&TAR, "tar", &words)
}

fn tar(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let archive = parsed.value("-f --file").filter(|archive| archive.text != "-");
    // BSD's `-H` takes no value, so what follows it may name the archive.
    if parsed.values("-H").any(|format| !listed("gnu oldgnu pax posix ustar v7", &format.text)) {
        shell.blind("tar -H");
    }
    // The pattern of BSD's `-s` reads as more letters, so `-x` counts for more than `-t`.
    let only_lists =
        parsed.has("-t --list -d --diff --compare --test-label") && !parsed.has("-x --extract --get");
    if parsed.has("-c --create -r --append -u --update -A --concatenate --catenate --delete") {
        shell.open_all(&parsed.operands);
        if let Some(archive) = archive {
            shell.write_unknown("tar", archive);
        }
    } else if !only_lists && !parsed.has("-O --to-stdout") {
        shell.write_somewhere_in("tar -x", parsed.value("-C --directory").unwrap_or(&Arg::exact(".")));
    }
    (ROW.run)(shell, call)
}

fn compress(shell: &mut Shell, call: &Invocation) -> Ran {
    const LOOKING_MODES: &str = "-t --test -l --list";
    const WRITING_MODES: &str = "-z --compress -d --decompress --uncompress";
    let parsed = &call.parsed;
    let suffix = if call.name.starts_with('g') {
        ".gz"
    } else if call.name.starts_with('b') {
        ".bz2"
    } else {
        ".xz"
    };
    let expands = call.name.contains("un") || parsed.has("-d --decompress --uncompress");
    // To bzip2 and xz the last mode given counts.
    let mut names = parsed.options.iter().map(|(name, _)| name.as_str());
    let last_mode = names.rfind(|name| listed(LOOKING_MODES, name) || listed(WRITING_MODES, name));
    let ends_in_writing_mode = suffix != ".gz" && last_mode.is_some_and(|mode| listed(WRITING_MODES, mode));
    if parsed.has("-c --stdout --to-stdout") || parsed.has(LOOKING_MODES) && !ends_in_writing_mode {
        return (ROW.run)(shell, call);
    }
    for file in call.files.iter().filter(|file| file.text != "-") {
        let result = if parsed.has("-r --recursive") {
            None
        } else if expands {
            file.text.strip_suffix(suffix).map(str::to_owned)
        } else {
            Some(format!("{}{suffix}", file.text))
        };
        match result.zip(shell.entry(call.name, file)) {
            Some((_, real)) if file.swept && shell.view.at(&real) == Content::Absent => {}
            Some((result, real)) => {
                shell.view.doubt();
                shell.write_unknown(call.name, &file.part(&result));
                if !parsed.has("-k --keep") {
                    shell.view.put(&real, Content::Absent);
                }
            }
            None => shell.write_somewhere_in(call.name, file),
        }
    }
    (ROW.run)(shell, call)
}

fn zip(shell: &mut Shell, call: &Invocation) -> Ran {
    if let Some((archive, files)) =
        call.parsed.operands.split_first().filter(|(archive, _)| archive.text != "-")
    {
        let has_ending = archive.text.rsplit('/').next().is_some_and(|name| name.contains('.'));
        shell.write_unknown(
            "zip",
            &archive.part(&format!("{}{}", archive.text, if has_ending { "" } else { ".zip" })),
        );
        shell.open_all(files);
    }
    Ran::printing(Stream::ANY)
}

fn unzip(shell: &mut Shell, call: &Invocation) -> Ran {
    // After the archive a word is a member's name, and a further dash takes a letter back.
    let before_archive =
        options::parse(call.words, Syntax { valued: &[UNZIP_VALUED], leading: true, ..Syntax::default() });
    let takes_back = before_archive.options.iter().any(|(name, _)| name.starts_with("--"));
    if !before_archive.has("-l -t -p -c -v -z -Z")
        || before_archive.has("-T") && !before_archive.has("-Z")
        || takes_back
    {
        shell.write_somewhere_in("unzip", call.parsed.value("-d").unwrap_or(&Arg::exact(".")));
    }
    Ran::printing(Stream::ANY)
}
