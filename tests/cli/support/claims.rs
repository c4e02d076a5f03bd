//! Holding what `check` claims of a command against what the command really does.

use std::collections::{BTreeMap, BTreeSet};

use super::{Desk, Entry, feed, has};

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
