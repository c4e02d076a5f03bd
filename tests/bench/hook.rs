//! What the hook costs, as ratios of whole-process runs that are interleaved so that they share the noise.
//!
//! `cargo bench`, or `cargo bench -- PATH_TO_OPENMOAT` to compare with that peer. Needs Linux and GNU time.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../cli/desk.rs"]
mod desk;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use desk::{BINARY, Desk, feed};
use serde_json::Value;

const DIALS: &str = "scope src/** tests/**; lines 1000000000";
const READ: &str = "git status --short && grep -rn TODO src | head -20";

/// One thing to time. It returns the seconds that count, and may do more before and after.
type Subject<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// Runs a process to its end. It has to succeed, and a hook of Mixer's has to stay silent.
fn time(mut command: Command, input: &[u8]) -> f64 {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    assert!(
        output.status.success() && (command.get_program() != BINARY || output.stdout.is_empty()),
        "{output:?}"
    );
    seconds
}

fn hook(desk: &Desk, event: &str, call: &Value) -> f64 {
    time(desk.hook_command("claude"), desk.payload(event, call.clone()).to_string().as_bytes())
}

/// The median of each subject, with all of them taken in turn in every round.
fn medians<const N: usize>(rounds: usize, mut subjects: [Subject; N]) -> [f64; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for round in 0..rounds {
        (0..N).map(|index| (index + round) % N).for_each(|index| samples[index].push(subjects[index]()));
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    })
}

fn peak_megabytes(desk: &Desk, call: &Value) -> f64 {
    let mut command = desk.program("/usr/bin/time");
    command.args(["-f", "%M", BINARY, "hook", "claude"]).env("CLAUDE_PROJECT_DIR", &desk.root);
    let kilobytes: f64 = feed(&mut command, desk.payload("PreToolUse", call.clone()).to_string().as_bytes())
        .stderr
        .trim()
        .parse()
        .unwrap();
    hook(desk, "PostToolUse", call);
    kilobytes / 1024.0
}

fn row(what: &str, value: f64, unit: &str, most: Option<f64>) {
    let verdict =
        most.map(|most| format!("{} (at most {most})", if value <= most { "ok  " } else { "MISS" }));
    println!("{what:<58} {value:>8.2} {unit:<14} {}", verdict.unwrap_or_default());
}

fn furnished() -> Desk {
    let desk = Desk::furnished();
    desk.start(DIALS);
    desk
}

fn read(desk: &Desk) -> Subject<'_> {
    Box::new(|| hook(desk, "PreToolUse", &desk.bash_call(READ)))
}

fn edit_call(desk: &Desk) -> Value {
    desk.edit_call("src/app.py", "TIMEOUT = 30", "TIMEOUT = 60")
}

/// Times the hook before a call. The one after it runs too, as it would.
fn before<'a>(desk: &'a Desk, call: impl Fn(&Desk) -> Value + 'a) -> Subject<'a> {
    Box::new(move || {
        let call = call(desk);
        [hook(desk, "PreToolUse", &call), hook(desk, "PostToolUse", &call)][0]
    })
}

fn ordinary_calls(peer: Option<&str>) {
    let (empty, crowded, busy) = (furnished(), furnished(), furnished());
    let baseline = empty.home.join("baseline");
    let mut rustc = Command::new("rustc");
    rustc.args([
        "-O",
        "-Cpanic=abort",
        "-Cstrip=symbols",
        "-Ctarget-feature=+crt-static",
        "-Crelocation-model=static",
        "-o",
    ]);
    assert!(
        rustc
            .arg(&baseline)
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench/baseline.rs"))
            .status()
            .unwrap()
            .success()
    );
    (0..999).for_each(|number| _ = crowded.run(&["--session", &format!("other-{number}"), "lines", "5"]));
    (0..1000).for_each(|_| _ = before(&busy, edit_call)());

    let payload = empty.payload("PreToolUse", empty.bash_call(READ)).to_string();
    let [floor, reads, edits, afters, crowded_reads, crowded_edits, busy_reads, busy_edits] = medians(
        800,
        [
            Box::new(|| time(empty.program(&baseline), payload.as_bytes())),
            read(&empty),
            before(&empty, edit_call),
            Box::new(|| {
                let call = edit_call(&empty);
                [hook(&empty, "PreToolUse", &call), hook(&empty, "PostToolUse", &call)][1]
            }),
            read(&crowded),
            before(&crowded, edit_call),
            read(&busy),
            before(&busy, edit_call),
        ],
    );
    row("baseline", floor * 1e3, "ms", None);
    row("a read-only shell command", reads / floor, "× baseline", Some(2.0));
    row("an Edit that is diffed and charged", edits / floor, "× baseline", Some(3.0));
    row("the hook after that Edit", afters / floor, "× baseline", None);
    row("the read, with 1,000 sessions stored", crowded_reads / reads, "× empty store", Some(1.2));
    row("the Edit, with 1,000 sessions stored", crowded_edits / edits, "× empty store", Some(1.2));
    row("the read, after 1,000 calls in the turn", busy_reads / reads, "× empty store", Some(1.2));
    row("the Edit, after 1,000 calls in the turn", busy_edits / edits, "× empty store", Some(1.2));
    row("peak memory of the read", peak_megabytes(&empty, &empty.bash_call(READ)), "MB", Some(10.0));
    row("peak memory of the Edit", peak_megabytes(&empty, &edit_call(&empty)), "MB", Some(10.0));

    let Some(peer) = peer else { return };
    feed(empty.program(peer).args(["init", "--hosts", "claude-code"]), b"").exits(0);
    let guard = || {
        let mut guard = empty.program(peer);
        guard.args(["guard", "--host", "claude-code"]).env("CLAUDE_PROJECT_DIR", &empty.root);
        time(guard, payload.as_bytes())
    };
    let [ours, theirs] = medians(200, [read(&empty), Box::new(guard)]);
    row("the read, against OpenMoat", ours / theirs, "× OpenMoat", Some(0.1));
}

