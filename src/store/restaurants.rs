//! The `restaurants` table, with the events, changes and opening intervals that follow from it.

mod loss;
mod transitions;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, SubsecRound, Utc};
use serde::Serialize;

pub(super) use self::loss::Loss;
pub(super) use self::transitions::{is_replaced, may_be_namesake};
use super::facts::{FACTS, PlaceFacts};
use super::sql::{Connection, Param, Row, or_update, params, sql};
use super::{Result, Store, Subject, events, failures, latest_credible_time, reviews};
use crate::domain::event::{Event, EventKind};
use crate::domain::hours::weekly_intervals;
use crate::domain::place::Place;
use crate::matching::names::split_name;

/// A row of `restaurants`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Restaurant {
    pub id: String,
    #[serde(flatten)]
    pub facts: PlaceFacts,
    pub checked_at: DateTime<Utc>,
    pub missing_since: Option<DateTime<Utc>>,
}

impl Restaurant {
    /// The source's latest facts laid over the stored row. A field that the reply lacks keeps its value.
    fn updated(old: Option<&Self>, place: &Place) -> Self {
        let mut new = place.clone();
        if let Some(old) = old.map(|old| &old.facts) {
            macro_rules! keep {
                ($($field:ident)*) => { $(new.$field = new.$field.or_else(|| old.$field.clone());)* };
            }
            keep!(address city district business_area category cuisine dishes rating price opening_hours phone alias
                typecode adcode);
            new.location = new.location.or_else(|| old.location());
        }
        Self {
            id: place.id.clone(),
            facts: new.into(),
            checked_at: place.seen_at.trunc_subsecs(3),
            missing_since: None,
        }
    }

    pub fn into_place(self) -> Place {
        self.facts.into_place(self.id, self.checked_at)
    }

