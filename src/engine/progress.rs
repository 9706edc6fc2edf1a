//! How far a phase has come: a bar on a terminal, log lines anywhere else.

use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, MultiProgress, ProgressBar, ProgressStyle};

use crate::domain::run::StatusCounts;
use crate::domain::verdict::Status;
use crate::messages::{Locale, Message};

const LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR: &str = "{prefix} {wide_bar} {pos}/{len} [{eta_precise}] {msg}";

/// Where progress is shown.
#[derive(Clone)]
pub enum Screen {
    /// The log writes through the same handle, so that its lines do not tear the bar.
    Terminal(MultiProgress),
    Log,
    Nowhere,
}

pub struct Progress {
    phase: Message,
    /// Only a bar needs it; the log words its lines itself.
    bar_locale: Option<Locale>,
    bar: ProgressBar,
    counts: StatusCounts,
    logged_at: Option<Instant>,
}

impl Progress {
    pub fn start(screen: &Screen, locale: Locale, phase: Message, total: u64) -> Self {
        let (mut bar, mut logged_at) = (ProgressBar::hidden(), None);
        bar.set_length(total);
        match screen {
            Screen::Terminal(terminal) if total > 0 => {
                let style = ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
                bar = terminal.add(bar.with_style(style).with_prefix(locale.show(&phase)));
                bar.tick();
            }
            Screen::Log if total > 0 => {
                tracing::info!("{}", msg!("run-progress-start", phase, total));
                logged_at = Some(Instant::now());
            }
            _ => {}
        }
        let bar_locale = matches!(screen, Screen::Terminal(_)).then_some(locale);
        Self { phase, bar_locale, bar, counts: StatusCounts::default(), logged_at }
    }

    pub fn done(&self) -> u64 {
        self.bar.position()
    }

    pub fn advance(&mut self, size: u64, status: Option<Status>) {
        if let Some(status) = status {
            self.counts.add(status, size);
            if let Some(locale) = self.bar_locale {
                self.bar.set_message(locale.show(self.outcomes()));
            }
        }
        self.bar.inc(size);
        if self.logged_at.is_some_and(|last| last.elapsed() >= LOG_INTERVAL) {
            self.logged_at = Some(Instant::now());
            let (phase, done, total) = (&self.phase, self.done(), self.bar.length().unwrap_or_default());
            let (left, outcomes) = (FormattedDuration(self.bar.eta()).to_string(), self.outcomes());
            let line = match done {
                0 => msg!("run-progress-waiting", phase, total),
                _ => msg!("run-progress", phase, done, total, left, outcomes),
            };
            tracing::info!("{line}");
        }
    }

    fn outcomes(&self) -> Message {
        let StatusCounts { matched, ambiguous, not_found, failed, .. } = self.counts;
        if self.counts.total() == 0 {
            Message::default()
        } else {
            msg!("run-outcomes", matched, ambiguous, not_found, failed)
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
