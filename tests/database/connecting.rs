//! TLS, PgBouncer, and rows that an analyst has locked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use rustls::pki_types::PrivateKeyDer;
use url::Url;

use crate::support::Scene;
use crate::support::database::Database;
use crate::support::scene::Ran;

/// The whole first message of a client that asks for TLS.
const TLS_REQUEST: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];

/// The scene's database behind a proxy, which hands each request for TLS to `handshake`.
fn behind_proxy(scene: &Scene, handshake: impl Fn(TcpStream) + Send + 'static) -> Url {
    let mut url = Url::parse(&scene.database.location).unwrap();
    let (listener, server) = (TcpListener::bind("127.0.0.1:0").unwrap(), url.socket_addrs(|| Some(5432)).unwrap());
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut first = [0; 8];
            client.read_exact(&mut first).unwrap();
            if first == TLS_REQUEST {
                client.write_all(b"S").unwrap();
                handshake(client);
                continue;
            }
            let mut server = TcpStream::connect(&*server).unwrap();
            server.write_all(&first).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                to.set_nodelay(true).unwrap();
                std::thread::spawn(move || {
                    std::io::copy(&mut from, &mut to).and(to.shutdown(std::net::Shutdown::Both))
                });
            }
        }
    });
    url
}

#[test]
fn a_failed_handshake_falls_back_only_under_prefer_on_this_machine() {
    let Some(scene) = Scene::on_postgres() else { return };
    let url = behind_proxy(&scene, |mut client| {
        // The alert of a server that knows only older versions of TLS.
        client.write_all(&[21, 3, 1, 0, 2, 2, 70]).unwrap();
        let _ = client.read_to_end(&mut Vec::new());
    });
    scene.run(&["--db", &format!("{url}?sslmode=require")]).exits(2).logs("sslmode=disable");
    // Only the resolver knows that this name is the loopback address.
    scene.run(&["--db", &url.as_str().replace("127.0.0.1", "127.1")]).exits(2).logs("sslmode=disable");
    scene.run(&["--db", url.as_str()]).exits(0).logs("not encrypted").prints("10 matched");
}

#[test]
fn a_certificate_problem_needs_a_person() {
    let Some(scene) = Scene::on_postgres() else { return };
    let own = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = PrivateKeyDer::try_from(own.signing_key.serialize_der()).unwrap();
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], key);
    let config = Arc::new(config.unwrap());
    let url = behind_proxy(&scene, move |mut client| {
        let _ = rustls::ServerConnection::new(config.clone()).unwrap().complete_io(&mut client);
    });
    for (query, remedy) in [
        ("sslmode=verify-full", "sslrootcert=FILE"),
        ("sslrootcert=system", "sslrootcert=FILE"),
        ("sslmode=verify-ca&sslrootcert=absent.pem", "cannot be read"),
    ] {
        scene.run(&["--db", &format!("{url}?{query}")]).exits(2).logs(remedy);
    }
}

/// The scene's database behind PgBouncer, which ends when the child is waited for.
fn behind_pgbouncer(scene: &Scene, more_settings: &str) -> Option<(Url, Child)> {
    let Some(program) = ["pgbouncer", "/usr/sbin/pgbouncer"]
        .into_iter()
        .find(|program| Command::new(program).arg("-V").output().is_ok())
    else {
        crate::support::postgres::skip("install pgbouncer");
        return None;
    };
    scene.database.create();
    let mut url = Url::parse(&scene.database.location).unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (host, server_port, name) = (url.host_str().unwrap(), url.port().unwrap_or(5432), &url.path()[1..]);
    let (user, password) = (url.username(), url.password().unwrap_or("none"));
    let settings = format!(
        "[databases]\n{name} = host={host} port={server_port} user={user} password={password}\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n{more_settings}"
    );
    scene.write("pgbouncer.ini", settings);
    // It refuses to run as root, and ends with the shell's stdin however the test ends.
    let user = if rustix::process::geteuid().is_root() { "-u nobody" } else { "" };
    let script = format!("{program} {user} pgbouncer.ini & read -r _; kill $!");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(scene.path("")).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut bouncer = shell.spawn().unwrap();
    let mut log = BufReader::new(bouncer.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("process up")));
    std::thread::spawn(move || log.count());

    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(port)).unwrap();
    Some((url, bouncer))
}

