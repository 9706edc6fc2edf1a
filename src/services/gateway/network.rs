//! HTTP clients, with their proxies and certificates, and the sending of one request.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Context;
use reqwest::{Certificate, Client, NoProxy, Proxy, RequestBuilder};
use url::{Host, Url};

use super::exchange::{Fault, Reply};
use super::secrets::{keep_secret, redact_reply};
use crate::domain::failure::FailureKind;
use crate::messages::Message;

/// No real reply of these services comes near this, unpacked.
const MAX_REPLY_BYTES: usize = 4 << 20;
const MAX_CONNECT_TIME: Duration = Duration::from_secs(10);
/// How an HTTP and a SOCKS proxy refuse a login. Their error types are private.
const PROXY_REFUSALS: [&str; 2] = ["proxy authorization required", "credentials not accepted"];

/// The way out to the services. Clients are built on first use, because that reads the system's certificates.
pub struct Network {
    /// When there are none, the system's settings apply.
    proxies: Vec<Proxy>,
    certificates: Vec<Certificate>,
    connect_timeout: Duration,
    loopback: OnceLock<Client>,
    remote: OnceLock<Client>,
}

impl Network {
    /// Reads the usual proxy variables, in either case, and `SSL_CERT_FILE`.
    ///
    /// Connecting times out before `shortest_deadline`, so that a call that never left is known to be free.
    pub fn new(variable: impl Fn(&str) -> Option<String>, shortest_deadline: Duration) -> anyhow::Result<Self> {
        let either = |name: &str| {
            let found = [name.to_uppercase(), name.into()].into_iter().filter_map(|name| variable(&name));
            found.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
        };
        let exempt = either("no_proxy").and_then(|hosts| NoProxy::from_string(&hosts));
        let kinds =
            [("http_proxy", Proxy::http as fn(_) -> _), ("https_proxy", Proxy::https), ("all_proxy", Proxy::all)];
        let mut proxies = Vec::new();
        for (name, kind) in kinds {
            let Some(address) = either(name) else { continue };
            let proxy = proxy_url(&address).and_then(|url| kind(url).ok());
            proxies.push(proxy.context(msg!("network-bad-proxy", name))?.no_proxy(exempt.clone()));
        }
        let certificates = variable("SSL_CERT_FILE").filter(|path| !path.is_empty()).map(|path| {
            let read = || Ok::<_, anyhow::Error>(Certificate::from_pem_bundle(&std::fs::read(&path)?)?);
            read().context(msg!("network-bad-certificates", path))
        });
        Ok(Self {
            proxies,
            certificates: certificates.transpose()?.unwrap_or_default(),
            connect_timeout: MAX_CONNECT_TIME.min(shortest_deadline.mul_f64(0.9)),
            loopback: OnceLock::new(),
            remote: OnceLock::new(),
        })
    }

    /// The client for the service at `url`. It follows no redirect, because Amap's key would travel along.
    pub fn client(&self, url: &str) -> anyhow::Result<Client> {
        let is_direct = is_loopback(url);
        let shared = if is_direct { &self.loopback } else { &self.remote };
        if let Some(client) = shared.get() {
            return Ok(client.clone());
        }
        let builder = Client::builder()
            .user_agent(concat!("enrich/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            // The gateway does the retrying, so the client need keep no copy of a request.
            .retry(reqwest::retry::never().max_retries_per_request(0))
            .connect_timeout(self.connect_timeout)
            .tls_certs_merge(self.certificates.clone());
        // A proxy on another host would take "localhost" for itself.
        let builder = if is_direct {
            builder.no_proxy()
        } else {
            self.proxies.iter().cloned().fold(builder, reqwest::ClientBuilder::proxy)
        };
        let client = builder.build().context(msg!("wiring-no-https"))?;
        Ok(shared.get_or_init(|| client).clone())
    }
}

/// Like curl, takes `host:port` for an HTTP proxy.
fn proxy_url(address: &str) -> Option<Url> {
    let url = Url::parse(&if address.contains("://") { address.into() } else { format!("http://{address}") }).ok()?;
    keep_secret(url.password().unwrap_or_default());
    matches!(url.scheme(), "http" | "https" | "socks4" | "socks4a" | "socks5" | "socks5h").then_some(url)
}

pub fn is_loopback(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        None => false,
    })
}

