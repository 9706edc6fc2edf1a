//! Parses a keyword and judges candidates. Pure functions: the same row and places give the same verdict.

mod address;
mod branch;
mod brand;
mod case;
mod decision;
mod evidence;
mod keyword;
mod locality;
mod name;
mod phone;
mod reading;
mod sentence;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use self::case::{Case, Ruling, Support};
pub use self::decision::Doubt;
pub use self::evidence::may_serve_food;
pub use self::keyword::{parse, parse_offline};
pub use self::name::{names_landmark, split_name};

/// Raised with every change that can alter a verdict, so that unmatched rows are judged again.
pub const RULES_VERSION: u32 = 1;
