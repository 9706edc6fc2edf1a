//! A list's rows or a census's places, filtered, sorted and paged for the page and the report.

mod conditions;
mod figures;

use serde::Deserialize;

use self::conditions::Conditions;
pub use self::conditions::Filter;
pub use self::figures::Tallies;
use super::places::FACTS;
use super::results::NEEDS_PERSON;
use super::sql::{Row, params, sql};
use super::{Result, ResultRow, Store};

const ROWS_PER_BATCH: u64 = 500;
/// Longer text is cut, so that a batch stays small whatever the cells hold.
const MAX_CHARACTERS: usize = 2000;
const TEXTS: &str = "name, alias, address, city, district, business_area, category, cuisine, dishes, opening_hours, phone, \
    keyword, reason, review_summary";

/// What is being browsed, by its name.
#[derive(Clone, Debug, Deserialize)]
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

    /// Its rows as the table `shown`, with the same columns for either kind. The name is bound as `$1`.
    fn table(&self) -> String {
        let facts = &*FACTS;
        match self {
            Self::List(_) => "(SELECT *, CAST(NULL AS TEXT) AS brand, CAST(NULL AS DOUBLE PRECISION) AS metres
                               FROM results WHERE input = $1) shown"
                .into(),
            // A place that is near several centres shows once, with the nearest.
            Self::Census(_) => {
                let blank = "lookup_id row_id row_key decided_by reason reason_code reason_message former_place_id review_summary";
                let blank: Vec<_> = blank.split(' ').map(|column| format!("CAST(NULL AS TEXT) AS {column}")).collect();
                format!(
                    "(SELECT CAST(NULL AS BIGINT) AS line, CAST(NULL AS DOUBLE PRECISION) AS confidence, {},
                             (SELECT r.keyword FROM row_answers a JOIN list_rows r ON r.row_key = a.row_key
                              WHERE a.place_id = m.around_place_id AND r.removed_at IS NULL AND r.list_id IN (
                                  SELECT i.id FROM lists i JOIN censuses c ON c.around = i.name WHERE c.name = $1)
                              ORDER BY r.line LIMIT 1) AS keyword, 'matched' AS status,
                             NULLIF(brand, '') AS brand, metres, place_id, {facts}, checked_at, missing_since
                      FROM census_members m JOIN places ON id = m.place_id
                      WHERE census = $1 AND gone_since IS NULL AND NOT EXISTS (
                          SELECT 1 FROM census_members o
                          WHERE o.census = m.census AND o.place_id = m.place_id AND o.gone_since IS NULL
                          AND (COALESCE(o.metres, 0), o.part) < (COALESCE(m.metres, 0), m.part))) shown",
                    blank.join(", ")
                )
            }
        }
    }

    /// The column that is unique, and gives the order when nothing else does.
    fn key(&self) -> &'static str {
        match self {
            Self::List(_) => "line",
            Self::Census(_) => "place_id",
        }
    }

    /// `SELECT … FROM shown`, for [`read`].
    fn select(&self) -> String {
        let texts: Vec<_> = TEXTS.split(", ").collect();
        let mut columns: Vec<_> = FACTS.split(", ").filter(|fact| !texts.contains(fact)).map(str::to_owned).collect();
        columns.extend(texts.iter().map(|column| format!("SUBSTR({column}, 1, {MAX_CHARACTERS}) AS {column}")));
        format!(
            "SELECT line, lookup_id, row_id, row_key, status, place_id, confidence, decided_by, reason_code, reason_message,
                    former_place_id, checked_at, missing_since, brand, metres, {NEEDS_PERSON} AS needs_person, {}
             FROM {}",
            columns.join(", "),
            self.table()
        )
    }
}

/// A column to sort by.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Name,
    District,
    Cuisine,
    Rating,
    Price,
    Line,
    Metres,
    Reviews,
}

impl Sort {
    fn expression(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::District => "district",
            Self::Cuisine => "COALESCE(cuisine, category)",
            Self::Rating => "rating",
            Self::Price => "price",
            Self::Line => "line",
            Self::Metres => "metres",
            Self::Reviews => "(SELECT COUNT(*) FROM review_sources s WHERE s.place_id = shown.place_id)",
        }
    }
}

