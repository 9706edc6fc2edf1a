//! Opening hours as weekly intervals.
