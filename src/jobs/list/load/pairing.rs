//! Which row of a new load is which row of the list so far.
//!
//! A row is found again by its own id, else by equal cells, else by its keyword and the most cells in common. Each step
//! groups the rows that are still unpaired on disk, so memory follows the largest group and not the list.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io;

use serde::{Deserialize, Serialize};

use super::buckets::Buckets;
use super::likeness::{Compared, Volatility};
use crate::domain::query::canonical;
use crate::domain::row::{Cells, ListRow, digest};
use crate::matching::edits::{Fate, Part, fate};

/// A row on one side, with the number of the chunk that it came in.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub is_new: bool,
    pub chunk: usize,
    pub row: ListRow,
    /// Equal for old rows that show the same answer for the same reason.
    pub shown: String,
}

/// One row before and after the load. One side is missing if it came or went.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pair {
    pub old: Option<ListRow>,
    pub new: Option<ListRow>,
    /// Set if so much changed that it may be another customer: the cells that changed, as they were.
    pub doubt: Option<Cells>,
}

/// The roles of the new load's columns that matter here.
#[derive(Clone, Default)]
pub struct Roles {
    pub id: Option<String>,
    /// The id column of the load before, which this one may have been run without.
    pub former_id: Option<String>,
    /// The notes and the priority, which say nothing about which row is which.
    pub uncompared: Vec<String>,
    /// Each column that has only been given another header: the old name, and the new.
    pub renamed: HashMap<String, String>,
}

impl Roles {
    /// The cells of a row that are not blank, under today's headers.
    pub fn filled<'a>(&'a self, row: &'a ListRow) -> BTreeMap<&'a str, String> {
        let renamed = |column: &'a str| self.renamed.get(column).map_or(column, String::as_str);
        row.cells.filled().into_iter().map(|(column, cell)| (renamed(column), cell)).collect()
    }

    fn cells_of<'a>(&'a self, entries: &'a [Entry]) -> Vec<BTreeMap<&'a str, String>> {
        entries.iter().map(|entry| self.filled(&entry.row)).collect()
    }

    /// A row's cell in today's id column. So a change of that column pairs no row with another by accident.
    fn id_of<'a>(&self, row: &'a ListRow) -> Option<&'a str> {
        let id = row.cells.get(self.id.as_ref()?).or(row.id.as_deref());
        id.map(str::trim).filter(|id| !id.is_empty())
    }

    /// Two rows with different ids of their own are never one.
    fn may_pair(&self, old: &ListRow, new: &ListRow) -> bool {
        self.id_of(old).zip(self.id_of(new)).is_none_or(|(old, new)| old == new)
    }
}

#[derive(Clone, Copy)]
enum Step {
    OwnId,
    RowKey,
    EqualCells,
    Likeness,
}

/// The rows of both sides that have one key.
#[derive(Default)]
struct Group {
    old: Vec<Entry>,
    new: Vec<Entry>,
}

pub struct Pairing {
    roles: Roles,
    volatility: Volatility,
    pairs: Buckets<Pair>,
}

impl Pairing {
    /// The pairs come in buckets of the new rows' chunks, in the order of the file. Rows that had left the list and
    /// have not come back are left out.
    pub fn run(roles: Roles, rows: &Buckets<Entry>) -> io::Result<Buckets<Pair>> {
        let mut pairing = Self { roles, volatility: Volatility::default(), pairs: Buckets::new()? };
        let (mut has_old, mut has_keys) = (false, false);
        for entry in rows.each() {
            for Entry { is_new, row, .. } in entry? {
                has_old |= !is_new;
                has_keys |= is_new && !row.key.is_empty();
            }
        }
        let steps = [
            (Step::OwnId, pairing.roles.id.is_some()),
            (Step::RowKey, has_keys),
            (Step::EqualCells, true),
            (Step::Likeness, true),
        ];
        let mut left = None;
        for (step, _) in steps.into_iter().filter(|(_, applies)| has_old && *applies) {
            left = Some(pairing.take_step(step, left.as_ref().unwrap_or(rows))?);
        }
        for entries in left.as_ref().unwrap_or(rows).each() {
            for Entry { is_new, chunk, row, .. } in entries? {
                if is_new {
                    pairing.pairs.add(chunk, &Pair { old: None, new: Some(row), doubt: None })?;
                } else if row.removed_at.is_none() {
                    pairing.pairs.add(chunk, &Pair { old: Some(row), new: None, doubt: None })?;
                }
            }
        }
        Ok(pairing.pairs)
    }

    /// `None` if the step cannot find this row.
    fn key_of(&self, step: Step, row: &ListRow) -> Option<String> {
        let key = match step {
            Step::OwnId => self.roles.id_of(row)?.into(),
            Step::RowKey => row.key.clone(),
            Step::EqualCells => digest(&self.roles.filled(row), 16),
            Step::Likeness => canonical(&row.keyword),
        };
        (!key.is_empty()).then_some(key)
    }

