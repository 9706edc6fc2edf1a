//! Finding the place that a query means.

pub mod agent;
pub mod resolve;
