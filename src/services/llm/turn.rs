//! A model's reply: its words, its tool calls, and the message to send back as history.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use super::lenient::{json_objects, without_thoughts};
use super::{Conversation, Toolbox};
use crate::domain::failure::{Failure, FailureKind, Service, Stage};
use crate::domain::privacy::{safe_error, safe_line};
use crate::services::gateway::Fault;

const MAX_TOOL_NAME_CHARS: usize = 64;

/// One reply of a model.
#[derive(Debug, Serialize, Deserialize)]
pub struct Turn {
    /// What it said, without its thinking.
    pub text: String,
    /// Native calls, else those written in the text. None if the reply was cut.
    pub calls: Vec<ToolCall>,
    /// It ran into a length limit, so nothing in it may be used.
    pub is_cut: bool,
    /// Prompt and reply together, when it was first asked.
    pub tokens: u64,
    message: Box<RawValue>,
}

/// A model's request to use a tool.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// `None` for a call that was written in the text.
    pub(super) id: Option<String>,
    pub name: String,
    /// `None` when they are not a JSON object.
    pub arguments: Option<Map<String, Value>>,
}

impl Turn {
    /// Reads an element of `choices`.
    pub(super) fn read(mut choice: Value, conversation: &Conversation, tokens: u64) -> Result<Self, Fault> {
        let message = choice.get_mut("message").map(Value::take);
        let is_cut = match choice["finish_reason"].as_str().unwrap_or_default() {
            "length" | "model_length" => true,
            reason if reason.starts_with("content_filter") || matches!(reason, "sensitive" | "refusal") => {
                return Err(Fault::refused(FailureKind::Moderation, msg!("model-moderated")));
            }
            "model_context_window_exceeded" => {
                return Err(Fault::refused(FailureKind::TooLarge, msg!("model-context-exceeded")));
            }
            reason @ ("insufficient_system_resource" | "network_error" | "error") => {
                return Err(Fault::temporary(FailureKind::Server, msg!("model-ended-badly", reason)));
            }
            _ => false,
        };
        let Some(Value::Object(mut message)) = message else {
            return Err(Fault::temporary(FailureKind::BadReply, msg!("model-no-message")));
        };
        if let Some(refusal) = message.get("refusal").and_then(Value::as_str).filter(|text| !text.trim().is_empty()) {
            return Err(Fault::refused(FailureKind::Moderation, msg!("model-refused", words = safe_error(refusal))));
        }
        let text = text_of(message.get("content"));
        let mut calls = Vec::new();
        if let Some(toolbox) = conversation.toolbox().filter(|_| !is_cut) {
            calls = native_calls(&mut message, conversation.rounds());
            if calls.is_empty() {
                calls = written_calls(&text, toolbox);
            }
        }
        message.entry("role").or_insert_with(|| "assistant".into());
        // Only a turn with calls is ever sent back, so the cache need not keep the others' reasoning.
        let message = to_raw_value(&Some(message).filter(|_| !calls.is_empty())).expect("JSON values serialise");
        Ok(Self { text, calls, is_cut, tokens, message })
    }

    /// For a caller that gives up after this turn: if the token limit cut it, the limit is at fault and not the model.
    pub fn cut_failure(&self, stage: Stage) -> Option<Failure> {
        self.is_cut.then(|| Failure::new(stage, FailureKind::CutReply, msg!("model-reply-cut")).of(Service::Model))
    }

    /// The message as it came, unknown fields and all: providers demand their reasoning and signatures back.
    pub(super) fn message(&self) -> &RawValue {
        &self.message
    }

    /// The calls as a model without native ones would write them, one a line.
    pub fn calls_as_text(&self) -> String {
        let line = |call: &ToolCall| json!({"name": call.name, "arguments": call.arguments}).to_string();
        self.calls.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

fn text_of(content: Option<&Value>) -> String {
    match content {
        Some(Value::String(text)) => without_thoughts(text).to_owned(),
        Some(Value::Array(parts)) => {
            let spoken = parts.iter().filter(|part| part["type"] != "thinking");
            without_thoughts(&spoken.filter_map(|part| part["text"].as_str()).collect::<String>()).to_owned()
        }
        _ => String::new(),
    }
}

/// Also fixes, in `message`, the ids and arguments that a provider would refuse to take back.
fn native_calls(message: &mut Map<String, Value>, round: usize) -> Vec<ToolCall> {
    let mut calls = Vec::new();
    let mut ids = HashSet::new();
    if let Some(Value::Array(entries)) = message.get_mut("tool_calls") {
        entries.retain(|entry| entry["function"].is_object());
        for (index, entry) in entries.iter_mut().enumerate() {
            let own_id = entry["id"].as_str().filter(|id| !id.is_empty() && ids.insert((*id).to_owned()));
            // Nine letters and digits, as Mistral insists, and the same on every run, as the cache needs.
            let id = own_id.map_or_else(|| format!("e{round:03}{index:05}"), str::to_owned);
            entry["id"] = id.as_str().into();
            let function = &mut entry["function"];
            let given = &function["arguments"];
            let strict = given.as_str().and_then(|text| serde_json::from_str::<Map<_, _>>(text).ok());
            let arguments = strict.or_else(|| {
                let lenient = arguments_of(&function["arguments"]);
                function["arguments"] = Value::Object(lenient.clone().unwrap_or_default()).to_string().into();
                lenient
            });
            let name = safe_line(function["name"].as_str().unwrap_or_default(), MAX_TOOL_NAME_CHARS);
            calls.push(ToolCall { id: Some(id), name, arguments });
        }
    }
    if calls.is_empty() {
        message.shift_remove("tool_calls");
    }
    calls
}

fn arguments_of(given: &Value) -> Option<Map<String, Value>> {
    match given {
        Value::Object(arguments) => Some(arguments.clone()),
        Value::String(text) if !text.trim().is_empty() => json_objects(text).into_iter().next(),
        Value::String(_) | Value::Null => Some(Map::new()),
        _ => None,
    }
}

/// Calls in the text: as JSON, bare or in any tags, or in the markup that DeepSeek's models leak.
fn written_calls(text: &str, toolbox: &Toolbox) -> Vec<ToolCall> {
    let call = |name: &str, arguments| ToolCall { id: None, name: safe_line(name, MAX_TOOL_NAME_CHARS), arguments };
    let in_markup = text.split("｜invoke name=\"").skip(1).filter_map(|invocation| {
        let arguments = invocation.split("｜parameter name=\"").skip(1).filter_map(|parameter| {
            let (name, rest) = parameter.split_once('"')?;
            Some((name.to_owned(), rest.split_once('>')?.1.split_once("</")?.0.into()))
        });
        Some(call(invocation.split_once('"')?.0, Some(arguments.collect())))
    });
    let in_json = json_objects(text).into_iter().filter_map(|object| {
        let object = object.get("function").and_then(Value::as_object).unwrap_or(&object);
        let name = object.get("name")?.as_str()?;
        // An answer may have a `name` too.
        match object.get("arguments").or_else(|| object.get("parameters")) {
            Some(given) => Some(call(name, arguments_of(given))),
            None => toolbox.names().contains(&name).then(|| call(name, Some(Map::new()))),
        }
    });
    in_markup.chain(in_json).collect()
}
