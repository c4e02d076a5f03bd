//! `init` fits `surgical` to a repository.

use crate::support::{BINARY, Desk, feed};

/// A file that lists members, with its text; files that are source or tests; files that are neither.
const LAYOUTS: [(&str, &str, &str, &str); 7] = [
    ("pyproject.toml", "", "pkg/a.py pkg/data.json tests/b.py", "docs/conf.py setup.py scripts/c.py"),
    ("go.mod", "", "a.go internal/b/b.go cmd/c/main.go", "README.md vendor/d/d.go"),
    ("go.work", "use (\n\t./api // it\n\t./web\n)", "api/a.go web/x/b.go", "api/go.mod"),
    (
        "package.json",
        "\u{feff}{\"workspaces\": {\"packages\": [\"apps/*\"]}}",
        "apps/a/src/a.ts apps/b/lib/b.js apps/b/index.js",
        "apps/a/package.json apps/a/vite.config.ts apps/a/dist/a.js",
    ),
    (
        "pnpm-workspace.yaml",
        "packages:\r\n  - 'packages/**'\r\n  - test/fixtures/app\r\n  - '!x'\r\n",
        "packages/a/src/a.vue packages/a/a.d.ts test/a.ts test/fixtures/app/package.json",
        "packages/a/package.json",
    ),
    (
        "Cargo.toml",
        "[workspace]\nmembers = ['crates/*']",
        "src/a.rs crates/a/src/lib.rs",
        "build.rs crates/a/Cargo.toml",
    ),
    (
        "pyproject.toml",
        "[tool.uv.workspace]\nmembers = ['core']",
        "core/core/a.py tests/a.py",
        "core/pyproject.toml",
    ),
];

#[test]
fn source_and_tests_pass_under_surgical_and_the_rest_does_not() {
    for (manifest, text, inside, outside) in LAYOUTS {
        for git in ["true", "git init -q; git add -A"] {
            let desk = Desk::new();
            inside.split(' ').chain(outside.split(' ')).for_each(|file| desk.write(file, ""));
            desk.write(manifest, text);
            desk.sh(git);
            desk.run(&["init", "--yes"]).exits(0);
            assert_eq!(desk.start("preset surgical").board()["warnings"], serde_json::json!([]));
            for (files, verdict) in [(inside, "silent"), (outside, "deny"), (manifest, "deny")] {
                for file in files.split(' ') {
                    let verdict_given = desk.offer_write(file, "\n").verdict();
                    assert_eq!(verdict_given, verdict, "{file}\n{}", desk.read(".agent-mixer.toml"));
                }
            }
        }
    }
}

#[test]
fn it_writes_only_when_told_at_the_top_and_never_over_a_file() {
    let desk = Desk::furnished();
    desk.sh("mkdir -p .github/workflows; touch tests/a.snap .github/workflows/ci.yml; git add -A");
    let before = desk.tree();
    desk.run(&["init"])
        .exits(0)
        .says("\nfree = [\"**/*.snap\"]")
        .says("# protect = [\".github/workflows/**\"");
    assert_eq!(desk.tree(), before);
    feed(desk.program(BINARY).args(["init", "--yes"]).current_dir(desk.root.join("src")), b"").exits(0);
    assert!(desk.read(".agent-mixer.toml").contains("[presets.surgical]"));

    desk.write(".agent-mixer.toml", "lines = 1");
    desk.run(&["init", "--yes"]).exits(1).says("there already");
    assert_eq!(desk.read(".agent-mixer.toml"), "lines = 1");
    desk.sh("rm .agent-mixer.toml");
    assert_ne!(desk.start("").offer_bash("agent-mixer init --yes").verdict(), "silent");
}
