//! What a list says beside its names: districts, a brand, and the datum of its coordinates.

use crate::support::Scene;

fn answers(scene: &Scene) -> Vec<String> {
    scene.rows("SELECT COALESCE(place_id, 'none') FROM results ORDER BY line")
}

#[test]
fn a_district_chooses_between_namesakes_and_rules_out_other_districts() {
    let scene = Scene::new();
    scene.server.edit(|atlas| {
        for (id, name, lng) in [("A1", "松果小厨", 120.2), ("A2", "松果小厨", 120.1), ("B1", "渡口人家", 120.3)]
        {
            atlas.add(id, name, lng, 30.2);
        }
        atlas.set("A2", "district", "西湖区");
        atlas.set("A2", "adcode", "330106");
        atlas.set("B1", "address", "渡口巷4号");
    });
    // The last two are a shop on a border, and a district that was abolished.
    let rows = "松果小厨,杭州,滨江区,\n松果小厨,杭州,西湖,\n渡口人家,杭州,西湖区,\n渡口人家,杭州,西湖区,渡口巷4号\n渡口人家,杭州,下城区,\n";
    for (header, flags) in [("区县", &[][..]), ("辖地", &["--district-column", "辖地"])] {
        scene.write("list.csv", format!("店名,城市,{header},地址\n{rows}"));
        scene.run(flags).exits(0);
        assert_eq!(answers(&scene), ["amap:A1", "amap:A2", "none", "amap:B1", "amap:B1"], "{header}");
        assert_eq!(scene.count("results WHERE reason LIKE '%下城区%not in the district list%'"), 1);
    }
}

#[test]
fn a_list_of_branch_names_costs_nothing_until_its_brand_is_given() {
    let scene = Scene::new();
    scene.list(&["云杉路店", "星澜广场店", "白鹭湾店"]);
    scene.run(&[]).exits(2).logs("--list-brand");
    assert_eq!(scene.server.take_requests().len(), 0);
    scene.run(&["--list-brand", "青禾小馆"]).exits(0);
    assert_eq!(answers(&scene), ["amap:B0TEST0001", "amap:B0TEST0002", "amap:B0TEST0003"]);
    scene.run(&["--list-brand", "none", "--name", "whole"]).exits(0);
}

#[test]
fn coordinates_from_baidu_are_noticed_and_pick_the_right_branch() {
    let scene = Scene::new();
    let as_baidu = |lng: f64| coordtransform::gcj02_to_bd09(lng, 30.2);
    let shops = [("渡口人家", 120.3), ("半亩塘", 120.34), ("石榴面馆", 120.38), ("山雀烤鱼", 120.42)];
    scene.server.edit(|atlas| {
        shops.iter().enumerate().for_each(|(n, (name, lng))| atlas.add(&format!("S{n}"), name, *lng, 30.2));
        atlas.add("RIGHT", "松杯咖啡(江口店)", 120.25, 30.2);
        atlas.add("WRONG", "松杯咖啡(桥头店)", as_baidu(120.25).0, as_baidu(120.25).1);
    });
    let row = |(name, lng): &(&str, f64)| format!("{name},杭州,{:.6},{:.6}\n", as_baidu(*lng).0, as_baidu(*lng).1);
    let rows: String = [("松杯咖啡", 120.25)].iter().chain(&shops).map(row).collect();
    scene.write("list.csv", format!("name,city,lng,lat\n{rows}"));
    let summary = scene.run(&["--json"]).exits(0).json();
    assert!(summary["warnings"].to_string().contains("--input-datum bd09"), "{summary}");
    assert_eq!(answers(&scene)[0], "amap:RIGHT");
    assert_eq!(scene.count("lists WHERE layout LIKE '%bd09%'"), 1);

    // The datum lasts through an edit of the file, which pays for nothing again.
    scene.server.take_requests();
    scene.write("list.csv", format!("name,city,lng,lat\n{rows}\n"));
    scene.run(&[]).exits(0);
    assert_eq!((answers(&scene)[0].as_str(), scene.server.take_searches().len()), ("amap:RIGHT", 0));

    scene.run(&["--input-datum", "gcj02"]).exits(0);
    assert_eq!(answers(&scene)[0], "amap:WRONG");
}
