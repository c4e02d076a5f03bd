//! The saved settings and the project file: layers, forgiving reading, and saving without loss.

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, feed};

fn saved(desk: &Desk, text: impl AsRef<[u8]>) {
    desk.write(desk.mixer_home().join("config.toml"), text);
}

fn dial(desk: &Desk, name: &str) -> Value {
    let board = desk.board();
    json!([board[name]["value"], board[name]["source"]])
}

#[test]
fn of_the_project_and_the_saved_value_the_stricter_applies() {
    let desk = Desk::new();
    saved(&desk, "edits = 'ask'\nlines = 50\nsecrets = 'block'");
    desk.write(
        ".agent-mixer.toml",
        "edits = 'auto'\nlines = 20\ndeps = 'allow'\nsyntax = 'observe'\nsecrets = 'off'",
    );
    let expected = json!({"edits": ["ask", "saved"], "lines": [20, "project"], "deps": ["ask", "default"], "syntax": ["observe", "project"], "secrets": ["block", "saved"]});
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| assert_eq!(dial(&desk, name), *value, "{name}"));
    desk.write(".agent-mixer.toml", "lines = 'off'\nedits = 'plan'");
    assert_eq!(
        (dial(&desk, "lines"), dial(&desk, "edits")),
        (json!([50, "saved"]), json!(["plan", "project"]))
    );
    desk.dial("edits auto");
    assert_eq!(dial(&desk, "edits"), json!(["auto", "session"]));
    desk.dial("reset");
    assert_eq!(dial(&desk, "edits"), json!(["plan", "project"]));
}

#[test]
fn a_project_scope_anchors_beside_its_file_and_cannot_reach_out() {
    let mut desk = Desk::new();
    saved(&desk, "scope = ['mine/**', '!**/*.lock']");
    desk.sh("git init -q; mkdir app; ln -s ../home out");
    desk.write(".agent-mixer.toml", "scope = ['app/src', 'lib', '../**', 'out/**']");
    desk.write("../.agent-mixer.toml", "edits = 'plan'");
    desk.root = desk.root.join("app");
    desk.start("").offer_write("src/a", "x").is("silent");
    desk.offer_write("src/a.lock", "x").is("deny");
    desk.offer_write(desk.home.join("a"), "x").is("deny");
    desk.write("../.agent-mixer.toml", "scope = ['app/src', 'lib']");
    desk.offer_write("mine/a", "x").is("deny");
    desk.dial("scope add docs");
    ["src/a", "../lib/a", "docs/a"].iter().for_each(|path| desk.offer_write(path, "x").is_quiet());
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let desk = Desk::new();
    let texts = [
        "\u{feff}edits = \"plan\"\r\n\r\nlines = 40\r\nscope = [\"données/**\"]\r\n",
        "# réglages\n\n\nEdits = ' PLAN '\nLINES = \"40\"\nscope = 'données/**'",
        "edits='plan'\rlines=40.0\rscope=[ 'données/**' , '' ]\r",
    ];
    for text in texts {
        saved(&desk, text);
        let board = desk.board();
        assert_eq!(
            json!([
                board["edits"]["value"],
                board["lines"]["value"],
                board["scope"]["value"],
                board["warnings"]
            ]),
            json!(["plan", 40, ["données/**"], []])
        );
    }
}

#[test]
fn an_invalid_value_never_weakens_a_dial() {
    let desk = Desk::new();
    for (text, fix) in [
        ("edits = 'plna'", "auto, ask, review or plan"),
        ("lines = -3", "whole number"),
        ("scope = [1]", "list of globs"),
        ("scope = 'a{'", "list of globs"),
    ] {
        saved(&desk, text);
        desk.start("").offer_write("a", "x").is("ask");
        desk.run(&["board"]).says("config.toml").says(text.split(' ').next().unwrap()).says(fix);
    }
    saved(&desk, "deps = true\nedit = 'plan'");
    desk.offer_bash("npm i zod").is("ask");
    desk.run(&["board"]).says("`edit` is not a setting");
}

#[test]
fn a_file_that_cannot_be_read_stops_writes_names_the_cause_and_is_not_harmed() {
    let desk = Desk::new();
    let broken: [(&[u8], &str); 4] = [
        (b"lines = 5\nedits = plan\n", "line 2, column 9"),
        ("edits = “plan”".as_bytes(), "straight quotes"),
        (b"\xff\xfee\0d\0", "UTF-16"),
        (b"# caf\xe9\n", "not UTF-8 at line 1"),
    ];
    for (bytes, cause) in broken {
        saved(&desk, bytes);
        desk.start("").offer_write("a", "x").is("deny").says(cause).says("agent-mixer doctor");
        desk.offer_bash("ls").is_quiet();
        desk.run(&["save", "lines", "9"]).exits(1).says(cause);
        assert_eq!(std::fs::read(desk.mixer_home().join("config.toml")).unwrap(), bytes);
    }
}

