//! The `decisions` table, which a person's choice writes.

use chrono::Utc;

use super::sql::{or_update, params, sql};
use super::{Facts, Result, Store, Subject, failures, restaurants};
use crate::domain::place::Place;
use crate::domain::query::Query;

impl Store {
    /// What a lookup asks, whether or not it has been tried. `None` for an unknown id.
    pub async fn query_of(&self, lookup_id: &str) -> Result<Option<Query>> {
        let query = "SELECT CAST(query AS TEXT) AS query FROM lookups WHERE id = $1
                     UNION ALL SELECT CAST(query AS TEXT) FROM input_lookups WHERE lookup_id = $1";
        self.fetch(sql(query, params![lookup_id])).await?.first().map(|row| row.json("query")).transpose()
    }

    /// A place that was ever a candidate or a match.
    pub async fn known_place(&self, place_id: &str) -> Result<Option<Place>> {
        Ok(Facts::read(&mut self.reader().await?, vec![place_id.into()]).await?.newest(place_id))
    }

    /// Stores a choice with its restaurant; `None` is none of the candidates. Says whether the choice is new.
    pub async fn decide(&self, lookup_id: &str, place: Option<&Place>) -> Result<bool> {
        self.transaction(|mut connection| async move {
            restaurants::upsert(&mut connection, None, place.map(std::slice::from_ref).unwrap_or_default()).await?;
            let insert = format!(
                "INSERT INTO decisions (lookup_id, place_id, decided_at) VALUES ($1, $2, $3) {}
                 WHERE decisions.place_id IS DISTINCT FROM excluded.place_id",
                or_update("(lookup_id)", "place_id, decided_at")
            );
            let values = params![lookup_id, place.map(|place| place.id.as_str()), Utc::now()];
            let restore = sql("DELETE FROM set_aside_decisions WHERE lookup_id = $1", params![lookup_id]);
            let is_new = connection.execute(sql(insert, values)).await? + connection.execute(restore).await? > 0;
            let lookup = Subject::Lookup { id: lookup_id.into(), line: None, keyword: String::new() };
            failures::resolve(&mut connection, &[lookup]).await?;
            connection.commit().await?;
            Ok(is_new)
        })
        .await
    }

    /// Lets the verdict show again. Says whether there was a decision.
    pub async fn undo_decision(&self, lookup_id: &str) -> Result<bool> {
        Ok(self.execute(sql("DELETE FROM decisions WHERE lookup_id = $1", params![lookup_id])).await? > 0)
    }
}
