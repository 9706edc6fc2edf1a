//! Gathers what the matching rules need for one row, in as few searches as will do.

mod locating;
mod planner;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::planner::SearchPlanner;
use super::known::Reuse;
use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::domain::query::Query;
use crate::domain::region::City;
use crate::domain::text::tidy;
use crate::domain::trace::{Scored, Step};
use crate::domain::verdict::KEPT_CANDIDATES;
use crate::gateway::Context;
use crate::matching::{self, MatchResult, Matcher};
use crate::places::PlaceSource;

/// Judges rows without a model.
pub struct Rules {
    source: Arc<dyn PlaceSource>,
    pub(super) known: Option<Reuse>,
}

impl Rules {
    pub fn new(source: Arc<dyn PlaceSource>) -> Self {
        Self { source, known: None }
    }

    /// Fails when a call that the verdict needs fails, and when the row's city is unknown.
    pub async fn judge(&self, query: &Query, context: &Context) -> Result<MatchResult, Failure> {
        let given = self.given_city(query, context).await?;
        let gazetteer = self.source.gazetteer(context).await?;
        let parsed = matching::parse(query, &gazetteer, given.as_ref());
        context.record(Step::Parsed { parts: parsed.parts() });

        let city = parsed.district.clone().or(given).or_else(|| parsed.city.clone());
        let ruling =
            SearchPlanner::new(&*self.source, context, Matcher::new(parsed, city)).run(self.known.as_ref()).await?;

        let best = ruling.ranked.iter().take(KEPT_CANDIDATES);
        let scored =
            best.map(|one| Scored { id: one.place.id.clone(), name: one.place.name.clone(), score: one.score });
        context.record(Step::Candidates { ranked: scored.collect() });
        Ok(ruling)
    }

    async fn given_city(&self, query: &Query, context: &Context) -> Result<Option<City>, Failure> {
        let Some(name) = query.city.as_deref().map(tidy).filter(|name| !name.is_empty()) else { return Ok(None) };
        let unknown = || {
            let message = format!("the city \"{name}\" is not in the district list, or several areas share that name");
            Failure::new(Stage::City, FailureKind::UnknownCity, message)
        };
        self.source.city(&name, context).await?.ok_or_else(unknown).map(Some)
    }
}
