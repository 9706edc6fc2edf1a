//! Where settings come from: flags, then the environment and `.env`, then `enrich.toml`, then defaults.
//!
//! The lower layers become the flags' default values, so one parser checks them all.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use clap::{Arg, Args, CommandFactory, FromArgMatches, Parser};
use secrecy::SecretString;
use serde_json::{Map, Value};

use super::settings::Settings;
use super::{Cli, Command};
use crate::agent::PromptOverrides;
use crate::domain::text::pattern;
use crate::gateway::keep_secret;
use crate::tables::read_text;

const DEFAULT_FILE: &str = "enrich.toml";
const PATH_SETTINGS: [&str; 3] = ["input", "places", "db"];

/// The settings in force.
pub struct Config {
    pub settings: Settings,
    pub prompts: PromptOverrides,
    /// More fields for each request to the model.
    pub llm_extra: Map<String, Value>,
    /// The settings file, if there is one.
    pub file: Option<PathBuf>,
    pub environment: Environment,
}

/// The process's variables, over those of `.env`.
pub struct Environment {
    dotenv: HashMap<String, String>,
}

impl Environment {
    fn read(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(".env");
        // Python users often have a folder of this name.
        let text = if path.is_file() { read_text(&path)? } else { String::new() };
        let dotenv = dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(|error| {
            // The parser's own message quotes the line, and with it a key.
            let line = match &error {
                dotenvy::Error::LineParse(bad, _) => text.find(bad.trim()).map(|start| line_at(&text, start)),
                _ => None,
            };
            let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
            anyhow!("{}{place}: write NAME=value, with single quotes around spaces or backslashes", path.display())
        })?;
        Ok(Self { dotenv })
    }

    /// A blank variable counts as unset.
    pub fn get(&self, name: &str) -> Option<String> {
        let filled = |value: &str| Some(value.trim().to_owned()).filter(|value| !value.is_empty());
        std::env::var(name).ok().as_deref().and_then(filled).or_else(|| filled(self.dotenv.get(name)?))
    }

    /// A key, which from now on is kept out of the log and the database.
    pub fn secret(&self, name: &str) -> Option<SecretString> {
        self.get(name).inspect(|secret| keep_secret(secret)).map(SecretString::from)
    }
}

pub fn read(arguments: Vec<OsString>) -> anyhow::Result<(Option<Command>, Config)> {
    // Help is printed by this first pass, which has seen no variable and so can show no password.
    let named_file = Cli::try_parse_from(&arguments)?.settings.output.config;
    let named_file =
        named_file.or_else(|| std::env::var_os("ENRICH_CONFIG").filter(|path| !path.is_empty()).map(Into::into));
    let folder = named_file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
    let environment = Environment::read(&folder)?;
    let file = named_file.or_else(|| Some(DEFAULT_FILE.into()).filter(|path: &PathBuf| path.is_file()));
    let file_name = file.as_deref().unwrap_or(Path::new(DEFAULT_FILE)).display().to_string();
    let mut table = file.as_deref().map(read_table).transpose()?.unwrap_or_default();
    let prompts = take_section(&mut table, "prompts", &file_name)?;
    let llm_extra = take_section(&mut table, "llm_extra", &file_name)?;

    let flags = Settings::augment_args(clap::Command::new("enrich"));
    let mut command = Cli::command();
    for flag in flags.get_arguments().filter(|flag| flag.get_id() != "config") {
        let key = flag.get_id().as_str();
        let variable = format!("ENRICH_{}", key.to_uppercase());
        let from_file = table.remove(key).map(|value| scalar(value, key, &file_name)).transpose()?;
        let value = match (environment.get(&variable), from_file) {
            (Some(value), _) => Some(checked(&flags, flag, value).context(variable)?),
            (None, Some(value)) => Some(checked(&flags, flag, value).context(format!("`{key}` in {file_name}"))?),
            (None, None) => flag.get_default_values().first().map(|value| value.to_string_lossy().into_owned()),
        };
        if let Some(value) = value {
            let value = value.strip_prefix("sqlite://").map_or_else(|| value.clone(), Into::into);
            let is_path = PATH_SETTINGS.contains(&key) && value != "-" && !value.contains("://");
            let value = if is_path { folder.join(value).into_os_string() } else { value.into() };
            command = command.mut_arg(key, |flag| flag.default_value(value));
        }
    }
    if let Some(unknown) = table.keys().next() {
        bail!("{file_name}: unknown key `{unknown}`. {}", advice_on_unknown(unknown, &flags));
    }
    refuse_misspelt_variables(&environment, &flags)?;
    let Cli { command, settings } = Cli::from_arg_matches(&command.try_get_matches_from(arguments)?)?;
    Ok((command, Config { settings, prompts, llm_extra, file, environment }))
}

