//! Which row is a list's header, and which column has which role.

use std::cmp::Reverse;

use super::cells::{self, clean, is_blank};
use super::error::{Fault, Problem, numbered, quoted};
use super::formula::unguard_formula;
use super::headers::{self, LOCATION_RANK, Meaning, Role, SHOP_RANK};
use super::source::{Record, Source};
use super::{ColumnChoices, ListOptions};

/// A header of one cell is weak evidence, and every line above it would be dropped as a title.
const MAX_TITLES_OVER_ONE_CELL: usize = 5;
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
    fn given(&self) -> impl Iterator<Item = (Role, &str)> {
        [
            (Role::Keyword, &self.keyword),
            (Role::City, &self.city),
            (Role::Address, &self.address),
            (Role::Near, &self.near),
            (Role::Phone, &self.phone),
            (Role::Lng, &self.lng),
            (Role::Lat, &self.lat),
            (Role::Notes, &self.notes),
        ]
        .into_iter()
        .filter_map(|(role, choice)| Some((role, choice.as_deref()?)))
    }
}

/// The leading record that is most like a header, if any is.
pub fn find_header(records: &[Record], choices: &ColumnChoices) -> Option<usize> {
    let scored = records.iter().enumerate().filter_map(|(index, record)| {
        let meanings: Vec<_> =
            record.cells.iter().filter(|cell| !is_blank(cell)).map(|cell| Meaning::of(cell)).collect();
        let by_name = choices.given().filter(|(_, choice)| !cells::is_number(choice));
        let named = by_name.filter(|(_, choice)| record.cells.iter().any(|cell| same_name(cell, choice))).count();
        let plain = meanings.iter().filter(|meaning| meaning.plain).count();
        let has_keyword = meanings.iter().any(|meaning| meaning.role == Some(Role::Keyword));
        let is_header = match meanings[..] {
            _ if named > 0 => true,
            [only] => heads_one_column(only, record, &records[..index]),
            // A row of data may well hold one word such as 餐厅 or "Restaurant", as its type.
            _ if index > 0 && plain == 1 && records[index - 1].filled() >= meanings.len() => false,
            _ => plain > 1 || (plain == 1 && (has_keyword || index == 0) && !holds_data(record)),
        };
        is_header.then_some((index, (named, meanings.len() > 1, has_keyword, plain)))
    });
    // Notes above a header, such as `名称:,十月名单`, lose to it. Rows under a header as wide as they are never win.
    let best = scored.reduce(|best, next| {
        let is_wider = records[next.0].filled() > records[best.0].filled();
        if next.1 > best.1
            && (is_wider
                || next.1.3 > best.1.3 + 1
                || next.1.0 > best.1.0
                || best.1.3 < 2 && next.1.3 == records[next.0].filled())
        {
            next
        } else {
            best
        }
    });
    best.map(|(index, _)| index)
}

fn heads_one_column(meaning: Meaning, record: &Record, above: &[Record]) -> bool {
    let ends_in_name = record.cells.iter().any(|cell| clean(cell).ends_with("名称"));
    match meaning.role {
        Some(Role::Keyword) if meaning.rank == SHOP_RANK => meaning.plain && above.iter().all(is_title),
        Some(Role::Keyword) => (meaning.plain || ends_in_name) && above.len() <= MAX_TITLES_OVER_ONE_CELL,
        _ => false,
    }
}

/// Whether a row has what no header has: a number of some length, such as a telephone or a coordinate.
fn holds_data(record: &Record) -> bool {
    record.cells.iter().any(|cell| cells::is_number(cell) && cell.trim().len() > 6)
}

fn is_title(record: &Record) -> bool {
    let text = record.cells.concat().to_lowercase();
    let text = text.trim();
    text.starts_with('#')
        || ["名单", "清单", "列表", "一览", "汇总", "导出", "制表", "export", "report"]
            .iter()
            .any(|word| text.contains(word))
        || text.split_whitespace().any(|word| word == "list")
}

fn same_name(header: &str, choice: &str) -> bool {
    clean(header).to_lowercase() == clean(choice).to_lowercase()
}

/// A list's columns.
pub struct Columns {
    /// By position, unique. Empty for a column that has no header and no role.
    pub names: Vec<String>,
    pub roles: Vec<(Role, usize)>,
    pub warnings: Vec<String>,
}

impl Columns {
    /// Gives each role its column. Takes the first row as the header when the options imply one.
    pub fn choose(source: &mut Source, options: &ListOptions) -> Result<Self, Fault> {
        let filled = filled_columns(source.leading.make_contiguous());
        if source.header.is_none() && !options.table.no_header && filled.len() > 1 {
            let first = source.leading.iter().position(|record| record.filled() > 1).unwrap_or(0);
            source.titles = source.leading.drain(..=first).collect();
            source.header = source.titles.pop();
        }
        let sample = &*source.leading.make_contiguous();
        let mut columns = Self { names: Vec::new(), roles: Vec::new(), warnings: Vec::new() };
        if let Some(header) = &source.header {
            columns.name_from(header);
        }
        let width = sample.iter().map(|record| record.cells.len()).max().unwrap_or(0).max(columns.names.len());
        columns.names.resize(width, String::new());
        let shown = source.header.as_ref().map_or_else(|| sample[0].cells.clone(), |_| columns.names.clone());

        for (role, choice) in options.columns.given() {
            let by_name = columns.names.iter().position(|name| !name.is_empty() && same_name(name, choice));
            let by_number = || choice.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < width);
            let unknown =
                || Problem::NoSuchColumn { role: role.into(), choice: quoted(choice), found: numbered(&shown) };
            columns.roles.push((role, by_name.or_else(by_number).ok_or_else(unknown)?));
        }
        if let Some(header) = &source.header {
            columns.detect(header, sample);
            if columns.of(Role::Keyword).is_none() {
                return Err(Problem::NoKeywordColumn(numbered(&shown)).at(header.line));
            }
            if header.cells.iter().all(|cell| !Meaning::of(cell).plain)
                && options.columns.given().all(|(_, choice)| cells::is_number(choice))
            {
                columns
                    .warnings
                    .push(format!("line {} is read as the header; if it is data, pass --no-header", header.line));
            }
        } else if columns.of(Role::Keyword).is_none() {
            columns.guess_keyword(&filled, sample)?;
        }
        columns.pair_coordinates(sample, options);
        columns.name_roles();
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

    /// `wanted`, numbered if another column has that name.
    pub fn unused_name(&self, wanted: &str) -> String {
        let numbered = (2..=self.names.len() + 2).map(|number| format!("{wanted}_{number}"));
        std::iter::once(wanted.to_owned()).chain(numbered).find(|name| !self.names.contains(name)).unwrap_or_default()
    }

    fn name_from(&mut self, header: &Record) {
        let is_export = header.cells.iter().any(|cell| headers::is_ours(cell.trim()));
        for cell in &header.cells {
            let name = clean(if is_export { unguard_formula(cell) } else { cell });
            self.names.push(if name.is_empty() { name } else { self.unused_name(&name) });
        }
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
                // 维度 is a common slip for 纬度, but also means "dimension".
                Some(Role::Lng | Role::Lat) if has_values && !values.any(|v| v.contains(char::is_numeric)) => {
                    meaning.role = None;
                }
                _ => {}
            }
        }
        for role in DETECTED {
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
    fn name_roles(&mut self) {
        for &(role, index) in &self.roles {
            if self.names[index].is_empty() {
                self.names[index] = self.unused_name(role.into());
            }
        }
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
    filled.map(|(index, _)| index).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
