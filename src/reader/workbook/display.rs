//! A workbook's values as text.
//!
//! Identifiers come out as displayed, with their leading zeros and dashes. Measurements keep every digit, since a
//! longitude shown with two decimals is a kilometre off.

use std::sync::LazyLock;

use calamine::{Data, ExcelDateTime};
use regex::Regex;

use crate::domain::text::pattern;

/// `format` is the cell's number format code, which calamine gives only for `.xlsx`.
pub fn text_of(value: &Data, format: &str) -> String {
    match value {
        Data::String(text) => text.clone(),
        Data::DateTimeIso(text) => text.replace("T00:00:00", "").replace('T', " "),
        Data::DurationIso(text) => text.replace("M00S", "").replace(['P', 'T', 'S'], "").replace(['H', 'M'], ":"),
        Data::Int(value) => number(*value as f64, format),
        Data::Float(value) => number(*value, format),
        Data::DateTime(moment) => date_time(moment),
        Data::Bool(_) | Data::Error(_) | Data::Empty => value.to_string().to_uppercase(),
    }
}

fn number(value: f64, format: &str) -> String {
    /// Digits and plain text, as in `0000-00000000` or Excel's `[<=9999999]###-####;(###) ###-####`.
    static MASK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^(\[<=[0-9]+\]|"[^"]*"|[\\_].|[-0-9# ()+;]|\[Red\])+$"#));
    if format.ends_with('%') && format.starts_with(['0', '#']) {
        return format!("{}%", plain(value * 100.0));
    }
    let is_masked = value.fract() == 0.0 && (0.0..1e15).contains(&value) && MASK.is_match(format);
    let shown = is_masked.then(|| ssfmt::format_default(value, format).ok()).flatten();
    shown.filter(|shown| shown.contains(char::is_numeric)).map_or_else(|| plain(value), |shown| shown.trim().into())
}

/// Never scientific, and rounded to the 15 digits that spreadsheets keep, so 0.1 + 0.2 is 0.3.
fn plain(value: f64) -> String {
    if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) }.to_string()
}

/// In ISO order, whatever the locale of the program that saved it.
fn date_time(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    let seconds = (days * 86_400.0).round() as u64;
    let text = if !(0.0..3e6).contains(&days) {
        return plain(days);
    } else if moment.is_duration() || days < 1.0 {
        format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    } else {
        let (year, month, day, hours, minutes, seconds, _) = moment.to_ymd_hms_milli();
        format!("{year}-{month:02}-{day:02} {hours:02}:{minutes:02}:{seconds:02}")
    };
    text.strip_suffix(" 00:00:00").or(text.strip_suffix(":00")).unwrap_or(&text).to_owned()
}
