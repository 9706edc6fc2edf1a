//! The places that earlier replies held.
