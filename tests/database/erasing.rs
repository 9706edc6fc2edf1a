//! `enrich forget --erase`.

use serde_json::json;

use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(
    a_list_leaves_no_trace_and_others_lose_nothing,
    one_row_goes_and_the_rest_stays,
    a_customer_whose_row_passed_to_another_goes_too
);

const ROWS: &str = "no,keyword,city,address,phone,owner
K1,赤岩火锅,杭州,,,甲秘书
K2,半山月面馆,杭州,乙暗巷9号,0571-55550002,乙秘书
K3,丙密小厨,杭州,,,丙秘书
K4,丁密小厨,丁密城,,,丁秘书
K5,样品餐厅5号,杭州,,,戊秘书
K6,,杭州,,,己秘书
";

/// Two nights of a list with decisions, an edit, failures and an alert that the robot has not taken.
fn use_the_list(scene: &Scene) {
    scene.server.script(|request| (request.path == "/robot").then(|| Response::json(200, &json!({ "errcode": 1 }))));
    for rows in [ROWS.replace("丙密小厨", "丙旧小厨"), ROWS.into()] {
        scene.write("list.csv", rows);
        let mut run = scene.command(&["--input", "list.csv", "--name", "机密名单", "--id-column", "no"]);
        Ran::of(run.env("ENRICH_NOTIFY_URL", format!("{}/robot", scene.server.url))).prints("6 rows");
    }
    scene.enrich(&["review", "--id", "K1", "--choose", "amap:B0TEST0005", "--by", "甲经理"]).exits(0);
    assert!(scene.count("outbox") > 0 && scene.count("differences") > 0);
}

/// Those of `words` that are in a table, or anywhere in a SQLite file or its log.
fn found<'a>(scene: &Scene, words: &[&'a str]) -> Vec<&'a str> {
    let files = ["enrich.db", "enrich.db-wal"].map(|name| std::fs::read(scene.path(name)).unwrap_or_default());
    let everything = String::from_utf8_lossy(&files.concat()).into_owned() + &scene.database.dump();
    words.iter().copied().filter(|word| everything.contains(word)).collect()
}

fn a_list_leaves_no_trace_and_others_lose_nothing(scene: &Scene) {
    scene.write("other.csv", "keyword,city\n样品餐厅5号,杭州\n样品餐厅6号,杭州\n");
    scene.enrich(&["--input", "other.csv"]).exits(0);
    use_the_list(scene);
    scene.write("twin.csv", "no,keyword,city,address,phone,owner\nK1,赤岩火锅,杭州,,,甲秘书\n");
    scene.enrich(&["--input", "twin.csv"]).exits(0).prints("1 matched");
    let words = ["机密名单", "乙秘书", "己秘书", "乙暗巷", "55550002", "丙密", "丙旧", "丁密", "甲经理"];
    assert_eq!(found(scene, &words), words);

    scene.enrich(&["forget", "机密名单"]).exits(0);
    scene.enrich(&["forget", "机密名单", "--erase"]).exits(0).prints("6 rows, 1 decisions");
    assert_eq!(found(scene, &words), [""; 0]);
    assert_eq!(scene.count("results WHERE decided_by = 'person'"), 0);
    scene.server.take_requests();
    scene.enrich(&["--input", "other.csv", "--redo"]).exits(0).prints("2 matched");
    assert_eq!(scene.server.take_searches().len(), 0);
    scene.enrich(&["forget", "机密名单", "--erase"]).exits(2).logs("no list called");
}

fn one_row_goes_and_the_rest_stays(scene: &Scene) {
    use_the_list(scene);
    scene.enrich(&["forget", "机密名单", "--id", "K2"]).exits(2).logs("--erase");
    scene.enrich(&["forget", "机密名单", "--erase", "--id", "K9"]).exits(2).logs("no row with the id K9");
    for (id, words) in [("K2", ["乙秘书", "乙暗巷"]), ("K3", ["丙密", "丙旧"]), ("K4", ["丁密", "丁秘书"])]
    {
        let erased = scene.enrich(&["forget", "机密名单", "--erase", "--id", id, "--json"]).exits(0).json();
        assert_eq!((&erased["rows"], found(scene, &words)), (&json!(1), Vec::new()));
    }
    scene.enrich(&["status"]).exits(0).prints("机密名单: 3 rows; 2 matched");
    let kept: Vec<_> = ROWS.lines().filter(|line| !["K2", "K3", "K4"].contains(&&line[..2])).collect();
    scene.write("list.csv", kept.join("\n"));
    scene.server.take_requests();
    scene.run(&["--name", "机密名单", "--id-column", "no"]).exits(0).prints("3 rows: 2 matched");
    assert_eq!((scene.server.take_requests().len(), scene.count("decisions")), (0, 1));
}

fn a_customer_whose_row_passed_to_another_goes_too(scene: &Scene) {
    let run = |rows: &str, flags: &[&str]| {
        scene.write("list.csv", rows);
        scene.run(&[&["--name", "shops"], flags].concat());
    };
    run(ROWS, &["--id-column", "no"]);
    scene.enrich(&["review", "--id", "K1", "--choose", "amap:B0TEST0005"]).exits(0);
    // One month is run without the id column, and the next with it again.
    let later = ROWS.replace("K1,", "K9,");
    run(&later, &[]);
    assert_eq!(scene.rows("SELECT status FROM results WHERE line = 2"), ["ambiguous"]);
    run(&later, &["--id-column", "no"]);
    assert_eq!(scene.count("row_decisions"), 1);
    scene.enrich(&["forget", "shops", "--erase", "--id", "K1"]).exits(0);
    assert_eq!((found(scene, &["\"K1\""]), scene.count("results")), (Vec::new(), 6));
    assert_eq!(scene.count("row_decisions"), 0);
}

#[test]
fn the_lists_uploads_go_too() {
    let scene = Scene::new();
    scene.run(&["--name", "shops"]).exits(0);
    let folders = [("a", "shops"), ("b", "other")].map(|(digit, name)| {
        let folder = format!("enrich.db.uploads/{}", digit.repeat(32));
        scene.write(&format!("{folder}/upload.json"), json!({ "file": "a.csv", "lists": [name] }).to_string());
        scene.path(&folder)
    });
    scene.enrich(&["forget", "shops", "--erase"]).exits(0).prints("1 uploads");
    assert_eq!(folders.map(|folder| folder.exists()), [false, true]);
}
