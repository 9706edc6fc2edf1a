//! An answer follows its row: when a row's lookup changes and its answer still fits, the answer is copied.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::loading::INPUT_LOOKUPS;
use super::lookups::LOOKUP_COLUMNS;
use super::sql::{Connection, Param, or_update, params, sql};
use super::{Input, Result, Store};
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, Status};

const LINES_PER_PAGE: u64 = 1000;

/// What a matched row of the present load asks, and its place.
pub struct EarlierMatch {
    pub lookup_id: String,
    pub query: Query,
    pub place: Place,
}

pub struct DecidedRow {
    pub lookup_id: String,
    pub query: Query,
    /// By column, in the order of the list.
    pub cells: Vec<(String, String)>,
}

/// What the rows of a lookup show in `results`.
struct Shown {
    is_pending: bool,
    is_decided: bool,
    place_id: Option<String>,
}

/// Pairs of lookups, each as the id to copy to followed by the id to copy from.
#[derive(Default)]
struct Copies {
    answers: Vec<String>,
    decisions: Vec<String>,
    /// Lookups that must not take their rows' earlier answers.
    refused: Vec<String>,
    /// Those of the earlier lookups that a person decided. Their rows stay with them.
    staying: Vec<String>,
}

impl Store {
    /// By row id, the matches of those `rows`, each an id and its new lookup, whose lookup was another in `input`.
    pub async fn matches_before_edits(
        &self,
        input: &Input,
        rows: &HashMap<&str, &str>,
    ) -> Result<HashMap<String, EarlierMatch>> {
        let mut connection = self.reader().await?;
        let query = format!(
            "SELECT r.row_id, r.lookup_id, r.place_id,
                    (SELECT CAST(query AS TEXT) FROM input_lookups WHERE lookup_id = r.lookup_id AND load_id = $2) AS query
             FROM results r WHERE r.input = $1 AND {} AND r.status = 'matched'",
            connection.dialect().among("r.row_id", 3)
        );
        let row_ids: Vec<String> = rows.keys().map(|&id| id.into()).collect();
        let mut edited = Vec::new();
        for row in connection.fetch(sql(query, params![&input.name, input.load_id, row_ids])).await? {
            let (row_id, lookup_id): (String, String) = (row.get("row_id")?, row.get("lookup_id")?);
            if rows.get(row_id.as_str()) != Some(&lookup_id.as_str()) {
                edited.push((row_id, lookup_id, row.get::<String>("place_id")?, row.json::<Option<Query>>("query")?));
            }
        }
        let places = connection.places(&edited.iter().map(|(_, _, id, _)| id.clone()).collect::<Vec<_>>()).await?;
        let matches = edited.into_iter().filter_map(|(row_id, lookup_id, place_id, query)| {
            let place = places.get(&place_id)?.clone();
            Some((row_id, EarlierMatch { lookup_id, query: query?, place }))
        });
        Ok(matches.collect())
    }

    /// The input's rows that a person has decided.
    pub async fn decided_rows(&self, input: &Input) -> Result<Vec<DecidedRow>> {
        let query = "SELECT lookup_id, CAST(k.query AS TEXT) AS query, CAST(w.cells AS TEXT) AS cells
                     FROM input_rows w JOIN input_lookups k USING (load_id, lookup_id)
                     WHERE load_id = $1 AND lookup_id IN
                         (SELECT lookup_id FROM decisions EXCEPT SELECT lookup_id FROM set_aside_decisions)
                     ORDER BY w.line";
        let rows = self.fetch(sql(query, params![input.load_id])).await?;
        rows.iter()
            .map(|row| {
                let cells = input.cells_of(row)?;
                Ok(DecidedRow { lookup_id: row.get("lookup_id")?, query: row.json("query")?, cells })
            })
            .collect()
    }

    /// Copies to a new load's lookups the answers and decisions that its rows' `earlier_lookup_id` names.
    ///
    /// `is_unedited` says that the rows are the same, and only read differently. It can be repeated after a kill.
    pub async fn copy_earlier_answers(&self, load_id: u64, is_unedited: bool) -> Result<()> {
        let next = "SELECT MIN(line) AS n FROM input_rows
                    WHERE load_id = $1 AND line >= $2 AND earlier_lookup_id IS NOT NULL";
        let mut first = 0;
        loop {
            first = self.count(sql(next, params![load_id, first])).await?;
            if first == 0 {
                return Ok(());
            }
            self.transaction(|mut connection| async move {
                let copies = plan_copies(&mut connection, load_id, first, is_unedited).await?;
                copy(&mut connection, load_id, copies.answers, copies.decisions).await?;
                refuse(&mut connection, load_id, copies.refused, copies.staying).await?;
                connection.commit().await
            })
            .await?;
            first += LINES_PER_PAGE;
        }
    }
}

