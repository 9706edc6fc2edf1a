//! Which columns of a list have only been given another header.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::row::ListRow;

const SAMPLE: usize = 64;

/// The columns whose names one of two loads has and the other lacks, each with a sample of its values. The sample is the
/// smallest hashes, so columns with mostly the same values have mostly the same sample, in whatever order their rows are.
pub struct Unshared(HashMap<String, (usize, BTreeSet<u64>)>);

impl Unshared {
    pub fn new(columns: &[String], others: &[String]) -> Self {
        let others: HashSet<_> = others.iter().collect();
        let own = columns.iter().enumerate().filter(|(_, name)| !others.is_empty() && !others.contains(name));
        Self(own.map(|(position, name)| (name.clone(), (position, BTreeSet::new()))).collect())
    }

    pub fn add(&mut self, row: &ListRow) {
        for (column, cell) in row.cells.0.iter().filter(|(_, cell)| !cell.is_empty()) {
            let Some((_, sample)) = self.0.get_mut(column) else { continue };
            let mut hasher = DefaultHasher::new();
            cell.hash(&mut hasher);
            if sample.insert(hasher.finish()) && sample.len() > SAMPLE {
                sample.pop_last();
            }
        }
    }

    /// Each of these old columns that is one of the `new`, by most of its values, else by its position: both names.
    pub fn renamed_to(&self, new: &Self) -> HashMap<String, String> {
        let mut pairs = Vec::new();
        for (old_name, (old_at, old)) in &self.0 {
            for (new_name, (new_at, new)) in &new.0 {
                let shared = old.intersection(new).count();
                let shared = if shared * 2 > old.len().max(new.len()) { shared } else { 0 };
                if shared > 0 || old_at == new_at {
                    pairs.push((Reverse(shared), old_at.abs_diff(*new_at), old_name, new_name));
                }
            }
        }
        pairs.sort();
        let mut taken = HashSet::new();
        let mut renamed = HashMap::new();
        for (.., old, new) in pairs {
            if !renamed.contains_key(old) && taken.insert(new) {
                renamed.insert(old.clone(), new.clone());
            }
        }
        renamed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::row::Cells;

    /// `old=new` for each renamed column of two tables, whose lines and cells are parted by `;` and `,`.
    fn renamed(old: &str, new: &str) -> Vec<String> {
        let cells = |line: &str| line.split(',').map(String::from).collect::<Vec<_>>();
        let header = |table: &str| cells(table.split(';').next().unwrap());
        let side = |table: &str, other: &str| {
            let mut side = Unshared::new(&header(table), &header(other));
            for line in table.split(';').skip(1) {
                let cells = Cells(header(table).into_iter().zip(cells(line)).collect());
                side.add(&ListRow { cells, ..ListRow::default() });
            }
            side
        };
        let pairs = side(old, new).renamed_to(&side(new, old));
        let sorted: BTreeSet<_> = pairs.iter().map(|(old, new)| format!("{old}={new}")).collect();
        sorted.into_iter().collect()
    }

    #[test]
    fn a_column_is_known_by_its_values_and_then_by_its_position() {
        let old = "序号,编号,店名,一月;1,K1,甲,10;2,K2,乙,20";
        assert_eq!(renamed(old, "编码,门店;K2,乙;K1,甲"), ["店名=门店", "编号=编码"]);
        assert_eq!(renamed(old, "序号,编号,店名,二月;1,K1,甲,11;2,K2,乙,21"), ["一月=二月"]);
        assert_eq!(renamed(old, "二月,序号,编号,店名;11,1,K1,甲;21,2,K2,乙"), [""; 0]);
    }
}
