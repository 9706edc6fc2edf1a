//! Control queries: things that Amap has answered before, asked again past the cache to tell a loss from a bad night.

use async_trait::async_trait;
use secrecy::ExposeSecret;
use tokio::time::Instant;

use super::call::{Call, Emptiness, is_later_page};
use super::wire::{Answer, Geocodes, Pois};
use super::{Amap, GEOCODE_PATH};
use crate::domain::failure::{DatabaseError, Failure, Stage};
use crate::domain::place::{Place, split_status_mark};
use crate::domain::row::digest;
use crate::domain::text::fold;
use crate::matching::names::split_name;
use crate::messages::Message;
use crate::services::gateway::{Context, Gateway, Request, lock};
use crate::sources::area::Rectangle;
use crate::sources::{Search, whole_city};

/// The source is taken for broken when it finds none of so many known places.
const MAX_WITNESSES: usize = 6;
/// Fewer shops than this may really all have gone.
const MIN_IMPLAUSIBLE_LOSS: usize = 3;
const WITNESS_METRES: u32 = 200;

/// What the database remembers of a source's good days.
#[async_trait]
pub trait PastAnswers: Send + Sync {
    /// Places of the source that are not missing, at random.
    async fn some_places(&self, source: &str, limit: usize) -> Result<Vec<Place>, DatabaseError>;

    async fn answered_request(&self, caller: &str, way: &str) -> Result<Option<Request>, DatabaseError>;

    async fn keep_answered_request(&self, caller: &str, way: &str, request: &Request) -> Result<(), DatabaseError>;
}

impl Amap {
    fn gateway_of(&self, way: &str) -> &Gateway {
        if way == GEOCODE_PATH { &self.other } else { &self.search }
    }

    pub(super) fn outage(&self, way: &str, problem: &Message, context: &Context) -> Failure {
        context.meter().doubts.void();
        self.gateway_of(way).declare_outage(Stage::Search, problem)
    }

    /// Stands for this server and key, and gives neither away.
    fn caller(&self) -> String {
        digest(&(&self.settings.base_url, self.settings.key.expose_secret()), 16)
    }

    /// Makes a call whose empty replies are watched, and checks a stretch of them as soon as that is due.
    pub(super) async fn ask<A: Answer>(&self, call: &Call<'_, A>, way: &str, context: &Context) -> Result<A, Failure> {
        let answer = self.gateway_of(way).call(call, context).await?;
        let doubts = &context.meter().doubts;
        if let Some((past, (request, _))) = self.past.as_ref().zip(doubts.answered(way))
            && lock(&self.kept_ways).insert(way.into())
        {
            let kept = past.keep_answered_request(&self.caller(), way, &request).await;
            kept.map_err(|error| error.into_failure(call.stage))?;
        }
        if doubts.is_check_due(way) {
            let _alone = doubts.turn.lock().await;
            if doubts.is_check_due(way) {
                self.confirm_way(way, context).await?;
            }
        }
        Ok(answer)
    }

    /// Confirms the open doubts of one way, or declares an outage.
    pub(super) async fn confirm_way(&self, way: &str, context: &Context) -> Result<(), Failure> {
        let suspects = context.meter().doubts.take(way);
        let Some(came_at) = suspects.came_at() else { return Ok(()) };
        let has_proof = self.check_way(way, &suspects.requests(), came_at, context).await?;
        // The source is well now, but may not have been then.
        if let Some(request) = suspects.sample_of_stretch().filter(|_| has_proof)
            && self.finds_something(way, request, context).await?
        {
            return Err(self.outage(way, &msg!("amap-was-empty"), context));
        }
        suspects.confirm();
        Ok(())
    }

