//! Lists that were dropped into the page. Each is kept beside the database, so that it can be run again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::{Quota, is_among};
use crate::app::{App, Control, Summary};
use crate::jobs::list::estimate::Estimate;
use crate::messages::Message;
use crate::reader::{List, ListOptions, NO_COLUMN, Role};
use crate::store::Input;

const ROLES: [&str; 12] =
    ["keyword", "branch", "city", "district", "address", "near", "phone", "lng", "lat", "coordinates", "notes", "id"];
const ID_DIGITS: usize = 32;
const LONGEST_NAME: usize = 200;
const SAMPLE_ROWS: usize = 3;
const SAMPLE_CHARACTERS: usize = 60;
/// How long an upload that no list was loaded from is kept.
const UNUSED_FOR: Duration = Duration::from_hours(24);

/// All that the page may choose about a run.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    name: String,
    city: Option<String>,
    encoding: Option<String>,
    sheet: Option<String>,
    no_header: bool,
    datum: Option<String>,
    /// Each role's column, by its number. `None` leaves them to be recognised.
    roles: Option<BTreeMap<String, usize>>,
}

/// An uploaded file, with the choices of its last run.
#[derive(Clone, Deserialize, Serialize)]
pub struct Upload {
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    folder: PathBuf,
    /// What the user calls it. Never part of a path.
    file: String,
    choices: Choices,
}

/// How an upload is read, and what its run would cost or why it cannot run.
#[derive(Serialize)]
pub struct Preview {
    file: String,
    choices: Choices,
    roles: &'static [&'static str],
    #[serde(flatten)]
    contents: Contents,
    /// The rows of a list of the same name that came from elsewhere.
    replaces: Option<u64>,
    quota: Option<Quota>,
    cost: Option<Estimate>,
    problem: Option<Message>,
}

#[derive(Default, Serialize)]
struct Contents {
    sheets: Vec<String>,
    columns: Vec<Column>,
}

#[derive(Serialize)]
struct Column {
    name: String,
    number: usize,
    role: Option<&'static str>,
    samples: Vec<String>,
}

impl Upload {
    /// Where its content goes.
    pub fn path(&self) -> PathBuf {
        self.folder.join("list")
    }

    pub fn list_name(&self) -> &str {
        &self.choices.name
    }

    /// Keeps its name and choices. Until then, it cannot be found by its id.
    pub async fn save(&self) -> anyhow::Result<()> {
        let partial = self.folder.join("upload.part");
        tokio::fs::write(&partial, serde_json::to_vec(self)?).await.context(msg!("serve-cannot-keep"))?;
        tokio::fs::rename(partial, self.folder.join("upload.json")).await.context(msg!("serve-cannot-keep"))
    }

    pub async fn discard(self) {
        // What cannot be removed now goes with the unused ones.
        let _ = tokio::fs::remove_dir_all(self.folder).await;
    }

    /// The error, with the file called what the user calls it.
    fn explain(&self, error: anyhow::Error) -> Message {
        let path = self.path().display().to_string();
        Message::of(error).map_text(&|text| crate::app::redact(text).replace(&path, &self.file))
    }
}

impl App {
    pub(super) fn upload_id_of(&self, input: &Input) -> Option<String> {
        let id = Path::new(input.path.as_ref()?).parent()?.file_name()?.to_str().filter(|id| is_id(id))?;
        self.uploads_path().ok()?.join(id).is_dir().then(|| id.into())
    }

    /// Makes room for a file that the user calls `file`.
    pub(crate) async fn new_upload(&self, file: &str) -> anyhow::Result<Upload> {
        let (uploads, id) = (self.uploads_path()?, format!("{:0ID_DIGITS$x}", fastrand::u128(..)));
        let folder = uploads.join(&id);
        tokio::fs::create_dir_all(&folder).await.context(msg!("serve-cannot-keep"))?;
        self.remove_unused_uploads(&uploads).await?;
        let last_part = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let file: String = last_part.chars().filter(|letter| !letter.is_control()).take(LONGEST_NAME).collect();
        let choices = Choices { name: file.clone(), city: self.settings.city.clone(), ..Choices::default() };
        Ok(Upload { id, folder, file, choices })
    }

    async fn remove_unused_uploads(&self, uploads: &Path) -> anyhow::Result<()> {
        let used: Vec<_> = self.loaded_lists().await?.iter().filter_map(|input| self.upload_id_of(input)).collect();
        for entry in uploads.read_dir().context(msg!("serve-cannot-keep"))?.flatten() {
            let age = entry.metadata().ok().and_then(|folder| folder.modified().ok()?.elapsed().ok());
            let is_unused = entry.file_name().into_string().is_ok_and(|id| is_id(&id) && !used.contains(&id));
            if is_unused && age.is_some_and(|age| age > UNUSED_FOR) {
                let _ = tokio::fs::remove_dir_all(entry.path()).await;
            }
        }
        Ok(())
    }

    async fn loaded_lists(&self) -> anyhow::Result<Vec<Input>> {
        let Some(store) = self.store_if_any().await? else { return Ok(Vec::new()) };
        Ok(store.inputs().await?)
    }

