//! A monthly cap that holds across processes: every attempt is reserved in the database before it is sent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use chrono::{DateTime, Datelike, Months, NaiveTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{UserFile, database_failure, lock};
use crate::domain::failure::{DatabaseError, Failure, FailureKind, Service, Stage};
use crate::domain::row::digest;

/// Amap's months are those of Beijing.
const UTC_OFFSET: TimeDelta = TimeDelta::hours(8);
/// However high the rate, a kill overcounts by no more than this.
const MAX_BLOCK_CALLS: f64 = 100.0;

/// A request for calls.
#[derive(Clone, Copy, Debug)]
pub struct Ask {
    pub wanted: u64,
    pub ceiling: Option<u64>,
    /// The month's count over all of the user's databases. It holds where it is higher than this database's.
    pub key_total: u64,
}

/// Calls set aside for this process.
#[derive(Clone, Copy, Debug)]
pub struct Grant {
    pub calls: u64,
    /// The month's count, these included.
    pub month_total: u64,
    /// The part of it that other databases made.
    pub elsewhere: u64,
}

/// A monthly cap, and how much of it is used.
#[derive(Clone, Copy, Debug)]
pub struct Balance {
    pub cap: u64,
    pub used: u64,
    /// What the user's other databases have spent and want, in this month and in the next.
    pub elsewhere: [Claims; 2],
}

/// Searches, by what they are for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Claims {
    pub used: [u64; 3],
    pub wanted: [u64; 3],
}

/// One database's claims by month. What it wants lapses at `until`.
#[derive(Default, Serialize, Deserialize)]
pub struct Published {
    pub months: BTreeMap<String, Claims>,
    pub until: DateTime<Utc>,
}

impl Balance {
    pub fn next_month(self) -> Self {
        Self { cap: self.cap, used: 0, elsewhere: [self.elsewhere[1], Claims::default()] }
    }

    pub fn left(self) -> u64 {
        self.cap.saturating_sub(self.used)
    }
}

/// Monthly counts of calls, shared by every process.
#[async_trait]
pub trait Counters: Send + Sync {
    async fn used(&self, meter: &str, month: &str) -> Result<u64, DatabaseError>;

    /// Adds some of what is wanted, atomically: at least one if that fits under the ceiling.
    async fn reserve(&self, meter: &str, month: &str, ask: Ask) -> anyhow::Result<Grant>;

    async fn release(&self, meter: &str, month: &str, unused: u64) -> anyhow::Result<()>;
}

/// Stands in for a database that does not exist yet, so that the key's own count still holds.
pub struct NoCounters;

#[async_trait]
impl Counters for NoCounters {
    async fn used(&self, _: &str, _: &str) -> Result<u64, DatabaseError> {
        Ok(0)
    }

    async fn reserve(&self, _: &str, _: &str, Ask { ceiling, key_total, .. }: Ask) -> anyhow::Result<Grant> {
        let calls = u64::from(ceiling.is_none_or(|ceiling| key_total < ceiling));
        Ok(Grant { calls, month_total: key_total + calls, elsewhere: key_total })
    }

    async fn release(&self, _: &str, _: &str, _: u64) -> anyhow::Result<()> {
        Ok(())
    }
}

/// The month of `time` in UTC+8, as `2026-05`.
pub fn month_of(time: DateTime<Utc>) -> String {
    (time + UTC_OFFSET).format("%Y-%m").to_string()
}

/// The first moment of the month after that of `time`.
pub fn month_end(time: DateTime<Utc>) -> DateTime<Utc> {
    let day = (time + UTC_OFFSET).date_naive();
    (day.with_day(1).unwrap_or(day) + Months::new(1)).and_time(NaiveTime::MIN).and_utc() - UTC_OFFSET
}

/// One key's calls in each month, over all the databases of a system user.
pub struct KeyCount {
    path: PathBuf,
    /// A digest of this database's location, under which its claims are kept.
    database: String,
}

impl KeyCount {
    pub fn new(data_folder: &Path, key: &str, database: &str) -> Self {
        Self { path: data_folder.join(format!("quota-{}.json", digest(&key, 16))), database: digest(&database, 8) }
    }

    fn months(&self) -> BTreeMap<String, u64> {
        UserFile::read(&self.path)
    }

    fn claims_path(&self) -> PathBuf {
        self.path.with_extension("claims.json")
    }

    /// For [`Balance::elsewhere`].
    pub fn claims_elsewhere(&self) -> [Claims; 2] {
        let (now, mut all) = (Utc::now(), UserFile::read::<BTreeMap<String, Published>>(&self.claims_path()));
        all.remove(&self.database);
        [month_of(now), month_of(month_end(now))].map(|month| {
            let mut sum = Claims::default();
            for (claims, until) in all.values().filter_map(|it| Some((it.months.get(&month)?, it.until))) {
                for purpose in 0..sum.used.len() {
                    sum.used[purpose] = sum.used[purpose].saturating_add(claims.used[purpose]);
                    let wanted = if until > now { claims.wanted[purpose] } else { 0 };
                    sum.wanted[purpose] = sum.wanted[purpose].saturating_add(wanted);
                }
            }
            sum
        })
    }

    pub fn used(&self, month: &str) -> u64 {
        self.months().get(month).copied().unwrap_or_default()
    }

    /// Where the file cannot be written, the database's own count holds.
    fn set(&self, file: &UserFile, month: &str, calls: u64) {
        let mut months = self.months();
        months.insert(month.into(), calls);
        if let Err(error) = file.write(&months) {
            tracing::debug!("the key's count is not shared: {error}");
        }
    }
}

