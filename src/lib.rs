//! Turns a list of restaurant keywords into database records.
//!
//! Most people want the `enrich` command. To run the same job from Rust, describe it with [`Job`]:
//!
//! ```no_run
//! # async fn example() -> Result<(), enrich::Error> {
//! let summary = enrich::Job::new("keywords.csv").places("places.csv").database("enrich.db").run().await?;
//! println!("{} of {} rows matched", summary.matched(), summary.rows());
//! # Ok(())
//! # }
//! ```
//!
//! The results are in the database, whose tables are the other half of this crate's interface.

#[macro_use]
mod messages;

mod agent;
mod app;
mod census;
mod cli;
mod domain;
mod gateway;
mod llm;
mod matching;
mod mcp;
mod names;
mod notify;
mod output;
mod pipeline;
mod places;
mod research;
mod resolve;
mod serve;
mod store;
mod tables;
mod web;

pub use self::app::lookup::{Lookup, Restaurant};
pub use self::app::{App, Error, Job, Keys, Settings};
pub use self::cli::run_command_line;
pub use self::messages::Locale;
pub use self::pipeline::Summary;
