//! What has happened to places.
