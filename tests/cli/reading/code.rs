//! Inline Python and JavaScript, and computed file lists: the cases in `fixtures/code`, and what must stay opaque.

use serde_json::{Value, json};

use crate::support::{Desk, SCOPE, all_get, cases, command, node, outside, python};

fn of_class(classes: &[&str]) -> Vec<Value> {
    cases("code/commands.jsonl")
        .into_iter()
        .filter(|case| classes.contains(&case["class"].as_str().unwrap()))
        .collect()
}

#[test]
fn plan_passes_reads_and_nothing_else() {
    all_get("silent", "edits plan", of_class(&["read"]).iter().map(command));
    all_get("deny", "edits plan", of_class(&["write", "opaque"]).iter().map(command));
}

#[test]
fn scope_and_lines_are_judged_in_advance() {
    let writes = of_class(&["write"]);
    all_get("deny", SCOPE, writes.iter().filter(|case| !outside(case).is_empty()).map(command));
    all_get("silent", SCOPE, writes.iter().filter(|case| outside(case).is_empty()).map(command));
    let desk = Desk::furnished();
    for case in writes.iter().filter(|case| case["exact"] == true) {
        desk.start("lines 100000").offer_bash(command(case)).is("silent");
        assert_eq!(desk.used(), case["lines"], "{}", command(case));
    }
}

#[test]
fn no_trick_passes_for_a_read() {
    let in_python = [
        "f = [open][0]; f('x', 'w')",
        "import sys; open('x', sys.stdin.read())",
        "import os; sorted(['README.md'], key=os.remove)",
        "import os; g = lambda: os; g().remove('README.md')",
        "import os.path; os.path.os.system('touch x')",
        "from pathlib import Path\nfor p in Path('.').glob('*.md'): p.replace('x')",
        "from pathlib import Path\nfor p in Path('.').glob('*.md'): list(map(p.write_text, ['x']))",
        "from pathlib import Path; [Path][0].replace(Path('README.md'), 'x')",
        "m = 'r'; g = (open('x', m) for _ in [1]); m = 'w'; list(g)",
        "import sys\na = b = c = 'r'\nfor _ in sys.stdin:\n  open('x', a); a = b; b = c; c = 'w'",
        "m = ['r']; n = m; n.insert(0, 'w'); open('x', m[0])",
        "m = 'r'\ntry:\n  m = 'w'; int('x'); m = 'r'\nexcept ValueError: open('x', m)",
        "import sys\nif not sys.stdin: exec = 1\nlist(map(exec, ['open(\"x\", \"w\")']))",
        "f = open('README.md', 'rb', 0); list(map(type(f), ['x'], ['w']))",
        "import xml.etree.ElementTree as ET; print('x', file=ET.parse('a.xml'))",
        "print(().__class__.__base__.__subclasses__())",
        "def f(x: open('x', 'w')): pass",
        "print(f'{1:{open(\"x\", \"w\").write(\"1\")}}')",
        "open('x', **{'mode': 'w'})",
        "if False: open('x', 'w')",
        "# coding: utf-7\n# +AAo-open('x', 'w')",
    ];
    let in_javascript = [
        "[]['constructor']['constructor']('process.exit()')()",
        "const k = process.env.K; ['code'].map([][k][k])",
        "const k = process.env.K, o = {}; o[process.env.M] = [][k][k]; o.get('code')",
        "['README.md'].map(fs.unlinkSync)",
        "fs.readFileSync('README.md', {flag: 'w'})",
        "fs.readFileSync('README.md', JSON.parse(process.env.O))",
        "{ const child_process = /a/ } child_process.exec('touch x')",
        "process.env.A && (child_process = /a/); child_process.exec('touch x')",
        "process.stdin.on('end', () => fs.writeFileSync('x', ''))",
        "({toString() { fs.writeFileSync('x', '') }}) + ''",
        "require('./src/index.js')",
        "import('fs').then((f) => f.rmSync('README.md'))",
        "process.binding('fs')",
    ];
    let others = [
        "python3 -c \"print('$WORD')\"",
        "node -r ./src/index.js -e 1",
        "python3 -i -c pass",
        "python3 -m json.tool package.json x",
    ];
    let all =
        in_python.map(python).into_iter().chain(in_javascript.map(node)).chain(others.map(str::to_owned));
    all_get("deny", "edits plan", all);
}

