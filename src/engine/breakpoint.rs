//! Conditions on which a run pauses.

use globset::GlobSet;

use super::next::Action;
use crate::domain::expr::Expr;
use crate::domain::{Error, Result, Spec, Trend, Usd};
use crate::state::RunState;
use crate::{gate, lang};

pub enum Breakpoint {
    Tool(String),
    Path(GlobSet),
    Step(usize),
    Cost(Usd),
    Error,
    Regression,
    Condition(Expr),
}

impl Breakpoint {
    pub fn parse(source: &str, spec: &Spec) -> Result<Self> {
        let wrong = |why: &str| {
            Error::input(format!("`{source}` is not a breakpoint{why}"))
                .help("use tool:NAME, path:GLOB, step:N, cost:X, error, regression, or a .loop expression")
        };
        Ok(
            match source.trim().split_once(':').unwrap_or((source.trim(), "")) {
                ("tool", name) if !name.is_empty() => Self::Tool(name.to_owned()),
                ("path", glob) if !glob.is_empty() => Self::Path(gate::globs(&[glob.to_owned()])?),
                ("step", step) => Self::Step(step.parse().map_err(|_| wrong(""))?),
                ("cost", amount) => Self::Cost(amount.parse().map_err(|_| wrong(""))?),
                ("error", "") => Self::Error,
                ("regression", "") => Self::Regression,
                _ => {
                    let program = spec.program.as_ref().ok_or_else(|| wrong(""))?;
                    Self::Condition(
                        lang::condition(source, program)
                            .map_err(|why| wrong(&format!(": {why}")))?,
                    )
                }
            },
        )
    }

    pub fn check_all(sources: &[String], spec: &Spec) -> Result<()> {
        sources
            .iter()
            .try_for_each(|source| Self::parse(source, spec).map(drop))
    }

    /// The place at which it holds now, if it does. A level that stays crossed stays one place.
    pub(super) fn hit(&self, state: &RunState, action: &Action) -> Option<u64> {
        let step = state.step() as u64;
        let at_call = step << 20 | state.turn.next_call as u64 & 0xf_ffff;
        let call = state.pending_call().filter(|_| *action == Action::Call);
        match self {
            Self::Tool(name) => (call?.name == *name).then_some(at_call),
            Self::Path(globs) => {
                let named = call?
                    .arguments
                    .as_object()?
                    .iter()
                    .filter(|(name, _)| name.contains("path"));
                let mut paths =
                    named.filter_map(|(_, path)| Some(state.spec.workdir.join(path.as_str()?)));
                paths
                    .any(|path| {
                        path.strip_prefix(&state.spec.workdir)
                            .is_ok_and(|path| globs.is_match(path))
                    })
                    .then_some(at_call)
            }
            Self::Step(number) => (!state.turn.open && state.step() + 1 == *number).then_some(0),
            Self::Cost(amount) => (state.totals.cost >= *amount).then_some(0),
            Self::Error => state.turn.call_failed.then_some(at_call),
            Self::Regression => (state.timeline.last()?.mark?.trend == Some(Trend::Worse)
                || state.turn.gate_runs > 1 && *action == Action::Revert)
                .then_some(step),
            Self::Condition(condition) => condition
                .test(&state.vars, &[])
                .is_ok_and(|it| it.holds)
                .then_some(0),
        }
    }
}
