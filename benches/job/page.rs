//! How long the page waits for a list's rows and figures.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::measure::peak_memory;
use crate::support::Scene;

/// The first request, which reads the list, and then the slowest of some filters, each with its rows and its figures.
pub fn measure(scene: &Scene) -> String {
    let mut server = scene.command(&["serve", "--listen", "127.0.0.1:0"]).spawn().unwrap();
    let mut url = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
    let (host, token) = url.trim().strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
    let post = |path: &str, body: &Value| {
        let (body, port, mut reply) = (body.to_string(), host.rsplit(':').next().unwrap(), String::new());
        let mut stream = TcpStream::connect(host).unwrap();
        let headers = format!("Host: {host}\r\nCookie: enrich-{port}={token}\r\nContent-Type: application/json");
        write!(stream, "POST /api/{path} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.0 200"), "{reply}");
    };
    let scope = json!({ "list": scene.rows("SELECT name FROM inputs")[0] });
    let time = |(filter, sort): (Value, Option<&str>)| {
        let start = Instant::now();
        post(
            "rows",
            &json!({ "scope": scope, "filter": filter, "sort": sort, "descending": true, "offset": 0, "limit": 15 }),
        );
        post("figures", &json!({ "scope": scope, "filter": filter }));
        start.elapsed()
    };
    let first = time((json!({}), None));
    let filters = [
        (json!({ "words": ["样品", "７７"] }), None),
        (json!({ "values": { "district": "西湖区", "status": "matched" } }), Some("rating")),
        (json!({ "ranges": { "rating": [4, null], "price": [null, 100] } }), Some("name")),
        (json!({ "values": { "trade": "not_trading" } }), None),
    ];
    let slowest: Duration = filters.into_iter().map(time).max().unwrap();
    let peak = peak_memory(server.id()).unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    format!("opens in {first:.1?}, the slowest filter takes {slowest:.2?}, peak {peak:.0} MB")
}