/// One page of the rows that pass a filter.
#[derive(Debug, Deserialize)]
pub struct RowQuery {
    pub filter: Filter,
    pub sort: Option<Sort>,
    pub descending: bool,
    pub offset: u64,
    pub limit: u64,
}

fn read(row: &Row) -> Result<ResultRow> {
    Ok(ResultRow { brand: row.get("brand")?, metres: row.get("metres")?, ..ResultRow::read(row)? })
}

impl Store {
    /// The page's rows, and how many pass the filter in all.
    pub async fn browse(&self, scope: &Scope, query: &RowQuery) -> Result<(Vec<ResultRow>, u64)> {
        let conditions = Conditions::new(self, scope, &query.filter).await?;
        let direction = if query.descending { "DESC" } else { "ASC" };
        let by = |sort: Sort| {
            // A shop that has closed is not the best rated or the cheapest.
            let is_ranking = matches!(sort, Sort::Rating | Sort::Price | Sort::Metres | Sort::Reviews);
            let trading = if is_ranking { "business_status = 'open' DESC NULLS LAST, " } else { "" };
            format!("{trading}{} {direction} NULLS LAST, ", sort.expression())
        };
        let order = query.sort.map(by).unwrap_or_default();
        let (limit, offset) = (query.limit.min(ROWS_PER_BATCH), query.offset.min(u32::MAX.into()));
        let (select, passing, key) = (scope.select(), conditions.all(), scope.key());
        let page = format!("{select} WHERE {passing} ORDER BY {order}{key} LIMIT {limit} OFFSET {offset}");
        let count = format!("SELECT COUNT(*) AS n FROM {} WHERE {passing}", scope.table());
        let (rows, total) = tokio::try_join!(self.fetch(conditions.bind(page)), self.count(conditions.bind(count)))?;
        Ok((rows.iter().map(read).collect::<Result<_>>()?, total))
    }

    /// How many of the rows that pass the filter are closed, suspended or missing.
    pub async fn count_not_trading(&self, scope: &Scope, filter: &Filter) -> Result<u64> {
        let conditions = Conditions::new(self, scope, filter).await?;
        let (table, passing) = (scope.table(), conditions.all());
        let count = format!("SELECT COUNT(*) AS n FROM {table} WHERE {passing} AND business_status <> 'open'");
        self.count(conditions.bind(count)).await
    }

    /// The next rows in the scope's own order. There are none after the last.
    pub async fn rows_after(&self, scope: &Scope, last: Option<&ResultRow>) -> Result<Vec<ResultRow>> {
        let select = scope.select();
        let query = match scope {
            // A range rather than a LIMIT, so that neither planner ever sorts the rest of the list.
            Scope::List(name) => {
                let next = "SELECT MIN(line) AS n FROM list_rows
                            WHERE list_id = (SELECT id FROM lists WHERE name = $1) AND removed_at IS NULL AND line > $2";
                let first = self.count(sql(next, params![name, last.and_then(|row| row.line).unwrap_or(0)])).await?;
                let end = if first == 0 { 0 } else { first + ROWS_PER_BATCH };
                sql(format!("{select} WHERE line >= $2 AND line < $3 ORDER BY line"), params![name, first, end])
            }
            Scope::Census(name) => {
                let after = last.and_then(|row| row.place.as_ref()).map_or("", |place| &place.id);
                sql(
                    format!("{select} WHERE place_id > $2 ORDER BY place_id LIMIT {ROWS_PER_BATCH}"),
                    params![name, after],
                )
            }
        };
        self.fetch(query).await?.iter().map(read).collect()
    }

    /// How many different restaurants these lists are matched to.
    pub async fn restaurant_count(&self, lists: Vec<String>) -> Result<u64> {
        let among = self.dialect().among("input", 1);
        self.count(sql(format!("SELECT COUNT(DISTINCT place_id) AS n FROM results WHERE {among}"), params![lists]))
            .await
    }

    /// Whether any of its places has review pages.
    pub async fn has_reviews(&self, scope: &Scope) -> Result<bool> {
        let query = format!(
            "SELECT COUNT(*) AS n FROM (SELECT 1 FROM review_sources WHERE place_id IN (SELECT place_id FROM {}) LIMIT 1) found",
            scope.table()
        );
        Ok(self.count(sql(query, params![scope.name()])).await? > 0)
    }
}
