//! pip, uv, Poetry, PDM and Pipenv.

use toml_edit::{Document, Item};

use super::{
    Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager, is_local_path, source_in, text_of, toml_pairs,
    toml_texts,
};
use crate::text::listed;

pub const PYPI: Ecosystem = Ecosystem {
    name: "pypi",
    manifests: &[
        "pyproject.toml",
        "pipfile",
        "*requirements*.txt",
        "*requirements*.in",
        "requirements/*.txt",
        "requirements/*.in",
    ],
    declared,
    guessed,
    requested,
    canonical,
    own_name: |text| toml_texts(text, "project.name").pop(),
    member_globs: |root| {
        toml_texts(&text_of(&root.join("pyproject.toml")).unwrap_or_default(), "tool.uv.workspace.members")
    },
    managers: &[
        Manager {
            names: "pip",
            valued: "-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -f --find-links -t --target --prefix \
                --root --src --platform --python --python-version --implementation --abi --upgrade-strategy --no-binary --only-binary \
                --progress-bar --root-user-action --report -C --config-settings --global-option --cache-dir --log --proxy --retries \
                --timeout --default-timeout --trusted-host --cert --client-cert --exists-action --use-feature --use-deprecated --group --format \
                --keyring-provider --resume-retries --build-constraint --install-option --exclude",
            adds: "install",
            looks: "list,show,freeze,check,index versions,config list",
            brings: "-e --editable",
            is_global: true,
            ..MANAGER
        },
        Manager {
            names: "uv",
            valued: "-r --requirement --requirements -c --constraint --constraints --override --overrides -e -i --index-url --extra-index-url \
                --index --default-index --index-strategy -f --find-links -p --python --python-version --python-platform --group --optional \
                --extra --package --project --directory --script --rev --tag --branch -m --marker --bounds -w --with --with-editable \
                --with-requirements -P --upgrade-package --reinstall-package --refresh-package --resolution --prerelease --exclude-newer \
                --link-mode --target -t --prefix --cache-dir --config-file --env-file --color --no-binary --only-binary --only-group \
                --no-group --torch-backend -C --config-setting --no-extra --no-install-package --no-build-package --no-binary-package \
                --keyring-provider --allow-insecure-host --fork-strategy --python-preference --build-constraints --no-build-isolation-package",
            adds: "add,pip install",
            looks: "pip list,pip show,pip freeze,pip tree,pip check",
            runs: "run",
            brings: "-w --with -e",
            folder: "--project --directory",
            member: "--package",
            lists: "-r --requirements --requirement --with-requirements",
            ..MANAGER
        },
        Manager {
            names: "poetry",
            valued: "-G --group -E --extras --python --platform --source --markers -C --directory -P --project --with --without --only",
            adds: "add",
            looks: "show,env info,env list",
            runs: "run",
            folder: "-C --directory -P --project",
            ..MANAGER
        },
        Manager {
            names: "pdm",
            valued: "-G --group -p --project -e --editable -L --lockfile --venv -k --skip -C --config-setting",
            adds: "add",
            runs: "run",
            brings: "-e --editable",
            folder: "-p --project",
            ..MANAGER
        },
        Manager {
            names: "pipenv",
            valued: "--python -r --requirements -e --editable -i --index --categories --pypi-mirror --extra-pip-args",
            adds: "install",
            runs: "run",
            lists: "-r --requirements",
            brings: "-e --editable",
            ..MANAGER
        },
    ],
    ..ECOSYSTEM
};

