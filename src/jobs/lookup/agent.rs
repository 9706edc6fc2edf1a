//! The tool loop in which a model chooses among candidates. It can point at a place, and never supply a fact.

mod answer;
mod examiner;
mod findings;
mod lines;
mod prompt;
mod tools;

use std::sync::Arc;

use serde::Deserialize;

pub use self::answer::Choice;
pub use self::examiner::Examiner;
pub use self::findings::Findings;
use self::prompt::Prompt;
pub use self::tools::Approver;
use self::tools::Tools;
use crate::domain::failure::{Failure, FailureKind, Service, Stage};
use crate::domain::privacy::safe_line;
use crate::domain::query::Query;
use crate::domain::trace::Step;
use crate::matching::MatchResult;
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::services::llm::{Chat, Conversation, Turn};
use crate::services::web::WebSearch;
use crate::sources::PlaceSource;

const AGENT: &str = include_str!("agent/agent.txt");
const FORMATTER: &str = include_str!("agent/formatter.txt");
/// The second attempt is told what was wrong with the first.
const FORMATTER_ATTEMPTS: u32 = 2;
const MAX_TRACED_REPLY_CHARS: usize = 2000;

/// The `[prompts]` table of `enrich.toml`: texts that replace the built-in ones.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptOverrides {
    /// The instructions of the model that chooses a branch.
    pub agent: Option<String>,
    /// The instructions for rewriting an answer that was not valid JSON.
    pub formatter: Option<String>,
    /// How tools are explained to a model without native tool calls.
    pub prompted_tools: Option<String>,
    /// The instructions for summarising reviews.
    pub summariser: Option<String>,
}

impl PromptOverrides {
    fn instructions(&self) -> &str {
        self.agent.as_deref().unwrap_or(AGENT).trim()
    }
}

/// The most that one keyword may take. Cached replies count too, so that a rerun ends as the first run did.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    /// Including the formatter's calls.
    pub model_calls: u32,
    pub tool_calls: u32,
    pub tokens: u64,
}

pub struct AgentSettings {
    /// How to choose among branches that fit equally.
    pub prefer: Option<String>,
    pub caps: Caps,
    pub prompts: PromptOverrides,
}

pub struct Agent {
    chat: Arc<Chat>,
    tools: Tools,
    settings: AgentSettings,
}

impl Agent {
    pub fn new(
        chat: Arc<Chat>,
        source: Arc<dyn PlaceSource>,
        web: Option<Arc<WebSearch>>,
        mut settings: AgentSettings,
    ) -> Self {
        settings.prefer = settings.prefer.filter(|prefer| !prefer.trim().is_empty());
        Self { chat, tools: Tools::new(source, web, settings.prompts.prompted_tools.as_deref()), settings }
    }

    /// Has `approver` asked before each tool call.
    #[must_use]
    pub fn with_approver(mut self, approver: Option<Arc<dyn Approver>>) -> Self {
        self.tools.approver = approver;
        self
    }

    pub fn has_preference(&self) -> bool {
        self.settings.prefer.is_some()
    }

    /// Makes one cheap call, with the tools of a real one.
    pub async fn check(&self) -> Result<(), Failure> {
        self.chat.check(Some(self.tools.toolbox(true))).await
    }

    /// Runs the model and its tools until there is a valid answer: null, or a place in the row's city that it was shown.
    pub async fn choose(
        &self,
        query: &Query,
        result: &MatchResult,
        context: &Context,
    ) -> Result<(Choice, Findings), Failure> {
        let prompt = Prompt::new(query, result, self.settings.prefer.as_deref());
        let mut lookup =
            Lookup { agent: self, prompt, context, findings: Findings::default(), model_calls: 0, tokens: 0 };
        Ok((lookup.run().await?, lookup.findings))
    }
}

/// The agent's state for one keyword.
struct Lookup<'a> {
    agent: &'a Agent,
    prompt: Prompt<'a>,
    context: &'a Context,
    findings: Findings,
    model_calls: u32,
    tokens: u64,
}

