//! conda and its relatives.

use super::{Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager, is_local_path, yaml};
use crate::text::listed;

pub const CONDA: Ecosystem = Ecosystem {
    name: "conda",
    manifests: &["environment*.yml", "environment*.yaml"],
    declared,
    guessed,
    requested,
    canonical: str::to_lowercase,
    managers: &[Manager {
        names: "conda mamba micromamba",
        valued: "-n --name -p --prefix -c --channel --file -f --revision --solver --clone --repodata-fn -r --root-prefix --cwd",
        adds: "install,create",
        looks: "list,info,env list",
        runs: "run",
        is_global: true,
        harmless: "--dry-run -d",
        ..MANAGER
    }],
    ..ECOSYSTEM
};

/// The list that it hands to pip counts too.
fn declared(text: &str) -> Option<Vec<Declared>> {
    let file = yaml(text)?;
    let entries = file["dependencies"].as_vec().map_or(&[][..], Vec::as_slice);
    let for_pip = entries.iter().filter_map(|entry| entry["pip"].as_vec()).flatten();
    let names = entries.iter().chain(for_pip).filter_map(|entry| requested(entry.as_str()?));
    Some(names.map(|name| Declared::outside(&name)).collect())
}

fn guessed(text: &str) -> Vec<Declared> {
    let (mut all, mut in_other_list) = (Vec::new(), false);
    for line in text.lines() {
        if line.starts_with(char::is_alphabetic) {
            in_other_list = !line.starts_with("dependencies");
        }
        let entry = line.trim().strip_prefix("- ").filter(|entry| !in_other_list && !entry.ends_with(':'));
        all.extend(entry.and_then(requested).map(|name| Declared::outside(&name)));
    }
    all
}

/// `channel::name=version`. The interpreter and the installers are the environment, not dependencies.
fn requested(argument: &str) -> Option<String> {
    let name = argument.rsplit("::").next()?.split(['=', '<', '>', '!', '~', '[', ' ']).next()?;
    (!is_local_path(argument) && !name.starts_with('-') && !listed("python pip conda", name))
        .then(|| name.to_owned())
}
