//! A list's columns: their names, and the roles that the user chose or that are recognised.

use std::collections::{BTreeSet, HashSet};

use super::cells::{self, clean, is_blank, same_name};
use super::error::{Problem, numbered, quoted};
use super::formula::unguard_formula;
use super::header_row::is_title;
use super::header_words::is_ours;
use super::headers::Sample;
use super::roles::{Purpose, Roles};
use super::source::Source;
use super::{ColumnChoices, ListOptions, MAX_COLUMNS, Record, Role};
use crate::messages::Message;

/// Every row carries the names of its columns.
const MAX_NAME_CHARS: usize = 200;

/// The columns' names by position, unique. Empty for a column that has no header and no role.
#[derive(Default)]
pub struct Names {
    pub all: Vec<String>,
    taken: HashSet<String>,
}

impl Names {
    /// Calls the column at `index` `wanted`, with a number if another column has that name.
    pub fn set(&mut self, index: usize, wanted: &str) -> Result<(), Message> {
        if self.taken.len() >= MAX_COLUMNS {
            return Err(msg!("tables-too-many-columns", limit = MAX_COLUMNS));
        }
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.all.resize(self.all.len().max(index + 1), String::new());
        self.all[index] = name;
        Ok(())
    }

    fn of(header: &Record) -> Result<Self, Problem> {
        let (mut names, is_export) = (Self::default(), header.cells.iter().any(|cell| is_ours(cell.trim())));
        for (index, cell) in header.cells.iter().enumerate().filter(|(_, cell)| !is_blank(cell)) {
            let name: String =
                clean(if is_export { unguard_formula(cell) } else { cell }).chars().take(MAX_NAME_CHARS).collect();
            names.set(index, name.trim_end()).map_err(|cause| Problem::at(header.line, cause))?;
        }
        Ok(names)
    }
}

/// The names, the roles, and the roles that version 0.1 gave. Takes the first row as the header when nothing else is.
pub fn choose(source: &mut Source, options: &ListOptions) -> Result<(Names, Roles, Roles), Problem> {
    let filled = filled_columns(source.leading.make_contiguous());
    let is_recognised = source.header.is_some();
    if !is_recognised && !options.table.no_header && filled.len() > 1 {
        source.take_header(source.leading.iter().position(|record| record.filled() > 1).unwrap_or(0));
    }
    let records = &*source.leading.make_contiguous();
    let mut names = source.header.as_ref().map(Names::of).transpose()?.unwrap_or_default();
    let width = records.iter().map(|record| record.cells.len()).max().unwrap_or(0).max(names.all.len());
    names.all.resize(width, String::new());
    let found = numbered(source.header.as_ref().map_or_else(|| &records[0].cells, |_| &names.all));

    let mut chosen = Vec::new();
    for (role, choice) in options.columns.given() {
        let by_name = names.all.iter().position(|name| !name.is_empty() && same_name(name, choice));
        let index =
            by_name.or_else(|| choice.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < width));
        if index.is_none() && choice != ColumnChoices::NONE {
            return Err(msg!("tables-no-such-column", role = <&str>::from(role), choice = quoted(choice), found).into());
        }
        chosen.push((role, index));
    }
    let header = source.header.as_ref().filter(|_| is_recognised);
    let header: Vec<_> = header.iter().flat_map(|header| &header.cells).map(|cell| clean(cell)).collect();
    let sample = Sample::new(&header, records);
    let mut warnings = Vec::new();
    if let (Some(header), false) = (&source.header, is_recognised) {
        warnings.push(msg!("tables-guessed-header", line = header.line));
    } else if source.header.is_none() && options.columns.keyword.is_none() {
        // Without a header, the keyword is the first column of text.
        let mut free = filled.iter().copied().filter(|&index| chosen.iter().all(|choice| choice.1 != Some(index)));
        let index =
            free.find(|&index| filled.len() == 1 || !sample.values(index).all(|value| cells::is_number(&value)));
        chosen.insert(0, (Role::Keyword, index));
        if let (Some(index), 2..) = (index, filled.len()) {
            warnings.push(msg!("tables-guessed-keyword", number = index + 1));
        } else if is_title(&records[0]) {
            warnings.push(msg!("tables-title-is-searched", text = quoted(&records[0].cells.concat())));
        }
    }
    let city = options.city.as_deref().and_then(cells::city);
    let recognise = |chosen: &[_], purpose| Roles {
        default_city: city.clone(),
        ..Roles::recognise(&sample, chosen, options.datum, purpose)
    };
    let mut roles = recognise(&chosen, Purpose::List);
    chosen.retain(|&(role, index)| role != Role::Branch && index.is_some());
    let released = recognise(&chosen, Purpose::ReleasedList);
    if roles.of(Role::Keyword).is_none() {
        let (cause, line) =
            (msg!("tables-no-keyword-column", found), source.header.as_ref().map_or(0, |header| header.line));
        return Err(if line > 0 { Problem::at(line, cause) } else { cause.into() });
    }
    // A column with a role and no header is named for the role, so that an export of it is recognised again.
    for &(role, index) in &roles.columns {
        if names.all.get(index).is_none_or(String::is_empty) {
            names.set(index, role.into())?;
        }
    }
    if let [first, ..] = &source.titles[..] {
        let (rows, text) = (source.titles.len(), quoted(&first.cells.join(" ")));
        warnings.push(msg!("tables-skipped-titles", rows, line = first.line, text));
    }
    roles.warnings.splice(..0, warnings);
    Ok((names, roles, released))
}

/// The positions at which any record has something.
fn filled_columns(sample: &[Record]) -> Vec<usize> {
    let filled = sample.iter().flat_map(|record| record.cells.iter().enumerate()).filter(|(_, cell)| !is_blank(cell));
    filled.map(|(index, _)| index).collect::<BTreeSet<_>>().into_iter().collect()
}
