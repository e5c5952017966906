//! A loopback server that stands in for a model, and remembers what it was sent.

mod responses;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub use responses::{chat, chat_chunks, ok, ollama, sse, status};
use serde_json::{Value, json};

use super::{Project, Reply};

/// The key that [`Project::served_by`] gives every provider.
pub const KEY: &str = "dummy-key-0123456789";

const BASE_URL_VARIABLES: [&str; 6] = [
    "OLLAMA_HOST",
    "OPENAI_BASE_URL",
    "ANTHROPIC_BASE_URL",
    "GOOGLE_GEMINI_BASE_URL",
    "OPENROUTER_API_BASE",
    "LITELLM_PROXY_API_BASE",
];
const KEY_VARIABLES: [&str; 5] = [
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "GEMINI_API_KEY",
    "OPENROUTER_API_KEY",
    "LITELLM_PROXY_API_KEY",
];

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// In lower case, one on each line.
    pub headers: String,
    /// The body as it was sent.
    pub text: String,
    /// The body as JSON, or null.
    pub body: Value,
}

impl Server {
    /// `answer` returns the whole response, after which the connection is closed. An empty one
    /// leaves the client waiting.
    pub fn new(answer: impl FnMut(&Request) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            received: Arc::default(),
        };
        let received = Arc::clone(&server.received);
        std::thread::spawn(move || serve(&listener, &received, answer));
        server
    }

    /// Answers requests for a reply with these responses in turn, as a model that has tools.
    pub fn answering(responses: impl Into<Vec<String>>) -> Self {
        Self::playing(responses.into(), &["completion", "tools"])
    }

    /// Answers requests for a reply with these responses in turn. As Ollama, it has the model `m`
    /// with these capabilities, and the model `embed`, which cannot chat.
    pub fn playing(responses: Vec<String>, capabilities: &'static [&str]) -> Self {
        let mut responses = responses.into_iter();
        Self::new(move |request| {
            if !request.asks_for_a_reply() {
                return describe_models(request, capabilities);
            }
            match responses.next() {
                Some(response) => response,
                None => status(400, "", "no more replies"),
            }
        })
    }

    /// Ollama, with a model of this many parameters that can call tools and gives these replies.
    pub fn with_a_model_of(parameters: u64, replies: &[Reply]) -> Self {
        let mut responses = Vec::from_iter(replies.iter().map(ollama)).into_iter();
        let description = json!({
            "capabilities": ["completion", "tools"],
            "model_info": {"general.parameter_count": parameters},
        });
        Self::new(move |request| match request.path.as_str() {
            "/api/chat" => responses
                .next()
                .unwrap_or_else(|| status(400, "", "no more")),
            _ => ok(&description.to_string()),
        })
    }

    /// Every request so far.
    pub fn all(&self) -> Vec<Request> {
        self.received.lock().unwrap().clone()
    }

    /// The requests for a reply.
    pub fn asked(&self) -> Vec<Request> {
        let mut requests = self.all();
        requests.retain(Request::asks_for_a_reply);
        requests
    }
}

fn serve(
    listener: &TcpListener,
    received: &Mutex<Vec<Request>>,
    mut answer: impl FnMut(&Request) -> String,
) {
    let mut left_waiting = Vec::new();
    for mut stream in listener.incoming().flatten() {
        let Some(request) = Request::read(&stream) else {
            continue;
        };
        let response = answer(&request);
        received.lock().unwrap().push(request);
        if response.is_empty() {
            left_waiting.push(stream);
        } else if let Err(error) = stream.write_all(response.as_bytes()) {
            // A client may rightly hang up early, as on a reply that never ends.
            eprintln!("the client did not take the whole response: {error}");
        }
    }
}

fn describe_models(request: &Request, capabilities: &[&str]) -> String {
    let description = match (request.path.as_str(), request.body["model"].as_str()) {
        ("/api/tags", _) => json!({
            "models": [{"name": "m:latest", "size": 2_000_000_000}, {"name": "embed:latest"}],
        }),
        ("/api/show", Some("embed")) => json!({"capabilities": ["embedding"]}),
        ("/api/show", Some("m")) => json!({
            "capabilities": capabilities,
            "model_info": {"llama.context_length": 131_072},
        }),
        _ => return status(404, "", "{}"),
    };
    ok(&description.to_string())
}

impl Request {
    /// `None` when the client hung up before it had sent a request.
    pub fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let path = head.first()?.split(' ').nth(1)?.to_owned();
        let headers = head.join("\n").to_lowercase();
        let length = headers
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .map_or(0, |length| length.parse().unwrap());
        let text = std::io::read_to_string(reader.take(length)).ok()?;
        Some(Self {
            path,
            headers,
            body: serde_json::from_str(&text).unwrap_or_default(),
            text,
        })
    }

    fn asks_for_a_reply(&self) -> bool {
        !self.text.is_empty() && self.path != "/api/show"
    }
}

impl Project {
    /// Points every provider at the server, with dummy keys.
    pub fn served_by(mut self, server: &Server) -> Self {
        for name in BASE_URL_VARIABLES {
            self = self.env(name, &server.url);
        }
        for name in KEY_VARIABLES {
            self = self.env(name, KEY);
        }
        self
    }
}
