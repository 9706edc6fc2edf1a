//! The review tables.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::questions::{self, PlaceQuestion};
use super::sql::{Connection, Dialect, Param, or_update, params, sql};
use super::{KnownPlaceBuffer, Result, Store};
use crate::domain::place::Place;
use crate::domain::region::Gazetteer;
use crate::domain::review::{DishSource, Page, ResearchDue, ReviewPoint, ReviewSummary, StoredQuestion};
use crate::matching::names::brand_keys;
use crate::sources::known::KnownPlaces;

/// What is known of a restaurant's reviews. No pages means that none were found.
#[derive(Clone, Debug, Default)]
pub struct StoredReviews {
    pub checked_at: DateTime<Utc>,
    pub pages: Vec<Page>,
    /// The model, language and prompt that have read these pages, whether or not a summary came of it.
    pub summarised_with: Option<String>,
    pub summary: Option<ReviewSummary>,
    /// Further pages, which only the questions read.
    pub question_pages: Vec<Page>,
    pub questions: Vec<PlaceQuestion>,
}

/// A restaurant's research on its way in.
#[derive(Clone, Debug)]
pub struct ReviewUpdate {
    pub place_id: String,
    pub reviews: StoredReviews,
    /// If not, a stored summary stays as it is.
    pub has_new_summary: bool,
    /// The run's questions.
    pub asked: Vec<StoredQuestion>,
}

impl Store {
    /// Places that may be other branches of `place`: the known ones of its brand and city, and its lookups' candidates.
    pub async fn places_like(&self, place: &Place) -> Result<Vec<Place>> {
        let mut places = Vec::new();
        let keys = brand_keys(&place.name);
        if !keys.is_empty() {
            let city = place.city.as_deref().and_then(|city| Gazetteer::major().find(city));
            let known =
                KnownPlaceBuffer::new(self.clone()).of_brands(&keys, city.as_ref(), DateTime::UNIX_EPOCH).await?;
            places.extend(known.into_iter().filter(|other| other.city == place.city).map(Arc::unwrap_or_clone));
        }
        // The places of a local file are not among the known ones.
        let lookups = self
            .fetch(sql("SELECT id FROM lookups WHERE place_id = $1 ORDER BY id LIMIT 20", params![&place.id]))
            .await?;
        let answers = self.answers(lookups.iter().map(|row| row.get("id")).collect::<Result<_>>()?).await?;
        places.extend(
            answers
                .into_iter()
                .flat_map(|answer| answer.candidates)
                .map(|candidate| Arc::unwrap_or_clone(candidate.place)),
        );
        Ok(places)
    }

    /// How many of these places have pages that need no new search.
    pub async fn count_fresh_pages(&self, place_ids: Vec<String>, stale_before: DateTime<Utc>) -> Result<u64> {
        let among = self.dialect().among("c.place_id", 1);
        let query = format!(
            "SELECT COUNT(*) AS n FROM review_checks c WHERE {among} AND c.checked_at >= $2
             AND NOT EXISTS (SELECT 1 FROM place_questions q WHERE q.place_id = c.place_id AND q.needs_search)"
        );
        self.count(sql(query, params![place_ids, stale_before])).await
    }

    /// `None` when they were never searched for.
    pub async fn reviews(&self, place_id: &str) -> Result<Option<StoredReviews>> {
        let mut connection = self.reader().await?;
        let all = |table: &str, order: &str| {
            sql(format!("SELECT * FROM {table} WHERE place_id = $1 {order}"), params![place_id])
        };
        let Some(check) = connection.fetch(all("review_checks", "")).await?.pop() else { return Ok(None) };
        let (mut pages, mut question_pages) = (Vec::new(), Vec::new());
        for row in connection.fetch(all("review_sources", "ORDER BY position")).await? {
            let page = Page { url: row.get("url")?, title: row.get("title")?, excerpt: row.get("excerpt")? };
            if row.get("for_questions")? { &mut question_pages } else { &mut pages }.push(page);
        }
        let mut dish_sources = Vec::new();
        for row in connection.fetch(all("review_dishes", "ORDER BY position")).await? {
            dish_sources.push(DishSource { dish: row.get("dish")?, url: row.get("url")? });
        }
        let mut points = Vec::new();
        for row in connection.fetch(all("review_points", "ORDER BY position")).await? {
            let (aspect, sentiment) = (row.get("aspect")?, row.get("sentiment")?);
            points.push(ReviewPoint { aspect, sentiment, quote: row.get("quote")?, url: row.get("url")? });
        }
        let summary = match connection.fetch(all("review_summaries", "")).await?.pop() {
            Some(row) => Some(ReviewSummary {
                summary: row.get("summary")?,
                dishes: row
                    .get::<Option<String>>("dishes")?
                    .iter()
                    .flat_map(|all| all.split(','))
                    .map(Into::into)
                    .collect(),
                points,
                pages: row.number("pages")? as usize,
                model: row.get("model")?,
                dish_sources,
            }),
            None => None,
        };
        let (checked_at, summarised_with) = (check.get("checked_at")?, check.get("summarised_with")?);
        let questions = connection.fetch(all("place_questions", "")).await?;
        let questions = questions.iter().map(PlaceQuestion::read).collect::<Result<_>>()?;
        Ok(Some(StoredReviews { checked_at, pages, summarised_with, summary, question_pages, questions }))
    }
}

