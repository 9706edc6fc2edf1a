//! One keyword, outside any list.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::settings::{AgentMode, OnAmbiguous, Question};
use super::{App, Control, Error, Screen};
use crate::decisions::cases::Case;
use crate::domain::place::Place;
use crate::domain::review::PlaceAnswer;
use crate::domain::verdict::{DecidedBy, Status};
use crate::jobs::lookup::resolve::is_description;
use crate::jobs::lookup::single;
use crate::jobs::{Options, Summary};
use crate::messages::Message;
use crate::reader::typed_query;
pub use crate::store::StoredReviews;

/// What a keyword came to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Lookup {
    /// The key of this question, under which its verdict is stored.
    pub lookup_id: String,
    /// `matched`, `ambiguous` or `not_found`.
    #[schemars(with = "String")]
    pub status: Status,
    /// `rules`, `agent`, `person`, `assistant`, or `guess` when nothing singles out the branch.
    #[schemars(with = "Option<String>")]
    pub decided_by: Option<DecidedBy>,
    /// The probability that the best candidate is the right place.
    pub confidence: Option<f64>,
    /// Why, in words.
    pub reason: String,
    /// The matched place.
    pub restaurant: Option<Restaurant>,
    /// The other places that were considered, likeliest first.
    pub alternatives: Vec<Restaurant>,
}

/// A place's main facts, as its source gave them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Restaurant {
    /// `amap:ID` or `local:NAME:ID`.
    pub id: String,
    /// With its branch.
    pub name: String,
    /// The street address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The city.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub city: Option<String>,
    /// The district.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub district: Option<String>,
    /// Longitude in GCJ-02.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lng: Option<f64>,
    /// Latitude in GCJ-02.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lat: Option<f64>,
    /// Out of 5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<f64>,
    /// Yuan a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<f64>,
    /// As the source wrote them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening_hours: Option<String>,
    /// One or more numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
    /// `open`, or `suspended`, `closed` or `missing` for a shop that does not trade.
    pub business_status: String,
}

impl Restaurant {
    pub(crate) fn of(place: Place) -> Self {
        let business_status = place.trading_status().into();
        let Place { id, name, address, city, district, location, rating, price, opening_hours, phone, .. } = place;
        let (lng, lat) = location.map(|point| (point.lng, point.lat)).unzip();
        Self { id, name, address, city, district, lng, lat, rating, price, opening_hours, phone, business_status }
    }
}

impl App {
    /// Finds one keyword, such as `四季民福 故宫店`, and stores its answer. Without `city`, that of the settings applies.
    /// It makes no guess among branches unless `on_ambiguous` asks for one.
    ///
    /// # Errors
    ///
    /// When a setting or the database cannot be used, or a call that the answer needs has failed.
    pub async fn lookup(&self, keyword: &str, city: Option<&str>) -> Result<Lookup, Error> {
        let app = self.with(|settings| settings.on_ambiguous = settings.on_ambiguous.or(Some(OnAmbiguous::Hold)));
        let control = Control { interrupts: self.interrupts.clone(), ..Control::default() };
        let (found, summary) = app.look_up(keyword, city, &control).await.map_err(Error::of)?;
        let Some(found) = found else {
            let causes = summary.failures.iter().map(Message::of).chain(summary.run.message.clone());
            return Err(Error::new(Message::sentences(causes), summary.exit));
        };
        let reason = self.advice_on_description(&found).unwrap_or_else(|| found.reason());
        let Case { lookup_id, answer, candidates, place, .. } = found;
        let places = candidates.into_iter().map(|candidate| Arc::unwrap_or_clone(candidate.place));
        Ok(Lookup {
            alternatives: places
                .filter(|place| Some(&place.id) != answer.place_id.as_ref())
                .map(Restaurant::of)
                .collect(),
            restaurant: place.map(Restaurant::of),
            lookup_id,
            status: answer.status,
            decided_by: answer.decided_by,
            confidence: answer.confidence,
            reason: self.settings.locale.unwrap_or_default().show(reason),
        })
    }

    /// What to say in place of the reason, when a keyword describes places instead of naming one, and none was chosen.
    pub(crate) fn advice_on_description(&self, Case { answer, query, .. }: &Case) -> Option<Message> {
        if answer.place_id.is_some() || answer.is_decided() || !is_description(query) {
            None
        } else if self.model_name().is_none() || self.settings.agent == AgentMode::Never {
            Some(msg!("lookup-is-description"))
        } else {
            (answer.status == Status::NotFound).then(|| msg!("lookup-description-unmet"))
        }
    }

    /// `None` unless the settings ask for research.
    pub(crate) async fn reviews_of(&self, found: &Case) -> anyhow::Result<Option<StoredReviews>> {
        let Some(id) = found.answer.place_id.as_ref().filter(|_| self.wants_research()) else { return Ok(None) };
        Ok(self.store().await?.reviews(id).await?)
    }

    /// The stored answers to the questions of the settings, in their order.
    pub(crate) async fn answers_about(&self, found: &Case) -> anyhow::Result<Vec<PlaceAnswer>> {
        let Some(id) = found.answer.place_id.as_ref().filter(|_| !self.settings.ask.is_empty()) else {
            return Ok(Vec::new());
        };
        let stored = self.store().await?.place_answers(vec![id.clone()]).await?.remove(id).unwrap_or_default();
        let answer_to = |question: &Question| stored.iter().find(|answer| answer.question == question.name).cloned();
        Ok(self.settings.ask.iter().filter_map(answer_to).collect())
    }

    /// There is no answer when a call that it needed has failed. The summary then says why.
    pub(crate) async fn look_up(
        &self,
        keyword: &str,
        city: Option<&str>,
        control: &Control,
    ) -> anyhow::Result<(Option<Case>, Summary)> {
        let query = typed_query(keyword, city.or(self.settings.city.as_deref())).map_err(anyhow::Error::msg)?;
        self.check_services()?;
        let options =
            Options { limit: None, shard: None, refresh_spares_quota: false, ..self.run_options(OnAmbiguous::Best) };
        let control = Control { screen: Screen::Nowhere, ..control.clone() };
        single::look_up(query, self.setup(options, &control).await?).await
    }
}
