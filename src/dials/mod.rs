//! The dials: their values, presets and layers, and the words that turn them. No I/O.

pub mod grammar;
mod layers;
mod presets;
pub mod scope;
mod values;

pub use layers::*;
pub use presets::*;
pub use values::*;
