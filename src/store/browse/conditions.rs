//! A filter as SQL. The user's words are bound, never part of the statement.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Scope;
use crate::domain::place::cuisine_of_category;
use crate::store::sql::{Param, Sql, params, sql};
use crate::store::{Result, Store};

const MAX_TERMS: usize = 12;
const SEARCHED: &str =
    "row_id keyword name address city district business_area cuisine category dishes phone review_summary";

/// What the reader has narrowed the rows to.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Each must occur somewhere in the row.
    pub words: Vec<String>,
    /// A status, or `guess`.
    pub status: Option<String>,
    /// A value of that column, or [`Self::NOT_TRADING`].
    pub business_status: Option<String>,
    /// The start of its name will do, as for `district`.
    pub city: Option<String>,
    pub district: Option<String>,
    pub brand: Option<String>,
    pub cuisine: Option<String>,
    pub min_rating: Option<f64>,
    pub max_price: Option<f64>,
    /// The value that each named question must have.
    pub answers: BTreeMap<String, String>,
}

impl Filter {
    pub const NOT_TRADING: &str = "not_trading";
}

/// Conditions on the columns of [`Scope::table`].
pub struct Conditions {
    values: Vec<Param>,
    /// All but the facets.
    pub general: String,
    /// On the city, the district, the brand and the cuisine.
    pub facets: [String; 4],
}

impl Conditions {
    pub async fn new(store: &Store, scope: &Scope, filter: &Filter) -> Result<Self> {
        let mut values = vec![Param::from(scope.name())];
        let mut bind = |value: Param| {
            values.push(value);
            values.len()
        };
        let text: Vec<_> = SEARCHED.split(' ').map(|column| format!("COALESCE({column}, '')")).collect();
        let text = text.join(" || ' ' || ");
        let mut general = vec!["TRUE".to_owned()];
        for word in filter.words.iter().take(MAX_TERMS) {
            let pattern = format!("%{}%", word.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
            general.push(format!("LOWER({text}) LIKE LOWER(${}) ESCAPE '!'", bind((&pattern).into())));
        }
        general
            .extend(filter.status.as_ref().map(|status| format!("${} IN (status, decided_by)", bind(status.into()))));
        general.extend(filter.business_status.as_ref().map(|status| match status.as_str() {
            Filter::NOT_TRADING => "business_status <> 'open'".into(),
            _ => format!("business_status = ${}", bind(status.into())),
        }));
        general.extend(filter.min_rating.map(|rating| format!("rating >= ${}", bind(rating.into()))));
        general.extend(filter.max_price.map(|price| format!("price <= ${}", bind(price.into()))));
        for (question, value) in filter.answers.iter().take(MAX_TERMS) {
            let (question, value) = (bind(question.into()), bind(value.into()));
            general.push(format!(
                "place_id IN (SELECT place_id FROM place_answers WHERE question = ${question} AND value = ${value})"
            ));
        }
        let [city, district] = [("city", &filter.city), ("district", &filter.district)].map(|(column, start)| {
            start.as_ref().map(|start| format!("SUBSTR({column}, 1, LENGTH(${0})) = ${0}", bind(start.into())))
        });
        let brand = filter.brand.as_ref().map(|brand| format!("brand = ${}", bind(brand.into())));
        let mut cuisine = None;
        if let Some(wanted) = &filter.cuisine {
            let categories = Param::from(categories_of(store, scope, wanted).await?);
            let among = store.dialect().among("category", bind(categories));
            cuisine = Some(format!("(cuisine = ${} OR cuisine IS NULL AND {among})", bind(wanted.into())));
        }
        let facets = [city, district, brand, cuisine].map(|condition| condition.unwrap_or_else(|| "TRUE".into()));
        Ok(Self { values, general: general.join(" AND "), facets })
    }

    pub fn all(&self) -> String {
        format!("{} AND {}", self.general, self.facets.join(" AND "))
    }

    /// The statement must hold every condition.
    pub fn bind(&self, statement: String) -> Sql {
        sql(statement, self.values.clone())
    }
}

/// The categories that are shown as this cuisine, where a place has none of its own.
async fn categories_of(store: &Store, scope: &Scope, cuisine: &str) -> Result<Vec<String>> {
    let query =
        format!("SELECT DISTINCT category FROM {} WHERE cuisine IS NULL AND category IS NOT NULL", scope.table());
    let categories = store.texts(sql(query, params![scope.name()])).await?;
    Ok(categories.into_iter().filter(|category| cuisine_of_category(category) == cuisine).collect())
}
