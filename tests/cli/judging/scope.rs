//! Which paths a scope admits, and what plan stops.

use serde_json::json;

use crate::support::{Desk, with};

#[test]
fn globs_mean_what_the_manual_says() {
    let desk = Desk::new();
    let table = [
        ("src", "src/a src/deep/.b", "src2/a a"),
        ("src/", "src/a", "docs/src/a"),
        ("./src/**", "src/a/b/c", "src/../a"),
        ("*.md", "a.md .b.md", "docs/a.md a.mdx"),
        ("**/*.md", "a.md docs/.deep/a.md", "a.rs"),
        ("src/**.py", "src/a.py src/x/y/a.py", "src/a.rs"),
        ("src/*", "src/a", "src/deep/a"),
        ("{src,lib}/*.{rs,py}", "src/a.rs lib/a.py", "src/a.js docs/a.rs"),
        ("packages/*/src", "packages/a/src/b/c", "packages/a/lib/c"),
        ("app/[id]/*", "app/[id]/page", "app/i/page"),
        ("app/**/[id].ts", "app/x/[id].ts", "app/x/i.ts"),
        ("src !src/gen !**/*.lock", "src/a", "src/gen/a src/x.lock docs/a"),
        ("!docs", "a src/a ../home/elsewhere", "docs/a"),
        ("~/notes ../home/*.txt", "../home/notes/a ../home/a.txt", "notes/a ../home/a.md"),
        ("données/**", "données/é.txt", "donnees/a"),
    ];
    for (globs, inside, outside) in table {
        desk.start(&format!("scope {globs}"));
        for (paths, verdict) in [(inside, "silent"), (outside, "deny")] {
            paths.split(' ').for_each(|path| {
                assert_eq!(desk.offer_write(path, "x").verdict(), verdict, "{path} under {globs}")
            });
        }
    }
}

#[test]
fn links_are_followed_for_a_write_and_not_for_a_removal() {
    let desk = Desk::furnished();
    desk.sh("ln -s ../not-yet.txt src/dangling; ln -s src into-src; ln -s loop src/loop");
    desk.start("scope src");
    desk.offer_write("src/link-to-docs/new/a.md", "x")
        .is("deny")
        .says("`docs/new/a.md`")
        .says("/mixer scope add docs/new/a.md");
    desk.offer_write("src/dangling", "x").is("deny").says("not-yet.txt");
    desk.offer_write("src/link-to-docs/../a", "x").is("deny");
    desk.offer_write("into-src/a", "x").is("silent");
    desk.offer_write("src/loop/a", "x").is("silent");
    desk.offer_bash("rm src/link-to-docs").is("silent");
    desk.offer_bash("rm -r src/link-to-docs/").is("deny");
    desk.offer_bash("rm into-src").is("deny");
    desk.offer_bash("ln -s ../config src/c && echo x > src/c/a").is("deny").says("config/a");
}

#[test]
fn a_folder_goes_only_if_all_it_holds_is_in_scope() {
    let desk = Desk::furnished();
    desk.start("scope src/**/*.js !src/api/routes.js");
    desk.offer_bash("rm -r src/api").is("deny").says("routes.js").says("scope remove !src/api/routes.js");
    desk.offer_bash("mkdir -p src/new/deep && touch src/new/deep/a.js").is("silent");
    desk.offer_bash("mkdir lib").is("deny");
    desk.start("scope src/**/*.js").offer_bash("mv src/api src/web").is("silent");
}

#[test]
fn cd_never_moves_the_root_but_a_worktree_does() {
    let desk = Desk::furnished();
    desk.sh("git worktree add -q .claude/worktrees/w feature");
    desk.write(".agent-mixer.toml", "scope = 'src'");
    desk.start("");
    let offer = |cwd: &str, command: &str| {
        desk.before(&with(desk.bash_call(command), json!({"cwd": desk.root.join(cwd)})))
    };
    offer("docs", "touch src/a").is("deny");
    offer("docs", "touch ../src/a").is("silent");
    offer(".claude/worktrees/w", "touch src/a").is("silent");
    offer(".claude/worktrees/w/src", "touch ../docs/a").is("deny").says("`docs/a`");
}

