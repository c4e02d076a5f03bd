//! The `undo` command.

use anyhow::{Result, bail};

use super::session_of;
use super::turn_dials;
use crate::audit::undo::{Skip, Undone};
use crate::audit::watches;
use crate::context::Seat;
use crate::engine::{settlement, strays};
use crate::model::{OpenCall, Reservation, Session, Stray};
use crate::store::Store;
use crate::text::{clip, counted, list, relative};

const MOST_SKIPS_NAMED: usize = 50;

pub fn undo(seat: &Seat) -> Result<String> {
    let (store, id) = (&seat.store, session_of(seat, "undo")?);
    let session = store.session(id)?;
    let latest = strays::latest(&session);
    if latest.is_empty() {
        return Ok("Agent Mixer: there is nothing to undo.".to_owned());
    }
    let undone = restore(store, &session, latest)?;
    let name = |stray: &Stray| relative(&stray.path, &session.root);
    let files = || latest.iter().zip(&undone.skipped).filter(|(stray, _)| strays::is_named(stray));
    let restored: Vec<String> =
        files().filter(|(_, skip)| skip.is_none()).map(|(stray, _)| name(stray)).collect();
    let skips: Vec<(String, &Skip)> =
        files().filter_map(|(stray, skip)| Some((name(stray), skip.as_ref()?))).collect();

    // A stray stays on the books only while trying again could help.
    let worth_retrying = |index: usize| {
        matches!(undone.skipped[index], Some(Skip::Failed(_))) && strays::is_named(&latest[index])
    };
    let earlier = store.update(id, |session, _| {
        let (turn, mut refund) = (session.turn.number, 0);
        session.strays.retain(|stray| match latest.binary_search_by(|own| own.path.cmp(&stray.path)) {
            Ok(index) if latest[index].call == stray.call => {
                refund += if stray.turn == turn && undone.skipped[index].is_none() { stray.lines } else { 0 };
                worth_retrying(index)
            }
            _ => true,
        });
        settlement::recharge(session, refund, 0);
        session.untold = (!restored.is_empty())
            .then(|| format!("Agent Mixer: the person undid the changes to {}.", list(&restored, 200)));
        Ok(session.strays.iter().any(|stray| stray.call != latest[0].call))
    })?;

    let mut text = format!("restored {}", counted(restored.len() as u64, "file"));
    text += &if restored.is_empty() { ".".to_owned() } else { format!(": {}.", list(&restored, 1000)) };
    turn_dials::record(seat, "undo", &list(&restored, 380), &format!("Agent Mixer: {text}"));
    text.extend(
        skips
            .iter()
            .take(MOST_SKIPS_NAMED)
            .map(|(path, why)| format!("\n  Skipped {}: {why}.", clip(path, 200))),
    );
    text.extend(
        (skips.len() > MOST_SKIPS_NAMED)
            .then(|| format!("\n  Skipped {} more.", skips.len() - MOST_SKIPS_NAMED)),
    );
    text.extend(
        undone.backups.iter().map(|folder| format!("\n  What was replaced is kept in {}", folder.display())),
    );
    text.extend(earlier.then(|| {
        format!("\n  An earlier command strayed too. `{} undo` again restores its files.", seat.spelling)
    }));
    // Passing over the person's newer work is undo doing its job. Anything else is a failure.
    if skips.iter().any(|(_, why)| !matches!(why, Skip::ChangedAgain)) {
        bail!("{text}");
    }
    Ok(format!("Agent Mixer: {text}"))
}

/// To a command that is still running, undo is one more call that accounts for its own changes.
fn restore(store: &Store, session: &Session, strays: &[Stray]) -> Result<Undone> {
    let file = |stray: &Stray| Reservation {
        path: stray.path.clone(),
        lines: 0,
        before: stray.after.clone(),
        recount: false,
        moved_from: None,
        released: false,
    };
    let call =
        OpenCall { id: "undo".to_owned(), files: strays.iter().map(file).collect(), ..OpenCall::default() };
    watches::begin(store, &store.lock()?, session, &call, None)?;
    let undone = crate::audit::undo::restore(store, &session.root, strays);
    if watches::any_open(store) {
        watches::end(store, &session.id, &call)?;
    }
    Ok(undone)
}