/// For the lookups of the edited rows on one page of lines. Rows with the same cells share one lookup, so a copy
/// is refused where it would change what another row shows.
async fn plan_copies(connection: &mut Connection, load_id: u64, first_line: u64, is_unedited: bool) -> Result<Copies> {
    let query = "SELECT DISTINCT lookup_id, earlier_lookup_id FROM input_rows
                 WHERE load_id = $1 AND earlier_lookup_id IS NOT NULL AND lookup_id IN
                     (SELECT lookup_id FROM input_rows
                      WHERE load_id = $1 AND line >= $2 AND line < $3 AND earlier_lookup_id IS NOT NULL)";
    let mut sources: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for row in connection.fetch(sql(query, params![load_id, first_line, first_line + LINES_PER_PAGE])).await? {
        sources.entry(row.get("lookup_id")?).or_default().insert(row.get("earlier_lookup_id")?);
    }
    let shown = shown(connection, sources.keys().chain(sources.values().flatten()).cloned().collect()).await?;

    let mut copies = Copies::default();
    for (target, sources) in sources {
        let sources: Vec<_> = sources.iter().filter_map(|id| shown.get_key_value(id)).collect();
        let Some(&(id, source)) = sources.iter().max_by_key(|(_, source)| source.is_decided) else { continue };
        let present = shown.get(&target).filter(|present| !present.is_pending);
        let suits_others =
            present.is_none_or(|present| present.place_id == source.place_id || is_unedited && !present.is_decided);
        if !suits_others || sources.iter().any(|(_, other)| other.place_id != source.place_id) {
            copies.refused.push(target);
            copies.staying.extend(sources.iter().filter(|(_, source)| source.is_decided).map(|&(id, _)| id.clone()));
            continue;
        }
        copies.answers.extend(present.is_none().then(|| format!("{target}{id}")));
        copies.decisions.extend(source.is_decided.then(|| format!("{target}{id}")));
    }
    Ok(copies)
}

/// Of the lookups that some list holds now.
async fn shown(connection: &mut Connection, lookup_ids: Vec<String>) -> Result<HashMap<String, Shown>> {
    let among = connection.dialect().among("lookup_id", 1);
    let query = format!("SELECT DISTINCT lookup_id, status, decided_by, place_id FROM results WHERE {among}");
    let rows = connection.fetch(sql(query, params![lookup_ids])).await?;
    rows.iter()
        .map(|row| {
            let is_pending = row.word("status")? == Some(Status::Pending);
            let is_decided = row.word("decided_by")? == Some(DecidedBy::Person);
            Ok((row.get("lookup_id")?, Shown { is_pending, is_decided, place_id: row.get("place_id")? }))
        })
        .collect()
}

async fn copy(connection: &mut Connection, load_id: u64, answers: Vec<String>, decisions: Vec<String>) -> Result<()> {
    // A lookup's id has 64 digits.
    let pairs = format!(
        "(SELECT SUBSTR(value, 1, 64) AS to_id, SUBSTR(value, 65) AS from_id FROM {}) p",
        connection.dialect().list_as_table(1)
    );
    if !answers.is_empty() {
        let asked = format!("(SELECT query FROM input_lookups WHERE lookup_id = to_id AND load_id = {load_id})");
        // SQLite needs a WHERE between a join and ON CONFLICT.
        for statement in [
            format!(
                "INSERT INTO lookups (id, keyword, query, {LOOKUP_COLUMNS})
                 SELECT to_id, {asked} ->> 'keyword', {asked}, {LOOKUP_COLUMNS}
                 FROM {pairs} JOIN lookups ON id = from_id WHERE TRUE {}",
                or_update("(id)", LOOKUP_COLUMNS)
            ),
            format!("UPDATE lookups SET tokens = 0, cost = 0 WHERE id IN (SELECT to_id FROM {pairs})"),
            format!(
                "INSERT INTO traces (lookup_id, stored_at, steps)
                 SELECT to_id, stored_at, steps FROM {pairs} JOIN traces ON lookup_id = from_id WHERE TRUE {}",
                or_update("(lookup_id)", "stored_at, steps")
            ),
        ] {
            connection.execute(sql(statement, params![answers.clone()])).await?;
        }
    }
    if !decisions.is_empty() {
        let insert = format!(
            "INSERT INTO decisions (lookup_id, place_id, decided_at)
             SELECT to_id, place_id, decided_at FROM {pairs} JOIN decisions ON lookup_id = from_id WHERE TRUE {}",
            or_update("(lookup_id)", "place_id, decided_at")
        );
        let restore = format!("DELETE FROM set_aside_decisions WHERE lookup_id IN (SELECT to_id FROM {pairs})");
        connection.execute(sql(insert, params![decisions.clone()])).await?;
        connection.execute(sql(restore, params![decisions])).await?;
    }
    Ok(())
}

/// The rows of the `refused` lookups take those lookups' own answers, except that a decided row goes back to its
/// earlier lookup. So it neither loses its decision nor gives it to a row that nobody decided.
async fn refuse(connection: &mut Connection, load_id: u64, refused: Vec<String>, staying: Vec<String>) -> Result<()> {
    if refused.is_empty() {
        return Ok(());
    }
    let (among, stays) =
        (connection.dialect().among("lookup_id", 1), connection.dialect().among("earlier_lookup_id", 3));
    let update = format!(
        "UPDATE input_rows SET earlier_lookup_id = NULL,
                               lookup_id = CASE WHEN {stays} THEN earlier_lookup_id ELSE lookup_id END
         WHERE {among} AND load_id = $2"
    );
    connection.execute(sql(update, params![refused.clone(), load_id, staying.clone()])).await?;

    // A lookup is listed at the line of its first row, which may now be another.
    let moved = params![[refused, staying].concat(), load_id];
    let query = format!(
        "SELECT lookup_id, MIN(line) AS line, (SELECT CAST(query AS TEXT) FROM input_lookups k
                                               WHERE k.lookup_id = w.lookup_id ORDER BY k.load_id DESC LIMIT 1) AS query
         FROM input_rows w WHERE {among} AND load_id = $2 GROUP BY lookup_id"
    );
    let mut lookups = Vec::new();
    for row in connection.fetch(sql(query, moved.clone())).await? {
        let id: String = row.get("lookup_id")?;
        lookups.push(params![load_id, &id, row.number("line")?, Param::Json(row.get("query")?)]);
    }
    connection.execute(sql(format!("DELETE FROM input_lookups WHERE {among} AND load_id = $2"), moved)).await?;
    connection.insert(INPUT_LOOKUPS, lookups, "").await
}
