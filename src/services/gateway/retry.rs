//! The one retry policy: when to ask again, when to fail the row, and when to stop using the service.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

use super::{Context, Exchange, Fault, Gateway, NoReply, database_failure, send};
use crate::domain::failure::{Failure, FailureKind};
use crate::messages::Message;

const MAX_BACKOFF: Duration = Duration::from_secs(5);
/// After this many refusals in a row, suspect the service rather than the rows.
const SUSPICIOUS_REFUSALS: u32 = 10;
/// The user's own server is taken to be stopped if it has taken no connection for this long, and never answered.
const LOCAL_SERVER_WAIT: Duration = Duration::from_secs(2);

struct Attempt<T> {
    http_status: Option<u16>,
    result: Result<T, Fault>,
}

impl Gateway {
    pub(super) async fn ask<E: Exchange>(&self, exchange: &E, context: &Context) -> Result<E::Answer, Failure> {
        if context.options().cache_only {
            return Err(self.failure(exchange.stage(), FailureKind::Budget, &msg!("call-not-cached"), 0));
        }
        self.reopen_for(context.meter());
        let retry = self.limits.retry;
        let mut faults = 0;
        let mut answers_at_last_fault = self.health.answers();
        loop {
            let Attempt { http_status, result } = self.attempt(exchange, exchange.request(&self.http), context).await?;
            // Unlike a 429, a 503 that asks for a pause may be about this row alone, so it uses up an attempt.
            let is_paused = http_status == Some(503) && matches!(result, Err(Fault::Throttled { wait: Some(_), .. }));
            let (kind, message) = match result {
                Ok(answer) => return Ok(answer),
                Err(Fault::Throttled { message, .. }) if is_paused => (FailureKind::Server, message),
                Err(Fault::Throttled { .. }) => continue,
                Err(Fault::Refused { kind, message, retries }) if faults >= retries => {
                    let refusal = self.failure(exchange.stage(), kind, &message, faults + 1);
                    return Err(self.attribute(refusal, http_status, exchange, context).await?);
                }
                Err(Fault::Temporary { kind, message } | Fault::Refused { kind, message, .. }) => (kind, message),
            };
            faults += 1;
            // The row fails only if the service answered another call meanwhile. Otherwise this is an outage.
            if retry.attempts == 1 || faults >= retry.attempts && self.health.answers() > answers_at_last_fault {
                return Err(self.failure(exchange.stage(), kind, &message, faults));
            }
            answers_at_last_fault = self.health.answers();
            tracing::debug!(service = %self.service, %kind, faults, "retrying: {message}");
            self.unless_closed(tokio::time::sleep(backoff(retry.first_backoff, faults))).await?;
            // Time-outs and pauses are slow enough to look like an outage before the attempts run out.
            if (faults + 1 >= retry.attempts || kind == FailureKind::Timeout || is_paused)
                && self.health.answers() == answers_at_last_fault
                && self.health.claim_probe(retry.first_backoff * 50)
            {
                self.probe(exchange, context, 1).await?;
            }
        }
    }

    /// Decides whether a refusal is about this row or about every row. If the latter, it closes the gateway.
    async fn attribute<E: Exchange>(
        &self,
        mut refusal: Failure,
        http_status: Option<u16>,
        exchange: &E,
        context: &Context,
    ) -> Result<Failure, Failure> {
        // These can mean that a firewall blocked this query, or a bad key or base URL.
        let blocked = http_status.filter(|status| matches!(status, 300..=399 | 403..=405));
        if let Some(status) = blocked.filter(|_| refusal.kind == FailureKind::Setup)
            && self.probe(exchange, context, self.limits.retry.attempts).await? == Some(true)
        {
            let message = msg!("call-blocked-alone", status);
            refusal = self.failure(refusal.stage, FailureKind::Rejected, &message, refusal.attempts);
        } else if matches!(refusal.kind, FailureKind::Rejected | FailureKind::Server)
            && self.health.note_refusal() > SUSPICIOUS_REFUSALS
            && self.probe(exchange, context, 1).await? == Some(false)
        {
            refusal.message = msg!("call-refuses-all", problem = refusal.message);
            refusal.kind = if refusal.kind == FailureKind::Server {
                FailureKind::Outage
            } else {
                refusal.message = refusal.message.and(msg!("call-then-retry"));
                FailureKind::Setup
            };
        } else if refusal.holds_only_its_row() {
            return Ok(context.meter().abroad_refusal.get_or_init(|| refusal).clone());
        }
        Ok(if refusal.is_about_row() { refusal } else { self.close(refusal) })
    }