    /// Fails if the source no longer answers in this way. `false` if there is nothing to ask it about.
    pub(super) async fn check_way(
        &self,
        way: &str,
        suspects: &[&Request],
        since: Instant,
        context: &Context,
    ) -> Result<bool, Failure> {
        let (mut asked_in, mut replay) = (way, self.answered_request(way, context).await?);
        let text = self.place_path("text");
        if replay.is_none() && way != GEOCODE_PATH {
            asked_in = &text;
            replay = self.answered_request(&text, context).await?;
        }
        if context.meter().doubts.answered(asked_in).is_some_and(|(_, sent_at)| sent_at >= since) {
            return Ok(true);
        }
        let is_for_places = asked_in != GEOCODE_PATH && !is_later_page(asked_in);
        let replay = replay.filter(|request| !suspects.contains(&request));
        if let Some(request) = &replay
            && self.finds_something(asked_in, request, context).await?
        {
            return Ok(true);
        }
        // The places of that request may be the very ones that are lost, so others must fail too.
        let mut is_broken = replay.is_some() && !is_for_places;
        if is_for_places {
            let mut witnesses = self.witnesses().await?;
            witnesses.sort_by_key(|place| is_asked_about(place, suspects));
            witnesses.truncate(MAX_WITNESSES);
            is_broken =
                witnesses.len() >= MIN_IMPLAUSIBLE_LOSS || witnesses.iter().any(|it| !is_asked_about(it, suspects));
            for place in witnesses.iter().filter(|_| is_broken) {
                if self.finds_something(asked_in, &self.request_for(asked_in, place), context).await? {
                    return Ok(true);
                }
            }
        }
        if is_broken { Err(self.outage(way, &msg!("amap-is-empty", way), context)) } else { Ok(false) }
    }

    /// A request that this server has answered for this key: in this run, or else in an earlier one.
    pub(super) async fn answered_request(&self, way: &str, context: &Context) -> Result<Option<Request>, Failure> {
        match (context.meter().doubts.answered(way), &self.past) {
            (Some((request, _)), _) => Ok(Some(request)),
            (None, Some(past)) => {
                past.answered_request(&self.caller(), way).await.map_err(|error| error.into_failure(Stage::Search))
            }
            (None, None) => Ok(None),
        }
    }

    async fn witnesses(&self) -> Result<Vec<Place>, Failure> {
        let Some(past) = &self.past else { return Ok(Vec::new()) };
        past.some_places("amap", MAX_WITNESSES * 5).await.map_err(|error| error.into_failure(Stage::Search))
    }

    /// A request in this way that must find `place`.
    fn request_for(&self, path: &str, place: &Place) -> Request {
        let (verb, name) = (path.rsplit('/').next(), split_status_mark(&place.name).0);
        if verb == Some("detail") {
            return self.detail_request(std::slice::from_ref(&place.id));
        }
        let mut search =
            Search { keywords: name.into(), any_type: true, radius: Some(WITNESS_METRES), ..Search::default() };
        match verb {
            Some("around") => search.around = place.location,
            Some("text") => search.city = whole_city(place),
            _ => {}
        }
        let mut params = self.search_params(&search, search.sendable_keywords());
        let square = place.location.map(|point| Rectangle::around(point, WITNESS_METRES.into()));
        params.extend(square.filter(|_| verb == Some("polygon")).map(|square| ("polygon", square.to_string())));
        super::call::request(path.into(), params)
    }

    async fn finds_something(&self, way: &str, request: &Request, context: &Context) -> Result<bool, Failure> {
        context.meter().doubts.count_control(way);
        let found = if way == GEOCODE_PATH {
            self.control::<Geocodes>(way, request, context).await
        } else {
            self.control::<Pois>(way, request, context).await
        };
        // A refusal of this one request shows as little as an empty reply.
        found.or_else(
            |failure| if failure.is_about_row() || failure.holds_only_its_row() { Ok(false) } else { Err(failure) },
        )
    }

    async fn control<A: Answer>(&self, way: &str, request: &Request, context: &Context) -> Result<bool, Failure> {
        let call = Call::<A>::of(self, Stage::Search, request.clone(), msg!("places-control"));
        let answer = self.gateway_of(way).call(&call.uncached().watched(way, Emptiness::Checked), context).await?;
        Ok(answer.rows() > 0)
    }
}

/// Whether one of the requests asks for this very place.
fn is_asked_about(place: &Place, requests: &[&Request]) -> bool {
    let (name, brand) = (fold(&place.name), fold(&split_name(&place.name).0));
    requests.iter().flat_map(|request| &request.params).any(|(parameter, value)| match parameter.as_str() {
        "id" => value.split('|').any(|id| id == place.source_id()),
        "keywords" => name.starts_with(&fold(value)) || fold(value).contains(&brand),
        _ => false,
    })
}
