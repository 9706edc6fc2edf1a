//! Opening a file of any kind as records, and finding its separator and header.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Seek;
use std::path::Path;

use encoding_rs::Encoding;

use super::cells::is_blank;
use super::delimited::{Delimited, declared_separator};
use super::error::{Fault, Problem};
use super::layout::Format;
use super::lines::{Lines, open_file};
use super::{MAX_RECORD_BYTES, TableOptions, encoding, workbook};

/// How many records are looked at to find the separator, the header and the columns' roles.
const LEADING_RECORDS: usize = 50;
/// In order of preference.
const SEPARATORS: [char; 3] = ['\t', ',', ';'];
/// Common inside names, so they separate only under a header that uses them.
const HEADER_SEPARATORS: [char; 3] = ['|', '，', '；'];

/// One row of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Where the record starts, from 1.
    pub line: u64,
    pub cells: Vec<String>,
}

impl Record {
    /// How many cells are not blank.
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !is_blank(cell)).count()
    }
}

/// Picks the header among a file's leading records.
pub(super) type FindHeader<'a> = &'a dyn Fn(&[Record]) -> Option<usize>;

type Records = Box<dyn Iterator<Item = Result<Record, Fault>> + Send>;

/// The records of a file. Ends after its first error.
pub(super) struct Source {
    pub format: Format,
    /// Records above the header.
    pub titles: Vec<Record>,
    /// `None` when there is none, or none was recognised.
    pub header: Option<Record>,
    /// The first records under the header, not yet handed out.
    pub leading: VecDeque<Record>,
    rest: Option<Records>,
}

impl Source {
    /// `several_columns` says that the file is known not to be a plain list.
    pub fn open(
        path: &Path,
        options: &TableOptions,
        several_columns: bool,
        find_header: FindHeader,
    ) -> Result<Self, Fault> {
        let find_header: FindHeader = if options.no_header { &|_| None } else { find_header };
        let mut file = open_file(path)?;
        let head = encoding::head(&mut file)?;
        let (format, mut rest): (_, Records) = if workbook::is_workbook(&head) {
            let (format, records) = workbook::open(file, &head, options.sheet.as_deref())?;
            (format, Box::new(records))
        } else {
            let encoding = encoding::detect(&mut file, options.encoding.as_deref())?;
            let separator = choose_separator(&file, encoding, options.delimiter, several_columns, find_header)?;
            let records = Delimited::new(rewound(&file)?, encoding, separator);
            (Format::Text { encoding: encoding::name(encoding), separator }, Box::new(records))
        };

        let mut leading = leading_records(&mut rest).collect::<Result<Vec<_>, _>>()?;
        if leading.is_empty() {
            return Err(Problem::Empty.into());
        }
        let mut titles: Vec<_> = leading.drain(..find_header(&leading).map_or(0, |index| index + 1)).collect();
        let header = titles.pop();
        let mut leading = VecDeque::from(leading);
        if leading.is_empty() {
            leading.extend(rest.next().transpose()?);
        }
        Ok(Self { format, titles, header, leading, rest: Some(rest) })
    }

    pub fn from_records(
        header: Vec<String>,
        records: impl Iterator<Item = std::io::Result<Vec<String>>> + Send + 'static,
    ) -> Result<Self, Fault> {
        let mut rest: Records = Box::new(records.zip(1..).map(|(cells, line)| Ok(Record { line, cells: cells? })));
        let leading = leading_records(&mut rest).collect::<Result<_, _>>()?;
        let header = Some(Record { line: 0, cells: header });
        Ok(Self { format: Format::Database, titles: Vec::new(), header, leading, rest: Some(rest) })
    }
}

impl Iterator for Source {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.leading.pop_front().map(Ok).or_else(|| self.rest.as_mut()?.next());
        if !matches!(next, Some(Ok(_))) {
            self.rest = None;
        }
        next
    }
}

/// Stops early when the records are huge, so that looking ahead takes little memory.
fn leading_records(
    records: impl Iterator<Item = Result<Record, Fault>>,
) -> impl Iterator<Item = Result<Record, Fault>> {
    let mut records = records.take(LEADING_RECORDS);
    let mut size = 0;
    std::iter::from_fn(move || {
        let record = (size < 4 * MAX_RECORD_BYTES).then(|| records.next())??;
        size +=
            record.iter().flat_map(|record| &record.cells).map(|cell| cell.len() + size_of::<String>()).sum::<usize>();
        Some(record)
    })
}

fn rewound(file: &File) -> Result<File, Fault> {
    let mut file = file.try_clone()?;
    file.rewind()?;
    Ok(file)
}

/// `None` means that each line is one cell.
fn choose_separator(
    file: &File,
    encoding: &'static Encoding,
    given: Option<char>,
    several_columns: bool,
    find_header: FindHeader,
) -> Result<Option<char>, Fault> {
    match given {
        Some(mark @ ('"' | '\n' | '\r' | '\0')) => return Err(Problem::BadDelimiter(mark).into()),
        Some(_) => return Ok(given),
        None => {}
    }
    let mut first_line = String::new();
    Lines::new(rewound(file)?, encoding, MAX_RECORD_BYTES).append_to(&mut first_line)?;
    if let Some(format) = other_format(&first_line) {
        return Err(Problem::OtherFormat(format).into());
    }
    if let Some(declared) = declared_separator(&first_line) {
        return Ok(Some(declared));
    }
    let mut best = None;
    for separator in SEPARATORS.into_iter().chain(HEADER_SEPARATORS) {
        // An error may come from trying the wrong separator. If not, the real reading meets it again.
        let trial = Delimited::new(rewound(file)?, encoding, Some(separator));
        let records: Vec<_> = leading_records(trial).map_while(Result::ok).collect();
        let fit = Fit::of(&records, separator, find_header(&records), several_columns);
        if fit > best.map(|(fit, _)| fit) {
            best = fit.map(|fit| (fit, separator));
        }
    }
    Ok(best.map(|(_, separator)| separator))
}

/// Web systems export HTML under the name `.xls`. Read as a plain list, each of its lines would be paid for.
fn other_format(first_line: &str) -> Option<&'static str> {
    let start = first_line.chars().filter(|c| !c.is_whitespace()).take(20).collect::<String>().to_lowercase();
    let starts = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening));
    if starts(&["<!doctype", "<html", "<table", "<meta", "<head", "<?xml", "mime-version:"]) {
        Some("a web page or XML")
    } else if start == "{" || start == "[" || starts(&["{\"", "[{", "[\""]) {
        Some("JSON")
    } else {
        starts(&["{\\rtf"]).then_some("a formatted document")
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
