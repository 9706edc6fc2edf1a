//! The `lookups` table: each distinct query's verdict and candidates, and its trace.

mod candidates;
mod wording;

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::Serialize;

pub(super) use self::candidates::Facts;
use self::candidates::Ranked;
pub(super) use self::wording::{read_message, reason_code, stored_message};
use super::restaurants::{self, Loss};
use super::sql::{Connection, Param, Row, or_update, params, sql};
use super::{Result, Store};
use crate::domain::failure::Failure;
use crate::domain::place::split_status_mark;
use crate::domain::query::Query;
use crate::domain::trace::Step;
use crate::domain::verdict::{Candidate, DecidedBy, Status, Verdict};
use crate::messages::Message;
use crate::services::gateway::Usage;

/// Every column of `lookups` but `id`, `keyword` and `query`.
pub(super) const LOOKUP_COLUMNS: &str = "source, status, place_id, confidence, decided_by, reason, reason_code, \
    reason_message, candidates, judged_with, rules_version, by_model, guessing, checked_at, wait_factor, search_again, \
    tokens, cost, run_id, former_place_id, former_reason, former_until";

/// A verdict to store, or one read back to be judged again.
#[derive(Clone, Debug)]
pub struct Answer {
    pub lookup_id: String,
    pub source: String,
    pub query: Query,
    pub verdict: Verdict,
    /// The settings that could change the verdict, as a digest.
    pub judged_with: String,
    pub rules_version: u64,
    /// Whether a model shaped the verdict.
    pub by_model: bool,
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
    pub source: String,
    pub query: Query,
    pub failure: Failure,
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
    pub reason_code: Option<String>,
    pub former_place_id: Option<String>,
    /// `None` for an older lookup whose source cannot be told.
    #[serde(skip)]
    pub source: Option<String>,
}

impl Store {
    /// The answers that exist among `lookup_ids`, in no order.
    pub async fn answers(&self, lookup_ids: Vec<String>) -> Result<Vec<StoredAnswer>> {
        self.read_lookups(lookup_ids, |row, mut answer, _| {
            answer.apply_decision(row)?;
            Ok(Some(answer))
        })
        .await
    }

    pub async fn answer(&self, lookup_id: &str) -> Result<Option<StoredAnswer>> {
        Ok(self.answers(vec![lookup_id.to_owned()]).await?.pop())
    }

    /// The verdicts among `lookup_ids`, without people's decisions. A matched place has the name that it was matched
    /// under, so that a later rename or closure does not count against the match.
    pub async fn verdicts(&self, lookup_ids: Vec<String>) -> Result<Vec<Answer>> {
        self.read_lookups(lookup_ids, |row, stored, ranking| {
            let StoredAnswer { lookup_id, query, status, reason, mut candidates, guessing, tokens, cost, .. } = stored;
            let Some((decided_by, checked_at)) = stored.decided_by.zip(stored.checked_at) else { return Ok(None) };
            if let (Status::Matched, Some(Candidate { place, .. }), Some(then)) =
                (status, candidates.first_mut(), ranking.first())
            {
                let name = then.name.clone().unwrap_or_else(|| split_status_mark(&place.name).0.into());
                Arc::make_mut(place).name = name;
            }
            Ok(Some(Answer {
                lookup_id,
                source: stored.source.unwrap_or_default(),
                query,
                verdict: Verdict {
                    status,
                    confidence: stored.confidence.unwrap_or_default(),
                    decided_by,
                    reason,
                    candidates,
                },
                judged_with: row.get::<Option<String>>("judged_with")?.unwrap_or_default(),
                rules_version: row.number("rules_version")?,
                by_model: row.get("by_model")?,
                guessing,
                checked_at,
                wait_factor: row.number("wait_factor")?,
                usage: Usage { tokens, cost },
            }))
        })
        .await
    }

