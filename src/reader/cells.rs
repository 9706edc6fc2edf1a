//! From a cell as typed to the value that is searched with.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, GBK, WINDOWS_1252};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::formula::unguard_formula;
use crate::domain::text::{fold, is_han, pattern};
use crate::messages::Message;

const MAX_KEYWORD_CHARS: usize = 200;
/// What people and programs write for "nothing".
const PLACEHOLDERS: [&str; 17] = [
    "-",
    "--",
    "—",
    "——",
    "/",
    "n/a",
    "na",
    "nan",
    "null",
    "none",
    "\\n",
    "[]",
    "point empty",
    "无",
    "暂无",
    "未知",
    "不详",
];
const FORMULA_ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!"];

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{61C}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}')
        || (c.is_control() && !c.is_whitespace())
}

pub fn is_blank(cell: &str) -> bool {
    cell.chars().all(|c| c.is_whitespace() || is_invisible(c))
}

/// Drops invisible characters and surrounding spaces, and makes every other run of spaces one plain space.
pub fn clean(cell: &str) -> String {
    let mut cleaned = String::with_capacity(cell.len());
    for word in cell.split_whitespace().filter(|word| !is_blank(word)) {
        if !cleaned.is_empty() {
            cleaned.push(' ');
        }
        cleaned.extend(word.chars().filter(|&c| !is_invisible(c)));
    }
    cleaned
}

/// Whether a header or a sheet's name is the one that the user typed.
pub fn same_name(name: &str, typed: &str) -> bool {
    let folded = |text| clean(text).nfkc().collect::<String>().to_lowercase();
    folded(name) == folded(typed)
}

/// The cleaned cell, without the wrappers that exports add to keep it text: `'+86…` and `="0571…"`.
fn unwrapped(cell: &str) -> String {
    let cleaned = clean(cell);
    let bare = cleaned.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let bare = bare.unwrap_or_else(|| unguard_formula(&cleaned));
    if bare.len() == cleaned.len() { cleaned } else { bare.trim().to_owned() }
}

/// Undoes a web page's `&amp;` and the like, which scrapers leave in, sometimes escaped twice.
pub fn unescaped(cell: &str) -> Cow<'_, str> {
    match html_escape::decode_html_entities(cell) {
        Cow::Owned(once) => html_escape::decode_html_entities(&once).into_owned().into(),
        same @ Cow::Borrowed(_) => same,
    }
}

/// A brand and its branch as one name. Either may hold the other already.
pub fn with_branch(brand: &str, branch: &str) -> String {
    let bare = branch.strip_prefix(['(', '（']).and_then(|rest| rest.strip_suffix([')', '）'])).unwrap_or(branch);
    if fold(brand).ends_with(&fold(bare)) {
        brand.to_owned()
    } else if fold(bare).contains(&fold(brand)) || bare.ends_with([')', '）']) {
        branch.to_owned()
    } else {
        format!("{brand}({bare})")
    }
}

/// A rating or a price: `4.5分`, `4,5`, `人均: 26 元`, `¥1,288.00`. Zero for words such as `暂无评分`.
pub fn figure(text: &str) -> Option<f64> {
    static LABELS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^(hk|nt|us)?[$€£]|€$|人均|消费|价格|均价|综合|评分|左右|rmb|cny|yuan|stars?|[/每][人位]|/\s*5(\.0)?\b|[约元块分星起¥:\s]",
        )
    });
    static THOUSANDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?$"));
    let text: String = text.nfkc().collect();
    let bare = LABELS.replace_all(&text, "");
    if hint(&bare).is_none() {
        return Some(0.0);
    }
    bare.replace(',', if THOUSANDS.is_match(&bare) { "" } else { "." })
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
}

/// The keyword, or why the row cannot be searched.
pub fn keyword(cell: &str) -> Result<String, Message> {
    let keyword = unwrapped(cell);
    let length = keyword.chars().count();
    if length == 0 {
        Err(msg!("tables-no-keyword"))
    } else if length > MAX_KEYWORD_CHARS {
        Err(msg!("tables-keyword-too-long", length, limit = MAX_KEYWORD_CHARS))
    } else if FORMULA_ERRORS.contains(&keyword.as_str()) {
        Err(msg!("tables-keyword-is-error", keyword))
    } else if is_garbled(&keyword) {
        Err(msg!("tables-keyword-garbled"))
    } else {
        Ok(keyword)
    }
}

