//! A list's columns: their names, and the roles that the user chose or that are recognised.

use std::collections::{BTreeSet, HashSet};

use super::cells::{self, is_blank, same_name};
use super::error::{InputError, numbered, quoted};
use super::formula::unguard_formula;
use super::header_row::is_title;
use super::header_words::is_ours;
use super::headers::Sample;
use super::{ListOptions, NO_COLUMN, Record, Result, Role, Roles, Table};
use crate::messages::Message;

/// Only columns with a header or a cell count.
const MAX_COLUMNS: usize = 1000;
/// Names are cut to this length, because they are stored with every row.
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
        let mut name = wanted.to_owned();
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.all.resize(self.all.len().max(index + 1), String::new());
        self.all[index] = name;
        Ok(())
    }

    fn of(header: &Record) -> Result<Self> {
        let mut names = Self::default();
        let is_export = header.cells.iter().any(|cell| is_ours(cell));
        for (index, cell) in header.cells.iter().enumerate().filter(|(_, cell)| !is_blank(cell)) {
            let name = if is_export { unguard_formula(cell) } else { cell };
            let name: String = name.chars().take(MAX_NAME_CHARS).collect();
            names.set(index, name.trim_end()).map_err(|cause| InputError::at(header.line, cause))?;
        }
        Ok(names)
    }
}

/// Takes the first row as the header when nothing else is.
pub fn choose(table: &mut Table, options: &ListOptions) -> Result<(Names, Roles)> {
    let filled = filled_columns(table.leading.make_contiguous());
    let is_recognised = table.header.is_some();
    if !is_recognised && !options.table.no_header && filled.len() > 1 {
        table.take_header(table.leading.iter().position(|record| record.filled() > 1).unwrap_or(0));
    }
    let records = &*table.leading.make_contiguous();
    let mut names = table.header.as_ref().map(Names::of).transpose()?.unwrap_or_default();
    let width = records.iter().map(|record| record.cells.len()).max().unwrap_or(0).max(names.all.len());
    names.all.resize(width, String::new());
    let found = numbered(table.header.as_ref().map_or_else(|| &records[0].cells, |_| &names.all));

    let mut chosen = Vec::new();
    for &(role, ref choice) in &options.columns {
        let by_name = names.all.iter().position(|name| !name.is_empty() && same_name(name, choice));
        let index =
            by_name.or_else(|| choice.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < width));
        if index.is_none() && choice != NO_COLUMN {
            return Err(msg!("tables-no-such-column", role = <&str>::from(role), choice = quoted(choice), found).into());
        }
        chosen.push((role, index));
    }
    let header = table.header.as_ref().filter(|_| is_recognised);
    let sample = Sample::new(header.map_or(&[], |header| &header.cells), records);
    let mut warnings = Vec::new();
    if let (Some(header), false) = (&table.header, is_recognised) {
        warnings.push(msg!("tables-guessed-header", line = header.line));
    } else if table.header.is_none() && chosen.iter().all(|choice| choice.0 != Role::Keyword) {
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
    let mut roles = Roles::recognise(&sample, &chosen, options.datum, false);
    roles.default_city = options.city.as_deref().and_then(cells::city);
    roles.brand = options.brand.as_deref().map(cells::clean).filter(|brand| !same_name(brand, NO_COLUMN));
    if roles.of(Role::Keyword).is_none() {
        let line = table.header.as_ref().map_or(0, |header| header.line);
        return Err(InputError::at(line, msg!("tables-no-keyword-column", found)));
    }
    // A column with a role and no header is named for the role, so that an export of it is recognised again.
    for &(role, index) in &roles.columns {
        if names.all.get(index).is_none_or(String::is_empty) {
            names.set(index, role.into())?;
        }
    }
    if let [first, ..] = &table.titles[..] {
        let text = quoted(&first.cells.join(" "));
        warnings.push(msg!("tables-skipped-titles", rows = table.titles.len(), line = first.line, text));
    }
    roles.warnings.splice(..0, warnings);
    Ok((names, roles))
}

/// The positions at which any record has something.
fn filled_columns(sample: &[Record]) -> Vec<usize> {
    let filled = sample.iter().flat_map(|record| record.cells.iter().enumerate()).filter(|(_, cell)| !is_blank(cell));
    filled.map(|(index, _)| index).collect::<BTreeSet<_>>().into_iter().collect()
}
