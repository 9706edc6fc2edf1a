use super::*;
use crate::domain::coordinates::Point;

fn locations(text: &str) -> Vec<Option<String>> {
    queries(text).iter().map(|query| query.location.map(|point| point.to_string())).collect()
}

#[test]
fn odd_spaces_are_ignored_in_queries_and_kept_in_cells() {
    let typed = "\u{3000}海边\u{200B}小馆\u{A0} 东门店\u{FEFF} ";
    let (_, rows) = read(format!("店名,城市,地址\n{typed},\u{202D}杭州\u{202C},\u{200B}\u{3000}\n"));
    let expected = Query { keyword: "海边小馆 东门店".into(), city: Some("杭州".into()), ..Query::default() };
    assert_eq!(rows[0].query, Ok(expected));
    assert_eq!((&rows[0].keyword[..], &rows[0].cells[0].1[..]), (typed, typed));
}

#[test]
fn a_typed_keyword_is_read_like_a_row() {
    assert_eq!(typed_query(" 海边\u{200B}小馆", Some("杭州 ")).unwrap(), queries("店名,城市\n海边小馆,杭州\n")[0]);
    assert_says(&typed_query("\u{3000}", None).unwrap_err(), &["empty"]);
}

#[test]
fn the_default_city_fills_only_cells_that_say_nothing() {
    let text = "店名,城市\n甲,宁波\n乙,\n丙,N/A\n丁,330100.0\n";
    let cities = queries_with(text, &options(|o| o.city = Some(" 杭州".into()))).into_iter().map(|q| q.city.unwrap());
    assert_eq!(cities.collect::<Vec<_>>(), ["宁波", "杭州", "杭州", "330100"]);
}

#[test]
fn a_row_without_a_usable_keyword_fails_alone() {
    let (longest, too_long) = ("馆".repeat(200), "馆".repeat(201));
    let (_, rows) = read(format!("店名,城市\n ,杭州\n{too_long},\n#REF!,\n海\u{FFFD}小馆,\n????,\n{longest},\n"));
    for (row, cause) in rows.iter().zip(["no keyword", "201 characters", "#REF!", "garbled", "garbled"]) {
        assert_says(row.query.as_ref().unwrap_err(), &[cause]);
    }
    assert_eq!((rows[5].line, &rows[5].query.as_ref().unwrap().keyword), (7, &longest));
}

#[test]
fn phone_numbers_are_restored_when_all_their_digits_remain() {
    let text =
        "店名,电话\n甲,1.3800000001E+10\n乙,13800000001.0\n丙,=\"057100000001\"\n丁,'+86 571 0001\n戊,1.38E+10\n";
    let phones: Vec<_> = queries(text).into_iter().map(|query| query.phone.unwrap_or_default()).collect();
    assert_eq!(phones, ["13800000001", "13800000001", "057100000001", "+86 571 0001", ""]);
    assert_says(&read(text).0.warnings[0], &["line 6", "1.38E+10"]);
}

#[test]
fn coordinates_are_read_in_their_usual_spellings() {
    for text in [
        "店名,经度,纬度\n甲,120.15,30.25",
        "店名,经度,纬度\n甲,30.25,120.15",
        "name;lng;lat\n甲;120,15;30,25",
        "name,lon,lat\n甲,120.15°E,30.25° N",
        "店名,经度,纬度\n甲,东经120°9′0″,北纬３０°15′",
        "name,\"lng,lat\"\n甲,\"120.15,30.25\"",
        "name,LatLng\n甲,\"(30.25, 120.15)\"",
        "店名,经纬度\n甲,120.15，30.25",
        "name,location\n甲,\"120.15,30.25\"",
        "店名,经度\n甲,120.15 30.25",
    ] {
        assert_eq!(locations(text), [Some("120.150000,30.250000".into())], "{text}");
    }
}

#[test]
fn a_header_that_puts_latitude_first_is_believed_outside_china() {
    assert_eq!(locations("name,lat/lng\n甲,\"48.85,2.35\""), [Some("2.350000,48.850000".into())]);
}

#[test]
fn a_location_column_of_words_is_an_address() {
    assert_eq!(queries("name,location\n甲,云杉路8号")[0].address.as_deref(), Some("云杉路8号"));
}

#[test]
fn blank_and_zero_coordinates_are_none() {
    assert_eq!(locations("name,lng,lat\n甲,,\n乙,0,0\n丙,NaN,NaN\n"), [None, None, None]);
}

#[test]
fn unreadable_coordinates_fail_their_row() {
    let (_, rows) = read("name,lng,lat\n甲,inf,30.2\n乙,东边,30.2\n丙,13375000,3535000\n");
    assert_eq!(rows.len(), 3);
    for row in rows {
        assert_says(&row.query.unwrap_err(), &["coordinates"]);
    }
}

#[test]
fn half_a_pair_of_coordinates_is_reported_and_not_used() {
    let text = "name,lng,lat\n甲,120.15,\n乙,n/a,30.25\n";
    assert_eq!(locations(text), [None, None]);
    assert_eq!(read(text).0.warnings.len(), 1);
    assert_says(&read(text).0.warnings[0], &["line 2", "coordinate"]);

    let (layout, rows) = read("name,lng\n甲,120.15\n");
    assert_eq!(rows[0].query.as_ref().unwrap().location, None);
    assert_says(&layout.warnings[0], &["--lat-column"]);
}

