//! Settles a lookup from the places that earlier replies held, where a search could add nothing.

mod preview;
mod shortlist;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures_util::FutureExt;
use tokio::sync::OwnedMutexGuard;

use crate::domain::failure::{DatabaseError, Failure, Stage};
use crate::domain::period::Period;
use crate::domain::place::Place;
use crate::domain::region::{City, Level};
use crate::matching::names::{Chain, brand_keys, name_key};
use crate::matching::{MatchResult, Matcher, Proof};
use crate::services::gateway::{Context, KeyedLocks};
use crate::sources::area::AreaSource;
use crate::sources::known::{Coverage, Covered, KnownPlaces, MAX_BRANCHES};

/// How long a row waits for the first of its brand. After that it searches, so that one stuck call holds up no chain.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// No reply holds every branch of a chain with so many places, so they are not read. That bounds the work for each row.
const MAX_PLACES: usize = 60;

/// The known places, as lookups use them.
pub struct Reuse {
    known: Arc<dyn KnownPlaces>,
    source: Arc<dyn AreaSource>,
    refresh_after: Period,
    /// By area and brand.
    first_searches: KeyedLocks<(Option<String>, String)>,
}

pub enum Attempt {
    Settled(Box<MatchResult>),
    /// Hold the lock during the searches: other rows of the brand and area wait for it, and may then need none.
    Search(Option<OwnedMutexGuard<()>>),
}

enum Finding {
    Settled(Box<MatchResult>),
    Unsettled,
    /// No reply has held a place of the brand in this area.
    NothingKnown,
}

impl Reuse {
    pub fn new(known: Arc<dyn KnownPlaces>, source: Arc<dyn AreaSource>, refresh_after: Period) -> Self {
        Self { known, source, refresh_after, first_searches: KeyedLocks::new() }
    }

    /// `matcher` has its landmark and address located, and no places yet.
    pub async fn try_settle(&self, matcher: &Matcher, context: &Context) -> Result<Attempt, Failure> {
        let is_placed = area(matcher).is_some() || matcher.parsed.location.is_some();
        let Some(brand) = lock_key(matcher).filter(|_| is_placed) else { return Ok(Attempt::Search(None)) };
        let look = async || self.look(matcher, context).await.map_err(|error| error.into_failure(Stage::Search));
        let mut finding = look().await?;
        let mut lock = None;
        // Only the first search for a brand in an area is waited for, and nobody waits twice.
        if matches!(finding, Finding::NothingKnown) && !matcher.parsed.asks_by_distance() {
            let key = (area(matcher).map(|area| area.adcode.as_ref().unwrap_or(&area.name).clone()), brand);
            let mut turn = Box::pin(self.first_searches.lock(key));
            lock = turn.as_mut().now_or_never();
            if lock.is_none() {
                drop(tokio::time::timeout(LONGEST_WAIT, turn).await);
            }
            // That search may also have ended between the first look and the lock.
            finding = look().await?;
        }
        Ok(match finding {
            Finding::Settled(result) => Attempt::Settled(result),
            Finding::Unsettled => Attempt::Search(None),
            Finding::NothingKnown => Attempt::Search(lock),
        })
    }

    /// A match stands only if no place that was never seen could overturn it.
    async fn look(&self, matcher: &Matcher, context: &Context) -> Result<Finding, DatabaseError> {
        let since = self.refresh_after.before(Utc::now());
        let keys = matcher.brand_keys();
        let few = self.places(matcher, &keys, since, MAX_PLACES).await?;
        if few.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Finding::NothingKnown);
        }
        let is_large = few.is_none();
        let mut known = match few {
            Some(known) => known,
            None => {
                self.places(matcher, &[name_key(&matcher.parsed.literal)], since, MAX_PLACES).await?.unwrap_or_default()
            }
        };
        let mut found = trial(matcher, known.clone());
        // A reply is known to be complete only for one city.
        let is_in_one_city = area(matcher).is_some_and(|area| area.level != Level::Province);
        let stands = |(proof, place, _): &mut Trial| match proof {
            Proof::NameAndCell => true,
            Proof::NameOrCell => !is_large && is_in_one_city && place.tracking.has_no_hidden_twin,
            Proof::Absence => false,
        };
        if let Some((.., result)) = found.take_if(stands) {
            context.note(msg!("known-settled", places = known.len()));
            return Ok(Finding::Settled(result));
        }

        let Some(area) = matcher.city.as_ref().filter(|_| is_large || found.is_some()) else {
            return Ok(Finding::Unsettled);
        };
        let coverage = Coverage { source: self.source.name(), types: self.source.types(), area, since };
        let Covered { every_place, brands } = self.known.covered(&coverage).await?;
        let chains: Vec<_> = brands.iter().map(|brand| Chain::new(brand, &matcher.options.aliases)).collect();
        let mut counted = chains.iter().flat_map(Chain::spellings).flat_map(|brand| brand_keys(brand));
        if is_large {
            let may_be_covered = every_place || counted.any(|brand| keys.iter().any(|key| key.starts_with(&brand)));
            let all = if may_be_covered { self.places(matcher, &keys, since, MAX_BRANCHES).await? } else { None };
            known = all.unwrap_or_default();
            found = trial(matcher, shortlist::shortlist(known.clone(), matcher));
        }
        let is_covered = |(_, place, _): &Trial| every_place || chains.iter().any(|chain| chain.has_branch(place));
        let Some((.., result)) = found.filter(is_covered) else { return Ok(Finding::Unsettled) };
        context.note(msg!("known-settled-by-census", places = known.len()));
        Ok(Finding::Settled(result))
    }

    /// `None` if there are more than `limit`.
    async fn places(
        &self,
        matcher: &Matcher,
        keys: &[String],
        since: DateTime<Utc>,
        limit: usize,
    ) -> Result<Option<Vec<Arc<Place>>>, DatabaseError> {
        let known = self.known.under_keys(self.source.name(), keys, area(matcher), since, limit).await?;
        // A search for a landmark also brings in places that this row's search would have left out.
        let is_wanted = |place: &Arc<Place>| self.source.is_of_type(place, self.source.types());
        Ok(known.map(|known| known.into_iter().filter(is_wanted).collect()))
    }
}

type Trial = (Proof, Arc<Place>, Box<MatchResult>);

/// The row's match among `places`, if it has one.
fn trial(matcher: &Matcher, places: Vec<Arc<Place>>) -> Option<Trial> {
    let mut trial = matcher.clone();
    trial.add(places);
    let proof = trial.proof()?;
    let result = trial.finish(Vec::new());
    Some((proof, result.verdict.shared_place()?.clone(), Box::new(result)))
}

fn area(matcher: &Matcher) -> Option<&City> {
    matcher.city.as_ref().or(matcher.preferred.as_ref())
}

/// What the rows of one brand have in common. The first of its keys may run on into the branch.
fn lock_key(matcher: &Matcher) -> Option<String> {
    let keys = matcher.brand_keys();
    let first = keys.first()?;
    if matcher.parsed.brand_words().ends_with('店') {
        // Nothing need mark where the brand ends in `海边小馆东门店`.
        return Some(first.chars().take(2).collect());
    }
    keys.iter().filter(|key| first.starts_with(*key)).min_by_key(|key| key.len()).cloned()
}
