//! One lookup, from its query to its verdict: the rules first, then the agent where it can help.

mod consult;
pub mod known;
mod rules;

use std::sync::Arc;

use self::rules::Rules;
pub use self::rules::locate_landmark;
use crate::domain::failure::{Consequence, Failure};
use crate::domain::query::Query;
use crate::domain::verdict::{Status, Verdict};
use crate::jobs::lookup::agent::Agent;
use crate::matching::names::Aliases;
use crate::matching::{self, MatchResult};
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::sources::PlaceSource;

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
    /// A guess only where `--agent always` had a model pick among the branches of a bare chain name.
    pub verdict: Verdict,
    /// The model failed on this row, so the verdict is the rules'; or one of its searches did, and there is no match.
    pub failure: Option<Failure>,
    /// Set when the IP location was used.
    pub city_from_ip: Option<String>,
    /// Known places settled it, with no search.
    pub reused: bool,
}

/// Answers queries.
pub struct Resolver {
    rules: Rules,
    agent: Option<Agent>,
    mode: AgentMode,
}

impl Resolver {
    pub fn new(source: Arc<dyn PlaceSource>, agent: Option<Agent>, mode: AgentMode) -> Self {
        Self { rules: Rules::new(source), agent: agent.filter(|_| mode != AgentMode::Never), mode }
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
    pub async fn resolve(&self, query: &Query, context: &Context) -> Result<Resolution, Failure> {
        let result = self.rules.judge(query, context).await?;
        let mut reused = result.searched.is_empty();
        let (verdict, failure) = match self.agent_for(query, &result, context) {
            None => (result.verdict, None),
            Some(agent) => match agent.choose(query, &result, context).await {
                Ok((choice, findings)) => {
                    reused &= !findings.has_searched();
                    let verdict =
                        consult::verdict(&result, choice, &findings, consult::is_blind_pick(query, &result, agent));
                    match (verdict.status, findings.failed_search) {
                        (Status::Matched, _) => (verdict, None),
                        (Status::NotFound, Some(failure)) => return Err(failure),
                        (_, failure) => (verdict, failure),
                    }
                }
                Err(failure) if failure.kind.consequence() == Consequence::Permanent => {
                    context.note(msg!("agent-failed", failure = Message::of(&failure)));
                    (result.verdict, Some(failure))
                }
                Err(failure) => return Err(failure),
            },
        };
        Ok(Resolution { verdict, failure, city_from_ip: result.city_from_ip, reused })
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
