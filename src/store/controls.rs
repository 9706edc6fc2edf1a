//! What control queries are made of: known places, and the table `answered_requests`.

use async_trait::async_trait;

use super::places::read_place;
use super::sql::{Param, or_update, params, sql};
use super::{Result, Store};
use crate::domain::place::Place;
use crate::services::gateway::Request;
use crate::sources::PastAnswers;

#[async_trait]
impl PastAnswers for Store {
    async fn some_places(&self, source: &str, limit: usize) -> Result<Vec<Place>> {
        let query = "SELECT * FROM places WHERE id IN (
                         SELECT id FROM places
                         WHERE SUBSTR(id, 1, LENGTH($1)) = $1 AND business_status = 'open' AND lng IS NOT NULL
                         ORDER BY random() LIMIT $2)
                     ORDER BY random()";
        self.fetch(sql(query, params![format!("{source}:"), limit])).await?.iter().map(read_place).collect()
    }

    async fn answered_request(&self, caller: &str, way: &str) -> Result<Option<Request>> {
        let query = "SELECT request FROM answered_requests WHERE caller = $1 AND way = $2";
        self.fetch(sql(query, params![caller, way])).await?.first().map(|row| row.json("request")).transpose()
    }

    async fn keep_answered_request(&self, caller: &str, way: &str, request: &Request) -> Result<()> {
        let again = or_update("(caller, way)", "request");
        let insert = format!("INSERT INTO answered_requests (caller, way, request) VALUES ($1, $2, $3) {again}");
        let request = Param::from(serde_json::to_string(request).unwrap_or_default());
        self.execute(sql(insert, [caller.into(), way.into(), request])).await.map(drop)
    }
}
