//! Spend against the budget, tokens, speed and the window's fill, as at the selected step.

use super::Viewpoint;
use super::verdict_steps::assignment;
use crate::app::report::{self, Spent};
use crate::domain::Usd;
use crate::improve::Role;
use crate::state::{RunState, StepSummary};

/// Stands in for a budget of nothing, of which no share can be worked out.
const SMALLEST_BUDGET: f64 = 1e-9;

/// The step under way has no reply yet, so the speed may come from the one before it.
const STEPS_FOR_SPEED: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct CostView {
    pub spent: Spent,
    pub allowance: Option<Allowance>,
    /// `None` for a script that states no usage.
    pub tokens: Option<TokenUse>,
    pub context: ContextFill,
    pub per_step: StepCosts,
    /// For the whole of a prompt cycle. Empty in any other run.
    pub by_role: Vec<RoleCost>,
}

impl CostView {
    /// `max_steps` is how many steps the chart of costs has room for.
    pub fn of(viewpoint: Viewpoint, max_steps: usize) -> Self {
        let totals = &viewpoint.summary(viewpoint.selected()).totals;
        Self {
            spent: report::cost(viewpoint.state, totals),
            allowance: Allowance::of(viewpoint, totals.cost),
            tokens: TokenUse::of(viewpoint),
            context: ContextFill::of(viewpoint),
            per_step: StepCosts::of(latest_steps(viewpoint, max_steps)),
            by_role: RoleCost::all(viewpoint.state),
        }
    }
}

/// What the spend is held against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowance {
    Budget {
        limit: Usd,
        share: f64,
    },
    /// No model is called, so nothing needs a bound.
    Scripted,
    /// Money is being spent with no bound.
    NoBudget,
}

impl Allowance {
    fn of(viewpoint: Viewpoint, spent: Usd) -> Option<Self> {
        let spec = &viewpoint.state.spec;
        if let Some(limit) = spec.limits.budget {
            let share = f64::from(spent) / f64::from(limit).max(SMALLEST_BUDGET);
            return Some(Self::Budget { limit, share });
        }
        if viewpoint.model().scripted {
            return Some(Self::Scripted);
        }
        // A free model needs no budget, and another tool's run could not have been given one.
        if spent.is_zero() || spec.origin.is_some() {
            return None;
        }
        Some(Self::NoBudget)
    }
}

/// Tokens from the start of the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TokenUse {
    pub input: u64,
    pub cached_percent: Option<f64>,
    pub output: u64,
    /// The speed of the latest reply.
    pub per_second: Option<f64>,
}

impl TokenUse {
    fn of(viewpoint: Viewpoint) -> Option<Self> {
        let usage = viewpoint.summary(viewpoint.selected()).totals.usage;
        if viewpoint.model().scripted && usage.input_tokens == 0 {
            return None;
        }
        let cached_percent = 100.0 * usage.cached_tokens as f64 / usage.input_tokens.max(1) as f64;
        let latest = latest_steps(viewpoint, STEPS_FOR_SPEED);
        Some(Self {
            input: usage.input_tokens,
            cached_percent: (usage.cached_tokens > 0).then_some(cached_percent),
            output: usage.output_tokens,
            per_second: latest.iter().rev().find_map(tokens_per_second),
        })
    }
}

/// `None` for a reply that was not timed, or whose speed would show as less than one.
fn tokens_per_second(summary: &StepSummary) -> Option<f64> {
    if summary.think_ms == 0 {
        return None;
    }
    let speed = summary.usage.output_tokens as f64 * 1000.0 / summary.think_ms as f64;
    (speed >= 1.0).then_some(speed)
}

/// How much of the model's window the latest request took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContextFill {
    pub tokens: u64,
    /// The provider has not said, so `tokens` is our own guess.
    pub is_estimate: bool,
    pub window: WindowSize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowSize {
    Known {
        tokens: u64,
        share: f64,
    },
    /// An agent keeps its requests to itself.
    HiddenInAgent,
    Unknown,
}

impl ContextFill {
    fn of(viewpoint: Viewpoint) -> Self {
        let summary = viewpoint.summary(viewpoint.selected());
        let model = viewpoint.model();
        let window = match model.window {
            Some(tokens) => WindowSize::Known {
                tokens,
                share: summary.context as f64 / tokens.max(1) as f64,
            },
            None if model.is_agent() => WindowSize::HiddenInAgent,
            None => WindowSize::Unknown,
        };
        Self {
            tokens: summary.context,
            is_estimate: summary.usage.input_tokens == 0 && summary.context > 0,
            window,
        }
    }
}

