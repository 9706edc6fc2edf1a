//! What a run has to tell people: whether it is news, and in which words.

use anyhow::Context;
use serde_json::{Value, json};

use super::App;
use super::settings::NotifyOn;
use super::status::QuotaUse;
use crate::domain::event::{Event, EventCounts, describe_counts};
use crate::domain::failure::DatabaseError;
use crate::engine::Exit;
use crate::jobs::Summary;
use crate::messages::Message;
use crate::services::gateway::refresh_ceiling;
use crate::services::notify::Notifier;
use crate::store::Store;

const SHOPS_NAMED: usize = 5;
const FAILURES_NAMED: usize = 2;
/// An endpoint that refused a huge body would be sent the same one every night.
const EVENTS_IN_JSON: usize = 1000;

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
            (Ok(notifier), Ok(summary)) => self.notify(&notifier, summary, self.store().await.ok()).await,
            (Ok(notifier), Err(error)) => {
                let store = if error.is::<DatabaseError>() { None } else { self.store().await.ok() };
                self.notify(&notifier, &Summary::of_error(name, error), store).await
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

    pub(crate) async fn send_test_notification(&self) -> anyhow::Result<()> {
        let notifier = self.notifier()?.with_context(|| msg!("news-no-url"))?;
        let text = msg!("news-test");
        Ok(notifier
            .send(&self.settings.locale().show(&text), &json!({ "test": true, "message": text, "news": [] }))
            .await?)
    }

    /// `None` without a URL.
    fn notifier(&self) -> anyhow::Result<Option<Notifier>> {
        let Some(url) = self.keys.secret("ENRICH_NOTIFY_URL") else { return Ok(None) };
        let secret = self.keys.secret("ENRICH_NOTIFY_SECRET");
        Ok(Some(Notifier::new(self.http()?, &url, secret, self.settings.notify_format)?))
    }

    /// Without a database there are no events, and only the run's own trouble is told.
    async fn notify(&self, notifier: &Notifier, summary: &Summary, store: Option<Store>) -> anyhow::Result<()> {
        let (Some(store), Some(name)) = (store, &summary.run.input) else {
            return self.send(notifier, News { summary, events: Vec::new(), quotas: &[] }).await;
        };
        let lock = store.lock_for_notifying(name).await?;
        let (unsent, mut quotas) = (store.unsent_events(name).await?, Vec::new());
        for quota in self.quota_uses(&store).await? {
            let is_nearly_spent = quota.cap > 0 && quota.used >= refresh_ceiling(quota.cap).max(1);
            if is_nearly_spent && !store.was_quota_notified(quota.meter, &quota.month).await? {
                quotas.push(quota);
            }
        }
        self.send(notifier, News { summary, events: unsent.events.iter().collect(), quotas: &quotas }).await?;
        let meters: Vec<_> = quotas.iter().map(|quota| (quota.meter, quota.month.as_str())).collect();
        store.mark_sent(name, &unsent, &meters).await?;
        Ok(lock.release().await?)
    }

    async fn send(&self, notifier: &Notifier, mut news: News<'_>) -> anyhow::Result<()> {
        if news.is_worth_telling() || self.settings.notify_on == NotifyOn::Always {
            news.events.sort_by_key(|event| event.kind);
            notifier.send(&self.settings.locale().show(news.text()), &news.json()?).await?;
        }
        Ok(())
    }
}

struct News<'a> {
    summary: &'a Summary,
    /// Those of earlier runs whose message was not delivered are among them.
    events: Vec<&'a Event>,
    /// The quotas that have newly passed 80%.
    quotas: &'a [QuotaUse],
}

impl News<'_> {
    fn is_worth_telling(&self) -> bool {
        let Summary { exit, alerts, .. } = self.summary;
        *exit != Exit::Done || !alerts.is_empty() || !self.events.is_empty() || !self.quotas.is_empty()
    }

    fn quota_warnings(&self) -> impl Iterator<Item = Message> {
        self.quotas.iter().map(|quota| msg!("news-quota", usage = quota.describe(), month = quota.month))
    }

    /// What to do comes first, because a robot's size limit cuts the end.
    fn text(&self) -> Message {
        let Summary { run, exit, failures, alerts, .. } = self.summary;
        let name = run.input.as_ref().map_or_else(|| msg!("news-unnamed"), Message::from);
        let mut lines = vec![match &run.shard {
            Some(shard) => msg!("news-title-of-shard", name, shard),
            None => msg!("news-title", name),
        }];
        if let Some(message) = run.message.as_ref().filter(|_| *exit > Exit::RowsFailed) {
            let code = exit.code();
            lines.push(if *exit == Exit::NeedsPerson {
                msg!("news-needs-person", code)
            } else {
                msg!("news-stopped", code)
            });
            lines.push(message.clone());
        }
        lines.extend(alerts.iter().cloned().chain(self.quota_warnings()));
        if !failures.is_empty() {
            lines.push(msg!("news-failures", count = failures.iter().map(|group| group.count).sum::<u64>()));
            lines
                .extend(failures.iter().take(FAILURES_NAMED).map(|group| msg!("news-item", item = Message::of(group))));
        }
        if !self.events.is_empty() {
            let mut counts = EventCounts::new();
            for event in &self.events {
                *counts.entry(event.kind).or_default() += 1;
            }
            lines.push(msg!("run-events", counts = describe_counts(&counts)));
            lines.extend((run.counts.ambiguous > 0).then(|| msg!("run-hint-review")));
            lines.extend(self.events.iter().take(SHOPS_NAMED).map(|event| msg!("news-item", item = event.message())));
            let count = self.events.len().saturating_sub(SHOPS_NAMED);
            lines.extend((count > 0).then(|| msg!("news-more", count)));
        }
        // A run that ended in an error has no counts.
        lines.extend((run.id > 0).then(|| self.summary.headline()));
        Message::lines(lines)
    }

    fn json(&self) -> serde_json::Result<Value> {
        let mut summary = self.summary.clone();
        self.quota_warnings().for_each(|warning| summary.warnings.push(warning));
        let mut json = serde_json::to_value(summary)?;
        json["news"] = serde_json::to_value(&self.events[..self.events.len().min(EVENTS_IN_JSON)])?;
        json["more_news"] = self.events.len().saturating_sub(EVENTS_IN_JSON).into();
        Ok(json)
    }
}
