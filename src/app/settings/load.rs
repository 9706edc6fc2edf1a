//! Where settings come from: flags, then the environment and `.env`, then `enrich.toml`, then the defaults.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::{DEFINITIONS, Definition, Form, Question, Settings};
use crate::app::keys::line_at;
use crate::app::{Error, Keys};
use crate::domain::text::pattern;
use crate::messages::Message;
use crate::reader::read_text;
use crate::services::gateway::{holds_password, keep_passwords, redact};

const DEFAULT_FILE: &str = "enrich.toml";
/// The settings, beside URLs, in which a password may stand.
const CONNECTIONS: [&str; 3] = ["db", "input_db", "input_query"];

/// A setting's name, with dashes or underscores, and its value. `config` names the settings file.
pub type Flag = (String, OsString);

fn values_of(flags: &[Flag], key: &str) -> Vec<OsString> {
    flags.iter().filter(|(name, _)| name.replace('-', "_") == key).map(|(_, value)| value.clone()).collect()
}

impl Settings {
    /// Reads the settings and the keys as the command does: from the environment, `.env` and `enrich.toml`.
    ///
    /// `file` is read instead of `enrich.toml`, and `.env` and relative paths are then found beside it.
    ///
    /// # Errors
    ///
    /// When a file cannot be read, or holds an unknown key or a bad value.
    pub fn load(file: Option<&Path>) -> Result<(Self, Keys), Error> {
        let flag = file.map(|file| ("config".to_owned(), file.into()));
        Self::load_with(flag.as_slice()).map_err(Error::of)
    }

    /// The same, with `flags` over all else.
    pub(crate) fn load_with(flags: &[Flag]) -> anyhow::Result<(Self, Keys)> {
        let (file, folder) = find_file(flags);
        let keys = Keys::from_environment(&folder)?;

        let mut settings = Self::default();
        if let Some(path) = &file {
            settings.set_from_table(read_table(path)?, &path.into())?;
        }
        for definition in DEFINITIONS {
            let variable = format!("ENRICH_{}", definition.key.to_uppercase());
            if let Some(text) = keys.get(&variable) {
                let texts = if definition.form == Form::List { text.split('|').collect() } else { vec![text.as_str()] };
                settings.set(definition, &texts.into_iter().map(Into::into).collect::<Vec<_>>(), &variable.into())?;
            }
        }
        refuse_misspelt_variables(&keys)?;
        settings.find_paths_in(&folder);
        if let Some((unknown, _)) = flags.iter().find(|(name, _)| name != "config" && definition(name).is_none()) {
            bail!(msg!("setting-unknown-flag", flag = unknown, advice = advice_on_unknown(&unknown.replace('-', "_"))));
        }
        settings.set_flags(flags, "--")?;
        Ok((Self { file, ..settings }, keys))
    }

    /// `prefix` is what stood before each flag's name.
    pub(crate) fn set_flags(&mut self, flags: &[Flag], prefix: &str) -> Result<(), Message> {
        for definition in DEFINITIONS {
            let texts = values_of(flags, definition.key);
            if !texts.is_empty() {
                self.set(definition, &texts, &format!("{prefix}{}", definition.flag()).into())?;
            }
        }
        Ok(())
    }

    /// Gives these settings, and those of these groups, their defaults.
    pub(crate) fn reset(&mut self, names: &[&str]) {
        for definition in DEFINITIONS.iter().filter(|it| names.contains(&it.key) || names.contains(&it.group)) {
            let default: Vec<_> = definition.default.iter().map(Into::into).collect();
            (definition.set)(self, &default).expect("a built-in default is valid");
        }
    }

    /// What can still be read of how to reach the robot, and of the list's name, when the settings as a whole cannot.
    pub(crate) fn salvage(flags: &[Flag]) -> (Self, Keys) {
        let (file, folder) = find_file(flags);
        let keys = Keys::salvage(&folder);
        let text = file.as_ref().and_then(|path| read_text(path).ok()).unwrap_or_default();
        let lines: Vec<toml::Table> = text.lines().filter_map(|line| line.parse().ok()).collect();
        let mut settings = Self { file, ..Self::default() };
        for definition in ["notify_format", "locale", "name", "input", "input_table"].into_iter().filter_map(definition)
        {
            let mut texts = Vec::new();
            // The name is taken from flags alone, since the slip may be in it, and its repair must still be told.
            if matches!(definition.key, "notify_format" | "locale") {
                texts.extend(lines.iter().filter_map(|line| scalar(line.get(definition.key)?.clone())));
                texts.extend(keys.get(&format!("ENRICH_{}", definition.key.to_uppercase())).map(Into::into));
            }
            for text in texts.into_iter().chain(values_of(flags, definition.key)) {
                let mut changed = settings.clone();
                if changed.set(definition, &[text], &Message::default()).is_ok() {
                    settings = changed;
                }
            }
        }
        (settings, keys)
    }

    /// `place` says where the value stands.
    fn set(&mut self, definition: &Definition, texts: &[OsString], place: &Message) -> Result<(), Message> {
        let takes_password = CONNECTIONS.contains(&definition.key) || definition.value_name == "URL";
        for text in texts {
            let readable = text.to_string_lossy();
            keep_passwords(&readable);
            // As a name or a city it would be stored, printed and sent to services.
            let is_file = definition.form == Form::Path && Path::new(text).exists();
            if !takes_password && !is_file && holds_password(&readable) {
                return Err(msg!("setting-holds-password", place));
            }
        }
        (definition.set)(self, texts).and_then(|()| (definition.check)(self)).map_err(|advice| {
            let value = texts.iter().map(|text| without_passwords(&text.to_string_lossy())).collect::<Vec<_>>();
            msg!("setting-invalid-value", value = value.join(" "), place, advice)
        })
    }

