//! Turns away whatever is not the owner's own page, before any route sees it.
//!
//! There are no cookies, because a browser sends those to every port of a host, and the project's
//! own development server is on one of them.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Site;

/// Any port will do, since an SSH tunnel has its own.
const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Nothing inline can run or style, so even markup that slipped into a page would do nothing.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

const ON_EVERY_RESPONSE: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// For every request.
pub async fn only_from_our_own_page(request: Request, next: Next) -> Response {
    let mut response = match why_it_is_foreign(request.headers()) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in ON_EVERY_RESPONSE {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}

/// For every request that gives or changes data.
pub async fn only_with_the_token(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Response {
    let authorization = text_of(request.headers(), AUTHORIZATION.as_str());
    let bearer = authorization.and_then(|it| it.strip_prefix("Bearer "));
    if !bearer.is_some_and(|token| site.access.admits(token)) {
        let why = "this needs the token that `spinloop-tui web` printed, as a bearer";
        return (StatusCode::UNAUTHORIZED, why).into_response();
    }
    if request.method() != Method::GET && !site.can_control {
        let why = "this dashboard only reads; start it with --control";
        return (StatusCode::FORBIDDEN, why).into_response();
    }
    next.run(request).await
}

fn why_it_is_foreign(headers: &HeaderMap) -> Option<&'static str> {
    // A site can point a name of its own at this machine, and would then be of the same origin.
    let Some(host) = text_of(headers, HOST.as_str()).filter(|host| is_loopback(host)) else {
        return Some("the dashboard answers only as 127.0.0.1 or localhost");
    };
    let own_origin = format!("http://{host}");
    let has_a_foreign_origin = headers.get(ORIGIN).is_some_and(|it| *it != *own_origin);
    // A page on another port of this machine is "same-site". "none" is the person's own doing.
    let site = headers.get("sec-fetch-site");
    let is_from_another_site = site.is_some_and(|it| it != "same-origin" && it != "none");

    (has_a_foreign_origin || is_from_another_site)
        .then_some("another page may not use the dashboard; paste its address into the browser")
}

fn is_loopback(host: &str) -> bool {
    let authority = host.parse::<Authority>();
    !host.contains('@') && authority.is_ok_and(|it| LOOPBACK_NAMES.contains(&it.host()))
}

fn text_of<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
