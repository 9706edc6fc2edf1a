//! Who may ask: only a browser that has the token, from the page itself.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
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
    /// Ports share their cookies, so the name tells two servers apart.
    cookie_name: String,
    policy: HeaderValue,
}

impl Guard {
    pub fn new(address: SocketAddr, image_origins: &[String]) -> anyhow::Result<Self> {
        let mut secret = [0; 16];
        rustls::crypto::aws_lc_rs::default_provider().secure_random.fill(&mut secret).map_err(rustls::Error::from)?;
        let policy = format!(
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; \
             form-action 'none'; frame-ancestors 'none'; img-src data: {}",
            image_origins.join(" ")
        );
        let cookie_name = format!("enrich-{}", address.port());
        Ok(Self { address, token: hex::encode(secret), cookie_name, policy: policy.trim_end().parse()? })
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
        if request.method() == Method::GET && query.any(|(name, value)| name == "token" && self.is_token(&value)) {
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
