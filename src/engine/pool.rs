//! The bounded pool of tasks, whose results go to one writer.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::Interrupts;
use super::ending::{Ending, Stop};
use super::progress::{Progress, Screen};
use crate::domain::failure::{DatabaseError, Failure, FailureKind, Service, Stage};
use crate::domain::verdict::Status;
use crate::messages::{Locale, Message};
use crate::services::gateway::redact;

/// A batch is committed at this size or age, which bounds the paid work that a kill loses.
const BATCH_SIZE: u64 = 32;
const BATCH_AGE: Duration = Duration::from_millis(200);
/// What is in flight gets this long to finish when the run must end, which leaves time to commit within five seconds.
pub const GRACE: Duration = Duration::from_secs(2);

/// Collects what tasks want written, and commits it.
pub trait Writer {
    type Changes: Send + 'static;

    fn add(&mut self, changes: Self::Changes);

    async fn commit(&mut self) -> Result<(), DatabaseError>;
}

/// One part of a run.
pub struct Phase<C> {
    pub name: Message,
    /// It halts when one of these gives out.
    pub needs: Vec<Service>,
    /// How many items it may deal with.
    pub allowance: u64,
    pub tasks: Tasks<C>,
}

/// Tasks that are read as they are wanted.
pub struct Tasks<C> {
    /// The items that they cover.
    pub total: u64,
    pub stream: BoxStream<'static, Result<Task<C>, DatabaseError>>,
}

impl<C: 'static> From<Vec<Task<C>>> for Tasks<C> {
    fn from(tasks: Vec<Task<C>>) -> Self {
        Self { total: tasks.iter().map(|task| task.size).sum(), stream: stream::iter(tasks).map(Ok).boxed() }
    }
}

/// Work on one item, or on a few at once.
pub struct Task<C> {
    size: u64,
    start: Box<dyn FnOnce(usize) -> BoxFuture<'static, Done<C>> + Send>,
}

impl<C: 'static> Task<C> {
    pub fn one(work: impl Future<Output = Done<C>> + Send + 'static) -> Self {
        let work = work.boxed();
        Self { size: 1, start: Box::new(|_| work) }
    }

    /// `work` gets as many of `items` as the allowance leaves.
    pub fn many<T, F>(mut items: Vec<T>, work: impl FnOnce(Vec<T>) -> F + Send + 'static) -> Self
    where
        T: Send + 'static,
        F: Future<Output = Done<C>> + Send + 'static,
    {
        let size = items.len() as u64;
        let start = move |allowed| {
            items.truncate(allowed);
            work(items).boxed()
        };
        Self { size, start: Box::new(start) }
    }
}

/// What came of a task.
#[derive(Default)]
pub struct Done<C> {
    pub changes: C,
    /// Items that were dealt with, well or badly.
    pub size: u64,
    /// For the progress bar.
    pub status: Option<Status>,
    /// Why the other items are still to do, through no fault of their own.
    pub deferred: Option<Failure>,
}

/// A run under way.
pub struct Pool {
    concurrency: usize,
    most_at_once: usize,
    interrupts: Interrupts,
    screen: Screen,
    /// The language of the progress bar.
    locale: Locale,
    stops: Vec<Stop>,
    /// An earlier phase used up its share of the quota, which halts no other.
    spent_share: Option<Stop>,
    /// Items that were due and not done, by phase.
    left: Vec<(Message, u64)>,
}

impl Pool {
    pub fn new(concurrency: usize, interrupts: Interrupts, screen: Screen, locale: Locale) -> Self {
        Self {
            concurrency,
            most_at_once: concurrency,
            interrupts,
            screen,
            locale,
            stops: Vec::new(),
            spent_share: None,
            left: Vec::new(),
        }
    }

    /// For the phases from now on, at most so many tasks run at once.
    pub fn narrow_to(&mut self, most: usize) {
        self.most_at_once = most.min(self.concurrency);
    }

    pub fn is_halted(&self, needed: &[Service]) -> bool {
        self.stops.iter().any(|stop| stop.halts(needed))
    }

    pub fn has_work_left(&self) -> bool {
        !self.left.is_empty()
    }

    /// Forgets that a share was spent and what that left, for going over the same phases again. `false` if none was.
    pub fn begin_again(&mut self) -> bool {
        let was_spent = self.spent_share.take().is_some();
        if was_spent {
            self.left.clear();
        }
        was_spent
    }

    pub fn ending(mut self, has_failures: bool) -> Ending {
        let is_all_spent =
            self.stops.iter().any(|stop| stop.is_of(FailureKind::Quota) && stop.halts(&[Service::AmapSearch]));
        self.stops.extend(self.spent_share.filter(|_| !is_all_spent));
        Ending::new(self.stops, &self.left, has_failures)
    }

