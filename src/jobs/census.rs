//! Counting a chain or an area.

pub mod cover;
