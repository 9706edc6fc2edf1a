//! One lookup, from its query to its verdict: the rules first, then the agent where it can help.

mod consult;
pub mod known;
mod rules;

use std::sync::Arc;

pub use self::rules::Rules;
use crate::agent::Agent;
use crate::domain::failure::{Consequence, Failure};
use crate::domain::query::Query;
use crate::domain::verdict::{Status, Verdict};
use crate::gateway::Context;
pub use crate::matching::edits_agree;
use crate::matching::{self, MatchResult};
use crate::names::Aliases;
use crate::places::PlaceSource;

/// Which keywords the model sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum AgentMode {
    /// Those that the rules cannot settle and a model might.
    #[default]
    Auto,
    Always,
    Never,
}

/// The end of a lookup.
#[derive(Debug)]
pub struct Resolution {
    /// Never a guess.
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
    aliases: Arc<Aliases>,
}

impl Resolver {
    pub fn new(source: Arc<dyn PlaceSource>, agent: Option<Agent>, mode: AgentMode) -> Self {
        Self {
            rules: Rules::new(source),
            agent: agent.filter(|_| mode != AgentMode::Never),
            mode,
            aliases: Arc::default(),
        }
    }

    /// Has lookups try the known places before they search.
    #[must_use]
    pub fn with_known(mut self, known: known::Reuse) -> Self {
        self.rules.known = Some(known);
        self
    }

    /// The built-in aliases and the user's.
    pub fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    /// Changes with `--aliases` and `--min-confidence`, and is empty without them.
    pub fn settings_digest(&self) -> String {
        let digest = self.aliases.digest();
        if digest == Aliases::default().digest() { String::new() } else { digest }
    }

    /// What today's rules make of a match that older rules stored, without any call: still a match, or `ambiguous`.
    pub fn judge_again(&self, query: &Query, stored: &Verdict) -> Verdict {
        matching::judge_again(query, stored)
    }

    /// Fails when a needed call does, or when a quota, a budget or a service gives out: the row then has no answer.
    pub async fn resolve(&self, query: &Query, context: &Context) -> Result<Resolution, Failure> {
        let ruling = self.rules.judge(query, context).await?;
        let mut reused = ruling.searched.is_empty();
        let (verdict, failure) = match self.agent_for(query, &ruling, context) {
            None => (ruling.verdict, None),
            Some(agent) => match agent.choose(query, &ruling, context).await {
                Ok((choice, findings)) => {
                    reused &= !findings.has_searched();
                    let verdict =
                        consult::verdict(&ruling, choice, &findings, consult::is_blind_pick(query, &ruling, agent));
                    match (verdict.status, findings.failed_search) {
                        (Status::Matched, _) => (verdict, None),
                        (Status::NotFound, Some(failure)) => return Err(failure),
                        (_, failure) => (verdict, failure),
                    }
                }
                Err(failure) if failure.kind.consequence() == Consequence::Permanent => {
                    context.note(format!("The rules' verdict stands: {failure}."));
                    (ruling.verdict, Some(failure))
                }
                Err(failure) => return Err(failure),
            },
        };
        Ok(Resolution { verdict, failure, city_from_ip: ruling.city_from_ip, reused })
    }

    fn agent_for(&self, query: &Query, ruling: &MatchResult, context: &Context) -> Option<&Agent> {
        let agent = self.agent.as_ref()?;
        if self.mode == AgentMode::Auto
            && let Some(reason) = consult::reason_not_to_ask(query, ruling, agent)
        {
            context.note(format!("The model was not asked: {reason}."));
            return None;
        }
        Some(agent)
    }
}
