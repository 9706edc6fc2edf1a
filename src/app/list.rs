//! Where the database and the list are.

use anyhow::Context;

use super::App;
use crate::pipeline::{ListSource, default_name};
use crate::store::Location;
use crate::tables::{ColumnChoices, ListOptions, TableOptions};

impl App {
    pub(super) fn location(&self) -> anyhow::Result<Location> {
        Ok(self.settings.db.parse::<Location>()?.in_schema(self.settings.schema.as_deref())?)
    }

    /// The list that `--name` or `--input` points at, if either is set.
    pub(super) fn named_list(&self) -> Option<String> {
        let settings = &self.settings;
        let by_path = || settings.input.as_deref().map(|path| default_name(path, settings.sheet.as_deref()));
        settings.name.clone().or_else(by_path)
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

    pub(super) fn list_source(&self) -> anyhow::Result<ListSource> {
        let settings = &self.settings;
        let path = settings.input.clone().with_context(|| msg!("list-not-given"))?;
        let columns = ColumnChoices {
            keyword: settings.keyword_column.clone(),
            city: settings.city_column.clone(),
            address: settings.address_column.clone(),
            near: settings.near_column.clone(),
            phone: settings.phone_column.clone(),
            lng: settings.lng_column.clone(),
            lat: settings.lat_column.clone(),
            notes: settings.notes_column.clone(),
            branch: settings.branch_column.clone(),
            id: settings.id_column.clone(),
        };
        let (table, city) = (self.table_options(), settings.city.clone());
        let options = ListOptions { table, columns, datum: settings.input_datum.unwrap_or_default(), city };
        Ok(ListSource { path, name: settings.name.clone(), options, place_source: self.source_name() })
    }
}
