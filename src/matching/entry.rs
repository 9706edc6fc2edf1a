//! One candidate, and what its text says about a row. This is the slow part, so it is done once for each place.

use std::sync::{Arc, LazyLock, OnceLock};

use crate::domain::place::{BusinessStatus, Place, PlaceKind};
use crate::domain::region::short_name;
use crate::matching::names::Aliases;
use crate::matching::names::address::{Address, Agreement};
use crate::matching::names::brand::Likeness;
use crate::matching::names::fit::{NameFit, Synonym, fit};
use crate::matching::names::keyword::Parsed;

/// What the rules know beside the row.
#[derive(Clone, Debug)]
pub struct MatchOptions {
    pub aliases: Arc<Aliases>,
    /// Turns the source's category codes into a kind of place.
    pub classify: fn(&Place) -> PlaceKind,
}

impl Default for MatchOptions {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Arc<Aliases>> = LazyLock::new(Arc::default);
        Self { aliases: Arc::clone(&BUILT_IN), classify: |_| PlaceKind::Eatery }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub place: Arc<Place>,
    pub kind: PlaceKind,
    pub status: BusinessStatus,
    pub name: NameFit,
    /// How well its address matches the row's.
    pub agreement: Agreement,
    /// The row's numbers that the place has too.
    pub phones: Vec<String>,
    address: OnceLock<Address>,
}

impl Entry {
    /// Compares the address only if the name is at all alike.
    pub fn new(parsed: &Parsed, place: Arc<Place>, synonyms: &[Synonym], options: &MatchOptions) -> Self {
        let entry = Self {
            kind: (options.classify)(&place),
            status: place.business_status(),
            name: fit(parsed, &place, synonyms),
            agreement: Agreement::default(),
            phones: parsed.numbers_of(&place),
            address: OnceLock::new(),
            place,
        };
        if entry.name.brand >= Likeness::Faint { entry.with_address_compared(parsed) } else { entry }
    }

    pub fn with_address_compared(mut self, parsed: &Parsed) -> Self {
        if let Some(wanted) = &parsed.address {
            self.agreement = self.agreement_with(wanted);
        }
        self
    }

    pub fn address(&self) -> &Address {
        self.address.get_or_init(|| Address::new(self.place.address.as_deref().unwrap_or_default()))
    }

    pub fn agreement_with(&self, wanted: &Address) -> Agreement {
        let areas = [&self.place.city, &self.place.district].into_iter().flatten().map(|area| short_name(area));
        wanted.agreement(self.address(), self.name.label.as_deref().unwrap_or_default(), &areas.collect::<Vec<_>>())
    }
}
