//! A line to one server, through the protocol's own SDK. An error here is words for a reader.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation,
    ProtocolVersion, Tool,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout, timeout_at};

use super::child::Child;
use super::entry::{Place, Remote};
use crate::domain::units;
use crate::host::{self, Launcher};

/// A server that has more pages of tools than this is going round in circles.
const MAX_PAGES: usize = 100;
const MAX_REDIRECTS: usize = 5;

/// The last that has a handshake. A server may answer with an older one.
const OLD_VERSION: ProtocolVersion = ProtocolVersion::V_2025_11_25;

type Client = RunningService<RoleClient, ClientConfig>;

pub struct Connection {
    client: Client,
    child: Option<Child>,
    /// The SDK learns from this list which arguments go into headers, so each connection asks.
    pub tools: Vec<Tool>,
}

/// Why a call has no result.
pub enum Failure {
    /// The server has said no, and is still there.
    Refused(String),
    /// The connection is of no further use.
    Lost(String),
}

impl Connection {
    /// The SDK knows an old server by how it refuses the new greeting. Some exit at it instead, and
    /// some answer it with nonsense, so after any failure the old greeting is tried by itself.
    pub async fn open(
        place: &Place,
        workdir: &Path,
        launcher: &Launcher,
        time_limit: Duration,
    ) -> Result<Self, String> {
        let either_era = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(OLD_VERSION),
        };
        let deadline = Instant::now() + time_limit;
        let attempt = Attempt {
            place,
            workdir,
            launcher,
            time_limit,
            deadline,
        };
        match attempt.greet_with(either_era).await {
            Err(first) if Instant::now() < deadline => {
                let second = attempt.greet_with(ClientLifecycleMode::Initialize).await;
                second.map_err(|_| first)
            }
            opened => opened,
        }
    }

    pub fn is_lost(&self) -> bool {
        self.client.is_transport_closed() || self.child.as_ref().is_some_and(Child::has_ended)
    }

    /// Dropping the future tells the server that the call is cancelled.
    pub async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        time_limit: Duration,
    ) -> Result<CallToolResult, Failure> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        match timeout(time_limit, self.client.call_tool(request)).await {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(ServiceError::McpError(refusal))) => {
                Err(Failure::Refused(refusal.message.into()))
            }
            Ok(Err(error @ (ServiceError::TransportClosed | ServiceError::TransportSend(_)))) => {
                Err(Failure::Lost(describe_call(&error)))
            }
            Ok(Err(other)) => Err(Failure::Refused(describe_call(&other))),
            Err(_) => Err(Failure::Lost(silence(time_limit))),
        }
    }

    /// Ends the server, and adds what it had to say to the `cause`.
    pub async fn close(self, cause: String) -> String {
        let words = with_last_words(cause, self.child).await;
        drop(self.client);
        words
    }
}

/// What is the same for each try at opening a connection.
struct Attempt<'a> {
    place: &'a Place,
    workdir: &'a Path,
    launcher: &'a Launcher,
    /// For all tries together, which end at the deadline.
    time_limit: Duration,
    deadline: Instant,
}

impl Attempt<'_> {
    async fn greet_with(&self, greeting: ClientLifecycleMode) -> Result<Connection, String> {
        let mut child = None;
        let greeted = match self.place {
            Place::Program(program) => {
                let (started, pipes) = Child::start(program, self.workdir, self.launcher)?;
                child = Some(started);
                timeout_at(self.deadline, greet(pipes, greeting)).await
            }
            Place::Remote(remote) => {
                timeout_at(self.deadline, greet(http(remote)?, greeting)).await
            }
        };
        match greeted.unwrap_or_else(|_| Err(silence(self.time_limit))) {
            Ok((client, tools)) => Ok(Connection {
                client,
                child,
                tools,
            }),
            Err(cause) => Err(with_last_words(cause, child).await),
        }
    }
}

/// Greets the server, and asks for its tools.
async fn greet<Fault, Adapter>(
    transport: impl IntoTransport<RoleClient, Fault, Adapter>,
    greeting: ClientLifecycleMode,
) -> Result<(Client, Vec<Tool>), String>
where
    Fault: Error + Send + Sync + 'static,
{
    let ourselves = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    let client = ClientConfig::new(ClientCapabilities::default(), ourselves)
        .with_protocol_version(OLD_VERSION)
        .serve_with_lifecycle(transport, greeting)
        .await
        .map_err(|error| describe_greeting(&error))?;

    // One that has only prompts or resources would refuse to list any.
    let server = client.peer_info();
    if server.is_some_and(|it| it.capabilities.tools.is_none()) {
        return Ok((client, Vec::new()));
    }
    let listed = client.list_all_tools_with_max_pages(MAX_PAGES).await;
    let tools = listed.map_err(|error| format!("it lists no tools: {}", describe_call(&error)))?;
    Ok((client, tools.items))
}

fn http(remote: &Remote) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let mut headers = HashMap::new();
    for (name, value) in &remote.headers {
        let (Ok(header), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            return Err(format!("HTTP cannot carry its header `{name}`"));
        };
        headers.insert(header, value);
    }
    // The headers hold keys, so they follow no redirect to another site.
    let origin = remote.url.origin();
    let mut builder = reqwest::Client::builder().redirect(Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    }));
    if host::is_loopback(&remote.url) {
        builder = builder.no_proxy();
    }
    let client = builder.build().map_err(|error| root_cause(&error))?;
    let settings =
        StreamableHttpClientTransportConfig::with_uri(remote.url.as_str()).custom_headers(headers);
    Ok(StreamableHttpClientTransport::with_client(client, settings))
}

/// A process that has exited says more about it than the pipe that it left behind.
async fn with_last_words(cause: String, child: Option<Child>) -> String {
    let Some(child) = child else {
        return cause;
    };
    format!("{cause}\n{}", child.last_words().await)
        .trim_end()
        .to_owned()
}

fn silence(time_limit: Duration) -> String {
    let limit = units::duration(units::millis(time_limit));
    format!("it did not answer within {limit}; a person can raise --tool-timeout")
}

fn describe_greeting(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => describe_greeting(fallback),
        _ if error.is_authorization_required() => {
            "it wants a login, which we can give only as a key in its `headers`".to_owned()
        }
        ClientInitializeError::TransportError { error, .. } => root_cause(error),
        ClientInitializeError::ConnectionClosed(_) => "the connection closed".to_owned(),
        ClientInitializeError::JsonRpcError(refusal) => refusal.message.to_string(),
        other => other.to_string(),
    }
}

fn describe_call(error: &ServiceError) -> String {
    match error {
        ServiceError::McpError(refusal) => refusal.message.to_string(),
        ServiceError::TransportClosed => "the connection closed".to_owned(),
        ServiceError::ResponseTooLarge { max_line_length } => {
            format!("its answer is larger than {} MiB", max_line_length >> 20)
        }
        other => root_cause(other),
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    // The SDK's error does not give the HTTP client's as its source.
    if let Some(StreamableHttpError::<reqwest::Error>::Client(cause)) = error.downcast_ref() {
        return root_cause(cause);
    }
    error.source().map_or_else(|| error.to_string(), root_cause)
}
