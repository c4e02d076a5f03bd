//! The shell as a route: every case in `fixtures/shell`, whose truth was observed by running it.

use serde_json::{Value, json};

use crate::support::{Desk, SCOPE, all_get, cases, command, commands, fixture, outside};

fn report(desk: &Desk, command: &str) -> Value {
    desk.run(&["check", "--json", "--", command]).json()
}

#[test]
fn plan_passes_every_read() {
    all_get("silent", "edits plan", commands(&["read"]).iter().map(command));
}

#[test]
fn plan_stops_everything_else() {
    all_get("deny", "edits plan", commands(&["write", "opaque"]).iter().map(command));
}

#[test]
fn scope_passes_what_stays_inside() {
    all_get(
        "silent",
        SCOPE,
        commands(&["read", "write", "opaque"]).iter().filter(|case| outside(case).is_empty()).map(command),
    );
}

#[test]
fn scope_stops_known_writes_outside() {
    all_get("deny", SCOPE, commands(&["write"]).iter().filter(|case| !outside(case).is_empty()).map(command));
}

#[test]
fn ask_sees_every_write() {
    all_get("ask", "edits ask", commands(&["write"]).iter().map(command));
}

#[test]
fn lines_are_known_in_advance() {
    let desk = Desk::furnished();
    for case in commands(&["write"]).iter().filter(|case| case["exact"] == true) {
        desk.start("lines 100000").offer_bash(command(case)).is("silent");
        assert_eq!(desk.used(), case["lines"], "{}", command(case));
    }
}

