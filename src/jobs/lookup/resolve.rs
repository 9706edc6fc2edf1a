//! One lookup, from its query to its verdict: the rules first, then the agent where it can help.

mod consult;
pub mod known;
mod outcomes;
mod rules;

use std::sync::{Arc, Mutex};

use self::consult::Consultation;
pub use self::outcomes::{Outcomes, Waiting};
use self::rules::Rules;
pub use self::rules::locate_landmark;
use crate::domain::failure::{Consequence, Failure};
use crate::domain::model_test::Trust;
use crate::domain::query::Query;
use crate::domain::verdict::{Status, Verdict};
use crate::jobs::lookup::agent::{Agent, Examiner};
use crate::matching::names::Aliases;
use crate::matching::{self, MatchResult};
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::sources::PlaceSource;
use crate::store::Store;

/// Which keywords the model sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum AgentMode {
    /// Those that the rules cannot settle and a model might.
    #[default]
    Auto,
    /// Every keyword.
    Always,
    /// None.
    Never,
}

/// The end of a lookup.
#[derive(Debug)]
pub struct Resolution {
    pub verdict: Verdict,
    /// Set if a model that is not tested yet has answered. `verdict` stands until it is.
    pub outcomes: Option<Outcomes>,
    /// The model failed on this row, so the verdict is the rules'; or one of its searches did, and there is no match.
    pub failure: Option<Failure>,
    /// Set when the IP location was used.
    pub city_from_ip: Option<String>,
    /// Known places settled it, with no search.
    pub reused: bool,
}

impl Resolution {
    /// Takes the verdict that follows from the model's test, if it has had one.
    pub fn settle(&mut self, trust: Trust) {
        if let Some(verdict) = self.outcomes.as_ref().and_then(|outcomes| outcomes.under(trust)) {
            self.failure.take_if(|_| verdict.status == Status::Matched);
            self.verdict = verdict;
            self.outcomes = None;
        }
    }

    /// Makes `verdict` the one that stands unless the model passes its test.
    pub fn unless_passed(&mut self, verdict: Verdict) {
        if let Some(outcomes) = &mut self.outcomes {
            outcomes.failed = verdict.clone();
        }
        self.verdict = verdict;
    }

    pub fn needs_test(&self) -> bool {
        self.outcomes.as_ref().is_some_and(|outcomes| outcomes.needs_test)
    }
}

/// Answers the queries of one run.
pub struct Resolver {
    rules: Rules,
    agent: Option<Agent>,
    mode: AgentMode,
    /// Set whenever there is a model, since questions need it tested too.
    pub examiner: Option<Box<Examiner>>,
    pub waiting: Mutex<Vec<Waiting>>,
}

impl Resolver {
    pub fn new(source: Arc<dyn PlaceSource>, agent: Option<Agent>, mode: AgentMode) -> Self {
        let agent = agent.filter(|_| mode != AgentMode::Never);
        Self { rules: Rules::new(source), agent, mode, examiner: None, waiting: Mutex::default() }
    }

    pub fn agent(&self) -> Option<&Agent> {
        self.agent.as_ref()
    }

    /// Has lookups try the known places before they search.
    #[must_use]
    pub fn with_known(mut self, known: known::Reuse) -> Self {
        self.rules.known = Some(known);
        self
    }

    /// The built-in aliases are the default.
    #[must_use]
    pub fn with_aliases(mut self, aliases: Aliases) -> Self {
        self.rules.options.aliases = Arc::new(aliases);
        self
    }

    pub fn aliases(&self) -> &Aliases {
        &self.rules.options.aliases
    }

    /// What today's rules and settings make of a stored match, without any call: still a match, or `ambiguous`.
    pub fn judge_again(&self, query: &Query, stored: &Verdict) -> Verdict {
        matching::judge_again(query, stored, self.rules.options.clone())
    }

    /// Fails when a needed call does, or when a quota, a budget or a service gives out: the row then has no answer.
    pub async fn resolve(&self, query: &Query, store: &Store, context: &Context) -> Result<Resolution, Failure> {
        let result = self.rules.judge(query, context).await?;
        let mut resolution = Resolution {
            verdict: result.verdict.clone(),
            outcomes: None,
            failure: None,
            city_from_ip: result.city_from_ip.clone(),
            reused: result.searched.is_empty(),
        };
        let Some(agent) = self.agent_for(query, &result, context) else { return Ok(resolution) };
        let trust = match &self.examiner {
            Some(examiner) => examiner.trust(store).await?,
            None => Trust::Untested,
        };
        if trust == Trust::Failed && self.mode == AgentMode::Auto {
            context.note(msg!("agent-skipped", reason = msg!("agent-skipped-failed")));
            return Ok(resolution);
        }
        let (choice, findings) = match agent.choose(query, &result, context).await {
            Ok(answer) => answer,
            Err(failure) if failure.kind.consequence() == Consequence::Permanent => {
                context.note(msg!("agent-failed", failure = Message::of(&failure)));
                return Ok(Resolution { failure: Some(failure), ..resolution });
            }
            Err(failure) => return Err(failure),
        };
        let consultation = Consultation { query, result: &result, agent, choice: &choice, findings: &findings };
        let (held, passed) = (consultation.verdict(false), consultation.verdict(true));
        // A model that failed may still order the candidates where every row is put to it, and unsettles no match.
        let is_heard = self.mode == AgentMode::Always && (held.status == Status::Matched || result.doubt.is_some());
        let failed = if is_heard { held.clone() } else { result.verdict.clone() };
        resolution.reused &= !findings.has_searched();
        resolution.failure = findings.failed_search.filter(|_| held.status != Status::Matched);
        resolution.outcomes = Some(Outcomes { needs_test: passed.status != held.status, passed, failed });
        resolution.verdict = held;
        resolution.settle(trust);
        let is_unproven = resolution.verdict.status == Status::NotFound;
        resolution.failure.take_if(|_| is_unproven).map_or(Ok(resolution), Err)
    }

    fn agent_for(&self, query: &Query, result: &MatchResult, context: &Context) -> Option<&Agent> {
        let agent = self.agent.as_ref()?;
        if self.mode == AgentMode::Auto
            && let Some(reason) = consult::reason_not_to_ask(query, result, agent)
        {
            context.note(msg!("agent-skipped", reason));
            return None;
        }
        Some(agent)
    }
}

/// Whether a keyword describes a place, as 好吃的川菜 does, instead of naming one. It makes no call.
pub fn is_description(query: &Query) -> bool {
    matching::parse_offline(query).is_description()
}
