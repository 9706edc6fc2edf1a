//! Messages as JSON: their wording in output, and their ids and arguments in the database.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Content, Message};

thread_local! {
    static KEEPS_IDS: Cell<bool> = const { Cell::new(false) };
}

/// JSON in which each message keeps its id and arguments, so that it can be read back and shown in either language.
pub fn to_stored_json(value: &impl Serialize) -> String {
    KEEPS_IDS.set(true);
    let json = serde_json::to_string(value);
    KEEPS_IDS.set(false);
    json.unwrap_or_else(|_| "null".into())
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Content::Count(count) if KEEPS_IDS.get() => count.serialize(serializer),
            Content::Parts(parts) if KEEPS_IDS.get() => parts.serialize(serializer),
            Content::Coded { id, arguments } if KEEPS_IDS.get() => {
                let mut map = serializer.serialize_map(Some(arguments.len() + 1))?;
                map.serialize_entry("@", id)?;
                arguments.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
                map.end()
            }
            _ => serializer.collect_str(self),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Count(i64),
    Parts(Vec<Message>),
    Coded {
        #[serde(rename = "@")]
        id: String,
        #[serde(flatten)]
        arguments: BTreeMap<String, Message>,
    },
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => Content::Text(text),
            Stored::Count(count) => Content::Count(count),
            Stored::Parts(parts) => Content::Parts(parts),
            Stored::Coded { id, arguments } => {
                let arguments = arguments.into_iter().map(|(name, value)| (name.into(), value)).collect();
                Content::Coded { id: id.into(), arguments }
            }
        }))
    }
}
