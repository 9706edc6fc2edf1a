//! What can happen to a place.
