//! A model's spec, checked against the providers and agent CLIs that we have.
//!
//! Every list of names in a message here comes from their tables, so none can fall behind.

use std::path::PathBuf;

use super::{Provider, ollama};
use crate::agent_cli::AgentCli;
use crate::domain::{Error, LogFailure, ModelSpec, Result, text};

/// A spec that names something we can run.
pub enum ModelChoice {
    Served {
        provider: &'static Provider,
        name: String,
    },
    Agent {
        cli: &'static AgentCli,
        /// Without one, the CLI uses its own default.
        model: Option<String>,
    },
    Script(PathBuf),
    /// An agent in another process, whose turns arrive through its Stop hook.
    Outside,
}

impl ModelChoice {
    pub fn parse(spec: &str) -> Result<Self> {
        if spec == ModelSpec::HOOKED {
            return Ok(Self::Outside);
        }
        let (prefix, name) = spec.split_once(':').unwrap_or((spec, ""));
        if prefix == ModelSpec::CLI_PREFIX {
            return Self::parse_agent(spec, name);
        }
        let choice = match Provider::named(prefix) {
            Some(provider) => Self::Served {
                provider,
                name: name.to_owned(),
            },
            None if prefix == ModelSpec::SCRIPT_PREFIX => Self::Script(name.into()),
            None => return Err(unknown_provider(spec, prefix, name)),
        };
        if name.trim().is_empty() {
            let help = format!("write {prefix}:NAME; `spinloop-tui models` lists the names");
            return Err(Error::input(format!("`{spec}` names no model")).help(help));
        }
        Ok(choice)
    }

    /// Every form that a spec can take, for the help of `--model`.
    pub fn forms() -> String {
        let prefixes = Provider::BUILT_IN
            .iter()
            .map(|provider| provider.spec_of(""));
        format!(
            "{} and a name; {}; or {}:FILE",
            one_of(prefixes.collect()),
            one_of(agent_specs()),
            ModelSpec::SCRIPT_PREFIX
        )
    }

    fn parse_agent(spec: &str, cli_and_model: &str) -> Result<Self> {
        let (name, model) = match cli_and_model.split_once(':') {
            None => (cli_and_model, None),
            Some((name, "")) => (name, None),
            Some((name, model)) => (name, Some(model.to_owned())),
        };
        let Some(cli) = AgentCli::named(name) else {
            let help = format!("use {}", one_of(agent_specs()));
            return Err(Error::input(format!("`{spec}` names no agent CLI")).help(help));
        };
        Ok(Self::Agent { cli, model })
    }
}

/// The spec with a script's whole path, so that a run can be resumed from any folder.
pub fn located(spec: &str) -> String {
    if let Some(path) = ModelSpec::from(spec).script_path()
        && let Some(whole_path) = std::path::absolute(path).or_log("locate the script")
    {
        return ModelSpec::of_script(&whole_path).to_string();
    }
    spec.to_owned()
}

fn unknown_provider(spec: &str, prefix: &str, name: &str) -> Error {
    let mut known: Vec<_> = Provider::all()
        .iter()
        .map(|provider| provider.name)
        .collect();
    known.extend([ModelSpec::CLI_PREFIX, ModelSpec::SCRIPT_PREFIX]);
    let guess = match text::nearest(prefix, known.iter().copied()) {
        Some(nearest) => format!("{nearest}:{name}"),
        // Ollama's own names have colons too, as in `qwen3:4b`.
        None => ollama::PROVIDER.spec_of(spec),
    };
    let known = known.join(", ");
    Error::input(format!("`{spec}` has no known provider"))
        .help(format!("start it with one of {known}, as in `{guess}`"))
}

fn agent_specs() -> Vec<String> {
    AgentCli::ALL.iter().map(|cli| cli.spec_of(None)).collect()
}

/// Joins alternatives as "a, b or c".
fn one_of(mut alternatives: Vec<String>) -> String {
    let last = alternatives.pop().unwrap_or_default();
    format!("{} or {last}", alternatives.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal_of(spec: &str) -> Error {
        match ModelChoice::parse(spec) {
            Ok(_) => panic!("`{spec}` was accepted"),
            Err(error) => error,
        }
    }

    #[test]
    fn a_model_s_name_may_have_colons_of_its_own() {
        let Ok(ModelChoice::Served { provider, name }) = ModelChoice::parse("ollama:qwen3:4b")
        else {
            panic!("it is not a served model");
        };

        assert_eq!(provider.name, "ollama");
        assert_eq!(name, "qwen3:4b");
    }

    #[test]
    fn an_agent_cli_needs_no_model() {
        for (spec, expected) in [
            ("cli:codex", None),
            ("cli:codex:", None),
            ("cli:codex:gpt-5.5", Some("gpt-5.5")),
        ] {
            let Ok(ModelChoice::Agent { cli, model }) = ModelChoice::parse(spec) else {
                panic!("`{spec}` is not an agent");
            };

            assert_eq!(cli.name, "codex");
            assert_eq!(model.as_deref(), expected);
        }
    }

    #[test]
    fn a_provider_or_a_script_needs_a_name() {
        assert_eq!(refusal_of("openai").message(), "`openai` names no model");
        assert_eq!(
            refusal_of("script: ").message(),
            "`script: ` names no model"
        );
    }

    #[test]
    fn an_unknown_agent_cli_gets_the_known_ones() {
        let error = refusal_of("cli:vim");

        assert!(error.fixes()[0].starts_with("use cli:claude, cli:codex, "));
    }

    #[test]
    fn a_misspelt_provider_gets_the_nearest_one() {
        let error = refusal_of("antropic:claude");

        assert!(error.fixes()[0].ends_with("as in `anthropic:claude`"));
    }

    #[test]
    fn a_name_without_a_provider_is_taken_for_one_of_ollama_s() {
        let error = refusal_of("qwen3:4b");

        assert!(error.fixes()[0].ends_with("as in `ollama:qwen3:4b`"));
    }

    #[test]
    fn only_a_script_is_located() {
        let here = std::env::current_dir().unwrap();

        assert_eq!(
            located("script:a.json"),
            format!("script:{}/a.json", here.display())
        );
        assert_eq!(located("script:"), "script:");
        assert_eq!(located("ollama:a.json"), "ollama:a.json");
    }
}
