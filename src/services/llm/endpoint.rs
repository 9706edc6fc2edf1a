//! Where a model is served: a preset, or any base URL.

use anyhow::{bail, ensure};
use url::{Position, Url};

use crate::messages::Message;
use crate::services::gateway::is_loopback;

const COMMON_KEY_VARIABLE: &str = "LLM_API_KEY";
const OLLAMA_PORT: u16 = 11434;
/// Ollama's default with less than 24 GB of video memory. Its reply does not say that it dropped the rest.
const OLLAMA_CONTEXT_TOKENS: u64 = 4096;

/// Providers whose errors mean something of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Common,
    OpenAi,
    Qwen,
    Glm,
}

struct Preset {
    /// The first is the one that messages show.
    names: &'static [&'static str],
    base_url: &'static str,
    /// A local server has none.
    key_variables: &'static [&'static str],
    dialect: Dialect,
}

const fn preset(
    names: &'static [&'static str],
    base_url: &'static str,
    key_variables: &'static [&'static str],
    dialect: Dialect,
) -> Preset {
    Preset { names, base_url, key_variables, dialect }
}

const PRESETS: [Preset; 11] = [
    preset(&["openai"], "https://api.openai.com/v1", &["OPENAI_API_KEY"], Dialect::OpenAi),
    preset(&["deepseek"], "https://api.deepseek.com", &["DEEPSEEK_API_KEY"], Dialect::Common),
    preset(&["moonshot", "kimi"], "https://api.moonshot.cn/v1", &["MOONSHOT_API_KEY"], Dialect::Common),
    preset(
        &["qwen", "dashscope"],
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        &["DASHSCOPE_API_KEY"],
        Dialect::Qwen,
    ),
    preset(
        &["glm", "zhipu"],
        "https://open.bigmodel.cn/api/paas/v4",
        &["ZAI_API_KEY", "ZHIPUAI_API_KEY"],
        Dialect::Glm,
    ),
    preset(
        &["gemini"],
        "https://generativelanguage.googleapis.com/v1beta/openai",
        &["GEMINI_API_KEY"],
        Dialect::Common,
    ),
    preset(&["mistral"], "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"], Dialect::Common),
    preset(&["anthropic"], "https://api.anthropic.com/v1", &["ANTHROPIC_API_KEY"], Dialect::Common),
    preset(&["ollama"], "http://localhost:11434/v1", &[], Dialect::Common),
    preset(&["llamacpp", "llama.cpp", "llama-cpp"], "http://localhost:8080/v1", &[], Dialect::Common),
    preset(&["vllm"], "http://localhost:8000/v1", &[], Dialect::Common),
];

/// A model and its server.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// Where to look for the key, in order.
    pub key_variables: Vec<&'static str>,
    /// Whether this is a provider's own server, which is known to want a key.
    pub needs_key: bool,
    /// How many calls the server answers at once, where that is known to be few.
    pub concurrency: Option<usize>,
    /// The tokens that fit its context, where the server would cut a longer conversation rather than refuse it.
    pub context_tokens: Option<u64>,
    label: String,
    model: String,
    url: Url,
    is_local: bool,
    dialect: Dialect,
}

