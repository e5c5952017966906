//! The prompt cycle: a runner tries `prompt.md`, a watcher grades the attempt, and a rewriter improves the prompt.
//!
//! All three roles are steps of one ordinary run. Where the cycle stands is read from the run's latest
//! report, and every write here can be repeated, so an interrupted cycle goes on where it was.

mod ledger;
mod rewrite;
mod role;
mod utilities;

use std::path::Path;
use std::time::Duration;

use ledger::{Ledger, file};
pub use ledger::{replace_prompt, restore_best};
pub use role::{Assignment, Role};
pub use utilities::{Menu, Utility, check_reachable, model_spec};

use crate::domain::{Cycles, Error, Event, Reason, Result, Spec, text, units};
use crate::engine::Driver;
use crate::host;

pub const PROMPT: &str = "prompt.md";
const LOG: &str = "log.md";
/// The files that `init --improve` writes.
pub const STARTERS: [(&str, &str); 3] = [
    (PROMPT, include_str!("../../assets/prompts/starter.md")),
    (
        "watcher.md",
        include_str!("../../assets/prompts/watcher.md"),
    ),
    (
        "rewriter.md",
        include_str!("../../assets/prompts/rewriter.md"),
    ),
];

fn read(workdir: &Path, name: &str) -> Result<String> {
    host::fs::read_text(&workdir.join(name), "the file", 16)
}

/// The starter prompt, with a task in place of its blank.
pub fn prompt_for(task: &str) -> String {
    STARTERS[0]
        .1
        .lines()
        .map(|line| {
            format!(
                "{}\n",
                if line.starts_with("Replace this line") {
                    task
                } else {
                    line
                }
            )
        })
        .collect()
}

/// Makes a run's spec that of a prompt cycle.
pub fn prepare(spec: &mut Spec, cycles: Cycles) -> Result<()> {
    let fix = "write the task into it; `spinloop-tui init --improve` makes a start";
    spec.goal = read(&spec.workdir, PROMPT).map_err(|error| error.help(fix))?;
    if spec.goal.trim().is_empty() {
        return Err(Error::input(format!("{PROMPT} is empty")).help(fix));
    }
    for role in [Role::Watcher, Role::Rewriter] {
        instructions(&spec.workdir, role)?;
    }
    spec.protect.extend(
        [PROMPT, LOG, "watcher.md", "rewriter.md", "cycles"].map(|name| format!("/{name}")),
    );
    (spec.model, spec.cycles) = (cycles.models[0].clone(), Some(cycles));
    Ok(())
}

fn instructions(workdir: &Path, role: Role) -> Result<String> {
    let (name, built_in) = STARTERS[role as usize];
    let own = workdir
        .join(name)
        .exists()
        .then(|| read(workdir, name))
        .transpose()?;
    Ok(own
        .filter(|own| !own.trim().is_empty())
        .unwrap_or_else(|| built_in.to_owned()))
}

/// Drives a run through its cycles, to its end.
pub async fn conduct(driver: &mut Driver, settings: &Cycles) {
    let mut cycle = Cycle {
        workdir: driver.state().spec.workdir.clone(),
        driver,
        settings,
        status: None,
    };
    loop {
        cycle.driver.drive().await;
        if cycle.driver.state().ending.is_some() {
            break;
        }
        if let Err(error) = cycle.advance().await {
            cycle.driver.end(Reason::Error, &error.to_string()).await;
        }
    }
    let reason = cycle
        .driver
        .state()
        .ending
        .as_ref()
        .map_or(Reason::Error, |ending| ending.reason);
    if let Err(error) = cycle.save(cycle.status.unwrap_or(reason.name())) {
        let _ = cycle.driver.note(error.to_string());
    }
}

struct Cycle<'a> {
    driver: &'a mut Driver,
    settings: &'a Cycles,
    workdir: std::path::PathBuf,
    status: Option<&'static str>,
}

