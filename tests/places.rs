//! `--places`: a local file as the source.

use crate::support::Scene;

const FACTS: &str = "SELECT name, address, city, rating, price, phone, opening_hours, lng, lat FROM results \
                     WHERE status = 'matched' ORDER BY line";

#[test]
fn an_export_can_be_the_source_of_the_next_run() {
    let first = Scene::new();
    first.run(&[]).exits(0);
    for file in ["dump.csv", "dump.geojson", "translated.csv"] {
        let flags = if file == "translated.csv" { &["--translate", "--locale", "zh"][..] } else { &[] };
        first.enrich(&[&["export", "--output", file], flags].concat()).exits(0);
        let second = Scene::new();
        second.list(&first.rows("SELECT name FROM results WHERE status = 'matched' AND city = '杭州市' ORDER BY line"));
        second.run(&["--places", first.path(file).to_str().unwrap()]).exits(0);
        assert_eq!(second.rows(FACTS), first.rows(&FACTS.replace("WHERE", "WHERE city = '杭州市' AND")), "{file}");
        assert_eq!(second.server.take_requests().len(), 0);
    }
}

#[test]
fn an_openstreetmap_extract_keeps_its_ids_and_its_coordinates() {
    let scene = Scene::new();
    scene.write("osm.csv", "osm_type,osm_id,lon,lat,name,name:en,amenity\nway,7,116.404,39.915,松果咖啡,Pinecone,cafe\nnode,8,116.4,39.9,,,cafe\n");
    scene.list(&["pinecone"]);
    scene.run(&["--places", "osm.csv"]).exits(0).logs("osm.csv, line 3: left out, because it has no name");
    assert_eq!(
        scene.rows("SELECT place_id, lng, lng_wgs84, lat_wgs84 FROM results"),
        ["local:osm:way/7|116.410244|116.404|39.915"]
    );
}

#[test]
fn a_place_that_is_added_to_the_file_is_found_by_the_next_run() {
    let scene = Scene::new();
    scene.list(&["半亩塘"]);
    for (rows, status) in
        [("渡口人家,120.1,30.1\n", "not_found"), ("渡口人家,120.1,30.1\n半亩塘,120.2,30.2\n", "matched")]
    {
        scene.write("shops.csv", format!("名称,经度,纬度\n{rows}"));
        scene.run(&["--places", "shops.csv"]).exits(0);
        assert_eq!(scene.rows("SELECT status FROM results"), [status]);
    }
}

#[test]
fn a_file_that_holds_no_places_stops_the_run() {
    let scene = Scene::new();
    scene.write("notes.csv", "date,text\n1,2\n");
    scene.run(&["--places", "notes.csv"]).exits(2).logs("its columns are: date, text");
    scene.run(&["--places", "missing.csv"]).exits(2).logs("missing.csv");
}

#[test]
fn what_a_file_of_places_holds_and_is_not_used_is_in_the_log() {
    let scene = Scene::new();
    scene.list(&["半亩塘"]);
    scene.write("shops.csv", "店名,人均,口味\n半亩塘,¥66,8.1\n渡口人家,50-100,7\n云边小馆,很贵,7\n");
    scene.run(&["--places", "shops.csv"]).exits(0).logs("not used: \"口味\"").logs("line 3: the price").logs("2 rows");
    assert_eq!(scene.rows("SELECT CAST(price AS INTEGER) FROM results"), ["66"]);
}

#[test]
fn overpass_overture_and_a_column_of_geometries_are_read() {
    let files = [
        (
            "overpass.json",
            r#"{"elements": [{"type": "node", "id": 1, "lat": 39.9, "lon": 116.4},
            {"type": "way", "id": 7, "center": {"lat": 39.915, "lon": 116.404}, "tags": {"name": "半亩塘", "amenity": "cafe"}}]}"#,
        ),
        (
            "overture.geojson",
            r#"{"type": "FeatureCollection", "features": [{"type": "Feature", "id": "08f",
            "geometry": {"type": "Point", "coordinates": [116.404, 39.915]}, "properties": {"names": {"primary": "半亩塘"}}}]}"#,
        ),
        ("postgis.csv", "name,geom\n半亩塘,SRID=4326;POINT(116.404 39.915)\n"),
    ];
    for (file, text) in files {
        let scene = Scene::new();
        scene.write(file, text);
        scene.list(&["半亩塘"]);
        scene.run(&["--places", file]).exits(0);
        assert_eq!(scene.rows("SELECT name, lng FROM results"), ["半亩塘|116.410244"], "{file}");
    }
}
