//! Our columns of an export: which there are, what they are called, and which the user chose.

use anyhow::Context;

use super::{PREFIX, Translation};
use crate::domain::review::StoredQuestion;
use crate::messages::{Locale, Message};

/// What people look for first comes first. The user's questions follow.
const OF_LIST: &str = "status name address rating price opening_hours phone city district business_area category cuisine \
    dishes business_status review_summary lng lat lng_wgs84 lat_wgs84 confidence decided_by reason place_id amap_url \
    checked_at missing_since line lookup_id row_id reason_code former_place_id";
/// New columns go at the end of these, so that no released one moves.
const AFTER_THE_QUESTIONS: [&str; 2] = ["row_key", "place_source"];
/// Those of the view `census_places`, in its order, the link and the source.
const OF_CENSUS: &str = "census place_id brand around_place_id metres first_seen_at last_seen_at gone_since name \
    address city district business_area category cuisine dishes lng lat lng_wgs84 lat_wgs84 rating price opening_hours \
    phone business_status typecode adcode alias amap_url around_name around_line around_row_id place_source";
/// What a colleague wants to read beside their own columns.
const FOR_READING: &str =
    "status name address phone rating price opening_hours cuisine business_status reason amap_url place_source";

#[derive(Clone, PartialEq)]
pub struct Column {
    /// Its name in a plain export, after the prefix.
    pub code: String,
    name: Message,
}

impl Column {
    fn of_code(code: &str) -> Self {
        Self { code: code.into(), name: Message::term("export-column", code) }
    }

    /// The answer, its quote and its source.
    pub fn of_question(StoredQuestion { name, .. }: &StoredQuestion) -> [Self; 3] {
        let names = [msg!("export-ask", name), msg!("export-ask-quote", name), msg!("export-ask-source", name)];
        names.map(|name| Self { code: Locale::En.show(&name), name })
    }

    /// Without the prefix.
    pub fn header(&self, translation: Translation) -> String {
        translation.0.map_or_else(|| self.code.clone(), |locale| locale.show(&self.name))
    }

    /// In either language, with or without the prefix.
    pub fn is_called(&self, text: &str) -> bool {
        let text = text.trim().to_lowercase();
        let text = text.strip_prefix(PREFIX).unwrap_or(&text);
        [self.code.clone(), Locale::Zh.show(&self.name)].iter().any(|name| name.to_lowercase() == text)
    }
}

pub fn of_list(questions: &[StoredQuestion]) -> Vec<Column> {
    let answers = questions.iter().flat_map(Column::of_question);
    OF_LIST.split(' ').map(Column::of_code).chain(answers).chain(AFTER_THE_QUESTIONS.map(Column::of_code)).collect()
}

pub fn of_census(has_marks: bool) -> Vec<Column> {
    OF_CENSUS
        .split(' ')
        .chain(["may_be_line", "may_be_keyword"].into_iter().filter(|_| has_marks))
        .map(Column::of_code)
        .collect()
}

/// What the user's own workbook gets by default. One that has columns of ours already keeps that choice.
pub fn for_workbook(questions: &[StoredQuestion], has_reviews: bool, has_ours: bool) -> Vec<Column> {
    let facts = FOR_READING.split(' ').filter(|_| !has_ours).chain(has_reviews.then_some("review_summary"));
    let answers = questions.iter().flat_map(Column::of_question);
    facts.map(Column::of_code).chain(answers).chain([Column::of_code("row_key")]).collect()
}

/// The columns that `--columns` names, in its order. With no names, all.
pub fn chosen(all: &[Column], names: &[String]) -> anyhow::Result<Vec<Column>> {
    if names.is_empty() {
        return Ok(all.to_vec());
    }
    let mut columns = Vec::new();
    for name in names.iter().flat_map(|name| name.split(['，', '、'])) {
        let known = || Message::list(all.iter().map(|column| &column.code));
        let named = if name.trim().eq_ignore_ascii_case("all") {
            all
        } else {
            let found = all.iter().find(|column| column.is_called(name));
            std::slice::from_ref(found.with_context(|| msg!("export-no-such-column", name, known = known()))?)
        };
        let new: Vec<_> = named.iter().filter(|column| !columns.contains(*column)).cloned().collect();
        columns.extend(new);
    }
    Ok(columns)
}
