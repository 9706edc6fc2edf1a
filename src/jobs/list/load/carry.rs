//! What a row takes with it through an edit: its decision, and a match that the edit agrees with. No I/O.

use std::collections::HashSet;

use chrono::{DateTime, Utc};

use crate::domain::decision::{Cause, Decision, SetAside};
use crate::domain::lookup::StoredLookup;
use crate::domain::place::Place;
use crate::domain::query::{Query, canonical};
use crate::domain::row::{Cells, Followed, ListRow};
use crate::matching::edits::{Fate, Part, edits_agree, fate, set_lending};
use crate::matching::{NEARBY, RULES_VERSION};
use crate::messages::Message;
use crate::reader::Role;

/// The parts of the row's query whose cells hold something that they did not when it was decided. So a part that is only
/// read differently, as after a change of `--city` or of a column's role, is not among them.
fn edited_parts(decision: &Decision, row: &ListRow, query: &Query, recognised: &[(&str, String)]) -> Vec<Part> {
    let then: HashSet<_> = decision.cells.filled().into_values().collect();
    let is_edited = |part: &Part| {
        let roles: &[Role] = match part {
            Part::Keyword => &[Role::Keyword, Role::Branch],
            Part::City => &[Role::City],
            Part::Address => &[Role::Address, Role::HouseNumber],
            Part::Coordinates => &[Role::Coordinates, Role::Lng, Role::Lat],
        };
        let columns = recognised.iter().filter(|(name, _)| roles.iter().any(|role| <&str>::from(role) == *name));
        let mut cells = columns.filter_map(|(_, column)| row.cells.get(column)).map(canonical);
        part.of(query) != part.of(&decision.query) && cells.any(|cell| !cell.is_empty() && !then.contains(&cell))
    };
    Part::ALL.into_iter().filter(is_edited).collect()
}

/// The decision of a row that now reads `row`, or `None` if it ends. `place` is the one that was chosen.
pub fn decision(
    mut decision: Decision,
    row: &ListRow,
    doubt: Option<&Cells>,
    place: Option<&Place>,
    recognised: &[(&str, String)],
    now: DateTime<Utc>,
) -> Option<Decision> {
    // A district that the row had all along, and that is only now read, is no new hint.
    let district = row.query().and_then(|query| query.district.clone());
    if district.as_ref().is_some_and(|cell| decision.cells.filled().into_values().any(|then| then == canonical(cell))) {
        decision.query.district = district;
    }
    let earlier = decision.set_aside.take();
    let is_replaced = earlier.as_ref().is_some_and(|it| it.cause == Cause::Replaced);
    let place = place.filter(|_| !is_replaced);
    let fate =
        row.query().map(|query| fate(&decision.query, query, &edited_parts(&decision, row, query, recognised), place));
    let is_back = |cells: &Cells| {
        cells.0.iter().all(|(column, cell)| row.cells.get(column).map(canonical).as_ref() == Some(cell))
    };
    // Undoing a doubtful edit changes as many cells as the edit did, and is no new doubt.
    let (lasts, doubt) = match earlier.as_ref().map(|it| &it.cause) {
        Some(Cause::OtherCustomer(cells)) => (!is_back(cells), None),
        _ => (is_replaced, doubt),
    };
    decision.set_aside = match (fate, doubt) {
        (Some(Fate::Ends), _) => return None,
        _ if lasts => earlier,
        (_, Some(cells)) => {
            Some(SetAside::new(Cause::OtherCustomer(cells.clone()), &msg!("set-aside-other-customer"), now))
        }
        (Some(Fate::SetAside(part)), None) => {
            let name = place.map_or(&decision.query.keyword, |place| &place.name);
            let what = msg!("set-aside-points-away", part = Message::term("edited-part", part.into()), name);
            Some(SetAside::new(Cause::PointsAway, &what, earlier.map_or(now, |it| it.at)))
        }
        (Some(Fate::Stays), None) => None,
        // A row that cannot be read says nothing either way.
        (None, None) => earlier,
    };
    set_lending(&mut decision, row, place);
    Some(decision)
}

/// The match that `new` keeps at no cost, if any. `old` showed the verdict of `lookup`, which is matched to `place`.
pub fn followed(old: &ListRow, new: &ListRow, lookup: &StoredLookup, place: &Place) -> Option<Followed> {
    let (before, question) = (&lookup.query, new.lookup.as_ref()?);
    let after = &question.query;
    // Notes may be what a model went by.
    let has_other_notes = lookup.state.by_model && after.notes.is_some() && after.notes != before.notes;
    // A column that is no longer read was taken away on purpose, so the match must do without it.
    let hints = |query: &Query| {
        let texts = [&query.district, &query.address, &query.near, &query.phone].map(Option::is_some);
        texts.into_iter().chain([query.location.is_some()])
    };
    let has_lost_a_role = old.cells == new.cells
        && old.query().is_some_and(|old| hints(old).zip(hints(after)).any(|(had, has)| had && !has));
    // So was the datum in which its coordinates pointed at the place.
    let has_other_datum = old.cells == new.cells
        && before.location != after.location
        && after.location.zip(place.location).is_some_and(|(row, place)| row.metres_to(place) > NEARBY);
    let holds = lookup.id != question.id
        && !has_other_datum
        && lookup.source == new.source
        && !has_other_notes
        && !has_lost_a_role
        && edits_agree(before, after, place);
    holds.then(|| Followed { lookup_id: lookup.id.clone(), place_id: place.id.clone() })
}

/// The verdict of an earlier version for a row that is only read better now, as when its district column is recognised.
/// It is judged again from cached replies like any other, so that an upgrade pays for nothing.
pub fn inherited(old: &ListRow, new: &ListRow, lookup: &StoredLookup) -> Option<StoredLookup> {
    let (before, question) = (&lookup.query, new.lookup.as_ref()?);
    let after = &question.query;
    let hints = [(&before.address, &after.address), (&before.near, &after.near), (&before.phone, &after.phone)];
    let holds = lookup.state.checked_at.is_some()
        && lookup.state.rules_version < RULES_VERSION.into()
        && lookup.source == new.source
        && old.cells == new.cells
        && (&before.keyword, &before.city, &before.notes) == (&after.keyword, &after.city, &after.notes)
        && hints.iter().all(|(before, after)| after.is_none() || before == after);
    holds.then(|| StoredLookup {
        id: question.id.clone(),
        query: after.clone(),
        tokens: 0,
        cost: 0.0,
        ..lookup.clone()
    })
}
