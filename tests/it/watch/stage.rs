//! A watched run in which the test plays both the agent and its provider.
//!
//! The real agent only says what it was told, and waits. The test sends the requests in its
//! place and answers them by hand, so it decides exactly how calls overlap.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::server::{KEY, Request, chat};
use crate::support::{Background, Journal, Project, Reply, RunResult, until};

const AGENT: &str = "env > ../env.new; mv ../env.new ../env; read -r _; true";

pub struct Stage {
    pub project: Project,
    provider: TcpListener,
    watch: Background,
    variables: HashMap<String, String>,
}

/// The agent's side of one request.
pub struct Client {
    stream: TcpStream,
    received: Vec<u8>,
}

/// The provider's side.
pub struct Asked {
    pub request: Request,
    stream: TcpStream,
}

/// What is left once the agent has ended.
pub struct Ended {
    pub project: Project,
    pub result: RunResult,
    pub journal: Journal,
    pub stderr: String,
    /// No request is waiting at the provider.
    pub has_sent_nothing_more: bool,
}

impl Stage {
    pub fn open(flags: &str) -> Self {
        Self::open_in(Project::empty(), flags)
    }

    pub fn open_in(project: Project, flags: &str) -> Self {
        Self::open_as("sh", project, flags)
    }

    /// The shell goes by this name, and is taken for that agent.
    pub fn open_as(name: &str, project: Project, flags: &str) -> Self {
        std::os::unix::fs::symlink("/bin/sh", project.path(&format!("../bin/{name}"))).unwrap();
        let provider = TcpListener::bind("127.0.0.1:0").unwrap();
        provider.set_nonblocking(true).unwrap();
        let url = format!("http://{}", provider.local_addr().unwrap());
        let project = project
            .env("OPENAI_BASE_URL", &format!("{url}/v1"))
            .env("ANTHROPIC_BASE_URL", &url);
        let invocation = project
            .spinloop("watch")
            .flags(flags)
            .flags(&format!("-- {name} -c"));
        let mut command = invocation.arg(AGENT).into_command();
        let stderr = File::create(project.path("../stderr")).unwrap();
        let watch = Background::start(command.stdin(Stdio::piped()).stderr(stderr));
        until("the agent's start", || project.has("../env"));
        Self {
            variables: variables_in(&project.read("../env")),
            project,
            provider,
            watch,
        }
    }

    pub fn address(&self, variable: &str) -> &str {
        &self.variables[variable]
    }

    pub fn send(&self, request: &Value) -> Client {
        self.send_to("POST /chat/completions", "", request.to_string().as_bytes())
    }

    /// Each of the `headers` ends in `\r\n`.
    pub fn send_to(&self, route: &str, headers: &str, body: &[u8]) -> Client {
        let (method, path) = route.split_once(' ').unwrap();
        let url = format!("{}{path}", self.address("OPENAI_BASE_URL"));
        Client::send(method, &url, headers, body)
    }

    /// Waits for the next request that reaches the provider.
    #[track_caller]
    pub fn asked(&self) -> Asked {
        let mut accepted = None;
        until("a request to the provider", || {
            accepted = self.provider.accept().ok();
            accepted.is_some()
        });
        let (stream, _) = accepted.unwrap();
        stream.set_nonblocking(false).unwrap();
        let request = Request::read(&stream).unwrap();
        Asked { request, stream }
    }

    /// One whole call. Returns what the provider was sent.
    #[track_caller]
    pub fn call(&self, request: &Value, reply: &Reply) -> Request {
        let client = self.send(request);
        let sent = self.asked().answer(&chat(reply));
        client.response();
        sent
    }

    pub fn run(&self) -> String {
        self.project.runs().remove(0).run
    }

    /// As `attach` and the dashboard do.
    pub fn direct(&self, directive: Value) {
        let inbox = self
            .project
            .path(&format!("../data/runs/{}/inbox", self.run()));
        let mut inbox = File::options().append(true).open(inbox).unwrap();
        inbox
            .write_all(format!("{directive}\n").as_bytes())
            .unwrap();
    }

    #[track_caller]
    pub fn wait_for(&self, count: usize, kind: &str) -> Journal {
        let run = self.run();
        until(kind, || self.project.journal_of(&run).count(kind) >= count);
        self.project.journal_of(&run)
    }

    pub fn end(mut self) -> Ended {
        drop(self.watch.child.stdin.take());
        self.watch.wait();
        let result = self.project.replay("last");
        Ended {
            journal: self.project.journal_of(&result.run),
            stderr: self.project.read("../stderr"),
            has_sent_nothing_more: self.provider.accept().is_err(),
            project: self.project,
            result,
        }
    }
}

impl Ended {
    /// All that the person was heard to say.
    pub fn prompts(&self) -> Vec<String> {
        [
            self.journal.fields("goal_heard", "goal"),
            self.journal.told(),
        ]
        .concat()
    }
}

impl Client {
    /// In HTTP/1.0, whose responses come as they are and end with the connection.
    pub fn send(method: &str, url: &str, headers: &str, body: &[u8]) -> Self {
        let (host, path) = url
            .strip_prefix("http://")
            .unwrap()
            .split_once('/')
            .unwrap();
        let mut stream = TcpStream::connect(host).unwrap();
        let head = format!(
            "{method} /{path} HTTP/1.0\r\nauthorization: Bearer {KEY}\r\n{headers}\
             content-length: {}\r\n\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let received = Vec::new();
        Self { stream, received }
    }

    #[track_caller]
    pub fn receives(&mut self, words: &str) {
        while !String::from_utf8_lossy(&self.received).contains(words) {
            let mut buffer = [0; 1024];
            let count = self.stream.read(&mut buffer).unwrap();
            assert!(count > 0, "`{words}` never came");
            self.received.extend(&buffer[..count]);
        }
    }

    /// Returns once the proxy has noticed.
    pub fn hang_up(self) {
        self.stream.shutdown(Shutdown::Write).unwrap();
        self.response();
    }

    /// All of it, with its status line and headers.
    pub fn response(mut self) -> String {
        self.stream.read_to_end(&mut self.received).unwrap();
        String::from_utf8(self.received).unwrap()
    }
}

impl Asked {
    pub fn write(&mut self, piece: &str) {
        self.stream.write_all(piece.as_bytes()).unwrap();
    }

    pub fn answer(mut self, rest: &str) -> Request {
        self.write(rest);
        self.request
    }
}

pub fn variables_in(listing: &str) -> HashMap<String, String> {
    let pairs = listing.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(name, it)| (name.into(), it.into())).collect()
}

/// A request for a stream of Chat Completions that offers a tool.
pub fn request(turns: &[Value]) -> Value {
    json!({
        "model": "m",
        "stream": true,
        "stream_options": {"include_usage": true},
        "messages": turns,
        "tools": [{"type": "function", "function": {"name": "shell"}}],
    })
}

pub fn prompt(words: &str) -> Value {
    request(&[user(words)])
}

/// The request that follows [`prompt`], once the model's call has been run.
pub fn after_a_call(words: &str, output: &str) -> Value {
    let result = json!({"role": "tool", "tool_call_id": "c1", "content": output});
    request(&[user(words), json!({"role": "assistant"}), result])
}

pub fn side_call() -> Value {
    json!({"model": "small", "stream": true, "messages": [user("Name this conversation.")]})
}

pub fn user(words: &str) -> Value {
    json!({"role": "user", "content": words})
}
