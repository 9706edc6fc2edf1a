//! What happened to places: the tables `place_events` and `restaurant_changes`, and what was sent to a chat.

use chrono::{DateTime, Utc};

use super::sql::{Connection, Param, Row, params, sql};
use super::{Result, Store, Told};
use crate::domain::event::{Event, EventCounts, EventKind, FactChange};
use crate::domain::run::Run;

/// Which part of the history to read. The default is all of it.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// A list or a census.
    pub name: Option<String>,
    pub place_id: Option<String>,
    pub since: Option<DateTime<Utc>>,
    pub limit: Option<u64>,
    pub offset: u64,
    /// Leaves out the changed facts that an event already tells of, such as the name of a shop that has closed.
    pub is_brief: bool,
}

/// The events of a list or census that no notification has delivered.
#[derive(Debug, Default)]
pub struct UnsentEvents {
    /// Oldest first.
    pub events: Vec<Event>,
    last_id: u64,
}

impl UnsentEvents {
    /// What records that the list or census `name` has had them.
    pub fn told(&self, name: &str) -> Option<Told> {
        (self.last_id > 0).then(|| Told { subject: format!("news:{name}"), last_event_id: self.last_id })
    }
}

/// Whether a row of the list `$1` shows `e.place_id`, or lost it or left the list no earlier than the column `time` of `e`.
fn concerns_list(time: &str) -> String {
    let through = |condition: String| {
        format!(
            "EXISTS (SELECT 1 FROM row_answers a CROSS JOIN list_rows w CROSS JOIN lists l
                     WHERE {condition} AND w.row_key = a.row_key AND l.id = w.list_id AND l.name = $1
                       AND (w.removed_at IS NULL OR e.{time} <= w.removed_at))"
        )
    };
    let lost = format!("a.former_place_id = e.place_id AND e.{time} <= a.lost_at");
    format!("({} OR {})", through("a.place_id = e.place_id".into()), through(lost))
}

/// Whether the event `e` belongs to the list or census `$1`. A list's run also notices what happened to other lists' shops.
fn belongs_to_name() -> String {
    format!(
        "(e.census = $1 OR e.run_id IN (SELECT id FROM runs WHERE input = $1 AND input IN (SELECT name FROM censuses))
          OR e.kind NOT IN ('appeared', 'disappeared') AND ({} OR EXISTS (
              SELECT 1 FROM census_members m WHERE m.census = $1 AND m.place_id = e.place_id
                AND e.seen_at >= m.first_seen_at AND e.seen_at <= COALESCE(m.gone_since, e.seen_at))))",
        concerns_list("seen_at")
    )
}

impl History {
    /// The `WHERE` clause over the table `e`, and its values `$1` to `$3`.
    fn filter(&self, of_name: &str, time: &str) -> (String, [Param; 3]) {
        let of_place = if self.place_id.is_some() { "e.place_id = $2" } else { "$2 IS NULL" };
        let clause = format!("WHERE e.{time} >= $3 AND {of_place} AND ($1 IS NULL OR {of_name})");
        (clause, params![&self.name, &self.place_id, self.since.unwrap_or_default()])
    }

    fn filter_of_facts(&self) -> (String, [Param; 3]) {
        let (filter, values) = self.filter(&concerns_list("changed_at"), "changed_at");
        let is_untold = " AND NOT EXISTS (
            SELECT 1 FROM place_events v WHERE v.place_id = e.place_id AND v.seen_at = e.changed_at
              AND (e.field IN ('name', 'business_status') AND v.kind <> 'moved' OR e.field IN ('lng', 'lat') AND v.kind = 'moved'))";
        (filter + if self.is_brief { is_untold } else { "" }, values)
    }

    fn page(&self) -> String {
        format!("ORDER BY e.id DESC LIMIT {} OFFSET {}", self.limit.unwrap_or(u32::MAX.into()), self.offset)
    }
}

impl Store {
    /// Newest first.
    pub async fn events(&self, history: &History) -> Result<Vec<Event>> {
        let (filter, values) = history.filter(&belongs_to_name(), "seen_at");
        let query = format!("SELECT * FROM place_events e {filter} {}", history.page());
        self.fetch(sql(query, values)).await?.iter().map(read_event).collect()
    }

    /// Ignores the limit and the offset.
    pub async fn event_counts(&self, history: &History) -> Result<EventCounts> {
        let (filter, values) = history.filter(&belongs_to_name(), "seen_at");
        let query = format!("SELECT kind, COUNT(*) AS n FROM place_events e {filter} GROUP BY kind");
        self.fetch(sql(query, values)).await?.iter().map(read_count).collect()
    }

