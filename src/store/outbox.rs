//! The `outbox` table: what a group chat has yet to hear, and the conditions that it has heard of and that still last.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::sql::{Connection, Row, or_update, params, sql};
use super::{Lock, Result, Store};
use crate::messages::{Message, to_stored_json};

const COLUMNS: &str = "outbox (input, position, sender, cause, message, message_json, raised_at, is_sent)";

/// One thing to tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alert {
    /// The shard or the watchdog that raised it. Empty for a whole run.
    pub sender: String,
    /// What tells a lasting condition from others. `None` for something that happens once.
    pub cause: Option<String>,
    pub message: Message,
    /// Lines that may name shops.
    pub details: Vec<Message>,
    pub raised_at: DateTime<Utc>,
    pub is_sent: bool,
}

impl Alert {
    pub fn new(message: Message) -> Self {
        Self { sender: String::new(), cause: None, message, details: Vec::new(), raised_at: Utc::now(), is_sent: false }
    }

    pub fn text(&self) -> Message {
        Message::lines([&self.message].into_iter().chain(&self.details))
    }
}

/// A row of `notifications`: what must not be told again.
pub struct Told {
    pub(super) subject: String,
    pub(super) last_event_id: u64,
}

impl Told {
    /// That this month's quota is nearly spent.
    pub fn quota(meter: &str, month: &str) -> Self {
        Self { subject: format!("quota:{meter}:{month}"), last_event_id: 0 }
    }
}

impl Store {
    /// Held from reading a list's alerts until they are stored again, so that shards that end together repeat nothing.
    pub async fn lock_for_notifying(&self, name: &str) -> Result<Lock> {
        self.wait_for_lock(&format!("notify {name}")).await
    }

    pub async fn was_told(&self, told: &Told) -> Result<bool> {
        let query = "SELECT COUNT(*) AS n FROM notifications WHERE subject = $1";
        Ok(self.count(sql(query, params![&told.subject])).await? > 0)
    }

    /// Oldest first.
    pub async fn alerts(&self, name: &str) -> Result<Vec<Alert>> {
        self.reader().await?.alerts(name).await
    }

    pub async fn add_alerts(&self, name: &str, more: Vec<Alert>) -> Result<()> {
        let lock = self.lock_for_notifying(name).await?;
        self.put_alerts(name, &[], &[self.alerts(name).await?, more].concat(), &[]).await?;
        lock.release().await
    }

    /// Makes `alerts` those of `name`, in place of its own and those under `other_names`.
    pub async fn put_alerts(&self, name: &str, other_names: &[String], alerts: &[Alert], told: &[Told]) -> Result<()> {
        self.transaction(|mut connection| async move {
            connection.execute_among("DELETE FROM outbox", "input", other_names).await?;
            connection.replace_alerts(name, alerts).await?;
            let rows = told.iter().map(|told| params![&told.subject, told.last_event_id, Utc::now()]).collect();
            let again = or_update("(subject)", "last_event_id, sent_at");
            connection.insert("notifications (subject, last_event_id, sent_at)", rows, &again).await?;
            connection.commit().await
        })
        .await
    }
}

impl Connection {
    pub(super) async fn alerts(&mut self, name: &str) -> Result<Vec<Alert>> {
        let read = |row: &Row| {
            let (message, details) = row.json("message_json")?;
            Ok(Alert {
                sender: row.get("sender")?,
                cause: row.get("cause")?,
                message,
                details,
                raised_at: row.get("raised_at")?,
                is_sent: row.get("is_sent")?,
            })
        };
        let query = "SELECT * FROM outbox WHERE input = $1 ORDER BY position";
        self.fetch(sql(query, params![name])).await?.iter().map(read).collect()
    }

    pub(super) async fn replace_alerts(&mut self, name: &str, alerts: &[Alert]) -> Result<()> {
        self.execute(sql("DELETE FROM outbox WHERE input = $1", params![name])).await?;
        let rows = alerts.iter().enumerate().map(|(position, alert)| {
            let Alert { sender, cause, message, details, raised_at, is_sent } = alert;
            let stored = to_stored_json(&(message, details));
            params![name, position, sender, cause, &alert.text(), stored, *raised_at, *is_sent]
        });
        self.insert(COLUMNS, rows.collect(), "").await
    }
}
