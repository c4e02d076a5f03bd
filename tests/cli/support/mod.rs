//! What the tests and the benchmark share.

mod cases;
mod claims;
mod code;
mod desk;
mod dialects;
mod programs;
mod ran;
mod turns;

pub use cases::*;
pub use claims::*;
pub use code::*;
pub use desk::*;
pub use dialects::*;
pub use programs::*;
pub use ran::*;
pub use turns::*;
