//! Install then uninstall gives back the same bytes, however the settings were saved.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Desk, checksums, with};

/// Each harness's file, with two events that Mixer hooks.
const HARNESSES: [(&str, &str, [&str; 2]); 5] = [
    ("claude", ".claude/settings.json", ["PreToolUse", "Stop"]),
    ("codex", ".codex/hooks.json", ["PreToolUse", "Stop"]),
    ("droid", ".factory/settings.json", ["PreToolUse", "Stop"]),
    ("gemini", ".gemini/settings.json", ["BeforeTool", "AfterAgent"]),
    ("qwen", ".qwen/settings.json", ["PreToolUse", "Stop"]),
];

/// One person's way of writing JSON.
struct Hand {
    rng: Rng,
    /// `None` writes everything on one line.
    indent: Option<&'static str>,
    comments: bool,
}

impl Hand {
    fn gap(&mut self, depth: usize) -> String {
        let mut gap = ["", "", "", " "][self.rng.usize(..4)].to_owned();
        match self.rng.u8(..12) {
            0 if self.comments => gap += " /* a, // ] */",
            1 | 2 if self.comments => gap += " // naïve }, \n",
            3 if self.indent.is_some() => gap += "\n",
            4 => return gap,
            _ => {}
        }
        gap + &self.indent.map(|indent| format!("\n{}", indent.repeat(depth))).unwrap_or_default()
    }

    fn write(&mut self, value: &Value, depth: usize) -> String {
        let (brackets, mut items): (_, Vec<String>) = match value {
            Value::Array(items) => {
                (["[", "]"], items.iter().map(|item| self.write(item, depth + 1)).collect())
            }
            Value::Object(items) => (
                ["{", "}"],
                items.iter().map(|(key, item)| format!("{key:?}: {}", self.write(item, depth + 1))).collect(),
            ),
            other => return other.to_string(),
        };
        if value.is_object() {
            self.rng.shuffle(&mut items);
        }
        let items: Vec<_> = items.into_iter().map(|item| self.gap(depth + 1) + &item).collect();
        let closing = if items.is_empty() && self.rng.bool() { String::new() } else { self.gap(depth) };
        format!("{}{}{closing}{}", brackets[0], items.join(","), brackets[1])
    }
}

fn random_settings(rng: &mut Rng, events: [&str; 2]) -> Value {
    let mut settings = json!({});
    if rng.bool() {
        settings = json!({"model": "café // \"x\"", "permissions": {"allow": []}});
    }
    if rng.u8(..4) > 0 {
        let group = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "lint, then ]"}]});
        let mut hooks = json!({});
        for event in events.into_iter().chain(["Notification"]) {
            if rng.bool() {
                hooks[event] = vec![group.clone(); rng.usize(..3)].into();
            }
        }
        settings["hooks"] = hooks;
    }
    settings
}

fn random_text(rng: &mut Rng, settings: &Value) -> String {
    let indent = [None, Some("  "), Some("    "), Some("\t"), Some("")][rng.usize(..5)];
    let mut hand = Hand { rng: rng.fork(), indent, comments: rng.bool() };
    let start = ["", "", "\n", "// mine\n"][rng.usize(..4)];
    let end = ["", "\n", "\n\n", " // end"][rng.usize(..4)];
    let text =
        format!("{}{start}{}{end}", if rng.u8(..4) == 0 { "\u{feff}" } else { "" }, hand.write(settings, 0));
    if rng.bool() { text.replace('\n', "\r\n") } else { text }
}

