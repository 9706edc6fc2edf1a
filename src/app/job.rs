//! The main job, set up as the command is.

use std::ffi::OsStr;
use std::path::Path;

use super::settings::Flag;
use super::{App, Error, Settings, Summary};

/// One run of the main job.
///
/// What is not set here comes from the environment, `.env` and `enrich.toml`, as it does for the command; so do the
/// keys. Logs go to [`tracing`]. No signal handler is installed: dropping the future is as safe as killing the command.
#[derive(Clone)]
#[must_use]
pub struct Job {
    flags: Vec<Flag>,
}

impl Job {
    /// A job that reads the list at `input`.
    pub fn new(input: impl AsRef<Path>) -> Self {
        Self { flags: Vec::new() }.setting("input", input.as_ref())
    }

    /// The path of a SQLite file, or a `postgres://` URL.
    pub fn database(self, database: impl AsRef<OsStr>) -> Self {
        self.setting("db", database)
    }

    /// Searches this file of places instead of Amap.
    pub fn places(self, places: impl AsRef<Path>) -> Self {
        self.setting("places", places.as_ref())
    }

    /// Sets any flag of the command, as in `setting("amap-qps", "30")` or `setting("reviews", "true")`.
    pub fn setting(mut self, flag: &str, value: impl AsRef<OsStr>) -> Self {
        self.flags.push((flag.into(), value.as_ref().into()));
        self
    }

    /// Runs the job on the current tokio runtime. A run that stops early, as on a spent quota, still gives a summary.
    ///
    /// # Errors
    ///
    /// When a setting, the list or the database cannot be used, or the same job is already running.
    pub async fn run(self) -> Result<Summary, Error> {
        let (settings, keys) = Settings::load_with(&self.flags).map_err(Error::of)?;
        let app = App::new(settings, keys)?;
        let summary = app.run().await;
        app.close().await;
        summary
    }
}
