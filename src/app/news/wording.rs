//! One notification, as text for a robot and as JSON.

use serde_json::{Value, json};

use crate::domain::event::{Event, EventCounts, describe_counts};
use crate::jobs::Summary;
use crate::messages::Message;
use crate::store::Alert;

const SHOPS_NAMED: usize = 15;
/// An endpoint that refused a huge body would be sent the same one every night.
const EVENTS_IN_JSON: usize = 1000;

pub struct Notification<'a> {
    /// Empty where it is not known.
    pub name: &'a str,
    /// `None` from the watchdog.
    pub summary: Option<&'a Summary>,
    pub alerts: Vec<&'a Alert>,
    pub events: &'a [Event],
}

impl Notification<'_> {
    /// The text in full; then without the shops' names; then with no outside word at all. Each is for a robot that has
    /// refused the one before.
    pub fn texts(&self) -> [Message; 3] {
        let bare = Message::lines([msg!("news-title-alone"), msg!("news-refused")].into_iter().chain(self.counts()));
        [self.text(true), self.text(false), bare]
    }

    fn counts(&self) -> Option<Message> {
        let mut counts = EventCounts::new();
        for event in self.events {
            *counts.entry(event.kind).or_default() += 1;
        }
        (!counts.is_empty()).then(|| msg!("run-events", counts = describe_counts(&counts)))
    }

    /// What to do comes first, because a robot's size limit cuts the end.
    fn text(&self, names_shops: bool) -> Message {
        let (name, run) = (self.name, self.summary.map(|summary| &summary.run));
        let mut lines = vec![match run.and_then(|run| run.shard.as_ref()) {
            _ if name.is_empty() => msg!("news-title-alone"),
            Some(shard) => msg!("news-title-of-shard", name, shard),
            None => msg!("news-title", name),
        }];
        for alert in &self.alerts {
            let text = if names_shops { alert.text() } else { alert.message.clone() };
            let is_late = run.is_some_and(|run| alert.raised_at.timestamp() < run.started_at.timestamp());
            let time = alert.raised_at.format("%Y-%m-%d %H:%M").to_string();
            lines.push(if is_late { msg!("news-earlier", time, text) } else { text });
        }
        if let Some(counts) = self.counts() {
            lines.push(counts);
            lines.extend(run.filter(|run| run.counts.ambiguous > 0).map(|_| msg!("run-hint-review")));
            if names_shops {
                lines.extend(
                    self.events.iter().take(SHOPS_NAMED).map(|event| msg!("news-item", item = event.message())),
                );
                let count = self.events.len().saturating_sub(SHOPS_NAMED);
                lines.extend((count > 0).then(|| msg!("news-more", count)));
            }
        }
        if !names_shops {
            lines.push(msg!("news-names-left-out"));
        } else if let Some(summary) = self.summary.filter(|summary| summary.run.id > 0) {
            // A run that ended in an error has no counts.
            lines.push(summary.headline());
            lines.extend(summary.outlook());
        }
        Message::lines(lines)
    }

    pub fn json(&self) -> serde_json::Result<Value> {
        let mut json = json!({ "input": Some(self.name).filter(|name| !name.is_empty()) });
        if let Some(mut summary) = self.summary.cloned() {
            for alert in self.alerts.iter().filter(|alert| alert.cause.is_none()) {
                if !summary.warnings().contains(&alert.message.to_string()) {
                    summary.warnings.push(alert.message.clone());
                }
            }
            json = serde_json::to_value(summary)?;
        }
        json["news"] = serde_json::to_value(&self.events[..self.events.len().min(EVENTS_IN_JSON)])?;
        json["more_news"] = self.events.len().saturating_sub(EVENTS_IN_JSON).into();
        json["alerts"] = self.alerts.iter().map(|alert| alert.text().to_string()).collect();
        Ok(json)
    }
}
