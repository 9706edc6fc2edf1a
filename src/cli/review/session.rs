//! Settling cases one key at a time.

use std::collections::HashSet;
use std::io;

use console::{Key, style};

use super::card;
use crate::app::App;
use crate::app::decide::{Choice, Refusal, no_such_candidate, refusal};
use crate::app::review::{Case, CaseKey};
use crate::messages::{Locale, Message};

/// A keyboard and a screen.
pub trait Terminal {
    fn width(&self) -> usize;
    fn show(&mut self, line: &str) -> io::Result<()>;
    async fn key(&mut self) -> io::Result<Key>;
    async fn line(&mut self, prompt: &str) -> io::Result<String>;
}

/// How a session ended. Every decision was stored as it was made.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Ending {
    pub decided: usize,
    pub interrupted: bool,
}

#[derive(Debug, PartialEq, Eq)]
enum Action {
    Choose(Choice),
    TypeId,
    Skip,
    Back,
    Quit,
    Interrupt,
}

impl Action {
    fn of(key: &Key) -> Option<Self> {
        let letter = if let Key::Char(c) = key { c.to_ascii_lowercase() } else { '\0' };
        Some(match (key, letter) {
            (_, '0'..='9' | '０'..='９') => Self::Choose(letter.to_string().parse().ok()?),
            (_, 'n') => Self::Choose(Choice::None),
            (_, 'u') => Self::Choose(Choice::Undo),
            (_, 'i') => Self::TypeId,
            (Key::Enter | Key::ArrowRight, _) | (_, 's' | ' ') => Self::Skip,
            (Key::Backspace | Key::ArrowLeft, _) | (_, 'b') => Self::Back,
            (Key::Escape, _) | (_, 'q' | '\u{4}') => Self::Quit,
            (Key::CtrlC, _) => Self::Interrupt,
            _ => return None,
        })
    }
}

pub async fn run(cases: &[CaseKey], app: &App, locale: Locale, terminal: &mut impl Terminal) -> anyhow::Result<Ending> {
    let mut decider = app.decider().await?;
    let (mut index, mut decided) = (0, HashSet::new());
    'cases: while let Some(key) = cases.get(index) {
        let case = app.cases(std::slice::from_ref(key)).await?.pop().unwrap_or_default();
        let progress = msg!("review-progress", number = index + 1, total = cases.len());
        locale.scope(|| present(&case, &progress, terminal))?;
        loop {
            let choice = match Action::of(&terminal.key().await?) {
                None => continue,
                Some(Action::Interrupt) => return Ok(Ending { decided: decided.len(), interrupted: true }),
                Some(Action::Quit) => break 'cases,
                Some(Action::Skip) => break index += 1,
                Some(Action::Back) => break index = index.saturating_sub(1),
                Some(Action::Choose(choice)) => Ok(choice),
                Some(Action::TypeId) => match terminal.line(&locale.show(msg!("review-ask-id"))).await?.trim() {
                    "" => continue,
                    typed => typed.parse().map_err(refusal),
                },
            };
            let is_undo = matches!(choice, Ok(Choice::Undo));
            match async { decider.choose(&case.lookup_id, as_shown(choice?, &case)?).await }.await {
                Ok(outcome) => {
                    terminal.show(&style(format!("→ {}", locale.show(&outcome.told))).green().to_string())?;
                    if !is_undo {
                        decided.insert(index);
                        break index += 1;
                    } else if outcome.changed {
                        decided.remove(&index);
                        break;
                    }
                }
                Err(error) => terminal.show(&style(locale.show(error.downcast::<Refusal>()?)).red().to_string())?,
            }
        }
    }
    Ok(Ending { decided: decided.len(), interrupted: false })
}

fn present(case: &Case, progress: &Message, terminal: &mut impl Terminal) -> io::Result<()> {
    let keys = match case.candidates.len() {
        0 => msg!("review-keys"),
        count => Message::join([msg!("review-number-keys", count), msg!("review-keys")], " · "),
    };
    let mut lines = card::render(case, &progress.to_string(), terminal.width());
    lines.extend([String::new(), style(keys).cyan().to_string()]);
    lines.iter().try_for_each(|line| terminal.show(line))
}

/// A number means the candidate on the screen, even if a run has ranked them anew since.
fn as_shown(choice: Choice, case: &Case) -> anyhow::Result<Choice> {
    let Choice::Candidate(number) = choice else { return Ok(choice) };
    let shown = number.checked_sub(1).and_then(|index| case.candidates.get(index));
    let shown = shown.ok_or_else(|| no_such_candidate(number, case.candidates.len()))?;
    Ok(Choice::Place(shown.place.id.clone()))
}

#[cfg(test)]
mod tests;
