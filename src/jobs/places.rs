//! Storing what a source says of places, and what follows for the lookups that lead to them.

mod buffer;
pub mod relisting;

use std::collections::{BTreeSet, HashMap};
use std::ops::BitOrAssign;
use std::sync::Arc;

use chrono::{DateTime, Utc};

pub use self::buffer::{KnownPlaceBuffer, Sighting};
use crate::decisions::{differences, settle};
use crate::domain::answer::Answer;
use crate::domain::decision::{Author, Cause, SetAside};
use crate::domain::event::{Event, EventKind};
use crate::domain::failure::DatabaseError;
use crate::domain::lookup::{Loss, StoredLookup};
use crate::domain::period::latest_credible_time;
use crate::domain::place::Place;
use crate::domain::verdict::{DecidedBy, Status};
use crate::matching::names::split_name;
use crate::matching::transitions::{compare, has_moved};
use crate::messages::NOTICE;
use crate::store::{Connection, Subject};

type Result<T> = std::result::Result<T, DatabaseError>;

/// What a write found out about matches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    /// Some lookups have become due.
    pub any: bool,
    /// An id has passed to another shop.
    pub replaced: bool,
}

impl BitOrAssign for Losses {
    fn bitor_assign(&mut self, more: Self) {
        self.any |= more.any;
        self.replaced |= more.replaced;
    }
}

/// Stores readings of places. Those in `sightings` are also indexed, so that they can settle lookups.
pub async fn record(
    transaction: &mut Connection,
    run_id: Option<u64>,
    sightings: &[Arc<Sighting>],
    readings: &[Place],
) -> Result<Losses> {
    let readings: Vec<&Place> = sightings.iter().map(|sighting| &*sighting.place).chain(readings).collect();
    let ids: BTreeSet<_> = readings.iter().map(|place| place.id.clone()).collect();
    let mut stored = transaction.places(&Vec::from_iter(ids)).await?;
    let is_amaps = |place: &Place| place.source() == "amap";
    if readings.iter().any(|it| is_amaps(it))
        && !stored.values().any(is_amaps)
        && !transaction.has_amaps_places().await?
    {
        tracing::warn!(target: NOTICE, "{}", msg!("amap-terms"));
    }
    let (mut touched, mut events, mut changes, mut replaced) =
        (BTreeSet::new(), Vec::<Event>::new(), Vec::new(), Vec::new());
    let mut altered = Vec::new();
    for reading in readings {
        let mut place = reading.clone();
        if let Some(old) = stored.get(&reading.id) {
            let rivals = rivals_if_moved(transaction, old, reading).await?;
            let Some(update) = compare(old, reading, &rivals, latest_credible_time()) else { continue };
            replaced.extend(update.is_replaced.then(|| replacement(&old.name, reading)));
            events.extend(update.events);
            changes.extend(update.changes);
            place = update.place;
            altered.extend(differences::is_affected(old, &place).then(|| place.id.clone()));
        }
        touched.insert(&reading.id);
        stored.insert(reading.id.clone(), place);
    }
    transaction.put_places(&touched.into_iter().map(|id| &stored[id]).collect::<Vec<_>>()).await?;
    transaction.index_places(sightings.iter().map(Sighting::index_entry).collect()).await?;
    transaction.add_fact_changes(&changes).await?;
    let eventful: Vec<_> = events.iter().map(|event| stored[&event.place_id].clone()).collect();
    let followed = transaction.followed_places(&eventful).await?;
    events.retain(|event| followed.contains(&event.place_id));
    transaction.add_events(run_id, &events).await?;
    let showing = transaction.rows_showing(&altered).await?;
    differences::update(transaction, &showing).await?;

    let mut losses = Losses::default();
    for loss in &replaced {
        losses.replaced |= end_matches(transaction, loss).await?;
    }
    // Without a branch name, a shop that moved cannot be told from a namesake that got its id. A new search can tell.
    for moved in events.iter().filter(|event| event.kind == EventKind::Moved && split_name(&event.name).1.is_none()) {
        let ids = transaction.lookups_relying_on(&moved.place_id).await?;
        losses.replaced |= change_lookups(transaction, &ids, |lookup| lookup.state.search_again = true).await?;
    }
    Ok(Losses { any: losses.replaced, ..losses })
}

/// What [`compare`] needs to tell a move from a namesake. Most places have not moved, and cost no query.
pub async fn rivals_if_moved(transaction: &mut Connection, old: &Place, new: &Place) -> Result<Vec<String>> {
    if has_moved(old, new) == Some(true) { transaction.rival_names(new).await } else { Ok(Vec::new()) }
}

