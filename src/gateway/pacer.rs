//! Spaces calls evenly, and further apart while the service says that they come too fast.

use std::sync::Mutex;
use std::time::Duration;

use governor::DefaultDirectRateLimiter;
use tokio::time::Instant;

use super::lock;

/// Calls sent evenly arrive a little unevenly, and the service counts arrivals.
const JITTER_MARGIN: f64 = 1.02;
const SHORTEST_DELAY: Duration = Duration::from_millis(25);
const LONGEST_DELAY: Duration = Duration::from_secs(20);
/// One throttled call undoes ten answered ones, which holds the rate just under a limit that we were not told.
const GROWTH: f64 = 1.5;
const DECAY: f64 = 0.96;

pub(super) struct Pacer {
    limiter: Option<DefaultDirectRateLimiter>,
    period: Duration,
    /// Callers queue here in order, so that only one at a time waits on the limiter. Holds the last turn's time.
    queue: tokio::sync::Mutex<Option<Instant>>,
    throttle: Mutex<Throttle>,
}

#[derive(Default)]
struct Throttle {
    delay: Duration,
    raised_at: Option<Instant>,
    not_before: Option<Instant>,
}

impl Pacer {
    pub fn new(calls_per_second: Option<f64>) -> Self {
        let period = calls_per_second.and_then(|rate| Duration::try_from_secs_f64(JITTER_MARGIN / rate).ok());
        // A quota made from a period allows no burst.
        let limiter = period.and_then(governor::Quota::with_period).map(governor::RateLimiter::direct);
        Self { limiter, period: period.unwrap_or_default(), queue: None.into(), throttle: Mutex::default() }
    }

    pub async fn wait_turn(&self) {
        let mut last_turn = self.queue.lock().await;
        while let Some(until) = self.held_until(*last_turn) {
            tokio::time::sleep_until(until).await;
        }
        if let Some(limiter) = &self.limiter {
            limiter.until_ready().await;
        }
        *last_turn = Some(Instant::now());
    }

    fn held_until(&self, last_turn: Option<Instant>) -> Option<Instant> {
        let throttle = lock(&self.throttle);
        last_turn.map(|last| last + throttle.delay).max(throttle.not_before).filter(|&until| until > Instant::now())
    }

    pub fn slow_down(&self, sent_at: Instant, wait: Option<Duration>) {
        let mut throttle = lock(&self.throttle);
        let now = Instant::now();
        // A call sent before the last rise says nothing about the new pace.
        if throttle.raised_at.is_none_or(|raised| sent_at >= raised) {
            throttle.delay = throttle.delay.max(self.period).mul_f64(GROWTH).clamp(SHORTEST_DELAY, LONGEST_DELAY);
            throttle.raised_at = Some(now);
        }
        throttle.not_before = throttle.not_before.max(wait.map(|wait| now + wait));
    }

    pub fn ease(&self) {
        let mut throttle = lock(&self.throttle);
        let eased = throttle.delay.mul_f64(DECAY);
        throttle.delay = if eased < Duration::from_millis(1) { Duration::ZERO } else { eased };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn gap_between_turns(pacer: &Pacer) -> Duration {
        pacer.wait_turn().await;
        let start = Instant::now();
        pacer.wait_turn().await;
        start.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn throttling_delays_everyone_and_wears_off() {
        let pacer = Pacer::new(None);
        assert_eq!(gap_between_turns(&pacer).await, Duration::ZERO);
        pacer.slow_down(Instant::now(), None);
        assert_eq!(gap_between_turns(&pacer).await, SHORTEST_DELAY);
        (0..100).for_each(|_| pacer.ease());
        assert_eq!(gap_between_turns(&pacer).await, Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn calls_throttled_together_raise_the_delay_once() {
        let pacer = Pacer::new(None);
        let sent_at = Instant::now();
        tokio::time::advance(Duration::from_millis(80)).await;
        (0..20).for_each(|_| pacer.slow_down(sent_at, None));
        assert_eq!(gap_between_turns(&pacer).await, SHORTEST_DELAY);
    }

    #[tokio::test(start_paused = true)]
    async fn a_requested_wait_is_obeyed() {
        let pacer = Pacer::new(None);
        let start = Instant::now();
        pacer.slow_down(start, Some(Duration::from_secs(46)));
        pacer.wait_turn().await;
        assert_eq!(start.elapsed(), Duration::from_secs(46));
    }

    #[test]
    fn there_is_no_burst() {
        let limiter = Pacer::new(Some(0.001)).limiter.unwrap();
        assert!(limiter.check().is_ok());
        assert!(limiter.check().is_err());
    }
}
