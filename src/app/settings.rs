//! Every setting, once. The flags, the variables and the keys of `enrich.toml` are all derived from this table.

mod load;
mod value;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value as Json};

pub use self::load::{Flag, without_passwords};
pub use self::value::Form;
use self::value::{Value, amount, at_least_one, concurrency, http_url, not_blank, probability, rate, time_span};
use super::Error;
pub use crate::domain::coordinates::Datum;
pub use crate::domain::period::Period;
pub use crate::domain::shard::Shard;
use crate::engine::Exit;
pub use crate::jobs::lookup::agent::PromptOverrides;
pub use crate::jobs::lookup::resolve::AgentMode;
pub use crate::jobs::research::researcher::{Language, Question, QuestionKind};
use crate::messages::{Locale, Message};
pub use crate::services::llm::ToolMode;
pub use crate::services::notify::Format as NotifyFormat;
pub use crate::services::web::Provider as SearchProvider;
pub use crate::sources::AmapVersion;
use crate::sources::{AMAP_BASE_URL, FOOD_TYPES};

/// How one setting is written.
pub struct Definition {
    pub key: &'static str,
    /// The heading that `--help` lists it under.
    pub group: &'static str,
    pub value_name: &'static str,
    pub default: Option<&'static str>,
    pub form: Form,
    pub choices: &'static [&'static str],
    set: fn(&mut Settings, &[OsString]) -> Result<(), Message>,
    check: fn(&Settings) -> Result<(), Message>,
}

impl Definition {
    /// Without its dashes.
    pub fn flag(&self) -> String {
        self.key.replace('_', "-")
    }
}

/// Each line is `key: Type "VALUE_NAME"`, then `= "default"` and `, check` where there is one.
macro_rules! settings {
    ($($group:ident { $($key:ident: $kind:ty, $value_name:literal $(= ($default:expr))? $(, $check:ident)?;)* })*) => {
        /// What the flags of `enrich --help` set, under the same names. The default is that of the command.
        ///
        /// It deserialises from the keys of `enrich.toml`, whose example file describes each.
        #[derive(Clone)]
        #[non_exhaustive]
        pub struct Settings {
            $($(
                #[doc = concat!("`", stringify!($key), "` in `enrich.toml`.")]
                pub $key: $kind,
            )*)*
            /// Texts that replace the built-in prompts.
            pub prompts: PromptOverrides,
            /// More fields for each request to the model.
            pub llm_extra: Map<String, Json>,
            /// The settings file that was read, if one was.
            pub(crate) file: Option<PathBuf>,
        }

        impl Default for Settings {
            fn default() -> Self {
                Self {
                    $($($key: Value::read(&[$($default.into())?]).expect("a built-in default is valid"),)*)*
                    prompts: PromptOverrides::default(),
                    llm_extra: Map::new(),
                    file: None,
                }
            }
        }

        pub const DEFINITIONS: &[Definition] = &[$($(Definition {
            key: stringify!($key),
            group: stringify!($group),
            value_name: $value_name,
            default: [$($default)?].first().copied(),
            form: <$kind>::FORM,
            choices: <$kind>::CHOICES,
            set: |settings, texts| Value::read(texts).map(|value| settings.$key = value),
            check: |_settings| {
                $(_settings.$key.items().iter().try_for_each(|item| $check(item))?;)?
                Ok(())
            },
        },)*)*];
    };
}

