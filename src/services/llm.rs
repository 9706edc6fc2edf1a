//! The chat client: one protocol, Chat Completions, as its many providers speak it.

mod conversation;
mod endpoint;
mod errors;
mod ledger;
mod lenient;
#[cfg(test)]
mod tests;
mod turn;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::Instant;

pub use self::conversation::{Conversation, Tool, Toolbox, as_data};
pub use self::endpoint::Endpoint;
use self::errors::Meaning;
use self::ledger::Ledger;
pub use self::ledger::{Prices, estimate_tokens};
pub use self::lenient::json_objects;
pub use self::turn::{ToolCall, Turn};
use crate::domain::failure::{Failure, FailureKind, Service, Stage};
use crate::messages::Message;
use crate::services::gateway::{Context, Exchange, Fault, Gateway, Reply, lock};

/// Request fields that are ours to set.
const RESERVED_FIELDS: [&str; 4] = ["model", "messages", "tools", "stream"];
/// A proxy gave up waiting, while the model went on working.
const PROXY_TIMEOUTS: [u16; 2] = [504, 524];

/// How a model is told about tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum ToolMode {
    /// Native until the provider refuses `tools`, then in the prompt.
    #[default]
    Auto,
    /// In the request's `tools`.
    Native,
    /// In the prompt, for a model without native tool calls.
    Prompt,
}

/// Which model to ask, and within what limits.
pub struct ChatSettings {
    pub endpoint: Endpoint,
    pub key: Option<SecretString>,
    pub tool_mode: ToolMode,
    /// Added to every request.
    pub extra: Map<String, Value>,
    pub prices: Prices,
    pub tokens_per_minute: Option<u64>,
    /// For each run.
    pub max_tokens: Option<u64>,
    /// For each run.
    pub max_cost: Option<f64>,
}

/// A model, shared by all the runs of a process.
pub struct Chat {
    settings: ChatSettings,
    gateway: Arc<Gateway>,
    ledger: Ledger,
    prompts_tools: AtomicBool,
    /// Whether a harmless request has been taken, without `tools` and with them. Then a rejection is the row's.
    is_accepted: [AtomicBool; 2],
    diagnosing: tokio::sync::Mutex<()>,
    /// Since when every reply has been an error that may mean either "too fast" or "no credit".
    doubtful_quota_since: Mutex<Option<Instant>>,
}

impl Chat {
    pub fn new(mut settings: ChatSettings, gateway: Arc<Gateway>) -> Self {
        for field in RESERVED_FIELDS {
            if settings.extra.shift_remove(field).is_some() {
                tracing::warn!("{}", msg!("model-field-ignored", field));
            }
        }
        Self {
            ledger: Ledger::new(&settings),
            prompts_tools: AtomicBool::new(settings.tool_mode == ToolMode::Prompt),
            is_accepted: Default::default(),
            diagnosing: tokio::sync::Mutex::default(),
            doubtful_quota_since: Mutex::default(),
            settings,
            gateway,
        }
    }

    /// The model as the user named it.
    pub fn label(&self) -> &str {
        self.settings.endpoint.label()
    }

    /// Its address and its name there.
    pub fn identity(&self) -> [&str; 2] {
        [self.settings.endpoint.url().as_str(), self.settings.endpoint.model()]
    }

    /// Makes one cheap call, past the cache, in the form of a real one.
    pub async fn check(&self, toolbox: Option<&Toolbox>) -> Result<(), Failure> {
        self.send(&Conversation::greeting(toolbox), Stage::Agent, &Context::default(), false).await.map(drop)
    }

    /// The model's next turn in `conversation`.
    pub async fn ask(&self, conversation: &Conversation<'_>, stage: Stage, context: &Context) -> Result<Turn, Failure> {
        self.send(conversation, stage, context, true).await
    }

    async fn send(
        &self,
        conversation: &Conversation<'_>,
        stage: Stage,
        context: &Context,
        cacheable: bool,
    ) -> Result<Turn, Failure> {
        // At most twice: only a request with `tools` can have them refused.
        loop {
            let completion = Completion { cacheable, ..self.completion(conversation, stage, context) };
            completion.check_fits()?;
            match self.gateway.call(&completion, context).await {
                Ok(Outcome::Turn(turn)) => return Ok(turn),
                Ok(Outcome::ToolsRefused(problem)) => self.prompt_tools(&problem),
                Err(failure) if failure.kind == FailureKind::Rejected => {
                    Box::pin(self.diagnose(&completion, failure)).await?;
                }
                Err(failure) => return Err(failure),
            }
        }
    }

