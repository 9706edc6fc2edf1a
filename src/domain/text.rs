//! Text folding for comparison.
