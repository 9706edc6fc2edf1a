//! Parses keywords and judges candidates. Pure functions, no I/O.
