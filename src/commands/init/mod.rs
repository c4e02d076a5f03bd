//! The `init` command makes a project file that fits a repository.

mod layout;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::dials::scope::{Anchor, Pattern};
use crate::git::{Repo, objects};
use crate::packages::members;
use crate::platform::paths::HERE;

/// Outside git a walk stops after this long, since a hook may be waiting for it.
const LONGEST_WALK: Duration = Duration::from_secs(3);
/// Each is offered if it matches a file.
const GENERATED: &str = "**/*.snap **/*.ambr **/*.golden **/cassettes/** **/*.pb.go **/*_pb2.py **/*_gen.go **/*.gen.* **/*.generated.* \
    **/generated/** **/__generated__/** **/*.min.js";
const PRECIOUS: &str =
    ".github/workflows/** .gitlab-ci.yml **/CODEOWNERS LICENSE* **/migrations/** vendor/** third_party/**";

/// Returns the top of the repository that holds a folder, or else the folder.
pub fn top_of(folder: &Path) -> PathBuf {
    Repo::holding(folder).map_or(folder.to_owned(), |repo| repo.top)
}

pub fn text(top: &Path) -> String {
    let files = files(top, None);
    let anchor = Anchor { folder: Path::new("/"), home: None, resolve: &Path::to_owned, rules: HERE };
    let matching = |globs: &str| -> Vec<String> {
        let matches = |glob: &&str| {
            let pattern = Pattern::new(glob, anchor);
            files.iter().any(|file| pattern.matches(&Path::new("/").join(file)))
        };
        globs.split_ascii_whitespace().filter(matches).map(str::to_owned).collect()
    };
    let setting = |key: &str, found: Vec<String>, example: &str| match &found[..] {
        [] => format!("# {key} = [\"{example}\"]"),
        _ => format!("{key} = {}", array(&found)),
    };
    let protect =
        setting("protect", matching(PRECIOUS), "vendor/**").trim_start_matches("# ").replace('\n', "\n# ");
    let free = setting("free", matching(GENERATED), "**/*.snap");
    let scope = setting("scope", layout::scope(&files, &member_globs(top)), "src/**");
    format!(
        "# Agent Mixer's rules for this repository. Commit this file: `agent-mixer verify` holds them in CI too.

# No agent may write these, whatever its dials say. Take out the # to turn that on.
# {protect}

# Snapshots and generated files, whose lines are not counted.
{free}

# Where `/mixer preset surgical` lets an agent write: the source and its tests. Other keys go above this table.
[presets.surgical]
{scope}
"
    )
}

/// Returns the source and tests in `root`, if one of the `usual` folders is missing and others are found.
pub fn scope_in_place_of(usual: &[String], root: &Path, commit: Option<&str>) -> Option<Vec<String>> {
    let folder_of = |glob: &String| glob.trim_end_matches('*').to_owned();
    if commit.is_none() && usual.iter().all(|glob| root.join(folder_of(glob)).is_dir()) {
        return None;
    }
    let files = files(root, commit);
    let is_there = |glob: &&String| match commit {
        Some(_) => files.iter().any(|file| file.starts_with(&folder_of(glob))),
        None => root.join(folder_of(glob)).is_dir(),
    };
    let present: Vec<&String> = usual.iter().filter(is_there).collect();
    let mut scope = layout::scope(&files, &member_globs(root));
    if present.len() == usual.len() || scope.iter().all(|glob| usual.contains(glob)) {
        return None;
    }
    for glob in present {
        if !scope.contains(glob) {
            scope.push(glob.clone());
        }
    }
    Some(scope)
}

/// Lists the files of a commit, or else those that are there. Their paths start at `top`, with `/` between
/// the parts.
fn files(top: &Path, commit: Option<&str>) -> Vec<String> {
    let tracked =
        Repo::holding(top).and_then(|_| objects::tracked::<&str>(top, commit, &[])).unwrap_or_default();
    let mut files: Vec<PathBuf> = tracked.into_iter().map(|file| file.path).collect();
    if files.is_empty() && commit.is_none() {
        let started = Instant::now();
        let walk = ignore::WalkBuilder::new(top).require_git(false).build().flatten();
        let walk = walk.take_while(|_| started.elapsed() < LONGEST_WALK);
        files.extend(
            walk.filter(|entry| entry.path().is_file())
                .filter_map(|entry| Some(entry.path().strip_prefix(top).ok()?.to_owned())),
        );
    }
    files.iter().filter_map(|file| Some(HERE.slashed(file.to_str()?).into_owned())).collect()
}

fn array(globs: &[String]) -> String {
    let quoted: Vec<String> = globs.iter().map(|glob| toml_edit::Value::from(glob).to_string()).collect();
    match quoted.join(", ") {
        line if line.len() < 80 => format!("[{line}]"),
        _ => format!("[\n  {},\n]", quoted.join(",\n  ")),
    }
}

/// Returns globs for the folders of the workspace's members, from the top.
fn member_globs(top: &Path) -> Vec<String> {
    let mut globs = Vec::new();
    for listed in members::globs(top) {
        // `packages/**` is seldom meant deeper than `packages/*`.
        let glob =
            listed.trim_start_matches("./").trim_end_matches('/').replace("**/*", "*").replace("**", "*");
        if !["", "."].contains(&glob.as_str()) && !glob.starts_with(['!', '/']) && !glob.contains("..") {
            globs.push(glob);
        }
    }
    globs
}
