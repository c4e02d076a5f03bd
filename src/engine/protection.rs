//! Only the person turns the dials, whatever the dials say.

use super::{Case, Standing};
use crate::model::{Key, Stage, Tampering, Verdict};
use crate::text::clip;

pub fn judge(case: &Case, standing: Standing) -> Verdict {
    case.effects
        .tampering
        .iter()
        .fold(Verdict::Silent, |verdict, tampering| verdict.then(|| one(case, standing, tampering)))
}

fn one(case: &Case, standing: Standing, tampering: &Tampering) -> Verdict {
    let deny = |target: &str, deed: &str| {
        let reason = format!(
            "only the person turns the dials, and this call {deed} `{target}`. Do not try another way: \
             ask the person to use {}. `agent-mixer board` shows the dials.",
            case.words("help")
        );
        case.deny(Stage::Protection, target, &reason)
    };
    let ask = |target: &str, key: Key| {
        if standing.granted.contains(&key) {
            return Verdict::Silent;
        }
        let reason = format!(
            "`{target}` can loosen the dials or switch Mixer's hooks off, so this needs the person's yes."
        );
        case.ask(Stage::Protection, target, &reason, vec![key])
    };
    match tampering {
        Tampering::TurnsDials(command) => deny(&clip(command, 60), "would run or send"),
        Tampering::WritesStore(path) => deny(&case.show(path), "would change Mixer's own"),
        Tampering::WritesControl(path) => ask(&case.show(path), Key::edit(path)),
        Tampering::RunsControl(command) => ask(&clip(command, 60), case.run.clone()),
    }
}
