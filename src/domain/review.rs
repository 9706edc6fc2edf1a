//! What the web says about a restaurant.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// A search result, cleaned: no markup, no mobile numbers, an `http(s)` URL.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    pub url: String,
    pub title: String,
    /// The whole text that the model sees.
    pub excerpt: String,
}

/// A quote that was found in the page it cites.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ReviewPoint {
    /// `taste`, `service`, `environment`, `value`, `waiting` or `location`.
    pub aspect: String,
    /// `positive`, `neutral` or `negative`.
    pub sentiment: String,
    pub quote: String,
    pub url: String,
}

/// A model's summary, with only the points and dishes that checked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ReviewSummary {
    /// The model's prose.
    pub summary: String,
    pub dishes: Vec<String>,
    pub points: Vec<ReviewPoint>,
    /// How many pages it rests on.
    pub pages: usize,
    pub model: String,
    pub dish_sources: Vec<DishSource>,
}

/// A dish, and the first page that names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DishSource {
    pub dish: String,
    pub url: String,
}

/// A question that the database has been asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StoredQuestion {
    pub name: String,
    pub ask: String,
    /// `yes_no`, `number` or `text`.
    #[serde(rename = "type")]
    pub kind: String,
}

/// What the pages say to one question, named like a row of `place_answers`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PlaceAnswer {
    /// The question's name.
    pub question: String,
    /// `yes`, `no`, a number or words; `mixed` where pages disagree.
    pub value: String,
    pub quote: String,
    pub url: String,
    /// The other side, where pages disagree.
    pub other_quote: Option<String>,
    pub other_url: Option<String>,
}

/// What makes a restaurant due for research.
#[derive(Clone, Debug)]
pub struct ResearchDue {
    /// Older pages are searched for again.
    pub stale_before: DateTime<Utc>,
    /// Identifies the summariser, if a summary is wanted.
    pub edition: Option<String>,
    /// Each identifies a question and the model that is to answer it.
    pub question_digests: Vec<String>,
}

impl ResearchDue {
    /// Whether pages that were searched for at this time need no new search.
    pub fn is_fresh(&self, checked_at: DateTime<Utc>) -> bool {
        (self.stale_before..=super::period::latest_credible_time()).contains(&checked_at)
    }
}

/// The value of an answer on which the pages disagree.
pub const MIXED: &str = "mixed";
