//! The reader's language.

use std::cell::Cell;
use std::fmt::Display;

thread_local! {
    static CURRENT: Cell<Locale> = const { Cell::new(Locale::En) };
}

/// The language of text for people.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Locale {
    /// English.
    #[default]
    En,
    /// Simplified Chinese.
    Zh,
}

impl Locale {
    /// The language of a tag such as `zh-CN` or `zh_CN.UTF-8`. Any but Chinese gives English.
    #[must_use]
    pub fn of_tag(tag: &str) -> Self {
        let language = tag.trim().split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
        if language.eq_ignore_ascii_case("zh") { Self::Zh } else { Self::En }
    }

    /// The operating system's language.
    #[must_use]
    pub fn of_system() -> Self {
        sys_locale::get_locale().map_or(Self::En, |tag| Self::of_tag(&tag))
    }

    /// Words `value`, such as a summary or an error, in this language.
    pub fn show(self, value: impl Display) -> String {
        self.scope(|| format!("{value:#}"))
    }

    /// Messages that `render` displays or serialises come out in this language.
    pub(crate) fn scope<T>(self, render: impl FnOnce() -> T) -> T {
        super::scoped::with(&CURRENT, self, render)
    }

    pub(super) fn current() -> Self {
        CURRENT.get()
    }
}
