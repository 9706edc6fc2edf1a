//! Which row each open tab is looking at, so that two people are given different rows.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

/// A tab renews its hold while it is on screen. One that was closed without a word lets go after this.
const LASTS: Duration = Duration::from_secs(90);

/// The row's key and since when, by tab.
#[derive(Default)]
pub struct Holds(Mutex<HashMap<String, (String, Instant)>>);

impl Holds {
    /// Gives `tab` the first of `rows` that no other tab holds, in place of what it held. Also counts those that are held.
    pub fn take<'a>(&self, tab: &str, rows: &'a [String]) -> (Option<&'a String>, usize) {
        let mut holds = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        holds.retain(|holder, (_, since)| holder != tab && since.elapsed() < LASTS);
        let is_held = |row: &&String| holds.values().any(|(held, _)| held == *row);
        let (free, held) = (rows.iter().find(|row| !is_held(row)), rows.iter().filter(is_held).count());
        holds.extend(free.map(|row| (tab.to_owned(), (row.clone(), Instant::now()))));
        (free, held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_row_is_one_tabs_until_that_moves_on_or_falls_silent() {
        let (holds, rows) = (Holds::default(), ["a".to_owned(), "b".to_owned()]);
        let take = |tab| holds.take(tab, &rows);
        assert_eq!([take("one"), take("two"), take("three")], [(Some(&rows[0]), 0), (Some(&rows[1]), 1), (None, 2)]);
        holds.take("two", &[]);
        assert_eq!(take("three").0, Some(&rows[1]));
        tokio::time::advance(LASTS).await;
        assert_eq!(take("four"), (Some(&rows[0]), 0));
    }
}
