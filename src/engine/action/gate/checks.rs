//! Runs the gate's commands and closures once, and accounts for what they do to the files.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::warnings;
use crate::domain::{
    Author, Check, Doubt, Error, Files, Result, Spec, StageResult, Status, text, units,
};
use crate::engine::workbench::Workbench;
use crate::gate::{self, CommandRun, PYTEST_OPTIONS, Reports, Standard, Thoroughness};
use crate::host::{Job, JobKind};
use crate::state::Expected;

/// The screen has about this much room to say what is running.
const COMMAND_CHARS: usize = 60;

/// One run of the checks.
pub struct Checks<'a> {
    pub occasion: Occasion,
    /// What the files hold for the length of this run, in place of the model's versions.
    pub swap: &'a Files,
    /// What each stage is held to.
    pub expected: &'a [Expected],
    /// For each command.
    pub time_limit: Duration,
}

/// Why the checks run.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Verdict,
    OriginalTests,
    OriginalSource,
    OriginalFiles,
    /// Only the held-out command runs.
    HeldOut,
}

/// Ends a run whose first verdict would show the model what is held out.
fn check_keeps_the_secret(stage: &StageResult, spec: &Spec) -> Result<()> {
    let Some(path) = gate::given_away_by(&stage.output, spec) else {
        return Ok(());
    };
    let cause = format!(
        "`{}` reads {path}, which is held out, and would show it",
        stage.name
    );
    Err(Error::input(cause).help("leave it out of --verify, as with pytest's --ignore"))
}

impl Occasion {
    fn announcement(self) -> &'static str {
        match self {
            Self::Verdict => "running",
            Self::OriginalTests => "with the original tests:",
            Self::OriginalSource => "on the original source:",
            Self::OriginalFiles => "on the original files:",
            Self::HeldOut => "the held-out check:",
        }
    }
}

