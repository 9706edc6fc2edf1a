//! What the group chat hears. Each thing is told once: an event when it happens, a condition when it begins and ends.

mod outbox;
mod wording;

use std::collections::HashSet;

use anyhow::Context;
use serde_json::json;

use self::outbox::Outbox;
use self::wording::Notification;
use super::settings::{Flag, NotifyOn};
use super::{App, Settings, redact, redacted};
use crate::domain::failure::DatabaseError;
use crate::engine::{Condition, Exit};
use crate::jobs::Summary;
use crate::messages::Message;
use crate::services::notify::Notifier;
use crate::store::{Alert, Store, Told, UnsentEvents};

const FAILURES_NAMED: usize = 2;
/// More bytes of alerts than this go into a further message, so that no robot's size limit cuts one off.
const ALERT_BYTES: usize = 1000;
/// The sender of the watchdog's alerts, and their list where it watches them all.
const WATCHDOG: &str = "watchdog";

/// What a run or the watchdog has found.
struct Findings<'a> {
    /// The list or census. Empty where it is not known.
    name: String,
    /// The names under which it may have raised alerts when it could not start.
    other_names: Vec<String>,
    sender: String,
    summary: Option<&'a Summary>,
    conditions: Vec<Condition>,
}

impl App {
    /// Runs the job of the list or census `name`, and then sends its news, also when it ends in an error.
    pub(super) async fn with_news(
        &self,
        name: Option<String>,
        job: impl Future<Output = anyhow::Result<Summary>>,
    ) -> anyhow::Result<Summary> {
        // Made first, so that its URL is blanked in whatever the job logs.
        let Some(notifier) = self.notifier().transpose() else { return job.await };
        let mut outcome = job.await;
        let sent = match (notifier, &outcome) {
            (Err(error), _) => Err(error),
            (Ok(notifier), Ok(summary)) => self.tell_of_run(&notifier, name, summary, self.store().await.ok()).await,
            (Ok(notifier), Err(error)) => {
                let store = if error.is::<DatabaseError>() { None } else { self.store().await.ok() };
                self.tell_of_run(&notifier, name.clone(), &Summary::of_error(name, error), store).await
            }
        };
        if let Err(error) = sent {
            let warning = msg!("news-not-sent", error = Message::of(error));
            if let Ok(summary) = &mut outcome {
                summary.warnings.push(warning);
            } else {
                tracing::warn!("{warning}");
            }
        }
        outcome
    }

    /// Tells why the job that `flags` describe cannot start, if the robot's address can be found.
    pub(crate) async fn tell_of_bad_settings(flags: &[Flag], problem: &str) -> anyhow::Result<()> {
        let (settings, keys) = Settings::salvage(flags);
        let app = Self::new(settings, keys)?;
        let Some(notifier) = app.notifier()? else { return Ok(()) };
        // The list's name may be the very setting that is wrong, so the folder tells the user's jobs apart.
        let folder = std::path::absolute(app.settings.file.as_deref().unwrap_or("enrich.toml".as_ref()))?;
        let problem = msg!("news-in-folder", problem, folder = folder.parent().unwrap_or(&folder));
        let summary = Summary::of_error(app.named_list(), &anyhow::anyhow!(problem));
        app.tell_of_run(&notifier, None, &summary, None).await
    }

    /// `alarm` is `None` while runs come in time.
    pub(super) async fn tell_of_watch(&self, name: Option<String>, alarm: Option<Message>) -> anyhow::Result<()> {
        let notifier = self.notifier()?.with_context(|| msg!("news-no-url"))?;
        let overdue =
            |message| Condition { cause: "overdue".into(), message, exit: Exit::RowsFailed, halts_all: false };
        let findings = Findings {
            name: name.unwrap_or_else(|| WATCHDOG.into()),
            other_names: Vec::new(),
            sender: WATCHDOG.into(),
            summary: None,
            conditions: alarm.map(overdue).into_iter().collect(),
        };
        if let Err(error) = self.tell(&notifier, findings, self.store().await.ok()).await {
            tracing::warn!("{}", msg!("news-not-sent", error = Message::of(error)));
        }
        Ok(())
    }

    pub(crate) async fn send_test_notification(&self) -> anyhow::Result<()> {
        let notifier = self.notifier()?.with_context(|| msg!("news-no-url"))?;
        let text = msg!("news-test");
        let json = json!({ "test": true, "message": text, "news": [] });
        Ok(notifier.send(&[self.settings.locale().show(&text)], &json).await?)
    }

    /// `None` without a URL.
    fn notifier(&self) -> anyhow::Result<Option<Notifier>> {
        let Some(url) = self.keys.secret("ENRICH_NOTIFY_URL") else { return Ok(None) };
        let secret = self.keys.secret("ENRICH_NOTIFY_SECRET");
        Ok(Some(Notifier::new(self.http()?, &url, secret, self.settings.notify_format)?))
    }

    async fn tell_of_run(
        &self,
        notifier: &Notifier,
        given_name: Option<String>,
        summary: &Summary,
        store: Option<Store>,
    ) -> anyhow::Result<()> {
        let clean = |name: &String| redact(name).into_owned();
        let findings = Findings {
            name: summary.run.input.as_ref().map(clean).unwrap_or_default(),
            other_names: given_name.iter().map(clean).chain([String::new()]).collect(),
            sender: self.settings.shard.map(|shard| shard.to_string()).unwrap_or_default(),
            summary: Some(summary),
            conditions: summary.conditions.clone(),
        };
        self.tell(notifier, findings, store).await
    }

