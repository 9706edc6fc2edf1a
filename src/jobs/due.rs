//! What is due. The run, the dry run and `lookup` all ask here, so they cannot disagree.

pub mod shares;
pub mod upkeep;

use chrono::{DateTime, Utc};

use super::lookup::resolve::AgentMode;
use super::{Options, Services};
use crate::domain::answer::ListSettings;
use crate::domain::lookup::LookupState;
use crate::domain::period::{Period, latest_credible_time};
use crate::domain::review::ResearchDue;
use crate::domain::verdict::Status;
use crate::store::{LookupProgress, OpenTry, ResearchProgress};

/// Follows `judged_with` where the model's answer counts only once the model has passed its test.
pub const AWAITS_TEST: &str = " untested";

/// Why a lookup is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Never tried.
    New,
    /// Its last try failed.
    Retry,
    /// The settings changed, or `--redo`.
    Rejudge,
    /// Unmatched or guessed long ago, or its place is gone.
    Stale,
    /// To be judged again with no paid call: the rules changed, or the settings of a match did.
    Recheck,
}

/// What a run counts as due.
#[derive(Clone, Debug)]
pub struct Criteria {
    /// What this run has touched is never due again within it.
    pub run_id: u64,
    pub started_at: DateTime<Utc>,
    pub refresh_after: Period,
    /// When a file of places last changed. What was read from it earlier is stale.
    pub source_changed_at: Option<DateTime<Utc>>,
    pub judged_with: String,
    pub rules_version: u64,
    pub has_model: bool,
    pub settings: ListSettings,
    pub redo: bool,
    pub retry_failed: bool,
    /// `None` without reviews or questions.
    pub research: Option<ResearchDue>,
}

impl Criteria {
    pub fn new(run_id: u64, started_at: DateTime<Utc>, options: &Options, services: &Services) -> Self {
        let pages_stale_before = options.reviews_refresh_after.before(started_at);
        Self {
            run_id,
            started_at,
            refresh_after: options.refresh_after,
            source_changed_at: services.source_changed_at,
            judged_with: services.judged_with.clone(),
            rules_version: services.rules_version,
            has_model: services.agent_mode != AgentMode::Never,
            settings: options.list_settings,
            redo: options.redo,
            retry_failed: options.retry_failed,
            research: services.reviewer.as_ref().map(|researcher| researcher.due(pages_stale_before)),
        }
    }

    pub fn stale_before(&self) -> DateTime<Utc> {
        self.refresh_after.before(self.started_at)
    }

    /// Whether `periods` refresh periods have passed since `time`. A time in the future is stale too, unless nothing ever is.
    fn is_stale(&self, time: DateTime<Utc>, periods: u64) -> bool {
        let stale_before = self.stale_before();
        let wait = (self.started_at - stale_before).checked_mul(periods as i32);
        let has_waited = time < stale_before && wait.is_some_and(|wait| self.started_at - time >= wait);
        has_waited || stale_before > DateTime::UNIX_EPOCH && time > latest_credible_time()
    }

    fn may_retry(&self, failure: OpenTry) -> bool {
        failure.run_id != self.run_id && (!failure.is_permanent || self.retry_failed)
    }

    /// Why a lookup is due, if it is. `lookup` is `None` if it was never tried.
    pub fn need(&self, lookup: Option<&LookupProgress>, failure: Option<OpenTry>) -> Option<Need> {
        // A model's permanent failure leaves the rules' verdict, which ages like any other.
        let is_held_back =
            |failure: OpenTry| failure.run_id == self.run_id || !self.may_retry(failure) && !failure.is_of_agent;
        if failure.is_some_and(is_held_back) {
            return None;
        }
        let Some(LookupProgress { status, is_guess, confidence, state }) = lookup else { return Some(Need::New) };
        let LookupState { checked_at, wait_factor, search_again, .. } = *state;
        let is_unsettled = matches!(status, Status::Ambiguous | Status::NotFound)
            || *is_guess
            || self.settings.holds_back(*status, *confidence);
        if state.run_id == self.run_id && !search_again {
            None
        } else if *status == Status::Failed && failure.is_none() {
            Some(Need::New)
        } else if search_again || is_unsettled && checked_at.is_some_and(|time| self.is_stale(time, wait_factor)) {
            Some(Need::Stale)
        } else if failure.is_some_and(|failure| self.may_retry(failure)) {
            Some(Need::Retry)
        } else if self.redo {
            Some(Need::Rejudge)
        } else if state.by_model && !self.has_model {
            // With no model configured, never judge a model's verdict again.
            None
        } else if state.rules_version != self.rules_version {
            // Digests of settings compare only within one version of the rules, so an upgrade pays for no search.
            Some(Need::Recheck)
        } else if state.judged_with.strip_suffix(AWAITS_TEST) == Some(&self.judged_with) {
            Some(Need::Recheck)
        } else if state.judged_with != self.judged_with {
            Some(if is_unsettled { Need::Rejudge } else { Need::Recheck })
        } else {
            None
        }
    }

