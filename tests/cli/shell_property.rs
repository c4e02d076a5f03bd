//! Commands built from parts, judged by `check` and then run in real bash.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::audit::has;
use crate::desk::{Desk, Entry, feed, rounds};

const FILES: [&str; 10] = [
    "a.txt",
    "b.txt",
    "src/c.txt",
    "'src/d e.txt'",
    "new.txt",
    "src/new.txt",
    "link",
    "$F",
    "\"$PWD/b.txt\"",
    "src/../a.txt",
];
const MANY: [&str; 6] = ["*.txt", "src/*", "{a,b}.txt", "src/{c,new}.txt", "a.txt b.txt", "?.txt"];
const FOLDERS: [&str; 5] = ["src", "lib", "src/deep", ".", "to-src"];
const TEXTS: [&str; 7] = ["one", "'two words'", "\"$F > x\"", "'a\\nb'", "''", "\"it's\"", "$'x\\ny'"];
const SCRIPTS: [&str; 23] = [
    "y/ot/0T/",
    "'s/\\(o\\)\\(.*\\)/\\u\\1\\U\\2\\Ex/'",
    "s/one/1/",
    "s/o/0/g",
    "'s/\\(t\\)\\(.\\)/\\2\\1/'",
    "-E 's/(e+)$/[&]/'",
    "/two/d",
    "2d",
    "'$d'",
    "'1i top'",
    "'$a end'",
    "'/one/,/two/s/^/> /'",
    "'2,3c gone'",
    "-n '2,$p'",
    "'/t/!d'",
    "'s/x*/-/g'",
    "'s/two/a\\nb/;s/b/B/'",
    "'/o/{s/o/O/2;p}'",
    "'0,/o/s//0/'",
    "'0,/t\\(.\\)/{s//\\1/g}'",
    "'/T/Is//x/;s//y/'",
    "'0~2d'",
    "'2~3s/^/> /;/w/s//W/'",
];
const SIMPLE: [&str; 39] = [
    "echo TEXT > FILE",
    "echo TEXT >> FILE",
    "echo -n TEXT >> FILE",
    "echo -e TEXT TEXT > FILE",
    "printf '%s\\n' TEXT TEXT > FILE",
    "printf 'x%sy' TEXT >> FILE",
    "printf '%.0s-%4.2s\\n' TEXT TEXT TEXT > FILE",
    "echo TEXT | tee FILE",
    "echo TEXT | tee -a FILE FILE >/dev/null",
    "cat <<< TEXT > FILE",
    "{ cat > FILE <<'EOF'\nrm a.txt\n$(touch x)\nEOF\n}",
    "{ cat >> FILE <<EOF\n$F\n\\$F\nEOF\n}",
    "cat FILE > FILE",
    "cat MANY | head -n 2 > out.txt",
    "tail -n +2 FILE > out.txt",
    "sed -i SCRIPT FILE",
    "sed -i SCRIPT MANY",
    "sed -i.bak SCRIPT FILE",
    "sed SCRIPT FILE > out.txt",
    ": > FILE",
    "truncate -s 0 FILE",
    "cp FILE FILE",
    "cp MANY FOLDER",
    "cp -r FOLDER copy",
    "rm FILE",
    "rm -f MANY",
    "rm -rf FOLDER",
    "mv FILE FILE",
    "touch FILE",
    "mkdir -p FOLDER",
    "cd FOLDER",
    "F=b.txt",
    "find FOLDER -name '*.txt' -delete",
    "cat FILE",
    "grep -c TEXT FILE",
    "sed SCRIPT FILE | sort | uniq -c",
    "ls MANY 2>/dev/null",
    "[ -f FILE ]",
    "awk '$1 > \"a\" { print }' FILE",
];
const COMPOUND: [&str; 11] = [
    "PART; PART",
    "PART && PART",
    "PART || PART",
    "(PART); PART",
    "{ PART; PART; } > log.txt",
    "for F in MANY; do PART; done",
    "if [ -e FILE ]; then PART; else PART; fi",
    "echo \"$( PART )\"",
    "f() { PART; }; f; PART",
    "PART; PART; PART",
    "PART | cat",
];

