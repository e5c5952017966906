//! Tells this machine's addresses from those of others.

use std::net::IpAddr;

use reqwest::Url;

/// By the address alone. Nothing is looked up.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}
