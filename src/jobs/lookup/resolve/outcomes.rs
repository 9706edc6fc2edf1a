//! The verdicts that a model's answer leads to, by how the model does in its test.

use std::sync::Arc;

use crate::domain::lookup::StoredLookup;
use crate::domain::model_test::Trust;
use crate::domain::verdict::{Status, Verdict};
use crate::services::gateway::Doubt;

#[derive(Debug)]
pub struct Outcomes {
    pub(super) passed: Verdict,
    pub(super) failed: Verdict,
    /// Whether passing would settle a doubt, which is what makes a test worth its calls.
    pub needs_test: bool,
}

/// A lookup whose verdict was stored before the model was tested.
pub struct Waiting {
    pub lookup: StoredLookup,
    pub outcomes: Outcomes,
    /// The empty replies that it rests on.
    pub doubts: Vec<Arc<Doubt>>,
}

impl Outcomes {
    /// `None` while the model is untested.
    pub fn under(&self, trust: Trust) -> Option<Verdict> {
        match trust {
            Trust::Untested => None,
            Trust::Failed => Some(self.failed.clone()),
            Trust::Passed(reliability) if self.needs_test => Some(believed(self.passed.clone(), reliability)),
            Trust::Passed(_) => Some(self.passed.clone()),
        }
    }
}

/// The model's word is right with the probability `reliability`. What it spoke against shares the rest.
fn believed(mut verdict: Verdict, reliability: f64) -> Verdict {
    const STEPS: f64 = 1e4;
    let is_match = verdict.status == Status::Matched;
    for (rank, candidate) in verdict.candidates.iter_mut().enumerate() {
        let for_it = if is_match && rank == 0 { reliability } else { 0.0 };
        let score = for_it + (1.0 - reliability) * candidate.score;
        if score > 0.0 {
            candidate.score = (score * STEPS).floor().max(1.0) / STEPS;
        }
    }
    verdict.confidence = verdict.candidates.first().map_or(0.0, |best| best.score);
    verdict
}
