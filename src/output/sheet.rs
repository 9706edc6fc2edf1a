//! A sheet of cases for a colleague to fill in.

use serde_json::Value;

use crate::decisions::cases::{self, Case, whereabouts};
use crate::decisions::seen::state_of;
use crate::domain::place::Place;
use crate::domain::typed::ColumnStyle;
use crate::domain::verdict::{Candidate, KEPT_CANDIDATES, Status};
use crate::messages::{Locale, Message};
use crate::output::export::Translation;
use crate::output::formats::RowWriter;
use crate::output::links::amap_link;
use crate::output::{Destination, Format};
use crate::reader::is_header;
use crate::store::Store;

const BEFORE_THE_ROW: [&str; 2] = ["lookup_id", "choice"];
const CHOICE_COLUMN: u16 = 1;
const AFTER_THE_ROW: [&str; 5] = ["status", "decided_by", "place_id", "place_name", "reason"];
const AFTER_THE_CANDIDATES: [&str; 2] = ["input", "line"];
const AT_THE_END: [&str; 3] = ["row_key", "state", "place_source"];
const COLUMNS_PER_CANDIDATE: usize = 3;
/// A row that was not found shows no candidate below this probability. An ambiguous chain's many branches can all be.
const LEAST_PROBABILITY: f64 = 0.005;
const CASES_PER_READ: usize = 500;

/// The header of one of our columns. In English it is the column's code, as scripts expect it.
pub fn column(code: &str) -> Message {
    Message::term("sheet-column", code)
}

/// The headers of a candidate's name, address and id.
pub fn candidate_columns(number: usize) -> [Message; COLUMNS_PER_CANDIDATE] {
    [msg!("sheet-candidate", number), msg!("sheet-candidate-address", number), msg!("sheet-candidate-id", number)]
}

/// Writes a row for each case, and returns how many they were. Prose is in `locale`.
pub async fn write(
    store: &Store,
    keys: &[String],
    locale: Locale,
    translation: Translation,
    format: Format,
    destination: Destination,
) -> anyhow::Result<u64> {
    let lists = store.reader().await?.lists().await?;
    let (mut columns, mut styles) = (Vec::<String>::new(), Vec::<ColumnStyle>::new());
    for keys in keys.chunks(CASES_PER_READ) {
        for case in cases::read(store, keys).await? {
            let list = lists.iter().find(|list| Some(&list.name) == case.stored.list.as_ref());
            for (column, _) in case.cells() {
                if let Some(at) = columns.iter().position(|name| name == column) {
                    styles[at].is_hidden |= case.hidden.contains(column);
                } else {
                    columns.push(column.clone());
                    styles.push(list.and_then(|list| list.layout.styles.get(column)).cloned().unwrap_or_default());
                }
            }
        }
    }
    let theirs: Vec<_> = columns.iter().map(String::as_str).collect();
    let mut writer = RowWriter::new(format, header(&theirs, translation.0.unwrap_or_default()), destination)?;
    if let Some(workbook) = writer.workbook() {
        let words = [msg!("choice-yes"), msg!("choice-none"), msg!("choice-unsure"), msg!("choice-undo")]
            .map(|word| locale.show(word));
        let options: Vec<_> = (1..=KEPT_CANDIDATES).map(|number| number.to_string()).chain(words).collect();
        workbook.ask_for(CHOICE_COLUMN, &locale.show(msg!("sheet-hint")), &options)?;
        workbook.set_styles(BEFORE_THE_ROW.map(|_| ColumnStyle::default()).into_iter().chain(styles));
    }
    let first_name = BEFORE_THE_ROW.len() + theirs.len() + AFTER_THE_ROW.len();
    for keys in keys.chunks(CASES_PER_READ) {
        for case in cases::read(store, keys).await? {
            writer.write(&locale.scope(|| row(&case, &theirs, translation)), None)?;
            let Some(workbook) = writer.workbook() else { continue };
            for (index, candidate) in shown(&case).enumerate() {
                if let Some((candidate, url)) = candidate.zip(candidate.and_then(link)) {
                    workbook.link((first_name + index * COLUMNS_PER_CANDIDATE) as u16, &candidate.place.name, &url)?;
                }
            }
        }
    }
    writer.finish()
}

