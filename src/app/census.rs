//! Counting a chain or an area.

use anyhow::{Context, bail};

use super::settings::OnAmbiguous;
use super::storage::find_input;
use super::{App, Control};
use crate::domain::text::fold;
pub use crate::jobs::census::CensusEstimate;
use crate::jobs::census::{self, CensusRequest, Extent};
use crate::jobs::lookup::resolve::AgentMode;
use crate::jobs::{Setup, Summary};
use crate::sources::WIDEST_RADIUS;

const DEFAULT_RADIUS: u32 = 500;

impl App {
    /// Begins or carries on the census that the settings describe. One that stops early still gives a summary.
    pub(crate) async fn census(&self, control: &Control) -> anyhow::Result<Summary> {
        let name =
            self.census_request().await.map_or_else(|_| self.settings.name.clone(), |request| Some(request.name()));
        self.with_news(name, Box::pin(self.run_census(control))).await
    }

    async fn run_census(&self, control: &Control) -> anyhow::Result<Summary> {
        let request = self.census_request().await?;
        self.without_model().check_services()?;
        let storage = self.storage_or_create().await?;
        let services = self.services(&self.place_clients(&storage).await?)?;
        let (Control { interrupts, screen }, options) = (control.clone(), self.run_options(OnAmbiguous::Hold));
        census::run(&request, Setup { services, storage, options, interrupts, screen }).await
    }

    /// Makes no call, and stores nothing.
    pub(crate) async fn census_dry_run(&self) -> anyhow::Result<CensusEstimate> {
        let request = self.census_request().await?;
        let services = self.services(&self.without_model().clients_for_checking(None)?)?;
        let store = self.store_if_any().await?;
        let (options, rates) = (self.run_options(OnAmbiguous::Hold), self.rates(store.as_ref()).await?);
        census::estimate(&request, store.as_ref(), &services, &options, rates).await
    }

    /// A census needs no key but the place source's, whatever the settings file holds for lists.
    fn without_model(&self) -> Self {
        self.with(|settings| {
            (settings.model, settings.agent, settings.reviews) = (None, AgentMode::Never, false);
            settings.ask.clear();
        })
    }

    async fn census_request(&self) -> anyhow::Result<CensusRequest> {
        let settings = &self.settings;
        if settings.shard.is_some() {
            bail!(msg!("census-no-shards"));
        }
        if let Some(brand) = settings.brand.iter().find(|brand| fold(brand).is_empty()) {
            bail!(msg!("census-blank-brand", brand));
        }
        // `--around` comes first, since a settings file may hold a city for the list.
        let extent = match (&settings.around, &settings.city, settings.radius) {
            (Some(_), ..) if !settings.brand.is_empty() => bail!(msg!("census-brand-with-around")),
            (Some(_), _, Some(radius)) if radius > WIDEST_RADIUS => {
                bail!(msg!("census-bad-radius", most = WIDEST_RADIUS))
            }
            (Some(list), _, radius) => {
                let input = async { find_input(&self.store().await?, Some(list)).await };
                let input = input.await.with_context(|| msg!("census-unknown-list", list))?;
                Extent::Around { list: input.name, radius: radius.unwrap_or(DEFAULT_RADIUS) }
            }
            (None, _, Some(_)) => bail!(msg!("census-radius-without-around")),
            (None, Some(city), None) => Extent::Area { city: city.clone(), brands: settings.brand.clone() },
            (None, None, None) => bail!(msg!("census-needs-extent")),
        };
        Ok(CensusRequest { name: settings.name.clone(), extent })
    }
}
