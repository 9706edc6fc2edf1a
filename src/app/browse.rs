//! What the page reads.
