//! Noting a tree, and comparing two notes.

mod difference;
mod moves;
mod note;
mod record;
mod survey;
mod walk;

use std::path::PathBuf;

use anyhow::{Result, bail};

pub use difference::{Checkout, Differences};
pub use moves::trace;
pub use note::{forget, notes_folder, scripts_own};
pub use record::Origin;
pub use survey::Survey;

use note::Note;
use walk::Ignoring;

/// A note that has been taken.
pub struct Noted {
    pub id: String,
    /// The ignored folders that are too large to note.
    pub left_out: Vec<PathBuf>,
    /// A file that is not ignored has no copy, for lack of room.
    pub ran_out_of_room: bool,
}

#[derive(Default)]
pub struct Comparison {
    pub differences: Differences,
    pub checkouts: Vec<Checkout>,
    /// The id of the later note.
    pub note: String,
    /// Why not all of the tree was seen. The steps that were found still hold.
    pub cut_short: Option<anyhow::Error>,
}

pub fn note(survey: Survey) -> Result<Noted> {
    let (note, cut_short) = walk::take(survey, &Note::latest(survey), Ignoring::AsNow)?;
    let left_out = note.left_out(survey.root);
    cut_short.map_or(Ok(Noted { id: note.id, left_out, ran_out_of_room: note.ran_out_of_room }), Err)
}

pub fn compare(survey: Survey, id: &str) -> Result<Comparison> {
    let Some(old) = Note::load(survey, id) else { bail!("the note of the workspace is missing") };
    let (new, cut_short) = walk::take(survey, &old, Ignoring::AsNoted)?;
    let differences = difference::between(&old, &new, survey.root)?;
    let checkouts = difference::checkouts(&old, &new, survey.root);
    Ok(Comparison { differences, checkouts, note: new.id, cut_short })
}
