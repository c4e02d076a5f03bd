//! Tools that Mixer knows only by name and arguments, MCP tools above all.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::view::View;
use super::{Place, shell};
use crate::dials::{Dials, Edits, List};
use crate::model::{Arguments, Certainty, Content, Effects, OpaqueKind};
use crate::text::{listed, wildcard, words_in_name};

const READING: &str = "get list read search show view find query fetch describe status info inspect lookup count diff log logs \
    grep glob tree stat snapshot resolve check think thinking sequentialthinking help docs overview diagnostics wait ask";
const WRITING: &str = "write edit create update delete move push merge replace insert rename remove save append patch apply modify \
    put copy overwrite mkdir rm mv touch truncate commit reset revert checkout add set upload format refactor drop";
const REMOVING: &str = "delete remove rm move mv rename";
const RUNNING: &str = "execute exec run start eval evaluate shell bash terminal spawn launch interact kill terminate install repl";
/// A harness's own tool with one of these in its name keeps the conversation's books, whatever its verb.
const BOOKKEEPING: &str = "todo todos todowrite todoread task tasks plan goal topic agent agents subagent workflow delegate question \
    user clarify message cron memory skill skills kanban findings session tool worktree output input";

#[derive(PartialEq)]
enum Says {
    Reads,
    Writes,
    Runs,
    Nothing,
}

/// `verb` is an MCP tool's own name.
pub fn read(
    tool: &str,
    verb: Option<&str>,
    arguments: &Arguments,
    place: Place,
    dials: &Dials,
) -> Result<Effects> {
    let words = words_in_name(verb.unwrap_or(tool));
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    let is_listed = dials.list(List::EXTRA_WRITE_TOOLS).iter().any(|glob| wildcard(glob, tool));
    let says = match says(&words) {
        _ if is_listed => Says::Writes,
        _ if verb.is_none() && has(BOOKKEEPING) => Says::Reads,
        says => says,
    };
    // The person has said that a listed tool writes its path, whatever else it is given.
    let is_file_tool = is_listed && !arguments.paths.is_empty();
    let mut effects = match &arguments.command {
        Some(command) if says != Says::Reads && !is_file_tool => {
            as_guess(shell::read(command, place, dials)?)
        }
        _ => Effects::default(),
    };

    let absolute = |paths: &[PathBuf]| paths.iter().map(|path| place.absolute(path)).collect::<Vec<_>>();
    let mut targets = absolute(&arguments.paths);
    targets.retain(|path| is_listed || could_be_local(path));
    targets.extend(absolute(&arguments.texts).into_iter().filter(|path| path.is_file()));
    let sources: Vec<PathBuf> =
        absolute(&arguments.sources).into_iter().filter(|path| path.exists()).collect();
    if verb.is_some() && targets.is_empty() && sources.is_empty() {
        effects.reads_outside.get_or_insert_with(|| tool.to_owned());
    }
    effects.opened.extend(targets.iter().chain(&sources).cloned());

    // An adapter lists its harness's readers, so only an MCP tool is believed for its name.
    let has_path = !targets.is_empty() || !sources.is_empty();
    let is_doubtful = match (verb, &says) {
        (None, _) | (Some(_), Says::Nothing) => has_path || arguments.has_code,
        (Some(_), Says::Reads) => arguments.command.is_some(),
        (Some(_), Says::Writes | Says::Runs) => false,
    };
    if is_doubtful && !is_listed && dials.get::<Edits>() >= Edits::Review {
        effects.add_opaque(OpaqueKind::UnknownTool, tool);
    }

    let mut view = View::default();
    if says == Says::Writes && effects.changes.is_empty() {
        view.certainty = if is_listed { Certainty::Exact } else { Certainty::Possible };
        let removed = if has(REMOVING) { &sources[..] } else { &[] };
        for path in targets.iter().chain(removed) {
            let real = view.locate(path, true);
            match view.at(&real) {
                // A folder that holds the workspace says where the tool works, not what it removes.
                Content::Folder if has(REMOVING) && !place.root.starts_with(&real) => view.remove(&real),
                Content::Absent if has("directory folder dir mkdir") => _ = view.put(&real, Content::Folder),
                _ => _ = view.write(path, Content::Unknown),
            }
        }
    }
    match says {
        _ if is_listed && view.is_untouched() => effects.add_opaque(OpaqueKind::BlindWrite, tool),
        _ if is_listed => {}
        Says::Writes | Says::Runs => effects.add_opaque(OpaqueKind::NamedWriter, tool),
        Says::Nothing => effects.add_opaque(OpaqueKind::Indirect, tool),
        Says::Reads => {}
    }
    view.finish(&mut effects);
    Ok(effects)
}

/// The first verb decides, so that `list_updates` and `get_merge_request` only look, but `get_or_create` writes.
fn says(words: &[String]) -> Says {
    let is_joined = words.iter().any(|word| listed("or and", word));
    let mut says = Says::Nothing;
    for word in words {
        if listed(WRITING, word) {
            return Says::Writes;
        } else if listed(RUNNING, word) {
            return Says::Runs;
        } else if listed(READING, word) {
            says = Says::Reads;
            if !is_joined {
                break;
            }
        }
    }
    says
}

/// What a command does if the tool runs it here, in a shell, which cannot be known.
fn as_guess(mut effects: Effects) -> Effects {
    for change in &mut effects.changes {
        change.certainty = Certainty::Possible;
    }
    Effects { opaque: Vec::new(), acts: None, writer: None, ..effects }
}

/// `/v1/users` is a path in something else.
fn could_be_local(path: &Path) -> bool {
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    let top = path.components().position(|part| is_name(&part)).map_or(0, |index| index + 1);
    path.components().take(top).collect::<PathBuf>().exists()
}
