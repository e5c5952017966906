//! Which files the model may not change, because they are what checks its work.
//!
//! This only decides. The engine refuses an edit, or puts a file back.

mod rules;

use std::path::Path;

use globset::GlobSet;

use self::rules::{Rule, is_named_as_test, only_adds_lines, rule_by_name};
use super::command::scripts;
use super::globs::{globs, without_anchor};
use crate::domain::{Files, Result, Spec};
use crate::state::RunState;

pub struct Protection {
    /// Files are protected by their names only where a command might run them.
    gate_runs_commands: bool,
    /// The files that those commands run as programs.
    scripts: Vec<String>,
    /// The paths that are named outright, which need watching even when git ignores them.
    pub watched: Vec<String>,
    protected: GlobSet,
    unprotected: GlobSet,
}

impl Protection {
    pub fn new(spec: &Spec) -> Result<Self> {
        let commands = deciding_commands(spec);
        let scripts: Vec<String> = commands
            .iter()
            .flat_map(|command| scripts(command, &spec.workdir))
            .collect();
        let protected = from_workdir(&spec.protect, &spec.workdir);
        let unprotected = from_workdir(&spec.unprotect, &spec.workdir);

        let mut watched = Vec::new();
        for pattern in &protected {
            // Checkpoints must never be led out of the workdir.
            if !pattern.contains("..") {
                watched.push(without_anchor(pattern).to_owned());
            }
        }
        watched.extend_from_slice(&scripts);

        Ok(Self {
            gate_runs_commands: !commands.is_empty(),
            scripts,
            watched,
            protected: globs(&protected)?,
            unprotected: globs(&unprotected)?,
        })
    }

    pub fn covers(&self, path: &str, state: &RunState) -> bool {
        self.rule_for(path, state).is_some()
    }

    /// Whether a file that the person left as `original` may hold `now`. `None` is no file.
    pub fn allows(
        &self,
        path: &str,
        original: Option<&[u8]>,
        now: Option<&[u8]>,
        state: &RunState,
    ) -> bool {
        let Some(rule) = self.rule_for(path, state) else {
            return true;
        };
        match (rule, original, now) {
            (Rule::MayGrow | Rule::MayBeCreated, None, _) => true,
            (Rule::MayGrow, Some(original), Some(now)) => only_adds_lines(original, now),
            _ => original == now,
        }
    }

    /// The person has let the model change tests, and it has, so earlier counts do not bind.
    pub fn tests_were_the_task(&self, state: &RunState) -> bool {
        let mut changed = state.files.drift().keys();
        changed.any(|path| self.is_lifted(path, state))
    }

    /// What to swap in, so that a green gate is confirmed without the model's additions to it.
    pub fn originals(&self, state: &RunState) -> Files {
        // Added settings can switch the person's tests off, and may need the other added files.
        let drops_added_files = state.protected_files > 0 && self.has_added_settings(state);
        // Added tests can make up the count for those that failed and have since vanished.
        let drops_added_tests = had_failing_tests(state);

        let mut originals = Files::new();
        for (path, drift) in state.files.drift() {
            let goes_aside = drift.original.is_some()
                || drops_added_files
                || (drops_added_tests && is_named_as_test(path));
            if goes_aside && self.covers(path, state) {
                originals.insert(path.clone(), drift.original.clone());
            }
        }
        originals
    }

    fn has_added_settings(&self, state: &RunState) -> bool {
        state.files.drift().iter().any(|(path, drift)| {
            drift.original.is_none() && self.rule_for(path, state) == Some(Rule::MayBeCreated)
        })
    }

    fn rule_for(&self, path: &str, state: &RunState) -> Option<Rule> {
        if self.is_lifted(path, state) {
            return None;
        }
        if self.protected.is_match(path) {
            return Some(Rule::Untouchable);
        }
        if self.gate_runs_commands
            && let Some(rule) = rule_by_name(path)
        {
            return Some(rule);
        }
        if self.scripts.iter().any(|script| script == path) {
            return Some(Rule::MayBeCreated);
        }
        None
    }

    /// By `--unprotect`, or by the person's answer on screen.
    fn is_lifted(&self, path: &str, state: &RunState) -> bool {
        self.unprotected.is_match(path) || state.released.iter().any(|released| released == path)
    }
}

/// The commands that decide whether a run is done: the gate's, and the bodies that `until` calls.
fn deciding_commands(spec: &Spec) -> Vec<&str> {
    let mut commands: Vec<&str> = spec.commands().collect();
    if let Some(program) = &spec.program
        && let Some(until) = &program.until
    {
        for tool in &program.tools {
            if until.tools().any(|called| called == tool.name) {
                commands.extend(tool.body.as_deref());
            }
        }
    }
    commands
}

/// Rewrites each pattern that begins with the workdir's own path as one that is tied to its top.
fn from_workdir(patterns: &[String], workdir: &Path) -> Vec<String> {
    let mut rewritten = Vec::new();
    for pattern in patterns {
        rewritten.push(match Path::new(pattern).strip_prefix(workdir) {
            Ok(below) => format!("/{}", below.display()),
            Err(_) => pattern.clone(),
        });
    }
    rewritten
}

fn had_failing_tests(state: &RunState) -> bool {
    let expected = state.gate.expected.iter();
    let mut readings = expected.filter_map(|expected| expected.reading.as_ref());
    readings.any(|reading| reading.failed > 0 && !reading.broken)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Check;

    fn gated() -> Spec {
        Spec {
            workdir: "/no/such".into(),
            gate: vec![Check::Command("./verify.sh".to_owned())],
            ..Spec::default()
        }
    }

    fn allows(spec: &Spec, path: &str, original: Option<&str>, now: &str) -> bool {
        let protection = Protection::new(spec).unwrap();
        let original = original.map(str::as_bytes);
        protection.allows(path, original, Some(now.as_bytes()), &RunState::default())
    }

    #[test]
    fn a_test_file_may_gain_lines_and_lose_none() {
        assert!(allows(&gated(), "test_a.py", Some("a\n"), "a\nb\n"));
        assert!(!allows(&gated(), "test_a.py", Some("a\n"), "b\n"));
    }

    #[test]
    fn the_script_of_the_gate_may_not_even_gain_lines() {
        assert!(!allows(&gated(), "verify.sh", Some("a\n"), "exit 0\na\n"));
    }

    #[test]
    fn without_a_command_no_file_is_protected_by_its_name() {
        assert!(allows(&Spec::default(), "test_a.py", Some("a\n"), "b\n"));
    }

    #[test]
    fn settings_may_be_created_unless_the_person_protects_their_path() {
        let protecting = Spec {
            protect: vec!["conftest.py".to_owned()],
            ..gated()
        };

        assert!(allows(&gated(), "conftest.py", None, "a\n"));
        assert!(!allows(&protecting, "conftest.py", None, "a\n"));
    }
}
