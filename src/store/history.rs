//! The changes of rows' answers, which the view `row_history` shows.

use super::sql::{Connection, Row, params};
use super::{Result, Store};
use crate::domain::decision::{AnswerChange, Author};

pub(super) fn read_author(row: &Row) -> Result<Author> {
    Ok(Author { actor: row.get("actor")?, channel: row.word("channel")? })
}

impl Connection {
    pub async fn add_history(&mut self, changes: &[AnswerChange]) -> Result<()> {
        let rows = changes.iter().map(|change| {
            let AnswerChange { row_key, author, old_status, new_status, old_place_id, new_place_id, .. } = change;
            let who = params![row_key, change.changed_at, &author.actor, author.channel.map(<&str>::from)];
            let statuses = params![<&str>::from(*old_status), <&str>::from(*new_status)];
            who.into_iter().chain(statuses).chain(params![old_place_id, new_place_id, &change.reason_code])
        });
        let target = "answer_changes (row_key, changed_at, actor, channel, old_status, new_status, old_place_id, new_place_id, reason_code)";
        self.insert(target, rows.collect(), "").await
    }
}

impl Store {
    /// Oldest first.
    pub async fn history_of(&self, row_keys: &[String]) -> Result<Vec<AnswerChange>> {
        let mut changes = Vec::new();
        for row in self.fetch_among("SELECT * FROM row_history", "row_key", row_keys).await? {
            let change = AnswerChange {
                input: row.get("input")?,
                row_key: row.get("row_key")?,
                row_id: row.get("row_id")?,
                changed_at: row.get("changed_at")?,
                author: read_author(&row)?,
                old_status: row.word("old_status")?.unwrap_or_default(),
                new_status: row.word("new_status")?.unwrap_or_default(),
                old_place_id: row.get("old_place_id")?,
                new_place_id: row.get("new_place_id")?,
                reason_code: row.get("reason_code")?,
            };
            changes.push((row.number("id")?, change));
        }
        changes.sort_by_key(|(id, _)| *id);
        Ok(changes.into_iter().map(|(_, change)| change).collect())
    }
}
