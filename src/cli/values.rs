//! Parsers for the values of flags.

use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

/// A word from an enum's fixed vocabulary, which `--help` and the completions list.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse::<T>())
}

pub fn at_least_one() -> RangedU64ValueParser<u64> {
    RangedU64ValueParser::new().range(1..)
}

pub fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.001..=1e9).contains(rate)).ok_or("write a number above 0, such as 3 or 0.5")
}

pub fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|amount| (0.0..=1e12).contains(amount)).ok_or("write a number such as 2 or 0.35")
}

pub fn time_span(text: &str) -> Result<Duration, &'static str> {
    let sensible = Duration::from_millis(1)..=Duration::from_hours(24);
    humantime::parse_duration(text)
        .ok()
        .filter(|span| sensible.contains(span))
        .ok_or("write a time such as 30s or 2m, up to 24h")
}

pub fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | r"\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "write one character, or `tab`"),
    }
}

pub fn http_url(text: &str) -> Result<String, &'static str> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(|_| text.trim().trim_end_matches('/').to_owned()).ok_or("write a URL that starts with http:// or https://")
}
