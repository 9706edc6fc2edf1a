//! The main job, for programs that embed it.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::cli;
use crate::gateway::redact;
use crate::pipeline::{Exit, Summary};

/// One run of the main job.
///
/// What is not set here comes from the environment, `.env` and `enrich.toml`, as it does for the command; so do the
/// keys. Logs go to [`tracing`]. No signal handler is installed: dropping the future is as safe as killing the command.
#[derive(Clone)]
#[must_use]
pub struct Job {
    flags: Vec<OsString>,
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

    /// Sets any flag of the command that takes a value, as in `setting("amap-qps", "30")`.
    pub fn setting(mut self, flag: &str, value: impl AsRef<OsStr>) -> Self {
        let mut argument = OsString::from(format!("--{flag}="));
        argument.push(value);
        self.flags.push(argument);
        self
    }

    /// Turns on a flag that takes no value, as in `switch("reviews")`.
    pub fn switch(mut self, flag: &str) -> Self {
        self.flags.push(format!("--{flag}").into());
        self
    }

    /// Runs the job on the current tokio runtime. A run that stops early, as on a spent quota, still gives a summary.
    ///
    /// # Errors
    ///
    /// When a setting, the list or the database cannot be used, or the same job is already running.
    pub async fn run(self) -> Result<Summary, Error> {
        cli::run_embedded(self.flags).await.map_err(|error| Error {
            message: redact(&format!("{error:#}")).into_owned(),
            exit: Exit::of_error(&error),
        })
    }
}

/// Why a job could not run. Its message says what to do, and holds no secret.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    exit: Exit,
}

impl Error {
    /// The code that the command would exit with: 2 when a person must act, 75 when a later run may succeed.
    #[must_use]
    pub fn exit_code(&self) -> u8 {
        self.exit.code()
    }
}
