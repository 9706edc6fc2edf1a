//! The agent's tools: how their calls are read and run.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::findings::{
    Findings, Found, LocateArguments, PlainSearchArguments, Request, SearchArguments, ToolError, WebArguments,
};
use super::lines::{page_line, shown_id, within};
use super::prompt::Prompt;
use crate::domain::coordinates::{Datum, Point};
use crate::domain::failure::Failure;
use crate::domain::filter::{Filter, Sort};
use crate::domain::place::{Place, Spot};
use crate::domain::privacy::{safe_error, safe_line};
use crate::domain::region::City;
use crate::services::gateway::Context;
use crate::services::llm::{Tool, ToolCall, Toolbox};
use crate::services::web::WebSearch;
use crate::sources::{PlaceSource, Search};

const SEARCH: &str = "search_restaurant";
const LOCATE: &str = "locate_place";
const FORMAT: &str = "format_restaurant_data";
const WEB_SEARCH: &str = "web_search";

const MAX_ARGUMENT_CHARS: usize = 100;
const MAX_SHOWN_ARGUMENTS_CHARS: usize = 600;
const SPOTS_SHOWN: usize = 2;
const NEIGHBOURS_SHOWN: usize = 3;
/// Tokens for one result that is not a list of candidates.
const BACKGROUND_BUDGET: u64 = 450;

#[derive(JsonSchema)]
struct NoArguments {}

pub(super) fn asks_for_formatter(call: &ToolCall) -> bool {
    call.name == FORMAT
}

/// Someone who is asked before each tool call runs.
#[async_trait]
pub trait Approver: Send + Sync {
    /// `arguments` is the model's JSON, on one line.
    async fn approve(&self, tool: &str, arguments: &str) -> bool;
}

pub(super) struct Tools {
    source: Arc<dyn PlaceSource>,
    web: Option<Arc<WebSearch>>,
    toolbox: Toolbox,
    /// The same tools with the search's filters. These cost tokens, so only some rows get them.
    with_filters: Toolbox,
    pub approver: Option<Arc<dyn Approver>>,
}

impl Tools {
    pub fn new(source: Arc<dyn PlaceSource>, web: Option<Arc<WebSearch>>, instructions: Option<&str>) -> Self {
        let toolbox = |search: Tool| {
            let mut tools = vec![
                search,
                Tool::new::<LocateArguments>(LOCATE, "Find a landmark or address, and the candidates nearest to it."),
                Tool::new::<NoArguments>(FORMAT, "Finish, and have the answer written from what was found."),
            ];
            if web.is_some() {
                let description = "Search the web for a nickname's or a renamed shop's name.";
                tools.push(Tool::new::<WebArguments>(WEB_SEARCH, description));
            }
            Toolbox::new(&tools, instructions)
        };
        Self {
            toolbox: toolbox(Tool::new::<PlainSearchArguments>(SEARCH, "Find more candidates.")),
            with_filters: toolbox(Tool::new::<SearchArguments>(SEARCH, "Find more candidates.")),
            source,
            web,
            approver: None,
        }
    }

    pub fn toolbox(&self, with_filters: bool) -> &Toolbox {
        if with_filters { &self.with_filters } else { &self.toolbox }
    }

