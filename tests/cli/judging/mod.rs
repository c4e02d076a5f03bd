//! What the dials and the guards make of a call.

mod failure;
mod guards;
mod lines;
mod loss;
mod policy;
mod protection;
mod requests;
mod review;
mod scope;
mod scratch;
mod taint;
mod weakened;
