//! Reading a filled decision sheet back.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{bail, ensure};
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::{
    Basis, Channel, Choice, Decider, Intent, Refusal, Seen, confirmed, interpret, no_such_candidate, only_one_named,
    refusal,
};
use crate::app::App;
use crate::app::storage::find_input;
use crate::decisions::cases::Case;
use crate::decisions::choice::quoted;
use crate::domain::terminal::printable;
use crate::domain::verdict::KEPT_CANDIDATES;
use crate::messages::{Locale, Message};
use crate::output::sheet::{candidate_columns, column};
use crate::reader::{Record, Table, TableOptions, cell_text, is_header};

impl App {
    /// With `overwrite`, it also replaces decisions that the sheet does not show.
    pub(crate) async fn import_sheet(&self, path: &Path, overwrite: bool) -> anyhow::Result<Imported> {
        let mut decider = Decider { overwrite, ..self.decider(Channel::Sheet, None).await? };
        // Settings that describe the list, as they often do in enrich.toml, say nothing about this sheet.
        let given = TableOptions { no_header: false, ..self.table_options() };
        let options = if is_readable(path, &given) { given } else { TableOptions::default() };
        import(path, &options, &mut decider).await
    }
}

/// What came of a sheet, in its lines.
#[derive(Default, Serialize)]
pub struct Imported {
    pub decided: u64,
    pub undone: u64,
    /// The database said so already.
    pub unchanged: u64,
    /// Or marked as unsure.
    pub blank: u64,
    /// The rows of lists that were changed. A line without a `row_key` stands for all the rows of its lookup.
    pub rows: u64,
    /// By line.
    #[serde(skip)]
    pub refused: BTreeMap<u64, Refusal>,
}

impl Imported {
    pub fn message(&self) -> Message {
        let Self { decided, undone, unchanged, blank, rows, refused } = self;
        let counts = msg!("sheet-imported", decided, undone, unchanged, blank, refused = refused.len());
        Message::lines(
            [counts].into_iter().chain((*rows > decided + undone).then(|| msg!("sheet-imported-rows", rows))),
        )
    }

    /// Any other error ends the import.
    fn refuse(&mut self, line: u64, error: anyhow::Error) -> anyhow::Result<()> {
        self.refused.insert(line, error.downcast()?);
        Ok(())
    }
}

/// Where a sheet's columns are.
struct Columns {
    row_key: Option<usize>,
    state: Option<usize>,
    lookup_id: Option<usize>,
    /// The row's answer when the sheet was written.
    decided_by: Option<usize>,
    place_id: Option<usize>,
    place_name: Option<usize>,
    /// Blank for a lookup that no list held.
    input: Option<usize>,
    written_at: DateTime<Utc>,
    choice: usize,
    /// Each candidate's name and id.
    candidates: Vec<[Option<usize>; 2]>,
}

impl Columns {
    fn find(header: &[String], path: &Path) -> anyhow::Result<Self> {
        let only = |name: &str| match positions(header, &column(name))[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ => bail!(msg!("sheet-several-columns", path, name)),
        };
        let (row_key, lookup_id) = (only("row_key")?, only("lookup_id")?);
        ensure!(row_key.or(lookup_id).is_some(), msg!("sheet-no-column", path, name = "lookup_id"));
        let Some(choice) = only("choice")? else { bail!(msg!("sheet-no-column", path, name = "choice")) };
        let [state, decided_by, place_id, place_name, input] =
            ["state", "decided_by", "place_id", "place_name", "input"]
                .map(|name| positions(header, &column(name)).pop());
        let written_at = path.metadata().and_then(|file| file.modified()).map_or_else(|_| Utc::now(), Into::into);
        // A file's time comes from a coarser clock, which lags.
        let written_at = written_at + TimeDelta::milliseconds(5);
        let candidates = (1..=KEPT_CANDIDATES).map(candidate_columns);
        let candidates =
            candidates.map(|[name, _, id]| [name, id].map(|name| positions(header, &name).pop())).collect();
        Ok(Self { row_key, state, lookup_id, decided_by, place_id, place_name, input, written_at, choice, candidates })
    }