fn canonical(name: &str) -> String {
    name.to_lowercase().split(['-', '_', '.']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

/// pip and the tools that come with it are upgraded, not added.
fn requested(argument: &str) -> Option<String> {
    let declared = requirement(argument).filter(|declared| !declared.local)?;
    (!listed("pip setuptools wheel", &canonical(&declared.name))).then_some(declared.name)
}

/// One requirement: `name[extra]>=1; marker`, `name @ url`, a URL or a path.
fn requirement(text: &str) -> Option<Declared> {
    let text = text.trim();
    let (name, rest) = text.split_at(
        text.find(|next: char| !next.is_alphanumeric() && !"-_.".contains(next)).unwrap_or(text.len()),
    );
    if rest.starts_with("://") || rest.starts_with('+') && rest.contains("://") {
        let last_part =
            || text.split(['#', '?']).next()?.trim_end_matches('/').rsplit('/').find(|part| !part.is_empty());
        let repository = || text.split_once(".git").and_then(|(before, _)| before.rsplit('/').next());
        let name = text.split_once("egg=").map(|(_, egg)| egg).or_else(repository).or_else(last_part)?;
        let name = name.split(['&', '[', '@', ' ']).next()?;
        let name = if name.ends_with(".whl") { name.split('-').next()? } else { name };
        return Some(Declared::new(name, text.contains("file:")).found_at(text));
    }
    let is_archive = [".whl", ".tar.gz", ".zip", ".txt"].iter().any(|ending| name.ends_with(ending));
    let after_extras = rest.split_once(']').map_or(rest, |(_, after)| after).trim_start();
    let source = after_extras.strip_prefix('@').map(str::trim_start);
    let is_name = name.starts_with(char::is_alphanumeric)
        && !is_archive
        && (after_extras.is_empty()
            || after_extras.starts_with(['=', '<', '>', '!', '~', '^', ';', '@', '(', '\\', '-']));
    let local = source.is_some_and(|source| {
        is_local_path(source) && !source.starts_with('~') || source.starts_with(['{', '$'])
    });
    is_name.then(|| Declared::new(name, local).found_at(source.unwrap_or_default()))
}

/// One function reads both kinds of manifest, since no requirement is valid TOML.
fn declared(text: &str) -> Option<Vec<Declared>> {
    if let Ok(file) = Document::parse(text) {
        return pyproject(file.as_item());
    }
    if text.lines().any(|line| {
        line.trim_start().starts_with('[') || line.split('#').next().is_some_and(|code| code.contains(" = "))
    }) {
        return None;
    }
    let line = |line: &str| {
        let line = line.split(" #").next()?.split("\t#").next()?.trim();
        requirement(
            ["-e", "--editable"]
                .iter()
                .find_map(|option| line.strip_prefix(option))
                .map_or(line, |rest| rest.trim_start_matches('=')),
        )
    };
    Some(text.split(['\n', '\r']).filter_map(line).collect())
}

fn pyproject(file: &Item) -> Option<Vec<Declared>> {
    let at = |path: &str| path.split('.').try_fold(file, |item, key| item.get(key));
    let entries = |item: Option<&'_ Item>| {
        item.and_then(Item::as_table_like)
            .into_iter()
            .flat_map(|table| table.iter())
            .map(|(key, item)| (key.to_owned(), item.clone()))
            .collect::<Vec<_>>()
    };

    let lists = ["project.dependencies", "tool.uv.dev-dependencies"].into_iter().filter_map(at).cloned();
    let groups = ["project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies"]
        .into_iter()
        .flat_map(|path| entries(at(path)));
    let lists: Vec<Item> = lists.chain(groups.map(|(_, list)| list)).collect();
    let mut all: Vec<Declared> = lists
        .iter()
        .filter_map(Item::as_array)
        .flatten()
        .filter_map(|value| requirement(value.as_str()?))
        .collect();

    let poetry_groups = entries(at("tool.poetry.group"));
    let tables =
        ["tool.poetry.dependencies", "tool.poetry.dev-dependencies", "packages", "dev-packages"].map(at);
    for (name, source) in tables
        .into_iter()
        .chain(poetry_groups.iter().map(|(_, group)| group.get("dependencies")))
        .flat_map(entries)
    {
        let declared = Declared::new(&name, source.get("path").is_some()).found_at(address(&source));
        all.extend((name != "python").then_some(declared));
    }

    // An extra may name the project itself, and uv keeps a dependency's path apart from its name.
    let is_near = |source: &Item| source.get("path").or(source.get("workspace")).is_some();
    let near = entries(at("tool.uv.sources"))
        .into_iter()
        .filter(|(_, source)| is_near(source))
        .map(|(name, _)| name);
    let near: Vec<String> = near
        .chain(at("project.name").and_then(Item::as_str).map(str::to_owned))
        .map(|name| canonical(&name))
        .collect();
    for declared in &mut all {
        declared.local |= near.contains(&canonical(&declared.name));
    }
    for (name, source) in entries(at("tool.uv.sources")) {
        for declared in all.iter_mut().filter(|declared| canonical(&declared.name) == canonical(&name)) {
            declared.source = source_in(address(&source));
        }
    }
    Some(all)
}

fn address(source: &Item) -> &str {
    source.get("git").or(source.get("url")).and_then(Item::as_str).unwrap_or_default()
}

fn guessed(text: &str) -> Vec<Declared> {
    if !text.contains(['"', '\''])
        || text.lines().all(|line| !line.contains(['"', '\'']) || line.contains(';'))
    {
        return declared(text).unwrap_or_default();
    }
    let mut in_other_list = false;
    let lines = text.lines().map(str::trim).filter(|line| {
        if let Some((key, _)) = line.split_once(" = ") {
            in_other_list = !key.ends_with("dependencies");
        }
        !in_other_list && !line.starts_with('#')
    });
    let quoted = lines.flat_map(|line| line.split('"').skip(1).step_by(2)).filter_map(requirement);
    quoted.chain(toml_pairs(text).into_iter().map(|(name, _)| Declared::outside(name))).collect()
}
