//! The menu of named models for the three roles.

use serde::Deserialize;

use crate::agent_cli;
use crate::domain::{Error, Result, text};
use crate::improve::Role;
use crate::model::ModelChoice;

const BUILT_IN: [(&[&str], Role, &str); 4] = [
    (
        &["fast", "flash"],
        Role::Runner,
        "opencode-go/deepseek-v4-flash",
    ),
    (
        &["deep", "deepseek", "build", "implement"],
        Role::Runner,
        "opencode-go/deepseek-v4-pro",
    ),
    (&["luna", "grade", "watch"], Role::Watcher, "gpt-5.6-luna"),
    (&["sol", "review", "rewrite"], Role::Rewriter, "gpt-5.6-sol"),
];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Utility {
    pub role: Role,
    pub model: String,
}

pub struct Menu(Vec<(String, Utility)>);

impl Menu {
    /// The built-in rows, changed and extended by the config's.
    pub fn new(configured: impl IntoIterator<Item = (String, Utility)>) -> Self {
        let row = |(names, role, model): (&'static [&str], Role, &'static str)| {
            names.iter().map(move |name| {
                (
                    name.to_string(),
                    Utility {
                        role,
                        model: model.into(),
                    },
                )
            })
        };
        let mut rows: Vec<_> = BUILT_IN.into_iter().flat_map(row).collect();
        for (name, utility) in configured {
            match rows.iter_mut().find(|(known, _)| *known == name) {
                Some(row) => row.1 = utility,
                None => rows.push((name, utility)),
            }
        }
        Self(rows)
    }

    pub fn get(&self, name: &str) -> Result<&Utility> {
        let unknown = || {
            Error::input(format!("there is no utility `{name}`"))
                .help(format!("use one of {}", text::some_of(self.names(), 40)))
        };
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, utility)| utility)
            .ok_or_else(unknown)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn first(&self, role: Role) -> &str {
        self.0
            .iter()
            .find(|(_, utility)| utility.role == role)
            .map_or("", |(_, utility)| &utility.model)
    }

    pub fn table(&self) -> Vec<String> {
        let rows = self
            .0
            .chunk_by(|(_, a), (_, b)| (a.role, &a.model) == (b.role, &b.model));
        let line = |row: &[(String, Utility)]| {
            format!(
                "{:<34}{:<10}{}",
                text::some_of(row.iter().map(|(name, _)| name), 9),
                row[0].1.role.name(),
                row[0].1.model
            )
        };
        rows.map(line).collect()
    }
}

/// A name without a provider runs through Codex.
pub fn model_spec(name: &str) -> String {
    if name.contains(':') {
        name.to_owned()
    } else {
        agent_cli::CODEX.spec_of(Some(name))
    }
}

/// Refuses a routed model when Codex has no router. `flag` is how to name another.
pub fn check_reachable(spec: &str, flag: &str) -> Result<()> {
    let Ok(ModelChoice::Agent {
        cli,
        model: Some(model),
    }) = ModelChoice::parse(spec)
    else {
        return Ok(());
    };
    cli.check_reachable(&model)
        .map_err(|error| error.help(format!("name another model with {flag}")))
}
