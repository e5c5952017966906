//! Takes a run through its cycles, by assigning the next role whenever one has reported.
//!
//! Where the cycle stands is read from the run's latest report, and every write here can be
//! repeated. So an interrupted cycle goes on where it was.

use std::path::PathBuf;
use std::time::Duration;

use super::files::{self, CycleRecord, LOG, PROMPT};
use super::ledger::{self, Ledger, Status};
use super::{Assignment, Role, briefs, rewrite};
use crate::domain::{Cycles, Ending, LogFailure, Reason, Result, units};
use crate::engine::{Driver, Lull};
use crate::state::TaskReport;

/// Drives a run through its cycles, to its end.
pub async fn conduct(driver: &mut Driver, settings: &Cycles) {
    let mut conductor = Conductor {
        workdir: driver.state().spec.workdir.clone(),
        driver,
        settings,
    };
    let Finale { mut ending, status } = conductor.run_cycles().await;
    // The ledger is one of the run's files, so it is written while the run can still record that.
    if let Err(error) = conductor.save_ledger(status) {
        match status {
            // The run has a reason of its own to end, which this must not hide.
            Status::Ended(_) => {
                driver.remark(error.to_string()).or_log("record a remark");
            }
            _ => ending = driver.ending(Reason::Error, &error.to_string()),
        }
    }
    driver.finish(ending).await;
}

struct Conductor<'a> {
    driver: &'a mut Driver,
    settings: &'a Cycles,
    workdir: PathBuf,
}

/// How the cycles came to an end: for the journal, and for the ledger.
struct Finale {
    ending: Ending,
    status: Status,
}

impl From<Ending> for Finale {
    fn from(ending: Ending) -> Self {
        Self {
            status: Status::Ended(ending.reason),
            ending,
        }
    }
}

