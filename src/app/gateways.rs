//! From settings to the services' clients, each behind its gateway.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use anyhow::{Context, bail};
use chrono::{DateTime, Utc};
use secrecy::SecretString;

use super::App;
use crate::domain::failure::Service;
use crate::jobs::Storage;
use crate::jobs::lookup::resolve::AgentMode;
use crate::matching::names::Aliases;
use crate::services::gateway::{
    Claims, Counters, Gateway, KeyCount, Limits, Network, NoCounters, Quota, RetryPolicy, lock,
};
use crate::services::llm::{Chat, ChatSettings, Endpoint, Prices};
use crate::services::web::{Provider, WebSearch};
use crate::sources::known::KnownPlaces;
use crate::sources::{Amap, AmapSettings, LocalPlaces, PlaceSource, local_source_name};
use crate::store::Location;

/// The names in `quota_usage`.
pub const AMAP_METER: &str = "amap_search";
pub const WEB_METER: &str = "web_search";

/// A file's time and size, by which a server notices a new edition.
type FileStamp = Option<(SystemTime, u64)>;

/// What is built once for all the clones of an app.
#[derive(Default)]
pub(super) struct SharedClients {
    network: OnceLock<Network>,
    pub aliases: OnceLock<Aliases>,
    local_places: Mutex<Option<(FileStamp, Arc<LocalPlaces>)>>,
    places: OnceLock<Clients>,
    all: OnceLock<Clients>,
}

/// The clients that the settings ask for.
#[derive(Clone)]
pub(super) struct Clients {
    pub source: Arc<dyn PlaceSource>,
    /// When a file of places was first read as it is now.
    pub source_changed_at: Option<DateTime<Utc>>,
    /// For `doctor`.
    pub amap: Option<Arc<Amap>>,
    pub known: Option<Arc<dyn KnownPlaces>>,
    pub chat: Option<Arc<Chat>>,
    pub web: Option<Arc<WebSearch>>,
    pub meters: Meters,
}

/// The gateways that count their calls against a monthly cap.
#[derive(Clone, Default)]
pub(super) struct Meters(Vec<Arc<Gateway>>);

impl Meters {
    pub fn capped(&self) -> Vec<Arc<Gateway>> {
        self.0.clone()
    }

    /// Hands back the calls that were reserved and not made.
    pub async fn settle(&self) -> anyhow::Result<()> {
        for gateway in &self.0 {
            gateway.settle().await?;
        }
        Ok(())
    }
}

struct WebSettings {
    provider: Provider,
    base_url: String,
    key: Option<SecretString>,
}

