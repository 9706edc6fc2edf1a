//! One page that holds its own data, style and script, and asks the network for nothing.

pub mod view;

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::ensure;
use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use self::view::{Activity, ChangeLog, Overview, Reader, ShownPlace, ShownRow, title_of};
use super::Destination;
use crate::decisions::cases;
use crate::domain::coordinates::Datum;
use crate::domain::run::StatusCounts;
use crate::messages::{Audience, Locale, Message};
use crate::store::{Input, ResultRow, Scope, Selection, Store};

const STYLE: &str = include_str!("../serve/page/components/style.css");
/// Each comes after those that it imports.
const MODULES: [&str; 14] = [
    include_str!("../serve/page/components/dom.js"),
    include_str!("../serve/page/components/wording.js"),
    include_str!("../serve/page/components/numbers.js"),
    include_str!("../serve/page/components/charts.js"),
    include_str!("../serve/page/components/viewport.js"),
    include_str!("../serve/page/components/tiles.js"),
    include_str!("../serve/page/components/map.js"),
    include_str!("../serve/page/components/table.js"),
    include_str!("../serve/page/components/filters.js"),
    include_str!("../serve/page/components/census.js"),
    include_str!("../serve/page/components/results.js"),
    include_str!("../serve/page/components/activity.js"),
    include_str!("../serve/page/report/source.js"),
    include_str!("../serve/page/report/main.js"),
];
const MAX_CHANGES: u64 = 200;
/// The extensions of files that HTML must never be written into.
const OTHER_FORMATS: &str = "xlsx xlsm xlsb xls ods et csv tsv json jsonl geojson db toml pdf docx";

/// What a report is of.
pub enum Subject {
    /// One list, or all.
    Lists(Vec<Input>),
    Census {
        name: String,
        places: u64,
    },
}

