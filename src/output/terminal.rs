//! Outside text on its way to a terminal.

/// `text` without the characters that drive a terminal or change the direction of writing.
pub fn printable(text: &str) -> String {
    let sets_direction =
        |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() || sets_direction(c), " ")
}
