//! New dependencies, by command and by manifest.

use serde_json::{Value, json};

use crate::desk::{BINARY, Desk, cases, feed, with};

fn added_by_write(desk: &Desk, path: &str, content: &str) -> Value {
    feed(desk.program(BINARY).args(["check", "--json", "--write", path]), content.as_bytes()).json()["packages"].take()
}

#[test]
fn each_install_adds_exactly_its_packages() {
    let desk = Desk::furnished();
    for case in cases("deps/installs.jsonl") {
        assert_eq!(
            desk.run(&["check", "--json", "--", case["command"].as_str().unwrap()]).json()["packages"],
            case["new"],
            "{case}"
        );
    }
}

#[test]
fn each_manifest_edit_adds_exactly_its_packages() {
    for case in cases("deps/manifests.jsonl") {
        let (desk, path) = (Desk::new(), case["path"].as_str().unwrap());
        case["before"].as_str().into_iter().for_each(|before| desk.write(path, before));
        assert_eq!(added_by_write(&desk, path, case["after"].as_str().unwrap()), case["new"], "{case}");
    }
}

#[test]
fn a_manifest_is_judged_by_every_route() {
    let desk = Desk::furnished();
    desk.start("deps block");
    let commands = [
        "sed -i 's/^anyhow.*/&\\nrand = \"0.8\"/' Cargo.toml",
        "perl -pi -e 's/^anyhow/rand/' Cargo.toml",
        "grep -q rand requirements.txt || echo rand >> requirements.txt",
        "echo rand > new.txt && mv new.txt requirements-dev.txt",
    ];
    commands.iter().for_each(|command| _ = desk.offer_bash(command).is("deny").says(":rand"));
    desk.before(&desk.edit_call("package.json", "\"react\":", "\"rand\": \"1\",\n\"react\":"))
        .is("deny")
        .says("npm:rand");
    desk.offer_bash("mkdir web && mv package.json web/; cp Cargo.toml ~/Cargo.toml").is("silent");
}

#[test]
fn an_edit_that_cannot_be_worked_out_is_judged_by_its_names() {
    let desk = Desk::furnished();
    desk.start("deps block");
    let edits = [
        (
            "package.json",
            "\"react\":  \"^18\"",
            "\"react\": \"^19\", \"version\": \"2.0.0\"",
            "\"zod\": \"^3\"",
        ),
        ("Cargo.toml", "anyhow  = \"1\"", "anyhow = \"2\"\nedition = \"2024\"", "zod = { version = \"1\" }"),
        ("pyproject.toml", "\"click >= 8\",", "\"click>=9\",", "\"zod>=1\","),
        ("requirements.txt", "click == 8", "Click==9", "zod"),
        ("go.mod", "golang.org/x/sync  v0", "golang.org/x/sync v0.7.0", "example.org/zod v1.0.0"),
    ];
    for (path, old, bump, addition) in edits {
        desk.before(&desk.edit_call(path, old, bump)).is("silent");
        desk.before(&desk.edit_call(path, old, &format!("{bump}\n{addition}"))).is("deny").says("zod");
    }
}

#[test]
fn a_package_is_declared_by_any_manifest_from_the_folder_up() {
    let desk = Desk::furnished();
    desk.write("web/package.json", r#"{"dependencies": {"swr": "2"}}"#);
    desk.write("requirements/dev.txt", "\u{feff}Black\r\n");
    desk.start("deps block");
    ["cd web && npm i swr react", "npm i swr --prefix web", "cd src && pip install black"]
        .iter()
        .for_each(|command| desk.offer_bash(command).is_quiet());
    desk.offer_bash("npm i swr").is("deny");
}

#[test]
fn a_member_of_the_workspace_is_no_new_package() {
    let desk = Desk::new();
    desk.sh("mkdir -p ui node_modules/{@demo,.pnpm/zod}; ln -s ../../ui node_modules/@demo/ui; ln -s .pnpm/zod node_modules/zod");
    desk.start("deps block").offer_bash("npm i @demo/ui -w web --audit false").is("silent");
    desk.offer_write("web/package.json", r#"{"dependencies": {"@demo/ui": "*"}}"#).is("silent");
    desk.offer_bash("npm i zod").is("deny");
}

#[test]
fn a_package_that_the_person_let_through_is_not_asked_about_again() {
    let desk = Desk::new();
    let (refused, accepted) = (desk.bash_call("npm i left-pad"), desk.bash_call("npm i zod"));
    desk.start("").before(&refused).is("ask");
    desk.hook("claude", "PostToolBatch", json!({"tool_calls": [refused]}));
    desk.before(&accepted).is("ask");
    desk.hook("claude", "PostToolUseFailure", with(accepted, json!({"error": "Exit code 1"})));
    desk.prompt("Try again.");
    desk.offer_write("package.json", r#"{"dependencies": {"zod": "3"}}"#).is("silent");
    desk.offer_bash("npm i zod left-pad").is("ask").says(": npm:left-pad.");
    desk.offer_bash("pip install zod").is("ask");
}
