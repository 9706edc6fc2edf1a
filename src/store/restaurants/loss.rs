//! What becomes of the rows of a restaurant that stays missing or is replaced.

use chrono::{DateTime, Utc};

use super::Restaurant;
use crate::domain::verdict::{Status, Verdict};
use crate::messages::Message;
use crate::store::sql::{Connection, Param, params, sql};
use crate::store::{Result, reason_code, stored_message};

/// Sets `$1` to `$3` of [`Loss::params`], and makes the lookup due.
const REMEMBER: &str = "former_place_id = $1, former_reason = $2, former_until = $3, search_again = TRUE";

/// A place that a lookup was matched to, and what happened to it.
pub(in crate::store) struct Loss {
    pub place_id: String,
    pub reason: Message,
    pub found_at: DateTime<Utc>,
}

fn date(time: DateTime<Utc>) -> String {
    time.format("%Y-%m-%d").to_string()
}

impl Loss {
    pub fn replaced(old_name: &str, new: &Restaurant) -> Self {
        let reason = msg!("reason-place-replaced", old = old_name, new = new.facts.name, date = date(new.checked_at));
        Self { place_id: new.id.clone(), reason, found_at: new.checked_at }
    }

    pub(super) fn missing(restaurant: &Restaurant, since: DateTime<Utc>) -> Self {
        let reason = msg!("reason-place-missing", name = restaurant.facts.name, date = date(since));
        Self { place_id: restaurant.id.clone(), reason, found_at: Utc::now() }
    }

    /// The reason of a later verdict. Without a new match, the loss is the main reason.
    pub fn explain(&self, verdict: &Verdict) -> Message {
        // A stored verdict that is judged again has it already.
        if verdict.reason.to_string().contains(&self.reason.to_string()) {
            verdict.reason.clone()
        } else if verdict.status == Status::Matched {
            verdict.reason.clone().and(self.reason.clone())
        } else {
            self.reason.clone().and(msg!("history-searched-again", reason = verdict.reason))
        }
    }

    fn params(&self) -> [Param; 3] {
        params![&self.place_id, stored_message(Some(&self.reason)), self.found_at]
    }

    /// Makes the place's lookups due for a search. They stay matched until then.
    pub(super) async fn search_again(&self, connection: &mut Connection) -> Result<u64> {
        connection.execute(sql(format!("UPDATE lookups SET {REMEMBER} WHERE place_id = $1"), self.params())).await
    }

    /// Ends the match of one lookup or of all at once, so that no row shows the new shop even if the run stops here.
    pub async fn unmatch(&self, connection: &mut Connection, lookup_id: Option<&str>) -> Result<()> {
        let update = format!(
            "UPDATE lookups SET {REMEMBER}, status = 'ambiguous', place_id = NULL, confidence = NULL, decided_by = 'rules',
                 by_model = FALSE, candidates = '[]', reason = $4, reason_code = $5, reason_message = $2
             WHERE place_id = $1 AND ($6 IS NULL OR id = $6)"
        );
        let values = self.params().into_iter().chain(params![&self.reason, &reason_code(&self.reason), lookup_id]);
        connection.execute(sql(update, values)).await.map(drop)
    }

    /// Sets aside people's decisions for the place. Their lookups are searched again, to have candidates to choose from.
    pub(super) async fn set_decisions_aside(&self, connection: &mut Connection) -> Result<()> {
        const IN_FORCE: &str = "FROM decisions d WHERE d.place_id = $1
                                AND NOT EXISTS (SELECT 1 FROM set_aside_decisions a WHERE a.lookup_id = d.lookup_id)";
        let update = format!("UPDATE lookups SET {REMEMBER} WHERE id IN (SELECT d.lookup_id {IN_FORCE})");
        connection.execute(sql(update, self.params())).await?;
        let reason = msg!("reason-decision-set-aside", what = self.reason);
        let insert = format!(
            "INSERT INTO set_aside_decisions (lookup_id, set_aside_at, reason, reason_message)
             SELECT d.lookup_id, $2, $3, $4 {IN_FORCE}"
        );
        let values = params![&self.place_id, self.found_at, &reason, stored_message(Some(&reason))];
        connection.execute(sql(insert, values)).await.map(drop)
    }
}
