//! `watch`: any agent as an ordinary run, through a proxy.
//!
//! Standard output is the agent's alone, so all that we say goes to standard error.

use std::ffi::OsString;

use clap::Args;

use crate::app::App;
use crate::app::watching::{SignalRelay, WatchOrder};
use crate::cli::exit::Exit;
use crate::cli::farewell;
use crate::cli::project::TrustFlag;
use crate::domain::{Context, Percent, Price, Result, Spec, Usd};
use crate::headless::{self, eprint};
use crate::host;
use crate::options::{GateOptions, LimitOptions, ModelOptions, Options};

pub const EXAMPLE: &str = r#"watch --budget 2 --verify "pytest -q" -- claude"#;

#[derive(Args)]
pub struct WatchFlags {
    /// The agent and its arguments; it keeps the terminal, and its exit status is ours
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,

    /// Dollars in all; no call is passed on that could take the total past it
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    budget: Option<Usd>,

    /// A stage of the gate, which runs before and after the agent; repeatable, in order
    #[arg(long, value_name = "CMD")]
    verify: Vec<String>,

    /// Hold the next request after tool:NAME, path:GLOB or error, or at step:N or cost:X;
    /// repeatable
    #[arg(long = "break", value_name = "COND")]
    breakpoints: Vec<String>,

    /// Dollars per million tokens, for every call [default: the config, then the price table]
    #[arg(long, value_name = "IN,OUT", allow_hyphen_values = true)]
    price: Option<Price>,

    /// Tell you once the spend passes this share of the budget; repeatable
    #[arg(long, value_name = "PERCENT", allow_hyphen_values = true)]
    alert: Vec<Percent>,

    /// Run this with the result on standard input at an alert, at a breakpoint and at the end
    #[arg(long, value_name = "CMD")]
    notify: Option<String>,

    /// Excuse the failing tests whose names contain this; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Gate")]
    allow_failing: Vec<String>,

    /// Tests that the agent may change, and still be done; repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Gate")]
    unprotect: Vec<String>,

    /// Take exit 0 as green even when the output shows failed, missing or newly skipped tests
    #[arg(long, help_heading = "Gate")]
    trust_exit: bool,

    #[command(flatten)]
    trust: TrustFlag,
}

impl WatchFlags {
    pub fn execute(self, app: &App) -> Result<Exit> {
        let can_ask = crate::cli::output::has_terminal();
        let app = self.trust.enter_project(app, None, can_ask)?;
        let order = WatchOrder {
            spec: self.spec(&app)?,
            command: self.command,
            breakpoints: self.breakpoints,
        };

        let relay = SignalRelay::default();
        let on_signal = relay.clone();
        host::on_termination(move |signal| {
            if !on_signal.relay(signal) {
                Exit::Cancelled.now();
            }
        })
        .or_failed("cannot listen for signals")?;
        let run = app.watch(order, relay, headless::print_watched_record)?;

        let (state, status) = run.wait()?;
        eprint(&farewell::with_commands(&state));
        Ok(status.map_or(Exit::of_run(&state), Exit::OfAgent))
    }

    fn spec(&self, app: &App) -> Result<Spec> {
        let options = Options {
            model: ModelOptions {
                model: None,
                price: self.price,
            },
            gate: GateOptions {
                verify: self.verify.clone(),
                allow_failing: self.allow_failing.clone(),
                unprotect: self.unprotect.clone(),
                trust_exit: self.trust_exit,
                ..GateOptions::default()
            },
            limits: LimitOptions {
                budget: self.budget,
                ..LimitOptions::default()
            },
            alert: self.alert.clone(),
            notify: self.notify.clone(),
            ..Options::default()
        };
        let mut spec = app.spec("");
        options.apply_to(&mut spec);
        options.check_alerts_can_fire(&spec)?;
        Ok(spec)
    }
}
