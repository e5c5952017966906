//! The proxy's addresses, and the server that each stands for.
//!
//! An address is `http://127.0.0.1:PORT/TOKEN/NUMBER`, followed by the server's own path. Only the
//! agent is told the token. A request chooses a server by its number, so it can reach no other
//! than those that were named before the agent started.

use std::net::SocketAddr;

use reqwest::Url;

use crate::domain::{Error, Result};
use crate::host::{self, is_the_secret};

/// Where Codex sends its calls with a ChatGPT login, in place of OpenAI's `/v1`.
const CHATGPT: &str = "https://chatgpt.com/backend-api/codex";

#[derive(Clone)]
pub struct Routes {
    address: SocketAddr,
    token: String,
    upstreams: Vec<Upstream>,
}

/// A server that the agent would have called.
#[derive(Clone)]
pub struct Upstream {
    /// What the specs of its models begin with.
    pub name: String,
    pub base: Url,
    /// A request with a ChatGPT login goes to ChatGPT instead.
    yields_to_chatgpt: bool,
}

/// Where one request goes.
pub struct Target<'a> {
    pub upstream: &'a Upstream,
    pub url: Url,
}

impl Routes {
    pub fn new(address: SocketAddr) -> Result<Self> {
        Ok(Self {
            address,
            token: host::random_secret()?,
            upstreams: Vec::new(),
        })
    }

    /// Returns the address to give the agent in place of `base`. `origin` says who named that.
    pub fn add(&mut self, name: &str, base: &str, origin: &str) -> Result<String> {
        let parsed = Url::parse(base).ok();
        let Some(base) = parsed.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            // The value itself may hold a key.
            let cause = format!("{origin} is not a server's address");
            return Err(Error::input(cause).help("write it like https://host:port"));
        };
        let (address, token, number) = (self.address, &self.token, self.upstreams.len());
        let path = base.path().trim_end_matches('/');
        let query = base.query().map(|it| format!("?{it}")).unwrap_or_default();
        let stand_in = format!("http://{address}/{token}/{number}{path}{query}");
        self.upstreams.push(Upstream {
            name: name.to_owned(),
            base,
            yields_to_chatgpt: false,
        });
        Ok(stand_in)
    }

    /// For the route that was added last.
    pub fn send_logins_to_chatgpt(&mut self) {
        if let Some(upstream) = self.upstreams.last_mut() {
            upstream.yields_to_chatgpt = true;
        }
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// `None` for a request that lacks the token.
    pub fn target(&self, path: &str, query: Option<&str>, has_a_login: bool) -> Option<Target<'_>> {
        let mut parts = path.strip_prefix('/')?.splitn(3, '/');
        parts.next().filter(|it| is_the_secret(it, &self.token))?;
        let number: usize = parts.next()?.parse().ok()?;
        let upstream = self.upstreams.get(number)?;
        let mut url = upstream.url_of(&format!("/{}", parts.next().unwrap_or("")), has_a_login)?;
        url.set_query(query);
        Some(Target { upstream, url })
    }
}

impl Upstream {
    fn url_of(&self, path: &str, has_a_login: bool) -> Option<Url> {
        if self.yields_to_chatgpt && has_a_login {
            let mut url = Url::parse(CHATGPT).ok()?;
            url.set_path(&format!("{}{}", url.path(), self.below_the_base(path)));
            return Some(url);
        }
        let mut url = self.base.clone();
        url.set_path(&self.with_one_version(path));
        Some(url)
    }

    /// The part of a path that the client has added. The base may hold a key.
    pub fn below_the_base<'a>(&self, path: &'a str) -> &'a str {
        let base = self.base.path().trim_end_matches('/');
        path.strip_prefix(base).unwrap_or(path)
    }

    /// Anthropic's clients disagree about whether `/v1` is a part of the address that they are
    /// given, and they read it from the same variable.
    fn with_one_version(&self, path: &str) -> String {
        if self.name != "anthropic" {
            path.to_owned()
        } else if path.starts_with("/messages") {
            format!("/v1{path}")
        } else {
            path.replacen("/v1/v1/", "/v1/", 1)
        }
    }
}

#[cfg(test)]
impl Routes {
    pub fn for_a_test() -> Self {
        Self::new(([127, 0, 0, 1], 1).into()).unwrap()
    }

    /// Where a request to this address of the proxy's would go.
    pub fn follow(&self, address: &str, has_a_login: bool) -> Option<String> {
        let url = Url::parse(address).unwrap();
        let target = self.target(url.path(), url.query(), has_a_login)?;
        Some(target.url.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn destination(name: &str, base: &str, added: &str) -> String {
        let mut routes = Routes::for_a_test();
        let stand_in = routes.add(name, base, "a test").unwrap();
        routes.follow(&format!("{stand_in}{added}"), false).unwrap()
    }

    #[test]
    fn a_request_goes_where_it_would_have_gone() {
        let gateway = "https://gateway.test/team/v1/";

        let url = destination("openai", gateway, "/files/a%20b?limit=2");

        assert_eq!(url, "https://gateway.test/team/v1/files/a%20b?limit=2");
    }

    #[test]
    fn anthropic_s_path_has_one_version_whichever_the_client_expects() {
        for (base, added) in [("", "/v1"), ("", ""), ("/v1", ""), ("/v1", "/v1")] {
            let base = format!("https://a.test{base}");

            let url = destination("anthropic", &base, &format!("{added}/messages"));

            assert_eq!(url, "https://a.test/v1/messages");
        }
    }

    #[test]
    fn no_path_leads_to_another_host() {
        for added in ["//b.test/x", "/@b.test", "/\\b.test"] {
            let url = destination("openai", "https://a.test", added);

            assert!(url.starts_with("https://a.test/"), "{url}");
        }
    }

    #[test]
    fn only_the_token_and_a_known_number_lead_anywhere() {
        let mut routes = Routes::for_a_test();
        let stand_in = routes.add("openai", "https://a.test", "a test").unwrap();
        let other_token = stand_in.replace(routes.token(), "guess");

        assert!(routes.follow(&stand_in, false).is_some());
        assert_eq!(routes.follow(&other_token, false), None);
        assert_eq!(routes.follow(&format!("{stand_in}1"), false), None);
    }

    #[test]
    fn a_chatgpt_login_goes_to_chatgpt_and_a_key_does_not() {
        let mut routes = Routes::for_a_test();
        let stand_in = routes.add("openai", "https://a.test/v1", "a test").unwrap();
        routes.send_logins_to_chatgpt();
        let with_a_login = |login| {
            routes
                .follow(&format!("{stand_in}/responses"), login)
                .unwrap()
        };

        assert_eq!(with_a_login(true), format!("{CHATGPT}/responses"));
        assert_eq!(with_a_login(false), "https://a.test/v1/responses");
    }
}
