//! Pairs the rows of one keyword by the cells that they have in common.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::domain::row::Cells;

/// A row's cells that are not blank, by column.
type Filled<'a> = BTreeMap<&'a str, String>;

/// A cell that more rows than this share does not suggest a pair, though it counts once a pair is suggested. That keeps
/// the work linear for a chain with thousands of rows.
const MAX_SHARING: usize = 64;
/// Pairing some rows can single out others.
const MAX_ROUNDS: usize = 4;

/// In how many rows each column has changed.
#[derive(Default)]
pub struct Volatility {
    rows: usize,
    changed: HashMap<String, usize>,
}

impl Volatility {
    /// Counts the least that must have changed among rows that may be paired in any way.
    pub fn add_group(&mut self, old: &[Filled], new: &[Filled]) {
        let rows = old.len().min(new.len());
        self.rows += rows;
        if rows == 0 || old == new {
            return;
        }
        for column in old.iter().chain(new).flat_map(BTreeMap::keys).collect::<HashSet<_>>() {
            let mut unmatched: HashMap<Option<&String>, usize> = HashMap::new();
            for row in old {
                *unmatched.entry(row.get(column)).or_default() += 1;
            }
            let mut kept = 0;
            for row in new {
                if let Some(count) = unmatched.get_mut(&row.get(column)).filter(|count| **count > 0) {
                    *count -= 1;
                    kept += 1;
                }
            }
            *self.changed.entry((*column).into()).or_default() += rows - kept;
        }
    }

    /// Whether it changed in most rows beside the one that is being compared, as this month's sales do.
    fn is_volatile(&self, column: &str) -> bool {
        self.changed.get(column).is_some_and(|changed| changed.saturating_sub(1) * 2 > self.rows.saturating_sub(1))
    }
}

/// Says which columns are compared.
pub struct Compared<'a> {
    volatility: &'a Volatility,
    uncompared: &'a [String],
    former_id: Option<&'a str>,
}

/// The highest score that a row has met, and with whom unless several had it.
#[derive(Clone, Copy, Default)]
struct Best {
    score: usize,
    partner: Option<usize>,
}

impl Best {
    fn meet(&mut self, partner: usize, score: usize) {
        if score >= self.score {
            *self = Self { score, partner: (score > self.score).then_some(partner) };
        }
    }
}

impl<'a> Compared<'a> {
    pub fn new(volatility: &'a Volatility, uncompared: &'a [String], former_id: Option<&'a str>) -> Self {
        Self { volatility, uncompared, former_id }
    }

