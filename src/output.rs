//! What leaves the database: exports, the report, decision sheets and explanations.

pub mod explanation;
