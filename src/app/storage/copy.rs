//! A backup, or a move between SQLite and Postgres.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde::Serialize;

use crate::app::App;
use crate::store::Location;

#[derive(Serialize)]
pub struct Copied {
    pub database: String,
    /// The rows of each.
    pub tables: BTreeMap<String, u64>,
}

impl App {
    /// `--schema` is for whichever side is Postgres. The target's URL may name another.
    pub(crate) async fn copy_to(&self, target: &str) -> anyhow::Result<Copied> {
        let mut target = Location::of_flag("--to", target)?;
        ensure!(!matches!(target, Location::Mysql(_)), msg!("mysql-only-for-lists"));
        let mut source = self.clone();
        if let Location::Postgres(server) = &target {
            let schema = server.schema_in_url().or_else(|| self.settings.schema.clone());
            target = target.in_schema(schema.as_deref())?;
            if matches!(self.settings.db.parse()?, Location::Sqlite(_)) {
                source = self.with(|settings| settings.schema = None);
            }
        }
        let tables = source.store().await?.copy_to(&target).await?;
        Ok(Copied { database: target.to_string(), tables: tables.into_iter().collect() })
    }
}
