//! New dependencies, by command and by manifest.

use serde_json::{Value, json};

use crate::support::{BINARY, Desk, cases, feed, with};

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
fn breaking_a_manifest_adds_only_what_is_new_in_it() {
    let desk = Desk::new();
    let whole = r#"{"repository": {"url": "git+https://example.com/a.git"}, "dependencies": {"swr": "2"}}"#;
    desk.write("package.json", whole);
    for (old, new, added) in [
        ("}, ", "} ", json!([])),
        ("\"2\"", "\"2\" \"zod\": \"3\"", json!(["npm:zod"])),
        ("\"2\"}", "\"github:other/swr\"", json!(["npm:swr"])),
    ] {
        assert_eq!(added_by_write(&desk, "package.json", &whole.replace(old, new)), added, "{new}");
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

#[test]
fn the_member_that_a_command_picks_decides() {
    let desk = Desk::new();
    desk.write("pnpm-workspace.yaml", "packages:\n  - 'apps/*'\n");
    desk.write("apps/web/package.json", r#"{"name": "@acme/web", "dependencies": {"axios": "1"}}"#);
    desk.write("apps/ui/package.json", r#"{"name": "@acme/ui"}"#);
    desk.write("crates/a/Cargo.toml", "[package]\nname = 'core'\n[dependencies]\nrand = '0.8'\n");
    desk.write("backend/pyproject.toml", "[project]\nname = 'api'\ndependencies = ['httpx']\n");
    desk.write("requirements.txt", b"\xfe\xff\0f\0l\0a\0s\0k\0\n");
    desk.write("more.txt", "flask\nrich\n");
    for (command, new) in [
        ("pnpm --filter @acme/web add axios@latest @acme/ui", ""),
        ("yarn workspace @acme/web add axios; npm i axios -w @acme/web; pnpm -F 'web...' add axios", ""),
        ("pnpm --filter ui add axios", "npm:axios"),
        ("cargo add -p core rand; uv add --package api httpx", ""),
        ("cargo add -p core rand --git https://example.com/rand", "cargo:rand"),
        ("pip install -e backend flask; npm install --audit-level high; uv pip install -r more.txt", ""),
        ("uv add -r more.txt", "pypi:rich"),
        ("go get -tool example.com/x/cmd@v1", "go:example.com/x/cmd"),
        ("npx expo install expo-camera; deno add jsr:@std/path@1", "npm:expo-camera npm:jsr:@std/path"),
        ("mise exec node@22 -- npm i zod", "npm:zod"),
    ] {
        let added = desk.run(&["check", "--json", "--", command]).json()["packages"].take();
        assert_eq!(added, json!(new.split_whitespace().collect::<Vec<_>>()), "{command}");
    }
}

#[test]
fn more_manifests_and_other_sources() {
    let pom =
        |more: &str| format!("<project><groupId>own</groupId><dependencies>{more}</dependencies></project>");
    let dependency = |group: &str| {
        format!("<dependency><groupId>{group}</groupId><artifactId>kit</artifactId></dependency>")
    };
    let in_pom = pom(&format!("<!-- {} -->{}{}", dependency("old"), dependency("own"), dependency("org")));
    for (path, before, after, new) in [
        ("dev-requirements.in", "tox", "tox\nrich", "pypi:rich"),
        ("Pipfile", "[packages]\n", "[packages]\nrich = '*'\n", "pypi:rich"),
        (
            "environment.yml",
            "dependencies: [numpy]",
            "channels: [main]\ndependencies: [numpy=2, {pip: [rich]}]",
            "conda:rich",
        ),
        (
            "deno.jsonc",
            "{}",
            "// a\n{\"imports\": {\"c\": \"npm:chalk@5\", \"@/\": \"./src/\"}}",
            "npm:chalk",
        ),
        (
            "App.csproj",
            "<Project/>",
            "<Project><PackageReference Version='1' Include='Polly'/></Project>",
            "nuget:polly",
        ),
        ("pom.xml", &pom(""), &in_pom, "maven:org:kit"),
        (
            "build.gradle",
            "api 'a:b:1'",
            "api 'a:b:2'\napi project(':core')\n// api 'c:d:1'\ntestImplementation group: 'e', name: 'f'",
            "maven:e:f",
        ),
        (
            "package.json",
            r#"{"dependencies": {"a": "1", "b": "github:x/b#1"}}"#,
            r#"{"dependencies": {"a": "x/a", "b": "x/b#2"}}"#,
            "npm:a",
        ),
        (
            "Cargo.toml",
            "[dependencies]\na = '1'",
            "[dependencies]\na = { git = 'https://example.com/a' }",
            "cargo:a",
        ),
        ("requirements.txt", "a", "a @ git+https://example.com/a.git@main", "pypi:a"),
    ] {
        let desk = Desk::new();
        desk.write(path, before);
        assert_eq!(added_by_write(&desk, path, after), json!([new]), "{path}");
    }
}

#[test]
fn a_direct_dependency_that_a_manager_adds_unasked_is_a_stray() {
    let desk = Desk::furnished();
    desk.start("");
    for (line, is_stray) in
        [("example.com/deep v1.0.0 // indirect", false), ("example.com/direct v1.0.0", true)]
    {
        let call = desk.bash_call("go mod tidy");
        desk.before(&call).is("silent");
        desk.write("go.mod", format!("{}require {line}\n", desk.read("go.mod")));
        assert_eq!(desk.after(&call).stdout.contains("go.mod"), is_stray, "{line}");
    }
}
