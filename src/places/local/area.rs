//! Listing an area from a file of places.
