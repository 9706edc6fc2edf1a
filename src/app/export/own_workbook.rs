//! Giving a list back in its own workbook, which may have been edited since the run.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use crate::domain::query::canonical;
use crate::domain::row::ListRow;
use crate::jobs::list::load::{ListSource, OpenList};
use crate::messages::Message;
use crate::output::export::{FoundRow, FoundSheet, ListExport};
use crate::reader::{ListOptions, Role, TableOptions};
use crate::store::{Input, Store};

/// The workbook with our columns, in a temporary file.
pub struct Patched {
    pub file: File,
    pub rows: u64,
    pub warnings: Vec<Message>,
}

/// The workbook that a list was read from.
pub fn path_of(list: &Input) -> Option<&Path> {
    let path = Path::new(list.path.as_ref()?);
    let is_unrecorded = list.layout.roles.is_empty() && list.name.to_lowercase().contains(".xlsx");
    (list.layout.sheet.is_some() || is_unrecorded).then_some(path)
}

pub async fn patch(export: &ListExport<'_>, path: &Path) -> anyhow::Result<Patched> {
    let list = export.input;
    ensure!(path.is_file(), msg!("workbook-gone"));
    // Its rows are found and written in one copy, so that saving it meanwhile cannot shift them.
    let mut copy = NamedTempFile::new()?;
    std::io::copy(&mut File::open(path)?, &mut copy)?;
    ensure!(is_xlsx(copy.path()), msg!("workbook-not-xlsx"));
    let named = |error: anyhow::Error| match error.downcast::<crate::reader::InputError>() {
        Ok(unreadable) => unreadable.named(path).into(),
        Err(other) => other,
    };
    let (sheet, removed) = find_rows(export.store, list, copy.path()).await.map_err(named)?;
    let (rows, current) = (sheet.rows.len(), sheet.rows.iter().filter(|row| row.is_current).count());
    ensure!(current > 0, msg!("workbook-other-rows"));
    let warnings = [
        (current < rows).then(|| msg!("workbook-rows-pending", path, count = rows - current)),
        (removed > 0).then(|| msg!("workbook-rows-removed", path, count = removed)),
    ];
    let file = export.patch(copy.reopen()?, sheet).await?;
    Ok(Patched { file, rows: rows as u64, warnings: warnings.into_iter().flatten().collect() })
}

fn is_xlsx(path: &Path) -> bool {
    let package = File::open(path).and_then(crate::reader::package::Package::open);
    package.is_ok_and(|package| package.index(&package.workbook).is_some())
}

/// Also counts the rows that have gone.
async fn find_rows(store: &Store, list: &Input, path: &Path) -> anyhow::Result<(FoundSheet, u64)> {
    ensure!(!list.layout.is_headless, msg!("workbook-no-header"));
    let mut open = open(list, path).await?;
    let (rows, removed) = if open.is_content_of(list) {
        (stored_rows(store, list).await?, 0)
    } else {
        paired_rows(store, list, &mut open).await?
    };
    let header_line = open.layout.header_line.with_context(|| msg!("workbook-no-header"))?;
    let name = open.layout.format.sheet.unwrap_or_default();
    Ok((FoundSheet { name, header_line, header: open.layout.header, rows }, removed))
}

/// The rows where the last run found them.
async fn stored_rows(store: &Store, list: &Input) -> anyhow::Result<Vec<FoundRow>> {
    let lines = store.reader().await?.row_lines(list.id).await?;
    Ok(lines.into_iter().map(|(line, key)| FoundRow { line, key, is_current: true }).collect())
}

/// Pairs the sheet's rows with the list's as a load would, and stores nothing.
async fn paired_rows(store: &Store, list: &Input, open: &mut OpenList) -> anyhow::Result<(Vec<FoundRow>, u64)> {
    let plan = open.plan(Some(store), Some(list), list.settings, |_| ()).await?;
    let (mut rows, mut removed) = (Vec::new(), 0);
    for pairs in plan.chunks() {
        for pair in pairs? {
            let Some(new) = pair.new else {
                removed += 1;
                continue;
            };
            let old = pair.old.filter(|_| pair.doubt.is_none());
            let is_current = old.as_ref().is_some_and(|old| old.removed_at.is_none() && asks_the_same(list, old, &new));
            rows.push(FoundRow { line: new.line, key: old.map_or(new.key, |old| old.key), is_current });
        }
    }
    rows.sort_by_key(|row| row.line);
    Ok((rows, removed))
}

/// Reads it with the sheet and the columns of the last run. If one has been renamed, they are detected.
async fn open(list: &Input, path: &Path) -> anyhow::Result<OpenList> {
    let sheet =
        list.layout.sheet.clone().or_else(|| Some(list.name.strip_prefix(list.path.as_ref()?)?.get(1..)?.into()));
    let column = |role: Role| Some((role, list.layout.column(role.into())?.to_owned()));
    let columns: Vec<_> =
        [Role::Keyword, Role::Branch, Role::Id, Role::Notes, Role::Priority].into_iter().filter_map(column).collect();
    let attempt = |sheet: &Option<String>, columns: &[(Role, String)]| {
        let table = TableOptions { sheet: sheet.clone(), ..TableOptions::default() };
        let options = ListOptions { table, columns: columns.into(), ..ListOptions::default() };
        ListSource { path: path.into(), name: Some(list.name.clone()), options, place_source: list.source.clone() }
            .open()
    };
    match attempt(&sheet, &columns).await {
        Err(first) => match attempt(&None, &columns).await {
            Err(_) => attempt(&sheet, &[]).await.map_err(|_| first),
            renamed_sheet => renamed_sheet,
        },
        same => same,
    }
}

/// Whether the cells that a lookup goes by are as they were. Where the roles are not known, any cell may be one.
fn asks_the_same(list: &Input, old: &ListRow, new: &ListRow) -> bool {
    let mut roles = list.layout.roles.iter().filter(|(role, _)| !matches!(role.as_str(), "notes" | "priority"));
    let cell = |row: &ListRow, column: &str| row.cells.get(column).map(canonical).unwrap_or_default();
    old.cells == new.cells
        || !list.layout.roles.is_empty() && roles.all(|(_, column)| cell(old, column) == cell(new, column))
}
