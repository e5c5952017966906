//! The HTTP transport that all providers share.
//!
//! Redirects are never followed, and a loopback server is never reached through a proxy, because
//! either would hand the key to someone whom the person did not name.

use std::time::Duration;

use bytes::Bytes;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, StatusCode, Url, redirect};
use serde_json::Value;
use tokio::time::timeout;

use super::codec::Codec;
use super::endpoint::{Endpoint, Route, route_to};
use super::failure::{Charge, FailureKind, Remedy, RequestFailure};
use super::stream::ReplyStream;
use crate::domain::{Context, LogFailure, Reply, Result};

/// Ample for any handshake. A host that drops packets would otherwise hold us for minutes.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A person is waiting for a catalog's answer, at the picker or at the start of a run.
const QUERY_TIMEOUT: Duration = Duration::from_secs(15);
/// Loading a model and reading a prompt can take many minutes on a processor.
const MAX_SILENT_MINUTES: u64 = 15;
/// The status already says that the request failed, so its explanation is not worth much waiting
/// or memory.
const ERROR_BODY_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ERROR_BODY_BYTES: usize = 64 << 10;
/// After the end marker only the end of the body is due, and it comes at once or not at all.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

/// A client for one endpoint. It belongs to the runtime that first uses it.
pub struct Connection {
    endpoint: Endpoint,
    client: Client,
}

