//! From settings to web research.

use anyhow::bail;

use super::App;
use super::gateways::Clients;
use crate::jobs::research::researcher::{Question, Researcher};

impl App {
    pub(super) fn wants_research(&self) -> bool {
        self.settings.reviews || !self.settings.ask.is_empty()
    }

    /// Refuses questions that could not be answered, before anything is paid for.
    pub(super) fn check_questions(&self) -> anyhow::Result<()> {
        Question::check_all(&self.settings.ask)?;
        if !self.settings.ask.is_empty() && self.model_name().is_none() {
            bail!(msg!("question-needs-model"));
        }
        Ok(())
    }

    pub(super) fn reviewer(&self, clients: &Clients) -> Option<Researcher> {
        let (settings, web) = (&self.settings, clients.web.clone().filter(|_| self.wants_research())?);
        let researcher =
            Researcher::new(web, clients.chat.clone(), settings.language, settings.prompts.summariser.clone());
        Some(researcher.with_questions(settings.reviews, settings.ask.clone()))
    }
}
