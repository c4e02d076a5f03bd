//! What a project file adds to the dials: `protect`, `free` and presets, and that they last.

use crate::support::{Desk, lines, script};

const FILE: &str = ".agent-mixer.toml";

fn with_project(text: &str) -> Desk {
    let desk = Desk::furnished();
    desk.write(FILE, text);
    desk
}

#[test]
fn protect_holds_whatever_the_dials_say_and_by_every_route() {
    let desk = with_project("protect = ['docs']");
    desk.write(desk.mixer_home().join("config.toml"), "protect = '**/*.pem'");
    desk.sh("ln -s docs door");
    for dials in ["", "preset builder", "scope docs src; over ask", "edits ask"] {
        desk.start(dials).offer_write("docs/new.md", "x").is("deny").says("protect");
        for command in ["echo x > door/a", "rm -r docs", "mv docs src", "touch src/a.pem"] {
            desk.offer_bash(command).is("deny").says("protect");
        }
    }
    desk.start("").run_write("src/a.py", "");
    desk.run_bash(&script(&desk, "echo x > docs/by-script")).says("protected");
    assert_eq!(desk.board()["strays"].as_array().unwrap().len(), 1);
    assert!(desk.dial("board").contains("**/*.pem"));
}

#[test]
fn free_files_cost_no_lines_and_stay_under_the_scope() {
    let desk = with_project("free = ['**/*.snap']");
    desk.start("preset surgical").run_write("tests/a.snap", &lines(500));
    desk.run_bash(&script(&desk, "seq 500 > tests/b.snap")).is_quiet();
    assert_eq!(desk.used(), 0);
    desk.offer_write("docs/a.snap", "x").is("deny").says("scope");
}

#[test]
fn a_preset_takes_the_projects_scope_and_keeps_its_exclusions() {
    let desk = with_project(
        "scope = ['!lib/gen']\n[presets.surgical]\nscope = ['lib/**']\n[presets.Docs]\nscope = 'docs'\nlines = 7\ndeps = 'block'",
    );
    assert!(desk.start("scope lib").dial("board").contains("`!lib/gen`. List it under `protect`"));
    for preset in ["builder", "surgical"] {
        desk.start(&format!("preset {preset}")).run_write("lib/a.py", "x\n");
        desk.offer_write("lib/gen/a.py", "x\n").is("deny");
        desk.run(&["check", "--preset", preset, "--", "touch lib/gen/b"]).exits(1);
    }
    desk.offer_write("src/a.py", "x\n").is("deny");

    desk.start("preset docs").offer_write("docs/a.md", &lines(8)).is("deny").says("lines");
    assert_eq!(desk.board()["deps"]["value"], "block");
    assert!(desk.dial("preset show").contains("docs"));
    desk.run(&["preset", "dogs"]).exits(2).says("docs");
}

#[test]
fn surgical_fits_a_repository_without_src_or_tests() {
    let desk = Desk::new();
    assert!(desk.start("").dial("preset surgical").contains("matches no file"));
    desk.sh("mkdir lib test docs; touch lib/a.js test/a.js index.js docs/a.js");
    assert!(desk.start("").dial("preset surgical").contains("takes lib/**, test/**, index.js"));
    desk.run_write("lib/a.js", "x\n");
    desk.offer_write("docs/a.js", "x\n").is("deny");
    desk.run(&["--saved", "check", "--preset", "surgical", "--", "touch test/b.js"]).exits(0);
    desk.dial("save preset surgical");
    assert!(desk.read(desk.mixer_home().join("config.toml")).contains("src/**"));
    desk.sh("mkdir src tests");
    assert_eq!(
        desk.start("preset surgical").board()["scope"]["value"],
        serde_json::json!(["src/**", "tests/**"])
    );
}

#[test]
fn a_setting_that_does_not_apply_is_told_once() {
    for (text, key) in [
        ("edit = 'plan'", "`edit`"),
        ("deps = 'blokc'", "blokc"),
        ("reads = ['x']", "reads"),
        (
            "[presets.surgical]\nscope = 'src'\nprotect = ['docs']",
            "`protect` has no effect under [presets.surgical]",
        ),
        ("[[contract]]\nglob = 'src'\nlines = 5", "`lines` has no effect under [[contract]]"),
    ] {
        let desk = Desk::new();
        desk.start("");
        desk.write(FILE, text);
        let told = desk.prompt("Go on.").json()["systemMessage"].to_string();
        assert!(told.contains(FILE) && told.contains(key), "{told}");
        assert!(desk.prompt("And on.").json()["systemMessage"].is_null());
    }
}

#[test]
fn extra_lines_end_with_their_budget() {
    let desk = Desk::furnished();
    for next in ["preset surgical", "lines 30"] {
        desk.start("lines 1000").dial(&format!("lines +1000; {next}"));
        desk.offer_write("src/new", &lines(31)).is("deny");
        desk.prompt("/mixer lines +1000");
        desk.dial(next);
        desk.prompt("Go on.");
        desk.offer_write("src/new", &lines(31)).is("deny");
    }
}

#[test]
fn the_rules_outlast_their_file_until_reset() {
    let desk = with_project("protect = ['docs']\nlines = 5");
    desk.start("");
    desk.sh(&format!("rm {FILE}"));
    desk.prompt("On an older branch.");
    desk.offer_write("docs/a", "x").is("deny").says("protect");
    desk.offer_write("src/a", &lines(6)).is("deny");
    assert!(desk.dial("board").contains("has vanished"));
    desk.dial("reset");
    desk.run_write("docs/a", &lines(6));
}

#[test]
fn a_wrong_key_glob_or_preset_is_named_and_loosens_nothing() {
    for (text, key, verdict) in [
        ("protect = ['{docs']", "protect", "ask"),
        ("protect = ['src', 7]", "protect", "deny"),
        ("protect = 'docs, src'", "protect", "ask"),
        ("protect = ['!docs']", "protect", "ask"),
        ("lines = 1\nfree = true", "free", "deny"),
        ("lines = 1\nfree = ['!docs']", "free", "deny"),
        ("lines = 1\nprotects = ['src']", "protects", "deny"),
        ("lines = 1\n[presets.builder]\nlines = 9", "presets.builder", "deny"),
        ("lines = 1\n[presets.mine]\nline = 9", "presets.mine.line", "deny"),
    ] {
        let desk = Desk::furnished();
        for (path, name) in
            [(desk.root.join(FILE), FILE), (desk.mixer_home().join("config.toml"), "config.toml")]
        {
            desk.write(&path, text);
            let warnings = desk.start("").board()["warnings"].to_string();
            assert!([name, key, "Use "].iter().all(|part| warnings.contains(part)), "{text}: {warnings}");
            desk.offer_write("src/new", &lines(2)).is(verdict);
            std::fs::remove_file(path).unwrap();
        }
    }
    let desk = with_project("[presets.mine]\nscope = ['{src']");
    desk.start("lines 3").run(&["preset", "mine"]).exits(2).says("presets.mine.scope");
    assert_eq!(desk.board()["lines"]["value"], 3);
}
