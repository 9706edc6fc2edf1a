//! Web search clients. Only what a service returns is read: no page is ever fetched.

mod page;
mod provider;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use reqwest::{Client, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};

pub use self::provider::Provider;
use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::domain::privacy::safe_line;
use crate::domain::review::Page;
use crate::messages::Message;
use crate::services::gateway::{Context, Exchange, Fault, Gateway, Reply, is_loopback};

/// A search costs the same for one result as for this many.
const RESULTS: usize = 15;
const MAX_QUERY_CHARS: usize = 200;
const HARMLESS_QUERY: &str = "餐厅";
/// More blocked searches in a row are an outage. Asking again would only prolong the block.
const MAX_BLOCKS: u32 = 5;

/// Whether any of the pages is about what was searched for.
type Relevance<'a> = &'a (dyn Fn(&[Page]) -> bool + Sync);

/// A web search service.
pub struct WebSearch {
    provider: Provider,
    base_url: String,
    key: Option<SecretString>,
    gateway: Arc<Gateway>,
    blocks_in_a_row: AtomicU32,
}

impl WebSearch {
    /// `base_url` is the host's root, without a closing slash.
    pub fn new(provider: Provider, base_url: String, key: Option<SecretString>, gateway: Arc<Gateway>) -> Self {
        Self { provider, base_url, key, gateway, blocks_in_a_row: AtomicU32::new(0) }
    }

    /// Cleaned pages, in the service's order.
    pub async fn search(&self, query: &str, context: &Context) -> Result<Vec<Page>, Failure> {
        self.search_relevant(query, &|_| true, context).await
    }

    /// For a caller that takes "nothing relevant" as an answer. It fails instead if the useful engines were blocked.
    pub async fn search_relevant(
        &self,
        query: &str,
        has_relevant: Relevance<'_>,
        context: &Context,
    ) -> Result<Vec<Page>, Failure> {
        let query = safe_line(query, MAX_QUERY_CHARS);
        self.gateway.call(&WebCall { web: self, query: &query, has_relevant, cacheable: true }, context).await
    }

    /// Makes one search, past the cache.
    pub async fn check(&self) -> Result<(), Failure> {
        let call = WebCall { web: self, query: HARMLESS_QUERY, has_relevant: &|_| true, cacheable: false };
        self.gateway.call(&call, &Context::default()).await.map(drop)
    }

    fn request(&self, http: &Client, query: &str) -> RequestBuilder {
        let request = self.provider.request(http, &self.base_url, query);
        match &self.key {
            Some(key) => request.bearer_auth(key.expose_secret()),
            None => request,
        }
    }
}

struct WebCall<'a> {
    web: &'a WebSearch,
    query: &'a str,
    has_relevant: Relevance<'a>,
    cacheable: bool,
}

impl Exchange for WebCall<'_> {
    type Answer = Vec<Page>;

    fn stage(&self) -> Stage {
        Stage::WebSearch
    }

    fn request(&self, http: &Client) -> RequestBuilder {
        self.web.request(http, self.query)
    }

    fn read(&self, reply: &Reply) -> Result<Vec<Page>, Fault> {
        let blocks = &self.web.blocks_in_a_row;
        match self.web.provider.read(reply, self.has_relevant) {
            Err(Fault::Refused { kind: FailureKind::Blocked, message, .. })
                if blocks.fetch_add(1, Ordering::Relaxed) >= MAX_BLOCKS =>
            {
                Err(Fault::refused(FailureKind::Outage, msg!("web-all-blocked", problem = message)))
            }
            result => result.inspect(|_| blocks.store(0, Ordering::Relaxed)),
        }
    }

    fn how_to_start_server(&self) -> Option<Message> {
        let is_own = self.web.provider == Provider::Searxng && is_loopback(&self.web.base_url);
        is_own.then(|| msg!("web-not-running"))
    }

    fn cache_key(&self) -> Option<String> {
        self.cacheable.then(|| format!("{}\n{}\n{}", self.web.provider, self.web.base_url, self.query))
    }

    fn describe(&self) -> Message {
        format!("{}: {}", self.web.provider, self.query).into()
    }

    fn describe_answer(&self, pages: &Vec<Page>) -> Message {
        msg!("web-pages", count = pages.len())
    }

    fn probe(&self, http: &Client) -> Option<RequestBuilder> {
        Some(self.web.request(http, HARMLESS_QUERY))
    }
}
