//! Test runners, linters, type checkers and builds, which run under review unless they fix or update.

use crate::effects::shell::options::{self, Parsed, Syntax};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::Arg;
use crate::model::Runs;
use crate::text::{listed, wildcard, words_in_name};

/// Each list is separated by spaces, but `verbs` by commas.
struct Runner {
    names: &'static str,
    /// Options that take a value, as far as they may stand before a verb or a task.
    valued: &'static str,
    /// The phrases that make it a runner. If there are none, and no `tasks`, it always is one.
    verbs: &'static str,
    /// It only checks if one of these is given.
    needs: &'static str,
    /// Its own options and verbs that fix or update, besides `FIXING_OPTIONS`.
    fixes: &'static str,
    tasks: Tasks,
}

enum Tasks {
    None,
    /// One task, after an optional `run`. The other operands are its arguments.
    First,
    /// Every operand is a task or a setting.
    Each,
}

const RUNNER: Runner = Runner { names: "", valued: "", verbs: "", needs: "", fixes: "", tasks: Tasks::None };
const CARGO_VALUED: &str = "--color -C -Z --manifest-path -p --package";

const TABLE: &[Runner] = &[
    Runner {
        names: "pytest py.test unittest mypy pyright basedpyright pylint flake8 pyflakes pycodestyle pydocstyle bandit vulture \
            mocha stylelint shellcheck hadolint yamllint actionlint staticcheck govulncheck gotestsum rspec phpunit pest phpstan \
            phpcs ctest bats svelte-check knip vale luacheck py_compile commitlint cspell htmlhint tflint swiftlint",
        ..RUNNER
    },
    Runner {
        names: "eslint oxlint standard xo",
        fixes: "--suppress-all --suppress-rule --prune-suppressions",
        ..RUNNER
    },
    Runner { names: "markdownlint markdownlint-cli markdownlint-cli2", fixes: "-f", ..RUNNER },
    Runner { names: "jest vitest ava", fixes: "-u init", ..RUNNER },
    Runner { names: "rubocop standardrb", fixes: "-a -A -x --auto-gen-config", ..RUNNER },
    Runner { names: "codespell typos", fixes: "-w -i", ..RUNNER },
    Runner { names: "playwright", verbs: "test", fixes: "-u", ..RUNNER },
    Runner { names: "tsc vue-tsc tsgo", needs: "--noEmit --noemit", fixes: "false", ..RUNNER },
    Runner {
        names: "node",
        needs: "--test",
        fixes: "-e --eval -p --print --test-update-snapshots",
        ..RUNNER
    },
    Runner { names: "ruff", valued: "--config", verbs: "check,.", ..RUNNER },
    Runner { names: "ty pyrefly dprint", verbs: "check", ..RUNNER },
    Runner { names: "vite next astro nuxt", verbs: "build,check,lint,typecheck", ..RUNNER },
    Runner { names: "buf helm sqlfluff taplo terraform tofu", verbs: "lint,validate", ..RUNNER },
    Runner { names: "oxfmt fish_indent stylua", needs: "--check", fixes: "-w", ..RUNNER },
    Runner { names: "swiftformat", needs: "--lint", ..RUNNER },
    Runner { names: "clang-format", needs: "--dry-run", fixes: "-i", ..RUNNER },
    Runner { names: "ruff black isort rustfmt", needs: "--check --check-only --diff", ..RUNNER },
    Runner { names: "prettier", needs: "--check -c --list-different -l", fixes: "-w", ..RUNNER },
    Runner { names: "gofmt goimports gofumpt shfmt", needs: "-l -d", fixes: "-w", ..RUNNER },
    Runner { names: "biome", verbs: "check,lint,ci,format", ..RUNNER },
    Runner { names: "golangci-lint", valued: "-c --config", verbs: "run", ..RUNNER },
    Runner {
        names: "cargo",
        valued: CARGO_VALUED,
        verbs: "test,t,check,c,clippy,build,b,bench,doc,nextest run,nextest list,llvm-cov,audit,deny check",
        fixes: "fix --config",
        ..RUNNER
    },
    Runner { names: "cargo", valued: CARGO_VALUED, verbs: "fmt", needs: "--check", ..RUNNER },
    Runner { names: "go", valued: "-C", verbs: "test,vet,build", fixes: "-mod=mod -u", ..RUNNER },
    Runner { names: "deno", verbs: "test,lint,check", fixes: "-u", ..RUNNER },
    Runner {
        names: "deno mix terraform zig",
        verbs: "fmt,format",
        needs: "--check -check --check-formatted",
        ..RUNNER
    },
    Runner { names: "dotnet swift zig", verbs: "test,build", ..RUNNER },
    Runner { names: "dotnet", verbs: "format", needs: "--verify-no-changes", ..RUNNER },
    Runner { names: "mix", verbs: "test,compile,credo,dialyzer", ..RUNNER },
    Runner { names: "dart flutter", verbs: "test,analyze", ..RUNNER },
    Runner { names: "rails manage.py django", verbs: "test,check", ..RUNNER },
    Runner {
        names: "npm pnpm yarn bun",
        valued: "--prefix -C --dir --cwd -F --filter --workspace --loglevel --reporter",
        verbs: "t,tst",
        fixes: "-u",
        tasks: Tasks::First,
        ..RUNNER
    },
    Runner {
        names: "composer mise deno nx",
        valued: "-d -C --cd",
        fixes: "-u :::",
        tasks: Tasks::First,
        ..RUNNER
    },
    Runner {
        names: "make gmake task rake turbo",
        valued: "-C --directory -f --file -d --dir -F --filter",
        fixes: "-u -t --touch --eval -E",
        tasks: Tasks::Each,
        ..RUNNER
    },
    Runner {
        names: "mvn mvnw gradle gradlew",
        valued: "-pl --projects -f -P -T -p --tests -x",
        verbs: "compile",
        tasks: Tasks::Each,
        ..RUNNER
    },
];

