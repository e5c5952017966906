//! `config.toml`: the lowest layer of a run's options, and the settings that are not a run's.
//!
//! An unknown key is an error, so that a misspelt limit cannot pass for one that holds.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::domain::{Error, Price, Result};
use crate::host::{self, Dirs};
use crate::improve::{Menu, Utility};
use crate::model::EndpointTable;
use crate::options::{Options, PROJECT_KEYS, keys_of};

/// Far more than anyone writes by hand.
const MAX_FILE_MIB: u64 = 1;

/// The order in which an error offers the keys, with the most used first. Any other key follows.
const KEY_ORDER: &str = "model theme max_steps budget timeout tool_timeout verify_timeout \
    step_timeout context ratchet stall_patience stop_at sandbox notify resources prices \
    providers utilities ollama";

/// The person's settings. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Config {
    /// The options of a run, without the model.
    #[serde(skip)]
    pub(super) options: Options,
    #[serde(skip)]
    pub(super) default_model: Option<String>,
    pub theme: Option<String>,
    /// The module that JavaScript runs on, from the config's own folder unless absolute.
    pub(super) quickjs: Option<PathBuf>,
    /// By model spec or bare name.
    pub(super) prices: HashMap<String, Price>,
    /// The model that each `--provider` stands for.
    pub(super) providers: HashMap<String, String>,
    /// Servers of the person's own, by the name that their models' specs begin with.
    pub(super) endpoints: BTreeMap<String, EndpointTable>,
    utilities: BTreeMap<String, Utility>,
    /// Sent as the `options` of every Ollama request.
    pub(super) ollama: Map<String, Value>,
}

impl Config {
    pub(super) fn load(dirs: &Dirs) -> Result<Self> {
        let path = dirs.config.join("config.toml");
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = host::fs::read_text(&path, "the config", MAX_FILE_MIB)?;
        let mut config = Self::parse(&text).map_err(|cause| {
            let cause = cause.to_string();
            Error::input(format!(
                "{} is broken: {}",
                path.display(),
                cause.trim_end()
            ))
            .help("correct that line, or remove it")
        })?;
        for file in &mut config.options.mcp.mcp {
            *file = locate(file, dirs);
        }
        Ok(config)
    }

    fn parse(text: &str) -> Result<Self, toml::de::Error> {
        toml::from_str::<HashMap<KnownKey, IgnoredAny>>(text)?;
        let mut options = Options::from_toml(text)?;
        // The model is a last resort and not a layer. A spec without one means something: the
        // picker asks, the tour is scripted, and the roles of `improve` have models of their own.
        let default_model = options.model.model.take();
        Ok(Self {
            options,
            default_model,
            ..toml::from_str(text)?
        })
    }

    /// The named models for `improve` and the slash commands.
    pub fn menu(&self) -> Menu {
        Menu::new(self.utilities.clone())
    }
}

/// A path in the config is from the config's own folder, unless it is absolute or begins with `~`.
pub(super) fn locate(path: &Path, dirs: &Dirs) -> PathBuf {
    match (path.strip_prefix("~"), host::home()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => dirs.config.join(path),
    }
}

/// A top-level key that the config has. Refusing the others as they are read names their line.
#[derive(PartialEq, Eq, Hash)]
struct KnownKey;

impl<'de> Deserialize<'de> for KnownKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let key = String::deserialize(deserializer)?;
        let known = known_keys();
        if known.contains(&key) {
            return Ok(Self);
        }
        if PROJECT_KEYS.contains(&key.as_str()) {
            let place =
                format!("unknown field `{key}`, which belongs in a project's spinloop.toml");
            return Err(de::Error::custom(place));
        }
        Err(de::Error::custom(format!(
            "unknown field `{key}`, expected one of `{}`",
            known.join("`, `")
        )))
    }
}

fn known_keys() -> Vec<String> {
    let mut keys = [Options::keys(), keys_of::<Config>()].concat();
    keys.retain(|key| !PROJECT_KEYS.contains(&key.as_str()));
    keys.sort_by_key(|key| {
        let place = KEY_ORDER.split(' ').position(|listed| listed == key);
        place.unwrap_or(usize::MAX)
    });
    keys
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Millis;

    /// The text that a config's error points to.
    fn blamed(text: &str) -> &str {
        let error = Config::parse(text).unwrap_err();
        &text[error.span().unwrap()]
    }

    #[test]
    fn every_released_key_is_known() {
        let known = known_keys();

        for key in KEY_ORDER.split(' ') {
            assert!(known.iter().any(|known| known == key), "{key}");
        }
    }

    #[test]
    fn a_misspelt_key_is_blamed() {
        assert_eq!(blamed("theme = 'dark'\nmax_stepz = 3"), "max_stepz");
    }

    #[test]
    fn a_flag_that_grants_rights_or_runs_a_stage_is_no_key() {
        for key in ["autonomous", "allow_net", "trust_exit", "verify", "gate"] {
            assert_eq!(blamed(&format!("{key} = true")), key);
        }
    }

    #[test]
    fn a_wrong_value_in_a_group_of_options_is_blamed() {
        assert_eq!(blamed("theme = 'dark'\ntimeout = 'soon'"), "'soon'");
    }

    #[test]
    fn a_time_may_be_a_number_of_seconds() {
        let config = Config::parse("timeout = 90").unwrap();

        assert_eq!(config.options.limits.timeout, Some(Millis(90_000)));
    }

    #[test]
    fn the_model_is_kept_out_of_the_layer() {
        let config = Config::parse("model = 'ollama:qwen3'").unwrap();

        assert_eq!(config.default_model.as_deref(), Some("ollama:qwen3"));
        assert_eq!(config.options.model.model, None);
    }
}
