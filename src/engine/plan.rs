//! `edits plan`: nothing may change, and doubt denies.

use super::{Case, NO_DETOUR, Standing};
use crate::dials::Edits;
use crate::model::{OpaqueKind, Stage, Verdict};
use crate::text::clip;

pub fn judge(case: &Case, standing: Standing) -> Verdict {
    if !case.dials.is(Edits::Plan) {
        return Verdict::Silent;
    }
    let effects = case.effects;
    let lift = format!("The person can lift this with {}.", case.words("edits auto"));
    let deny = |target: &str, why: &str, advice: &str| {
        case.deny(Stage::Plan, target, &format!("edits is plan, {why}. {lift} {advice}"))
    };
    let opaque = |kinds: &[OpaqueKind]| {
        effects.opaque.iter().find(|opaque| kinds.contains(&opaque.kind)).map(|opaque| clip(&opaque.part, 60))
    };

    if let Some(change) = effects.changes.first() {
        let path = case.show(&change.path);
        deny(&path, &format!("so `{path}` may not be changed"), &format!("{NO_DETOUR} Describe it instead."))
    } else if let Some(part) = opaque(&[OpaqueKind::Code]) {
        let readers = "Use read-only commands such as ls, cat, grep, find, sed -n or git log.";
        deny(&part, &format!("and `{part}` is not known to be read-only"), readers)
    } else if let Some(part) = opaque(&[OpaqueKind::BlindWrite, OpaqueKind::History])
        .or_else(|| Some(clip(effects.acts.as_ref().or(effects.writer.as_ref())?, 60)))
    {
        deny(&part, &format!("and `{part}` makes changes"), NO_DETOUR)
    } else if let Some(tool) =
        opaque(&[OpaqueKind::NamedWriter]).filter(|_| !standing.granted.contains(case.run))
    {
        let reason = format!("edits is plan, and by its name `{tool}` makes changes. {lift}");
        case.ask(Stage::Plan, &tool, &reason, vec![case.run.clone()])
    } else {
        Verdict::Silent
    }
}