/// All that the script needs beside the rows.
#[derive(Serialize)]
struct Report {
    title: String,
    written_at: DateTime<Utc>,
    locale: String,
    is_census: bool,
    counts: StatusCounts,
    overview: Overview,
    changes: ChangeLog,
    activity: Value,
    /// A sentence for each list whose sample has been checked.
    audits: Value,
    wording: Value,
    /// Rows are arrays of these, since names would double the file.
    fields: Vec<String>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Head {
    report: Report,
    json: String,
    script: String,
    needs_script: Message,
}

/// Refuses a path that is named as a workbook or another kind of data.
pub fn check_path(path: &Path) -> anyhow::Result<()> {
    let extension = path.extension().unwrap_or_default();
    ensure!(
        !OTHER_FORMATS.split(' ').any(|other| extension.eq_ignore_ascii_case(other)),
        msg!("report-not-html", path)
    );
    Ok(())
}

/// Writes the report, a batch of rows at a time, and returns how many restaurants it shows.
pub async fn write(store: &Store, subject: &Subject, locale: Locale, mut out: Destination) -> anyhow::Result<u64> {
    let scopes: Vec<_> = match subject {
        Subject::Lists(lists) => lists.iter().map(|list| Scope::List(list.name.clone())).collect(),
        Subject::Census { name, .. } => vec![Scope::Census(name.clone())],
    };
    let report = Report::gather(store, &scopes, locale).await?;
    let head = Head { json: inert_json(&report)?, report, script: script(), needs_script: msg!("report-needs-script") };
    locale.scope(|| head.write_into(&mut out))?;

    let names: Vec<_> = scopes.iter().map(|scope| scope.name().to_owned()).collect();
    let turns = store.select_rows(&names, &Selection::Doubts).await?.into_iter().zip(0..).collect();
    let mut separator = "";
    write!(out, "\n<script id=\"rows\" type=\"application/json\">[")?;
    for scope in &scopes {
        let list = (scopes.len() > 1).then(|| title_of(scope.name(), &names));
        let (reader, mut last) = (Reader::new(store.clone(), scope.clone(), Datum::Gcj02).await?, None);
        while let Some(batch) = reader.next(&mut last).await? {
            for row in report_rows(&reader, batch, list.as_deref(), &turns).await? {
                writeln!(out, "{}{}", std::mem::replace(&mut separator, ","), inert_json(&row)?)?;
            }
        }
    }
    writeln!(out, "]</script>\n</body>\n</html>")?;

    let restaurants = match subject {
        Subject::Census { places, .. } => *places,
        Subject::Lists(lists) => {
            // Load ids are never used again, so one that is current after the read was current during it.
            let now = store.inputs().await?;
            for Input { name, load_id, .. } in lists {
                ensure!(now.iter().any(|list| list.load_id == *load_id), msg!("report-list-replaced", name));
            }
            store.restaurant_count(lists.iter().map(|list| list.name.clone()).collect()).await?
        }
    };
    out.finish()?;
    Ok(restaurants)
}

impl Report {
    async fn gather(store: &Store, scopes: &[Scope], locale: Locale) -> anyhow::Result<Self> {
        let only = if let [only] = scopes { Some(only.name()) } else { None };
        let names: Vec<_> = scopes.iter().map(|scope| scope.name().to_owned()).collect();
        let mut counts = StatusCounts::default();
        for scope in scopes {
            let of_list = store.status_counts(scope.name()).await?;
            counts.matched += of_list.matched;
            counts.ambiguous += of_list.ambiguous;
            counts.not_found += of_list.not_found;
            counts.failed += of_list.failed;
            counts.pending += of_list.pending;
        }
        let mut audits = Vec::new();
        for list in store.inputs().await?.iter().filter(|list| scopes.iter().any(|scope| scope.name() == list.name)) {
            let audit = store.audit(list).await?;
            let name = only.is_none().then(|| title_of(&list.name, &names).into());
            audits.extend(
                (audit.whole.checked > 0).then(|| Message::join(name.into_iter().chain([audit.message()]), ": ")),
            );
        }
        let activity = Activity::gather(store, only).await?;
        Ok(Self {
            title: names.iter().map(|name| title_of(name, &names)).collect::<Vec<_>>().join(", "),
            written_at: Utc::now(),
            locale: locale.to_string(),
            is_census: matches!(scopes, [Scope::Census(_)]),
            counts,
            overview: Overview::gather(store, only, Datum::Gcj02).await?,
            changes: ChangeLog::gather(store, only, 0, MAX_CHANGES).await?,
            activity: view::in_both_languages(|_| json!(activity)),
            audits: view::in_both_languages(|_| json!(audits)),
            wording: view::wording(),
            fields: fields_of(&ShownRow::default(), Value::Null)?.keys().cloned().collect(),
        })
    }
}

/// Each row's values, in the order of [`Report::fields`].
async fn report_rows(
    reader: &Reader,
    batch: Vec<ResultRow>,
    list: Option<&str>,
    turns: &HashMap<String, usize>,
) -> anyhow::Result<Vec<Vec<Value>>> {
    let keys: Vec<_> = batch.iter().filter(|row| row.needs_person).filter_map(|row| row.row_key.clone()).collect();
    let mut doubts = HashMap::new();
    for case in cases::read(&reader.store, &keys).await? {
        let candidates = case.candidates.iter().map(|candidate| {
            let ShownPlace { name, link, district, address, .. } = ShownPlace::new(&candidate.place, Datum::Gcj02);
            json!({ "name": name, "link": link, "district": district, "address": address, "metres": candidate.distance })
        });
        let (address, turn) = (&case.query.address, turns.get(case.key()));
        let doubt = json!({ "address": address, "candidates": candidates.collect::<Value>(), "turn": turn });
        doubts.insert(case.stored.row.key, doubt);
    }
    let values = |mut row: ShownRow| {
        // Only the page can open a row.
        let doubt = row.row_key.take().and_then(|key| doubts.get(&key));
        row.list = list.map(Into::into);
        Ok(fields_of(&row, doubt.cloned().unwrap_or_default())?.into_values().collect())
    };
    reader.show(batch).await?.into_iter().map(values).collect()
}

fn fields_of(row: &ShownRow, doubt: Value) -> serde_json::Result<Map<String, Value>> {
    let Value::Object(mut fields) = serde_json::to_value(row)? else { return Ok(Map::new()) };
    if let Some(reason) = &row.reason {
        fields["reason"] = Audience::Page.scope(|| view::in_both_languages(|_| json!(reason)));
    }
    fields.insert("doubt".into(), doubt);
    Ok(fields)
}

/// Without a `<`, nothing can end the script element that holds it, or open a comment there.
fn inert_json(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', r"\u003c"))
}

/// The modules as one, since a single file has nowhere to import from.
fn script() -> String {
    let mut in_import = false;
    // `lines` also drops the CR that a browser leaves out before it hashes the script.
    let kept = MODULES.iter().flat_map(|module| module.lines()).filter(|line| {
        let is_import = in_import || line.starts_with("import ");
        in_import = is_import && !line.ends_with(';');
        !is_import
    });
    kept.collect::<Vec<_>>().join("\n")
}

impl Head {
    /// Lets our own script run and nothing else, and forbids every request.
    fn security_policy(&self) -> String {
        let hash = BASE64_STANDARD.encode(Sha256::digest(&self.script));
        format!(
            "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'; img-src data:; base-uri 'none'"
        )
    }

    fn outcomes(&self) -> [(&'static str, u64); 5] {
        let StatusCounts { matched, ambiguous, not_found, failed, pending } = self.report.counts;
        [
            ("matched", matched),
            ("ambiguous", ambiguous),
            ("not_found", not_found),
            ("failed", failed),
            ("pending", pending),
        ]
    }
}
