//! What a census would cost, worked out with no call and no write.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::report::CensusReport;
use super::{CensusRequest, Extent, is_outdated};
use crate::domain::region::{City, Gazetteer, Level};
use crate::jobs::census::cover::Census;
use crate::jobs::list::estimate::{Rates, time};
use crate::jobs::{Options, Services};
use crate::messages::Message;
use crate::store::Store;

/// A cell takes at least a page and an empty one, and at most all the pages that are served.
const SEARCHES_PER_CELL: (u64, u64) = (2, 9);
/// A later pass costs this share of the last one, in percent.
const SHARE_OF_LAST_PASS: (u64, u64) = (80, 130);

#[derive(Debug, Default, Serialize)]
pub struct CensusEstimate {
    pub census: String,
    pub searches_at_least: u64,
    pub searches_at_most: u64,
    /// For the most searches, as are `fits_quota` and `extra_searches_yuan`.
    pub seconds: u64,
    /// `None` without a cap.
    pub quota_left: Option<u64>,
    pub fits_quota: bool,
    pub extra_searches_yuan: f64,
}

/// `store` is `None` when there is no database yet.
pub async fn estimate(
    request: &CensusRequest,
    store: Option<&Store>,
    services: &Services,
    options: &Options,
    rates: Rates,
) -> anyhow::Result<CensusEstimate> {
    let name = request.name();
    // The list of districts takes a call, so a name that is no major city's is taken for a district's.
    let area = match &request.extent {
        Extent::Area { city, .. } => {
            Some(Gazetteer::major().find(city).unwrap_or_else(|| City { level: Level::District, ..City::named(city) }))
        }
        Extent::Around { .. } => None,
    };
    let (census, _) = request.plan_in(area, services, store).await?;
    let (report, counted) = match store {
        Some(store) => (CensusReport::read(store, &name).await?, store.census_parts(&name).await?),
        None => (None, Vec::new()),
    };
    let counted: HashSet<_> = counted.into_iter().collect();
    let (mut least, mut most) = census.usual_searches(|part| !counted.contains(part));
    let (more_least, more_most) = match report {
        None => (0, 0),
        Some(last) if is_outdated(&last.pass, &services.source.revision(), options) => {
            (last.pass.calls * SHARE_OF_LAST_PASS.0 / 100, last.pass.calls * SHARE_OF_LAST_PASS.1 / 100)
        }
        Some(last) => left_of(&census, last.cells_left, last.pass.calls),
    };
    (least, most) = rates.searches_per_second.map_or((0, 0), |_| (least + more_least, most + more_most));
    Ok(CensusEstimate {
        census: name,
        searches_at_least: least,
        searches_at_most: most,
        seconds: rates.searches_per_second.map_or(0, |rate| (most as f64 / rate).ceil() as u64),
        quota_left: rates.quota_left(),
        fits_quota: rates.quota_left().is_none_or(|left| most <= left),
        extra_searches_yuan: rates.price_beyond_quota(most),
    })
}

/// The searches that an unfinished pass has left. Any of its cells may yet be divided.
fn left_of(census: &Census, cells: u64, calls: u64) -> (u64, u64) {
    let usual = if cells == 0 { 0 } else { census.usual_searches(|_| true).1 };
    (cells * SEARCHES_PER_CELL.0, usual.saturating_sub(calls).max(cells * SEARCHES_PER_CELL.1))
}

impl fmt::Display for CensusEstimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { census, searches_at_least: least, searches_at_most: most, .. } = self;
        let searches = if *most == 0 {
            msg!("census-estimate-free", census)
        } else {
            msg!("census-estimate", census, least, most)
        };
        let quota = match self.quota_left {
            None => msg!("estimate-no-cap"),
            Some(left) if self.fits_quota => msg!("estimate-fits", left),
            Some(left) => msg!("census-may-not-fit", left, yuan = format!("{:.2}", self.extra_searches_yuan)),
        };
        Message::lines([msg!("estimate-headline"), searches, time(self.seconds), quota]).fmt(out)
    }
}
