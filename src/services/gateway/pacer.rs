//! Spaces calls evenly, across processes too, and further apart while the service says that they come too fast.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use governor::state::{InMemoryState, NotKeyed};
use governor::{Quota, RateLimiter, clock::Clock, middleware::NoOpMiddleware};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until};

use super::lock;
use crate::domain::failure::Service;

/// Calls sent evenly arrive a little unevenly, and the service counts arrivals.
const JITTER_MARGIN: f64 = 1.02;
/// A turn that is taken this much late does not delay the next. Otherwise the timer's errors would add up.
const TOLERANCE: Duration = Duration::from_millis(5);
/// A call costs many of governor's cells, so that its burst can be one call plus [`TOLERANCE`] rather than two calls.
const CELLS_PER_CALL: NonZeroU32 = NonZeroU32::new(100).unwrap();
/// A booking covers at least this long, which limits the writes to the database at a high rate.
const MIN_BOOKING: Duration = Duration::from_millis(20);
/// A booking covers at most this long, so that other processes get their turns.
const MAX_BOOKING: Duration = Duration::from_millis(250);
/// The next booking starts this long before it is needed, so that a busy or distant database costs no turns.
const BOOK_AHEAD: Duration = Duration::from_millis(100);
/// Bounds a booking at a rate that is set too high to matter.
const MAX_SLOTS: u32 = 1000;
const MIN_DELAY: Duration = Duration::from_millis(25);
const MAX_DELAY: Duration = Duration::from_secs(20);
/// One throttled call undoes ten answered ones, which holds the rate just under a limit that we were not told.
const GROWTH: f64 = 1.5;
const DECAY: f64 = 0.96;

/// The times at which calls may be sent, shared by every process.
#[async_trait]
pub trait Schedule: Send + Sync {
    /// Books `calls` slots, each `period` after the one before, and returns how long it is until the first.
    async fn book(&self, service: Service, calls: u32, period: Duration) -> anyhow::Result<Duration>;
}

pub(super) struct Pacer {
    service: Service,
    period: Duration,
    /// `None` is unpaced.
    limiter: Option<RateLimiter<NotKeyed, InMemoryState, TokioClock, NoOpMiddleware<std::time::Instant>>>,
    burst: NonZeroU32,
    pub schedule: Option<Arc<dyn Schedule>>,
    /// Callers queue here in order, and only the first one sleeps. Each holds a clone, which counts them.
    queue: Arc<tokio::sync::Mutex<Slots>>,
    throttle: Mutex<Throttle>,
}

/// This process's unused times in the schedule, and the booking of those that follow.
#[derive(Default)]
struct Slots {
    booked: Vec<Instant>,
    next: Option<JoinHandle<anyhow::Result<Vec<Instant>>>>,
}

struct Throttle {
    delay: Duration,
    raised_at: Instant,
    not_before: Instant,
}

/// Unlike governor's own clock, it can be paused in tests.
struct TokioClock;

impl Clock for TokioClock {
    type Instant = std::time::Instant;

    fn now(&self) -> Self::Instant {
        Instant::now().into_std()
    }
}

impl Pacer {
    pub fn new(service: Service, calls_per_second: Option<f64>) -> Self {
        let period = calls_per_second.and_then(|rate| Duration::try_from_secs_f64(JITTER_MARGIN / rate).ok());
        // No wait is longer than a day, which keeps the sums of instants in range.
        let period = period.unwrap_or_default().min(Duration::from_hours(24));
        let cell = period / CELLS_PER_CALL.get();
        let burst = CELLS_PER_CALL.saturating_add(TOLERANCE.div_duration_f64(cell).ceil() as u32);
        let quota = Quota::with_period(cell).map(|quota| quota.allow_burst(burst));
        let limiter = quota.map(|quota| RateLimiter::direct_with_clock(quota, TokioClock));
        let throttle = Throttle { delay: Duration::ZERO, raised_at: Instant::now(), not_before: Instant::now() }.into();
        Self { service, period, limiter, burst, schedule: None, queue: Arc::default(), throttle }
    }

