//! Telling a pooler in transaction mode by what it does, since it need give no error.

use sqlx::{PgConnection, Row};

/// On a busy pool, a connection can get the same server process twice by chance.
const ROUNDS: usize = 3;

/// Whether two connections keep a server process each. It sets nothing, and prepares no statement.
///
/// A pooler lends the process that `one` has just used to `other`, or else gives `one` the next in turn.
pub async fn have_own_sessions(one: &mut PgConnection, other: &mut PgConnection) -> sqlx::Result<bool> {
    let own = process(one).await?;
    for _ in 0..ROUNDS {
        sqlx::raw_sql("BEGIN").execute(&mut *other).await?;
        // In this order, since a pool of one process would leave `one` waiting.
        let is_kept = process(other).await? != own && process(one).await? == own;
        sqlx::raw_sql("ROLLBACK").execute(&mut *other).await?;
        if !is_kept || process(one).await? != own || process(one).await? != own {
            return Ok(false);
        }
    }
    Ok(true)
}

async fn process(connection: &mut PgConnection) -> sqlx::Result<i32> {
    sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(connection).await?.try_get(0)
}
