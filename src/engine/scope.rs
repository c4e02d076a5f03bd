//! `scope`: writes go only to matching paths.

use super::{Case, NO_DETOUR};
use crate::dials::scope::Scope;
use crate::model::{Change, Stage, Verdict};
use crate::text::{clip, list, relative};

pub fn is_outside(scope: &Scope, change: &Change) -> bool {
    // What a folder holds is judged file by file, as changes of their own.
    let admitted =
        if change.is_folder() { scope.admits_folder(&change.path) } else { scope.admits(&change.path) };
    !admitted && !change.incidental
}

pub fn judge(case: &Case) -> Verdict {
    let globs = &case.dials.scope.value;
    let outside =
        case.effects.changes.iter().filter(|change| !globs.is_empty() && is_outside(case.scope, change));
    let Some(change) = outside.min_by_key(|change| change.is_folder()) else { return Verdict::Silent };

    let path = case.show(&change.path);
    let temp =
        case.temp.iter().find(|temp| change.path.starts_with(temp) && !change.path.starts_with(case.root));
    let exclusions: Vec<&String> = globs.iter().filter(|glob| glob.starts_with('!')).collect();
    let lift = match (&exclusions[..], temp) {
        ([only], _) if case.scope.excludes(&change.path) => format!("scope remove {}", clip(only, 80)),
        _ if case.scope.excludes(&change.path) => "scope remove !GLOB".to_owned(),
        (_, Some(temp)) => format!("scope add {}", quoted(&format!("{}/**", temp.display()))),
        _ => format!("scope add {}", quoted(&relative(&change.path, case.root))),
    };
    let scope = list(&globs.iter().map(|glob| format!("`{glob}`")).collect::<Vec<_>>(), 60);
    let reason = format!(
        "`{path}` is outside the scope ({scope}). The person can allow it with {}. {NO_DETOUR}",
        case.words(&lift)
    );
    case.deny(Stage::Scope, &path, &reason)
}

/// A path too long for a reason is not worth offering in part.
fn quoted(glob: &str) -> String {
    match clip(glob, 80) {
        clipped if clipped != glob => "GLOB".to_owned(),
        _ if glob.contains([' ', '\'', '"']) => shell_words::quote(glob).into_owned(),
        plain => plain,
    }
}
