//! Measures the release binary against the tests' server: `cargo bench`, or `cargo bench -- rate cpu` for some parts.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run has nothing to report")]

mod compare;
mod measure;
mod page;
#[allow(dead_code, unused_imports, unused_macros, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use self::measure::{measure, measure_commands, measure_report};
use self::support::amap::{refusal, sample_keyword};
use self::support::{Request, Response, Scene};

const AGENT: [&str; 4] = ["--model", "first", "--agent", "always"];
/// With its sample restaurant, a reply is as long as a page of Amap's usually is.
const DECOYS: usize = 19;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 13] = [
        ("rate", rate),
        ("cpu", cpu),
        ("sqlite", || scale("SQLite", || Some(Scene::new()))),
        ("postgres", || scale("Postgres", Scene::on_postgres)),
        ("refresh", || refresh("SQLite", || Some(Scene::new()))),
        ("refresh-postgres", || refresh("Postgres", Scene::on_postgres)),
        ("table", table),
        ("reload", reload),
        ("workbook", workbook),
        ("compare", compare::run),
        ("known", known),
        ("census", census),
        ("places", places),
    ];
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}

fn with_samples(scene: Scene, rows: usize) -> Scene {
    scene.samples(rows);
    scene.server.edit(|atlas| atlas.decoys = DECOYS);
    scene
}

/// A model that takes the first candidate.
fn first_candidate(request: &Request) -> Option<Response> {
    let question = request.body["messages"][1]["content"].as_str()?;
    let id = question.split(|c: char| !c.is_ascii_alphanumeric()).find(|word| word.starts_with("B1"))?;
    let content = json!({ "place_id": id, "reason": "the first" }).to_string();
    let choice = json!({ "message": { "role": "assistant", "content": content }, "finish_reason": "stop" });
    Some(Response::json(
        200,
        &json!({ "choices": [choice], "usage": { "prompt_tokens": 900, "completion_tokens": 20 } }),
    ))
}

/// How much of the allowed rate a whole run uses, against a server that throttles anything above it.
fn rate() {
    const SECONDS: usize = 30;
    /// The second, less some jitter between sending and arriving.
    const WINDOW: Duration = Duration::from_millis(970);
    let plain = [1, 2].into_iter().flat_map(|lists| [3, 30, 100].map(|qps| (qps, lists, false)));
    for (qps, lists, agent) in plain.chain([(30, 1, true)]) {
        let rows = qps * SECONDS;
        let scene = with_samples(Scene::new(), rows);
        let (recent, throttled) = (Mutex::new(VecDeque::<Instant>::new()), Arc::new(AtomicUsize::new(0)));
        let refused = throttled.clone();
        scene.server.script(move |request| {
            let after =
                |milliseconds, response| Some(Response::After(Duration::from_millis(milliseconds), Box::new(response)));
            if let Some(answer) = first_candidate(request) {
                return after(800, answer);
            }
            let mut recent = recent.lock().unwrap();
            recent.retain(|arrived| arrived.elapsed() < WINDOW);
            if request.is_search() && recent.len() >= qps {
                refused.fetch_add(1, Ordering::Relaxed);
                return after(80, refusal("10021", "CUQPS_HAS_EXCEEDED_THE_LIMIT"));
            }
            recent.extend(request.is_search().then(Instant::now));
            after(80, Response::Amap)
        });
        let (flags, mode) = if agent { (&AGENT[..], " with --agent always") } else { (&[][..], "") };
        let (names, rate) = (&["a.csv", "b.csv"][..lists], qps.to_string());
        for (list, name) in names.iter().enumerate() {
            let keywords = (list..rows).step_by(lists).map(|row| sample_keyword(row) + ",杭州\n");
            scene.write(name, format!("keyword,city\n{}", keywords.collect::<String>()));
        }
        let commands: Vec<_> =
            names.iter().map(|name| [&["--input", name, "--amap-qps", &rate], flags].concat()).collect();
        let run = measure_commands(&scene, &commands.iter().map(Vec::as_slice).collect::<Vec<_>>());
        assert_eq!(scene.count("results WHERE status = 'matched'"), rows);
        let share = 100.0 * rows as f64 / run.wall.as_secs_f64() / qps as f64;
        let throttled = throttled.load(Ordering::Relaxed);
        println!("rate {qps}/s, lists: {lists}{mode}: {share:.1}% used, {throttled} calls throttled");
    }
}

fn cpu() {
    const ROWS: usize = 5000;
    let scene = with_samples(Scene::new(), ROWS);
    scene.server.script(first_candidate);
    let run = measure(&scene, ROWS, &AGENT);
    println!("CPU with --agent always: {:.2} ms a keyword", run.cpu.as_secs_f64() * 1000.0 / ROWS as f64);
}

