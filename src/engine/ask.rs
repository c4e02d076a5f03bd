//! The last stage: waiting for the person, under `edits ask` or after a stray.

use super::{Case, Standing};
use crate::dials::Edits;
use crate::model::{Key, OpaqueKind, Stage, Verdict};
use crate::text::{clip, list};

pub fn judge(case: &Case, standing: Standing) -> Verdict {
    each_write(case, standing).then(|| after_a_stray(case, standing))
}

fn each_write(case: &Case, standing: Standing) -> Verdict {
    let (cause, lift) = match case.dials.unreadable {
        _ if case.dials.is(Edits::Ask) => {
            ("edits is ask".to_owned(), format!("{} stops the asking.", case.words("edits auto")))
        }
        Some(dial) => {
            (format!("the stored {dial} is invalid"), "`agent-mixer doctor` names the fix.".to_owned())
        }
        None => return Verdict::Silent,
    };
    let changes = &case.effects.changes;
    // A folder that comes or goes with its files needs no yes of its own. Changes are sorted by path.
    let holds_next =
        |index: usize| changes.get(index + 1).is_some_and(|next| next.path.starts_with(&changes[index].path));
    let files =
        changes.iter().enumerate().filter(|(index, change)| !(change.is_folder() && holds_next(*index)));
    let files = files.map(|(_, change)| (case.show(&change.path), Key::edit(&change.path)));
    let blind = case.effects.opaque.iter().find(|opaque| opaque.kind == OpaqueKind::BlindWrite);
    let blind = blind.map(|opaque| (format!("files through {}", clip(&opaque.part, 40)), case.run.clone()));
    let (names, keys): (Vec<_>, Vec<_>) =
        files.chain(blind).filter(|(_, key)| !standing.granted.contains(key)).unzip();
    if keys.is_empty() {
        return Verdict::Silent;
    }
    let names = list(&names, 150);
    case.ask(Stage::Ask, &names, &format!("{cause}, and this changes {names}. {lift}"), keys)
}

fn after_a_stray(case: &Case, standing: Standing) -> Verdict {
    if !standing.strayed || standing.granted.contains(case.run) {
        return Verdict::Silent;
    }
    let opaque = case
        .effects
        .opaque
        .iter()
        .find(|opaque| opaque.kind != OpaqueKind::Indirect)
        .map(|opaque| clip(&opaque.part, 60));
    let uncounted =
        || case.effects.changes.iter().find(|change| !change.is_exact() && change.lines == 0 && !change.free);
    let Some(part) = opaque.or_else(|| uncounted().map(|change| case.show(&change.path))) else {
        return Verdict::Silent;
    };
    let reason = format!(
        "a command strayed from the dials in this turn, and the effects of `{part}` cannot be read in advance. {} restores the strays.",
        case.words("undo")
    );
    case.ask(Stage::Audit, &part, &reason, vec![case.run.clone()])
}
