//! Everything that a batch of finished work writes, in one transaction.

use super::runs::record_effort;
use super::{
    Answer, CensusChange, KnownPlaceBuffer, LoggedFailure, ReplyCache, Result, ReviewUpdate, Run, Store, Subject,
    Unanswered,
};
use super::{answers, census, failures, restaurants, reviews};
use crate::domain::place::Place;

/// The writes of one piece of work, or of several.
#[derive(Debug, Default)]
pub struct Changes {
    /// Facts for `restaurants`.
    pub places: Vec<Place>,
    /// Ids that the source no longer returns.
    pub missing: Vec<String>,
    pub answers: Vec<Answer>,
    pub unanswered: Vec<Unanswered>,
    /// A lookup's id, and its steps as JSON.
    pub traces: Vec<(String, String)>,
    pub reviews: Vec<ReviewUpdate>,
    pub failures: Vec<LoggedFailure>,
    /// What has now succeeded.
    pub resolved: Vec<Subject>,
    pub census: Vec<CensusChange>,
}

impl Changes {
    pub fn absorb(&mut self, more: Self) {
        let Self { places, missing, answers, unanswered, traces, reviews, failures, resolved, census } = more;
        self.places.extend(places);
        self.missing.extend(missing);
        self.answers.extend(answers);
        self.unanswered.extend(unanswered);
        self.traces.extend(traces);
        self.reviews.extend(reviews);
        self.failures.extend(failures);
        self.resolved.extend(resolved);
        self.census.extend(census);
    }
}

/// What a commit found out about matches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    /// Some lookups have become due for a search.
    pub any: bool,
    /// An id has passed to another shop.
    pub replaced: bool,
}

impl Store {
    /// Commits `changes` together with the replies and places seen so far, and the run's counts.
    pub async fn commit(
        &self,
        run: &Run,
        changes: &Changes,
        cache: &ReplyCache,
        known: &KnownPlaceBuffer,
    ) -> Result<Losses> {
        self.transaction(|mut connection| async move {
            let mut replaced = restaurants::upsert(&mut connection, Some(run.id), &changes.places).await?;
            let missing = restaurants::mark_missing(&mut connection, run.id, &changes.missing).await?;
            replaced += answers::upsert(&mut connection, run.id, &changes.answers).await?;
            answers::mark_failed(&mut connection, run.id, &changes.unanswered).await?;
            answers::upsert_traces(&mut connection, &changes.traces).await?;
            reviews::upsert(&mut connection, &changes.reviews).await?;
            failures::resolve(&mut connection, &changes.resolved).await?;
            failures::log(&mut connection, run.id, run.input.as_deref(), &changes.failures).await?;
            record_effort(&mut connection, run.id, &run.effort).await?;
            let places = known.write_pending(&mut connection).await?;
            census::apply(&mut connection, run.id, &changes.census).await?;
            let written = cache.write_pending(&mut connection).await?;
            connection.commit().await?;
            cache.forget_pending(&written);
            known.forget_pending(places);
            Ok(Losses { any: replaced + missing > 0, replaced: replaced > 0 })
        })
        .await
    }
}
