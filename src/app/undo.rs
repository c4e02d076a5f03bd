//! The `undo` command.

use anyhow::{Result, bail};

use super::execute::session_of;
use super::seat::Seat;
use super::turn_dials;
use crate::audit::watches;
use crate::engine::{settlement, strays};
use crate::model::text::{clip, counted, list, relative};
use crate::model::{OpenCall, Reservation, Stray};

const MOST_SKIPS_NAMED: usize = 50;

pub fn undo(seat: &Seat) -> Result<String> {
    let (store, id) = (&seat.store, session_of(seat, "undo")?);
    let session = store.session(id)?;
    if session.strays.is_empty() {
        return Ok("Agent Mixer: there is nothing to undo.".to_owned());
    }
    // To a command that is still running, undo is one more call that accounts for its own changes.
    let file = |stray: &Stray| Reservation {
        path: stray.path.clone(),
        lines: 0,
        before: stray.after.clone(),
        recount: false,
        moved_from: None,
        released: false,
    };
    let call = OpenCall {
        id: "undo".to_owned(),
        files: session.strays.iter().map(file).collect(),
        ..OpenCall::default()
    };
    watches::begin(store, &store.lock()?, &session, &call, None)?;
    let undone = crate::audit::undo::restore(store, &session.root, &session.strays);
    if watches::any_open(store) {
        watches::end(store, id, &call)?;
    }

    let (restored, skipped): (Vec<_>, Vec<_>) =
        session.strays.iter().zip(&undone.skipped).partition(|(_, why)| why.is_none());
    let named = |strays: &[(&Stray, &Option<String>)]| -> Vec<(String, String)> {
        let files = strays.iter().filter(|(stray, _)| strays::is_named(stray));
        files
            .map(|(stray, why)| (relative(&stray.path, &session.root), (*why).clone().unwrap_or_default()))
            .collect()
    };
    let (restored_names, skips): (Vec<String>, _) =
        (named(&restored).into_iter().map(|(path, _)| path).collect(), named(&skipped));
    let mut text = format!("Agent Mixer: restored {}", counted(restored_names.len() as u64, "file"));
    text += &if restored_names.is_empty() {
        ".".to_owned()
    } else {
        format!(": {}.", list(&restored_names, 1000))
    };
    store.update(id, |session, _| {
        let turn = session.turn.number;
        let this_turn = restored.iter().filter(|(stray, _)| {
            stray.turn == turn && session.strays.binary_search_by(|known| known.path.cmp(&stray.path)).is_ok()
        });
        let lines = this_turn.map(|(stray, _)| stray.lines).sum();
        settlement::recharge(session, lines, 0);
        session.strays.retain(|stray| {
            restored.binary_search_by(|(done, _)| done.path.cmp(&stray.path)).is_err()
                && strays::is_named(stray)
        });
        session.untold = (!restored_names.is_empty())
            .then(|| format!("Agent Mixer: the person undid the changes to {}.", list(&restored_names, 200)));
        Ok(())
    })?;
    turn_dials::record(seat, "undo", &list(&restored_names, 380), &text);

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
        undone.backups.map(|folder| format!("\n  What was replaced is kept in {}", folder.display())),
    );
    // Passing over the person's newer work is undo doing its job. Anything else is a failure.
    if skips.iter().any(|(_, why)| why != crate::audit::undo::CHANGED_AGAIN) {
        bail!("{}", text.trim_start_matches("Agent Mixer: "));
    }
    Ok(text)
}
