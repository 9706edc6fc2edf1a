//! What one input row asks for, and the key that makes asking idempotent.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::coordinates::Point;

/// A keyword and the hints beside it. A blank hint is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub keyword: String,
    /// The city cell, else `--city`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub city: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub district: Option<String>,
}

impl Query {
    /// The idempotency key of this query at `source` (`amap` or `local:NAME`).
    ///
    /// Frozen: stored verdicts hang on it. That is why it shares no code with matching.
    pub fn lookup_id(&self, source: &str) -> String {
        let coordinates = self.location.map(|point| format!("{:.6},{:.6}", point.lng, point.lat));
        let hints = [&self.city, &self.address, &self.near, &self.phone, &coordinates, &self.notes];
        let fields = [source, &self.keyword].into_iter().chain(hints.map(|hint| hint.as_deref().unwrap_or_default()));
        let mut hash = Sha256::new();
        // Only where there is one, so that a query without a district has the key that it always had.
        for field in fields.chain(self.district.as_deref()) {
            let canonical = canonical(field);
            hash.update((canonical.len() as u64).to_be_bytes());
            hash.update(canonical);
        }
        hex::encode(hash.finalize())
    }
}

/// Text without its differences of width, case and spacing. Frozen, like the keys that are made of it.
pub fn canonical(text: &str) -> String {
    text.nfkc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keyword(text: &str) -> Query {
        Query { keyword: text.into(), ..Query::default() }
    }

    #[test]
    fn the_key_is_frozen() {
        assert_eq!(
            keyword("海边小馆").lookup_id("amap"),
            "91e3522f672538903f12744f8c9f92aae8fc62c1084ed313661217e383eda554"
        );
        let full = Query {
            keyword: "Sea　Side（东门店）".into(),
            city: Some("杭州".into()),
            address: Some("云杉路 8号".into()),
            near: Some("东门".into()),
            phone: Some("0571-00000001".into()),
            location: Some(Point { lng: 120.1, lat: 30.25 }),
            notes: Some("二楼".into()),
            district: None,
        };
        assert_eq!(full.lookup_id("local:shops"), "9521865232335bcd42a3b4fe3eb6c842014cedce887e512140df4186ca92c907");
        let in_district = Query { district: Some("萧山区".into()), ..keyword("海边小馆") };
        assert_eq!(in_district.lookup_id("amap"), "782e77c54627f3f6f2f89299ee233eee81928e4f3c33e9328cf5d09812061e75");
    }

    #[test]
    fn width_case_and_spacing_do_not_change_the_key() {
        assert_eq!(keyword(" ＳＥＡ \u{a0}side ").lookup_id("amap"), keyword("sea side").lookup_id("amap"));
    }

    #[test]
    fn text_moved_to_another_field_changes_the_key() {
        let city = Query { city: Some("东门".into()), ..keyword("小馆") };
        let near = Query { near: Some("东门".into()), ..keyword("小馆") };
        assert_ne!(city.lookup_id("amap"), near.lookup_id("amap"));
    }
}
