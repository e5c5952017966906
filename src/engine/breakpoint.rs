//! Conditions on which a run pauses.

use std::collections::HashMap;

use globset::GlobSet;

use super::next::Action;
use crate::domain::expr::Expr;
use crate::domain::{Call, CallStatus, Error, LogFailure, Result, Spec, Trend, Usd};
use crate::state::RunState;
use crate::{gate, lang, tools};

pub enum Breakpoint {
    /// Before a call of this tool.
    Tool(String),
    /// Before a call that names such a path.
    Path(GlobSet),
    /// Before this step.
    Step(usize),
    /// Once this much is spent.
    Cost(Usd),
    /// After a call that failed.
    Error,
    /// After a verdict that is worse than the one before.
    Regression,
    /// When this becomes true of a program's state.
    Condition(Expr),
}

/// Where a breakpoint holds. It pauses the run once for each place.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Call {
        step: usize,
        calls_done: usize,
    },
    Step(usize),
    /// A level that stays crossed is one place, however long the run stays there.
    Level,
}

impl Breakpoint {
    pub fn parse(source: &str, spec: &Spec) -> Result<Self> {
        let trimmed = source.trim();
        let parsed = match trimmed.split_once(':').unwrap_or((trimmed, "")) {
            ("tool", name) if !name.is_empty() => Some(Self::Tool(name.to_owned())),
            ("path", glob) if !glob.is_empty() => {
                Some(Self::Path(gate::globs(&[glob.to_owned()])?))
            }
            ("step", step) => step.parse().ok().map(Self::Step),
            ("cost", amount) => amount.parse().ok().map(Self::Cost),
            ("error", "") => Some(Self::Error),
            ("regression", "") if spec.is_watched() => {
                let cause = "`regression` could never hold, \
                             since the gate runs only before and after a watched agent";
                let fix = "use tool:NAME, path:GLOB, step:N, cost:X or error";
                return Err(Error::input(cause).help(fix));
            }
            ("regression", "") => Some(Self::Regression),
            _ => match &spec.program {
                Some(program) => match lang::condition(source, program) {
                    Ok(condition) => Some(Self::Condition(condition)),
                    Err(why) => return Err(not_a_breakpoint(source, &format!(": {why}"))),
                },
                None => None,
            },
        };
        parsed.ok_or_else(|| not_a_breakpoint(source, ""))
    }

    pub fn check_all(sources: &[String], spec: &Spec) -> Result<()> {
        for source in sources {
            Self::parse(source, spec)?;
        }
        Ok(())
    }

    /// A watched agent runs its tools unasked, so these hold once the reply has named them.
    fn holds_for_a_watched_agent(&self, state: &RunState) -> bool {
        let mut calls = state.reply().into_iter().flat_map(|reply| &reply.calls);
        match self {
            Self::Tool(name) => calls.any(|call| is_a_call_of(name, call)),
            Self::Path(globs) => calls.any(|call| names_a_path(call, globs, state)),
            // A side call may take the very number.
            Self::Step(number) => state.step() + 1 >= *number,
            Self::Cost(amount) => state.totals.cost >= *amount,
            Self::Error => state.turn.has_a_failure,
            Self::Regression | Self::Condition(_) => false,
        }
    }

    fn holds(&self, state: &RunState, action: &Action) -> bool {
        if state.spec.is_watched() {
            return self.holds_for_a_watched_agent(state);
        }
        let coming_call = match action {
            Action::Call => state.pending_call(),
            _ => None,
        };
        match self {
            Self::Tool(name) => coming_call.is_some_and(|call| is_a_call_of(name, call)),
            Self::Path(globs) => coming_call.is_some_and(|call| names_a_path(call, globs, state)),
            Self::Step(number) => !state.step_is_open() && state.step() + 1 == *number,
            Self::Cost(amount) => state.totals.cost >= *amount,
            Self::Error => state.turn.last_status.is_some_and(CallStatus::is_failure),
            Self::Regression => has_regressed(state, action),
            Self::Condition(condition) => condition
                .test(&state.vars, &[])
                .is_ok_and(|tested| tested.holds),
        }
    }

    fn place(&self, state: &RunState) -> Place {
        match self {
            Self::Tool(_) | Self::Path(_) | Self::Error if state.spec.is_watched() => {
                Place::Step(state.step())
            }
            Self::Tool(_) | Self::Path(_) | Self::Error => Place::Call {
                step: state.step(),
                calls_done: state.turn.calls_done,
            },
            Self::Regression => Place::Step(state.step()),
            Self::Step(_) | Self::Cost(_) | Self::Condition(_) => Place::Level,
        }
    }
}

/// A model may call `shell` by another agent's name for it.
fn is_a_call_of(tool: &str, call: &Call) -> bool {
    call.name == tool || tools::built_in(tool).is_some_and(|it| it.goes_by(&call.name))
}

/// Where each breakpoint last held, so that a run which goes on does not pause there again.
#[derive(Default)]
pub struct Hits(HashMap<String, Place>);

impl Hits {
    /// The first of the run's breakpoints that holds at a new place, as it was written.
    pub fn first_new(&mut self, state: &RunState, action: &Action) -> Option<String> {
        let mut first_new = None;
        // Every breakpoint is looked at, so that two which hold together pause only once.
        for source in &state.breakpoints {
            let parsed = Breakpoint::parse(source, &state.spec).or_log("read a breakpoint");
            match parsed {
                Some(breakpoint) if breakpoint.holds(state, action) => {
                    let place = breakpoint.place(state);
                    let is_new = self.0.insert(source.clone(), place) != Some(place);
                    if is_new && first_new.is_none() {
                        first_new = Some(source.clone());
                    }
                }
                _ => {
                    self.0.remove(source);
                }
            }
        }
        first_new
    }
}

fn not_a_breakpoint(source: &str, why: &str) -> Error {
    Error::input(format!("`{source}` is not a breakpoint{why}"))
        .help("use tool:NAME, path:GLOB, step:N, cost:X, error, regression, or a .loop expression")
}

/// Any argument with `path` in its name counts, so this works for tools that we do not know.
fn names_a_path(call: &Call, globs: &GlobSet, state: &RunState) -> bool {
    let Some(arguments) = call.arguments.as_object() else {
        return false;
    };
    let workdir = &state.spec.workdir;
    let is_match = |path: &str| {
        // Joining and stripping again makes an absolute path relative, and leaves a relative one.
        let path = workdir.join(path);
        path.strip_prefix(workdir)
            .is_ok_and(|relative| globs.is_match(relative))
    };
    arguments
        .iter()
        .any(|(name, value)| tools::is_a_path(name) && value.as_str().is_some_and(is_match))
}

fn has_regressed(state: &RunState, action: &Action) -> bool {
    let Some(mark) = state.timeline.last().and_then(|step| step.mark) else {
        return false;
    };
    // The run that confirms a regression finds the same as the run before it, and not worse.
    let is_confirmed = state.gate_runs() > 1 && *action == Action::Revert;
    mark.trend == Some(Trend::Worse) || is_confirmed
}
