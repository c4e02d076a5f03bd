//! `deps`: what happens when a call adds a dependency.

use super::{Case, NO_DETOUR, Standing};
use crate::dials::Deps;
use crate::model::{Added, Effects, Key, Stage, Verdict};
use crate::text::list;

pub fn unapproved<'a>(effects: &'a Effects, granted: &'a [Key]) -> impl Iterator<Item = &'a Added> {
    effects.packages.iter().filter(|added| !granted.contains(&Key::package(&added.package)))
}

pub fn judge(case: &Case, standing: Standing) -> Verdict {
    let mut packages: Vec<_> =
        unapproved(case.effects, standing.granted).map(|added| &added.package).collect();
    packages.sort();
    packages.dedup();
    if packages.is_empty() {
        return Verdict::Silent;
    }
    let names = list(&packages.iter().map(ToString::to_string).collect::<Vec<_>>(), 120);
    let adds = format!(
        "this adds {}: {names}.",
        if packages.len() == 1 { "a new dependency" } else { "new dependencies" }
    );
    let allow = case.words("deps allow");
    match case.dials.get() {
        Deps::Allow => Verdict::Silent,
        Deps::Ask => {
            let reason = format!("deps is ask, and {adds} {allow} stops the asking.");
            case.ask(Stage::Deps, &names, &reason, packages.into_iter().map(Key::package).collect())
        }
        Deps::Block => {
            let lift = format!("The person can lift this with {} or {allow}.", case.words("deps ask"));
            case.deny(Stage::Deps, &names, &format!("deps is block, and {adds} {lift} {NO_DETOUR}"))
        }
    }
}
