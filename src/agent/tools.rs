//! The agent's tools: their arguments, how they run, and the memory of what they found.

use std::sync::Arc;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::brief::Brief;
use super::shaping::{page_line, shown_id, within};
use crate::domain::coordinates::{Datum, Point};
use crate::domain::failure::{Consequence, Failure};
use crate::domain::place::{Place, Spot};
use crate::domain::privacy::{safe_error, safe_line};
use crate::domain::region::City;
use crate::gateway::Context;
use crate::llm::{Tool, ToolCall, Toolbox};
use crate::places::{PlaceSource, Search};
use crate::web::WebSearch;

const SEARCH: &str = "search_restaurant";
const LOCATE: &str = "locate_place";
const FORMAT: &str = "format_restaurant_data";
const WEB_SEARCH: &str = "web_search";

const LONGEST_ARGUMENT: usize = 100;
const SPOTS_SHOWN: usize = 2;
const NEIGHBOURS_SHOWN: usize = 3;
/// Tokens for one result that is not a list of candidates.
const BACKGROUND_BUDGET: u64 = 450;

// The doc comments on these fields become the descriptions in the schemas, and every request pays for them.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
struct SearchArguments {
    /// Name or dish, best in Chinese
    query: String,
    city: Option<String>,
    /// Landmark or address
    near: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
struct LocateArguments {
    name: String,
    city: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
struct WebArguments {
    query: String,
}

#[derive(JsonSchema)]
struct NoArguments {}

/// A call with valid, tidied arguments. Equal requests have equal results.
#[derive(Clone, PartialEq)]
enum Request {
    Search(SearchArguments),
    Locate(LocateArguments),
    Web(WebArguments),
}

/// What a tool found.
#[derive(Default)]
struct Found {
    /// What the model is told.
    text: String,
    /// The places that the text shows.
    places: Vec<Place>,
    /// What the source located, if the distances are measured from that.
    spot: Option<Spot>,
}

/// Why a tool has no result.
enum Setback {
    /// The model can mend it.
    Mistake(String),
    Failure(Failure),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

/// What one lookup has found so far.
#[derive(Default)]
pub struct Findings {
    /// The only places that an answer may name.
    shown: Vec<Place>,
    results: Vec<(Request, String)>,
    /// Results about landmarks and from the web, for the formatter.
    pub(super) background: Vec<String>,
    /// A search that failed, without which "no place fits" proves nothing.
    pub failed_search: Option<Failure>,
    /// What the source located for the model. Coordinates that the model wrote are never among them.
    pub spots: Vec<Spot>,
}

impl Findings {
    pub(super) fn show(&mut self, places: Vec<Place>) {
        for place in places {
            if !self.shown.iter().any(|known| known.id == place.id) {
                self.shown.push(place);
            }
        }
    }

    pub fn has_searched(&self) -> bool {
        self.results.iter().any(|(request, _)| matches!(request, Request::Search(_)))
    }

    pub fn places(&self) -> &[Place] {
        &self.shown
    }

    pub(super) fn place(&self, id: &str) -> Option<&Place> {
        self.shown.iter().find(|place| place.id == id || shown_id(place) == id)
    }

    fn result_of(&self, request: &Request) -> Option<&String> {
        self.results.iter().find(|(known, _)| known == request).map(|(_, result)| result)
    }

