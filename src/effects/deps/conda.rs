//! conda and its relatives.

use super::{Declared, Ecosystem, MANAGER, Manager, is_local_path};
use crate::text::listed;

pub const CONDA: Ecosystem = Ecosystem {
    name: "conda",
    manifests: &[],
    other_lists: &["environment*.yml", "environment*.yaml"],
    declared: |text| Some(read(text)),
    guessed: read,
    requested,
    canonical: str::to_lowercase,
    nests: false,
    managers: &[Manager {
        names: "conda mamba micromamba",
        valued: "-n --name -p --prefix -c --channel --file -f --revision --solver --clone --repodata-fn -r --root-prefix --cwd",
        adds: "install,create",
        looks: "list,info,env list",
        runs: "run",
        harmless: "--dry-run -d",
        ..MANAGER
    }],
};

fn read(text: &str) -> Vec<Declared> {
    text.lines()
        .filter_map(|line| requested(line.trim().strip_prefix("- ")?))
        .map(|name| Declared::outside(&name))
        .collect()
}

/// `channel::name=version`. The interpreter and the installers are the environment, not dependencies.
fn requested(argument: &str) -> Option<String> {
    let name = argument.rsplit("::").next()?.split(['=', '<', '>', '!', '~', '[', ' ']).next()?;
    (!is_local_path(argument) && !listed("python pip conda", name)).then(|| name.to_owned())
}
