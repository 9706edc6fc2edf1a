//! The three services: how each is asked, and what its replies mean.

use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::{RESULTS, Relevance, page};
use crate::domain::failure::FailureKind;
use crate::domain::privacy::safe_error;
use crate::domain::review::Page;
use crate::services::gateway::{Fault, Reply, redact};

/// The engines of SearXNG that find Chinese restaurants' pages.
const CHINESE_ENGINES: [&str; 4] = ["baidu", "sogou", "360search", "quark"];
const GLOBAL_ENGINES: [&str; 6] = ["bing", "google", "google cse", "brave", "startpage", "duckduckgo"];

/// A web search service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Provider {
    /// Bocha (博查), a service in mainland China.
    #[default]
    Bocha,
    /// Tavily.
    Tavily,
    /// A SearXNG that the user runs.
    Searxng,
}

impl Provider {
    pub(crate) fn key_variable(self) -> Option<&'static str> {
        match self {
            Self::Bocha => Some("BOCHA_API_KEY"),
            Self::Tavily => Some("TAVILY_API_KEY"),
            Self::Searxng => None,
        }
    }

    /// SearXNG has none: it is self-hosted.
    pub(crate) fn default_base_url(self) -> Option<&'static str> {
        match self {
            Self::Bocha => Some("https://api.bochaai.com"),
            Self::Tavily => Some("https://api.tavily.com"),
            Self::Searxng => None,
        }
    }

    /// Tavily's is a development key's 100 a minute. The others publish no figure, and throttling slows them further.
    pub(crate) fn default_qps(self) -> f64 {
        match self {
            Self::Bocha => 5.0,
            Self::Tavily => 1.6,
            Self::Searxng => 1.0,
        }
    }

    pub(super) fn request(self, http: &Client, base_url: &str, query: &str) -> RequestBuilder {
        let path = if self == Self::Bocha { "/v1/web-search" } else { "/search" };
        // People paste the endpoint, or a base with `/v1` as for a model.
        let url = format!("{}{path}", base_url.trim_end_matches(path).trim_end_matches("/v1"));
        match self {
            Self::Bocha => http.post(url).json(&json!({"query": query, "summary": true, "count": RESULTS})),
            Self::Tavily => http.post(url).json(&json!({"query": query, "max_results": RESULTS})),
            Self::Searxng => http.get(url).query(&[("q", query), ("format", "json")]),
        }
    }

    pub(super) fn read(self, reply: &Reply, has_relevant: Relevance) -> Result<Vec<Page>, Fault> {
        if !(200..300).contains(&reply.status) {
            return Err(self.fault(reply, reply.status));
        }
        let body: Value = reply.json()?;
        let results = match self {
            Self::Bocha => {
                // A number on success and a string on failure.
                let code = body["code"].as_u64().or_else(|| body["code"].as_str()?.parse().ok());
                if let Some(code @ 400..600) = code {
                    return Err(self.fault(reply, code as u16));
                }
                let pages = body["data"]["webPages"]["value"].as_array().map_or(&[][..], Vec::as_slice);
                body["data"].is_object().then_some(pages)
            }
            Self::Tavily | Self::Searxng => body["results"].as_array().map(Vec::as_slice),
        };
        let results = results.ok_or_else(|| Fault::temporary(FailureKind::BadReply, msg!("web-no-result-list")))?;
        let pages: Vec<_> = results.iter().filter_map(|result| self.page(result)).take(RESULTS).collect();
        let blocked = body["unresponsive_engines"].as_array().into_iter().flatten();
        let blocked: Vec<_> = blocked.filter_map(|engine| engine[0].as_str()).collect();
        if !blocked.is_empty()
            && (results.is_empty() || lacks_useful_engines(results, &blocked) && !has_relevant(&pages))
        {
            let message = msg!("web-engines-blocked", engines = safe_error(&blocked.join(", ")));
            return Err(Fault::refused(FailureKind::Blocked, message));
        }
        Ok(pages)
    }

    fn page(self, result: &Value) -> Option<Page> {
        let field = |name: &str| result[name].as_str().filter(|text| !text.trim().is_empty());
        let (title, text) = match self {
            Self::Bocha => (field("name"), field("summary").or_else(|| field("snippet"))),
            Self::Tavily | Self::Searxng => (field("title"), field("content")),
        };
        page::clean(field("url")?, title.unwrap_or_default(), text.unwrap_or_default())
    }

    fn fault(self, reply: &Reply, status: u16) -> Fault {
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let places = ["/message", "/msg", "/detail/error", "/detail/0/msg", "/detail", "/error", "/error/message"];
        let detail = places.iter().find_map(|place| body.pointer(place)?.as_str()).unwrap_or_default();
        let detail = safe_error(&redact(detail));
        let reply = Reply { status, headers: reply.headers.clone(), body: Vec::new() };
        let message = reply.status_line(&detail);
        match (self, status) {
            // A firewall's 403 is not JSON.
            (Self::Bocha, 403) if body.is_object() => Fault::refused(FailureKind::Quota, message),
            (Self::Tavily, 432 | 433) => Fault::refused(FailureKind::Quota, message),
            (Self::Bocha, 400) if detail.contains("API KEY") => {
                Fault::refused(FailureKind::Setup, message.and(msg!("web-set-bocha-key")))
            }
            (Self::Searxng, 403) => Fault::refused(FailureKind::Setup, message.and(msg!("web-enable-json"))),
            _ => reply.fault_by_status(&detail),
        }
    }
}

/// A SearXNG nearly always has some engine blocked. That matters if it is a useful one, and no Chinese one answered.
fn lacks_useful_engines(results: &[Value], blocked: &[&str]) -> bool {
    let others = results.iter().filter_map(|result| result["engines"].as_array()).flatten();
    let mut answering = results.iter().map(|result| &result["engine"]).chain(others).filter_map(Value::as_str);
    blocked.iter().any(|engine| CHINESE_ENGINES.contains(engine) || GLOBAL_ENGINES.contains(engine))
        && !answering.any(|engine| CHINESE_ENGINES.contains(&engine))
}