fn scale(database: &str, new_scene: fn() -> Option<Scene>) {
    for rows in [20_000, 200_000] {
        let Some(scene) = new_scene().map(|scene| with_samples(scene, rows)) else { return };
        let (first, again) = (measure(&scene, rows, &[]), measure(&scene, rows, &[]));
        assert_eq!((first.searches, again.searches), (rows, 0));
        let report = measure_report(&scene);
        println!("the page on {database}, {rows} rows: {}", page::measure(&scene));
        let kilobytes_a_row = || size(&scene) as f64 / 1024.0 / rows as f64;
        let with_cache = kilobytes_a_row();
        measure(&scene, rows, &["--cache-for", "0s"]);
        println!(
            "{database}, {rows} rows: {:.1?} ({:.2} ms a row), peak {:.0} MB; rerun {:.1?}; \
             {with_cache:.1} KB a keyword, and {:.1} KB once cache and traces have expired; report: {report}",
            first.wall,
            first.wall.as_secs_f64() * 1000.0 / rows as f64,
            first.peak_megabytes,
            again.wall,
            kilobytes_a_row(),
        );
    }
}

/// In bytes. Postgres gives space back when autovacuum comes round, which this does not wait for.
fn size(scene: &Scene) -> u64 {
    if !scene.database.is_postgres() {
        return scene.path("enrich.db").metadata().unwrap().len();
    }
    scene.rows("VACUUM");
    scene.rows("SELECT pg_database_size(current_database())")[0].parse().unwrap()
}

/// A night on which everything is stale: finding ten places that are due, and then reading them all again.
fn refresh(database: &str, new_scene: fn() -> Option<Scene>) {
    for rows in [20_000, 200_000] {
        let Some(scene) = new_scene() else { return };
        scene.samples(rows);
        measure(&scene, rows, &[]);
        let few = measure(&scene, rows, &["--refresh-after", "0s", "--limit", "10"]);
        let all = measure(&scene, rows, &["--refresh-after", "0s"]);
        assert_eq!(all.summaries[0]["refreshed"], rows);
        println!("refresh on {database}, {rows} rows: {all}; with --limit 10: {few}");
    }
}

/// Reading the user's own table: at first, unchanged, and with one row edited. `--limit` leaves the lookups out.
fn table() {
    for rows in [20_000, 200_000] {
        for (database, scene) in [("SQLite", Some(Scene::new())), ("Postgres", Scene::on_postgres())] {
            let Some(scene) = scene else { continue };
            scene.database.create();
            scene.rows(&format!(
                "CREATE TABLE shops (id BIGINT PRIMARY KEY, name TEXT, city TEXT);
                 WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {rows})
                 INSERT INTO shops SELECT n, '样品餐厅' || n || '号', '杭州' FROM numbers"
            ));
            let load = || measure_commands(&scene, &[&["--input-table", "shops", "--id-column", "id", "--limit", "1"]]);
            let (first, unchanged) = (load(), load());
            scene.rows("UPDATE shops SET name = '样品餐厅0号' WHERE id = 7");
            let edited = load();
            assert_eq!(edited.summaries[0]["rows"], rows);
            println!("table on {database}, {rows} rows: {first}; unchanged: {unchanged}; one edit: {edited}");
        }
    }
}

/// Loading a file with no ids again after one edit, also where a twentieth of its rows are customers of one chain.
fn reload() {
    for (rows, of_chain) in [(20_000, 0), (200_000, 0), (20_000, 1_000), (200_000, 10_000)] {
        let scene = Scene::new();
        let load = |edited: &str| {
            let mut text = String::from("keyword,city,owner,contract\n");
            for row in 0..rows {
                let keyword = sample_keyword(if row < of_chain { 0 } else { row });
                writeln!(text, "{keyword},杭州,O{row}{},K{row}", if row == 7 { edited } else { "" }).unwrap();
            }
            scene.write("list.csv", text);
            measure_commands(&scene, &[&["--input", "list.csv", "--limit", "1"]])
        };
        let first = load("");
        scene.rows(
            "CREATE TABLE written (line INTEGER);
             CREATE TRIGGER edited AFTER UPDATE ON list_rows BEGIN INSERT INTO written VALUES (NEW.line); END;
             CREATE TRIGGER added AFTER INSERT ON list_rows BEGIN INSERT INTO written VALUES (NEW.line); END",
        );
        let (edited, written) = (load("b"), scene.count("written"));
        println!("reload of {rows} rows, {of_chain} of one keyword: {edited}, {written} written; at first: {first}");
    }
}

