//! The plain types that every other part speaks in.

mod call;
mod effects;
mod event;
mod session;
mod verdict;
mod version;

pub use call::*;
pub use effects::*;
pub use event::*;
pub use session::*;
pub use verdict::*;
pub use version::*;