pub(super) fn once<T>(cell: &OnceLock<T>, build: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<&T> {
    if let Some(built) = cell.get() {
        return Ok(built);
    }
    let built = build()?;
    Ok(cell.get_or_init(|| built))
}

impl App {
    /// Finds every key and loads the local places, so that a bad setting is refused before the database is touched.
    pub(super) fn check_services(&self) -> anyhow::Result<()> {
        if self.clients.all.get().is_some() {
            return Ok(());
        }
        self.check_questions()?;
        let (chat, web) = (self.chat_settings()?, self.web_settings()?);
        if chat.is_some() || web.is_some() {
            self.http()?;
        }
        self.check_places()
    }

    pub(super) fn check_places(&self) -> anyhow::Result<()> {
        if self.clients.places.get().is_some() { Ok(()) } else { self.wiring(None).places().map(drop) }
    }

    /// The file of places as it is now, if the settings name one.
    pub(super) fn place_file(&self) -> anyhow::Result<Option<(&Path, Arc<LocalPlaces>)>> {
        let settings = &self.settings;
        let Some((path, name)) = settings.places.as_deref().zip(self.local_name()) else { return Ok(None) };
        let stamp = path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
        let mut loaded = lock(&self.clients.local_places);
        let places = match &*loaded {
            Some((then, places)) if *then == stamp => places.clone(),
            _ => Arc::new(LocalPlaces::load(path, &name, settings.places_datum, &settings.types)?),
        };
        *loaded = Some((stamp, places.clone()));
        Ok(Some((path, places)))
    }

    /// A source that cannot be set up, as for want of a key, is taken for a paid one.
    pub(super) fn is_source_paid(&self) -> bool {
        self.wiring(None).places().map_or(true, |clients| clients.source.is_paid())
    }

    /// Whether Amap's calls are failing just now, and being tried again.
    pub(crate) fn is_source_retrying(&self) -> bool {
        self.clients.places.get().and_then(|clients| clients.amap.as_ref()).is_some_and(|amap| amap.is_retrying())
    }

    /// The place source alone, which needs no other key. It is the one in [`clients`](Self::clients).
    pub(super) async fn place_clients(&self, storage: &Storage) -> anyhow::Result<Clients> {
        if let Some((source, changed_at)) = self.accepted_place_file(&storage.store, true).await? {
            return Ok(Clients { source, source_changed_at: Some(changed_at), ..self.wiring(None).places()? });
        }
        once(&self.clients.places, || self.wiring(Some(storage)).places()).cloned()
    }

    pub(super) async fn clients(&self, storage: &Storage) -> anyhow::Result<Clients> {
        let places = self.place_clients(storage).await?;
        let all = once(&self.clients.all, || self.wiring(Some(storage)).add_others(places.clone()))?;
        Ok(Clients { source: places.source, source_changed_at: places.source_changed_at, ..all.clone() })
    }

    /// Clients of their own, for a check or an estimate. They report the first fault instead of retrying.
    /// Without `storage` there is no cache, and calls count only under the key.
    pub(super) fn clients_for_checking(&self, storage: Option<&Storage>) -> anyhow::Result<Clients> {
        self.check_services()?;
        let mut wiring = self.wiring(storage);
        wiring.retry = RetryPolicy { attempts: 1, throttling_for: Duration::from_secs(3), ..wiring.retry };
        wiring.add_others(wiring.places()?)
    }

    fn wiring<'a>(&'a self, storage: Option<&'a Storage>) -> Wiring<'a> {
        Wiring {
            app: self,
            storage,
            retry: RetryPolicy { faults_for: self.settings.outage_after, ..RetryPolicy::default() },
        }
    }

    pub(super) fn http(&self) -> anyhow::Result<&Network> {
        let settings = &self.settings;
        let shortest_deadline = settings.amap_timeout.min(settings.llm_timeout).min(settings.search_timeout);
        once(&self.clients.network, || Network::new(|name| self.keys.get(name), shortest_deadline))
    }

    /// `amap` or `local:NAME`, which is part of each lookup's id.
    pub(super) fn source_name(&self) -> String {
        self.local_name().map_or_else(|| "amap".into(), |name| local_source_name(&name))
    }

    fn local_name(&self) -> Option<String> {
        let stem = self.settings.places.as_ref()?.file_stem().unwrap_or_default().to_string_lossy();
        Some(self.settings.places_name.clone().unwrap_or_else(|| stem.into_owned()))
    }

    fn amap_settings(&self) -> anyhow::Result<AmapSettings> {
        Ok(AmapSettings {
            base_url: base_url(&self.settings.amap_base_url),
            version: self.settings.amap_version,
            key: self.keys.secret("AMAP_API_KEY").with_context(|| msg!("wiring-no-source"))?,
            secret: self.keys.secret("AMAP_SECRET"),
            types: self.settings.types.clone(),
        })
    }

    /// The count of place searches that this user's databases share.
    pub(super) fn key_count(&self) -> Option<KeyCount> {
        let database = match self.location().ok()? {
            Location::Sqlite(path) => std::path::absolute(path).ok()?.display().to_string(),
            server => format!("{server} {:?}", self.settings.schema),
        };
        Some(KeyCount::new(&self.keys.data_folder()?, &self.keys.get("AMAP_API_KEY")?, &database))
    }

    pub(super) fn claims_elsewhere(&self) -> [Claims; 2] {
        self.key_count().map(|count| count.claims_elsewhere()).unwrap_or_default()
    }

    /// An empty name switches off the model of a settings file.
    pub(super) fn model_name(&self) -> Option<&str> {
        self.settings.model.as_deref().filter(|name| !name.is_empty())
    }

    fn chat_settings(&self) -> anyhow::Result<Option<ChatSettings>> {
        let settings = &self.settings;
        let Some(name) = self.model_name() else {
            if settings.agent == AgentMode::Always {
                bail!(msg!("wiring-agent-needs-model"));
            }
            return Ok(None);
        };
        if settings.agent == AgentMode::Never && !self.wants_research() {
            return Ok(None);
        }
        let mut endpoint = Endpoint::parse(name, settings.llm_base_url.as_deref().map(base_url).as_deref())?;
        endpoint.context_tokens = settings.llm_context.or(endpoint.context_tokens);
        let key = endpoint.key_variables.iter().find_map(|variable| self.keys.secret(variable));
        if key.is_none() && endpoint.needs_key {
            let variables = crate::messages::Message::join(endpoint.key_variables.iter(), msg!("separator-or"));
            bail!(msg!("wiring-model-needs-key", name, variables));
        }
        if settings.max_cost.is_some() && (settings.price_input.is_none() || settings.price_output.is_none()) {
            bail!(msg!("wiring-cost-needs-prices"));
        }
        Ok(Some(ChatSettings {
            endpoint,
            key,
            tool_mode: settings.tool_mode,
            extra: settings.llm_extra.clone(),
            prices: self.prices(),
            tokens_per_minute: settings.llm_tpm.map(|rate| (self.share_of(rate as f64) as u64).max(1)),
            max_tokens: settings.max_tokens,
            max_cost: settings.max_cost,
        }))
    }

    /// This shard's part of a rate.
    pub(super) fn share_of(&self, rate: f64) -> f64 {
        self.settings.shard.unwrap_or_default().part_of(rate)
    }

    pub(super) fn prices(&self) -> Prices {
        let settings = &self.settings;
        let (input, output) = (settings.price_input.unwrap_or_default(), settings.price_output.unwrap_or_default());
        Prices { input, cached_input: settings.price_cached_input, output }
    }

    pub(super) fn web_provider(&self) -> Provider {
        self.settings.search_provider.unwrap_or(Provider::Bocha)
    }

    pub(super) fn web_rate(&self) -> f64 {
        self.settings.search_qps.unwrap_or_else(|| self.web_provider().default_qps())
    }

    fn web_settings(&self) -> anyhow::Result<Option<WebSettings>> {
        let settings = &self.settings;
        let is_agent_tool =
            settings.search_provider.is_some() && self.model_name().is_some() && settings.agent != AgentMode::Never;
        if !self.wants_research() && !is_agent_tool {
            return Ok(None);
        }
        let provider = self.web_provider();
        let url = settings.search_base_url.as_deref().or(provider.default_base_url());
        let url = url.with_context(|| msg!("wiring-search-needs-url", provider = provider.to_string()))?;
        let key = provider.key_variable().map(|variable| {
            let missing = || msg!("wiring-search-needs-key", provider = provider.to_string(), variable);
            self.keys.secret(variable).with_context(missing)
        });
        Ok(Some(WebSettings { provider, base_url: base_url(url), key: key.transpose()? }))
    }
}

fn base_url(setting: &str) -> String {
    setting.trim().trim_end_matches('/').to_owned()
}

struct Wiring<'a> {
    app: &'a App,
    storage: Option<&'a Storage>,
    retry: RetryPolicy,
}

