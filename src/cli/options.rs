//! The options of a run, and how they override its spec.

use std::path::PathBuf;

use clap::Args;

use crate::domain::units::parse_duration;
use crate::domain::{
    Check, Error, Judge, Price, Ratchet, Result, Scope, Spec, StopCondition, Usd, VerifyWhen,
};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    #[arg(short, long, value_name = "SPEC", help = format!(
        "{} [default: $SPINLOOP_MODEL, then the config, then the picker]",
        crate::model::ModelChoice::forms()
    ))]
    pub model: Option<String>,
    /// Dollars per million tokens, for a model that the price table lacks
    #[arg(long, value_name = "IN,OUT", allow_hyphen_values = true)]
    pub price: Option<Price>,
}

#[derive(Args)]
#[command(next_help_heading = "Gate")]
pub struct GateOptions {
    /// A stage of the gate, which passes with exit 0; repeatable, in order
    #[arg(long, value_name = "CMD")]
    verify: Vec<String>,
    /// A model as a stage, after the commands
    #[arg(long, value_name = "RUBRIC")]
    judge: Option<String>,
    /// The judge's model [default: the loop's own]
    #[arg(long, value_name = "SPEC", requires = "judge")]
    judge_model: Option<String>,
    /// A person as the last stage
    #[arg(long)]
    human_gate: bool,
    /// Clean adversarial rounds needed after green
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "2")]
    red_team: Option<u32>,
    /// Run the gate after each change, or only when the model stops [default: change; finish for a slow gate]
    #[arg(long, value_name = "WHEN")]
    verify_when: Option<VerifyWhen>,
    /// A stage that takes longer is red [default: 30m]
    #[arg(long, value_name = "T", value_parser = parse_duration, allow_hyphen_values = true)]
    verify_timeout: Option<u64>,
    /// Revert after three worse steps in a row, after one, or never [default: patient; strict for cli:]
    #[arg(long, value_name = "MODE")]
    ratchet: Option<Ratchet>,
    /// Steps that bring nothing new before the model is nudged; 0 turns the check off [default: 3]
    #[arg(long, value_name = "N")]
    stall_patience: Option<u32>,
    /// More paths that the model may not change; repeatable
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    /// Paths that it may change after all; repeatable
    #[arg(long, value_name = "GLOB")]
    unprotect: Vec<String>,
    /// Take exit 0 as green even when the output shows failed, missing or newly skipped tests
    #[arg(long)]
    trust_exit: bool,
}

impl GateOptions {
    pub fn apply(self, spec: &mut Spec) {
        spec.gate
            .extend(self.verify.into_iter().map(Check::Command));
        spec.judge = self
            .judge
            .map(|rubric| Judge {
                rubric,
                model: self.judge_model,
            })
            .or(spec.judge.take());
        (spec.human_gate, spec.trust_exit) = (self.human_gate, self.trust_exit);
        (spec.red_team, spec.verify_when) = (self.red_team.unwrap_or(0), self.verify_when);
        spec.verify_timeout_ms = self.verify_timeout.unwrap_or(spec.verify_timeout_ms);
        spec.ratchet = self.ratchet.or(spec.ratchet);
        spec.stall_patience = self.stall_patience.unwrap_or(spec.stall_patience);
        (spec.protect, spec.unprotect) = (self.protect, self.unprotect);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// goal_met, max_steps:N, budget:X, timeout:30m or needs_human; repeatable
    #[arg(long, value_name = "COND")]
    until: Vec<StopCondition>,
    /// Steps in all, or for each turn of a role in `improve`; 0 is unbounded [default: 50]
    #[arg(
        long,
        visible_alias = "max-iterations",
        value_name = "N",
        allow_hyphen_values = true
    )]
    max_steps: Option<usize>,
    /// Dollars in all, never exceeded
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    budget: Option<Usd>,
    /// Time in all, such as 30m; pauses do not count
    #[arg(long, value_name = "T", value_parser = parse_duration, allow_hyphen_values = true)]
    timeout: Option<u64>,
}

