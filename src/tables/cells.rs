//! From a cell as typed to the value that is searched with.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::formula::unguard_formula;
use crate::domain::coordinates::{Datum, Point};
use crate::domain::text::pattern;

const MAX_KEYWORD_CHARS: usize = 200;
/// What people and programs write for "nothing".
const PLACEHOLDERS: [&str; 16] =
    ["-", "--", "—", "——", "/", "n/a", "na", "nan", "null", "none", "\\n", "[]", "无", "暂无", "未知", "不详"];
const FORMULA_ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!"];

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}')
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

/// The keyword, or why the row cannot be searched.
pub fn keyword(cell: &str) -> Result<String, String> {
    let keyword = unwrapped(cell);
    let length = keyword.chars().count();
    if length == 0 {
        Err("the row has other cells but no keyword. Fill it in or delete the row".into())
    } else if length > MAX_KEYWORD_CHARS {
        Err(format!("the keyword has {length} characters, over the limit of {MAX_KEYWORD_CHARS}. Shorten it"))
    } else if FORMULA_ERRORS.contains(&keyword.as_str()) {
        Err(format!("the keyword is the spreadsheet error {keyword}. Mend the formula"))
    } else if keyword.contains(char::REPLACEMENT_CHARACTER)
        || keyword.contains("锟斤拷")
        || (keyword.contains("??") && !keyword.contains(char::is_alphanumeric))
    {
        Err("the keyword was garbled before this file was saved. Save the original again as CSV UTF-8 or .xlsx".into())
    } else {
        Ok(keyword)
    }
}

/// `None` for a cell that says nothing.
pub fn hint(cell: &str) -> Option<String> {
    let hint = unwrapped(cell);
    let says_nothing = PLACEHOLDERS.iter().chain(&FORMULA_ERRORS).any(|nothing| hint.eq_ignore_ascii_case(nothing));
    (!hint.is_empty() && !says_nothing).then_some(hint)
}

/// A city's name or code.
pub fn city(cell: &str) -> Option<String> {
    digits_restored(hint(cell)?)
}

/// Undoes what being taken for a number does to digits. `None` when some are gone for good, as in `1.38E+10`.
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

/// China's longitudes and latitudes do not overlap, so there the order is plain whichever way they were written.
pub fn point((lng, lat): (f64, f64), datum: Datum) -> Option<Point> {
    let is_swapped = (3.0..=54.0).contains(&lng) && (73.0..=136.0).contains(&lat);
    if is_swapped { Point::new(lat, lng, datum) } else { Point::new(lng, lat, datum) }
}

/// Two angles in one cell.
pub fn pair(text: &str) -> Option<(f64, f64)> {
    let text: String = text.nfkc().collect();
    let text = text.trim().trim_start_matches("POINT").trim_matches(['(', ')', '[', ']', ' ']);
    let (first, second) = [';', ',', '、', '/', ' '].into_iter().find_map(|mark| text.split_once(mark))?;
    // `120,15` is one number with a decimal comma.
    let is_whole = |part: &str| part.trim().parse::<u64>().is_ok_and(|number| number > 0);
    if is_whole(first) && is_whole(second) {
        return None;
    }
    degrees(first).zip(degrees(second))
}

/// An angle: `120.15`, `120,15`, `120.15°E`, `东经120°9′0″`.
pub fn degrees(text: &str) -> Option<f64> {
    static ANGLE: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"([0-9]+(?:\.[0-9]+)?)";
        let side = "([NSEW-]|东经|西经|北纬|南纬)?";
        pattern(&format!(r#"^{side}{number}(?:[°度](?:{number}['′分](?:{number}(?:"|''|′′|秒))?)?)?{side}$"#))
    });
    if let Ok(plain) = text.trim().parse() {
        return Some(plain);
    }
    let text: String = text.nfkc().filter(|c| !c.is_whitespace()).map(|c| if c == ',' { '.' } else { c }).collect();
    let parts = ANGLE.captures(&text)?;
    let part = |index| parts.get(index).map_or("", |part| part.as_str());
    let number = |index| part(index).parse::<f64>().unwrap_or(0.0);
    let angle = number(2) + number(3) / 60.0 + number(4) / 3600.0;
    let negative = [part(1), part(5)].iter().any(|side| matches!(*side, "-" | "S" | "W" | "西经" | "南纬"));
    (number(3) < 60.0 && number(4) < 60.0).then_some(if negative { -angle } else { angle })
}

/// Whether a header is `name`, whatever its case, width, script, punctuation or aside in brackets.
pub fn is_header(header: &str, name: &str) -> bool {
    let folded = |text: &str| crate::domain::text::fold(text.split(['(', '（', '[', '【']).next().unwrap_or(text));
    folded(header) == folded(name)
}

/// What a cell says, without stray spaces, a formula guard, or the `.0` that a whole number gets from pandas.
pub fn cell_text(cell: &str) -> String {
    let text = unwrapped(cell);
    digits_restored(text.clone()).unwrap_or(text)
}
