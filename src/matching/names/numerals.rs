//! Chinese numerals as digits, since one platform writes 二店 where another writes 2店.

use std::borrow::Cow;

const DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];

/// `text` with each run of numerals in digits: 二十八 is 28, and 一九 is 19.
pub fn in_digits<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let text = text.into();
    if !text.contains(|c| c == '十' || DIGITS.contains(&c)) {
        return text;
    }
    let mut written = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    let mut follows_numeral = false;
    while let Some(c) = letters.next() {
        match DIGITS.iter().position(|digit| *digit == c).and_then(|value| char::from_digit(value as u32, 10)) {
            Some(digit) => written.push(digit),
            None if c == '十' => {
                written.extend((!follows_numeral).then_some('1'));
                written.extend((!letters.peek().is_some_and(|next| DIGITS.contains(next))).then_some('0'));
            }
            None => written.push(c),
        }
        follows_numeral = DIGITS.contains(&c);
    }
    written.into()
}

/// The runs of digits in `text`.
pub fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect()
}