impl LimitOptions {
    pub fn conditions(self) -> Vec<StopCondition> {
        let flags = [
            self.max_steps.map(StopCondition::MaxSteps),
            self.budget.map(StopCondition::Budget),
            self.timeout.map(StopCondition::TimeoutMs),
        ];
        self.until
            .into_iter()
            .chain(flags.into_iter().flatten())
            .collect()
    }

    pub fn apply(self, spec: &mut Spec) -> Result<()> {
        self.conditions()
            .into_iter()
            .for_each(|condition| spec.limits.set(condition));
        Ok(())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Display {
    /// Start paused
    #[arg(long, help_heading = "Debugging")]
    pub paused: bool,
    /// Pause on tool:NAME, path:GLOB, step:N, cost:X, error, regression or a .loop expression; repeatable
    #[arg(long = "break", value_name = "COND", help_heading = "Debugging")]
    pub breakpoints: Vec<String>,
    /// Print each step on standard error instead of opening the screen
    #[arg(long)]
    pub headless: bool,
    /// Print only the result on standard output; implies --headless
    #[arg(long)]
    pub json: bool,
    /// Also write the trace to this file
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub model: ModelOptions,
    /// The context window to work within [default: the model's own; at most 32768 for Ollama]
    #[arg(long, value_name = "TOKENS")]
    context: Option<u64>,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    limits: LimitOptions,
    /// A command that takes longer is ended [default: 2m]
    #[arg(long, value_name = "T", value_parser = parse_duration, allow_hyphen_values = true)]
    tool_timeout: Option<u64>,
    /// The deadline of an agent CLI's step [default: 30m]
    #[arg(long, value_name = "T", value_parser = parse_duration, allow_hyphen_values = true)]
    step_timeout: Option<u64>,
    #[command(flatten)]
    pub place: PlaceOptions,
    #[command(flatten)]
    pub display: Display,
    /// Run this with the result on standard input when the run ends or needs a person
    #[arg(long, value_name = "CMD")]
    notify: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Workdir and sandbox")]
pub struct PlaceOptions {
    /// Where the loop works [default: .]
    #[arg(long, value_name = "DIR")]
    pub workdir: Option<PathBuf>,
    /// Work in a new git worktree, on a branch of its own
    #[arg(long)]
    pub worktree: bool,
    /// Run `shell` calls without asking, in the sandbox
    #[arg(long)]
    autonomous: bool,
    /// What is confined; `all` adds the gate [default: tools]
    #[arg(long, value_name = "SCOPE")]
    sandbox: Option<Scope>,
    /// Another folder that confined commands may write; repeatable
    #[arg(long, value_name = "DIR")]
    allow_write: Vec<PathBuf>,
    /// Let confined commands use the network
    #[arg(long)]
    allow_net: bool,
    /// Give commands this provider key; repeatable
    #[arg(long, value_name = "NAME")]
    pass_env: Vec<String>,
}

impl RunOptions {
    /// Returns what is left: how to show the run, and whether it gets a worktree.
    pub fn apply(self, spec: &mut Spec) -> Result<(Display, bool)> {
        let Self { model, place, .. } = self;
        self.gate.apply(spec);
        self.limits.apply(spec)?;
        spec.model = model.model.unwrap_or(std::mem::take(&mut spec.model));
        (spec.price, spec.context) = (model.price, self.context.or(spec.context));
        spec.tool_timeout_ms = self.tool_timeout.unwrap_or(spec.tool_timeout_ms);
        spec.step_timeout_ms = self.step_timeout.unwrap_or(spec.step_timeout_ms);
        spec.notify = self.notify.or(spec.notify.take());
        spec.workdir = place.workdir.unwrap_or(std::mem::take(&mut spec.workdir));
        spec.autonomous = place.autonomous;
        let sandbox = &mut spec.sandbox;
        sandbox.scope = place.sandbox.unwrap_or(sandbox.scope);
        (sandbox.allow_write, sandbox.allow_net, sandbox.pass_env) =
            (place.allow_write, place.allow_net, place.pass_env);
        Ok((self.display, place.worktree))
    }
}
