//! Random turns by file tool, shell and script, in a dirty tree, with the person editing in between.

use std::collections::BTreeMap;
use std::process::Stdio;

use fastrand::Rng;

use crate::support::{BINARY, Desk, Entry, feed, rounds, script};

type Tree = BTreeMap<String, Entry>;

/// The agent edits the top of these and the person the bottom, so their edits always merge.
const SHARED: [&str; 3] = ["clean", "dirty", "dir/untracked"];
const PATHS: [&str; 8] = ["a", "b", "link", "dir/c", "box", "box/d", "new", "new/deep/e"];
const CHANGES: [&str; 10] = [
    "mkdir -p $(dirname @A) && echo @N > @A",
    "test -f @A && echo @N >> @A",
    "rm -rf @A",
    "mv @A @B",
    "cp -R @A @B",
    "test -f @A && chmod 755 @A",
    "rm -rf @A; ln -s @B @A",
    "rm -rf @A; mkdir @A; echo @N > @A/inner",
    "sed -i '1i\\\nagent @N' @S",
    "sed -i 1s/.*/@N/ @S",
];

fn furnished(seed: u64) -> Desk {
    let desk = Desk::new();
    desk.sh("mkdir dir box; for f in clean dirty a dir/c box/d; do seq -f \"$f %g\" 9 > $f; done; ln -s a link; echo '*.log' > .gitignore");
    desk.sh(if !seed.is_multiple_of(4) { "git init -q; git add -A; git commit -qm a" } else { "true" });
    desk.sh(r"echo unsaved >> dirty; seq 9 > dir/untracked; printf 'b\r\n\0' > b; echo ignored > x.log");
    desk
}

fn play(desk: &Desk, random: &mut Rng, story: &mut String) {
    let number = format!("n{}", random.u32(..));
    let command =
        random.choice(CHANGES).unwrap().replace("@N", &number).replace("@S", random.choice(SHARED).unwrap());
    let command =
        command.replace("@A", random.choice(PATHS).unwrap()).replace("@B", random.choice(PATHS).unwrap());
    let route = random.usize(..5);
    *story += &format!("\n{route}: {command}");
    match route {
        0 => {
            let path = random.choice(["x.log", "tool/made", "clean", "dirty"]).unwrap();
            let old = std::fs::read_to_string(desk.root.join(path)).unwrap_or_default();
            *story += &format!(" (instead: write {path})");
            desk.run_write(path, &format!("{number}\n{old}"));
        }
        1 | 2 => desk.run_bash(&command).is_quiet(),
        _ => desk.run_bash(&script(desk, &command)).is_quiet(),
    }
}

/// The person appends to a file, in the tree on the disk and in the one that undo has to give.
fn append(desk: &Desk, earlier: &mut Tree, random: &mut Rng, story: &mut String) {
    let (path, line) =
        (random.choice([&SHARED[..], &["notes"]].concat()).unwrap(), format!("person {}\n", random.u32(..)));
    *story += &format!("\nperson: {path}");
    desk.sh(&format!("printf '{line}' >> {path}"));
    match earlier.entry(path.to_owned()).or_insert_with(|| Entry::File(Vec::new(), mode(desk, path))) {
        Entry::File(bytes, _) => bytes.extend(line.bytes()),
        other => panic!("{other:?}"),
    }
}

fn mode(desk: &Desk, path: &str) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&desk.root.join(path).metadata().unwrap())
}

/// A patch knows no folders.
fn without_folders(mut tree: Tree) -> Tree {
    tree.retain(|_, entry| *entry != Entry::Folder);
    tree
}

#[track_caller]
fn assert_same(found: &Tree, wanted: &Tree, story: &str) {
    let differing = found.keys().chain(wanted.keys()).filter(|path| found.get(*path) != wanted.get(*path));
    let differing: Vec<_> = differing.map(|path| (path, found.get(path), wanted.get(path))).collect();
    assert!(differing.is_empty(), "{story}\n{differing:?}");
}

#[test]
fn undo_gives_the_earlier_tree_with_the_persons_edits_and_redo_the_later_one() {
    for seed in 0..rounds(40) {
        let (desk, mut random, mut story) = (furnished(seed), Rng::with_seed(seed), format!("seed {seed}"));
        desk.start(if !seed.is_multiple_of(4) { "" } else { "lines 10000" });
        for _ in 0..2 {
            let mut earlier = desk.tree();
            desk.run_write("marker", &story);
            for _ in 0..random.usize(1..7) {
                play(&desk, &mut random, &mut story);
                if random.usize(..3) == 0 {
                    append(&desk, &mut earlier, &mut random, &mut story);
                }
            }
            desk.prompt("Next.");
            let later = desk.tree();

            let patch = desk.sh(&format!("'{BINARY}' diff > ~/patch; cat ~/patch"));
            let mut copy = Desk::new();
            copy.sh(&format!("cp -a '{}' copy", desk.root.display()));
            copy.root.push("copy");
            // Git cannot take a folder back to a file, or the other way round, in one patch.
            let changes_kind = |(path, entry): (&String, &Entry)| {
                later.get(path).is_some_and(|now| (*now == Entry::Folder) != (*entry == Entry::Folder))
            };
            if !earlier.iter().any(changes_kind) {
                let applied =
                    feed(copy.program("git").args(["apply", "-R"]).arg(desk.home.join("patch")), b"");
                let earlier = without_folders(earlier.clone());
                assert_same(
                    &without_folders(copy.tree()),
                    &earlier,
                    &format!("{story}\n{patch}\n{applied:?}"),
                );
            }

            let printed = desk.dial("undo turn");
            assert_same(&desk.tree(), &earlier, &format!("{story}\n{printed}"));
            let printed = desk.dial("redo");
            assert_same(&desk.tree(), &later, &format!("{story}\n{printed}"));
            story += "\nnext turn";
        }
    }
}

#[test]
fn after_a_kill_at_any_point_both_trees_can_still_be_had() {
    for seed in 0..rounds(40) {
        let (desk, mut random, mut story) = (furnished(1), Rng::with_seed(seed), format!("seed {seed}"));
        let mut earlier = desk.tree();
        desk.start("").run_write("marker", "x");
        (0..5).for_each(|_| play(&desk, &mut random, &mut story));
        append(&desk, &mut earlier, &mut random, &mut story);
        let later = desk.tree();
        for words in [&["undo", "turn"][..], &["redo"], &["undo", "turn"]] {
            let mut child =
                desk.program(BINARY).args(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            // The first change to the journal comes just before the first to the tree.
            let journal = || {
                desk.mixer_home()
                    .join("state/journal")
                    .read_dir()
                    .unwrap()
                    .flatten()
                    .map(|folder| folder.path().join("1.jsonl").metadata().unwrap().len())
                    .sum::<u64>()
            };
            let size = journal();
            while journal() == size && child.try_wait().unwrap().is_none() {}
            std::thread::sleep(std::time::Duration::from_micros(random.u64(..2000)));
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        let printed = desk.dial("undo turn");
        assert_same(&desk.tree(), &earlier, &format!("{story}\n{printed}"));
        let printed = desk.dial("redo; redo; redo; redo");
        assert_same(&desk.tree(), &later, &format!("{story}\n{printed}"));
    }
}
