//! A list's rows or a census's places, in one form, for the page and the report.

use std::collections::HashMap;

use serde::Deserialize;

use super::places::FACTS;
use super::results::NEEDS_PERSON;
use super::sql::{Param, Row, params, sql};
use super::{Result, ResultRow, Store};

const ROWS_PER_BATCH: u64 = 500;
/// Longer text is cut, so that a batch stays small whatever the cells hold.
const MAX_CHARACTERS: usize = 2000;
const TEXTS: &str = "name, alias, address, city, district, business_area, category, cuisine, dishes, opening_hours, phone, \
    keyword, reason, review_summary";

/// What is being browsed, by its name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    List(String),
    Census(String),
}

impl Scope {
    pub fn name(&self) -> &str {
        let (Self::List(name) | Self::Census(name)) = self;
        name
    }

    /// Its rows, with the same columns for either kind. `$1` is the name, and `$2` a column to take for `row_id` where that is NULL.
    fn select(&self) -> String {
        let facts = &*FACTS;
        let table = match self {
            Self::List(_) => {
                "SELECT *, COALESCE(row_id, cells ->> $2) AS own_id, CAST(NULL AS TEXT) AS brand FROM results WHERE input = $1".into()
            }
            // A place that is near several centres shows once.
            Self::Census(_) => {
                let blank = "lookup_id own_id row_key keyword decided_by reason reason_code reason_message former_place_id \
                             review_summary";
                let blank: Vec<_> = blank.split(' ').map(|column| format!("CAST(NULL AS TEXT) AS {column}")).collect();
                format!(
                    "SELECT CAST(NULL AS BIGINT) AS line, CAST(NULL AS DOUBLE PRECISION) AS confidence, {}, 'matched' AS status,
                            NULLIF(brand, '') AS brand, place_id, {facts}, checked_at, missing_since
                     FROM census_members m JOIN places ON id = m.place_id
                     WHERE census = $1 AND gone_since IS NULL AND NOT EXISTS (
                         SELECT 1 FROM census_members o
                         WHERE o.place_id = m.place_id AND o.census = m.census AND o.gone_since IS NULL AND o.part < m.part)",
                    blank.join(", ")
                )
            }
        };
        let texts: Vec<_> = TEXTS.split(", ").collect();
        let mut columns: Vec<_> = facts.split(", ").filter(|fact| !texts.contains(fact)).map(str::to_owned).collect();
        columns.extend(texts.iter().map(|column| {
            let cut = format!("SUBSTR({column}, 1, {MAX_CHARACTERS}) || '…'");
            format!("CASE WHEN LENGTH({column}) > {MAX_CHARACTERS} THEN {cut} ELSE {column} END AS {column}")
        }));
        format!(
            "SELECT line, lookup_id, own_id AS row_id, row_key, status, place_id, confidence, decided_by, reason_code,
                    reason_message, former_place_id, checked_at, missing_since, brand, {NEEDS_PERSON} AS needs_person, {}
             FROM ({table}) shown",
            columns.join(", ")
        )
    }
}

/// How far the database has come. What was read of a scope holds for as long as this stays the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    /// Changes with what may alter any row: a load, an erasure, a census's progress, the end of a run.
    pub whole: [u64; 4],
    /// The latest entries of the logs of answers, facts and events.
    pub logs: [u64; 3],
}

/// The centres that a census's place is near, by their place ids, with the metres to each. The nearest comes first.
pub type Nearness = Vec<(String, f64)>;

impl Store {
    async fn shown(
        &self,
        scope: &Scope,
        id_column: Option<&str>,
        tail: &str,
        more: Vec<Param>,
    ) -> Result<Vec<ResultRow>> {
        let query = sql(format!("{} {tail}", scope.select()), params![scope.name(), id_column].into_iter().chain(more));
        let read = |row: &Row| Ok(ResultRow { brand: row.get("brand")?, ..ResultRow::read(row)? });
        self.fetch(query).await?.iter().map(read).collect()
    }

    /// The next rows in the scope's own order. There are none after the last.
    pub async fn rows_after(
        &self,
        scope: &Scope,
        id_column: Option<&str>,
        last: Option<&ResultRow>,
    ) -> Result<Vec<ResultRow>> {
        let Scope::List(name) = scope else {
            let tail = format!("WHERE place_id > $3 ORDER BY place_id LIMIT {ROWS_PER_BATCH}");
            return self.shown(scope, id_column, &tail, params![last.map_or("", ResultRow::key)].into()).await;
        };
        // A range rather than a LIMIT, so that neither planner ever sorts the rest of the list.
        let next = "SELECT MIN(line) AS n FROM list_rows
                    WHERE list_id = (SELECT id FROM lists WHERE name = $1) AND removed_at IS NULL AND line > $2";
        let first = self.count(sql(next, params![name, last.and_then(|row| row.line).unwrap_or(0)])).await?;
        let end = if first == 0 { 0 } else { first + ROWS_PER_BATCH };
        self.shown(scope, id_column, "WHERE line >= $3 AND line < $4 ORDER BY line", params![first, end].into()).await
    }