    /// Fails only if the schedule cannot be reached.
    pub async fn wait_turn(&self) -> anyhow::Result<()> {
        let mut slots = self.queue.clone().lock_owned().await;
        loop {
            let not_before = lock(&self.throttle).not_before;
            wait_until(not_before).await;
            if let Some(limiter) = &self.limiter {
                wait_until(self.next_slot(&mut slots).await?).await;
                // After a pause a call takes the whole burst, so that the next one waits a whole period.
                let was_idle = limiter.check_n(self.burst) == Ok(Ok(()));
                while !was_idle && let Ok(Err(refusal)) = limiter.check_n(CELLS_PER_CALL) {
                    sleep_until(refusal.earliest_possible().into()).await;
                }
            }
            // The service may have asked for a pause meanwhile.
            let mut throttle = lock(&self.throttle);
            if throttle.not_before <= Instant::now() {
                // At a slow rate, book late: a slot booked long ahead holds up the others even if this process stops.
                throttle.not_before = Instant::now() + throttle.delay.max(self.period.saturating_sub(MAX_BOOKING));
                return Ok(());
            }
        }
    }

    async fn next_slot(&self, Slots { booked, next }: &mut Slots) -> anyhow::Result<Instant> {
        let Some(schedule) = &self.schedule else { return Ok(Instant::now()) };
        let is_usable = |slot: &Instant| slot.elapsed() <= TOLERANCE;
        booked.retain(is_usable);
        if let Some(booking) = next.take_if(|_| booked.is_empty()) {
            // An error here may be from long ago. One that lasts is met again below.
            booked.extend(booking.await.into_iter().flatten().flatten().filter(is_usable));
        }
        let waiting = || Arc::strong_count(&self.queue) - 1;
        if booked.is_empty() {
            *booked = self.book(schedule.clone(), waiting()).await??;
        }
        let without_slot = waiting().saturating_sub(booked.len());
        let ends_soon = booked.last().is_some_and(|&last| last + self.period <= Instant::now() + BOOK_AHEAD);
        if ends_soon && without_slot > 0 && next.is_none() {
            *next = Some(self.book(schedule.clone(), without_slot));
        }
        Ok(booked.remove(0))
    }

    /// Books at least one slot.
    fn book(&self, schedule: Arc<dyn Schedule>, callers: usize) -> JoinHandle<anyhow::Result<Vec<Instant>>> {
        let Self { service, period, .. } = *self;
        let calls_in = |span: Duration| (span.div_duration_f64(period) as u32).clamp(1, MAX_SLOTS);
        let calls = (callers as u32).clamp(calls_in(MIN_BOOKING), calls_in(MAX_BOOKING));
        tokio::spawn(async move {
            let wait = schedule.book(service, calls, period).await?;
            let first = Instant::now() + wait;
            Ok((0..calls).map(|index| first + period * index).collect())
        })
    }

    pub fn slow_down(&self, sent_at: Instant, wait: Option<Duration>) {
        let mut throttle = lock(&self.throttle);
        // A call sent before the last rise says nothing about the new pace.
        if sent_at >= throttle.raised_at {
            throttle.delay = throttle.delay.max(self.period).mul_f64(GROWTH).clamp(MIN_DELAY, MAX_DELAY);
            throttle.raised_at = Instant::now();
        }
        let resume_at = (sent_at + throttle.delay).max(Instant::now() + wait.unwrap_or_default());
        throttle.not_before = throttle.not_before.max(resume_at);
    }

    pub fn ease(&self) {
        let mut throttle = lock(&self.throttle);
        let eased = throttle.delay.mul_f64(DECAY);
        throttle.delay = if eased < Duration::from_millis(1) { Duration::ZERO } else { eased };
    }
}

