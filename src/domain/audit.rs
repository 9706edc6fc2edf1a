//! What a person's check of a random sample says of a list's automatic matches.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::messages::Message;

/// The normal quantile for 95%.
const Z: f64 = 1.959_964;

/// The three shares are `None` until a row has been checked.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Share {
    pub sampled: u64,
    pub checked: u64,
    pub right: u64,
    precision: Option<f64>,
    low: Option<f64>,
    high: Option<f64>,
}

impl Share {
    /// With Wilson's interval, which holds for small samples and for shares near 1.
    pub fn new(sampled: u64, checked: u64, right: u64) -> Self {
        let (n, share) = (checked as f64, right as f64 / checked as f64);
        let centre = share + Z * Z / (2.0 * n);
        let reach = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
        let end = |side: f64| ((centre + side * reach) / (1.0 + Z * Z / n)).clamp(0.0, 1.0);
        let [precision, low, high] = [share, end(-1.0), end(1.0)].map(|value| (checked > 0).then_some(value));
        Self { sampled, checked, right, precision, low, high }
    }

    /// The share and the ends of its interval in percent. The ends are rounded outwards.
    fn percents(&self) -> Option<[String; 3]> {
        let tenths = |share: f64| (share * 1e9).round() / 1e6;
        let tenths = [tenths(self.precision?).round(), tenths(self.low?).floor(), tenths(self.high?).ceil()];
        Some(tenths.map(|tenths| format!("{}%", tenths / 10.0)))
    }
}

/// A list's latest sample.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Audit {
    #[serde(flatten)]
    pub whole: Share,
    /// `None` if none was ever drawn.
    pub drawn_at: Option<DateTime<Utc>>,
    /// How many automatic matches it was drawn from.
    pub matches: u64,
    /// By `decided_by`.
    pub by: BTreeMap<String, Share>,
}

impl Audit {
    pub fn message(&self) -> Message {
        let (Share { sampled, checked, right, .. }, matches) = (self.whole, self.matches);
        let Some(drawn_at) = self.drawn_at else { return msg!("audit-none") };
        let date = drawn_at.format("%Y-%m-%d").to_string();
        let Some([share, low, high]) = self.whole.percents() else { return msg!("audit-unchecked", sampled, date) };
        let mut sentences = vec![msg!("audit-result", checked, right, share, low, high, matches, date)];
        for (by, part) in self.by.iter().filter(|_| self.by.len() > 1) {
            sentences.extend(part.percents().map(|[_, low, high]| {
                let (by, checked, right) = (Message::term("decided-by", by), part.checked, part.right);
                msg!("audit-part", by, checked, right, low, high)
            }));
        }
        sentences.extend((sampled > checked).then(|| msg!("audit-left", count = sampled - checked)));
        Message::sentences(sentences)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        let percents = |checked, right| Share::new(checked, checked, right).percents();
        assert_eq!(percents(100, 95).unwrap(), ["95%", "88.8%", "97.9%"]);
        assert_eq!(percents(20, 20).unwrap(), ["100%", "83.8%", "100%"]);
        assert_eq!(percents(10, 0).unwrap(), ["0%", "0%", "27.8%"]);
        assert_eq!(percents(0, 0), None);
    }
}
