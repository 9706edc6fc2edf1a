//! The census job.
