//! A user's own question about each restaurant.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::messages::Message;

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::EnumString)]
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
        let (head, ask) = text.split_once('=').ok_or_else(|| msg!("question-form"))?;
        let (name, kind) = head.split_once(':').unwrap_or((head, "yes_no"));
        let kind = kind.trim().parse().map_err(|_| msg!("question-form"))?;
        Ok(Self { name: name.trim().into(), ask: ask.trim().into(), kind })
    }
}
