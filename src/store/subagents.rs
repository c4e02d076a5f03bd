//! Whose subagent each one is, for a harness that names only a subagent's direct parent.

use std::fs;

use super::{IDLE_LIMIT, Store, newest_first};
use crate::model::Digest;
use crate::platform::files;

impl Store {
    /// The person's session, which `subagent` belongs to. It is noted for that one's own subagents.
    pub fn main_session(&self, subagent: &str, parent: &str) -> String {
        let folder = self.state_folder.join("subagents");
        let file = |agent: &str| folder.join(Digest::of(agent).to_string());
        if let Ok(main) = fs::read_to_string(file(subagent)) {
            return main;
        }
        let main = fs::read_to_string(file(parent)).unwrap_or_else(|_| parent.to_owned());
        for old in newest_first(&folder).into_iter().filter(|file| file.idle > IDLE_LIMIT) {
            let _ = fs::remove_file(old.path);
        }
        // A folder that cannot be written fails the call itself, when its session is saved.
        let _ = files::replace_private(&file(subagent), main.as_bytes());
        main
    }
}
