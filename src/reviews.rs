//! From web pages to a checked summary.
