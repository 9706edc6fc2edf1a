//! What a person asks a census to count, and what that means at the source.

use std::path::Path;

use anyhow::{Context as _, bail};

use crate::domain::region::City;
use crate::domain::text::tidy;
use crate::jobs::Services;
use crate::jobs::census::cover::{Census, Circles, Target};
use crate::services::gateway::Context;
use crate::store::{CensusScope, Store};

#[derive(Clone, Debug)]
pub struct CensusRequest {
    pub name: Option<String>,
    pub extent: Extent,
}

#[derive(Clone, Debug)]
pub enum Extent {
    /// The branches of `brands` in a city or district, or every place there if there are none.
    Area { city: String, brands: Vec<String> },
    /// `list` is the name of a stored list.
    Around { list: String, radius: u32 },
}

impl CensusRequest {
    /// As given, or made from what it counts.
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| match &self.extent {
            Extent::Area { city, brands } => {
                let mut brands = brands.clone();
                brands.sort();
                brands.insert(0, city.clone());
                tidy(&brands.join("-"))
            }
            Extent::Around { list, radius } => {
                format!("{}-{radius}m", Path::new(list).file_stem().unwrap_or_default().display())
            }
        })
    }

    /// Finds the area or the list.
    pub(super) async fn plan(
        &self,
        services: &Services,
        store: &Store,
        context: &Context,
    ) -> anyhow::Result<(Census, CensusScope)> {
        let area = match &self.extent {
            Extent::Area { city, .. } => services.source.city(&tidy(city), context).await?,
            Extent::Around { .. } => None,
        };
        self.plan_in(area, services, Some(store)).await
    }

    /// The same, with the area that `--city` names already found.
    pub(super) async fn plan_in(
        &self,
        area: Option<City>,
        services: &Services,
        store: Option<&Store>,
    ) -> anyhow::Result<(Census, CensusScope)> {
        let source = services.source.clone().areas().context(msg!("census-source-cannot-list"))?;
        let mut scope =
            CensusScope { source: source.name().into(), types: source.types().into(), ..CensusScope::default() };
        let target = match &self.extent {
            Extent::Area { city, brands } => {
                let area = area.context(msg!("census-unknown-city", city))?;
                if let Some(lack) = source.cannot_place(&area) {
                    bail!(lack);
                }
                (scope.area, scope.adcode) = (Some(area.name.clone()), area.adcode.clone());
                Target::area(area, brands, services.resolver.aliases())
            }
            Extent::Around { list, radius } => {
                let centres = match store {
                    Some(store) => store.matched_positions(list).await?,
                    None => Vec::new(),
                };
                if centres.is_empty() {
                    bail!(msg!("census-no-centres", list));
                }
                (scope.around, scope.radius) = (Some(list.clone()), Some((*radius).into()));
                Target::Around(Circles::new(centres, *radius))
            }
        };
        let census = Census::new(source.clone(), target);
        // Asked for neither words nor types, Amap lists housing and transport.
        if source.row_cap().is_some() && scope.types.is_empty() && census.brands().next().is_none() {
            bail!(msg!("census-needs-types"));
        }
        Ok((census, scope))
    }
}
