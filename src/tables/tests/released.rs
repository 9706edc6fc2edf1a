use super::*;

#[test]
fn a_row_that_is_now_read_otherwise_also_gives_its_query_in_the_released_reading() {
    for (text, as_released) in [
        ("name,branchname\n海边小馆,东门店", "name\n海边小馆"),
        ("品牌,门店名称\n海边小馆,东门店", "name\n东门店"),
        ("店名,城市/地区,经营场所,loc\n海边小馆,成都,云杉路8号,104.1 30.6", "name\n海边小馆"),
        ("店名,经度_84,纬度_84\n海边小馆,120.1,30.2", "name,lng,lat\n海边小馆,120.1,30.2"),
    ] {
        assert_eq!(read(text).1[0].released_query.as_ref(), queries(as_released).first(), "{text}");
    }
    let released = |text: &str| read(text).1.remove(0).released_query.unwrap();
    assert_eq!(released("name\nSalt &amp; Lime").keyword, "Salt &amp; Lime");
    assert_eq!(released("name,lng,lat\n甲,1,1").location.unwrap().to_string(), "1.000000,1.000000");
    assert_eq!(released("name,详情页地址\n甲,http://a.example").address.as_deref(), Some("http://a.example"));
}

#[test]
fn a_row_that_is_read_as_before_has_no_other_query() {
    for text in [CLEAN, "name,branch\nSalt & Lime,\n"] {
        assert!(read(text).1.iter().all(|row| row.released_query.is_none()), "{text}");
    }
}
