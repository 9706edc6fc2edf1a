//! The requests that a model made of its tools, and what they found.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::lines::shown_id;
use crate::domain::failure::{Consequence, Failure};
use crate::domain::place::{Place, Spot};
use crate::domain::privacy::safe_error;

// The doc comments on these fields become the descriptions in the schemas, and every request pays for them.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub(super) struct PlainSearchArguments {
    /// Name or dish, best in Chinese
    pub query: String,
    pub city: Option<String>,
    /// Landmark or address
    pub near: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub(super) struct SearchArguments {
    #[serde(flatten)]
    pub plain: PlainSearchArguments,
    /// Yuan a person
    pub max_price: Option<f64>,
    /// Out of 5
    pub min_rating: Option<f64>,
    /// Such as Fri 22:00
    pub open_at: Option<String>,
    /// rating, price or distance
    pub sort: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub(super) struct LocateArguments {
    pub name: String,
    pub city: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub(super) struct WebArguments {
    pub query: String,
}

/// A call with valid, tidied arguments. Equal requests have equal results.
#[derive(Clone, PartialEq)]
pub(super) enum Request {
    Search(SearchArguments),
    Locate(LocateArguments),
    Web(WebArguments),
}

#[derive(Default)]
pub(super) struct Found {
    /// What the model is told.
    pub text: String,
    /// The places that the text shows.
    pub places: Vec<Arc<Place>>,
    /// What the source located, if the distances are measured from that.
    pub spot: Option<Spot>,
}

pub(super) enum ToolError {
    /// The model can fix it.
    Mistake(String),
    Failure(Failure),
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

/// What one lookup has found so far.
#[derive(Default)]
pub struct Findings {
    /// The only places that an answer may name.
    shown: Vec<Arc<Place>>,
    results: Vec<(Request, String)>,
    /// Results about landmarks and from the web, for the formatter.
    pub(super) background: Vec<String>,
    /// A search that failed, without which "no place fits" proves nothing.
    pub failed_search: Option<Failure>,
    /// What the source located for the model. Coordinates that the model wrote are never among them.
    pub spots: Vec<Spot>,
}

impl Findings {
    pub(super) fn show(&mut self, places: Vec<Arc<Place>>) {
        for place in places {
            if !self.shown.iter().any(|known| known.id == place.id) {
                self.shown.push(place);
            }
        }
    }

    pub fn has_searched(&self) -> bool {
        self.results.iter().any(|(request, _)| matches!(request, Request::Search(_)))
    }

    pub fn places(&self) -> &[Arc<Place>] {
        &self.shown
    }

    pub(super) fn place(&self, id: &str) -> Option<&Arc<Place>> {
        self.shown.iter().find(|place| place.id == id || shown_id(place) == id)
    }

    pub(super) fn result_of(&self, request: &Request) -> Option<&String> {
        self.results.iter().find(|(known, _)| known == request).map(|(_, result)| result)
    }

    /// Fails on an error that affects every row, such as a spent quota. That ends the lookup, as it does with no model.
    pub(super) fn keep(&mut self, request: Request, outcome: Result<Found, ToolError>) -> Result<(), Failure> {
        let result = match outcome {
            Ok(Found { text: result, places, spot }) => {
                self.show(places);
                self.spots.extend(spot);
                if !matches!(request, Request::Search(_)) {
                    self.background.push(result.clone());
                }
                result
            }
            Err(ToolError::Mistake(mistake)) => format!("Error: {mistake}"),
            Err(ToolError::Failure(failure)) if failure.is_about_row() => {
                let result = format!("Error: {}", safe_error(&failure.to_string()));
                // A temporary failure outranks a permanent one, because it has the row tried again.
                if self.failed_search.is_none() || failure.kind.consequence() == Consequence::Temporary {
                    self.failed_search = Some(failure);
                }
                result
            }
            Err(ToolError::Failure(failure)) => return Err(failure),
        };
        self.results.push((request, result));
        Ok(())
    }
}
