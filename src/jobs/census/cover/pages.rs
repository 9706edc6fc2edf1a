//! Reads the pages of one query, and tells whether the source may have cut it off.

use serde::{Deserialize, Serialize};

use crate::domain::failure::Failure;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::matching::names::Chain;
use crate::services::gateway::Context;
use crate::sources::area::{AreaSource, ListedPage, Listing, RowCap};

/// More places than this are stored before the next page is read.
const MAX_UNSTORED: usize = 2000;
/// A chain's branches are over when so many pages in a row hold only look-alikes.
const PAGES_WITHOUT_BRANCH: u32 = 2;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    next_page: u32,
    /// How many pages to read before probing the last one.
    probe_after: u32,
    is_last_page_empty: bool,
    /// Of the page that was read last.
    rows_before: Option<usize>,
    /// Whether the very first row was a branch. `None` until a branch is found.
    branches_come_first: Option<bool>,
    pages_without_branch: u32,
    is_cut_off: Option<bool>,
}

impl Progress {
    /// For a cell that is likely to end within a few pages, where a probe would be wasted.
    pub fn of_small_cell() -> Self {
        Self { probe_after: 3, ..Self::default() }
    }

    /// `None` while there are pages to read.
    pub fn is_cut_off(self) -> Option<bool> {
        self.is_cut_off
    }
}

pub(super) struct PageReader<'a> {
    pub source: &'a dyn AreaSource,
    pub area: Option<&'a City>,
    pub chain: Option<&'a Chain>,
    pub is_divisible: bool,
    pub context: &'a Context,
}

impl PageReader<'_> {
    pub async fn read(
        &self,
        listing: &Listing,
        progress: &mut Progress,
        found: &mut Vec<Place>,
    ) -> Result<(), Failure> {
        let cap = self.source.row_cap();
        // A search for a chain in a whole city runs on into look-alikes, so its length says nothing about the chain.
        let ranked_chain = self.chain.filter(|_| listing.rectangle.is_none());
        // One call for the last page shows whether the others are worth paying for.
        let probe = cap.filter(|cap| !cap.has_total_hint && self.is_divisible && ranked_chain.is_none());
        while progress.is_cut_off.is_none() && found.len() < MAX_UNSTORED {
            let probe = probe.filter(|_| progress.next_page == progress.probe_after && !progress.is_last_page_empty);
            let number = probe.map_or(progress.next_page, |cap| cap.last_page);
            let rows_before = progress.rows_before.filter(|_| probe.is_none());
            let page = self.source.list(listing, self.area, number, rows_before, self.context).await?;
            if probe.is_some() {
                progress.is_last_page_empty = page.is_last;
                progress.is_cut_off = (!page.is_last).then_some(true);
            } else {
                progress.is_cut_off = match (cap, ranked_chain) {
                    _ if page.is_last => Some(false),
                    (None, _) => None,
                    (Some(cap), Some(chain)) => judge_chain(cap, chain, &listing.keywords, &page, progress),
                    (Some(cap), None) => self.judge(cap, &page, progress),
                };
                progress.next_page += 1;
                progress.rows_before = Some(page.places.len());
            }
            found.extend(page.places);
        }
        Ok(())
    }

    /// Whether the listing is cut off, if this page shows it. A short page does not: sources drop rows from the middle.
    fn judge(&self, cap: RowCap, page: &ListedPage, progress: &Progress) -> Option<bool> {
        let number = progress.next_page;
        if !self.is_divisible {
            // There is no cheaper way to these rows, so all are read, and only a well-filled last page counts as the cap.
            return (number >= cap.last_page).then_some(page.places.len() > cap.page_size / 2);
        }
        let is_long = page.total_hint.is_some_and(|total| total > cap.page_size * cap.last_page as usize);
        if is_long || number >= cap.last_page {
            Some(true)
        } else if progress.is_last_page_empty && number + 1 == cap.last_page {
            // After a full page, the empty one that the probe found is not trusted.
            Some(page.places.len() >= cap.page_size)
        } else {
            None
        }
    }
}

fn judge_chain(cap: RowCap, chain: &Chain, spelling: &str, page: &ListedPage, progress: &mut Progress) -> Option<bool> {
    // A branch that is listed under another spelling is found by the query for that one.
    let is_wanted = |place: &Place| chain.has_branch(place) && chain.spelling_in(place) == Some(spelling);
    match page.places.iter().position(is_wanted) {
        Some(position) => {
            progress.branches_come_first.get_or_insert(progress.next_page == 0 && position == 0);
            progress.pages_without_branch = 0;
        }
        None => progress.pages_without_branch += 1,
    }
    match progress.branches_come_first {
        Some(true) if progress.pages_without_branch >= PAGES_WITHOUT_BRANCH => Some(false),
        order => (progress.next_page >= cap.last_page).then_some(order.is_some()),
    }
}
