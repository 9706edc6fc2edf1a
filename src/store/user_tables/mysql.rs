//! Finding and reading a table in MySQL or MariaDB.

use futures_util::TryStreamExt;
use sqlx::mysql::MySqlRow;
use sqlx::{AssertSqlSafe, Column, Connection, Executor, MySqlConnection, Row, SqlSafeStr, Statement};

use super::{FETCH_DEADLINE, Records, TableSelection, refused, text_or_hex, without_ending};
use crate::store::Result;
use crate::store::connect::mysql::MysqlServer;
use crate::store::errors::needs_person;
use crate::store::sql::in_time;

pub(super) struct MysqlTable {
    /// Ready for a statement.
    pub name: String,
    pub is_view: bool,
    pub has_transactions: bool,
    /// Each one's name and type.
    pub columns: Vec<(String, String)>,
    key: Vec<String>,
}

pub(super) fn backquoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// A row whose values are all strings, or came in reply to an unprepared statement.
pub(super) fn texts(row: &MySqlRow) -> sqlx::Result<Vec<Option<String>>> {
    (0..row.len()).map(|index| Ok(row.try_get_unchecked::<Option<Vec<u8>>, _>(index)?.map(text_or_hex))).collect()
}

fn cells(row: &MySqlRow) -> sqlx::Result<Vec<String>> {
    Ok(texts(row)?.into_iter().map(Option::unwrap_or_default).collect())
}

/// The name is tried exactly, and then as `database.table`.
pub(super) async fn find(connection: &mut MySqlConnection, name: &str) -> Result<MysqlTable> {
    let about = "SELECT t.table_schema, t.table_type, e.transactions
                 FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
                 WHERE t.table_schema = COALESCE(?, DATABASE()) AND t.table_name = ?";
    let qualified = name.split_once('.').map(|(database, table)| (Some(database), table));
    for (database, table) in [(None, name)].into_iter().chain(qualified) {
        let found = in_time(sqlx::query(about).bind(database).bind(table).fetch_optional(&mut *connection)).await?;
        let Some(about) = found.as_ref().map(cells).transpose()? else { continue };
        let name = format!("{}.{}", backquoted(&about[0]), backquoted(table));
        let show = sqlx::raw_sql(AssertSqlSafe(format!("SHOW COLUMNS FROM {name}")));
        let columns = in_time(show.fetch_all(&mut *connection)).await?;
        // Each is a name, a type, whether it may be NULL, and its kind of key.
        let columns = columns.iter().map(cells).collect::<sqlx::Result<Vec<_>>>()?;
        return Ok(MysqlTable {
            name,
            is_view: about[1].contains("VIEW"),
            has_transactions: about[2] == "YES",
            key: columns.iter().filter(|column| column[3] == "PRI").map(|column| backquoted(&column[0])).collect(),
            columns: columns.iter().map(|column| (column[0].clone(), column[1].clone())).collect(),
        });
    }
    Err(needs_person(msg!("mysql-no-table", name)))
}

pub(super) async fn read(
    server: &MysqlServer,
    selection: &TableSelection,
    records: &mut Records<'_, '_>,
) -> Result<()> {
    let mut connection = server.connect().await?;
    in_time(sqlx::raw_sql("SET SESSION TRANSACTION READ ONLY; START TRANSACTION").execute(&mut connection)).await?;
    let query = match selection {
        TableSelection::Table(name) => match find(&mut connection, name).await? {
            MysqlTable { name, key, .. } if key.is_empty() => format!("SELECT * FROM {name}"),
            MysqlTable { name, key, .. } => format!("SELECT * FROM {name} ORDER BY {}", key.join(", ")),
        },
        TableSelection::Query(query) => without_ending(query).into(),
    };
    // Only a single statement can be prepared, so the query cannot end the transaction and go on to write.
    let preparing = connection.prepare(AssertSqlSafe(query.clone()).into_sql_str());
    let prepared = in_time(async { Ok(preparing.await) }).await?.map_err(|error| refused(selection, error))?;
    if prepared.columns().is_empty() {
        return Err(needs_person(msg!("mysql-not-a-select")));
    }
    // Only an unprepared statement is answered in text.
    let mut rows = sqlx::raw_sql(AssertSqlSafe(query)).fetch(&mut connection);
    loop {
        let next =
            tokio::time::timeout(FETCH_DEADLINE, rows.try_next()).await.unwrap_or(Err(sqlx::Error::PoolTimedOut));
        let Some(row) = next.map_err(|error| refused(selection, error))? else { break };
        records.add(|| row.columns().iter().map(|column| column.name().into()).collect(), cells(&row)?)?;
    }
    drop(rows);
    Ok(connection.close().await?)
}
