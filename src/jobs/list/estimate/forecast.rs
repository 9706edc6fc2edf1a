//! In which month a list will be done, and what it then costs to keep fresh.

use chrono::{TimeDelta, Utc};
use serde::Serialize;

use crate::domain::failure::DatabaseError;
use crate::jobs::due::shares::Shares;
use crate::jobs::due::upkeep::Upkeep;
pub use crate::jobs::due::upkeep::{Costs, SEARCHES_PER_LOOKUP, own_rate};
use crate::messages::Message;
use crate::services::gateway::{Balance, month_end, month_of};
use crate::store::{Checked, Purpose, Store, Workload};

const MAX_YEARS: u32 = 30;

#[derive(Clone, Debug, Serialize)]
pub struct Forecast {
    /// Lookups that have no answer yet.
    pub waiting: u64,
    /// As `2026-05`, in UTC+8. `None` if that is decades away.
    pub done_in: Option<String>,
    /// On average over the year that follows.
    pub monthly_searches: u64,
    pub searches_per_lookup: f64,
    #[serde(skip)]
    cap: u64,
}

impl Forecast {
    /// Plays the months forward under the same shares that the runs keep to. `store` is `None` if there is no database yet.
    pub async fn of(
        store: Option<&Store>,
        name: &str,
        workload: &Workload,
        costs: Costs,
        balance: Balance,
    ) -> Result<Self, DatabaseError> {
        let (mut from, cap) = (Utc::now(), balance.cap);
        let mut shares = Shares::read(store, name, &month_of(from), balance).await?;
        let later = Shares::read(store, name, &month_of(month_end(from)), balance.next_month()).await?;
        let total = |batches: &[Checked]| batches.iter().map(|batch| batch.count as f64).sum::<f64>();
        // Until some rows have shown otherwise, all will match.
        let matched = (total(&workload.matched) + 1.0) / (total(&workload.matched) + total(&workload.unsettled) + 1.0);
        let mut upkeep = Upkeep::new(workload, costs).with_delays();
        let (mut waiting, mut done_in) = (workload.waiting as f64, None);
        let mut of_other_lists = shares.wanted(Purpose::NewRows).max(later.wanted(Purpose::NewRows)) as f64;
        for _ in 0..MAX_YEARS * 12 {
            let refreshes = upkeep.advance(from, month_end(from));
            let room = shares.wanting(Purpose::Refresh, refreshes).room_for(Purpose::NewRows) as f64;
            let for_others = of_other_lists.min(room / 2.0);
            let done = waiting.min((room - for_others) / costs.searches_per_lookup.max(f64::EPSILON));
            upkeep.add_lookups(from + TimeDelta::days(1), done, matched);
            of_other_lists -= for_others;
            waiting -= done;
            done_in = (waiting < 0.5).then(|| month_of(from));
            (from, shares) = (month_end(from), later);
            if done_in.is_some() {
                break;
            }
        }
        upkeep.add_lookups(from, waiting, matched);
        let monthly_searches = upkeep.advance(from, from + TimeDelta::days(365)).div_ceil(12);
        let searches_per_lookup = (costs.searches_per_lookup * 100.0).round() / 100.0;
        Ok(Self { waiting: workload.waiting, done_in, monthly_searches, searches_per_lookup, cap })
    }

    pub fn ends_this_month(&self) -> bool {
        self.done_in == Some(month_of(Utc::now()))
    }

    pub fn message(&self) -> Message {
        let Self { cap, monthly_searches: searches, .. } = *self;
        let done = match &self.done_in {
            _ if self.waiting == 0 => None,
            Some(month) => Some(msg!("forecast-done-in", cap, month)),
            None => Some(msg!("forecast-never", cap, years = MAX_YEARS)),
        };
        let too_many = (searches > cap).then(|| msg!("forecast-over-cap"));
        Message::sentences(done.into_iter().chain([msg!("forecast-upkeep", searches)]).chain(too_many))
    }
}
