//! `enrich report`, as a browser shows it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scene;

on_both_databases!(the_page_holds_every_part_and_no_markup_from_outside);

const HOSTILE: &str = "</script><!--<script>hacked=1</script><img src=x onerror=hacked=1>\"'&amp;";

/// The sample list with hostile text in every part of the page.
fn hostile_report(scene: &Scene) -> String {
    let list = std::fs::read_to_string(scene.path("list.csv")).unwrap();
    let quoted = format!("\"{}\"", HOSTILE.replace('"', "\"\""));
    scene.write("list.csv", format!("{list}A13,{quoted},北京,\nA14,{quoted},{quoted},\n"));
    scene.server.edit(|atlas| atlas.set("B0TEST0006", "address", HOSTILE));
    scene.run(&["--name", HOSTILE]).exits(1);
    scene.server.edit(|atlas| {
        for field in ["name", "address", "district", "keytag", "tag", "opening_hours"] {
            atlas.set("B0TEST0007", field, &format!("半山月 {HOSTILE}"));
        }
    });
    scene.run(&["--name", HOSTILE, "--refresh-after", "0s"]).exits(0);
    let text = HOSTILE.replace('\'', "''");
    scene.rows(&format!(
        "INSERT INTO review_sources VALUES ('amap:B0TEST0007', 1, 'https://food.example/a', '{text}', ''),
                                           ('amap:B0TEST0007', 2, 'javascript:hacked=1', 'trap', '');
         INSERT INTO review_points VALUES ('amap:B0TEST0007', 1, 'taste', '{text}', '汤头很鲜', ' data:text/html,x');
         INSERT INTO review_summaries VALUES ('amap:B0TEST0007', '{text}', NULL, 2, 'small', '2026-01-01T00:00:00.000Z')"
    ));
    scene.enrich(&["report"]).exits(0).prints("Wrote 9 restaurants to report.html");
    std::fs::read_to_string(scene.path("report.html")).unwrap()
}