impl Lookup<'_> {
    async fn run(&mut self) -> Result<Choice, Failure> {
        let Agent { tools, settings, .. } = self.agent;
        let (question, shown) = self.prompt.opening();
        self.findings.show(shown);
        self.trace("user", question.clone());
        let instructions = settings.prompts.instructions();
        let mut conversation =
            Conversation::new(instructions, question, Some(tools.toolbox(self.prompt.asks_about_offer())));
        let mut tool_calls = 0_u32;
        loop {
            let turn = self.ask(&conversation, "assistant").await?;
            if turn.calls.is_empty() {
                return match answer::read(&turn, &self.findings) {
                    Ok(choice) => Ok(choice),
                    Err(objection) => {
                        self.context.note(msg!("agent-formatter-takes-over", objection));
                        self.format(&turn).await
                    }
                };
            }
            let is_done = turn.calls.iter().any(tools::asks_for_formatter);
            let allowed = settings.caps.tool_calls.saturating_sub(tool_calls);
            if allowed == 0 && !is_done {
                return Err(cap_reached(msg!("agent-cap-tool-calls", cap = settings.caps.tool_calls)));
            }
            // Searches cost quota, so none is made if no model call is left to read it.
            self.check_model_calls()?;
            tool_calls = tool_calls.saturating_add(turn.calls.len() as u32);
            let results =
                tools.run(&turn.calls, allowed as usize, &self.prompt, &mut self.findings, self.context).await?;
            for result in &results {
                self.trace("tool", result.clone());
            }
            if is_done {
                return self.format(&turn).await;
            }
            conversation.push(turn, results);
        }
    }

    /// The sub-agent: no tools and no history, only the user's words and what the lookup has found.
    async fn format(&mut self, last: &Turn) -> Result<Choice, Failure> {
        let instructions = self.agent.settings.prompts.formatter.as_deref().unwrap_or(FORMATTER).trim();
        let question = self.prompt.for_formatter(&self.findings, if last.is_cut { "" } else { &last.text });
        let mut objection = None;
        let mut cut = None;
        for _ in 0..FORMATTER_ATTEMPTS {
            let refusal = objection.map(|objection| format!("\nYour last reply was refused, because {objection}."));
            let question = [question.as_str(), refusal.as_deref().unwrap_or_default()].concat();
            self.trace("user", question.clone());
            let turn = self.ask(&Conversation::new(instructions, question, None), "formatter").await?;
            match answer::read(&turn, &self.findings) {
                Ok(choice) => return Ok(choice),
                Err(problem) => {
                    objection = Some(problem);
                    cut = turn.cut_failure(Stage::Agent);
                }
            }
        }
        let message = msg!("agent-no-valid-answer", objection = objection.unwrap_or_default());
        let failure =
            cut.unwrap_or_else(|| Failure::new(Stage::Agent, FailureKind::InvalidAnswer, message).of(Service::Model));
        Err(Failure { attempts: self.model_calls, ..failure })
    }

    async fn ask(&mut self, conversation: &Conversation<'_>, role: &str) -> Result<Turn, Failure> {
        self.check_model_calls()?;
        let most_tokens = self.agent.settings.caps.tokens;
        if self.tokens + conversation.estimated_tokens() > most_tokens {
            return Err(cap_reached(msg!("agent-cap-tokens", cap = most_tokens)));
        }
        let turn = self.agent.chat.ask(conversation, Stage::Agent, self.context).await?;
        self.model_calls += 1;
        self.tokens += turn.tokens;
        let said = if turn.calls.is_empty() { &turn.text } else { &turn.calls_as_text() };
        self.trace(role, safe_line(said, MAX_TRACED_REPLY_CHARS));
        Ok(turn)
    }

    fn check_model_calls(&self) -> Result<(), Failure> {
        let most = self.agent.settings.caps.model_calls;
        if self.model_calls < most { Ok(()) } else { Err(cap_reached(msg!("agent-cap-model-calls", cap = most))) }
    }

    fn trace(&self, role: &str, text: String) {
        self.context.record(Step::Message { role: role.to_owned(), text });
    }
}

fn cap_reached(message: Message) -> Failure {
    Failure::new(Stage::Agent, FailureKind::CapReached, message).of(Service::Model)
}
