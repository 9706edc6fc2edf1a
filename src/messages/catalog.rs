//! The Fluent files, embedded and parsed on first use.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentMessage, FluentResource, FluentValue};

use super::audience::needs_terminal;
use super::{Audience, Content, Locale, Message};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        pub(super) const ENGLISH: &[&str] = &[$(include_str!(concat!("en/", $name, ".ftl"))),*];
        pub(super) const CHINESE: &[&str] = &[$(include_str!(concat!("zh/", $name, ".ftl"))),*];
    };
}

files![
    "agent",
    "app",
    "audit",
    "census",
    "cli",
    "common",
    "compare",
    "database",
    "doctor",
    "help",
    "history",
    "loading",
    "matching",
    "notify",
    "output",
    "page",
    "research",
    "run",
    "search",
    "serve",
    "services",
    "tables",
    "workbook",
    "write_back",
];

type Bundle = FluentBundle<FluentResource>;

fn bundle(locale: Locale) -> &'static Bundle {
    static EN: LazyLock<Bundle> = LazyLock::new(|| parse("en", ENGLISH));
    static ZH: LazyLock<Bundle> = LazyLock::new(|| parse("zh-CN", CHINESE));
    match locale {
        Locale::En => &EN,
        Locale::Zh => &ZH,
    }
}

/// A test proves that the files hold no error.
fn parse(language: &str, files: &[&str]) -> Bundle {
    let mut bundle = Bundle::new_concurrent(language.parse().into_iter().collect());
    // Isolation marks are invisible, and would end up in logs and tables.
    bundle.set_use_isolating(false);
    bundle.add_resource_overriding(FluentResource::try_new(files.join("\n")).unwrap_or_else(|(partial, _)| partial));
    bundle
}

pub(super) fn has(id: &str) -> bool {
    bundle(Locale::En).has_message(id)
}

/// A stored message that this version no longer has is shown as its id.
pub(super) fn write(out: &mut fmt::Formatter<'_>, id: &str, arguments: &[(Cow<'_, str>, Message)]) -> fmt::Result {
    let bundle = bundle(Locale::current());
    let message = bundle.get_message(id);
    let Some(mut pattern) = message.as_ref().and_then(FluentMessage::value) else { return out.write_str(id) };
    if Audience::current() == Audience::Page {
        match message.and_then(|message| message.get_attribute("page")) {
            Some(wording) => pattern = wording.value(),
            None if needs_terminal(&bundle.format_pattern(pattern, None, &mut Vec::new())) => {
                return fmt::Display::fmt(&msg!("serve-ask-operator"), out);
            }
            None => {}
        }
    }
    let mut values = FluentArgs::with_capacity(arguments.len());
    for (name, value) in arguments {
        match &value.0 {
            Content::Text(text) => values.set(&**name, text.as_str()),
            Content::Count(count) => values.set(&**name, FluentValue::from(*count)),
            Content::Coded { .. } | Content::Parts(_) => values.set(&**name, value.to_string()),
        }
    }
    bundle.write_pattern(out, pattern, Some(&values), &mut Vec::new())
}
