//! Turns what a stage did into its result, and into what the model is told.

use std::path::Path;

use super::readers;
use crate::domain::{Condition, StageKind, StageResult, Tally, text, units};
use crate::host::{self, Job, Output, Secrets};

const MAX_OUTPUT: usize = 256 << 10;
const MAX_FEEDBACK: usize = 6000;

/// How far an exit status of 0 is believed.
#[derive(Clone, Copy)]
pub enum Trust<'a> {
    Exit,
    /// Unless the output shows failures, less than the counts from `before`, or nothing of a runner that `must_report`.
    Output {
        before: Option<&'a Tally>,
        must_report: bool,
    },
}

/// A pipeline fails when any part of it does, so `pytest | tail` cannot hide pytest's status.
pub fn job_for(command: &str, workdir: &Path, trust_exit: bool) -> Job {
    let job = Job::shell(command, workdir);
    match host::find_program("bash", None).filter(|_| !trust_exit && has_pipe(command)) {
        Some(bash) => Job {
            argv: vec![
                bash.into(),
                "-o".into(),
                "pipefail".into(),
                "-c".into(),
                command.into(),
            ],
            ..job
        },
        None => job,
    }
}

fn has_pipe(command: &str) -> bool {
    command.replace("||", "").contains('|')
}

pub fn of_output(command: &str, output: &Output, ms: u64, trust: Trust) -> StageResult {
    let shown = Secrets::scrub_shapes(&text::coloured(&output.text)).into_owned();
    let plain = text::plain(&shown);
    let tally = readers::read(&plain);
    // 141 is a writer whose reader had seen enough, as in `cat log | grep -q x`.
    let exited_well = output.code == Some(0) || output.code == Some(141) && has_pipe(command);
    let objection = match (output.code, trust) {
        (None, _) => Some(format!(
            "timed out after {}; --verify-timeout allows more",
            units::duration(ms)
        )),
        (
            _,
            Trust::Output {
                before,
                must_report,
            },
        ) if exited_well => {
            let silent = must_report && tally.is_none() || broke_off(&plain);
            let silence = silent.then(|| "the test runner never printed its summary".to_owned());
            doubt(tally.as_ref(), before)
                .or(silence)
                .map(|doubt| format!("exit 0, but {doubt}; --trust-exit accepts that"))
        }
        _ => None,
    };
    let passed = exited_well && objection.is_none();
    let why = objection
        .clone()
        .unwrap_or_else(|| format!("exit {}", output.code.unwrap_or(-1)));
    let feedback = if passed {
        String::new()
    } else {
        format!("`{command}` failed ({why}):\n{}", digest(&plain, &tally))
    };
    let output = text::clip(&shown, MAX_OUTPUT);
    StageResult {
        kind: StageKind::Command,
        name: command.to_owned(),
        passed,
        ms,
        output,
        feedback,
        tally,
        objection,
    }
}

/// Cargo began a set of tests and did not finish it, as when the code under test exits the process.
fn broke_off(output: &str) -> bool {
    let begins = |line: &&str| {
        line.starts_with("running ") && (line.ends_with(" tests") || line.ends_with(" test"))
    };
    output.contains("Running ")
        && output.lines().filter(begins).count() > output.matches("test result: ").count()
}

fn doubt(now: Option<&Tally>, before: Option<&Tally>) -> Option<String> {
    let ran_before = before.and_then(Tally::ran);
    match (now, now.and_then(Tally::ran)) {
        (Some(now), _) if now.broken => Some("the code does not build or load".into()),
        (Some(now), _) if now.failed > 0 => {
            Some(format!("the output shows {} failing", now.failed))
        }
        (_, Some(0)) => Some("no tests ran".into()),
        (_, Some(ran)) if Some(ran) < ran_before => {
            Some(format!("only {ran} of {} tests ran", ran_before?))
        }
        (Some(now), Some(_)) if ran_before.is_some() && now.skipped > before?.skipped => {
            Some("tests are newly skipped".into())
        }
        (Some(now), Some(_)) if !now.passing.is_empty() => {
            let gone = before?
                .failing
                .iter()
                .find(|failure| ran_before.is_some() && !now.passing.contains(&failure.name));
            // Only a runner that named its passing tests before is known to name both kinds alike.
            gone.filter(|_| before.is_some_and(|before| !before.passing.is_empty()))
                .map(|gone| format!("{} no longer runs", gone.name))
        }
        (None, _) if before.is_some_and(|before| !before.broken || before.failed > 0) => {
            Some("the test summary has vanished".into())
        }
        _ => None,
    }
}

/// The failures, without the page of passing lines around them.
fn digest(output: &str, tally: &Option<Tally>) -> String {
    let passes = |line: &&str| {
        let starts = [
            "ok ",
            "✓ ",
            "✔ ",
            "PASS ",
            "--- PASS",
            "=== RUN",
            "Compiling ",
            "Downloaded ",
            "# Subtest",
        ];
        line.ends_with("... ok")
            || line.contains(" PASSED")
            || starts
                .iter()
                .any(|start| line.trim_start().starts_with(start))
    };
    let kept: Vec<_> = output
        .lines()
        .filter(|line| tally.is_none() || !passes(line))
        .collect();
    let kept = kept.join("\n").trim().to_owned();
    match tally
        .as_ref()
        .filter(|tally| kept.len() > MAX_FEEDBACK && !tally.failing.is_empty())
    {
        Some(tally) => {
            let names = text::some_of(tally.failing.iter().map(|failure| &failure.name), 20);
            format!("Failing: {names}\n{}", text::clip(&kept, MAX_FEEDBACK))
        }
        None if kept.is_empty() => "(no output)".to_owned(),
        None => text::clip(&kept, MAX_FEEDBACK),
    }
}

pub fn of_closure(result: Result<(), String>, ms: u64) -> StageResult {
    let (passed, output) = (
        result.is_ok(),
        text::clip(&result.err().unwrap_or_default(), MAX_FEEDBACK),
    );
    let feedback = if passed {
        String::new()
    } else {
        format!("The check failed. {output}").trim().to_owned()
    };
    let tally = readers::read(&output);
    StageResult {
        kind: StageKind::Function,
        name: "closure".into(),
        passed,
        ms,
        output,
        feedback,
        tally,
        objection: None,
    }
}

pub fn of_until(until: &Condition) -> StageResult {
    let Condition {
        source,
        holds,
        values,
    } = until;
    let feedback = if *holds {
        String::new()
    } else {
        format!("`until {{ {source} }}` is not true yet: {values}")
    };
    StageResult {
        kind: StageKind::Until,
        name: source.clone(),
        passed: *holds,
        output: values.clone(),
        feedback,
        ..StageResult::default()
    }
}
