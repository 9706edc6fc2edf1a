//! A lookup's candidates: the ranking in `lookups`, and the runners-up's facts in `candidate_places`.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::domain::place::Place;
use crate::domain::verdict::{Candidate, Verdict};
use crate::matching::names::same_business;
use crate::store::sql::{Connection, Param, or_update, params, sql};
use crate::store::{Restaurant, Result, latest_credible_time, restaurants};

/// A candidate within `lookups`. Its facts are stored once for all the lookups that saw it.
#[derive(Serialize, Deserialize)]
pub(super) struct Ranked {
    pub id: String,
    /// Its name when it was ranked, which shows whether its id has since passed to another shop.
    pub name: Option<String>,
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f64>,
}

pub(super) fn ranking(verdict: &Verdict) -> Param {
    let ranked = verdict.candidates.iter().map(|Candidate { place, score, distance }| Ranked {
        id: place.id.clone(),
        name: Some(place.name.clone()),
        score: *score,
        distance: distance.map(f64::round),
    });
    Param::json(&ranked.collect::<Vec<_>>())
}

/// The stored facts of some places.
pub(in crate::store) struct Facts {
    runners_up: HashMap<String, Place>,
    restaurants: BTreeMap<String, Restaurant>,
}

impl Facts {
    pub async fn read(connection: &mut Connection, ids: Vec<String>) -> Result<Self> {
        let among = connection.dialect().among("id", 1);
        let query = format!("SELECT CAST(facts AS TEXT) AS facts FROM candidate_places WHERE {among}");
        let mut runners_up = HashMap::new();
        for row in connection.fetch(sql(query, params![ids.clone()])).await? {
            let place: Place = row.json("facts")?;
            runners_up.insert(place.id.clone(), place);
        }
        Ok(Self { runners_up, restaurants: restaurants::by_id(connection, ids).await? })
    }

    pub fn newest(&self, id: &str) -> Option<Place> {
        [self.runners_up.get(id).cloned(), self.restaurant(id)].into_iter().flatten().max_by_key(|place| place.seen_at)
    }

    fn restaurant(&self, id: &str) -> Option<Place> {
        self.restaurants.get(id).cloned().map(Restaurant::into_place)
    }

    /// `None` for a runner-up whose id now belongs to another business.
    pub(super) fn candidate(&self, ranked: &Ranked, matched: Option<&str>) -> Option<Candidate> {
        let Ranked { id, name, score, distance } = ranked;
        let place = if matched == Some(id) {
            self.restaurant(id)?
        } else {
            let was = |name: &String| Place { name: name.clone(), ..Place::default() };
            self.newest(id)
                .filter(|now| name.as_ref().is_none_or(|name| *name == now.name || same_business(&was(name), now)))?
        };
        Some(Candidate { place: place.into(), score: *score, distance: *distance })
    }
}

/// A matched place's facts are in `restaurants`, so only the others are stored here.
pub(super) async fn upsert(connection: &mut Connection, verdicts: Vec<&Verdict>) -> Result<()> {
    let mut places: BTreeMap<&str, &Place> = BTreeMap::new();
    for verdict in verdicts {
        for Candidate { place, .. } in verdict.candidates.iter().skip(verdict.place().is_some().into()) {
            if places.get(place.id.as_str()).is_none_or(|seen| seen.seen_at < place.seen_at) {
                places.insert(&place.id, place);
            }
        }
    }
    let rows = places.into_values().map(|place| params![&place.id, Param::json(place), place.seen_at]).collect();
    // The hour is enough here, and keeps the text of the statement the same from one batch to the next.
    let future = (latest_credible_time() + chrono::TimeDelta::hours(1)).format("%Y-%m-%dT%H:00:00.000Z");
    let if_newer = format!(
        "{} WHERE excluded.seen_at > candidate_places.seen_at OR candidate_places.seen_at > '{future}'",
        or_update("(id)", "facts, seen_at")
    );
    connection.insert("candidate_places (id, facts, seen_at)", rows, &if_newer).await
}