    /// A number or a name means the candidate that the sheet showed, since a run may have ranked them anew.
    fn choice(&self, record: &Record) -> anyhow::Result<Choice> {
        let typed = cell(record, self.choice);
        let shown: Vec<_> =
            self.candidates.iter().map(|columns| columns.map(|at| at.map(|at| cell(record, at)))).collect();
        let named = shown.iter().filter_map(|[name, id]| name.as_deref().zip(id.as_deref()));
        let choice = typed.parse().map_err(refusal)?;
        let by_number = match choice {
            Choice::Candidate(number) => {
                shown.get(number - 1).and_then(|[name, id]| Some((number, id.as_deref().or(name.as_deref())?)))
            }
            Choice::Place(_) => None,
            Choice::Confirm => return confirmed(filled(record, self.place_id)).map(Choice::Place),
            Choice::None | Choice::Undo | Choice::Unsure => return Ok(choice),
        };
        match by_number {
            Some((number, "")) => {
                let count = shown.iter().rposition(|cells| cells.iter().flatten().any(|cell| !cell.is_empty()));
                Err(no_such_candidate(number, count.map_or(0, |last| last + 1)))
            }
            Some((_, id_or_name)) => Ok(Choice::Place(id_or_name.into())),
            None => Ok(only_one_named(&typed, named)?.map_or(choice, Choice::Place)),
        }
    }

    /// What the sheet showed of the row.
    fn seen(&self, record: &Record, is_shared: bool) -> Seen {
        let text = |column: Option<usize>| filled(record, column);
        let listed = self.candidates.iter().copied().chain([[self.place_name, self.place_id]]);
        let places = listed.filter_map(|[name, id]| Some((text(id)?, text(name).unwrap_or_default()))).collect();
        let basis = match (text(self.row_key), text(self.state)) {
            (Some(_), Some(state)) => Basis::State(state.to_lowercase()),
            (None, _) if self.decided_by.is_none() => Basis::WrittenAt(self.written_at),
            _ => {
                let deciders = ["person", "assistant"].map(|code| Message::term("decided-by", code));
                let mut words = deciders.iter().flat_map(|by| [Locale::En, Locale::Zh].map(|locale| locale.show(by)));
                let is_decided = words.any(|word| Some(word) == text(self.decided_by));
                let lookup_id = text(self.lookup_id).map(|id| id.to_lowercase());
                Basis::Sheet {
                    lookup_id,
                    is_decided,
                    place_id: text(self.place_id),
                    written_at: self.written_at,
                    is_shared,
                }
            }
        };
        Seen { basis, places }
    }

    /// Whether the line chooses otherwise than the row's decision, which has not changed since the sheet was written.
    fn corrects(&self, record: &Record, case: &Case) -> bool {
        let decided = case.answer.place_id.clone().map_or(Intent::None, Intent::Place);
        let chosen = self.choice(record).and_then(|choice| interpret(case, choice));
        self.seen(record, false).shows(&case.stored, None) && chosen.ok().flatten() != Some(decided)
    }

