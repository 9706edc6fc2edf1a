//! Mistakes on the command line. Clap words them in English alone.

use std::error::Error;

use clap::error::{ContextKind, ErrorKind};

use crate::app::settings::without_passwords;
use crate::messages::{Locale, Message};

pub fn describe(mistake: &clap::Error, locale: Locale) -> String {
    let part = |kind| mistake.get(kind).map(ToString::to_string).filter(|text| !text.is_empty());
    let name = part(ContextKind::InvalidArg).or_else(|| part(ContextKind::InvalidSubcommand)).unwrap_or_default();
    let problem = match (mistake.kind(), part(ContextKind::InvalidValue)) {
        (ErrorKind::UnknownArgument, _) => msg!("usage-unknown-argument", name),
        (ErrorKind::InvalidSubcommand, _) => msg!("usage-unknown-command", name),
        (ErrorKind::MissingRequiredArgument, _) => msg!("usage-missing", name),
        (ErrorKind::ArgumentConflict, _) => {
            msg!("usage-conflict", name, other = part(ContextKind::PriorArg).unwrap_or_default())
        }
        (ErrorKind::InvalidUtf8, _) => msg!("value-not-unicode"),
        (_, Some(value)) => msg!("usage-invalid-value", name, value),
        (_, None) => msg!("usage-needs-value", name),
    };
    let similar = [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand].into_iter().find_map(part);
    let lines = [
        Some(msg!("cli-error", error = problem)),
        mistake.source().and_then(|cause| {
            cause.downcast_ref::<Message>().cloned().or_else(|| {
                // The standard library's complaints about a number are in English, and add nothing.
                (locale == Locale::En).then(|| cause.to_string().into())
            })
        }),
        part(ContextKind::ValidValue).map(|choices| msg!("help-choices", choices)),
        similar.map(|nearest| msg!("setting-did-you-mean", nearest)),
        Some(msg!("usage-see-help")),
    ];
    without_passwords(&locale.show(Message::join(lines.into_iter().flatten(), "\n  ")))
}
