//! The one retry policy: when to ask again, when to blame the row, and when to blame the service.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

use super::{Context, Exchange, Fault, Gateway, exchange};
use crate::domain::failure::{Failure, FailureKind};

const LONGEST_BACKOFF: Duration = Duration::from_secs(5);
/// So many calls refused in a row are more likely the service's doing than the rows'.
const SUSPICIOUS_REFUSALS: u32 = 10;
/// A web firewall answers so to words that it dislikes, and a service to a key that it does.
const FIREWALL_STATUSES: [u16; 2] = [403, 405];

/// One request, and what came of it.
struct Attempt<T> {
    http_status: Option<u16>,
    result: Result<T, Fault>,
}

impl Gateway {
    pub(super) async fn ask<E: Exchange>(&self, exchange: &E, context: &Context) -> Result<E::Answer, Failure> {
        let patience = self.limits.patience;
        let mut faults = 0;
        let mut answers_at_last_fault = self.health.answers();
        loop {
            let Attempt { http_status, result } = self.attempt(exchange, exchange.request(&self.http), context).await?;
            let (kind, message) = match result {
                Ok(answer) => return Ok(answer),
                Err(Fault::Throttled { .. }) => continue,
                Err(Fault::Refused { kind, message, retries }) if faults >= retries => {
                    let refusal = self.failure(exchange.stage(), kind, &message, faults + 1);
                    return Err(self.place_blame(refusal, http_status, exchange, context).await?);
                }
                Err(Fault::Passing { kind, message } | Fault::Refused { kind, message, .. }) => (kind, message),
            };
            faults += 1;
            // The row is blamed only if the service answered someone else meanwhile. Otherwise this is an outage.
            if patience.attempts == 1 || faults >= patience.attempts && self.health.answers() > answers_at_last_fault {
                return Err(self.failure(exchange.stage(), kind, &message, faults));
            }
            answers_at_last_fault = self.health.answers();
            tracing::debug!(service = %self.service, %kind, faults, "retrying: {message}");
            self.unless_closed(tokio::time::sleep(backoff(patience.first_backoff, faults))).await?;
            // Time-outs are slow enough to pass for an outage before the attempts run out.
            if (faults + 1 >= patience.attempts || kind == FailureKind::Timeout)
                && self.health.answers() == answers_at_last_fault
                && self.health.claim_probe(patience.first_backoff * 50)
            {
                self.probe(exchange, context).await?;
            }
        }
    }

    /// Decides whether a refusal is about this row or about every row. If the latter, it closes the gateway.
    async fn place_blame<E: Exchange>(
        &self,
        mut refusal: Failure,
        http_status: Option<u16>,
        exchange: &E,
        context: &Context,
    ) -> Result<Failure, Failure> {
        let firewall =
            http_status.filter(|status| refusal.kind == FailureKind::Setup && FIREWALL_STATUSES.contains(status));
        if let Some(status) = firewall
            && self.probe(exchange, context).await? == Some(true)
        {
            refusal.kind = FailureKind::Rejected;
            refusal.message = format!("{}: HTTP {status} for this request alone", self.service).into();
        } else if matches!(refusal.kind, FailureKind::Rejected | FailureKind::Server)
            && self.health.note_refusal() > SUSPICIOUS_REFUSALS
            && self.probe(exchange, context).await? == Some(false)
        {
            refusal.message = format!("{}. It refuses every request, even a harmless one", refusal.message).into();
            refusal.kind = if refusal.kind == FailureKind::Server {
                FailureKind::Outage
            } else {
                refusal.message = refusal.message.and("once that is mended, run with --retry-failed");
                FailureKind::Setup
            };
        }
        Ok(if refusal.is_about_row() { refusal } else { self.close(refusal) })
    }

    /// Whether the service answers a harmless request, which tells a broken service from one that dislikes a row.
    /// `None` when that could not be learnt.
    async fn probe<E: Exchange>(&self, exchange: &E, context: &Context) -> Result<Option<bool>, Failure> {
        let Some(probe) = exchange.probe(&self.http) else { return Ok(None) };
        Ok(match self.attempt(exchange, probe, context).await?.result {
            Ok(_) => Some(true),
            Err(Fault::Refused { kind: kind @ FailureKind::Quota, message, .. }) => {
                return Err(self.close(self.failure(exchange.stage(), kind, &message, 1)));
            }
            Err(Fault::Refused { .. }) => Some(false),
            Err(Fault::Passing { .. } | Fault::Throttled { .. }) => None,
        })
    }

    /// Sends once, when the budget, the quota and the pace allow. Fails when they do not, and on an outage.
    async fn attempt<E: Exchange>(
        &self,
        exchange: &E,
        request: reqwest::RequestBuilder,
        context: &Context,
    ) -> Result<Attempt<E::Answer>, Failure> {
        if context.options().cache_only {
            return Err(self.failure(exchange.stage(), FailureKind::Budget, &msg!("call-not-cached"), 0));
        }
        let _admission = exchange.admit().await?;
        let reservation = match &self.quota {
            Some(quota) => Some(quota.reserve(self.service, exchange.stage(), context.options().spares_quota).await?),
            None => None,
        };
        self.unless_closed(self.pacer.wait_turn()).await?;
        if let Some(reservation) = reservation {
            reservation.spend();
        }
        self.sent.fetch_add(1, Ordering::Relaxed);
        context.meter().count_call(self.service, 1);
        let sent_at = Instant::now();
        let reply = exchange::send(request, self.limits.deadline).await;
        let http_status = reply.as_ref().ok().map(|reply| reply.status);
        let result = reply.and_then(|reply| exchange.read(&reply));

        let patience = self.limits.patience;
        let (trouble, borne, message) = match &result {
            Ok(_) | Err(Fault::Refused { .. }) => {
                self.health.note_answer(result.is_ok());
                self.pacer.ease();
                return Ok(Attempt { http_status, result });
            }
            Err(Fault::Throttled { wait, message }) => {
                tracing::debug!(service = %self.service, "throttled: {message}");
                self.pacer.slow_down(sent_at, wait.map(|wait| wait.min(patience.throttling_for)));
                (self.health.note_throttling(), patience.throttling_for, message)
            }
            Err(Fault::Passing { message, .. }) => {
                (self.health.note_fault(sent_at), patience.faults_for.max(self.limits.deadline), message)
            }
        };
        if trouble >= borne {
            let message = format!("no answer for {} seconds; the last error was: {message}", trouble.as_secs());
            return Err(self.close(self.failure(exchange.stage(), FailureKind::Outage, &message.into(), 1)));
        }
        Ok(Attempt { http_status, result })
    }
}

/// Doubles with each fault, and is jittered so that calls that failed together do not return together.
fn backoff(first: Duration, faults: u32) -> Duration {
    let ceiling = first.saturating_mul(1 << faults.saturating_sub(1).min(16)).min(LONGEST_BACKOFF);
    ceiling.mul_f64(0.5 + fastrand::f64() / 2.0)
}
