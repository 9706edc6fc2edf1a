//! Storing verdicts, and reading them back to be judged again.

use std::sync::Arc;

use crate::decisions::cases::{candidates, ranked_ids};
use crate::decisions::settle;
use crate::domain::failure::DatabaseError;
use crate::domain::lookup::StoredLookup;
use crate::domain::place::{Place, split_status_mark};
use crate::domain::verdict::{Status, Verdict};
use crate::jobs::places::{Losses, absence, replacement, rivals_if_moved, unmatch};
use crate::matching::transitions::has_passed_on;
use crate::store::{Connection, Store};

type Result<T> = std::result::Result<T, DatabaseError>;

/// Call it after the `readings` that the verdicts rest on are stored. A failure keeps any earlier verdict.
pub async fn lookups(transaction: &mut Connection, lookups: &[StoredLookup], readings: &[Place]) -> Result<Losses> {
    let ids: Vec<_> = lookups.iter().map(|lookup| lookup.id.clone()).collect();
    let mut earlier = transaction.lookups(&ids).await?;
    let best = lookups.iter().chain(earlier.values()).filter_map(|lookup| Some(lookup.ranking.first()?.id.clone()));
    let places = transaction.places(&best.collect::<Vec<_>>()).await?;
    let (mut stored, mut is_outdated) = (Vec::new(), false);
    for mut lookup in lookups.iter().cloned() {
        let earlier = earlier.remove(&lookup.id).unwrap_or_default();
        if lookup.outcome.status == Status::Failed
            && !matches!(earlier.outcome.status, Status::Pending | Status::Failed)
        {
            continue;
        }
        let place = lookup.ranking.first().and_then(|best| places.get(&best.id));
        let matched = place.filter(|_| lookup.outcome.status == Status::Matched);
        let is_back = |id: &str| matched.is_some_and(|place| place.id == id && place.tracking.missing_since.is_none());
        // Whatever made it search again, a match that ends while its place is missing is a loss.
        let ended = earlier.outcome.place_id.as_ref().filter(|id| lookup.outcome.place_id.as_ref() != Some(id));
        let gone = ended.and_then(|id| places.get(id)).and_then(absence);
        lookup.loss = gone.or(earlier.loss).filter(|loss| !is_back(&loss.place_id));
        // A verdict that kept its reason has the loss in it already.
        if lookup.outcome.reason != earlier.outcome.reason {
            explain_loss(&mut lookup);
        }
        // A cached reply can still show the shop that had this id before.
        let ranked_name = lookup.ranking.first().and_then(|best| best.name.clone());
        if let Some(now) = place.filter(|_| lookup.outcome.status != Status::NotFound) {
            let was_ranked = |reading: &&Place| reading.id == now.id && Some(&reading.name) == ranked_name.as_ref();
            if let Some(then) = readings.iter().find(was_ranked) {
                let mut rivals = rivals_if_moved(transaction, then, now).await?;
                rivals.extend(lookup.ranking.iter().skip(1).filter_map(|rival| rival.name.clone()));
                if now.tracking.missing_since > Some(then.seen_at) {
                    // It may have a new id by now.
                    lookup.state.search_again = true;
                    lookup.state.facts_from = now.tracking.missing_since;
                    is_outdated = true;
                } else if has_passed_on(then, now, &rivals) {
                    if matched.is_some() {
                        unmatch(&mut lookup, &replacement(&then.name, now));
                    } else {
                        lookup.ranking.clear();
                        lookup.state.search_again = true;
                        lookup.state.facts_from = Some(now.seen_at);
                    }
                    is_outdated = true;
                }
            }
        }
        stored.push(lookup);
    }
    transaction.put_lookups(stored.iter().collect()).await?;
    let settled = settle::lookups(transaction, &ids).await?;
    Ok(Losses { any: is_outdated || settled.needs_lookups, replaced: is_outdated })
}

/// Adds to the reason what happened to the former place. Without a new match, that is the main reason.
fn explain_loss(StoredLookup { outcome, loss, .. }: &mut StoredLookup) {
    let Some((loss, reason)) = loss.as_ref().zip(outcome.reason.clone()) else { return };
    let explained = if outcome.status == Status::Matched {
        reason.and(loss.reason.clone())
    } else {
        loss.reason.clone().and(msg!("history-searched-again", reason))
    };
    *outcome = outcome.clone().because(explained);
}

/// The stored verdicts of these lookups, without people's decisions. A matched place has the name that it was matched
/// under, so that a later rename or closure does not count against the match.
pub async fn verdicts(store: &Store, ids: &[String]) -> Result<Vec<(StoredLookup, Verdict)>> {
    let mut connection = store.reader().await?;
    let lookups = connection.lookups(ids).await?;
    let places = connection.places(&ranked_ids(lookups.values())).await?;
    let verdicts = lookups.into_values().filter_map(|lookup| {
        let outcome = lookup.outcome.clone();
        let mut candidates = candidates(&lookup, &places);
        if let (Status::Matched, Some(best), Some(then)) =
            (outcome.status, candidates.first_mut(), lookup.ranking.first())
        {
            let name = then.name.clone().unwrap_or_else(|| split_status_mark(&best.place.name).0.into());
            Arc::make_mut(&mut best.place).name = name;
        }
        let verdict = Verdict {
            status: outcome.status,
            confidence: outcome.confidence.unwrap_or_default(),
            decided_by: outcome.decided_by?,
            reason: outcome.reason?,
            candidates,
        };
        Some((lookup, verdict))
    });
    Ok(verdicts.collect())
}
