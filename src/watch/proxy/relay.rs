//! Sends a request on as it came, and its response back as it arrives.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::stream;
use reqwest::{Client, Url};

use crate::host;
use crate::model::{self, RequestFailure};
use crate::watch::routes::Target;

/// These are about one connection, and each side of a proxy has its own.
const CONNECTION_HEADERS: [&str; 9] = [
    "host",
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "expect",
];

/// A client for each server, made when that is first called.
#[derive(Default)]
pub struct Clients(Mutex<HashMap<String, Client>>);

pub struct Outgoing {
    pub upstream: String,
    /// Its method and the end of its path, for showing.
    pub route: String,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
    method: Method,
}

impl Clients {
    fn for_server_of(&self, url: &Url) -> Result<Client, RequestFailure> {
        let mut clients = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let origin = url.origin().ascii_serialization();
        if let Some(client) = clients.get(&origin) {
            return Ok(client.clone());
        }
        let built = model::client_for(url).build();
        let client = built.map_err(|cause| RequestFailure::unreachable(&origin, &cause))?;
        clients.insert(origin, client.clone());
        Ok(client)
    }
}

impl Outgoing {
    pub fn new(head: Parts, target: Target, body: Bytes) -> Self {
        let path = target.upstream.below_the_base(target.url.path());
        Self {
            upstream: target.upstream.name.clone(),
            route: format!("{} {path}", head.method),
            headers: end_to_end(head.headers),
            method: head.method,
            url: target.url,
            body,
        }
    }

    /// The keys and logins that it carries, in its headers or its query.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for (name, value) in &self.headers {
            keys.extend(host::key_in_header(
                name.as_str(),
                value.to_str().unwrap_or(""),
            ));
        }
        for (name, value) in self.url.query_pairs() {
            keys.extend(host::key_in_header(&name, &value));
        }
        keys
    }

    pub async fn send(self, clients: &Clients) -> Result<reqwest::Response, RequestFailure> {
        let origin = self.url.origin().ascii_serialization();
        let server = format!("{} at {origin}", self.upstream);
        let client = clients.for_server_of(&self.url)?;
        let request = client.request(self.method, self.url).headers(self.headers);
        let sent = request.body(self.body).send().await;
        sent.map_err(|cause| RequestFailure::unreachable(&server, &cause))
    }

    /// For a request that nobody reads.
    pub async fn pass_on(self, clients: &Clients) -> Response {
        let response = match self.send(clients).await {
            Ok(response) => response,
            Err(failure) => {
                let words = format!("spinloop: {}", failure.message);
                return (StatusCode::BAD_GATEWAY, words).into_response();
            }
        };
        let status = response.status();
        let headers = end_to_end(response.headers().clone());
        let chunks = stream::try_unfold(response, async |mut response| {
            let chunk = response.chunk().await?;
            reqwest::Result::Ok(chunk.map(|chunk| (chunk, response)))
        });
        response_of(status, headers, Body::from_stream(chunks))
    }
}

pub fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in CONNECTION_HEADERS {
        headers.remove(name);
    }
    headers
}

/// With exactly these headers.
pub fn response_of(status: StatusCode, headers: HeaderMap, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    *response.headers_mut() = headers;
    response
}
