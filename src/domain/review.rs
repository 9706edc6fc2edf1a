//! What the web says about a restaurant.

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
}
