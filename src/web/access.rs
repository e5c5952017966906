//! The token that all data needs, and the code by which a browser that we open comes to have it.
//!
//! The token is in our memory and in the first line that we print. It is in no file, no variable
//! and no command line, since the loop's own code can read those.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::library::lock;
use crate::domain::{Error, Result};
use crate::host::{is_the_secret, random_secret};

/// Long enough for a browser to start on a busy machine.
const CODE_LIFE: Duration = Duration::from_secs(60);

pub struct Access {
    token: String,
    code: Mutex<Option<Code>>,
    code_came_twice: Notify,
}

struct Code {
    text: String,
    expires: Instant,
    is_used: bool,
}

impl Access {
    pub fn new() -> Result<Self> {
        Ok(Self {
            token: random_secret()?,
            code: Mutex::default(),
            code_came_twice: Notify::new(),
        })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn admits(&self, offered: &str) -> bool {
        is_the_secret(offered, &self.token)
    }

    pub fn issue_code(&self) -> Result<String> {
        let text = random_secret()?;
        *lock(&self.code) = Some(Code {
            text: text.clone(),
            expires: Instant::now() + CODE_LIFE,
            is_used: false,
        });
        Ok(text)
    }

    /// The token, for the first who brings the code in time.
    pub fn redeem(&self, offered: &str, now: Instant) -> Option<&str> {
        let mut code = lock(&self.code);
        let code = code
            .as_mut()
            .filter(|it| is_the_secret(offered, &it.text))?;
        if now > code.expires {
            return None;
        }
        if code.is_used {
            self.code_came_twice.notify_one();
            return None;
        }
        code.is_used = true;
        Some(&self.token)
    }

    /// Resolves if the code is brought twice. The first may then have been a process that read it
    /// from the browser's command line, and was quicker.
    pub async fn theft(&self) -> Error {
        self.code_came_twice.notified().await;
        Error::failed("the browser's one-use code came twice, so the dashboard has closed")
            .help("start it with --no-open, and paste its address into the browser")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_token_is_admitted() {
        let access = Access::new().unwrap();
        let token = access.token();

        assert!(access.admits(token));
        for wrong in ["", &token[1..], Access::new().unwrap().token()] {
            assert!(!access.admits(wrong));
        }
    }

    #[test]
    fn a_code_is_no_token_and_gives_one_only_in_time() {
        let access = Access::new().unwrap();
        let code = access.issue_code().unwrap();
        let now = Instant::now();

        assert!(!access.admits(&code));
        assert_eq!(access.redeem("wrong", now), None);
        assert_eq!(access.redeem(&code, now + 2 * CODE_LIFE), None);
        assert_eq!(access.redeem(&code, now), Some(access.token()));
    }
}
