//! Which of a list's leading rows is its header.
//!
//! Every row above the header is dropped as a title, so a row of data must never pass for one.

use super::cells::{clean, is_blank, is_number, same_name};
use super::header_words::{Meaning, SHOP_RANK};
use super::headers::meaning;
use super::{NO_COLUMN, Record, Role};

/// A header of one cell is weak evidence, so it is looked for only near the top.
const MAX_TITLES_OVER_ONE_CELL: usize = 5;
const TITLE_WORDS: [&str; 9] = ["名单", "清单", "列表", "一览", "汇总", "导出", "制表", "export", "report"];

/// The leading record that is most like a header, if any is.
pub fn find_header(records: &[Record], choices: &[(Role, String)]) -> Option<usize> {
    let candidates = (0..records.len()).filter_map(|index| HeaderCandidate::at(index, records, choices));
    candidates.reduce(|best, later| if later.displaces(&best) { later } else { best }).map(|best| best.index)
}

pub fn is_title(record: &Record) -> bool {
    let text = clean(&record.cells.join(" ")).to_lowercase();
    text.starts_with('#')
        || TITLE_WORDS.iter().any(|word| text.contains(word))
        || text.split(' ').any(|word| word == "list")
}

struct HeaderCandidate {
    index: usize,
    /// How many cells are not blank.
    filled: usize,
    /// How many cells the user named in a flag.
    chosen: usize,
    /// How many cells consist only of header words.
    plain: usize,
}

impl HeaderCandidate {
    fn at(index: usize, records: &[Record], choices: &[(Role, String)]) -> Option<Self> {
        let above = &records[..index];
        let record = &records[index];
        let below = &records[index + 1..];
        let cells: Vec<_> = record.cells.iter().filter(|cell| !is_blank(cell)).collect();
        let meanings: Vec<_> = cells.iter().map(|cell| meaning(cell)).collect();
        let names = choices.iter().map(|(_, choice)| choice).filter(|name| !is_number(name) && *name != NO_COLUMN);
        let chosen = names.filter(|name| cells.iter().any(|cell| same_name(cell, name))).count();
        let plain = meanings.iter().filter(|meaning| meaning.plain).count();
        let is_header = match meanings[..] {
            _ if chosen > 0 => true,
            [only] => heads_one_column(only, above),
            // Data may hold such words too: 餐厅 or "Restaurant" as a type. A header is the first row of its width.
            _ if above.iter().any(|other| other.filled() >= cells.len()) => {
                plain > 1 && plain * 2 > cells.len() && heads_rows(record, below)
            }
            _ => plain > 1 || (plain == 1 && heads_rows(record, below) && !is_label(cells[0])),
        };
        is_header.then_some(Self { index, filled: cells.len(), chosen, plain })
    }

    /// A title or a note such as `Name,October` gives way to a better header below it.
    fn displaces(&self, earlier: &Self) -> bool {
        if self.chosen != earlier.chosen {
            return self.chosen > earlier.chosen;
        }
        if earlier.filled == 1 {
            return self.filled > 1;
        }
        let is_fuller = self.filled > earlier.filled && self.plain >= earlier.plain.max(2);
        is_fuller || (earlier.plain * 2 <= earlier.filled && self.plain == self.filled && self.plain > 1)
    }
}

fn heads_one_column(meaning: Meaning, above: &[Record]) -> bool {
    match meaning.role {
        // 餐厅 alone could be one of the keywords.
        Some(Role::Keyword) if meaning.rank == SHOP_RANK => meaning.plain && above.iter().all(is_title),
        Some(Role::Keyword) => {
            meaning.plain
                && above.len() <= MAX_TITLES_OVER_ONE_CELL
                && above.iter().all(|other| other.filled() == 1 || is_title(other))
        }
        // A list of addresses is refused, not searched as names.
        Some(_) => meaning.plain && above.is_empty(),
        None => false,
    }
}

/// The first cell of a note such as `名称:,十月名单`.
fn is_label(cell: &str) -> bool {
    cell.trim_end().ends_with([':', '：'])
}

/// Whether a row has a table under it, and is unlike that table's rows.
fn heads_rows(record: &Record, below: &[Record]) -> bool {
    let is_data = |(index, cell): (usize, &String)| {
        let recurs = || below.iter().any(|other| other.cells.get(index) == Some(cell) && other.cells != record.cells);
        // A telephone number or a coordinate.
        (is_number(cell) && cell.trim().len() > 6) || (!is_blank(cell) && recurs())
    };
    let split = below.iter().filter(|other| other.cells.len() > 1).count();
    split * 2 >= below.len() && !record.cells.iter().enumerate().any(is_data)
}
