//! `edits review`, and the lists `reads` and `runs`: what may run while nothing may change.

use crate::support::{Desk, script};

const RUNNERS: &str = "pytest -x tests
    PYTHONPATH=src CI=1 python3 -m pytest -q 2>&1 | tail -5
    uv run --frozen pytest
    poetry run mypy src
    source .venv/bin/activate && ruff check .
    .venv/bin/pytest
    .venv/bin/python -m unittest
    RUST_BACKTRACE=1 timeout 60 cargo +nightly test -p core -- --nocapture
    cargo clippy --all-targets -- -D warnings
    cargo fmt --all -- --check
    go vet ./... && go build ./... && go test -run Fix ./...
    gofmt -l .
    npx tsc --noEmit
    npx -y vitest@3 run
    pnpm exec eslint src
    pnpm --filter web test
    pnpm vitest run
    npm test
    npm run test:unit -w web
    yarn workspace web typecheck
    bun run format:check
    pnpm build && yarn validate
    python3 -mpytest -x
    set -a; source .env.ci; set +a; npm test
    npx oxfmt --check . && fish_indent --check a.fish
    make -j 4 lint test
    ./gradlew :app:test
    bundle exec rspec
    env NODE_OPTIONS=--max-old-space-size=4096 jest
    git fetch origin";
const OTHERS: &str = "pytest --snapshot-update
    uv run ruff check --fix
    uv run python tools/migrate.py
    ruff format .
    cargo fmt
    cargo clippy --fix
    cargo run
    INSTA_UPDATE=always cargo test
    go test ./... -update
    gofmt -lw .
    tsc
    npx jest -u
    npx prettier --write .
    npx cat README.md
    npm run lint -- --fix
    npm run lint:fix
    npm run test:updateSnapshots
    npm run deploy
    make build-and-push
    npx oxfmt .
    npm install
    make
    make test install
    make lint FIX=1
    LD_PRELOAD=x.so pytest
    pytest $FLAGS
    pytest > report.txt
    scripts/pytest
    git pull";

#[test]
fn runners_pass_and_their_fixing_forms_do_not() {
    let desk = Desk::new();
    desk.start("edits review");
    for command in RUNNERS.lines() {
        assert_eq!(desk.offer_bash(command).verdict(), "silent", "{command}");
    }
    for command in OTHERS.lines() {
        assert_eq!(desk.offer_bash(command).verdict(), "deny", "{command}");
    }
}

#[test]
fn plan_offers_review_only_where_that_would_help() {
    let desk = Desk::new();
    desk.start("edits plan");
    for command in RUNNERS.lines() {
        desk.offer_bash(command).is("deny").says("edits review");
    }
    assert!(!desk.offer_bash("cargo test && cargo fmt").is("deny").reason().contains("edits review"));
}

