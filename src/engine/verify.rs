//! Runs the gate's stages, asks the judge and the person, and goes back to the best state.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use super::think::{Asked, Request};
use super::{Driver, net_changes, words};
use crate::domain::{
    Answer, Author, Check, Event, Purpose, Question, Ratchet, Reason, Result, StageKind,
    StageResult, Verdict, text,
};
use crate::gate::{self, Trust, judge};
use crate::host::JobKind;
use crate::state::Conversation;

impl Driver {
    pub(super) async fn verify(&mut self) -> Result<()> {
        let state = self.state();
        let unchanged = state
            .gate
            .verdict
            .as_ref()
            .filter(|_| !state.gate.stale && state.turn.gate_runs == 0);
        let mut stages = match unchanged {
            Some(verdict) => verdict.measured().cloned().collect(),
            None => match self.run_checks().await? {
                Some(stages) => stages,
                None => return Ok(()),
            },
        };
        let mut until = None;
        if let Some(expression) = self
            .state()
            .spec
            .program
            .as_ref()
            .and_then(|program| program.until.clone())
        {
            let Some(condition) = self.evaluate(&expression).await? else {
                return Ok(());
            };
            stages.push(gate::until_result(until.insert(condition)));
        }
        let (was_slow, verdict) = (self.state().gate.slow, Verdict { stages });
        let unmeasured = verdict
            .measured()
            .any(|stage| !stage.passed && stage.tally.is_none());
        self.record(Event::Verified { verdict, until })?;
        self.remark_on_gate(was_slow, unmeasured)
    }

    fn remark_on_gate(&mut self, was_slow: bool, unmeasured: bool) -> Result<()> {
        let state = self.state();
        let remarks = [
            (
                state.step() == 0 && state.proves_little(),
                "the gate is green already, so it proves little; the run ends when the model stops",
            ),
            (
                state.step() == 0
                    && unmeasured
                    && state.ratchet() != Ratchet::Off
                    && state.spec.commands().next().is_some(),
                "the gate's output has no count to compare, so nothing is reverted; print SPINLOOP_FAILS=n to give it one",
            ),
            (
                state.gate.slow && !was_slow && state.spec.verify_when.is_none(),
                "the gate takes over a minute, so it now runs only when the model stops; --verify-when change overrides that",
            ),
        ];
        remarks
            .into_iter()
            .filter(|(applies, _)| *applies)
            .try_for_each(|(_, remark)| self.note(remark))
    }

    /// Runs the commands and closures, and confirms a green result without the model's additions to the tests.
    async fn run_checks(&mut self) -> Result<Option<Vec<StageResult>>> {
        if self.state().spec.gate.is_empty() {
            return Ok(Some(Vec::new()));
        }
        if self.state().step() > 0 {
            self.notice_person()?;
            self.enforce_protection()?;
        }
        let stages = self.run_stages().await?;
        self.notice(Author::Gate)?;
        let originals = self.protection.originals(self.state());
        if originals.is_empty()
            || stages
                .as_ref()
                .is_none_or(|stages| stages.iter().any(|stage| !stage.passed))
        {
            return Ok(stages);
        }
        let swapped = text::some_of(self.put(Author::SetAside, &originals)?, 6);
        let confirmation = self.run_stages().await;
        self.put(Author::PutBack, &self.state().files.set_aside.clone())?;
        self.notice(Author::Gate)?;
        let Some(mut confirmation) = confirmation? else {
            return Ok(None);
        };
        // The original tests may all pass and still miss a threshold, such as coverage, that the new ones meet.
        let tests_pass = |stage: &StageResult| {
            stage
                .tally
                .as_ref()
                .is_some_and(|it| it.failed == 0 && it.ran() > Some(0))
        };
        let is_red = |stage: &&mut StageResult| {
            !stage.passed && (stage.objection.is_some() || !tests_pass(stage))
        };
        let Some(red) = confirmation.iter_mut().find(is_red) else {
            return Ok(stages);
        };
        let objection =
            format!("green only with the changes to {swapped}; --unprotect accepts them");
        red.feedback = format!(
            "It is {objection}. With the original files, {}",
            red.feedback
        );
        red.objection = Some(objection);
        Ok(Some(confirmation))
    }

