//! Reading a PowerShell command.

use anyhow::Result;

use super::Place;
use crate::model::{Effects, OpaqueKind};

pub fn read(_: &str, _: Place) -> Result<Effects> {
    let mut effects = Effects::default();
    effects.add_opaque(OpaqueKind::Code, "a shell command");
    Ok(effects)
}
