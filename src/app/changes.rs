//! What has happened to places.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::App;
use crate::domain::event::{Event, EventKind, FactChange};
use crate::domain::place::Place;
use crate::store::History;
pub use crate::store::OwnRow;

const ROWS_PER_EVENT: usize = 20;

/// Newest first.
#[derive(Serialize)]
pub struct Changes {
    pub events: Vec<Event>,
    pub facts: Vec<FactChange>,
}

/// One page of the events that pass some conditions. An unset one passes all.
pub struct EventQuery {
    /// A list or a census.
    pub name: Option<String>,
    pub kinds: Vec<EventKind>,
    /// The start of its name will do, as for `district`.
    pub city: Option<String>,
    pub district: Option<String>,
    pub since: Option<DateTime<Utc>>,
    pub before: Option<DateTime<Utc>>,
    pub offset: usize,
    pub limit: usize,
}

/// An event, its place as it is now, and the rows that show that place or have lost it.
pub type PlacedEvent = (Event, Option<Place>, Vec<OwnRow>);

impl App {
    /// Newest first, and how many pass in all.
    pub(crate) async fn events_page(&self, query: EventQuery) -> anyhow::Result<(Vec<PlacedEvent>, usize)> {
        let EventQuery { name, kinds, city, district, since, before, offset, limit } = query;
        let store = self.store().await?;
        let name = self.with(|settings| settings.name = name).chosen_name(&store).await?;
        let mut events = store.events(&History { name: name.clone(), since, ..History::default() }).await?;
        events.retain(|it| (kinds.is_empty() || kinds.contains(&it.kind)) && before.is_none_or(|end| it.seen_at < end));
        let ids: Vec<_> = events.iter().map(|event| event.place_id.clone()).collect();
        let places = store.reader().await?.places(&ids).await?;
        let fits = |wanted: Option<&str>, area: Option<&str>| {
            wanted.is_none_or(|wanted| area.is_some_and(|area| area.starts_with(wanted)))
        };
        events.retain(|event| {
            let place = places.get(&event.place_id);
            fits(city.as_deref(), place.and_then(|place| place.city.as_deref()))
                && fits(district.as_deref(), place.and_then(|place| place.district.as_deref()))
        });
        let total = events.len();
        let page: Vec<_> = events.into_iter().skip(offset).take(limit).collect();
        let ids: Vec<_> = page.iter().map(|event| event.place_id.clone()).collect();
        let rows = store.rows_of_places(name.as_deref(), &ids).await?;
        let placed = |event: Event| {
            let own = rows.get(&event.place_id).into_iter().flatten().take(ROWS_PER_EVENT).cloned().collect();
            let place = places.get(&event.place_id).cloned();
            (event, place, own)
        };
        Ok((page.into_iter().map(placed).collect(), total))
    }

    /// Those since `--since`, of the list or census that `--name` names, else of all.
    pub(crate) async fn changes(&self) -> anyhow::Result<Changes> {
        let store = self.store().await?;
        let since = Some(self.settings.since.before(Utc::now()));
        let history = History { name: self.chosen_name(&store).await?, since, ..History::default() };
        Ok(Changes { events: store.events(&history).await?, facts: store.fact_changes(&history).await? })
    }
}