    /// `None` when it was interrupted.
    async fn run_stages(&mut self) -> Result<Option<Vec<StageResult>>> {
        let (mut stages, mut closures) = (Vec::<StageResult>::new(), 0);
        for (at, check) in self.state().spec.gate.clone().iter().enumerate() {
            let started = Instant::now();
            let stage = match check {
                Check::Command(command) => {
                    let timeout = self.state().spec.verify_timeout_ms;
                    let job = self.launcher.check_job(JobKind::Gate, command);
                    let output = match self
                        .run_job(
                            job,
                            &format!("running {}", text::headline(command, 60)),
                            timeout,
                        )
                        .await?
                    {
                        Ok(output) => output,
                        Err(halt) => {
                            return self
                                .note(format!("the gate was {}", halt.words()))
                                .map(|()| None);
                        }
                    };
                    let mut stage = gate::command_result(
                        command,
                        &output,
                        started.elapsed().as_millis() as u64,
                        self.trust(at, command),
                    );
                    if !stage.passed
                        && let Some(hint) = self.launcher.denial_hint(JobKind::Gate, &output.text)
                    {
                        stage.feedback = format!("{}\n{hint}", stage.feedback);
                    }
                    stage
                }
                Check::Function => {
                    let closure = self.setup.closures.gates.get_mut(closures);
                    closures += 1;
                    let result =
                        closure.and_then(|closure| catch_unwind(AssertUnwindSafe(closure)).ok());
                    gate::closure_result(
                        result.unwrap_or_else(|| Err("It panicked.".into())),
                        started.elapsed().as_millis() as u64,
                    )
                }
            };
            stages.push(stage);
            if !stages[at].passed {
                break;
            }
        }
        Ok(Some(stages))
    }

    fn trust(&self, stage: usize, command: &str) -> Trust<'_> {
        let state = self.state();
        let before = state.gate.expected.get(stage).and_then(Option::as_ref);
        let before = before.filter(|_| !self.protection.tests_were_the_task(state));
        let must_report = gate::must_report(command, &state.spec.workdir);
        if state.spec.trust_exit {
            Trust::Exit
        } else {
            Trust::Output {
                before,
                must_report,
            }
        }
    }

    pub(super) async fn judge(&mut self) -> Result<()> {
        let (state, objects) = (self.state(), self.workspace.objects());
        let Some(settings) = &state.spec.judge else {
            return Ok(());
        };
        let mut files = Vec::new();
        for change in net_changes(objects, state.files.drift())? {
            let content = objects.text(change.after.as_ref())?.unwrap_or_default();
            files.push((change, content));
        }
        // Words beside a call are reasoning. Only a final answer is part of the work.
        let answer = state
            .turn
            .reply
            .as_ref()
            .filter(|reply| reply.is_final())
            .map_or("", |reply| &reply.text);
        let room = state.model.window.map_or(200_000, |window| {
            (window as usize).saturating_mul(2).min(200_000)
        });
        let brief = self.journal.secrets().scrub(&judge::brief(
            &state.spec.goal,
            &settings.rubric,
            answer,
            &files,
            room,
        ));
        let aside = Some(Conversation::of(&crate::host::Secrets::scrub_shapes(
            &brief,
        )));
        let request = Request {
            purpose: Purpose::Judge,
            system: judge::INSTRUCTIONS.into(),
            tools: Vec::new(),
            aside,
            format: Some(judge::format()),
        };
        let model = settings
            .model
            .clone()
            .unwrap_or_else(|| state.model.spec.to_string());
        match self.consult(&model, &request).await? {
            Asked::OverBudget => self.limit(Reason::Budget).await,
            Asked::Answered | Asked::Interrupted => Ok(()),
        }
    }

    pub(super) async fn review(&mut self) -> Result<()> {
        let (passed, note) = match self.ask(Question::Review).await? {
            Some(Answer::Yes | Answer::Always) => (true, String::new()),
            Some(Answer::No(note) | Answer::Text(note)) => (false, note),
            None => return Ok(()),
        };
        let feedback = if passed {
            String::new()
        } else {
            format!("A person rejected the work. {note}")
        };
        let stage = StageResult {
            kind: StageKind::Human,
            name: "review".into(),
            passed,
            output: note,
            feedback,
            ..StageResult::default()
        };
        self.record(Event::Reviewed { stage })?;
        self.notice_person()
    }

    pub(super) fn revert(&mut self) -> Result<()> {
        self.notice_person()?;
        let (mark, to_step) = self
            .state()
            .gate
            .best
            .as_ref()
            .map_or((usize::MAX, 0), |best| (best.mark, best.step));
        let undo = self.state().files.undo_since(mark);
        let (mut target, mut kept) = (undo.target, undo.kept);
        let unrecordable = target.extract_if(.., |path, _| self.workspace.is_unrecordable(path));
        kept.extend(unrecordable.map(|(path, _)| path));
        let undone: Vec<_> = target.keys().cloned().collect();
        let message = words::reverted(self.state(), &undone, &kept);
        self.put(Author::Revert, &target)?;
        self.record(Event::Reverted {
            to_step,
            message,
            kept,
        })
    }
}
