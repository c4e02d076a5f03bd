//! Questions to a git repository. Nothing here writes to it, or runs a program that its config names.

pub mod change;
pub mod commits;
mod config;
pub mod ignored;
pub mod index;
pub mod installed;
pub mod objects;
pub mod position;
mod query;
mod repo;
mod rules;
pub mod work;

pub use config::{core_setting, remember_system_files_in};
pub use query::query;
pub use repo::Repo;
pub use rules::RuleStack;