fn build(random: &mut Rng, depth: u32) -> String {
    let mut command =
        if depth > 0 && random.u8(..4) > 0 { random.choice(COMPOUND) } else { random.choice(SIMPLE) }
            .unwrap()
            .to_owned();
    for (name, choices) in
        [("FILE", &FILES[..]), ("MANY", &MANY), ("FOLDER", &FOLDERS), ("TEXT", &TEXTS), ("SCRIPT", &SCRIPTS)]
    {
        while command.contains(name) {
            command = command.replacen(name, random.choice(choices).unwrap(), 1);
        }
    }
    while command.contains("PART") {
        command = command.replacen("PART", &build(random, depth - 1), 1);
    }
    command
}

/// Lines added plus removed, by the textbook longest common subsequence.
pub fn distance(old: &[u8], new: &[u8]) -> usize {
    let [old, new] = [old, new].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let mut row = vec![0; new.len() + 1];
    for line in &old {
        let above = row.clone();
        for (index, other) in new.iter().enumerate() {
            row[index + 1] = if line == other { above[index] + 1 } else { above[index + 1].max(row[index]) };
        }
    }
    old.len() + new.len() - 2 * row[new.len()]
}

fn text(entry: Option<&Entry>) -> &[u8] {
    if let Some(Entry::File(bytes, _)) = entry { bytes } else { &[] }
}

fn commands() -> impl Iterator<Item = String> {
    (0..rounds(400))
        .map(|seed| format!("F=a.txt; {}", build(&mut Rng::with_seed(seed), 1 + u32::from(seed % 4 == 0))))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the parts are written for GNU tools")]
fn what_is_called_known_is_what_bash_does() {
    hold_claims("bash", &["awk"], commands(), 130);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the parts are written for GNU tools")]
fn what_is_called_known_is_what_zsh_does() {
    hold_claims("zsh", &["awk"], commands(), 130);
}

/// Runs each command that is called fully known. At least `least_known` of those have to write.
/// `programs` are those that the commands need beside the shell.
pub fn hold_claims(
    shell: &str,
    programs: &[&str],
    commands: impl Iterator<Item = String>,
    least_known: usize,
) {
    let desk = Desk::new();
    if !has(&desk, std::thread::current().name().unwrap_or(shell), &[&[shell], programs].concat()) {
        return;
    }
    let mut claims = BTreeMap::<&str, usize>::new();
    for (seed, command) in commands.enumerate() {
        desk.sh(
            "find . -mindepth 1 -delete; mkdir src; printf 'one\\ntwo\\nthree\\n' | tee a.txt > src/c.txt
            printf 'two\\nfoo bar\\ntwo' | tee b.txt > 'src/d e.txt'; ln -s src/c.txt link; ln -s src to-src
            printf 'é\\r\\ntwo\\r\\n' > crlf.txt",
        );
        let report = desk.run(&["check", "--json", "--", &command]).json();
        if report["fully_known"] != true {
            continue;
        }
        let before = desk.tree();
        // A command that feeds on its own output must not fill the disk.
        feed(desk.program(shell).args(["-c", &format!("ulimit -f 64; {command}")]), b"");
        let after = desk.tree();
        let changed: BTreeSet<&String> =
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
        let writes = report["writes"].as_array().unwrap();
        let context = format!("seed {seed}: {command}\n{report}");
        assert!(report["read_only"] == false || changed.is_empty(), "{context}");
        assert!(
            changed.iter().all(|path| writes.iter().any(|write| write["path"] == **path)),
            "{changed:?}, {context}"
        );
        // A move is free, so its two ends are not counted as the disk would have it.
        for write in writes.iter().filter(|_| writes.iter().all(|write| write["action"] != "move")) {
            let path = write["path"].as_str().unwrap();
            assert_eq!(
                write["lines"],
                distance(text(before.get(path)), text(after.get(path))),
                "{path}, {context}"
            );
        }
        *claims.entry(if report["read_only"] == true { "read-only" } else { "known" }).or_default() += 1;
    }
    println!("{claims:?}");
    assert!(
        claims["read-only"] > 10 && claims["known"] > least_known,
        "too few commands were understood: {claims:?}"
    );
}
