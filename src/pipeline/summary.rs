//! What a run has to say when it ends.

use std::fmt;

use serde::Serialize;

use super::Exit;
use crate::resolve::AgentMode;
use crate::store::{FailureCount, Run};

/// How a run went. It prints as the closing summary, and serialises as `--json` does.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub(crate) run: Run,
    rows: u64,
    rules_only: bool,
    pub(crate) failures: Vec<FailureCount>,
    warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) exit: Exit,
}

impl Summary {
    pub(super) fn new(
        run: Run,
        exit: Exit,
        mode: AgentMode,
        failures: Vec<FailureCount>,
        warnings: Vec<String>,
    ) -> Self {
        Self { rows: run.counts.total(), run, rules_only: mode == AgentMode::Never, failures, warnings, exit }
    }

    /// The code that the command would exit with: 0, 1 (rows failed), 2 (a person must act) or 75 (run again later).
    #[must_use]
    pub fn exit_code(&self) -> u8 {
        self.exit.code()
    }

    /// Rows in the list. The five counts below add up to it.
    #[must_use]
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Rows that have a restaurant.
    #[must_use]
    pub fn matched(&self) -> u64 {
        self.run.counts.matched
    }

    /// Rows whose evidence singles out no branch.
    #[must_use]
    pub fn ambiguous(&self) -> u64 {
        self.run.counts.ambiguous
    }

    /// Rows that the source does not have.
    #[must_use]
    pub fn not_found(&self) -> u64 {
        self.run.counts.not_found
    }

    /// Rows that have never had an answer because of a failure.
    #[must_use]
    pub fn failed(&self) -> u64 {
        self.run.counts.failed
    }

    /// Rows left for a later run, or for another shard.
    #[must_use]
    pub fn pending(&self) -> u64 {
        self.run.counts.pending
    }

    /// Why the run stopped early and what is left, if it did.
    #[must_use]
    pub fn message(&self) -> Option<&str> {
        self.run.message.as_deref()
    }

    /// Things that a person should know, although the run went on.
    #[must_use]
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Run { id, counts, effort, shard, .. } = &self.run;
        writeln!(out, "{} rows: {counts}", self.rows)?;
        let shard = shard.as_ref().map(|shard| format!(", shard {shard}")).unwrap_or_default();
        write!(out, "Run {id}{shard}: {effort}.")?;
        if self.rules_only {
            write!(out, "\nNo model was asked: the rules alone decided.")?;
        }
        for failure in &self.failures {
            write!(out, "\n{failure}")?;
        }
        for warning in &self.warnings {
            write!(out, "\nWarning: {warning}")?;
        }
        if counts.ambiguous > 0 {
            write!(out, "\nSettle the ambiguous rows with `enrich review`.")?;
        }
        if effort.lookups > 0 {
            write!(out, "\nSee the results with `enrich export --output results.xlsx` or `enrich report`.")?;
        }
        self.message().map_or(Ok(()), |message| write!(out, "\nStopped early. {message}"))
    }
}