/// What each of the latest steps cost, ending with the selected one.
#[derive(Clone, Debug, PartialEq)]
pub enum StepCosts {
    Dollars(Vec<Usd>),
    /// None of them cost money, so tokens are the measure.
    Tokens(Vec<u64>),
}

impl StepCosts {
    fn of(steps: &[StepSummary]) -> Self {
        if steps.iter().any(|step| !step.cost.is_zero()) {
            return Self::Dollars(steps.iter().map(|step| step.cost).collect());
        }
        let tokens = |step: &StepSummary| step.context.saturating_add(step.usage.output_tokens);
        Self::Tokens(steps.iter().map(tokens).collect())
    }
}

/// At most `count` steps that end with the selected one. The start is no step, and costs nothing.
fn latest_steps(viewpoint: Viewpoint<'_>, count: usize) -> &[StepSummary] {
    let end = viewpoint.selected() + 1;
    let start = end.saturating_sub(count).max(1);
    viewpoint.state.timeline.get(start..end).unwrap_or_default()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoleCost {
    pub role: Role,
    pub cost: Usd,
}

impl RoleCost {
    fn all(state: &RunState) -> Vec<Self> {
        if state.spec.cycles.is_none() {
            return Vec::new();
        }
        let mut costs = Role::ALL.map(|role| Self {
            role,
            cost: Usd::ZERO,
        });
        for summary in state.timeline.iter() {
            if let Some(assignment) = assignment(summary) {
                costs[assignment.role as usize].cost += summary.cost;
            }
        }
        costs.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::{Sketch, usd};
    use crate::domain::Cycles;

    #[test]
    fn spend_is_held_against_the_budget_as_at_the_selected_step() {
        let mut sketch = Sketch::new().step().paid("0.25").step().paid("0.50");
        let limit = usd("1");
        sketch.state.spec.limits.budget = Some(limit);

        let allowance = CostView::of(sketch.at(1), 10).allowance;
        assert_eq!(allowance, Some(Allowance::Budget { limit, share: 0.25 }));
    }

    #[test]
    fn a_missing_budget_is_pointed_out_only_once_money_is_spent() {
        let sketch = Sketch::new().step().paid("0").step().paid("0.10");

        assert_eq!(CostView::of(sketch.at(1), 10).allowance, None);
        assert_eq!(
            CostView::of(sketch.replayed(), 10).allowance,
            Some(Allowance::NoBudget)
        );
    }

    #[test]
    fn the_chart_holds_no_more_steps_than_it_has_room_for() {
        let first = Sketch::new().step().paid("1");
        let sketch = first.step().paid("2").step().paid("3");

        assert_eq!(
            CostView::of(sketch.replayed(), 2).per_step,
            StepCosts::Dollars(vec![usd("2"), usd("3")])
        );
    }

    #[test]
    fn free_steps_are_charted_in_tokens() {
        let sketch = Sketch::new().step().paid("0");

        let per_step = CostView::of(sketch.replayed(), 10).per_step;
        assert_eq!(per_step, StepCosts::Tokens(vec![120]));
    }

    #[test]
    fn a_step_without_a_reply_keeps_the_speed_of_the_one_before() {
        let sketch = Sketch::new().step().paid("0").step();

        let tokens = CostView::of(sketch.live(), 10).tokens.unwrap();
        assert_eq!(tokens.per_second, Some(40.0));
    }

    #[test]
    fn a_prompt_cycle_s_cost_is_summed_by_role() {
        let ran = Sketch::new().assigned(1, Role::Runner).step().paid("1");
        let watching = ran.step().paid("2").assigned(1, Role::Watcher);
        let mut sketch = watching.step().paid("4");
        sketch.state.spec.cycles = Some(Cycles {
            max_cycles: 1,
            no_progress_stop: 1,
            every_ms: 0,
            models: Default::default(),
        });

        let by_role = CostView::of(sketch.replayed(), 10).by_role;
        let costs: Vec<Usd> = by_role.iter().map(|role| role.cost).collect();
        assert_eq!(costs, [usd("3"), usd("4"), Usd::ZERO]);
    }
}
