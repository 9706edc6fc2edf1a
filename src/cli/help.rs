//! `--help`, in the current locale. Each command lists only the settings that matter to it.

use std::ffi::OsString;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command, ValueHint};

use super::arguments::{commands, flag};
use crate::app::settings::{DEFINITIONS, Definition, Form};
use crate::messages::Message;

/// What most people need. The main job's help lists these first.
const MAIN_SETTINGS: [&str; 12] = [
    "input",
    "city",
    "name",
    "sheet",
    "keyword_column",
    "id_column",
    "places",
    "db",
    "dry_run",
    "limit",
    "model",
    "amap_monthly_calls",
];

/// The groups, and the single settings, that a command uses beside the general ones.
fn settings_of(command: &str) -> &'static str {
    match command {
        "enrich" => "list columns places matching model research run notify",
        "lookup" => "city places matching model research refresh_after cache_for redo",
        "search" => "city radius limit places aliases known_places refresh_after",
        "census" => "name city census places aliases refresh_after limit redo retry_failed dry_run notify",
        "status" => "name amap_monthly_calls search_monthly_calls",
        "changes" => "name since",
        "review" => "name by translate encoding delimiter sheet",
        "audit" | "export" | "diff" => "name translate",
        "compare" | "duplicates" => "city sheet encoding delimiter no_header input_datum columns aliases translate",
        "write-back" => "name input_table input_db dry_run",
        "history" | "report" => "name",
        "serve" => "page city places model by",
        "mcp" => "city places model by",
        "doctor" => "input input_table input_query input_db places model reviews search_provider notify_format",
        _ => "",
    }
}

fn matters(definition: &Definition, command: &str) -> bool {
    // `model` and `places` are both a group and a setting. These commands pass the rest of the group on unseen.
    let is_brief = matches!(command, "serve" | "mcp" | "doctor");
    let is_listed = |name: &str| name == definition.key || name == definition.group && (!is_brief || name == "page");
    !matches!(command, "completions" | "init")
        && (definition.group == "general" || settings_of(command).split(' ').any(is_listed))
}

/// Answers `--help` or `--version`.
pub fn print(request: &clap::Error, words: &[OsString]) {
    let mut all = documented();
    all.build();
    let named = words.iter().skip(1).find_map(|word| all.find_subcommand(word).filter(|_| word != "help"));
    // A reader that has seen enough is no error.
    drop(match request.kind() {
        ErrorKind::DisplayVersion => request.print(),
        _ => named.unwrap_or(&all).clone().print_help(),
    });
}

/// The command line with all its text, for help and completions.
pub fn documented() -> Command {
    let version = Arg::new("version").long("version").short('V').action(ArgAction::Version);
    document(commands().mut_subcommands(document).disable_help_subcommand(true).disable_version_flag(true))
        .arg(version.help(msg!("help-version").to_string()).help_heading(Message::term("group", "general").to_string()))
        .subcommand_help_heading(msg!("help-commands").to_string())
        .after_help(msg!("help-examples").to_string())
}

fn document(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let general = Message::term("group", "general").to_string();
    let own = command.mut_args(|argument| {
        let text = Message::term("arg", &format!("{name}-{}", argument.get_id()));
        let default = argument.get_default_values().first().map(|value| value.to_string_lossy().into_owned());
        let heading = if argument.is_positional() { msg!("help-arguments") } else { msg!("help-options") };
        describe(argument, text, default.as_deref()).help_heading(heading.to_string())
    });
    let is_main = |definition: &Definition| name == "enrich" && MAIN_SETTINGS.contains(&definition.key);
    let mut definitions: Vec<_> = DEFINITIONS.iter().collect();
    definitions
        .sort_by_key(|it| MAIN_SETTINGS.iter().position(|key| is_main(it) && *key == it.key).unwrap_or(usize::MAX));
    let settings = definitions.into_iter().map(|definition| {
        let group = if is_main(definition) { "main" } else { definition.group };
        let flag = match definition.form {
            Form::Switch => flag(definition).action(ArgAction::SetTrue),
            Form::Path => flag(definition).value_name(definition.value_name).value_hint(ValueHint::FilePath),
            Form::One | Form::List => flag(definition).value_name(definition.value_name),
        };
        let flag = match definition.choices {
            [] => flag,
            choices => flag.value_parser(PossibleValuesParser::new(choices)),
        };
        describe(flag, Message::term("flag", definition.key), definition.default)
            .help_heading(Message::term("group", group).to_string())
            .hide(!matters(definition, &name))
    });
    let config = Arg::new("config").long("config").value_name("FILE").value_hint(ValueHint::FilePath);
    let help = Arg::new("help").long("help").short('h').action(ArgAction::Help);
    own.args(settings)
        .arg(config.help(Message::term("flag", "config").to_string()).help_heading(&general))
        .arg(help.help(msg!("help-help").to_string()).help_heading(&general))
        .disable_help_flag(true)
        .about(Message::term("command", &name).to_string())
        .max_term_width(120)
        .help_template(format!(
            "{{about-with-newline}}\n{} {{usage}}\n\n{{all-args}}{{after-help}}",
            msg!("help-usage")
        ))
}

/// Clap words the default and the choices in English alone.
fn describe(argument: Arg, text: Message, default: Option<&str>) -> Arg {
    let takes_values =
        argument.get_action().takes_values() && argument.get_num_args().is_none_or(|range| range.takes_values());
    let values = argument.get_value_parser().possible_values().filter(|_| takes_values).into_iter().flatten();
    let choices = values.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", ");
    let parts = [
        Some(text),
        default.map(|default| msg!("help-default", default)),
        (!choices.is_empty()).then(|| msg!("help-choices", choices)),
    ];
    let help = Message::join(parts.into_iter().flatten(), " ").to_string();
    argument.help(help).long_help(None).hide_default_value(takes_values).hide_possible_values(takes_values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::Locale;

    #[test]
    fn every_command_and_flag_is_described_in_chinese() {
        let all = Locale::Zh.scope(documented);
        all.clone().debug_assert();
        for command in all.get_subcommands().chain([&all]) {
            let shown = command
                .get_arguments()
                .filter(|it| !["a-", "b-"].iter().any(|side| it.get_id().as_str().starts_with(side)));
            let arguments = shown.flat_map(|argument| {
                [argument.get_help().map(ToString::to_string), argument.get_help_heading().map(Into::into)]
            });
            for text in arguments.chain([command.get_about().map(ToString::to_string)]) {
                let own_words = text.as_deref().and_then(|text| text.split(" [").next());
                assert!(!own_words.unwrap_or_default().is_ascii(), "{}: {text:?}", command.get_name());
            }
        }
    }

    #[test]
    fn every_setting_is_listed_by_some_command() {
        let all = commands();
        let names: Vec<_> = all.get_subcommands().chain([&all]).map(Command::get_name).collect();
        for definition in DEFINITIONS {
            assert!(names.iter().any(|name| matters(definition, name)), "{}", definition.key);
        }
    }
}
