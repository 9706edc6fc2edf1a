//! Provinces, cities and districts.