#[test]
fn saving_keeps_comments_order_unknown_keys_line_endings_and_links() {
    let desk = Desk::new();
    desk.write(
        "dotfiles/mixer.toml",
        "\u{feff}# mine\r\nLines = 5 # tight\r\nfuture = true\r\n\r\n[[contract]]\r\nglob = '*.py'\r\n",
    );
    desk.sh("mkdir $AGENT_MIXER_HOME; ln -s $PWD/dotfiles/mixer.toml $AGENT_MIXER_HOME/config.toml; chmod 640 dotfiles/mixer.toml");
    desk.run(&["save", "lines", "40"]).exits(0);
    desk.run(&["--saved", "scope", "add", "src/**"]).exits(0);
    let rest = "\r\n[[contract]]\r\nglob = '*.py'\r\n";
    assert_eq!(
        desk.read("dotfiles/mixer.toml"),
        format!("\u{feff}# mine\r\nLines = 40 # tight\r\nfuture = true\r\nscope = [\"src/**\"]\r\n{rest}")
    );
    desk.run(&["--saved", "reset"]).exits(0);
    assert_eq!(
        desk.read("dotfiles/mixer.toml"),
        format!("\u{feff}# mine\r\n# tight\r\nfuture = true\r\n{rest}")
    );
    desk.sh("test -L $AGENT_MIXER_HOME/config.toml && test -n \"$(find dotfiles/mixer.toml -perm 640)\"");
}

#[test]
fn save_keeps_the_session_values_and_not_the_project_ones() {
    let desk = Desk::new();
    saved(&desk, "# my defaults\n");
    desk.run(&["--project", "deps", "block"]).exits(0);
    desk.start("lines 7; save");
    assert_eq!(desk.read(".agent-mixer.toml"), "deps = \"block\"\n");
    assert_eq!(desk.read(desk.mixer_home().join("config.toml")), "# my defaults\nlines = 7\n");
}

#[test]
fn the_python_original_settings_are_read_and_carried_over() {
    let desk = Desk::new();
    let original = r#"{"deps":" Block ","edits":null,"extra_write_tools":"mcp__x","lines":50.0,"scope":["src/**",""],"note":{"a":1}}"#;
    desk.write(desk.mixer_home().join("settings.json"), original);
    desk.write(
        desk.mixer_home().join("state/0123456789abcdef0123456789abcdef.json"),
        r#"{"sid":"s1","record":{}}"#,
    );
    let before = desk.board();
    assert_eq!(
        (dial(&desk, "deps"), dial(&desk, "edits"), dial(&desk, "lines")),
        (json!(["block", "saved"]), json!(["auto", "default"]), json!([50, "saved"]))
    );
    desk.dial("save edits plan");
    assert_eq!(desk.read(desk.mixer_home().join("settings.json")), original);
    desk.sh("rm $AGENT_MIXER_HOME/settings.json");
    ["deps", "lines", "scope", "extra_write_tools"]
        .iter()
        .for_each(|name| assert_eq!(desk.board()[name], before[name]));
}

#[test]
fn without_its_own_home_mixer_follows_xdg() {
    let desk = Desk::new();
    let run = |words: &[&str]| {
        feed(
            desk.program(BINARY)
                .env("AGENT_MIXER_HOME", "")
                .env("XDG_STATE_HOME", desk.home.join("xdg"))
                .args(words),
            b"",
        )
        .code
    };
    assert_eq!((run(&["save", "lines", "9"]), run(&["--session", "a", "lines", "3"])), (0, 0));
    desk.sh("test -f ~/.config/agent-mixer/config.toml -a -f ~/xdg/agent-mixer/.lock");
}

#[test]
fn idle_sessions_are_pruned_and_at_most_a_thousand_are_kept() {
    let desk = Desk::new();
    desk.dial("edits plan");
    let count = || desk.sh("ls $AGENT_MIXER_HOME/state/sessions | wc -l").trim().to_owned();
    desk.sh("touch -t 202001010000 $AGENT_MIXER_HOME/state/sessions/*");
    desk.run(&["--session", "new", "lines", "5"]);
    assert_eq!((count().as_str(), dial(&desk, "edits")), ("1", json!(["auto", "default"])));
    desk.sh("cd $AGENT_MIXER_HOME/state/sessions; touch {1..1100}.json; sleep 0.05");
    desk.dial("edits ask");
    assert_eq!((count().as_str(), dial(&desk, "edits")), ("1000", json!(["ask", "session"])));
}

#[test]
fn saving_keeps_the_comments_inside_a_list() {
    let desk = Desk::new();
    let file = desk.mixer_home().join("config.toml");
    desk.write(
        &file,
        "scope = [\n  'src/**', # the code\n  # 'old/**',\n  'a', # goes\n  'b' # last\n] # after\n",
    );
    for words in [["add", "lib/**"], ["remove", "a"]] {
        desk.run(&[&["save", "scope"], &words[..]].concat()).exits(0);
    }
    let expected =
        "scope = [\n  'src/**', # the code\n  # 'old/**', # goes\n  'b', # last\n  \"lib/**\",\n] # after\n";
    assert_eq!(desk.read(&file), expected);
}
