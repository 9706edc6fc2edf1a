//! Moving what hangs on a place's id to its new one.

use super::Result;
use super::sql::{Connection, params, sql};

/// What the web says of a restaurant.
const RESEARCH: [&str; 6] =
    ["review_checks", "review_sources", "review_summaries", "review_points", "review_dishes", "place_questions"];

impl Connection {
    /// Moves its research, its matches that followed rows, and its place in each census. Lookups and decisions are the caller's.
    pub async fn move_to_new_id(&mut self, old: &str, new: &str) -> Result<()> {
        let has_research = self.count(sql("SELECT COUNT(*) AS n FROM review_checks WHERE place_id = $1", params![old]));
        if has_research.await? > 0 {
            self.forget_reviews(&[new.into()]).await?;
        }
        let mut statements: Vec<_> =
            RESEARCH.iter().map(|table| format!("UPDATE {table} SET place_id = $2 WHERE place_id = $1")).collect();
        statements.extend(
            [
                "UPDATE list_rows SET followed_place_id = $2 WHERE followed_lookup_id IS NOT NULL AND followed_place_id = $1",
                "UPDATE written_cells SET place_id = $2 WHERE place_id = $1",
                "UPDATE audit_rows SET place_id = $2 WHERE place_id = $1",
                // A pass may have found the new id already, and taken it for an opening.
                "DELETE FROM census_members WHERE place_id = $2 AND NOT counted AND EXISTS (
                     SELECT 1 FROM census_members o
                     WHERE o.place_id = $1 AND o.census = census_members.census AND o.part = census_members.part)",
                "UPDATE census_members SET place_id = $2 WHERE place_id = $1 AND NOT EXISTS (
                     SELECT 1 FROM census_members o
                     WHERE o.place_id = $2 AND o.census = census_members.census AND o.part = census_members.part)",
                "DELETE FROM census_members WHERE place_id = $1 AND $1 <> $2",
                "UPDATE census_members SET part = $2, around_place_id = $2 WHERE part = $1 AND NOT EXISTS (
                     SELECT 1 FROM census_parts p WHERE p.census = census_members.census AND p.part = $2)",
                "UPDATE census_parts SET part = $2 WHERE part = $1 AND NOT EXISTS (
                     SELECT 1 FROM census_parts p WHERE p.census = census_parts.census AND p.part = $2)",
                "DELETE FROM census_members WHERE place_id = $2 AND part = $2 AND $1 <> $2",
            ]
            .map(Into::into),
        );
        for statement in statements {
            self.execute(sql(statement, params![old, new])).await?;
        }
        Ok(())
    }

    /// The lookups that have this place among their candidates, and the rows that have turned it down.
    pub async fn mentions_of(&mut self, place_id: &str) -> Result<(Vec<String>, Vec<String>)> {
        let holds = |column: &str| format!("REPLACE(CAST({column} AS TEXT), $1, '') <> CAST({column} AS TEXT)");
        let quoted = serde_json::to_string(place_id).unwrap_or_default();
        let lookups = format!("SELECT id FROM lookups WHERE {}", holds("candidates"));
        let rows = format!("SELECT row_key FROM row_decisions WHERE {}", holds("rejected"));
        Ok((self.texts(sql(lookups, params![&quoted])).await?, self.texts(sql(rows, params![&quoted])).await?))
    }
}
