//! Listing every place in an area.