    fn set_from_table(&mut self, table: toml::Table, file: &Message) -> Result<(), Message> {
        let mut questions: Vec<Question> = Vec::new();
        for (key, value) in table {
            let key = key.replace('-', "_");
            match (key.as_str(), definition(&key)) {
                ("prompts", _) => self.prompts = section(value, &key, file)?,
                ("llm_extra", _) => self.llm_extra = section(value, &key, file)?,
                ("questions", _) => questions = section(value, &key, file)?,
                (_, None) => return Err(msg!("setting-unknown-key", file, key, advice = advice_on_unknown(&key))),
                (_, Some(definition)) => {
                    let place = msg!("setting-in-file", key, file);
                    let values = match value {
                        toml::Value::Array(values) if definition.form == Form::List => values,
                        one => vec![one],
                    };
                    let texts: Option<Vec<_>> = values.into_iter().map(scalar).collect();
                    self.set(definition, &texts.ok_or_else(|| msg!("setting-not-one-value", place))?, &place)?;
                }
            }
        }
        self.ask.extend(questions);
        Ok(())
    }

    /// Only flags are relative to the working directory.
    fn find_paths_in(&mut self, folder: &Path) {
        for path in [&mut self.input, &mut self.places, &mut self.aliases].into_iter().flatten() {
            if path != Path::new("-") {
                *path = folder.join(&path);
            }
        }
        for database in [Some(&mut self.db), self.input_db.as_mut()].into_iter().flatten() {
            let path = database.strip_prefix("sqlite://").unwrap_or(database);
            if !path.contains("://") {
                *database = folder.join(path).to_string_lossy().into_owned();
            }
        }
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (mut settings, table) = (Self::default(), toml::Table::deserialize(deserializer)?);
        settings.set_from_table(table, &msg!("setting-source-unnamed")).map_err(serde::de::Error::custom)?;
        Ok(settings)
    }
}

/// The settings file, if there is one, and the folder that paths are relative to.
fn find_file(flags: &[Flag]) -> (Option<PathBuf>, PathBuf) {
    let named = values_of(flags, "config").pop().or_else(|| std::env::var_os("ENRICH_CONFIG"));
    let named = named.filter(|path| !path.is_empty()).map(PathBuf::from);
    keep_passwords(&named.clone().unwrap_or_default().to_string_lossy());
    let folder = named.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
    (named.or_else(|| Some(DEFAULT_FILE.into()).filter(|path: &PathBuf| path.is_file())), folder)
}

fn definition(name: &str) -> Option<&'static Definition> {
    let key = name.replace('-', "_");
    DEFINITIONS.iter().find(|definition| definition.key == key)
}

fn read_table(path: &Path) -> anyhow::Result<toml::Table> {
    let text = read_text(path)?;
    text.parse::<toml::Table>().map_err(|error| {
        // Its own rendering quotes the line, which may hold a password.
        let place = msg!("file-line", path, line = line_at(&text, error.span().map_or(0, |span| span.start)));
        anyhow!(msg!("settings-unreadable", place, problem = error.message().trim()))
    })
}

fn section<T: DeserializeOwned>(value: toml::Value, name: &str, file: &Message) -> Result<T, Message> {
    let refusal = |problem: String| msg!("setting-bad-section", name, file, problem);
    value.try_into().map_err(|error| refusal(without_passwords(error.message())))
}

fn scalar(value: toml::Value) -> Option<OsString> {
    match value {
        toml::Value::String(text) => Some(text.into()),
        toml::Value::Array(_) | toml::Value::Table(_) => None,
        other => Some(other.to_string().into()),
    }
}

/// A misspelt cap would silently not apply. Names far from any setting belong to someone else, such as Kubernetes.
fn refuse_misspelt_variables(keys: &Keys) -> Result<(), Message> {
    for variable in keys.names() {
        if let Some((1, key)) = variable.strip_prefix("ENRICH_").and_then(|key| nearest_key(&key.to_lowercase())) {
            return Err(msg!("setting-misspelt-variable", variable, nearest = key.to_uppercase()));
        }
    }
    Ok(())
}

/// The most similar setting, and how many edits away it is.
fn nearest_key(key: &str) -> Option<(usize, &'static str)> {
    let keys = DEFINITIONS.iter().map(|definition| definition.key).chain(["config"]);
    keys.map(|name| (strsim::osa_distance(name, key), name)).min()
}

fn advice_on_unknown(key: &str) -> Message {
    let lowered = key.to_lowercase();
    match nearest_key(key) {
        _ if ["key", "secret", "notify_url"].iter().any(|end| lowered.ends_with(end)) => msg!("setting-is-a-secret"),
        Some((1..=3, nearest)) => msg!("setting-did-you-mean", nearest),
        _ => msg!("setting-see-help"),
    }
}

/// Blanks the passwords of a connection. A mistyped command line is quoted back, `--db` and all.
pub fn without_passwords(text: &str) -> String {
    let password = pattern(r"(?i)(://)\S*(@)|((?:password|pwd)=)[^\s&']*");
    let text = password.replace_all(text, "${1}${3}[redacted]${2}");
    text.split_whitespace().filter(|word| !word.contains("[redacted]")).for_each(keep_passwords);
    redact(&text).into_owned()
}
