//! From settings to services. Everything is checked before the database is touched.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use secrecy::SecretString;
use sha2::{Digest, Sha256};

use super::config::Config;
use super::settings::{OnAmbiguous, Settings};
use crate::agent::{Agent, AgentSettings, Caps};
use crate::domain::failure::Service;
use crate::gateway::{Gateway, Limits, Patience, Quota, http_client};
use crate::llm::{Chat, ChatSettings, Endpoint, Prices};
use crate::matching::RULES_VERSION;
use crate::pipeline::{ListSource, Meters, Options, Services, Storage};
use crate::places::{Amap, AmapSettings, LocalPlaces, PlaceSource, local_source_name};
use crate::research::Reviewer;
use crate::resolve::{AgentMode, Resolver};
use crate::tables::{ColumnChoices, ListOptions, TableOptions};
use crate::web::{Provider, WebSearch};

/// The names in `quota_usage`.
pub const AMAP_METER: &str = "amap_search";
pub const WEB_METER: &str = "web_search";

/// The services that the settings ask for, with their keys found and local places loaded.
pub struct Plan<'a> {
    config: &'a Config,
    http: Option<reqwest::Client>,
    source: Source,
    chat: Option<ChatSettings>,
    web: Option<WebPlan>,
    patience: Patience,
}

enum Source {
    Amap(AmapSettings),
    Local(Box<LocalPlaces>),
}

struct WebPlan {
    provider: Provider,
    base_url: String,
    key: Option<SecretString>,
}

/// The services, and the clients among them that `doctor` checks.
pub struct Wired {
    pub services: Services,
    pub amap: Option<Arc<Amap>>,
    pub web: Option<Arc<WebSearch>>,
}

impl<'a> Plan<'a> {
    pub fn new(config: &'a Config) -> anyhow::Result<Self> {
        Self::with(config, chat_settings(config)?, web_plan(config)?)
    }

    /// For a command that needs the place source alone, and so no other key.
    pub fn places_only(config: &'a Config) -> anyhow::Result<Self> {
        Self::with(config, None, None)
    }

    fn with(config: &'a Config, chat: Option<ChatSettings>, web: Option<WebPlan>) -> anyhow::Result<Self> {
        let source = source(config)?;
        // Building a client reads the system's certificates, which a job on local places alone can do without.
        let is_online = chat.is_some() || web.is_some() || matches!(source, Source::Amap(_));
        let http = is_online.then(http_client).transpose().context("cannot set up HTTPS; install ca-certificates")?;
        let patience = Patience { faults_for: config.settings.work.outage_after, ..Patience::default() };
        Ok(Self { config, http, source, chat, web, patience })
    }

    /// For a check, which reports the first fault instead of waiting for it to pass.
    pub fn impatient(mut self) -> Self {
        self.patience = Patience { attempts: 1, throttling_for: Duration::from_secs(3), ..self.patience };
        self
    }