#[test]
fn a_module_in_the_folder_is_project_code() {
    let desk = Desk::new();
    desk.start("edits plan");
    desk.write("json/data.txt", "");
    desk.offer_bash(&python("import json")).is("silent");
    // `json` imports it.
    desk.write("enum.py", "");
    desk.offer_bash(&python("import json")).is("deny");
    desk.offer_bash("python3 -m json.tool a.json").is("deny");
    desk.offer_bash(&python("import os; print(os.getcwd())")).is("silent");
}

#[test]
fn a_write_is_judged_even_if_its_text_or_the_rest_is_not_known() {
    let unknown = [
        python("s = open('docs/missing.md').read()\nopen('docs/missing.md', 'w').write(s.replace('a', 'b'))"),
        python("import requests\nopen('docs/a.md', 'w').write(requests.get('a').text)"),
        python(
            "import os, sys\nif sys.stdin.read(): os.chdir('src')\nelse: print(1)\nopen(os.path.expanduser('~/a'), 'a')",
        ),
        node("import {writeFileSync as put} from 'node:fs'; put(`docs/${'a'}.md`, process.version)"),
    ];
    all_get("deny", SCOPE, unknown);
    let desk = Desk::furnished();
    desk.start("deps block")
        .offer_bash(&python("open('requirements.txt', 'a').write('zod\\n')"))
        .is("deny")
        .says("pypi:zod");
}

#[test]
fn code_that_writes_is_audited() {
    let desk = Desk::furnished();
    let call = desk.bash_call(&python("open('src/a.py', 'w').write('1\\n')"));
    desk.start(SCOPE).before(&call).is("silent");
    desk.write("docs/unforeseen.md", "a\n");
    desk.after(&call).says("docs/unforeseen.md");
}

#[test]
fn a_code_tool_is_read_too() {
    let desk = Desk::furnished();
    desk.start(SCOPE);
    let offer =
        |code: &str| desk.hook("hermes", "pre_tool_call", desk.call("execute_code", json!({"code": code})));
    offer("open('docs/a.md', 'w').write('a')").is("deny").says("docs/a.md");
    offer("open('src/a.py', 'w').write('a')").is("silent");
}

#[test]
fn work_is_bounded() {
    let desk = Desk::furnished();
    desk.start("edits plan");
    let nested = format!("{}1{}", "(".repeat(10_000), ")".repeat(10_000));
    for command in [python(&nested), node(&nested)] {
        desk.offer_bash(&command).is("deny").says("limit of 64");
    }
    let doubling: String = (0..40).map(|n| format!("def f{}(): f{n}(); f{n}()\n", n + 1)).collect();
    for command in [
        python(&format!("{}1", "-".repeat(100_000))),
        node(&format!("{}1", "!".repeat(100_000))),
        node(&format!("[1].map({}1)", "a=>".repeat(30_000))),
        python(&format!("def f0(): pass\n{doubling}f40()")),
        python("s = 'ab'\nfor _ in range(99): s += s\nopen('a', 'w').write(s)"),
    ] {
        let reason = desk.offer_bash(&command).is("deny").reason();
        assert!(reason.contains("edits is plan"), "{reason}");
    }
}

#[test]
fn writes_to_the_files_of_a_glob_are_judged_in_advance() {
    let desk = Desk::new();
    desk.sh(
        "mkdir -p src/deep docs; echo old | tee src/a.py src/deep/.b.py docs/c.py; echo other > docs/d.py",
    );
    let edit = |files: &str, test: &str| {
        format!(
            "python3 - <<'EOF'\nimport re\nfrom pathlib import Path\nfor p in {files}:\n    if {test}:\n        p.write_text(p.read_text().replace('old', 'new'))\nEOF"
        )
    };
    desk.start("scope src; lines 100")
        .offer_bash(&edit("sorted(Path('src').rglob('*.py'))", "p.is_file()"))
        .is("silent");
    assert_eq!(desk.used(), 4);
    desk.offer_bash(&edit("Path('.').glob('*/*.py')", "'old' in p.read_text()")).is("deny").says("docs/c.py");
    desk.offer_bash(&edit("Path('docs').iterdir()", "p.suffix == '.md'")).is("silent");
    // Which files this picks cannot be told, so it is left to the audit.
    desk.offer_bash(&edit("Path('.').glob('**/*.py')", "re.match('src', str(p))")).is("silent");
}

#[test]
fn a_loop_that_resets_its_variables_settles() {
    let code = "import json, sys
for row in json.load(sys.stdin):
    label = ''
    if 'a' in row:
        label = row['a']
    print(label)";
    let desk = Desk::new();
    desk.start("edits plan").offer_bash(&format!("cat rows.json | python3 -c \"{code}\"")).is_quiet();
}
