//! A loopback server that is Amap by default, and anything else that a test scripts.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, RwLock};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::Uri;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::amap::Atlas;

const LONGEST_WAIT: Duration = Duration::from_mins(2);

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub query: HashMap<String, String>,
    /// `Null` unless it is JSON.
    pub body: Value,
}

impl Request {
    /// Empty when it is missing.
    pub fn param(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    /// Whether Amap would count it against the search quota.
    pub fn is_search(&self) -> bool {
        self.path.contains("/place/")
    }
}

#[derive(Clone)]
#[allow(dead_code, reason = "only the benchmark uses some of them")]
pub enum Response {
    /// What Amap would say.
    Amap,
    Raw(u16, String),
    /// Breaks the connection in the middle of the reply.
    Reset,
    /// Waits for [`Server::release`], and then answers as Amap.
    Held,
    After(Duration, Box<Response>),
}

impl Response {
    pub fn json(status: u16, body: &Value) -> Self {
        Self::Raw(status, body.to_string())
    }
}

type Script = dyn Fn(&Request) -> Option<Response> + Send + Sync;

struct State {
    atlas: RwLock<Atlas>,
    script: RwLock<Option<Arc<Script>>>,
    requests: Mutex<Vec<Request>>,
    arrived: Condvar,
    released: watch::Sender<bool>,
}

/// Stops when it is dropped.
pub struct Server {
    pub url: String,
    state: Arc<State>,
    _runtime: Runtime,
}

impl Server {
    pub fn start() -> Self {
        let state = Arc::new(State {
            atlas: RwLock::new(Atlas::from_fixtures()),
            script: RwLock::default(),
            requests: Mutex::default(),
            arrived: Condvar::new(),
            released: watch::Sender::new(false),
        });
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = state.clone();
        let app = axum::Router::new().fallback(move |uri, body| serve(shared.clone(), uri, body));
        runtime.spawn(axum::serve(listener, app).into_future());
        Self { url, state, _runtime: runtime }
    }

    /// Lets `script` answer first. What it leaves alone goes to Amap.
    pub fn script(&self, script: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) {
        self.state.released.send_replace(false);
        *self.state.script.write().unwrap() = Some(Arc::new(script));
    }

    /// Drops the script, and answers what it held.
    pub fn release(&self) {
        *self.state.script.write().unwrap() = None;
        self.state.released.send_replace(true);
    }

    /// Changes what Amap knows.
    pub fn edit(&self, change: impl FnOnce(&mut Atlas)) {
        change(&mut self.state.atlas.write().unwrap());
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.requests.lock().unwrap())
    }

    /// Takes the requests, and keeps those that Amap counts as searches.
    pub fn take_searches(&self) -> Vec<Request> {
        self.take_requests().into_iter().filter(Request::is_search).collect()
    }

    /// Returns once this many searches have arrived and not been taken.
    pub fn wait_for_searches(&self, count: usize) {
        let too_few =
            |requests: &mut Vec<Request>| requests.iter().filter(|request| request.is_search()).count() < count;
        let requests = self.state.requests.lock().unwrap();
        let timed_out = self.state.arrived.wait_timeout_while(requests, LONGEST_WAIT, too_few).unwrap().1.timed_out();
        assert!(!timed_out, "{count} searches never came");
    }
}

async fn serve(state: Arc<State>, uri: Uri, body: Bytes) -> axum::response::Response {
    let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
    let request = Request { path: uri.path().into(), query, body: serde_json::from_slice(&body).unwrap_or_default() };
    let script = state.script.read().unwrap().clone();
    let mut scripted = script.and_then(|script| script(&request));
    state.requests.lock().unwrap().push(request.clone());
    state.arrived.notify_all();
    let (status, body) = loop {
        scripted = match scripted {
            None | Some(Response::Amap) => Some(state.atlas.read().unwrap().answer(&request)),
            Some(Response::Raw(status, text)) => break (status, Body::from(text)),
            Some(Response::Reset) => {
                let pieces = [Ok("{\"sta"), Err(std::io::Error::other("reset"))];
                break (200, Body::from_stream(futures_util::stream::iter(pieces)));
            }
            Some(Response::Held) => {
                drop(state.released.subscribe().wait_for(|released| *released).await);
                None
            }
            Some(Response::After(delay, then)) => {
                tokio::time::sleep(delay).await;
                Some(*then)
            }
        };
    };
    axum::response::Response::builder().status(status).header("content-type", "application/json").body(body).unwrap()
}
