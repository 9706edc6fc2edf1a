//! The census tables.
