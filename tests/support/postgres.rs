//! A Postgres server for the tests: the one that is named, else a throwaway one.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

const PASSWORD: &str = "pg-secret-7c1f";

/// It ends by reading its stdin, which closes however the tests end, so no server is ever left behind.
const SCRIPT: &str = r#"
folder=$(mktemp -d) && cd "$folder" || exit
trap '"$1/pg_ctl" stop -D data -m immediate >/dev/null 2>&1; cd /; rm -rf "$folder"' EXIT
trap '' INT
echo "$3" > password
"$1/initdb" -D data -U enrich --pwfile=password -A md5 -E UTF8 --locale=C --no-sync >/dev/null || exit
"$1/pg_ctl" start -w -D data -l log -o "-p $2 -h 127.0.0.1 -k $folder -c fsync=off -c max_connections=300" >/dev/null || { cat log >&2; exit; }
echo ready
read -r _
"#;

/// The URL of the server's maintenance database. `None`, after saying so, when there is no Postgres.
pub fn server_url() -> Option<&'static str> {
    static SERVER: OnceLock<Option<(String, Option<Child>)>> = OnceLock::new();
    let server = SERVER.get_or_init(|| match std::env::var("ENRICH_TEST_POSTGRES_URL") {
        Ok(url) => Some((url, None)),
        Err(_) => programs().map(|folder| start(&folder)),
    });
    if server.is_none() {
        skip("install Postgres (initdb), or set ENRICH_TEST_POSTGRES_URL");
    }
    server.as_ref().map(|(url, _)| url.as_str())
}

/// Says that this test is skipped, or fails it if the tests on Postgres are required.
pub fn skip(advice: &str) {
    assert!(std::env::var("ENRICH_REQUIRE_POSTGRES").as_deref() != Ok("1"), "ENRICH_REQUIRE_POSTGRES is set: {advice}");
    // Straight to the stream, since the test runner hides what a passing test prints.
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {advice}", std::thread::current().name().unwrap_or_default());
}

/// The folder of `initdb`: on the path, or where Debian keeps it.
pub fn programs() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let debian = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin"));
    let initdb =
        std::env::split_paths(&path).chain(debian).find_map(|folder| folder.join("initdb").canonicalize().ok());
    Some(initdb?.parent()?.to_owned())
}

fn start(programs: &Path) -> (String, Option<Child>) {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = Command::new("sh");
    command.args(["-c", SCRIPT, "sh"]).arg(programs).args([&port.to_string(), PASSWORD]).current_dir("/");
    // Postgres refuses to run as root.
    if rustix::process::geteuid().is_root() {
        let nobody = Command::new("id").args(["-u", "nobody"]).output().unwrap();
        command.uid(String::from_utf8_lossy(&nobody.stdout).trim().parse().unwrap()).env_remove("TMPDIR");
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut first_line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut first_line).unwrap();
    assert!(first_line == "ready\n", "Postgres did not start: {:?}", child.wait_with_output());
    (format!("postgres://enrich:{PASSWORD}@127.0.0.1:{port}/postgres"), Some(child))
}