    /// The fields whose changes are recorded, as text.
    fn tracked(&self) -> [(&'static str, Option<String>); 15] {
        let facts = &self.facts;
        let number = |value: Option<f64>| value.map(|number| number.to_string());
        [
            ("name", Some(facts.name.clone())),
            ("address", facts.address.clone()),
            ("city", facts.city.clone()),
            ("district", facts.district.clone()),
            ("business_area", facts.business_area.clone()),
            ("category", facts.category.clone()),
            ("cuisine", facts.cuisine.clone()),
            ("dishes", facts.dishes.clone()),
            ("lng", number(facts.lng)),
            ("lat", number(facts.lat)),
            ("rating", number(facts.rating)),
            ("price", number(facts.price)),
            ("opening_hours", facts.opening_hours.clone()),
            ("phone", facts.phone.clone()),
            ("business_status", Some(facts.business_status.clone())),
        ]
    }

    fn params(&self) -> [Param; 23] {
        self.facts.clone().into_row(params![self.checked_at, self.missing_since, &self.id])
    }

    /// Reads the columns of `restaurants`, with the id in the column `id_column`.
    pub(super) fn read(row: &Row, id_column: &str) -> Result<Self> {
        let (checked_at, missing_since) = (row.get("checked_at")?, row.get("missing_since")?);
        Ok(Self { id: row.get(id_column)?, facts: PlaceFacts::read(row)?, checked_at, missing_since })
    }
}

impl Store {
    pub async fn restaurant(&self, place_id: &str) -> Result<Option<Restaurant>> {
        Ok(by_id(&mut self.reader().await?, vec![place_id.to_owned()]).await?.into_values().next())
    }
}

pub(super) async fn by_id(connection: &mut Connection, ids: Vec<String>) -> Result<BTreeMap<String, Restaurant>> {
    let query = format!(
        "SELECT id, {FACTS}, checked_at, missing_since FROM restaurants WHERE {}",
        connection.dialect().among("id", 1)
    );
    let rows = connection.fetch(sql(query, params![ids])).await?;
    rows.iter().map(|row| Restaurant::read(row, "id").map(|found| (found.id.clone(), found))).collect()
}

/// Stores what is newer than the stored row, and records what that changes. Returns how many ids have passed, or may
/// have passed, to another shop.
pub(super) async fn upsert(connection: &mut Connection, run_id: Option<u64>, places: &[Place]) -> Result<u64> {
    if places.is_empty() {
        return Ok(0);
    }
    let mut known = by_id(connection, places.iter().map(|place| place.id.clone()).collect()).await?;
    let (mut touched, mut updated) = (BTreeSet::new(), Vec::new());
    let (mut changes, mut events, mut losses) = (Vec::new(), Vec::new(), Vec::new());
    let future = latest_credible_time();
    for place in places {
        let old = known.get(&place.id);
        let mut new = Restaurant::updated(old, place);
        if let Some(old) = old {
            if new.checked_at <= old.checked_at && old.checked_at <= future {
                continue;
            }
            let before = old.clone().into_place();
            if is_replaced(&before, place) || may_be_namesake(connection, &before, place).await? {
                new = Restaurant::updated(None, place);
                events.push(transitions::replacement(&before, place));
                losses.push(Loss::replaced(&old.facts.name, &new));
            } else {
                events.extend(
                    old.missing_since
                        .map(|_| Event::new(EventKind::Returned, &new.id, &new.facts.name, new.checked_at)),
                );
                events.extend(transitions::events(&before, place));
                let fields = old.tracked().into_iter().zip(new.tracked()).filter(|(old, new)| old != new);
                changes.extend(
                    fields.map(|((field, from), (_, to))| params![&place.id, field, &from, &to, new.checked_at]),
                );
            }
            updated.push(place.id.clone());
        }
        touched.insert(&place.id);
        known.insert(place.id.clone(), new);
    }

    let touched: Vec<&Restaurant> = touched.into_iter().filter_map(|id| known.get(id)).collect();
    let rows = touched.iter().copied().map(Restaurant::params).collect();
    let columns = format!("{FACTS}, checked_at, missing_since");
    connection.insert(&format!("restaurants ({columns}, id)"), rows, &or_update("(id)", &columns)).await?;
    connection.insert("restaurant_changes (place_id, field, old_value, new_value, changed_at)", changes, "").await?;
    events::record(connection, run_id, &events).await?;
    write_opening_intervals(connection, &touched, updated).await?;
    let reused = end_matches(connection, losses).await?;
    Ok(reused + search_again_after_moves(connection, &events).await?)
}

/// Nothing that hung on these ids passes to their new shops.
async fn end_matches(connection: &mut Connection, losses: Vec<Loss>) -> Result<u64> {
    let (mut ids, mut subjects) = (Vec::new(), Vec::new());
    for loss in losses {
        loss.unmatch(connection, None).await?;
        loss.set_decisions_aside(connection).await?;
        let place_id = loss.place_id;
        ids.push(place_id.clone());
        subjects.extend([Subject::Refresh { place_id: place_id.clone() }, Subject::Reviews { place_id }]);
    }
    if !ids.is_empty() {
        reviews::forget(connection, &ids).await?;
        failures::resolve(connection, &subjects).await?;
    }
    Ok(ids.len() as u64)
}

/// Without a branch name, a shop that moved cannot be told from a namesake that got its id. A new search can tell.
async fn search_again_after_moves(connection: &mut Connection, events: &[Event]) -> Result<u64> {
    let moves = events.iter().filter(|event| event.kind == EventKind::Moved && split_name(&event.name).1.is_none());
    let ids: Vec<_> = moves.map(|event| event.place_id.clone()).collect();
    if ids.is_empty() {
        return Ok(0);
    }
    let update = format!("UPDATE lookups SET search_again = TRUE WHERE {}", connection.dialect().among("place_id", 1));
    connection.execute(sql(update, params![ids])).await
}

/// Even unchanged hours are read again, so that a better parser reaches old rows.
async fn write_opening_intervals(
    connection: &mut Connection,
    restaurants: &[&Restaurant],
    outdated: Vec<String>,
) -> Result<()> {
    if !outdated.is_empty() {
        let delete = format!("DELETE FROM opening_intervals WHERE {}", connection.dialect().among("place_id", 1));
        connection.execute(sql(delete, params![outdated])).await?;
    }
    let mut intervals = Vec::new();
    for Restaurant { id, facts, .. } in restaurants {
        for span in facts.opening_hours.as_deref().map(weekly_intervals).unwrap_or_default() {
            intervals.push(params![id, u64::from(span.weekday), &span.opens, &span.closes]);
        }
    }
    connection.insert("opening_intervals (place_id, weekday, opens, closes)", intervals, "ON CONFLICT DO NOTHING").await
}

/// Notes ids that the source no longer returns. The lookups of one that was missing already are searched again.
/// Returns how many those are.
pub(super) async fn mark_missing(connection: &mut Connection, run_id: u64, place_ids: &[String]) -> Result<u64> {
    if place_ids.is_empty() {
        return Ok(0);
    }
    let (now, mut events, mut due) = (Utc::now(), Vec::new(), 0);
    for restaurant in by_id(connection, place_ids.to_vec()).await?.values() {
        match restaurant.missing_since {
            Some(since) => due += Loss::missing(restaurant, since).search_again(connection).await?,
            None => events.push(Event::new(EventKind::Missing, &restaurant.id, &restaurant.facts.name, now)),
        }
    }
    events::record(connection, Some(run_id), &events).await?;
    let among = connection.dialect().among("id", 1);
    let mark =
        format!("UPDATE restaurants SET missing_since = COALESCE(missing_since, $2), checked_at = $2 WHERE {among}");
    connection.execute(sql(mark, params![place_ids.to_vec(), now])).await?;
    Ok(due)
}
