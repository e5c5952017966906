//! The dashboard's server and its report. `tests/web` tries the pages in a real browser.

mod access;
mod control;
mod pages;
mod report;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Background, Project};

/// A running `spinloop-tui web`.
struct Dashboard {
    server: Background,
    /// As in a `Host` header.
    host: String,
    token: String,
}

/// A request while it is being put together. It begins as the owner's own.
struct Request {
    line: String,
    address: String,
    headers: Vec<(&'static str, String)>,
    body: String,
}

struct Response {
    status: u16,
    head: String,
    /// Of a page, its first version.
    body: String,
}

impl Dashboard {
    fn start(project: &Project, flags: &str) -> Self {
        let mut command = project.spinloop("web --port 0").flags(flags).into_command();
        let mut server = Background::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let stdout = BufReader::new(server.child.stdout.take().unwrap());
        let line = stdout.lines().next().unwrap().unwrap();
        let (host, token) = line
            .strip_prefix("http://")
            .unwrap()
            .split_once("/#")
            .unwrap();
        Self {
            server,
            host: host.to_owned(),
            token: token.to_owned(),
        }
    }

    fn get(&self, path: &str) -> Request {
        self.request(format!("GET {path}"), String::new())
    }

    fn post(&self, path: &str, body: &Value) -> Request {
        let request = self.request(format!("POST {path}"), body.to_string());
        request.with("Content-Type", "application/json")
    }

    fn request(&self, line: String, body: String) -> Request {
        Request {
            line,
            address: self.host.clone(),
            headers: vec![
                ("Host", self.host.clone()),
                ("Authorization", format!("Bearer {}", self.token)),
                ("Content-Length", body.len().to_string()),
            ],
            body,
        }
    }
}

impl Request {
    fn with(self, name: &'static str, value: &str) -> Self {
        let mut request = self.without(name);
        request.headers.push((name, value.to_owned()));
        request
    }

    fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(own, _)| *own != name);
        self
    }

    /// Version 1.0 has the body come as it is, and the connection close after it.
    fn send(self) -> Response {
        let mut text = format!("{} HTTP/1.0\r\n", self.line);
        for (name, value) in &self.headers {
            text += &format!("{name}: {value}\r\n");
        }
        let mut connection = TcpStream::connect(&self.address).unwrap();
        let whole = format!("{text}\r\n{}", self.body);
        connection.write_all(whole.as_bytes()).unwrap();

        let mut reader = BufReader::new(connection);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
        let mut body = String::new();
        if head.contains("ndjson") {
            reader.read_line(&mut body).unwrap();
        } else {
            // A server that refuses a body unread may reset the connection after its answer.
            reader.read_to_string(&mut body).ok();
        }
        Response {
            status: head
                .split(' ')
                .nth(1)
                .map_or(0, |code| code.parse().unwrap()),
            head,
            body,
        }
    }
}

impl Response {
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}
