//! What the report's script works on. Records are arrays, since names would double the page; `page.js` names them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use serde::{Serialize, Serializer};
use serde_json::json;

use super::short_name;
use crate::domain::review::ReviewPoint;
use crate::domain::verdict::DecidedBy;
use crate::output::links::{amap_link, web_link};
use crate::output::review::{Selection, whereabouts};
use crate::store::{Input, Restaurant, ResultRow, ReviewEvidence, StatusCounts, Store};

#[derive(Default, Serialize)]
pub struct Data {
    #[serde(skip)]
    pub counts: StatusCounts,
    restaurants: Vec<Listed>,
    doubts: Vec<Doubt>,
    /// Positions in `restaurants`, by place id.
    #[serde(skip)]
    positions: HashMap<String, usize>,
    #[serde(skip)]
    doubted: HashSet<String>,
}

/// A restaurant, and the rows that it answers.
struct Listed {
    restaurant: Restaurant,
    rows: Vec<Asked>,
    is_guess: bool,
    summary: Option<String>,
    evidence: ReviewEvidence,
}

/// A row's line (with its list, among several) and its keyword.
#[derive(Serialize)]
struct Asked(String, String);

/// A row, its address, its status, the reason, and each candidate's name, whereabouts and link.
#[derive(Serialize)]
struct Doubt(Asked, Option<String>, String, String, Vec<(String, String, Option<String>)>);

impl Data {
    pub async fn gather(store: &Store, inputs: &[Input]) -> anyhow::Result<Self> {
        let mut data = Self::default();
        for input in inputs {
            let list = if inputs.len() > 1 { format!("{}:", short_name(&input.name)) } else { String::new() };
            let asked = |row: &ResultRow| Asked(format!("{list}{}", row.line), row.keyword.clone().unwrap_or_default());
            let mut pages = store.results(input);
            while let Some(page) = pages.next().await? {
                data.add_doubts(store, &page, asked).await?;
                data.add_restaurants(store, page, asked).await?;
            }
        }
        Ok(data)
    }

    async fn add_doubts(
        &mut self,
        store: &Store,
        page: &[ResultRow],
        asked: impl Fn(&ResultRow) -> Asked,
    ) -> anyhow::Result<()> {
        let doubtful = page.iter().filter(|row| Selection::Doubts.takes(row));
        let with_ids = doubtful.filter_map(|row| Some((row.lookup_id.clone()?, row)));
        let rows: Vec<_> = with_ids.filter(|(id, _)| self.doubted.insert(id.clone())).collect();
        let answers = store.answers(rows.iter().map(|(id, _)| id.clone()).collect()).await?;
        let answers: HashMap<_, _> = answers.iter().map(|answer| (&answer.lookup_id, answer)).collect();
        for (id, row) in &rows {
            let Some(answer) = answers.get(id) else { continue };
            let shown = answer.candidates.iter().map(|candidate| {
                let place = &candidate.place;
                (place.name.clone(), whereabouts(candidate), amap_link(&place.id, &place.name, place.location))
            });
            let status = if row.decided_by == Some(DecidedBy::Guess) { "guess".into() } else { row.status.to_string() };
            self.doubts.push(Doubt(
                asked(row),
                answer.query.address.clone(),
                status,
                answer.reason.to_string(),
                shown.collect(),
            ));
        }
        Ok(())
    }

    async fn add_restaurants(
        &mut self,
        store: &Store,
        page: Vec<ResultRow>,
        asked: impl Fn(&ResultRow) -> Asked,
    ) -> anyhow::Result<()> {
        let ids = page.iter().filter_map(|row| Some(row.restaurant.as_ref()?.id.clone()));
        let mut evidence = store.review_evidence(ids.collect()).await?;
        for row in page {
            self.counts.add(row.status, 1);
            let (asked, is_guess) = (asked(&row), row.decided_by == Some(DecidedBy::Guess));
            let Some(restaurant) = row.restaurant else { continue };
            match self.positions.entry(restaurant.id.clone()) {
                Entry::Occupied(position) => {
                    let listed = &mut self.restaurants[*position.get()];
                    listed.rows.push(asked);
                    listed.is_guess &= is_guess;
                }
                Entry::Vacant(position) => {
                    position.insert(self.restaurants.len());
                    let (summary, evidence) = (row.review_summary, evidence.remove(&restaurant.id).unwrap_or_default());
                    self.restaurants.push(Listed { restaurant, rows: vec![asked], is_guess, summary, evidence });
                }
            }
        }
        Ok(())
    }

    pub fn restaurant_count(&self) -> u64 {
        self.restaurants.len() as u64
    }

    /// Without a `<`, nothing can end the script element that holds it, or open a comment there.
    pub fn to_inert_json(&self) -> serde_json::Result<String> {
        Ok(serde_json::to_string(self)?.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026"))
    }
}

impl Serialize for Listed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { restaurant: place, rows, is_guess, summary, evidence } = self;
        let marks = [
            Some(place.business_status.as_str()).filter(|status| *status != "open"),
            place.missing_since.map(|_| "missing"),
            is_guess.then_some("guess"),
        ];
        let point =
            |ReviewPoint { aspect, sentiment, quote, url }: &_| json!([aspect, sentiment, quote, web_link(url)]);
        let cuisine = place.cuisine.as_deref().or_else(|| place.category.as_deref()?.rsplit(';').next());
        json!([
            place.name,
            amap_link(&place.id, &place.name, place.location()),
            place.address,
            place.city,
            place.district,
            place.business_area,
            cuisine,
            place.dishes,
            place.rating,
            place.price,
            place.opening_hours,
            place.phone,
            place.lng,
            place.lat,
            marks.into_iter().flatten().collect::<Vec<_>>(),
            rows,
            summary,
            evidence.points.iter().map(point).collect::<Vec<_>>(),
            evidence.sources.iter().map(|(title, url)| (title, web_link(url))).collect::<Vec<_>>(),
        ])
        .serialize(serializer)
    }
}
