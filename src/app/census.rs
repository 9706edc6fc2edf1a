//! Counting a chain or an area.
