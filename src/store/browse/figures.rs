//! What the map, the charts and the filters' choices are drawn from.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::conditions::Conditions;
use super::{Filter, Scope};
use crate::domain::place::{Place, cuisine_of_category};
use crate::store::places::read_facts;
use crate::store::{Result, Store};

const FACETS: [&str; 4] = ["city", "district", "brand", "cuisine"];
const MAX_OPTIONS: usize = 400;
const MAX_DOTS: u64 = 10_000;

/// Counts of the distinct places that pass a filter.
#[derive(Debug, Default, Serialize)]
pub struct Tallies {
    /// Those that trade. The map and the charts show no others.
    places: u64,
    not_trading: u64,
    /// With coordinates.
    located: u64,
    ratings: Vec<(f64, u64)>,
    prices: Vec<(f64, u64)>,
    /// Each facet's values, the commonest first, among the places that pass the facets before it.
    facets: BTreeMap<&'static str, Vec<(String, u64)>>,
}

impl Store {
    pub async fn tally_places(&self, scope: &Scope, filter: &Filter) -> Result<Tallies> {
        let conditions = Conditions::new(self, scope, filter).await?;
        let (no_text, no_number) = ("CAST(NULL AS TEXT)", "CAST(NULL AS DOUBLE PRECISION)");
        let count = |part: &str, text: &str, number: &str, facets: usize| {
            let passing: String = conditions.facets[..facets].iter().flat_map(|facet| [" AND ", facet]).collect();
            format!(
                "SELECT '{part}' AS part, {text} AS text, {number} AS number, COUNT(*) AS n
                 FROM found WHERE TRUE{passing} GROUP BY 2, 3"
            )
        };
        let parts = [
            count("city", "city", no_number, 0),
            count("district", "district", no_number, 1),
            count("brand", "brand", no_number, 2),
            count("cuisine", "cuisine", no_number, 3),
            count("category", "category", no_number, 3),
            count("rating", no_text, "trading_rating", 4),
            count("price", no_text, "trading_price", 4),
            count("places", "located", no_number, 4),
        ];
        let query = format!(
            "WITH found AS MATERIALIZED (
                 SELECT DISTINCT place_id, city, district, brand, cuisine,
                        CASE WHEN business_status = 'open' THEN rating END AS trading_rating,
                        CASE WHEN business_status = 'open' THEN price END AS trading_price,
                        CASE WHEN cuisine IS NULL THEN category END AS category,
                        CASE WHEN business_status <> 'open' THEN 'not_trading' WHEN lng IS NOT NULL THEN 'located' END AS located
                 FROM {} WHERE place_id IS NOT NULL AND {})
             {}",
            scope.table(),
            conditions.general,
            parts.join(" UNION ALL ")
        );
        let mut tallies = Tallies::default();
        let mut options: BTreeMap<(String, String), u64> = BTreeMap::new();
        for row in self.fetch(conditions.bind(query)).await? {
            let (part, places): (String, _) = (row.get("part")?, row.number("n")?);
            match (part.as_str(), row.get::<Option<String>>("text")?, row.get::<Option<f64>>("number")?) {
                ("places", Some(kind), _) if kind == "not_trading" => tallies.not_trading += places,
                ("places", located, _) => {
                    tallies.places += places;
                    tallies.located += located.map_or(0, |_| places);
                }
                ("rating", _, Some(rating)) => tallies.ratings.push((rating, places)),
                ("price", _, Some(price)) => tallies.prices.push((price, places)),
                ("category", Some(category), _) => {
                    *options.entry(("cuisine".into(), cuisine_of_category(&category).into())).or_default() += places;
                }
                (_, Some(value), _) => *options.entry((part, value)).or_default() += places,
                _ => {}
            }
        }
        for facet in FACETS {
            let of_facet = options.iter().filter(|((part, _), _)| part == facet);
            let mut values: Vec<_> = of_facet.map(|((_, value), places)| (value.clone(), *places)).collect();
            values.sort_by_key(|(_, places)| Reverse(*places));
            values.truncate(MAX_OPTIONS);
            tallies.facets.insert(facet, values);
        }
        Ok(tallies)
    }

    /// The trading places with coordinates that pass a filter, or a random sample where they are very many.
    pub async fn dots(&self, scope: &Scope, filter: &Filter) -> Result<Vec<Place>> {
        let conditions = Conditions::new(self, scope, filter).await?;
        let (passing, key) = (conditions.all(), scope.key());
        let query = format!(
            "{} WHERE {key} IN (SELECT MIN({key}) FROM {} WHERE lng IS NOT NULL AND business_status = 'open' AND {passing}
                                GROUP BY place_id ORDER BY random() LIMIT {MAX_DOTS}) ORDER BY {key}",
            scope.select(),
            scope.table(),
        );
        let rows = self.fetch(conditions.bind(query)).await?;
        rows.iter().map(|row| read_facts(row, "place_id", "checked_at")).collect()
    }
}
