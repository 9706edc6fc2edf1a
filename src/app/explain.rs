//! How a keyword came to its answer.

use anyhow::bail;
use serde::Serialize;

use super::App;
use crate::decisions::cases::{self, Case};
use crate::domain::trace::Step;
use crate::domain::verdict::Status;
pub use crate::output::explanation::{as_mermaid, as_text};

#[derive(Serialize)]
pub struct Explanation {
    pub answer: Case,
    /// `None` once the trace has expired.
    pub steps: Option<Vec<Step>>,
}

impl App {
    /// One for each lookup of this keyword, or whose id starts so.
    pub(crate) async fn explain(&self, keyword: &str) -> anyhow::Result<Vec<Explanation>> {
        let store = self.store().await?;
        let mut answers = cases::of_lookups(&store, &store.find_lookup_ids(keyword).await?).await?;
        answers.retain(|case| case.answer.status != Status::Pending);
        if answers.is_empty() {
            bail!(msg!("explain-no-such-keyword", keyword));
        }
        let mut explanations = Vec::new();
        for answer in answers {
            explanations.push(Explanation { steps: store.trace(&answer.lookup_id).await?, answer });
        }
        Ok(explanations)
    }
}
