//! One test's world, and the binary running in it.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::amap::sample_keyword;
use super::database::Database;
use super::server::Server;

pub const AMAP_KEY: &str = "0a1b2c3d4e5f60718293a4b5c6d7e8f9";
pub const LLM_KEY: &str = "sk-model-0a1b2c3d4e5f";
pub const SEARCH_KEY: &str = "sk-search-0a1b2c3d4e5f";
pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

pub struct Scene {
    pub server: Server,
    pub database: Database,
    folder: TempDir,
}

impl Scene {
    /// On SQLite, with `list.csv` a copy of the sample list.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::copy(format!("{FIXTURES}/keywords.csv"), folder.path().join("list.csv")).unwrap();
        Self { server: Server::start(), database: Database::sqlite(folder.path()), folder }
    }

    pub fn on_postgres() -> Option<Self> {
        Some(Self { database: Database::postgres()?, ..Self::new() })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Makes `list.csv` these keywords, all in 杭州.
    pub fn list(&self, keywords: &[impl AsRef<str>]) {
        let rows: Vec<_> = keywords.iter().map(|keyword| format!("{},杭州\n", keyword.as_ref())).collect();
        self.write("list.csv", format!("keyword,city\n{}", rows.concat()));
    }

    /// Makes `list.csv` this many different keywords, each of which matches after one search.
    pub fn samples(&self, count: usize) {
        self.list(&(0..count).map(sample_keyword).collect::<Vec<_>>());
    }

    /// The binary with keys, this database, lifted rates, and every service pointed at this server.
    pub fn command(&self, arguments: &[&str]) -> Command {
        // A release build plays many seeds of the simulation much sooner.
        let binary = std::env::var_os("ENRICH_TEST_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_enrich").into());
        let mut command = Command::new(binary);
        command.args(arguments).current_dir(self.folder.path()).env_clear().envs([
            ("AMAP_API_KEY", AMAP_KEY),
            ("LLM_API_KEY", LLM_KEY),
            ("BOCHA_API_KEY", SEARCH_KEY),
            ("TAVILY_API_KEY", SEARCH_KEY),
            ("ENRICH_DB", &self.database.location),
            ("ENRICH_AMAP_BASE_URL", &self.server.url),
            ("ENRICH_LLM_BASE_URL", &format!("{}/v1", self.server.url)),
            ("ENRICH_SEARCH_BASE_URL", &self.server.url),
            ("ENRICH_AMAP_QPS", "5000"),
            ("ENRICH_SEARCH_QPS", "5000"),
        ]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs any command to its end.
    pub fn enrich(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Starts the main job on `list.csv`.
    pub fn start(&self, flags: &[&str]) -> Child {
        self.command(&["--input", "list.csv"]).args(flags).spawn().unwrap()
    }

    /// Runs the main job on `list.csv` to its end.
    pub fn run(&self, flags: &[&str]) -> Ran {
        self.start(flags).into()
    }

    /// Each row as its values joined by `|`.
    #[track_caller]
    pub fn rows(&self, statement: &str) -> Vec<String> {
        let rows = self.database.try_rows(statement).unwrap_or_else(|error| panic!("{statement}: {error}"));
        rows.iter().map(|row| row.join("|")).collect()
    }

    #[track_caller]
    pub fn count(&self, from: &str) -> usize {
        self.rows(&format!("SELECT COUNT(*) FROM {from}"))[0].parse().unwrap()
    }

    /// Returns once a running job has committed this many such rows.
    #[track_caller]
    pub fn wait_for_rows(&self, from: &str, count: usize) {
        let (statement, deadline) = (format!("SELECT 1 FROM {from}"), Instant::now() + Duration::from_mins(2));
        while self.database.try_rows(&statement).unwrap_or_default().len() < count {
            assert!(Instant::now() < deadline, "{count} rows of {from} never came");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Child> for Ran {
    fn from(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.spawn().unwrap().into()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}: {}", self.stdout);
        self
    }

    #[track_caller]
    pub fn logs(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}: {}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
