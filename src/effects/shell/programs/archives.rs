//! Archivers and compressors.

use super::writers::WRITER;
use super::{Invocation, Operands, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::model::Content;

const TAR: Program = Program {
    valued: "-f --file -C --directory -T --files-from -X --exclude-from --exclude --strip-components --transform -b -H --format --owner --group --mtime",
    risky: "-I --use-compress-program --to-command --checkpoint-action -F --info-script --new-volume-script --rsh-command --remove-files \
        -g --listed-incremental --index-file --volno-file -P --absolute-names",
    complete: "--list --checkpoint",
    run: tar,
    ..WRITER
};

pub const TABLE: &[Program] = &[
    Program { names: "tar gtar bsdtar", run: tar_in_any_style, ..ROW },
    Program {
        names: "gzip gunzip bzip2 bunzip2 xz unxz",
        valued: "-T",
        risky: "-S --suffix -N --name",
        operands: Operands::Files,
        run: compress,
        ..WRITER
    },
    Program {
        names: "zip",
        valued: "-x -i -P -n -t",
        risky: "-m --move -T -O --output-file -b",
        run: zip,
        ..WRITER
    },
    Program { names: "unzip", valued: "-d -P -x", run: unzip, ..WRITER },
    Program { names: "zipinfo", ..ROW },
];

/// In `tar czf FILE`, the letters come without a dash and their values follow in order.
fn tar_in_any_style(shell: &mut Shell, call: &Invocation) -> Ran {
    let (mut words, mut rest) = (Vec::new(), call.words.iter());
    if let Some(letters) = call.words.first().filter(|first| !first.text.starts_with('-')) {
        rest.next();
        for letter in letters.text.chars() {
            words.push(letters.part(&format!("-{letter}")));
            words.extend("fCTXbHIFg".contains(letter).then(|| rest.next().cloned()).flatten());
        }
    }
    words.extend(rest.cloned());
    shell.run(&TAR, "tar", &words)
}

fn tar(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let archive = parsed.value("-f --file").filter(|archive| archive.text != "-");
    if parsed.has("-c --create -r --append -u --update -A --concatenate --delete") {
        parsed.operands.iter().for_each(|file| shell.open(file));
        archive.into_iter().for_each(|archive| shell.write_unknown("tar", archive));
    } else if !parsed.has("-t --list -d --diff --compare -O --to-stdout") {
        shell.write_somewhere_in("tar -x", parsed.value("-C --directory").unwrap_or(&Arg::exact(".")));
    }
    (ROW.run)(shell, call)
}

fn compress(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let suffix = if call.name.starts_with('g') {
        ".gz"
    } else if call.name.starts_with('b') {
        ".bz2"
    } else {
        ".xz"
    };
    let expands = call.name.contains("un") || parsed.has("-d --decompress --uncompress");
    for file in call
        .files
        .iter()
        .filter(|file| file.text != "-" && !parsed.has("-c --stdout --to-stdout -t --test -l --list"))
    {
        let result = if expands {
            file.text.strip_suffix(suffix).map(str::to_owned)
        } else {
            Some(format!("{}{suffix}", file.text))
        };
        match result.filter(|_| !parsed.has("-r --recursive")).zip(shell.entry(call.name, file)) {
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
        files.iter().for_each(|file| shell.open(file));
    }
    Ran::printing(Stream::ANY)
}

fn unzip(shell: &mut Shell, call: &Invocation) -> Ran {
    if !call.parsed.has("-l -t -p -c -v -z -Z") {
        shell.write_somewhere_in("unzip", call.parsed.value("-d").unwrap_or(&Arg::exact(".")));
    }
    Ran::printing(Stream::ANY)
}
