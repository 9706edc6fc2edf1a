//! What has happened to places.

use chrono::Utc;
use serde::Serialize;

use super::App;
use crate::domain::event::Event;
use crate::domain::event::FactChange;
use crate::store::History;

/// Newest first.
#[derive(Serialize)]
pub struct Changes {
    pub events: Vec<Event>,
    pub facts: Vec<FactChange>,
}

impl App {
    /// Those since `--since`, of the list or census that `--name` names, else of all.
    pub(crate) async fn changes(&self) -> anyhow::Result<Changes> {
        let store = self.store().await?;
        let since = Some(self.settings.since.before(Utc::now()));
        let history = History { name: self.chosen_name(&store).await?, since, ..History::default() };
        Ok(Changes { events: store.events(&history).await?, facts: store.fact_changes(&history).await? })
    }
}
