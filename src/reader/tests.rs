//! Every name and number in these tests is invented.

mod cells;
mod columns;
mod encodings;
mod layouts;
mod properties;
mod workbooks;

use std::io::Write;

use tempfile::NamedTempFile;

use super::formula::unguard_formula;
use super::*;
use crate::domain::query::Query;

const CLEAN: &str = "店名,城市,地址\n海边小馆,杭州,云杉路8号\n老陈家面馆(东门店),宁波,河西街21号\n";

/// It has no extension, like a list that came through a pipe.
fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

fn read_with(content: impl AsRef<[u8]>, options: &ListOptions) -> Result<(Layout, Vec<Row>), String> {
    let file = file(content);
    let read = || {
        let mut list = List::open(file.path(), options)?;
        let rows = list.by_ref().collect::<Result<_, _>>()?;
        Ok((list.layout().clone(), rows))
    };
    read().map_err(|error: InputError| error.named("list").to_string())
}

fn options(change: impl FnOnce(&mut ListOptions)) -> ListOptions {
    let mut options = ListOptions::default();
    change(&mut options);
    options
}

fn choices(columns: &[(Role, &str)]) -> ListOptions {
    options(|o| o.columns = columns.iter().map(|&(role, choice)| (role, choice.into())).collect())
}

fn read(content: impl AsRef<[u8]>) -> (Layout, Vec<Row>) {
    read_with(content, &ListOptions::default()).unwrap()
}

fn queries_with(content: impl AsRef<[u8]>, options: &ListOptions) -> Vec<Query> {
    read_with(content, options).unwrap().1.into_iter().map(|row| row.query.unwrap()).collect()
}

fn queries(content: impl AsRef<[u8]>) -> Vec<Query> {
    queries_with(content, &ListOptions::default())
}

fn keywords(content: impl AsRef<[u8]>) -> Vec<String> {
    queries(content).into_iter().map(|query| query.keyword).collect()
}

fn lines(content: impl AsRef<[u8]>) -> Vec<u64> {
    read(content).1.iter().map(|row| row.line).collect()
}

fn refusal(content: impl AsRef<[u8]>) -> String {
    read_with(content, &ListOptions::default()).map(|(layout, _)| layout).unwrap_err()
}

fn warnings(content: impl AsRef<[u8]>) -> String {
    read(content).0.warnings.iter().map(|warning| warning.to_string() + "\n").collect()
}

/// A row's cells as `name=cell|name=cell`.
fn cells(row: &Row) -> String {
    row.cells.iter().map(|(name, cell)| format!("{name}={cell}")).collect::<Vec<_>>().join("|")
}

#[track_caller]
fn assert_says(message: &(impl ToString + ?Sized), parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}
