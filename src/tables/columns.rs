//! Which column of a list has which role.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::cells::{self, clean, is_blank, same_name};
use super::error::{Fault, Problem, numbered, quoted};
use super::formula::unguard_formula;
use super::header_row::is_title;
use super::headers::{self, LOCATION_RANK, Meaning, Role, SHOP_RANK};
use super::source::{Record, Source};
use super::{ColumnChoices, ListOptions, MAX_COLUMNS};

/// Every row carries the names of its columns.
const MAX_NAME_CHARS: usize = 200;
const DETECTED: [Role; 9] = [
    Role::Keyword,
    Role::City,
    Role::Coordinates,
    Role::Address,
    Role::Near,
    Role::Phone,
    Role::Lng,
    Role::Lat,
    Role::Notes,
];

impl ColumnChoices {
    pub(super) fn given(&self) -> impl Iterator<Item = (Role, &str)> {
        [
            (Role::Keyword, &self.keyword),
            (Role::City, &self.city),
            (Role::Address, &self.address),
            (Role::Near, &self.near),
            (Role::Phone, &self.phone),
            (Role::Lng, &self.lng),
            (Role::Lat, &self.lat),
            (Role::Notes, &self.notes),
            (Role::Branch, &self.branch),
            (Role::Id, &self.id),
        ]
        .into_iter()
        .filter_map(|(role, choice)| Some((role, choice.as_deref()?)))
    }

    /// Whether any choice is a column after the first.
    pub(super) fn imply_several_columns(&self) -> bool {
        self.given().any(|(_, choice)| choice.trim().parse().is_ok_and(|number: usize| number > 1))
    }
}

/// A list's columns.
#[derive(Default)]
pub struct Columns {
    /// By position, unique. Empty for a column that has no header and no role.
    pub names: Vec<String>,
    pub roles: Vec<(Role, usize)>,
    pub warnings: Vec<String>,
    unwanted: Vec<Role>,
    taken_names: HashSet<String>,
}

