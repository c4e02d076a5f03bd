//! A project file that fits a repository.

mod layout;
mod members;

use std::path::{Path, PathBuf};

use crate::dials::scope::{Anchor, Pattern};
use crate::git::{Repo, objects};
use crate::platform::paths::HERE;

/// Outside git, a walk stops after this many files.
const MOST_FILES: usize = 200_000;
/// Each is offered if it matches a file.
const GENERATED: &str = "**/*.snap **/*.ambr **/*.golden **/cassettes/** **/*.pb.go **/*_pb2.py **/*_gen.go **/*.gen.* **/*.generated.* \
    **/generated/** **/__generated__/** **/*.min.js";
const PRECIOUS: &str =
    ".github/workflows/** .gitlab-ci.yml **/CODEOWNERS LICENSE* **/migrations/** vendor/** third_party/**";

/// The top of the repository that holds a folder, or else the folder.
pub fn top_of(folder: &Path) -> PathBuf {
    Repo::holding(folder).map_or(folder.to_owned(), |repo| repo.top)
}

pub fn text(top: &Path) -> String {
    let files = files(top);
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
    let scope = setting("scope", layout::scope(&files, &members::globs(top)), "src/**");
    format!(
        "# Agent Mixer's rules for this repository. Commit this file: `agent-mixer verify` holds them in CI too.

# No agent may write these, whatever its dials say. Take out the # to turn that on.
# {protect}

# Snapshots and generated files, whose lines are not counted.
{free}

# Where `/mixer preset surgical` lets an agent write: the source and its tests.
[presets.surgical]
{scope}
"
    )
}

/// From the top, with `/` between the parts.
fn files(top: &Path) -> Vec<String> {
    let tracked = Repo::at(top).and_then(|_| objects::tracked::<&str>(top, None, &[])).unwrap_or_default();
    let mut files: Vec<PathBuf> = tracked.into_iter().map(|file| file.path).collect();
    if files.is_empty() {
        let walk = ignore::WalkBuilder::new(top).require_git(false).build().flatten().take(MOST_FILES);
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
