//! Whether the git that is installed is one that Mixer can work with.

use std::path::Path;

use super::query::lines;

/// The first to take settings from variables, which is how filters are kept from running.
const OLDEST: (u32, u32) = (2, 31);

/// What to install, as the end of a sentence.
pub fn wanted() -> String {
    format!("git {}.{} or later", OLDEST.0, OLDEST.1)
}

/// As in `2.39.5`. `None` if no git runs.
pub fn version() -> Option<String> {
    let line = lines(Path::new("/"), &["version"]).pop()?;
    line.split_whitespace().nth(2).map(str::to_owned)
}

pub fn is_too_old(version: &str) -> bool {
    let mut numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
    numbers.next().zip(numbers.next()).is_some_and(|found| found < OLDEST)
}