    /// Without `storage` there is no cache, and no count of calls.
    pub fn wire(self, storage: Option<&Storage>) -> Wired {
        let Self { config, http, source, chat, web, patience } = self;
        let Settings { places, model, reviews, work, .. } = &config.settings;
        let share = |rate: f64| work.shard.unwrap_or_default().part_of(rate);
        let gateway =
            |service, rate: Option<f64>, deadline: Duration, cap: Option<(&'static str, u64, &'static str)>| {
                let limits = Limits { calls_per_second: rate.map(share), deadline, patience };
                let mut gateway = Gateway::new(service, http.clone().unwrap_or_default(), limits);
                if let Some(Storage { store, cache }) = storage {
                    gateway = gateway.with_cache(cache.clone());
                    if let Some(((meter, cap, flag), rate)) = cap.zip(rate) {
                        gateway =
                            gateway.with_quota(Quota::new(Arc::new(store.clone()), meter, cap, flag, share(rate)));
                    }
                }
                Arc::new(gateway)
            };

        let mut meters = Meters::default();
        let (source, amap): (Arc<dyn PlaceSource>, _) = match source {
            Source::Local(local) => (Arc::new(*local), None),
            Source::Amap(settings) => {
                let cap = (AMAP_METER, places.amap_monthly_calls, "--amap-monthly-calls");
                let search = gateway(Service::AmapSearch, Some(places.amap_qps), places.amap_timeout, Some(cap));
                let other = gateway(Service::AmapOther, Some(places.amap_qps), places.amap_timeout, None);
                let amap = Arc::new(Amap::new(settings, search.clone(), other.clone()));
                (meters.amap_search, meters.amap_other) = (Some(search), Some(other));
                (amap.clone(), Some(amap))
            }
        };
        let chat = chat.map(|settings| {
            let gateway = gateway(Service::Model, model.llm_rpm.map(|rpm| rpm / 60.0), model.llm_timeout, None);
            Arc::new(Chat::new(settings, meters.model.insert(gateway).clone()))
        });
        let web = web.map(|WebPlan { provider, base_url, key }| {
            let cap = (WEB_METER, reviews.search_monthly_calls, "--search-monthly-calls");
            let gateway = gateway(Service::Web, Some(web_rate(config)), reviews.search_timeout, Some(cap));
            Arc::new(WebSearch::new(provider, base_url, key, meters.web.insert(gateway).clone()))
        });
        meters.chat.clone_from(&chat);

        let agent_mode = if chat.is_some() { model.agent } else { AgentMode::Never };
        let agent = chat.clone().filter(|_| agent_mode != AgentMode::Never).map(|chat| {
            let web_tool = web.clone().filter(|_| reviews.search_provider.is_some());
            Agent::new(chat, source.clone(), web_tool, agent_settings(config))
        });
        let reviewer = web.clone().filter(|_| reviews.reviews);
        let reviewer =
            reviewer.map(|web| Reviewer::new(web, chat, reviews.language, config.prompts.summariser.clone()));
        let agent_choices = agent.as_ref().map(|_| (agent_mode, &model.model, &model.prefer));
        let judging = format!("{RULES_VERSION} {} {agent_choices:?}", source.revision());
        let judged_with = hex::encode(&Sha256::digest(judging)[..8]);
        let resolver = Resolver::new(source.clone(), agent, agent_mode);
        Wired { services: Services { source, resolver, agent_mode, reviewer, judged_with, meters }, amap, web }
    }
}

pub fn local_name(config: &Config) -> Option<String> {
    let places = &config.settings.places;
    let stem = places.places.as_ref()?.file_stem().unwrap_or_default().to_string_lossy();
    Some(places.places_name.clone().unwrap_or_else(|| stem.into_owned()))
}

fn source(config: &Config) -> anyhow::Result<Source> {
    let places = &config.settings.places;
    if let Some((path, name)) = places.places.as_ref().zip(local_name(config)) {
        return Ok(Source::Local(Box::new(LocalPlaces::load(path, &name, places.places_datum, &places.types)?)));
    }
    amap_settings(config).map(Source::Amap).context(
        "there is nowhere to look places up. Set AMAP_API_KEY to an Amap \"Web服务\" key (in the environment or in .env), \
         or give a file of places with --places FILE",
    )
}

/// `None` without a key.
pub fn amap_settings(config: &Config) -> Option<AmapSettings> {
    let places = &config.settings.places;
    Some(AmapSettings {
        base_url: places.amap_base_url.clone(),
        version: places.amap_version,
        key: config.environment.secret("AMAP_API_KEY")?,
        secret: config.environment.secret("AMAP_SECRET"),
        types: places.types.clone(),
    })
}

fn chat_settings(config: &Config) -> anyhow::Result<Option<ChatSettings>> {
    let Settings { model, reviews, work, .. } = &config.settings;
    let Some(name) = model.model.as_deref().filter(|name| !name.is_empty()) else {
        if model.agent == AgentMode::Always {
            bail!("--agent always needs a model. Name one with --model, such as deepseek:deepseek-flash");
        }
        return Ok(None);
    };
    if model.agent == AgentMode::Never && !reviews.reviews {
        return Ok(None);
    }
    let endpoint = Endpoint::parse(name, model.llm_base_url.as_deref())?;
    let key = endpoint.key_variables.iter().find_map(|variable| config.environment.secret(variable));
    if key.is_none() && endpoint.needs_key {
        bail!("--model {name} needs a key. Set {} in the environment or in .env", endpoint.key_variables.join(" or "));
    }
    if model.max_cost.is_some() && (model.price_input.is_none() || model.price_output.is_none()) {
        bail!(
            "--max-cost needs the model's prices. Set price_input and price_output (per million tokens) in enrich.toml"
        );
    }
    let share = |rate: u64| (work.shard.unwrap_or_default().part_of(rate as f64) as u64).max(1);
    Ok(Some(ChatSettings {
        endpoint,
        key,
        tool_mode: model.tool_mode,
        extra: config.llm_extra.clone(),
        prices: prices(config),
        tokens_per_minute: model.llm_tpm.map(share),
        max_tokens: model.max_tokens,
        max_cost: model.max_cost,
    }))
}

