//! The dials: their values, presets and layers, and the words that turn them. No I/O.

mod contract;
pub mod grammar;
mod layers;
mod presets;
pub mod scope;
pub mod selector;
mod switches;
mod values;

pub use contract::*;
pub use layers::*;
pub use presets::*;
pub use switches::*;
pub use values::*;