/// These fix or update, whatever the runner, also where a task hands them on.
const FIXING_OPTIONS: &str = "--fix --fix-only --fix-type --fix-layout -fix --write --write-changes --apply --apply-unsafe --in-place \
    --update* -update* --*-update --*-update-* --bless --accept --autocorrect* --auto-correct* --*regen* --overwrite --record* \
    --inline-snapshot --add-noqa --add-ignore --install-types --createstub --init --generate-baseline --set-baseline";
/// A task checks if its name starts or ends with one of these.
const CHECKING_WORDS: &str = "test tests e2e lint typecheck check vet clippy validate verify build";
const BUILDING_WORDS: &str = "build b compile doc";
/// A task, a setting or a variable with one of these in its name does more.
const FIXING_WORDS: &str = "fix autofix update updates write overwrite bless accept apply regen regenerate record addopts \
    deploy publish push upload release install";

/// The few words that name a runner, if the command is one that only checks.
pub fn recognise(shell: &Shell, name: &str, words: &[Arg]) -> Option<String> {
    let mut rows = TABLE.iter().filter(|runner| runner.names.contains(name) && listed(runner.names, name));
    let part = rows.find_map(|runner| runner.checks(name, words))?;
    let is_steered = shell
        .env
        .exported
        .iter()
        .any(|variable| says_fix(variable) || variable == "TRYBUILD" || variable == "SNAPSHOTS");
    (!is_steered && !words.iter().any(|word| shell.may_be_option(word))).then_some(part)
}

/// Whether a runner that `recognise` has named `part` only checks, or builds.
pub fn kind(name: &str, part: &str, words: &[Arg]) -> Runs {
    let takes_many_tasks =
        TABLE.iter().any(|runner| matches!(runner.tasks, Tasks::Each) && listed(runner.names, name));
    let mut tasks = vec![part];
    if takes_many_tasks {
        tasks.extend(words.iter().map(|word| word.text.as_str()));
    }
    let builds = tasks.into_iter().flat_map(words_in_name).any(|word| listed(BUILDING_WORDS, &word));
    if builds { Runs::Builds } else { Runs::Checks }
}

