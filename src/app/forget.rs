//! Removing a list.

use super::App;
use super::storage::find_exact_input;
use crate::messages::Message;
use crate::pipeline::Overlap;
use crate::store::Admission;

impl App {
    /// Restaurants, answers and decisions stay. Returns what was removed, in words.
    pub(crate) async fn forget(&self, name: &str) -> anyhow::Result<Message> {
        let store = self.store().await?;
        let input = find_exact_input(&store, name).await?;
        if let Admission::Overlaps(rival) = store.forget_input(&input.name).await? {
            return Err(Overlap(rival).into());
        }
        Ok(msg!("forgot-list", rows = input.rows, name = input.name))
    }
}