impl Connection {
    pub fn open(endpoint: Endpoint) -> Result<Self> {
        let builder = client_by(endpoint.route).default_headers(endpoint.headers.clone());
        let client = builder.build().or_failed("cannot set up HTTP")?;
        Ok(Self { endpoint, client })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Sends a codec's request, and reads the streamed reply. `watch` sees the reply as it grows.
    pub async fn request_reply(
        &self,
        codec: &dyn Codec,
        body: Bytes,
        mut watch: impl FnMut(&Reply),
    ) -> Result<Reply, RequestFailure> {
        let mut response = unless_silent(self.post(&codec.path(), body)).await??;
        if !response.status().is_success() {
            return Err(with_model_name_help(self.refusal(response).await));
        }
        let mut stream = ReplyStream::new(codec);
        while stream.is_open() {
            // If the connection is lost, the stream says whether the reply was complete.
            let Some(chunk) = unless_silent(next_chunk(&mut response)).await? else {
                break;
            };
            stream.push(&chunk)?;
            watch(stream.reply_so_far());
        }
        // Reading to the end lets the connection be used again.
        let drain = async move { next_chunk(&mut response).await };
        tokio::spawn(timeout(DRAIN_TIMEOUT, drain));
        stream.finish()
    }

    /// Posts JSON, and returns the response whatever its status. It may take any time.
    pub async fn post(&self, path: &str, body: Bytes) -> Result<Response, RequestFailure> {
        let sent = self.post_request(path, body).send().await;
        sent.map_err(|cause| self.unreachable(&cause))
    }

    /// Posts a question that is answered at once, in JSON.
    pub async fn post_json(&self, path: &str, question: &Value) -> Result<Value, RequestFailure> {
        let body = question.to_string().into();
        self.query(self.post_request(path, body)).await
    }

    /// Gets the JSON at a path below the endpoint's base.
    pub async fn get_json(&self, path: &str) -> Result<Value, RequestFailure> {
        self.get_json_at(&self.url_of(path)).await
    }

    pub async fn get_json_with_query(
        &self,
        path: &str,
        query: &[(&str, &str)],
    ) -> Result<Value, RequestFailure> {
        let url = Url::parse_with_params(&self.url_of(path), query);
        let url = url.map_err(|cause| RequestFailure::broken(cause.to_string()))?;
        self.get_json_at(url.as_str()).await
    }

    /// Gets the JSON at a path beside the endpoint's base, if that ends in `last_segment`.
    pub async fn get_json_beside(
        &self,
        last_segment: &str,
        path: &str,
    ) -> Result<Value, RequestFailure> {
        let base = &self.endpoint.base;
        let root = base.strip_suffix(last_segment).unwrap_or(base);
        self.get_json_at(&format!("{root}{path}")).await
    }

    async fn get_json_at(&self, url: &str) -> Result<Value, RequestFailure> {
        self.query(self.client.get(url)).await
    }

    fn url_of(&self, path: &str) -> String {
        format!("{}{path}", self.endpoint.base)
    }

    fn post_request(&self, path: &str, body: Bytes) -> RequestBuilder {
        let request = self.client.post(self.url_of(path));
        request.header(CONTENT_TYPE, "application/json").body(body)
    }

    async fn query(&self, request: RequestBuilder) -> Result<Value, RequestFailure> {
        let sent = request.timeout(QUERY_TIMEOUT).send().await;
        let response = sent.map_err(|cause| self.unreachable(&cause))?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        let received = response.bytes().await;
        let body = received.map_err(|cause| self.unreachable(&cause))?;
        let answer = serde_json::from_slice(&body).or_log("parse the answer");
        answer.ok_or_else(|| {
            RequestFailure::broken(format!("{} did not answer in JSON", self.endpoint.base))
        })
    }

    fn unreachable(&self, error: &reqwest::Error) -> RequestFailure {
        let Endpoint { provider, base, .. } = &self.endpoint;
        let server = format!("{} at {base}", provider.name);
        let mut failure = RequestFailure::unreachable(&server, error);
        failure.help.push(provider.unreachable_help());
        failure
    }

    async fn refusal(&self, mut response: Response) -> RequestFailure {
        let provider = self.endpoint.provider;
        let status = response.status();
        let body = error_body(&mut response).await;
        let mut failure = RequestFailure::refused(provider.name, status, response.headers(), &body);
        failure.help.extend(provider.refusal_help(status));
        failure
    }
}

/// For a server that another program was going to call.
pub fn client_for(url: &Url) -> ClientBuilder {
    client_by(route_to(url))
}

fn client_by(route: Route) -> ClientBuilder {
    let builder = Client::builder()
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    match route {
        Route::Internet => builder,
        Route::SecureLoopback | Route::OwnNetwork => builder.no_proxy(),
        // Loading the system's certificates would be most of our start-up time.
        Route::PlainLoopback => builder.no_proxy().tls_certs_only([]),
    }
}

impl RequestFailure {
    /// The message leaves the URL out, which may hold a key.
    pub fn unreachable(server: &str, error: &reqwest::Error) -> Self {
        let mut failure = Self::broken(format!("cannot reach {server}: {}", root_cause(error)));
        failure.kind = FailureKind::Unreachable;
        // A server that was never connected to has nothing to bill.
        if error.is_connect() {
            *failure.charge = Charge::Nothing;
        }
        failure
    }
}

async fn unless_silent<T>(answer: impl Future<Output = T>) -> Result<T, RequestFailure> {
    let patience = Duration::from_mins(MAX_SILENT_MINUTES);
    timeout(patience, answer).await.map_err(|_| {
        let message = format!("the server said nothing for {MAX_SILENT_MINUTES} minutes");
        RequestFailure::broken(message)
    })
}

/// The next piece of a body, or `None` once it has ended or its connection is lost.
pub async fn next_chunk(response: &mut Response) -> Option<Bytes> {
    response.chunk().await.or_log("read the response")?
}

async fn error_body(response: &mut Response) -> String {
    let mut body = Vec::new();
    while body.len() <= MAX_ERROR_BODY_BYTES
        && let Ok(Some(chunk)) = timeout(ERROR_BODY_TIMEOUT, next_chunk(response)).await
    {
        body.extend(chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}

/// When a request for a reply is not found, the likeliest cause is the model's name.
fn with_model_name_help(mut failure: RequestFailure) -> RequestFailure {
    let is_not_found = failure.kind == FailureKind::Refused(StatusCode::NOT_FOUND);
    if is_not_found && failure.remedy == Remedy::GiveUp {
        let help = "`spinloop-tui models` lists the usable names";
        failure.help.push(help.into());
    }
    failure
}

/// The outer errors only say that a request failed. The innermost says why.
fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
