//! The review tables.

use chrono::{DateTime, Utc};

use super::questions::{self, PlaceQuestion};
use super::sql::{Connection, or_update, params, sql};
use super::{Result, Store};
use crate::domain::review::{DishSource, Page, ReviewPoint, ReviewSummary, StoredQuestion};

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

impl Connection {
    pub async fn put_reviews(&mut self, updates: &[ReviewUpdate]) -> Result<()> {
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
        delete_from(self, &["review_sources"], &checked).await?;
        delete_from(self, &["review_summaries", "review_points", "review_dishes"], &summarised).await?;
        let again = or_update("(place_id)", "checked_at, pages, summarised_with");
        self.insert("review_checks (place_id, checked_at, pages, summarised_with)", checks, &again).await?;
        self.insert("review_sources (place_id, position, url, title, excerpt, for_questions)", sources, "").await?;
        self.insert("review_summaries (place_id, summary, dishes, pages, model, summarised_at)", summaries, "").await?;
        self.insert("review_points (place_id, position, aspect, sentiment, quote, url)", points, "").await?;
        self.insert("review_dishes (place_id, position, dish, url)", dishes, "").await?;
        questions::upsert(self, updates.first().map_or(&[], |update| &update.asked), &asked).await
    }

    /// Deletes the pages, summaries and answers of these places, so that they are researched anew.
    pub async fn forget_reviews(&mut self, place_ids: &[String]) -> Result<()> {
        let tables = [
            "review_checks",
            "review_sources",
            "review_summaries",
            "review_points",
            "review_dishes",
            "place_questions",
        ];
        delete_from(self, &tables, place_ids).await
    }
}

async fn delete_from(connection: &mut Connection, tables: &[&str], place_ids: &[String]) -> Result<()> {
    for table in tables {
        connection.execute_among(&format!("DELETE FROM {table}"), "place_id", place_ids).await?;
    }
    Ok(())
}
