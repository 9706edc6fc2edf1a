//! The chat client against invented replies of every known shape.

use futures_util::FutureExt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use wiremock::matchers::{any, body_string_contains};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::endpoint::Dialect;
use super::*;
use crate::services::gateway::{Meter, RetryPolicy, Usage};

#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct FindArguments {
    /// What to find
    query: String,
    city: Option<String>,
}

fn toolbox() -> Toolbox {
    Toolbox::new(&[Tool::new::<FindArguments>("find", "Finds.")], None)
}

fn settings(base_url: &str) -> ChatSettings {
    ChatSettings {
        endpoint: Endpoint::parse("small", Some(base_url)).unwrap(),
        key: Some("not-a-real-key".into()),
        tool_mode: ToolMode::Auto,
        extra: Map::new(),
        prices: Prices::default(),
        tokens_per_minute: None,
        max_tokens: None,
        max_cost: None,
    }
}

/// For tests that send nothing.
fn offline() -> ChatSettings {
    settings("http://127.0.0.1:1")
}

fn chat(settings: ChatSettings) -> Chat {
    Chat::new(settings, Arc::new(Gateway::for_tests(Service::Model, Duration::from_secs(30), RetryPolicy::default())))
}

fn turn(choice: Value) -> Result<Turn, Fault> {
    Turn::read(choice, &Conversation::new("", String::new(), Some(&toolbox())), 0)
}

fn saying(content: &str) -> Value {
    json!({"message": {"role": "assistant", "content": content}, "finish_reason": "stop"})
}

fn calling(calls: &[(&str, Value)]) -> Value {
    let call = |(id, arguments): &(&str, Value)| json!({"id": id, "function": {"name": "find", "arguments": arguments}, "signature": "s"});
    json!({"message": {"role": "assistant", "reasoning_content": "hm", "tool_calls": calls.iter().map(call).collect::<Vec<_>>()}})
}

fn replying(choice: &Value) -> ResponseTemplate {
    let usage = json!({"prompt_tokens": 30, "completion_tokens": 10});
    ResponseTemplate::new(200).set_body_json(json!({"choices": [choice], "usage": usage}))
}

/// The request that follows `choice` and its results.
fn next_request(choice: Value, settings: &ChatSettings, prompted: bool) -> Value {
    let (toolbox, turn) = (toolbox(), turn(choice).unwrap());
    let mut conversation = Conversation::new("Choose.", "Which?".into(), Some(&toolbox));
    let results = (0..turn.calls.len()).map(|index| format!("result {index}")).collect();
    conversation.push(turn, results);
    serde_json::from_str(&conversation.request(settings, prompted)).unwrap()
}

fn class(dialect: Dialect, status: u16, body: &Value) -> String {
    let reply = Reply { status, body: body.to_string().into(), ..Reply::default() };
    match errors::meaning(&reply, dialect, json!({"top_k": 3}).as_object().unwrap()) {
        Meaning::Fault(Fault::Refused { kind, .. } | Fault::Temporary { kind, .. }) => kind.to_string(),
        Meaning::Fault(Fault::Throttled { wait, .. }) => format!("wait {}", wait.unwrap_or_default().as_secs()),
        Meaning::NoTools(_) => "no tools".into(),
        Meaning::RateOrCredit { lifts_within, .. } => format!("doubt {}", lifts_within.as_secs()),
    }
}

fn error(code: impl Into<Value>, message: &str) -> Value {
    json!({"error": {"code": code.into(), "message": message}})
}

