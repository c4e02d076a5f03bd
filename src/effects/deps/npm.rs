//! npm, pnpm, Yarn and Bun.

use std::path::Path;

use serde_json::Value;

use super::{Declared, Ecosystem, MANAGER, Manager, is_local_path, is_version, json_pairs};
use crate::platform::paths::resolve;
use crate::text::listed;

pub const NPM: Ecosystem = Ecosystem {
    name: "npm",
    manifests: &["package.json"],
    other_lists: &[],
    declared,
    guessed,
    requested,
    canonical: str::to_owned,
    nests: false,
    managers: &[
        Manager {
            names: "npm cnpm",
            valued: "--prefix -C -w --workspace --registry --loglevel --omit --include --tag --cache --userconfig --before --only --also \
                --install-strategy --save-prefix --scope --otp --location --cpu --os --libc --depth --fetch-timeout --fetch-retries --maxsockets",
            adds: "install,i,add,in,ins,inst,isntall,install-test,it,pkg set",
            looks: "ls,list,ll,la,view,info,show,why,explain,outdated,root,prefix,search,config get,config list,pkg get",
            folder: "--prefix -C -w --workspace",
            ..MANAGER
        },
        Manager {
            names: "pnpm",
            valued: "-C --dir -F --filter --filter-prod --registry --reporter --loglevel --store-dir --virtual-store-dir --modules-dir \
                --lockfile-dir --allow-build --network-concurrency --child-concurrency --package-import-method --save-catalog-name --depth",
            adds: "add,install,i",
            looks: "ls,list,ll,why,view,info,root",
            runs: "exec",
            harmless: "--dry-run --workspace",
            folder: "-C --dir -F --filter",
            ..MANAGER
        },
        Manager {
            names: "yarn yarnpkg",
            valued: "--cwd --registry --network-timeout --network-concurrency --cache-folder --modules-folder --mutex --mode --proxy",
            adds: "add,global add,workspace * add",
            runs: "exec",
            folder: "--cwd",
            ..MANAGER
        },
        Manager {
            names: "bun",
            valued: "--cwd --registry -F --filter --backend --cache-dir -c --config --omit --linker --ca --cafile --network-concurrency --cpu --os",
            adds: "add,a,install,i",
            folder: "--cwd",
            ..MANAGER
        },
    ],
};

pub fn is_linked_from_inside(name: &str, root: &Path) -> bool {
    let installed = root.join("node_modules").join(name);
    let is_source = |inside: &Path| inside.iter().all(|part| part != "node_modules");
    installed.is_symlink() && resolve(&installed).strip_prefix(root).is_ok_and(is_source)
}

const SECTIONS: [&str; 4] = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

fn declared(text: &str) -> Option<Vec<Declared>> {
    let manifest: Value = serde_json::from_str(text).ok()?;
    let entries = SECTIONS.iter().filter_map(|section| manifest[section].as_object()).flatten();
    Some(entries.map(|(name, range)| entry(name, range.as_str().unwrap_or_default())).collect())
}

fn entry(name: &str, range: &str) -> Declared {
    let name = range.strip_prefix("npm:").map_or(name, |aliased| split_range(aliased).0);
    Declared { name: name.to_owned(), local: is_local(range) }
}

fn is_local(range: &str) -> bool {
    ["workspace:", "link:", "portal:", "~/"].iter().any(|scheme| range.starts_with(scheme))
        || is_local_path(range) && !range.starts_with('~')
}

fn guessed(text: &str) -> Vec<Declared> {
    let is_range = |range: &str| {
        is_version(range)
            || ["npm:", "github:", "git+", "catalog:"].iter().any(|scheme| range.starts_with(scheme))
    };
    let pairs = json_pairs(text).into_iter().filter(|(name, range)| {
        is_range(range) && !listed("version node npm yarn pnpm bun vscode port", name)
    });
    pairs.map(|(name, range)| entry(name, range)).collect()
}

/// `name@range`, where the name may start with a scope's `@`.
fn split_range(specifier: &str) -> (&str, &str) {
    let at = specifier.match_indices('@').map(|(at, _)| at).find(|at| *at > 0);
    at.map_or((specifier, ""), |at| (&specifier[..at], &specifier[at + 1..]))
}

fn requested(argument: &str) -> Option<String> {
    // `npm pkg set dependencies.name=range`
    if let Some((key, range)) =
        argument.split_once('=').filter(|(key, _)| !key.replace(".@", "").contains(['@', ':']))
    {
        let (_, name) = key.split_once('.').filter(|(section, _)| SECTIONS.contains(section))?;
        return Some(entry(name, range)).filter(|declared| !declared.local).map(|declared| declared.name);
    }
    let (name, range) = split_range(argument.strip_prefix("npm:").unwrap_or(argument));
    if argument.contains("://") && (name.contains("://") || range.is_empty()) || argument.starts_with("git@")
    {
        return (!argument.starts_with("file:")).then(|| argument.to_owned());
    }
    let is_archive = [".tgz", ".tar.gz", ".tar"].iter().any(|ending| argument.ends_with(ending))
        && !argument.contains("://");
    // `user/repo` is on GitHub, but a longer or existing path is a folder.
    let is_folder = !name.starts_with('@') && (name.matches('/').count() > 1 || name.ends_with('/'));
    let declared = entry(name, range);
    (!declared.local && !is_local(argument) && !is_archive && !is_folder).then_some(declared.name)
}