impl Checks<'_> {
    /// The results in order. A verdict ends at its first red stage, and any other run has them all.
    /// A run for the proof has none if its files could not be swapped in.
    pub async fn run(&self, bench: &mut Workbench) -> Result<Option<Vec<StageResult>>> {
        let mark = bench.state().files.len();
        let may_have_edited_cases = bench
            .checkpoints
            .may_have_edited_cases(bench.state(), self.swap);

        if let Err(cause) = bench.checkpoints.set_aside(&mut bench.recorder, self.swap) {
            bench.checkpoints.put_back(&mut bench.recorder)?;
            return self.do_without(bench, cause).map(Some);
        }
        let stages = self.run_in_order(bench, may_have_edited_cases).await;
        // The model's files go back whatever happened, before any error is passed on.
        bench.checkpoints.put_back(&mut bench.recorder)?;
        bench.checkpoint(Author::Gate)?;
        let paths = bench
            .checkpoints
            .undo_gate_rewrites(&mut bench.recorder, mark)?;

        let Some(mut stages) = stages? else {
            return Ok(None);
        };
        if !paths.is_empty() {
            doubt_last_stage(bench, &mut stages, Doubt::RewroteProtected { paths });
        }
        Ok(Some(stages))
    }

    /// For a swap that the disk refused. Work can do without its proof, and not without the
    /// person's tests.
    fn do_without(&self, bench: &mut Workbench, cause: Error) -> Result<Vec<StageResult>> {
        if !matches!(
            self.occasion,
            Occasion::OriginalSource | Occasion::OriginalFiles
        ) {
            return Err(cause);
        }
        let warning = format!("the proof may be too low, since a run for it was left out: {cause}");
        bench.recorder.remark(warning)?;
        Ok(Vec::new())
    }

    async fn run_in_order(
        &self,
        bench: &mut Workbench,
        may_have_edited_cases: bool,
    ) -> Result<Option<Vec<StageResult>>> {
        let mut stages = Vec::new();
        let mut closures_called = 0;
        let spec = &bench.state().spec;
        let checks = match self.occasion {
            Occasion::HeldOut => Vec::from_iter(spec.held_out.clone().map(Check::Command)),
            _ => spec.gate.clone(),
        };
        for (index, check) in checks.iter().enumerate() {
            let stage = match check {
                Check::Command(command) => {
                    let ran = self.run_command(bench, index, command, may_have_edited_cases);
                    let Some(stage) = ran.await? else {
                        return Ok(None);
                    };
                    stage
                }
                Check::Function => {
                    let stage = call_closure(bench, closures_called);
                    closures_called += 1;
                    stage
                }
            };
            let is_red = stage.status() == Status::Red;
            stages.push(stage);
            if is_red && self.occasion == Occasion::Verdict {
                break;
            }
        }
        Ok(Some(stages))
    }

    /// `index` is the command's place in the gate.
    async fn run_command(
        &self,
        bench: &mut Workbench,
        index: usize,
        command: &str,
        may_have_edited_cases: bool,
    ) -> Result<Option<StageResult>> {
        let handle = bench.control.handle().clone();
        let title = text::headline(command, COMMAND_CHARS);
        handle.announce(&format!("{} {title}", self.occasion.announcement()));

        let state = bench.recorder.state();
        let reports = Reports::before_stage(&state.spec.reports, &state.spec.workdir);
        let started = Instant::now();
        let job = self.job(bench, command);
        let running = bench
            .launcher
            .run(job, self.time_limit, |bytes| handle.append_bytes(bytes));
        let output = match bench.control.guard(state, running).await {
            Ok(output) => output?,
            Err(halt) => {
                bench.recorder.remark(format!("the gate was {halt}"))?;
                return Ok(None);
            }
        };

        let run = CommandRun {
            command,
            workdir: &bench.state().spec.workdir,
            output: &output,
            ms: units::millis(started.elapsed()),
            report: reports.read_fresh(&output.text),
        };
        let nothing = Expected::default();
        let standard = Standard {
            expected: self.expected.get(index).unwrap_or(&nothing),
            excuses: &state.gate.excuses,
            accepted: &state.gate.accepted,
            trusts_exit: state.spec.trust_exit,
            must_report: gate::must_report(command, &state.spec.workdir),
            a_failure_hides_more: gate::a_failure_hides_more(command, &state.spec.workdir),
            may_have_edited_cases,
        };
        let mut stage = gate::command_result(&run, &standard);
        if !stage.passed {
            stage.feedback = output.with_hindrance(stage.feedback);
        }
        if let Some(hindrance) = output.hindrance.as_ref().filter(|it| it.is_a_limit()) {
            bench.recorder.remark(format!("in the gate, {hindrance}"))?;
        }
        if bench.state().gate.verdict.is_none() && self.occasion != Occasion::HeldOut {
            check_keeps_the_secret(&stage, &bench.state().spec)?;
            if !stage.passed {
                warnings::about_a_bad_start(bench, &stage, &output)?;
            }
        }
        Ok(Some(stage))
    }

    fn job(&self, bench: &Workbench, command: &str) -> Job {
        let thoroughness = if !matches!(self.occasion, Occasion::Verdict | Occasion::HeldOut) {
            Thoroughness::NamesAll
        } else if bench.state().gate.excuses.is_empty() {
            Thoroughness::AsGiven
        } else {
            Thoroughness::GoesOn
        };
        let command = thoroughness.command(command);
        let job = bench.launcher.check_job(JobKind::Gate, &command);
        let Some(options) = thoroughness.pytest_options() else {
            return job;
        };
        let persons = bench.launcher.variable(JobKind::Gate, PYTEST_OPTIONS);
        let persons = persons.unwrap_or_default();
        job.env(PYTEST_OPTIONS, format!("{persons} {options}"))
    }
}

/// For a doubt about the gate as a whole. One that is not green already says what is wrong.
pub fn doubt_last_stage(bench: &Workbench, stages: &mut [StageResult], doubt: Doubt) {
    if let Some(last) = stages.last_mut()
        && last.passed
    {
        gate::cast_doubt(last, doubt, &bench.state().gate.accepted);
    }
}

/// A closure that panics is a red stage, as a test that panics would be.
fn call_closure(bench: &mut Workbench, index: usize) -> StageResult {
    let started = Instant::now();
    let returned = match bench.gate_closures.get_mut(index) {
        Some(closure) => catch_unwind(AssertUnwindSafe(closure)).ok(),
        None => None,
    };
    let result = returned.unwrap_or_else(|| Err("It panicked.".into()));
    gate::closure_result(result, units::millis(started.elapsed()))
}
