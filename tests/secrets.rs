//! Keys and passwords stay out of everything that is printed or stored.

use serde_json::json;

use crate::support::amap::refusal;
use crate::support::scene::{AMAP_KEY, LLM_KEY, Ran, SEARCH_KEY};
use crate::support::{Response, Scene};

on_both_databases!(no_secret_is_shown_or_stored_even_when_services_repeat_it);

const SIGNING_SECRET: &str = "signing-secret-0a1b2c";

fn no_secret_is_shown_or_stored_even_when_services_repeat_it(scene: &Scene) {
    scene.samples(3);
    scene.server.script(|request| match request.path.as_str() {
        "/v1/chat/completions" => Some(Response::json(
            400,
            &json!({ "error": { "type": "content_filter", "message": format!("bad: {LLM_KEY}") } }),
        )),
        "/v1/web-search" => {
            Some(Response::json(400, &json!({ "code": "400", "message": format!("bad: {SEARCH_KEY}") })))
        }
        _ if request.param("keywords").contains("1号") => Some(Response::Reset),
        _ if request.param("keywords").contains("2号") => Some(refusal("20000", &format!("BAD {AMAP_KEY}"))),
        _ => None,
    });
    let commands: [(&[&str], i32); 6] = [
        (&["--input", "list.csv", "--model", "any", "--agent", "always", "--reviews"], 1),
        (&["doctor", "--model", "any", "--reviews"], 2),
        (&["explain", "样品餐厅1号"], 0),
        (&["status", "--json"], 0),
        (&["--help"], 0),
        (&["status", &scene.database.location], 2),
    ];
    let mut seen = String::new();
    for (arguments, code) in commands {
        let ran = Ran::of(scene.command(arguments).env("RUST_LOG", "trace").env("AMAP_SECRET", SIGNING_SECRET));
        ran.exits(code);
        seen.extend([ran.stdout, ran.stderr]);
    }
    assert_eq!(scene.count("failures"), 4);
    seen.push_str(&scene.database.dump());

    let password = url::Url::parse(&scene.database.location).ok().and_then(|url| Some(url.password()?.to_owned()));
    for secret in [AMAP_KEY, LLM_KEY, SEARCH_KEY, SIGNING_SECRET].into_iter().chain(password.as_deref()) {
        assert_eq!(seen.lines().find(|line| line.contains(secret)), None);
    }
}

#[test]
fn a_password_stays_out_of_errors_about_settings() {
    let scene = Scene::new();
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut runs = vec![
        (scene.run(&["--db", &format!("postgres://analyst:hunter2@{closed_port}/food")]), 75),
        (scene.run(&["--db", "postgres://analyst:hunter2@127.0.0.1:port/food"]), 2),
        (scene.run(&["--db", "mysql://analyst:hunter2@127.0.0.1/food"]), 2),
        (scene.run(&["--db", "host=127.0.0.1 password=hunter2 dbname=food"]), 2),
        (scene.run(&["--db", &format!("postgres://analyst@{closed_port}/food?pwd=hunter2")]), 75),
        (scene.enrich(&["status", "postgres://127.0.0.1/food?password=hunter2"]), 2),
    ];
    scene.write("enrich.toml", "db = postgres://analyst:hunter2@127.0.0.1/food\n");
    runs.push((scene.run(&[]), 2));
    scene.write(".env", "ENRICH_CITY=杭州\nAMAP_API_KEY = hunter2 \"\n");
    runs.push((scene.run(&[]), 2));
    for (ran, code) in runs {
        assert!(!ran.exits(code).stderr.contains("hunter2"), "{}", ran.stderr);
    }
}
