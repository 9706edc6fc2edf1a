//! The fixed lists of docs/tables.md are those of the code.

use std::collections::BTreeSet;

use strum::{IntoEnumIterator, VariantNames};

use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::messages::{Locale, script_wording};

const MANUAL: &str = include_str!("../../docs/tables.md");
/// The code that writes a `runs.end_reason` which is not a kind of failure.
const ENDINGS: [&str; 2] = [include_str!("../engine/ending.rs"), include_str!("../store/runs.rs")];

/// Each value under a heading, with the last cell of its row.
fn listed(heading: &str) -> BTreeSet<(&'static str, &'static str)> {
    let section = MANUAL.split_once(&format!("### `{heading}`")).unwrap().1.split("\n#").next().unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix("| `")?.strip_suffix(" |"));
    rows.map(|row| (row.split_once('`').unwrap().0, row.rsplit_once(" | ").unwrap().1)).collect()
}

fn values(heading: &str) -> BTreeSet<&'static str> {
    listed(heading).into_iter().map(|(value, _)| value).collect()
}

fn kinds(about_a_row: bool) -> impl Iterator<Item = FailureKind> {
    FailureKind::iter().filter(move |&kind| Failure::new(Stage::Search, kind, "").is_about_row() == about_a_row)
}

#[test]
fn every_stage_is_listed() {
    assert_eq!(values("failures.stage"), Stage::VARIANTS.iter().copied().collect());
}

#[test]
fn every_kind_is_listed_with_its_remedy() {
    let listed: BTreeSet<_> =
        listed("failures.kind").into_iter().map(|(kind, remedy)| (kind, remedy.to_owned())).collect();
    assert_eq!(listed, kinds(true).map(|kind| (kind.into(), kind.remedy().to_string())).collect());
}

#[test]
fn every_end_reason_is_listed() {
    let word = regex::Regex::new(r#"(?:[{>] |end_reason = )["']([a-z_]+)["']"#).unwrap();
    let written = ENDINGS.iter().flat_map(|code| word.captures_iter(code)).map(|found| found.get(1).unwrap().as_str());
    assert_eq!(
        values("runs.end_reason"),
        written.chain(kinds(false).chain([FailureKind::Panic]).map(Into::into)).collect()
    );
}

#[test]
fn every_reason_code_is_listed() {
    let ids = script_wording(Locale::En, &["reason-"]).into_keys();
    let codes: BTreeSet<_> = ids.map(|id| id["reason-".len()..].replace('-', "_")).collect();
    assert_eq!(codes, values("results.reason_code").into_iter().map(Into::into).collect());
}
