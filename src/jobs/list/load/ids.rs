//! Finding blank and repeated row ids, without holding the ids in memory.

use std::collections::{BTreeMap, HashMap};
use std::io;

use anyhow::bail;

use super::buckets::Buckets;
use super::no_temporary_file;
use crate::domain::row::ListRow;
use crate::messages::Message;

const PROBLEMS_SHOWN: usize = 10;

/// The ids and their lines. A list without ids needs no temporary file.
#[derive(Default)]
pub struct RowIds(Option<Buckets<(String, u64)>>);

impl RowIds {
    pub fn add(&mut self, rows: &[ListRow]) -> anyhow::Result<()> {
        let mut ids = rows.iter().filter_map(|row| Some((row.id.clone()?, row.line)));
        let mut add = |entry: (String, u64)| {
            let buckets = self.0.take().map_or_else(Buckets::new, Ok)?;
            self.0.insert(buckets).add_by(&entry.0, &entry)
        };
        Ok(ids.try_for_each(&mut add).map_err(|error| no_temporary_file(&error))?)
    }

    /// Call it after the last row.
    pub fn check(&self) -> anyhow::Result<()> {
        let (rows, problems) = self.problems().map_err(|error| no_temporary_file(&error))?;
        if rows > 0 {
            bail!(msg!("loading-bad-ids", rows, problems = Message::clauses(problems.values())));
        }
        Ok(())
    }

    /// How many rows have a bad id, and the first few by line.
    fn problems(&self) -> io::Result<(u64, BTreeMap<u64, Message>)> {
        let (mut bad_rows, mut problems) = (0, BTreeMap::new());
        for bucket in self.0.iter().flat_map(Buckets::each) {
            let mut first_lines = HashMap::new();
            for (id, line) in bucket? {
                let problem = match *first_lines.entry(id.clone()).or_insert(line) {
                    _ if id.is_empty() => msg!("loading-id-blank", line),
                    first if first != line => msg!("loading-id-repeated", line, first, id),
                    _ => continue,
                };
                bad_rows += 1;
                problems.insert(line, problem);
                if problems.len() > PROBLEMS_SHOWN {
                    problems.pop_last();
                }
            }
        }
        Ok((bad_rows, problems))
    }
}
