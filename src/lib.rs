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
//! An [`App`] takes typed [`Settings`] and [`Keys`] instead, may live long, and also answers single keywords:
//!
//! ```no_run
//! # async fn example(key: &str) -> Result<(), enrich::Error> {
//! let mut settings = enrich::Settings::default();
//! settings.amap_qps = 30.0;
//! let app = enrich::App::new(settings, enrich::Keys::default().with("AMAP_API_KEY", key))?;
//! if let Some(restaurant) = app.lookup("四季民福 故宫店", Some("北京")).await?.restaurant {
//!     println!("{} is rated {:?}", restaurant.name, restaurant.rating);
//! }
//! # Ok(())
//! # }
//! ```
//!
//! The results are in the database, whose tables are the other half of this crate's interface.

#[macro_use]
mod messages;

mod app;
mod cli;
mod decisions;
mod domain;
mod engine;
mod jobs;
mod matching;
mod mcp;
mod output;
mod reader;
mod serve;
mod services;
mod sources;
mod store;

pub use self::app::lookup::{Lookup, Restaurant};
pub use self::app::settings::{
    AgentMode, AmapVersion, Datum, KnownPlaces, Language, LogFormat, NotifyFormat, NotifyOn, OnAmbiguous, Period,
    PromptOverrides, Question, QuestionKind, SearchProvider, Shard, ToolMode,
};
pub use self::app::{App, Error, Job, Keys, Settings};
pub use self::cli::run_command_line;
pub use self::domain::verdict::{DecidedBy, Status};
pub use self::jobs::Summary;
pub use self::messages::Locale;
