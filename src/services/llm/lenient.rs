//! Finds the JSON in what a model wrote. It forgives wrapping and quoting, and never guesses at a missing part.

use serde_json::{Map, Value};

/// Deeper than any answer, and shallow enough for the recursive JSON5 parser.
const MAX_DEPTH: usize = 16;
/// Keeps the search linear in a text full of braces.
const MAX_ATTEMPTS: usize = 64;

/// The outermost JSON objects in `text`, in order.
pub fn json_objects(text: &str) -> Vec<Map<String, Value>> {
    if let Ok(object) = serde_json::from_str(text) {
        return vec![object];
    }
    let mut objects = Vec::new();
    let mut rest = text;
    for _ in 0..MAX_ATTEMPTS {
        let Some(start) = rest.find('{') else { break };
        rest = &rest[start..];
        let Some(span) = balanced(rest) else {
            rest = &rest[1..];
            continue;
        };
        objects.extend(serde_json::from_str(span).ok().or_else(|| relaxed(span)));
        rest = &rest[span.len()..];
    }
    objects
}

/// Comments could hide a quote from [`balanced`], and with it any depth of nesting, so brackets are counted again.
fn relaxed(span: &str) -> Option<Map<String, Value>> {
    (span.matches(['{', '[']).count() <= MAX_DEPTH * 4).then(|| json5::from_str(span).ok())?
}

/// The start of `text`, up to the bracket that closes its first.
fn balanced(text: &str) -> Option<&str> {
    let mut depth = 0_usize;
    let mut quote = None;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => drop(bytes.next()),
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{' | b'[') if depth == MAX_DEPTH => return None,
            (None, b'{' | b'[') => depth += 1,
            (None, b'}' | b']') if depth <= 1 => return text.get(..=at),
            (None, b'}' | b']') => depth -= 1,
            _ => {}
        }
    }
    None
}

/// `text` without its `<think>` block, whose drafts are not answers. Either tag may be missing.
pub(super) fn without_thoughts(text: &str) -> &str {
    // Inside valid JSON a tag is only quoted.
    if text.contains("think>") && serde_json::from_str::<serde::de::IgnoredAny>(text).is_err() {
        let spoken = text.rsplit_once("</think>").map_or(text, |(_, after)| after);
        return spoken.split_once("<think>").map_or(spoken, |(before, _)| before).trim();
    }
    text.trim()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn found(text: &str) -> Value {
        json_objects(without_thoughts(text)).into()
    }

    #[test]
    fn wrapping_and_quoting_are_forgiven() {
        assert_eq!(found("好的：\n```json\n{'a': \"it's 🍜}\", b: 2,}\n```"), json!([{"a": "it's 🍜}", "b": 2}]));
        assert_eq!(found(r#"[{"a": 1}, {"a": {"b": 2}}]"#), json!([{"a": 1}, {"a": {"b": 2}}]));
        assert_eq!(found(r#"Use {braces}, or { alone: {"a": 1}"#), json!([{"a": 1}]));
    }

    #[test]
    fn a_draft_in_the_thinking_is_not_an_answer() {
        assert_eq!(found(r#"<think>{"a": 0}</think>{"a": 1}"#), json!([{"a": 1}]));
        assert_eq!(found(r#"{"a": 0}</think> {"a": 1}"#), json!([{"a": 1}]));
        assert_eq!(found(r#"<think>perhaps {"a": 0}"#), json!([]));
        assert_eq!(found(r#"{"a": "</think>"}"#), json!([{"a": "</think>"}]));
    }

    #[test]
    fn a_missing_end_is_not_made_up() {
        assert_eq!(found(r#"{"a": "海边"#), json!([]));
    }

    #[test]
    fn deep_nesting_cannot_overflow_the_stack() {
        let (open, close) = ("[".repeat(100_000), "]".repeat(100_000));
        assert_eq!(found(&format!("{{a:{open}{close}}}")), json!([]));
        assert_eq!(found(&format!("{{/*'*/a:{open}{close}/*'*/}}")), json!([]));
    }
}
