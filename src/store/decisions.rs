//! The `decisions` table, which a person's choice writes.

use chrono::Utc;

use super::sql::{Connection, or_update, params, sql};
use super::{Result, Store, Subject, stored_message};
use crate::domain::lookup::Loss;
use crate::domain::query::Query;
use crate::messages::Message;

const IN_FORCE: &str =
    "FROM decisions WHERE place_id = $1 AND lookup_id NOT IN (SELECT lookup_id FROM set_aside_decisions)";

impl Store {
    /// What a lookup asks, whether or not it has been tried. `None` for an unknown id.
    pub async fn query_of(&self, lookup_id: &str) -> Result<Option<Query>> {
        let query = "SELECT CAST(query AS TEXT) AS query FROM lookups WHERE id = $1
                     UNION ALL SELECT CAST(query AS TEXT) FROM input_lookups WHERE lookup_id = $1";
        self.fetch(sql(query, params![lookup_id])).await?.first().map(|row| row.json("query")).transpose()
    }

    /// Stores a choice of a stored place; `None` is none of the candidates. Says whether the choice is new.
    pub async fn decide(&self, lookup_id: &str, place_id: Option<&str>) -> Result<bool> {
        self.transaction(|mut connection| async move {
            connection.mark_restaurants(place_id.map(str::to_owned).as_slice()).await?;
            let untried = "INSERT INTO lookups (id, keyword, query, status, reason, run_id)
                           SELECT lookup_id, query ->> 'keyword', query, 'pending', '', 0 FROM input_lookups
                           WHERE lookup_id = $1 ON CONFLICT DO NOTHING";
            connection.execute(sql(untried, params![lookup_id])).await?;
            let insert = format!(
                "INSERT INTO decisions (lookup_id, place_id, decided_at) VALUES ($1, $2, $3) {}
                 WHERE decisions.place_id IS DISTINCT FROM excluded.place_id",
                or_update("(lookup_id)", "place_id, decided_at")
            );
            let values = params![lookup_id, place_id, Utc::now()];
            let restore = sql("DELETE FROM set_aside_decisions WHERE lookup_id = $1", params![lookup_id]);
            let is_new = connection.execute(sql(insert, values)).await? + connection.execute(restore).await? > 0;
            connection.resolve_failures(&[Subject::lookup(lookup_id)]).await?;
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

impl Connection {
    /// Sets aside the decisions for a lost place, and returns their lookups' ids.
    pub async fn set_decisions_aside(&mut self, loss: &Loss, reason: &Message) -> Result<Vec<String>> {
        let insert = format!(
            "INSERT INTO set_aside_decisions (lookup_id, set_aside_at, reason, reason_message)
             SELECT lookup_id, $2, $3, $4 {IN_FORCE} RETURNING lookup_id"
        );
        self.texts(sql(insert, params![&loss.place_id, loss.found_at, reason, stored_message(Some(reason))])).await
    }
}
