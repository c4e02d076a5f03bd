//! Go modules.

use super::{Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager, is_local_path};

pub const GO: Ecosystem = Ecosystem {
    name: "go",
    manifests: &["go.mod"],
    declared: |text| Some(read(text, "")),
    guessed: |text| read(text, "require"),
    requested,
    canonical: str::to_owned,
    nests: true,
    managers: &[Manager {
        names: "go",
        valued: "-C -tags -modfile -mod -require -droprequire -replace -dropreplace -exclude -dropexclude -retract \
            -dropretract -module -go -toolchain -godebug -dropgodebug -droptool -ignore -dropignore",
        adds: "get,mod edit",
        harmless: "-n -print -json",
        brings: "-require",
        folder: "-C",
        ..MANAGER
    }],
    member_globs,
    ..ECOSYSTEM
};

/// `block` is the directive whose brackets the text starts in.
fn read<'a>(text: &'a str, mut block: &'a str) -> Vec<Declared> {
    let (mut modules, mut local) = (Vec::new(), Vec::new());
    for line in text.lines() {
        let is_indirect = line.contains("// indirect");
        let line = line.split("//").next().unwrap_or_default().trim();
        let words: Vec<&str> = line
            .split([' ', '\t', '('])
            .filter(|word| !word.is_empty())
            .map(|word| word.trim_matches('"'))
            .collect();
        let (directive, words) = match &words[..] {
            [")"] => (std::mem::take(&mut block), &[][..]),
            [directive] if line.ends_with('(') => (std::mem::replace(&mut block, directive), &[][..]),
            [directive, rest @ ..]
                if !directive.contains(['.', '/'])
                    && !rest.is_empty()
                    && (block.is_empty() || !rest[0].starts_with(['v', '='])) =>
            {
                (*directive, rest)
            }
            all => (block, all),
        };
        match (directive, words) {
            ("require", [module, _]) => modules.push((*module, is_indirect)),
            ("module", [own]) => local.push(*own),
            ("replace", [module, .., "=>", path]) if is_local_path(path) => local.push(*module),
            ("replace", [module, .., "=>", other, _]) if other != module => modules.push((*other, false)),
            _ => {}
        }
    }
    let required = modules.iter().map(|(name, is_indirect)| Declared {
        is_indirect: *is_indirect,
        ..Declared::new(name, local.contains(name))
    });
    required.chain(local.iter().map(|name| Declared::new(name, true))).collect()
}

fn requested(argument: &str) -> Option<String> {
    let (path, version) = argument.split_once('@').unwrap_or((argument, ""));
    // Without a dot in its first part it is `all`, `go`, `toolchain` or the standard library.
    let is_remote = !is_local_path(path) && path.split('/').next().is_some_and(|host| host.contains('.'));
    // `go mod edit` may name the file that it edits.
    let is_file = path.ends_with(".mod") && version.is_empty();
    (is_remote && !is_file && version != "none").then(|| path.trim_end_matches("/...").to_owned())
}

/// Whether a package lies in a module. The next major version is a module of its own.
pub fn holds(module: &str, package: &str) -> bool {
    let is_major = |part: &str| {
        part.strip_prefix('v').and_then(|number| number.parse::<u32>().ok()).is_some_and(|number| number > 1)
    };
    package
        .strip_prefix(module)
        .and_then(|rest| rest.strip_prefix('/'))
        .is_some_and(|rest| !rest.split('/').next().is_some_and(is_major))
}

/// Only `use` names a folder by itself. A `replace` has an arrow.
fn member_globs(root: &std::path::Path) -> Vec<String> {
    let text = super::text_of(&root.join("go.work")).unwrap_or_default();
    let lines = text.lines().filter_map(|line| line.split("//").next()).filter(|line| !line.contains("=>"));
    let words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches('"'));
    words.filter(|word| word.starts_with("./")).map(str::to_owned).collect()
}
