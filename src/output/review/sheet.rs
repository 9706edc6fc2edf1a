//! A sheet of cases for a colleague to fill in.

use serde_json::Value;

use super::{Case, Standing, standings, whereabouts};
use crate::domain::text::tidy;
use crate::domain::verdict::KEPT_CANDIDATES;
use crate::output::formats::RowWriter;
use crate::output::{Destination, Format};
use crate::store::Store;

pub const LOOKUP_ID: &str = "lookup_id";
pub const CHOICE: &str = "choice";
const BEFORE_THE_ROW: [&str; 2] = [LOOKUP_ID, CHOICE];
const AFTER_THE_ROW: [&str; 5] = ["status", "decided_by", "place_id", "place_name", "reason"];
const LAST: [&str; 2] = ["input", "line"];
pub const CANDIDATE: &str = "candidate_";
const CASES_PER_READ: usize = 500;

/// Writes a row for each case, and returns how many they were.
pub async fn write(store: &Store, cases: &[Case], format: Format, destination: Destination) -> anyhow::Result<u64> {
    let mut theirs: Vec<&str> = Vec::new();
    for (column, _) in cases.iter().flat_map(|case| &case.cells) {
        if !theirs.contains(&column.as_str()) {
            theirs.push(column);
        }
    }
    let mut writer = RowWriter::new(format, header(&theirs), destination)?;
    writer.ask_for(CHOICE, "A candidate's number, an Amap id, none or undo.\n填候选序号、高德 ID、“无”或“撤销”。")?;
    for cases in cases.chunks(CASES_PER_READ) {
        for (case, standing) in cases.iter().zip(standings(store, cases).await?) {
            writer.write(&row(case, &theirs, standing), None)?;
        }
    }
    writer.finish()
}

fn header(theirs: &[&str]) -> Vec<String> {
    let is_ours = |name: &str| {
        let name = tidy(name).to_lowercase();
        name.starts_with(CANDIDATE) || [&BEFORE_THE_ROW[..], &AFTER_THE_ROW, &LAST].concat().contains(&name.as_str())
    };
    let mut header = BEFORE_THE_ROW.map(String::from).to_vec();
    for &column in theirs {
        let mut name = column.to_owned();
        while is_ours(&name) || name != column && theirs.contains(&name.as_str()) {
            name.insert_str(0, "your_");
        }
        header.push(name);
    }
    header.extend(AFTER_THE_ROW.map(String::from));
    for number in 1..=KEPT_CANDIDATES {
        header.extend(["", "_address", "_id"].map(|part| format!("{CANDIDATE}{number}{part}")));
    }
    header.extend(LAST.map(String::from));
    header
}

fn row(case: &Case, theirs: &[&str], standing: Standing) -> Vec<Value> {
    let mut cells = vec![case.lookup_id.as_str().into(), Value::Null];
    let cell = |column: &&str| case.cells.iter().find(|(name, _)| name == column).map(|(_, cell)| cell.as_str());
    cells.extend(theirs.iter().map(cell).map(Value::from));
    let (place_id, place_name) = standing.place.unzip();
    let (status, decided_by) = (standing.status.to_string(), standing.decided_by.map(|by| by.to_string()));
    cells.extend([Some(status), decided_by, place_id, place_name, Some(standing.reason)].map(Value::from));
    for index in 0..KEPT_CANDIDATES {
        let parts = standing.candidates.get(index).map(|candidate| {
            [candidate.place.name.clone(), whereabouts(candidate), candidate.place.id.clone()].map(Value::from)
        });
        cells.extend(parts.unwrap_or_default());
    }
    let (input, line) = case.origin.clone().unzip();
    cells.extend([input.into(), line.into()]);
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_columns_give_way_to_ours() {
        let header = header(&["Choice", "your_Choice", "店名", "candidate_1_id"]);
        assert_eq!(
            header[..6],
            ["lookup_id", "choice", "your_your_Choice", "your_Choice", "店名", "your_candidate_1_id"]
        );
    }
}
