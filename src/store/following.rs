//! Carries an answer over to its edited row.
