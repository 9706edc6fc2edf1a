//! The `lookups` table: each distinct question's verdict and candidates, and its trace.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::sql::{Link, Param, or_update, params, sql};
use super::{Result, Store, restaurants};
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::trace::Step;
use crate::domain::verdict::{Candidate, DecidedBy, Status, Verdict};
use crate::gateway::Usage;
use crate::messages::Message;

/// A verdict on its way in.
#[derive(Clone, Debug)]
pub struct Answer {
    pub lookup_id: String,
    pub query: Query,
    pub verdict: Verdict,
    /// The settings that could change the verdict, as a digest.
    pub judged_with: String,
    /// Whether `--on-ambiguous best` was in force.
    pub guessing: bool,
    pub checked_at: DateTime<Utc>,
    /// How many refresh periods pass before it is searched again.
    pub wait_factor: u64,
    pub usage: Usage,
}

/// A lookup that failed. It keeps any earlier answer.
#[derive(Clone, Debug)]
pub struct Unanswered {
    pub lookup_id: String,
    pub query: Query,
    pub reason: Message,
}

/// A lookup as `results` shows it, with a person's decision laid over the verdict.
#[derive(Clone, Debug, Serialize)]
pub struct StoredAnswer {
    pub lookup_id: String,
    pub query: Query,
    pub status: Status,
    pub place_id: Option<String>,
    pub confidence: Option<f64>,
    pub decided_by: Option<DecidedBy>,
    pub reason: Message,
    pub candidates: Vec<Candidate>,
    #[serde(skip)]
    pub guessing: bool,
    pub checked_at: Option<DateTime<Utc>>,
    pub tokens: u64,
    pub cost: f64,
}

/// A candidate within `lookups`. Its facts are in `candidate_places`, once for all the lookups that saw it,
/// or in `restaurants` if it was matched.
#[derive(Serialize, Deserialize)]
struct Ranked {
    id: String,
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f64>,
}

impl Store {
    /// The answers that exist among `lookup_ids`, in no order.
    pub async fn answers(&self, lookup_ids: Vec<String>) -> Result<Vec<StoredAnswer>> {
        let mut link = self.reader().await?;
        let among = link.dialect().among("l.id", 1);
        let query = format!(
            "SELECT l.id, CAST(l.query AS TEXT) AS query, l.status, l.place_id, l.confidence, l.decided_by, l.reason,
                    CAST(l.candidates AS TEXT) AS candidates, l.guessing, l.checked_at, l.tokens, l.cost,
                    d.decided_at, d.place_id AS chosen
             FROM lookups l LEFT JOIN decisions d ON d.lookup_id = l.id WHERE {among}"
        );
        let rows = link.fetch(sql(query, params![lookup_ids])).await?;
        let rankings = rows.iter().map(|row| Ok(row.json::<Option<Vec<Ranked>>>("candidates")?.unwrap_or_default()));
        let rankings = rankings.collect::<Result<Vec<_>>>()?;

        let ids: Vec<String> = rankings.iter().flatten().map(|ranked| ranked.id.clone()).collect();
        let query = format!("SELECT CAST(facts AS TEXT) AS facts FROM candidate_places l WHERE {among}");
        let mut places = HashMap::new();
        for row in link.fetch(sql(query, params![ids.clone()])).await? {
            let place: Place = row.json("facts")?;
            places.insert(place.id.clone(), place);
        }
        for (id, restaurant) in restaurants::by_id(&mut link, ids).await? {
            if places.get(&id).is_none_or(|seen| seen.seen_at <= restaurant.checked_at) {
                places.insert(id, restaurant.into_place());
            }
        }

        let whole =
            |Ranked { id, score, distance }| Some(Candidate { place: places.get(&id)?.clone(), score, distance });
        let read = |(row, ranking): (&super::Row, Vec<Ranked>)| {
            let mut answer = StoredAnswer {
                lookup_id: row.get("id")?,
                query: row.json("query")?,
                status: row.word("status")?.unwrap_or(Status::Pending),
                place_id: row.get("place_id")?,
                confidence: row.get("confidence")?,
                decided_by: row.word("decided_by")?,
                reason: row.get::<String>("reason")?.into(),
                candidates: ranking.into_iter().filter_map(whole).collect(),
                guessing: row.get("guessing")?,
                checked_at: row.get("checked_at")?,
                tokens: row.number("tokens")?,
                cost: row.get("cost")?,
            };
            if row.get::<Option<DateTime<Utc>>>("decided_at")?.is_some() {
                answer.place_id = row.get("chosen")?;
                answer.status = if answer.place_id.is_some() { Status::Matched } else { Status::NotFound };
                answer.confidence = Some(1.0);
                answer.decided_by = Some(DecidedBy::Person);
                answer.reason = format!("A person decided. Before that: {}", answer.reason).into();
            }
            Ok(answer)
        };
        rows.iter().zip(rankings).map(read).collect()
    }

