//! Whether a service is answering at all.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::lock;

/// A run that starts this soon after an outage stops at its first fault, without waiting again.
const TROUBLE_COUNTS_FOR: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(super) struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    answers: u64,
    refusals_in_a_row: u32,
    last_reply: Option<Instant>,
    faults_since: Option<Instant>,
    throttled_since: Option<Instant>,
    last_trouble: Option<Instant>,
    last_probe: Option<Instant>,
}

impl Health {
    /// How often the service has answered, refusals included.
    pub fn answers(&self) -> u64 {
        lock(&self.0).answers
    }

    /// Whether calls have failed, or been throttled, since the last answer.
    pub fn is_in_trouble(&self) -> bool {
        lock(&self.0).last_trouble.is_some()
    }

    pub fn note_answer(&self, is_success: bool) {
        let mut state = lock(&self.0);
        let refusals_in_a_row = if is_success { 0 } else { state.refusals_in_a_row };
        *state = State {
            answers: state.answers + 1,
            refusals_in_a_row,
            last_reply: Some(Instant::now()),
            ..State::default()
        };
    }

    /// Returns how many calls have ended in a refusal since the last success.
    pub fn note_refusal(&self) -> u32 {
        let mut state = lock(&self.0);
        state.refusals_in_a_row += 1;
        state.refusals_in_a_row
    }

    /// Returns how long there have been nothing but faults. A call that hung counts from when it was sent.
    pub fn note_fault(&self, sent_at: Instant) -> Duration {
        let mut state = lock(&self.0);
        state.last_trouble = Some(Instant::now());
        let began = state.last_reply.map_or(sent_at, |alive| alive.max(sent_at));
        state.faults_since.get_or_insert(began).elapsed()
    }

    /// Returns how long it is since throttling began without an answer in between.
    pub fn note_throttling(&self) -> Duration {
        let mut state = lock(&self.0);
        state.faults_since = None;
        state.last_trouble = Some(Instant::now());
        state.last_reply = Some(Instant::now());
        state.throttled_since.get_or_insert_with(Instant::now).elapsed()
    }

    /// Forgets faults that ended long before this run began.
    pub fn forget_old_trouble(&self, run_started_at: Instant) {
        let mut state = lock(&self.0);
        if state.last_trouble.is_some_and(|last| last + TROUBLE_COUNTS_FOR < run_started_at) {
            *state = State { answers: state.answers, ..State::default() };
        }
    }

    /// Lets one caller probe in each `interval` of silence.
    pub fn claim_probe(&self, interval: Duration) -> bool {
        let mut state = lock(&self.0);
        let due = state.last_probe.is_none_or(|last| last.elapsed() >= interval);
        if due {
            state.last_probe = Some(Instant::now());
        }
        due
    }
}