#[test]
fn coordinates_are_converted_from_the_given_datum() {
    let text = "name,lng_wgs84,lat_wgs84\n甲,120.15,30.25\n";
    let location = queries_with(text, &options(|o| o.datum = Some(Datum::Wgs84)))[0].location;
    assert_eq!(location, Point::new(120.15, 30.25, Datum::Wgs84));
    assert_eq!(
        queries_with(text.replace("_wgs84", ""), &options(|o| o.datum = Some(Datum::Wgs84)))[0].location,
        location
    );
}

#[test]
fn a_header_that_names_its_datum_sets_it_unless_the_user_does() {
    for (header, datum) in [
        ("经度_84,纬度_84", Datum::Wgs84),
        ("lng(WGS-84),lat(WGS-84)", Datum::Wgs84),
        ("wgs84_x,wgs84_y", Datum::Wgs84),
        ("bd_lng,bd_lat", Datum::Bd09),
        ("百度经度,百度纬度", Datum::Bd09),
        ("高德经度,高德纬度", Datum::Gcj02),
    ] {
        assert_eq!(
            queries(format!("name,{header}\n甲,120.15,30.25"))[0].location,
            Point::new(120.15, 30.25, datum),
            "{header}"
        );
    }
    let (layout, rows) =
        read_with("name,bd_lng,bd_lat\n甲,120.15,30.25", &options(|o| o.datum = Some(Datum::Wgs84))).unwrap();
    assert_eq!(rows[0].query.as_ref().unwrap().location, Point::new(120.15, 30.25, Datum::Wgs84));
    assert_says(&layout.warnings[0], &["bd_lng", "wgs84", "bd09"]);
}

#[test]
fn coordinates_far_from_the_rows_country_are_blank_and_counted() {
    let text = "name,city,lng,lat\n甲,杭州,-122.41,37.78\n乙,,1,1\n丙,丽水,-999,-999\n丁,丽水市,4.9e-324,30.2\n戊,巴黎,2.35,48.85\n";
    assert_eq!(locations(text), [None, None, None, None, Some("2.350000,48.850000".into())]);
    assert_says(&warnings(text), &["line 2", "-122.41", "4 rows"]);
    assert_eq!(locations("name,lng,lat\n甲,120.1,30.2\n乙,120.2,30.2\n丙,-122.41,37.78\n")[2], None);
}

#[test]
fn a_web_pages_escapes_are_undone_in_queries_and_kept_in_cells() {
    let text = "name,address\nSalt &amp; Lime,Fir &amp;amp; Oak\nChen&#39;s,\nM&M;R&B,\n";
    assert_eq!(keywords(text), ["Salt & Lime", "Chen's", "M&M;R&B"]);
    assert_eq!(queries(text)[0].address.as_deref(), Some("Fir & Oak"));
    assert_eq!(read(text).1[0].keyword, "Salt &amp; Lime");
}

#[test]
fn a_figure_is_one_number_among_its_units() {
    use crate::reader::cells::figure;
    for (text, value) in [
        ("4.5/5", 4.5),
        ("￥８８/人", 88.0),
        ("¥1,288.00", 1288.0),
        ("HK$88", 88.0),
        ("暂无评分", 0.0),
        ("人均：-", 0.0),
    ] {
        assert_eq!(figure(text), Some(value), "{text}");
    }
    for text in ["50-100元", "128条评论", "1.2万", "四星", "$$", "inf"] {
        assert_eq!(figure(text), None, "{text}");
    }
}

#[test]
fn only_text_that_starts_like_a_formula_is_guarded() {
    for text in
        ["=1+1", "+8657100000001", "-2+3", "-", "-inf", "@SUM(A1)", "\tx", "\rx", "'=1", " =1+1", "\u{3000}\n@x"]
    {
        assert_eq!(guard_formula(text), format!("'{text}"));
    }
    for text in ["-3.5", "4.7", "海边小馆", "'Tis", "a=b", ""] {
        assert_eq!(guard_formula(text), text);
    }
}

#[test]
fn a_point_in_one_cell_is_read_in_the_datum_that_it_names() {
    let plain = Point { lng: 120.0, lat: 30.0 };
    let gps = Point::new(120.0, 30.0, Datum::Wgs84).unwrap();
    for (cell, point) in [
        ("POINT(120 30)", plain),
        ("SRID=4326;POINT Z (120 30 7)", gps),
        ("01010000000000000000005E400000000000003E40", plain),
        ("0101000020E61000000000000000005E400000000000003E40", gps),
        (r#"{"type": "Point", "coordinates": [120, 30]}"#, gps),
        ("{'lat': 30, 'lng': 120}", plain),
    ] {
        let text = format!("name,geom\n甲,\"{}\"\n", cell.replace('"', "\"\""));
        assert_eq!(locations(&text), [Some(point.to_string())], "{cell}");
    }
}

#[test]
fn a_hint_that_is_not_readable_text_fails_its_row() {
    let (_, rows) = read("店名,地址\n甲,云\u{FFFD}路8号\n乙,\\xe4ba91\n丙,äº‘æ\u{9d}‰è·¯\n丁,云杉路8号\n");
    assert_eq!(rows.iter().map(|row| row.query.is_ok()).collect::<Vec<_>>(), [false, false, false, true]);
    assert_says(rows[0].query.as_ref().unwrap_err(), &["address", "not readable"]);
}

#[test]
fn a_header_gives_no_role_that_its_values_belie() {
    let found = queries("店名,区域,电话,附近\n甲,华东大区,1,500米\n乙,华南大区,0,80米\n");
    assert_eq!(found[0], Query { keyword: "甲".into(), ..Query::default() });
    assert_eq!(queries("店名,区域\n甲,滨江区\n")[0].district.as_deref(), Some("滨江区"));
}
