//! Where the database and the list are.

use anyhow::bail;

use super::App;
use crate::jobs::list::load::{ListSource, OpenList, TableSource, default_name};
use crate::reader::{ListOptions, Role, TableOptions};
use crate::store::{Location, TableSelection};

/// The list that the settings name, not yet read.
pub(super) enum Source {
    File(ListSource),
    Table(TableSource),
}

impl Source {
    pub async fn open(self) -> anyhow::Result<OpenList> {
        match self {
            Self::File(file) => file.open().await,
            Self::Table(table) => table.open().await,
        }
    }
}

impl App {
    pub(super) fn location(&self) -> anyhow::Result<Location> {
        Ok(self.settings.db.parse::<Location>()?.in_schema(self.settings.schema.as_deref())?)
    }

    /// The list that `--name`, `--input` or `--input-table` points at, if one is set.
    pub(super) fn named_list(&self) -> Option<String> {
        let settings = &self.settings;
        let by_path = || settings.input.as_deref().map(|path| default_name(path, settings.sheet.as_deref()));
        settings.name.clone().or_else(by_path).or_else(|| settings.input_table.clone())
    }

    pub(super) fn table_options(&self) -> TableOptions {
        let settings = &self.settings;
        TableOptions {
            encoding: settings.encoding.clone(),
            delimiter: settings.delimiter,
            sheet: settings.sheet.clone(),
            no_header: settings.no_header,
        }
    }

    pub(super) fn list_source(&self) -> anyhow::Result<Source> {
        let settings = &self.settings;
        let (name, options, place_source) = (settings.name.clone(), self.list_options(), self.source_name());
        let selection = match (settings.input.clone(), settings.input_table.clone(), settings.input_query.clone()) {
            (Some(path), None, None) => return Ok(Source::File(ListSource { path, name, options, place_source })),
            (None, Some(table), None) => TableSelection::Table(table),
            (None, None, Some(query)) => TableSelection::Query(query),
            (None, None, None) => bail!(msg!("list-not-given")),
            _ => bail!(msg!("loading-several-sources")),
        };
        // Without `--schema`, which is for our tables alone.
        let database = match &settings.input_db {
            Some(database) => Location::of_flag("--input-db", database)?,
            None => settings.db.parse()?,
        };
        Ok(Source::Table(TableSource { database, selection, name, options, place_source }))
    }

    pub(super) fn list_options(&self) -> ListOptions {
        let settings = &self.settings;
        let choices = [
            (Role::Keyword, &settings.keyword_column),
            (Role::City, &settings.city_column),
            (Role::District, &settings.district_column),
            (Role::Address, &settings.address_column),
            (Role::Near, &settings.near_column),
            (Role::Phone, &settings.phone_column),
            (Role::Lng, &settings.lng_column),
            (Role::Lat, &settings.lat_column),
            (Role::Notes, &settings.notes_column),
            (Role::Branch, &settings.branch_column),
            (Role::Id, &settings.id_column),
            (Role::Priority, &settings.priority_column),
        ];
        let columns = choices.into_iter().filter_map(|(role, choice)| Some((role, choice.clone()?))).collect();
        let (table, city) = (self.table_options(), settings.city.clone());
        let brand = settings.list_brand.clone();
        ListOptions { table, columns, datum: settings.input_datum, city, brand, ..ListOptions::default() }
    }
}
