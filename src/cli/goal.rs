//! What a loop should achieve: words, a file of words, or a `.loop` program.

use std::path::{Path, PathBuf};

use crate::app::App;
use crate::domain::{Result, Spec};
use crate::headless::eprint;
use crate::host;
use crate::lang::Checked;

/// More than any model's window holds.
const MAX_GOAL_MIB: u64 = 4;

#[derive(clap::Args)]
pub struct GoalFlags {
    /// What the loop should achieve, or a program
    #[arg(value_name = "GOAL|FILE.loop", required_unless_present = "goal_file")]
    goal: Option<String>,

    /// Read the goal from a file
    #[arg(long, value_name = "FILE", conflicts_with = "goal")]
    goal_file: Option<PathBuf>,
}

impl GoalFlags {
    /// The goal as plain words, if one was given.
    pub fn words(&self) -> Result<Option<String>> {
        let Some(file) = &self.goal_file else {
            return Ok(self.goal.clone());
        };
        let goal = host::fs::read_text(file, "the goal", MAX_GOAL_MIB)?;
        Ok(Some(goal.trim().to_owned()))
    }

    /// The goal or the program, with the configured options beneath it.
    pub fn spec(&self, app: &App) -> Result<Spec> {
        let goal = &self.words()?.unwrap_or_default();
        if self.goal_file.is_some() || !names_a_program(goal) {
            return Ok(app.spec(goal));
        }
        let checked = Checked::file(Path::new(goal))?;
        // Errors are part of the refusal below, so only warnings are printed here.
        if checked.spec.is_some() {
            print_diagnostics(&checked);
        }
        Ok(app.configured(checked.into_spec()?))
    }
}

pub fn print_diagnostics(checked: &Checked) {
    if !checked.diagnostics.is_empty() {
        eprint(&format!("{}\n\n", checked.report()));
    }
}

/// A sentence can end in `.loop` too. A lone word that does is taken for a file even if there is
/// none, so that a misspelt name is refused and not given to a model as its goal.
fn names_a_program(goal: &str) -> bool {
    let is_one_word = !goal.contains(char::is_whitespace);
    goal.ends_with(".loop") && (is_one_word || Path::new(goal).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_is_still_a_program() {
        assert!(names_a_program("misspelt.loop"));
    }

    #[test]
    fn a_sentence_about_a_program_is_a_goal() {
        assert!(!names_a_program("Mend the syntax of fix.loop"));
    }
}