impl Conductor<'_> {
    async fn run_cycles(&mut self) -> Finale {
        loop {
            if let Lull::End(ending) = self.driver.work().await {
                return ending.into();
            }
            match self.follow_report().await {
                Ok(None) => {}
                Ok(Some(finale)) => return finale,
                Err(error) => return self.driver.ending(Reason::Error, &error.to_string()).into(),
            }
        }
    }

    /// Assigns the next task, or says that there is none.
    async fn follow_report(&mut self) -> Result<Option<Finale>> {
        let Some((finished, report)) = self.latest_report() else {
            ledger::shelve_earlier(self.driver, &self.workdir)?;
            self.begin_cycle(1).await?;
            return Ok(None);
        };
        let cycle = finished.cycle;
        let prompt = files::read(&self.workdir, &CycleRecord::Prompt.path(cycle))?;
        match finished.role {
            Role::Runner => self.after_run(cycle, &prompt, &report).await,
            Role::Watcher => {
                self.keep(CycleRecord::Watch, cycle, &report.text)?;
                self.ask_for_rewrite(cycle, &prompt, None).await?;
                Ok(None)
            }
            Role::Rewriter => self.after_rewrite(finished, &prompt, &report.text).await,
        }
    }

    fn latest_report(&self) -> Option<(Assignment, TaskReport)> {
        let latest = self.driver.state().task.as_ref()?;
        Some((Assignment::of(&latest.task)?, latest.report.clone()?))
    }

    async fn begin_cycle(&mut self, cycle: u32) -> Result<()> {
        let prompt = files::read(&self.workdir, PROMPT)?;
        self.driver
            .write_file(&CycleRecord::Prompt.path(cycle), &prompt)?;
        self.assign(Assignment::first(cycle, Role::Runner), prompt)
            .await
    }

    async fn after_run(
        &mut self,
        cycle: u32,
        prompt: &str,
        report: &TaskReport,
    ) -> Result<Option<Finale>> {
        let log = self.add_to_log(cycle, &report.text)?;
        self.keep(CycleRecord::Run, cycle, &report.text)?;

        // The runner's word counts only where there is no gate, and the ending then says so.
        let has_gate = self.driver.state().spec.has_gate();
        if report.verified || (!has_gate && rewrite::claims_done(prompt, &report.text)) {
            return Ok(Some(self.finale(Status::Done, Reason::GoalMet, "")));
        }
        let instructions = files::watcher_instructions(&self.workdir)?;
        let brief = briefs::for_watcher(&instructions, prompt, &log, self.driver.state());
        self.assign(Assignment::first(cycle, Role::Watcher), brief)
            .await?;
        Ok(None)
    }

    /// Returns the whole log.
    fn add_to_log(&mut self, cycle: u32, report: &str) -> Result<String> {
        let heading = format!("## Cycle {cycle} of run {}\n", self.driver.state().id);
        let mut log = files::read_if_present(&self.workdir, LOG)?;
        // It is there already if the run was interrupted just after this write.
        if !log.contains(&heading) {
            if !log.is_empty() {
                log.push('\n');
            }
            log += &format!("{heading}\n{report}\n");
            self.driver.write_file(LOG, &log)?;
        }
        Ok(log)
    }

    async fn ask_for_rewrite(
        &mut self,
        cycle: u32,
        prompt: &str,
        fault: Option<&str>,
    ) -> Result<()> {
        let instructions = files::rewriter_instructions(&self.workdir)?;
        let brief = briefs::for_rewriter(&instructions, &self.occasion(cycle, prompt)?, fault);
        let assignment = Assignment {
            cycle,
            role: Role::Rewriter,
            attempt: u32::from(fault.is_some()),
        };
        self.assign(assignment, brief).await
    }

    async fn after_rewrite(
        &mut self,
        finished: Assignment,
        prompt: &str,
        answer: &str,
    ) -> Result<Option<Finale>> {
        let cycle = finished.cycle;
        let checked = rewrite::check(&self.occasion(cycle, prompt)?, answer);
        if let Err(fault) = &checked
            && finished.attempt == 0
        {
            self.ask_for_rewrite(cycle, prompt, Some(fault)).await?;
            return Ok(None);
        }
        self.keep(CycleRecord::Rewrite, cycle, answer)?;
        match checked {
            Ok(rewritten) => self.take_rewrite(prompt, &rewritten)?,
            Err(fault) => self
                .driver
                .remark(format!("the rewrite is dropped, because {fault}"))?,
        }

        if let Some(finale) = self.reason_to_stop_after(cycle) {
            return Ok(Some(finale));
        }
        let next = cycle + 1;
        let interval = Duration::from_millis(self.settings.every_ms);
        self.driver
            .wait(&format!("cycle {next} starts"), interval)
            .await;
        self.begin_cycle(next).await?;
        Ok(None)
    }

    fn occasion(&self, cycle: u32, prompt: &str) -> Result<rewrite::Occasion> {
        Ok(rewrite::Occasion {
            first: files::read(&self.workdir, &CycleRecord::Prompt.path(1))?,
            old: prompt.to_owned(),
            grade: files::read(&self.workdir, &CycleRecord::Watch.path(cycle))?,
        })
    }

    fn take_rewrite(&mut self, old: &str, rewritten: &str) -> Result<()> {
        let on_disk = files::read(&self.workdir, PROMPT)?;
        if on_disk != old && on_disk != rewritten {
            let why = format!("{PROMPT} was edited meanwhile, so the rewrite is dropped");
            self.driver.remark(why)
        } else if rewritten.trim() == old.trim() {
            self.driver.remark("the prompt stays as it was")
        } else {
            self.driver.write_file(PROMPT, rewritten)
        }
    }

    fn reason_to_stop_after(&self, cycle: u32) -> Option<Finale> {
        let unchanged = cycle - ledger::last_progress_cycle(&self.workdir, cycle);
        let patience = self.settings.no_progress_stop;
        if patience > 0 && unchanged >= patience {
            let cycles = units::plural(unchanged as usize, "cycle");
            let detail = format!("{cycles} in a row left the prompt unchanged");
            return Some(self.finale(Status::NoProgress, Reason::Stalled, &detail));
        }
        if cycle >= self.settings.max_cycles {
            let cycles = units::plural(cycle as usize, "cycle");
            let detail = format!("the limit of {cycles} is reached");
            return Some(self.finale(Status::MaxCycles, Reason::MaxSteps, &detail));
        }
        None
    }

    fn finale(&self, status: Status, reason: Reason, detail: &str) -> Finale {
        Finale {
            ending: self.driver.ending(reason, detail),
            status,
        }
    }

    async fn assign(&mut self, assignment: Assignment, prompt: String) -> Result<()> {
        let model = assignment.role.model(self.settings);
        self.driver.assign(assignment.task(prompt), model).await?;
        self.save_ledger(Status::Running)
    }

    fn keep(&mut self, record: CycleRecord, cycle: u32, report: &str) -> Result<()> {
        self.driver
            .write_file(&record.path(cycle), &format!("{report}\n"))
    }

    fn save_ledger(&mut self, status: Status) -> Result<()> {
        let json = Ledger::of(self.driver.state(), self.settings, status).to_json()?;
        self.driver.write_file(ledger::PATH, &json)
    }
}
