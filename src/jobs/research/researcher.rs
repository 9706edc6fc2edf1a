//! From web pages to a review summary and answers to the user's questions, with checked quotes.

mod answers;
mod call;
mod checks;
mod polarity;
mod question;
mod quotes;
mod relevance;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::json;
use sha2::{Digest, Sha256};

use self::call::Call;
pub use self::call::{Findings, Subject, Wanted};
pub use self::question::{Question, QuestionKind};
use crate::domain::failure::{Failure, FailureKind};
use crate::domain::privacy::safe_line;
use crate::domain::review::{Page, ResearchDue};
use crate::matching::names::split_name;
use crate::services::gateway::Context;
use crate::services::llm::Chat;
use crate::services::web::WebSearch;

const SUMMARISER: &str = include_str!("researcher/summariser.txt");
const LANGUAGE_PLACEHOLDER: &str = "{language}";
const MAX_ADDRESS_CHARS: usize = 30;
// Planning figures for the dry run.
const TOKENS_PER_CALL: u64 = 3000;
const TOKENS_PER_QUESTION: u64 = 150;

/// The language of a summary. Quotes and dishes stay as the pages have them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    /// Simplified Chinese.
    #[default]
    Zh,
    /// English.
    En,
}

/// Finds what the web says about a restaurant, and has a model read it.
pub struct Researcher {
    web: Arc<WebSearch>,
    chat: Option<Arc<Chat>>,
    /// `None` when only questions are asked.
    summariser: Option<String>,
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
        Self { web, chat, summariser: Some(instructions), questions: Vec::new() }
    }

    #[must_use]
    pub fn with_questions(self, wants_summary: bool, questions: Vec<Question>) -> Self {
        Self { summariser: self.summariser.filter(|_| wants_summary), questions, ..self }
    }

    /// Changes with the model, the language and the prompt. `None` when no summary is made.
    pub fn edition(&self) -> Option<String> {
        Some(format!("{} {}", self.chat.as_ref()?.label(), digest(self.summariser.as_ref()?)))
    }

    pub fn questions(&self) -> &[Question] {
        &self.questions
    }

    pub fn question_names(&self) -> Vec<String> {
        self.questions.iter().map(|question| question.name.clone()).collect()
    }

    /// Changes with the model, and with the question's name, wording and type.
    pub fn question_digest(&self, Question { name, ask, kind }: &Question) -> String {
        digest(&json!([self.chat.as_ref().map(|chat| chat.label()), name, ask, kind]).to_string())
    }

    /// What this researcher has left to do, when pages from before `stale_before` are too old.
    pub fn due(&self, stale_before: DateTime<Utc>) -> ResearchDue {
        let question_digests = self.questions.iter().map(|question| self.question_digest(question)).collect();
        ResearchDue { stale_before, edition: self.edition(), question_digests }
    }

    /// The most web searches and tokens for `restaurants` that are due, of which `unsearched` have no fresh pages.
    pub fn estimate(&self, restaurants: u64, unsearched: u64) -> (u64, u64) {
        let questions = self.questions.len() as u64;
        let second_searches = if questions > 0 { unsearched } else { 0 };
        let calls = if self.chat.is_some() { restaurants + second_searches } else { 0 };
        (unsearched + second_searches, calls * (TOKENS_PER_CALL + questions * TOKENS_PER_QUESTION))
    }

    /// The pages about this exact branch. An empty list is a valid result: no reviews were found.
    pub async fn find_pages(&self, subject: &Subject<'_>, context: &Context) -> Result<Vec<Page>, Failure> {
        self.search(subject, "评价", &[], context).await
    }

    /// Pages beyond `stored`, found with the words of `questions`.
    pub async fn find_more_pages(
        &self,
        subject: &Subject<'_>,
        questions: &[&Question],
        stored: &[Page],
        context: &Context,
    ) -> Result<Vec<Page>, Failure> {
        let words: Vec<_> = questions.iter().map(|question| question.ask.as_str()).collect();
        self.search(subject, &words.join(" "), stored, context).await
    }

    async fn search(
        &self,
        subject: &Subject<'_>,
        words: &str,
        stored: &[Page],
        context: &Context,
    ) -> Result<Vec<Page>, Failure> {
        let Subject { place, mentions, .. } = subject;
        // Without a branch in its name, only the address tells a shop from its namesakes.
        let address = place.address.as_deref().filter(|_| split_name(&place.name).1.is_none());
        let address = safe_line(address.unwrap_or_default(), MAX_ADDRESS_CHARS);
        let query = format!("{} {address} {words}", subject.name_and_city());
        let has_relevant = |pages: &[Page]| pages.iter().any(|page| relevance::is_relevant(mentions, page));
        Ok(relevance::select(mentions, self.web.search_relevant(&query, &has_relevant, context).await?, stored))
    }

    /// Has the model read `pages` once for all that is `wanted`. With no pages, no question has an answer.
    pub async fn read(
        &self,
        subject: &Subject<'_>,
        pages: &[Page],
        mut wanted: Wanted<'_>,
        context: &Context,
    ) -> Findings {
        let mut findings = Findings::default();
        // Stored pages may be older than what is known of the other branches.
        let relevant: Vec<_> =
            pages.iter().filter(|page| relevance::is_relevant(&subject.mentions, page)).cloned().collect();
        let pages = if wanted.summary { pages } else { &relevant };
        let Some(chat) = self.chat.as_deref().filter(|_| !pages.is_empty()) else {
            return Findings { answers: Some(Vec::new()), ..findings };
        };
        let mut call = Call {
            chat,
            summariser: self.summariser.as_deref().unwrap_or_default(),
            subject,
            pages,
            relevant: &relevant,
        };
        findings.failure = call.make(&mut wanted, &mut findings, context).await.err();
        let kind = findings.failure.as_ref().map(|failure| failure.kind);
        if pages.len() > 1 && matches!(kind, Some(FailureKind::Moderation | FailureKind::TooLarge)) {
            call.pages = &pages[..pages.len() / 2];
            findings.failure = call.make(&mut wanted, &mut findings, context).await.err();
        }
        findings
    }
}

fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}
