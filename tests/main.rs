//! Tests that drive the real binary against loopback servers and real databases. One binary, because linking is slow.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail the test by panicking")]

#[macro_use]
mod support;

mod agent;
mod api;
mod approve;
mod audit;
mod bad_nights;
mod browser;
mod census;
mod compare;
mod config;
mod database;
mod docs;
mod export;
mod faults;
mod files;
mod history;
mod input;
mod job;
mod kills;
mod known;
mod layout;
mod locale;
mod lookup;
mod matching;
mod mcp;
mod notify;
mod operator;
mod overlap;
mod places;
mod questions;
mod quota;
mod refresh;
mod released;
mod report;
mod review;
mod reviews;
mod rows;
mod search;
mod secrets;
mod serve;
mod services;
mod tables;
mod workbook;
mod write_back;
