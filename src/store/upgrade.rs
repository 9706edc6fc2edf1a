//! The part of the migration to schema 3 that SQL cannot do. It runs in the same transaction.

use std::collections::HashMap;

use serde::Deserialize;

use super::Result;
use super::places::{read_facts, read_place};
use super::sql::{Connection, params, sql};
use crate::domain::answer::Answer;
use crate::domain::coordinates::{BORDER_LAT, BORDER_LNG};
use crate::domain::period::latest_credible_time;
use crate::domain::verdict::Status;
use crate::matching::edits::set_lending;
use crate::matching::transitions::{compare, has_moved, is_still_ranked};
use crate::messages::Message;

const ROWS_PER_PAGE: usize = 1000;

pub(super) async fn finish_schema_3(transaction: &mut Connection) -> Result<()> {
    let mut after = String::new();
    // Storing a place again works out the columns that follow from its facts. At the border, schema 2 had no WGS-84.
    let ((west, east), (south, north)) = (BORDER_LNG.into_inner(), BORDER_LAT.into_inner());
    let blank = format!(
        "SELECT * FROM places WHERE (business_status = '' OR lng BETWEEN {west} AND {east} AND lat BETWEEN {south} AND {north})
         AND id > $1 ORDER BY id LIMIT {ROWS_PER_PAGE}"
    );
    loop {
        let places = transaction
            .fetch(sql(&blank, params![&after]))
            .await?
            .iter()
            .map(read_place)
            .collect::<Result<Vec<_>>>()?;
        let Some(last) = places.last() else { break };
        after.clone_from(&last.id);
        transaction.put_places(&places.iter().collect::<Vec<_>>()).await?;
    }
    apply_newer_readings(transaction).await?;
    give_rows_their_keys(transaction).await?;
    move_thresholds_to_lists(transaction).await
}

/// Works out the keys by which decisions are lent, and the places that each "none of these" turned down.
async fn give_rows_their_keys(transaction: &mut Connection) -> Result<()> {
    for list in transaction.lists().await? {
        let mut last = None;
        loop {
            let page = transaction.rows_after(list.id, last.as_ref(), ROWS_PER_PAGE).await?;
            let Some(stored) = page.last() else { break };
            last = Some(stored.row.clone());
            let rows = page.iter().map(|stored| &stored.row).filter(|row| row.cells_key().is_some());
            transaction.put_rows(Some(list.id), rows.collect()).await?;
        }
    }
    let in_force = sql("SELECT row_key FROM row_decisions WHERE set_aside_at IS NULL", []);
    for keys in transaction.texts(in_force).await?.chunks(ROWS_PER_PAGE) {
        let rows: HashMap<_, _> =
            transaction.rows(keys).await?.into_iter().map(|stored| (stored.row.key.clone(), stored.row)).collect();
        let mut decisions = transaction.decisions(keys).await?;
        let lookups = transaction.lookups(&decisions.iter().map(|it| it.lookup_id.clone()).collect::<Vec<_>>()).await?;
        let places =
            transaction.places(&decisions.iter().filter_map(|it| it.place_id.clone()).collect::<Vec<_>>()).await?;
        for decision in &mut decisions {
            if let (None, Some(lookup)) = (&decision.place_id, lookups.get(&decision.lookup_id)) {
                decision.rejected = lookup.ranking.iter().map(|ranked| ranked.id.clone()).collect();
            }
            let place = decision.place_id.as_ref().and_then(|id| places.get(id));
            if let Some(row) = rows.get(&decision.row_key) {
                set_lending(decision, row, place);
            }
        }
        transaction.put_decisions(&decisions).await?;
    }
    Ok(())
}

/// A match that `--min-confidence` held back becomes a match again, and the lists that ask it get that threshold.
async fn move_thresholds_to_lists(transaction: &mut Connection) -> Result<()> {
    #[derive(Deserialize)]
    struct Threshold {
        least: String,
    }
    let held =
        transaction.fetch(sql("SELECT id, reason_message FROM lookups WHERE reason_code = 'low_confidence'", []));
    for row in held.await? {
        let Ok((Threshold { least }, _, reason)) = row.json::<(Threshold, Message, Message)>("reason_message") else {
            continue;
        };
        let id: String = row.get("id")?;
        let Some(mut lookup) = transaction.lookups(std::slice::from_ref(&id)).await?.remove(&id) else { continue };
        let best: Vec<_> = lookup.ranking.iter().take(1).map(|ranked| ranked.id.clone()).collect();
        let Some(place) = transaction.places(&best).await?.into_values().next() else { continue };
        if !is_still_ranked(&lookup, &lookup.ranking[0], &place) {
            continue;
        }
        lookup.outcome = Answer { status: Status::Matched, place_id: Some(place.id), ..lookup.outcome }.because(reason);
        transaction.put_lookups(vec![&lookup]).await?;
        let raise = "UPDATE lists SET min_confidence = $1
                     WHERE min_confidence < $1 AND id IN (SELECT list_id FROM list_rows WHERE lookup_id = $2)";
        transaction.execute(sql(raise, params![least.parse::<f64>().unwrap_or_default(), &id])).await?;
    }
    Ok(())
}

/// A restaurant may have been seen in some reply since its last refresh. If that shows it replaced or moved, it is left
/// for the next refresh, so that the upgrade changes no answer and causes no search.
async fn apply_newer_readings(transaction: &mut Connection) -> Result<()> {
    let newer = format!(
        "SELECT k.* FROM upgrade_readings k JOIN places p ON p.id = k.id
         WHERE k.last_seen_at > p.checked_at AND k.missing_since IS NULL AND k.id > $1 ORDER BY k.id LIMIT {ROWS_PER_PAGE}"
    );
    let mut after = String::new();
    loop {
        let rows = transaction.fetch(sql(&newer, params![&after])).await?;
        let readings = rows.iter().map(|row| read_facts(row, "id", "last_seen_at")).collect::<Result<Vec<_>>>()?;
        let Some(last) = readings.last() else { break };
        after.clone_from(&last.id);
        let stored = transaction.places(&readings.iter().map(|place| place.id.clone()).collect::<Vec<_>>()).await?;
        for new in &readings {
            let old = stored.get(&new.id).filter(|old| has_moved(old, new) != Some(true));
            let update = old.and_then(|old| compare(old, new, &[], latest_credible_time()));
            if let Some(update) = update.filter(|update| !update.is_replaced) {
                transaction.put_places(&[&update.place]).await?;
                transaction.add_fact_changes(&update.changes).await?;
                if update.place.tracking.is_restaurant {
                    transaction.add_events(None, &update.events).await?;
                }
            }
        }
    }
    transaction.execute(sql("DROP TABLE upgrade_readings", [])).await.map(drop)
}
