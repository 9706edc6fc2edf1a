//! What is taken out of other people's text before it is stored, logged or sent on.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::text::pattern;
use url::form_urlencoded;

const MOBILE_MASK: &str = "[mobile]";
const CARD_MASK: &str = "[card]";
const MOBILE_DIGITS: usize = 11;
/// What may stand between any two digits after the first three.
const SPACERS: &str = " -.－–—\u{a0}\u{3000}";
/// What may also stand between the groups of three, four and four. Anywhere else, these make a list of prices.
const GROUP_MARKS: &str = "/／\\·•・_＿~～〜*+()（）";
const LONGEST_GAP: usize = 3;
const LONGEST_ERROR: usize = 300;

/// Keys and account ids by their usual prefixes, and keys that a provider has starred out only in part.
static CREDENTIAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)[\w-]*\*{3,}[\w*-]*|\b(?:(?:sk|c?ak|org|proj|tvly)[-_]|AIza)[\w*-]+"));

/// A run of digits, also in the groups in which card numbers are written.
static LONG_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        &"#{6}[ -]#{8}[ -]#{3}[0-9０-９XxＸｘ]|#{4}(?:[ -]#{4}){3}(?:[ -]#{1,3}[XxＸｘ]?)?#*|#{15,}[XxＸｘ]?"
            .replace('#', "[0-9０-９]"),
    )
});

/// A URL, or a part of one, with percent-encoding in it.
static ENCODED: LazyLock<Regex> = LazyLock::new(|| pattern("[!-~]*%[0-9A-Fa-f]{2}[!-~]*"));

/// `text` with every mainland mobile number masked. A landline belongs to a shop, and stays.
pub fn mask_mobiles(text: &str) -> Cow<'_, str> {
    let masked = mask_plain(text);
    if !masked.contains('%') {
        return masked;
    }
    let mask_encoded = |found: &Captures| {
        let mut decoded = form_urlencoded::parse(found[0].as_bytes()).flat_map(<[_; 2]>::from);
        if decoded.any(|part| mask_plain(&part) != part) { MOBILE_MASK.to_owned() } else { found[0].to_owned() }
    };
    Cow::Owned(ENCODED.replace_all(&masked, mask_encoded).into_owned())
}

/// `text` with every identity and bank card number masked.
fn mask_cards(text: &str) -> Cow<'_, str> {
    LONG_NUMBER.replace_all(text, |found: &Captures| {
        let digits: Vec<u32> = found[0].chars().filter_map(digit).collect();
        if is_identity(&digits) || is_bank_card(&digits) { CARD_MASK.to_owned() } else { found[0].to_owned() }
    })
}

/// An area's six digits, then a date of birth. A mistyped check digit leaves it just as private.
fn is_identity(digits: &[u32]) -> bool {
    let is_day = |at: usize| {
        let number = |at: usize| digits[at] * 10 + digits[at + 1];
        (1..=12).contains(&number(at)) && (1..=31).contains(&number(at + 2))
    };
    match digits.len() {
        15 => is_day(8),
        17 | 18 => matches!(digits[6..8], [1, 9] | [2, 0]) && is_day(10),
        _ => false,
    }
}

/// UnionPay's prefix, or another issuer's with a valid Luhn digit. What follows the longest card may be another number.
fn is_bank_card(digits: &[u32]) -> bool {
    let passes_luhn = |digits: &[u32]| {
        let values = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, factor)| digit * factor);
        values.map(|value| value / 10 + value % 10).sum::<u32>().is_multiple_of(10)
    };
    let is_valid = || passes_luhn(digits) || digits.get(..16).is_some_and(passes_luhn);
    digits.len() >= 15 && (digits.starts_with(&[6, 2]) || digits[0] >= 3 && is_valid())
}

