use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fluent_syntax::ast::Entry;
use regex::Regex;

use super::catalog::{CHINESE, ENGLISH};
use super::*;

type Names = BTreeSet<String>;

/// Each message's id, with the names of its arguments.
fn messages(files: &[&str]) -> BTreeMap<String, Names> {
    let variable = Regex::new(r#"VariableReference \{ id: Identifier \{ name: "([^"]+)""#).unwrap();
    let mut found = BTreeMap::new();
    for file in files {
        for entry in fluent_syntax::parser::parse(*file).map_err(|(_, errors)| errors).unwrap().body {
            let Entry::Message(message) = entry else { continue };
            let names = variable.captures_iter(&format!("{message:?}")).map(|name| name[1].into()).collect();
            assert!(found.insert(message.id.name.to_owned(), names).is_none(), "{} stands twice", message.id.name);
        }
    }
    found
}

/// The Rust, JavaScript and HTML under `folder`, without comment lines.
fn source(folder: &Path) -> String {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| match path.extension().and_then(|extension| extension.to_str()) {
        _ if path.is_dir() => source(&path),
        Some("rs" | "js" | "html") if !path.ends_with("messages/tests.rs") => {
            let text = std::fs::read_to_string(path).unwrap();
            text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
        }
        _ => String::new(),
    };
    paths.map(read).collect()
}

/// The names of a `msg!` call's arguments, from the text that follows its id.
fn argument_names(rest: &str) -> Names {
    let (mut depth, mut in_string, mut escaped, mut top_level) = (0, false, false, String::new());
    for letter in rest.chars() {
        match letter {
            _ if in_string => (in_string, escaped) = (escaped || letter != '"', !escaped && letter == '\\'),
            '"' => in_string = true,
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 => top_level.push(letter),
            _ => {}
        }
    }
    let names = top_level.split(',').map(|argument| argument.split('=').next().unwrap().trim());
    names.filter(|name| !name.is_empty()).map(Into::into).collect()
}

#[test]
fn both_languages_have_the_same_messages_and_arguments() {
    let (mut english, mut chinese) = (messages(ENGLISH), messages(CHINESE));
    // It holds a ready wording for each language.
    assert_ne!(english.remove("worded"), chinese.remove("worded"));
    let differing: Vec<_> =
        english.keys().chain(chinese.keys()).filter(|id| english.get(*id) != chinese.get(*id)).collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn every_message_is_used_and_is_given_its_arguments() {
    let (source, mut unused) = (source(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")), messages(ENGLISH));
    unused.get_mut("worded").unwrap().insert("zh".into());
    let (known, mut wrong) = (unused.clone(), Vec::new());
    for call in Regex::new(r#"\bmsg!\(\s*"([^"]+)""#).unwrap().captures_iter(&source) {
        let given = argument_names(&source[call.get(0).unwrap().end()..]);
        if known.get(&call[1]) != Some(&given) {
            wrong.push(format!("{} is given {given:?} and takes {:?}", &call[1], known.get(&call[1])));
        }
        unused.remove(&call[1]);
    }
    for family in Regex::new(r#"\bterm\(\s*"([^"]+)""#).unwrap().captures_iter(&source) {
        unused.retain(|id, names| !(id.starts_with(&format!("{}-", &family[1])) && names.is_empty()));
    }
    // The page's scripts name their messages in strings.
    for id in Regex::new(r#"["'](page-[a-z0-9-]+)["']"#).unwrap().captures_iter(&source) {
        wrong.extend((!known.contains_key(&id[1])).then(|| format!("{} is missing", &id[1])));
        unused.remove(&id[1]);
    }
    assert!(wrong.is_empty() && unused.is_empty(), "wrong: {wrong:#?}\nunused: {:?}", unused.keys());
}

#[test]
fn a_message_is_english_unless_it_is_shown_in_a_locale() {
    let error = anyhow::anyhow!(Message::list(["a", "b"])).context(Message::term("status", "not_found"));
    assert_eq!(Locale::Zh.show(&error), "未找到: a、b");
    assert_eq!(format!("{error:#}"), "not found: a, b");
    assert_eq!(Locale::Zh.show(Message::of(&error)), "未找到: a、b");
    assert_eq!(Message::term("status", "unheard_of"), "unheard_of");
}

#[test]
fn a_stored_message_can_be_shown_in_either_language_and_older_text_stays() {
    let message = Message::term("status", "matched").and(msg!("worded", en = 3_u64, zh = "三"));
    assert_eq!(serde_json::to_string(&message).unwrap(), r#""matched; 3""#);
    let read: Message = serde_json::from_str(&to_stored_json(&message)).unwrap();
    assert_eq!((Locale::Zh.show(&read).as_str(), read.id()), ("已匹配；三", Some("status-matched")));
    assert_eq!(Locale::Zh.show(serde_json::from_str::<Message>(r#""as it was""#).unwrap()), "as it was");
}

#[test]
fn the_page_is_never_told_of_a_flag_or_a_command() {
    for (id, locale) in messages(ENGLISH).into_keys().flat_map(|id| [(id.clone(), Locale::En), (id, Locale::Zh)]) {
        let message = Message(Content::Coded { id: id.into(), arguments: Vec::new() });
        let wording = Audience::Page.scope(|| locale.show(&message));
        assert!(!audience::needs_terminal(&wording), "{wording}");
    }
    let count = |files: &[&str]| files.iter().map(|file| file.matches("\n    .page =").count()).collect::<Vec<_>>();
    assert_eq!(count(ENGLISH), count(CHINESE));

    let error = Message::of(anyhow::anyhow!(msg!("remedy-city-needed")).context("row 3"));
    let stored: Message = serde_json::from_str(&to_stored_json(&error)).unwrap();
    assert!(stored.contains("--city") && Audience::Page.scope(|| stored.contains("row 3: Press “Run again”")));
}
