//! A user's own question about each restaurant.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::domain::privacy::safe_line;
use crate::domain::review::StoredQuestion;
use crate::messages::Message;

/// One reply must hold all their answers.
const MAX_QUESTIONS: usize = 30;
const MAX_NAME_CHARS: usize = 64;
const MAX_QUESTION_CHARS: usize = 200;

/// `--ask NAME[:TYPE]=QUESTION`, or one `[[questions]]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// What the answer is called in tables and exports.
    pub name: String,
    /// The question, in the user's words.
    pub ask: String,
    /// The kind of answer.
    #[serde(default, rename = "type")]
    pub kind: QuestionKind,
}

/// The kind of answer that a question takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum QuestionKind {
    /// `yes` or `no`.
    #[default]
    YesNo,
    /// A number that stands in the quote.
    Number,
    /// A few words.
    Text,
}

impl FromStr for Question {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Message> {
        let (head, ask) = text.split_once(['=', '＝']).ok_or_else(|| msg!("question-form"))?;
        let (name, kind) = head.split_once([':', '：']).unwrap_or((head, "yes_no"));
        let kind = kind.trim().parse().map_err(|_| msg!("question-form"))?;
        Ok(Self { name: name.trim().into(), ask: ask.trim().into(), kind })
    }
}

impl Question {
    /// Refuses questions that could not be asked, or told apart in an export.
    pub(crate) fn check_all(questions: &[Self]) -> Result<(), Message> {
        if questions.len() > MAX_QUESTIONS {
            return Err(msg!("question-too-many", most = MAX_QUESTIONS));
        }
        for (index, question) in questions.iter().enumerate() {
            let name = safe_line(&question.name, MAX_NAME_CHARS);
            let lower = question.name.to_lowercase();
            if name.is_empty() || name != question.name {
                return Err(msg!("question-bad-name", name, most = MAX_NAME_CHARS));
            } else if lower.ends_with("_quote") || lower.ends_with("_source") {
                return Err(msg!("question-reserved-name", name));
            } else if questions[..index].iter().any(|earlier| earlier.name.to_lowercase() == lower) {
                return Err(msg!("question-repeated", name));
            } else if !(1..=MAX_QUESTION_CHARS).contains(&question.ask.trim().chars().count()) {
                return Err(msg!("question-bad-length", name, most = MAX_QUESTION_CHARS));
            }
        }
        Ok(())
    }

    pub(crate) fn to_stored(&self) -> StoredQuestion {
        StoredQuestion { name: self.name.clone(), ask: self.ask.clone(), kind: self.kind.to_string() }
    }
}
