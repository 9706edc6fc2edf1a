//! From settings to the rules and the agent.

use std::path::Path;

use anyhow::{Context, bail};
use sha2::{Digest, Sha256};

use super::App;
use super::gateways::{Clients, once};
use super::settings::KnownPlaces;
use crate::domain::text::fold;
use crate::jobs::lookup::agent::{Agent, AgentSettings, Caps};
use crate::jobs::lookup::resolve::known::Reuse;
use crate::jobs::lookup::resolve::{AgentMode, Resolver};
use crate::matching::names::Aliases;
use crate::reader::{Table, TableOptions};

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
        let resolver = Resolver::new(clients.source.clone(), agent, mode)
            .with_aliases(self.aliases()?.clone())
            .with_min_confidence(settings.min_confidence);
        let known =
            clients.amap.as_ref().and_then(|amap| amap.known()).filter(|_| settings.known_places == KnownPlaces::Use);
        Ok(match known.zip(clients.source.clone().areas()) {
            Some((known, source)) => resolver.with_known(Reuse::new(known, source, settings.refresh_after)),
            None => resolver,
        })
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
        let mut more = Vec::new();
        if mode != AgentMode::Never {
            let prompts = &settings.prompts;
            more.extend([
                ("agent", prompts.agent.clone()),
                ("formatter", prompts.formatter.clone()),
                ("prompted_tools", prompts.prompted_tools.clone()),
                ("web", settings.search_provider.map(|provider| provider.to_string())),
            ]);
        }
        more.push(("min_confidence", (settings.min_confidence > 0.0).then(|| settings.min_confidence.to_string())));
        more.push(("aliases", settings.aliases.as_ref().and_then(|_| Some(self.aliases().ok()?.digest()))));
        digest(&clients.source.revision(), mode, settings.model.as_deref(), settings.prefer.as_deref(), &more)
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

/// Its text is frozen, so that an upgrade makes no stored answer due. Each of `more` counts only when it is set.
fn digest(
    revision: &str,
    mode: AgentMode,
    model: Option<&str>,
    prefer: Option<&str>,
    more: &[(&str, Option<String>)],
) -> String {
    let optional =
        |text: Option<&str>| text.map_or("None".into(), |text| format!("Some({})", serde_json::Value::from(text)));
    let agent = match mode {
        AgentMode::Never => "None".into(),
        AgentMode::Auto => format!("Some((Auto, {}, {}))", optional(model), optional(prefer)),
        AgentMode::Always => format!("Some((Always, {}, {}))", optional(model), optional(prefer)),
    };
    let more = more.iter().filter_map(|(name, value)| Some(format!(" {name}={}", value.as_ref()?)));
    hex::encode(&Sha256::digest(format!("1 {revision} {agent}{}", more.collect::<String>()))[..8])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_of_released_settings_is_frozen() {
        assert_eq!(digest("050000", AgentMode::Never, None, None, &[("web", None)]), "a7d518313cd53428");
        assert_eq!(
            digest("050000", AgentMode::Auto, Some("deepseek:flash"), Some("评分\"高\""), &[]),
            "68318b66a744ac43"
        );
    }
}
