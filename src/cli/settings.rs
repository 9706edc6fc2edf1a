//! Every setting, as a flag. The variables and the keys of `enrich.toml` are derived from these.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum, ValueHint};

use super::values::{amount, at_least_one, delimiter, http_url, one_of, rate, time_span};
use crate::agent::Caps;
use crate::domain::coordinates::Datum;
use crate::domain::period::Period;
use crate::domain::shard::Shard;
use crate::llm::ToolMode;
use crate::places::{AMAP_BASE_URL, AmapVersion, FOOD_TYPES};
use crate::research::Language;
use crate::resolve::AgentMode;
use crate::web::Provider;

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    pub list: ListSettings,
    #[command(flatten)]
    pub columns: ColumnSettings,
    #[command(flatten)]
    pub places: PlaceSettings,
    #[command(flatten)]
    pub model: ModelSettings,
    #[command(flatten)]
    pub reviews: ReviewSettings,
    #[command(flatten)]
    pub work: WorkSettings,
    #[command(flatten)]
    pub output: OutputSettings,
}

#[derive(Args)]
#[command(next_help_heading = "The list")]
pub struct ListSettings {
    /// The list of keywords: CSV, plain text or a workbook. `-` is stdin, and needs --name
    #[arg(long, global = true, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// What the list is called in the database [default: its absolute path, and the sheet]
    #[arg(long, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    /// The city of rows that have no city cell
    #[arg(long, global = true, value_name = "CITY")]
    pub city: Option<String>,
    /// The sheet to read from a workbook
    #[arg(long, global = true, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The text encoding, such as big5 [default: detected]
    #[arg(long, global = true, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The separator: one character, or `tab` [default: detected]
    #[arg(long, global = true, value_name = "CHAR", value_parser = delimiter)]
    pub delimiter: Option<char>,
    /// The first row is data
    #[arg(long, global = true)]
    pub no_header: bool,
    /// The coordinate system of the list
    #[arg(long, global = true, value_name = "DATUM", default_value = "gcj02", value_parser = one_of::<Datum>())]
    pub input_datum: Datum,
}

