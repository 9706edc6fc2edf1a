//! Opening a file of any kind as records, and finding its separator and header.

use std::collections::VecDeque;
use std::io;
use std::path::Path;

use super::cells::clean;
use super::delimited::{Delimited, declared_separator};
use super::error::{Problem, Tally};
use super::layout::Format;
use super::text::{self, Lines};
use super::{MAX_RECORD_BYTES, Record, Records, TableOptions, max_expanded_bytes, workbook};
use crate::messages::Message;

/// How many records are looked at to find the separator, the header and the columns' roles.
const LEADING_RECORDS: usize = 50;
/// In order of preference.
const SEPARATORS: [char; 3] = ['\t', ',', ';'];
/// Common inside names, so they separate only under a header that uses them.
const HEADER_SEPARATORS: [char; 3] = ['|', '，', '；'];

/// Picks the header among a file's leading records.
pub(super) type FindHeader<'a> = &'a dyn Fn(&[Record]) -> Option<usize>;

/// The records of a file. Ends after its first error.
pub(super) struct Source {
    pub format: Format,
    /// Records above the header.
    pub titles: Vec<Record>,
    /// `None` when there is none, or none was recognised.
    pub header: Option<Record>,
    /// The first records under the header, not yet handed out.
    pub leading: VecDeque<Record>,
    /// The most text that all the rows may come to.
    pub max_bytes: u64,
    pub tally: Tally,
    rest: Option<Records>,
}

impl Source {
    /// `several_columns` says that the file is known not to be a plain list.
    pub fn open(
        path: &Path,
        options: &TableOptions,
        several_columns: bool,
        find_header: FindHeader,
    ) -> Result<Self, Problem> {
        let find_header: FindHeader = if options.no_header { &|_| None } else { find_header };
        let (file, head) = text::open_file(path)?;
        let max_bytes = max_expanded_bytes(file.metadata()?.len());
        let (format, records): (_, Records) = if workbook::is_workbook(&head) {
            workbook::open(file, &head, options.sheet.as_deref())?
        } else {
            let encoding = text::encoding_of(&file, &head, options.encoding.as_deref())?;
            let lines = || Lines::new(&file, encoding, MAX_RECORD_BYTES);
            let separator = choose_separator(&lines, options.delimiter, several_columns, find_header)?;
            let format = Format::Text { encoding: text::encoding_name(encoding), separator };
            (format, Box::new(Delimited::new(lines()?, separator)))
        };
        let mut source = Self { max_bytes, ..Self::new(format, records)? };
        if source.leading.is_empty() {
            return Err(msg!("tables-empty").into());
        }
        if let Some(index) = find_header(source.leading.make_contiguous()) {
            source.take_header(index);
        }
        if let (true, Some(rest)) = (source.leading.is_empty(), &mut source.rest) {
            source.leading.extend(rest.next().transpose()?);
        }
        Ok(source)
    }

    pub fn from_records(
        header: Vec<String>,
        records: impl Iterator<Item = io::Result<Vec<String>>> + Send + 'static,
    ) -> Result<Self, Problem> {
        let records = records.zip(1..).map(|(cells, line)| Ok(Record { line, cells: cells? }));
        Ok(Self { header: Some(Record { line: 0, cells: header }), ..Self::new(Format::Database, Box::new(records))? })
    }

    fn new(format: Format, mut rest: Records) -> Result<Self, Problem> {
        let (leading, tally) = (leading_records(&mut rest).collect::<Result<_, _>>()?, Tally::default());
        Ok(Self { format, titles: Vec::new(), header: None, leading, max_bytes: u64::MAX, tally, rest: Some(rest) })
    }

    /// Makes the leading record at `index` the header.
    pub fn take_header(&mut self, index: usize) {
        self.titles = self.leading.drain(..=index).collect();
        self.header = self.titles.pop();
    }

    /// Files that were joined end to end have their header again in the middle.
    fn repeats_header(&self, record: &Record) -> bool {
        let same = |(cell, name): (&String, &String)| cell.contains(name.trim()) && clean(cell) == clean(name);
        let header = self.header.as_ref().filter(|_| !matches!(self.format, Format::Database));
        header.is_some_and(|header| {
            record.cells.iter().zip(&header.cells).all(same) && record.filled() == header.filled()
        })
    }

    /// Warns of valid CSV that was probably meant otherwise.
    fn check_quoting(&mut self, record: &Record) {
        let Format::Text { separator, .. } = self.format else { return };
        if record.cells.iter().any(|cell| cell.ends_with('\\')) {
            self.tally.add(record.line, msg!("tables-backslash-at-end"));
        }
        // Two stray quotes make one cell of the rows between them. Its lines then have the separators of whole rows.
        let count = |mark: char| record.cells.iter().map(|cell| cell.matches(mark).count()).sum::<usize>();
        let lines = count('\n') + 1;
        let in_a_row = self.header.as_ref().unwrap_or(record).cells.len() - 1;
        if lines > 1 && (record.cells.len() - 1 + separator.map_or(0, count)) * 4 >= in_a_row * lines * 3 {
            self.tally.add(record.line, msg!("tables-swallowed-rows", last = record.line + lines as u64 - 1));
        }
    }
}

