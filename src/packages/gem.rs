//! RubyGems and Bundler.

use super::{Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager, is_local_path, source_in};

pub const GEM: Ecosystem = Ecosystem {
    name: "gem",
    manifests: &["gemfile"],
    declared: |text| Some(read(text)),
    guessed: read,
    requested: |argument| {
        argument
            .split(':')
            .next()
            .filter(|name| !is_local_path(name) && !name.ends_with(".gem"))
            .map(str::to_owned)
    },
    canonical: str::to_owned,
    managers: &[
        Manager {
            names: "gem",
            valued: "-v --version -i --install-dir -n --bindir -s --source --platform -P --trust-policy -g --file --without",
            adds: "install,i",
            looks: "list,info,search,which,contents,env,environment",
            harmless: "--explain",
            is_global: true,
            ..MANAGER
        },
        Manager {
            names: "bundle bundler",
            valued: "-v --version -g --group -s --source -r --require --path --git --github --branch --ref --glob --gemfile -j --jobs",
            adds: "add",
            runs: "exec",
            harmless: "--path",
            folder: "--gemfile",
            ..MANAGER
        },
    ],
    ..ECOSYSTEM
};

fn read(text: &str) -> Vec<Declared> {
    let (mut in_comment, mut in_path_block) = (false, false);
    let mut gems = Vec::new();
    for line in text.lines() {
        in_comment = line.starts_with("=begin") || in_comment && !line.starts_with("=end");
        if in_comment {
            continue;
        }
        let line = line.split('#').next().unwrap_or_default().trim();
        in_path_block = line.starts_with("path") && line.ends_with(" do") || in_path_block && line != "end";
        for statement in line.split([';', '{']) {
            let arguments =
                statement.trim().strip_prefix("gem").map(|rest| rest.trim_start_matches([' ', '\t', '(']));
            let name = arguments.and_then(|rest| rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next());
            let local = in_path_block || statement.contains("path:") || statement.contains(":path");
            let on_github = statement
                .split_once("github:")
                .map(|(_, rest)| format!("github:{}", rest.trim_start_matches([' ', '"', '\''])));
            let source = source_in(on_github.as_deref().unwrap_or(statement));
            gems.extend(name.map(|name| Declared { source: source.clone(), ..Declared::new(name, local) }));
        }
    }
    gems
}
