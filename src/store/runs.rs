//! The dials of an `agent-mixer run`, for the hooks of the harness that it started.
//!
//! Only the run's id travels in the environment. It means nothing once the run is over, so a server
//! that outlives it and keeps its variables hands the dials to no later session.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{IDLE_LIMIT, Store, newest_first, read_if_present};
use crate::dials::Values;
use crate::model::Digest;
use crate::platform::{self, files};

const VARIABLE: &str = "AGENT_MIXER_RUN";

#[derive(Clone)]
pub struct Run {
    pub id: String,
    pub dials: Values,
}

impl Run {
    pub fn variable(&self) -> (&str, &str) {
        (VARIABLE, &self.id)
    }
}

impl Store {
    fn run_file(&self, id: &str) -> PathBuf {
        self.state_folder.join("runs").join(Digest::of(id).to_string())
    }

    pub fn begin_run(&self, dials: Values) -> Result<Run> {
        for killed in
            newest_first(&self.state_folder.join("runs")).iter().filter(|file| file.idle > IDLE_LIMIT)
        {
            let _ = std::fs::remove_file(&killed.path);
        }
        let id = format!("{}-{}", super::micros(), std::process::id());
        let path = self.run_file(&id);
        files::replace_private(&path, &serde_json::to_vec(&dials)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Run { id, dials })
    }

    pub fn end_run(&self, run: &Run) {
        let _ = std::fs::remove_file(self.run_file(&run.id));
    }

    /// The run that this process is part of.
    pub fn current_run(&self) -> Result<Option<Run>> {
        let Some(id) = platform::variable(VARIABLE) else { return Ok(None) };
        let Some(bytes) = read_if_present(&self.run_file(&id), 1 << 20)? else { return Ok(None) };
        Ok(Some(Run {
            id,
            dials: serde_json::from_slice(&bytes).context("the dials of `agent-mixer run` are damaged")?,
        }))
    }
}