impl Iterator for Source {
    type Item = Result<Record, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let next = self.leading.pop_front().map(Ok).or_else(|| self.rest.as_mut()?.next());
            match &next {
                Some(Ok(record)) if self.repeats_header(record) => continue,
                Some(Ok(record)) => self.check_quoting(record),
                _ => self.rest = None,
            }
            return next;
        }
    }
}

/// Stops early when the records are huge, so that looking ahead takes little memory.
fn leading_records(
    records: impl Iterator<Item = Result<Record, Problem>>,
) -> impl Iterator<Item = Result<Record, Problem>> {
    let mut records = records.take(LEADING_RECORDS);
    let mut size = 0;
    std::iter::from_fn(move || {
        let record = (size < 4 * MAX_RECORD_BYTES).then(|| records.next())??;
        size +=
            record.iter().flat_map(|record| &record.cells).map(|cell| cell.len() + size_of::<String>()).sum::<usize>();
        Some(record)
    })
}

/// `None` means that each line is one cell.
fn choose_separator(
    lines: &dyn Fn() -> Result<Lines, Problem>,
    given: Option<char>,
    several_columns: bool,
    find_header: FindHeader,
) -> Result<Option<char>, Problem> {
    match given {
        Some(mark @ ('"' | '\n' | '\r' | '\0')) => {
            return Err(msg!("tables-bad-delimiter", mark = format!("{mark:?}")).into());
        }
        Some(_) => return Ok(given),
        None => {}
    }
    let first_line = lines()?.next_line()?.unwrap_or_default();
    if let Some(format) = other_format(&first_line) {
        return Err(msg!("tables-other-format", format).into());
    }
    if let Some(declared) = declared_separator(&first_line) {
        return Ok(Some(declared));
    }
    let mut best = None;
    for separator in SEPARATORS.into_iter().chain(HEADER_SEPARATORS) {
        // An error may come from trying the wrong separator. If not, the real reading meets it again.
        let records: Vec<_> =
            leading_records(Delimited::new(lines()?, Some(separator))).map_while(Result::ok).collect();
        let fit = Fit::of(&records, separator, find_header(&records), several_columns);
        if fit > best.map(|(fit, _)| fit) {
            best = fit.map(|fit| (fit, separator));
        }
    }
    Ok(best.map(|(_, separator)| separator))
}

/// Web systems export HTML under the name `.xls`. Read as a plain list, each of its lines would be paid for.
fn other_format(first_line: &str) -> Option<Message> {
    let start = first_line.chars().filter(|c| !c.is_whitespace()).take(20).collect::<String>().to_lowercase();
    let starts = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening));
    if starts(&["<!doctype", "<html", "<table", "<meta", "<head", "<?xml", "mime-version:"]) {
        Some(msg!("tables-format-web-page"))
    } else if start == "{" || start == "[" || starts(&["{\"", "[{", "[\""]) {
        Some("JSON".into())
    } else {
        starts(&["{\\rtf"]).then(|| msg!("tables-format-document"))
    }
}

/// How well a separator explains the leading records. Greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    splits_header: bool,
    /// Records as wide as the header, or as most others.
    regular: usize,
    width: usize,
}

impl Fit {
    /// `None` when the separator is only punctuation here.
    fn of(records: &[Record], separator: char, header: Option<usize>, several_columns: bool) -> Option<Self> {
        let widths: Vec<_> = records.iter().skip(header.unwrap_or(0)).map(|record| record.cells.len()).collect();
        let as_wide_as = |width: usize| widths.iter().filter(|&&other| other == width).count();
        if header.is_some() {
            let width = *widths.first()?;
            return (width > 1).then(|| Self { splits_header: true, regular: as_wide_as(width), width });
        }
        let (regular, width) =
            widths.iter().filter(|&&width| width > 1).map(|&width| (as_wide_as(width), width)).max()?;
        let split = widths.len() - as_wide_as(1);
        let is_table = match separator {
            '\t' => split * 2 >= widths.len(),
            _ if HEADER_SEPARATORS.contains(&separator) => false,
            _ if several_columns => true,
            _ if split == widths.len() => split > 1 || width > 2,
            _ => split >= 3 && split * 4 >= widths.len() * 3,
        };
        is_table.then_some(Self { splits_header: false, regular, width })
    }
}