    /// Fails for what is not this row's trouble, such as a spent quota: that ends the lookup as it would without a model.
    fn keep(&mut self, request: Request, outcome: Result<Found, Setback>) -> Result<(), Failure> {
        let result = match outcome {
            Ok(Found { text: result, places, spot }) => {
                self.show(places);
                self.spots.extend(spot);
                if !matches!(request, Request::Search(_)) {
                    self.background.push(result.clone());
                }
                result
            }
            Err(Setback::Mistake(mistake)) => format!("Error: {mistake}"),
            Err(Setback::Failure(failure)) if failure.is_about_row() => {
                let result = format!("Error: {}", safe_error(&failure.to_string()));
                // A passing failure outranks a permanent one, because it has the row tried again.
                if self.failed_search.is_none() || failure.kind.consequence() == Consequence::Passing {
                    self.failed_search = Some(failure);
                }
                result
            }
            Err(Setback::Failure(failure)) => return Err(failure),
        };
        self.results.push((request, result));
        Ok(())
    }
}

pub(super) fn asks_for_formatter(call: &ToolCall) -> bool {
    call.name == FORMAT
}

pub(super) struct Tools {
    source: Arc<dyn PlaceSource>,
    web: Option<Arc<WebSearch>>,
    toolbox: Toolbox,
}

impl Tools {
    pub fn new(source: Arc<dyn PlaceSource>, web: Option<Arc<WebSearch>>, prompt: Option<&str>) -> Self {
        let mut tools = vec![
            Tool::new::<SearchArguments>(SEARCH, "Find more candidates."),
            Tool::new::<LocateArguments>(LOCATE, "Find a landmark or address, and the candidates nearest to it."),
            Tool::new::<NoArguments>(FORMAT, "Finish, and have the answer written from what was found."),
        ];
        if web.is_some() {
            tools.push(Tool::new::<WebArguments>(
                WEB_SEARCH,
                "Search the web for a nickname's or a renamed shop's name.",
            ));
        }
        Self { source, web, toolbox: Toolbox::new(&tools, prompt) }
    }

    pub fn toolbox(&self) -> &Toolbox {
        &self.toolbox
    }

    pub fn has_web_search(&self) -> bool {
        self.web.is_some()
    }

    /// One result for each call. The first `allowed` run, concurrently, unless they have run before.
    pub async fn run(
        &self,
        calls: &[ToolCall],
        allowed: usize,
        brief: &Brief<'_>,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<Vec<String>, Failure> {
        let requests: Vec<_> = calls.iter().take(allowed).map(|call| self.request(call)).collect();
        let mut new: Vec<&Request> = Vec::new();
        for request in requests.iter().flatten() {
            if findings.result_of(request).is_none() && !new.contains(&request) {
                new.push(request);
            }
        }
        let outcomes = join_all(new.iter().map(|request| self.answer(request, brief, findings, context))).await;
        for (request, outcome) in new.into_iter().zip(outcomes) {
            findings.keep(request.clone(), outcome)?;
        }
        let result = |index: usize| match requests.get(index) {
            None => "Error: no tool calls are left. Answer now.".to_owned(),
            Some(Err(reply)) => reply.clone(),
            Some(request) if requests[..index].contains(request) => "The same as the equal call above.".to_owned(),
            Some(Ok(request)) => findings.result_of(request).cloned().unwrap_or_default(),
        };
        Ok((0..calls.len()).map(result).collect())
    }

    /// What `call` asks for, or the reply to a call that runs nothing.
    fn request(&self, call: &ToolCall) -> Result<Request, String> {
        match call.name.as_str() {
            SEARCH => {
                let SearchArguments { query, city, near } = arguments(call)?;
                let (query, city, near) = (required("query", query)?, optional(city), optional(near));
                Ok(Request::Search(SearchArguments { query, city, near }))
            }
            LOCATE => {
                let LocateArguments { name, city } = arguments(call)?;
                Ok(Request::Locate(LocateArguments { name: required("name", name)?, city: optional(city) }))
            }
            WEB_SEARCH if self.has_web_search() => {
                let WebArguments { query } = arguments(call)?;
                Ok(Request::Web(WebArguments { query: required("query", query)? }))
            }
            FORMAT => Err("The formatter takes over.".to_owned()),
            other => {
                Err(format!("Error: there is no tool `{other}`. The tools are {}.", self.toolbox.names().join(", ")))
            }
        }
    }

