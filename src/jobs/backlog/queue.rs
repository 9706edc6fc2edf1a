//! The order in which due work is taken.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::domain::text::pattern;
use crate::store::RowWork;

/// That of a blank cell, and of a list without `--priority-column`.
const LAST: f64 = f64::NEG_INFINITY;

/// Lines to be taken by priority, and then longest waiting first, so that limited runs still reach each. They are sorted
/// here, because a database would have to pass over the whole list for every page.
#[derive(Default)]
pub struct Queue {
    items: Vec<(f64, i64, u64)>,
    /// By the hash of a lookup's or a place's id. `None` for another shard's.
    positions: HashMap<u64, Option<u32>>,
}

impl Queue {
    /// Rows that share an `id` are queued once, as the first of them, with the highest of their priorities.
    pub fn push(&mut self, id: &str, is_ours: bool, priority: f64, since: Option<DateTime<Utc>>, line: u64) {
        match self.positions.entry(self.positions.hasher().hash_one(id)) {
            Entry::Vacant(entry) => {
                entry.insert(is_ours.then_some(self.items.len() as u32));
                self.items.extend(is_ours.then_some((priority, since.unwrap_or_default().timestamp_millis(), line)));
            }
            Entry::Occupied(entry) => {
                if let Some((highest, ..)) = entry.get().and_then(|position| self.items.get_mut(position as usize)) {
                    *highest = highest.max(priority);
                }
            }
        }
    }

    pub fn into_lines(mut self) -> impl Iterator<Item = u64> {
        self.items.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        self.items.into_iter().map(|(.., line)| line)
    }
}

/// Those of a page of rows, by line.
pub struct Priorities(HashMap<u64, f64>);

impl Priorities {
    pub fn of(rows: &[RowWork]) -> Self {
        Self(rows.iter().filter_map(|row| Some((row.line, amount(row.priority.as_ref()?)?))).collect())
    }

    pub fn at(&self, line: u64) -> f64 {
        self.0.get(&line).copied().unwrap_or(LAST)
    }
}

/// A number as people write one: `1,200`, `¥３００`, `1.5万元`, `1.2E+06`.
fn amount(cell: &str) -> Option<f64> {
    static AMOUNT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(-?[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?)([千万亿kKwW]?)[^0-9]*$"));
    let plain: String = cell.nfkc().filter(|letter| !letter.is_whitespace() && !",¥$€£+".contains(*letter)).collect();
    let found = AMOUNT.captures(&plain)?;
    let unit = match &found[2] {
        "千" | "k" | "K" => 1e3,
        "万" | "w" | "W" => 1e4,
        "亿" => 1e8,
        _ => 1.0,
    };
    Some(found[1].parse::<f64>().ok()? * unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_read_as_people_write_them() {
        let cells = ["1,200.5", "￥３００", "1.5万元", "1.2E+06", "-7", "12%", "", "NaN", "高", "2026-03-01"];
        let expected =
            [Some(1200.5), Some(300.0), Some(15e3), Some(12e5), Some(-7.0), Some(12.0), None, None, None, None];
        assert_eq!(cells.map(amount), expected);
    }
}
