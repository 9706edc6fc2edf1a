//! Drives the installed Chromium over the DevTools protocol, with real clicks, keys and touches.

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::WebSocket;

const PATIENCE: Duration = Duration::from_mins(2);
const HELPERS: &str = include_str!("browser/helpers.js");

#[derive(Clone, Copy, PartialEq)]
pub enum Screen {
    Laptop,
    Phone,
}

pub struct Browser {
    process: Child,
    socket: WebSocket<TcpStream>,
    folder: TempDir,
    screen: Screen,
    last_id: u64,
    /// Uncaught exceptions, and what the security policy blocked.
    pub errors: Vec<String>,
    pub requests: Vec<String>,
}

fn find_chromium() -> Option<PathBuf> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let mut on_path = folders.iter().flat_map(|folder| names.map(|name| folder.join(name)));
    let found = std::env::var_os("ENRICH_TEST_CHROMIUM").map(Into::into).or(on_path.find(|path| path.is_file()));
    if found.is_none() {
        let is_required = std::env::var_os("ENRICH_REQUIRE_CHROMIUM").is_some_and(|value| value == "1");
        assert!(!is_required, "there is no Chromium on PATH or in ENRICH_TEST_CHROMIUM");
        // Written past the test harness, which would hide it.
        let notice = b"skipped: no Chromium on PATH or in ENRICH_TEST_CHROMIUM\n";
        std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
    }
    found
}

/// Tries until there is a value. An error says what was seen last.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(seen) => assert!(Instant::now() < deadline, "{seen}"),
        }
        std::thread::sleep(Duration::from_millis(40));
    }
}

impl Browser {
    /// A blank tab in Shanghai's time zone, in which no host name resolves. `None` without Chromium.
    pub fn start(language: &str, screen: Screen) -> Option<Self> {
        let (mut command, folder) = (Command::new(find_chromium()?), TempDir::new().unwrap());
        command.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
        command.args(["--disable-component-update", "--disable-sync", "--disable-quic", "--no-proxy-server"]);
        command.args(["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-port=0"]);
        #[cfg(unix)]
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--accept-lang={language}")).arg(format!("--user-data-dir={}", folder.path().display()));
        let process = command.arg("about:blank").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();

        let address = eventually(|| {
            let lines = std::fs::read_to_string(folder.path().join("DevToolsActivePort")).unwrap_or_default();
            let (port, path) = lines.split_once('\n').ok_or("Chromium did not start")?;
            Ok((format!("127.0.0.1:{port}"), path.trim().to_owned()))
        });
        let connect = |path: &str| {
            let stream = TcpStream::connect(&address.0).unwrap();
            stream.set_read_timeout(Some(PATIENCE)).unwrap();
            tungstenite::client(format!("ws://{}{path}", address.0), stream).unwrap().0
        };
        let socket = connect(&address.1);
        let mut browser = Self { process, socket, folder, screen, last_id: 0, errors: vec![], requests: vec![] };
        let tab = browser.send("Target.createTarget", &json!({ "url": "about:blank" }));
        browser.socket = connect(&format!("/devtools/page/{}", tab["targetId"].as_str().unwrap()));
        browser.prepare();
        Some(browser)
    }

    fn prepare(&mut self) {
        let is_phone = self.screen == Screen::Phone;
        let (width, height) = if is_phone { (360, 740) } else { (1366, 768) };
        let size = json!({ "width": width, "height": height, "screenWidth": width, "screenHeight": height, "deviceScaleFactor": 1, "mobile": is_phone });
        self.send("Emulation.setDeviceMetricsOverride", &size);
        self.send("Emulation.setTouchEmulationEnabled", &json!({ "enabled": is_phone }));
        self.send("Emulation.setTimezoneOverride", &json!({ "timezoneId": "Asia/Shanghai" }));
        self.send("Emulation.setFocusEmulationEnabled", &json!({ "enabled": true }));
        for domain in ["Page", "Runtime", "Log", "Network"] {
            self.send(&format!("{domain}.enable"), &json!({}));
        }
        self.send("Page.addScriptToEvaluateOnNewDocument", &json!({ "source": HELPERS }));
        let downloads = self.folder.path().join("downloads");
        self.send("Browser.setDownloadBehavior", &json!({ "behavior": "allow", "downloadPath": downloads }));
    }

    /// Calls a method of the protocol. The result is null if it failed, as it may while a page is being replaced.
    pub fn send(&mut self, method: &str, params: &Value) -> Value {
        self.last_id += 1;
        self.socket.send(json!({ "id": self.last_id, "method": method, "params": params }).to_string().into()).unwrap();
        loop {
            let mut message: Value = serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
            let params = &message["params"];
            match message["method"].as_str() {
                Some("Runtime.exceptionThrown") => self.errors.push(params["exceptionDetails"].to_string()),
                Some("Log.entryAdded") if params["entry"]["source"] == "security" => {
                    self.errors.push(params["entry"]["text"].to_string());
                }
                Some("Network.requestWillBeSent") => {
                    self.requests.push(params["request"]["url"].as_str().unwrap().into());
                }
                _ if message["id"] == self.last_id => return message["result"].take(),
                _ => {}
            }
        }
    }