fn mask_plain(text: &str) -> Cow<'_, str> {
    // Most text has too few digits. A full-width one begins with the byte EF.
    if text.bytes().filter(|byte| matches!(byte, b'0'..=b'9' | 0xEF)).count() < MOBILE_DIGITS {
        return text.into();
    }
    let mut masked = String::new();
    let mut copied = 0;
    let mut after_digit = false;
    for (at, letter) in text.char_indices() {
        let is_digit = digit(letter).is_some();
        if is_digit
            && !after_digit
            && at >= copied
            && let Some(rest) = after_mobiles(&text[at..])
        {
            let (before, end) = (&text[copied..at], text.len() - rest.len());
            let closes_bracket = text[at..end].contains([')', '）']);
            masked.extend([before.strip_suffix(['(', '（']).filter(|_| closes_bracket).unwrap_or(before), MOBILE_MASK]);
            copied = end;
        }
        after_digit = is_digit;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

/// What follows the mobile numbers that `text` starts with. `None` if they are only a part of a longer number.
fn after_mobiles(text: &str) -> Option<&str> {
    let mut rest = after_mobile(text)?;
    while rest.chars().next().and_then(digit).is_some() {
        rest = after_mobile(rest)?;
    }
    Some(rest)
}

/// What follows one number and its dialling prefix.
fn after_mobile(text: &str) -> Option<&str> {
    let number = ["0086", "086", "86", "0"].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(text);
    let mut letters = number.chars();
    for position in 0..MOBILE_DIGITS {
        let (longest_gap, marks) = match position {
            0..3 => (0, ""),
            3 | 7 => (LONGEST_GAP, GROUP_MARKS),
            _ => (1, ""),
        };
        let is_gap = |letter: char| SPACERS.contains(letter) || marks.contains(letter);
        let letter = letters.by_ref().take(longest_gap + 1).find(|&letter| !is_gap(letter))?;
        if matches!((position, digit(letter)?), (0, 0 | 2..) | (1, 0..=2)) {
            return None;
        }
    }
    Some(letters.as_str())
}

fn digit(letter: char) -> Option<u32> {
    letter.to_digit(10).or_else(|| ('０'..='９').contains(&letter).then(|| u32::from(letter) - u32::from('０')))
}

/// `text` as one line of at most `longest` characters, without control characters, invisible ones, or mobile or card numbers.
pub fn safe_line(text: &str, longest: usize) -> String {
    let mut line = String::with_capacity(text.len());
    let is_dropped = |letter: char| letter.is_whitespace() || is_invisible(letter);
    for piece in text.split_inclusive(is_dropped) {
        line.push_str(piece.trim_end_matches(is_dropped));
        if piece.ends_with(char::is_whitespace) && !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
    }
    line.truncate(line.trim_end().len());
    // Masked before it is cut, or the cut could leave most of a number behind.
    line = mask_mobiles(&mask_cards(&line)).into_owned();
    if line.chars().count() > longest.max(1) {
        line = line.chars().take(longest.saturating_sub(1)).chain(['…']).collect();
    }
    line
}

fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(letter, '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// A service's error message, short and without the parts of keys and account ids that some of them repeat.
pub fn safe_error(message: &str) -> String {
    safe_line(&CREDENTIAL.replace_all(message, "[redacted]"), LONGEST_ERROR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mobile_number_is_masked_however_it_is_written() {
        for number in [
            "13800001111",
            "138-0000-1111",
            "138 0000 1111",
            "１３８００００１１１１",
            "8613800001111",
            "138 - 0000 - 1111",
            "(138)00001111",
            "（138） 0000-1111",
            "138/0000/1111",
            "138·0000·1111",
            "138_0000_1111",
            "138~0000~1111",
            "1380000111115900002222",
            "https://food.example/?tel=%31%33%38%30%30%30%30%31%31%31%31",
            "tel%2013800001111",
            "138%200000%201111",
        ] {
            assert_eq!(mask_mobiles(&format!("订座{number}，谢谢")), "订座[mobile]，谢谢");
        }
        assert_eq!(mask_mobiles("+86 13800001111;15900002222"), "+86 [mobile];[mobile]");
    }

    #[test]
    fn identity_and_bank_card_numbers_are_masked_and_order_numbers_stay() {
        for number in [
            "11010119900101000X",
            "110101 19900101 0007",
            "110101900101000",
            "6222000000000000004",
            "6222 0000 0000 0000 004",
            "４１１１１１１１１１１１１１１１",
        ] {
            assert_eq!(safe_line(&format!("卡号{number}，谢谢"), 99), "卡号[card]，谢谢");
        }
        assert_eq!(safe_line("订单2013800001111999", 99), "订单2013800001111999");
    }

    #[test]
    fn other_numbers_stay() {
        for text in [
            "0571-88880000",
            "400-100-2000",
            "120.123456,30.123456",
            "订单2013800001111999",
            "13:00-14:30",
            "套餐138/168/198/88元",
            "138~168元",
            "1380000111120260101000",
            "https://food.example/%E9%9D%A2?off=15%25",
        ] {
            assert_eq!(mask_mobiles(text), text);
        }
    }

    #[test]
    fn neither_invisible_characters_nor_the_cut_let_a_number_through() {
        assert_eq!(safe_line("打138\u{200b}0000\0\n1111", 50), "打[mobile]");
        assert_eq!(safe_line("请拨打电话13800001111", 12), "请拨打电话[mobil…");
        assert_eq!(safe_line(" 正好 四 ", 4), "正好 四");
    }

    #[test]
    fn parts_of_keys_and_account_ids_leave_error_messages() {
        let message = safe_error("账户org-77aa <ak-f00d> has key: ****9z9z, not sk-ab***cd. Risk-free task-list");
        assert_eq!(message, "账户[redacted] <[redacted]> has key: [redacted], not [redacted]. Risk-free task-list");
    }
}