impl Columns {
    /// Gives each role its column. Takes the first row as the header when the options imply one.
    pub fn choose(source: &mut Source, options: &ListOptions) -> Result<Self, Fault> {
        let filled = filled_columns(source.leading.make_contiguous());
        let is_recognised = source.header.is_some();
        if !is_recognised && !options.table.no_header && filled.len() > 1 {
            let first = source.leading.iter().position(|record| record.filled() > 1).unwrap_or(0);
            source.titles = source.leading.drain(..=first).collect();
            source.header = source.titles.pop();
        }
        let sample = &*source.leading.make_contiguous();
        let mut columns = Self::default();
        if let Some(header) = &source.header {
            columns.name_from(header).map_err(|problem| problem.at(header.line))?;
        }
        let width = sample.iter().map(|record| record.cells.len()).max().unwrap_or(0).max(columns.names.len());
        columns.names.resize(width, String::new());
        let shown = source.header.as_ref().map_or_else(|| sample[0].cells.clone(), |_| columns.names.clone());

        for (role, choice) in options.columns.given() {
            let by_name = columns.names.iter().position(|name| !name.is_empty() && same_name(name, choice));
            if by_name.is_none() && choice == ColumnChoices::NONE {
                columns.unwanted.push(role);
                continue;
            }
            let by_number = || choice.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < width);
            let unknown =
                || Problem::NoSuchColumn { role: role.into(), choice: quoted(choice), found: numbered(&shown) };
            columns.roles.push((role, by_name.or_else(by_number).ok_or_else(unknown)?));
        }
        if let Some(header) = &source.header {
            if is_recognised {
                columns.detect(header, sample);
            }
            if columns.of(Role::Keyword).is_none() {
                return Err(Problem::NoKeywordColumn(numbered(&shown)).at(header.line));
            }
            if !is_recognised {
                columns
                    .warnings
                    .push(format!("line {} is read as the header; if it is data, pass --no-header", header.line));
            }
        } else if columns.of(Role::Keyword).is_none() {
            columns.guess_keyword(&filled, sample)?;
        }
        columns.pair_coordinates(sample, options);
        columns.name_roles()?;
        if let [first, ..] = &source.titles[..] {
            let (count, text) = (source.titles.len(), quoted(&clean(&first.cells.join(" "))));
            columns.warnings.push(format!("skipped {count} row(s) above the header, from line {}: {text}", first.line));
        }
        Ok(columns)
    }

    pub fn of(&self, role: Role) -> Option<usize> {
        self.roles.iter().find(|(taken, _)| *taken == role).map(|&(_, index)| index)
    }

    fn is_free(&self, index: usize) -> bool {
        self.roles.iter().all(|&(_, taken)| taken != index)
    }

    /// Calls the column at `index` `wanted`, with a number if another column has that name.
    pub fn name(&mut self, index: usize, wanted: &str) -> Result<(), Problem> {
        if self.taken_names.len() >= MAX_COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.taken_names.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.names.resize(self.names.len().max(index + 1), String::new());
        self.names[index] = name;
        Ok(())
    }

    fn name_from(&mut self, header: &Record) -> Result<(), Problem> {
        let is_export = header.cells.iter().any(|cell| headers::is_ours(cell.trim()));
        for (index, cell) in header.cells.iter().enumerate().filter(|(_, cell)| !is_blank(cell)) {
            let name = clean(if is_export { unguard_formula(cell) } else { cell });
            self.name(index, name.chars().take(MAX_NAME_CHARS).collect::<String>().trim_end())?;
        }
        Ok(())
    }

    /// Gives each role that the user left open to the column whose header fits it best.
    fn detect(&mut self, header: &Record, sample: &[Record]) {
        let mut meanings: Vec<_> = header.cells.iter().map(|cell| Meaning::of(cell)).collect();
        for (index, meaning) in meanings.iter_mut().enumerate() {
            let mut values = values(sample, index).peekable();
            let has_values = values.peek().is_some();
            match meaning.role {
                Some(Role::Address) if meaning.rank == LOCATION_RANK && holds_pairs(sample, index) => {
                    meaning.role = Some(Role::Coordinates);
                }
                // 门店 over 1001, 1002 is the shop's number.
                Some(Role::Keyword)
                    if meaning.rank == SHOP_RANK && has_values && values.all(|v| cells::is_number(&v)) =>
                {
                    meaning.role = None;
                }
                // "Phone verified" holds no number. Nor does 维度 when it means "dimension", and is no slip for 纬度.
                Some(Role::Lng | Role::Lat | Role::Phone)
                    if has_values && !values.any(|v| v.contains(char::is_numeric)) =>
                {
                    meaning.role = None;
                }
                _ => {}
            }
        }
        for role in DETECTED {
            if self.unwanted.contains(&role) {
                continue;
            }
            let mut rivals: Vec<_> = (0..meanings.len())
                .filter(|&index| meanings[index].role == Some(role) && self.is_free(index))
                .collect();
            rivals.sort_by_key(|&index| Reverse((meanings[index].plain, meanings[index].rank)));
            let (None, Some(&best)) = (self.of(role), rivals.first()) else { continue };
            self.roles.push((role, best));
            if let (Role::Keyword, Some(&next)) = (role, rivals.get(1)) {
                let (best, next) = (quoted(&self.names[best]), quoted(&self.names[next]));
                self.warnings
                    .push(format!("the keyword is read from {best}, not {next}; --keyword-column changes that"));
            }
        }
    }

    /// Without a header, the keyword is the first column of text.
    fn guess_keyword(&mut self, filled: &[usize], sample: &[Record]) -> Result<(), Fault> {
        let mut free = filled.iter().copied().filter(|&index| self.is_free(index));
        let is_text =
            |&index: &usize| filled.len() == 1 || !values(sample, index).all(|value| cells::is_number(&value));
        let index = free.find(is_text).ok_or_else(|| Problem::NoKeywordColumn(numbered(&sample[0].cells)))?;
        self.roles.insert(0, (Role::Keyword, index));
        if filled.len() > 1 {
            self.warnings.push(format!("the keyword is read from column {}; --keyword-column changes that", index + 1));
        } else if is_title(&sample[0]) {
            let text = quoted(&sample[0].cells.concat());
            self.warnings
                .push(format!("the list has no header, so {text} is searched too; delete it if it is a title"));
        }
        Ok(())
    }

    /// Leaves either both of `Lng` and `Lat`, or `Coordinates`, or none of them.
    fn pair_coordinates(&mut self, sample: &[Record], options: &ListOptions) {
        let (lng, lat, both) = (self.of(Role::Lng), self.of(Role::Lat), self.of(Role::Coordinates));
        self.roles.retain(|(role, _)| !matches!(role, Role::Lng | Role::Lat | Role::Coordinates));
        let chosen = match (lng, lat, both) {
            (Some(lng), Some(lat), _) if lng != lat && !holds_pairs(sample, lng) => {
                vec![(Role::Lng, lng), (Role::Lat, lat)]
            }
            (Some(one), ..) | (_, Some(one), _) if holds_pairs(sample, one) => vec![(Role::Coordinates, one)],
            (.., Some(both)) if holds_pairs(sample, both) || values(sample, both).next().is_none() => {
                vec![(Role::Coordinates, both)]
            }
            (Some(lone), ..) | (_, Some(lone), _) | (.., Some(lone)) => {
                self.warnings.push(format!(
                    "column {} does not give both a longitude and a latitude, so it is not used; \
                     name the two with --lng-column and --lat-column",
                    lone + 1
                ));
                return;
            }
            (None, None, None) => return,
        };
        let name = &self.names[chosen[0].1];
        if let Some(named) = headers::datum_named(name).filter(|&named| named != options.datum) {
            let (name, used) = (quoted(name), options.datum);
            self.warnings.push(format!("{name} is read as {used}; if it is {named}, pass --input-datum {named}"));
        }
        self.roles.extend(chosen);
    }

    /// A column with a role and no header is named for the role, so that an export of it is recognised again.
    fn name_roles(&mut self) -> Result<(), Problem> {
        for (role, index) in self.roles.clone() {
            if self.names[index].is_empty() {
                self.name(index, role.into())?;
            }
        }
        Ok(())
    }
}

fn values(sample: &[Record], index: usize) -> impl Iterator<Item = String> {
    sample.iter().filter_map(move |record| cells::hint(record.cells.get(index)?))
}

fn holds_pairs(sample: &[Record], index: usize) -> bool {
    let pairs = values(sample, index).filter(|value| cells::pair(value).is_some()).count();
    pairs > 0 && pairs * 2 >= values(sample, index).count()
}

/// The positions at which any record has something.
fn filled_columns(sample: &[Record]) -> Vec<usize> {
    let filled = sample.iter().flat_map(|record| record.cells.iter().enumerate()).filter(|(_, cell)| !is_blank(cell));
    filled.map(|(index, _)| index).collect::<BTreeSet<_>>().into_iter().collect()
}