    /// With `choices` in place of those it was saved with, if any are given.
    pub(crate) async fn upload(&self, id: &str, choices: Option<Choices>) -> anyhow::Result<Upload> {
        ensure!(is_id(id), msg!("serve-no-upload"));
        let folder = self.uploads_path()?.join(id);
        let saved = tokio::fs::read(folder.join("upload.json")).await.ok();
        let saved: Upload =
            saved.and_then(|json| serde_json::from_slice(&json).ok()).context(msg!("serve-no-upload"))?;
        Ok(Upload { id: id.into(), folder, file: saved.file, choices: choices.unwrap_or(saved.choices) })
    }

    /// This app, with the upload as its list. No setting about another list carries over.
    fn for_upload(&self, upload: &Upload) -> anyhow::Result<Self> {
        let Choices { name, city, encoding, sheet, no_header, datum, roles } = upload.choices.clone();
        let is_name =
            !name.trim().is_empty() && name.chars().count() <= LONGEST_NAME && !name.contains(char::is_control);
        ensure!(is_name, msg!("serve-bad-name", most = LONGEST_NAME));
        let column = |roles_of_column: &[&str]| {
            let number =
                |roles: &BTreeMap<String, usize>| roles_of_column.iter().find_map(|role| roles.get(*role).copied());
            roles.as_ref().map(|roles| number(roles).map_or(NO_COLUMN.into(), |number| number.to_string()))
        };
        Ok(self.with(|settings| {
            (settings.input, settings.name, settings.city) = (Some(upload.path()), Some(name), city);
            (settings.input_table, settings.input_query, settings.input_db) = (None, None, None);
            (settings.encoding, settings.sheet, settings.delimiter) = (encoding, sheet, None);
            (settings.no_header, settings.input_datum) = (no_header, datum.and_then(|datum| datum.parse().ok()));
            settings.list_brand = None;
            (settings.redo, settings.dry_run, settings.shard) = (false, false, None);
            settings.keyword_column = column(&["keyword"]);
            settings.branch_column = column(&["branch"]);
            settings.city_column = column(&["city"]);
            settings.district_column = column(&["district"]);
            settings.address_column = column(&["address"]);
            settings.near_column = column(&["near"]);
            settings.phone_column = column(&["phone"]);
            settings.lng_column = column(&["lng", "coordinates"]);
            settings.lat_column = column(&["lat", "coordinates"]);
            settings.notes_column = column(&["notes"]);
            settings.id_column = column(&["id"]);
            settings.priority_column = None;
        }))
    }

    /// Makes no paid call, and stores nothing.
    pub(crate) async fn preview(&self, upload: Upload) -> anyhow::Result<Preview> {
        let app = self.for_upload(&upload)?;
        let (path, options) = (upload.path(), app.list_options());
        let contents = tokio::task::spawn_blocking(move || contents(&path, options)).await?.unwrap_or_default();
        let (cost, problem) = match app.dry_run().await {
            Ok(estimate) => (Some(estimate), None),
            Err(error) => (None, Some(upload.explain(error))),
        };
        let namesake = self.loaded_lists().await?.into_iter().find(|input| input.name == upload.choices.name);
        let replaces =
            namesake.filter(|input| self.upload_id_of(input).as_ref() != Some(&upload.id)).map(|input| input.rows);
        let Upload { file, choices, .. } = upload;
        Ok(Preview {
            file,
            choices,
            roles: &ROLES,
            contents,
            replaces,
            quota: self.monthly_quota().await?,
            cost,
            problem,
        })
    }

    /// Whether any process is working on the list of this name.
    pub(crate) async fn is_running(&self, name: &str) -> anyhow::Result<bool> {
        let Some(store) = self.store_if_any().await? else { return Ok(false) };
        Ok(is_among(&store.live_runs().await?, name))
    }

    /// Runs the main job on an upload, and keeps its choices for the next time.
    pub(crate) async fn run_upload(&self, upload: &Upload, control: &Control) -> Result<Summary, Message> {
        let run = async {
            let app = self.for_upload(upload)?;
            upload.save().await?;
            app.run_with(control).await
        };
        run.await.map_err(|error| upload.explain(error))
    }
}

fn is_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The columns, even of a list that is refused for want of a keyword column, so that one can be chosen.
fn contents(path: &Path, options: ListOptions) -> Option<Contents> {
    let opened = List::open(path, &options).ok();
    let is_understood = opened.is_some();
    let columns = vec![(Role::Keyword, "1".into())];
    let mut list = opened.or_else(|| List::open(path, &ListOptions { columns, ..options }).ok())?;
    let rows: Vec<_> = list.by_ref().take(SAMPLE_ROWS).flatten().collect();
    let layout = list.layout();
    let column = |(name, position): (&String, &usize)| {
        let cells = rows.iter().flat_map(|row| &row.cells).filter(|(column, cell)| column == name && !cell.is_empty());
        let role = layout.recognised.iter().find(|(_, column)| is_understood && column == name).map(|(role, _)| *role);
        let is_hidden = layout.format.styles.of(*position).is_some_and(|style| style.is_hidden);
        let samples =
            cells.filter(|_| !is_hidden).map(|(_, cell)| cell.chars().take(SAMPLE_CHARACTERS).collect()).collect();
        // A hidden column is named only so that its role can be taken away.
        (!is_hidden || role.is_some()).then(|| Column { name: name.clone(), number: position + 1, role, samples })
    };
    Some(Contents {
        sheets: layout.format.sheets.clone(),
        columns: layout.columns.iter().zip(&layout.positions).filter_map(column).collect(),
    })
}