    fn prompt_tools(&self, problem: &Message) {
        if !self.prompts_tools.swap(true, Ordering::Relaxed) {
            tracing::info!("{}", msg!("model-tools-prompted", problem));
        }
    }

    /// Finds out whether a rejection is the row's, the tools' or the settings', by sending the same without the row.
    /// Succeeds if the request is worth sending again, with its tools in the prompt.
    async fn diagnose(&self, rejected: &Completion<'_>, failure: Failure) -> Result<(), Failure> {
        let _alone = self.diagnosing.lock().await;
        if rejected.sends_tools && self.prompts_tools.load(Ordering::Relaxed) {
            return Ok(());
        }
        let advice = if self.accepts(rejected.native_tools(), rejected).await? {
            return Err(failure);
        } else if rejected.sends_tools && self.accepts(None, rejected).await? {
            if self.settings.tool_mode == ToolMode::Auto {
                self.prompt_tools(&failure.message);
                return Ok(());
            }
            msg!("model-try-prompted-tools")
        } else if self.settings.extra.is_empty() {
            msg!("model-check-name")
        } else {
            msg!("model-check-fields", fields = Message::list(self.settings.extra.keys()))
        };
        Err(Failure { kind: FailureKind::Setup, message: failure.message.clone().and(advice), ..failure })
    }

    /// Whether a harmless request with these tools is answered.
    async fn accepts(&self, toolbox: Option<&Toolbox>, rejected: &Completion<'_>) -> Result<bool, Failure> {
        let is_accepted = &self.is_accepted[usize::from(toolbox.is_some())];
        if !is_accepted.load(Ordering::Relaxed) {
            let greeting = Conversation::greeting(toolbox);
            let harmless =
                Completion { cacheable: false, ..self.completion(&greeting, rejected.stage, rejected.context) };
            match self.gateway.call(&harmless, rejected.context).await {
                Ok(Outcome::Turn(_)) => is_accepted.store(true, Ordering::Relaxed),
                Err(failure) if failure.kind != FailureKind::Rejected => return Err(failure),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    fn completion<'a>(&'a self, conversation: &'a Conversation, stage: Stage, context: &'a Context) -> Completion<'a> {
        let prompted = self.prompts_tools.load(Ordering::Relaxed);
        let body = conversation.request(&self.settings, prompted);
        Completion {
            chat: self,
            conversation,
            context,
            stage,
            prompt_tokens: estimate_tokens(&body),
            body,
            sends_tools: conversation.toolbox().is_some() && !prompted,
            cacheable: true,
        }
    }

    fn post(&self, http: &Client, body: String) -> RequestBuilder {
        let request =
            http.post(self.settings.endpoint.url().clone()).header(CONTENT_TYPE, "application/json").body(body);
        match &self.settings.key {
            Some(key) => request.bearer_auth(key.expose_secret()),
            None => request,
        }
    }
}

struct Completion<'a> {
    chat: &'a Chat,
    conversation: &'a Conversation<'a>,
    context: &'a Context,
    stage: Stage,
    body: String,
    prompt_tokens: u64,
    sends_tools: bool,
    cacheable: bool,
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Turn(Turn),
    /// Not a fault, because asking in another way fixes it.
    ToolsRefused(Message),
}

impl Completion<'_> {
    fn native_tools(&self) -> Option<&Toolbox> {
        self.conversation.toolbox().filter(|_| self.sends_tools)
    }

    fn check_fits(&self) -> Result<(), Failure> {
        // A tokenizer that is poor at Chinese takes about half as many again as the estimate.
        let tokens = self.prompt_tokens + self.prompt_tokens / 2;
        let Some(context) = self.chat.settings.endpoint.context_tokens.filter(|context| tokens > *context) else {
            return Ok(());
        };
        let message = msg!("model-context-too-short", tokens, context);
        Err(Failure::new(self.stage, FailureKind::TooLarge, message).of(Service::Model))
    }

    fn read_error(&self, reply: &Reply) -> Result<Outcome, Fault> {
        let settings = &self.chat.settings;
        Err(match errors::meaning(reply, settings.endpoint.dialect(), &settings.extra) {
            Meaning::Fault(fault) => fault,
            Meaning::NoTools(message) if self.sends_tools && settings.tool_mode == ToolMode::Auto => {
                return Ok(Outcome::ToolsRefused(message));
            }
            Meaning::NoTools(message) => {
                Fault::refused(FailureKind::Setup, message.and(msg!("model-try-prompted-tools")))
            }
            Meaning::RateOrCredit { lifts_within, message } => {
                let mut since = lock(&self.chat.doubtful_quota_since);
                if since.get_or_insert_with(Instant::now).elapsed() < lifts_within {
                    Fault::Throttled { wait: reply.retry_after().max(Some(Duration::from_secs(1))), message }
                } else {
                    *since = None;
                    Fault::refused(FailureKind::Quota, message)
                }
            }
        })
    }
}