    /// Those that a run found, and that concern its list or census.
    pub async fn event_counts_of_run(&self, run: &Run) -> Result<EventCounts> {
        let query = format!(
            "SELECT kind, COUNT(*) AS n FROM place_events e WHERE run_id = $2 AND ($1 IS NULL OR {}) GROUP BY kind",
            belongs_to_name()
        );
        self.fetch(sql(query, params![&run.input, run.id])).await?.iter().map(read_count).collect()
    }

    /// Newest first.
    pub async fn fact_changes(&self, history: &History) -> Result<Vec<FactChange>> {
        let (filter, values) = history.filter_of_facts();
        let query = format!(
            "SELECT e.*, COALESCE((SELECT later.name FROM place_events later
                                   WHERE later.place_id = e.place_id AND later.kind = 'replaced' AND later.seen_at > e.changed_at
                                   ORDER BY later.id LIMIT 1), r.name) AS name
             FROM restaurant_changes e JOIN restaurants r ON r.id = e.place_id {filter} {}",
            history.page()
        );
        let read = |row: &Row| {
            Ok(FactChange {
                place_id: row.get("place_id")?,
                name: row.get("name")?,
                field: row.get("field")?,
                old_value: row.get("old_value")?,
                new_value: row.get("new_value")?,
                changed_at: row.get("changed_at")?,
            })
        };
        self.fetch(sql(query, values)).await?.iter().map(read).collect()
    }

    /// Ignores the limit and the offset.
    pub async fn fact_change_count(&self, history: &History) -> Result<u64> {
        let (filter, values) = history.filter_of_facts();
        self.count(sql(format!("SELECT COUNT(*) AS n FROM restaurant_changes e {filter}"), values)).await
    }

    /// Oldest first.
    pub async fn events_of_places(&self, place_ids: &[String]) -> Result<Vec<Event>> {
        let rows = self.fetch_among("SELECT * FROM place_events", "place_id", place_ids).await?;
        let mut events = rows.iter().map(read_event).collect::<Result<Vec<_>>>()?;
        events.sort_by_key(|event| event.seen_at);
        Ok(events)
    }

    /// Whichever run found them, since lists share restaurants; but none from before the list's first run.
    pub async fn unsent_events(&self, name: &str) -> Result<UnsentEvents> {
        let query = format!(
            "SELECT * FROM place_events e
             WHERE e.id > COALESCE((SELECT last_event_id FROM notifications WHERE subject = 'news:' || $1), 0)
               AND e.seen_at >= CASE WHEN e.run_id IN (SELECT id FROM runs WHERE input = $1) THEN e.seen_at
                                     ELSE (SELECT MIN(started_at) FROM runs WHERE input = $1) END
               AND {} ORDER BY e.id",
            belongs_to_name()
        );
        let rows = self.fetch(sql(query, params![name])).await?;
        let last_id = rows.last().map_or(Ok(0), |row| row.number("id"))?;
        Ok(UnsentEvents { events: rows.iter().map(read_event).collect::<Result<_>>()?, last_id })
    }
}

fn read_kind(row: &Row) -> Result<EventKind> {
    // The column is never NULL.
    Ok(row.word("kind")?.unwrap_or(EventKind::Missing))
}

fn read_count(row: &Row) -> Result<(EventKind, u64)> {
    Ok((read_kind(row)?, row.number("n")?))
}

fn read_event(row: &Row) -> Result<Event> {
    Ok(Event {
        place_id: row.get("place_id")?,
        name: row.get("name")?,
        kind: read_kind(row)?,
        old_value: row.get("old_value")?,
        new_value: row.get("new_value")?,
        census: row.get("census")?,
        run_id: Some(row.number("run_id")?).filter(|&id| id > 0),
        seen_at: row.get("seen_at")?,
    })
}

impl Connection {
    /// Stores events as found by this run.
    pub async fn add_events(&mut self, run_id: Option<u64>, events: &[Event]) -> Result<()> {
        let rows =
            events.iter().map(|Event { place_id, name, kind, old_value, new_value, census, seen_at, .. }| {
                params![place_id, name, <&str>::from(*kind), old_value, new_value, census, run_id, *seen_at]
            });
        let target = "place_events (place_id, name, kind, old_value, new_value, census, run_id, seen_at)";
        self.insert(target, rows.collect(), "").await
    }

    pub async fn add_fact_changes(&mut self, changes: &[FactChange]) -> Result<()> {
        let rows = changes.iter().map(|FactChange { place_id, field, old_value, new_value, changed_at, .. }| {
            params![place_id, field, old_value, new_value, *changed_at]
        });
        self.insert("restaurant_changes (place_id, field, old_value, new_value, changed_at)", rows.collect(), "").await
    }
}
