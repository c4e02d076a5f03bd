//! The dials: their values, presets and layers, and the words that turn them. No I/O.

mod contract;
pub mod grammar;
pub mod help;
mod layers;
mod presets;
pub mod scope;
pub mod selector;
mod switches;
mod values;
pub mod verbs;

pub use contract::*;
pub use layers::*;
pub use presets::*;
pub use switches::*;
pub use values::*;
