//! What results need beside their rows: the user's questions, a census's counts and centres, and whom to credit.

use std::collections::HashSet;

use serde::Serialize;

use super::ShownPlace;
use crate::domain::coordinates::Datum;
use crate::store::{Store, Tally};

const ALL: usize = u32::MAX as usize;

#[derive(Debug, Default, Serialize)]
pub struct Overview {
    is_census: bool,
    /// Amap's terms ask that it be named wherever its places are shown.
    is_from_amap: bool,
    questions: Vec<Question>,
    /// The user's shops that a census was taken around.
    centres: Vec<Centre>,
    /// The largest first.
    brands: Vec<Tally>,
    districts: Vec<Tally>,
}

#[derive(Debug, Serialize)]
struct Question {
    name: String,
    ask: String,
    kind: String,
}

#[derive(Debug, Serialize)]
struct Centre {
    line: Option<u64>,
    #[serde(flatten)]
    place: ShownPlace,
}

impl Overview {
    /// Of one list or census, or of all lists. `datum` is the map's.
    pub async fn gather(store: &Store, name: Option<&str>, datum: Datum) -> anyhow::Result<Self> {
        let census = if let Some(name) = name { store.census(name).await? } else { None };
        let Some(census) = census else {
            let mut lists = store.inputs().await?.into_iter().filter(|list| name.is_none_or(|name| name == list.name));
            let questions = store.questions(name).await?.into_iter();
            return Ok(Self {
                is_from_amap: lists.any(|list| list.source == "amap"),
                questions: questions.map(|it| Question { name: it.name, ask: it.ask, kind: it.kind }).collect(),
                ..Self::default()
            });
        };
        let (mut centres, mut seen) = (Vec::new(), HashSet::new());
        if let Some(list) = &census.scope.around {
            for row in store.centres(&census.name, list).await? {
                let place = row.place.filter(|place| seen.insert(place.id.clone()));
                centres.extend(place.map(|place| Centre { line: row.line, place: ShownPlace::new(&place, datum) }));
            }
            // The list may have changed since the census.
            let mut others = store.centre_ids(&census.name).await?;
            others.retain(|id| !seen.contains(id));
            let places = store.reader().await?.places(&others).await?;
            centres.extend(places.values().map(|place| Centre { line: None, place: ShownPlace::new(place, datum) }));
        }
        let mut brands = store.census_tallies(&census, "brand", None, false, ALL).await?;
        brands.retain(|brand| !brand.name.is_empty());
        Ok(Self {
            is_census: true,
            is_from_amap: census.scope.source == "amap",
            questions: Vec::new(),
            centres,
            brands,
            districts: store.census_tallies(&census, "district", None, true, ALL).await?,
        })
    }
}