pub(super) async fn upsert(connection: &mut Connection, updates: &[ReviewUpdate]) -> Result<()> {
    let [mut checked, mut summarised] = [Vec::new(), Vec::new()];
    let (mut checks, mut sources, mut asked) = (Vec::new(), Vec::new(), Vec::new());
    let (mut summaries, mut points, mut dishes) = (Vec::new(), Vec::new(), Vec::new());
    for ReviewUpdate { place_id, reviews, has_new_summary, .. } in updates {
        checked.push(place_id.clone());
        checks.push(params![place_id, reviews.checked_at, reviews.pages.len(), &reviews.summarised_with]);
        for (position, page) in (1_usize..).zip(reviews.pages.iter().chain(&reviews.question_pages)) {
            let for_questions = position > reviews.pages.len();
            sources.push(params![place_id, position, &page.url, &page.title, &page.excerpt, for_questions]);
        }
        asked.extend(reviews.questions.iter().map(|question| (place_id.as_str(), question)));
        let Some(summary) = reviews.summary.as_ref().filter(|_| *has_new_summary) else { continue };
        summarised.push(place_id.clone());
        let joined = (!summary.dishes.is_empty()).then(|| summary.dishes.join(","));
        summaries.push(params![place_id, &summary.summary, &joined, summary.pages, &summary.model, Utc::now()]);
        for (position, point) in (1_u64..).zip(&summary.points) {
            points.push(params![place_id, position, &point.aspect, &point.sentiment, &point.quote, &point.url]);
        }
        for (position, source) in (1_u64..).zip(&summary.dish_sources) {
            dishes.push(params![place_id, position, &source.dish, &source.url]);
        }
    }
    delete_from(connection, &["review_sources"], &checked).await?;
    delete_from(connection, &["review_summaries", "review_points", "review_dishes"], &summarised).await?;
    let again = or_update("(place_id)", "checked_at, pages, summarised_with");
    connection.insert("review_checks (place_id, checked_at, pages, summarised_with)", checks, &again).await?;
    connection.insert("review_sources (place_id, position, url, title, excerpt, for_questions)", sources, "").await?;
    connection
        .insert("review_summaries (place_id, summary, dishes, pages, model, summarised_at)", summaries, "")
        .await?;
    connection.insert("review_points (place_id, position, aspect, sentiment, quote, url)", points, "").await?;
    connection.insert("review_dishes (place_id, position, dish, url)", dishes, "").await?;
    questions::upsert(connection, updates.first().map_or(&[], |update| &update.asked), &asked).await
}

/// Deletes the pages, summaries and answers of these places, so that they are researched anew.
pub(super) async fn forget(connection: &mut Connection, place_ids: &[String]) -> Result<()> {
    let tables =
        ["review_checks", "review_sources", "review_summaries", "review_points", "review_dishes", "place_questions"];
    delete_from(connection, &tables, place_ids).await
}

async fn delete_from(connection: &mut Connection, tables: &[&str], place_ids: &[String]) -> Result<()> {
    for table in tables.iter().filter(|_| !place_ids.is_empty()) {
        let delete = format!("DELETE FROM {table} WHERE {}", connection.dialect().among("place_id", 1));
        connection.execute(sql(delete, params![place_ids.to_vec()])).await?;
    }
    Ok(())
}

/// The SQL condition that the restaurant `r`, with its `review_checks` row `c`, is due. Its placeholders start at `first`.
///
/// A check later than `latest` was made by a clock that was ahead.
pub(super) fn due_condition(
    due: &ResearchDue,
    latest: DateTime<Utc>,
    dialect: Dialect,
    first: usize,
) -> (String, [Param; 4]) {
    let (second, third, digests) = (first + 1, first + 2, dialect.list_as_table(first + 3));
    let condition = format!(
        "(c.checked_at IS NULL OR c.checked_at < ${first} OR c.checked_at > ${second}
          OR c.pages > 0 AND COALESCE(c.summarised_with, '') <> ${third}
          OR EXISTS (SELECT 1 FROM {digests} WHERE value NOT IN (
              SELECT q.asked_with FROM place_questions q
              WHERE q.place_id = r.id AND q.asked_with IS NOT NULL AND NOT q.needs_search
          )))"
    );
    (condition, params![due.stale_before, latest, &due.edition, due.question_digests.clone()])
}