    /// Everything is in the outbox before anything is sent. Without a database there are no events.
    async fn tell(&self, notifier: &Notifier, findings: Findings<'_>, store: Option<Store>) -> anyhow::Result<()> {
        let mut outbox = Outbox::open(self, &findings.name, &findings.other_names, store).await;
        findings.update_conditions(&mut outbox.alerts);
        outbox.alerts.extend(findings.summary.and_then(new_failures));
        let (mut unsent, mut told) = (UnsentEvents::default(), Vec::new());
        if let Some(store) = outbox.store().filter(|_| findings.summary.is_some()).cloned() {
            unsent = store.unsent_events(&findings.name).await?;
            for quota in self.quota_uses(&store).await? {
                let warned = Told::quota(quota.meter, &quota.month);
                if quota.is_nearly_spent() && !store.was_told(&warned).await? {
                    // A quota that has stopped this run is told as that.
                    let has_stopped = findings.conditions.iter().any(|it| Condition::reason_of(&it.cause) == "quota");
                    let warning = msg!("news-quota", usage = quota.describe(), month = quota.month);
                    outbox.alerts.extend((!has_stopped || quota.used < quota.cap).then(|| Alert::new(warning)));
                    told.push(warned);
                }
            }
        }
        outbox.save(&told).await?;
        let delivered = self.deliver(notifier, &findings, &mut outbox, unsent).await;
        outbox.close().await?;
        delivered
    }

    async fn deliver(
        &self,
        notifier: &Notifier,
        &Findings { ref name, summary, .. }: &Findings<'_>,
        outbox: &mut Outbox,
        mut unsent: UnsentEvents,
    ) -> anyhow::Result<()> {
        let locale = self.settings.locale();
        unsent.events.sort_by_key(|event| event.kind);
        loop {
            let mut alerts: Vec<_> = outbox.alerts.iter().filter(|alert| !alert.is_sent).collect();
            let mut bytes = 0;
            let fitting = alerts.iter().take_while(|alert| {
                bytes += locale.show(alert.text()).len();
                bytes <= ALERT_BYTES
            });
            let count = fitting.count().max(1);
            let is_last = count >= alerts.len();
            alerts.truncate(count);
            let events = if is_last { &unsent.events[..] } else { &[] };
            let is_wanted_anyway = summary.is_some() && self.settings.notify_on == NotifyOn::Always;
            if alerts.is_empty() && events.is_empty() && !is_wanted_anyway {
                return Ok(());
            }
            let notification = Notification { name, summary, alerts, events };
            notifier.send(&notification.texts().map(|text| locale.show(text)), &notification.json()?).await?;
            outbox.alerts.iter_mut().filter(|alert| !alert.is_sent).take(count).for_each(|alert| alert.is_sent = true);
            outbox.save(unsent.told(name).filter(|_| is_last).as_slice()).await?;
            if is_last {
                return Ok(());
            }
        }
    }
}

impl Findings<'_> {
    /// Raises an alert for each condition that has begun, and for each that has ended.
    fn update_conditions(&self, alerts: &mut Vec<Alert>) {
        // A run that a bad file kept from starting does not show whether the quota is still spent.
        let shows_ends = self.conditions.iter().all(|condition| !condition.halts_all);
        let is_own = |alert: &Alert| alert.sender == self.sender || alert.sender.is_empty() && self.summary.is_some();
        let (mut ended, mut reasons) = (Vec::new(), HashSet::new());
        for alert in alerts.iter_mut().filter(|alert| shows_ends && is_own(alert)) {
            let Some(cause) = alert.cause.take_if(|cause| self.conditions.iter().all(|now| now.cause != *cause)) else {
                continue;
            };
            // A new month's spent quota takes the place of the last one's.
            let kind = Condition::kind_of(&cause);
            let is_over = self.conditions.iter().all(|now| Condition::kind_of(&now.cause) != kind);
            if is_over && reasons.insert(Condition::reason_of(&cause).to_owned()) {
                let time = alert.raised_at.format("%Y-%m-%d %H:%M").to_string();
                let reason = Message::term("label-end", Condition::reason_of(&cause));
                let is_run = self.summary.is_some();
                ended.push(Alert::new(if is_run { msg!("news-ended", reason, time) } else { msg!("news-runs-again") }));
            }
        }
        alerts.extend(ended);
        for Condition { cause, message, exit, .. } in &self.conditions {
            if !alerts.iter().any(|alert| is_own(alert) && alert.cause.as_ref() == Some(cause)) {
                let code = exit.code();
                let heading = match exit {
                    Exit::Done | Exit::RowsFailed => None,
                    Exit::NeedsPerson => Some(msg!("news-needs-person", code)),
                    _ => Some(msg!("news-stopped", code)),
                };
                let message = redacted(Message::lines(heading.into_iter().chain([message.clone()])));
                alerts.push(Alert { sender: self.sender.clone(), cause: Some(cause.clone()), ..Alert::new(message) });
            }
        }
    }
}

/// A row that fails again each night is news only on the first.
fn new_failures(summary: &Summary) -> Option<Alert> {
    let groups = summary.failures.iter().take(FAILURES_NAMED);
    let details = groups.map(|group| redacted(msg!("news-item", item = Message::of(group)))).collect();
    let count = summary.new_failures;
    (count > 0).then(|| Alert { details, ..Alert::new(msg!("news-failures", count)) })
}