#[test]
fn any_settings_file_comes_back_byte_for_byte() {
    let desk = Desk::new();
    let ours = HARNESSES.map(|(harness, ..)| desk.run(&["install", harness, "--settings-json"]).json());
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let which = rng.usize(..HARNESSES.len());
        let (harness, file, events) = HARNESSES[which];
        let (path, settings) = (desk.home.join(file), random_settings(&mut rng, events));
        let text = random_text(&mut rng, &settings);
        desk.write(&path, &text);

        desk.run(&["install", harness, "--yes"]).exits(0);
        let mut expected = with(json!({"hooks": {}}), settings);
        for (event, groups) in ours[which]["hooks"].as_object().unwrap() {
            let theirs = expected["hooks"][event].as_array().cloned().unwrap_or_default();
            expected["hooks"][event] = [theirs, groups.as_array().unwrap().clone()].concat().into();
        }
        let installed = desk.read(&path);
        let strict = jsonc_parser::ParseOptions {
            allow_missing_commas: false,
            allow_trailing_commas: false,
            ..Default::default()
        };
        let merged: Value =
            jsonc_parser::parse_to_serde_value(installed.trim_start_matches('\u{feff}'), &strict).unwrap();
        assert_eq!(merged, expected, "seed {seed}");

        desk.run(&["install", harness, "--yes"]).exits(0);
        assert_eq!(desk.read(&path), installed, "seed {seed}");
        desk.run(&["uninstall", harness, "--yes"]).exits(0);
        assert_eq!(desk.read(&path), text, "seed {seed}");
    }
}

#[test]
fn what_was_missing_or_empty_is_so_again() {
    let starts = [
        "true",
        "mkdir ~/.gemini",
        "mkdir -p ~/.gemini/commands",
        "mkdir ~/.gemini && touch ~/.gemini/settings.json",
        "mkdir ~/.gemini && printf '{}' > ~/.gemini/settings.json",
        "mkdir ~/.gemini && printf '\\xef\\xbb\\xbf' > ~/.gemini/settings.json",
        "mkdir ~/.gemini && printf '\\n// nothing yet' > ~/.gemini/settings.json",
    ];
    for start in starts {
        let desk = Desk::new();
        desk.sh(start);
        let before = checksums(&desk);
        desk.run(&["install", "gemini", "--yes"]).exits(0);
        assert!(desk.read(desk.home.join(".gemini/settings.json")).contains("hook gemini"));
        desk.run(&["uninstall", "--yes"]).exits(0);
        assert_eq!(checksums(&desk), before, "{start}");
        assert!(!desk.mixer_home().join("state").exists(), "{start}");
    }
}

#[test]
fn every_harness_leaves_the_home_and_the_project_as_they_were() {
    let starts = [
        "true",
        "mkdir -p ~/.config ~/.pi/agent/extensions ~/.copilot/hooks ~/.qwen .github .opencode",
        "for folder in ~/.config/opencode/plugins ~/.pi/agent/extensions ~/.copilot/hooks .github/hooks; do
            mkdir -p $folder && echo mine > $folder/mine.js; done",
    ];
    for start in starts {
        let desk = Desk::new();
        desk.sh(start);
        let before = checksums(&desk);
        for harness in ["copilot", "opencode", "qwen", "pi", "kilo", "droid", "kimi", "vibe", "nodecode"] {
            let places = if ["kimi", "nodecode"].contains(&harness) { 1 } else { 2 };
            for place in [&["--yes"][..], &["--yes", "--project"]].into_iter().take(places) {
                desk.run(&[&["install", harness], place].concat()).exits(0).says(": installed");
                desk.run(&[&["install", harness], place].concat()).exits(0).says("already installed");
                desk.run(&["doctor"]).exits(0).says("current, switched on, trusted, denied a test call");
                desk.run(&[&["uninstall"], place].concat()).exits(0);
                assert_eq!(checksums(&desk), before, "{harness} {place:?} after {start}");
            }
        }
    }
}

#[test]
fn a_file_of_the_persons_under_our_name_is_left_alone() {
    let hook = r#"{"version": 1, "hooks": {"agentStop": [{"type": "command", "bash": "say done"}]}}"#;
    let files = [
        ("copilot", ".copilot/hooks/agent-mixer.json", hook),
        ("opencode", ".config/opencode/plugins/agent-mixer.js", "// mine"),
        ("pi", ".pi/agent/extensions/agent-mixer.js", "// mine"),
    ];
    for (harness, file, text) in files {
        let desk = Desk::new();
        desk.write(desk.home.join(file), text);
        let before = checksums(&desk);
        desk.run(&["install", harness, "--yes"]).exits(1).says(file);
        desk.run(&["uninstall", harness, "--yes"]);
        assert_eq!(checksums(&desk), before);
    }
}
