//! What a run has to say when it ends.

use std::fmt;

use serde::{Serialize, Serializer};

use super::census::report::CensusReport;
use super::list::estimate::forecast::Forecast;
use super::list::load::LoadCounts;
use super::writer::Tally;
use crate::domain::difference::DifferenceCounts;
use crate::domain::event::{EventCounts, describe_counts};
use crate::domain::failure::DatabaseError;
use crate::domain::run::{FailureCount, Filled, Run};
use crate::engine::{Condition, Ending, Exit};
use crate::messages::Message;
use crate::store::Store;

/// How a run went. It prints as the closing summary, and serialises as `--json` does.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub(crate) run: Run,
    rows: u64,
    rules_only: bool,
    pub(crate) failures: Vec<FailureCount>,
    pub(crate) warnings: Vec<Message>,
    pub(crate) events: EventCounts,
    filled: Filled,
    /// Lookups that known places settled with no search.
    reused: u64,
    /// Rows that share their restaurant with another row.
    duplicates: u64,
    /// Matches that no longer held when they were judged again.
    overturned: u64,
    /// The list's shops that are closed, suspended or missing.
    not_trading: u64,
    /// Each question's name, and how many of the list's restaurants have an answer to it.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_object")]
    pub(super) answers: Vec<(String, u64)>,
    /// What loading the list changed. `None` if the list was unchanged.
    pub(super) load: Option<LoadCounts>,
    /// The cells of the list's matched rows that are blank, or disagree with their places.
    differences: DifferenceCounts,
    /// `None` where no monthly cap applies.
    pub(crate) forecast: Option<Forecast>,
    /// Stands in for the counts of rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) census: Option<CensusReport>,
    #[serde(skip)]
    pub(crate) exit: Exit,
    /// What stopped it.
    #[serde(skip)]
    pub(crate) conditions: Vec<Condition>,
    /// Those of `failures` that no earlier run had met.
    #[serde(skip)]
    pub(crate) new_failures: u64,
    /// `run.message` in English.
    #[serde(skip)]
    message: Option<String>,
}

fn as_object<S: Serializer>(counts: &[(String, u64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(name, count)| (name, count)))
}

impl Summary {
    pub(super) fn new(rules_only: bool) -> Self {
        Self { rules_only, ..Self::default() }
    }

    /// Stands in for the summary of a job that `error` ended or kept from starting.
    pub(crate) fn of_error(name: Option<String>, error: &anyhow::Error) -> Self {
        let mut summary =
            Self { run: Run { input: name, started_at: chrono::Utc::now(), ..Run::default() }, ..Self::default() };
        summary.end(Ending::of_error(error));
        summary
    }

    /// Adds what the tasks did, and how the database now stands.
    pub(super) async fn count(&mut self, store: &Store, tally: Tally) -> Result<(), DatabaseError> {
        self.reused = tally.reused;
        self.overturned = tally.overturned;
        self.failures = store.open_failures(None, Some(self.run.id)).await?;
        self.events = store.event_counts_of_run(&self.run).await?;
        if let Some(input) = &self.run.input {
            (self.run.counts, self.filled, self.duplicates) = store.totals(input).await?;
            self.rows = self.run.counts.total();
            self.not_trading = store.not_trading(input).await?;
            self.differences = store.difference_counts(input).await?;
            let open: u64 = store.open_failures(Some(input), None).await?.iter().map(|group| group.count).sum();
            let count = open.saturating_sub(self.failures.iter().map(|group| group.count).sum());
            self.warnings.extend((count > 0).then(|| msg!("run-earlier-failures", count)));
        }
        self.warnings.extend(tally.located_by_ip.map(|(lookups, city)| msg!("run-city-from-ip", lookups, city)));
        Ok(())
    }

    pub(super) fn end(&mut self, Ending { exit, reason, message, conditions }: Ending) {
        self.conditions = conditions;
        self.exit = exit;
        self.message = message.as_ref().map(ToString::to_string);
        self.run.ended_at = Some(chrono::Utc::now());
        self.run.exit_code = Some(exit.code());
        self.run.end_reason = Some(reason.into());
        self.run.message = message;
    }

    /// The counts of rows, or a census's report.
    pub(crate) fn headline(&self) -> Message {
        let of_rows = || msg!("run-rows", rows = self.rows, counts = Message::of(self.run.counts));
        self.census.as_ref().map_or_else(of_rows, CensusReport::message)
    }

    /// When the list will be done, unless it is.
    pub(crate) fn outlook(&self) -> Option<Message> {
        self.forecast.as_ref().filter(|forecast| forecast.waiting > 0).map(Forecast::message)
    }

    /// Without `with_message`, it points to the log for why the run stopped.
    pub(crate) fn text(&self, with_message: bool) -> Message {
        let Run { id, counts, usage, shard, message, .. } = &self.run;
        let (used, is_list) = (Message::of(usage), self.census.is_none());
        let Filled { rating, price, opening_hours, phone } = self.filled;
        let mut lines = vec![self.headline()];
        lines.push(match shard {
            Some(shard) => msg!("run-effort-of-shard", id, shard, used),
            None => msg!("run-effort", id, used),
        });
        let touches_decisions =
            |load: &LoadCounts| load.set_aside + load.ended + load.removed_with_decision + load.borrowed > 0;
        let facts = [
            self.load.filter(touches_decisions).map(|load| msg!("run-load", load = load.message())),
            (counts.matched > 0)
                .then(|| msg!("run-filled", matched = counts.matched, rating, price, opening_hours, phone)),
            (self.not_trading > 0).then(|| msg!("run-not-trading", count = self.not_trading)),
            (self.reused > 0).then(|| msg!("run-reused", count = self.reused)),
            (self.duplicates > 0).then(|| msg!("run-duplicates", count = self.duplicates)),
            (self.overturned > 0).then(|| msg!("run-overturned", count = self.overturned)),
            (!self.events.is_empty()).then(|| msg!("run-events", counts = describe_counts(&self.events))),
            self.outlook(),
            (self.rules_only && is_list).then(|| msg!("run-rules-only")),
            (!self.answers.is_empty()).then(|| {
                let each = self.answers.iter().map(|(name, count)| msg!("run-answered-question", name, count));
                msg!("run-answered", each = Message::phrases(each))
            }),
        ];
        lines.extend(facts.into_iter().flatten());
        lines.extend(self.failures.iter().map(Message::of));
        lines.extend(self.warnings.iter().map(|warning| msg!("run-warning", warning)));
        let DifferenceCounts { blank, differs } = self.differences;
        let advice = [
            (counts.ambiguous > 0).then(|| msg!("run-hint-review")),
            (usage.lookups > 0 && is_list).then(|| msg!("run-hint-export")),
            (blank + differs > 0)
                .then(|| msg!("differences-in-summary", counts = msg!("differences-counts", blank, differs))),
            message.as_ref().map(|message| {
                if with_message { msg!("run-stopped-early", message) } else { msg!("run-stopped-see-log") }
            }),
        ];
        lines.extend(advice.into_iter().flatten());
        Message::lines(lines)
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
        self.message.as_deref()
    }

    /// Things that a person should know, although the run went on.
    #[must_use]
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(ToString::to_string).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text(true).fmt(out)
    }
}