    async fn read_lookups<T>(
        &self,
        lookup_ids: Vec<String>,
        finish: impl Fn(&Row, StoredAnswer, &[Ranked]) -> Result<Option<T>>,
    ) -> Result<Vec<T>> {
        let mut connection = self.reader().await?;
        let query = format!(
            "SELECT l.*, CAST(l.query AS TEXT) AS query_text, CAST(l.candidates AS TEXT) AS ranking,
                    d.decided_at, d.place_id AS chosen, a.reason AS set_aside_reason, a.reason_message AS set_aside_message
             FROM lookups l LEFT JOIN decisions d ON d.lookup_id = l.id
             LEFT JOIN set_aside_decisions a ON a.lookup_id = d.lookup_id WHERE {}",
            connection.dialect().among("l.id", 1)
        );
        let rows = connection.fetch(sql(query, params![lookup_ids])).await?;
        let rankings = rows.iter().map(|row| Ok(row.json::<Option<Vec<Ranked>>>("ranking")?.unwrap_or_default()));
        let rankings = rankings.collect::<Result<Vec<_>>>()?;
        let ids = rankings.iter().flatten().map(|ranked| ranked.id.clone()).collect();
        let facts = Facts::read(&mut connection, ids).await?;
        let read =
            |(row, ranking): (&Row, &Vec<Ranked>)| finish(row, StoredAnswer::read(row, ranking, &facts)?, ranking);
        rows.iter().zip(&rankings).map(read).filter_map(Result::transpose).collect()
    }

    /// The place source of a lookup, tried or not. `None` for an older one whose source cannot be told.
    pub async fn source_of(&self, lookup_id: &str) -> Result<Option<String>> {
        let query = "SELECT source FROM lookups WHERE id = $1 AND source IS NOT NULL
                     UNION ALL SELECT o.source FROM input_lookups k JOIN loads o ON o.id = k.load_id
                     WHERE k.lookup_id = $1 AND o.source IS NOT NULL";
        self.fetch(sql(query, params![lookup_id])).await?.first().map(|row| row.get("source")).transpose()
    }

