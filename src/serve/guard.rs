//! Who may ask: only a browser that has the token, from the page itself.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use sha2::{Digest, Sha256};

use super::reply::{Problem, for_reader};

const FIXED_HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    // Tile servers ask for the origin, which holds no secret.
    ("referrer-policy", "strict-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Guard {
    pub address: SocketAddr,
    pub token: String,
    single_use: Mutex<Option<String>>,
    /// Ports share their cookies, so the name tells two servers apart.
    cookie_name: String,
    policy: HeaderValue,
}

impl Guard {
    pub fn new(address: SocketAddr, image_origins: &[String]) -> anyhow::Result<Self> {
        let policy = format!(
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; \
             form-action 'none'; frame-ancestors 'none'; img-src data: {}",
            image_origins.join(" ")
        );
        let cookie_name = format!("enrich-{}", address.port());
        let policy = policy.trim_end().parse()?;
        Ok(Self { address, token: new_token()?, single_use: Mutex::default(), cookie_name, policy })
    }

    /// A token that is exchanged for the cookie once, and then no longer works.
    pub fn single_use_token(&self) -> anyhow::Result<String> {
        let token = new_token()?;
        *self.single_use.lock().unwrap_or_else(PoisonError::into_inner) = Some(token.clone());
        Ok(token)
    }

    fn redeems(&self, offered: &str) -> bool {
        let mut single_use = self.single_use.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_token(offered) || single_use.take_if(|token| Sha256::digest(offered) == Sha256::digest(token)).is_some()
    }

    /// Compares digests, so that the time taken says nothing about the token.
    fn is_token(&self, offered: &str) -> bool {
        Sha256::digest(offered) == Sha256::digest(&self.token)
    }

    /// Another site can point its own name at this machine, so no name but `localhost` is accepted.
    /// Any port is, since a tunnel or a container may change it.
    fn is_own_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.address.ip().is_loopback(),
            Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
        }
    }

    /// The response to a request that goes no further.
    fn intercept(&self, request: &Request) -> Option<Response> {
        let text = |name| request.headers().get_all(name).into_iter().map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).next().unwrap_or_default();
        if !self.is_own_host(host) || text(header::ORIGIN).any(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Some(Problem(StatusCode::FORBIDDEN, msg!("serve-foreign")).into_response());
        }
        let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        if request.method() == Method::GET && query.any(|(name, value)| name == "token" && self.redeems(&value)) {
            // `Strict` would withhold the cookie from a link in a chat. No GET changes anything.
            let cookie = format!("{}={}; Path=/; HttpOnly; SameSite=Lax", self.cookie_name, self.token);
            return Some(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response());
        }
        let mut cookies =
            text(header::COOKIE).flat_map(|all| all.split(';')).filter_map(|one| one.trim().split_once('='));
        let has_token = cookies.any(|(name, value)| name == self.cookie_name && self.is_token(value));
        (!has_token).then(|| Problem(StatusCode::UNAUTHORIZED, msg!("serve-no-token")).into_response())
    }
}

fn new_token() -> anyhow::Result<String> {
    let mut secret = [0; 16];
    rustls::crypto::aws_lc_rs::default_provider().secure_random.fill(&mut secret).map_err(rustls::Error::from)?;
    Ok(hex::encode(secret))
}

/// Whether a request comes from a browser on this machine, and not through a proxy on it.
pub fn is_local(peer: SocketAddr, headers: &HeaderMap) -> bool {
    let is_forwarded = ["forwarded", "x-forwarded-for", "x-real-ip"].iter().any(|name| headers.contains_key(*name));
    peer.ip().to_canonical().is_loopback() && !is_forwarded
}

/// Stands before every route.
pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let headers = request.headers().clone();
    let respond = async {
        match guard.intercept(&request) {
            Some(response) => response,
            None => next.run(request).await,
        }
    };
    let mut response = for_reader(&headers, respond).await;
    let fixed = FIXED_HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(fixed);
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, guard.policy.clone());
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_token_that_opens_the_browser_works_once() {
        let guard = Guard::new("127.0.0.1:1".parse().unwrap(), &[]).unwrap();
        let token = guard.single_use_token().unwrap();
        assert_eq!(["other", &token, &token, &guard.token].map(|it| guard.redeems(it)), [false, true, false, true]);
    }

    #[test]
    fn only_this_machine_is_local() {
        let peers = ["127.0.0.1:9", "[::1]:9", "[::ffff:127.0.0.1]:9", "192.0.2.1:9"];
        assert_eq!(peers.map(|peer| is_local(peer.parse().unwrap(), &HeaderMap::new())), [true, true, true, false]);
    }
}
