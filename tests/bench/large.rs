//! Large inputs: cost has to grow no faster than they do.

use serde_json::Value;

use crate::audit::repository;
use crate::measure::{ROOMY, Subject, clock, hook, medians, megabytes, megabytes_of_both, row};
use crate::support::Desk;

/// `call` makes the small call for 0, and the large one for 1.
fn tenfold(what: &str, desks: [&Desk; 2], call: impl Fn(&Desk, usize) -> Value) {
    let call = &call;
    let before = |size: usize| -> Subject {
        Box::new(move || {
            let call = call(desks[size], size);
            [hook(desks[size], "PreToolUse", &call), hook(desks[size], "PostToolUseFailure", &call)][0]
        })
    };
    let [small, large] = medians(15, [0, 1].map(before));
    row(&format!("ten times the {what}: time"), large / small, "×", Some(12.0));
    let [small, large] = [0, 1].map(|size| megabytes_of_both(desks[size], &call(desks[size], size), || ()));
    row(&format!("ten times the {what}: memory"), large / small, "×", Some(12.0));
}

pub fn growth() {
    let desk = Desk::furnished();
    desk.start(ROOMY);
    let text = |lines: usize| {
        (0..lines).map(|number| format!("let value_{number} = compute({number});\n")).collect::<String>()
    };
    desk.write("src/large-0", text(30_000));
    desk.write("src/large-1", text(300_000));
    tenfold("file (30,000 lines to 300,000)", [&desk; 2], |desk, size| {
        desk.edit_call(&format!("src/large-{size}"), "(20000)", "(0)")
    });
    let heredocs = [3_000, 30_000].map(|lines| format!("cat > src/new <<'EOF'\n{}EOF", text(lines)));
    tenfold("heredoc (3,000 lines to 30,000)", [&desk; 2], |desk, size| desk.bash_call(&heredocs[size]));
    let lists = [1_000, 10_000].map(|commands| "grep -n word src/app.py | head -3; ".repeat(commands));
    tenfold("command (1,000 pipelines to 10,000)", [&desk; 2], |desk, size| desk.bash_call(&lists[size]));
    let trees = [2_000, 20_000].map(repository);
    tenfold("tree (2,000 files to 20,000)", trees.each_ref().map(|tree| tree.start(ROOMY)), |desk, _| {
        desk.bash_call("make")
    });
}

pub fn extremes() {
    let desk = Desk::furnished();
    desk.start(ROOMY);
    let list = desk.bash_call(&"ls;".repeat((4 << 20) / 3));
    row("a 4 MiB list of commands", megabytes(&desk, "PreToolUse", &list), "MB", Some(100.0));
    let heredoc =
        desk.bash_call(&format!("cat > src/new <<'EOF'\n{}EOF", "some words\n".repeat((4 << 20) / 12)));
    row("a 4 MiB heredoc", megabytes_of_both(&desk, &heredoc, || ()), "MB", Some(100.0));

    desk.sh("for n in $(seq 30); do head -c 20M /dev/urandom > src/$n.bin; done; git -c core.compression=0 add src");
    let peak = megabytes_of_both(&desk, &desk.bash_call("make"), || drop(desk.sh("rm src/*.bin")));
    row("the audit of 600 MiB of removed binaries", peak, "MB", Some(100.0));

    let install = || {
        for number in 0..20_000 {
            desk.write(format!("node_modules/{}/lib/{number}.js", number / 20), "module.exports = 1;\n");
        }
    };
    install();
    let judge = || {
        let call = desk.bash_call("rm -rf node_modules");
        hook(&desk, "PreToolUse", &call) + hook(&desk, "PostToolUse", &call)
    };
    let run = || {
        let seconds = clock(|| desk.sh("rm -rf node_modules"));
        install();
        seconds
    };
    let [judging, running] = medians(3, [Box::new(judge), Box::new(run)]);
    row("judging `rm -rf node_modules`, 20,000 files", judging / running, "× running it", Some(0.25));
}
