//! `config.toml`. Flags come before the environment, and the environment before this.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::domain::{Error, Price, Ratchet, Result, Scope, Spec, Usd, units};
use crate::host::{self, Dirs};
use crate::improve::{Menu, Utility};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: Option<String>,
    pub theme: Option<String>,
    max_steps: Option<usize>,
    budget: Option<Usd>,
    timeout: Option<Time>,
    tool_timeout: Option<Time>,
    verify_timeout: Option<Time>,
    step_timeout: Option<Time>,
    context: Option<u64>,
    ratchet: Option<Ratchet>,
    stall_patience: Option<u32>,
    sandbox: Option<Scope>,
    notify: Option<String>,
    resources: Resources,
    pub prices: HashMap<String, Price>,
    /// The model that each `--provider` stands for.
    pub providers: HashMap<String, String>,
    utilities: BTreeMap<String, Utility>,
    /// Sent as the `options` of every Ollama request.
    pub ollama: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Resources {
    memory_mib: Option<u64>,
    cpu_seconds: Option<u64>,
    open_files: Option<u64>,
}

/// Milliseconds, written like `"30m"`.
#[derive(Clone, Copy, Debug)]
struct Time(u64);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Value::deserialize(deserializer)?;
        units::parse_duration(&crate::domain::json::content(&written))
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

impl Config {
    pub fn load(dirs: &Dirs) -> Result<Self> {
        let path = dirs.config.join("config.toml");
        if !path.exists() {
            return Ok(Self::default());
        }
        toml::from_str(&host::fs::read_text(&path, "the config", 1)?).map_err(|cause| {
            Error::input(format!(
                "{} is broken: {}",
                path.display(),
                cause.to_string().trim_end()
            ))
            .help("correct that line, or remove it")
        })
    }

    pub fn menu(&self) -> Menu {
        Menu::new(self.utilities.clone())
    }

    /// Fills in what a program does not state itself.
    pub fn apply(&self, spec: &mut Spec) {
        let ms = |time: Option<Time>| time.map(|time| time.0);
        if !spec
            .program
            .iter()
            .flat_map(|program| &program.limits)
            .any(|limit| limit.starts_with("max_steps"))
        {
            spec.limits.max_steps = self.max_steps.unwrap_or(spec.limits.max_steps);
        }
        spec.limits.budget = spec.limits.budget.or(self.budget);
        spec.limits.timeout_ms = spec.limits.timeout_ms.or(ms(self.timeout));
        spec.tool_timeout_ms = ms(self.tool_timeout).unwrap_or(spec.tool_timeout_ms);
        spec.verify_timeout_ms = ms(self.verify_timeout).unwrap_or(spec.verify_timeout_ms);
        spec.step_timeout_ms = ms(self.step_timeout).unwrap_or(spec.step_timeout_ms);
        spec.stall_patience = self.stall_patience.unwrap_or(spec.stall_patience);
        (spec.context, spec.ratchet, spec.notify) = (
            self.context,
            spec.ratchet.or(self.ratchet),
            self.notify.clone(),
        );
        let (
            Resources {
                memory_mib,
                cpu_seconds,
                open_files,
            },
            sandbox,
        ) = (&self.resources, &mut spec.sandbox);
        (sandbox.memory_mib, sandbox.cpu_seconds, sandbox.open_files) =
            (*memory_mib, *cpu_seconds, *open_files);
        sandbox.scope = self.sandbox.unwrap_or_default();
    }
}