/// Even a sleep that is already over can take until the timer's next millisecond.
async fn wait_until(time: Instant) {
    if time > Instant::now() {
        sleep_until(time).await;
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    fn unpaced() -> Pacer {
        Pacer::new(Service::Web, None)
    }

    async fn gap_between_turns(pacer: &Pacer) -> Duration {
        pacer.wait_turn().await.unwrap();
        let start = Instant::now();
        pacer.wait_turn().await.unwrap();
        start.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn throttling_delays_everyone_and_wears_off() {
        let pacer = unpaced();
        assert_eq!(gap_between_turns(&pacer).await, Duration::ZERO);
        pacer.slow_down(Instant::now(), None);
        assert_eq!(gap_between_turns(&pacer).await, MIN_DELAY);
        (0..100).for_each(|_| pacer.ease());
        assert_eq!(gap_between_turns(&pacer).await, Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn calls_throttled_together_raise_the_delay_once() {
        let pacer = unpaced();
        let sent_at = Instant::now();
        tokio::time::advance(Duration::from_millis(80)).await;
        (0..20).for_each(|_| pacer.slow_down(sent_at, None));
        assert_eq!(gap_between_turns(&pacer).await, MIN_DELAY);
    }

    #[tokio::test(start_paused = true)]
    async fn a_requested_wait_is_obeyed_even_by_a_call_that_was_already_waiting() {
        let (pacer, start) = (Pacer::new(Service::Web, Some(1.0)), Instant::now());
        pacer.wait_turn().await.unwrap();
        let mut second = std::pin::pin!(pacer.wait_turn());
        assert!(futures_util::poll!(&mut second).is_pending());
        pacer.slow_down(start, Some(Duration::from_secs(46)));
        second.await.unwrap();
        assert_eq!(start.elapsed(), Duration::from_secs(46));
    }

    #[tokio::test(start_paused = true)]
    async fn there_is_no_burst_even_after_a_pause() {
        let pacer = Pacer::new(Service::Web, Some(2.0));
        tokio::time::advance(Duration::from_mins(1)).await;
        assert_eq!(gap_between_turns(&pacer).await, Duration::from_millis(510));
    }

    /// A schedule that holds the last slot's time, and takes so many milliseconds to reach.
    struct Slow(Mutex<Option<Instant>>, u64);

    #[async_trait]
    impl Schedule for Slow {
        async fn book(&self, _: Service, calls: u32, period: Duration) -> anyhow::Result<Duration> {
            tokio::time::sleep(Duration::from_millis(self.1)).await;
            let (mut last, now) = (lock(&self.0), Instant::now());
            let first = last.map_or(now, |last| now.max(last + period));
            *last = Some(first + period * (calls - 1));
            Ok(first - now)
        }
    }

    #[tokio::test(start_paused = true)]
    async fn any_number_of_processes_use_nearly_all_of_one_rate_and_no_more() {
        check_rates(3, 0.97).await;
    }

    #[tokio::test(start_paused = true)]
    async fn a_database_that_is_slower_than_the_calls_does_not_lower_the_rate() {
        check_rates(40, 0.95).await;
    }

    async fn check_rates(booking_millis: u64, min_share: f64) {
        for (processes, callers, rate) in [(1, 6, 3), (1, 64, 100), (2, 6, 3), (2, 60, 30), (3, 64, 100), (20, 1, 3)] {
            let schedule: Arc<dyn Schedule> = Arc::new(Slow(Mutex::default(), booking_millis));
            let pacer = |_| Pacer { schedule: Some(schedule.clone()), ..Pacer::new(Service::Web, Some(rate as f64)) };
            let (pacers, times) = ((0..processes).map(pacer).collect::<Vec<_>>(), Mutex::new(Vec::new()));
            let caller = async |pacer: &Pacer| {
                for _ in 0..5 {
                    pacer.wait_turn().await.unwrap();
                    lock(&times).push(Instant::now());
                }
            };
            join_all(pacers.iter().flat_map(|pacer| vec![pacer; callers]).map(caller)).await;
            let times = times.into_inner().unwrap();
            assert!(times.windows(rate + 1).all(|calls| calls[rate] - calls[0] >= Duration::from_secs(1)));
            let achieved = (times.len() - 1) as f64 / times[0].elapsed().as_secs_f64();
            assert!(achieved >= min_share * rate as f64, "{processes} processes reached {achieved} of {rate}");
        }
    }
}
