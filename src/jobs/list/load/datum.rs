//! Finds out the datum of coordinates that name none, from where the list's matches lie.

use std::collections::HashMap;

use super::buckets::Buckets;
use super::pairing::Pair;
use super::plan::Plan;
use super::{ROWS_PER_READ, no_temporary_file};
use crate::domain::coordinates::{Datum, Point};
use crate::domain::failure::DatabaseError;
use crate::messages::Message;
use crate::store::{Input, Store, StoredRow};

const DATUMS: [Datum; 3] = [Datum::Gcj02, Datum::Wgs84, Datum::Bd09];
/// Metres within which a row's point is on its place. The datums lie several times as far apart.
const ON_THE_PLACE: f64 = 60.0;
const MIN_VOTES: usize = 3;
/// More would not change the outcome.
const ENOUGH_VOTES: usize = 200;

/// For each of [`DATUMS`], how many matched rows lie on their places when they are read in it.
#[derive(Default)]
pub struct Votes([usize; 3]);

impl Votes {
    /// Of the rows as they are stored.
    pub async fn of_list(store: &Store, list: &Input) -> Result<Self, DatabaseError> {
        let (mut votes, mut last) = (Self::default(), None);
        while votes.total() < ENOUGH_VOTES {
            let mut page = store.reader().await?.rows_after(list.id, last.as_ref(), ROWS_PER_READ).await?;
            let Some(stored) = page.last() else { break };
            last = Some(stored.row.clone());
            page.retain(|stored| stored.row.removed_at.is_none());
            votes.add(store, page).await?;
        }
        Ok(votes)
    }

    /// Of the rows that were just read, against the places that they showed until now.
    pub async fn of_plan(store: &Store, plan: &Plan) -> Result<Self, DatabaseError> {
        let mut votes = Self::default();
        for pairs in plan.chunks() {
            let both: Vec<_> = pairs?.into_iter().filter_map(|pair| Some((pair.old?.key, pair.new?))).collect();
            let keys: Vec<_> = both.iter().map(|(key, _)| key.clone()).collect();
            let mut rows = store.reader().await?.rows_without_cells(&keys).await?;
            let mut new: HashMap<_, _> = both.into_iter().collect();
            for stored in &mut rows {
                stored.row = new.remove(&stored.row.key).unwrap_or_default();
            }
            votes.add(store, rows).await?;
            if votes.total() >= ENOUGH_VOTES {
                break;
            }
        }
        Ok(votes)
    }

    async fn add(&mut self, store: &Store, rows: Vec<StoredRow>) -> Result<(), DatabaseError> {
        let sure = rows.into_iter().filter(|stored| !stored.shown.answer.is_guess());
        let (points, ids): (Vec<_>, Vec<_>) =
            sure.filter_map(|stored| stored.row.query()?.location.zip(stored.shown.answer.place_id)).unzip();
        let places = store.reader().await?.places(&ids).await?;
        for (typed, id) in points.into_iter().zip(&ids) {
            let Some(place) = places.get(id).and_then(|place| place.location) else { continue };
            self.count(typed, place);
        }
        Ok(())
    }

    pub fn count(&mut self, typed: Point, place: Point) {
        let is_on_place = |datum: &Datum| typed.read_as(*datum).metres_to(place) <= ON_THE_PLACE;
        if let Some(hit) = DATUMS.iter().position(is_on_place) {
            self.0[hit] += 1;
        }
    }

    fn total(&self) -> usize {
        self.0.iter().sum()
    }

    pub fn are_too_few(&self) -> bool {
        self.total() < MIN_VOTES
    }

    /// The datum other than GCJ-02 that three in four agree on. Among a chain's branches, a few hit another by chance.
    pub fn other_datum(&self) -> Option<Datum> {
        let is_agreed = |votes: usize| votes >= MIN_VOTES && votes * 4 >= self.total() * 3;
        DATUMS.into_iter().zip(self.0).skip(1).find_map(|(datum, votes)| is_agreed(votes).then_some(datum))
    }
}

pub(super) fn notice(datum: Datum) -> Message {
    msg!("loading-other-datum", datum = datum.to_string())
}

/// Loads the stored rows of a list again, if their matches show another datum. Says so if it did.
pub async fn correct(
    store: &Store,
    name: &str,
    recognised: &[(&'static str, String)],
    run_id: u64,
) -> anyhow::Result<Option<Message>> {
    let lock = store.lock_for_loading(name).await?;
    let mut said = None;
    if let Some(list) = store.input(name).await?
        && let Some(datum) = Votes::of_list(store, &list).await?.other_datum()
    {
        let unwritable = |error: std::io::Error| no_temporary_file(&error);
        let (mut pairs, mut last) = (Buckets::new().map_err(unwritable)?, None);
        for chunk in 0.. {
            let page = store.reader().await?.rows_after(list.id, last.as_ref(), ROWS_PER_READ).await?;
            let Some(stored) = page.last() else { break };
            last = Some(stored.row.clone());
            for row in page.into_iter().map(|stored| stored.row).filter(|row| row.removed_at.is_none()) {
                pairs.add(chunk, &Pair { old: Some(row.clone()), new: Some(row), doubt: None }).map_err(unwritable)?;
            }
        }
        let plan = Plan { pairs, recognised: recognised.into(), list, datum: Some(datum) };
        store.transaction(|transaction| plan.apply(transaction, false, run_id)).await?;
        said = Some(notice(datum));
    }
    lock.release().await?;
    Ok(said)
}
