//! Keeps a file of places from undoing matches: one that was cut short, or another file under the same name.

use std::sync::Arc;

use anyhow::ensure;
use chrono::{DateTime, SubsecRound, Utc};

use super::App;
use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::domain::place::Place;
use crate::jobs::list::load::default_name;
use crate::matching::transitions::has_passed_on;
use crate::services::gateway::Context;
use crate::sources::{LocalPlaces, PlaceSource, Search};
use crate::store::{PlaceFile, Store};

const PLACES_TRIED: usize = 200;
/// A file at the same path is taken for another only if it has lost all of at least so many places.
const MIN_LOST: usize = 3;
/// A small file may well lose most of its places, if they are fewer than this.
const MIN_CUT: u64 = 5;

impl App {
    /// The file of `--places`, and when it was first read as it is now. Fails unless it is the one that its name stands
    /// for, or a whole edition of it. With `keep`, the name then stands for this file.
    pub(super) async fn accepted_place_file(
        &self,
        store: &Store,
        keep: bool,
    ) -> anyhow::Result<Option<(Arc<LocalPlaces>, DateTime<Utc>)>> {
        let Some((path, source)) = self.place_file()? else { return Ok(None) };
        let mut file = PlaceFile {
            path: default_name(path, None),
            revision: source.revision(),
            places: source.count() as u64,
            changed_at: Utc::now().trunc_subsecs(3),
        };
        let known = store.place_file(source.name()).await?;
        match &known {
            Some(known) if known.revision == file.revision => file.changed_at = known.changed_at,
            _ if self.settings.redo => {}
            known => check_is_edition(store, &source, &file, known.as_ref()).await?,
        }
        if keep && known.is_none_or(|known| known.revision != file.revision || known.path != file.path) {
            store.set_place_file(source.name(), &file).await?;
        }
        Ok(Some((source, file.changed_at)))
    }
}

async fn check_is_edition(
    store: &Store,
    source: &LocalPlaces,
    file: &PlaceFile,
    known: Option<&PlaceFile>,
) -> anyhow::Result<()> {
    let PlaceFile { path, places, .. } = file;
    let same_path = known.filter(|known| known.path == *path);
    if let Some(before) =
        same_path.map(|known| known.places).filter(|before| places * 2 < *before && before - places >= MIN_CUT)
    {
        return Err(
            Failure::new(Stage::Search, FailureKind::Outage, msg!("places-cut-short", path, places, before)).into()
        );
    }
    let stored = store.sample_of_places(source.name(), PLACES_TRIED).await?;
    let mut found = 0;
    for place in &stored {
        found += usize::from(holds(source, place).await?);
    }
    let is_edition = if same_path.is_some() { found > 0 || stored.len() < MIN_LOST } else { found * 2 > stored.len() };
    let other = known.map_or_else(|| msg!("places-earlier-file"), |known| known.path.as_str().into());
    let name = source.name().trim_start_matches("local:");
    ensure!(stored.is_empty() || is_edition, msg!("places-name-in-use", name, path, other));
    Ok(())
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
