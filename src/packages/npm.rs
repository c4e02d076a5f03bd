//! npm, pnpm, Yarn, Bun and Deno.

use std::path::Path;

use serde_json::Value;

use super::{
    Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager, is_local_path, is_version, json_pairs, source_in,
    text_of, yaml,
};
use crate::platform::paths::resolve;
use crate::text::listed;

pub const NPM: Ecosystem = Ecosystem {
    name: "npm",
    manifests: &["package.json", "deno.json", "deno.jsonc"],
    declared,
    guessed,
    requested,
    canonical: str::to_owned,
    own_name: |text| Some(serde_json::from_str::<Value>(text).ok()?["name"].as_str()?.to_owned()),
    member_globs,
    managers: &[
        Manager {
            names: "npm cnpm",
            valued: "--prefix -C -w --workspace --registry --loglevel --omit --include --tag --cache --userconfig --before --only --also \
                --install-strategy --save-prefix --scope --otp --location --cpu --os --libc --depth --fetch-timeout --fetch-retries --maxsockets \
                --audit-level --script-shell --proxy --https-proxy --noproxy --cafile --ca --cert --key --globalconfig --logs-dir --access \
                --auth-type --lockfile-version --node-options --replace-registry-host --user-agent --python --arch --platform --min-release-age",
            adds: "install,i,add,in,ins,inst,insta,instal,isnt,isnta,isntal,isntall,install-t,install-te,install-tes,install-test,installTest,it,pkg set",
            looks: "ls,list,ll,la,view,v,info,show,why,explain,outdated,root,prefix,search,config get,config list,pkg get",
            folder: "--prefix -C -w --workspace",
            member: "-w --workspace",
            ..MANAGER
        },
        Manager {
            names: "pnpm",
            valued: "-C --dir -F --filter --filter-prod --registry --reporter --loglevel --store-dir --virtual-store-dir --modules-dir \
                --lockfile-dir --allow-build --network-concurrency --child-concurrency --package-import-method --save-catalog-name --depth \
                --node-linker --resolution-mode --hoist-pattern --public-hoist-pattern --global-dir --cpu --os --libc --workspace-concurrency",
            adds: "add,install,i",
            looks: "ls,list,ll,why,view,info,root",
            runs: "exec",
            harmless: "--dry-run --workspace",
            folder: "-C --dir -F --filter",
            member: "-F --filter --filter-prod",
            ..MANAGER
        },
        Manager {
            names: "yarn yarnpkg",
            valued: "--cwd --registry --network-timeout --network-concurrency --cache-folder --modules-folder --mutex --mode --proxy --https-proxy --global-folder --link-folder --use-yarnrc",
            adds: "add,global add,workspace * add",
            looks: "why,info,list,workspaces list,workspaces info",
            runs: "exec",
            folder: "--cwd",
            ..MANAGER
        },
        Manager {
            names: "bun",
            valued: "--cwd --registry -F --filter --backend --cache-dir -c --config --omit --linker --ca --cafile --network-concurrency --cpu --os",
            adds: "add,a,install,i",
            looks: "pm ls,why,info,outdated",
            folder: "--cwd",
            member: "-F --filter",
            ..MANAGER
        },
        // With `-g` it installs a tool, and with `-e` what a file imports.
        Manager {
            names: "deno",
            valued: "-c --config --lock --cert",
            adds: "add,install,i",
            harmless: "-g --global -e --entrypoint",
            ..MANAGER
        },
        Manager { names: "expo", adds: "install,add", harmless: "--check --fix", ..MANAGER },
        Manager { names: "ng", valued: "--registry --project", adds: "add", ..MANAGER },
    ],
    ..ECOSYSTEM
};

pub fn is_linked_from_inside(name: &str, root: &Path) -> bool {
    let installed = root.join("node_modules").join(name);
    let is_source = |inside: &Path| inside.iter().all(|part| part != "node_modules");
    installed.is_symlink() && resolve(&installed).strip_prefix(root).is_ok_and(is_source)
}

const SECTIONS: [&str; 4] = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

fn declared(text: &str) -> Option<Vec<Declared>> {
    let manifest: Value = jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()?;
    let imports = manifest["imports"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(_, target)| imported(target.as_str()?));
    let entries = SECTIONS.iter().filter_map(|section| manifest[section].as_object()).flatten();
    Some(
        entries.map(|(name, range)| entry(name, range.as_str().unwrap_or_default())).chain(imports).collect(),
    )
}

fn entry(name: &str, range: &str) -> Declared {
    let name = range.strip_prefix("npm:").map_or(name, |aliased| split_range(aliased).0);
    // `user/repo` is on GitHub.
    let is_shorthand = range.contains('/') && !range.contains(':') && !is_local(range);
    let source = source_in(&if is_shorthand { format!("github:{range}") } else { range.to_owned() });
    Declared { source, ..Declared::new(name, is_local(range)) }
}

/// The package that an entry of Deno's import map leads to.
fn imported(target: &str) -> Option<Declared> {
    let Some((registry, rest)) = target.split_once(':').filter(|(scheme, _)| listed("npm jsr", scheme))
    else {
        return target.starts_with("http").then(|| Declared::outside(split_range(target).0));
    };
    let path = split_range(rest.trim_start_matches('/')).0;
    let name = path.split('/').take(if path.starts_with('@') { 2 } else { 1 }).collect::<Vec<_>>().join("/");
    Some(Declared::outside(&if registry == "jsr" { format!("jsr:{name}") } else { name }))
}

fn member_globs(root: &Path) -> Vec<String> {
    let read = |name| text_of(&root.join(name)).unwrap_or_default();
    let manifest: Value = serde_json::from_str(&read("package.json")).unwrap_or_default();
    let listed = manifest["workspaces"].as_array().or(manifest["workspaces"]["packages"].as_array());
    let for_pnpm = yaml(&read("pnpm-workspace.yaml"))
        .and_then(|file| file["packages"].clone().into_vec())
        .unwrap_or_default();
    let globs = listed
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .chain(for_pnpm.iter().filter_map(|glob| glob.as_str()));
    globs.map(str::to_owned).collect()
}

fn is_local(range: &str) -> bool {
    ["workspace:", "link:", "portal:", "~/"].iter().any(|scheme| range.starts_with(scheme))
        || is_local_path(range) && !range.starts_with('~')
}

fn guessed(text: &str) -> Vec<Declared> {
    let is_range = |range: &str| {
        is_version(range)
            || ["npm:", "jsr:", "github:", "git+", "catalog:"].iter().any(|scheme| range.starts_with(scheme))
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
    if argument.starts_with("jsr:") {
        return imported(argument).map(|declared| declared.name);
    }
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
