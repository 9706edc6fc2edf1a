//! The `row_decisions` table: each row's own decision.

use super::history::read_author;
use super::sql::{Connection, Param, Row, or_update, params, sql};
use super::{Result, read_message, stored_message};
use crate::domain::decision::{Decision, SetAside};

const COLUMNS: &str = "place_id, rejected, lookup_id, query, cells, decided_at, actor, channel, \
    set_aside_at, set_aside_cause, reason, reason_message, lends_to_lookup, lends_to_cells";
const SELECT: &str = "SELECT d.*, CAST(d.rejected AS TEXT) AS rejected_text, CAST(d.query AS TEXT) AS query_text,
                             CAST(d.cells AS TEXT) AS cells_text, CAST(d.set_aside_cause AS TEXT) AS cause_text, l.name
                      FROM row_decisions d JOIN list_rows w ON w.row_key = d.row_key LEFT JOIN lists l ON l.id = w.list_id";

/// A decision that other rows may use.
#[derive(Clone, Debug)]
pub struct Lender {
    pub decision: Decision,
    /// `None` for a decision on a single lookup.
    pub list: Option<String>,
}

fn read(row: &Row) -> Result<Decision> {
    let set_aside = match row.get("set_aside_at")? {
        Some(at) => {
            let reason = read_message(row, "reason_message", "reason")?.unwrap_or_default();
            Some(SetAside { at, cause: row.json("cause_text")?, reason })
        }
        None => None,
    };
    Ok(Decision {
        row_key: row.get("row_key")?,
        source: row.get("source")?,
        place_id: row.get("place_id")?,
        rejected: row.json("rejected_text")?,
        lookup_id: row.get("lookup_id")?,
        query: row.json("query_text")?,
        cells: row.json("cells_text")?,
        decided_at: row.get("decided_at")?,
        author: read_author(row)?,
        set_aside,
        lends_to_lookup: row.get("lends_to_lookup")?,
        lends_to_cells: row.get("lends_to_cells")?,
    })
}

fn read_lender(row: &Row) -> Result<Lender> {
    Ok(Lender { decision: read(row)?, list: row.get("name")? })
}

fn values(decision: &Decision) -> Vec<Param> {
    let Decision { row_key, source, place_id, rejected, lookup_id, query, cells, author, set_aside, .. } = decision;
    let (set_aside, reason) = (set_aside.as_ref(), set_aside.as_ref().map(|it| &it.reason));
    let mut values = Vec::from(params![row_key, source, place_id, Param::json(rejected), lookup_id]);
    values.extend([Param::json(query), Param::json(cells)]);
    values.extend(params![decision.decided_at, &author.actor, author.channel.map(<&str>::from)]);
    values.extend(params![set_aside.map(|it| it.at), Param::json(&set_aside.map(|it| &it.cause))]);
    values.extend(params![reason.map(ToString::to_string), stored_message(reason)]);
    values.extend(params![&decision.lends_to_lookup, &decision.lends_to_cells]);
    values
}

impl Connection {
    /// The decisions of these rows, for whatever source.
    pub async fn decisions(&mut self, row_keys: &[String]) -> Result<Vec<Decision>> {
        self.fetch_among(SELECT, "d.row_key", row_keys).await?.iter().map(read).collect()
    }

    pub async fn decisions_for_place(&mut self, place_id: &str) -> Result<Vec<Decision>> {
        self.fetch_among(SELECT, "d.place_id", &[place_id.into()]).await?.iter().map(read).collect()
    }

    /// The decisions of the rows that have one of these lookups, in any list or none.
    pub async fn decisions_on_lookups(&mut self, lookup_ids: &[String]) -> Result<Vec<Lender>> {
        self.fetch_among(SELECT, "d.source = w.source AND w.lookup_id", lookup_ids)
            .await?
            .iter()
            .map(read_lender)
            .collect()
    }

    /// The decisions on these lookups that were made outside any list, and that no row has taken yet.
    pub async fn unlisted_decisions(&mut self, lookup_ids: &[String]) -> Result<Vec<Decision>> {
        self.fetch_among(SELECT, "w.list_id IS NULL AND w.lookup_id", lookup_ids).await?.iter().map(read).collect()
    }

    /// The decisions in force that are lent to one of these lookups or keys of cells.
    pub async fn lenders(&mut self, lookup_ids: &[String], cells_keys: &[String]) -> Result<Vec<Lender>> {
        let mut rows = self.fetch_among(SELECT, "set_aside_at IS NULL AND lends_to_lookup", lookup_ids).await?;
        rows.extend(self.fetch_among(SELECT, "set_aside_at IS NULL AND lends_to_cells", cells_keys).await?);
        rows.iter().map(read_lender).collect()
    }

    pub async fn put_decisions(&mut self, decisions: &[Decision]) -> Result<()> {
        let target = format!("row_decisions (row_key, source, {COLUMNS})");
        self.insert(&target, decisions.iter().map(values).collect(), &or_update("(row_key, source)", COLUMNS)).await
    }

    pub async fn delete_decision(&mut self, decision: &Decision) -> Result<()> {
        let delete = "DELETE FROM row_decisions WHERE row_key = $1 AND source = $2";
        self.execute(sql(delete, params![&decision.row_key, &decision.source])).await.map(drop)
    }
}
