//! Settles a lookup from known places, with no search.
