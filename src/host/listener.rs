//! The socket on which a server of ours takes its connections.

use std::net::SocketAddr;

use axum::serve::{Listener, ListenerExt};
use tokio::net::TcpListener;

use crate::domain::LogFailure;

/// The system would otherwise hold a short update back, to send it with the next.
pub fn without_delay(listener: TcpListener) -> impl Listener<Addr = SocketAddr> {
    listener.tap_io(|connection| {
        connection.set_nodelay(true).or_log("send without delay");
    })
}