    /// Returns the rows that are still unpaired.
    fn take_step(&mut self, step: Step, rows: &Buckets<Entry>) -> io::Result<Buckets<Entry>> {
        let (mut keyed, mut left) = (Buckets::<(String, Entry)>::new()?, Buckets::new()?);
        for entries in rows.each() {
            for entry in entries? {
                match self.key_of(step, &entry.row) {
                    Some(key) => keyed.add_by(&key.clone(), &(key, entry))?,
                    None => left.add(entry.chunk, &entry)?,
                }
            }
        }
        if matches!(step, Step::Likeness) {
            for entries in keyed.each() {
                for Group { old, new } in groups(entries?) {
                    self.volatility.add_group(&self.roles.cells_of(&old), &self.roles.cells_of(&new));
                }
            }
        }
        for entries in keyed.each() {
            for group in groups(entries?) {
                self.pair_group(step, group, &mut left)?;
            }
        }
        Ok(left)
    }

    fn pair_group(&mut self, step: Step, Group { old, new }: Group, left: &mut Buckets<Entry>) -> io::Result<()> {
        let found: Vec<(usize, usize, Option<Cells>)> = match step {
            _ if old.is_empty() || new.is_empty() => Vec::new(),
            // A key that was copied to a second row names neither.
            Step::OwnId | Step::RowKey if new.len() > 1 => Vec::new(),
            Step::OwnId | Step::RowKey => Vec::from_iter(holder_of_id(&old, &new[0].row).map(|old| (old, 0, None))),
            Step::EqualCells => equal_rows(&old, &new).into_iter().map(|(old, new)| (old, new, None)).collect(),
            Step::Likeness => {
                let compared = Compared::new(&self.volatility, &self.roles.uncompared, self.roles.former_id.as_deref());
                let shown: Vec<_> =
                    old.iter().map(|entry| entry.row.removed_at.is_none().then_some(&entry.shown[..])).collect();
                let may_pair = |old_at: usize, new_at: usize| self.roles.may_pair(&old[old_at].row, &new[new_at].row);
                compared.pair(&self.roles.cells_of(&old), &self.roles.cells_of(&new), &shown, &may_pair)
            }
        };
        let (mut old, mut new): (Vec<_>, Vec<_>) =
            (old.into_iter().map(Some).collect(), new.into_iter().map(Some).collect());
        for (old_at, new_at, doubt) in found {
            let fits = old[old_at]
                .as_ref()
                .zip(new[new_at].as_ref())
                .is_some_and(|(old, new)| self.roles.may_pair(&old.row, &new.row));
            if fits && let Some((old, new)) = old[old_at].take().zip(new[new_at].take()) {
                if !matches!(step, Step::Likeness) {
                    self.volatility.add_group(&[self.roles.filled(&old.row)], &[self.roles.filled(&new.row)]);
                }
                self.pairs.add(new.chunk, &Pair { old: Some(old.row), new: Some(new.row), doubt })?;
            }
        }
        old.into_iter().chain(new).flatten().try_for_each(|entry| left.add(entry.chunk, &entry))
    }
}

/// Within each, the old rows that are still in the list come first, then those that left it last; and all go by line.
fn groups(entries: Vec<(String, Entry)>) -> impl Iterator<Item = Group> {
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for (key, entry) in entries {
        let group = groups.entry(key).or_default();
        if entry.is_new { &mut group.new } else { &mut group.old }.push(entry);
    }
    groups.into_values().map(|mut group| {
        group.old.sort_by_key(|entry| (entry.row.removed_at.map(Reverse), entry.row.line));
        group.new.sort_by_key(|entry| entry.row.line);
        group
    })
}

/// An id that left the list and comes back for another business is a new row's, and the old row keeps its decision.
fn holder_of_id(old: &[Entry], new: &ListRow) -> Option<usize> {
    let is_same_business = |old: &Entry| {
        let queries = old.row.query().zip(new.query());
        queries.is_none_or(|(old, new)| old == new || fate(old, new, &[Part::Keyword], None) != Fate::Ends)
    };
    match old {
        [only] if only.row.removed_at.is_none() => Some(0),
        _ => old.iter().position(is_same_business).or_else(|| old.iter().position(|old| old.row.removed_at.is_none())),
    }
}

/// Equal rows pair off in their order. But if some have gone and the others have kept their lines, as when the first of two
/// was edited, the lines say which are left.
fn equal_rows(old: &[Entry], new: &[Entry]) -> Vec<(usize, usize)> {
    let present = old.iter().enumerate().filter(|(_, entry)| entry.row.removed_at.is_none());
    let by_line: HashMap<_, _> = present.map(|(at, entry)| (entry.row.line, at)).collect();
    let in_place: Option<Vec<_>> =
        new.iter().enumerate().map(|(at, entry)| Some((*by_line.get(&entry.row.line)?, at))).collect();
    in_place.unwrap_or_else(|| (0..old.len().min(new.len())).map(|at| (at, at)).collect())
}

