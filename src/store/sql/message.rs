//! A message in a row: its English text for analysts, and its id and arguments for either language.

use crate::messages::{Message, to_stored_json};
use crate::store::Result;
use crate::store::sql::{Param, Row};

/// The id and arguments, for the column beside the English text.
pub(in crate::store) fn stored_message(message: Option<&Message>) -> Param {
    Param::from(&message.map(to_stored_json))
}

/// A message that was stored without an id is its English text.
pub(in crate::store) fn read_message(row: &Row, stored: &str, english: &str) -> Result<Option<Message>> {
    match row.get::<Option<String>>(stored)?.and_then(|json| serde_json::from_str(&json).ok()) {
        Some(message) => Ok(Some(message)),
        None => Ok(row.get::<Option<String>>(english)?.map(Into::into)),
    }
}
