//! Reading a filled decision sheet back.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::bail;
use serde::Serialize;

use super::{Choice, Decider, Intent, Refusal, no_such_candidate, refusal};
use crate::app::App;
use crate::domain::verdict::DecidedBy;
use crate::output::review::sheet::{CANDIDATE, CHOICE, LOOKUP_ID};
use crate::store::Store;
use crate::tables::{Record, Table, TableOptions};

impl App {
    pub(crate) async fn import_sheet(&self, path: &Path) -> anyhow::Result<Imported> {
        let mut decider = self.decider().await?;
        // Settings that describe the list, as they often do in enrich.toml, say nothing about this sheet.
        let given = TableOptions { no_header: false, ..self.table_options() };
        let options = if is_readable(path, &given) { given } else { TableOptions::default() };
        import(path, &options, &mut decider).await
    }
}

/// What came of a sheet, in rows.
#[derive(Default, Serialize)]
pub struct Imported {
    pub decided: u64,
    pub undone: u64,
    /// The database said so already.
    pub unchanged: u64,
    pub blank: u64,
    /// By line.
    #[serde(skip)]
    pub refused: BTreeMap<u64, Refusal>,
}

impl Imported {
    /// Any other error ends the import.
    fn refuse(&mut self, line: u64, error: anyhow::Error) -> anyhow::Result<()> {
        self.refused.insert(line, error.downcast()?);
        Ok(())
    }
}

/// Where a sheet's columns are.
struct Columns {
    lookup_id: usize,
    choice: usize,
    /// By the candidate's number.
    candidate_ids: HashMap<usize, usize>,
}

impl Columns {
    fn find(header: &[String], path: &Path) -> anyhow::Result<Self> {
        let only = |wanted: &str| {
            let found: Vec<_> = (0..header.len()).filter(|&at| header[at].eq_ignore_ascii_case(wanted)).collect();
            match found[..] {
                [only] => Ok(only),
                [] => {
                    bail!("{} has no `{wanted}` column. Fill in a sheet from `enrich review --export`", path.display())
                }
                _ => bail!("{} has several `{wanted}` columns. Keep one", path.display()),
            }
        };
        let number = |name: &str| name.to_lowercase().strip_prefix(CANDIDATE)?.strip_suffix("_id")?.parse().ok();
        let candidate_ids = header.iter().enumerate().filter_map(|(at, name)| Some((number(name)?, at))).collect();
        Ok(Self { lookup_id: only(LOOKUP_ID)?, choice: only(CHOICE)?, candidate_ids })
    }

    /// A number means the candidate that the sheet showed, since a run may have ranked them anew.
    fn choice(&self, record: &Record) -> anyhow::Result<Choice> {
        let choice = cell(record, self.choice).parse().map_err(refusal)?;
        let Choice::Candidate(number) = choice else { return Ok(choice) };
        match self.candidate_ids.get(&number).map(|&at| cell(record, at)) {
            Some("") => {
                let shown = self.candidate_ids.values().filter(|&&at| !cell(record, at).is_empty());
                Err(no_such_candidate(number, shown.count()))
            }
            Some(id) => Ok(Choice::Place(id.into())),
            None => Ok(choice),
        }
    }
}

fn cell(record: &Record, index: usize) -> &str {
    record.cells.get(index).map_or("", |cell| cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}'))
}

fn open(path: &Path, options: &TableOptions) -> anyhow::Result<(Columns, Table)> {
    let table = Table::open(path, options, |names| names.iter().any(|name| name.eq_ignore_ascii_case(LOOKUP_ID)))?;
    Ok((Columns::find(table.header(), path)?, table))
}

/// Whether these options read the whole file as a sheet of choices.
fn is_readable(path: &Path, options: &TableOptions) -> bool {
    open(path, options).is_ok_and(|(_, mut table)| table.all(|record| record.is_ok()))
}

/// Whether the file is a sheet with a choice for a lookup that no person has decided.
pub async fn has_open_choices(path: &Path, store: &Store) -> anyhow::Result<bool> {
    let chosen: Vec<String> = open(path, &TableOptions::default()).map_or_else(
        |_| Vec::new(),
        |(columns, table)| {
            let is_choice = |record: &Record| {
                let text = cell(record, columns.choice);
                !text.is_empty() && !matches!(text.parse(), Ok(Choice::Undo))
            };
            table
                .map_while(Result::ok)
                .filter(is_choice)
                .map(|record| cell(&record, columns.lookup_id).to_lowercase())
                .collect()
        },
    );
    Ok(store.answers(chosen).await?.iter().any(|answer| answer.decided_by != Some(DecidedBy::Person)))
}

/// Applies every good row. Nothing is applied before the whole file has been read.
async fn import(path: &Path, options: &TableOptions, decider: &mut Decider<'_>) -> anyhow::Result<Imported> {
    let (columns, table) = open(path, options)?;
    let mut imported = Imported::default();
    let mut intents: BTreeMap<String, Vec<(u64, Intent)>> = BTreeMap::new();
    for record in table {
        let record = record?;
        if cell(&record, columns.choice).is_empty() {
            imported.blank += 1;
            continue;
        }
        let lookup_id = cell(&record, columns.lookup_id).to_lowercase();
        match async { decider.interpret(&lookup_id, columns.choice(&record)?).await }.await {
            Ok(intent) => intents.entry(lookup_id).or_default().push((record.line, intent)),
            Err(error) => imported.refuse(record.line, error)?,
        }
    }
    for (lookup_id, rows) in intents {
        for (line, intent) in &rows {
            let outcome = match rows.iter().find(|(_, other)| other != intent) {
                Some((other, _)) => {
                    Err(refusal(format!("line {other} has another choice for the same lookup_id. Keep one of them")))
                }
                None => decider.apply(&lookup_id, intent).await,
            };
            match outcome {
                Ok(outcome) if !outcome.changed => imported.unchanged += 1,
                Ok(_) if *intent == Intent::Undo => imported.undone += 1,
                Ok(_) => imported.decided += 1,
                Err(error) => imported.refuse(*line, error)?,
            }
        }
    }
    Ok(imported)
}
