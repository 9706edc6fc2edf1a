//! What this session's assistant has been shown of each row. Its choices carry that, since their arguments cannot.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::app::decide::Seen;
use crate::app::review::Case;

/// Far more than fits an assistant's context.
const MAX_ROWS: usize = 20_000;

/// By row key, or by lookup id for a lookup that no row holds: its lookup id, and what was shown.
#[derive(Default)]
pub struct Shown(Mutex<HashMap<String, (String, Seen)>>);

fn key_of(case: &Case) -> &str {
    if case.key().is_empty() { &case.lookup_id } else { case.key() }
}

impl Shown {
    pub fn note(&self, cases: &[Case]) {
        let mut shown = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if shown.len() > MAX_ROWS {
            shown.clear();
        }
        shown.extend(cases.iter().map(|case| (key_of(case).into(), (case.lookup_id.clone(), case.seen()))));
    }

    /// A row that was never shown is taken as it is now.
    pub fn of(&self, case: &Case) -> Seen {
        let shown = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        shown.get(key_of(case)).map_or_else(|| case.seen(), |(_, seen)| seen.clone())
    }

    /// The keys of the rows that were shown as asking this lookup. They may have been edited since.
    pub fn rows_of(&self, lookup_id: &str) -> Vec<String> {
        let shown = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        shown.iter().filter(|(_, (asked, _))| asked == lookup_id).map(|(key, _)| key.clone()).collect()
    }
}
