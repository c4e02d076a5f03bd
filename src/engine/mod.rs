//! The one judge. It is pure, and knows no harness and no tool by name.
//!
//! The stages list what a case breaches. The verdict before a call, the strays after it, `check`
//! and `verify` all fold that one list.
#![forbid(unsafe_code)]

mod case;
mod fold;
pub mod rules;
pub mod secrets;
mod stages;
pub mod syntax;
pub mod weakening;
mod wording;

pub use case::{Case, Inspection, LastCopy, Standing};
pub use fold::{Judgement, judge, objections, protect, strays};
pub use stages::still_asks;
pub use wording::{Objection, failure, stray_report};
