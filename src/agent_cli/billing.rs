//! Finds out whether an agent CLI would use the person's subscription or bill a key.
//!
//! We cannot cap what a CLI spends, so a run with a budget is refused wherever a key is found.

use std::path::PathBuf;

use super::AgentCli;
use crate::domain::{Billing, Error, LogFailure, Result, Spec};
use crate::host;

pub fn of(cli: &AgentCli, run: &Spec) -> Result<Billing> {
    let Some(source) = (cli.key_source)(run).or_else(|| key_in_container(run)) else {
        return Ok(Billing::Plan);
    };
    if run.limits.budget.is_some() {
        let message = format!(
            "{} would bill a key through {source}, so the budget cannot be enforced",
            cli.name
        );
        let help = "use the provider directly, as in -m anthropic:MODEL, run the agent under \
                    `spinloop-tui watch --budget X`, or drop the key or --budget";
        return Err(Error::input(message).help(help));
    }
    Ok(Billing::Unknown)
}

/// We cannot read the settings in an image, which may name any key that is passed.
fn key_in_container(run: &Spec) -> Option<String> {
    run.sandbox.container.as_ref()?;
    passed_key(run, |name| name.ends_with("_KEY"))
}

/// The first variable that `--pass-env` hands to the CLI, that is set, and that it takes as a key.
pub fn passed_key(run: &Spec, is_key: fn(&str) -> bool) -> Option<String> {
    let mut passed = run.sandbox.pass_env.iter();
    let name = passed.find(|name| is_key(name) && host::var(name).is_some())?;
    Some(name.clone())
}

/// The first of the settings files that [shows a key](shows_key).
pub fn file_with_key(files: &[PathBuf], signs: &[&str]) -> Option<String> {
    for file in files.iter().filter(|file| file.exists()) {
        if let Some(settings) = std::fs::read_to_string(file).or_log("read a CLI's settings")
            && shows_key(&settings, signs)
        {
            return Some(file.display().to_string());
        }
    }
    None
}

/// Settings are searched as text without its white space, because they may be JSON with comments,
/// and may hold a key at any depth.
pub fn shows_key(settings: &str, signs: &[&str]) -> bool {
    let compact = settings.replace(char::is_whitespace, "");
    signs.iter().any(|sign| compact.contains(sign))
}
