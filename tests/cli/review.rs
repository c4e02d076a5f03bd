//! `edits review`: tests and linters run, and nothing that fixes or updates.

use crate::desk::Desk;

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
    desk.offer_bash("PYTHONPATH=src python3 tool.py").is("deny").says("`python tool.py`");
    desk.offer_bash(".venv/bin/python tool.py").is("deny").says("`python tool.py`");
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
    desk.start("scope a.yml").offer_bash("yq -yi .a=2 a.yml b.yml").is("deny").says("b.yml");
}
