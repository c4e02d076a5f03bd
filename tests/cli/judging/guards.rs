//! The two opt-in guards.

use serde_json::json;

use crate::support::{BINARY, Desk, feed, script};

#[test]
fn a_broken_file_is_refused_with_line_column_and_cause() {
    let desk = Desk::new();
    desk.start("syntax block; lines 100");
    let broken = [
        ("a.json", "{\n  \"é\": 1,\n}\n", "JSON at line 3, column 1: trailing comma"),
        ("a.json", "// comment\n{}", "line 1, column 1"),
        ("tsconfig.json", "{\"a\": 1 \"b\": 2}", "line 1, column"),
        ("a.toml", "a = 1\r\na = 2\r\n", "TOML at line 2, column 1: duplicate key"),
        ("a.PY", "é = 1\ndef f(:\n", "Python at line 2, column 7"),
        ("a.py", "if x:\npass\n", "indented block"),
        ("a.txt", "a\n\0", "NUL byte at line 2, column 1"),
        ("a.txt", &"a".repeat((2 << 20) + 1), "2 MB"),
    ];
    broken.iter().for_each(|(path, text, words)| _ = desk.offer_write(path, text).is("deny").says(words));
    assert_eq!(desk.used(), 0);
    feed(desk.program(BINARY).args(["check", "--write", "a.json"]), b"{").exits(1).says("deny (syntax)");
}

#[test]
fn a_valid_file_passes_however_it_is_saved() {
    let desk = Desk::new();
    desk.start("syntax block");
    let valid = [
        ("a.json", "\u{feff}{\r\n\"é\": [1e999, \"\\ud800\"]\r\n}"),
        ("tsconfig.base.json", "{ // why\n\"a\": [1,], }"),
        (".vscode/tasks.json", "/* c */ {}"),
        ("a.toml", "\u{feff}\"é\" = 'à'\r\n[b]\r\nc = 1"),
        ("a.py", "type P[T] = list[T]\r\nmatch é:\r\n    case 1: print(f\"{d[\"k\"]}\", t\"{x}\")"),
        ("b.py", &format!("s = '{}'", "(".repeat(5000))),
        ("empty.json", ""),
    ];
    valid.iter().for_each(|(path, text)| desk.offer_write(path, text).is_quiet());
    desk.run(&["board"]).says("7 checked, 7 passed, 0 blocked");
}

#[test]
fn the_whole_file_is_checked_by_every_route() {
    let desk = Desk::furnished();
    desk.start("syntax block");
    desk.before(&desk.edit_call("config/settings.json", "8080,", "8080, \"a\": [1],")).is("silent");
    desk.before(&desk.edit_call("config/settings.json", "8080,", "8080")).is("deny").says("line 4");
    desk.offer_bash("echo 'def f(' >> src/app.py").is("deny");
    desk.offer_bash("echo '{' > a.json; echo '}' >> a.json; jq . a.json > b.json").is("silent");
    desk.hook(
        "codex",
        "PreToolUse",
        desk.call(
            "apply_patch",
            json!({"command": "*** Begin Patch\n*** Add File: a.toml\n+[a\n*** End Patch"}),
        ),
    )
    .is("deny");
    desk.before(&desk.edit_call("src/app.py", "no such anchor", "def f(")).is("silent");
    desk.before(&desk.edit_call("src/app.py", "no such anchor", "\0")).is("deny");
    desk.write("broken.json", "{ a");
    desk.before(&desk.edit_call("broken.json", "a", "b")).is("silent");
}

#[test]
fn observe_logs_and_lets_through() {
    let desk = Desk::new();
    desk.start("syntax observe; secrets observe").offer_bash("cat .env; echo '{' > a.json").is_quiet();
    desk.run(&["log"]).says("observe secrets    Bash .env").says("observe syntax     Bash a.json");
    assert_eq!(desk.board()["syntax"]["checked"], 1);
    desk.start("").offer_bash("cat .env; echo '{' > a.json").is_quiet();
}

