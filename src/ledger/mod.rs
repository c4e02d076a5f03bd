//! What Mixer remembers of one conversation, which is also the session file's format.
//!
//! The fields are private to this folder, so a session changes only through the named transitions
//! here. They are pure: the store locks, loads and saves around them.

mod approvals;
mod calls;
mod commenting;
mod comments;
mod life;
mod open_call;
mod session;
mod traces;
mod tracing;
mod turns;

pub use calls::{Due, Settlement};
pub use comments::{Comment, Passage};
pub use open_call::{Area, Audit, OpenCall, Reservation};
pub use session::{Held, ProjectFile, Session, Span, Tally};
pub use traces::{Gap, GapCause, GitTrace, GitTraces};
