//! How long something stays good.

use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

use crate::messages::Message;

/// Hosts that share a database disagree about the time by less than this.
const CLOCK_TOLERANCE: TimeDelta = TimeDelta::minutes(10);

/// A later time was written under a clock that was ahead. It says nothing about age, so its row counts as stale.
pub fn latest_credible_time() -> DateTime<Utc> {
    Utc::now() + CLOCK_TOLERANCE
}

/// `30d`, `12h`, `0s` or `never`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period(Option<Duration>);

impl Period {
    /// What is older than this has run out at `now`. For `never`, nothing is.
    pub(crate) fn before(self, now: DateTime<Utc>) -> DateTime<Utc> {
        let start = self.0.and_then(|period| now.checked_sub_signed(TimeDelta::from_std(period).ok()?));
        start.unwrap_or_default().max(DateTime::UNIX_EPOCH)
    }

    pub(crate) fn is_zero(self) -> bool {
        self.0 == Some(Duration::ZERO)
    }
}

impl FromStr for Period {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "never" {
            return Ok(Self(None));
        }
        let period = humantime::parse_duration(text).map_err(|_| msg!("value-period"))?;
        Ok(Self(Some(period)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn never_and_absurd_periods_expire_nothing() {
        let now = Utc::now();
        let before = |text: &str| text.parse::<Period>().unwrap().before(now);
        assert_eq!(before("30d"), now - TimeDelta::days(30));
        assert_eq!(before("never"), DateTime::UNIX_EPOCH);
        assert_eq!(before("999999999years"), DateTime::UNIX_EPOCH);
    }
}
