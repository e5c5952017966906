//! The menu of utilities: short names for models, each of which plays one of the three roles.

use serde::{Deserialize, Serialize};

use super::Role;
use crate::agent_cli;
use crate::domain::{Error, Result, text};
use crate::model::ModelChoice;

/// Several names for one model in one role.
struct BuiltInUtility {
    names: &'static [&'static str],
    role: Role,
    model: &'static str,
}

/// The first for each role is the one that plays it when no model is named.
const BUILT_IN: [BuiltInUtility; 4] = [
    BuiltInUtility {
        names: &["fast", "flash"],
        role: Role::Runner,
        model: "opencode-go/deepseek-v4-flash",
    },
    BuiltInUtility {
        names: &["deep", "deepseek", "build", "implement"],
        role: Role::Runner,
        model: "opencode-go/deepseek-v4-pro",
    },
    BuiltInUtility {
        names: &["luna", "grade", "watch"],
        role: Role::Watcher,
        model: "gpt-5.6-luna",
    },
    BuiltInUtility {
        names: &["sol", "review", "rewrite"],
        role: Role::Rewriter,
        model: "gpt-5.6-sol",
    },
];

/// A config can add any number of names. These keep an error and a row of the table readable.
const MAX_NAMES_IN_HELP: usize = 40;
const MAX_NAMES_IN_ROW: usize = 9;

/// Every utility by name, in the order in which they are listed.
pub struct Menu(Vec<NamedUtility>);

struct NamedUtility {
    name: String,
    utility: Utility,
}

/// A model in a role.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Utility {
    pub role: Role,
    pub model: String,
}

impl Menu {
    /// The built-in utilities, changed and extended by the config's.
    pub fn new(configured: impl IntoIterator<Item = (String, Utility)>) -> Self {
        let mut menu = Self(Vec::new());
        for BuiltInUtility { names, role, model } in BUILT_IN {
            for name in names {
                let model = model.to_owned();
                menu.set((*name).to_owned(), Utility { role, model });
            }
        }
        for (name, utility) in configured {
            menu.set(name, utility);
        }
        menu
    }

    fn set(&mut self, name: String, utility: Utility) {
        match self.0.iter_mut().find(|known| known.name == name) {
            Some(known) => known.utility = utility,
            None => self.0.push(NamedUtility { name, utility }),
        }
    }

    pub fn get(&self, name: &str) -> Result<&Utility> {
        if let Some(known) = self.0.iter().find(|known| known.name == name) {
            return Ok(&known.utility);
        }
        let names = names_of(&self.0, MAX_NAMES_IN_HELP);
        Err(Error::input(format!("there is no utility `{name}`"))
            .help(format!("use one of {names}")))
    }

    /// The first model that plays a role. It is empty if the config has left the role with none.
    pub fn first(&self, role: Role) -> &str {
        match self.0.iter().find(|known| known.utility.role == role) {
            Some(known) => &known.utility.model,
            None => "",
        }
    }

    /// The menu in lines, where neighbours that mean the same share one.
    pub fn table(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for alike in self.0.chunk_by(|one, next| one.utility == next.utility) {
            let names = names_of(alike, MAX_NAMES_IN_ROW);
            let Utility { role, model } = &alike[0].utility;
            lines.push(format!("{names:<34}{:<10}{model}", role.name()));
        }
        lines
    }
}

fn names_of(utilities: &[NamedUtility], max: usize) -> String {
    text::some_of(utilities.iter().map(|known| &known.name), max)
}

/// The spec of a role's model. A name without a provider runs through Codex.
pub fn model_spec(name: &str) -> String {
    if name.contains(':') {
        name.to_owned()
    } else {
        agent_cli::CODEX.spec_of(Some(name))
    }
}

/// Refuses a model that its agent CLI, as set up on this machine, could not reach.
pub fn check_reachable(spec: &str) -> Result<()> {
    match ModelChoice::parse(spec) {
        Ok(ModelChoice::Agent {
            cli,
            model: Some(model),
        }) => cli.check_reachable(&model),
        // Any other fault, a wrong spec included, is reported when the model is opened.
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn menu_with(name: &str) -> Menu {
        let utility = Utility {
            role: Role::Runner,
            model: "ollama:qwen3".to_owned(),
        };
        Menu::new([(name.to_owned(), utility)])
    }

    #[test]
    fn a_configured_utility_takes_the_place_of_the_built_in_one() {
        assert_eq!(menu_with("fast").first(Role::Runner), "ollama:qwen3");
    }

    #[test]
    fn a_new_utility_is_found_but_does_not_become_its_role_s_default() {
        let menu = menu_with("local");

        assert_eq!(menu.get("local").unwrap().model, "ollama:qwen3");
        assert_eq!(menu.first(Role::Runner), BUILT_IN[0].model);
    }

    #[test]
    fn an_unknown_utility_is_bad_input() {
        assert!(menu_with("local").get("remote").unwrap_err().is_bad_input());
    }
}
