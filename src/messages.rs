//! All text for people, in English and Chinese.
//!
//! A [`Message`] is an id with arguments. It is worded only when it is displayed or serialised: in English, unless that
//! happens inside [`Locale::scope`]. So whatever is stored or sent to a model is English, and a front can show the same
//! value, even deep inside an error, in its reader's language.

/// A [`Message`] from `messages/*/*.ftl`: `msg!("rows-loaded", rows, list = &name)`.
macro_rules! msg {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::messages::Message::coded($id, vec![$((stringify!($name).into(), msg!(@value $name $($value)?))),*])
    };
    (@value $name:ident) => { $crate::messages::Argument::argument(&$name) };
    (@value $name:ident $value:expr) => { $crate::messages::Argument::argument(&$value) };
}

mod audience;
mod catalog;
mod locale;
mod scoped;
mod scripts;
mod stored;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;

pub use self::audience::Audience;
pub use self::locale::Locale;
pub use self::scripts::script_wording;
pub use self::stored::to_stored_json;

/// The log target of what must be said at any log level.
pub const NOTICE: &str = "enrich::notice";

/// Text for a person. It is also an error, so `bail!(msg!(…))` and `.context(msg!(…))` work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message(Content);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    /// The same in every language: a name, a service's own words, or what an older version stored.
    Text(String),
    /// Kept apart from text, so that a message can choose its plural form.
    Count(i64),
    Coded {
        id: Cow<'static, str>,
        arguments: Vec<(Cow<'static, str>, Message)>,
    },
    Parts(Vec<Message>),
}

impl Message {
    /// Use [`msg!`], whose ids and arguments a test checks.
    pub fn coded(id: &'static str, arguments: Vec<(Cow<'static, str>, Self)>) -> Self {
        Self(Content::Coded { id: id.into(), arguments })
    }

    /// The wording of one code of a fixed vocabulary, such as the message `status-not-found` for `("status", "not_found")`.
    /// A code that has no message stays as it is.
    pub fn term(family: &'static str, code: &str) -> Self {
        let id = format!("{family}-{}", code.replace('_', "-"));
        if catalog::has(&id) { Self(Content::Coded { id: id.into(), arguments: Vec::new() }) } else { code.into() }
    }

    /// The items with `separator` between them.
    pub fn join(items: impl IntoIterator<Item = impl Into<Self>>, separator: impl Into<Self>) -> Self {
        let separator = separator.into();
        let parts = items.into_iter().flat_map(|item| [separator.clone(), item.into()]);
        Self(Content::Parts(parts.skip(1).collect()))
    }

    /// Names or other short items: `a, b` or `a、b`.
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::join(items, msg!("separator-list"))
    }

    /// Phrases: `a, b` or `a，b`.
    pub fn phrases(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::join(items, msg!("separator-phrases"))
    }

    /// Clauses: `a; b` or `a；b`.
    pub fn clauses(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::join(items, msg!("separator-clauses"))
    }

    /// Whole sentences, each with its own full stop.
    pub fn sentences(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::join(items, msg!("separator-sentences"))
    }

    /// One item a line.
    pub fn lines(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::join(items, "\n")
    }

    /// This message, then `clause`. It keeps its [`id`](Self::id).
    #[must_use]
    pub fn and(self, clause: impl Into<Self>) -> Self {
        Self::clauses([self, clause.into()])
    }

    /// Its id, or that of its first part. `None` for plain text.
    pub fn id(&self) -> Option<&str> {
        match &self.0 {
            Content::Coded { id, .. } => Some(id),
            Content::Parts(parts) => parts.first()?.id(),
            Content::Text(_) | Content::Count(_) => None,
        }
    }

    /// The same message with each piece of outside text changed, as when secrets are blanked.
    #[must_use]
    pub fn map_text(mut self, change: &impl Fn(&str) -> String) -> Self {
        self.0 = match self.0 {
            Content::Text(text) => Content::Text(change(&text)),
            Content::Coded { id, arguments } => {
                let arguments = arguments.into_iter().map(|(name, value)| (name, value.map_text(change))).collect();
                Content::Coded { id, arguments }
            }
            Content::Parts(parts) => Content::Parts(parts.into_iter().map(|part| part.map_text(change)).collect()),
            count @ Content::Count(_) => count,
        };
        self
    }

    /// Keeps the wording of any value, such as an error with its causes, in both languages and for both audiences.
    pub fn of(value: impl fmt::Display) -> Self {
        let [terminal, page] = [Audience::Terminal, Audience::Page].map(|audience| {
            let [en, zh] = audience.scope(|| [Locale::En, Locale::Zh].map(|locale| locale.show(&value)));
            if en == zh { en.into() } else { msg!("worded", en, zh) }
        });
        if terminal == page { terminal } else { msg!("by-audience", terminal, page) }
    }

    /// Whether the English wording holds `part`.
    #[cfg(test)]
    pub fn contains(&self, part: &str) -> bool {
        self.to_string().contains(part)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Content::Text(text) => out.write_str(text),
            Content::Count(count) => write!(out, "{count}"),
            Content::Coded { id, arguments } => catalog::write(out, id, arguments),
            Content::Parts(parts) => parts.iter().try_for_each(|part| part.fmt(out)),
        }
    }
}

impl std::error::Error for Message {}

impl Default for Message {
    fn default() -> Self {
        String::new().into()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(Content::Text(text))
    }
}

impl<T: Argument + ?Sized> From<&T> for Message {
    fn from(value: &T) -> Self {
        value.argument()
    }
}

#[cfg(test)]
impl PartialEq<&str> for Message {
    fn eq(&self, english: &&str) -> bool {
        self.to_string().as_str() == *english
    }
}

/// What [`msg!`] takes. Format a fraction yourself, so that its digits are the same in both languages.
pub trait Argument {
    fn argument(&self) -> Message;
}

impl<T: Argument + ?Sized> Argument for &T {
    fn argument(&self) -> Message {
        (**self).argument()
    }
}

macro_rules! arguments {
    ($($($kind:ty),+: $value:ident => $message:expr;)*) => {$($(
        impl Argument for $kind {
            fn argument(&self) -> Message {
                let $value = self;
                $message
            }
        }
    )+)*};
}

arguments! {
    Message: message => message.clone();
    String: text => text.clone().into();
    str, Cow<'_, str>, char: text => text.to_string().into();
    std::path::Path, std::path::PathBuf: path => path.display().to_string().into();
    u8, u16, u32, u64, usize, i32, i64: count => Message(Content::Count(whole(*count)));
}

fn whole(count: impl TryInto<i64>) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

/// The operating system words its errors in English alone.
impl Argument for std::io::Error {
    fn argument(&self) -> Message {
        use std::io::ErrorKind;
        let known = match self.kind() {
            ErrorKind::NotFound => msg!("io-not-found"),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => msg!("io-denied"),
            ErrorKind::IsADirectory => msg!("io-is-folder"),
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => msg!("io-full"),
            ErrorKind::ConnectionRefused => msg!("io-refused"),
            ErrorKind::AddrInUse => msg!("io-address-in-use"),
            _ => return self.to_string().into(),
        };
        msg!("worded", en = self.to_string(), zh = known)
    }
}
