//! From settings to the rules and the agent.

use std::path::Path;

use anyhow::{Context, bail};
use sha2::{Digest, Sha256};

use super::App;
use super::gateways::{Clients, once};
use super::settings::KnownPlaces;
use crate::domain::model_test::Trust;
use crate::domain::text::fold;
use crate::jobs::lookup::agent::{Agent, AgentSettings, Caps, Examiner};
use crate::jobs::lookup::resolve::known::Reuse;
use crate::jobs::lookup::resolve::{AgentMode, Resolver};
use crate::matching::names::Aliases;
use crate::messages::Message;
use crate::reader::{Table, TableOptions};
use crate::services::llm::Chat;
use crate::store::Store;

impl App {
    /// `Never` when there is no model.
    pub(super) fn agent_mode(&self, clients: &Clients) -> AgentMode {
        if clients.chat.is_some() { self.settings.agent } else { AgentMode::Never }
    }

    pub(super) fn resolver(&self, clients: &Clients) -> anyhow::Result<Resolver> {
        let (settings, mode) = (&self.settings, self.agent_mode(clients));
        let agent = clients.chat.clone().filter(|_| mode != AgentMode::Never).map(|chat| {
            let caps = Caps {
                model_calls: settings.agent_max_calls,
                tool_calls: settings.agent_max_tool_calls,
                tokens: settings.agent_max_tokens,
            };
            let web_tool = clients.web.clone().filter(|_| settings.search_provider.is_some());
            let own = AgentSettings { prefer: settings.prefer.clone(), caps, prompts: settings.prompts.clone() };
            Agent::new(chat, clients.source.clone(), web_tool, own).with_approver(self.approver.clone())
        });
        let mut resolver = Resolver::new(clients.source.clone(), agent, mode).with_aliases(self.aliases()?.clone());
        let chat = clients.chat.clone().filter(|_| mode != AgentMode::Never || !settings.ask.is_empty());
        resolver.examiner = chat
            .map(|chat| Examiner::new(chat, clients.source.name(), &settings.prompts, settings.retry_failed).into());
        let is_wanted = clients.source.is_paid() && settings.known_places == KnownPlaces::Use;
        let known = clients.known.clone().filter(|_| is_wanted);
        Ok(match known.zip(clients.source.clone().areas()) {
            Some((known, source)) => resolver.with_known(Reuse::new(known, source, settings.refresh_after)),
            None => resolver,
        })
    }

    /// Sends the model what a real request would, and says how it did in its test.
    pub(super) async fn check_model(
        &self,
        clients: &Clients,
        chat: &Chat,
        store: Option<&Store>,
    ) -> anyhow::Result<Message> {
        let resolver = self.resolver(clients)?;
        match resolver.agent() {
            Some(agent) => agent.check().await?,
            None => chat.check(None).await?,
        }
        let score = match (&resolver.examiner, store) {
            (Some(examiner), Some(store)) => {
                let score = examiner.describe(store).await?;
                anyhow::ensure!(examiner.trust(store).await? != Trust::Failed, score);
                Some(score)
            }
            (examiner, _) => examiner.as_deref().map(Examiner::untested),
        };
        Ok(score.into_iter().fold(msg!("doctor-answers"), Message::and))
    }

    /// The built-in aliases, and those of `--aliases`.
    pub(super) fn aliases(&self) -> anyhow::Result<&Aliases> {
        once(&self.clients.aliases, || match &self.settings.aliases {
            Some(path) => read_aliases(path).with_context(|| msg!("aliases-unreadable")),
            None => Ok(Aliases::default()),
        })
    }

    /// A digest of the settings that could change a verdict.
    pub(super) fn judged_with(&self, clients: &Clients) -> String {
        let (settings, mode) = (&self.settings, self.agent_mode(clients));
        let aliases = settings.aliases.as_ref().and_then(|_| Some(self.aliases().ok()?.digest()));
        let mut facts = vec![("source", Some(clients.source.revision())), ("aliases", aliases)];
        if mode != AgentMode::Never {
            facts.extend([
                ("agent", Some(mode.to_string())),
                ("model", settings.model.clone()),
                ("prefer", settings.prefer.clone()),
                ("agent_prompt", settings.prompts.agent.clone()),
                ("formatter_prompt", settings.prompts.formatter.clone()),
                ("tools_prompt", settings.prompts.prompted_tools.clone()),
                ("web", settings.search_provider.map(|provider| provider.to_string())),
            ]);
        }
        digest(&facts)
    }
}

fn read_aliases(path: &Path) -> anyhow::Result<Aliases> {
    let columns = |header: &[String]| {
        let find = |names: &[&str]| header.iter().position(|cell| names.contains(&&*fold(cell)));
        find(&["name", "名称", "品牌", "店名"]).zip(find(&["aliases", "alias", "别名"]))
    };
    let table = Table::open(path, &TableOptions::default(), |header| columns(header).is_some())?;
    let Some((name, others)) = columns(table.header()) else { bail!(msg!("aliases-no-columns", path)) };
    let mut aliases = Aliases::default();
    for record in table {
        let record = record?;
        let cell = |column: usize| record.cells.get(column).map_or("", String::as_str);
        aliases.add([cell(name)].into_iter().chain(cell(others).split(['|', '｜'])));
    }
    Ok(aliases)
}

/// A setting counts only when it is set, so that adding one makes no stored verdict due.
fn digest(settings: &[(&str, Option<String>)]) -> String {
    let set: Vec<_> = settings.iter().filter(|(_, value)| value.is_some()).collect();
    hex::encode(&Sha256::digest(serde_json::json!(set).to_string())[..8])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_is_frozen_and_ignores_what_is_unset() {
        assert_eq!(digest(&[("source", Some("050000".into())), ("web", None)]), "2ba2d1d96a7129cc");
    }
}
