//! What is recorded, and how it is read and taken back.

mod alerts;
mod audit;
mod crashes;
mod days_property;
mod git_moves;
mod ignored_files;
mod net_property;
mod observed;
mod one_turn;
mod sealing;
mod stored;
mod turns;
mod turns_property;
mod undo;
mod undo_any;