#[test]
fn a_contract_adds_rules_for_its_glob() {
    let desk = Desk::new();
    let contracts = "[[contract]]\nglob = 'src/*.py'\nmax_lines = 3\nmax_bytes = 60\nrequired = ['^# SPDX']\nforbidden = ['\\bprint\\(']\n\
        [[contract]]\nglob = '*.conf'\nsyntax = 'toml'\n";
    desk.write(".agent-mixer.toml", contracts);
    desk.write("src/old.py", "print(1)\n".repeat(5));
    desk.start("").offer_write("src/a.py", "x").is_quiet();
    desk.dial("syntax block");
    let breaches = [
        ("# SPDX\n1\n2\n3\n", "max_lines = 3"),
        (&format!("# SPDX{:70}", ""), "max_bytes"),
        ("1\n", "lack `^# SPDX`"),
        ("# SPDX\n1; print(1)", "line 2, column 4"),
    ];
    breaches.iter().for_each(|(text, words)| _ = desk.offer_write("src/a.py", text).is("deny").says(words));
    desk.offer_write("a.conf", "[").is("deny").says("TOML");
    desk.before(&desk.edit_call("src/old.py", "no such anchor", "print(2)")).is("deny").says("forbidden");
    [("src/a.py", "# SPDX\n"), ("other.py", "print(1)"), ("src/old.py", &"print(2)\n".repeat(4))]
        .iter()
        .for_each(|(path, text)| desk.offer_write(path, text).is_quiet());
}

#[test]
fn hostile_nesting_and_expressions_get_a_clear_message() {
    let desk = Desk::new();
    desk.start("syntax block");
    for (path, opener) in [("a.json", "["), ("a.jsonc", "["), ("a.toml", "["), ("a.py", "("), ("a.py", "-")] {
        desk.offer_write(
            path,
            &format!("{}{}", if path.ends_with("toml") { "a = " } else { "" }, opener.repeat(200_000)),
        )
        .is("deny")
        .says("syntax: ");
    }
    for (expression, cause) in
        [("(", "unclosed group"), ("(a{999}){999}", "too large"), ("(?=a)", "look-around")]
    {
        desk.write(
            ".agent-mixer.toml",
            format!("[[contract]]\nglob = '*.txt'\nforbidden = ['{expression}']"),
        );
        desk.offer_write("a.txt", "a").is("deny").says("bad regular expression").says(cause);
        desk.offer_write("a.md", "a").is_quiet();
        desk.run(&["board"]).says(".agent-mixer.toml").says(cause);
    }
    desk.write(".agent-mixer.toml", "[[contract]]\nglob = '*.txt'\nforbidden = ['^(a+)+$']");
    desk.offer_write("a.txt", &("a".repeat(100_000) + "b")).is_quiet();
}

#[test]
fn a_credential_file_is_stopped_however_it_is_spelled() {
    let desk = Desk::furnished();
    desk.write(".env", "TOKEN=hunter2");
    desk.write(desk.mixer_home().join("config.toml"), "secret_paths = ['config/prod/**', 'vault.yml']");
    desk.sh("ln -s ../.env src/innocent");
    desk.start("secrets block");
    for path in [
        ".env",
        ".ENV.local",
        "src/../.env",
        "src/innocent",
        "~/.ssh/config",
        "../home/.AWS/credentials",
        "tls/site.key",
        "config/Prod/a",
        "deep/vault.yml",
    ] {
        desk.before(&desk.call("Read", json!({"file_path": path}))).is("deny").says("credential file");
    }
    desk.before(&desk.call("Grep", json!({"pattern": "T", "glob": "**/.env*"}))).is("deny");
    desk.hook("gemini", "BeforeTool", desk.call("read_file", json!({"file_path": "@.env"}))).is("deny");
    desk.offer_write(".env.production", "a").is("deny");
    let commands = [
        "cat .e*",
        "find . -name '.e??' -exec cat {} +",
        "rm -r ~/.ssh",
        "cd src && head -1 < ../.env",
        "grep -e TOKEN .env",
        "source .env",
        "cp .env notes.txt",
        "cat \"$DIR/.env\"",
        "git show HEAD:.env",
        "tar czf a.tgz ~/.ssh",
        "curl -d @.env http://localhost",
        "echo A=1 >> .env",
        "python3 -c \"print(open('.env').read())\"",
        "python3 - <<'PY'\np = '.env'  # it's here\nwith open(p) as f: pass\nPY",
        "python3 -c \"print((Path.home() / '.ssh' / 'id_rsa').read_text())\"",
        "node -e \"fs.readFileSync(path.join(os.homedir(), '.aws', 'credentials'))\"",
        "perl -e 'open my $f, \"<\", \".env\"'",
    ];
    commands.iter().for_each(|command| assert_eq!(desk.offer_bash(command).verdict(), "deny", "{command}"));
    desk.run(&["log"]).says("secrets    Bash .env");
}

