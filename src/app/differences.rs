//! What is blank or stale in a list: showing it, writing it as a sheet, and reading what was accepted there.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use strum::IntoEnumIterator;

use super::App;
use crate::domain::difference::Field;
use crate::domain::text::fold;
use crate::jobs::write_back::Mark;
use crate::messages::{Locale, Message};
use crate::output::Format;
pub use crate::output::differences::ShownDifference;
use crate::output::differences::{self, column};
use crate::reader::{Record, Table, TableOptions, cell_text, is_header, quoted};

const YES: [&str; 15] =
    ["yes", "y", "1", "true", "ok", "accept", "是", "对", "接受", "同意", "采纳", "√", "✓", "✔", "✅"];
const NO: [&str; 11] = ["no", "n", "0", "false", "否", "不", "不接受", "拒绝", "×", "✗", "❌"];
/// The columns of a sheet that are read back.
const READ: [&str; 5] = ["accept", "row_key", "field", "yours", "found"];

impl App {
    /// Those of the list that the settings name, else of every list.
    pub(crate) async fn differences(&self) -> anyhow::Result<Vec<ShownDifference>> {
        let (store, mut shown) = (self.store().await?, Vec::new());
        let (lists, unrecorded): (Vec<_>, Vec<_>) =
            self.chosen_lists(&store).await?.into_iter().partition(|list| !list.layout.roles.is_empty());
        for problem in unrecorded.iter().map(|list| msg!("differences-run-first", name = list.name)) {
            ensure!(!lists.is_empty(), problem);
            tracing::warn!("{problem}");
        }
        for list in lists {
            shown.extend(differences::of_list(&store, &list).await?);
        }
        Ok(shown)
    }

    /// Writes them as a sheet, and returns how many they were.
    pub(crate) async fn export_differences(&self, path: &Path) -> anyhow::Result<u64> {
        let format = Format::of(path).or((path == "-").then_some(Format::Csv));
        let format = format.with_context(|| msg!("differences-no-format", path))?;
        let shown = self.differences().await?;
        let earlier = if path.is_file() { read_marks(path).unwrap_or_default() } else { Vec::new() };
        let is_open = |mark: &Mark| {
            shown.iter().any(|it| it.row_key == mark.row_key && it.note.is_none() && mark.is_of(&it.difference))
        };
        ensure!(!earlier.iter().any(|mark| mark.is_accepted && is_open(mark)), msg!("differences-has-marks", path));
        let destination = self.destination(path, None, &self.store().await?).await?;
        differences::write(&shown, self.settings.locale(), self.translation(), format, destination)
    }
}

/// The lines of a sheet that say yes or no. One that cannot be understood refuses the whole sheet.
pub(super) fn read_marks(path: &Path) -> anyhow::Result<Vec<Mark>> {
    let position = |header: &[String], code: &str| {
        header.iter().position(|name| is_header(name, code) || is_header(name, &Locale::Zh.show(column(code))))
    };
    let table = Table::open(path, &TableOptions::default(), |header| position(header, "row_key").is_some())?;
    let mut columns = [0; READ.len()];
    for (at, name) in columns.iter_mut().zip(READ) {
        *at = position(table.header(), name).with_context(|| msg!("differences-no-column", path, name))?;
    }
    let mut marks = Vec::new();
    for record in table {
        let Record { line, cells } = record?;
        let [accept, row_key, field, yours, found] =
            columns.map(|at| cells.get(at).map(|it| cell_text(it)).unwrap_or_default());
        let word = accept.trim_end_matches(['\u{fe0f}', '。', '.']);
        let is_among =
            |words: &[&str]| words.iter().any(|it| *it == word || !fold(it).is_empty() && fold(it) == fold(word));
        if word.is_empty() {
            continue;
        }
        if !is_among(&YES) && !is_among(&NO) {
            bail!(msg!("differences-bad-mark", path, line, text = quoted(&accept)));
        }
        let is_called = |code: &str| {
            field.eq_ignore_ascii_case(code) || field == Locale::Zh.show(Message::term("difference-field", code))
        };
        let named = Field::iter().find(|field| is_called(field.into())).filter(|_| !row_key.is_empty());
        let field = named.with_context(|| msg!("differences-bad-line", path, line))?;
        marks.push(Mark { row_key: row_key.to_lowercase(), field, is_accepted: is_among(&YES), yours, found });
    }
    Ok(marks)
}