    async fn answer(
        &self,
        request: &Request,
        brief: &Brief<'_>,
        findings: &Findings,
        context: &Context,
    ) -> Result<Found, Setback> {
        match request {
            Request::Search(arguments) => self.search(arguments, brief, context).await,
            Request::Locate(LocateArguments { name, city }) => {
                let city = self.city(city.as_deref(), brief, context).await?;
                let spots = self.locate(name, city.as_ref(), context).await?;
                let lines = spots.iter().take(SPOTS_SHOWN).map(|spot| spot_line(spot, findings.places()));
                let spot = spots.first().cloned();
                Ok(Found { text: within(BACKGROUND_BUDGET, lines).0, spot, ..Found::default() })
            }
            Request::Web(WebArguments { query }) => {
                let web = self.web.as_ref().ok_or_else(|| Setback::Mistake("web search is not set up.".into()))?;
                let pages = web.search(query, context).await?;
                Ok(Found { text: within(BACKGROUND_BUDGET, pages.iter().map(page_line)).0, ..Found::default() })
            }
        }
    }

    async fn search(
        &self,
        arguments: &SearchArguments,
        brief: &Brief<'_>,
        context: &Context,
    ) -> Result<Found, Setback> {
        let city = self.city(arguments.city.as_deref(), brief, context).await?;
        let written = arguments.near.as_deref().and_then(|near| Point::parse(near, Datum::Gcj02));
        let spot = match arguments.near.as_deref().filter(|_| written.is_none()) {
            Some(near) => self.locate(near, city.as_ref(), context).await?.into_iter().next(),
            None => None,
        };
        let around = written.or(spot.as_ref().map(|spot| spot.point));
        let may_leave_city = city.is_some() && arguments.city.is_none() && brief.city().is_none();
        let search = Search { keywords: arguments.query.clone(), city, may_leave_city, around, ..Search::default() };
        let (text, places) = brief.search_result(&self.source.search(&search, context).await?, around);
        Ok(Found { text, places, spot })
    }

    async fn locate(&self, name: &str, city: Option<&City>, context: &Context) -> Result<Vec<Spot>, Setback> {
        let spots = self.source.locate(name, city, context).await?;
        if spots.is_empty() { Err(Setback::Mistake(format!("`{name}` was not found on the map."))) } else { Ok(spots) }
    }

    /// The area to look in. Nothing outside the row's city could be chosen, so no quota is spent there.
    async fn city(&self, name: Option<&str>, brief: &Brief<'_>, context: &Context) -> Result<Option<City>, Setback> {
        let name = match (name, brief.likely_city()) {
            (Some(name), _) => name,
            (None, Some(likely)) if brief.city().is_none() => return Ok(self.source.city(likely, context).await?),
            (None, _) => return Ok(brief.city().cloned()),
        };
        let Some(named) = self.source.city(name, context).await? else {
            return Err(Setback::Mistake(format!("`{name}` is not a known city. Leave `city` out.")));
        };
        match brief.city() {
            Some(required) if named.encloses(required) => Ok(Some(required.clone())),
            Some(required) if !required.encloses(&named) => {
                Err(Setback::Mistake(format!("the row is in {}, not in {}.", required.name, named.name)))
            }
            _ => Ok(Some(named)),
        }
    }
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T, String> {
    let given = call.arguments.as_ref().ok_or("Error: the arguments are not a valid JSON object.")?;
    T::deserialize(given).map_err(|error| format!("Error: bad arguments: {}.", safe_error(&error.to_string())))
}

fn required(name: &str, text: String) -> Result<String, String> {
    optional(Some(text)).ok_or_else(|| format!("Error: `{name}` is empty."))
}

fn optional(text: Option<String>) -> Option<String> {
    text.map(|text| safe_line(&text, LONGEST_ARGUMENT)).filter(|text| !text.is_empty())
}

/// Distances are worked out here, because a model cannot do it from coordinates.
fn spot_line(spot: &Spot, candidates: &[Place]) -> String {
    let mut nearest: Vec<_> =
        candidates.iter().filter_map(|place| Some((spot.point.metres_to(place.location?), place))).collect();
    nearest.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let neighbours =
        nearest.iter().take(NEIGHBOURS_SHOWN).map(|(metres, place)| format!("{metres:.0} m to {}", shown_id(place)));
    let parts: Vec<_> =
        [safe_line(&spot.name, LONGEST_ARGUMENT), spot.point.to_string()].into_iter().chain(neighbours).collect();
    parts.join(" | ")
}
