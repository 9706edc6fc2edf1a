//! A lookup's trace, for a person to read.

use std::fmt::Display;

use crate::decisions::cases::Case;
use crate::domain::terminal::printable;
use crate::domain::trace::{Scored, Step};
use crate::messages::{Locale, Message};

const LONGEST_LABEL: usize = 90;

/// `steps` is `None` when the trace has expired.
pub fn as_text(case: &Case, steps: Option<&[Step]>, locale: Locale) -> String {
    let candidate = |score: f64, name: &str, id: &str| Message::from(format!("  {score:.2}  {name}  {id}"));
    let mut lines = vec![msg!("explain-title", keyword = case.query.keyword, id = case.lookup_id)];
    for step in steps.unwrap_or_default() {
        match step {
            Step::Parsed { parts } => lines.push(msg!("explain-parsed", parts = labelled(parts))),
            Step::Call { service, request, outcome, cached } => {
                lines.push(msg!("explain-call", service = marked(service, *cached), request, outcome));
            }
            Step::Candidates { ranked } => {
                lines.push(msg!("explain-candidates"));
                lines.extend(ranked.iter().map(|Scored { id, name, score }| candidate(*score, name, id)));
            }
            Step::Message { role, text } => {
                lines.push(msg!("explain-message", role = Message::term("explain-role", role)));
                lines.extend(text.lines().map(|line| format!("  | {line}").into()));
            }
            Step::Note { text } => lines.push(msg!("explain-note", text)),
        }
    }
    if steps.is_none() {
        lines.extend([msg!("explain-expired"), msg!("explain-candidates")]);
        lines.extend(case.candidates.iter().map(|kept| candidate(kept.score, &kept.place.name, &kept.place.id)));
    }
    lines.extend([msg!("explain-verdict", verdict = verdict(case)), msg!("explain-reason", reason = case.reason())]);
    if case.tokens > 0 {
        lines.push(msg!("explain-usage", tokens = case.tokens, cost = format!("{:.6}", case.cost)));
    }
    lines.iter().map(|line| printable(&locale.show(line)) + "\n").collect()
}

pub fn as_mermaid(case: &Case, steps: Option<&[Step]>, locale: Locale) -> String {
    let label = |text: &dyn Display| label(&locale.show(text));
    let note = |text: &dyn Display| format!("Note over enrich: {}", label(text));
    let mut lines = vec!["participant enrich".into(), note(&case.query.keyword)];
    for step in steps.unwrap_or_default() {
        match step {
            Step::Parsed { parts } => lines.push(note(&labelled(parts))),
            Step::Call { service, request, outcome, cached } => {
                let name = locale.show(service).trim_start_matches("the ").replace(|c: char| !c.is_alphanumeric(), "_");
                lines.push(format!("enrich->>{name}: {}", label(request)));
                lines.push(format!("{name}-->>enrich: {}", locale.show(marked(&label(outcome).into(), *cached))));
            }
            Step::Candidates { ranked } => {
                let rows: Vec<_> =
                    ranked.iter().map(|Scored { name, score, .. }| label(&format!("{score:.2} {name}"))).collect();
                lines.extend((!rows.is_empty()).then(|| format!("Note over enrich: {}", rows.join("<br/>"))));
            }
            Step::Message { role, text } => {
                lines.push(note(&Message::join([Message::term("explain-role", role), text.into()], ": ")));
            }
            Step::Note { text } => lines.push(note(text)),
        }
    }
    lines.extend(steps.is_none().then(|| note(&msg!("explain-expired"))));
    lines.push(format!("{}<br/>{}", note(&verdict(case)), label(&case.reason())));
    format!("sequenceDiagram\n    {}\n", lines.join("\n    "))
}

fn marked(text: &Message, cached: bool) -> Message {
    if cached { msg!("explain-cached", text) } else { text.clone() }
}

fn labelled(parts: &[(Message, String)]) -> Message {
    Message::phrases(parts.iter().map(|(label, text)| Message::join([label.clone(), text.into()], " = ")))
}

fn verdict(case: &Case) -> Message {
    let place = case.place.as_ref().map(|place| format!("{} ({})", place.name, place.id).into());
    let verdict = Message::join([Message::term("status", case.answer.status.into())].into_iter().chain(place), " ");
    let Some((by, confidence)) = case.answer.decided_by.zip(case.answer.confidence) else { return verdict };
    msg!(
        "explain-decided",
        verdict,
        by = Message::term("decided-by", by.into()),
        confidence = format!("{confidence:.2}")
    )
}

/// One short line in which nothing is Mermaid's syntax or HTML.
fn label(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | ';' | '<' | '>' | '&' | '"' | '%' | '`' | '$' => format!("#{};", u32::from(c)),
        c => c.into(),
    };
    let ellipsis = if text.chars().nth(LONGEST_LABEL).is_some() { "…" } else { "" };
    printable(text).chars().take(LONGEST_LABEL).map(escape).collect::<String>() + ellipsis
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_cannot_end_a_diagram_line_or_open_a_tag() {
        assert_eq!(label("a;\nb<i>#%%"), "a#59; b#60;i#62;#35;#37;#37;");
    }
}
