//! A loopback server that stands in for a model, and remembers what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub headers: String,
    pub text: String,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` returns the whole response, after which the connection is closed. An empty one leaves it hanging.
    pub fn new(mut answer: impl FnMut(&Request) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, seen) = (
            format!("http://{}", listener.local_addr().unwrap()),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let log = seen.clone();
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(request) = receive(&stream) else {
                    continue;
                };
                let response = answer(&request);
                log.lock().unwrap().push(request);
                let _ = stream.write_all(response.as_bytes());
                hanging.extend(response.is_empty().then_some(stream));
            }
        });
        Self { url, seen }
    }

    /// Answers requests for a reply with these responses in turn, and describes one Ollama model.
    pub fn playing(responses: Vec<String>, capabilities: &'static [&str]) -> Self {
        let mut responses = responses.into_iter();
        Self::new(move |request| {
            match request.path.as_str() {
            "/api/tags" => {
                ok(&json!({"models": [{"name": "m:latest", "size": 2_000_000_000}, {"name": "embed:latest"}]})
                    .to_string())
            }
            "/api/show" if request.body["model"] == "embed" => ok(r#"{"capabilities": ["embedding"]}"#),
            "/api/show" if request.body["model"] == "m" => {
                ok(&json!({"capabilities": capabilities, "model_info": {"llama.context_length": 131_072}}).to_string())
            }
            path if path == "/api/show" || request.text.is_empty() => status(404, "", "{}"),
            _ => responses.next().unwrap_or_else(|| status(400, "", "no more replies")),
        }
        })
    }

    pub fn all(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }

    /// The requests for a reply.
    pub fn asked(&self) -> Vec<Request> {
        self.all()
            .into_iter()
            .filter(|request| !request.text.is_empty() && request.path != "/api/show")
            .collect()
    }
}

fn receive(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let headers = head.join("\n").to_lowercase();
    let length = headers
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
        .unwrap_or(0);
    let mut text = String::new();
    reader.take(length).read_to_string(&mut text).ok()?;
    Some(Request {
        path: head.first()?.split(' ').nth(1)?.to_owned(),
        headers,
        body: serde_json::from_str(&text).unwrap_or_default(),
        text,
    })
}

pub fn status(code: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {code} X\r\nconnection: close\r\n{headers}\r\n{body}")
}

pub fn ok(body: &str) -> String {
    status(200, "", body)
}

pub fn sse(events: &[Value]) -> String {
    ok(&events
        .iter()
        .map(|event| {
            format!(
                "data: {}\n\n",
                event
                    .as_str()
                    .map_or_else(|| event.to_string(), String::from)
            )
        })
        .collect::<String>())
}

/// A scripted reply as Ollama streams it.
pub fn ollama(reply: &Value) -> String {
    let calls: Vec<_> = reply["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|call| json!({"function": call}))
        .collect();
    let message = json!({"message": {"content": reply["thought"], "tool_calls": calls}});
    ok(&format!(
        "{message}\n{}\n",
        json!({"done": true, "done_reason": "stop", "prompt_eval_count": 400, "eval_count": 20})
    ))
}

/// A scripted reply as the chunks of Chat Completions.
pub fn chunks(reply: &Value, usage: Value) -> Vec<Value> {
    let call = |call: &Value| json!({"index": 0, "id": "c1", "function": {"name": call["name"], "arguments": call["arguments"].to_string()}});
    let calls: Vec<_> = reply["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .map(call)
        .collect();
    vec![
        json!({"choices": [{"delta": {"content": reply["thought"], "tool_calls": calls}}]}),
        json!({"choices": [], "usage": usage}),
        json!("[DONE]"),
    ]
}

pub fn chat(reply: &Value) -> String {
    sse(&chunks(
        reply,
        json!({"prompt_tokens": 1000, "completion_tokens": 100}),
    ))
}

impl super::Project {
    /// Points every provider at the server, with dummy keys.
    pub fn served_by(self, server: &Server) -> Self {
        let bases = [
            "OLLAMA_HOST",
            "OPENAI_BASE_URL",
            "ANTHROPIC_BASE_URL",
            "GOOGLE_GEMINI_BASE_URL",
            "OPENROUTER_API_BASE",
            "LITELLM_PROXY_API_BASE",
        ];
        let keys = [
            "OPENAI_API_KEY",
            "ANTHROPIC_API_KEY",
            "GEMINI_API_KEY",
            "OPENROUTER_API_KEY",
            "LITELLM_PROXY_API_KEY",
        ];
        let project = bases
            .iter()
            .fold(self, |project, name| project.env(name, &server.url));
        keys.iter()
            .fold(project, |project, name| project.env(name, KEY))
    }
}

pub const KEY: &str = "dummy-key-0123456789";