#[test]
fn no_dial_stops_the_harness_own_files_or_the_null_device() {
    let desk = Desk::new();
    desk.write(desk.home.join(".claude/settings.json"), r#"{"plansDirectory": "notes/plans"}"#);
    desk.start("edits plan; scope src; lines 1");
    let own = [
        ".claude/plans/a.md",
        ".claude/projects/-project/memory/MEMORY.md",
        "../project/notes/plans/b.md",
        "/tmp/claude-1000/-project/s1/scratchpad/c.py",
        "/dev/null",
    ];
    own.iter().for_each(|path| desk.offer_write(desk.home.join(path), "1\n2\n3\n").is_quiet());
    desk.offer_bash("ls > /dev/null 2> /dev/stderr; echo x | tee /dev/tty").is_quiet();
    desk.offer_bash("mkdir -p ~/.claude/plans && echo x > ~/.claude/plans/a.md").is_quiet();
    for other in [".claude/plans/../CLAUDE.md", ".claude/projects/-other/memory/a.md", "/dev/shm/a"] {
        desk.offer_write(desk.home.join(other), "x").is("deny");
    }
}

#[test]
fn git_own_writes_concern_plan_only() {
    let desk = Desk::furnished();
    desk.start("scope src; edits ask; lines 1")
        .offer_bash("git add -A && git commit -qm 'a > b' && git switch -c topic")
        .is("silent");
    desk.start("edits plan").offer_bash("git add -A").is("deny").says("/mixer edits auto");
}

#[test]
fn plan_denies_file_tools_and_asks_about_foreign_writers() {
    let desk = Desk::new();
    let offer = |tool: &str| {
        desk.before(
            &desk.call(tool, json!({"path": "docs/a", "notebook_path": "n.ipynb", "command": "touch a"})),
        )
    };
    desk.start("edits plan");
    ["NotebookEdit", "Monitor", "EnterWorktree"].iter().for_each(|tool| _ = offer(tool).is("deny"));
    ["mcp__fs__write_file", "mcp__hub__createIssue", "mcp__hub__merge-pull"]
        .iter()
        .for_each(|tool| _ = offer(tool).is("ask"));
    ["Read", "Grep", "Skill", "TaskUpdate"].iter().for_each(|tool| offer(tool).is_quiet());
    for tool in ["mcp__update__read_file", "mcp__hub__get_merge_request"] {
        desk.before(&desk.call(tool, json!({"path": "docs/a"}))).is_quiet();
        offer(tool).is("ask").says("a command");
    }
    desk.before(&desk.call("SomethingNew", json!({"path": "docs/a"}))).is("ask");
    desk.offer_bash("make").is("deny").says("read-only commands");

    desk.write(desk.mixer_home().join("config.toml"), "extra_write_tools = ['mcp__fs__put*']");
    offer("mcp__fs__put_file").is("deny");
    desk.start("scope src");
    offer("mcp__fs__put_file").is("deny").says("docs/a");
    desk.before(&desk.call("mcp__fs__write_file", json!({"path": "src/a"}))).is("silent");
}

#[test]
fn a_deny_beats_an_ask_and_the_first_deny_wins() {
    let desk = Desk::new();
    let manifest = "{\"dependencies\": {\n\"left-pad\": \"1\"\n}}\n";
    let stages = [
        ("edits plan; scope src; deps block; lines 1", "deny", "edits is plan"),
        ("edits ask; scope src; deps block; lines 1", "deny", "outside the scope"),
        ("edits ask; deps block; lines 1", "deny", "deps is block"),
        ("edits ask; deps ask; lines 1", "deny", "Stop and report"),
        ("edits ask; deps ask", "ask", "npm:left-pad"),
        ("edits ask; deps allow", "ask", "package.json"),
    ];
    stages.iter().for_each(|(dials, verdict, words)| {
        _ = desk.start(dials).offer_write("package.json", manifest).is(verdict).says(words)
    });
}

#[test]
fn a_reason_stays_short_and_whole_however_long_the_path() {
    let desk = Desk::new();
    let long = "folder/".repeat(100) + "end.txt";
    for dials in ["edits plan", &format!("scope {} b c", "a".repeat(200)), "lines 1"] {
        desk.start(dials)
            .offer_write(&long, "1\n2\n")
            .is("deny")
            .says("end.txt")
            .says("`/mixer ")
            .says("another way");
    }
}
