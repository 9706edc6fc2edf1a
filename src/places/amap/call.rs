//! One request to Amap: its address, key and signature, and the envelope of its reply.

use std::marker::PhantomData;

use md5::{Digest, Md5};
use reqwest::{Client, RequestBuilder};
use secrecy::ExposeSecret;

use super::wire::{Answer, Body};
use super::{Amap, infocode};
use crate::domain::failure::{FailureKind, Stage};
use crate::gateway::{Exchange, Fault, Reply};
use crate::messages::Message;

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
        let unexpected = || Fault::passing(FailureKind::BadReply, "the reply is JSON, but not an answer of Amap's");
        match (body.status.get(), body.infocode.get()) {
            (Some("1"), _) => {
                self.amap.abroad_refusals.end();
                A::from_body(body).ok_or_else(unexpected)
            }
            (_, Some(code)) => A::from_refusal(code).ok_or_else(|| {
                infocode::classify(code, body.info.get().unwrap_or_default(), &self.amap.abroad_refusals)
            }),
            _ => Err(unexpected()),
        }
    }

    fn cache_key(&self) -> Option<String> {
        self.cached.then(|| format!("{} {:?}", self.path, self.params))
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

/// MD5 of the parameters, sorted and not yet URL-encoded, followed by the private key.
pub(super) fn signature(query: &mut [(&str, &str)], secret: &str) -> String {
    query.sort_unstable();
    let text = query.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&");
    hex::encode(Md5::new().chain_update(text).chain_update(secret).finalize())
}
