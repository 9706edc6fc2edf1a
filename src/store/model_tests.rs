//! The table `model_tests`, and the lookups that a test is made of.

use super::sql::{Row, or_update, params, sql};
use super::{Result, Store};
use crate::domain::model_test::ModelTest;

fn read(row: &Row) -> Result<ModelTest> {
    Ok(ModelTest {
        model: row.get("model")?,
        asked: row.number("asked")?,
        right: row.number("answered_right")?,
        tested_at: row.get("tested_at")?,
    })
}

impl Store {
    /// The newest first.
    pub async fn model_tests(&self) -> Result<Vec<ModelTest>> {
        self.fetch(sql("SELECT * FROM model_tests ORDER BY tested_at DESC", [])).await?.iter().map(read).collect()
    }

    pub async fn model_test(&self, digest: &str) -> Result<Option<ModelTest>> {
        let rows = self.fetch(sql("SELECT * FROM model_tests WHERE digest = $1", params![digest])).await?;
        rows.first().map(read).transpose()
    }

    pub async fn put_model_test(&self, digest: &str, test: &ModelTest) -> Result<()> {
        let columns = "model, asked, answered_right, tested_at";
        let again = or_update("(digest)", columns);
        let insert = format!("INSERT INTO model_tests (digest, {columns}) VALUES ($1, $2, $3, $4, $5) {again}");
        self.execute(sql(insert, params![digest, &test.model, test.asked, test.right, test.tested_at])).await.map(drop)
    }

    /// The ids of lookups whose first candidate is at least so probable, the surest first.
    pub async fn sure_lookups(&self, source: &str, confidence: f64, limit: usize) -> Result<Vec<String>> {
        let query = format!(
            "SELECT id FROM lookups WHERE source = $1 AND confidence >= $2 ORDER BY confidence DESC, id LIMIT {limit}"
        );
        self.texts(sql(query, params![source, confidence])).await
    }
}
