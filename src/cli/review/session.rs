//! Settling cases one key at a time.

use std::collections::HashMap;
use std::io;

use console::{Key, style};

use super::card;
use crate::app::App;
use crate::app::decide::{Channel, Choice, Refusal, Step, refusal};
use crate::app::review::Case;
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
    /// Takes back this session's step on this row.
    TakeBack,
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
            (_, 'u') => Self::TakeBack,
            (_, 'i') => Self::TypeId,
            (Key::Enter | Key::ArrowRight, _) | (_, 's' | ' ') => Self::Skip,
            (Key::Backspace | Key::ArrowLeft, _) | (_, 'b') => Self::Back,
            (Key::Escape, _) | (_, 'q' | '\u{4}') => Self::Quit,
            (Key::CtrlC, _) => Self::Interrupt,
            _ => return None,
        })
    }
}

/// `keys` are those of the rows to show.
pub async fn run(keys: &[String], app: &App, locale: Locale, terminal: &mut impl Terminal) -> anyhow::Result<Ending> {
    let mut decider = app.decider(Channel::Terminal, None).await?;
    let mut steps: HashMap<usize, Vec<Step>> = HashMap::new();
    let decided = |steps: &HashMap<usize, Vec<Step>>| steps.values().filter(|steps| !steps.is_empty()).count();
    let mut index = 0;
    'cases: while let Some(key) = keys.get(index) {
        let read = async || anyhow::Ok(app.cases(std::slice::from_ref(key)).await?.pop().unwrap_or_default());
        let case = read().await?;
        let progress = msg!("review-progress", number = index + 1, total = keys.len());
        locale.scope(|| present(&case, &progress, terminal))?;
        loop {
            let choice = match Action::of(&terminal.key().await?) {
                None => continue,
                Some(Action::Interrupt) => return Ok(Ending { decided: decided(&steps), interrupted: true }),
                Some(Action::Quit) => break 'cases,
                Some(Action::Skip) => break index += 1,
                Some(Action::Back) => break index = index.saturating_sub(1),
                Some(Action::TakeBack) => None,
                Some(Action::Choose(choice)) => Some(Ok(choice)),
                Some(Action::TypeId) => match terminal.line(&locale.show(msg!("review-ask-id"))).await?.trim() {
                    "" => continue,
                    typed => Some(typed.parse().map_err(refusal)),
                },
            };
            let (moves_on, own) = (choice.is_some(), steps.entry(index).or_default());
            let done = async {
                let Some(choice) = choice else {
                    decider.take_back(own.last().ok_or_else(|| refusal(msg!("review-no-own-step")))?).await?;
                    own.pop();
                    return anyhow::Ok(msg!("choice-undone"));
                };
                let outcome = decider.choose(vec![(case.seen(), case.clone())], choice?).await?;
                own.extend(outcome.steps);
                Ok(outcome.told)
            };
            match done.await {
                Ok(told) => {
                    terminal.show(&style(format!("→ {}", locale.show(told))).green().to_string())?;
                    break index += usize::from(moves_on);
                }
                Err(error) => {
                    terminal.show(&style(locale.show(error.downcast::<Refusal>()?)).red().to_string())?;
                    // The next choice is made on the row as it is now.
                    if read().await?.seen() != case.seen() {
                        break;
                    }
                }
            }
        }
    }
    Ok(Ending { decided: decided(&steps), interrupted: false })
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

#[cfg(test)]
mod tests;