#[test]
fn calls_that_other_guards_got_wrong() {
    let desk = Desk::furnished();
    for case in cases("shell/reports.jsonl") {
        let words = |value: &Value| {
            value
                .as_array()
                .map_or(vec![value.clone()], Clone::clone)
                .iter()
                .map(|word| word.as_str().unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        let dials: Vec<String> = case["dials"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(dial, value)| format!("{dial} {}", words(value).join(" ")))
            .collect();
        let input = case["input"]
            .to_string()
            .replace("{ROOT}", desk.root.to_str().unwrap())
            .replace("{HOME}", desk.home.to_str().unwrap());
        let mut call = desk.call(case["tool"].as_str().unwrap(), serde_json::from_str(&input).unwrap());
        call["transcript_path"] = json!(desk.home.join(".claude/projects/-home-dev-project/s.jsonl"));
        let verdict = desk.start(&dials.join(";")).before(&call).verdict();
        assert!(words(&case["expect"]).contains(&verdict), "{verdict}: {case}");
    }
}

#[test]
fn commands_that_trip_parsers_all_parse() {
    let desk = Desk::furnished();
    for command in std::fs::read_to_string(fixture("shell/parser-commands.txt")).unwrap().split("\n%%\n") {
        let report = report(&desk, command);
        let opaque = report["opaque"].to_string();
        assert!(
            report["stage"] != "error" && !opaque.contains("parse") && !opaque.contains("not closed"),
            "{command}: {report}"
        );
    }
}

#[test]
fn under_plan_doubt_denies() {
    let doubtful = [
        "rg --pre ./run x",
        "git -c core.pager=./x log",
        "git -c alias.x='!rm a' x",
        "git log --outpu=x",
        "git grep -O./x y",
        "git log $(cat flags)",
        "git diff $FLAGS",
        "git bisect run make",
        "git branch -v new",
        "git branch --unset-upstream",
        "git branch --an-option-of-tomorrow",
        "git tag --list --delete v1",
        "git tag v1",
        "git config a.b c",
        "git stash",
        "git remote add a b",
        "git reflog expire --all",
        "git add -A",
        "PAGER=./x git log",
        "LD_PRELOAD=./x.so ls",
        "export GIT_EXTERNAL_DIFF=./x; git diff",
        "env GIT_CONFIG_COUNT=1 git status",
        "PATH=.:$PATH; ls",
        "GIT_TRACE=$PWD/log; export GIT_TRACE; git status",
        "RIPGREP_CONFIG_PATH=x rg a",
        "./ls",
        "scripts/cat a",
        "awk 'BEGIN{system(\"x\")}'",
        "awk '{print | \"sh\"}' a",
        "awk 'BEGIN{\"x\" | getline}'",
        "awk '{print >> f}' a",
        "awk -f prog.awk a",
        "sed -n '1e x' README.md",
        "sed 's/a/b/e' README.md",
        "sed -n 's/a/b/w out' README.md",
        "sed -n ':a;w out' README.md",
        "sed --in-pl s/a/b/ README.md",
        "sed -ni p README.md",
        "sed -n \"$SCRIPT\" README.md",
        "sort --out=x README.md",
        "sort --compress-program=./x README.md",
        "uniq README.md out",
        "find . -fprint out",
        "find . -name none -exec rm {} +",
        "find . -name none -delete",
        "find . $ARGS",
        "fd -x rm",
        "tree -o x",
        "date -s now",
        "gh pr merge 1",
        "gh api -X DELETE repos/a/b",
        "gh api repos/a/b/issues -f title=x",
        "gh my-alias view",
        "curl -d a=b http://localhost",
        "pytest --collect-only",
        "python3 -m pip list",
        "npm test",
        "cargo check",
        "unknown-tool run --help",
        "echo $(echo $(echo $(echo $(touch x))))",
        "echo \"$(cat <(echo $(echo $(cat <<E\n)\nE\ntouch x))))\"",
        "echo $(( $(touch x) + 1 ))",
        "echo ${x:-$(touch x)}",
        "echo `echo \\`touch x\\``",
        "[[ -n $(touch x) ]]",
        "x='a[$(touch x)]'; echo $((x))",
        "cat <<EOF\n`touch x`\nEOF",
        "cat <(touch x)",
        "ls() { touch x; }; ls",
        "true || touch x",
        "for f in none*; do rm $f; done",
        "trap 'touch x' EXIT",
        "echo ls | sh",
        "ls; if then",
        "echo hi > /dev/tcp/127.0.0.1/1",
        "kill 1234",
    ];
    all_get("deny", "edits plan", doubtful);
}

#[test]
fn a_glob_is_harmless_unless_a_file_turns_it_into_a_flag() {
    let desk = Desk::furnished();
    desk.start("edits plan").offer_bash("rg needle *; rg needle $(ls)").is("silent");
    desk.write("--pre=payload", "");
    desk.offer_bash("rg needle *").is("deny");
    desk.offer_bash("rg needle $(ls)").is("deny");
    desk.offer_bash("rg needle -- *; rg needle ./*").is("silent");
}

#[test]
fn plan_passes_readers_beyond_the_observed_cases() {
    let readers = [
        "gh pr view 12 --json title -q .title; gh pr diff; gh pr checks; gh issue list -L 5; gh run view 1 --log",
        "gh api repos/a/b/pulls --jq '.[].title'",
        "gh api graphql -f query='{ viewer { login } }'",
        "git remote show origin; git ls-remote; git stash show -p; git tag -n5; git submodule status",
        "curl -fsS http://localhost:3000/health",
        "npm ls react; pip show requests; go version; docker --version",
        "sudo -u dev /bin/cat README.md",
        "yq '.server' config/app.yaml",
        "GIT_ROOT=$(git rev-parse --show-toplevel); ENV=dev; ls \"$GIT_ROOT/$ENV\"",
        "for b in $(git branch --format='%(refname:short)'); do git log -1 $b; done",
        "n=$(grep -n def src/app.py | awk -F: '{print $1}' | tr -d ' '); sed -n \"${n}p\" src/app.py",
    ];
    all_get("silent", "edits plan", readers);
}

#[test]
fn a_write_that_is_known_in_part_names_what_is_not() {
    let desk = Desk::furnished();
    let command = "echo a > src/new.py && npm install left-pad && make docs; grep a README.md > src/found";
    let report = report(&desk, command);
    assert_eq!(
        report["writes"][0],
        json!({"path": "src/found", "action": "create", "lines": null, "exact": false})
    );
    assert_eq!((&report["writes"][1]["lines"], &report["packages"]), (&json!(1), &json!(["npm:left-pad"])));
    assert_eq!(report["opaque"], json!(["npm install", "make docs"]));
    desk.run(&["check", "--", command])
        .exits(1)
        .says("ask (deps)")
        .says("src/new.py  1 line")
        .says("opaque  make docs");
    desk.run(&["check", "--", "git", "commit", "-m", "a; rm b"]).exits(0);
}

#[test]
fn both_sides_of_an_undecided_branch_are_targets_and_neither_is_charged() {
    let desk = Desk::furnished();
    desk.start(&format!("{SCOPE}; lines 1"));
    desk.offer_bash("if grep -q a README.md; then touch src/a; else touch docs/a; fi")
        .is("deny")
        .says("docs/a");
    desk.offer_bash("grep -q a README.md || seq 50 > src/a").is("silent");
    desk.offer_bash("cd missing; touch a").is("deny");
    assert_eq!(desk.used(), 0);
}

#[test]
fn bsd_sed_takes_its_suffix_as_a_word() {
    let desk = Desk::furnished();
    let paths = |command| {
        report(&desk, command)["writes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|write| (write["path"].clone(), write["lines"].clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(paths("sed -i '' 's/teh/the/' README.md"), [(json!("README.md"), json!(2))]);
    assert_eq!(
        paths("sed -i .old -e 's/teh/the/' README.md"),
        [(json!("README.md"), json!(2)), (json!("README.md.old"), json!(11))]
    );
}

#[test]
fn powershell_is_read_as_far_as_plain_pipelines() {
    let desk = Desk::furnished();
    let offer = |command: &str| desk.before(&desk.call("PowerShell", json!({"command": command})));
    desk.start("edits plan");
    for reads in [
        "Get-ChildItem -Recurse src | Where-Object { $_.Length -gt 10 } | Select-Object -First 3",
        "Select-String -Pattern 'a > b' -Path src\\*.py 2>$null; git status",
        "$p = Resolve-Path -LiteralPath ./src; $lines=Get-Content README.md; $lines[1..3]",
        "(Get-Content README.md)[0].Trim(); (Get-ChildItem).Count",
        "rg --glob='a|b' \"x|y\" src | ForEach-Object { \"$_\" }",
    ] {
        offer(reads).is("silent");
    }
    for writes in [
        "Set-Content out.txt hi",
        "Get-Date > a",
        "Get-Item a | Remove-Item",
        "gci | % { rm $_ }",
        "gci | % Delete",
        "Get-Item (rm a)",
        "echo \"$(rm a)\"",
        "& ./x",
        "$a = Remove-Item a",
        "(Get-Item a).Delete()",
        "(Get-Item a).IsReadOnly = 1",
        "$f.Attributes=1",
        "[IO.File]::Delete('a')",
        "$lines[(rm a)]",
        "$env:PATH = '.'; git status",
        "ls >\"",
    ] {
        offer(writes).is("deny");
    }
    desk.start(&format!("{SCOPE}; deps block"));
    offer("'hi' | Out-File src\\a.txt; Copy-Item -Path README.md -Destination tests").is("silent");
    offer("Remove-Item -Recurse -Force docs\\old").is("deny").says("docs/old");
    offer("$p = 'docs/api.md'; Remove-Item $p").is("deny").says("docs/api.md");
    desk.start("edits ask");
    offer("Get-ChildItem docs | Move-Item -Destination src").is("ask").says("through");
    desk.start("deps block");
    offer("npm install left-pad").is("deny").says("left-pad");
}

#[test]
fn queries_and_wrapped_readers_pass_plan() {
    let looks =
        "docker compose -f a.yml logs --tail 5; kubectl -n web get pods -o yaml; tmux capture-pane -pt a
        cargo tree -d --locked; git bisect log; cat $(go env GOMODCACHE)/a.go; rustup target list; gh run view $ID
        rtk git status; rtk read README.md; mise exec -- git log; arch -x86_64 ls; arch
        some-tool --version; some-tool config get --help; cargo add --help; xxd -ps README.md; tar --list -f a.tar";
    all_get("silent", "edits plan", looks.lines().flat_map(|line| line.split(';')));
    let others = [
        "docker compose down",
        "tar --listed=a -tf a.tar",
        "docker compose config -o a.yml",
        "go env -w A=b",
        "go list --toolexec=./x",
        "tmux ls \\; kill-server",
        "tmux display -p '#(touch a)'",
        "sqlite3 missing.db 'select 1'",
        "sqlite3 README.md 'select 1; drop table a'",
        "rtk test cargo fmt",
        "mise exec -- rm a",
        "mise run build --help",
        "make deploy --help",
        "./gen.sh --help",
        "arch -arm64e rm a",
        "xxd -ps README.md a.hex",
        "git clean --dry-run --no-dry-run -f",
        "git rm -n --no-dry-run README.md",
    ];
    all_get("deny", "edits plan", others);
}

#[test]
fn file_lists_are_worked_out() {
    let desk = Desk::new();
    desk.sh("git init -q; mkdir src; echo out > .gitignore; echo old | tee src/a.py src/b.md .hidden out; echo x > src/c.py; git add src/*.py");
    for (list, files) in [
        ("grep -rl --exclude-dir=.git 'ol\\+d' .", ".hidden out src/a.py src/b.md"),
        ("grep -rL x src --include=*.md | sort", ""),
        ("rg -l 'ol+d'", "src/a.py src/b.md"),
        ("rg -il OLD -g '!*.md' src", "src/a.py"),
        ("git grep -l old", "src/a.py"),
        ("git ls-files '*.py'", "src/a.py src/c.py"),
    ] {
        let report = report(&desk, &format!("{list} | xargs rm"));
        let writes: Vec<&str> = report["writes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|write| write["path"].as_str().unwrap())
            .collect();
        assert_eq!(writes.join(" "), files, "{list}");
        assert_eq!(report["opaque"] == json!([]), !files.is_empty(), "{list}");
    }
}

#[test]
fn what_zsh_reads_otherwise_is_never_fully_known() {
    let desk = Desk::furnished();
    desk.write("docs/a/b/deep.bak", "a\n");
    desk.start(SCOPE).offer_bash("rm -f **/*.bak").is("deny").says("docs/a/b/deep.bak");
    for command in [
        "sed -i s/a/b/ src/**/*.py",
        "echo a >! src/a",
        "a=(x y); touch src/${a[1]}",
        "d=a; echo b | read d; touch src/$d",
    ] {
        assert_eq!(report(&desk, command)["fully_known"], false, "{command}");
    }
    assert_eq!(report(&desk, "bash -c 'a=(x y); touch src/${a[1]}'")["fully_known"], true);
    all_get("deny", "edits plan", ["ls =(touch a)", "ls *(e:'rm $REPLY':)"]);
}

#[test]
fn a_command_of_too_many_words_is_refused_whatever_its_shape() {
    let desk = Desk::new();
    desk.start("edits plan");
    for (start, word, end) in [
        ("", "ls;", ""),
        ("", "ls\n", ""),
        ("ls", " <a", ""),
        ("a=(", "b ", ")"),
        ("echo \"", "$a", "\""),
        ("echo ", "''", ""),
        ("echo `", "ls;", "`"),
        ("echo $((", "1+", "1))"),
        ("bash -c '", "ls;", "'"),
        ("cat <<E\n", "$(ls)", "\nE"),
    ] {
        desk.offer_bash(&format!("{start}{}{end}", word.repeat(100_001))).is("deny").says("100,000 words");
    }
    desk.offer_bash(&format!("echo{}", " a".repeat(99_999))).is("silent");
    desk.offer_bash(&format!("{{ {}}}", "grep -n word a.py | head -3\n".repeat(10_000))).is("silent");
}

#[test]
fn text_is_not_counted_as_words() {
    let desk = Desk::new();
    let text = "a b; c $HOME\n".repeat(110_000);
    for command in
        [format!("cat > a <<'E'\n{text}E"), format!("cat > a <<E\n{text}E"), format!("printf '{text}' > a")]
    {
        desk.start("lines 1000000").offer_bash(&command).is("silent");
        assert_eq!(desk.used(), 110_000);
    }
}

#[test]
fn words_that_multiply_become_unknown() {
    let desk = Desk::new();
    let doubled = format!("a=b; {} rm $a", "a=\"$a $a\";".repeat(18));
    let in_array = format!("a=(b); {} rm \"${{a[@]}}\"", "a=(\"${a[@]}\" \"${a[@]}\");".repeat(40));
    for command in [doubled, in_array] {
        let report = report(&desk, &command);
        assert_eq!((&report["writes"], &report["opaque"][1]), (&json!([]), &json!("rm")), "{report}");
    }
}

#[test]
fn options_are_read_as_their_manuals_have_them() {
    let (reads, others): (Vec<Value>, Vec<Value>) =
        cases("shell/options.jsonl").into_iter().partition(|case| case["reads"] == true);
    all_get("silent", "edits plan", reads.iter().map(command));
    all_get("deny", "edits plan", others.iter().map(command));
}

#[test]
fn a_deep_glob_reaches_a_linked_folder_but_goes_no_further_through_it() {
    let desk = Desk::new();
    desk.sh("mkdir -p a/b/c/d other/below; touch a/b/c/d/x.bak other/x.bak other/below/x.bak a/b/file; ln -s ../other a/link");
    let report = report(&desk, "rm a/**/*.bak");
    let paths: Vec<&Value> =
        report["writes"].as_array().unwrap().iter().map(|write| &write["path"]).collect();
    assert_eq!(paths, [&json!("a/b/c/d/x.bak"), &json!("other/x.bak")]);
}
