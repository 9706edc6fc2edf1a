//! Judges the candidates of a parsed row: evidence, then vetoes, then probabilities, then the verdict.
//!
//! [`Matcher::offline`] and [`Matcher::finish`] give the probabilities for a query among any places.
//! Pure functions: the same row and places give the same verdict, in whatever order the places come.

mod comparison;
mod contenders;
pub mod edits;
mod entry;
mod evidence;
mod matcher;
pub mod names;
mod probability;
mod result;
mod stored;
#[cfg(test)]
mod tests;
pub mod transitions;
mod verdict;
mod vetoes;

pub use self::comparison::{Agreement, Comparison, compare, distance_origin};
pub use self::entry::MatchOptions;
pub use self::evidence::NEARBY;
pub use self::matcher::{Matcher, Proof};
pub use self::result::{Assessment, MatchResult};
pub use self::stored::judge_again;
pub use self::verdict::{Doubt, WORTH_A_LOOK};
pub use crate::matching::names::keyword::{parse, parse_offline};

/// Raised with every change to the rules, the weights or the built-in prompts, so that stored answers are judged again.
pub const RULES_VERSION: u32 = 3;
