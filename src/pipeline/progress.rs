//! How far a phase has come: a bar on a terminal, log lines anywhere else.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

use super::ending::Phase;
use crate::domain::verdict::Status;
use crate::store::StatusCounts;

const LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR: &str = "{prefix} {wide_bar} {pos}/{len}, ETA {eta} {msg}";

/// Where progress is shown.
#[derive(Clone)]
pub enum Screen {
    /// The log writes through the same handle, so that its lines do not tear the bar.
    Terminal(MultiProgress),
    Log,
    Nowhere,
}

pub struct Progress {
    phase: Phase,
    bar: ProgressBar,
    counts: StatusCounts,
    logged_at: Option<Instant>,
}

impl Progress {
    pub fn start(screen: &Screen, phase: Phase, total: u64) -> Self {
        let (mut bar, mut logged_at) = (ProgressBar::hidden(), None);
        bar.set_length(total);
        match screen {
            Screen::Terminal(terminal) if total > 0 => {
                let style = ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
                bar = terminal.add(bar.with_style(style).with_prefix(phase.to_string()));
                bar.tick();
            }
            Screen::Log if total > 0 => {
                tracing::info!("{phase}: {total} to do");
                logged_at = Some(Instant::now());
            }
            _ => {}
        }
        Self { phase, bar, counts: StatusCounts::default(), logged_at }
    }

    pub fn done(&self) -> u64 {
        self.bar.position()
    }

    pub fn advance(&mut self, size: u64, status: Option<Status>) {
        if let Some(status) = status {
            self.counts.add(status, size);
            let StatusCounts { matched, ambiguous, not_found, failed, .. } = self.counts;
            self.bar.set_message(format!(
                "({matched} matched, {ambiguous} ambiguous, {not_found} not found, {failed} failed)"
            ));
        }
        self.bar.inc(size);
        if self.logged_at.is_some_and(|last| last.elapsed() >= LOG_INTERVAL) {
            self.logged_at = Some(Instant::now());
            let (total, eta) = (self.bar.length().unwrap_or_default(), HumanDuration(self.bar.eta()));
            tracing::info!("{}: {} of {total} done, {eta} left {}", self.phase, self.done(), self.bar.message());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
