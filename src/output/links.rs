//! Links that are safe to put in a file.

use url::Url;
use url::form_urlencoded::byte_serialize;

use crate::domain::coordinates::Point;

/// Amap's documented link to the place, which also opens its phone app, or for a local place a marker at its coordinates.
pub fn amap_link(place_id: &str, name: &str, location: Option<Point>) -> Option<String> {
    let encoded = |text: &str| byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20");
    Some(match place_id.strip_prefix("amap:") {
        Some(id) => format!("https://uri.amap.com/marker?poiid={}", encoded(id)),
        None => format!("https://uri.amap.com/marker?position={}&name={}", location?, encoded(name)),
    })
}

/// `None` unless it is an `http(s)` address.
pub fn web_link(address: &str) -> Option<String> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_stays_within_its_part_of_the_link() {
        assert_eq!(amap_link("amap:B01/../x?", "", None).unwrap(), "https://uri.amap.com/marker?poiid=B01%2F..%2Fx%3F");
        assert_eq!(
            amap_link("local:shops:7", "A&B #1", Some(Point { lng: 120.1, lat: 30.2 })).unwrap(),
            "https://uri.amap.com/marker?position=120.100000,30.200000&name=A%26B%20%231"
        );
        assert_eq!(amap_link("local:shops:7", "Nowhere", None), None);
    }
}
