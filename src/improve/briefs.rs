//! What the watcher and the rewriter are given to work from.

use super::rewrite;
use crate::domain::text;
use crate::state::{RunState, StepSummary};

/// The watcher gets the end of the log, which has the latest attempts.
const LOG_BYTES: usize = 24 << 10;
/// Room for about a hundred steps. Of a longer attempt, the start and the end say most.
const STEPS_BYTES: usize = 8000;

/// `state` is the run just after the runner's report.
pub fn for_watcher(instructions: &str, prompt: &str, log: &str, state: &RunState) -> String {
    let log = text::tail(log, LOG_BYTES);
    let facts = recorded_facts(state);
    format!(
        "{instructions}\n\
         <prompt.md>\n{prompt}\n</prompt.md>\n\n\
         <log.md>\n{log}\n</log.md>\n\n\
         Recorded facts:\n{facts}"
    )
}

/// `fault` is why the last rewrite was refused, if this is the second chance.
pub fn for_rewriter(
    instructions: &str,
    occasion: &rewrite::Occasion,
    fault: Option<&str>,
) -> String {
    let rewrite::Occasion {
        old: prompt, grade, ..
    } = occasion;
    let most = occasion.most_bytes();
    let mut brief = format!(
        "{instructions}\n\
         <prompt.md>\n{prompt}\n</prompt.md>\n\n\
         <grade>\n{grade}</grade>\n\n\
         Use at most {most} characters."
    );
    if let Some(fault) = fault {
        brief += &format!("\n\nYour last rewrite was refused, because {fault}.");
    }
    brief
}

/// What the run itself recorded about the attempt, since a runner's report may flatter it.
fn recorded_facts(state: &RunState) -> String {
    let first_step = state.task.as_ref().map_or(1, |task| task.first_step);
    let mut steps = String::new();
    for (number, step) in state.timeline.iter().enumerate().skip(first_step) {
        steps += &format!("step {number}: {} ({})\n", step.title, how_it_went(step));
    }
    let gate = match &state.gate.verdict {
        Some(verdict) => format!(
            "Last verdict: {}. {}",
            verdict.summary(),
            verdict.feedback()
        ),
        None => "There is no gate.".to_owned(),
    };
    format!(
        "{}Cost of the run so far: {}. {gate}",
        text::clip(&steps, STEPS_BYTES),
        state.totals.cost
    )
}

fn how_it_went(step: &StepSummary) -> String {
    let mut parts = vec![step.cost.to_string()];
    if let Some(mark) = step.mark {
        parts.push(match mark.failures {
            _ if mark.passed => "gate green".to_owned(),
            Some(failures) => format!("gate red with {failures} failing"),
            None => "gate red".to_owned(),
        });
    }
    if step.reverted {
        parts.push("reverted".to_owned());
    }
    parts.join(", ")
}
