//! Summing a run up, and recording its end.

use super::{GRACE, Pool};
use crate::domain::failure::DatabaseError;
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
        self.summary.end(exit, reason, (!sentences.is_empty()).then(|| Message::sentences(sentences)));
        self.record_end().await?;
        Ok(self.summary)
    }

    async fn count_results(&mut self) -> Result<(), DatabaseError> {
        let (store, summary) = (&self.worker.storage.store, &mut self.summary);
        summary.failures = store.open_failures(None, Some(summary.run.id)).await?;
        summary.events = store.event_counts_of_run(summary.run.id).await?;
        let Some(input) = summary.run.input.clone() else { return Ok(()) };
        (summary.run.counts, summary.filled, summary.duplicates) = store.totals(&input).await?;
        summary.rows = summary.run.counts.total();
        let open: u64 = store.open_failures(Some(&input), None).await?.iter().map(|group| group.count).sum();
        let count = open.saturating_sub(summary.failures.iter().map(|group| group.count).sum());
        if count > 0 {
            summary.warn(msg!("run-earlier-failures", count));
        }
        Ok(())
    }

    /// Records that `error` ended the run, if the database still allows it. If not, the next run marks it dead.
    pub async fn abandon(mut self, error: anyhow::Error) -> anyhow::Error {
        self.summary.end_with_error(&error);
        let _ = tokio::time::timeout(GRACE, self.record_end()).await;
        error
    }

    async fn record_end(&mut self) -> anyhow::Result<()> {
        for gateway in &self.worker.services.capped_gateways {
            gateway.settle().await?;
        }
        self.summary.run.effort.count_calls(&self.worker.meter);
        Ok(self.worker.storage.store.end_run(&self.summary.run).await?)
    }
}