#[test]
fn errors_are_classified_by_status_code_and_message_together() {
    let per_day = json!([{"error": {"code": 429, "details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}}]);
    let cases = [
        (402, json!({}), "quota"),
        (429, json!({"error": {"type": "exceeded_current_quota_error"}}), "quota"),
        (400, error("Arrearage", "Denied."), "quota"),
        (429, error("PrepaidBillOverdue", "Denied."), "quota"),
        (403, error("AllocationQuota.FreeTierOnly", "Denied."), "quota"),
        (401, error("account_deactivated", "Denied."), "quota"),
        (400, error((), "tools.function.parameters is not a valid json schema"), "no tools"),
        (400, json!({"type": "error", "error": {"message": "The credit balance is low."}}), "quota"),
        (429, per_day, "quota"),
        (429, json!([error(429, "The project is over its monthly spending cap.")]), "quota"),
        (429, json!([error(429, "No prepayment credits are left.")]), "quota"),
        (
            429,
            json!({"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": "31s"}]}}),
            "wait 31",
        ),
        (429, error((), "Reached max RPM: 4, please try again after 1 seconds"), "wait 15"),
        (529, json!({}), "wait 0"),
        (400, error("invalid_request_error", "Content Exists Risk"), "moderation"),
        (400, error("data_inspection_failed", ""), "moderation"),
        (400, error(400, "Above the maximum context length."), "too_large"),
        (429, error("rate_limit_exceeded", "Request too large for this model."), "too_large"),
        (401, json!({"detail": "No."}), "setup"),
        (400, json!([{"error": {"code": 400, "message": "API key not valid."}}]), "setup"),
        (400, json!({"object": "error", "type": "invalid_model", "message": "What?"}), "setup"),
        (400, error((), "top_k is out of range"), "setup"),
        (400, error((), "This mode does not support that tool_choice"), "setup"),
        (400, json!({"error": "small does not support tools"}), "no tools"),
        (500, error(500, "tools need a flag: requires --jinja"), "no tools"),
        (422, json!({"detail": [{"loc": ["body", "tools"], "msg": "Not permitted"}]}), "no tools"),
        (400, error("3280", "The tool call id is too short."), "rejected"),
        (502, json!("<html>"), "server"),
        (200, error(503, "Upstream is away."), "server"),
        (200, json!({"choices": []}), "bad_reply"),
    ];
    for (status, body, expected) in cases {
        assert_eq!(class(Dialect::Common, status, &body), expected, "{status} {body}");
    }
}

#[test]
fn the_same_code_means_what_its_provider_means_by_it() {
    let classes =
        |code| [Dialect::OpenAi, Dialect::Qwen, Dialect::Glm].map(|dialect| class(dialect, 429, &error(code, "")));
    assert_eq!(classes("insufficient_quota"), ["quota", "doubt 75", "doubt 3"]);
    assert_eq!(classes("1308"), ["wait 0", "wait 0", "quota"]);
    assert_eq!(classes("1309"), ["wait 0", "wait 0", "quota"]);
    assert_eq!(classes("1311"), ["wait 0", "wait 0", "setup"]);
}

#[test]
fn a_503_that_asks_for_a_wait_is_throttling() {
    let mut reply = Reply { status: 503, ..Reply::default() };
    reply.headers.insert("retry-after", 4.into());
    let meaning = errors::meaning(&reply, Dialect::Common, &Map::new());
    assert!(matches!(meaning, Meaning::Fault(Fault::Throttled { wait: Some(wait), .. }) if wait.as_secs() == 4));
}

#[tokio::test(start_paused = true)]
async fn a_quota_error_that_outlasts_a_rate_limit_means_no_credit() {
    let (chat, greeting, context) = (chat(offline()), Conversation::greeting(None), Context::default());
    let reply = Reply { status: 429, body: error("insufficient_quota", "").to_string().into(), ..Reply::default() };
    let read = || chat.completion(&greeting, Stage::Agent, &context).read(&reply).err().unwrap();
    assert!(matches!(read(), Fault::Throttled { .. }));
    tokio::time::advance(Duration::from_secs(4)).await;
    assert!(matches!(read(), Fault::Refused { kind: FailureKind::Quota, .. }));
}

#[test]
fn history_keeps_unknown_fields_and_fixes_only_ids_and_arguments() {
    let calls = [("a", json!("{\"query\": \"面\"}")), ("", json!({"query": "饭"})), ("a", json!("{\"query\": \"粥"))];
    let request = next_request(calling(&calls), &offline(), false);
    let fixed = [("a", calls[0].1.clone()), ("e00000001", json!("{\"query\":\"饭\"}")), ("e00000002", json!("{}"))];
    assert_eq!(request["messages"][2], calling(&fixed)["message"]);
    assert_eq!(request["messages"][5], json!({"role": "tool", "tool_call_id": "e00000002", "content": "result 2"}));
    assert_eq!(turn(calling(&calls)).unwrap().calls[2].arguments, None);
}

#[test]
fn a_request_holds_only_what_every_provider_takes() {
    let request = next_request(calling(&[("a", json!("{}"))]), &offline(), false);
    assert_eq!(request.as_object().unwrap().keys().collect::<Vec<_>>(), ["model", "messages", "tools"]);
    let properties = json!({"query": {"description": "What to find", "type": "string"}, "city": {"type": "string"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["query"]});
    assert_eq!(request["tools"][0]["function"]["parameters"], schema);
}

#[test]
fn a_prompted_request_has_no_trace_of_native_tools() {
    let extra = json!({"tool_choice": "auto", "top_k": 3}).as_object().cloned().unwrap();
    let request = next_request(calling(&[("a", json!("{}"))]), &ChatSettings { extra, ..offline() }, true);
    assert_eq!(request.as_object().unwrap().keys().collect::<Vec<_>>(), ["model", "messages", "top_k"]);
    assert!(request["messages"][0]["content"].as_str().unwrap().contains("- find: Finds. {"));
    assert_eq!(request["messages"][2], json!({"role": "assistant", "content": r#"{"name":"find","arguments":{}}"#}));
    assert_eq!(request["messages"][3], json!({"role": "user", "content": "Result of find:\nresult 0"}));
}

#[test]
fn calls_written_in_the_text_are_calls() {
    let texts = [
        r#"<tool_call>{"name": "find", "arguments": {"query": "面"}}</tool_call>"#,
        r#"{"function": {"name": "find", "parameters": "{'query': '面'}"}}"#,
        "<｜DSML｜invoke name=\"find\">\n<｜DSML｜parameter name=\"query\" string=\"true\">面</｜DSML｜parameter>",
    ];
    for text in texts {
        assert_eq!(turn(saying(text)).unwrap().calls_as_text(), r#"{"name":"find","arguments":{"query":"面"}}"#);
    }
    assert_eq!(turn(saying(r#"{"place_id": "B1", "name": "海边小馆"}"#)).unwrap().calls, []);
}

#[test]
fn thinking_parts_are_not_the_text() {
    let content = json!([{"type": "thinking", "text": "maybe"}, {"type": "text", "text": "yes"}]);
    assert_eq!(turn(json!({"message": {"content": content, "tool_calls": null}})).unwrap().text, "yes");
}

#[test]
fn a_reply_that_was_cut_is_neither_run_nor_cached() {
    let mut choice = calling(&[("a", json!(""))]);
    choice["finish_reason"] = "length".into();
    choice["message"]["content"] = "Let me".into();
    let cut = turn(choice).unwrap();
    assert!(cut.is_cut && cut.calls.is_empty());
    let (chat, greeting, context) = (chat(offline()), Conversation::greeting(None), Context::default());
    assert!(!chat.completion(&greeting, Stage::Agent, &context).is_worth_caching(&Outcome::Turn(cut)));
}

#[test]
fn a_refusal_under_http_200_is_moderation() {
    for choice in [json!({"message": {"refusal": "No."}}), json!({"finish_reason": "sensitive"})] {
        assert!(matches!(turn(choice), Err(Fault::Refused { kind: FailureKind::Moderation, .. })));
    }
}

#[tokio::test]
async fn once_tools_are_refused_auto_prompts_them_and_native_stops() {
    let server = MockServer::start().await;
    let refusal = ResponseTemplate::new(400).set_body_json(error((), "small does not support tools"));
    Mock::given(body_string_contains("\"tools\":")).respond_with(refusal).expect(2).mount(&server).await;
    Mock::given(any()).respond_with(replying(&saying("ok"))).expect(2).mount(&server).await;
    let (toolbox, context) = (toolbox(), Context::default());
    let conversation = Conversation::new("Choose.", "Which?".into(), Some(&toolbox));

    let auto = chat(settings(&server.uri()));
    for _ in 0..2 {
        assert_eq!(auto.ask(&conversation, Stage::Agent, &context).await.unwrap().text, "ok");
    }
    assert_eq!((context.meter().usage().tokens, context.usage().tokens), (80, 80));

    let native = chat(ChatSettings { tool_mode: ToolMode::Native, ..settings(&server.uri()) });
    let failure = native.ask(&conversation, Stage::Agent, &context).await.unwrap_err();
    assert!(failure.kind == FailureKind::Setup && failure.to_string().ends_with("--tool-mode prompt"), "{failure}");
}

#[test]
fn cached_input_and_hidden_thinking_are_priced() {
    let prices = Prices { input: 2.0, cached_input: Some(0.5), output: 10.0 };
    let ledger = Ledger::new(&ChatSettings { prices, ..offline() });
    let usage =
        json!({"prompt_tokens": 1000, "prompt_cache_hit_tokens": 400, "completion_tokens": 10, "total_tokens": 1100});
    assert_eq!(ledger.book(&usage, 900, &Value::Null), Usage { tokens: 1100, cost: 0.0024 });
    assert_eq!(ledger.book(&Value::Null, 50, &json!({"message": "一二三四"})).tokens, 53);
}

fn used(tokens: u64) -> Value {
    json!({"prompt_tokens": tokens - 1, "completion_tokens": 1})
}

#[tokio::test]
async fn a_call_waits_for_other_reservations_and_is_refused_only_for_what_its_run_has_spent() {
    let (ledger, run) = (Ledger::new(&ChatSettings { max_tokens: Some(1000), ..offline() }), Context::default());
    let first = ledger.reserve(300, run.meter()).await.unwrap();
    let mut second = std::pin::pin!(ledger.reserve(300, run.meter()));
    assert!(futures_util::poll!(&mut second).is_pending());
    run.add_usage(ledger.book(&used(350), 300, &Value::Null));
    drop(first);
    let second = second.await.unwrap();
    run.add_usage(ledger.book(&used(350), 300, &Value::Null));
    drop(second);
    let message = ledger.reserve(300, run.meter()).await.err().unwrap();
    assert!(message.to_string().starts_with("--max-tokens 1000"), "{message}");
    assert!(ledger.reserve(300, &Meter::default()).await.is_ok());
}

#[tokio::test]
async fn calls_in_flight_grow_with_the_replies_and_each_has_room_for_a_long_one() {
    let in_flight = |max_tokens, short_replies, extra: Value| {
        let extra = extra.as_object().cloned().unwrap();
        let (ledger, run) = (Ledger::new(&ChatSettings { extra, max_tokens, ..offline() }), Context::default());
        (0..short_replies).for_each(|_| run.add_usage(ledger.book(&used(310), 300, &Value::Null)));
        // The runtime would otherwise make a task yield after 128 operations, which looks like waiting.
        let reserve = || tokio::task::unconstrained(ledger.reserve(300, run.meter())).now_or_never()?.ok();
        let held: Vec<_> = (0..64).map_while(|_| reserve()).collect();
        held.len()
    };
    assert_eq!(in_flight(None, 0, json!({})), 64);
    assert_eq!(in_flight(Some(100_000), 0, json!({})), 1);
    assert_eq!(in_flight(Some(100_000), 1, json!({})), 2);
    assert_eq!(in_flight(Some(100_000), 70, json!({})), 9);
    assert_eq!(in_flight(Some(100_000), 70, json!({"max_tokens": 500})), 64);
}

#[tokio::test]
async fn a_call_that_the_provider_bills_is_booked_even_without_a_usable_reply() {
    let (greeting, ok) = (Conversation::greeting(None), || ResponseTemplate::new(200));
    let reserved = estimate_tokens(&greeting.request(&offline(), false)) + 300;
    let cases = [
        (ok().set_delay(Duration::from_mins(1)), reserved),
        (ok().set_body_string("\n\n"), reserved),
        (ok().set_body_json(json!({"choices": []})), reserved),
        (ResponseTemplate::new(504), reserved),
        (ok().set_body_json(json!({"choices": [], "usage": used(700)})), 700),
        (ResponseTemplate::new(500), 0),
        (ok().set_body_json(error(402, "Insufficient Balance")), 0),
    ];
    for (index, (reply, tokens)) in cases.into_iter().enumerate() {
        let server = MockServer::start().await;
        Mock::given(any()).respond_with(reply).mount(&server).await;
        let deadline = if index == 0 { Duration::from_millis(100) } else { Duration::from_mins(1) };
        let retry = RetryPolicy { attempts: 1, ..RetryPolicy::default() };
        let gateway = Gateway::for_tests(Service::Model, deadline, retry);
        let (chat, run) = (Chat::new(settings(&server.uri()), Arc::new(gateway)), Context::default());
        chat.ask(&greeting, Stage::Agent, &run).await.unwrap_err();
        assert_eq!(run.meter().usage().tokens, tokens, "case {index}");
    }
}

#[test]
fn the_cache_key_is_the_one_that_databases_already_hold() {
    let (chat, greeting, context) = (chat(offline()), Conversation::greeting(None), Context::default());
    let body = r#"{"model":"small","messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Reply with the JSON {}"}]}"#;
    let key = chat.completion(&greeting, Stage::Agent, &context).cache_key();
    assert_eq!(key, Some(format!("http://127.0.0.1:1/chat/completions\n{body}")));
}

#[tokio::test]
async fn a_call_that_the_money_cannot_cover_is_never_sent() {
    let server = MockServer::start().await;
    let prices = Prices { input: 1000.0, cached_input: None, output: 1000.0 };
    let failure =
        chat(ChatSettings { prices, max_cost: Some(0.1), ..settings(&server.uri()) }).check(None).await.unwrap_err();
    assert_eq!((failure.kind, failure.service), (FailureKind::Budget, Some(Service::Model)));
    assert!(failure.to_string().ends_with("raise it"), "{failure}");
    assert!(server.received_requests().await.unwrap().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_minutes_tokens_are_never_exceeded_and_a_larger_call_goes_alone() {
    let ledger = Ledger::new(&ChatSettings { tokens_per_minute: Some(1200), ..offline() });
    let start = Instant::now();
    let mut starts = Vec::new();
    for tokens in [400, 400, 400, 5000] {
        let _held = ledger.reserve(tokens, &Meter::default()).await.unwrap();
        starts.push(start.elapsed().as_secs());
        ledger.book(&used(tokens), tokens, &Value::Null);
    }
    assert_eq!(starts, [0, 0, 60, 120]);
}

const FRAGMENTS: &str =
    r#"([{}\[\]"'\\:,面🍜 /*]|"name"|"arguments"|find|</?think>|｜invoke name="|｜parameter name="|1e999){0,30}"#;

/// JSON made of the protocol's own field names, in any arrangement.
fn jumble() -> impl Strategy<Value = Value> {
    let field = "message|content|tool_calls|function|arguments|name|id|text|error|code|detail|details|total_tokens";
    let leaf =
        prop_oneof![Just(Value::Null), proptest::num::u64::ANY.prop_map(Value::from), FRAGMENTS.prop_map(Value::from)];
    leaf.prop_recursive(4, 32, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((field, inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_a_model_sends_the_history_stays_acceptable(text in FRAGMENTS, odd in jumble(), arguments in jumble()) {
        let _ = turn(odd.clone());
        let written = turn(saying(&text)).unwrap();
        prop_assert!(written.calls.iter().all(|call| call.id.is_none()));
        let calls = json!([odd, {"id": odd, "function": {"name": odd, "arguments": arguments}}]);
        let request = next_request(json!({"message": {"content": odd, "tool_calls": calls}}), &offline(), false);
        for (index, call) in request["messages"][2]["tool_calls"].as_array().unwrap().iter().enumerate() {
            let arguments = call["function"]["arguments"].as_str().unwrap();
            prop_assert!(serde_json::from_str::<Map<_, _>>(arguments).is_ok());
            prop_assert_eq!(&request["messages"][3 + index]["tool_call_id"], &call["id"]);
        }
    }

    #[test]
    fn any_error_body_is_classified_and_any_usage_is_booked(status in 200_u16..600, body in jumble()) {
        prop_assert!(!class(Dialect::Glm, status, &body).is_empty());
        prop_assert!(Ledger::new(&offline()).book(&body, 5, &body).tokens >= 5);
    }
}

#[test]
fn a_local_models_tag_does_not_name_a_preset() {
    let keys = |model| Endpoint::parse(model, Some("http://127.0.0.1:1/v1")).unwrap().key_variables;
    assert!(!keys("qwen:7b").contains(&"DASHSCOPE_API_KEY") && keys("qwen:qwen-plus").contains(&"DASHSCOPE_API_KEY"));
}