    pub fn open(&mut self, url: &str) {
        self.send("Page.navigate", &json!({ "url": url }));
    }

    pub fn open_file(&mut self, path: &Path) {
        self.open(url::Url::from_file_path(path).unwrap().as_str());
    }

    /// The value of a JavaScript expression, which may use `browser/helpers.js`. Null if it threw.
    pub fn value(&mut self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut reply = self.send("Runtime.evaluate", &params);
        if reply["exceptionDetails"].is_null() { reply["result"]["value"].take() } else { Value::Null }
    }

    /// Waits until the expression has this value.
    #[track_caller]
    pub fn shows(&mut self, expression: &str, expected: impl serde::Serialize) {
        let expected = json!(expected);
        eventually(|| {
            let (seen, errors) = (self.value(expression), self.errors.clone());
            if seen == expected {
                return Ok(());
            }
            let page = self.value("document.body.innerText");
            Err(format!("{expression} is {seen}, not {expected}. Errors: {errors:?}. The page: {page}"))
        });
    }

    /// Waits until one of the selected elements holds this text.
    #[track_caller]
    pub fn reads(&mut self, selector: &str, text: &str) {
        self.shows(&format!("texts({}).some((text) => text.includes({}))", json!(selector), json!(text)), true);
    }

    /// The middle of the first enabled element that has this text, scrolled into view.
    #[track_caller]
    pub fn middle_of(&mut self, selector: &str, text: &str) -> (f64, f64) {
        let find = format!("middleOf({}, {})", json!(selector), json!(text));
        eventually(|| serde_json::from_value(self.value(&find)).map_err(|_| format!("no {selector} with {text:?}")))
    }

    /// Clicks, or on a phone taps.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        let (x, y) = self.middle_of(selector, text);
        if self.screen == Screen::Phone {
            self.touch("touchStart", &[(x, y)]);
            self.touch("touchEnd", &[]);
            return;
        }
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.send("Input.dispatchMouseEvent", &event);
        }
    }

    pub fn touch(&mut self, kind: &str, fingers: &[(f64, f64)]) {
        let points: Vec<_> =
            fingers.iter().enumerate().map(|(id, (x, y))| json!({ "id": id, "x": x, "y": y })).collect();
        self.send("Input.dispatchTouchEvent", &json!({ "type": kind, "touchPoints": points }));
    }

    pub fn press(&mut self, key: &str) {
        let text = match key {
            "Enter" => "\r",
            _ if key.len() == 1 => key,
            _ => "",
        };
        self.send("Input.dispatchKeyEvent", &json!({ "type": "keyDown", "key": key, "text": text }));
        self.send("Input.dispatchKeyEvent", &json!({ "type": "keyUp", "key": key }));
    }

    /// Replaces what a field holds.
    #[track_caller]
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.shows(&format!("selectText({})", json!(selector)), true);
        self.send("Input.insertText", &json!({ "text": text }));
    }

    /// Picks an option, once it is on offer.
    #[track_caller]
    pub fn choose(&mut self, id: &str, value: &str) {
        self.shows(&format!("choose({}, {})", json!(id), json!(value)), true);
    }

    #[track_caller]
    pub fn upload(&mut self, path: &Path) {
        self.shows("all('input[type=file]:enabled').length", 1);
        let input = self.send("Runtime.evaluate", &json!({ "expression": "all('input[type=file]')[0]" }));
        self.send("DOM.setFileInputFiles", &json!({ "objectId": input["result"]["objectId"], "files": [path] }));
    }

    /// Drops files, each a name and its text, onto the page.
    pub fn drop_files(&mut self, files: &[(&str, &str)]) {
        self.shows(&format!("dropFiles({})", json!(files)), true);
    }

    /// Makes the requests to these paths of the API fail, as if the network had.
    pub fn cut_off(&mut self, paths: &[&str]) {
        let urls: Vec<_> = paths.iter().map(|path| format!("*/api/{path}*")).collect();
        self.send("Network.setBlockedURLs", &json!({ "urls": urls }));
    }

    /// Presses a key once nothing is loading.
    #[track_caller]
    pub fn press_when_ready(&mut self, key: &str) {
        self.shows("all('[aria-busy=true]').length", 0);
        self.press(key);
    }

    #[track_caller]
    pub fn downloaded(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join("downloads").join(name);
        let is_whole = || path.metadata().is_ok_and(|file| file.len() > 0);
        eventually(|| is_whole().then(|| path.clone()).ok_or_else(|| format!("{name} was not downloaded")))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        assert!(std::thread::panicking() || self.errors.is_empty(), "{:#?}", self.errors);
    }
}
