//! Shops close and change, and the tables follow.
