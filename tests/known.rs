//! Known places.
