//! `enrich serve`: its guards and its API here, and what a browser does with it in the modules below.

mod deciding;
mod journeys;
mod lists;
mod results;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::browser::{Browser, eventually};
use crate::report::browsable;
use crate::support::scene::{AMAP_KEY, FIXTURES, LLM_KEY};
use crate::support::{Response, Scene};

on_both_databases!(
    rows_are_filtered_sorted_and_paged_by_the_server,
    a_census_is_browsed_like_a_list,
    a_run_from_elsewhere_shows_and_holds_its_lock,
    no_reply_holds_a_key,
    a_long_list_is_filtered_as_it_is_after_each_decision,
);

/// A running server, which is killed when it is dropped.
pub struct Served {
    process: Child,
    url: String,
    host: String,
    cookie: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

impl Served {
    pub fn start(scene: &Scene, flags: &[&str]) -> Self {
        Self::of(scene.command(&["serve"]).args(flags))
    }

    fn of(command: &mut Command) -> Self {
        let mut process = command.args(["--listen", "127.0.0.1:0"]).stderr(Stdio::null()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        let (host, path) = url.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
        let mut served = Self { process, url: url.trim().into(), host: host.into(), cookie: String::new() };
        let welcome = served.send(&format!("GET /{path}"), &[], b"");
        served.cookie = welcome.header("set-cookie").split(';').next().unwrap().into();
        served
    }

    /// Written by hand, so that any header can be wrong. `Host` and `Cookie` are right unless they are given.
    fn send(&self, line: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        let length = body.len().to_string();
        let usual = [("Host", &*self.host), ("Cookie", &self.cookie), ("Content-Length", &length)];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let lines: Vec<_> = usual.chain(headers).map(|(name, value)| format!("{name}: {value}")).collect();
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream
            .write_all(&[format!("{line} HTTP/1.0\r\n{}\r\n\r\n", lines.join("\r\n")).as_bytes(), body].concat())
            .unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub fn get(&self, path: &str, name: &str, value: &str) -> Reply {
        let value: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
        self.send(&format!("GET /api/{path}?{name}={value}"), &[], b"")
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.send(&format!("POST /api/{path}"), &[("Content-Type", "application/json")], body.to_string().as_bytes())
    }

    /// Returns the upload's id.
    pub fn upload(&self, name: &str, content: &[u8]) -> Value {
        let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
        self.send(&format!("POST /api/uploads?name={name}"), &[], content).json()["id"].take()
    }

    /// The job that the preview of this upload proposes.
    fn job(&self, upload: &Value) -> Value {
        self.post("preview", &json!({ "upload": upload })).json()["job"].take()
    }

    /// Opens a part of the page, such as `list=a&tab=review`, as someone who has given this name.
    pub fn open_as(&self, browser: &mut Browser, name: &str, address: &str) {
        browser.open(&self.url);
        browser.shows(&format!("all('main h1').length > 0 && !localStorage.setItem('name', {})", json!(name)), true);
        browser.value(&format!("location.hash = {}", json!(address)));
    }

    /// The list's state, once no run is working on it.
    fn after_run(&self, list: &str) -> Value {
        eventually(|| {
            let state = self.get("list", "list", list).json();
            if state["running"].is_null() { Ok(state) } else { Err(format!("it still runs: {state}")) }
        })
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

const ONE_ROW: &[u8] = "店名,城市\n半山月面馆,杭州\n".as_bytes();

#[test]
fn every_request_needs_the_token_which_moves_into_a_cookie() {
    let scene = Scene::new();
    let (served, other) = (Served::start(&scene, &[]), Served::start(&scene, &[]));
    let token = served.url.split_once("?token=").unwrap().1;
    assert!(token.len() >= 32 && !other.url.contains(token));
    let welcome = served.send(&format!("GET /?token={token}"), &[("Cookie", "")], b"");
    assert_eq!((welcome.status, welcome.header("location")), (303, "/"));
    assert!(welcome.header("set-cookie").ends_with("; HttpOnly; SameSite=Lax"));

    let shortened = &served.cookie[..served.cookie.len() - 1];
    for line in
        ["GET /", "GET /?token=", "GET /?token=0", "GET /served/main.js", "GET /api/home", "POST /api/uploads?name=a"]
    {
        for cookie in ["", shortened, &other.cookie] {
            assert_eq!(served.send(line, &[("Cookie", cookie)], b"").status, 401, "{line} with {cookie:?}");
        }
    }
    let refusal = served.send("GET /", &[("Cookie", ""), ("Accept-Language", "zh-CN,zh;q=0.9,en;q=0.8")], b"");
    assert!(refusal.body.contains("缺少访问令牌"), "{refusal:?}");
    assert_eq!(served.send("GET /", &[("Cookie", &format!("a=b; {}", served.cookie))], b"").status, 200);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let scene = Scene::new();
    let served = Served::start(&scene, &[]);
    let status = |name, value: &str| served.send("POST /api/uploads?name=a.csv", &[(name, value)], b"").status;
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example:80", "192.0.2.1", ""] {
        assert_eq!(status("Host", host), 403, "{host}");
    }
    for origin in
        ["http://other.example", "null", "http://127.0.0.1:1", &format!("http://{}.other.example", served.host)]
    {
        assert_eq!(status("Origin", origin), 403, "{origin}");
    }
    assert_eq!([status("Host", "localhost:8737"), status("Origin", &format!("http://{}", served.host))], [200, 200]);
}

#[test]
fn the_policy_allows_only_our_own_scripts_and_the_tile_server() {
    let scene = Scene::new();
    let served = Served::start(&scene, &["--map-tiles", &format!("{}/{{z}}/{{x}}/{{y}}?tk=1", scene.server.url)]);
    let page = served.send("GET /", &[], b"");
    let policy = page.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe"), "{policy}");
    assert!(policy.ends_with(&format!("frame-ancestors 'none'; img-src data: {}", scene.server.url)), "{policy}");
    assert_eq!(served.send("GET /components/../../Cargo.toml", &[], b"").status, 404);
    for template in ["file:///{z}/{x}/{y}", "https://tiles.example/{z}", "https://t{s}.example/{z}/{x}/{y}"] {
        scene.enrich(&["serve", "--listen", "127.0.0.1:0", "--map-tiles", template]).exits(2).logs("--map-tiles");
    }
    scene.enrich(&["serve", "--listen", &served.host]).exits(2).logs("choose one with --listen");
}

#[test]
fn an_upload_has_a_size_limit_and_its_name_is_never_a_path() {
    let scene = Scene::new();
    let served = Served::start(&scene, &[]);
    let refused = served.send("POST /api/uploads?name=a.csv", &[("Content-Length", "104857601")], b"");
    assert!(refused.status == 413 && refused.body.contains("larger than 100 MB"), "{refused:?}");

    let before = std::fs::read(scene.path("list.csv")).unwrap();
    for name in ["../../list.csv", &scene.path("list.csv").to_string_lossy(), r"C:\lists\list.csv"] {
        let preview = served.post("preview", &json!({ "upload": served.upload(name, ONE_ROW) })).json();
        assert_eq!((&preview["job"]["name"], &preview["cost"]["rows"]), (&json!("list.csv"), &json!(1)));
    }
    assert_eq!(std::fs::read(scene.path("list.csv")).unwrap(), before);
    for upload in ["../list.csv", "..", "", &scene.path("list.csv").to_string_lossy()] {
        assert!(served.post("preview", &json!({ "upload": upload })).body.contains("no longer kept"), "{upload}");
    }
    let upload = served.upload("a.csv", ONE_ROW);
    for setting in ["amap_base_url", "input", "input_query", "places", "db"] {
        let choices = json!({ setting: "list.csv" });
        assert_eq!(
            served.post("run", &json!({ "upload": upload, "name": "a", "choices": choices })).status,
            422,
            "{setting}"
        );
    }
    assert!(scene.server.take_searches().is_empty());
}

#[test]
fn a_refused_file_gives_the_reason_that_the_command_gives() {
    let scene = Scene::new();
    let served = Served::start(&scene, &[]);
    let content = "店名,城市\n\"半山月面馆,杭州\n赤岩火锅,杭州\n";
    scene.write("broken.csv", content);
    let preview = served.post("preview", &json!({ "upload": served.upload("broken.csv", content.as_bytes()) })).json();
    let problem = preview["problem"].as_str().unwrap();
    assert!(problem.contains("broken.csv") && preview["cost"].is_null(), "{preview}");
    scene.enrich(&["--input", "broken.csv"]).exits(2).logs(problem);
}

fn no_reply_holds_a_key(scene: &Scene) {
    scene.server.script(|request| request.is_search().then(|| Response::Raw(400, format!("bad {:?}", request.query))));
    let served = Served::start(scene, &[]);
    let upload = served.upload("a.csv", ONE_ROW);
    served.post("run", &served.job(&upload)).json();
    let state = served.after_run("a.csv");
    assert_eq!(state["counts"]["matched"], 0);
    let pages = ["setup", "home", "list", "activity"].map(|path| served.get(path, "list", "a.csv").json());
    let all = json!([pages, served.post("preview", &json!({ "upload": upload })).json()]).to_string();
    for secret in [AMAP_KEY, LLM_KEY, &scene.database.location] {
        assert!(!all.contains(secret), "{secret} is in {all}");
    }
}

fn rows_are_filtered_sorted_and_paged_by_the_server(scene: &Scene) {
    browsable(scene);
    let served = Served::start(scene, &[]);
    let list = served.get("home", "", "").json()["lists"][0]["name"].take();
    let lines = |filter: Value, sort: Value, offset: u64| {
        let query = json!({ "scope": { "list": list }, "filter": filter, "sort": sort, "descending": true, "offset": offset, "limit": 3 });
        let page = served.post("rows", &query).json();
        json!([
            page["total"],
            page["rows"].as_array().unwrap().iter().map(|row| row["line"].clone()).collect::<Value>()
        ])
    };
    assert_eq!(lines(json!({}), Value::Null, 10), json!([12, [12, 13]]));
    assert_eq!(lines(json!({}), json!("price"), 0), json!([12, [6, 5, 10]]));
    assert_eq!(lines(json!({ "words": ["青禾", "望潮"] }), json!("reviews"), 0), json!([1, [3]]));
    assert_eq!(lines(json!({ "words": ["' OR 1=1 --"] }), Value::Null, 0), json!([0, []]));
    assert_eq!(lines(json!({ "words": ["_"] }), Value::Null, 0), json!([0, []]));
    assert_eq!(lines(json!({ "values": { "status": "not_found" } }), Value::Null, 0), json!([1, [13]]));
    assert_eq!(
        lines(json!({ "ranges": { "rating": [4.5, null], "price": [null, 100] } }), json!("rating"), 0),
        json!([3, [9, 2, 11]])
    );
    assert_eq!(lines(json!({ "values": { "ask-room": "no" } }), json!("cuisine"), 0), json!([1, [7]]));

    let filter = json!({ "values": { "city": "杭州市", "district": "滨江区", "cuisine": "东北菜" } });
    let figures = served.post("figures", &json!({ "scope": { "list": list }, "filter": filter })).json();
    assert_eq!(figures["facets"]["city"], json!([["杭州市", 1]]));
    // The district's one shop of 浙菜 is suspended.
    assert_eq!(figures["facets"]["cuisine"], json!([["东北菜", 1], ["浙菜", 0]]));
    assert_eq!((&figures["places"], &figures["dots"][0]["name"]), (&json!(1), &json!("拾穗饺子馆")));

    let ids = scene.rows("SELECT row_key FROM results WHERE line IN (12, 13) ORDER BY line");
    let next = |except: &[String]| {
        let next =
            served.post("next", &json!({ "list": list, "queue": "doubts", "tab": "a", "except": except })).json();
        json!([next["case"]["row_key"], next["left"]])
    };
    assert_eq!([next(&[]), next(&ids[..1])], [json!([ids[0], 2]), json!([ids[1], 1])]);
    let overview = served.get("overview", "list", list.as_str().unwrap()).json();
    assert_eq!(overview["questions"], json!([{ "name": "room", "ask": "有包间吗", "kind": "yes_no" }]));
}

/// The server keeps such a list in memory.
fn a_long_list_is_filtered_as_it_is_after_each_decision(scene: &Scene) {
    scene.list(&[vec!["半山月面馆"; 1100], vec!["赤岩火锅"]].concat());
    scene.run(&["--name", "long"]).exits(0);
    let served = Served::start(scene, &[]);
    let total = |word: &str| {
        let query = json!({ "scope": { "list": "long" }, "filter": { "words": [word] }, "descending": false, "offset": 0, "limit": 1 });
        served.post("rows", &query).json()["total"].take()
    };
    assert_eq!([total("半山月"), total("栖霞桥店")], [1100, 0]);
    scene.enrich(&["review", "赤岩火锅", "--choose", "amap:B0TEST0005"]).exits(0);
    assert_eq!(total("栖霞桥店"), 1);
    scene.list(&vec!["赤岩火锅"; 1001]);
    scene.run(&["--name", "long"]).exits(0);
    assert_eq!([total("半山月"), total("赤岩")], [0, 1001]);
}

fn a_census_is_browsed_like_a_list(scene: &Scene) {
    let places = format!("{FIXTURES}/places.csv");
    scene.run(&["--places", &places, "--name", "ours"]).exits(0);
    scene.enrich(&["census", "--places", &places, "--around", "ours", "--radius", "500", "--name", "near"]).exits(0);
    let served = Served::start(scene, &[]);
    let census = served.get("census", "census", "near").json();
    let query = json!({ "scope": { "census": "near" }, "filter": {}, "sort": "metres", "descending": false, "offset": 0, "limit": 50 });
    let page = served.post("rows", &query).json();
    assert_eq!((&page["total"], &page["rows"][0]["near"][0][1].is_number()), (&census["places"], &true));
    let figures = served.post("figures", &json!({ "scope": { "census": "near" }, "filter": {} })).json();
    assert_eq!(figures["dots"].as_array().unwrap().len(), census["places"]);
    let download = served.post("download", &json!({ "scope": { "census": "near" }, "wanted": "all" }));
    assert!(download.body.starts_with("PK"));
}

fn a_run_from_elsewhere_shows_and_holds_its_lock(scene: &Scene) {
    scene.server.script(|request| request.is_search().then_some(Response::Held));
    let mut nightly = scene.start(&["--name", "a.csv"]);
    scene.server.wait_for_searches(1);
    let served = Served::start(scene, &[]);
    assert_eq!(served.get("list", "list", "a.csv").json()["running"], "elsewhere");
    let proposal = json!({ "upload": served.upload("a.csv", ONE_ROW), "target": { "update": "a.csv" } });
    let start = served.post("preview", &proposal).json()["job"].take();
    assert!(served.post("run", &start).body.contains("is running already"));

    nightly.kill().unwrap();
    nightly.wait().unwrap();
    assert_eq!(served.after_run("a.csv")["counts"]["pending"], 12);
    scene.server.take_requests();
    served.post("run", &start).json();
    scene.server.wait_for_searches(1);
    scene.run(&["--name", "a.csv"]).exits(75);
    scene.server.release();
    assert_eq!(served.after_run("a.csv")["counts"]["matched"], 1);
}

#[cfg(unix)]
#[test]
fn a_stopped_server_ends_its_runs_and_the_next_one_carries_on() {
    let scene = Scene::new();
    scene.server.script(|request| request.is_search().then_some(Response::Held));
    let mut served = Served::start(&scene, &[]);
    served.post("run", &served.job(&served.upload("a.csv", ONE_ROW))).json();
    scene.server.wait_for_searches(1);
    rustix::process::kill_process(rustix::process::Pid::from_child(&served.process), rustix::process::Signal::INT)
        .unwrap();
    assert_eq!(served.process.wait().unwrap().code(), Some(130));
    assert_eq!(scene.rows("SELECT end_reason FROM runs"), ["interrupted"]);

    scene.server.release();
    let served = Served::start(&scene, &[]);
    served.post("continue", &json!({ "list": "a.csv" })).json();
    assert_eq!(served.after_run("a.csv")["counts"]["matched"], 1);
}
