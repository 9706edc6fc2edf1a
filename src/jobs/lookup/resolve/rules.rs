//! Gathers what the matching rules need for one row, in as few searches as will do.

mod locating;
mod planner;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::planner::SearchPlanner;
use super::known::Reuse;
use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::domain::place::{Extent, Spot};
use crate::domain::query::Query;
use crate::domain::region::{City, Gazetteer};
use crate::domain::text::tidy;
use crate::domain::trace::{Scored, Step};
use crate::domain::verdict::KEPT_CANDIDATES;
use crate::matching::names::keyword::Parsed;
use crate::matching::{self, MatchOptions, MatchResult, Matcher};
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::sources::PlaceSource;

/// Where a landmark is, found and checked as a row's is. `None` if it is unknown, or too wide to measure from.
pub async fn locate_landmark(
    source: &dyn PlaceSource,
    text: &str,
    city: Option<&City>,
    context: &Context,
) -> Result<Option<Spot>, Failure> {
    let mut parsed = Parsed::default();
    parsed.landmark = Some(tidy(text));
    let mut planner = SearchPlanner::new(source, context, Matcher::new(parsed, city.cloned()));
    planner.locate_row().await?;
    Ok(planner.matcher.geocoded.landmark.filter(|spot| spot.extent != Extent::Region))
}

/// Judges rows without a model.
pub struct Rules {
    source: Arc<dyn PlaceSource>,
    pub(super) options: MatchOptions,
    pub(super) known: Option<Reuse>,
}

impl Rules {
    pub fn new(source: Arc<dyn PlaceSource>) -> Self {
        Self { options: MatchOptions { classify: source.classifier(), ..MatchOptions::default() }, source, known: None }
    }

    pub fn matcher(&self, parsed: Parsed, city: Option<City>) -> Matcher {
        Matcher::with_options(parsed, city, self.options.clone())
    }

    /// Fails when a call that the verdict needs fails, and when the row's city is unknown.
    pub async fn judge(&self, query: &Query, context: &Context) -> Result<MatchResult, Failure> {
        let gazetteer = self.source.gazetteer(context).await?;
        let (given, note) = self.given_city(query, &gazetteer, context).await?;
        let parsed = matching::parse(query, &gazetteer, given.as_ref());
        context.record(Step::Parsed { parts: parsed.parts() });

        // The district may have been abolished, so the row does without it.
        let unlisted =
            query.district.as_ref().filter(|name| parsed.district_cell.is_none() && gazetteer.find(name).is_none());
        let notes = [note, unlisted.map(|name| msg!("match-unknown-district", name))];
        let city = parsed.district.clone().or(given).or_else(|| parsed.city.clone());
        let matcher = self.matcher(parsed, city);
        let mut result = SearchPlanner::new(&*self.source, context, matcher).run(self.known.as_ref()).await?;
        result.verdict.reason = notes.into_iter().flatten().fold(result.verdict.reason, Message::and);

        let best = result.ranked.iter().take(KEPT_CANDIDATES);
        let scored =
            best.map(|one| Scored { id: one.place.id.clone(), name: one.place.name.clone(), score: one.score });
        context.record(Step::Candidates { ranked: scored.collect() });
        tracing::debug!(target: "enrich::evidence", lookup_id = query.lookup_id(self.source.name()), candidates = result.evidence_json());
        Ok(result)
    }

    /// The area of the city cell, and a note if that is wider than what the cell names.
    async fn given_city(
        &self,
        query: &Query,
        gazetteer: &Gazetteer,
        context: &Context,
    ) -> Result<(Option<City>, Option<Message>), Failure> {
        let Some(name) = query.city.as_deref().map(tidy).filter(|name| !name.is_empty()) else {
            return Ok((None, None));
        };
        if gazetteer.find(&name).is_none()
            && let Some(city) = gazetteer.find_enclosing(&name)
        {
            let note = msg!("match-wider-city", name, city = city.name);
            return Ok((Some(city), Some(note)));
        }
        let unknown = || Failure::new(Stage::City, FailureKind::UnknownCity, msg!("match-unknown-city", name));
        Ok((Some(self.source.city(&name, context).await?.ok_or_else(unknown)?), None))
    }
}
