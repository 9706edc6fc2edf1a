//! How a keyword came to its answer.

use anyhow::bail;
use serde::Serialize;

use super::App;
use crate::domain::trace::Step;
pub use crate::output::explanation::{as_mermaid, as_text};
use crate::store::StoredAnswer;

#[derive(Serialize)]
pub struct Explanation {
    pub answer: StoredAnswer,
    /// `None` once the trace has expired.
    pub steps: Option<Vec<Step>>,
}

impl App {
    /// One for each lookup of this keyword, or whose id starts so.
    pub(crate) async fn explain(&self, keyword: &str) -> anyhow::Result<Vec<Explanation>> {
        let store = self.store().await?;
        let mut answers = store.answers(store.find_lookup_ids(keyword).await?).await?;
        if answers.is_empty() {
            bail!(msg!("explain-no-such-keyword", keyword));
        }
        answers.sort_by(|one, other| one.lookup_id.cmp(&other.lookup_id));
        let mut explanations = Vec::new();
        for answer in answers {
            explanations.push(Explanation { steps: store.trace(&answer.lookup_id).await?, answer });
        }
        Ok(explanations)
    }
}
