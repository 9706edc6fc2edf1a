//! The part of the migration to schema 3 that SQL cannot do. It runs in the same transaction.

use super::Result;
use super::places::{read_facts, read_place};
use super::sql::{Connection, params, sql};
use crate::domain::period::latest_credible_time;
use crate::matching::transitions::{compare, has_moved};

const ROWS_PER_PAGE: usize = 1000;

pub(super) async fn finish_schema_3(transaction: &mut Connection) -> Result<()> {
    let mut after = String::new();
    // Storing a place again fills in the columns that follow from its facts.
    let blank =
        format!("SELECT * FROM places WHERE business_status = '' AND id > $1 ORDER BY id LIMIT {ROWS_PER_PAGE}");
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
    apply_newer_readings(transaction).await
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
                transaction.add_events(None, &update.events).await?;
            }
        }
    }
    transaction.execute(sql("DROP TABLE upgrade_readings", [])).await.map(drop)
}
