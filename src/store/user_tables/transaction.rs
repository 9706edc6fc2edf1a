//! The one way to write to a user's table: a transaction that locks rows by their ids, and updates them.

mod session;

use std::path::Path;

use serde_json::Value;
use sqlx::Connection;

use self::session::{Session, open_sqlite};
use crate::domain::failure::DatabaseError;
use crate::domain::written::cell_of;
use crate::store::errors::{cause_of, needs_person, sqlstate};
use crate::store::{Location, Result};

/// A row as the table holds it now, in the order of [`TableTransaction::columns`]. Each value reads as it does in a load.
pub type LiveRow = Vec<Value>;

/// A row's id, and a value for each of some columns.
pub type RowUpdate = (String, Vec<Value>);

/// It rolls back unless it is committed.
pub struct TableTransaction {
    session: Session,
    /// As the user gave it.
    name: String,
    table: Table,
}

struct Table {
    /// Ready for a statement.
    name: String,
    /// Each one's name and type.
    columns: Vec<(String, String)>,
}

impl Location {
    /// Refuses a view, and a table whose changes cannot be rolled back.
    pub async fn begin_on_table(&self, name: &str) -> Result<TableTransaction> {
        let (session, table) = Box::pin(Session::begin(self, name)).await.map_err(|error| self.named_in(&error))?;
        Ok(TableTransaction { session, name: name.into(), table })
    }
}

impl TableTransaction {
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.table.columns.iter().map(|(name, _)| name.as_str())
    }

    /// Whether it keeps every other writer out of the whole file, which may be the one that holds our tables too.
    pub fn locks_file(&self) -> bool {
        matches!(self.session, Session::Sqlite(_))
    }

    /// Locks and reads the rows that the database takes to have these ids. Columns go by their position.
    pub async fn lock(&mut self, id_column: usize, ids: &[&str]) -> Result<Vec<LiveRow>> {
        let read: Vec<_> = self.columns().map(|column| self.session.readable(column)).collect();
        let mut bound = Vec::new();
        let among = self.among(id_column, ids.iter().copied(), &mut bound);
        let locking = if self.locks_file() { "" } else { " FOR UPDATE" };
        let select = format!("SELECT {} FROM {} WHERE {among}{locking}", read.join(", "), self.table.name);
        self.session.fetch(select, bound).await.map_err(|error| refused(&self.name, error))
    }

    /// Sets the same columns in each of these rows. If the database refuses that, the error names the row.
    pub async fn update(&mut self, id_column: usize, columns: &[usize], rows: &[RowUpdate]) -> Result<()> {
        self.run("SAVEPOINT enrich").await?;
        let Err(error) = self.try_update(id_column, columns, rows).await else {
            return self.run("RELEASE SAVEPOINT enrich").await;
        };
        if is_about_value(&error) && self.run("ROLLBACK TO SAVEPOINT enrich").await.is_ok() {
            for row @ (id, values) in rows {
                let tried = self.try_update(id_column, columns, std::slice::from_ref(row)).await;
                if let Some(error) = tried.err().filter(is_about_value) {
                    let cell = |(at, value): (&usize, _)| format!("{} = {}", self.table.columns[*at].0, cell_of(value));
                    let cells = columns.iter().zip(values).map(cell).collect::<Vec<_>>().join(", ");
                    return Err(needs_person(msg!("write-back-value-refused", id, cells, cause = cause_of(&error))));
                }
            }
        }
        Err(refused(&self.name, error))
    }

    /// One statement for all rows, since the id column may have no index and the server may be far away.
    async fn try_update(&mut self, id_column: usize, columns: &[usize], rows: &[RowUpdate]) -> sqlx::Result<()> {
        let (session, mut bound, mut assignments) = (&self.session, Vec::new(), Vec::new());
        let (id_name, id_type) = &self.table.columns[id_column];
        for (index, (name, column_type)) in columns.iter().map(|at| &self.table.columns[*at]).enumerate() {
            let case = |(id, values): &RowUpdate| {
                let id = session.bind_id(id, id_type, &mut bound);
                format!("WHEN {id} THEN {}", session.bind(values[index].clone(), column_type, &mut bound))
            };
            let (cases, id) = (rows.iter().map(case).collect::<Vec<_>>().join(" "), session.id(id_name, id_type));
            assignments.push(format!("{} = CASE {id} {cases} END", session.quoted(name)));
        }
        let among = self.among(id_column, rows.iter().map(|(id, _)| id.as_str()), &mut bound);
        let update = format!("UPDATE {} SET {} WHERE {among}", self.table.name, assignments.join(", "));
        self.session.fetch(update, bound).await.map(drop)
    }

    fn among<'a>(&self, id_column: usize, ids: impl Iterator<Item = &'a str>, bound: &mut Vec<Value>) -> String {
        let (name, id_type) = &self.table.columns[id_column];
        let ids: Vec<_> = ids.map(|id| self.session.bind_id(id, id_type, bound)).collect();
        format!("{} IN ({})", self.session.id(name, id_type), ids.join(", "))
    }

    async fn run(&mut self, statement: &'static str) -> Result<()> {
        self.session.run(statement).await.map_err(|error| refused(&self.name, error))
    }

    pub async fn commit(self) -> Result<()> {
        self.end("COMMIT").await
    }

    /// Unlike dropping, returns only when its locks are free.
    pub async fn roll_back(self) -> Result<()> {
        self.end("ROLLBACK").await
    }

    async fn end(mut self, statement: &'static str) -> Result<()> {
        self.run(statement).await?;
        self.session.close().await;
        Ok(())
    }
}

/// A value of the wrong type or size, a constraint or a trigger, rather than a right or the connection.
fn is_about_value(error: &sqlx::Error) -> bool {
    const SQLITE_CONSTRAINT: i32 = 19;
    let state = sqlstate(error);
    match error.as_database_error() {
        Some(refusal) if refusal.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() => {
            state.parse::<i32>().is_ok_and(|code| code & 0xff == SQLITE_CONSTRAINT)
        }
        Some(_) => {
            ["01", "22", "23", "45", "HY", "P0"].iter().any(|class| state.starts_with(class)) && !is_locked(error)
        }
        None => false,
    }
}

fn is_locked(error: &sqlx::Error) -> bool {
    const LOCK_WAIT_TIMEOUT: u16 = 1205;
    let refusal = error.as_database_error().and_then(|it| it.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>());
    refusal.is_some_and(|refusal| refusal.number() == LOCK_WAIT_TIMEOUT)
}

/// A lock or a lost connection stays a temporary error.
fn refused(name: &str, error: sqlx::Error) -> DatabaseError {
    let cause = cause_of(&error);
    let error = DatabaseError::from(error);
    if error.needs_person() { needs_person(msg!("write-back-table-refused", name, cause)) } else { error }
}

/// A process that was killed as it committed leaves a journal, which only a connection that may write can roll back.
pub(super) async fn finish_rollback(path: &Path) {
    let mut journal = path.as_os_str().to_owned();
    journal.push("-journal");
    // If this fails, so does the reading that follows, and that says why.
    if Path::new(&journal).exists()
        && let Ok(mut connection) = open_sqlite(path).await
    {
        let _ = sqlx::raw_sql("SELECT COUNT(*) FROM sqlite_master").execute(&mut connection).await;
        let _ = connection.close().await;
    }
}