#[derive(Debug)]
pub struct NoReply {
    pub fault: Fault,
    /// If not, the service never saw the request, and cannot bill it.
    pub connected: bool,
}

/// Sends `request` and reads its whole reply, with echoed keys redacted.
pub async fn send(request: RequestBuilder, deadline: Duration) -> Result<Reply, NoReply> {
    let whole = async {
        let mut response = request.send().await?;
        let headers = std::mem::take(response.headers_mut());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            if body.len() + chunk.len() > MAX_REPLY_BYTES {
                let message = msg!("call-reply-too-large", megabytes = MAX_REPLY_BYTES >> 20);
                let fault = Fault::Refused { kind: FailureKind::BadReply, message, retries: 1 };
                return Err(NoReply { fault, connected: true });
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply { status: response.status().as_u16(), headers, body: redact_reply(body) })
    };
    tokio::time::timeout(deadline, whole).await.unwrap_or_else(|_| {
        let message = msg!("call-timed-out", deadline = humantime::format_duration(deadline).to_string());
        Err(NoReply { fault: Fault::temporary(FailureKind::Timeout, message), connected: true })
    })
}

impl From<reqwest::Error> for NoReply {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = || std::iter::successors(Some(&error as &(dyn Error + 'static)), |&cause| cause.source());
        // The outer errors only name the libraries that passed it on.
        let cause = causes().last().map(ToString::to_string).unwrap_or_default();
        let setup = |message: Message| Fault::refused(FailureKind::Setup, message);
        let fault = if error.is_builder() {
            setup(msg!("network-bad-request", cause))
        } else if causes().any(is_about_certificate) {
            setup(msg!("network-untrusted", cause))
        } else if PROXY_REFUSALS.iter().any(|refusal| cause.contains(refusal)) {
            setup(msg!("network-proxy-login", cause))
        } else {
            let kind = if error.is_timeout() { FailureKind::Timeout } else { FailureKind::Network };
            let is_connect = error.is_connect();
            Fault::temporary(
                kind,
                if is_connect { msg!("network-no-connection", cause) } else { msg!("network-broke", cause) },
            )
        };
        Self { fault, connected: !(error.is_connect() || error.is_builder()) }
    }
}

/// An I/O error leaves the error that it wraps out of the chain of sources.
fn is_about_certificate(error: &(dyn Error + 'static)) -> bool {
    match error.downcast_ref().and_then(std::io::Error::get_ref) {
        Some(wrapped) => is_about_certificate(wrapped),
        None => matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_machine_is_known_by_any_of_its_names() {
        for host in
            ["localhost", "LOCALHOST.", "model.localhost", "127.0.0.2", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]
        {
            assert!(is_loopback(&format!("http://{host}:11434/v1")), "{host}");
        }
        for host in ["localhost.example", "127.0.0.1.example", "192.0.2.1"] {
            assert!(!is_loopback(&format!("http://{host}/v1")), "{host}");
        }
    }

    #[test]
    fn a_bad_proxy_is_named_without_its_value() {
        let error = |address: &str| {
            let network = Network::new(|name| (name == "HTTPS_PROXY").then(|| address.into()), MAX_CONNECT_TIME);
            network.err().map(|error| format!("{error:#}"))
        };
        assert_eq!(error("proxy.example:7890"), None);
        let message = error("ftp://me:hunter2@proxy.example").unwrap();
        assert!(message.contains("https_proxy") && !message.contains("hunter2"), "{message}");
    }
}
