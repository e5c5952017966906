//! Reads `OLLAMA_HOST`, which is seldom a whole URL.
//!
//! People set it for the server, so it may name only what that listens on, such as `0.0.0.0`.

use std::net::Ipv6Addr;

/// The URL at which a client reaches the server that the setting describes.
pub fn complete_address(setting: &str) -> String {
    let setting = setting.trim_matches([' ', '\t', '"', '\'']);
    let (scheme, rest) = setting.split_once("://").unwrap_or(("http", setting));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = split_off_port(authority);
    let port = match port {
        "" if !setting.contains("://") => "11434",
        "" if scheme == "https" => "443",
        "" => "80",
        given => given,
    };
    format!("{scheme}://{}:{port}{path}", reachable_host(host))
}

/// The port is empty if there is none. The colons of an IPv6 address do not begin one.
fn split_off_port(authority: &str) -> (&str, &str) {
    if authority.parse::<Ipv6Addr>().is_ok() || authority.ends_with(']') {
        return (authority, "");
    }
    authority.rsplit_once(':').unwrap_or((authority, ""))
}

/// A server that listens on every address is reached through loopback.
fn reachable_host(host: &str) -> String {
    match host.trim_matches(['[', ']']) {
        "" | "0.0.0.0" => "127.0.0.1".to_owned(),
        "::" => "[::1]".to_owned(),
        ipv6 if ipv6.contains(':') => format!("[{ipv6}]"),
        name => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_host_is_understood() {
        for (setting, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":1234", "http://127.0.0.1:1234"),
            ("box", "http://box:11434"),
            (" \"box:99\" ", "http://box:99"),
            ("::1", "http://[::1]:11434"),
            ("::", "http://[::1]:11434"),
            ("[::]:5", "http://[::1]:5"),
            ("[::1]", "http://[::1]:11434"),
            ("[::1]:1337", "http://[::1]:1337"),
            ("http://box", "http://box:80"),
            ("https://box/llm", "https://box:443/llm"),
        ] {
            assert_eq!(complete_address(setting), url);
        }
    }
}
