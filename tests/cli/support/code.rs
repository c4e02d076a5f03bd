//! Inline Python and JavaScript, built from parts.

use fastrand::Rng;

const WORDS: [(&str, &[&str]); 5] = [
    (
        "FILE",
        &["'a.txt'", "'b.txt'", "'src/c.txt'", "'new.txt'", "'link'", "'crlf.txt'", "p", "p", "'gone/x'"],
    ),
    ("TEXT", &["'two'", "'o'", "'é\\n'", "'\\n'", "'$&'", "''", "s", "s", "'one\\ntwo'"]),
    ("MODE", &["'r'", "'w'", "'a'", "m"]),
    ("NUMBER", &["0", "1", "5", "-2", "99"]),
    ("TEST", &["s == TEXT", "p == FILE", "m != 'r'"]),
];

const PYTHON: [&str; 34] = [
    "s = open(FILE).read()",
    "s = Path(FILE).read_text()",
    "s = open(FILE, newline='').read()",
    "s = s.replace(TEXT, TEXT)",
    "s = s.replace(TEXT, TEXT, NUMBER)",
    "s = s[:s.find(TEXT)] + TEXT + s[NUMBER:]",
    "s = s[s.rindex(TEXT):].strip()",
    "s = TEXT.join(s.split(TEXT))",
    "s = ''.join([l for l in s.splitlines(True) if TEXT not in l])",
    "s += f'{len(s)} {p}\\n'",
    "p = FILE",
    "m = MODE",
    "print(s.count(TEXT), os.path.exists(FILE))",
    "open(FILE, MODE)",
    "open(FILE, 'w').write(s)",
    "open(FILE, 'w').write(s)",
    "open(FILE, 'a').write(TEXT)",
    "Path(FILE).write_text(s)",
    "f = open(FILE, 'w'); f.write(TEXT)",
    "os.remove(FILE)",
    "shutil.copy(FILE, FILE)",
    "os.rename(FILE, FILE)",
    "os.makedirs('gone', exist_ok=True)",
    "assert TEXT in s",
    "with open(FILE, MODE) as f:\n f.write(TEXT)\n f.writelines([s, TEXT])",
    "if TEST:\n PART\nelse:\n PART",
    "if os.path.exists(FILE):\n PART",
    "if os.environ.get('HOME'):\n PART",
    "for p in [FILE, FILE]:\n PART\n PART",
    "for s in open(FILE).readlines():\n if TEST: break\n PART",
    "for _ in os.listdir('src'):\n PART\n PART",
    "try:\n PART\n PART\nexcept Exception:\n PART",
    "def g(p, s=TEXT, m=m):\n if TEST: return s\n PART\n return s + TEXT\ns = g(FILE)",
    "later = map(lambda x: open(p, m), [1])\nPART\nlist(later)",
];

const JAVASCRIPT: [&str; 25] = [
    "s = fs.readFileSync(FILE, 'utf8');",
    "s = fs.readFileSync(FILE, {encoding: 'utf8', flag: MODE});",
    "s = s.replace(TEXT, TEXT);",
    "s = s.replaceAll(TEXT, TEXT);",
    "s = s.slice(0, s.indexOf(TEXT)) + TEXT + s.slice(NUMBER);",
    "s = s.split(TEXT).join(TEXT).trim();",
    "s += `${s.length} ${p}\\n`;",
    "p = FILE;",
    "m = MODE;",
    "console.log(s.includes(TEXT), fs.existsSync(FILE));",
    "fs.writeFileSync(FILE, s);",
    "fs.writeFileSync(FILE, s);",
    "fs.appendFileSync(path.join('.', FILE), TEXT);",
    "fs.unlinkSync(FILE);",
    "fs.copyFileSync(FILE, FILE);",
    "fs.renameSync(FILE, FILE);",
    "fs.mkdirSync('gone', {recursive: true});",
    "if (!s.includes(TEXT)) throw new Error('no');",
    "if (TEST) {\n PART\n} else {\n PART\n}",
    "if (process.env.HOME) {\n PART\n}",
    "for (let p of ['a.txt', 'new.txt']) {\n PART\n if (TEST) continue;\n PART\n}",
    "[FILE, FILE].forEach((p) => {\n PART\n});",
    "{\n let s = 'inner';\n PART\n}",
    "try {\n PART\n PART\n} catch {\n PART\n}",
    "fs.readdirSync('src').map(() => {\n PART\n});",
];

pub fn python(code: &str) -> String {
    format!("python3 - <<'EOF'\n{code}\nEOF")
}

pub fn node(code: &str) -> String {
    format!("node - <<'EOF'\n{code}\nEOF")
}

/// One statement, with the lines of those inside it indented as their place is.
fn statement(random: &mut Rng, parts: &[&str], depth: u32) -> String {
    let allowed: Vec<&&str> = parts.iter().filter(|part| depth > 0 || !part.contains("PART")).collect();
    let mut lines = Vec::new();
    for line in random.choice(allowed).unwrap().lines() {
        match line.strip_suffix("PART") {
            Some(indent) => lines
                .extend(statement(random, parts, depth - 1).lines().map(|inner| format!("{indent}{inner}"))),
            None => lines.push(line.to_owned()),
        }
    }
    let mut text = lines.join("\n");
    while let Some((name, choices)) = WORDS.iter().find(|(name, _)| text.contains(name)) {
        text = text.replacen(name, random.choice(*choices).unwrap(), 1);
    }
    text
}

fn program(seed: u64, start: &str, parts: &[&str]) -> String {
    let random = &mut Rng::with_seed(seed);
    let statements: Vec<String> = (0..random.usize(1..5)).map(|_| statement(random, parts, 2)).collect();
    format!("{start}\n{}", statements.join("\n"))
}

pub fn python_command(seed: u64) -> String {
    python(&program(
        seed,
        "import os, shutil\nfrom pathlib import Path\np, m = 'a.txt', 'r'\ns = open(p).read()",
        &PYTHON,
    ))
}

pub fn node_command(seed: u64) -> String {
    let start = "const fs = require('fs'), path = require('path');\nlet p = 'a.txt', m = 'r', s = fs.readFileSync(p, 'utf8');";
    node(&program(seed, start, &JAVASCRIPT))
}