    /// Whether the service answers a harmless request, which tells a broken service from one that refuses one row.
    /// `None` when so many attempts did not show that.
    async fn probe<E: Exchange>(
        &self,
        exchange: &E,
        context: &Context,
        attempts: u32,
    ) -> Result<Option<bool>, Failure> {
        for faults in 0..attempts {
            let Some(probe) = exchange.probe(&self.http) else { break };
            if faults > 0 {
                self.unless_closed(tokio::time::sleep(backoff(self.limits.retry.first_backoff, faults))).await?;
            }
            match self.attempt(exchange, probe, context).await?.result {
                // These two are about the results, so the request itself was accepted.
                Ok(_) | Err(Fault::Refused { kind: FailureKind::Blocked | FailureKind::CityNeeded, .. }) => {
                    return Ok(Some(true));
                }
                Err(Fault::Refused { kind: kind @ FailureKind::Quota, message, .. }) => {
                    return Err(self.close(self.failure(exchange.stage(), kind, &message, 1)));
                }
                Err(Fault::Refused { .. }) => return Ok(Some(false)),
                Err(Fault::Temporary { .. } | Fault::Throttled { .. }) => {}
            }
        }
        Ok(None)
    }

    /// Sends once, when the budget, the quota and the pace allow. Fails when they do not, and on an outage.
    async fn attempt<E: Exchange>(
        &self,
        exchange: &E,
        request: reqwest::RequestBuilder,
        context: &Context,
    ) -> Result<Attempt<E::Answer>, Failure> {
        let stage = exchange.stage();
        let meter = context.meter();
        let _in_flight = self.unless_closed(self.in_flight.acquire()).await?;
        if let Some(refusal) = meter.abroad_refusal.get().filter(|_| exchange.is_abroad()) {
            return Err(refusal.clone());
        }
        let _admission = self.unless_closed(exchange.admit()).await??;
        let mut reservation = match &self.quota {
            Some(quota) => Some(quota.reserve(self.service, stage, meter.held_back.load(Ordering::Relaxed)).await?),
            None => None,
        };
        self.unless_closed(self.pacer.wait_turn()).await?.map_err(|error| database_failure(stage, &error))?;

        // Counted before it is sent, because a run that is ending may drop the call in flight.
        let mut count = |is_spent| {
            meter.count_call(self.service, if is_spent { 1 } else { -1 });
            if let Some(reservation) = &mut reservation {
                reservation.is_spent = is_spent;
            }
        };
        count(true);
        let sent_at = Instant::now();
        let mut outage_after = self.limits.retry.faults_for.max(self.limits.deadline);
        let (http_status, result) = match send(request, self.limits.deadline).await {
            Ok(reply) => (Some(reply.status), exchange.read(&reply)),
            Err(NoReply { fault, connected: true }) => {
                exchange.note_lost_reply();
                (None, Err(fault))
            }
            Err(NoReply { mut fault, connected: false }) => {
                count(false);
                outage_after = self.limits.retry.faults_for;
                if let (Fault::Temporary { message, .. }, Some(advice)) = (&mut fault, exchange.how_to_start_server()) {
                    *message = message.clone().and(advice);
                    if self.health.answers() == 0 {
                        outage_after = outage_after.min(LOCAL_SERVER_WAIT);
                    }
                }
                (None, Err(fault))
            }
        };
        match self.note_outcome(result.as_ref().err(), sent_at, outage_after) {
            Some(outage) => Err(self.close(self.failure(stage, FailureKind::Outage, &outage, 1))),
            None => Ok(Attempt { http_status, result }),
        }
    }

    /// Adjusts the pace and the service's health. Returns a message if the trouble has now become an outage.
    pub(super) fn note_outcome(
        &self,
        fault: Option<&Fault>,
        sent_at: Instant,
        outage_after: Duration,
    ) -> Option<Message> {
        let throttling_for = self.limits.retry.throttling_for;
        let (trouble, limit, problem) = match fault {
            None | Some(Fault::Refused { .. }) => {
                self.health.note_answer(fault.is_none());
                self.pacer.ease();
                return None;
            }
            Some(Fault::Throttled { wait, message }) => {
                tracing::debug!(service = %self.service, "throttled: {message}");
                self.pacer.slow_down(sent_at, wait.map(|wait| wait.min(throttling_for)));
                (self.health.note_throttling(), throttling_for, message)
            }
            Some(Fault::Temporary { message, .. }) => (self.health.note_fault(sent_at), outage_after, message),
        };
        (trouble >= limit).then(|| msg!("call-outage", seconds = trouble.as_secs(), problem))
    }
}

/// Doubles with each fault, and is jittered so that calls that failed together do not return together.
fn backoff(first: Duration, faults: u32) -> Duration {
    let ceiling = first.saturating_mul(1 << faults.saturating_sub(1).min(16)).min(MAX_BACKOFF);
    ceiling.mul_f64(0.5 + fastrand::f64() / 2.0)
}
