//! The model call that reads a restaurant's pages.

use super::question::Question;
use super::{answers, checks};
use crate::domain::failure::{Failure, FailureKind, Service, Stage};
use crate::domain::place::{Place, split_status_mark};
use crate::domain::privacy::safe_line;
use crate::domain::review::{Page, PlaceAnswer, ReviewSummary};
use crate::matching::names::PlaceMentions;
use crate::services::gateway::Context;
use crate::services::llm::{Chat, Conversation, as_data};

const QUESTIONS: &str = include_str!("questions.txt");
const QUESTIONS_ALONE: &str = include_str!("questions_alone.txt");
const QUESTIONS_TOO: &str =
    "Also answer the questions that come with the pages. Add this field to the same JSON object:\n";
const MAX_NAME_CHARS: usize = 100;

/// A restaurant, with what tells it from the other branches of its chain.
pub struct Subject<'a> {
    pub(super) place: &'a Place,
    pub(super) mentions: PlaceMentions<'a>,
    /// The model that reads its pages has passed its test, so what a quote means is left to it.
    pub has_tested_reader: bool,
}

impl<'a> Subject<'a> {
    /// `known` may hold any places. Those of the same chain count.
    pub fn new(place: &'a Place, known: &[Place]) -> Self {
        Self { place, mentions: PlaceMentions::of(place).with_known_places(known), has_tested_reader: false }
    }

    pub(super) fn name_and_city(&self) -> String {
        let name = split_status_mark(&self.place.name).0;
        safe_line(&format!("{name} {}", self.place.city.as_deref().unwrap_or_default()), MAX_NAME_CHARS)
    }
}

pub struct Wanted<'a> {
    pub summary: bool,
    pub questions: Vec<&'a Question>,
}

/// What the model made of some pages. One part can succeed while the other fails.
#[derive(Default)]
pub struct Findings {
    /// Whether the reply was a summary, even one with no point that checks out.
    pub is_summarised: bool,
    pub summary: Option<ReviewSummary>,
    /// `None` if the questions got no valid reply.
    pub answers: Option<Vec<PlaceAnswer>>,
    pub failure: Option<Failure>,
}

pub(super) struct Call<'a> {
    pub chat: &'a Chat,
    pub summariser: &'a str,
    pub subject: &'a Subject<'a>,
    pub pages: &'a [Page],
    /// The pages that an answer may cite.
    pub relevant: &'a [Page],
}

impl Call<'_> {
    /// Asks, and asks once more with the objection for a part that is not valid. Each valid part leaves `wanted`.
    pub async fn make(
        &self,
        wanted: &mut Wanted<'_>,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<(), Failure> {
        let mut refusal = String::new();
        loop {
            let instructions = self.instructions(wanted);
            let request = self.request(wanted) + &refusal;
            let turn = self.chat.ask(&Conversation::new(&instructions, request, None), Stage::Summary, context).await?;
            let checked = if turn.is_cut { Err("it was cut short") } else { self.check(&turn.text, wanted, findings) };
            let Err(objection) = checked else { return Ok(()) };
            if !refusal.is_empty() {
                let message = if wanted.summary { msg!("research-no-summary") } else { msg!("research-no-answers") };
                let invalid = Failure::new(Stage::Summary, FailureKind::InvalidAnswer, message).of(Service::Model);
                return Err(Failure { attempts: 2, ..turn.cut_failure(Stage::Summary).unwrap_or(invalid) });
            }
            refusal = format!("\nYour last reply was refused: {objection}.");
        }
    }

    fn instructions(&self, wanted: &Wanted) -> String {
        match (wanted.summary, wanted.questions.is_empty()) {
            (true, true) => self.summariser.to_owned(),
            (true, false) => format!("{}\n{QUESTIONS_TOO}{QUESTIONS}", self.summariser),
            (false, _) => format!("{QUESTIONS_ALONE}{QUESTIONS}"),
        }
    }

    fn request(&self, wanted: &Wanted) -> String {
        let texts: Vec<_> = self.pages.iter().map(|page| format!("{}\n{}", page.url, page.excerpt)).collect();
        let questions = match serde_json::to_string(&wanted.questions) {
            Ok(questions) if !wanted.questions.is_empty() => {
                format!("Questions:\n{}\n", safe_line(&questions, usize::MAX))
            }
            _ => String::new(),
        };
        let restaurant = as_data(&self.subject.name_and_city());
        format!("Restaurant:\n{restaurant}\n{questions}Pages:\n{}", as_data(&texts.join("\n\n")))
    }

    fn check(&self, reply: &str, wanted: &mut Wanted, findings: &mut Findings) -> Result<(), &'static str> {
        let Subject { mentions, has_tested_reader, .. } = self.subject;
        let mut answered = Ok(());
        if !wanted.questions.is_empty() {
            answered =
                answers::check(reply, &wanted.questions, self.relevant, mentions, *has_tested_reader).map(|answers| {
                    findings.answers = Some(answers);
                    wanted.questions.clear();
                });
        }
        if wanted.summary {
            findings.summary = checks::summary(reply, self.pages, mentions, self.chat.label())?;
            findings.is_summarised = true;
            wanted.summary = false;
        }
        answered
    }
}
