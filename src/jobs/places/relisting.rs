//! The same shop under a new id: everything moves with it, and nothing is lost or opened.

use super::{Result, change_lookups};
use crate::decisions::settle;
use crate::domain::decision::{Author, Cause};
use crate::domain::event::{Event, EventKind};
use crate::domain::period::latest_credible_time;
use crate::domain::place::{Place, Tracking, split_status_mark};
use crate::matching::transitions::compare;
use crate::store::Connection;

/// Call it after the reading `new` is stored.
pub async fn record(transaction: &mut Connection, run_id: u64, old_id: &str, new: &Place) -> Result<()> {
    let mut stored = transaction.places(&[old_id.into(), new.id.clone()]).await?;
    let Some((mut old, mut now)) = stored.remove(old_id).zip(stored.remove(&new.id)) else { return Ok(()) };
    // Two lists, or a list and a census, may find it at the same time.
    if transaction.followed_places(std::slice::from_ref(&old)).await?.is_empty() {
        return Ok(());
    }
    let tracking = Tracking { missing_since: None, checked_at: None, ..old.tracking };
    let continued = Place { id: new.id.clone(), tracking, ..old.clone() };
    let mut events = vec![Event {
        old_value: Some(old_id.into()),
        new_value: Some(new.id.clone()),
        ..Event::new(EventKind::Relisted, &new.id, split_status_mark(&new.name).0, new.seen_at)
    }];
    if !now.tracking.is_restaurant
        && let Some(update) = compare(&continued, &now, &[], latest_credible_time())
    {
        now = Place {
            tracking: Tracking { replaced_at: now.tracking.replaced_at, ..update.place.tracking },
            ..update.place
        };
        events.extend(update.events);
        transaction.put_places(&[&now]).await?;
        transaction.add_fact_changes(&update.changes).await?;
    }
    old.tracking.missing_since.get_or_insert(new.seen_at);
    old.tracking.checked_at = Some(new.seen_at);
    old.tracking.is_restaurant = false;
    transaction.put_places(&[&old]).await?;
    transaction.add_events(Some(run_id), &events).await?;
    transaction.move_to_new_id(old_id, &new.id).await?;
    move_answers(transaction, old_id, &new.id).await
}

async fn move_answers(transaction: &mut Connection, old: &str, new: &str) -> Result<()> {
    let rename = |id: &mut String| {
        if id == old {
            *id = new.into();
        }
    };
    let (lookup_ids, rejecting) = transaction.mentions_of(old).await?;
    let mut decisions = transaction.decisions_for_place(old).await?;
    // Such a decision was for the shop that had the old id before this one.
    decisions.retain(|decision| decision.set_aside.as_ref().is_none_or(|it| it.cause != Cause::Replaced));
    decisions.extend(transaction.decisions(&rejecting).await?);
    for decision in &mut decisions {
        decision.place_id.iter_mut().chain(&mut decision.rejected).for_each(rename);
    }
    transaction.put_decisions(&decisions).await?;
    let moved = change_lookups(transaction, &lookup_ids, |lookup| {
        lookup.outcome.place_id.iter_mut().for_each(rename);
        lookup.ranking.iter_mut().for_each(|ranked| rename(&mut ranked.id));
        let first = lookup.ranking.iter().position(|ranked| ranked.id == new);
        let mut positions = 0..;
        lookup.ranking.retain(|ranked| positions.next() == first || ranked.id != new);
        lookup.loss.take_if(|loss| loss.place_id == old);
    });
    moved.await?;
    let keys: Vec<_> = decisions.iter().map(|decision| decision.row_key.clone()).collect();
    settle::rows(transaction, &keys, &Author::RUN).await?;
    settle::borrowers(transaction, &decisions, &Author::RUN).await.map(drop)
}