impl Endpoint {
    /// Reads `PRESET:NAME`, or any name with a base URL.
    pub fn parse(model: &str, base_url: Option<&str>) -> anyhow::Result<Self> {
        let label = model.trim();
        // `qwen:7b` is a local server's name and tag. Taken for the preset, it would have Qwen's key sent there.
        let is_tag =
            |name: &str| base_url.is_some() && (name == "latest" || name.starts_with(|c: char| c.is_ascii_digit()));
        let named = label.split_once(':').filter(|(_, name)| !is_tag(name)).and_then(|(prefix, name)| {
            let is_named = |preset: &&Preset| preset.names.iter().any(|known| known.eq_ignore_ascii_case(prefix));
            Some((PRESETS.iter().find(is_named)?, name.trim()))
        });
        let (preset, name) = named.map_or((None, label), |(preset, name)| (Some(preset), name));
        ensure!(!name.is_empty(), msg!("model-name-missing", label));
        let Some(base) = base_url.or(preset.map(|preset| preset.base_url)) else {
            let presets = Message::list(PRESETS.map(|preset| preset.names[0]));
            bail!(msg!("model-preset-unknown", label, presets));
        };
        let url = completions_url(base)?;
        let served_by = PRESETS.iter().find(|preset| url.as_str().starts_with(preset.base_url));
        let own_variables = preset.map_or(&[][..], |preset| preset.key_variables);
        let is_ollama = preset.map_or(url.port() == Some(OLLAMA_PORT), |preset| preset.names == ["ollama"]);
        Ok(Self {
            key_variables: own_variables.iter().copied().chain([COMMON_KEY_VARIABLE]).collect(),
            needs_key: served_by.is_some_and(|preset| !preset.key_variables.is_empty()),
            concurrency: is_ollama.then_some(1),
            context_tokens: is_ollama.then_some(OLLAMA_CONTEXT_TOKENS),
            is_local: is_loopback(url.as_str()) || preset.is_some_and(|preset| preset.key_variables.is_empty()),
            label: label.to_owned(),
            model: name.to_owned(),
            dialect: preset.or(served_by).map_or(Dialect::Common, |preset| preset.dialect),
            url,
        })
    }

    /// The model as the user wrote it.
    pub fn label(&self) -> &str {
        &self.label
    }

    pub(super) fn model(&self) -> &str {
        &self.model
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The host and port.
    pub(super) fn server(&self) -> &str {
        &self.url[Position::BeforeHost..Position::AfterPort]
    }

    /// Whether the user runs the server.
    pub(super) fn is_local(&self) -> bool {
        self.is_local
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.dialect
    }
}

/// Keeps a query string, which Azure needs, and forgives a base URL that already names the endpoint.
fn completions_url(base: &str) -> anyhow::Result<Url> {
    let Some(mut url) = Url::parse(base.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
        bail!(msg!("model-bad-url"));
    };
    let root = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    url.set_path(&format!("{root}/chat/completions"));
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preset_gives_the_url_and_the_key_variables() {
        let glm = Endpoint::parse("GLM:glm-x", None).unwrap();
        assert_eq!(
            (glm.url().as_str(), glm.model()),
            ("https://open.bigmodel.cn/api/paas/v4/chat/completions", "glm-x")
        );
        assert_eq!(glm.key_variables, ["ZAI_API_KEY", "ZHIPUAI_API_KEY", "LLM_API_KEY"]);
        assert!(glm.needs_key);
        let local = Endpoint::parse("ollama:qwen2.5:7b", None).unwrap();
        assert_eq!((local.model(), local.needs_key), ("qwen2.5:7b", false));
        assert_eq!((local.concurrency, glm.concurrency), (Some(1), None));
    }

    #[test]
    fn any_name_goes_with_a_base_url() {
        let endpoint = Endpoint::parse("qwen2.5:7b", Some("http://127.0.0.1:9/v1/chat/completions/?v=2")).unwrap();
        assert_eq!(
            (endpoint.url().as_str(), endpoint.model()),
            ("http://127.0.0.1:9/v1/chat/completions?v=2", "qwen2.5:7b")
        );
        assert_eq!(endpoint.key_variables, ["LLM_API_KEY"]);
    }

    #[test]
    fn a_providers_own_url_brings_the_meaning_of_its_errors() {
        let endpoint = Endpoint::parse("any", Some("https://dashscope.aliyuncs.com/compatible-mode/v1/")).unwrap();
        assert_eq!(endpoint.dialect(), Dialect::Qwen);
    }

    #[test]
    fn a_bad_setting_says_how_to_write_it() {
        let error = |model, base| Endpoint::parse(model, base).unwrap_err().to_string();
        assert!(error("deepsek:chat", None).contains("openai, deepseek, moonshot"));
        assert!(error("openai:", None).contains("no model name"));
        assert!(error("any", Some("localhost:8080")).contains("http or https"));
    }
}
