//! The one record of what each turn changed. The budget, strays, the receipt, `diff` and `undo` read it.

pub mod claims;
pub mod history;
mod merge;
pub mod net;
pub mod patch;
pub mod renames;
pub mod strays;
pub mod sweep;
mod texts;
mod turn_log;
pub mod undo;

pub use texts::Texts;
pub use turn_log::TurnLog;
