//! Commands built from parts, judged by `check` and then run in real bash.

use fastrand::Rng;

use crate::support::{hold_claims, rounds};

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
