//! Reading a filled decision sheet back.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::bail;
use serde::Serialize;

use super::{Choice, Decider, Intent, Refusal, no_such_candidate, only_one_named, refusal};
use crate::app::App;
use crate::domain::terminal::printable;
use crate::domain::verdict::KEPT_CANDIDATES;
use crate::matching::transitions::was_another_shop;
use crate::messages::{Locale, Message};
use crate::output::sheet::{candidate_columns, column};
use crate::reader::{Record, Table, TableOptions, cell_text, is_header};
use crate::store::Store;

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
    /// Or marked as unsure.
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
    /// Each candidate's name and id.
    candidates: Vec<[Option<usize>; 2]>,
}

impl Columns {
    fn find(header: &[String], path: &Path) -> anyhow::Result<Self> {
        let only = |name: &str| match positions(header, &column(name))[..] {
            [only] => Ok(only),
            [] => bail!(msg!("sheet-no-column", path, name)),
            _ => bail!(msg!("sheet-several-columns", path, name)),
        };
        let candidates = (1..=KEPT_CANDIDATES).map(candidate_columns);
        let candidates =
            candidates.map(|[name, _, id]| [name, id].map(|name| positions(header, &name).pop())).collect();
        Ok(Self { lookup_id: only("lookup_id")?, choice: only("choice")?, candidates })
    }

    /// A number or a name means the candidate that the sheet showed, since a run may have ranked them anew.
    fn choice(&self, record: &Record) -> anyhow::Result<Choice> {
        let typed = cell(record, self.choice);
        let shown: Vec<_> =
            self.candidates.iter().map(|columns| columns.map(|at| at.map(|at| cell(record, at)))).collect();
        let named = shown.iter().filter_map(|[name, id]| name.as_deref().zip(id.as_deref()));
        let choice = typed.parse().map_err(refusal)?;
        let by_number = match choice {
            Choice::Candidate(number) => shown.get(number - 1).and_then(|[_, id]| Some((number, id.as_deref()?))),
            Choice::Place(_) => None,
            Choice::None | Choice::Undo | Choice::Unsure => return Ok(choice),
        };
        match by_number {
            Some((number, "")) => {
                let count = shown.iter().rposition(|[_, id]| id.as_deref().is_some_and(|id| !id.is_empty()));
                Err(no_such_candidate(number, count.map_or(0, |last| last + 1)))
            }
            Some((_, id)) => Ok(Choice::Place(id.into())),
            None => Ok(only_one_named(&typed, named)?.map_or(choice, Choice::Place)),
        }
    }

    /// Refuses a candidate whose id has passed to another business since the sheet was written.
    async fn check_shown(&self, record: &Record, intent: &Intent, store: &Store) -> anyhow::Result<()> {
        let Intent::Place(id) = intent else { return Ok(()) };
        let mut shown = self.candidates.iter().filter_map(|&[name, id]| name.zip(id));
        let name = shown.find(|&(_, at)| cell(record, at) == *id).map(|(at, _)| cell(record, at));
        if let Some(name) = name.filter(|name| !name.is_empty())
            && let Some(now) = store.place(id).await?
            && was_another_shop(&name, &now)
        {
            return Err(refusal(msg!("history-sheet-outdated", old = name, new = now.name).map_text(&printable)));
        }
        Ok(())
    }
}

/// The columns with this header. The closest spelling wins, since a column of the user's own may look like ours.
fn positions(header: &[String], name: &Message) -> Vec<usize> {
    let [english, chinese] = [Locale::En, Locale::Zh].map(|locale| locale.show(name));
    let spellings: [&dyn Fn(&str) -> bool; 3] =
        [&|cell| cell.eq_ignore_ascii_case(&english), &|cell| is_header(cell, &english), &|cell| {
            is_header(cell, &chinese)
        }];
    let mut found = spellings.iter().map(|fits| (0..header.len()).filter(|&at| fits(&header[at])).collect::<Vec<_>>());
    found.find(|found| !found.is_empty()).unwrap_or_default()
}

fn cell(record: &Record, index: usize) -> String {
    record.cells.get(index).map(|cell| cell_text(&printable(cell))).unwrap_or_default()
}

fn open(path: &Path, options: &TableOptions) -> anyhow::Result<(Columns, Table)> {
    let table = Table::open(path, options, |names| !positions(names, &column("lookup_id")).is_empty())?;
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
                !text.is_empty() && !matches!(text.parse(), Ok(Choice::Undo | Choice::Unsure))
            };
            table
                .map_while(Result::ok)
                .filter(is_choice)
                .map(|record| cell(&record, columns.lookup_id).to_lowercase())
                .collect()
        },
    );
    Ok(store.reader().await?.answers(&chosen).await?.values().any(|answer| !answer.is_decided()))
}

/// Applies every good row. Nothing is applied before the whole file has been read.
async fn import(path: &Path, options: &TableOptions, decider: &mut Decider<'_>) -> anyhow::Result<Imported> {
    let (columns, mut table) = open(path, options)?;
    let mut imported = Imported::default();
    let mut intents: BTreeMap<String, Vec<(u64, Intent)>> = BTreeMap::new();
    for record in table.by_ref() {
        let record = record?;
        let typed = cell(&record, columns.choice);
        if typed.is_empty() || typed.parse() == Ok(Choice::Unsure) {
            imported.blank += 1;
            continue;
        }
        let lookup_id = cell(&record, columns.lookup_id).to_lowercase();
        let intent = async {
            let intent = decider.interpret(&lookup_id, columns.choice(&record)?).await?;
            columns.check_shown(&record, &intent, &decider.storage.store).await.map(|()| intent)
        };
        match intent.await {
            Ok(intent) => intents.entry(lookup_id).or_default().push((record.line, intent)),
            Err(error) => imported.refuse(record.line, error)?,
        }
    }
    for warning in table.warnings.take() {
        tracing::warn!("{warning}");
    }
    for (lookup_id, rows) in intents {
        for (line, intent) in &rows {
            let outcome = match rows.iter().find(|(_, other)| other != intent) {
                Some((other, _)) => Err(refusal(msg!("sheet-conflict", line = other))),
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
