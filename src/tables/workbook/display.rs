//! A workbook's values as text.
//!
//! Identifiers come out as displayed, with their leading zeros and dashes. Measurements keep every digit, since a
//! longitude shown with two decimals is a kilometre off.

use calamine::{Data, ExcelDateTime};

/// `format` is the cell's number format code, which calamine gives only for `.xlsx`.
pub fn text_of(value: Data, format: Option<&str>) -> String {
    match value {
        Data::String(text) => text,
        Data::DateTimeIso(text) => text.replace("T00:00:00", "").replace('T', " "),
        Data::DurationIso(text) => text.replace("M00S", "").replace(['P', 'T', 'S'], "").replace(['H', 'M'], ":"),
        Data::Int(value) => number(value as f64, format),
        Data::Float(value) => number(value, format),
        Data::Bool(value) => if value { "TRUE" } else { "FALSE" }.to_owned(),
        Data::DateTime(moment) => date_time(&moment),
        Data::Error(error) => error.to_string(),
        Data::Empty => String::new(),
    }
}

fn number(value: f64, format: Option<&str>) -> String {
    let format = format.unwrap_or_default();
    if format.ends_with('%') && format.starts_with(['0', '#']) {
        return format!("{}%", plain(value * 100.0));
    }
    let digits = plain(value);
    let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
    is_whole.then(|| masked(&digits, section(format, value)?)).flatten().unwrap_or(digits)
}

/// Never scientific, and rounded to the 15 digits that spreadsheets keep, so 0.1 + 0.2 is 0.3.
fn plain(value: f64) -> String {
    if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) }.to_string()
}

/// The part of a format that applies. Excel's telephone format is `[<=9999999]###-####;(###) ###-####`.
fn section(format: &str, value: f64) -> Option<&str> {
    format.split(';').find_map(|section| match section.strip_prefix("[<=").and_then(|rest| rest.split_once(']')) {
        Some((limit, rest)) => limit.parse().is_ok_and(|limit: f64| value <= limit).then_some(rest),
        None => Some(section),
    })
}

/// Lays `digits` into a format such as `0000-00000000` or `"No."000`. `None` for any other kind of format.
fn masked(digits: &str, format: &str) -> Option<String> {
    enum Piece {
        Digit { padded: bool },
        Literal(char),
    }
    let (mut pieces, mut code) = (Vec::new(), format.chars());
    while let Some(c) = code.next() {
        match c {
            '0' | '#' => pieces.push(Piece::Digit { padded: c == '0' }),
            '"' => pieces.extend(code.by_ref().take_while(|&c| c != '"').map(Piece::Literal)),
            '\\' | '!' => pieces.push(Piece::Literal(code.next()?)),
            // Blank space as wide as the next character.
            '_' => drop(code.next()),
            '-' | ' ' | '(' | ')' | '+' | '1'..='9' => pieces.push(Piece::Literal(c)),
            _ => return None,
        }
    }
    let first_digit = pieces.iter().position(|piece| matches!(piece, Piece::Digit { .. }))?;
    let (mut digits, mut reversed) = (digits.chars().rev(), Vec::new());
    for (index, piece) in pieces.iter().enumerate().rev() {
        match *piece {
            Piece::Literal(c) => reversed.push(c),
            Piece::Digit { padded } => reversed.extend(digits.next().or(padded.then_some('0'))),
        }
        if index == first_digit {
            reversed.extend(digits.by_ref());
        }
    }
    Some(reversed.into_iter().rev().collect())
}

/// In ISO order, whatever the locale of the program that saved it.
fn date_time(moment: &ExcelDateTime) -> String {
    let clock = |hours: u64, minutes: u64, seconds: u64| match seconds {
        0 => format!("{hours:02}:{minutes:02}"),
        _ => format!("{hours:02}:{minutes:02}:{seconds:02}"),
    };
    let days = moment.as_f64();
    if !(0.0..3e6).contains(&days) {
        return plain(days);
    }
    if moment.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return clock(seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hours, minutes, seconds, _) => {
            format!("{year}-{month:02}-{day:02} {}", clock(hours.into(), minutes.into(), seconds.into()))
        }
    }
}
