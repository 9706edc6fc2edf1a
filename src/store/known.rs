//! The `known_places` table.
