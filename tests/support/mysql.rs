//! A MySQL or MariaDB server for the tests: the one that is named, else a throwaway MariaDB.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

const PASSWORD: &str = "my-secret-4e9b";

/// It ends by reading its stdin, which closes however the tests end, so no server is ever left behind.
const SCRIPT: &str = r#"
PATH=$PATH:/usr/sbin
command -v mariadbd >/dev/null || { echo absent; exit; }
folder=$(mktemp -d) && cd "$folder" || exit
trap 'kill -9 $server; wait; cd /; rm -rf "$folder"' EXIT
trap '' INT
options="--no-defaults --datadir=$folder/data --user=$(id -un) --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0"
mariadb-install-db $options --skip-test-db >log 2>&1 || { cat log >&2; exit; }
echo "GRANT ALL ON *.* TO enrich@'127.0.0.1' IDENTIFIED BY '$2' WITH GRANT OPTION;" > init.sql
mariadbd $options --port="$1" --bind-address=127.0.0.1 --socket="$folder/socket" --skip-name-resolve --init-file="$folder/init.sql" >log 2>&1 &
server=$!
until grep -q 'ready for connections' log; do
    kill -0 $server 2>/dev/null || { cat log >&2; exit; }
    sleep 0.1
done
echo ready
read -r _
"#;

/// The server's URL, with no database. `None`, after saying so, when there is no server.
pub fn server_url() -> Option<&'static str> {
    static SERVER: OnceLock<Option<(String, Option<Child>)>> = OnceLock::new();
    let server =
        SERVER.get_or_init(|| std::env::var("ENRICH_TEST_MYSQL_URL").ok().map(|url| (url, None)).or_else(start));
    if server.is_none() {
        let advice = "install MariaDB (mariadbd), or set ENRICH_TEST_MYSQL_URL";
        assert!(std::env::var("ENRICH_REQUIRE_MYSQL").as_deref() != Ok("1"), "ENRICH_REQUIRE_MYSQL is set: {advice}");
        let _ = writeln!(std::io::stderr(), "SKIPPED {}: {advice}", std::thread::current().name().unwrap_or_default());
    }
    server.as_ref().map(|(url, _)| url.as_str())
}

fn start() -> Option<(String, Option<Child>)> {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut command = Command::new("sh");
    command
        .args(["-c", SCRIPT, "sh", &port, PASSWORD])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let (mut child, mut first_line) = (command.spawn().unwrap(), String::new());
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut first_line).unwrap();
    if first_line == "ready\n" {
        return Some((format!("mysql://enrich:{PASSWORD}@127.0.0.1:{port}"), Some(child)));
    }
    let ended = child.wait_with_output();
    assert!(first_line == "absent\n", "MariaDB did not start: {ended:?}");
    None
}