impl Wiring<'_> {
    fn gateway(&self, service: Service, url: &str, concurrency: Option<usize>) -> anyhow::Result<Arc<Gateway>> {
        let settings = &self.app.settings;
        let (rate, deadline) = match service {
            Service::AmapSearch | Service::AmapOther => (Some(settings.amap_qps), settings.amap_timeout),
            Service::Model => (settings.llm_rpm.map(|rpm| rpm / 60.0), settings.llm_timeout),
            Service::Web => (Some(self.app.web_rate()), settings.search_timeout),
        };
        let monthly_cap = match service {
            Service::AmapSearch => Some((AMAP_METER, settings.amap_monthly_calls, "--amap-monthly-calls")),
            Service::Web => Some((WEB_METER, settings.search_monthly_calls, "--search-monthly-calls")),
            Service::AmapOther | Service::Model => None,
        };
        let limits = Limits { calls_per_second: rate, concurrency, deadline, retry: self.retry };
        let mut gateway = Gateway::new(service, self.app.http()?.client(url)?, limits);
        let mut counters: Arc<dyn Counters> = Arc::new(NoCounters);
        if let Some(storage) = self.storage {
            let store = Arc::new(storage.store.clone());
            gateway = gateway.with_cache(storage.cache.clone(), url).with_schedule(store.clone());
            counters = store;
        }
        if let Some(((meter, cap, flag), rate)) = monthly_cap.zip(rate) {
            let key_count = self.app.key_count().filter(|_| service == Service::AmapSearch);
            gateway = gateway.with_quota(Quota::new(counters, meter, cap, flag, rate).sharing(key_count));
        }
        Ok(Arc::new(gateway))
    }

    fn places(&self) -> anyhow::Result<Clients> {
        let (app, settings) = (self.app, &self.app.settings);
        if let Some((_, source)) = app.place_file()? {
            return Ok(Clients {
                source,
                source_changed_at: None,
                amap: None,
                known: None,
                chat: None,
                web: None,
                meters: Meters::default(),
            });
        }
        let amap_settings = app.amap_settings()?;
        let gateway =
            |service| self.gateway(service, &amap_settings.base_url, settings.amap_concurrency.map(Into::into));
        let (search, other) = (gateway(Service::AmapSearch)?, gateway(Service::AmapOther)?);
        let meters = Meters(vec![search.clone()]);
        let known = self.storage.map(|storage| storage.known.clone() as Arc<dyn KnownPlaces>);
        let past = self.storage.map(|storage| Arc::new(storage.store.clone()) as _);
        let amap = Arc::new(Amap::new(amap_settings, search, other).with_known(known.clone()).with_past(past));
        Ok(Clients {
            source: amap.clone(),
            source_changed_at: None,
            amap: Some(amap),
            known,
            chat: None,
            web: None,
            meters,
        })
    }

    fn add_others(&self, mut clients: Clients) -> anyhow::Result<Clients> {
        let settings = &self.app.settings;
        if let Some(chat) = self.app.chat_settings()? {
            let concurrency = settings.llm_concurrency.map(Into::into).or(chat.endpoint.concurrency);
            let gateway = self.gateway(Service::Model, chat.endpoint.url().as_str(), concurrency)?;
            clients.chat = Some(Arc::new(Chat::new(chat, gateway)));
        }
        if let Some(WebSettings { provider, base_url, key }) = self.app.web_settings()? {
            let gateway = self.gateway(Service::Web, &base_url, settings.search_concurrency.map(Into::into))?;
            clients.meters.0.push(gateway.clone());
            clients.web = Some(Arc::new(WebSearch::new(provider, base_url, key, gateway)));
        }
        Ok(clients)
    }
}
