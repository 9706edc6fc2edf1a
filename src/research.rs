//! From web pages to a checked summary.

mod checks;
mod question;
mod relevance;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};

pub use self::question::{Question, QuestionKind};
use crate::domain::failure::{Failure, FailureKind, Service, Stage};
use crate::domain::place::{Place, split_status_mark};
use crate::domain::privacy::safe_line;
use crate::domain::review::{Page, ResearchDue, ReviewSummary};
use crate::gateway::Context;
use crate::llm::{Chat, Conversation, as_data};
use crate::matching::split_name;
use crate::web::WebSearch;

const SUMMARISER: &str = include_str!("research/summariser.txt");
const LANGUAGE_PLACEHOLDER: &str = "{language}";
const LONGEST_NAME: usize = 100;
const LONGEST_ADDRESS: usize = 30;
// Planning figures for the dry run.
const TOKENS_PER_CALL: u64 = 3000;
const TOKENS_PER_QUESTION: u64 = 150;

/// The language of a summary. Quotes and dishes stay as the pages have them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    #[default]
    Zh,
    En,
}

pub type Reviewer = Researcher;

/// Finds what the web says about a restaurant, and has a model sum it up.
pub struct Researcher {
    web: Arc<WebSearch>,
    chat: Option<Arc<Chat>>,
    instructions: String,
    questions: Vec<Question>,
}

impl Researcher {
    /// `prompt` replaces the summariser's instructions.
    pub fn new(web: Arc<WebSearch>, chat: Option<Arc<Chat>>, language: Language, prompt: Option<String>) -> Self {
        let language = match language {
            Language::Zh => "Simplified Chinese",
            Language::En => "English",
        };
        let prompt = prompt.unwrap_or_else(|| SUMMARISER.to_owned());
        let instructions = if prompt.contains(LANGUAGE_PLACEHOLDER) {
            prompt.trim().replace(LANGUAGE_PLACEHOLDER, language)
        } else {
            format!("{}\nWrite the summary in {language}.", prompt.trim())
        };
        Self { web, chat, instructions, questions: Vec::new() }
    }

    /// What this researcher has left to do, when pages from before `stale_before` are too old.
    pub fn due(&self, stale_before: DateTime<Utc>) -> ResearchDue {
        ResearchDue { stale_before, edition: self.edition(), question_digests: self.question_digests() }
    }

    /// The most web searches and tokens for `restaurants` that are due, of which `unsearched` have no fresh pages.
    pub fn estimate(&self, restaurants: u64, unsearched: u64) -> (u64, u64) {
        let questions = self.questions.len() as u64;
        let second_searches = if questions > 0 { unsearched } else { 0 };
        let calls = if self.chat.is_some() { restaurants + second_searches } else { 0 };
        (unsearched + second_searches, calls * (TOKENS_PER_CALL + questions * TOKENS_PER_QUESTION))
    }

    pub fn question_names(&self) -> Vec<String> {
        self.questions.iter().map(|question| question.name.clone()).collect()
    }

    /// One for each question. It changes with the model and with the question's name, wording and type.
    pub fn question_digests(&self) -> Vec<String> {
        let model = self.chat.as_ref().map(|chat| chat.label());
        let digest = |question| hex::encode(&Sha256::digest(serde_json::json!([model, question]).to_string())[..8]);
        self.questions.iter().map(digest).collect()
    }

    /// Changes with the model, the language and the prompt. `None` with no model.
    pub fn edition(&self) -> Option<String> {
        let digest = Sha256::digest(&self.instructions);
        self.chat.as_ref().map(|chat| format!("{} {}", chat.label(), hex::encode(&digest[..8])))
    }

    /// The pages that are about this very branch. None is an answer: no reviews were found.
    pub async fn find_pages(&self, place: &Place, context: &Context) -> Result<Vec<Page>, Failure> {
        // Without a branch in its name, only the address tells a shop from its namesakes.
        let address = place.address.as_deref().filter(|_| split_name(&place.name).1.is_none());
        let address = safe_line(address.unwrap_or_default(), LONGEST_ADDRESS);
        let found = self.web.search(&format!("{} {address} 评价", name_and_city(place)), context).await?;
        Ok(relevance::select(place, found))
    }

    /// `None` with no model, no pages, or no point that checks out.
    pub async fn summarise(
        &self,
        place: &Place,
        pages: &[Page],
        context: &Context,
    ) -> Result<Option<ReviewSummary>, Failure> {
        let Some(chat) = self.chat.as_deref().filter(|_| !pages.is_empty()) else { return Ok(None) };
        match self.ask(chat, place, pages, context).await {
            Err(failure)
                if pages.len() > 1 && matches!(failure.kind, FailureKind::Moderation | FailureKind::TooLarge) =>
            {
                self.ask(chat, place, &pages[..pages.len() / 2], context).await
            }
            result => result,
        }
    }

    /// Asks, and asks once more with the objection if the reply is not a summary.
    async fn ask(
        &self,
        chat: &Chat,
        place: &Place,
        pages: &[Page],
        context: &Context,
    ) -> Result<Option<ReviewSummary>, Failure> {
        let texts: Vec<_> = pages.iter().map(|page| format!("{}\n{}", page.url, page.excerpt)).collect();
        let question =
            format!("Restaurant:\n{}\nPages:\n{}", as_data(&name_and_city(place)), as_data(&texts.join("\n\n")));
        let attempt = async |question| {
            let turn =
                chat.ask(&Conversation::new(&self.instructions, question, None), Stage::Summary, context).await?;
            Ok::<_, Failure>(if turn.is_cut {
                Err("it was cut short")
            } else {
                checks::summary(&turn.text, pages, chat.label())
            })
        };
        let objection = match attempt(question.clone()).await? {
            Ok(summary) => return Ok(summary),
            Err(objection) => objection,
        };
        attempt(format!("{question}\nYour last reply was refused: {objection}.")).await?.map_err(|objection| {
            let message = format!("the model gave no valid summary: {objection}");
            Failure {
                attempts: 2,
                ..Failure::new(Stage::Summary, FailureKind::InvalidAnswer, message).of(Service::Model)
            }
        })
    }
}

fn name_and_city(place: &Place) -> String {
    let name = split_status_mark(&place.name).0;
    safe_line(&format!("{name} {}", place.city.as_deref().unwrap_or_default()), LONGEST_NAME)
}