settings! {
    list {
        input: Option<PathBuf>, "FILE";
        input_table: Option<String>, "TABLE", not_blank;
        input_query: Option<String>, "SQL", not_blank;
        input_db: Option<String>, "DATABASE";
        name: Option<String>, "NAME", not_blank;
        city: Option<String>, "CITY";
        list_brand: Option<String>, "NAME", not_blank;
        sheet: Option<String>, "NAME";
        encoding: Option<String>, "NAME";
        delimiter: Option<char>, "CHAR";
        no_header: bool, "";
        input_datum: Option<Datum>, "DATUM";
    }
    columns {
        keyword_column: Option<String>, "COLUMN";
        branch_column: Option<String>, "COLUMN";
        city_column: Option<String>, "COLUMN";
        district_column: Option<String>, "COLUMN";
        address_column: Option<String>, "COLUMN";
        near_column: Option<String>, "COLUMN";
        phone_column: Option<String>, "COLUMN";
        lng_column: Option<String>, "COLUMN";
        lat_column: Option<String>, "COLUMN";
        notes_column: Option<String>, "COLUMN";
        id_column: Option<String>, "COLUMN";
        priority_column: Option<String>, "COLUMN";
    }
    census {
        brand: Vec<String>, "NAME", not_blank;
        around: Option<String>, "LIST", not_blank;
        radius: Option<u32>, "METRES", at_least_one;
    }
    places {
        places: Option<PathBuf>, "FILE";
        places_name: Option<String>, "NAME", not_blank;
        places_datum: Option<Datum>, "DATUM";
        types: String, "CODES" = (FOOD_TYPES);
        amap_base_url: String, "URL" = (AMAP_BASE_URL), http_url;
        amap_version: AmapVersion, "VERSION" = ("v5");
        amap_qps: f64, "RATE" = ("3"), rate;
        amap_monthly_calls: u64, "N" = ("5000");
        amap_timeout: Duration, "TIME" = ("15s"), time_span;
        amap_concurrency: Option<u16>, "N", concurrency;
    }
    matching {
        on_ambiguous: Option<OnAmbiguous>, "WHAT";
        min_confidence: f64, "P" = ("0"), probability;
        aliases: Option<PathBuf>, "FILE";
        known_places: KnownPlaces, "WHAT" = ("use");
    }
    model {
        model: Option<String>, "MODEL";
        llm_base_url: Option<String>, "URL", http_url;
        agent: AgentMode, "WHEN" = ("auto");
        prefer: Option<String>, "TEXT";
        tool_mode: ToolMode, "MODE" = ("auto");
        llm_rpm: Option<f64>, "RATE", rate;
        llm_tpm: Option<u64>, "N", at_least_one;
        llm_timeout: Duration, "TIME" = ("2m"), time_span;
        llm_concurrency: Option<u16>, "N", concurrency;
        llm_context: Option<u64>, "N", at_least_one;
        max_tokens: Option<u64>, "N";
        max_cost: Option<f64>, "AMOUNT", amount;
        price_input: Option<f64>, "AMOUNT", amount;
        price_cached_input: Option<f64>, "AMOUNT", amount;
        price_output: Option<f64>, "AMOUNT", amount;
        agent_max_calls: u32, "N" = ("8"), at_least_one;
        agent_max_tool_calls: u32, "N" = ("12");
        agent_max_tokens: u64, "N" = ("30000"), at_least_one;
    }
    research {
        reviews: bool, "";
        ask: Vec<Question>, "NAME[:TYPE]=QUESTION";
        language: Language, "LANGUAGE" = ("zh");
        search_provider: Option<SearchProvider>, "NAME";
        search_base_url: Option<String>, "URL", http_url;
        search_qps: Option<f64>, "RATE", rate;
        search_monthly_calls: u64, "N" = ("0");
        search_timeout: Duration, "TIME" = ("30s"), time_span;
        search_concurrency: Option<u16>, "N", concurrency;
        reviews_refresh_after: Period, "PERIOD" = ("90d");
    }
    run {
        refresh_after: Period, "PERIOD" = ("30d");
        cache_for: Period, "PERIOD" = ("30d");
        redo: bool, "";
        retry_failed: bool, "";
        limit: Option<u64>, "N";
        dry_run: bool, "";
        shard: Option<Shard>, "I/N";
        concurrency: Option<u16>, "N", concurrency;
        outage_after: Duration, "TIME" = ("45s"), time_span;
    }
    notify {
        notify_format: Option<NotifyFormat>, "FORMAT";
        notify_on: NotifyOn, "WHEN" = ("news");
    }
    page {
        listen: String, "ADDRESS" = ("127.0.0.1:8737"), not_blank;
        map_tiles: Vec<String>, "URL", http_url;
        map_datum: Datum, "DATUM" = ("wgs84");
        map_credit: Option<String>, "TEXT";
    }
    results {
        translate: bool, "";
        since: Period, "PERIOD" = ("30d");
    }
    decisions {
        by: Option<String>, "NAME", not_blank;
    }
    general {
        db: String, "DATABASE" = ("enrich.db");
        schema: Option<String>, "NAME", not_blank;
        locale: Option<Locale>, "LANGUAGE";
        json: bool, "";
        quiet: bool, "";
        log_format: LogFormat, "FORMAT" = ("text");
    }
}

impl Settings {
    /// The language of text for people: the one that is set, else the system's.
    #[must_use]
    pub fn locale(&self) -> Locale {
        self.locale.unwrap_or_else(Locale::of_system)
    }

    /// Fields that a caller has set directly have passed no parser.
    pub(super) fn check(&self) -> Result<(), Error> {
        DEFINITIONS.iter().try_for_each(|Definition { key, check, .. }| {
            check(self).map_err(|advice| Error::new(msg!("setting-invalid", place = key, advice), Exit::NeedsPerson))
        })
    }
}

/// What becomes of a row whose evidence singles out no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum OnAmbiguous {
    /// It stays `ambiguous`, for a person to settle.
    Hold,
    /// It takes the top candidate, marked as a guess.
    Best,
}

/// Whether places that earlier replies held may settle a lookup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum KnownPlaces {
    /// They are tried before a search.
    Use,
    /// Every row is searched for.
    Ignore,
}

/// When a notification is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum NotifyOn {
    /// After a run that has something to tell.
    News,
    /// After every run.
    Always,
}

/// The form of the command's log lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum LogFormat {
    /// For people, in the locale.
    Text,
    /// One object a line, always in English.
    Json,
}
