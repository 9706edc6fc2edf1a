//! One request to Amap: its address, key and signature, and the envelope of its reply.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::LazyLock;

use md5::{Digest, Md5};
use regex::{Captures, Regex};
use reqwest::{Client, RequestBuilder};
use secrecy::ExposeSecret;

use super::wire::{Answer, Body};
use super::{Amap, infocode};
use crate::domain::failure::{FailureKind, Stage};
use crate::domain::text::pattern;
use crate::messages::Message;
use crate::services::gateway::{Exchange, Fault, Reply};

/// How the adcodes of Taiwan, Hong Kong and Macau begin.
const ABROAD: [&str; 3] = ["71", "81", "82"];

/// Quotes, backslashes, combining marks, and what is invisible except a space.
static ESCAPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"[["\\\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Grapheme_Extend}\p{Noncharacter_Code_Point}]--\x20]"#));

pub(super) type Params = Vec<(&'static str, String)>;
type Probe = fn(&Amap) -> (String, Params);

pub(super) struct Call<'a, A> {
    amap: &'a Amap,
    stage: Stage,
    path: String,
    params: Params,
    description: Message,
    cached: bool,
    probe: Option<Probe>,
    answer: PhantomData<fn() -> A>,
}

impl<'a, A> Call<'a, A> {
    /// Empty parameters are left out, because it is not known whether Amap signs them.
    pub fn new(
        amap: &'a Amap,
        stage: Stage,
        path: String,
        mut params: Params,
        description: impl Into<Message>,
    ) -> Self {
        let description = description.into();
        params.retain(|(_, value)| !value.is_empty());
        Self { amap, stage, path, params, description, cached: true, probe: None, answer: PhantomData }
    }

    pub fn uncached(self) -> Self {
        Self { cached: false, ..self }
    }

    pub fn probed_by(self, probe: Probe) -> Self {
        Self { probe: Some(probe), ..self }
    }

    /// A parameter by its names in the two versions.
    fn param(&self, names: [&str; 2]) -> Option<&str> {
        self.params.iter().find(|(name, _)| names.contains(name)).map(|(_, value)| value.as_str())
    }

    fn get(&self, http: &Client, path: &str, params: &Params) -> RequestBuilder {
        let settings = &self.amap.settings;
        let mut query: Vec<_> = params.iter().map(|(name, value)| (*name, value.as_str())).collect();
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
        self.get(http, &self.path, &self.params)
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
                let is_nationwide = self.path.ends_with("/text") && self.param(["citylimit", "city_limit"]).is_none();
                let cities = body.cities_instead_of_places();
                if is_nationwide && !cities.is_empty() {
                    let message = msg!("amap-many-cities", cities = Message::list(cities));
                    return Err(Fault::refused(FailureKind::CityNeeded, message));
                }
                A::from_body(body).ok_or_else(unexpected)
            }
            (_, Some(code)) => {
                A::from_refusal(code).ok_or_else(|| infocode::classify(code, body.info.get().unwrap_or_default()))
            }
            _ => Err(unexpected()),
        }
    }

    /// Paid replies are stored under this text, so its form must never change.
    fn cache_key(&self) -> Option<String> {
        let pairs = self.params.iter().map(|(name, value)| format!("(\"{name}\", \"{}\")", escaped(value)));
        self.cached.then(|| format!("{} [{}]", self.path, pairs.collect::<Vec<_>>().join(", ")))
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
        Some(self.get(http, &path, &params))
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
