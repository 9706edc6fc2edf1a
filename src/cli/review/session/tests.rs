use std::collections::VecDeque;

use tempfile::TempDir;

use super::*;
use crate::app::review::Selection;
use crate::app::{Keys, Settings};
use crate::domain::place::Place;

const CTRL_C: char = '\u{3}';

struct Scripted {
    typed: VecDeque<char>,
    shown: String,
}

impl Terminal for Scripted {
    fn width(&self) -> usize {
        100
    }

    fn show(&mut self, line: &str) -> io::Result<()> {
        self.shown.extend([line, "\n"]);
        Ok(())
    }

    async fn key(&mut self) -> io::Result<Key> {
        let typed = self.typed.pop_front().expect("the session asked for a key too many");
        Ok(if typed == CTRL_C { Key::CtrlC } else { Key::Char(typed) })
    }

    async fn line(&mut self, _prompt: &str) -> io::Result<String> {
        Ok(std::iter::from_fn(|| self.typed.pop_front()).take_while(|&c| c != '\n').collect())
    }
}

/// Types at the sample list's two doubts: a chain alone, then an unknown name.
/// Returns the ending, the screen, and each doubt's status and place.
async fn typing(keys: &str) -> (Ending, String, Vec<String>) {
    typing_in(Locale::En, keys).await
}

async fn typing_in(locale: Locale, keys: &str) -> (Ending, String, Vec<String>) {
    let (folder, fixtures) = (TempDir::new().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures"));
    let settings = Settings {
        input: Some(format!("{fixtures}/keywords.csv").into()),
        places: Some(format!("{fixtures}/places.csv").into()),
        db: folder.path().join("enrich.db").display().to_string(),
        ..Settings::default()
    };
    let app = App::new(settings, Keys::default()).unwrap();
    app.run().await.unwrap();
    let cases = app.select(&Selection::Doubts).await.unwrap();

    let mut terminal = Scripted { typed: keys.chars().collect(), shown: String::new() };
    let ending = run(&cases, &app, locale, &mut terminal).await.unwrap();
    assert_eq!(terminal.typed.len(), 0);
    let describe = |state: Case| {
        let place = state.place.map(|Place { id, name, .. }| {
            let number = state.candidates.iter().position(|candidate| candidate.place.id == id);
            number.map_or(format!(" {name}"), |index| format!(" #{}", index + 1))
        });
        format!("{} by {}{}", state.answer.status, state.answer.decided_by.unwrap(), place.unwrap_or_default())
    };
    (ending, terminal.shown, app.cases(&cases).await.unwrap().into_iter().map(describe).collect())
}

#[tokio::test]
async fn one_key_settles_each_case() {
    let (ending, screen, after) = typing("2n").await;
    assert_eq!(ending, Ending { decided: 2, interrupted: false });
    assert_eq!(after, ["matched by person #2", "not_found by person"]);
    assert!(screen.lines().any(|line| line.contains("店名: 赤岩火锅") && line.contains("赤岩火锅(")), "{screen}");
}

#[tokio::test]
async fn a_bad_key_or_id_stays_on_the_case() {
    let (_, screen, after) = typing("x9inowhere\ni\nsiB0TEST0007\n").await;
    assert!(screen.contains("there is no candidate 9") && screen.contains("there is no place"), "{screen}");
    assert_eq!(after, ["ambiguous by rules", "matched by person 半山月面馆"]);
}

#[tokio::test]
async fn going_back_corrects_or_undoes() {
    assert_eq!(typing("b1b3q").await.2[0], "matched by person #3");
    let (ending, _, after) = typing("1buq").await;
    assert_eq!((ending.decided, after[0].as_str()), (0, "ambiguous by rules"));
}

#[tokio::test]
async fn ctrl_c_keeps_what_was_decided() {
    let (ending, _, after) = typing(&format!("1{CTRL_C}")).await;
    assert_eq!(ending, Ending { decided: 1, interrupted: true });
    assert_eq!(after, ["matched by person #1", "not_found by rules"]);
}

#[tokio::test]
async fn the_screen_speaks_chinese() {
    let (_, screen, _) = typing_in(Locale::Zh, "92n").await;
    assert!(screen.contains("待确认") && screen.contains("没有第 9 个候选"), "{screen}");
    let english = regex::Regex::new("[a-z]{2,} [a-z]{2,}").unwrap();
    assert!(!english.is_match(&screen), "{screen}");
}