/// One for each number. Hopeless candidates are left out, and the others keep the numbers that `--choose` takes.
fn shown(case: &Case) -> impl Iterator<Item = Option<&Candidate>> {
    // The place of a decision that was set aside comes first, however unlikely the rules now find it.
    let set_aside = case.candidates.first().filter(|_| case.has_decision && !case.answer.is_decided());
    let chosen = case.place.as_ref().or(set_aside.map(|first| &*first.place));
    let is_match = move |candidate: &Candidate| chosen.is_some_and(|place| place.id == candidate.place.id);
    let least = if case.answer.status == Status::NotFound { LEAST_PROBABILITY } else { 0.0 };
    let is_shown =
        move |candidate: &&Candidate| candidate.is_plausible() && candidate.score >= least || is_match(candidate);
    (0..KEPT_CANDIDATES).map(move |index| case.candidates.get(index).filter(is_shown))
}

fn link(Candidate { place, .. }: &Candidate) -> Option<String> {
    amap_link(&place.id, &place.name, place.location)
}

fn header(theirs: &[&str], locale: Locale) -> Vec<String> {
    let numbers = || 1..=KEPT_CANDIDATES;
    let mut ours = [BEFORE_THE_ROW.map(column).to_vec(), AFTER_THE_ROW.map(column).to_vec()].concat();
    ours.extend(numbers().flat_map(candidate_columns).chain(AFTER_THE_CANDIDATES.map(column)));
    ours.extend(numbers().map(|number| msg!("sheet-candidate-url", number)).chain(AT_THE_END.map(column)));
    // An import looks for the English names first.
    let taken: Vec<_> = ours.iter().flat_map(|name| [name.to_string(), locale.show(name)]).collect();
    let renamed = theirs.iter().map(|&column| {
        let mut name = column.to_owned();
        while taken.iter().any(|ours| is_header(&name, ours)) || name != column && theirs.contains(&name.as_str()) {
            name = locale.show(msg!("sheet-your-column", name));
        }
        name
    });
    let mut header: Vec<_> = ours.iter().map(|name| locale.show(name)).collect();
    header.splice(BEFORE_THE_ROW.len()..BEFORE_THE_ROW.len(), renamed);
    header
}

fn row(case: &Case, theirs: &[&str], translation: Translation) -> Vec<Value> {
    let mut cells = vec![case.lookup_id.as_str().into(), Value::Null];
    let cell = |column: &&str| case.cells().iter().find(|(name, _)| name == column).map(|(_, cell)| cell.as_str());
    cells.extend(theirs.iter().map(cell).map(Value::from));
    let (place_id, place_name) = case.place.clone().map(|place| (place.id, place.name)).unzip();
    let (status, decided_by) = (case.answer.status.to_string(), case.answer.decided_by.map(|by| by.to_string()));
    let values = [Some(status), decided_by, place_id, place_name, Some(case.reason().to_string())];
    cells.extend(AFTER_THE_ROW.iter().zip(values).map(|(column, value)| translation.cell(column, value.into())));
    for candidate in shown(case) {
        let parts = candidate.map(|candidate| {
            [candidate.place.name.clone(), whereabouts(candidate), candidate.place.id.clone()].map(Value::from)
        });
        cells.extend(parts.unwrap_or_default());
    }
    let list = case.stored.list.clone();
    cells.extend([list.clone().into(), list.map(|_| case.stored.row.line).into()]);
    cells.extend(shown(case).map(|candidate| candidate.and_then(link).into()));
    let has_row = !case.key().is_empty();
    cells.extend([case.key().to_owned(), state_of(&case.stored)].map(|text| has_row.then_some(text).into()));
    let any_place = case.place.as_ref().or(shown(case).flatten().next().map(|candidate| &*candidate.place));
    cells.push(any_place.map(Place::credit).into());
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_columns_give_way_to_ours() {
        let plain = header(&["Choice", "your_Choice", "店名", "candidate_1_id"], Locale::En);
        assert_eq!(
            plain[..6],
            ["lookup_id", "choice", "your_your_Choice", "your_Choice", "店名", "your_candidate_1_id"]
        );
        assert_eq!(header(&["choice", "选择"], Locale::Zh)[..4], ["查询ID", "选择", "原表_choice", "原表_选择"]);
    }
}