    /// Whether a restaurant's facts are to be read again.
    pub fn needs_refresh(&self, checked_at: DateTime<Utc>, failure: Option<OpenTry>) -> bool {
        let is_stale = || self.is_stale(checked_at, 1) || Some(checked_at) < self.source_changed_at;
        failure.map_or_else(is_stale, |failure| self.may_retry(failure))
    }

    /// Whether a restaurant's pages are to be searched for or read. `progress` is `None` if they never were.
    pub fn needs_research(&self, progress: Option<&ResearchProgress>, failure: Option<OpenTry>) -> bool {
        let Some(due) = &self.research else { return false };
        match (failure, progress) {
            (Some(failure), _) => self.may_retry(failure),
            (None, None) => true,
            (None, Some(progress)) => {
                !due.is_fresh(progress.checked_at)
                    || progress.has_pages && due.edition.is_some() && progress.summarised_with != due.edition
                    || due.question_digests.iter().any(|digest| !progress.asked_with.contains(digest))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    fn criteria() -> Criteria {
        Criteria {
            run_id: 9,
            started_at: Utc::now(),
            source_changed_at: None,
            refresh_after: "30d".parse().unwrap(),
            judged_with: "settings".into(),
            rules_version: 2,
            has_model: false,
            settings: ListSettings::default(),
            redo: false,
            retry_failed: false,
            research: None,
        }
    }

    fn judged(status: Status, days_ago: i64, change: impl FnOnce(&mut LookupState)) -> LookupProgress {
        let checked_at = Some(Utc::now() - TimeDelta::days(days_ago));
        let mut state = LookupState {
            judged_with: "settings".into(),
            rules_version: 2,
            checked_at,
            wait_factor: 1,
            ..LookupState::default()
        };
        change(&mut state);
        LookupProgress { status, state, ..LookupProgress::default() }
    }

    #[test]
    fn a_lookup_is_due_by_its_age_and_by_how_it_was_judged() {
        use Status::{Ambiguous, Matched, NotFound};
        let cases = [
            (judged(Matched, 400, |_| ()), None),
            (judged(NotFound, 29, |_| ()), None),
            (judged(NotFound, 31, |_| ()), Some(Need::Stale)),
            (judged(NotFound, -2, |_| ()), Some(Need::Stale)),
            (judged(NotFound, 59, |state| state.wait_factor = 2), None),
            (judged(NotFound, 61, |state| state.wait_factor = 2), Some(Need::Stale)),
            (judged(NotFound, 31, |state| state.run_id = 9), None),
            (judged(Matched, 1, |state| (state.run_id, state.search_again) = (9, true)), Some(Need::Stale)),
            (judged(Ambiguous, 1, |state| state.judged_with.clear()), Some(Need::Rejudge)),
            (judged(Matched, 1, |state| state.judged_with.clear()), Some(Need::Recheck)),
            (
                judged(Ambiguous, 1, |state| (state.judged_with, state.rules_version) = Default::default()),
                Some(Need::Recheck),
            ),
            (judged(Ambiguous, 1, |state| (state.by_model, state.rules_version) = (true, 1)), None),
        ];
        for (lookup, expected) in cases {
            assert_eq!(criteria().need(Some(&lookup), None), expected, "{lookup:?}");
        }
        assert_eq!(criteria().need(None, None), Some(Need::New));
    }

    #[test]
    fn a_permanent_failure_waits_for_a_request_unless_only_the_model_failed() {
        let failed = LookupProgress { status: Status::Failed, ..LookupProgress::default() };
        let temporary = OpenTry::default();
        let permanent = OpenTry { is_permanent: true, ..temporary };
        assert_eq!(criteria().need(Some(&failed), Some(temporary)), Some(Need::Retry));
        assert_eq!(criteria().need(Some(&failed), Some(OpenTry { run_id: 9, ..temporary })), None);
        assert_eq!(criteria().need(Some(&failed), Some(permanent)), None);
        assert_eq!(
            Criteria { retry_failed: true, ..criteria() }.need(Some(&failed), Some(permanent)),
            Some(Need::Retry)
        );
        let of_agent = Some(OpenTry { is_of_agent: true, ..permanent });
        assert_eq!(criteria().need(Some(&judged(Status::Ambiguous, 31, |_| ())), of_agent), Some(Need::Stale));
    }

    #[test]
    fn facts_from_the_future_are_stale_unless_nothing_ever_is() {
        let never = Criteria { refresh_after: "never".parse().unwrap(), ..criteria() };
        for (days_ago, expected) in [(29, false), (31, true), (-2, true)] {
            let checked_at = Utc::now() - TimeDelta::days(days_ago);
            assert_eq!(
                (criteria().needs_refresh(checked_at, None), never.needs_refresh(checked_at, None)),
                (expected, false)
            );
        }
    }
}
