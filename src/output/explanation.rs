//! A lookup's trace, for a person to read.

use crate::domain::trace::{Scored, Step};
use crate::messages::Message;
use crate::store::StoredAnswer;

const EXPIRED: &str = "The trace has expired (--cache-for). --redo makes a new one.";
const LONGEST_LABEL: usize = 90;

pub fn as_text(answer: &StoredAnswer, steps: Option<&[Step]>) -> String {
    let mut lines = vec![format!("{} (lookup {})", answer.query.keyword, answer.lookup_id)];
    for step in steps.unwrap_or_default() {
        match step {
            Step::Parsed { parts } => lines.push(format!("Parsed: {}", labelled(parts))),
            Step::Call { service, request, outcome, cached } => {
                lines.push(format!(
                    "Call to {service}{}: {request} → {outcome}",
                    if *cached { " (cached)" } else { "" }
                ));
            }
            Step::Candidates { ranked } => {
                lines.push("Candidates:".into());
                lines.extend(ranked.iter().map(|Scored { id, name, score }| format!("  {score:.2}  {name}  {id}")));
            }
            Step::Message { role, text } => {
                lines.push(format!("Message ({role}):"));
                lines.extend(text.lines().map(|line| format!("  | {line}")));
            }
            Step::Note { text } => lines.push(format!("Note: {text}")),
        }
    }
    if steps.is_none() {
        lines.extend([EXPIRED.into(), "Candidates:".into()]);
        lines.extend(
            answer.candidates.iter().map(|kept| format!("  {:.2}  {}  {}", kept.score, kept.place.name, kept.place.id)),
        );
    }
    lines.push(format!("Verdict: {}", verdict(answer)));
    lines.push(format!("Reason: {}", answer.reason));
    if answer.tokens > 0 {
        lines.push(format!("Used {} tokens, costing {:.6}", answer.tokens, answer.cost));
    }
    // Outside text must not drive the terminal.
    lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
}

pub fn as_mermaid(answer: &StoredAnswer, steps: Option<&[Step]>) -> String {
    let note = |text: &str| format!("Note over enrich: {}", label(text));
    let mut lines = vec!["participant enrich".into(), note(&answer.query.keyword)];
    for step in steps.unwrap_or_default() {
        match step {
            Step::Parsed { parts } => lines.push(note(&labelled(parts))),
            Step::Call { service, request, outcome, cached } => {
                let name = service.to_string().trim_start_matches("the ").replace(|c: char| !c.is_alphanumeric(), "_");
                lines.push(format!("enrich->>{name}: {}", label(&request.to_string())));
                lines.push(format!(
                    "{name}-->>enrich: {}{}",
                    label(&outcome.to_string()),
                    if *cached { " (cached)" } else { "" }
                ));
            }
            Step::Candidates { ranked } => {
                let rows: Vec<_> =
                    ranked.iter().map(|Scored { name, score, .. }| label(&format!("{score:.2} {name}"))).collect();
                lines.extend((!rows.is_empty()).then(|| format!("Note over enrich: {}", rows.join("<br/>"))));
            }
            Step::Message { role, text } => lines.push(note(&format!("{role}: {text}"))),
            Step::Note { text } => lines.push(note(&text.to_string())),
        }
    }
    lines.extend(steps.is_none().then(|| note(EXPIRED)));
    lines.push(format!("{}<br/>{}", note(&verdict(answer)), label(&answer.reason.to_string())));
    format!("sequenceDiagram\n    {}\n", lines.join("\n    "))
}

fn labelled(parts: &[(Message, String)]) -> String {
    parts.iter().map(|(label, text)| format!("{label} = {text}")).collect::<Vec<_>>().join(", ")
}

fn verdict(answer: &StoredAnswer) -> String {
    let place = answer.place_id.as_ref().map(|id| {
        let chosen = answer.candidates.iter().find(|candidate| candidate.place.id == *id);
        chosen.map_or_else(|| format!(" {id}"), |candidate| format!(" {} ({id})", candidate.place.name))
    });
    let decider = answer.decided_by.zip(answer.confidence).map(|(by, sure)| format!(", by {by}, confidence {sure:.2}"));
    format!("{}{}{}", answer.status, place.unwrap_or_default(), decider.unwrap_or_default())
}

/// One short line in which nothing is Mermaid's syntax or HTML.
fn label(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | ';' | '<' | '>' | '&' | '"' | '%' | '`' | '$' => format!("#{};", u32::from(c)),
        c if c.is_control() => " ".into(),
        c => c.into(),
    };
    let ellipsis = if text.chars().nth(LONGEST_LABEL).is_some() { "…" } else { "" };
    text.chars().take(LONGEST_LABEL).map(escape).collect::<String>() + ellipsis
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_cannot_end_a_diagram_line_or_open_a_tag() {
        assert_eq!(label("a;\nb<i>#%%"), "a#59; b#60;i#62;#35;#37;#37;");
    }
}