fn the_page_holds_every_part_and_no_markup_from_outside(scene: &Scene) {
    let page = hostile_report(scene);
    assert_eq!([page.matches("<script").count(), page.matches("</script").count()], [2, 2]);
    for unwanted in ["<img", "<!--", "javascript:", "data:text", "href=\"http", "url(", "@import"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
    let part = |id: &str| page.split_once(&format!("id=\"{id}\"")).unwrap().1.split_once("</s").unwrap().0;
    assert!(page.contains("<span>Matched</span><b>10</b>") && page.contains("<span>Failed</span><b>1</b>"));
    let data: Value = serde_json::from_str(part("data").split_once('>').unwrap().1).unwrap();
    assert_eq!(data["restaurants"][5][0], format!("半山月 {HOSTILE}"));
    assert_eq!(data["restaurants"][5][18], json!([[HOSTILE, "https://food.example/a"], ["trap", null]]));
    assert_eq!(data["doubts"].as_array().unwrap().len(), 3);
    assert!(page.contains("unknown_city") && page.contains("Write the city as Amap does"));
    assert!(part("changes").contains("竹影巷3号"));
    let calls = scene.rows("SELECT amap_calls FROM runs ORDER BY id").remove(0);
    assert!(part("runs").contains(&format!(">0</td><td class=\"number\">{calls}<")), "{}", part("runs"));
}

#[test]
fn a_report_covers_every_list_unless_one_is_named() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    scene.write("other.csv", "keyword,city\n听涛阁中餐厅,杭州\n半山月面馆,杭州\n");
    scene.enrich(&["--input", "other.csv"]).exits(0);
    scene.enrich(&["report", "--name", "other.csv"]).exits(0).prints("Wrote 2 restaurants");
    let ran = scene.enrich(&["report", "--output", "-"]);
    ran.exits(0).prints("<h1>list.csv, other.csv</h1>").prints(r#"["list.csv:7","半山月面馆"],["other.csv:3","#);
    assert!(!ran.stdout.contains(&*scene.path("").to_string_lossy()), "the page tells where the lists are kept");
}

struct Chromium(PathBuf);

impl Chromium {
    fn find() -> Option<Self> {
        let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let mut on_path = folders.iter().flat_map(|folder| names.map(|name| folder.join(name)));
        let found = std::env::var_os("ENRICH_TEST_CHROMIUM").map(Into::into).or(on_path.find(|path| path.is_file()));
        if found.is_none() {
            let is_required = std::env::var_os("ENRICH_REQUIRE_CHROMIUM").is_some_and(|value| value == "1");
            assert!(!is_required, "there is no Chromium on PATH or in ENRICH_TEST_CHROMIUM");
            // Written past the test harness, which would hide it.
            let notice = b"skipped: no Chromium on PATH or in ENRICH_TEST_CHROMIUM\n";
            std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
        }
        found.map(Self)
    }

    /// The page's elements once its script has run. No host name resolves.
    fn render(&self, scene: &Scene, page: &str) -> String {
        scene.write("shown.html", page);
        let mut command = Command::new(&self.0);
        command.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
        command.args(["--disable-component-update", "--disable-sync", "--disable-quic", "--no-proxy-server"]);
        command.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,1000", "--dump-dom"]);
        #[cfg(unix)]
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", scene.path("profile").display()));
        let output =
            command.arg(url::Url::from_file_path(scene.path("shown.html")).unwrap().as_str()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// What `steps` return. The page loses its security policy, so that its escaping has to stand alone.
    fn drive(&self, scene: &Scene, page: &str, steps: &str) -> Value {
        let unguarded = page.replace("Content-Security-Policy", "Disarmed");
        let helpers = include_str!("report/driver.js");
        let shown = self.render(scene, &format!("{unguarded}<script>{helpers}\nanswer(() => {{ {steps} }});</script>"));
        let answer = shown.split_once("data-answer=\"").unwrap().1.split_once('"').unwrap().0;
        serde_json::from_str(&html_escape::decode_html_entities(answer)).unwrap()
    }
}

#[test]
fn hostile_text_is_shown_and_never_run() {
    let Some(chromium) = Chromium::find() else { return };
    let scene = Scene::new();
    let page = hostile_report(&scene);
    let steps = "search('半山月'); clickPlot();
        return { hacked: 'hacked' in window, images: document.images.length, title: texts('h1'), popup: texts('#popup a'),
                 names: names(), summary: texts('#restaurant-table td:last-child > div'),
                 doubts: texts('#doubt-table td:first-child'),
                 protocols: [...new Set(all('main a').map((link) => link.protocol))] };";
    let name = format!("半山月 {HOSTILE}");
    assert_eq!(
        chromium.drive(&scene, &page, steps),
        json!({
            "hacked": false, "images": 0, "title": [HOSTILE], "popup": [name], "names": [name],
            "summary": [format!("{HOSTILE}A model's summary")],
            "doubts": ["赤岩火锅line 12", "鲸落寿司line 13", format!("{HOSTILE}line 14")], "protocols": ["https:"],
        })
    );

    // As it is written, the page runs its own script and no other.
    let shown = chromium.render(&scene, &format!("{page}<script>document.body.remove()</script>"));
    assert!(shown.contains(r#"<a href="https://www.amap.com/place/B0TEST0001""#));
}

#[test]
fn search_filters_and_sorting_drive_the_table_the_charts_and_the_plot() {
    let Some(chromium) = Chromium::find() else { return };
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    let page = scene.enrich(&["report", "--output", "-"]).exits(0).stdout.clone();
    let steps = "const seen = { medians: texts('figcaption span') };
        sortBy('Price'); seen.cheapest = texts('#restaurant-table td:nth-child(5)');
        sortBy('Price'); seen.dearest = names()[0];
        sortBy('Rating'); seen.best = [names()[0], names()[8]];
        search('火锅 （星澜'); seen.found = [names(), texts('#restaurant-count')];
        search('青禾'); choose('city', '杭州市'); seen.prices = texts('#prices .bars span:first-child');
        choose('district', '西湖区'); clickPlot(); seen.links = all('#popup a').map((link) => link.href);
        seen.isDrawn = isDrawnAtCentre();
        search('no such thing'); seen.none = [names(), isDrawnAtCentre()];
        return seen;";
    assert_eq!(
        chromium.drive(&scene, &page, steps),
        json!({
            "medians": ["median 4.5 · unknown for 1", "median 90 · unknown for 1"],
            "cheapest": ["¥26", "¥35", "¥80", "¥88", "¥92", "¥120", "¥128", "¥134", ""],
            "dearest": "赤岩火锅(星澜广场店)",
            "best": ["雾屿咖啡(云杉路店)", "拾穗饺子馆"],
            "found": [["赤岩火锅(星澜广场店)"], ["1 of 9"]],
            "prices": ["", "", "", "3", "", "", "", ""],
            "links": ["https://www.amap.com/place/B0TEST0001"],
            "isDrawn": true,
            "none": [[], false],
        })
    );
}

#[test]
fn a_long_table_is_shown_a_page_at_a_time() {
    let Some(chromium) = Chromium::find() else { return };
    let scene = Scene::new();
    scene.samples(35);
    scene.run(&[]).exits(0);
    let page = scene.enrich(&["report", "--output", "-"]).exits(0).stdout.clone();
    let steps = "const next = all('#restaurant-table .pager button')[1];
        return [0, 1, 2].map(() => { const page = [names()[0], names().length, next.disabled]; next.click(); return page; });";
    assert_eq!(
        chromium.drive(&scene, &page, steps),
        json!([["样品餐厅0号", 15, false], ["样品餐厅15号", 15, false], ["样品餐厅30号", 5, true]])
    );
}
