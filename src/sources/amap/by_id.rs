//! Reading known places again: by id, and by search where the id gives nothing.

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::Amap;
use super::call::{Call, Emptiness, request};
use super::wire::{Answer, Body, Pois};
use crate::domain::failure::{Failure, Stage};
use crate::domain::place::{Place, source_id};
use crate::messages::Message;
use crate::services::gateway::{Context, Request};
use crate::sources::search_for;

#[derive(Serialize, Deserialize)]
struct Details(Pois);

impl Answer for Details {
    fn from_body(body: Body) -> Option<Self> {
        Pois::from_body(body).map(Self)
    }

    /// A key that may search can lack the right to read by id.
    fn from_refusal(infocode: &str) -> Option<Self> {
        matches!(infocode, "10012" | "10041").then(|| Self(Pois(Vec::new())))
    }

    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn describe(&self) -> Message {
        self.0.describe()
    }
}

impl Amap {
    pub(super) fn detail_request(&self, place_ids: &[String]) -> Request {
        let ids = place_ids.iter().map(|id| source_id(id)).collect::<Vec<_>>().join("|");
        let (fields, all) = self.settings.version.parameters().all_fields;
        request(self.place_path("detail"), vec![("id", ids), (fields, all.into())])
    }

    pub(super) async fn read_by_id(&self, place_ids: &[String], context: &Context) -> Result<Vec<Place>, Failure> {
        let way = self.place_path("detail");
        if place_ids.is_empty() || context.meter().doubts.cannot_read_by_id.get().is_some() {
            return Ok(Vec::new());
        }
        let ids = place_ids.iter().map(|id| source_id(id)).collect::<Vec<_>>().join("|");
        let call = Call::of(self, Stage::Refresh, self.detail_request(place_ids), msg!("places-read", ids));
        let call = call.uncached().watched(&way, Emptiness::Checked).probed_by(Self::harmless_search);
        let Details(Pois(mut places)) = self.ask(&call, &way, context).await?;
        if places.is_empty() {
            let (read_at, _alone) = (Instant::now(), context.meter().doubts.turn.lock().await);
            if context.meter().doubts.looks_broken(&way) {
                self.check_by_id(place_ids, read_at, context).await?;
            }
        }
        self.remember(&places, &[]);
        places.retain(|place| place_ids.contains(&place.id));
        Ok(places)
    }

    pub(super) async fn read_or_search(&self, places: &[Place], context: &Context) -> Result<Vec<Place>, Failure> {
        let ids: Vec<_> = places.iter().map(|place| place.id.clone()).collect();
        let mut found = self.read_by_id(&ids, context).await?;
        let (was_empty, read_at) = (found.is_empty(), Instant::now());
        for place in places {
            if found.iter().all(|reading| reading.id != place.id) {
                let hits = search_for(self, place, context).await?;
                let is_there = hits.iter().any(|hit| hit.id == place.id);
                if was_empty && is_there {
                    let _alone = context.meter().doubts.turn.lock().await;
                    if !self.check_by_id(&ids, read_at, context).await? {
                        context.meter().doubts.cannot_read_by_id.get_or_init(|| ());
                    }
                }
                found.extend(hits);
            }
        }
        Ok(found)
    }

    /// Fails if reading by id has stopped working, so that one bad night does not spend the month on searches. `false` if
    /// it never worked for this key.
    async fn check_by_id(&self, ids: &[String], since: Instant, context: &Context) -> Result<bool, Failure> {
        let way = self.place_path("detail");
        if self.answered_request(&way, context).await?.is_none() {
            return Ok(false);
        }
        self.check_way(&way, &[&self.detail_request(ids)], since, context).await.map(|_| true)
    }
}
