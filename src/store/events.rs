//! The `place_events` table.
