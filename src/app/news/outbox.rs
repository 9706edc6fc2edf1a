//! Where alerts wait until the robot has accepted them: in the database, or in the user's data folder while there is none.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::services::gateway::UserFile;
use crate::store::{Alert, Lock, Store, Told};

const SPARE_FILE: &str = "outbox.json";

/// An alert that was raised while the database could not be used.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Spare {
    /// Where the job's settings file is or would be, which tells it from the user's other jobs.
    origin: PathBuf,
    name: String,
    alert: Alert,
}

/// The alerts of one list or census. No other process changes them while this lives.
pub struct Outbox {
    pub alerts: Vec<Alert>,
    name: String,
    database: Option<(Store, Lock)>,
    origin: PathBuf,
    /// The file, and what it holds for other jobs.
    spare: Option<(UserFile, Vec<Spare>)>,
}

impl Outbox {
    /// Takes over what was raised under `other_names`, as a job that cannot start may not know its name.
    pub async fn open(app: &App, name: &str, other_names: &[String], store: Option<Store>) -> Self {
        let file = app.settings.file.clone().unwrap_or_else(|| "enrich.toml".into());
        let origin = std::path::absolute(&file).unwrap_or(file);
        let is_ours =
            |spare: &Spare| spare.origin == origin && (spare.name == name || other_names.contains(&spare.name));
        let (mut alerts, mut spare) = (Vec::new(), None);
        if let Some((file, all)) = app.spare_alerts().await {
            let (ours, others): (Vec<_>, _) = all.into_iter().partition(is_ours);
            alerts.extend(ours.into_iter().map(|spare| spare.alert));
            spare = Some((file, others));
        }
        let mut outbox = Self { alerts, name: name.into(), database: None, origin, spare };
        if let Some(store) = store
            && let Err(error) = outbox.move_into(store, other_names).await
        {
            tracing::debug!("alerts wait outside the database: {error:#}");
        }
        outbox
    }

    async fn move_into(&mut self, store: Store, other_names: &[String]) -> anyhow::Result<()> {
        let lock = store.lock_for_notifying(&self.name).await?;
        let mut alerts = store.alerts(&self.name).await?;
        for other in other_names.iter().filter(|other| **other != self.name) {
            alerts.extend(store.alerts(other).await?);
        }
        alerts.extend(self.alerts.clone());
        store.put_alerts(&self.name, other_names, &alerts, &[]).await?;
        self.alerts = alerts;
        self.database = Some((store, lock));
        Ok(())
    }

    pub fn store(&self) -> Option<&Store> {
        self.database.as_ref().map(|(store, _)| store)
    }

    /// Keeps what is unsent and what lasts, together with `told`.
    pub async fn save(&mut self, told: &[Told]) -> anyhow::Result<()> {
        self.alerts.retain(|alert| !alert.is_sent || alert.cause.is_some());
        if let Some(store) = self.store() {
            store.put_alerts(&self.name, &[], &self.alerts, told).await?;
        }
        if let Some((file, others)) = &self.spare {
            let spare =
                |alert: &Alert| Spare { origin: self.origin.clone(), name: self.name.clone(), alert: alert.clone() };
            let ours = self.alerts.iter().filter(|_| self.database.is_none()).map(spare);
            // On a full disk the alert must still go out, even if it then does so every night.
            let _ = file.write(&others.iter().cloned().chain(ours).collect::<Vec<_>>());
        }
        Ok(())
    }

    pub async fn close(self) -> anyhow::Result<()> {
        if let Some((_, lock)) = self.database {
            lock.release().await?;
        }
        Ok(())
    }
}

impl App {
    pub(in crate::app) async fn erase_spare_alerts(&self, name: &str) -> std::io::Result<()> {
        let Some((file, mut all)) = self.spare_alerts().await else { return Ok(()) };
        if all.extract_if(.., |spare| spare.name == name).count() > 0 { file.write(&all) } else { Ok(()) }
    }

    async fn spare_alerts(&self) -> Option<(UserFile, Vec<Spare>)> {
        let path = self.keys.data_folder()?.join(SPARE_FILE);
        Some((UserFile::lock(&path).await.ok()?, UserFile::read(&path)))
    }
}
