//! How an agent is started so that its calls come to the proxy, and where they go from there.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use serde_json::Value;
use tempfile::NamedTempFile;

use super::client::{self, Client};
use super::routes::Routes;
use super::variables;
use crate::domain::{Context, Error, Result};
use crate::engine::watching::SideCalls;
use crate::host;

const WHY_NO_CALL_USUALLY_COMES: &str = "either it made none, or it does not take its server's \
    address from a variable such as OPENAI_BASE_URL or ANTHROPIC_BASE_URL; \
    an agent that is started through a script of your own is not recognised";

pub struct Redirection {
    /// The agent's, without its folder.
    pub name: String,
    pub command: Vec<OsString>,
    /// On top of our own environment.
    pub variables: BTreeMap<String, String>,
    pub routes: Routes,
    pub obstacles: Vec<Obstacle>,
    /// The usual variables that were not set, because a `.env` file sets them.
    pub left_to_a_file: Vec<&'static str>,
    client: Option<&'static Client>,
    /// Where the client's own arguments begin in the command.
    first_argument: usize,
    /// They last as long as this does.
    files: Vec<NamedTempFile>,
}

/// Something that may take calls past the proxy.
pub struct Obstacle {
    pub cause: String,
    pub fix: String,
}

impl Obstacle {
    pub fn warning(&self) -> String {
        format!("calls may go unseen, because {}; {}", self.cause, self.fix)
    }
}

impl Redirection {
    pub fn of(command: Vec<OsString>, routes: Routes) -> Result<Self> {
        let agent = Path::new(command.first().ok_or_else(|| Error::input("no command"))?);
        check_can_be_started(agent)?;
        let file_name = agent.file_name().unwrap_or_default().to_string_lossy();
        let found = client::find_in(&command);
        let mut redirection = Self {
            name: found
                .map_or(&*file_name, |(client, _)| client.name)
                .to_owned(),
            client: found.map(|(client, _)| client),
            first_argument: found.map_or(0, |(_, index)| index) + 1,
            command,
            routes,
            variables: BTreeMap::new(),
            obstacles: Vec::new(),
            left_to_a_file: Vec::new(),
            files: Vec::new(),
        };
        variables::exempt_us_from_proxies(&mut redirection);
        variables::redirect_the_usual(&mut redirection)?;
        match redirection.client {
            Some(client) => (client.redirect)(&mut redirection)?,
            None => redirection.note_what_is_left_to_a_file(),
        }
        Ok(redirection)
    }

    pub fn side_calls(&self) -> SideCalls {
        self.client.map_or(SideCalls::Unknown, |it| it.side_calls)
    }

    pub fn why_no_call_came(&self) -> String {
        match (self.obstacles.first(), self.client) {
            (Some(Obstacle { cause, fix }), _) => format!("{cause}; {fix}"),
            (None, Some(client)) => format!("either it made none, or {}", client.blind_spot),
            (None, None) => WHY_NO_CALL_USUALLY_COMES.to_owned(),
        }
    }
}

/// What a client's row works with.
impl Redirection {
    pub fn set(&mut self, variable: &str, value: &str) {
        self.variables.insert(variable.to_owned(), value.to_owned());
    }

    pub fn set_unless_given(&mut self, variable: &str, value: &str) {
        if host::var(variable).is_none() {
            self.set(variable, value);
        }
    }

    /// Puts the proxy in front of the address that a variable holds, or else of the usual one.
    pub fn redirect_variable(&mut self, name: &str, variable: &str, usual: &str) -> Result<()> {
        if self.variables.contains_key(variable) {
            return Ok(());
        }
        let given = host::var(variable).map(|value| variables::whole_address(variable, value));
        let stand_in = self
            .routes
            .add(name, given.as_deref().unwrap_or(usual), variable)?;
        self.set(variable, &stand_in);
        Ok(())
    }

    /// The client's own, as far as they are text.
    pub fn arguments(&self) -> Vec<String> {
        let own = self.command.iter().skip(self.first_argument);
        own.map(|it| it.to_string_lossy().into_owned()).collect()
    }

    /// `index` counts the client's own arguments.
    pub fn insert_arguments(&mut self, index: usize, arguments: Vec<String>) {
        let place = self.first_argument + index;
        let arguments = arguments.into_iter().map(OsString::from);
        self.command.splice(place..place, arguments);
    }

    /// Returns the path of a file that only the person can read.
    pub fn write_file(&mut self, contents: &Value) -> Result<String> {
        let doing = "cannot write the agent's settings";
        let mut file = NamedTempFile::with_suffix(".json").or_failed(doing)?;
        write!(file, "{contents}").or_failed(doing)?;
        let path = file.path().to_string_lossy().into_owned();
        self.files.push(file);
        Ok(path)
    }

    /// For an agent that may read such a file.
    pub fn note_what_is_left_to_a_file(&mut self) {
        let variables = self.left_to_a_file.drain(..);
        self.obstacles
            .extend(variables.map(variables::named_in_a_file));
    }

    pub fn note_obstacle(&mut self, cause: impl Into<String>, fix: impl Into<String>) {
        self.obstacles.push(Obstacle {
            cause: cause.into(),
            fix: fix.into(),
        });
    }
}

/// The gate runs first, and nobody should wait for that to hear of a misspelt name.
fn check_can_be_started(agent: &Path) -> Result<()> {
    let name = agent.to_string_lossy();
    if host::can_be_started(&name) {
        return Ok(());
    }
    let fix = if name.contains(' ') {
        "give the command and its arguments as separate words, without quotes around them all"
    } else {
        "check its name, and that it is executable and on your PATH"
    };
    Err(Error::input(format!("`{name}` cannot be started")).help(fix))
}
