//! Finding blank and repeated row ids, without holding the ids in memory.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, BufWriter, Seek};

use anyhow::bail;

use super::no_temporary_file;
use crate::messages::Message;
use crate::store::NewRow;

const PARTS: u64 = 64;
const PROBLEMS_SHOWN: usize = 10;

/// The ids and their lines, spread over temporary files by hash. Equal ids share a file, so one is read at a time.
#[derive(Default)]
pub struct RowIds {
    hasher: RandomState,
    parts: Vec<BufWriter<File>>,
}

impl RowIds {
    pub fn add(&mut self, rows: &[NewRow]) -> anyhow::Result<()> {
        let mut ids = rows.iter().filter_map(|row| Some((row.id.as_deref()?, row.line)));
        Ok(ids.try_for_each(|(id, line)| self.write(id, line)).map_err(|error| no_temporary_file(&error))?)
    }

    fn write(&mut self, id: &str, line: u64) -> io::Result<()> {
        let part = (self.hasher.hash_one(id) % PARTS) as usize;
        while self.parts.len() <= part {
            self.parts.push(BufWriter::with_capacity(1024, tempfile::tempfile()?));
        }
        Ok(serde_json::to_writer(&mut self.parts[part], &(id, line))?)
    }

    /// Call it after the last row.
    pub fn check(&mut self) -> anyhow::Result<()> {
        let (rows, problems) = self.problems().map_err(|error| no_temporary_file(&error))?;
        if rows > 0 {
            bail!(msg!("loading-bad-ids", rows, problems = Message::clauses(problems.values())));
        }
        Ok(())
    }

    /// How many rows have a bad id, and the first few by line.
    fn problems(&mut self) -> io::Result<(u64, BTreeMap<u64, Message>)> {
        let (mut bad_rows, mut problems) = (0, BTreeMap::new());
        for part in self.parts.drain(..) {
            let (mut file, mut first_lines) = (part.into_inner()?, HashMap::new());
            file.rewind()?;
            for entry in serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter() {
                let (id, line): (String, u64) = entry?;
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