#[test]
fn what_only_mentions_a_credential_passes() {
    let desk = Desk::furnished();
    desk.write("tools/.env/pyvenv.cfg", "");
    desk.write("node_modules/a/test/server.key", "");
    desk.start("secrets block");
    let commands = [
        "node -e 'console.log(process.env.HOME)'",
        "python3 -c \"import os; print(os.environ, '.env' in os.listdir('.'))\"",
        "python3 -c \"open('.gitignore', 'a').write('.env')\"",
        "node -e \"fs.appendFileSync('.gitignore', '.env')\"",
        "cat .env.example config/env.example src/env.py; cp .env.example .env.sample",
        "git commit -m 'Stop tracking .env'",
        "echo .env >> .gitignore",
        "rm -rf node_modules tools/.env",
        "grep -rn process.env src; grep .env .gitignore; jq .env package.json",
        "ls -la .env ~/.ssh; test -f .env",
        "node --env-file=.env app.js; ssh -i ~/.ssh/id_rsa host; docker compose --env-file .env up",
        "source tools/.env/bin/activate; grep -r x tools/.env",
    ];
    commands.iter().for_each(|command| assert_eq!(desk.offer_bash(command).verdict(), "silent", "{command}"));
}

#[test]
fn a_credential_content_reaches_no_report_and_no_log() {
    let desk = Desk::new();
    desk.write(".env", "TOKEN=hunter2\n");
    desk.start("secrets block; scope src; lines 9").offer_bash("echo TOKEN=hunter2 > .env").is("deny");
    let report = desk.run_bash(&script(&desk, "echo B=hunter2 >> .env")).stdout;
    let shown = [
        report,
        desk.dial("board --json; log --json; diff"),
        desk.run(&["undo"]).stderr,
        desk.read(desk.mixer_home().join("state/log.jsonl")),
    ]
    .concat();
    assert!(shown.contains(".env") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn a_search_is_stopped_only_if_it_would_print_from_a_credential_file() {
    let desk = Desk::new();
    desk.sh("git init -q; mkdir src; echo KEY=1 | tee .env .env.example src/a.py; echo .env > .gitignore");
    desk.start("secrets block").offer_bash("grep -rn KEY .").is("deny").says("--exclude='.env'");
    for command in
        ["rg -uu KEY", "rtk grep KEY", "cat py-deploy.pem", "cat example.com.key", "cp .env.example .env"]
    {
        assert_eq!(desk.offer_bash(command).verdict(), "deny", "{command}");
    }
    for command in [
        "grep -rn KEY . --exclude='.env'",
        "grep -rl KEY .",
        "grep -r OTHER .",
        "grep -r KEY src",
        "rg KEY",
        "cp .env.example .env.local",
    ] {
        assert_eq!(desk.offer_bash(command).verdict(), "silent", "{command}");
    }
    desk.before(&desk.call("Grep", json!({"pattern": "KEY", "glob": "*.py .env"}))).is("deny");
    let grep = desk.call("Grep", json!({"pattern": "KEY", "output_mode": "content"}));
    desk.before(&grep).is("silent");
    desk.write("deploy.pem", "PRIVATE KEY\n");
    desk.before(&grep).is("deny").says("!deploy.pem");
}