/// Notes ids that the source no longer returns. The lookups of one that was missing already are searched again.
pub async fn record_missing(transaction: &mut Connection, run_id: u64, place_ids: &[String]) -> Result<Losses> {
    let mut places: Vec<_> = transaction.places(place_ids).await?.into_values().collect();
    places.sort_by(|one, other| one.id.cmp(&other.id));
    let (now, mut events, mut losses) = (Utc::now(), Vec::new(), Losses::default());
    for place in &mut places {
        if let Some(loss) = absence(place) {
            // They stay matched until that search.
            let ids = transaction.lookups_relying_on(&place.id).await?;
            losses.any |= change_lookups(transaction, &ids, |lookup| remember(lookup, &loss)).await?;
        } else if place.tracking.is_restaurant {
            events.push(Event::new(EventKind::Missing, &place.id, &place.name, now));
        }
        place.tracking.missing_since.get_or_insert(now);
        place.tracking.checked_at = Some(now);
    }
    transaction.put_places(&places.iter().collect::<Vec<_>>()).await?;
    transaction.add_events(Some(run_id), &events).await?;
    Ok(losses)
}

/// The loss of a place that its source no longer has.
pub fn absence(place: &Place) -> Option<Loss> {
    let reason = msg!("reason-place-missing", name = place.name, date = date(place.tracking.missing_since?));
    Some(Loss { place_id: place.id.clone(), reason, found_at: Utc::now() })
}

/// The loss of the shop called `old_name`, whose id is now that of `new`.
pub fn replacement(old_name: &str, new: &Place) -> Loss {
    let reason = msg!("reason-place-replaced", old = old_name, new = new.name, date = date(new.seen_at));
    Loss { place_id: new.id.clone(), reason, found_at: new.seen_at }
}

fn date(time: DateTime<Utc>) -> String {
    time.format("%Y-%m-%d").to_string()
}

/// The id was reused: unmatch its lookups, set decisions aside, delete reviews. Says whether any lookup led to it.
async fn end_matches(transaction: &mut Connection, loss: &Loss) -> Result<bool> {
    let place_id = &loss.place_id;
    let matched = transaction.lookups_relying_on(place_id).await?;
    change_lookups(transaction, &matched, |lookup| unmatch(lookup, loss)).await?;
    let mut decisions = transaction.decisions_for_place(place_id).await?;
    decisions.retain(|decision| decision.set_aside.as_ref().is_none_or(|it| it.cause != Cause::Replaced));
    for decision in &mut decisions {
        decision.set_aside = Some(SetAside::new(Cause::Replaced, &loss.reason, loss.found_at));
    }
    transaction.put_decisions(&decisions).await?;
    let keys: Vec<_> = decisions.iter().map(|decision| decision.row_key.clone()).collect();
    settle::rows(transaction, &keys, &Author::RUN).await?;
    settle::borrowers(transaction, &decisions, &Author::RUN).await?;
    // Their rows are searched for again, to have candidates to choose from.
    let rows = transaction.rows_without_cells(&keys).await?;
    let asked: Vec<_> = rows.iter().filter_map(|stored| stored.row.lookup_id().map(str::to_owned)).collect();
    let search_again = |lookup: &mut StoredLookup| {
        lookup.state.search_again = true;
        lookup.state.facts_from = Some(loss.found_at);
    };
    change_lookups(transaction, &asked, search_again).await?;
    transaction.forget_reviews(std::slice::from_ref(place_id)).await?;
    let subjects = [Subject::Refresh { place_id: place_id.clone() }, Subject::Reviews { place_id: place_id.clone() }];
    transaction.resolve_failures(&subjects).await?;
    Ok(!(matched.is_empty() && keys.is_empty()))
}

/// Says whether there were any.
async fn change_lookups(
    transaction: &mut Connection,
    ids: &[String],
    change: impl Fn(&mut StoredLookup),
) -> Result<bool> {
    let mut lookups: HashMap<_, _> = transaction.lookups(ids).await?;
    lookups.values_mut().for_each(change);
    transaction.put_lookups(lookups.values().collect()).await?;
    settle::lookups(transaction, ids).await?;
    Ok(!lookups.is_empty())
}

fn remember(lookup: &mut StoredLookup, loss: &Loss) {
    lookup.loss = Some(loss.clone());
    lookup.state.search_again = true;
}

/// Ends a match at once, so that no row shows the new shop even if the run stops here.
pub fn unmatch(lookup: &mut StoredLookup, loss: &Loss) {
    remember(lookup, loss);
    let open = Answer { status: Status::Ambiguous, decided_by: Some(DecidedBy::Rules), ..Answer::default() };
    lookup.outcome = open.because(loss.reason.clone());
    lookup.ranking.clear();
    lookup.state.by_model = false;
}