    /// In the order of their [keys](ResultRow::key).
    pub async fn rows_by_key(&self, scope: &Scope, id_column: Option<&str>, keys: &[String]) -> Result<Vec<ResultRow>> {
        let among = self.dialect().among(if matches!(scope, Scope::List(_)) { "row_key" } else { "place_id" }, 3);
        let mut rows = self.shown(scope, id_column, &format!("WHERE {among}"), params![keys].into()).await?;
        let order: HashMap<_, _> = keys.iter().map(String::as_str).zip(0..).collect();
        rows.sort_by_key(|row| order.get(row.key()).copied());
        Ok(rows)
    }

    pub async fn revision(&self, scope: &Scope) -> Result<Revision> {
        let parts = [
            "MAX(load_id) FROM lists WHERE name = $1",
            "MAX(row_count) FROM lists WHERE name = $1",
            "SUM(places + calls) FROM censuses WHERE name = $1",
            "COUNT(ended_at) FROM runs",
            "MAX(id) FROM answer_changes",
            "MAX(id) FROM restaurant_changes",
            "MAX(id) FROM place_events",
        ];
        let mut numbers = [0; 7];
        for (number, part) in numbers.iter_mut().zip(parts) {
            let query = format!("SELECT CAST((SELECT {part}) AS BIGINT) AS n, $1 AS name");
            *number = self.count(sql(query, params![scope.name()])).await?;
        }
        let [load, rows, census, runs, answers, facts, events] = numbers;
        Ok(Revision { whole: [load, rows, census, runs], logs: [answers, facts, events] })
    }

    /// The keys of the rows, of any list, and of the places that the logs have mentioned since `earlier`.
    pub async fn changed_since(&self, earlier: Revision, limit: usize) -> Result<Vec<String>> {
        let query = "WITH changed AS (SELECT place_id FROM restaurant_changes WHERE id > $2
                                      UNION SELECT place_id FROM place_events WHERE id > $3)
                     SELECT row_key FROM answer_changes WHERE id > $1
                     UNION SELECT row_key FROM row_answers WHERE place_id IN (SELECT place_id FROM changed)
                     UNION SELECT place_id FROM changed LIMIT $4";
        let [answers, facts, events] = earlier.logs;
        self.texts(sql(query, params![answers, facts, events, limit])).await
    }

    /// By place id. Empty unless the census is around a list.
    pub async fn nearness(&self, census: &str, place_ids: &[String]) -> Result<HashMap<String, Nearness>> {
        let query = format!(
            "SELECT place_id, around_place_id, metres FROM census_members
             WHERE census = $1 AND gone_since IS NULL AND metres IS NOT NULL AND {} ORDER BY metres",
            self.dialect().among("place_id", 2)
        );
        let mut found: HashMap<String, Nearness> = HashMap::new();
        for row in self.fetch(sql(query, params![census, place_ids])).await? {
            found.entry(row.get("place_id")?).or_default().push((row.get("around_place_id")?, row.get("metres")?));
        }
        Ok(found)
    }

    /// The ids of the places that a census was taken around.
    pub async fn centre_ids(&self, census: &str) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT around_place_id FROM census_members WHERE census = $1 AND metres IS NOT NULL";
        self.fetch(sql(query, params![census])).await?.iter().map(|row| row.get("around_place_id")).collect()
    }

    /// The rows of `list` that a census was taken around.
    pub async fn centres(&self, census: &str, list: &str) -> Result<Vec<ResultRow>> {
        let tail = "WHERE place_id IN (SELECT around_place_id FROM census_members WHERE census = $3) ORDER BY line";
        self.shown(&Scope::List(list.into()), None, tail, params![census].into()).await
    }

    /// How many different restaurants these lists are matched to.
    pub async fn restaurant_count(&self, lists: Vec<String>) -> Result<u64> {
        let among = self.dialect().among("input", 1);
        self.count(sql(format!("SELECT COUNT(DISTINCT place_id) AS n FROM results WHERE {among}"), params![lists]))
            .await
    }
}
