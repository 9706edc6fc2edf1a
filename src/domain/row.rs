//! One of the user's shops, through every edit and reload.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::query::{Query, canonical};
use crate::messages::Message;

/// A row of `list_rows`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListRow {
    /// Its `row_key`. A row that was just read has the key of its `enrich_row_key` cell, or none.
    pub key: String,
    /// Where it starts in the file. 0 for the row that holds a decision on a single lookup.
    pub line: u64,
    /// Its cell in `--id-column`.
    pub id: Option<String>,
    /// As typed.
    pub keyword: String,
    pub cells: Cells,
    /// The place source that it is looked up in.
    pub source: String,
    /// `None` for a row that cannot be looked up.
    pub lookup: Option<Question>,
    /// Why it cannot.
    pub problem: Option<Message>,
    /// The match that it had before an edit which agrees with that match.
    pub followed: Option<Followed>,
    /// How often it was edited so much that it may have become another customer.
    pub generation: u64,
    /// When it left its list.
    pub removed_at: Option<DateTime<Utc>>,
}

/// What a row asks its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Followed {
    pub lookup_id: String,
    pub place_id: String,
}

impl ListRow {
    /// A row that stands for a lookup outside any list.
    pub fn of_query(query: Query, source: &str) -> Self {
        let keyword = query.keyword.clone();
        let cells = [("keyword", Some(&query.keyword)), ("city", query.city.as_ref())];
        let cells = Cells(cells.into_iter().filter_map(|(name, cell)| Some((name.into(), cell?.clone()))).collect());
        let lookup = Some(Question { id: query.lookup_id(source), query });
        Self { keyword, cells, source: source.into(), lookup, ..Self::default() }
    }

    pub fn lookup_id(&self) -> Option<&str> {
        self.lookup.as_ref().map(|lookup| lookup.id.as_str())
    }

    pub fn query(&self) -> Option<&Query> {
        self.lookup.as_ref().map(|lookup| &lookup.query)
    }

    /// What rows with equal cells have in common. `None` if the cells hold only the keyword and the city, as those of two
    /// customers of one chain may. It is stored, and so frozen.
    pub fn cells_key(&self) -> Option<String> {
        let query = self.query()?;
        let plain = [&self.keyword, &query.keyword].map(|text| canonical(text));
        let city = query.city.as_deref().map(canonical);
        let filled = self.cells.filled();
        let says_more = filled.values().any(|cell| !plain.contains(cell) && Some(cell) != city.as_ref());
        says_more.then(|| digest(&(&self.source, filled), 12))
    }
}

/// Each column's name with its cell as typed.
#[derive(Clone, Debug, Default, Eq)]
pub struct Cells(pub Vec<(String, String)>);

impl Cells {
    pub fn get(&self, column: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == column).map(|(_, cell)| cell.as_str())
    }

    /// The cells that are not blank, by column, without differences of width, case and spacing.
    pub fn filled(&self) -> BTreeMap<&str, String> {
        self.0
            .iter()
            .map(|(column, cell)| (column.as_str(), canonical(cell)))
            .filter(|(_, cell)| !cell.is_empty())
            .collect()
    }
}

/// The order of the columns does not count, since Postgres does not keep it.
impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.0.iter().cloned().collect::<BTreeMap<_, _>>() == other.0.iter().cloned().collect()
    }
}

impl Serialize for Cells {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(column, cell)| (column, cell)))
    }
}

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let cells = serde_json::Map::deserialize(deserializer)?.into_iter();
        Ok(Self(cells.map(|(column, cell)| (column, cell.as_str().unwrap_or_default().to_owned())).collect()))
    }
}

/// The first `bytes` of the SHA-256 of a value's JSON, in hexadecimal.
pub fn digest(value: &impl Serialize, bytes: usize) -> String {
    hex::encode(&Sha256::digest(serde_json::to_vec(value).unwrap_or_default())[..bytes])
}

/// Gives out row keys: a letter, so that no spreadsheet takes one for a number, a random part and a count.
///
/// Keys of one load rise, which keeps their index compact. The random part keeps them apart from those of other databases.
pub struct RowKeys {
    random: u64,
    count: u64,
}

impl RowKeys {
    pub fn new() -> Self {
        Self { random: fastrand::u64(..1 << 40), count: 0 }
    }

    pub fn take(&mut self) -> String {
        self.count += 1;
        format!("r{:010x}{:06x}", self.random, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(cells: &[(&str, &str)]) -> ListRow {
        let query = Query { keyword: "海边小馆".into(), city: Some("杭州".into()), ..Query::default() };
        let cells = Cells(cells.iter().map(|&(column, cell)| (column.into(), cell.into())).collect());
        ListRow { cells, ..ListRow::of_query(query, "amap") }
    }

    #[test]
    fn only_cells_beyond_a_name_and_a_city_have_a_key() {
        assert_eq!(row(&[("店名", "海边小馆 "), ("城市", "杭州"), ("编号", " ")]).cells_key(), None);
        let key = row(&[("店名", "海边小馆"), ("编号", "Ｃ7")]).cells_key();
        assert_eq!(key, row(&[("编号", "c7"), ("备注", ""), ("店名", "海边小馆")]).cells_key());
        assert_eq!(key.unwrap(), "0a88a292797f036bf33e3cff");
    }
}
