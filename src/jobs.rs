//! The kinds of work that a run does, and what they share.

mod backlog;
pub mod census;
pub mod compare;
mod due;
pub mod list;
pub mod lookup;
pub mod places;
mod refresh;
pub mod research;
mod run;
mod setup;
mod summary;
mod survey;
#[cfg(test)]
mod tests;
mod worker;
pub mod write_back;
mod writer;

pub use self::setup::{Options, Services, Setup, Storage};
pub use self::summary::Summary;
