//! The plain types that every other part speaks in.

mod call;
mod effects;
mod event;
mod step;
mod turn;
mod verdict;
mod version;

pub use call::*;
pub use effects::*;
pub use event::*;
pub use step::*;
pub use turn::*;
pub use verdict::*;
pub use version::*;