#[test]
fn a_pooler_in_transaction_mode_is_refused_before_anything_is_set() {
    for more in ["", "default_pool_size = 1", "server_round_robin = 1\nmin_pool_size = 3"] {
        let Some(scene) = Scene::on_postgres() else { return };
        let Some((url, mut bouncer)) = behind_pgbouncer(
            &scene,
            &format!("pool_mode = transaction\nignore_startup_parameters = extra_float_digits\n{more}"),
        ) else {
            return;
        };
        let mut pooled = Database::sqlite(&scene.path(""));
        pooled.location = url.to_string();
        scene.run(&["--db", url.as_str(), "--schema", "ours"]).exits(2).logs("keep its server process");
        scene.enrich(&["doctor", "--db", url.as_str(), "--schema", "ours"]).exits(2).prints("pool_mode = session");
        scene.enrich(&["--input-table", "shops", "--input-db", url.as_str()]).exits(2).logs("pool_mode = session");
        for _ in 0..4 {
            let left =
                "SELECT name FROM pg_settings WHERE name IN ('search_path', 'lock_timeout') AND source = 'session'
                        UNION SELECT name FROM pg_prepared_statements";
            assert_eq!(pooled.try_rows(left).unwrap().concat(), [""; 0]);
        }
        bouncer.wait().unwrap();
    }
}

#[test]
fn a_server_answers_again_after_its_connections_were_ended() {
    let Some(scene) = Scene::on_postgres() else { return };
    let mut client = crate::mcp::Client::start(&scene, &[]);
    for number in 0..3 {
        let keyword = crate::support::amap::sample_keyword(number);
        client.call("find_restaurant", &serde_json::json!({ "keyword": keyword, "city": "杭州" })).unwrap();
        scene.rows(
            "SELECT pg_sleep(0.1); SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
             WHERE datname = current_database() AND pid <> pg_backend_pid()",
        );
    }
}

#[test]
fn a_tables_name_is_found_alike_with_and_without_its_schema() {
    let Some(scene) = Scene::on_postgres() else { return };
    scene.database.create();
    for (table, typed) in [("Shops", "Shops"), ("my 门店-1", "my 门店-1"), ("stores", "STORES"), ("A.b", r#""A.b""#)]
    {
        scene.rows(&format!(r#"CREATE TABLE "{table}" AS SELECT '半山月面馆' AS name"#));
        for schema in ["", "public.", "Public."] {
            scene.enrich(&["--input-table", &format!("{schema}{typed}"), "--dry-run"]).exits(0).prints("1 row ");
        }
    }
}

#[test]
fn a_stock_pgbouncer_in_session_mode_serves_a_run() {
    let Some(scene) = Scene::on_postgres() else { return };
    let Some((url, mut bouncer)) = behind_pgbouncer(&scene, "") else { return };
    for _ in 0..2 {
        scene.run(&["--db", url.as_str(), "--schema", "pooled"]).exits(0).prints("10 matched");
    }
    assert_eq!(scene.count("pooled.results"), 12);
    scene.run(&["--db", &format!("{url}?options=-c%20search_path%3Dpooled")]).exits(2).logs("--schema");
    bouncer.wait().unwrap();
}

#[test]
fn a_locked_row_is_warned_of_and_holds_up_no_other_run() {
    let Some(scene) = Scene::on_postgres() else { return };
    scene.samples(3);
    scene.run(&[]).exits(0);
    let analyst = scene.database.hold("UPDATE places SET phone = phone");
    let mut waiting = scene.start(&["--refresh-after", "0s"]);
    let mut log = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("Waiting up to 20 seconds")));

    scene.enrich(&["lookup", "半山月面馆", "--city", "杭州"]).exits(0);
    drop(analyst);
    Ran::from(waiting).exits(0).prints("3 restaurants refreshed");
}
