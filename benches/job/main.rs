//! Measures the release binary against the tests' server: `cargo bench`, or `cargo bench -- rate cpu` for some parts.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run has nothing to report")]

mod measure;
#[allow(dead_code, unused_imports, unused_macros, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use self::measure::measure;
use self::support::amap::refusal;
use self::support::{Request, Response, Scene};

const AGENT: [&str; 4] = ["--model", "first", "--agent", "always"];
/// With its sample restaurant, a reply is as long as a page of Amap's usually is.
const DECOYS: usize = 19;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 5] = [
        ("rate", rate),
        ("cpu", cpu),
        ("sqlite", || scale("SQLite", || Some(Scene::new()))),
        ("postgres", || scale("Postgres", Scene::on_postgres)),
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
    for (qps, agent) in [(3, false), (30, false), (100, false), (30, true)] {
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
        let run = measure(&scene, rows, &[&["--amap-qps", &qps.to_string()], flags].concat());
        let share = 100.0 * rows as f64 / run.wall.as_secs_f64() / qps as f64;
        println!("rate {qps}/s{mode}: {share:.1}% used, {} calls throttled", throttled.load(Ordering::Relaxed));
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
        let kilobytes_a_row = || size(&scene) as f64 / 1024.0 / rows as f64;
        let with_cache = kilobytes_a_row();
        measure(&scene, rows, &["--cache-for", "0s"]);
        println!(
            "{database}, {rows} rows: {:.1?} ({:.2} ms a row), peak {:.0} MB; rerun {:.1?}; \
             {with_cache:.1} KB a keyword, and {:.1} KB once cache and traces have expired",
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

/// A quarter of a million places: 25,000 invented brands of ten branches, whose names share common words.
fn places() {
    const BRANDS: usize = 25_000;
    const KEYWORDS: usize = 20_000;
    const KINDS: [&str; 8] = ["火锅", "面馆", "小馆", "咖啡", "烧烤", "饺子馆", "私房菜", "餐厅"];
    let letters: Vec<char> =
        "青禾赤岩雾屿半山听涛拾穗鲸落云杉星澜白鹭栖霞竹影稻香望潮槐荫澄江金桂银杏春晓秋实南风北斗".chars().collect();
    let word =
        |number: usize| [1, letters.len(), letters.len().pow(2)].map(|unit| letters[number / unit % letters.len()]);
    let word = |number| String::from_iter(word(number));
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
