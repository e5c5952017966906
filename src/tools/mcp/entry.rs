//! What a server's entry in its file means: a program to start, or an address to call.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use crate::domain::{Context, Error, Result};
use crate::host::{is_secret, key_in_header};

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
    #[serde(rename = "disabledTools")]
    disabled_tools: Vec<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
}

pub enum Entry {
    Usable {
        place: Place,
        /// By the names that the server has for them.
        disabled_tools: Vec<String>,
    },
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
        Ok(Self::Usable {
            place,
            disabled_tools: written.disabled_tools,
        })
    }
}

impl Place {
    /// The keys that it holds, as far as their names and places tell.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        match self {
            Self::Program(program) => {
                for (name, value) in &program.variables {
                    keys.extend(keys_in(name, value));
                }
                let mut before = "";
                for argument in &program.arguments {
                    let joined = argument
                        .split_once('=')
                        .filter(|_| argument.starts_with('-'));
                    let (flag, value) = joined.unwrap_or((before, argument));
                    keys.extend(keys_in(flag, value));
                    before = argument;
                }
            }
            Self::Remote(Remote { url, headers }) => {
                keys.extend(keys_in("", url.as_str()));
                keys.extend(
                    headers
                        .iter()
                        .filter_map(|(name, it)| key_in_header(name, it)),
                );
            }
        }
        keys
    }
}

/// `name` is that of a variable, a flag or a parameter of an address.
fn keys_in(name: &str, value: &str) -> Vec<String> {
    let as_a_variable = format!("_{}", name.to_uppercase().replace('-', "_"));
    let mut keys = Vec::from_iter(is_secret(&as_a_variable, value).then(|| value.to_owned()));
    if let Ok(url) = Url::parse(value) {
        keys.extend(url.password().map(str::to_owned));
        for (name, value) in url.query_pairs() {
            keys.extend(keys_in(&name, &value));
        }
    }
    keys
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

    #[test]
    fn keys_are_found_in_variables_flags_and_addresses_and_settings_are_not() {
        let json = serde_json::json!({
            "command": "server",
            "args": [
                "--api-key", "first-0123456789", "--token=second-0123456789",
                "--key", "/where/the/key/is", "--model", "large-0123456789",
                "https://host/?api_key=third-0123456789&page=first-of-many",
            ],
            "env": {"DATABASE_URL": "postgres://me:hunter-22@host/db", "LANG": "en_GB.UTF-8-long"},
        });
        let Ok(Entry::Usable { place, .. }) = Entry::of(&json, str::to_owned) else {
            panic!("the entry is usable");
        };

        let expected = [
            "hunter-22",
            "first-0123456789",
            "second-0123456789",
            "third-0123456789",
        ];
        assert_eq!(place.keys(), expected);
    }
}
