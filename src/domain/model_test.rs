//! How a model did on rows whose answers are known.

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::messages::Message;

/// A model passes with 17 of 20. One that always picks, or never does, gets at most half.
const PASS_PERCENT: u64 = 85;

/// A row of `model_tests`.
#[derive(Clone, Debug, Serialize)]
pub struct ModelTest {
    /// As the user named it.
    pub model: String,
    pub asked: u64,
    pub right: u64,
    pub tested_at: DateTime<Utc>,
}

/// How far a model's word counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    Untested,
    Failed,
    /// With the probability that its word is right.
    Passed(f64),
}

impl Trust {
    pub fn of(test: Option<&ModelTest>) -> Self {
        match test {
            None => Self::Untested,
            // One more of each, so that no score claims certainty.
            Some(test) if test.is_passed() => Self::Passed((test.right + 1) as f64 / (test.asked + 2) as f64),
            Some(_) => Self::Failed,
        }
    }
}

impl ModelTest {
    pub fn is_passed(&self) -> bool {
        self.right * 100 >= self.asked * PASS_PERCENT
    }

    pub fn describe(&self) -> Message {
        let Self { model, asked, right, .. } = self;
        if self.is_passed() {
            msg!("agent-test-passed", model, right, asked)
        } else {
            msg!("agent-test-failed", model, right, asked)
        }
    }
}
