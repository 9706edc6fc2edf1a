//! People's work: the rows that are put before them, and what they choose.

pub mod cases;
pub mod choice;
