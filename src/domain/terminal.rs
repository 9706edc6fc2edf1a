//! Outside text on its way to a terminal.

/// Whether `letter` can drive a terminal, or reverse the direction of what follows.
pub fn is_unprintable(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with a space for each such character.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

/// The same for text that has its own line breaks and tabs.
pub fn printable_lines(text: &str) -> String {
    text.replace(|letter| is_unprintable(letter) && !matches!(letter, '\n' | '\t'), " ")
}
