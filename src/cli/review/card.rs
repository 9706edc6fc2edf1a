//! One case laid out for a terminal: the row on the left, its candidates on the right.

use console::{Alignment, measure_text_width, pad_str, style};

use crate::app::review::{Case, whereabouts};
use crate::domain::place::Place;
use crate::domain::terminal::printable;
use crate::domain::verdict::Candidate;
use crate::messages::Message;

/// In a narrower terminal the candidates go below the row.
const SIDE_BY_SIDE_FROM: usize = 72;
const WIDEST: usize = 140;
const NARROWEST: usize = 20;
const GUTTER: &str = " │ ";
const LINES_PER_TEXT: usize = 3;
const MAX_CELLS: usize = 12;

/// Lines no wider than `width`. `progress` is such as `3 of 20`.
pub fn render(case: &Case, progress: &str, width: usize) -> Vec<String> {
    let width = width.clamp(NARROWEST, WIDEST);
    let mut status = Message::term("status", case.answer.status.into());
    if let Some(by) = case.answer.decided_by {
        status = msg!("review-status-by", status, by = Message::term("decided-by", by.into()));
    }
    let title = format!("{progress} · {} · {status}", case.position());
    let mut lines = vec![style("─".repeat(width)).dim().to_string()];
    lines.extend(wrap(&title, width).into_iter().map(|line| style(line).bold().to_string()));
    lines.extend(wrap(&case.reason().to_string(), width));
    if let Some(Place { id, name, .. }) = &case.place {
        lines.extend(wrap(&msg!("review-now", name, id).to_string(), width));
    }
    lines.push(String::new());
    if width < SIDE_BY_SIDE_FROM {
        lines.extend([row(case, width), vec![String::new()], candidates(case, width)].concat());
        return lines;
    }
    let left_width = width * 2 / 5;
    let (left, right) = (row(case, left_width), candidates(case, width - left_width - measure_text_width(GUTTER)));
    for index in 0..left.len().max(right.len()) {
        let [left, right] = [&left, &right].map(|side| side.get(index).map_or("", String::as_str));
        lines.push(format!("{}{}{right}", pad_str(left, left_width, Alignment::Left, None), style(GUTTER).dim()));
    }
    lines
}

fn row(case: &Case, width: usize) -> Vec<String> {
    let mut filled: Vec<_> = case.shown_cells().collect();
    filled.sort_by_key(|(_, cell)| cell != case.keyword());
    filled.into_iter().take(MAX_CELLS).flat_map(|(column, cell)| wrap(&format!("{column}: {cell}"), width)).collect()
}

fn candidates(case: &Case, width: usize) -> Vec<String> {
    if case.candidates.is_empty() {
        return wrap(&msg!("review-no-candidates").to_string(), width);
    }
    let mut lines = Vec::new();
    for (number, candidate) in (1..).zip(&case.candidates) {
        for (index, name) in wrap(&candidate.place.name, width - 3).into_iter().enumerate() {
            let key = if index == 0 { format!("{number:<3}") } else { "   ".into() };
            lines.push(format!("{}{}", style(key).cyan().bold(), style(name).bold()));
        }
        lines.extend(wrap(&whereabouts(candidate), width - 3).into_iter().map(|line| format!("   {line}")));
        lines.extend(wrap(&facts(candidate), width - 3).into_iter().map(|line| format!("   {}", style(line).dim())));
    }
    lines
}

fn facts(Candidate { place, .. }: &Candidate) -> String {
    let rating = place.rating.map(|stars| msg!("review-rating", stars = format!("{stars:.1}")).to_string());
    let price = place.price.map(|yuan| format!("¥{yuan}"));
    let facts = [Some(place.source_id().to_owned()), place.cuisine.clone(), rating, price, place.phone.clone()];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// Breaks text by display width, in which a Chinese character counts twice, and keeps English words whole.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for c in printable(text).chars() {
        if measure_text_width(&format!("{line}{c}")) > width {
            if lines.len() + 1 == LINES_PER_TEXT {
                line.pop();
                line.push('…');
                break;
            }
            let word_start = line.rfind(' ').filter(|&at| c.is_ascii_graphic() && line[at..].is_ascii());
            let word = word_start.map(|at| line.split_off(at)).unwrap_or_default();
            lines.push(std::mem::replace(&mut line, word.trim_start().into()));
        }
        if c != ' ' || !line.is_empty() {
            line.push(c);
        }
    }
    lines.extend(Some(line).filter(|line| !line.is_empty()));
    lines
}

#[cfg(test)]
mod tests {
    use console::strip_ansi_codes;

    use super::*;
    use crate::domain::answer::Answer;

    fn card(text: &str, width: usize) -> Vec<String> {
        let place = Place { id: "amap:B01".into(), name: text.into(), address: Some(text.into()), ..Place::default() };
        let candidates = vec![Candidate { place: place.into(), score: 0.5, distance: Some(1234.0) }; 2];
        let mut case = Case::default();
        case.stored.row.cells.0 = vec![("店名".into(), text.into()), ("id".into(), "7".into())];
        render(&Case { answer: Answer::default().because(text.into()), candidates, ..case }, "1 of 1", width)
    }

    #[test]
    fn columns_line_up_whatever_the_script() {
        let lines = card(&"青禾小馆 Green (云杉路店)".repeat(9), 80);
        let gutters: Vec<_> =
            lines.iter().filter_map(|line| Some(measure_text_width(line.split_once('│')?.0))).collect();
        assert!(gutters.len() > 4 && gutters.iter().all(|&at| at == 33), "{gutters:?}");
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        for width in NARROWEST..=WIDEST {
            for line in card(&"a b青禾小馆 abcdefghijklmnopqrstuvwxyz".repeat(20), width) {
                assert!(measure_text_width(&line) <= width, "{width}: {line}");
            }
        }
    }

    #[test]
    fn outside_text_cannot_drive_the_terminal() {
        let shown = card("面\u{1b}[2J\u{9b}馆\u{7}\r\u{202e}", 80).concat();
        assert!(strip_ansi_codes(&shown).contains("面 [2J 馆"), "{shown}");
        assert!(!shown.contains(['\u{9b}', '\u{7}', '\r', '\u{202e}']));
    }

    #[test]
    fn words_stay_whole_and_long_text_is_cut() {
        assert_eq!(wrap("two branches fit", 9), ["two", "branches", "fit"]);
        assert_eq!(wrap("一二三四五六七八", 4), ["一二", "三四", "五…"]);
    }
}
