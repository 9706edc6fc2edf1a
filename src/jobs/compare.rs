//! Which rows of two lists, or of one, are the same shop. It makes no call, and has no rules but the matcher's.

mod blocking;
mod groups;
mod links;
mod pairs;
mod side;

pub use self::groups::group;
pub use self::links::Linker;
pub use self::pairs::{Outcome, Prospect, pair, prospects};
pub use self::side::{Side, align_datums};
