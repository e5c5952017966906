//! The loopback server that a watched agent takes for its provider.
//!
//! It adds no key of its own, and stores nothing. A request that could cost money asks the run for
//! leave, and any other is passed on as it is.

mod call;
mod holding;
mod relay;
mod tap;

use std::net::TcpListener;
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::header::UPGRADE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use tokio::sync::oneshot;

use self::relay::{Clients, Outgoing};
use super::routes::Routes;
use crate::domain::{Context, Result};
use crate::engine::watching::Line;
use crate::host;
use crate::model::overheard::{Wire, may_cost_money};

/// A request is held whole in memory. No provider takes one of this size.
const MAX_REQUEST_MIB: usize = 256;

pub struct Proxy {
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

/// What all requests share.
struct Site {
    routes: Routes,
    clients: Clients,
    line: Line,
}

impl Proxy {
    pub fn start(listener: TcpListener, routes: Routes, line: Line) -> Result<Self> {
        let doing = "cannot start the proxy";
        let runtime = host::new_runtime()?;
        listener.set_nonblocking(true).or_failed(doing)?;
        let listener = {
            let _entered = runtime.enter();
            tokio::net::TcpListener::from_std(listener).or_failed(doing)?
        };
        let listener = host::without_delay(listener);
        let site = Site {
            clients: Clients::default(),
            routes,
            line,
        };
        let router = Router::new().fallback(answer).with_state(Arc::new(site));
        runtime.spawn(axum::serve(listener, router).into_future());

        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || runtime.block_on(stopped).unwrap_or_default());
        Ok(Self { stop, thread })
    }

    /// Returns once every request has been dropped, and so has reported how it ended.
    pub fn stop(self) {
        drop(self.stop);
        if self.thread.join().is_err() {
            log::warn!("the proxy has panicked");
        }
    }
}

async fn answer(State(site): State<Arc<Site>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let has_a_login = head.headers.contains_key("chatgpt-account-id");
    let Some(target) = site
        .routes
        .target(head.uri.path(), head.uri.query(), has_a_login)
    else {
        let words = "spinloop: this proxy serves only the agent that it watches";
        return (StatusCode::FORBIDDEN, words).into_response();
    };
    // Codex tries a WebSocket first, and takes this answer as the sign to use HTTP.
    if head.headers.contains_key(UPGRADE) {
        let words = "spinloop: a WebSocket cannot be watched; use HTTP";
        return (StatusCode::UPGRADE_REQUIRED, words).into_response();
    }
    let Ok(body) = to_bytes(body, MAX_REQUEST_MIB << 20).await else {
        let words = format!("spinloop: the request broke off, or is over {MAX_REQUEST_MIB} MiB");
        return (StatusCode::PAYLOAD_TOO_LARGE, words).into_response();
    };

    let path = target.url.path();
    let is_posted = head.method == Method::POST;
    let wire = Wire::of_path(path).filter(|_| is_posted);
    let is_free = target.upstream.name == "ollama" || !is_posted;
    let needs_leave = wire.is_some() || (!is_free && may_cost_money(path, &body));
    let outgoing = Outgoing::new(head, target, body);
    if needs_leave {
        call::answer(site, outgoing, wire).await
    } else {
        outgoing.pass_on(&site.clients).await
    }
}
