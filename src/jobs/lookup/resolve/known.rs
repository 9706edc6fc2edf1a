//! Settles a lookup from the places that earlier replies held, where a search could add nothing.

mod preview;
mod shortlist;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use tokio::sync::OwnedMutexGuard;

use crate::domain::failure::{DatabaseError, Failure, Stage};
use crate::domain::period::Period;
use crate::domain::place::Place;
use crate::matching::names::Chain;
use crate::matching::{MatchResult, Matcher};
use crate::services::gateway::{Context, KeyedLocks};
use crate::sources::area::AreaSource;
use crate::sources::known::{Coverage, KnownPlaces};

/// How long a row waits for others of its brand. After that it searches, so that one stuck call holds up no chain.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// The known places, as lookups use them.
pub struct Reuse {
    known: Arc<dyn KnownPlaces>,
    source: Arc<dyn AreaSource>,
    refresh_after: Period,
    brand_locks: KeyedLocks<String>,
}

pub enum Attempt {
    Settled(Box<MatchResult>),
    /// Hold the lock during the searches: other rows of the brand wait for it, and may then need none.
    Search(Option<OwnedMutexGuard<()>>),
}

impl Reuse {
    pub fn new(known: Arc<dyn KnownPlaces>, source: Arc<dyn AreaSource>, refresh_after: Period) -> Self {
        Self { known, source, refresh_after, brand_locks: KeyedLocks::new() }
    }

    /// `matcher` has its landmark and address located, and no places yet.
    pub async fn try_settle(&self, matcher: &Matcher, context: &Context) -> Result<Attempt, Failure> {
        let keys = matcher.brand_keys();
        let is_placed = matcher.city.is_some() || matcher.preferred.is_some() || matcher.parsed.location.is_some();
        let Some(brand) = lock_key(matcher, &keys).filter(|_| is_placed) else {
            return Ok(Attempt::Search(None));
        };
        let guard = tokio::time::timeout(LONGEST_WAIT, self.brand_locks.lock(brand)).await.ok();
        let settled = self.settle(matcher, &keys, context).await.map_err(|error| error.into_failure(Stage::Search))?;
        Ok(settled.map_or(Attempt::Search(guard), |result| Attempt::Settled(Box::new(result))))
    }

    async fn settle(
        &self,
        matcher: &Matcher,
        keys: &[String],
        context: &Context,
    ) -> Result<Option<MatchResult>, DatabaseError> {
        let since = self.refresh_after.before(Utc::now());
        let mut known = self
            .known
            .of_brands(self.source.name(), keys, matcher.city.as_ref().or(matcher.preferred.as_ref()), since)
            .await?;
        // A search for a landmark also brings in places that this row's search would have left out.
        known.retain(|place| self.source.is_of_type(place, self.source.types()));
        let places = known.len();
        if places == 0 {
            return Ok(None);
        }
        let mut trial = matcher.clone();
        trial.add(shortlist::shortlist(known, matcher));
        if !trial.is_matched_to_same_brand() {
            return Ok(None);
        }
        let is_positive = trial.is_settled_by_positive_evidence();
        let result = trial.finish(Vec::new());
        let Some(place) = result.verdict.place() else { return Ok(None) };
        // Two branches can have the very same name. An address, a phone number or coordinates would tell them apart.
        if is_positive && (matcher.parsed.has_cells() || place.tracking.has_no_hidden_twin) {
            context.note(msg!("known-settled", places));
        } else if self.is_covered(matcher, place, since).await? {
            context.note(msg!("known-settled-by-census", places));
        } else {
            return Ok(None);
        }
        Ok(Some(result))
    }

    /// Whether a complete census has listed every branch of the matched brand that the row's searches could reach.
    async fn is_covered(&self, matcher: &Matcher, place: &Place, since: DateTime<Utc>) -> Result<bool, DatabaseError> {
        let Some(area) = &matcher.city else { return Ok(false) };
        let coverage = Coverage { source: self.source.name(), types: self.source.types(), area, since };
        let covered = self.known.covered(&coverage).await?;
        let has_branch = |brand: &String| Chain::new(brand, &matcher.options.aliases).has_branch(place);
        Ok(covered.every_place || covered.brands.iter().any(has_branch))
    }
}

/// What the rows of one brand have in common. The first of `keys` may run on into the branch.
fn lock_key(matcher: &Matcher, keys: &[String]) -> Option<String> {
    let first = keys.first()?;
    if matcher.parsed.brand_words().ends_with('店') {
        // Nothing need mark where the brand ends in `海边小馆东门店`.
        return Some(first.chars().take(2).collect());
    }
    keys.iter().filter(|key| first.starts_with(*key)).min_by_key(|key| key.len()).cloned()
}