impl Cycle<'_> {
    async fn advance(&mut self) -> Result<()> {
        let Some((
            task,
            crate::state::TaskReport {
                text: report,
                verified,
            },
        )) = self
            .driver
            .state()
            .task
            .clone()
            .and_then(|state| Some((Assignment::of(&state.task)?, state.report?)))
        else {
            ledger::shelve_earlier(self.driver, &self.workdir)?;
            return self.begin(1).await;
        };
        let cycle = task.cycle;
        let prompt = read(&self.workdir, &file(cycle, "prompt"))?;
        match task.role {
            Role::Runner => self.after_run(cycle, &prompt, &report, verified).await,
            Role::Watcher => {
                self.driver
                    .write_own(&file(cycle, "watch"), &format!("{report}\n"))?;
                self.ask_for_rewrite(cycle, &prompt, None).await
            }
            Role::Rewriter => match rewrite::check(&prompt, &report) {
                Err(fault) if task.attempt == 0 => {
                    self.ask_for_rewrite(cycle, &prompt, Some(&fault)).await
                }
                checked => self.after_rewrite(cycle, &prompt, &report, checked).await,
            },
        }
    }

    async fn assign(&mut self, task: Assignment, prompt: String) -> Result<()> {
        self.driver
            .choose_model(&self.settings.models[task.role as usize], false)
            .await?;
        self.driver.record(Event::Assigned {
            task: task.task(prompt),
        })?;
        self.save("running")
    }

    fn save(&mut self, status: &str) -> Result<()> {
        let ledger = Ledger::of(self.driver.state(), self.settings, status);
        self.driver.write_own(ledger::STATE, &ledger.json())
    }

    async fn stop(&mut self, status: &'static str, reason: Reason, detail: &str) -> Result<()> {
        self.status = Some(status);
        self.save(status)?;
        self.driver.end(reason, detail).await;
        Ok(())
    }

    async fn begin(&mut self, cycle: u32) -> Result<()> {
        let prompt = read(&self.workdir, PROMPT)?;
        self.driver.write_own(&file(cycle, "prompt"), &prompt)?;
        self.assign(
            Assignment {
                cycle,
                role: Role::Runner,
                attempt: 0,
            },
            prompt,
        )
        .await
    }

    async fn after_run(
        &mut self,
        cycle: u32,
        prompt: &str,
        report: &str,
        verified: bool,
    ) -> Result<()> {
        let heading = format!("## Cycle {cycle} of run {}\n", self.driver.state().id);
        let mut log = if self.workdir.join(LOG).exists() {
            read(&self.workdir, LOG)?
        } else {
            String::new()
        };
        if !log.contains(&heading) {
            log = format!(
                "{log}{}{heading}\n{report}\n",
                if log.is_empty() { "" } else { "\n" }
            );
            self.driver.write_own(LOG, &log)?;
        }
        self.driver
            .write_own(&file(cycle, "run"), &format!("{report}\n"))?;
        if verified || !self.driver.state().spec.has_gate() && rewrite::claims_done(prompt, report)
        {
            return self.stop("done", Reason::GoalMet, "").await;
        }
        let (instructions, facts) = (instructions(&self.workdir, Role::Watcher)?, self.facts());
        let log = text::tail(&log, 24 << 10);
        let prompt = format!(
            "{instructions}\n<prompt.md>\n{prompt}\n</prompt.md>\n\n<log.md>\n{log}\n</log.md>\n\nRecorded facts:\n{facts}"
        );
        self.assign(
            Assignment {
                cycle,
                role: Role::Watcher,
                attempt: 0,
            },
            prompt,
        )
        .await
    }

    /// What the run itself recorded about the runner's attempt.
    fn facts(&self) -> String {
        let state = self.driver.state();
        let rows = state
            .timeline
            .iter()
            .enumerate()
            .skip(state.task.as_ref().map_or(1, |task| task.first_step));
        let step = |(index, row): (usize, &crate::state::StepSummary)| {
            let verdict = row.mark.map(|mark| match (mark.passed, mark.failures) {
                (true, _) => ", gate green".to_owned(),
                (false, Some(failures)) => format!(", gate red with {failures} failing"),
                (false, None) => ", gate red".to_owned(),
            });
            format!(
                "step {index}: {} ({}{}{})\n",
                row.title,
                row.cost,
                verdict.unwrap_or_default(),
                if row.reverted { ", reverted" } else { "" }
            )
        };
        let gate = state
            .gate
            .verdict
            .as_ref()
            .map_or("There is no gate.".to_owned(), |it| {
                format!("Last verdict: {}. {}", it.summary(), it.feedback())
            });
        format!(
            "{}Cost of the run so far: {}. {gate}",
            text::clip(&rows.map(step).collect::<String>(), 8000),
            state.totals.cost
        )
    }

    async fn ask_for_rewrite(
        &mut self,
        cycle: u32,
        prompt: &str,
        fault: Option<&str>,
    ) -> Result<()> {
        let (instructions, grade) = (
            instructions(&self.workdir, Role::Rewriter)?,
            read(&self.workdir, &file(cycle, "watch"))?,
        );
        let refusal = fault
            .map(|fault| format!("\n\nYour last rewrite was refused, because {fault}."))
            .unwrap_or_default();
        let most = rewrite::most_bytes(prompt);
        let prompt = format!(
            "{instructions}\n<prompt.md>\n{prompt}\n</prompt.md>\n\n<grade>\n{grade}</grade>\n\nUse at most {most} characters.{refusal}"
        );
        self.assign(
            Assignment {
                cycle,
                role: Role::Rewriter,
                attempt: fault.is_some().into(),
            },
            prompt,
        )
        .await
    }

    async fn after_rewrite(
        &mut self,
        cycle: u32,
        old: &str,
        report: &str,
        checked: Result<String, String>,
    ) -> Result<()> {
        self.driver
            .write_own(&file(cycle, "rewrite"), &format!("{report}\n"))?;
        let current = read(&self.workdir, PROMPT)?;
        match checked {
            Ok(new) if current != old && current != new => self.driver.note(format!(
                "{PROMPT} was edited meanwhile, so the rewrite is dropped"
            ))?,
            Ok(new) if new.trim() != old.trim() => self.driver.write_own(PROMPT, &new)?,
            Ok(_) => self.driver.note("the prompt stays as it was")?,
            Err(fault) => self
                .driver
                .note(format!("the rewrite is dropped, because {fault}"))?,
        }
        let idle = cycle - Ledger::of(self.driver.state(), self.settings, "").last_progress_cycle;
        if self.settings.no_progress_stop > 0 && idle >= self.settings.no_progress_stop {
            let detail = format!(
                "{} in a row left the prompt unchanged",
                units::plural(idle as usize, "cycle")
            );
            return self.stop("no-progress", Reason::Stalled, &detail).await;
        }
        if cycle >= self.settings.max_cycles {
            let detail = format!(
                "the limit of {} is reached",
                units::plural(cycle as usize, "cycle")
            );
            return self.stop("max-cycles", Reason::MaxSteps, &detail).await;
        }
        self.driver
            .wait(
                &format!("cycle {} starts", cycle + 1),
                Duration::from_millis(self.settings.every_ms),
            )
            .await;
        self.begin(cycle + 1).await
    }
}
