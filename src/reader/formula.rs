//! Keeping text that looks like a formula from being run by a spreadsheet.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would take for a formula.
pub fn guard_formula(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

/// The exact inverse of [`guard_formula`].
pub fn unguard_formula(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// Text that already looks guarded is guarded again, or taking the guard off would change it.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    // A spreadsheet may trim the cell before it looks for a formula.
    let trimmed = bare.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{FEFF}');
    bare.starts_with(['\t', '\r']) || (trimmed.starts_with(['=', '+', '-', '@']) && !is_negative_number(trimmed))
}

/// `+8657100000001` is not let through as a number: a spreadsheet would drop its sign.
fn is_negative_number(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|rest| {
        rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') && rest.parse::<f64>().is_ok()
    })
}
