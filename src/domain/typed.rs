//! Cells are stored as text. This tells which of them are numbers or dates to a spreadsheet.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveTime, Timelike};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::text::pattern;

/// A spreadsheet rounds any further digit to zero.
const MAX_DIGITS: usize = 15;
const SECONDS_A_DAY: f64 = 86_400.0;

/// What a cell can be besides text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CellType {
    Number,
    Percent,
    Date,
    DateTime,
    Time,
    Boolean,
}

impl CellType {
    /// The type that `text` is written like, and its value as a spreadsheet counts. `007`, `+86…` and an id of 18 digits
    /// have none, since a number would lose a part of them.
    pub fn of(text: &str) -> Option<(Self, f64)> {
        match text {
            "TRUE" | "FALSE" => Some((Self::Boolean, f64::from(text == "TRUE"))),
            _ if !text.starts_with(|first: char| first.is_ascii_digit() || first == '-') => None,
            _ if text.ends_with('%') => Some((Self::Percent, number(text.strip_suffix('%')?)? / 100.0)),
            _ => number(text).map(|number| (Self::Number, number)).or_else(|| moment(text)),
        }
    }

    pub fn default_format(self) -> &'static str {
        match self {
            Self::Number | Self::Boolean => "General",
            Self::Percent => "0.00%",
            Self::Date => "yyyy-mm-dd",
            Self::DateTime => "yyyy-mm-dd hh:mm:ss",
            Self::Time => "[hh]:mm",
        }
    }
}

fn number(text: &str) -> Option<f64> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]+)?$"));
    let plain = NUMBER.is_match(text).then(|| text.replace(',', ""))?;
    let whole = plain.trim_start_matches('-').split('.').next()?;
    plain.parse().ok().filter(|_| whole.len() <= MAX_DIGITS)
}

fn moment(text: &str) -> Option<(CellType, f64)> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| pattern("^([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?: (.+))?$"));
    static DURATION: LazyLock<Regex> = LazyLock::new(|| pattern("^([0-9]{2,6}):([0-5][0-9])(?::([0-5][0-9]))?$"));
    if let Some(parts) = DURATION.captures(text) {
        let part = |index| parts.get(index).and_then(|part| part.as_str().parse().ok()).unwrap_or(0.0);
        return Some((CellType::Time, (part(1) * 3600.0 + part(2) * 60.0 + part(3)) / SECONDS_A_DAY));
    }
    let parts = DATE.captures(text)?;
    let date = NaiveDate::from_ymd_opt(parts[1].parse().ok()?, parts[2].parse().ok()?, parts[3].parse().ok()?)?;
    // Excel takes 1900 for a leap year, so this count holds only from that March on.
    let days = Some((date - NaiveDate::from_ymd_opt(1899, 12, 30)?).num_days() as f64).filter(|days| *days > 60.0)?;
    let Some(time) = parts.get(4) else { return Some((CellType::Date, days)) };
    let time = ["%H:%M:%S", "%H:%M"].iter().find_map(|form| NaiveTime::parse_from_str(time.as_str(), form).ok())?;
    Some((CellType::DateTime, days + f64::from(time.num_seconds_from_midnight()) / SECONDS_A_DAY))
}

/// How one of the user's columns is shown in a workbook.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ColumnStyle {
    pub is_hidden: bool,
    /// The types that its cells have, each with its number format.
    pub formats: BTreeMap<CellType, String>,
}

impl ColumnStyle {
    /// The type, value and number format of a cell of this column. `None` if it is text.
    pub fn typed(&self, cell: &str) -> Option<(CellType, f64, &str)> {
        let (cell_type, value) = Some(cell).filter(|_| !self.formats.is_empty()).and_then(CellType::of)?;
        Some((cell_type, value, self.formats.get(&cell_type)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_typed_only_if_nothing_of_it_is_lost() {
        use CellType::{Date, DateTime, Number, Percent, Time};
        for (text, expected) in [
            ("6410.50", (Number, 6410.5)),
            ("-1,200.5", (Number, -1200.5)),
            ("12.5%", (Percent, 0.125)),
            ("2026-01-05", (Date, 46027.0)),
            ("2026/1/5 18:00", (DateTime, 46027.75)),
            ("36:00", (Time, 1.5)),
        ] {
            assert_eq!(CellType::of(text), Some(expected), "{text}");
        }
        for text in
            ["007", "330106199001011234", "+8657100000007", "1e5", "1,23", " 5", "2026-02-30", "1899-12-31", "-"]
        {
            assert_eq!(CellType::of(text), None, "{text}");
        }
    }
}