#[derive(Args)]
#[command(next_help_heading = "Columns, by header or by number from 1 [default: recognised from the header]")]
#[expect(clippy::struct_field_names, reason = "the fields name the flags")]
pub struct ColumnSettings {
    /// The restaurant's name or description
    #[arg(long, global = true, value_name = "COLUMN")]
    pub keyword_column: Option<String>,
    /// Its city
    #[arg(long, global = true, value_name = "COLUMN")]
    pub city_column: Option<String>,
    /// Its address
    #[arg(long, global = true, value_name = "COLUMN")]
    pub address_column: Option<String>,
    /// A landmark that it is near
    #[arg(long, global = true, value_name = "COLUMN")]
    pub near_column: Option<String>,
    /// Its phone numbers
    #[arg(long, global = true, value_name = "COLUMN")]
    pub phone_column: Option<String>,
    /// Its longitude
    #[arg(long, global = true, value_name = "COLUMN")]
    pub lng_column: Option<String>,
    /// Its latitude
    #[arg(long, global = true, value_name = "COLUMN")]
    pub lat_column: Option<String>,
    /// Notes for the model
    #[arg(long, global = true, value_name = "COLUMN")]
    pub notes_column: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Places (Amap's key is AMAP_API_KEY; a signature's secret is AMAP_SECRET)")]
pub struct PlaceSettings {
    /// Search this CSV or GeoJSON file instead of Amap
    #[arg(long, global = true, value_name = "FILE")]
    pub places: Option<PathBuf>,
    /// What that file is called in place ids [default: its stem]
    #[arg(long, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub places_name: Option<String>,
    /// Its coordinate system [default: gcj02; wgs84 for GeoJSON and OpenStreetMap]
    #[arg(long, global = true, value_name = "DATUM", value_parser = one_of::<Datum>())]
    pub places_datum: Option<Datum>,
    /// Amap type codes to search, joined by `|`; empty for any type
    #[arg(long, global = true, value_name = "CODES", default_value = FOOD_TYPES)]
    pub types: String,
    /// Where Amap is
    #[arg(long, global = true, value_name = "URL", default_value = AMAP_BASE_URL, value_parser = http_url)]
    pub amap_base_url: String,
    /// The version of Amap's place search
    #[arg(long, global = true, value_name = "VERSION", default_value = "v5", value_parser = one_of::<AmapVersion>())]
    pub amap_version: AmapVersion,
    /// Calls a second, for searches and again for everything else
    #[arg(long, global = true, value_name = "RATE", default_value = "3", value_parser = rate)]
    pub amap_qps: f64,
    /// Searches a month, over all runs on this database; 0 is no cap
    #[arg(long, global = true, value_name = "N", default_value = "5000")]
    pub amap_monthly_calls: u64,
    /// The deadline of one call
    #[arg(long, global = true, value_name = "TIME", default_value = "15s", value_parser = time_span)]
    pub amap_timeout: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Model (its key is the preset's own variable, else LLM_API_KEY)")]
pub struct ModelSettings {
    /// PRESET:NAME, such as deepseek:deepseek-flash, or any name with --llm-base-url
    #[arg(long, global = true, value_name = "MODEL")]
    pub model: Option<String>,
    /// Where its Chat Completions endpoint is [default: the preset's]
    #[arg(long, global = true, value_name = "URL", value_parser = http_url)]
    pub llm_base_url: Option<String>,
    /// When the model is asked; `auto` is only when the rules cannot settle a row
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", value_parser = one_of::<AgentMode>())]
    pub agent: AgentMode,
    /// What you prefer among branches, in your own words
    #[arg(long, global = true, value_name = "TEXT")]
    pub prefer: Option<String>,
    /// How tools are offered; `auto` turns to `prompt` if the provider refuses them
    #[arg(long, global = true, value_name = "MODE", default_value = "auto", value_parser = one_of::<ToolMode>())]
    pub tool_mode: ToolMode,
    /// Requests a minute [default: unpaced]
    #[arg(long, global = true, value_name = "RATE", value_parser = rate)]
    pub llm_rpm: Option<f64>,
    /// Tokens a minute [default: unpaced]
    #[arg(long, global = true, value_name = "N", value_parser = at_least_one())]
    pub llm_tpm: Option<u64>,
    /// The deadline of one call
    #[arg(long, global = true, value_name = "TIME", default_value = "2m", value_parser = time_span)]
    pub llm_timeout: Duration,
    /// The most tokens that one run may use
    #[arg(long, global = true, value_name = "N")]
    pub max_tokens: Option<u64>,
    /// The most that one run may spend on the model; needs the prices
    #[arg(long, global = true, value_name = "AMOUNT", value_parser = amount)]
    pub max_cost: Option<f64>,
    /// The price of a million input tokens
    #[arg(long, global = true, value_name = "AMOUNT", value_parser = amount)]
    pub price_input: Option<f64>,
    /// The price of a million cached input tokens [default: as for input]
    #[arg(long, global = true, value_name = "AMOUNT", value_parser = amount)]
    pub price_cached_input: Option<f64>,
    /// The price of a million output tokens
    #[arg(long, global = true, value_name = "AMOUNT", value_parser = amount)]
    pub price_output: Option<f64>,
    /// Model calls for one keyword, the formatter's included
    #[arg(long, global = true, value_name = "N", default_value_t = Caps::DEFAULT.model_calls, value_parser = clap::value_parser!(u32).range(1..))]
    pub agent_max_calls: u32,
    /// Tool calls for one keyword
    #[arg(long, global = true, value_name = "N", default_value_t = Caps::DEFAULT.tool_calls)]
    pub agent_max_tool_calls: u32,
    /// Tokens for one keyword
    #[arg(long, global = true, value_name = "N", default_value_t = Caps::DEFAULT.tokens, value_parser = at_least_one())]
    pub agent_max_tokens: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Reviews (keys are BOCHA_API_KEY and TAVILY_API_KEY)")]
pub struct ReviewSettings {
    /// Add what the web says about each matched restaurant
    #[arg(long, global = true)]
    pub reviews: bool,
    /// The language of summaries
    #[arg(long, global = true, value_name = "LANGUAGE", default_value = "zh", value_parser = one_of::<Language>())]
    pub language: Language,
    /// The web search service; naming one also lets the agent use it [default: bocha]
    #[arg(long, global = true, value_name = "NAME", value_parser = one_of::<Provider>())]
    pub search_provider: Option<Provider>,
    /// Where it is [default: the provider's]
    #[arg(long, global = true, value_name = "URL", value_parser = http_url)]
    pub search_base_url: Option<String>,
    /// Web searches a second [default: the provider's]
    #[arg(long, global = true, value_name = "RATE", value_parser = rate)]
    pub search_qps: Option<f64>,
    /// Web searches a month, over all runs on this database; 0 is no cap
    #[arg(long, global = true, value_name = "N", default_value = "0")]
    pub search_monthly_calls: u64,
    /// The deadline of one call
    #[arg(long, global = true, value_name = "TIME", default_value = "30s", value_parser = time_span)]
    pub search_timeout: Duration,
    /// Search for reviews again after this long
    #[arg(long, global = true, value_name = "PERIOD", default_value = "90d")]
    pub reviews_refresh_after: Period,
}

#[derive(Args)]
#[command(next_help_heading = "The run")]
pub struct WorkSettings {
    /// A SQLite path, or a postgres:// URL
    #[arg(long, global = true, value_name = "DATABASE", default_value = "enrich.db", value_hint = ValueHint::FilePath)]
    pub db: String,
    /// `best` takes the top candidate anyway, marked as a guess [default: hold; best for lookup]
    #[arg(long, global = true, value_name = "WHAT")]
    pub on_ambiguous: Option<OnAmbiguous>,
    /// Read facts again after this long; also 0s and never
    #[arg(long, global = true, value_name = "PERIOD", default_value = "30d")]
    pub refresh_after: Period,
    /// Keep replies and traces this long; also 0s and never
    #[arg(long, global = true, value_name = "PERIOD", default_value = "30d")]
    pub cache_for: Period,
    /// Judge every lookup again, through the cache
    #[arg(long, global = true)]
    pub redo: bool,
    /// Also try permanent failures again
    #[arg(long, global = true)]
    pub retry_failed: bool,
    /// Do at most N lookups
    #[arg(long, global = true, value_name = "N")]
    pub limit: Option<u64>,
    /// Only estimate: no paid call, nothing stored
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// Take the lookups whose key is I modulo N, and 1/N of each rate
    #[arg(long, global = true, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Lookups in flight [default: two seconds of searches, from 4 to 64]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub concurrency: Option<u16>,
    /// Stop after this long with nothing but faults from a service
    #[arg(long, global = true, value_name = "TIME", default_value = "45s", value_parser = time_span)]
    pub outage_after: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Settings and output")]
pub struct OutputSettings {
    /// Read this instead of enrich.toml; .env and relative paths are found beside it
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Print only warnings and errors
    #[arg(long, global = true, short)]
    pub quiet: bool,
    /// The form of log lines; RUST_LOG sets their level
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OnAmbiguous {
    Hold,
    Best,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}
