//! `enrich mcp`, over its stdin and stdout.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Scene;
use crate::support::amap::{refusal, sample_keyword};

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    pub fn start(scene: &Scene, flags: &[&str]) -> Self {
        let mut server =
            scene.command(&["mcp"]).args(flags).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()), server };
        let greeting = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        assert_eq!(client.request("initialize", &greeting)["result"]["serverInfo"]["name"], "enrich");
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Fails on any line of stdout that is not the reply.
    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not protocol: {line:?}"))
    }

    /// The structured result, or the text of the tool's error.
    pub fn call(&mut self, name: &str, arguments: &Value) -> Result<Value, String> {
        let mut reply = self.request("tools/call", &json!({ "name": name, "arguments": arguments }));
        let result = &mut reply["result"];
        if result["isError"] == true {
            Err(result["content"][0]["text"].to_string())
        } else {
            Ok(result["structuredContent"].take())
        }
    }

    fn finish(mut self) {
        drop(self.server.stdin.take());
        assert_eq!(self.replies.lines().count(), 0);
        assert_eq!(self.server.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn seven_typed_tools_say_what_they_change() {
    let scene = Scene::new();
    let mut client = Client::start(&scene, &[]);
    let tools = client.request("tools/list", &json!({}))["result"]["tools"].take();
    let describe = |tool: &Value| {
        assert!(tool["outputSchema"]["properties"].is_object() && tool["description"].as_str().unwrap().ends_with('.'));
        assert!(tool["inputSchema"]["properties"].is_object() && tool["inputSchema"]["required"].is_array());
        for refused in [r#""type":["#, "$ref", "anyOf", "format"] {
            assert!(!tool.to_string().contains(refused), "{tool}");
        }
        json!([tool["name"], tool["annotations"]["readOnlyHint"], tool["annotations"]["destructiveHint"] == true])
    };
    assert_eq!(
        tools.as_array().unwrap().iter().map(describe).collect::<Value>(),
        json!([
            ["find_restaurant", false, false],
            ["search_restaurants", false, false],
            ["get_status", true, false],
            ["list_doubts", true, false],
            ["decide", false, true],
            ["list_results", true, false],
            ["list_changes", true, false]
        ])
    );
    assert_eq!(client.request("tools/call", &json!({ "name": "drop_tables" }))["error"]["code"], -32602);
    assert!(client.call("find_restaurant", &json!({ "city": 3 })).unwrap_err().contains("schema"));
    assert!(client.call("get_status", &json!({})).unwrap_err().contains("there is no database"));
    client.finish();
}

#[test]
fn an_assistant_searches_and_settles_a_doubt() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    let mut client = Client::start(&scene, &[]);
    let found = client.call("search_restaurants", &json!({ "words": "火锅", "city": "杭州", "limit": 1 })).unwrap();
    assert!(found["places"][0]["id"].as_str().unwrap().starts_with("amap:") && found["places"][1].is_null());

    let doubt = client.call("list_doubts", &json!({ "limit": 1 })).unwrap()["doubts"][0].take();
    assert_eq!(doubt["keyword"], "赤岩火锅");
    let decision = json!({ "lookup_id": doubt["lookup_id"], "choice": doubt["candidates"][1]["id"] });
    assert_eq!(client.call("decide", &decision).unwrap()["changed"], true);
    assert_eq!(client.call("decide", &decision).unwrap()["changed"], false);
    assert_eq!(client.call("get_status", &json!({})).unwrap()["lists"][0]["ambiguous"], 0);
    client.finish();
    assert_eq!(json!(scene.rows("SELECT place_id FROM decisions")), json!([decision["choice"]]));
}

#[test]
fn one_server_answers_a_hundred_lookups_and_outlives_a_spent_quota() {
    let scene = Scene::new();
    let mut client = Client::start(&scene, &["--amap-monthly-calls", "100", "--known-places", "ignore"]);
    let mut find =
        |number| client.call("find_restaurant", &json!({ "keyword": sample_keyword(number), "city": "杭州" }));
    for number in 0..100 {
        assert!(find(number).unwrap()["restaurant"]["id"].is_string(), "{number}");
    }
    assert!(find(100).unwrap_err().contains("quota"));
    assert_eq!(find(7).unwrap()["status"], "matched");
    client.finish();
}

#[test]
fn blanks_and_zeros_count_as_left_out_and_a_description_is_called_one() {
    let scene = Scene::new();
    let mut client = Client::start(&scene, &["--city", "北京"]);
    let unused =
        json!({ "words": "青禾小馆", "city": "", "near": "", "open_at": "", "sort": "", "radius": 0, "max_price": 0 });
    assert_eq!(client.call("search_restaurants", &unused).unwrap()["places"][0]["city"], "北京市");
    let found = client.call("find_restaurant", &json!({ "keyword": "青禾小馆", "city": "" })).unwrap();
    assert_eq!(found["restaurant"]["city"], "北京市");
    assert_eq!(client.call("list_doubts", &json!({ "list": "" })).unwrap()["total"], 0);
    assert!(
        client
            .call("search_restaurants", &json!({ "words": "面", "max_price": -3 }))
            .unwrap_err()
            .contains("0 or more")
    );
    let found = client.call("find_restaurant", &json!({ "keyword": "人均100以内评分高的杭帮菜" })).unwrap();
    assert!(found["reason"].as_str().unwrap().contains("a description"), "{found}");
    client.finish();
}

#[test]
fn a_nightly_jobs_settings_bring_no_guess_and_no_research_and_hide_no_list() {
    let scene = Scene::new();
    scene.list(&["半山月面馆"]);
    scene.run(&[]).exits(0);
    scene.write("enrich.toml", "name = 'shops'\non_ambiguous = 'best'\nreviews = true\n");
    let mut client = Client::start(&scene, &[]);
    let mut status = |keyword: &str| {
        client.call("find_restaurant", &json!({ "keyword": keyword, "city": "杭州" })).unwrap()["status"].take()
    };
    assert_eq!([status("赤岩火锅"), status("半山月面馆")], ["ambiguous", "matched"]);
    for number in 0..10 {
        status(&sample_keyword(number));
    }
    assert_eq!(client.call("get_status", &json!({})).unwrap()["lists"][0]["rows"], 1);
    client.finish();
    std::fs::remove_file(scene.path("enrich.toml")).unwrap();
    assert_eq!(scene.enrich(&["status", "--json"]).json()["runs"][10]["input"], json!(scene.path("list.csv")));
    assert!(scene.server.take_requests().iter().all(|request| !request.path.contains("web-search")));
}

#[test]
fn a_server_reads_its_aliases_once() {
    let scene = Scene::new();
    scene.write("aliases.csv", "name,aliases\n赤岩火锅,Red Rock\n");
    let mut client = Client::start(&scene, &["--aliases", "aliases.csv", "--city", "杭州"]);
    client.call("find_restaurant", &json!({ "keyword": "半山月面馆" })).unwrap();
    std::fs::remove_file(scene.path("aliases.csv")).unwrap();
    let found = client.call("find_restaurant", &json!({ "keyword": "Red Rock(栖霞桥店)" })).unwrap();
    assert_eq!(found["restaurant"]["name"], "赤岩火锅(栖霞桥店)");
    client.finish();
}

#[test]
fn arguments_are_read_as_clients_send_them() {
    let scene = Scene::new();
    let mut client = Client::start(&scene, &[]);
    let mut search = |arguments: Value| client.call("search_restaurants", &arguments).unwrap();
    let meant = search(json!({ "words": "火锅", "city": "330100", "limit": 1, "max_price": 500 }));
    assert_eq!(meant["places"].as_array().unwrap().len(), 1);
    for sent in [
        json!({ "words": "火锅", "city": 330_100, "limit": 1.0, "max_price": "500", "toolCallId": "k1" }),
        json!({ "words": "", "query": "火锅", "city": "330100", "limit": "1", "max_price": 500, "min_rating": "" }),
        json!({ "words": "火锅", "city": "330100", "limit": 1, "max_price": 500, "near": null, "sort": 0, "radius": "0" }),
    ] {
        assert_eq!(search(sent), meant);
    }
    let typed = search(json!({ "words": "人均500以内的火锅", "city": "杭州", "limit": 1 }));
    assert!(typed["places"] == meant["places"] && typed["coverage"].as_str().unwrap().contains("at most ¥500"));
    assert_eq!(search(json!({ "words": "人均1元以下的火锅", "city": "杭州" }))["places"], json!([]));
}

#[test]
fn a_cancelled_call_stops_searching() {
    for (name, words) in [("find_restaurant", "keyword"), ("search_restaurants", "words")] {
        let scene = Scene::new();
        scene.server.script(|request| request.path.contains("/place/").then(|| refusal("10016", "SERVER_IS_BUSY")));
        let mut client = Client::start(&scene, &[]);
        let call = json!({ "name": name, "arguments": { words: "青禾小馆", "city": "杭州" } });
        client.send(&json!({ "jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": call }));
        let searches = || scene.server.take_requests().iter().filter(|it| it.path.contains("/place/")).count();
        while searches() == 0 {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 7 } }));
        client.request("ping", &json!({}));
        searches();
        // Longer than the wait before any of the first retries.
        std::thread::sleep(std::time::Duration::from_secs(3));
        assert!(searches() <= 1, "{name}");
        assert_ne!(client.call("get_status", &json!({})).unwrap()["amap_searches_this_month"], 0, "{name}");
    }
}
