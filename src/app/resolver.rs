//! From settings to the rules and the agent.

use sha2::{Digest, Sha256};

use super::App;
use super::gateways::Clients;
use crate::agent::{Agent, AgentSettings, Caps};
use crate::resolve::{AgentMode, Resolver};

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
            Agent::new(chat, clients.source.clone(), web_tool, own)
        });
        Ok(Resolver::new(clients.source.clone(), agent, mode))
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
        digest(&clients.source.revision(), mode, settings.model.as_deref(), settings.prefer.as_deref(), &more)
    }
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
