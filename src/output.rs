//! What leaves the database: exports, the report, decision sheets and explanations.

pub mod comparison;
mod destination;
pub mod differences;
pub mod explanation;
pub mod export;
mod formats;
mod links;
#[cfg(test)]
mod manual;
mod patch;
pub mod report;
pub mod sheet;
mod workbook;

pub use self::destination::Destination;
pub use self::formats::Format;
