//! The main job.

use anyhow::bail;

use super::gateways::Clients;
use super::settings::OnAmbiguous;
use super::{App, Control, Error};
use crate::domain::answer::ListSettings;
use crate::jobs::list;
use crate::jobs::{Options, Services, Setup, Summary};
use crate::matching::RULES_VERSION;

impl App {
    /// Runs the main job on the list that the settings name. A run that stops early, as on a spent quota, still gives a
    /// summary. Logs go to [`tracing`], and dropping the future is as safe as killing the command.
    ///
    /// # Errors
    ///
    /// When a setting, the list or the database cannot be used, or the same job is already running.
    pub async fn run(&self) -> Result<Summary, Error> {
        self.run_with(&Control::default()).await.map_err(Error::of)
    }

    pub(crate) async fn run_with(&self, control: &Control) -> anyhow::Result<Summary> {
        if self.settings.dry_run {
            bail!(msg!("dry-run-not-embedded"));
        }
        self.with_news(self.named_list(), Box::pin(self.run_list(control))).await
    }

    async fn run_list(&self, control: &Control) -> anyhow::Result<Summary> {
        self.list_source()?;
        self.check_services()?;
        let list = self.open_list().await?;
        list::run(list, self.setup(self.run_options(OnAmbiguous::Hold), control).await?).await
    }

    /// Opens or creates the database.
    pub(super) async fn setup(&self, options: Options, control: &Control) -> anyhow::Result<Setup> {
        let storage = self.storage_or_create().await?;
        let services = self.services(&self.clients(&storage).await?)?;
        let Control { interrupts, screen } = control.clone();
        Ok(Setup { services, storage, options, interrupts, screen })
    }

    pub(super) fn services(&self, clients: &Clients) -> anyhow::Result<Services> {
        Ok(Services {
            source: clients.source.clone(),
            source_changed_at: clients.source_changed_at,
            resolver: self.resolver(clients)?,
            agent_mode: self.agent_mode(clients),
            reviewer: self.reviewer(clients),
            judged_with: self.judged_with(clients),
            rules_version: RULES_VERSION.into(),
            capped_gateways: clients.meters.capped(),
        })
    }

    pub(super) fn run_options(&self, default_on_ambiguous: OnAmbiguous) -> Options {
        let settings = &self.settings;
        Options {
            shard: settings.shard,
            concurrency: settings.concurrency.map(usize::from),
            searches_per_second: self.share_of(settings.amap_qps),
            limit: settings.limit,
            list_settings: ListSettings {
                min_confidence: settings.min_confidence,
                guessing: settings.on_ambiguous.unwrap_or(default_on_ambiguous) == OnAmbiguous::Best,
            },
            redo: settings.redo,
            retry_failed: settings.retry_failed,
            refresh_after: settings.refresh_after,
            refresh_spares_quota: true,
            reviews_refresh_after: settings.reviews_refresh_after,
            cache_for: settings.cache_for,
            notifies: self.keys.get("ENRICH_NOTIFY_URL").is_some(),
            locale: settings.locale(),
        }
    }
}
