//! The journal is the one record of what each turn changed. The budget, strays, the receipt, `diff`, `undo`
//! and `why` read it.

pub mod claims;
pub mod cost;
pub mod discards;
pub mod forget;
pub mod from_git;
pub mod hunks;
pub mod left_in_git;
mod merge;
mod moved_text;
pub mod net;
pub mod numbering;
pub mod patch;
pub mod renames;
pub mod secrets;
pub mod strays;
pub mod sweep;
mod texts;
mod turn_log;
mod turns;
pub mod undo;
pub mod why;

pub use texts::{ROOM_FOR_A_CALL, Texts};
pub use turn_log::{TurnLog, related};
pub use turns::Turns;