    /// The rows that a line stands for: that of its key, else those of its lookup, in the list that it or `only` names.
    async fn cases(&self, record: &Record, app: &App, only: Option<&str>) -> anyhow::Result<Vec<Case>> {
        if let Some(key) = filled(record, self.row_key) {
            let cases = app.cases(&[key.to_lowercase()]).await?;
            return if cases.is_empty() {
                Err(refusal(msg!("choice-no-such-row", id = quoted(&key))))
            } else {
                Ok(cases)
            };
        }
        let lookup_id = filled(record, self.lookup_id).unwrap_or_default().to_lowercase();
        let mut cases = app.cases_of_lookup(&lookup_id).await?;
        if cases.is_empty() {
            return Err(refusal(msg!("choice-no-such-lookup", id = quoted(&lookup_id))));
        }
        let shown = filled(record, self.input);
        cases.retain(|case| case.is_listed() || shown.is_none());
        // A sheet without states may have one line for the rows of several lists.
        if let Some(list) = shown.filter(|_| self.state.is_some()).or_else(|| only.map(as_cell)) {
            cases.retain(|case| case.stored.list.as_deref().map(as_cell).is_none_or(|name| name == list));
        }
        if cases.is_empty() { Err(refusal(msg!("sheet-row-is-gone"))) } else { Ok(cases) }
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
    record.cells.get(index).map(|cell| as_cell(cell)).unwrap_or_default()
}

fn as_cell(text: &str) -> String {
    cell_text(&printable(text))
}

fn filled(record: &Record, column: Option<usize>) -> Option<String> {
    column.map(|index| cell(record, index)).filter(|text| !text.is_empty())
}

fn open(path: &Path, options: &TableOptions) -> anyhow::Result<(Columns, Table)> {
    let table = Table::open(path, options, |names| {
        ["lookup_id", "row_key"].iter().any(|key| !positions(names, &column(key)).is_empty())
    })?;
    Ok((Columns::find(table.header(), path)?, table))
}

/// Whether these options read the whole file as a sheet of choices.
fn is_readable(path: &Path, options: &TableOptions) -> bool {
    open(path, options).is_ok_and(|(_, mut table)| table.all(|record| record.is_ok()))
}

/// Whether the file has the columns of a decision sheet.
pub fn is_sheet(path: &Path) -> bool {
    open(path, &TableOptions::default()).is_ok()
}

/// Whether the file is a sheet with a choice for a row that nobody has decided, or a correction that is not yet imported.
pub async fn has_open_choices(path: &Path, app: &App) -> anyhow::Result<bool> {
    let Ok((columns, table)) = open(path, &TableOptions::default()) else { return Ok(false) };
    let is_choice = |record: &Record| {
        filled(record, Some(columns.choice))
            .is_some_and(|text| !matches!(text.parse(), Ok(Choice::Undo | Choice::Unsure)))
    };
    for record in table.map_while(Result::ok).filter(is_choice).collect::<Vec<_>>() {
        match columns.cases(&record, app, None).await {
            Ok(cases) if cases.iter().any(|case| !case.answer.is_decided() || columns.corrects(&record, case)) => {
                return Ok(true);
            }
            Err(error) if !error.is::<Refusal>() => return Err(error),
            _ => {}
        }
    }
    Ok(false)
}

/// One line's choice.
struct Line {
    number: u64,
    cases: Vec<Case>,
    seen: Seen,
    intent: Intent,
}

/// Applies every good line. Nothing is applied before the whole file has been read.
async fn import(path: &Path, options: &TableOptions, decider: &mut Decider<'_>) -> anyhow::Result<Imported> {
    let (columns, mut table) = open(path, options)?;
    let only = match &decider.app.settings.name {
        Some(name) if columns.row_key.is_none() => Some(find_input(&decider.storage.store, Some(name)).await?.name),
        _ => None,
    };
    let (mut imported, mut lines) = (Imported::default(), Vec::new());
    for record in table.by_ref() {
        let record = record?;
        if filled(&record, Some(columns.choice)).is_none_or(|typed| typed.parse() == Ok(Choice::Unsure)) {
            imported.blank += 1;
            continue;
        }
        let read = async {
            let cases = columns.cases(&record, decider.app, only.as_deref()).await?;
            let intent = interpret(&cases[0], columns.choice(&record)?)?;
            let seen = columns.seen(&record, cases.len() > 1);
            Ok(intent.map(|intent| Line { number: record.line, cases, seen, intent }))
        };
        match read.await {
            Ok(line) => lines.extend(line),
            Err(error) => imported.refuse(record.line, error)?,
        }
    }
    for warning in table.warnings.take() {
        tracing::warn!("{warning}");
    }
    // A lookup that no row holds yet has no key.
    let target = |case: &Case| if case.key().is_empty() { case.lookup_id.clone() } else { case.key().to_owned() };
    let mut by_row: BTreeMap<String, Vec<(u64, Intent)>> = BTreeMap::new();
    for line in &lines {
        for case in &line.cases {
            by_row.entry(target(case)).or_default().push((line.number, line.intent.clone()));
        }
    }
    for Line { number, mut cases, seen, intent } in lines {
        let rival = cases.iter().flat_map(|case| &by_row[&target(case)]).find(|(_, other)| *other != intent);
        let outcome = if let Some((line, _)) = rival {
            Err(refusal(msg!("sheet-conflict", line)))
        } else {
            if cases[0].key().is_empty() {
                // An earlier line may have given it a row.
                cases = decider.app.cases_of_lookup(&cases[0].lookup_id).await?;
            }
            decider.apply(cases.into_iter().map(|case| (seen.clone(), case)).collect(), &intent).await
        };
        match outcome {
            Ok(outcome) if outcome.steps.is_empty() => imported.unchanged += 1,
            Ok(outcome) => {
                *if intent == Intent::Undo { &mut imported.undone } else { &mut imported.decided } += 1;
                imported.rows += outcome.steps.len() as u64;
            }
            Err(error) => imported.refuse(number, error)?,
        }
    }
    Ok(imported)
}