/// Giving back a workbook of twelve columns: as it was read, and after it was fed back with ours in it.
fn workbook() {
    const ROWS: u32 = 50_000;
    let (scene, mut book) = (Scene::new(), rust_xlsxwriter::Workbook::new());
    let header = ["店名", "城市", "客户号", "业务员", "一月", "二月", "三月", "四月", "五月", "六月", "底价", "合计"];
    let sheet = book.add_worksheet().write(0, 0, "客户名单").unwrap().write_row(1, 0, header).unwrap();
    for row in 2..ROWS + 2 {
        let texts = [sample_keyword(row as usize), "杭州".into(), format!("K{row:06}"), word(row as usize % 90)];
        sheet.write_row(row, 0, texts).unwrap().write_row(row, 4, (1..8).map(|n| f64::from(row * n) / 4.0)).unwrap();
        sheet.write_formula(row, 11, format!("=SUM(E{0}:J{0})", row + 1).as_str()).unwrap();
    }
    sheet.set_column_hidden(10).unwrap();
    book.save(scene.path("0.xlsx")).unwrap();
    for (from, to, what) in [("0.xlsx", "1.xlsx", "given back"), ("1.xlsx", "2.xlsx", "fed back and given back again")]
    {
        let run = measure_commands(&scene, &[&["--input", from, "--name", "shops"]]);
        let export = measure_commands(&scene, &[&["export", "--output", to]]);
        assert_eq!([&run.summaries[0]["matched"], &export.summaries[0]["rows"]], [ROWS; 2]);
        let written = zip::ZipArchive::new(std::fs::File::open(scene.path(to)).unwrap()).unwrap();
        assert!(written.index_for_name("xl/sharedStrings.xml").is_some(), "{to} is a new workbook");
        println!("workbook of {ROWS} rows, {what}: {export}");
    }
}

/// An invented name of three characters, different for each number below 70,000.
fn word(number: usize) -> String {
    let letters: Vec<char> =
        "青禾赤岩雾屿半山听涛拾穗鲸落云杉星澜白鹭栖霞竹影稻香望潮槐荫澄江金桂银杏春晓秋实南风北斗".chars().collect();
    [1, letters.len(), letters.len().pow(2)].map(|unit| letters[number / unit % letters.len()]).into_iter().collect()
}

/// Leaves Amap with these eateries alone, on a grid of about 100 m, and with its cap on a search's rows.
fn with_eateries(names: &[String]) -> Scene {
    let scene = Scene::new();
    scene.server.edit(|atlas| {
        let fixtures = atlas.places.len();
        for (n, name) in names.iter().enumerate() {
            atlas.add(&format!("C{n}"), name, 120.2 + (n % 70) as f64 / 1e3, 30.2 + (n / 70) as f64 / 1e3);
        }
        atlas.places.drain(..fixtures);
        atlas.row_cap = Some(200);
    });
    scene
}

/// The searches that known places save on a list of every branch of 50 chains.
fn known() {
    let names: Vec<_> = (0..1000).map(|n| format!("{}小馆({}店)", word(n % 50 * 1373), word(n * 67 + 5))).collect();
    for mode in ["ignore", "use"] {
        let scene = with_eateries(&names);
        scene.list(&names);
        let run = measure_commands(&scene, &[&["--input", "list.csv", "--known-places", mode]]);
        let (right, reused) = (scene.count("results WHERE name = keyword"), &run.summaries[0]["reused"]);
        println!(
            "--known-places {mode}, {} rows: {run}; {right} matched to their own branch, {reused} reused",
            names.len()
        );
    }
}

/// A district's census, against the fewest searches that could list its places.
fn census() {
    const PAGE: usize = 25;
    for places in [1000, 5000] {
        let scene = with_eateries(&(0..places).map(|n| word(n * 13) + "食堂").collect::<Vec<_>>());
        let run = measure_commands(&scene, &[&["census", "--city", "滨江区"]]);
        assert_eq!(scene.count("census_places"), places);
        println!("census of {places} places: {run}, where {} full pages would hold them", places / PAGE);
    }
}

/// A quarter of a million places: 25,000 invented brands of ten branches, whose names share common words.
fn places() {
    const BRANDS: usize = 25_000;
    const KEYWORDS: usize = 20_000;
    const KINDS: [&str; 8] = ["火锅", "面馆", "小馆", "咖啡", "烧烤", "饺子馆", "私房菜", "餐厅"];
    let parts = |place: usize| {
        let brand = place % BRANDS;
        (
            format!("{}{}", word(brand * 3), KINDS[brand % KINDS.len()]),
            word((brand * 31 + place / BRANDS * 293) % 3000 * 29),
        )
    };
    let mut file = String::from("id,name,address,city,lng,lat,rating\n");
    for place in 0..BRANDS * 10 {
        let (brand, road) = parts(place);
        let (lng, lat) = (120.0 + (place % 499) as f64 / 1000.0, 30.0 + (place % 503) as f64 / 1000.0);
        writeln!(file, "P{place},{brand}({road}路店),{road}路{}号,杭州市,{lng:.6},{lat:.6},4.5", place % 900 + 1)
            .unwrap();
    }
    let scene = Scene::new();
    scene.write("places.csv", file);
    let keywords: Vec<_> =
        (0..KEYWORDS).map(|n| parts(n * 11)).map(|(brand, road)| format!("{brand} {road}路店")).collect();
    let run = |keywords: &[String]| {
        scene.list(keywords);
        measure(&scene, keywords.len(), &["--places", "places.csv"])
    };
    let (loading, whole) = (run(&keywords[..1]), run(&keywords));
    println!(
        "--places with {} places: loads in {:.1?}, peak {:.0} MB; {:.0} keywords a second",
        BRANDS * 10,
        loading.wall,
        whole.peak_megabytes,
        KEYWORDS as f64 / whole.wall.saturating_sub(loading.wall).as_secs_f64()
    );
}
