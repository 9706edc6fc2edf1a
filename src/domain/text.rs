//! Folds the many ways of writing one name into one.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use ferrous_opencc::OpenCC;
use ferrous_opencc::config::BuiltinConfig;
use pinyin::ToPinyin;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_canonical;

const FIRST_HAN: usize = 0x3400;
const HAN_COUNT: usize = 0xA000 - FIRST_HAN;

/// Compiles a pattern that is part of the program, never one from outside.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a built-in pattern is valid")
}

/// NFKC, lower case, simplified characters, no accents, letters and digits only.
pub fn fold(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_digit() || is_han(c) && simplified(c) == c) {
        return text.to_owned();
    }
    let mut folded = String::with_capacity(text.len());
    each_normal(text, |c| {
        if let Some(c) = fold_char(c) {
            folded.push(c);
        }
    });
    folded
}

/// What [`fold`] makes of one character that is already in NFKC.
pub fn fold_char(c: char) -> Option<char> {
    if is_han(c) {
        return Some(simplified(c));
    }
    if c.is_ascii() {
        return c.is_ascii_alphanumeric().then(|| c.to_ascii_lowercase());
    }
    let mut plain = None;
    if matches!(c, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}') {
        decompose_canonical(c, |part| plain = plain.or(Some(part)));
    }
    plain.unwrap_or(c).to_lowercase().next().filter(|c| c.is_alphanumeric())
}

/// NFKC with single spaces and nothing invisible. Case, script and punctuation stay.
pub fn tidy(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_graphic() || is_han(c)) {
        return text.to_owned();
    }
    let mut tidied = String::with_capacity(text.len());
    each_normal(text, |c| match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {}
        _ if !(c.is_whitespace() || c.is_control()) => tidied.push(c),
        _ if tidied.is_empty() || tidied.ends_with(' ') => {}
        _ => tidied.push(' '),
    });
    tidied.truncate(tidied.trim_end().len());
    tidied
}

/// Mainland spelling. Unlike [`fold`] it leaves a character that is in use there too, such as the 乾 of 乾隆.
pub fn simplify(text: &str) -> String {
    let in_gb2312 = |c: char| {
        let mut buffer = [0; 4];
        let (bytes, _, failed) = encoding_rs::GBK.encode(c.encode_utf8(&mut buffer));
        !failed && bytes.iter().all(|byte| *byte >= 0xA1)
    };
    text.chars().map(|c| if simplified(c) == c || in_gb2312(c) { c } else { simplified(c) }).collect()
}

/// Whether `c` is a Chinese character.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// The commonest reading of a Chinese character, without its tone.
pub fn sound(c: char) -> Option<&'static str> {
    c.to_pinyin().map(pinyin::Pinyin::plain)
}

fn each_normal(text: &str, visit: impl FnMut(char)) {
    // Nearly every name is made of characters that NFKC leaves alone, and normalising is the slow part.
    if text.chars().all(|c| c.is_ascii() || is_han(c) || c == '·') {
        text.chars().for_each(visit);
    } else {
        text.nfkc().for_each(visit);
    }
}

/// Character by character, so that a name folds the same way whatever stands beside it.
fn simplified(c: char) -> char {
    static KNOWN: [AtomicU16; HAN_COUNT] = [const { AtomicU16::new(0) }; HAN_COUNT];

    let Some(slot) = (c as usize).checked_sub(FIRST_HAN).and_then(|index| KNOWN.get(index)) else { return c };
    let mut code = slot.load(Ordering::Relaxed);
    if code == 0 {
        // A simplified form outside the basic plane is one that nobody types.
        code = converted(c).and_then(|simple| u16::try_from(u32::from(simple)).ok()).unwrap_or(c as u16);
        slot.store(code, Ordering::Relaxed);
    }
    char::from_u32(code.into()).unwrap_or(c)
}

#[cold]
fn converted(c: char) -> Option<char> {
    static CONVERTER: LazyLock<Option<OpenCC>> = LazyLock::new(|| OpenCC::from_config(BuiltinConfig::T2s).ok());
    CONVERTER.as_ref()?.convert(c.encode_utf8(&mut [0; 4])).chars().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_case_script_accents_and_punctuation_fold_away() {
        assert_eq!(fold("雲邊麵館（東門２號店）· Ｃａｆé\u{200b}"), "云边面馆东门2号店cafe");
    }

    #[test]
    fn tidying_keeps_the_words_and_drops_what_cannot_be_seen() {
        assert_eq!(tidy("\u{feff} Sea\u{a0}\u{3000}Side\u{200b}（東門）\0\n"), "Sea Side(東門)");
    }

    #[test]
    fn simplifying_leaves_characters_that_the_mainland_uses() {
        assert_eq!(simplify("乾隆麵館(東門)"), "乾隆面馆(东门)");
    }
}
