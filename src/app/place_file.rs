//! Keeps two files of places from sharing a name. Their ids would clash, and each would undo the other's matches.

use anyhow::ensure;

use super::App;
use crate::domain::place::Place;
use crate::jobs::list::load::default_name;
use crate::matching::transitions::has_passed_on;
use crate::services::gateway::Context;
use crate::sources::{PlaceSource, Search};
use crate::store::Store;

const PLACES_TRIED: usize = 200;
/// A file at the same path is taken for another only if it has lost all of at least so many places.
const MIN_LOST: usize = 3;

impl App {
    /// Fails unless the file of `--places` is the one that its name stands for, or an edition of it. With `keep`, the
    /// name then stands for this file.
    pub(super) async fn claim_places_name(&self, store: &Store, keep: bool) -> anyhow::Result<()> {
        let Some((path, source)) = self.place_file()? else { return Ok(()) };
        let (path, revision) = (default_name(path, None), source.revision());
        let (other, known_revision) = store.place_file(source.name()).await?.unzip();
        if known_revision.as_ref() == Some(&revision) && other.as_ref() == Some(&path) {
            return Ok(());
        }
        let stored = store.sample_of_places(source.name(), PLACES_TRIED).await?;
        let mut found = 0;
        for place in &stored {
            found += usize::from(holds(&*source, place).await?);
        }
        let is_edition =
            if other.as_ref() == Some(&path) { found > 0 || stored.len() < MIN_LOST } else { found * 2 > stored.len() };
        let other = other.map_or_else(|| msg!("places-earlier-file"), Into::into);
        let name = source.name().trim_start_matches("local:");
        ensure!(stored.is_empty() || is_edition || self.settings.redo, msg!("places-name-in-use", name, path, other));
        if keep {
            store.set_place_file(source.name(), &path, &revision).await?;
        }
        Ok(())
    }
}

/// Whether the source has this shop, under its id or under another.
async fn holds(source: &dyn PlaceSource, place: &Place) -> anyhow::Result<bool> {
    let context = Context::default();
    let search = Search { keywords: place.name.clone(), around: place.location, any_type: true, ..Search::default() };
    let mut found = source.details(std::slice::from_ref(&place.id), &context).await?;
    found.extend(source.search(&search, &context).await?);
    // Its own name as a rival makes a namesake somewhere else count as another shop.
    Ok(found.iter().any(|now| !has_passed_on(place, now, std::slice::from_ref(&place.name))))
}
