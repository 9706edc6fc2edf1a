//! One lookup, from its query to its verdict.

mod rules;

pub use self::rules::Rules;
