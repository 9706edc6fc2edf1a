//! How a keyword came to its answer.

use std::collections::HashSet;

use anyhow::bail;
use serde::Serialize;

use super::App;
use crate::decisions::cases::Case;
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
        let (mut answers, mut shown) = (Vec::new(), HashSet::new());
        for lookup_id in store.find_lookup_ids(keyword).await? {
            answers.extend(self.cases_of_lookup(&lookup_id).await?);
        }
        // Rows that ask the same and show the same are explained once.
        answers.retain(|case| {
            let answer = &case.answer;
            answer.status != Status::Pending
                && shown.insert((case.lookup_id.clone(), answer.place_id.clone(), answer.reason_code.clone()))
        });
        if answers.is_empty() {
            bail!(msg!("explain-no-such-keyword", keyword));
        }
        let mut explanations = Vec::new();
        for answer in answers {
            explanations.push(Explanation {
                steps: store.trace(answer.stored.shown.lookup_id.as_ref().unwrap_or(&answer.lookup_id)).await?,
                answer,
            });
        }
        Ok(explanations)
    }
}