#[cfg(test)]
mod tests {
    use super::super::renames::Unshared;
    use super::*;

    /// Each text is a header and rows, with spaces between rows. Gives, for each new row, the number of its old row, with a
    /// `?` if it may be another customer, or `+` if it is new.
    fn paired(old: &str, new: &str, id: Option<&str>) -> String {
        let header = |text: &str| text.split(' ').next().unwrap().split(',').map(str::to_owned).collect::<Vec<_>>();
        let mut rows = Buckets::new().unwrap();
        for (text, is_new) in [(old, false), (new, true)] {
            for (cells, line) in text.split(' ').skip(1).zip(1..) {
                let cells = Cells(header(text).into_iter().zip(cells.split(',').map(Into::into)).collect());
                let key = if is_new { cells.get("key").unwrap_or_default().into() } else { line.to_string() };
                let row =
                    ListRow { key, line, keyword: cells.get("name").unwrap().into(), cells, ..ListRow::default() };
                rows.add(0, &Entry { is_new, chunk: 0, shown: line.to_string(), row }).unwrap();
            }
        }
        let renamed = Unshared::new(&header(old), &header(new)).renamed_to(&Unshared::new(&header(new), &header(old)));
        let roles =
            Roles { id: id.map(Into::into), former_id: Some("no".into()), uncompared: vec!["notes".into()], renamed };
        let pairs = Pairing::run(roles, &rows).unwrap();
        let mut pairs: Vec<_> = pairs.each().flat_map(Result::unwrap).filter(|pair| pair.new.is_some()).collect();
        pairs.sort_by_key(|pair| pair.new.as_ref().unwrap().line);
        let mark = |Pair { old, doubt, .. }| old.map_or("+".into(), |old| old.key + doubt.map_or("", |_| "?"));
        pairs.into_iter().map(mark).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn rows_are_found_again_without_ids() {
        for (old, new, expected) in [
            ("name,a x,1 y,2 z,3", "name,a z,3 w,4 x,1", "3 + 1"),
            ("name,a x,1 x,1", "name,a y,0 x,1 x,1 x,1", "+ 1 2 +"),
            ("name,tel x, x,", "name,tel x,139 x,", "1 2"),
            ("name,a,b x,1,2 x,3,4 y,5,6 z,7,8", "name,a,b x,3,9 x,9,2 y,5,6 z,7,8", "2 1 3 4"),
            ("name,a,b x,1,2 y,5,6 z,7,8", "name,a,b x,3,4 y,5,6 z,7,8", "1? 2 3"),
            ("name,a,b,c x,1,2,h y,5,6,h z,7,8,h", "name,a,b,c x,3,4,h y,5,6,h z,7,8,h", "1? 2 3"),
            ("name,no,b x,1,2 y,5,6 z,7,8", "name,no,b x,3,2 y,5,6 z,7,8", "1? 2 3"),
            ("name,no,b x,1,2 y,5,6 z,7,8", "name,no,b x,2,2 y,6,6 z,8,8", "1 2 3"),
            ("name,a,b x,, y,5,6", "name,a,b x,3,4 y,5,6", "1 2"),
            ("name,a,notes x,1,p y,2,q", "name,a,notes x,7,r y,2,q", "1 2"),
            ("name,sales,visits,who x,1,1,A x,2,2,B y,3,3,C", "name,sales,visits,who x,7,7,A x,8,8,B y,9,9,C", "1 2 3"),
            ("name,a x,1 x,2 y,3 z,4 w,5", "name,a x,8 x,9 y,3 z,4 w,5", "+ + 3 4 5"),
            ("name,who x,A x,B", "name,owner x,B x,A", "2 1"),
            ("name,a x,1 y,2", "name,a,key z,7,2 x,1,", "2 1"),
            ("name,a x,1 y,2", "name,a,key z,7,1 x,1,1", "+ 1"),
        ] {
            assert_eq!(paired(old, new, None), expected, "{old} to {new}");
        }
    }

    #[test]
    fn own_ids_come_first_and_keep_rows_apart() {
        assert_eq!(paired("name,id x,1 y,2", "name,id x,2 y,1", Some("id")), "2 1");
        assert_eq!(paired("name,id,a x,1,p", "name,id,a x,2,p", Some("id")), "+");
        assert_eq!(paired("name,a x,p x,q", "name,a,id x,q,1 x,p,2", Some("id")), "2 1");
    }

    #[test]
    fn thousands_of_rows_of_one_chain_are_told_apart_although_a_column_changed_in_all() {
        let list = |month: u32| {
            (0..3000).fold("name,city,sales,address".to_owned(), |list, n| list + &format!(" x,h,{month}-{n},r{n}"))
        };
        let expected: Vec<_> = (1..=3000).map(|n| n.to_string()).collect();
        assert_eq!(paired(&list(1), &list(2), None), expected.join(" "));
    }
}
