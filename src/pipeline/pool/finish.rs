//! Summing a run up, and recording its end.

use super::{GRACE, Pool};
use crate::domain::failure::DatabaseError;
use crate::gateway::redact;
use crate::messages::Message;
use crate::pipeline::Summary;
use crate::pipeline::ending::{Exit, Stop};

impl Pool {
    /// Records the end of the run, and sums it up.
    pub async fn finish(mut self) -> anyhow::Result<Summary> {
        self.count_results().await?;
        if let Some((lookups, city)) = self.located_by_ip.take() {
            self.warn(msg!("run-city-from-ip", lookups, city));
        }
        self.stops.sort_by_key(|stop| std::cmp::Reverse(stop.exit()));
        let (exit, reason) = match self.stops.first() {
            Some(stop) => (stop.exit(), stop.reason()),
            None => (
                if self.summary.failures.is_empty() { Exit::Done } else { Exit::RowsFailed },
                if self.left.is_empty() { "finished" } else { "limit" },
            ),
        };
        let mut sentences: Vec<_> = self.stops.iter().map(Stop::message).collect();
        if !self.left.is_empty() {
            sentences.extend(self.stops.is_empty().then(|| msg!("run-limit-reached")));
            let left = self.left.iter().map(|(phase, count)| msg!("run-left-in-phase", count, phase = phase.name()));
            sentences.push(msg!("run-left", left = Message::phrases(left)));
        }
        self.record_end(exit, reason, (!sentences.is_empty()).then(|| Message::sentences(sentences))).await?;
        Ok(self.summary)
    }

    async fn count_results(&mut self) -> Result<(), DatabaseError> {
        let (store, summary) = (&self.worker.storage.store, &mut self.summary);
        summary.failures = store.open_failures(None, Some(summary.run.id)).await?;
        summary.events = store.event_counts_of_run(summary.run.id).await?;
        let Some(input) = summary.run.input.clone() else { return Ok(()) };
        summary.run.counts = store.status_counts(&input).await?;
        summary.rows = summary.run.counts.total();
        if summary.run.counts.matched > 0 {
            (summary.filled, summary.duplicates) = (store.filled(&input).await?, store.duplicate_rows(&input).await?);
        }
        let open: u64 = store.open_failures(Some(&input), None).await?.iter().map(|group| group.count).sum();
        let count = open.saturating_sub(summary.failures.iter().map(|group| group.count).sum());
        if count > 0 {
            summary.warn(msg!("run-earlier-failures", count));
        }
        Ok(())
    }

    /// Records that `error` ended the run, if the database still allows it. If not, the next run marks it dead.
    pub async fn abandon(mut self, error: anyhow::Error) -> anyhow::Error {
        let reason = if error.is::<DatabaseError>() { "database" } else { "bad_input" };
        let message = Message::of(&error).map_text(&|text| redact(text).into_owned());
        let _ = tokio::time::timeout(GRACE, self.record_end(Exit::of_error(&error), reason, Some(message))).await;
        error
    }

    async fn record_end(&mut self, exit: Exit, reason: &str, message: Option<Message>) -> anyhow::Result<()> {
        self.worker.services.meters.settle().await?;
        self.count_calls();
        self.summary.end(exit, reason, message);
        Ok(self.worker.storage.store.end_run(&self.summary.run).await?)
    }
}
