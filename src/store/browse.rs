//! Filtered pages of results.
