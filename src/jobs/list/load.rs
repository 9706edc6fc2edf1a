//! Loading a list, from a file or the user's own table, into the database.

mod following;
mod ids;
mod rows;
mod sources;

use anyhow::bail;
use chrono::Utc;

use self::following::Follower;
use self::rows::RowReader;
pub use self::sources::{ListSource, TableSource, default_name};
use crate::messages::Message;
use crate::reader::Layout;
use crate::store::{Input, LoadChange, NewRow, Store};

/// Begins every fingerprint but those of version 0.1, which read some cells differently.
const FINGERPRINT_PREFIX: &str = "sha256:";

/// A list whose header has been understood. Its rows come from a thread that ends when this is dropped.
pub struct OpenList {
    pub name: String,
    /// Complete only once every row has been read.
    pub layout: Layout,
    path: Option<String>,
    fingerprint: String,
    place_source: String,
    rows: RowReader,
}

/// A list that is now its input's rows.
pub struct Loaded {
    pub input: Input,
    pub warnings: Vec<Message>,
    /// What must be seen even under `--quiet`, and makes a notification.
    pub alerts: Vec<Message>,
}

impl OpenList {
    /// `None` after the last row.
    pub async fn next_rows(&mut self) -> anyhow::Result<Option<Vec<NewRow>>> {
        self.rows.next(&mut self.layout).await
    }

    pub fn follower<'a>(&self, store: &'a Store, earlier: &'a Input) -> Follower<'a> {
        Follower::new(store, earlier, &self.place_source, &self.layout)
    }

    /// Reads every row, to find what would refuse the list.
    pub async fn check(mut self) -> anyhow::Result<Layout> {
        while self.next_rows().await?.is_some() {}
        Ok(self.layout)
    }

    /// Makes this list its input's rows, unless they are already.
    pub async fn load_list(mut self, store: &Store, run_id: u64) -> anyhow::Result<Loaded> {
        tracing::info!("{}", msg!("loading-layout", name = self.name, layout = Message::of(&self.layout)));
        if store.census(&self.name).await?.is_some() {
            bail!(msg!("loading-name-of-census", name = self.name));
        }
        let lock = store.lock_for_loading(&self.name).await?;
        let earlier = store.input(&self.name).await?;
        let loaded = match &earlier {
            Some(same) if same.fingerprint == self.fingerprint => {
                tracing::info!("{}", msg!("loading-unchanged", rows = same.rows));
                Ok(same.clone())
            }
            _ => self.replace(earlier.as_ref(), store, run_id).await,
        };
        let tidied = store.delete_unused_loads(&self.name).await;
        let input = loaded?;
        tidied?;
        lock.release().await?;
        let before = earlier.map_or(0, |earlier| earlier.rows);
        let shrank = (input.rows * 2 < before)
            .then(|| msg!("loading-list-shrank", name = input.name, before, rows = input.rows));
        Ok(Loaded { input, warnings: self.layout.warnings, alerts: shrank.into_iter().collect() })
    }

    async fn replace(&mut self, earlier: Option<&Input>, store: &Store, run_id: u64) -> anyhow::Result<Input> {
        let mut follower = earlier.map(|earlier| self.follower(store, earlier));
        let (load_id, mut rows) = (store.begin_load(&self.name).await?, 0);
        while let Some(mut chunk) = self.next_rows().await? {
            if let Some(follower) = &mut follower {
                follower.mark(&mut chunk).await?;
            }
            store.add_rows(load_id, &chunk).await?;
            rows += chunk.len() as u64;
        }
        store.analyse_loads().await?;
        if let Some(follower) = follower {
            follower.copy_answers(load_id).await?;
        }
        let (name, fingerprint, columns) = (self.name.clone(), self.fingerprint.clone(), self.layout.columns.clone());
        let input = Input { name, load_id, path: self.path.clone(), fingerprint, columns, rows, loaded_at: Utc::now() };
        store.switch_to_load(&input, run_id).await?;
        let report = match earlier {
            None => msg!("loading-loaded", rows),
            Some(earlier) => {
                let LoadChange { came, went, kept, lapsed } = store.compare_loads(earlier.load_id, load_id).await?;
                let changes = msg!("loading-reloaded", rows, came, went, lapsed);
                if kept > 0 { changes.and(msg!("loading-answers-kept", kept)) } else { changes }
            }
        };
        tracing::info!("{report}");
        Ok(input)
    }
}

fn no_temporary_file(error: &std::io::Error) -> Message {
    msg!("loading-no-temporary-file", cause = error)
}