pub fn prices(config: &Config) -> Prices {
    let model = &config.settings.model;
    let (input, output) = (model.price_input.unwrap_or_default(), model.price_output.unwrap_or_default());
    Prices { input, cached_input: model.price_cached_input, output }
}

fn agent_settings(config: &Config) -> AgentSettings {
    let model = &config.settings.model;
    let caps = Caps {
        model_calls: model.agent_max_calls,
        tool_calls: model.agent_max_tool_calls,
        tokens: model.agent_max_tokens,
    };
    AgentSettings { prefer: model.prefer.clone(), caps, prompts: config.prompts.clone() }
}

fn web_provider(config: &Config) -> Provider {
    config.settings.reviews.search_provider.unwrap_or(Provider::Bocha)
}

pub fn web_rate(config: &Config) -> f64 {
    config.settings.reviews.search_qps.unwrap_or_else(|| web_provider(config).default_qps())
}

fn web_plan(config: &Config) -> anyhow::Result<Option<WebPlan>> {
    let Settings { reviews, model, .. } = &config.settings;
    let is_agent_tool = reviews.search_provider.is_some() && model.model.is_some() && model.agent != AgentMode::Never;
    if !reviews.reviews && !is_agent_tool {
        return Ok(None);
    }
    let provider = web_provider(config);
    let base_url = reviews.search_base_url.as_deref().or(provider.default_base_url());
    let base_url = base_url.with_context(|| format!("{provider} needs its address: set --search-base-url"))?.to_owned();
    let key = provider.key_variable().map(|variable| {
        let missing =
            || format!("web search with {provider} needs a key. Set {variable}, or choose another --search-provider");
        config.environment.secret(variable).with_context(missing)
    });
    Ok(Some(WebPlan { provider, base_url, key: key.transpose()? }))
}

pub fn list_source(config: &Config) -> anyhow::Result<ListSource> {
    let Settings { list, columns, .. } = &config.settings;
    let path = list
        .input
        .clone()
        .context("there is no list to work on. Give one with --input FILE, or see `enrich --help`")?;
    let table = TableOptions {
        encoding: list.encoding.clone(),
        delimiter: list.delimiter,
        sheet: list.sheet.clone(),
        no_header: list.no_header,
    };
    let columns = ColumnChoices {
        keyword: columns.keyword_column.clone(),
        city: columns.city_column.clone(),
        address: columns.address_column.clone(),
        near: columns.near_column.clone(),
        phone: columns.phone_column.clone(),
        lng: columns.lng_column.clone(),
        lat: columns.lat_column.clone(),
        notes: columns.notes_column.clone(),
        ..ColumnChoices::default()
    };
    let options = ListOptions { table, columns, datum: list.input_datum, city: list.city.clone() };
    let place_source = local_name(config).map_or_else(|| "amap".into(), |name| local_source_name(&name));
    Ok(ListSource { path, name: list.name.clone(), options, place_source })
}

pub fn run_options(config: &Config, default_on_ambiguous: OnAmbiguous) -> Options {
    let Settings { places, reviews, work, .. } = &config.settings;
    // A local file sets no pace, so only the model or the disk does.
    let rate = if places.places.is_some() { 8.0 } else { work.shard.unwrap_or_default().part_of(places.amap_qps) };
    Options {
        shard: work.shard,
        concurrency: work.concurrency.map_or_else(|| (rate * 2.0).clamp(4.0, 64.0) as usize, usize::from),
        limit: work.limit,
        guessing: work.on_ambiguous.unwrap_or(default_on_ambiguous) == OnAmbiguous::Best,
        redo: work.redo,
        retry_failed: work.retry_failed,
        refresh_after: work.refresh_after,
        refresh_spares_quota: true,
        reviews_refresh_after: reviews.reviews_refresh_after,
        cache_for: work.cache_for,
    }
}
