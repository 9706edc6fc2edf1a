//! Removing a list or a census.

use super::App;
use super::storage::find_exact_input;
use crate::engine::Overlap;
use crate::messages::Message;
use crate::store::Admission;

impl App {
    /// Restaurants, answers and decisions stay. Returns what was removed, in words.
    pub(crate) async fn forget(&self, name: &str) -> anyhow::Result<Message> {
        let store = self.store().await?;
        let (name, outcome) = if store.census(name).await?.is_some() {
            (name.to_owned(), msg!("forgot-census", name))
        } else {
            let input = find_exact_input(&store, name).await?;
            (input.name.clone(), msg!("forgot-list", rows = input.rows, name = input.name))
        };
        match store.forget_input(&name).await? {
            Admission::Granted(()) => Ok(outcome),
            Admission::Overlaps(rival) => Err(Overlap(rival).into()),
        }
    }
}
