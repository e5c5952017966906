//! What a server's entry in its file means: a program to start, or an address to call.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use crate::domain::{Context, Error, Result};
use crate::host::Secrets;

/// `${NAME}` or `${NAME:-DEFAULT}`.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}").expect("the pattern is valid")
});

/// Other agents add keys of their own, so an unknown one is passed over.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    #[serde(rename = "type")]
    transport: Option<String>,
    disabled: bool,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
}

pub enum Entry {
    Usable(Place),
    Disabled,
    /// It has a transport that we do not speak.
    Foreign(String),
}

pub enum Place {
    Program(Program),
    Remote(Remote),
}

pub struct Program {
    pub command: String,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    /// From the workdir, unless it is absolute.
    pub folder: Option<String>,
}

pub struct Remote {
    pub url: Url,
    pub headers: BTreeMap<String, String>,
}

impl Entry {
    /// `fill` gives each of its texts their final form.
    pub fn of(json: &Value, mut fill: impl FnMut(&str) -> String) -> Result<Self> {
        let mut written: Written = serde_path_to_error::deserialize(json).map_err(Error::input)?;
        if written.disabled {
            return Ok(Self::Disabled);
        }
        let texts = (written.command.iter_mut())
            .chain(&mut written.args)
            .chain(written.env.values_mut())
            .chain(&mut written.cwd)
            .chain(&mut written.url)
            .chain(written.headers.values_mut());
        for text in texts {
            *text = fill(text);
        }

        let place = match (written.transport.as_deref(), written.command, written.url) {
            (None | Some("stdio"), Some(command), _) => Place::Program(Program {
                command,
                arguments: written.args,
                variables: written.env,
                folder: written.cwd,
            }),
            (None | Some("http" | "streamable-http" | "streamableHttp"), _, Some(url)) => {
                Place::Remote(Remote {
                    url: Url::parse(&url).or_input("its `url` is no address")?,
                    headers: written.headers,
                })
            }
            (None | Some("stdio" | "http" | "streamable-http" | "streamableHttp"), ..) => {
                return Err(Error::input("it does not say where the server is")
                    .help("give it a `command` for stdio, or a `url` for http"));
            }
            (Some(transport), ..) => return Ok(Self::Foreign(transport.to_owned())),
        };
        Ok(Self::Usable(place))
    }
}

impl Place {
    /// Takes the keys that the entry gives its server out of something that the server has said.
    pub fn scrub(&self, words: &str) -> String {
        match self {
            Self::Program(program) => Secrets::of_variables(&program.variables).scrub(words),
            Self::Remote(Remote { url, headers }) => {
                // Some services put the key in the address, which errors quote.
                let words = words.replace(url.as_str(), &url.origin().ascii_serialization());
                Secrets::of_headers(headers).scrub(&words)
            }
        }
    }
}

/// Puts the values of variables in, as other agents do. One that has neither a value nor a default
/// stays as it is written, and is added to `unset`.
pub fn expand(
    text: &str,
    value_of: impl Fn(&str) -> Option<String>,
    unset: &mut BTreeSet<String>,
) -> String {
    let replace = |found: &Captures| {
        let default = found.get(2).map(|it| it.as_str().to_owned());
        value_of(&found[1]).or(default).unwrap_or_else(|| {
            unset.insert(found[1].to_owned());
            found[0].to_owned()
        })
    };
    VARIABLE.replace_all(text, replace).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_put_in_as_other_agents_do() {
        let value_of = |name: &str| match name {
            "A" => Some("${B}".to_owned()),
            "EMPTY" => Some(String::new()),
            _ => None,
        };
        let mut unset = BTreeSet::new();

        let text = "${A} ${A:-x} ${B:-x} [${EMPTY:-x}] ${C} $A";
        let expanded = expand(text, value_of, &mut unset);

        assert_eq!(expanded, "${B} ${B} x [] ${C} $A");
        assert_eq!(Vec::from_iter(unset), ["C"]);
    }
}