    pub async fn answer(&self, lookup_id: &str) -> Result<Option<StoredAnswer>> {
        Ok(self.answers(vec![lookup_id.to_owned()]).await?.pop())
    }

    /// The lookups that `text` names: by keyword as typed or as cleaned, or by the start of their id.
    pub async fn find_lookup_ids(&self, text: &str) -> Result<Vec<String>> {
        let query = "SELECT id FROM lookups
                     WHERE LOWER(keyword) = LOWER($1) OR (LENGTH($1) >= 8 AND SUBSTR(id, 1, LENGTH($1)) = $1)
                     UNION SELECT lookup_id FROM results WHERE TRIM(keyword) = $1 AND lookup_id IS NOT NULL";
        self.fetch(sql(query, params![text.trim()])).await?.iter().map(|row| row.get("id")).collect()
    }

    /// `None` once it has expired.
    pub async fn trace(&self, lookup_id: &str) -> Result<Option<Vec<Step>>> {
        let rows = self.fetch(sql("SELECT steps FROM traces WHERE lookup_id = $1", params![lookup_id])).await?;
        rows.first().map(|row| row.json("steps")).transpose()
    }
}

pub(super) async fn upsert(link: &mut Link, run_id: u64, answers: &[Answer]) -> Result<()> {
    const COLUMNS: &str = "keyword, query, status, place_id, confidence, decided_by, reason, candidates, judged_with, \
                           guessing, checked_at, wait_factor, search_again, tokens, cost, run_id";
    let mut places: BTreeMap<&str, &Place> = BTreeMap::new();
    let mut rows = Vec::new();
    for answer in answers {
        let Answer { lookup_id, query, verdict, judged_with, guessing, checked_at, wait_factor, usage } = answer;
        let mut ranking = Vec::new();
        for Candidate { place, score, distance } in &verdict.candidates {
            let is_matched = verdict.place().is_some_and(|matched| matched.id == place.id);
            if !is_matched && places.get(place.id.as_str()).is_none_or(|seen| seen.seen_at < place.seen_at) {
                places.insert(&place.id, place);
            }
            ranking.push(Ranked { id: place.id.clone(), score: *score, distance: distance.map(f64::round) });
        }
        let (status, decided_by): (&str, &str) = (verdict.status.into(), verdict.decided_by.into());
        rows.push(params![
            lookup_id,
            &query.keyword,
            Param::json(query),
            status,
            verdict.place().map(|place| place.id.as_str()),
            verdict.confidence,
            decided_by,
            &verdict.reason,
            Param::json(&ranking),
            judged_with,
            *guessing,
            *checked_at,
            *wait_factor,
            false,
            usage.tokens,
            usage.cost,
            run_id,
        ]);
    }
    link.insert(&format!("lookups (id, {COLUMNS})"), rows, &or_update("(id)", COLUMNS)).await?;

    let rows = places.into_values().map(|place| params![&place.id, Param::json(place), place.seen_at]).collect();
    let if_newer = or_update("(id)", "facts, seen_at") + " WHERE excluded.seen_at > candidate_places.seen_at";
    link.insert("candidate_places (id, facts, seen_at)", rows, &if_newer).await
}

pub(super) async fn mark_failed(link: &mut Link, run_id: u64, lookups: &[Unanswered]) -> Result<()> {
    let rows = lookups.iter().map(|Unanswered { lookup_id, query, reason }| {
        params![lookup_id, &query.keyword, Param::json(query), "failed", reason, run_id]
    });
    let unless_answered = or_update("(id)", "reason, run_id") + " WHERE lookups.status = 'failed'";
    link.insert("lookups (id, keyword, query, status, reason, run_id)", rows.collect(), &unless_answered).await
}

/// Each trace is a lookup's id and its steps as JSON.
pub(super) async fn upsert_traces(link: &mut Link, traces: &[(String, String)]) -> Result<()> {
    let now = Utc::now();
    let rows = traces.iter().map(|(lookup_id, steps)| params![lookup_id, now, steps]).collect();
    link.insert("traces (lookup_id, stored_at, steps)", rows, &or_update("(lookup_id)", "stored_at, steps")).await
}
