//! Noting a tree, and comparing two notes.

mod difference;
mod moves;
mod note;
mod record;
mod survey;
mod walk;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, bail};

pub use difference::Checkout;
pub use moves::trace;
pub use note::{forget, notes_folder};
pub use survey::Survey;

use crate::model::Step;
use note::Note;
use walk::Ignoring;

/// How a tree differs from its note.
#[derive(Default)]
pub struct Comparison {
    /// Sorted by path.
    pub steps: Vec<Step>,
    /// The inode that each of those paths had, where it is known.
    pub inodes: HashMap<PathBuf, u64>,
    pub checkouts: Vec<Checkout>,
    /// The id of the later note.
    pub note: String,
    /// Why not all of the tree was seen. The steps that were found still hold.
    pub cut_short: Option<anyhow::Error>,
}

/// Notes the tree, and returns the note's id.
pub fn note(survey: Survey) -> Result<String> {
    let (note, cut_short) = walk::take(survey, &Note::latest(survey), Ignoring::AsNow)?;
    cut_short.map_or(Ok(note.id), Err)
}

pub fn compare(survey: Survey, id: &str) -> Result<Comparison> {
    let Some(old) = Note::load(survey, id) else { bail!("the note of the workspace is missing") };
    let (new, cut_short) = walk::take(survey, &old, Ignoring::AsNoted)?;
    let (steps, inodes) = difference::steps(&old, &new, survey.root)?;
    let checkouts = difference::checkouts(&old, &new, survey.root);
    Ok(Comparison { steps, inodes, checkouts, note: new.id, cut_short })
}
