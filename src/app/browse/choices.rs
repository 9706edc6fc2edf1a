//! How a file is to be read, as the page chooses it, and what the file offers to choose from.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::app::settings::Flag;
use crate::domain::layout::{Given, ListLayout};
use crate::reader::{Layout, List, ListOptions, NO_COLUMN, Role, sheet_names};
use crate::store::Input;

/// Each but `coordinates` has a setting `…_column`.
const ROLES: [&str; 13] = [
    "keyword",
    "branch",
    "city",
    "district",
    "address",
    "near",
    "phone",
    "lng",
    "lat",
    "coordinates",
    "notes",
    "id",
    "priority",
];
const MAX_SHEETS_TRIED: usize = 12;
const SAMPLE_ROWS: usize = 3;
const SAMPLE_CHARACTERS: usize = 60;

/// All that the page may choose about reading a file.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    pub(super) city: Option<String>,
    brand: Option<String>,
    encoding: Option<String>,
    sheet: Option<String>,
    no_header: bool,
    datum: Option<String>,
    /// Each role's column, as [`Column::choice`] has it. `None` leaves them to be recognised.
    roles: Option<BTreeMap<String, String>>,
}

#[derive(Serialize)]
pub struct Contents {
    sheets: Vec<String>,
    /// The one that was read.
    sheet: Option<String>,
    columns: Vec<Column>,
    roles: &'static [&'static str],
}

#[derive(Serialize)]
struct Column {
    name: String,
    /// Its header, which finds it again in next month's file; without one, its number.
    choice: String,
    role: Option<String>,
    samples: Vec<String>,
}

impl Choices {
    /// How the list was last read. `None` if the version that read it did not record that.
    pub(super) fn of_list(list: &Input) -> Option<Self> {
        let ListLayout { roles, sheet, is_headless, unnamed, given, .. } = list.layout.clone();
        let Given { city, brand, encoding, input_datum: datum } = given;
        let choice = |(role, column): (String, String)| {
            let choice = unnamed.get(&role).map_or(column, ToString::to_string);
            (role, choice)
        };
        let roles: BTreeMap<_, _> = roles.into_iter().map(choice).collect();
        (!roles.is_empty()).then_some(Self {
            city,
            brand,
            encoding,
            sheet,
            no_header: is_headless,
            datum,
            roles: Some(roles),
        })
    }

    /// As the command line would give them.
    pub(super) fn flags(&self) -> Vec<Flag> {
        let Self { city, brand, encoding, sheet, no_header, datum, roles } = self.clone();
        let no_header = no_header.then(|| "true".into());
        let mut flags = vec![("city", city), ("list_brand", brand), ("encoding", encoding), ("sheet", sheet)];
        flags.extend([("no_header", no_header), ("input_datum", datum)]);
        let mut flags: Vec<_> =
            flags.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect();
        let Some(roles) = roles else { return flags };
        for role in ROLES.into_iter().filter(|role| *role != "coordinates") {
            let both = || roles.get("coordinates").filter(|_| matches!(role, "lng" | "lat"));
            let choice = roles.get(role).or_else(both).map_or(NO_COLUMN, String::as_str);
            flags.push((format!("{role}_column"), choice.into()));
        }
        flags
    }
}

impl App {
    /// This app with these choices, and with no setting about any other list.
    pub(super) fn reading(&self, choices: &Choices) -> anyhow::Result<Self> {
        let mut settings = (*self.settings).clone();
        settings.reset(&["list", "columns", "redo", "retry_failed", "dry_run", "shard"]);
        settings.set_flags(&choices.flags(), "--")?;
        Ok(self.with(|own| *own = settings))
    }

    pub(crate) async fn contents(&self, upload: &str, choices: &Choices) -> anyhow::Result<Contents> {
        let (path, options) = (self.upload(upload).await?.path(), self.reading(choices)?.list_options());
        let roles = choices.roles.clone();
        Ok(tokio::task::spawn_blocking(move || contents(&path, &options, roles.as_ref())).await?)
    }

    /// Last month's choices, without a sheet or columns that this file lacks. Also gives the names of those.
    pub(super) async fn fitted(&self, upload: &str, mut choices: Choices) -> anyhow::Result<(Choices, Vec<String>)> {
        let mut contents = self.contents(upload, &choices).await?;
        let mut gone = Vec::from_iter(choices.sheet.take_if(|sheet| !contents.sheets.contains(sheet)));
        if !gone.is_empty() {
            // A renamed sheet is the only one that has the list's column of names.
            let keyword = choices.roles.as_ref().and_then(|roles| roles.get("keyword"));
            let mut fitting = Vec::new();
            for sheet in contents.sheets.into_iter().take(MAX_SHEETS_TRIED) {
                let tried = self.contents(upload, &Choices { sheet: Some(sheet), ..choices.clone() }).await?;
                fitting.extend(tried.sheet.filter(|_| tried.columns.iter().any(|it| Some(&it.choice) == keyword)));
            }
            choices.sheet = fitting.pop().filter(|_| fitting.is_empty());
            contents = self.contents(upload, &choices).await?;
        }
        if let Some(roles) = choices.roles.as_mut().filter(|_| !contents.columns.is_empty()) {
            let is_gone = |_: &String, choice: &mut String| contents.columns.iter().all(|it| it.choice != *choice);
            gone.extend(roles.extract_if(.., is_gone).map(|(_, choice)| choice));
            choices.roles.take_if(|roles| !roles.contains_key("keyword"));
        }
        Ok((choices, gone))
    }
}

/// The columns, even of a list that is refused for want of a keyword column, so that one can be chosen.
fn contents(path: &Path, options: &ListOptions, chosen: Option<&BTreeMap<String, String>>) -> Contents {
    let opened = List::open(path, options).ok();
    let is_understood = opened.is_some();
    let columns = vec![(Role::Keyword, "1".into())];
    let Some(mut list) = opened.or_else(|| List::open(path, &ListOptions { columns, ..options.clone() }).ok()) else {
        return Contents { sheets: sheet_names(path), sheet: None, columns: Vec::new(), roles: &ROLES };
    };
    let rows: Vec<_> = list.by_ref().take(SAMPLE_ROWS).flatten().collect();
    let layout @ Layout { recognised, format, .. } = list.layout();
    let column = |(name, position): (&String, &usize)| {
        let choice = layout.number_if_unnamed(name).map_or_else(|| name.clone(), |number| number.to_string());
        let role = match chosen.filter(|_| !is_understood) {
            Some(chosen) => chosen.iter().find(|(_, column)| **column == choice).map(|(role, _)| role.clone()),
            None => recognised.iter().find(|(_, column)| is_understood && column == name).map(|it| it.0.into()),
        };
        let is_hidden = format.styles.of(*position).is_some_and(|style| style.is_hidden);
        let cells = rows.iter().flat_map(|row| &row.cells).filter(|(column, cell)| column == name && !cell.is_empty());
        let samples =
            cells.filter(|_| !is_hidden).map(|(_, cell)| cell.chars().take(SAMPLE_CHARACTERS).collect()).collect();
        // A hidden column is named only so that its role can be taken away.
        (!is_hidden || role.is_some()).then(|| Column { name: name.clone(), choice, role, samples })
    };
    let columns = layout.columns.iter().zip(&layout.positions).filter_map(column).collect();
    Contents { sheets: format.sheets.clone(), sheet: format.sheet.clone(), columns, roles: &ROLES }
}
