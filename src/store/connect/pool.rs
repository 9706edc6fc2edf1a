//! Connections to a SQLite file, each with a thread for the work that can wait or take long.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use rusqlite::Connection;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::domain::failure::DatabaseError;
use crate::messages::Message;
use crate::services::gateway::lock;
use crate::store::Result;
use crate::store::errors::temporary;

/// How long a statement waits for another program's transaction.
pub(in crate::store) const BUSY_WAIT: Duration = Duration::from_mins(1);

/// Opens connections as they are needed.
pub(in crate::store) struct Pool {
    open: Box<dyn Fn() -> rusqlite::Result<Connection> + Send + Sync>,
    size: u32,
    permits: Arc<Semaphore>,
    idle: Mutex<Vec<(Connection, Thread)>>,
}

/// The use of one connection. A transaction that is left open is rolled back.
pub(in crate::store) struct Lease {
    held: Arc<Held>,
    /// Its work runs on the caller's thread.
    pub is_inline: bool,
}

/// Shared with the thread, which runs on if its caller is dropped.
struct Held {
    pool: Arc<Pool>,
    connection: Mutex<Option<Connection>>,
    thread: Thread,
    _permit: OwnedSemaphorePermit,
}

/// Not one of tokio's, which take turns and would each keep memory of their own. It ends with its last handle.
#[derive(Clone)]
struct Thread(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl Pool {
    pub fn new(size: u32, open: impl Fn() -> rusqlite::Result<Connection> + Send + Sync + 'static) -> Arc<Self> {
        let permits = Arc::new(Semaphore::new(size as usize));
        Arc::new(Self { open: Box::new(open), size, permits, idle: Mutex::default() })
    }

    pub async fn lease(self: &Arc<Self>) -> Result<Lease> {
        let permit = tokio::time::timeout(BUSY_WAIT * 2, self.permits.clone().acquire_owned()).await;
        let Ok(Ok(permit)) = permit else { return Err(unreachable(&msg!("database-no-reply"))) };
        let (connection, thread) = lock(&self.idle).pop().unzip();
        let thread = thread.map_or_else(Thread::start, Ok)?;
        let held = Held { pool: self.clone(), connection: connection.into(), thread, _permit: permit };
        Ok(Lease { held: held.into(), is_inline: false })
    }

    /// Reads on this thread. `None` if that would mean waiting for a connection or a lock, or if it fails.
    pub fn read_now<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let _permit = self.permits.try_acquire().ok()?;
        let (connection, thread) = lock(&self.idle).pop()?;
        let outcome = without_waiting(&connection, read);
        lock(&self.idle).push((connection, thread));
        outcome
    }

    /// Waits for the connections that are in use.
    pub async fn close(&self) {
        let _all = self.permits.acquire_many(self.size).await;
        self.permits.close();
        let idle = std::mem::take(&mut *lock(&self.idle));
        for (connection, thread) in idle {
            let _ = thread.run(|| drop(connection)).await;
        }
    }
}

impl Lease {
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let held = self.held.clone();
        let open_and_work = move || {
            let mut slot = lock(&held.connection);
            let connection = slot.take().map_or_else(&held.pool.open, Ok)?;
            work(slot.insert(connection))
        };
        if self.is_inline { open_and_work() } else { self.held.thread.run(open_and_work).await? }
    }

    /// Begins a write transaction. Only a wait for another program's lock needs the thread.
    pub async fn begin(&self) -> Result<()> {
        const BEGIN: &str = "BEGIN IMMEDIATE";
        let at_once = |connection: &_| without_waiting(connection, |connection| connection.execute_batch(BEGIN));
        let has_begun = lock(&self.held.connection).as_ref().and_then(at_once).is_some();
        if has_begun { Ok(()) } else { self.run_script(BEGIN).await }
    }

    /// Runs statements that have no parameters.
    pub async fn run_script(&self, script: &'static str) -> Result<()> {
        self.run(|connection| Ok(connection.execute_batch(script)?)).await
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(connection) = lock(&self.connection).take()
            && (connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok())
        {
            lock(&self.pool.idle).push((connection, self.thread.clone()));
        }
    }
}

impl Thread {
    fn start() -> Result<Self> {
        let (sender, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        let started =
            std::thread::Builder::new().name("sqlite".into()).spawn(|| jobs.into_iter().for_each(|job| job()));
        started.map(|_| Self(sender)).map_err(|error| unreachable(&Message::from(&error)))
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (sender, outcome) = oneshot::channel();
        let _ = self.0.send(Box::new(|| drop(sender.send(catch_unwind(AssertUnwindSafe(work))))));
        let outcome = outcome.await.map_err(|_| unreachable(&msg!("database-no-reply")))?;
        Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// `None` if `work` fails, as it does where it would wait for a lock.
fn without_waiting<T>(connection: &Connection, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
    let outcome = connection.busy_timeout(Duration::ZERO).and_then(|()| work(connection));
    connection.busy_timeout(BUSY_WAIT).and(outcome).ok()
}

fn unreachable(cause: &Message) -> DatabaseError {
    temporary(msg!("database-unreachable", cause))
}

#[cfg(test)]
mod tests {
    use crate::store::sql::sql;
    use crate::store::{Backend, Location, Store};

    #[tokio::test]
    async fn a_transaction_that_is_dropped_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        let insert = sql("INSERT INTO loads (input) VALUES ('list')", []);
        store.write().await.unwrap().execute(insert.clone()).await.unwrap();
        store.execute(insert).await.unwrap();
        assert_eq!(store.count(sql("SELECT COUNT(*) AS n FROM loads", [])).await.unwrap(), 1);
    }

    #[tokio::test]
    async fn a_read_on_this_thread_never_waits_for_a_lock() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        let other = rusqlite::Connection::open(&path).unwrap();
        other.execute_batch("CREATE TABLE shops (name)").unwrap();
        let store = Store::connect(&Location::Sqlite(path)).await.unwrap().unwrap();
        let Backend::Sqlite(file) = &store.backend else { unreachable!() };
        let read = || file.readers.read_now(|connection| connection.execute_batch("SELECT * FROM shops"));
        other.execute_batch("BEGIN EXCLUSIVE").unwrap();
        assert_eq!(read(), None);
        other.execute_batch("COMMIT").unwrap();
        assert_eq!(read(), Some(()));
    }
}