    pub async fn unless_interrupted<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            exit = self.interrupts.raised() => {
                self.stop(Stop::Signal(exit));
                None
            }
            result = work => Some(result),
        }
    }

    /// Works until the phase is done or must stop, commits all that was finished, and returns how many items that was.
    ///
    /// No task starts during a commit, so a kill loses at most what is in flight and one batch.
    pub async fn drain<W: Writer>(&mut self, phase: Phase<W::Changes>, writer: &mut W) -> Result<u64, DatabaseError> {
        let Phase { name, needs, mut allowance, tasks: Tasks { total, mut stream } } = phase;
        let planned = if self.is_halted(&needs) { 0 } else { total.min(allowance) };
        let mut progress = Progress::start(&self.screen, self.locale, name.clone(), planned);
        let mut running = JoinSet::new();
        let mut stream = stream.by_ref().fuse();
        let mut uncommitted = 0;
        let mut committed_at = Instant::now();
        let mut abort_at = None;
        let interrupts = self.interrupts.clone();
        loop {
            while running.len() < self.most_at_once
                && allowance > 0
                && !self.is_halted(&needs)
                && let Some(task) = stream.try_next().await?
            {
                let size = task.size.min(allowance);
                allowance -= size;
                running.spawn((task.start)(size as usize).map(move |done| (size, done)));
            }
            if running.is_empty() {
                break;
            }
            let is_signalled = self.stops.iter().any(|stop| matches!(stop, Stop::Signal(_)));
            let mut finished = tokio::select! {
                exit = interrupts.raised(), if !is_signalled => {
                    self.stop(Stop::Signal(exit));
                    None
                }
                finished = running.join_next() => finished,
                () = sleep_until(committed_at + BATCH_AGE) => None,
            };
            while let Some(joined) = finished {
                match joined.map_err(tokio::task::JoinError::try_into_panic) {
                    Ok((size, done)) => {
                        // What must wait for a later run does not use up the allowance.
                        allowance += size.saturating_sub(done.size);
                        progress.advance(done.size, done.status);
                        if let Some(failure) = done.deferred {
                            self.stop(Stop::Failure(failure));
                        }
                        writer.add(done.changes);
                        uncommitted += 1;
                    }
                    Err(Ok(panic)) => self.stop(Stop::Panic(describe_panic(&*panic))),
                    // The task was aborted, and its row stays as it was.
                    Err(Err(_)) => {}
                }
                finished = running.try_join_next();
            }
            let now = Instant::now();
            let grace = if interrupts.is_cancelled() { Duration::ZERO } else { GRACE };
            if self.stops.iter().any(|stop| !stop.is_confined()) && now >= *abort_at.get_or_insert(now + grace) {
                running.abort_all();
            }
            if uncommitted >= BATCH_SIZE || now >= committed_at + BATCH_AGE {
                writer.commit().await?;
                uncommitted = 0;
                committed_at = Instant::now();
            }
        }
        writer.commit().await?;
        let left = total.saturating_sub(progress.done());
        if left > 0 && (allowance == 0 || !self.stops.is_empty()) {
            self.left.push((name, left));
        }
        if let Some(stop) = self.stops.extract_if(.., |stop| stop.is_of(FailureKind::RefreshShare)).last() {
            self.spent_share = Some(stop);
        }
        Ok(progress.done())
    }

    /// Notes items of the last phase that must be done again, and what stopped them.
    pub fn put_off(&mut self, phase: Message, items: u64, failure: Option<Failure>) {
        if let Some(failure) = failure {
            self.stop(Stop::Failure(failure));
        }
        match self.left.last_mut() {
            Some((name, left)) if *name == phase => *left += items,
            _ => self.left.extend((items > 0).then_some((phase, items))),
        }
    }

    /// Keeps one stop of each cause, however many tasks meet it.
    fn stop(&mut self, stop: Stop) {
        let cause = |stop: &Stop| match stop {
            Stop::Failure(failure) => (stop.reason(), failure.service),
            Stop::Signal(_) | Stop::Panic(_) => (stop.reason(), None),
        };
        if self.stops.iter().all(|known| cause(known) != cause(&stop)) {
            self.stops.push(stop);
        }
    }
}

/// Turns a panic into the failure of one piece of work.
pub async fn contain_panic<T>(stage: Stage, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let caught = AssertUnwindSafe(work).catch_unwind().await;
    caught.unwrap_or_else(|panic| Err(Failure::new(stage, FailureKind::Panic, describe_panic(&*panic))))
}

fn describe_panic(panic: &(dyn Any + Send)) -> Message {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
    msg!("run-panic", text = redact(text.unwrap_or("?")))
}