/// One service's monthly cap.
pub struct Quota {
    counters: Arc<dyn Counters>,
    meter: &'static str,
    cap: Option<u64>,
    cap_flag: &'static str,
    key_count: Option<KeyCount>,
    block: u64,
    unused: Mutex<Unused>,
    refilling: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Unused {
    month: String,
    calls: u64,
    month_total: u64,
    elsewhere: u64,
}

/// One reserved call. Unless it is marked as spent, dropping it leaves it for another call.
pub(super) struct Reservation<'a> {
    quota: &'a Quota,
    pub is_spent: bool,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if !self.is_spent {
            lock(&self.quota.unused).calls += 1;
        }
    }
}

impl Quota {
    /// Counts under the name `meter`. A `cap` of 0 counts without limiting.
    pub fn new(counters: Arc<dyn Counters>, meter: &'static str, cap: u64, cap_flag: &'static str, rate: f64) -> Self {
        Self {
            counters,
            meter,
            cap: (cap > 0).then_some(cap),
            cap_flag,
            key_count: None,
            block: rate.clamp(1.0, MAX_BLOCK_CALLS) as u64,
            unused: Mutex::default(),
            refilling: tokio::sync::Mutex::new(()),
        }
    }

    pub fn sharing(self, key_count: Option<KeyCount>) -> Self {
        Self { key_count, ..self }
    }

    async fn lock_key_count(&self) -> Option<(&KeyCount, UserFile)> {
        let count = self.key_count.as_ref()?;
        Some((count, UserFile::lock(&count.path).await.ok()?))
    }

    /// What this process has reserved and not used counts as left.
    pub(super) async fn balance(&self) -> Result<Option<Balance>, DatabaseError> {
        let Some(cap) = self.cap else { return Ok(None) };
        let month = month_of(Utc::now());
        let shared = self.key_count.as_ref().map_or(0, |count| count.used(&month));
        let total = self.counters.used(self.meter, &month).await?.max(shared);
        let elsewhere = self.key_count.as_ref().map(KeyCount::claims_elsewhere).unwrap_or_default();
        let unused = lock(&self.unused);
        let used = total.saturating_sub(if unused.month == month { unused.calls } else { 0 });
        Ok(Some(Balance { cap, used, elsewhere }))
    }

    /// Where the file cannot be written, the shares hold within each database alone.
    pub(super) async fn publish(&self, mut claims: Published) {
        let Some(count) = &self.key_count else { return };
        let Ok(file) = UserFile::lock(&count.claims_path()).await else { return };
        let mut all: BTreeMap<String, Published> = UserFile::read(&count.claims_path());
        all.retain(|_, other| other.months.keys().any(|month| *month >= month_of(Utc::now())));
        // Another job of this database may run less often than this one.
        claims.until = claims.until.max(all.get(&count.database).map(|earlier| earlier.until).unwrap_or_default());
        all.insert(count.database.clone(), claims);
        if let Err(error) = file.write(&all) {
            tracing::debug!("the shares are not shared: {error}");
        }
    }

    /// `held_back` place searches are left to other work.
    pub(super) async fn reserve(
        &self,
        service: Service,
        stage: Stage,
        held_back: u64,
    ) -> Result<Reservation<'_>, Failure> {
        let _alone = self.refilling.lock().await;
        let month = month_of(Utc::now());
        let held_back = if service == Service::AmapSearch { held_back } else { 0 };
        let ceiling = self.cap.map(|cap| cap.saturating_sub(held_back));
        let has_none = {
            let mut unused = lock(&self.unused);
            if unused.month != month {
                *unused = Unused { month: month.clone(), ..Unused::default() };
            }
            unused.calls == 0
        };
        if has_none {
            let shared = self.lock_key_count().await;
            let key_total = self.key_count.as_ref().map_or(0, |count| count.used(&month));
            let grant = self.counters.reserve(self.meter, &month, Ask { wanted: self.block, ceiling, key_total }).await;
            let grant = grant.map_err(|error| database_failure(stage, &error))?;
            if let Some((count, file)) = shared {
                count.set(&file, &month, grant.month_total);
            }
            let mut unused = lock(&self.unused);
            unused.calls += grant.calls;
            unused.month_total = grant.month_total;
            unused.elsewhere = grant.elsewhere;
        }
        let mut unused = lock(&self.unused);
        let used = unused.month_total.saturating_sub(unused.calls);
        if unused.calls > 0 && ceiling.is_none_or(|ceiling| used < ceiling) {
            unused.calls -= 1;
            return Ok(Reservation { quota: self, is_spent: false });
        }
        let cap = self.cap.unwrap_or_default();
        let mut message = msg!("call-monthly-cap", service, used, cap, flag = self.cap_flag);
        if unused.elsewhere > 0 {
            message = message.and(msg!("call-other-databases", count = unused.elsewhere));
        }
        let failure = if used < cap {
            Failure::new(stage, FailureKind::RefreshShare, message.and(msg!("call-refresh-share")))
        } else {
            Failure::new(stage, FailureKind::Quota, message)
        };
        Err(failure.of(service))
    }

    /// Other runs may go on reserving meanwhile.
    pub(super) async fn settle(&self) -> anyhow::Result<()> {
        let _alone = self.refilling.lock().await;
        let (month, calls) = {
            let mut unused = lock(&self.unused);
            unused.month_total = unused.month_total.saturating_sub(unused.calls);
            (unused.month.clone(), std::mem::take(&mut unused.calls))
        };
        if calls > 0 {
            let shared = self.lock_key_count().await;
            self.counters.release(self.meter, &month, calls).await?;
            if let Some((count, file)) = shared {
                count.set(&file, &month, count.used(&month).saturating_sub(calls));
            }
        }
        Ok(())
    }
}
