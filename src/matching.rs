//! Parses a keyword and judges candidates. Pure functions: the same row and places give the same verdict.

mod decision;
mod evidence;
mod keyword;
mod matcher;
mod reading;
mod stored;
#[cfg(test)]
mod tests;

pub use self::decision::Doubt;
pub use self::evidence::may_serve_food;
pub use self::keyword::{parse, parse_offline};
pub use self::matcher::{MatchResult, Matcher, Support};
pub use self::stored::{edits_agree, judge_again};
pub use crate::names::split_name;

/// Raised with every change that can alter a verdict, so that unmatched rows are judged again.
pub const RULES_VERSION: u32 = 1;
