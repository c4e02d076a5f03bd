//! Everything that a decision or a command starts from: the workspace, the session, and the dials in force.

mod credentials;
mod project;
mod seat;
pub mod sessions;
mod situation;
mod stored;
mod workspace;

pub use seat::{Seat, Target};
pub use situation::Context;
pub use workspace::Workspace;
