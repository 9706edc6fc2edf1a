//! Spaces calls evenly, across processes too, and further apart while the service says that they come too fast.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until};

use super::lock;
use crate::domain::failure::Service;

/// Calls sent evenly arrive a little unevenly, and the service counts arrivals.
const JITTER_MARGIN: f64 = 1.02;
/// A turn that is taken this much late does not delay the next. Otherwise the timer's errors would add up.
const TOLERANCE: Duration = Duration::from_millis(5);
/// A booking covers at least this long, which limits the writes to the database at a high rate.
const SHORTEST_BOOKING: Duration = Duration::from_millis(20);
/// A booking covers at most this long, so that other processes get their turns.
const LONGEST_BOOKING: Duration = Duration::from_millis(250);
/// The next booking starts this long before it is needed, so that a busy or distant database costs no turns.
const BOOK_AHEAD: Duration = Duration::from_millis(100);
/// Bounds a booking at a rate that is set too high to matter.
const MOST_SLOTS: u32 = 1000;
const SHORTEST_DELAY: Duration = Duration::from_millis(25);
const LONGEST_DELAY: Duration = Duration::from_secs(20);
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
    /// Zero is unpaced.
    period: Duration,
    pub schedule: Option<Arc<dyn Schedule>>,
    /// Callers queue here in order, and only the first one sleeps.
    queue: tokio::sync::Mutex<Turns>,
    /// Each caller in the queue holds a clone, so the reference count is the queue's length.
    waiting: Arc<()>,
    throttle: Mutex<Throttle>,
}

struct Turns {
    last: Option<Instant>,
    /// The earliest that this process's own rate allows.
    next: Instant,
    /// Booked in the schedule, and not yet used.
    slots: VecDeque<Instant>,
    /// The slots that follow those.
    booking: Option<Booking>,
}

type Booking = JoinHandle<anyhow::Result<VecDeque<Instant>>>;

impl Turns {
    fn drop_missed_slots(&mut self) {
        while self.slots.pop_front_if(|slot| slot.elapsed() > TOLERANCE).is_some() {}
    }
}

#[derive(Default)]
struct Throttle {
    delay: Duration,
    raised_at: Option<Instant>,
    not_before: Option<Instant>,
}

impl Pacer {
    pub fn new(service: Service, calls_per_second: Option<f64>) -> Self {
        let period = calls_per_second.and_then(|rate| Duration::try_from_secs_f64(JITTER_MARGIN / rate).ok());
        Self {
            service,
            // No wait is longer than a day, which keeps the sums of instants in range.
            period: period.unwrap_or_default().min(Duration::from_hours(24)),
            schedule: None,
            queue: Turns { last: None, next: Instant::now(), slots: VecDeque::new(), booking: None }.into(),
            waiting: Arc::default(),
            throttle: Mutex::default(),
        }
    }

    /// Fails only if the schedule cannot be reached.
    pub async fn wait_turn(&self) -> anyhow::Result<()> {
        let _waiting = self.waiting.clone();
        let mut turns = self.queue.lock().await;
        let due = loop {
            if let Some(until) = self.held_until(turns.last) {
                sleep_until(until).await;
                continue;
            }
            let due = self.next_slot(&mut turns).await?.max(turns.next);
            wait_until(due).await;
            // The service may have asked for a pause meanwhile.
            if self.held_until(turns.last).is_none() {
                break due;
            }
        };
        let now = Instant::now();
        turns.last = Some(now);
        turns.next = due.max(now.checked_sub(TOLERANCE).unwrap_or(now)) + self.period;
        Ok(())
    }

    async fn next_slot(&self, turns: &mut Turns) -> anyhow::Result<Instant> {
        let Some(schedule) = self.schedule.as_ref().filter(|_| !self.period.is_zero()) else {
            return Ok(Instant::now().max(turns.next));
        };
        turns.drop_missed_slots();
        if turns.slots.is_empty()
            && let Some(booking) = turns.booking.take()
        {
            // An error here may be from long ago. One that lasts is met again below.
            turns.slots = booking.await.ok().and_then(Result::ok).unwrap_or_default();
            turns.drop_missed_slots();
        }
        let waiting = || Arc::strong_count(&self.waiting) - 1;
        if turns.slots.is_empty() {
            // A slot booked long ahead would hold up the others even if this process were stopped.
            wait_until(turns.next.checked_sub(LONGEST_BOOKING).unwrap_or(turns.next)).await;
            turns.slots = self.book(schedule.clone(), waiting()).await??;
        }
        let without_slot = waiting().saturating_sub(turns.slots.len());
        let ends_soon = turns.slots.back().is_some_and(|&last| last + self.period <= Instant::now() + BOOK_AHEAD);
        if ends_soon && without_slot > 0 && turns.booking.is_none() {
            turns.booking = Some(self.book(schedule.clone(), without_slot));
        }
        Ok(turns.slots.pop_front().unwrap_or(turns.next))
    }

    fn book(&self, schedule: Arc<dyn Schedule>, callers: usize) -> Booking {
        let (service, period) = (self.service, self.period);
        let calls_in = |span: Duration| (span.div_duration_f64(period) as u32).clamp(1, MOST_SLOTS);
        let calls = (callers as u32).clamp(calls_in(SHORTEST_BOOKING), calls_in(LONGEST_BOOKING));
        tokio::spawn(async move {
            let wait = schedule.book(service, calls, period).await?;
            let first = Instant::now() + wait;
            Ok((0..calls).map(|index| first + period * index).collect())
        })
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
        assert_eq!(gap_between_turns(&pacer).await, SHORTEST_DELAY);
        (0..100).for_each(|_| pacer.ease());
        assert_eq!(gap_between_turns(&pacer).await, Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn calls_throttled_together_raise_the_delay_once() {
        let pacer = unpaced();
        let sent_at = Instant::now();
        tokio::time::advance(Duration::from_millis(80)).await;
        (0..20).for_each(|_| pacer.slow_down(sent_at, None));
        assert_eq!(gap_between_turns(&pacer).await, SHORTEST_DELAY);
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

    async fn check_rates(booking_millis: u64, least_share: f64) {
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
            assert!(achieved >= least_share * rate as f64, "{processes} processes reached {achieved} of {rate}");
        }
    }
}
