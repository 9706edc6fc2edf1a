//! What a database says of its own tables.

use crate::store::Result;
use crate::store::errors::needs_person;
use crate::store::schema::LEDGER;
use crate::store::sql::{ColumnType, Connection, Dialect, Row, params, sql};

pub struct Table {
    pub name: String,
    /// The tables that its foreign keys point at.
    parents: Vec<String>,
}

pub struct Column {
    pub name: String,
    pub kind: ColumnType,
}

/// Each comes after those that it points at. The list of migrations is left out.
pub async fn tables(connection: &mut Connection) -> Result<Vec<Table>> {
    let query = match connection.dialect() {
        Dialect::Sqlite => {
            r#"SELECT t.name, k."table" AS parent FROM sqlite_master t LEFT JOIN pragma_foreign_key_list(t.name) k
               WHERE t.type = 'table' AND t.name NOT IN ($1, 'sqlite_sequence') ORDER BY 1"#
        }
        Dialect::Postgres => {
            "SELECT CAST(t.relname AS TEXT) AS name, CAST(p.relname AS TEXT) AS parent
             FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace
             LEFT JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'f' LEFT JOIN pg_class p ON p.oid = k.confrelid
             WHERE n.nspname = current_schema() AND t.relkind = 'r' AND t.relname <> $1 ORDER BY 1"
        }
    };
    let mut waiting: Vec<Table> = Vec::new();
    for row in connection.fetch(sql(query, params![LEDGER])).await? {
        let (name, parent): (String, Option<String>) = (row.get("name")?, row.get("parent")?);
        match waiting.last_mut().filter(|table| table.name == name) {
            Some(table) => table.parents.extend(parent),
            None => waiting.push(Table { name, parents: parent.into_iter().collect() }),
        }
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |table: &Table| waiting.iter().all(|other| !table.parents.contains(&other.name));
        let next = waiting.iter().position(is_ready).unwrap_or_default();
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

pub async fn columns(connection: &mut Connection, table: &str) -> Result<Vec<Column>> {
    let query = match connection.dialect() {
        Dialect::Sqlite => "SELECT name, LOWER(type) AS type FROM pragma_table_info($1)",
        Dialect::Postgres => {
            "SELECT CAST(attname AS TEXT) AS name, format_type(atttypid, NULL) AS type FROM pg_attribute
             WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
        }
    };
    let read = |row: &Row| {
        let name: String = row.get("name")?;
        let kind = match row.get::<String>("type")?.as_str() {
            "boolean" => ColumnType::Bool,
            "integer" | "bigint" => ColumnType::Int,
            "real" | "double precision" => ColumnType::Real,
            "text" => ColumnType::Text,
            "timestamp with time zone" => ColumnType::Time,
            "blob" | "bytea" => ColumnType::Bytes,
            "jsonb" => ColumnType::Json,
            kind => return Err(needs_person(msg!("copy-unknown-type", table, name, kind))),
        };
        Ok(Column { name, kind })
    };
    connection.fetch(sql(query, params![table])).await?.iter().map(read).collect()
}