    fn cells<'b>(&self, row: &'b Filled) -> Vec<(&'b str, &'b str)> {
        let compared = row.iter().filter(|(column, _)| {
            self.uncompared.iter().all(|it| it != *column) && !self.volatility.is_volatile(column)
        });
        compared.map(|(column, cell)| (*column, cell.as_str())).collect()
    }

    /// The positions of each old and new row that single each other out, with the doubt about them if there is one.
    /// `shown` tells the old rows' answers apart, and is `None` for a row that has left the list.
    pub fn pair(
        &self,
        old: &[Filled],
        new: &[Filled],
        shown: &[Option<&str>],
        may_pair: &dyn Fn(usize, usize) -> bool,
    ) -> Vec<(usize, usize, Option<Cells>)> {
        let old_cells: Vec<_> = old.iter().map(|row| self.cells(row)).collect();
        let new_cells: Vec<_> = new.iter().map(|row| self.cells(row)).collect();
        let in_common = |old_at: usize, new_at: usize| {
            let is_kept = |(column, cell): &&(&str, &str)| new[new_at].get(column).is_some_and(|now| now == cell);
            old_cells[old_at].iter().filter(is_kept).count()
        };
        let (mut old_left, mut new_left): (Vec<_>, Vec<_>) = ((0..old.len()).collect(), (0..new.len()).collect());
        let mut pairs = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let (mut best_of_old, mut best_of_new) =
                (vec![Best::default(); old.len()], vec![Best::default(); new.len()]);
            let index = Index::new(&old_cells, &old_left);
            for &new_at in &new_left {
                for old_at in index.suggest(&new_cells[new_at]).into_iter().filter(|old_at| may_pair(*old_at, new_at)) {
                    // Of two that fit equally, the one that is still in the list is meant.
                    let score = 1 + in_common(old_at, new_at) * 2 + usize::from(shown[old_at].is_some());
                    best_of_old[old_at].meet(new_at, score);
                    best_of_new[new_at].meet(old_at, score);
                }
            }
            let partner_of = |new_at: usize| {
                best_of_new[new_at].partner.filter(|old_at| best_of_old[*old_at].partner == Some(new_at))
            };
            let found: HashMap<_, _> =
                new_left.iter().filter_map(|&new_at| Some((partner_of(new_at)?, new_at))).collect();
            if found.is_empty() {
                break;
            }
            old_left.retain(|old_at| !found.contains_key(old_at));
            new_left.retain(|new_at| partner_of(*new_at).is_none());
            pairs.extend(found);
        }
        // Rows that nothing tells apart pair off in their order, where a mix-up would change no answer.
        let mut alike: HashMap<_, (Vec<_>, Vec<_>)> = HashMap::new();
        for at in old_left.into_iter().filter(|at| shown[*at].is_some()) {
            alike.entry(&old_cells[at]).or_default().0.push(at);
        }
        for at in new_left {
            alike.entry(&new_cells[at]).or_default().1.push(at);
        }
        for (old, new) in alike.into_values().filter(|(old, _)| old.iter().all(|at| shown[*at] == shown[old[0]])) {
            pairs.extend(old.into_iter().zip(new).filter(|(old_at, new_at)| may_pair(*old_at, *new_at)));
        }
        let with_doubt = |(old_at, new_at): (usize, usize)| {
            // A cell that was filled in or cleared says nothing about who the row is.
            let differs = |(column, cell): &&(&str, &str)| new[new_at].get(column).is_some_and(|now| now != cell);
            let changed: Vec<(String, String)> =
                old_cells[old_at].iter().filter(differs).map(|&(column, cell)| (column.into(), cell.into())).collect();
            // The keyword is the same in all, and says nothing. One cell alone is an ordinary edit, unless it was the id.
            let stayed = in_common(old_at, new_at).saturating_sub(1);
            let has_other_id = changed.iter().any(|(column, _)| Some(column.as_str()) == self.former_id);
            (old_at, new_at, (has_other_id || changed.len() > stayed.max(1)).then_some(Cells(changed)))
        };
        // A new customer of a chain is not one that left the list long ago.
        pairs
            .into_iter()
            .map(with_doubt)
            .filter(|(old_at, _, doubt)| doubt.is_none() || shown[*old_at].is_some())
            .collect()
    }
}

/// The old rows by each of their cells, and by all of them together.
struct Index<'a> {
    rows: &'a [usize],
    by_cells: HashMap<&'a [(&'a str, &'a str)], Vec<usize>>,
}

impl<'a> Index<'a> {
    fn new(cells: &'a [Vec<(&'a str, &'a str)>], rows: &'a [usize]) -> Self {
        let mut by_cells: HashMap<_, Vec<_>> = HashMap::new();
        for &at in rows.iter().filter(|_| rows.len() > MAX_SHARING) {
            for key in cells[at].chunks(1).chain([&cells[at][..]]) {
                by_cells.entry(key).or_default().push(at);
            }
        }
        Self { rows, by_cells }
    }

    /// The old rows that are worth comparing with a new one.
    fn suggest(&self, cells: &[(&str, &str)]) -> HashSet<usize> {
        if self.rows.len() <= MAX_SHARING {
            return self.rows.iter().copied().collect();
        }
        let sharing = cells.chunks(1).chain([cells]).filter_map(|key| self.by_cells.get(key));
        sharing.filter(|rows| rows.len() <= MAX_SHARING).flatten().copied().collect()
    }
}