fn growth(what: &str, desks: [&Desk; 2], rounds: usize, call: impl Fn(&Desk, usize) -> Value) {
    let [small, large] = medians(
        rounds,
        [0, 1].map(|size| {
            before(desks[size], {
                let call = &call;
                move |desk| call(desk, size)
            })
        }),
    );
    row(&format!("ten times the {what}: time"), large / small, "×", Some(12.0));
    let [small, large] = [0, 1].map(|size| peak_megabytes(desks[size], &call(desks[size], size)));
    row(&format!("ten times the {what}: memory"), large / small, "×", Some(12.0));
}

fn large_inputs() {
    let desk = furnished();
    let text = |lines: usize| {
        (0..lines).map(|number| format!("let value_{number} = compute({number});\n")).collect::<String>()
    };
    [30_000, 300_000]
        .iter()
        .enumerate()
        .for_each(|(size, lines)| desk.write(format!("src/large-{size}"), text(*lines)));
    growth("file (30,000 lines to 300,000)", [&desk; 2], 15, |desk, size| {
        desk.edit_call(&format!("src/large-{size}"), "(20000)", "(0)")
    });
    let heredocs = [3_000, 30_000].map(|lines| format!("cat > src/new <<'EOF'\n{}EOF", text(lines)));
    growth("heredoc (3,000 lines to 30,000)", [&desk; 2], 15, |desk, size| desk.bash_call(&heredocs[size]));
    let lists = [1_000, 10_000].map(|commands| "grep -n word src/app.py | head -3; ".repeat(commands));
    growth("command (1,000 pipelines to 10,000)", [&desk; 2], 15, |desk, size| desk.bash_call(&lists[size]));
}

fn repository(files: usize) -> Desk {
    let desk = Desk::new();
    (0..files).for_each(|number| {
        desk.write(
            format!("src/{}/{}/{number}.rs", number / 1000, number / 25 % 40),
            format!("// file {number}\n").repeat(20),
        )
    });
    desk.write(".gitignore", "target/\n*.log\n");
    desk.sh(
        "git init -q && sleep 1 && git add -A && git -c gc.auto=0 commit -qm all && git status --porcelain",
    );
    desk.start(DIALS);
    desk
}

fn audit() {
    let desks = [5_000, 10_000, 100_000].map(repository);
    for (desk, name) in [(&desks[0], "5,000"), (&desks[2], "100,000")] {
        let both_hooks = |between: &dyn Fn()| {
            let call = desk.bash_call("make");
            let first = hook(desk, "PreToolUse", &call);
            between();
            first + hook(desk, "PostToolUse", &call)
        };
        let first_note = both_hooks(&|| ());
        let status = || {
            let mut git = desk.program("git");
            git.args(["status", "--porcelain", "-uall"]);
            time(git, b"")
        };
        let rewrite = || desk.write("src/0/0/0.rs", format!("{}\n", fastrand::u64(..)));
        let [git, idle, writing] = medians(
            15,
            [Box::new(status), Box::new(|| both_hooks(&|| ())), Box::new(|| both_hooks(&rewrite))],
        );
        row(&format!("git status, {name} files"), git * 1e3, "ms", None);
        row(&format!("the audit's two hooks, {name} files"), idle / git, "× git status", Some(3.0));
        row("  if the command changes a file", writing / git, "× git status", Some(3.0));
        row("  the first time, with the first note", first_note / git, "× git status", None);
    }
    before(&desks[1], |desk| desk.bash_call("make"))();
    growth("tree (10,000 files to 100,000)", [&desks[1], &desks[2]], 15, |desk, _| desk.bash_call("make"));
}

/// Every file of a repository has changed.
fn verify() {
    let desk = repository(5_000);
    desk.write(".agent-mixer.toml", "scope = ['src/**']\nprotect = ['vendor']\nfree = ['**/*.snap']\n");
    desk.sh("git add -A; git -c gc.auto=0 commit -qm rules; git branch base; find src -type f | xargs sed -i '5s/$/ changed/'");
    desk.sh("sleep 1; git -c gc.auto=0 commit -qam change");
    let shell = |script: String| -> Subject {
        let desk = &desk;
        Box::new(move || {
            let started = Instant::now();
            desk.sh(&script);
            started.elapsed().as_secs_f64()
        })
    };
    let [git, ours] = medians(
        15,
        [shell("git diff --numstat base".into()), shell(format!("'{BINARY}' verify --base base"))],
    );
    row("git diff --numstat, 5,000 changed files", git * 1e3, "ms", None);
    row("verify, on the same change", ours / git, "× git diff", Some(3.0));
}

fn main() {
    let peer = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    ordinary_calls(peer.as_deref());
    large_inputs();
    audit();
    verify();
}
