//! How each type of setting is read from text, and the ranges that values must keep.

use std::borrow::Borrow;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use strum::VariantNames;

use super::{
    AgentMode, AmapVersion, Datum, KnownPlaces, Language, LogFormat, NotifyFormat, NotifyOn, OnAmbiguous, Period,
    Question, SearchProvider, Shard, ToolMode,
};
use crate::messages::{Locale, Message};

type Result<T> = std::result::Result<T, Message>;

/// How many values a setting takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Switch,
    One,
    Path,
    List,
}

/// One value. The error is advice on how to write it.
pub trait Item: Sized {
    const ITEM_FORM: Form = Form::One;
    const WORDS: &'static [&'static str] = &[];

    fn parse(text: &OsStr) -> Result<Self>;
}

/// A setting's type: an item, an optional one or a list.
pub trait Value: Sized {
    type Item;
    const FORM: Form;
    const CHOICES: &'static [&'static str];

    /// From each time that it was given, of which only a list keeps more than the last.
    fn read(texts: &[OsString]) -> Result<Self>;

    fn items(&self) -> &[Self::Item];
}

impl<T: Item> Value for T {
    type Item = T;
    const FORM: Form = T::ITEM_FORM;
    const CHOICES: &'static [&'static str] = T::WORDS;

    fn read(texts: &[OsString]) -> Result<Self> {
        // Only a switch has no default.
        T::parse(texts.last().map_or("false".as_ref(), OsString::as_os_str))
    }

    fn items(&self) -> &[T] {
        std::slice::from_ref(self)
    }
}

impl<T: Item> Value for Option<T> {
    type Item = T;
    const FORM: Form = T::ITEM_FORM;
    const CHOICES: &'static [&'static str] = T::WORDS;

    fn read(texts: &[OsString]) -> Result<Self> {
        texts.last().map(|text| T::parse(text)).transpose()
    }

    fn items(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T: Item> Value for Vec<T> {
    type Item = T;
    const FORM: Form = Form::List;
    const CHOICES: &'static [&'static str] = T::WORDS;

    fn read(texts: &[OsString]) -> Result<Self> {
        texts.iter().map(|text| T::parse(text)).collect()
    }

    fn items(&self) -> &[T] {
        self
    }
}

impl Item for PathBuf {
    const ITEM_FORM: Form = Form::Path;

    fn parse(text: &OsStr) -> Result<Self> {
        if text.is_empty() { Err(msg!("value-blank")) } else { Ok(text.into()) }
    }
}

impl Item for bool {
    const ITEM_FORM: Form = Form::Switch;

    fn parse(text: &OsStr) -> Result<Self> {
        match utf8(text)?.to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(msg!("value-switch")),
        }
    }
}

fn utf8(text: &OsStr) -> Result<&str> {
    text.to_str().ok_or_else(|| msg!("value-not-unicode"))
}

macro_rules! items {
    ($($($kind:ty),+: $text:ident => $parse:expr;)*) => {$($(
        impl Item for $kind {
            fn parse(text: &OsStr) -> Result<Self> {
                let $text = utf8(text)?;
                $parse
            }
        }
    )+)*};
}

items! {
    String: text => Ok(text.into());
    u16, u32, u64: text => text.parse().map_err(|_| msg!("value-whole-number", most = Self::MAX.to_string()));
    f64: text => text.parse().map_err(|_| msg!("value-amount"));
    Duration: text => humantime::parse_duration(text).map_err(|_| msg!("value-time"));
    char: text => if matches!(text, "tab" | r"\t") { Ok('\t') } else { text.parse().map_err(|_| msg!("value-character")) };
    Period, Shard, Question: text => text.parse();
}

macro_rules! vocabularies {
    ($($kind:ty),*) => {$(
        impl Item for $kind {
            const WORDS: &'static [&'static str] = Self::VARIANTS;

            fn parse(text: &OsStr) -> Result<Self> {
                utf8(text)?.parse().map_err(|_| msg!("value-choice", choices = Self::VARIANTS.join(", ")))
            }
        }
    )*};
}

vocabularies!(
    AgentMode,
    AmapVersion,
    Datum,
    KnownPlaces,
    Language,
    Locale,
    LogFormat,
    NotifyFormat,
    NotifyOn,
    OnAmbiguous,
    SearchProvider,
    ToolMode
);

fn require(holds: bool, advice: impl FnOnce() -> Message) -> Result<()> {
    if holds { Ok(()) } else { Err(advice()) }
}

pub fn not_blank(text: &str) -> Result<()> {
    require(!text.is_empty(), || msg!("value-blank"))
}

pub fn at_least_one<T: Copy + Into<u64>>(number: &T) -> Result<()> {
    require((*number).into() >= 1, || msg!("value-at-least-one"))
}

pub fn concurrency(calls: impl Borrow<u16>) -> Result<()> {
    require((1..=4096).contains(calls.borrow()), || msg!("value-concurrency"))
}

pub fn rate(rate: impl Borrow<f64>) -> Result<()> {
    require((0.001..=1e9).contains(rate.borrow()), || msg!("value-rate"))
}

pub fn amount(amount: impl Borrow<f64>) -> Result<()> {
    require((0.0..=1e12).contains(amount.borrow()), || msg!("value-amount"))
}

pub fn probability(probability: impl Borrow<f64>) -> Result<()> {
    require((0.0..=1.0).contains(probability.borrow()), || msg!("value-probability"))
}

pub fn time_span(span: &Duration) -> Result<()> {
    require((Duration::from_millis(1)..=Duration::from_hours(24)).contains(span), || msg!("value-time"))
}

pub fn http_url(text: &str) -> Result<()> {
    require(url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https")), || msg!("value-url"))
}
