//! The kinds of work that a run does.

pub mod census;
pub mod lookup;
pub mod research;
