//! Reading the web about a restaurant.

pub mod researcher;