/// A misspelt cap would silently not apply. Names far from any setting belong to someone else, such as Kubernetes.
fn refuse_misspelt_variables(environment: &Environment, flags: &clap::Command) -> anyhow::Result<()> {
    let inherited = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for variable in inherited.chain(environment.dotenv.keys().cloned()) {
        let nearest = variable.strip_prefix("ENRICH_").and_then(|key| nearest_key(&key.to_lowercase(), flags));
        if let Some((1, key)) = nearest {
            bail!("{variable} is not a setting. Did you mean ENRICH_{}?", key.to_uppercase());
        }
    }
    Ok(())
}

/// The most similar setting, and how many edits away it is.
fn nearest_key<'a>(key: &str, flags: &'a clap::Command) -> Option<(usize, &'a str)> {
    flags.get_arguments().map(|flag| flag.get_id().as_str()).map(|name| (strsim::osa_distance(name, key), name)).min()
}

fn read_table(path: &Path) -> anyhow::Result<toml::Table> {
    let text = read_text(path)?;
    let table = text.parse::<toml::Table>().map_err(|error| {
        // Its own rendering quotes the line, which may hold a password.
        let line = line_at(&text, error.span().map_or(0, |span| span.start));
        anyhow!("{}, line {line}: {}. Write key = \"text\" or key = 3", path.display(), error.message().trim())
    })?;
    Ok(table.into_iter().map(|(key, value)| (key.replace('-', "_"), value)).collect())
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn take_section<T: Default + serde::de::DeserializeOwned>(
    table: &mut toml::Table,
    name: &str,
    file: &str,
) -> anyhow::Result<T> {
    let section = table.remove(name).map(toml::Value::try_into).transpose();
    Ok(section.map_err(|error| anyhow!("[{name}] in {file}: {}", error.message()))?.unwrap_or_default())
}

fn scalar(value: toml::Value, key: &str, file: &str) -> anyhow::Result<String> {
    match value {
        toml::Value::String(text) => Ok(text),
        toml::Value::Array(_) | toml::Value::Table(_) => {
            bail!("`{key}` in {file} takes one value, not a list or a section")
        }
        other => Ok(other.to_string()),
    }
}

/// Parses the value alone, so that an error can say where it came from.
fn checked(flags: &clap::Command, flag: &Arg, value: String) -> anyhow::Result<String> {
    if !flag.get_action().takes_values() {
        return match value.to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok("true".into()),
            "false" | "0" | "no" | "off" => Ok("false".into()),
            _ => bail!("write true or false"),
        };
    }
    let argument = format!("--{}={value}", flag.get_long().unwrap_or_default());
    flags.clone().try_get_matches_from(["enrich", &argument]).map(|_| value).map_err(|error| {
        let rendered = without_passwords(&error.render().to_string());
        let first_paragraph = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("{}", first_paragraph.replace("\n ", ""))
    })
}

fn advice_on_unknown(key: &str, flags: &clap::Command) -> String {
    if key.to_lowercase().ends_with("key") || key.to_lowercase().ends_with("secret") {
        return "Keys come only from the environment: move it to .env".into();
    }
    match nearest_key(key, flags) {
        Some((..=3, nearest)) => format!("Did you mean `{nearest}`?"),
        _ => "The keys are the flags of `enrich --help`, with underscores".into(),
    }
}

/// Blanks the passwords of a connection. A mistyped command line is quoted back, `--db` and all.
pub fn without_passwords(text: &str) -> String {
    let password = pattern(r"(?i)(://)\S*(@)|((?:password|pwd)=)[^\s&']*");
    password.replace_all(text, "${1}${3}[redacted]${2}").into_owned()
}
