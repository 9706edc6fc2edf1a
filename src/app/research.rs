//! From settings to web research.

use super::App;
use super::gateways::Clients;
use crate::research::Reviewer;

impl App {
    pub(super) fn wants_research(&self) -> bool {
        self.settings.reviews || !self.settings.ask.is_empty()
    }

    pub(super) fn reviewer(&self, clients: &Clients) -> Option<Reviewer> {
        let (settings, web) = (&self.settings, clients.web.clone().filter(|_| self.settings.reviews)?);
        Some(Reviewer::new(web, clients.chat.clone(), settings.language, settings.prompts.summariser.clone()))
    }
}