/// Whether a cell holds bytes, or text that some program read in the wrong encoding.
pub fn is_garbled(text: &str) -> bool {
    let is_bytes = text.strip_prefix(r"\x").is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    // Each character that an encoding lacks becomes a question mark.
    let is_lost = text.contains("??") && !text.contains(char::is_alphabetic) || text.contains("???") && text.is_ascii();
    // No source lists a name in private-use characters.
    let is_private = text.matches(|c| matches!(c, '\u{e000}'..='\u{f8ff}')).count() * 3 > text.chars().count();
    is_bytes
        || is_private
        || is_lost
        || text.contains(char::REPLACEMENT_CHARACTER)
        || text.contains("锟斤拷")
        || !text.is_ascii() && [WINDOWS_1252, GBK].into_iter().any(|encoding| is_misread_utf8(text, encoding))
}

/// Whether the bytes of `text` in `encoding` are Chinese in UTF-8, but for a few that were lost.
fn is_misread_utf8(text: &str, encoding: &'static Encoding) -> bool {
    const MIN_CHARS: usize = 3;
    let (bytes, ..) = encoding.encode(text);
    let meant = String::from_utf8_lossy(&bytes);
    let count = |test: fn(char) -> bool| meant.chars().filter(|c| test(*c)).count();
    // Ordinary text passes by chance only where it has mostly rare characters.
    count(is_han) >= MIN_CHARS
        && count(is_han) >= 3 * count(|c| !(c.is_ascii() || is_han(c) || c > '\u{ff00}' && c < '\u{ffef}'))
}

/// Whether a value is plainly no name of a shop or a place: a figure, yes or no, a link, a mail address or a point.
pub fn is_no_name(value: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)^(?:[-0-9.,:/ ]+(?:k?m|米|公里)?|是|否|有|y|n|yes|no|true|false|\S+@\S+\.[a-z]+|\S+://\S+)$")
    });
    PATTERN.is_match(value) || super::geometry::read(value).is_some()
}

/// `None` for a blank cell, or a placeholder such as N/A.
pub fn hint(cell: &str) -> Option<String> {
    let hint = unwrapped(cell);
    let says_nothing = PLACEHOLDERS.iter().chain(&FORMULA_ERRORS).any(|nothing| hint.eq_ignore_ascii_case(nothing));
    (!hint.is_empty() && !says_nothing).then_some(hint)
}

/// A city's name or code.
pub fn city(cell: &str) -> Option<String> {
    digits_restored(hint(cell)?)
}

/// Restores digits that a spreadsheet formatted as a number. `None` when some are lost, as in `1.38E+10`.
pub fn digits_restored(text: String) -> Option<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-9]+)(?:[.,]([0-9]+))?[eE]\+?([0-9]{1,2})$"));
    if let Some(whole) = text.strip_suffix(".0").filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit())) {
        return (!whole.is_empty()).then(|| whole.to_owned());
    }
    let Some(parts) = NUMBER.captures(&text) else { return Some(text) };
    let fraction = parts.get(2).map_or("", |part| part.as_str());
    (parts[3].parse() == Ok(fraction.len())).then(|| format!("{}{fraction}", &parts[1]))
}

pub fn is_number(cell: &str) -> bool {
    let cell = cell.trim();
    cell.ends_with(|c: char| c.is_ascii_digit()) && cell.parse::<f64>().is_ok()
}

/// Whether a header is `name`, whatever its case, width, script, punctuation or aside in brackets.
pub fn is_header(header: &str, name: &str) -> bool {
    let folded = |text: &str| fold(text.split(['(', '（', '[', '【']).next().unwrap_or(text));
    folded(header) == folded(name)
}

/// What a cell says, without stray spaces, a formula guard, or the `.0` that a whole number gets from pandas.
pub fn cell_text(cell: &str) -> String {
    let text = unwrapped(cell);
    digits_restored(text.clone()).unwrap_or(text)
}