    /// One result for each call. The first `allowed` run, concurrently, unless they have run before.
    pub async fn run(
        &self,
        calls: &[ToolCall],
        allowed: usize,
        prompt: &Prompt<'_>,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<Vec<String>, Failure> {
        let requests: Vec<_> = calls.iter().take(allowed).map(|call| self.request(call)).collect();
        let mut new: Vec<&Request> = Vec::new();
        for (call, request) in
            calls.iter().zip(&requests).filter_map(|(call, request)| Some((call, request.as_ref().ok()?)))
        {
            if findings.result_of(request).is_some() || new.contains(&request) {
                continue;
            }
            if self.is_approved(call).await {
                new.push(request);
            } else {
                findings.keep(request.clone(), Err(ToolError::Mistake("the user refused this call.".into())))?;
            }
        }
        let outcomes = join_all(new.iter().map(|request| self.answer(request, prompt, findings, context))).await;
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

    async fn is_approved(&self, call: &ToolCall) -> bool {
        let Some(approver) = &self.approver else { return true };
        let arguments = serde_json::json!(call.arguments).to_string();
        approver.approve(&call.name, &safe_line(&arguments, MAX_SHOWN_ARGUMENTS_CHARS)).await
    }

    /// What `call` asks for, or the reply to a call that runs nothing.
    fn request(&self, call: &ToolCall) -> Result<Request, String> {
        match call.name.as_str() {
            SEARCH => {
                let given: SearchArguments = arguments(call)?;
                let PlainSearchArguments { query, city, near } = given.plain;
                let plain = PlainSearchArguments {
                    query: required("query", query)?,
                    city: optional(city),
                    near: optional(near),
                };
                Ok(Request::Search(SearchArguments {
                    plain,
                    open_at: optional(given.open_at),
                    sort: optional(given.sort),
                    ..given
                }))
            }
            LOCATE => {
                let LocateArguments { name, city } = arguments(call)?;
                Ok(Request::Locate(LocateArguments { name: required("name", name)?, city: optional(city) }))
            }
            WEB_SEARCH if self.web.is_some() => {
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
        prompt: &Prompt<'_>,
        findings: &Findings,
        context: &Context,
    ) -> Result<Found, ToolError> {
        match request {
            Request::Search(arguments) => self.search(arguments, prompt, context).await,
            Request::Locate(LocateArguments { name, city }) => {
                let city = self.city(city.as_deref(), prompt, context).await?;
                let spots = self.locate(name, city.as_ref(), context).await?;
                let lines = spots.iter().take(SPOTS_SHOWN).map(|spot| spot_line(spot, findings.places()));
                let spot = spots.first().cloned();
                Ok(Found { text: within(BACKGROUND_BUDGET, lines).0, spot, ..Found::default() })
            }
            Request::Web(WebArguments { query }) => {
                let web = self.web.as_ref().ok_or_else(|| ToolError::Mistake("web search is not set up.".into()))?;
                let pages = web.search(query, context).await?;
                Ok(Found { text: within(BACKGROUND_BUDGET, pages.iter().map(page_line)).0, ..Found::default() })
            }
        }
    }

    async fn search(
        &self,
        arguments: &SearchArguments,
        prompt: &Prompt<'_>,
        context: &Context,
    ) -> Result<Found, ToolError> {
        let (filter, sort) = conditions(arguments)?;
        let arguments = &arguments.plain;
        let city = self.city(arguments.city.as_deref(), prompt, context).await?;
        let written = arguments.near.as_deref().and_then(|near| Point::parse(near, Datum::Gcj02));
        let spot = match arguments.near.as_deref().filter(|_| written.is_none()) {
            Some(near) => self.locate(near, city.as_ref(), context).await?.into_iter().next(),
            None => None,
        };
        let around = written.or(spot.as_ref().map(|spot| spot.point));
        let may_leave_city = city.is_some() && arguments.city.is_none() && prompt.city().is_none();
        let search = Search { keywords: arguments.query.clone(), city, may_leave_city, around, ..Search::default() };
        let mut found = self.source.search(&search, context).await?;
        let before_filter = found.len();
        found.retain(|place| filter == Filter::default() || filter.passes(place));
        if found.is_empty() && before_filter > 0 {
            let text = format!("{before_filter} places were found, and none passed the filters.");
            return Ok(Found { text, spot, ..Found::default() });
        }
        if let Some(sort) = sort {
            sort.apply(&mut found, around);
        }
        let (text, places) = prompt.search_result(found, around, sort.is_some());
        Ok(Found { text, places, spot })
    }

    async fn locate(&self, name: &str, city: Option<&City>, context: &Context) -> Result<Vec<Spot>, ToolError> {
        let spots = self.source.locate(name, city, context).await?;
        if spots.is_empty() {
            Err(ToolError::Mistake(format!("`{name}` was not found on the map.")))
        } else {
            Ok(spots)
        }
    }

    /// The area to look in. Nothing outside the row's city could be chosen, so no quota is spent there.
    async fn city(
        &self,
        name: Option<&str>,
        prompt: &Prompt<'_>,
        context: &Context,
    ) -> Result<Option<City>, ToolError> {
        let name = match (name, prompt.likely_city()) {
            (Some(name), _) => name,
            (None, Some(likely)) if prompt.city().is_none() => return Ok(self.source.city(likely, context).await?),
            (None, _) => return Ok(prompt.city().cloned()),
        };
        let Some(named) = self.source.city(name, context).await? else {
            return Err(ToolError::Mistake(format!("`{name}` is not a known city. Leave `city` out.")));
        };
        match prompt.city() {
            Some(required) if named.encloses(required) => Ok(Some(required.clone())),
            Some(required) if !required.encloses(&named) => {
                Err(ToolError::Mistake(format!("the row is in {}, not in {}.", required.name, named.name)))
            }
            _ => Ok(Some(named)),
        }
    }
}

fn conditions(arguments: &SearchArguments) -> Result<(Filter, Option<Sort>), ToolError> {
    let mistake = |text: &str| ToolError::Mistake(text.to_owned());
    let open_at = arguments.open_at.as_deref().map(str::parse).transpose();
    let open_at = open_at.map_err(|_| mistake("write `open_at` as Fri 22:00."))?;
    let sort = arguments.sort.as_deref().map(|sort| sort.to_lowercase().parse()).transpose();
    let sort = sort.map_err(|_| mistake("`sort` is rating, price or distance."))?;
    // Models fill unused fields with zero.
    let given = |figure: Option<f64>| figure.filter(|figure| *figure > 0.0);
    Ok((Filter { max_price: given(arguments.max_price), min_rating: given(arguments.min_rating), open_at }, sort))
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T, String> {
    let given = call.arguments.as_ref().ok_or("Error: the arguments are not a valid JSON object.")?;
    T::deserialize(given).map_err(|error| format!("Error: bad arguments: {}.", safe_error(&error.to_string())))
}

fn required(name: &str, text: String) -> Result<String, String> {
    optional(Some(text)).ok_or_else(|| format!("Error: `{name}` is empty."))
}

fn optional(text: Option<String>) -> Option<String> {
    text.map(|text| safe_line(&text, MAX_ARGUMENT_CHARS)).filter(|text| !text.is_empty())
}

/// Distances are worked out here, because a model cannot do it from coordinates.
fn spot_line(spot: &Spot, candidates: &[Arc<Place>]) -> String {
    let mut nearest: Vec<_> =
        candidates.iter().filter_map(|place| Some((spot.point.metres_to(place.location?), place))).collect();
    nearest.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let neighbours =
        nearest.iter().take(NEIGHBOURS_SHOWN).map(|(metres, place)| format!("{metres:.0} m to {}", shown_id(place)));
    let parts: Vec<_> =
        [safe_line(&spot.name, MAX_ARGUMENT_CHARS), spot.point.to_string()].into_iter().chain(neighbours).collect();
    parts.join(" | ")
}
