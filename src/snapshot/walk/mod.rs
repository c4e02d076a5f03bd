//! Taking a note. An unchanged folder costs only the stat calls for its files.

mod checkout;
mod contents;
mod folder;
mod ignored;
mod queue;
mod room;
mod state;

use anyhow::Result;

pub use state::Ignoring;

use super::note::{Note, VERSION, hold};
use super::record::Folder;
use super::survey::Survey;
use crate::git::ignored::is_case_blind;
use crate::model::Name;
use checkout::Heritage;
use folder::Job;
use ignored::Cover;
use state::Walk;

/// Notes the workspace, reusing what `earlier` knows. If nothing changed, the result has `earlier`'s id.
///
/// If a limit cuts it short, that comes with it, and what was not reached is as `earlier` has it.
pub fn take(survey: Survey, earlier: &Note, ignoring: Ignoring) -> Result<(Note, Option<anyhow::Error>)> {
    let mut walk = Walk::new(survey, earlier, ignoring);
    let (mut note, mut changed, mut error) = run(&walk);
    if ignoring == Ignoring::AsNow
        && changed
        && earlier.complete
        && note.complete
        && has_other_rules(&note, earlier)
    {
        // A new rule may cover files that git tracks, and those stay in the note.
        walk = Walk { distrusts_index: true, ..Walk::new(survey, earlier, ignoring) };
        (note, changed, error) = run(&walk);
    }
    if !note.complete {
        add_unreached(&mut note, earlier, survey);
    }
    if changed || walk.has_reread_much() || note.complete && !earlier.complete {
        note.save(survey)?;
    } else {
        note.id = earlier.id.clone();
    }
    hold(survey, &note.id);
    Ok((note, error))
}

/// The note, whether it differs from the earlier one, and what cut it short.
fn run(walk: &Walk) -> (Note, bool, Option<anyhow::Error>) {
    let (survey, earlier) = (walk.survey, walk.earlier);
    let is_as_noted = walk.ignoring == Ignoring::AsNoted;
    let inherited = if is_as_noted { earlier.inherited.clone() } else { checkout::inherited_rules(survey) };
    let case_blind = match earlier.folders.first().and_then(|root| root.index.as_ref()) {
        Some(index) if is_as_noted => index.case_blind,
        _ => survey.repo.is_some_and(is_case_blind),
    };
    let heritage = Heritage::above_root(&inherited, case_blind);
    let visited =
        queue::work_through(walk, Job { path: Name::default(), heritage, cover: Cover::Everything });

    let mut note = Note::default();
    (note.complete, note.inherited, note.folders) = (visited.error.is_none(), inherited, visited.folders);
    note.version = if walk.notes_ignored { VERSION } else { earlier.version };
    note.ran_out_of_room = walk.room.ran_out() || earlier.ran_out_of_room && walk.room.is_nearly_full();
    note.folders.sort_by(|a, b| a.path.cmp(&b.path));
    let changed = visited.changed || note.inherited != earlier.inherited;
    (note, changed, visited.error)
}

fn has_other_rules(note: &Note, earlier: &Note) -> bool {
    let differs =
        |folder: &Folder| folder.rules != earlier.folder(&folder.path).map_or("", |known| &known.rules);
    note.inherited != earlier.inherited || note.folders.iter().any(differs)
}

fn add_unreached(note: &mut Note, earlier: &Note, survey: Survey) {
    let mut unreached: Vec<Folder> = Vec::new();
    for folder in earlier.folders.iter().filter(|folder| note.folder(&folder.path).is_none()) {
        if survey.root.join(&folder.path.0).symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            unreached.push(folder.clone());
        }
    }
    note.folders.extend(unreached);
    note.folders.sort_by(|a, b| a.path.cmp(&b.path));
}
