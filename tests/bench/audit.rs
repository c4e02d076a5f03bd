//! Work on a whole repository, against what git takes for the like.

use serde_json::json;

use crate::measure::{ROOMY, SETTINGS, Subject, clock, hook, medians, megabytes_of_both, row, time};
use crate::support::{BINARY, Desk};

/// All its objects are loose, as before git first packs them.
pub fn fresh_repository(files: usize) -> Desk {
    let desk = Desk::new();
    for number in 0..files {
        let path = format!("src/{}/{}/{number}.rs", number / 1000, number / 25 % 40);
        desk.write(path, format!("// file {number:<41}\n").repeat(20));
    }
    desk.write(".gitignore", "target/\n*.log\n");
    desk.sh(
        "git init -q && git config gc.auto 0 && sleep 1 && git add -A && git commit -qm all && git status",
    );
    desk
}

/// Packed, as a clone is.
pub fn repository(files: usize) -> Desk {
    let desk = fresh_repository(files);
    desk.sh("git repack -adq --window=0 && sync");
    desk
}

pub fn git(desk: &Desk, words: &str) -> f64 {
    let mut git = desk.program("git");
    git.args(words.split(' '));
    time(git, b"")
}

fn status(desk: &Desk) -> Subject<'_> {
    Box::new(|| git(desk, "status --porcelain -uall"))
}

pub fn both_hooks(desk: &Desk, between: impl FnOnce()) -> f64 {
    let call = desk.bash_call("make");
    let first = hook(desk, "PreToolUse", &call);
    between();
    first + hook(desk, "PostToolUse", &call)
}

fn forget_notes(desk: &Desk) {
    desk.sh("rm -rf $AGENT_MIXER_HOME/state/notes");
}

fn first_time(desk: &Desk) -> Subject<'_> {
    Box::new(|| {
        forget_notes(desk);
        both_hooks(desk, || ())
    })
}

pub fn at_each_size() {
    for (files, size) in [(20_000, "20,000"), (100_000, "100,000")] {
        let desk = repository(files);
        // What other undo tools keep: a second git folder over the same files. It borrows the objects.
        desk.sh("git init -q --bare ../shadow && cp .git/index ../shadow && echo $PWD/.git/objects > ../shadow/objects/info/alternates");
        let snapshot = || {
            git(&desk, "--git-dir=../shadow --work-tree=. add -A")
                + git(&desk, "--git-dir=../shadow write-tree")
        };
        let rewrite = || desk.write("src/0/0/0.rs", format!("{}\n", fastrand::u64(..)));
        let shadow = || {
            let first = snapshot();
            rewrite();
            first + snapshot()
        };
        for (name, dials) in SETTINGS {
            desk.start(dials);
            let [git, first] = medians(5, [status(&desk), first_time(&desk)]);
            let [idle_git, idle] = medians(11, [status(&desk), Box::new(|| both_hooks(&desk, || ()))]);
            let [busy_git, busy, shadow] =
                medians(11, [status(&desk), Box::new(|| both_hooks(&desk, rewrite)), Box::new(shadow)]);
            let what = |what: &str| format!("{size} files, {name}: {what}");
            row(&what("git status"), idle_git * 1e3, "ms", None);
            row(&what("the first time"), first / git, "× git status", Some(3.0));
            row(&what("the command changes nothing"), idle / idle_git, "× git status", Some(1.5));
            row(&what("it changes a file"), busy / busy_git, "× git status", Some(1.5));
            row(&what("it changes a file"), busy / shadow, "× shadow", Some(0.6));
        }
        forget_notes(&desk);
        for what in ["the first time", "after that"] {
            let peak = megabytes_of_both(&desk, &desk.bash_call("make"), rewrite);
            row(&format!("{size} files: peak memory {what}"), peak, "MB", Some(60.0));
        }
    }
    let desk = fresh_repository(20_000);
    desk.start("").sh("sync");
    let [git, first] = medians(5, [status(&desk), first_time(&desk)]);
    row("20,000 files, no object packed: the first time", first / git, "× git status", Some(3.0));
}

/// What is noted of ignored files must not grow with them.
pub fn beside_ignored_files() {
    let desk = repository(20_000);
    desk.write(".git/info/exclude", "node_modules/\ndata/\n.env\n*.db\n");
    desk.sh("echo KEY=value > .env; head -c 1M /dev/urandom > app.db");
    desk.start("");
    let measure = |what: &str| {
        desk.sh("sync; sleep .1");
        let rewrite = || desk.write("src/0/0/0.rs", format!("{}\n", fastrand::u64(..)));
        let [git, idle, busy] = medians(
            21,
            [status(&desk), Box::new(|| both_hooks(&desk, || ())), Box::new(|| both_hooks(&desk, rewrite))],
        );
        row(&format!("{what}: the command changes nothing"), idle / git, "× git status", Some(1.5));
        row(&format!("{what}: it changes a file"), busy / git, "× git status", Some(1.5));
    };
    measure("an .env and a database");
    for number in 0..100_000 {
        desk.write(format!("node_modules/{}/lib/{number}.js", number / 20), "");
    }
    measure("and a node_modules of 100,000 files");
    desk.sh("mkdir data; for n in $(seq 2000); do truncate -s 5M data/$n.bin; done");
    measure("and 10 GB of data in 2,000 files");

    let rename = || {
        let mut seconds = 0.0;
        for command in ["mv src/0/0/1.rs src/0/0/moved.rs", "mv src/0/0/moved.rs src/0/0/1.rs"] {
            let call = desk.bash_call(command);
            seconds += hook(&desk, "PreToolUse", &call);
            desk.sh(command);
            seconds += hook(&desk, "PostToolUse", &call);
        }
        seconds / 2.0
    };
    let [git, moved] = medians(11, [status(&desk), Box::new(rename)]);
    row("both hooks around a mv", moved / git, "× git status", None);
}

/// Every file of a repository has changed.
pub fn undo_and_verify() {
    let desk = repository(5_000);
    let change_all = || {
        let line = format!("// {}\n", fastrand::u64(..));
        for path in desk.sh("git ls-files src").lines() {
            desk.write(path, desk.read(path) + &line);
        }
    };
    let undo = || {
        both_hooks(desk.start(ROOMY), change_all);
        desk.hook("claude", "Stop", json!({})).says("5000 files");
        desk.sh("sync");
        let seconds = clock(|| desk.dial("undo turn"));
        assert_eq!(desk.sh("git status --porcelain"), "");
        seconds
    };
    let checkout = || {
        change_all();
        desk.sh("sync");
        git(&desk, "checkout -q -- .")
    };
    let [theirs, ours] = medians(5, [Box::new(checkout), Box::new(undo)]);
    row("git checkout -- ., 5,000 changed files", theirs * 1e3, "ms", None);
    row("undo turn, of the same change", ours / theirs, "× git checkout", Some(3.0));

    desk.write(".agent-mixer.toml", "scope = ['src/**']\nprotect = ['vendor']\nfree = ['**/*.snap']\n");
    desk.sh("git add -A; git commit -qm rules; git branch base");
    change_all();
    desk.sh("sleep 1; git commit -qam change");
    let verify = || clock(|| desk.sh(&format!("'{BINARY}' verify --base base")));
    let [theirs, ours] = medians(11, [Box::new(|| git(&desk, "diff --numstat base")), Box::new(verify)]);
    row("git diff --numstat, 5,000 changed files", theirs * 1e3, "ms", None);
    row("verify, on the same change", ours / theirs, "× git diff", Some(3.0));
}
