//! One request to Amap: its address, key and signature, and the envelope of its reply.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::{Arc, LazyLock};

use md5::{Digest, Md5};
use regex::{Captures, Regex};
use reqwest::{Client, RequestBuilder};
use secrecy::ExposeSecret;
use tokio::time::Instant;

use super::wire::{Answer, Body};
use super::{Amap, infocode};
use crate::domain::failure::{FailureKind, Stage};
use crate::domain::text::pattern;
use crate::messages::Message;
use crate::services::gateway::{Context, Doubt, Exchange, Fault, Reply, Request};
use crate::sources::PAGE_SIZE;

/// How the adcodes of Taiwan, Hong Kong and Macau begin.
const ABROAD: [&str; 3] = ["71", "81", "82"];

/// Quotes, backslashes, combining marks, and what is invisible except a space.
static ESCAPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"[["\\\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Grapheme_Extend}\p{Noncharacter_Code_Point}]--\x20]"#));

pub(super) type Params = Vec<(&'static str, String)>;
type Probe = fn(&Amap) -> (String, Params);

/// What an empty reply to a call means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Emptiness {
    /// It is believed once the source has shown that it is well.
    Doubted,
    /// It was bound to be, as after a short page.
    Expected,
    /// The caller looks into it at once, and it is not cached.
    Checked,
}

/// Empty parameters are left out, because it is not known whether Amap signs them.
pub(super) fn request(path: String, params: Params) -> Request {
    let filled = params.into_iter().filter(|(_, value)| !value.is_empty());
    Request { path, params: filled.map(|(name, value)| (name.into(), value)).collect() }
}

/// A way of asking: a path, and the page unless it is the first.
pub(super) fn way_of(path: &str, page: u32) -> String {
    if page == 0 { path.into() } else { format!("{path} {}", page + 1) }
}

pub(super) fn is_later_page(way: &str) -> bool {
    way.contains(' ')
}

pub(super) struct Call<'a, A> {
    amap: &'a Amap,
    pub stage: Stage,
    request: Request,
    /// The way of asking under which its replies are watched.
    watch: Option<(String, Emptiness)>,
    description: Message,
    cached: bool,
    probe: Option<Probe>,
    answer: PhantomData<fn() -> A>,
}

impl<'a, A> Call<'a, A> {
    pub fn new(amap: &'a Amap, stage: Stage, path: String, params: Params, description: impl Into<Message>) -> Self {
        Self::of(amap, stage, request(path, params), description.into())
    }

    pub fn of(amap: &'a Amap, stage: Stage, request: Request, description: Message) -> Self {
        Self { amap, stage, request, watch: None, description, cached: true, probe: None, answer: PhantomData }
    }

    pub fn watched(self, way: &str, emptiness: Emptiness) -> Self {
        Self { watch: Some((way.into(), emptiness)), ..self }
    }

    pub fn uncached(self) -> Self {
        Self { cached: false, ..self }
    }

    pub fn probed_by(self, probe: Probe) -> Self {
        Self { probe: Some(probe), ..self }
    }

    /// A parameter by its names in the two versions.
    fn param(&self, names: [&str; 2]) -> Option<&str> {
        self.request.params.iter().find(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value.as_str())
    }

    fn get(&self, http: &Client, Request { path, params }: &Request) -> RequestBuilder {
        let settings = &self.amap.settings;
        let mut query: Vec<_> = params.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        query.push(("key", settings.key.expose_secret()));
        let sig = settings.secret.as_ref().map(|secret| signature(&mut query, secret.expose_secret()));
        query.extend(sig.as_deref().map(|sig| ("sig", sig)));
        http.get(format!("{}{path}", settings.base_url)).query(&query)
    }
}

