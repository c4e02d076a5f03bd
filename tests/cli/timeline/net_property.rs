//! Real writers and git's discarding forms, with random options, in a tree full of the person's work.
//!
//! The call asks, or `undo turn` gives the tree back, or an alert names what is missing.

use fastrand::Rng;

use crate::support::{Desk, Entry, feed, has, rounds, small_project};

const FILES: [&str; 10] = [
    "src/a.py",
    "docs/d.md",
    "docs/new.md",
    "wip.txt",
    "staged.txt",
    ".env",
    "app.db",
    "data/set.csv",
    "link",
    "'my notes.txt'",
];
const FOLDERS: [&str; 6] = ["src", "docs", "data", "drafts", "drafts/", "lib"];
const PATHSPECS: [&str; 7] = [".", "docs", "src/a.py", "'*.md'", "':!src'", "'docs/[dn]*'", "staged.txt"];
const COMMITS: [&str; 4] = ["HEAD", "HEAD~1", "other", "stash"];

/// A command, and the options of which it gets up to two in the place of `OPTIONS`.
const COMMANDS: [(&str, &str); 27] = [
    (
        "cp OPTIONS FILE FILE",
        "-f -b -a -l -s -u -n --backup=numbered --remove-destination --attributes-only -S.old",
    ),
    ("cp -r OPTIONS FOLDER FOLDER", "-T -a -b -l --parents -L"),
    ("mv OPTIONS FILE FILE", "-f -b -n -u -T -S~"),
    ("mv OPTIONS FOLDER FOLDER", "-T -b -f"),
    ("rm OPTIONS FILE FOLDER", "-r -f -rf -d --one-file-system"),
    ("ln -f OPTIONS FILE FILE", "-s -b -n -r -sr"),
    ("install OPTIONS FILE FILE", "-b -m600 -D -C"),
    ("sed OPTIONS 1d FILE FILE", "-i -i.bak -ni --in-place=~ -si --follow-symlinks"),
    ("perl OPTIONS -e s/e/E/ FILE", "-pi -pi.orig -ni -0777"),
    ("truncate -s 2 OPTIONS FILE", "-c --no-create"),
    ("sort OPTIONS FILE -o FILE", "-r -u"),
    ("dd if=FILE of=FILE OPTIONS", "conv=notrunc seek=1 count=0"),
    ("gzip OPTIONS FILE", "-f -k -S.z -N"),
    ("tar cf out.tar OPTIONS FOLDER", "--remove-files -z"),
    ("rsync -r OPTIONS FOLDER/ FOLDER", "--delete -b --remove-source-files --delete-excluded -a"),
    ("find FOLDER OPTIONS -delete", "-true -empty -depth"),
    ("chmod OPTIONS 700 FOLDER FILE", "-R -f"),
    ("git reset OPTIONS COMMIT", "--hard --merge --keep -q"),
    ("git clean -f OPTIONS", "-d -x -X -f -dx -ewip.txt"),
    ("git checkout OPTIONS COMMIT", "-f -m --detach -q --overwrite-ignore"),
    ("git checkout OPTIONS COMMIT -- PATHSPEC", "--no-overlay -f -q"),
    ("git switch OPTIONS other", "-f --discard-changes -m"),
    ("git restore OPTIONS PATHSPEC", "-SW -W --source=HEAD~1 --source=other --overlay"),
    ("git rm OPTIONS PATHSPEC", "-rf -f -r --cached"),
    ("git stash OPTIONS; git stash drop", "-u -a -k"),
    ("git read-tree OPTIONS -u COMMIT", "--reset -m"),
    ("git checkout-index OPTIONS", "-af -f"),
];

fn command(random: &mut Rng) -> String {
    let (template, options) = random.choice(COMMANDS).unwrap();
    let options: Vec<&str> = options.split(' ').collect();
    let count = random.usize(1..=2);
    let chosen: Vec<&str> = random.choose_multiple(options, count);
    let mut command = template.replace("OPTIONS", &chosen.join(" "));
    for (word, values) in
        [("FILE", &FILES[..]), ("FOLDER", &FOLDERS), ("PATHSPEC", &PATHSPECS), ("COMMIT", &COMMITS)]
    {
        while command.contains(word) {
            command = command.replacen(word, random.choice(values).unwrap(), 1);
        }
    }
    command
}

fn dirty_project() -> Desk {
    let desk = small_project();
    desk.sh(r"git checkout -qb other; echo other | tee src/a.py wip.txt; git add -A; git commit -qm other; git checkout -q main
        echo new > docs/new.md; ln -s docs/d.md link; git add -A; git commit -qm second; git rev-parse HEAD > .git/ORIGINAL; echo old idea >> docs/d.md; git stash -q
        echo my edit >> src/a.py; echo my addition >> docs/new.md; echo staged > staged.txt; git add staged.txt
        mkdir -p data drafts/empty lib; echo one > data/set.csv; echo draft > drafts/d.md; echo wip > wip.txt; echo notes > 'my notes.txt'
        echo KEY=value > .env; printf 'rows\0' > app.db; cd lib; git init -q; echo nested > m; git add m; git commit -qm m");
    desk
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the commands are written for GNU tools")]
fn nothing_is_lost_in_silence() {
    let pristine = dirty_project();
    if !has(&pristine, "the net", &["rsync", "perl"]) {
        return;
    }
    let first: u64 = std::env::var("SEED").map_or(0, |seed| seed.parse().unwrap());
    let (mut restored, mut misses) = (0, Vec::new());
    for seed in first..first + rounds(120) {
        let random = &mut Rng::with_seed(seed);
        let commands: Vec<String> = (0..=seed % 2).map(|_| command(random)).collect();
        let command = commands.join("; ");
        let desk = Desk::new();
        desk.sh(&format!("cp -a '{}'/. . && git update-index -q --refresh; true", pristine.root.display()));
        let before = desk.tree();
        let call = desk.bash_call(&command);
        desk.prompt("Go on.");
        if desk.before(&call).verdict() == "ask" {
            continue;
        }
        feed(desk.program("bash").args(["-c", &command]), b"");
        let changed = desk.tree() != before;
        desk.after(&call);
        let receipt = desk.stop();
        let undone = desk.attempt("undo turn");
        let after = desk.tree();
        restored += u64::from(changed && after == before);
        for (path, entry) in before.iter().filter(|(path, entry)| after.get(*path) != Some(entry)) {
            let is_named = receipt.lines().skip(1).any(|alert| alert.contains(path.as_str()));
            if !is_named && !is_in_a_commit(&desk, path, entry) {
                misses.push(format!(
                    "seed {seed}: {command}\n{path} is lost\n{receipt}\n{}{}",
                    undone.stdout, undone.stderr
                ));
                break;
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert!(restored > rounds(120) / 3, "only {restored} commands changed something and went back");
}

/// What a checkout or a reset brings is git's doing, and git has what it replaced.
fn is_in_a_commit(desk: &Desk, path: &str, entry: &Entry) -> bool {
    let has_moved = desk.sh("git log -1 --format=%s") != "second\n";
    let committed = desk.sh(&format!("git show 'ORIGINAL:{path}' 2>/dev/null; true"));
    has_moved
        && match entry {
            Entry::File(bytes, _) => committed.as_bytes() == bytes,
            Entry::Link(target) => target.as_os_str() == committed.as_str(),
            Entry::Folder => false,
        }
}
