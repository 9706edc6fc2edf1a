//! A scripted model.

use serde_json::{Value, json};

use crate::support::amap::sample_keyword;
use crate::support::{Request, Response, Scene};

pub fn is_chat(request: &Request) -> bool {
    request.path.ends_with("/chat/completions")
}

/// Lets `model` answer every chat request.
pub fn play(scene: &Scene, model: impl Fn(&Request) -> Response + Send + Sync + 'static) {
    scene.server.script(move |request| is_chat(request).then(|| model(request)));
}

/// The answer of a model that reads, to a row about a sample restaurant.
pub fn reads(request: &Request) -> Option<Response> {
    let text = text_of(request);
    let keyword = text.lines().find_map(|line| line.strip_prefix("keyword: "))?;
    let mut candidates = text.lines().filter_map(|line| line.split_once(" | "));
    let named = candidates.find(|(_, rest)| rest.starts_with(keyword));
    keyword.starts_with("样品").then(|| chooses(named.map(|(id, _)| id)))
}

/// Has the model `small` pass its test on another list, which is then forgotten. It needs `list.csv` written anew.
pub fn pass_test(scene: &Scene) {
    scene.list(&(0..5).map(sample_keyword).chain(["适合请客的赤岩火锅".into()]).collect::<Vec<_>>());
    play(scene, |request| reads(request).unwrap_or_else(|| chooses("B0TEST0004")));
    scene.run(&["--model", "small", "--name", "test"]).exits(0);
    assert_eq!(scene.rows("SELECT answered_right, asked FROM model_tests"), ["10|10"]);
    scene.enrich(&["forget", "test"]).exits(0);
    scene.server.take_requests();
}

pub fn take_chats(scene: &Scene) -> Vec<Request> {
    scene.server.take_requests().into_iter().filter(is_chat).collect()
}

/// Every reply costs 500 tokens.
fn replies(message: &Value) -> Response {
    let usage = json!({"prompt_tokens": 480, "completion_tokens": 20});
    Response::json(200, &json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}))
}

pub fn says(text: &str) -> Response {
    replies(&json!({"role": "assistant", "content": text}))
}

pub fn chooses<'a>(place_id: impl Into<Option<&'a str>>) -> Response {
    says(&json!({"place_id": place_id.into(), "reason": "it fits"}).to_string())
}

/// Each call is a tool's name and the text of its arguments.
pub fn calls(calls: &[(&str, &str)]) -> Response {
    let call = |(name, arguments): &(&str, &str)| json!({"id": "", "function": {"name": name, "arguments": arguments}});
    replies(&json!({"role": "assistant", "tool_calls": calls.iter().map(call).collect::<Vec<_>>()}))
}

pub fn censors() -> Response {
    Response::json(400, &json!({"error": {"type": "content_filter", "message": "Not that."}}))
}

fn contents(request: &Request, has_role: impl Fn(&Value) -> bool) -> Vec<&str> {
    let messages = request.body["messages"].as_array().unwrap().iter();
    messages.filter(|message| has_role(&message["role"])).filter_map(|message| message["content"].as_str()).collect()
}

pub fn tool_results(request: &Request) -> Vec<&str> {
    contents(request, |role| role == "tool")
}

/// All that the model is told.
pub fn text_of(request: &Request) -> String {
    contents(request, |_| true).join("\n")
}