impl Exchange for Completion<'_> {
    type Answer = Outcome;

    fn stage(&self) -> Stage {
        self.stage
    }

    fn request(&self, http: &Client) -> RequestBuilder {
        self.chat.post(http, self.body.clone())
    }

    fn read(&self, reply: &Reply) -> Result<Outcome, Fault> {
        let is_2xx = (200..300).contains(&reply.status);
        let mut body = reply.json::<Value>();
        let choice =
            body.as_mut().ok().filter(|_| is_2xx).and_then(|body| body.pointer_mut("/choices/0")).map(Value::take);
        // Booked here, while the reservation is still held, and even if the reply turns out to be useless.
        let reported = body.as_ref().map_or(&Value::Null, |body| &body["usage"]);
        if choice.is_some() || reported.is_object() {
            let usage = self.chat.ledger.book(reported, self.prompt_tokens, choice.as_ref().unwrap_or(&Value::Null));
            self.context.add_usage(usage);
            if let Some(choice) = choice {
                *lock(&self.chat.doubtful_quota_since) = None;
                return Turn::read(choice, self.conversation, usage.tokens).map(Outcome::Turn);
            }
            return self.read_error(reply);
        }
        let outcome = if is_2xx { body.and_then(|_| self.read_error(reply)) } else { self.read_error(reply) };
        let is_unreadable = matches!(outcome, Err(Fault::Temporary { kind: FailureKind::BadReply, .. }));
        if is_unreadable || PROXY_TIMEOUTS.contains(&reply.status) {
            self.note_lost_reply();
        }
        outcome
    }

    fn note_lost_reply(&self) {
        self.context.add_usage(self.chat.ledger.book_lost(self.prompt_tokens));
    }

    fn how_to_start_server(&self) -> Option<Message> {
        let endpoint = &self.chat.settings.endpoint;
        endpoint.is_local().then(|| msg!("model-not-running", server = endpoint.server()))
    }

    fn cache_key(&self) -> Option<String> {
        self.cacheable.then(|| [self.chat.settings.endpoint.url().as_str(), &self.body].join("\n"))
    }

    fn describe(&self) -> Message {
        msg!("model-request", model = self.chat.label(), tokens = self.prompt_tokens)
    }

    fn describe_answer(&self, outcome: &Outcome) -> Message {
        match outcome {
            Outcome::Turn(turn) if turn.is_cut => msg!("model-was-cut", tokens = turn.tokens),
            Outcome::Turn(turn) if turn.calls.is_empty() => msg!("model-said", tokens = turn.tokens),
            Outcome::Turn(turn) => msg!("model-called-tools", calls = turn.calls.len(), tokens = turn.tokens),
            Outcome::ToolsRefused(_) => msg!("model-tools-refused"),
        }
    }

    fn is_worth_caching(&self, outcome: &Outcome) -> bool {
        matches!(outcome, Outcome::Turn(turn) if !turn.is_cut && (!turn.text.is_empty() || !turn.calls.is_empty()))
    }

    fn probe(&self, http: &Client) -> Option<RequestBuilder> {
        // A diagnosis that is under way can name the setting or find a way out, so the gateway must not close first.
        drop(self.chat.diagnosing.try_lock().ok()?);
        let may_fall_back =
            self.chat.settings.tool_mode == ToolMode::Auto && !self.chat.is_accepted[1].load(Ordering::Relaxed);
        let toolbox = self.native_tools().filter(|_| !may_fall_back);
        Some(self.chat.post(http, Conversation::greeting(toolbox).request(&self.chat.settings, false)))
    }

    async fn admit(&self) -> Result<impl Send, Failure> {
        let reservation = self.chat.ledger.reserve(self.prompt_tokens, self.context.meter()).await;
        reservation.map_err(|message| Failure::new(self.stage, FailureKind::Budget, message).of(Service::Model))
    }
}
