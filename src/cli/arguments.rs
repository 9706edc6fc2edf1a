//! From the words of a command line to a command and its flags. Every command accepts every setting.

use std::ffi::OsString;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, FromArgMatches, Subcommand, value_parser};

use super::Command;
use crate::app::Settings;
use crate::app::settings::{DEFINITIONS, Definition, Flag, Form};
use crate::messages::Locale;

/// The commands with their own arguments, and no settings.
pub fn commands() -> clap::Command {
    Command::augment_subcommands(clap::Command::new("enrich").version(env!("CARGO_PKG_VERSION")))
}

/// A setting's flag, as it is typed.
pub fn flag(definition: &Definition) -> Arg {
    Arg::new(definition.key).long(definition.flag()).short((definition.key == "quiet").then_some('q'))
}

pub fn parse(words: &[OsString]) -> Result<(Option<Command>, Vec<Flag>), clap::Error> {
    let as_text = |flag: Arg| flag.action(ArgAction::Append).value_parser(value_parser!(OsString));
    let mut flags = vec![as_text(Arg::new("config").long("config").value_name("FILE"))];
    for definition in DEFINITIONS {
        let flag = as_text(flag(definition));
        if definition.form == Form::Switch {
            // `--no-reviews` and `--reviews=false` turn off what the settings file has turned on.
            let negation = format!("no-{}", definition.flag());
            let off = as_text(Arg::new(&negation).long(&negation)).num_args(0).default_missing_value("false");
            flags.push(off.overrides_with(definition.key));
            flags.push(flag.num_args(0..=1).require_equals(true).default_missing_value("true"));
        } else {
            flags.push(flag.value_name(definition.value_name));
        }
    }
    // Flags may stand before the command and after it. Only a command that is named needs them, which saves start-up time.
    let is_named = |command: &clap::Command| words.iter().any(|word| word == command.get_name());
    let with_flags = |command: clap::Command| if is_named(&command) { command.args(&flags) } else { command };
    let parser = commands().args_override_self(true).mut_subcommands(with_flags);
    let matches = parser.args(&flags).try_get_matches_from(words)?;
    let command = matches.subcommand().map(|_| Command::from_arg_matches(&matches)).transpose()?;
    let levels = [Some(&matches), matches.subcommand().map(|(_, matches)| matches)];
    Ok((command, levels.into_iter().flatten().flat_map(|matches| given_flags(&flags, matches)).collect()))
}

fn given_flags(flags: &[Arg], matches: &ArgMatches) -> Vec<Flag> {
    let values = |id: &str| {
        let key = id.strip_prefix("no-").unwrap_or(id).to_owned();
        matches
            .get_many::<OsString>(id)
            .into_iter()
            .flatten()
            .map(|value| (key.clone(), value.clone()))
            .collect::<Vec<_>>()
    };
    flags.iter().flat_map(|flag| values(flag.get_id().as_str())).collect()
}

/// The language for help and for errors in the settings, when the command line as a whole cannot be used.
pub fn locale(words: &[OsString]) -> Locale {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let words: Vec<&str> = words.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let value_of = |flag: &str| words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| pair[1]);
    let of_settings = || Some(Settings::load(value_of("--config").map(AsRef::as_ref)).ok()?.0.locale());
    let of_variable = || std::env::var("ENRICH_LOCALE").ok()?.parse().ok();
    let of_flag = value_of("--locale").and_then(|word| word.parse().ok());
    of_flag.or_else(of_variable).or_else(of_settings).unwrap_or_else(Locale::of_system)
}

/// A word from an enum's fixed vocabulary, which `--help` and the completions list.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse::<T>())
}