    pub async fn set_source_of_load(&self, load_id: u64, source: &str) -> Result<()> {
        let update = "UPDATE loads SET source = $2 WHERE id = $1 AND source IS NULL";
        self.execute(sql(update, params![load_id, source])).await.map(drop)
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

impl StoredAnswer {
    fn read(row: &Row, ranking: &[Ranked], facts: &Facts) -> Result<Self> {
        let place_id: Option<String> = row.get("place_id")?;
        Ok(Self {
            lookup_id: row.get("id")?,
            query: row.json("query_text")?,
            status: row.word("status")?.unwrap_or(Status::Pending),
            confidence: row.get("confidence")?,
            decided_by: row.word("decided_by")?,
            reason: read_message(row, "reason_message", "reason")?.unwrap_or_default(),
            candidates: ranking.iter().filter_map(|ranked| facts.candidate(ranked, place_id.as_deref())).collect(),
            guessing: row.get("guessing")?,
            checked_at: row.get("checked_at")?,
            tokens: row.number("tokens")?,
            cost: row.get("cost")?,
            reason_code: row.get("reason_code")?,
            former_place_id: row.get("former_place_id")?,
            source: row.get("source")?,
            place_id,
        })
    }

    fn apply_decision(&mut self, row: &Row) -> Result<()> {
        let chosen: Option<String> = row.get("chosen")?;
        if let Some(reason) = read_message(row, "set_aside_message", "set_aside_reason")? {
            (self.status, self.place_id, self.confidence) = (Status::Ambiguous, None, None);
            (self.decided_by, self.former_place_id) = (Some(DecidedBy::Rules), chosen);
            (self.reason_code, self.reason) = (reason_code(&reason), reason);
        } else if row.get::<Option<DateTime<Utc>>>("decided_at")?.is_some() {
            let (status, choice) = match chosen {
                Some(_) => (Status::Matched, msg!("reason-person-chose")),
                None => (Status::NotFound, msg!("reason-person-chose-none")),
            };
            (self.status, self.place_id, self.confidence) = (status, chosen, Some(1.0));
            (self.decided_by, self.reason_code) = (Some(DecidedBy::Person), reason_code(&choice));
            self.reason = msg!("history-person-decided", before = self.reason);
        }
        self.former_place_id.take_if(|former| Some(&*former) == self.place_id.as_ref());
        Ok(())
    }
}

/// Call it after the batch's places are stored. Returns how many matches were already out of date.
pub(super) async fn upsert(connection: &mut Connection, run_id: u64, answers: &[Answer]) -> Result<u64> {
    if answers.is_empty() {
        return Ok(0);
    }
    let matched_ids = answers.iter().filter_map(|answer| Some(answer.verdict.place()?.id.clone())).collect();
    let restaurants = restaurants::by_id(connection, matched_ids).await?;
    let mut losses = earlier_losses(connection, answers).await?;
    let (mut rows, mut matches) = (Vec::new(), Vec::new());
    for answer in answers {
        let Answer { lookup_id, query, verdict, usage, .. } = answer;
        let mut loss = losses.remove(lookup_id);
        if let Some(place) = verdict.place()
            && let Some(now) = restaurants.get(&place.id)
        {
            loss.take_if(|loss| loss.place_id == now.id && now.missing_since.is_none());
            matches.push((lookup_id, place, now));
        }
        let reason = loss.as_ref().map_or_else(|| verdict.reason.clone(), |loss| loss.explain(verdict));
        rows.push(params![
            lookup_id,
            &query.keyword,
            Param::json(query),
            &answer.source,
            <&str>::from(verdict.status),
            verdict.place().map(|place| place.id.as_str()),
            verdict.confidence,
            <&str>::from(verdict.decided_by),
            &reason,
            &reason_code(&reason),
            stored_message(Some(&reason)),
            candidates::ranking(verdict),
            &answer.judged_with,
            answer.rules_version,
            answer.by_model,
            answer.guessing,
            answer.checked_at,
            answer.wait_factor,
            false,
            usage.tokens,
            usage.cost,
            run_id,
            loss.as_ref().map(|loss| loss.place_id.as_str()),
            stored_message(loss.as_ref().map(|loss| &loss.reason)),
            loss.as_ref().map(|loss| loss.found_at),
        ]);
    }
    let columns = format!("keyword, query, {LOOKUP_COLUMNS}");
    connection.insert(&format!("lookups (id, {columns})"), rows, &or_update("(id)", &columns)).await?;
    candidates::upsert(connection, answers.iter().map(|answer| &answer.verdict).collect()).await?;
    // A cached reply can still show the shop that had this id before. Namesakes are among the candidates just stored.
    let mut outdated = 0;
    for (lookup_id, place, now) in matches {
        let stored = now.clone().into_place();
        if restaurants::is_replaced(place, &stored) || restaurants::may_be_namesake(connection, place, &stored).await? {
            Loss::replaced(&place.name, now).unmatch(connection, Some(lookup_id)).await?;
            outdated += 1;
        }
    }
    Ok(outdated)
}

/// By lookup id.
async fn earlier_losses(connection: &mut Connection, answers: &[Answer]) -> Result<HashMap<String, Loss>> {
    let query = format!(
        "SELECT id, former_place_id, former_reason, former_until FROM lookups WHERE {} AND former_until IS NOT NULL",
        connection.dialect().among("id", 1)
    );
    let ids: Vec<String> = answers.iter().map(|answer| answer.lookup_id.clone()).collect();
    let read = |row: &Row| {
        let (place_id, reason, found_at) =
            (row.get("former_place_id")?, row.json("former_reason")?, row.get("former_until")?);
        Ok((row.get("id")?, Loss { place_id, reason, found_at }))
    };
    connection.fetch(sql(query, params![ids])).await?.iter().map(read).collect()
}

pub(super) async fn mark_failed(connection: &mut Connection, run_id: u64, lookups: &[Unanswered]) -> Result<()> {
    const REASON: &str = "reason, reason_code, reason_message, run_id";
    let rows = lookups.iter().map(|Unanswered { lookup_id, source, query, failure }| {
        let (code, stored) = (<&str>::from(failure.kind), stored_message(Some(&failure.message)));
        params![lookup_id, source, &query.keyword, Param::json(query), "failed", &failure.message, code, stored, run_id]
    });
    let unless_answered = or_update("(id)", REASON) + " WHERE lookups.status = 'failed'";
    connection
        .insert(&format!("lookups (id, source, keyword, query, status, {REASON})"), rows.collect(), &unless_answered)
        .await
}

/// Each trace is a lookup's id and its steps as JSON.
pub(super) async fn upsert_traces(connection: &mut Connection, traces: &[(String, String)]) -> Result<()> {
    let now = Utc::now();
    let rows = traces.iter().map(|(lookup_id, steps)| params![lookup_id, now, steps]).collect();
    connection.insert("traces (lookup_id, stored_at, steps)", rows, &or_update("(lookup_id)", "stored_at, steps")).await
}
