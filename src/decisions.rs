//! What a row shows, and people's part in it: the rows that are put before them, and what they choose.

pub mod answer;
pub mod cases;
pub mod choice;
pub mod choose;
pub mod differences;
pub mod seen;
pub mod settle;

type Result<T> = std::result::Result<T, crate::domain::failure::DatabaseError>;
