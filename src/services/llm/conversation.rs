//! What is said to a model, written out for native tool calls or for prompted ones.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::{ChatSettings, Turn, estimate_tokens};

const PROMPTED_TOOLS: &str = include_str!("prompted_tools.txt");
const TOOLS_PLACEHOLDER: &str = "{tools}";
/// Providers refuse these in a request without tools.
const FIELDS_ABOUT_TOOLS: [&str; 2] = ["tool_choice", "parallel_tool_calls"];

/// Marks outside text as data. With no angle bracket left in it, it cannot close the marker or pose as a chat token.
pub fn as_data(text: &str) -> String {
    format!("<data>\n{}\n</data>", text.trim_end().replace(['<', '＜'], "‹").replace(['>', '＞'], "›"))
}

/// A function that a model may call.
#[derive(Serialize)]
pub struct Tool {
    name: &'static str,
    description: &'static str,
    parameters: Value,
}

impl Tool {
    /// The schema is generated from `Arguments`, in the small subset that every provider takes.
    pub fn new<Arguments: JsonSchema>(name: &'static str, description: &'static str) -> Self {
        let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
        let schema = generator.into_root_schema_for::<Arguments>();
        let mut parameters = json!({"type": "object", "properties": {}});
        for (field, property) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
            let mut property = property.clone();
            // An optional field is `["string", "null"]`; leaving it out of `required` says the same.
            if let Some(plain) = property.pointer_mut("/type/0").map(Value::take) {
                property["type"] = plain;
            }
            parameters["properties"][field] = property;
        }
        // Kimi refuses a schema without it.
        parameters["required"] = schema.get("required").cloned().unwrap_or_else(|| json!([]));
        Self { name, description, parameters }
    }
}

/// The tools of a run, written out once in both forms.
pub struct Toolbox {
    names: Vec<&'static str>,
    native: Box<RawValue>,
    prompted: String,
}

impl Toolbox {
    /// `prompt` replaces the text that explains tools to a model without native calls.
    pub fn new(tools: &[Tool], prompt: Option<&str>) -> Self {
        let native: Vec<_> = tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
        let describe = |tool: &Tool| format!("- {}: {} {}", tool.name, tool.description, tool.parameters);
        let list = tools.iter().map(describe).collect::<Vec<_>>().join("\n");
        let prompt = prompt.unwrap_or(PROMPTED_TOOLS).trim();
        Self {
            names: tools.iter().map(|tool| tool.name).collect(),
            native: to_raw_value(&native).expect("JSON values serialise"),
            prompted: match prompt.split_once(TOOLS_PLACEHOLDER) {
                Some((before, after)) => format!("{before}{list}{after}"),
                None => format!("{prompt}\n{list}"),
            },
        }
    }

    pub fn names(&self) -> &[&'static str] {
        &self.names
    }
}

/// Instructions, a question, and the rounds of tool calls since.
pub struct Conversation<'a> {
    instructions: &'a str,
    question: String,
    toolbox: Option<&'a Toolbox>,
    rounds: Vec<Round>,
}

/// A turn that called tools, and one result for each call.
struct Round {
    turn: Turn,
    results: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Message<'a> {
    Text { role: &'static str, content: Cow<'a, str> },
    Result { role: &'static str, tool_call_id: &'a str, content: &'a str },
    Verbatim(&'a RawValue),
}

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a RawValue>,
    #[serde(flatten)]
    extra: BTreeMap<&'a String, &'a Value>,
}

impl<'a> Conversation<'a> {
    pub fn new(instructions: &'a str, question: String, toolbox: Option<&'a Toolbox>) -> Self {
        Self { instructions, question, toolbox, rounds: Vec::new() }
    }

    /// The cheapest thing to say. It names JSON because a `response_format` among the extra fields may demand that.
    pub(super) fn greeting(toolbox: Option<&'a Toolbox>) -> Self {
        Self::new("Be brief.", "Reply with the JSON {}".to_owned(), toolbox)
    }

    /// Adds a turn and the results of its calls, in the calls' order.
    pub fn push(&mut self, turn: Turn, results: Vec<String>) {
        self.rounds.push(Round { turn, results });
    }

    /// About how many tokens the next request's prompt takes.
    pub fn estimated_tokens(&self) -> u64 {
        let opening = [self.instructions, &self.question, self.toolbox.map_or("", |toolbox| toolbox.native.get())];
        let turns = self.rounds.iter().map(|round| round.turn.message().get());
        let results = self.rounds.iter().flat_map(|round| &round.results).map(String::as_str);
        opening.into_iter().chain(turns).chain(results).map(estimate_tokens).sum()
    }

    pub(super) fn toolbox(&self) -> Option<&Toolbox> {
        self.toolbox
    }

    pub(super) fn rounds(&self) -> usize {
        self.rounds.len()
    }

    pub(super) fn request(&self, settings: &ChatSettings, prompted: bool) -> String {
        let instructions = match self.toolbox {
            Some(toolbox) if prompted => format!("{}\n\n{}", self.instructions, toolbox.prompted).into(),
            _ => self.instructions.into(),
        };
        let mut messages = vec![
            Message::Text { role: "system", content: instructions },
            Message::Text { role: "user", content: self.question.as_str().into() },
        ];
        for round in &self.rounds {
            round.write(&mut messages, prompted);
        }
        let tools = self.toolbox.filter(|_| !prompted).map(|toolbox| &*toolbox.native);
        let applies = |field: &str| tools.is_some() || !FIELDS_ABOUT_TOOLS.contains(&field);
        let extra = settings.extra.iter().filter(|(field, _)| applies(field)).collect();
        serde_json::to_string(&Request { model: settings.endpoint.model(), messages, tools, extra })
            .expect("strings and JSON values serialise")
    }
}

impl Round {
    fn write<'a>(&'a self, messages: &mut Vec<Message<'a>>, prompted: bool) {
        let answered = self.turn.calls.iter().zip(&self.results);
        let is_native = self.turn.calls.iter().any(|call| call.id.is_some());
        messages.push(if is_native && prompted {
            Message::Text { role: "assistant", content: self.turn.calls_as_text().into() }
        } else {
            Message::Verbatim(self.turn.message())
        });
        if is_native && !prompted {
            messages.extend(answered.map(|(call, content)| {
                let tool_call_id = call.id.as_deref().unwrap_or_default();
                Message::Result { role: "tool", tool_call_id, content }
            }));
        } else {
            // One message for all of them, because some chat templates insist that the roles alternate.
            let results: Vec<_> =
                answered.map(|(call, result)| format!("Result of {}:\n{result}", call.name)).collect();
            messages.push(Message::Text { role: "user", content: results.join("\n\n").into() });
        }
    }
}
