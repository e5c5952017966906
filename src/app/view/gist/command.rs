//! What came of a command: its exit code, and what its output says about tests.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::looks::pattern;
use super::{Gist, MAX_EXCERPT_BYTES};
use crate::domain::{CallStatus, Reading, text, units};
use crate::gate;

/// The ways in which we and other agents put an exit code around a command's output.
static WRAPPERS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        r"(?s)^Exit code: (?<code>-?\d+)\n.*?Output:\n?(?<output>.*)",
        r"(?s)^error: (?:exit|Exit code) (?<code>-?\d+)(?:\n|$)(?<output>.*)",
        r"(?s)^Chunk ID: .*?exited with code (?<code>-?\d+)\n.*?Output:\n?(?<output>.*)",
        r"(?s)^<returncode>(?<code>-?\d+)</returncode>\s*<output>\n?(?<output>.*)</output>",
        r"(?s)^(?<output>.*)<[^<>\n]+ with exit code (?<code>-?\d+)>\s*$",
        concat!(
            r"(?s)^(?:Command: .*?)?Output: (?<output>.*?)",
            r"(?:\nError: \(none\))?\nExit Code: (?<code>-?\d+)",
        ),
        concat!(
            r"(?s)^<untrusted_context>\nOutput: (?<output>.*?)",
            r"(?:\nExit Code: (?<code>-?\d+))?\nProcess Group PGID",
        ),
    ]
    .map(pattern)
});

pub fn gist(status: CallStatus, recorded: &str) -> Gist {
    // A runner's summary comes last, so it is the middle of a huge output that is left out.
    let recorded = text::clip(recorded, MAX_EXCERPT_BYTES);
    let (code, output) = match from_json(&recorded).or_else(|| from_wrapper(&recorded)) {
        // mini-swe-agent gives -1 to the command that submits its work, which it does not run.
        Some((Some(-1), output)) if !status.is_failure() => (None, output),
        Some(unwrapped) => unwrapped,
        None => (None, recorded),
    };
    let output = text::plain(&output);
    let reading = gate::read_summaries(&output);

    let mut facts = Vec::new();
    facts.extend(code.map(|code| format!("exit {code}")));
    match (&reading, output.trim().lines().count()) {
        (Some(reading), _) => facts.push(counts(reading)),
        (None, 0) => facts.push("no output".to_owned()),
        // One line says more than its count.
        (None, 1) => {}
        // The words about the gap take a line, and may have cut another in two.
        (None, lines) if text::has_gap(&output) => facts.push(format!("{}+ lines", lines - 2)),
        (None, lines) => facts.push(units::plural(lines, "line")),
    }
    Gist {
        summary: facts.join(" · "),
        // A pipe can hide a runner's exit code.
        failed: reading.as_ref().is_some_and(|reading| reading.failed > 0),
        excerpt: reading.as_ref().and_then(failures).unwrap_or(output),
    }
}

fn from_wrapper(recorded: &str) -> Option<(Option<i64>, String)> {
    let parts = WRAPPERS.iter().find_map(|form| form.captures(recorded))?;
    let code = parts.name("code").and_then(|it| it.as_str().parse().ok());
    Some((code, parts["output"].to_owned()))
}

/// The object may follow a few lines of the agent's own.
fn from_json(recorded: &str) -> Option<(Option<i64>, String)> {
    let object: Value = serde_json::from_str(&recorded[recorded.find('{')?..]).ok()?;
    let code = object.get("returncode").or(object.get("exit_code"))?;
    Some((code.as_i64(), object["output"].as_str()?.to_owned()))
}

fn counts(reading: &Reading) -> String {
    let failed = reading.failed as usize;
    if reading.broken {
        "did not build or load".to_owned()
    } else if !reading.is_of_tests() {
        units::plural(failed, "error")
    } else if let (0, Some(passed)) = (failed, reading.passed) {
        format!("{passed} passed")
    } else {
        format!("{failed} failed")
    }
}

/// A line for each failure. `None` when there are failures and the reading names none.
fn failures(reading: &Reading) -> Option<String> {
    if reading.failing.is_empty() && (reading.failed > 0 || reading.broken) {
        return None;
    }
    let named = reading.failing.iter();
    let lines = named.map(|test| format!("{} {}\n", test.name, test.message));
    Some(lines.collect())
}