impl<A: Answer> Exchange for Call<'_, A> {
    type Answer = A;

    fn stage(&self) -> Stage {
        self.stage
    }

    fn request(&self, http: &Client) -> RequestBuilder {
        self.get(http, &self.request)
    }

    fn read(&self, reply: &Reply) -> Result<A, Fault> {
        if !(200..300).contains(&reply.status) {
            return Err(reply.fault_by_status(""));
        }
        let body: Body = reply.json()?;
        let unexpected = || Fault::temporary(FailureKind::BadReply, msg!("amap-not-an-answer"));
        match (body.status.get(), body.infocode.get()) {
            (Some("1"), _) => {
                // Where the search was limited to an area, places elsewhere do not change that it has none.
                let is_nationwide =
                    self.request.path.ends_with("/text") && self.param(["citylimit", "city_limit"]).is_none();
                let cities = body.cities_instead_of_places();
                if is_nationwide && !cities.is_empty() {
                    let message = msg!("amap-many-cities", cities = Message::list(cities));
                    return Err(Fault::refused(FailureKind::CityNeeded, message));
                }
                let claims_rows = body.count.get().and_then(|count| count.parse::<u64>().ok()) > Some(0);
                let answer = A::from_body(body).ok_or_else(unexpected)?;
                // Past the first page, `count` may be that of the whole search.
                if claims_rows && answer.rows() == 0 && self.param(["page", "page_num"]).is_none_or(|page| page == "1")
                {
                    return Err(Fault::temporary(FailureKind::BadReply, msg!("amap-contradicts-itself")));
                }
                Ok(answer)
            }
            (_, Some(code)) => {
                A::from_refusal(code).ok_or_else(|| infocode::classify(code, body.info.get().unwrap_or_default()))
            }
            _ => Err(unexpected()),
        }
    }

    /// Paid replies are stored under this text, so its form must never change.
    fn cache_key(&self) -> Option<String> {
        let pairs = self.request.params.iter().map(|(name, value)| format!("(\"{name}\", \"{}\")", escaped(value)));
        self.cached.then(|| format!("{} [{}]", self.request.path, pairs.collect::<Vec<_>>().join(", ")))
    }

    fn is_worth_caching(&self, answer: &A) -> bool {
        answer.rows() > 0 || !matches!(self.watch, Some((_, Emptiness::Checked)))
    }

    fn doubt(&self, answer: &A, sent_at: Instant, context: &Context) -> Option<Arc<Doubt>> {
        let ((way, emptiness), doubts) = (self.watch.as_ref()?, &context.meter().doubts);
        // A later page with a few rows may well be empty next month, so it would be a poor control.
        let enough = if is_later_page(way) { PAGE_SIZE / 2 } else { 1 };
        match (answer.rows(), emptiness) {
            (0, Emptiness::Doubted) => return Some(doubts.doubt(way, &self.request)),
            (0, Emptiness::Checked) => doubts.count_empty(way),
            (rows, _) if rows >= enough => doubts.note_found(way, &self.request, sent_at),
            _ => {}
        }
        None
    }

    fn is_abroad(&self) -> bool {
        self.param(["city", "region"]).is_some_and(|adcode| ABROAD.iter().any(|prefix| adcode.starts_with(prefix)))
    }

    fn describe(&self) -> Message {
        self.description.clone()
    }

    fn describe_answer(&self, answer: &A) -> Message {
        answer.describe()
    }

    fn probe(&self, http: &Client) -> Option<RequestBuilder> {
        let (path, params) = self.probe?(self.amap);
        Some(self.get(http, &request(path, params)))
    }
}

/// A parameter's value as a cache key has it.
fn escaped(value: &str) -> Cow<'_, str> {
    ESCAPED.replace_all(value, |found: &Captures| match &found[0] {
        "\0" => r"\0".to_owned(),
        other => other.escape_default().to_string(),
    })
}

/// MD5 of the parameters, sorted and not yet URL-encoded, followed by the private key.
pub(super) fn signature(query: &mut [(&str, &str)], secret: &str) -> String {
    query.sort_unstable();
    let text = query.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&");
    hex::encode(Md5::new().chain_update(text).chain_update(secret).finalize())
}
