//! Files that were dropped into the page. Each is kept beside the database and never changes, so that it can be run again.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::app::sample::SAMPLE_LIST;
use crate::messages::Message;
use crate::store::Input;

const ID_DIGITS: usize = 32;
pub(super) const LONGEST_NAME: usize = 200;
/// How long an upload that no list was loaded from is kept.
const UNUSED_FOR: Duration = Duration::from_hours(24);

/// An uploaded file. How it is read belongs to its list.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Upload {
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    folder: PathBuf,
    /// What the user calls it. Never part of a path.
    pub(super) file: String,
    /// It is looked up in the sample's places.
    pub(super) is_sample: bool,
    /// The lists that it was run as, so that erasing one of them finds it.
    pub(super) lists: Vec<String>,
}

impl Upload {
    /// Where its content goes.
    pub fn path(&self) -> PathBuf {
        self.folder.join("list")
    }

    /// Until then, it cannot be found by its id.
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
    pub(super) fn explain(&self, error: impl std::fmt::Display) -> Message {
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
        let file = last_part.chars().filter(|letter| !letter.is_control()).take(LONGEST_NAME / 2).collect();
        Ok(Upload { id, folder, file, ..Upload::default() })
    }

    /// The sample list as an upload called `file`.
    pub(crate) async fn sample_upload(&self, file: &str) -> anyhow::Result<Upload> {
        let upload = Upload { is_sample: true, ..self.new_upload(file).await? };
        tokio::fs::write(upload.path(), SAMPLE_LIST).await.context(msg!("serve-cannot-keep"))?;
        upload.save().await.map(|()| upload)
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

    /// Removes each file that was dropped in for this list and that no other list was loaded from. Says how many they were.
    pub(in crate::app) async fn erase_uploads(&self, name: &str, lists: &[Input]) -> anyhow::Result<u64> {
        let mut count = 0;
        for entry in self.uploads_path()?.read_dir().into_iter().flatten().flatten() {
            let Ok(upload) = self.upload(&entry.file_name().to_string_lossy()).await else { continue };
            let loaded = lists.iter().filter(|list| self.upload_id_of(list).as_ref() == Some(&upload.id));
            let (own, others): (Vec<_>, Vec<_>) = loaded.partition(|list| list.name == name);
            let is_its = !own.is_empty() || upload.lists.iter().chain([&upload.file]).any(|list| list == name);
            if is_its && others.is_empty() {
                let path = upload.folder;
                std::fs::remove_dir_all(&path).with_context(|| msg!("erase-cannot-remove", path))?;
                count += 1;
            }
        }
        Ok(count)
    }

    pub(crate) async fn upload(&self, id: &str) -> anyhow::Result<Upload> {
        ensure!(is_id(id), msg!("serve-no-upload"));
        let folder = self.uploads_path()?.join(id);
        let saved = tokio::fs::read(folder.join("upload.json")).await.ok();
        let saved = saved.and_then(|json| serde_json::from_slice(&json).ok()).context(msg!("serve-no-upload"))?;
        Ok(Upload { id: id.into(), folder, ..saved })
    }
}

fn is_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}
