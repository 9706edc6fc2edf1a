//! The typed core: settings, wiring, and one function for each use. The fronts only parse, call and render.

mod amap_key;
pub mod audit;
pub mod browse;
pub mod census;
pub mod changes;
pub mod compare;
pub mod decide;
pub mod differences;
pub mod doctor;
pub mod dry_run;
mod error;
pub mod explain;
pub mod export;
mod forget;
mod gateways;
mod job;
mod keys;
mod list;
pub mod lookup;
pub mod news;
mod place_file;
pub mod report;
mod research;
mod resolver;
pub mod review;
pub mod run;
pub mod sample;
pub mod search;
pub mod settings;
pub mod status;
mod storage;
pub mod write_back;

use std::sync::Arc;

pub use self::error::Error;
pub use self::job::Job;
pub use self::keys::Keys;
pub use self::settings::Settings;
pub use crate::engine::{Exit, Interrupts, Screen};
pub use crate::jobs::Summary;
pub use crate::jobs::lookup::agent::Approver;
pub use crate::reader::isolate_workbooks;
pub use crate::services::gateway::{redact, redacted};

/// The program as a value. It may live long, and serve many calls at once.
///
/// Nothing is opened before it is needed. Clones share the database connections, the reply cache and each service's pace.
#[derive(Clone)]
pub struct App {
    settings: Arc<Settings>,
    keys: Arc<Keys>,
    storage: Arc<storage::Connection>,
    clients: Arc<gateways::SharedClients>,
    indexes: Arc<browse::Indexes>,
    approver: Option<Arc<dyn Approver>>,
    /// Stops a lookup or a search.
    interrupts: Interrupts,
}

impl App {
    /// Reads no file and no variable: [`Settings::load`] does that, for a caller who wants it.
    ///
    /// # Errors
    ///
    /// When a setting is out of its range.
    pub fn new(settings: Settings, keys: Keys) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            settings: settings.into(),
            keys: keys.into(),
            storage: Arc::default(),
            clients: Arc::default(),
            indexes: Arc::default(),
            approver: None,
            interrupts: Interrupts::default(),
        })
    }

    /// The settings in force.
    #[must_use]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// An app for another list or city that shares this one's database and services, so their settings must stay.
    pub(crate) fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut app = self.clone();
        change(Arc::make_mut(&mut app.settings));
        app
    }

    /// An app whose decisions are this person's, if one is named.
    pub(crate) fn deciding_as(&self, name: Option<String>) -> Self {
        self.with(|settings| settings.by = name.or(settings.by.take()))
    }

    /// An app whose lookups and searches stop when `interrupts` is raised.
    pub(crate) fn stopped_by(&self, interrupts: Interrupts) -> Self {
        Self { interrupts, ..self.clone() }
    }

    /// An app whose model makes no tool call that `approver` refuses.
    pub(crate) fn approved_by(&self, approver: impl Approver + 'static) -> Self {
        Self { approver: Some(Arc::new(approver)), ..self.clone() }
    }
}

/// How a caller follows a run and stops it.
#[derive(Clone)]
pub struct Control {
    pub interrupts: Interrupts,
    pub screen: Screen,
}

/// Progress goes to the log, and nothing interrupts.
impl Default for Control {
    fn default() -> Self {
        Self { interrupts: Interrupts::default(), screen: Screen::Log }
    }
}