pub fn is_fixing_option(word: &str) -> bool {
    let option = word.split('=').next().unwrap_or(word);
    // `--updated-since` and `--records` pick what a query shows.
    option.starts_with('-')
        && !["--no-", "--updated", "--records"].iter().any(|start| option.starts_with(start))
        && FIXING_OPTIONS.split_ascii_whitespace().any(|pattern| wildcard(pattern, option))
}

/// Whether a program is a test runner, a linter or the like, and runs no tasks.
pub fn is_checker(name: &str) -> bool {
    TABLE.iter().any(|runner| matches!(runner.tasks, Tasks::None) && listed(runner.names, name))
}

impl Runner {
    fn checks(&self, name: &str, words: &[Arg]) -> Option<String> {
        // `cargo +nightly` picks a toolchain.
        let words = &words[usize::from(words.first().is_some_and(|first| first.text.starts_with('+')))..];
        let has_needed = self.needs.is_empty() || words.iter().any(|word| listed(self.needs, &word.text));
        if !has_needed || words.iter().any(|word| self.is_fixing(&word.text)) {
            return None;
        }
        // npm's `-w` names a workspace, where pnpm's means the root.
        let valued = [self.valued, if name == "npm" { "-w" } else { "" }];
        let parsed = options::parse(words, Syntax { valued: &valued, exact: true, ..Syntax::default() });
        let verb = match self.tasks {
            Tasks::None if self.verbs.is_empty() => return Some(name.to_owned()),
            Tasks::None => parsed.after(self.verbs).map(|_| parsed.word(0))?,
            Tasks::First => self.first_task(name, &parsed)?,
            Tasks::Each => self.each_task(&parsed)?,
        };
        Some(format!("{name} {verb}"))
    }

    fn is_fixing(&self, word: &str) -> bool {
        let option = word.split('=').next().unwrap_or(word);
        // A short option may stand in a cluster, as in `-lw`.
        let is_cluster = word.len() == 3 && !word.starts_with("--") && word.starts_with('-');
        let in_cluster =
            is_cluster && word[1..].chars().any(|letter| listed(self.fixes, &format!("-{letter}")));
        is_fixing_option(word) || in_cluster || listed(self.fixes, word) || listed(self.fixes, option)
    }

    fn is_task(&self, task: &str) -> bool {
        let words = words_in_name(task);
        let is_checking = |word: Option<&String>| word.is_some_and(|word| listed(CHECKING_WORDS, word));
        let checks = is_checking(words.first())
            && !words.iter().any(|word| listed("fmt format gen generate", word))
            || is_checking(words.last());
        self.verbs.split(',').any(|verb| verb == task) || checks && !says_fix(task) && !task.contains('/')
    }

    fn first_task<'a>(&self, name: &str, parsed: &'a Parsed) -> Option<&'a str> {
        let named = parsed.after("workspace * run,workspace *,run,run-script,task");
        // npm and Deno run no task by its bare name.
        let is_bare_allowed = !listed("npm deno", name) || listed("test t tst", parsed.word(0));
        let task = &named.or(is_bare_allowed.then_some(&parsed.operands[..]))?.first()?.text;
        self.is_task(task).then_some(task)
    }

    fn each_task<'a>(&self, parsed: &'a Parsed) -> Option<&'a str> {
        let own = &parsed.operands[..parsed.before_dashes.unwrap_or(parsed.operands.len())];
        let mut first = None;
        for word in own.iter().map(|operand| operand.text.as_str()) {
            if word.contains('=') {
                if says_fix(word) || word.ends_with("=-u") {
                    return None;
                }
            } else if self.is_task(word) {
                first = first.or(Some(word));
            } else if word != "run" && word.parse::<u32>().is_err() {
                return None;
            }
        }
        first
    }
}

pub fn says_fix(name: &str) -> bool {
    let words = words_in_name(name);
    words.iter().any(|word| listed(FIXING_WORDS, word)) && !words.iter().any(|word| word == "no")
}
