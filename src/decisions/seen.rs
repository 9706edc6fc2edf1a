//! What someone had in front of them when they chose. Nobody overwrites what they have not seen.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::domain::decision::{Author, Decision};
use crate::domain::place::Place;
use crate::domain::query::{Query, canonical};
use crate::domain::row::digest;
use crate::matching::edits::{Fate, Part, fate};
use crate::store::StoredRow;

/// Of each of the seven parts of a state.
const BYTES_PER_PART: usize = 3;

/// A choice carries it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    pub basis: Basis,
    /// The id of each place that was shown, with its name at the time.
    pub places: Vec<(String, String)>,
}

/// How much is known of the row as it was shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The row as it is now, as for a choice on the command line.
    #[default]
    Now,
    /// What [`state_of`] gave.
    State(String),
    /// A sheet without states. If it shows a decision, `place_id` is the chosen place.
    Sheet {
        lookup_id: Option<String>,
        is_decided: bool,
        place_id: Option<String>,
        written_at: DateTime<Utc>,
        /// Whether the line stands for several rows, of which it showed one.
        is_shared: bool,
    },
    /// A sheet that shows nothing of the row, and was last written at this time.
    WrittenAt(DateTime<Utc>),
}

/// The revision of a row whose decision changes at `time`.
pub fn new_revision(time: DateTime<Utc>) -> String {
    format!("{}-{:04x}", time.timestamp_millis(), fastrand::u16(..))
}

/// A short text that changes with the row's decision, with who the row is, and with what it asks.
pub fn state_of(stored: &StoredRow) -> String {
    format!("s{}", parts_of(stored).concat())
}

fn parts_of(StoredRow { row, revision, .. }: &StoredRow) -> Vec<String> {
    let text = |part: Part| row.query().and_then(|query| part.of(query)).map(|text| canonical(&text));
    let mut parts = vec![
        digest(revision, BYTES_PER_PART),
        digest(&(&row.key, &row.source, row.generation), BYTES_PER_PART),
        digest(&row.cells.filled(), BYTES_PER_PART),
    ];
    parts.extend(Part::ALL.map(|part| digest(&text(part), BYTES_PER_PART)));
    parts
}

/// Whether each part of `state` is as it is now. A damaged state agrees in nothing.
fn agreement(state: &str, stored: &StoredRow) -> Vec<bool> {
    let width = BYTES_PER_PART * 2;
    let then = |index: usize| state.get(1 + index * width..1 + (index + 1) * width);
    parts_of(stored).iter().enumerate().map(|(index, now)| then(index) == Some(now)).collect()
}

impl Seen {
    /// Whether the row's own decision, or its lack of one, is what was shown.
    pub fn shows(&self, stored: &StoredRow, decision: Option<&Decision>) -> bool {
        match (&self.basis, decision) {
            (Basis::State(state), _) => agreement(state, stored)[0],
            (Basis::Now, _) => true,
            // Otherwise someone has undone a decision since.
            (Basis::Sheet { written_at: time, .. } | Basis::WrittenAt(time), None) => {
                stored.revision.split('-').next().and_then(|at| at.parse().ok()) <= Some(time.timestamp_millis())
            }
            (Basis::Sheet { is_decided: true, place_id, .. }, Some(decision)) => *place_id == decision.place_id,
            // A sheet shows a decision that was set aside as an open row.
            (Basis::Sheet { .. }, Some(decision)) => decision.set_aside.is_some(),
            (Basis::WrittenAt(time), Some(decision)) => decision.decided_at <= *time,
        }
    }

    /// Whether `author` may be taken to know of `decision`. A colleague's counts only on a line that showed that very row,
    /// since a file's time is when it was saved, not when it was exported.
    pub fn vouches_for(&self, decision: &Decision, author: &Author) -> bool {
        let is_a_colleagues = decision.author.actor.is_some() && decision.author.actor != author.actor;
        !(is_a_colleagues && matches!(self.basis, Basis::WrittenAt(_) | Basis::Sheet { is_shared: true, .. }))
    }

    /// Whether the row was since edited in a way that would set a choice of `place` aside, or end it.
    pub fn is_outdated(&self, stored: &StoredRow, place: Option<&Place>) -> bool {
        let Some(question) = &stored.row.lookup else { return true };
        let edited: Vec<_> = match &self.basis {
            Basis::State(state) => match agreement(state, stored)[1..] {
                [false, ..] => return true,
                // With the same cells, only the way of reading them can have changed.
                [_, true, ..] => Vec::new(),
                [_, _, ref parts @ ..] => {
                    Part::ALL.into_iter().zip(parts).filter(|(_, same)| !**same).map(|(part, _)| part).collect()
                }
                _ => return true,
            },
            Basis::Sheet { lookup_id: Some(id), .. } if *id != question.id => Part::ALL.into(),
            _ => Vec::new(),
        };
        fate(&Query::default(), &question.query, &edited, place) != Fate::Stays
    }
}