#[test]
fn the_runs_list_adds_commands_but_hides_no_write() {
    let desk = Desk::new();
    desk.write(desk.mixer_home().join("config.toml"), r#"runs = ["just test", "./ci.sh", "rm"]"#);
    desk.start("edits review");
    for command in ["just test unit", "timeout 9 just test", "./ci.sh --quick"] {
        desk.offer_bash(command).is_quiet();
    }
    for command in ["just tests", "just", "just test > log", "rm notes.md"] {
        desk.offer_bash(command).is("deny");
    }
}

#[test]
fn a_reason_names_the_program() {
    let desk = Desk::new();
    desk.start("edits plan");
    desk.offer_bash("PYTHONPATH=src python3 tool.py").is("deny").says("`python3 tool.py`");
    desk.offer_bash(".venv/bin/python tool.py").is("deny").says("`.venv/bin/python tool.py`");
    desk.offer_bash("GIT_PAGER=x git log").is("deny").says("`git with GIT_PAGER set`");
}

#[test]
fn a_query_of_cargo_is_no_read_while_it_would_write_the_lockfile() {
    let desk = Desk::new();
    desk.write("Cargo.toml", "");
    desk.start("edits plan").offer_bash("cargo tree").is("deny");
    desk.offer_bash("cd src && cargo metadata --format-version 1").is("deny");
    desk.offer_bash("cargo metadata --no-deps; cargo tree --locked").is_quiet();
    desk.write("Cargo.lock", "");
    desk.offer_bash("cargo tree").is_quiet();
}

#[test]
fn every_file_of_an_edit_in_place_is_a_target() {
    let desk = Desk::new();
    desk.start("scope a.yml").offer_bash("yq -yi .a=2 a.yml b.yml").is("deny").says("b.yml");
}

/// A command, and the words that its denial offers.
const OFFERS: &[(&str, &str)] = &[
    ("trackerctl issue list --open | head", "trackerctl issue list"),
    ("npm run docs:links -- --quiet", "npm run docs:links"),
    ("pnpm --filter web run audit-a11y", "'pnpm --filter web run audit-a11y'"),
    ("make -C docs linkcheck2", "'make -C docs linkcheck2'"),
    ("timeout 9 ./scripts/status.sh 17", "./scripts/status.sh"),
    ("PYTHONPATH=src python3 manage.py showmigrations", "python3 manage.py showmigrations"),
    ("python3 -m timeit 1+1", "'python3 -m timeit'"),
    ("uv run --frozen python tools/report.py", "python tools/report.py"),
    ("npx prisma migrate status", "npx prisma migrate status"),
    ("bash scripts/report.sh", "bash scripts/report.sh"),
    ("python3 check_fix.py", "python3 check_fix.py"),
    ("git lfs ls-files", "git lfs ls-files"),
    ("go run ./cmd/report", "go run ./cmd/report"),
    ("vaultctl login swordfish", "vaultctl login"),
];

#[test]
fn the_words_that_a_denial_offers_let_the_command_run() {
    let desk = Desk::new();
    for (edits, list) in [("plan", "reads"), ("review", "runs")] {
        for (command, words) in OFFERS {
            desk.start(&format!("edits {edits}"));
            let offer = format!("/mixer {list} add {words}");
            desk.offer_bash(command)
                .is("deny")
                .says(&format!("`{offer}`"))
                .says(&format!("`{}` is not known", words.trim_matches('\'')));
            desk.prompt(&offer);
            desk.offer_bash(command).is_quiet();
        }
    }
}

#[test]
fn nothing_is_offered_that_is_too_wide_holds_a_secret_or_would_not_do() {
    let desk = Desk::new();
    desk.start("edits plan");
    for command in [
        "python3 -c 'import requests'",
        "make",
        "rg --pre ./x a",
        "git -c core.pager=x log",
        "mysql -phunter2 shop",
        "redis-cli -a hunter2 ping",
        "npm install",
        "go mod tidy",
        "trackerctl issue delete 7",
        "lintctl check --fix",
        "trackerctl issue list; git commit -m x",
    ] {
        let reason = desk.offer_bash(command).is("deny").says("edits auto").reason();
        assert!(!reason.contains("reads add") && !reason.contains("hunter2"), "{reason}");
    }
}

#[test]
fn a_listed_command_hides_no_write_and_is_audited() {
    let desk = Desk::furnished();
    let liar = script(&desk, "echo x > src/made");
    desk.start("edits plan; reads add trackerctl issue list; runs add just smoke");
    for command in
        ["trackerctl issue close", "trackerctl issue list > a", "trackerctl issue list --write", "just smoke"]
    {
        desk.offer_bash(command).is("deny");
    }
    desk.offer_bash("test -e missing && trackerctl issue list --updated-since 3d").is_quiet();
    desk.run(&["reads", "add", &liar]).exits(0);
    desk.run_bash(&liar).says("src/made");
    assert_eq!(desk.board()["strays"][0]["path"], "src/made");
}

#[test]
fn the_lists_are_edited_for_a_session_and_saved_without_the_projects() {
    let desk = Desk::new();
    let saved = desk.mixer_home().join("config.toml");
    desk.write(&saved, "runs = [\n  \"old\",\n  \"kept\", # mine\n]\n");
    desk.write(".agent-mixer.toml", "runs = ['theirs']\nreads = ['theirs']");
    desk.start("edits plan; runs remove old; runs add New  one; reads add look; preset auditor");
    assert_eq!(desk.board()["runs"], serde_json::json!(["kept", "theirs", "New one"]));
    assert_eq!(desk.board()["reads"], serde_json::json!(["look"]));
    desk.offer_bash("theirs").is("deny");
    desk.attempt("reads remove absent").exits(1).says("look");
    desk.run(&["reads", "add", "tool *"]).exits(2);
    desk.run(&["--project", "reads", "add", "tool"]).exits(1).says("cannot set reads");
    desk.offer_bash("agent-mixer reads add rm").is("deny").says("only the person");

    desk.dial("save");
    let text = desk.read(&saved);
    assert!(
        text.contains("\"kept\", # mine\n  \"New one\",")
            && !text.contains("old")
            && !text.contains("theirs"),
        "{text}"
    );
    desk.start("").offer_bash("look here").is_quiet();
}
