//! The rows that are put before a person.

use std::collections::HashMap;
use std::path::Path;

use anyhow::bail;
use chrono::{DateTime, Utc};

use super::App;
pub use crate::decisions::cases::{Case, whereabouts};
use crate::decisions::{cases, choose};
use crate::domain::answer::ListSettings;
pub use crate::domain::decision::AnswerChange;
use crate::domain::event::{Event, EventKind};
use crate::domain::place::Place;
use crate::messages::Message;
use crate::output::{Format, sheet};
pub use crate::store::Selection;

/// How a person names rows on the command line.
#[derive(Clone, Copy)]
pub enum Naming<'a> {
    /// As it stands in the list, or the start of a `lookup_id`.
    Keyword(&'a str),
    /// A row's own id, or its `row_key`.
    Id(&'a str),
}

/// How some rows came to their answers.
pub struct History {
    pub rows: Vec<Case>,
    /// Oldest first.
    pub changes: Vec<AnswerChange>,
    /// By id.
    places: HashMap<String, Place>,
    /// The events in which their ids passed to other shops, oldest first.
    replacements: Vec<Event>,
}

impl History {
    /// The name of the shop that had this id at `time`.
    pub fn name_at(&self, place_id: &str, time: DateTime<Utc>) -> Option<&String> {
        let replaced = self.replacements.iter().find(|event| event.place_id == place_id && event.seen_at >= time);
        replaced.map(|event| &event.name).or_else(|| self.places.get(place_id).map(|place| &place.name))
    }
}

impl App {
    /// The keys of the selected rows of the list that the settings name, else of every list.
    pub(crate) async fn select(&self, selection: &Selection) -> anyhow::Result<Vec<String>> {
        let store = self.store().await?;
        let lists: Vec<_> = self.chosen_lists(&store).await?.into_iter().map(|list| list.name).collect();
        Ok(store.select_rows(&lists, selection).await?)
    }

    /// Every row that goes by this name in the list that the settings name, else anywhere, even if it has left its list.
    async fn named_rows(&self, naming: Naming<'_>) -> anyhow::Result<Vec<Case>> {
        let store = self.store().await?;
        let keys = match naming {
            Naming::Id(id) => store.reader().await?.rows_with_id(id).await?,
            Naming::Keyword(keyword) => {
                let lookup_ids = store.find_lookup_ids(keyword).await?;
                store.reader().await?.rows_that_ask(&lookup_ids).await?
            }
        };
        let mut cases = cases::read(&store, &keys).await?;
        if self.named_list().is_some() {
            let list = self.chosen_lists(&store).await?.pop().map(|list| list.name);
            cases.retain(|case| case.stored.list == list);
        }
        cases.sort_by(|one, other| {
            (&one.stored.list, one.stored.row.line).cmp(&(&other.stored.list, other.stored.row.line))
        });
        Ok(cases)
    }

    /// The rows that a choice under this name is for. A keyword that no list holds gives the cases of its lookups.
    pub(crate) async fn find_cases(&self, naming: Naming<'_>) -> anyhow::Result<Vec<Case>> {
        let mut cases = self.named_rows(naming).await?;
        if cases.iter().any(Case::is_listed) {
            cases.retain(Case::is_listed);
        } else if let Naming::Keyword(keyword) = naming {
            cases.clear();
            let store = self.store().await?;
            for lookup_id in store.find_lookup_ids(keyword).await?.iter().filter(|_| self.settings.name.is_none()) {
                cases.extend(self.cases_of_lookup(lookup_id).await?);
            }
        }
        match naming {
            Naming::Keyword(keyword) if cases.is_empty() => bail!(msg!("review-no-such-keyword", keyword)),
            Naming::Id(id) if cases.is_empty() => bail!(msg!("choice-no-such-row", id)),
            Naming::Id(id) if cases.len() > 1 => {
                let each = |case: &Case| {
                    msg!("review-row-of-list", key = case.key(), list = case.stored.list.clone().unwrap_or_default())
                };
                bail!(msg!("review-id-in-several-lists", id, rows = Message::list(cases.iter().map(each))))
            }
            _ => Ok(cases),
        }
    }

    /// The rows of any list that ask this lookup. Failing those, the rows that keep a decision on it outside the lists;
    /// and failing those, the lookup alone. Empty if it is unknown.
    pub(crate) async fn cases_of_lookup(&self, lookup_id: &str) -> anyhow::Result<Vec<Case>> {
        let (store, ids) = (self.store().await?, [lookup_id.to_owned()]);
        let keys = store.reader().await?.rows_that_ask(&ids).await?;
        let mut cases = cases::read(&store, &keys).await?;
        let is_listed = cases.iter().any(Case::is_listed);
        cases.retain(|case| if is_listed { case.is_listed() } else { case.has_decision || case.stored.list.is_none() });
        let lookup = store.reader().await?.lookups(&ids).await?.into_values().next();
        if let Some(lookup) = lookup.filter(|_| cases.is_empty()) {
            // The source of a lookup from the first release is known only by its id, which is a hash of it.
            let source = Some(lookup.source).filter(|source| !source.is_empty()).unwrap_or_else(|| self.source_name());
            cases.push(cases::of_query(&store, lookup.query, &source, ListSettings::default()).await?);
            cases.retain(|case| case.lookup_id == lookup_id);
        }
        Ok(cases)
    }

    /// They are read apart from their keys, since a person's session may outlast a run.
    pub(crate) async fn cases(&self, keys: &[String]) -> anyhow::Result<Vec<Case>> {
        Ok(cases::read(&self.store().await?, keys).await?)
    }

    /// The keys of these cases. One that stands for a lookup alone gets a row, on which a decision can hang.
    pub(crate) async fn keys_of(&self, cases: Vec<Case>) -> anyhow::Result<Vec<String>> {
        let (store, mut keys) = (self.store().await?, Vec::new());
        for case in cases {
            let is_stored = !case.key().is_empty();
            keys.push(if is_stored {
                case.stored.row.key
            } else {
                choose::add_unlisted_row(&store, &case.stored.row).await?
            });
        }
        Ok(keys)
    }

    pub(crate) async fn history(&self, naming: Naming<'_>) -> anyhow::Result<History> {
        let (store, rows) = (self.store().await?, self.named_rows(naming).await?);
        match naming {
            Naming::Keyword(keyword) if rows.is_empty() => bail!(msg!("review-no-such-keyword", keyword)),
            Naming::Id(id) if rows.is_empty() => bail!(msg!("choice-no-such-row", id)),
            _ => {}
        }
        let changes = store.history_of(&rows.iter().map(|case| case.key().to_owned()).collect::<Vec<_>>()).await?;
        let place_ids: Vec<_> =
            changes.iter().flat_map(|it| [&it.old_place_id, &it.new_place_id]).flatten().cloned().collect();
        let places = store.reader().await?.places(&place_ids).await?;
        let mut replacements = store.events_of_places(&place_ids).await?;
        replacements.retain(|event| event.kind == EventKind::Replaced);
        Ok(History { rows, changes, places, replacements })
    }

    /// Returns how many rows it has. Headers and codes are English without the setting `translate`.
    pub(crate) async fn export_sheet(&self, path: &Path, keys: &[String]) -> anyhow::Result<u64> {
        let format = if path == "-" { Some(Format::Csv) } else { Format::of(path) };
        let Some(format @ (Format::Csv | Format::Xlsx)) = format else {
            bail!(msg!("sheet-bad-name", path));
        };
        let store = self.store().await?;
        let destination = self.destination(path, None, &store).await?;
        sheet::write(&store, keys, self.settings.locale(), self.translation(), format, destination).await
    }
}
