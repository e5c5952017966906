//! What each event does to a [`RunState`].
//!
//! The fold is total: any event may come in any state, because journals get damaged and foreign
//! traces follow no rules of ours. It also never reads the text of a request or of a call's
//! output, so a reader that is in a hurry may leave those out.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::gate::Heard;
use super::run::{InFlight, TaskReport, TaskState};
use super::stall::Stall;
use super::timeline::Snapshot;
use super::turn::{Turn, UndoPoint};
use super::{LastWord, Phase, RedTeam, RunState, Stopping, WindDown};
use crate::domain::{
    Answer, Author, CallStatus, Change, Effect, Event, ModelKind, Parent, Purpose, Question,
    Reason, Record, Reply, Speaker, Spec, Style, Task, Trend, Usage, Usd, Verdict, WorkingCopy,
    trend,
};

impl RunState {
    /// Folds in one record, which starts at byte `offset` of the journal.
    pub fn apply(&mut self, record: &Record, offset: u64) {
        self.advance_clock(record);
        self.next_seq = record.seq.saturating_add(1);
        self.apply_event(&record.event);

        let now = Snapshot {
            spec: &self.spec,
            model: &self.model,
            task: self.task.as_ref().map(|current| &current.task),
            turn: &self.turn,
            gate: &self.gate,
            totals: self.totals,
            vars: &self.vars,
            files_end: self.files.len(),
        };
        self.timeline.apply(&record.event, offset, &now);
    }

    fn advance_clock(&mut self, record: &Record) {
        // Nothing was at work before a new process took the run up, unless the agent has a
        // process of its own.
        let is_new_process = matches!(record.event, Event::Resumed {} | Event::Forked { .. });
        let was_idle = is_new_process && self.conversation_id.is_none();
        if self.clock_runs() && !was_idle && self.last_at > 0 {
            let passed = record.at.saturating_sub(self.last_at);
            self.totals.elapsed_ms = self.totals.elapsed_ms.saturating_add(passed);
        }
        self.last_at = record.at;
    }

    /// One arm for each event and no catch-all, so that a new event cannot be forgotten here.
    fn apply_event(&mut self, event: &Event) {
        match event {
            Event::Started { spec, requires } => self.started(spec, requires),
            Event::Forked {
                parent,
                workdir,
                carried,
                copy,
                race,
            } => {
                self.move_to(workdir, copy.as_ref());
                self.spec.race.clone_from(race);
                self.forked(parent, *carried);
            }
            Event::Resumed {} => self.resumed(),
            Event::ModelChosen { model, fresh } => {
                if *fresh {
                    self.script_at.remove(&model.spec);
                }
                self.model = Arc::new(model.clone());
                self.restarts.successor = None;
            }
            Event::Baseline {
                manifest,
                protected,
                hard_links,
                ..
            } => {
                self.manifest = Some(manifest.clone());
                self.protected_files = protected.len();
                self.hard_links = hard_links.clone();
            }
            Event::Hidden { paths } => self.hide(paths),
            Event::Note { .. } => {}
            Event::Inner(inner) => self.turn.is_aside |= inner.kind.marks_an_aside(),
            Event::GoalHeard { goal } => self.spec.goal.clone_from(goal),
            Event::Forwarded { .. } => self.calls_forwarded += 1,
            Event::PassedUnread { .. } => self.totals.unpriced = true,
            Event::LateResult { status, .. } => self.turn.has_a_failure |= status.is_failure(),
            Event::Alerted(alert) => self.alerts.add(*alert),
            Event::Masked {
                exchanges, dropped, ..
            } => self.masked(*exchanges, *dropped),

            Event::Briefed { opening } => {
                self.shown_at_first = Some(opening.shown.clone());
                self.safekeeping.shown(&opening.shown);
                self.files_to_write = opening.to_write.clone();
            }
            Event::QuestionReturned { question } => {
                self.has_returned_a_question = true;
                self.returned_question = Some((question.clone(), self.step));
            }
            Event::StepStarted {} => self.step_started(),
            Event::StepEnded { verdict, .. } => {
                if *verdict {
                    self.verdict_told();
                }
                self.step_ended();
            }
            Event::Requested {
                purpose,
                model,
                reserved,
                ..
            } => {
                self.in_flight = Some(InFlight {
                    model: model.clone(),
                    reserved: *reserved,
                });
                if *purpose == Purpose::Act {
                    self.unread_message = false;
                    self.safekeeping.readings_sent();
                }
            }
            Event::Replied {
                purpose,
                reply,
                cost,
                ..
            } => self.replied(*purpose, reply, *cost),
            Event::RequestFailed {
                cost,
                cost_is_known,
                ..
            } => self.pay_for_request(*cost, *cost_is_known),

            Event::CallEdited { arguments } => self.turn.call_edited(arguments),
            Event::CallStarted { effect, .. } => self.call_started(*effect),
            Event::CallFinished { status, .. } => self.call_finished(*status),
            Event::Changed { by, changes } => self.files_changed(*by, changes),
            Event::Read { path, blob } => self.safekeeping.read(path, blob),
            Event::Displaced { files } => self.safekeeping.add_displaced(files),
            Event::Destroyed { paths } => self.safekeeping.add_destroyed(paths),
            Event::StateSet { state, .. } => self.vars = Arc::new(state.clone()),
            Event::InvariantsChecked { invariants } => self.turn.invariants_checked(invariants),
            Event::RolledBack { state } => {
                self.vars = Arc::new(state.clone());
                self.turn.rolled_back();
            }

            Event::Verified { verdict, .. } => self.verified(verdict),
            Event::Unsettled { paths } => {
                self.turn.unsettled.push(paths.clone());
                self.gate.habits.run_ended();
                self.gate.stale = true;
            }
            Event::Confirmed { proof } => self.gate.proof = Some(*proof),
            Event::Secured {} => self.secured(),
            Event::Reviewed { stage } => {
                self.gate.reviewed(stage);
                self.turn.last_review = Some(stage.kind);
            }
            Event::Reverted { shelved, .. } => {
                if *shelved {
                    self.shelve();
                }
                self.reverted();
            }
            Event::RevertDeclined {} => self.decline_revert(),
            Event::Unshelved { .. } => self.unshelved(),
            Event::Nudged { .. } => self.turn.enter(Phase::Closing(LastWord::Nudge)),
            Event::Restarted {
                note,
                read,
                handover,
            } => {
                self.restarted(note, read);
                if let Some(handover) = handover {
                    self.handed_over(&handover.to);
                }
            }
            Event::RoundStarted { round, clean, .. } => {
                self.gate.round_started(*round, *clean);
                self.stall = Stall::default();
                self.turn.enter(Phase::Closing(LastWord::RedTeamRound));
            }
            Event::RedTeamPassed {} => self.gate.red_team = RedTeam::Passed,

            Event::Told { source, .. } => self.told(*source),
            Event::Paused { cause, .. } => self.paused = Some(cause.clone()),
            Event::Continued {} => self.paused = None,
            Event::Asked { question } => {
                self.question = Some(question.clone());
                self.questions_asked += 1;
            }
            Event::Answered { answer } => self.answered(answer),
            Event::Excused { patterns, tests } => {
                self.gate.excused(patterns, tests, self.spec.gate.len());
            }
            Event::DoubtAccepted {} => self.gate.doubt_accepted(),
            Event::LimitsSet { limits } => {
                // Whoever sets a budget has just seen what is spent.
                if limits.budget != self.spec.limits.budget {
                    self.alerts.known_spend = self.totals.cost;
                }
                self.spec.limits = *limits;
            }
            Event::SettingsChanged { settings } => self.spec.take_settings(settings),
            Event::BreakpointsSet { breakpoints } => self.breakpoints = breakpoints.clone(),

            Event::Assigned { task } => self.assigned(task),
            Event::Reported { report, verified } => self.reported(TaskReport {
                text: report.clone(),
                verified: *verified,
            }),
            Event::Bound { conversation } => self.conversation_id = Some(conversation.clone()),
            Event::Totalled {
                usage,
                cost,
                estimated,
            } => {
                self.overrule_totals(*usage, *cost);
                self.cost_estimated = *estimated;
            }

            Event::Stopping { reason, detail } => {
                // A watched agent's commands may have changed more than files.
                if self.spec.is_watched() && self.stopping.is_none() {
                    self.gate.stale = true;
                }
                self.stopping = Some(Stopping {
                    reason: *reason,
                    detail: detail.clone(),
                    phase: WindDown::Begun,
                    is_second_reason: self.stopping.is_some(),
                });
            }
            Event::Ended { ending, .. } => {
                self.ending = Some(ending.clone());
                self.paused = None;
            }
        }
    }

    fn started(&mut self, spec: &Spec, requires: &[String]) {
        self.spec = spec.clone();
        self.requires = requires.to_vec();
        self.began_at = self.last_at;
        self.gate.excuses.patterns = spec.allow_failing.clone();
        self.vars = Arc::new(match &spec.program {
            Some(program) => program.state.clone(),
            None => Value::Object(Map::new()),
        });
        self.await_invariants();
    }

    fn move_to(&mut self, workdir: &Path, copy: Option<&WorkingCopy>) {
        if workdir == self.spec.workdir {
            return;
        }
        if let Some(copy) = copy {
            self.spec.move_into(copy.clone());
        }
        self.spec.workdir = workdir.to_owned();
        // The worktree is the parent's, and this run has left it.
        self.spec.worktree = None;
    }

    fn forked(&mut self, parent: &Parent, carried: Usd) {
        self.parent = Some(parent.clone());
        self.totals.cost += carried;
        self.totals.cost_inherited = self.totals.cost;
        self.alerts.known_spend = self.totals.cost;
        self.totals.uncertain_inherited = self.totals.cost_uncertain;
        self.reopen();
    }

    fn hide(&mut self, paths: &[String]) {
        let has_begun = self.gate.verdict.is_some() || self.gate.acted || self.call_is_running();
        if self.hidden.is_empty() && !has_begun {
            self.hidden_at_start = paths.len();
        }
        self.hidden.extend_from_slice(paths);
    }

    fn resumed(&mut self) {
        self.turn.call_was_cut_off = self.call_is_running();
        if self.ending.is_some() {
            self.reopen();
        } else {
            // A run that crashed on its way out still goes out. It only stops waiting for the
            // person who was there before.
            self.paused = None;
            self.question = None;
        }
    }

    /// Lets a run go on from its end, or from the point where it was forked.
    fn reopen(&mut self) {
        // A run that only fell back on green goes on with the same work, and may fall back again.
        if let Some(stopping) = self.stopping.take()
            && stopping.reason == Reason::GoalMet
            && !(stopping.is_second_reason && self.gate.secured.exists())
        {
            // Someone who goes on from done wants more than the gate knows of.
            self.gate.wait_for_stop = true;
            self.gate.begin_new_work();
        }
        self.ending = None;
        self.paused = None;
        self.question = None;
        self.returned_question = None;
        self.turn.reopen();
        self.stall.forgive();
        self.restarts.in_vain = 0;
    }

    fn step_started(&mut self) {
        self.step += 1;
        self.turn = Turn::begin(self.undo_point());
        self.stall.step_started(self.files.fingerprint());
    }

    fn verdict_told(&mut self) {
        if let Some(verdict) = &self.gate.verdict {
            self.gate.heard.hear(verdict);
        }
    }

    /// What the model can no longer see, it may be told again and may ask for again.
    fn masked(&mut self, masked: usize, dropped: usize) {
        self.gate.heard = Heard::default();
        self.stall
            .forget_calls_but_the_last(self.exchanges.saturating_sub(masked));
        self.exchanges = self.exchanges.saturating_sub(dropped);
    }

    fn restarted(&mut self, note: &str, read: &[(String, Option<usize>)]) {
        self.restarts.read.splice(..0, read.iter().cloned());
        self.restarts.in_vain += 1;
        self.restarts.note = Some(note.to_owned());
        self.exchanges = 0;
        self.shown_at_first = None;
        self.gate.heard = Heard::default();
        self.turn.enter(Phase::Closing(LastWord::Restart));
    }

    fn handed_over(&mut self, successor: &str) {
        self.stopping = None;
        self.stall.restart();
        self.restarts.in_vain = 0;
        self.restarts.handovers += 1;
        self.restarts.successor = Some(successor.to_owned());
    }

    fn step_ended(&mut self) {
        if let Some(reply) = &self.turn.reply {
            self.stall.step_ended(reply, self.files.fingerprint());
            if self.turn.phase == Phase::Closing(LastWord::Nudge) {
                self.stall.nudge_given();
            }
            if self.turn.is_restarting() {
                self.stall.restart();
            }
            self.gate.model_stopped |= self.turn.model_has_stopped;
        }
        // The gate knows nothing of what the person's message asks for.
        if self.unread_message && self.gate.is_green() {
            self.gate.wait_for_stop = true;
        }
        // An outside agent makes no request of ours. It is told when we send it back to work.
        if self.conversation_id.is_some() {
            self.unread_message = false;
        }
        self.turn.phase = Phase::Closed;
    }

    fn replied(&mut self, purpose: Purpose, reply: &Reply, cost: Option<Usd>) {
        if let Some(request) = &self.in_flight
            && request.model.kind() == ModelKind::Script
        {
            *self.script_at.entry(request.model.clone()).or_default() += 1;
        }
        let reserved = self.in_flight.as_ref().and_then(|it| it.reserved);
        self.pay_for_request(cost, reply.usage.is_some() || cost != reserved);
        self.has_had_a_reply = true;
        self.totals.usage += reply.usage.unwrap_or_default();

        let words = reply.text.trim();
        if purpose != Purpose::Judge && !self.turn.is_aside && !words.is_empty() {
            self.summary = words.to_owned();
        }
        match purpose {
            Purpose::Act => {
                self.exchanges += 1;
                self.turn.replied(reply);
                self.turn.is_in_blocks = self.model.style == Style::Blocks;
                self.turn.model_has_stopped = self.is_a_stop(reply);
                // An agent's whole step is like one opaque call.
                if self.model.is_agent() && !self.read_only() {
                    self.gate.stale = true;
                    self.await_invariants();
                }
            }
            Purpose::Judge => self.gate.judge_reply = Some(reply.text.clone()),
            Purpose::Fallback => self.wind_down_to(WindDown::Summarised),
        }
    }

    /// Once its work has passed the gate, a model with nothing more to say has finished.
    fn is_a_stop(&self, reply: &Reply) -> bool {
        let has_worked = self.gate.has_objected || !self.files.drift().is_empty();
        let work_has_passed = self.gate.last_passed() && has_worked && !self.read_only();
        reply.is_final() || (reply.attempts_nothing() && work_has_passed)
    }

    fn pay_for_request(&mut self, cost: Option<Usd>, is_known: bool) {
        self.in_flight = None;
        self.calls_forwarded = self.calls_forwarded.saturating_sub(1);
        if !is_known {
            self.totals.cost_uncertain += cost.unwrap_or_default();
        }
        match cost {
            Some(cost) => self.totals.cost += cost,
            None => self.totals.unpriced = true,
        }
    }

    fn overrule_totals(&mut self, usage: Option<Usage>, cost: Option<Usd>) {
        if let Some(usage) = usage {
            self.totals.usage = usage;
        }
        if let Some(cost) = cost {
            self.totals.cost = cost;
            self.totals.unpriced = false;
        }
    }

    fn call_started(&mut self, effect: Effect) {
        let tool = self
            .pending_call()
            .and_then(|it| self.spec.mcp_tool(&it.name));
        if let Some((server, _)) = tool {
            self.servers.called(server.name.clone(), self.step());
        }
        self.turn.before_call = self.undo_point();
        self.turn.enter(Phase::Calling(effect));
    }

    fn call_finished(&mut self, status: CallStatus) {
        let has_run = self.call_is_running();
        if self.turn.phase == Phase::Calling(Effect::Opaque) {
            self.gate.command_ran();
        }
        self.turn.call_finished(status);
        if has_run {
            self.await_invariants();
        }
    }

    fn await_invariants(&mut self) {
        if self.spec.has_invariants() {
            self.turn.enter(Phase::CheckingInvariants);
        }
    }

    fn undo_point(&self) -> UndoPoint {
        UndoPoint {
            mark: self.files.len(),
            vars: self.vars.clone(),
        }
    }

    fn files_changed(&mut self, by: Author, changes: &[Change]) {
        let mark = self.files.len();
        self.files.apply(by, changes);
        self.gate.files_changed(by, changes);
        let is_our_edit =
            self.turn.phase == Phase::Calling(Effect::Edits) && !self.turn.call_was_cut_off;
        let is_unsure = by == Author::Gate || (by == Author::Model && !is_our_edit);
        self.safekeeping.files_changed(by, is_unsure, changes);
        if by == Author::Model {
            self.turn.edited = true;
            self.stall.files_edited(self.files.fingerprint());
            if self.turn.call_is_approved {
                self.files.approve_since(mark);
            }
        }
    }

    fn verified(&mut self, verdict: &Verdict) {
        let now = self.waypoint_with(Arc::new(verdict.clone()));
        let best_before = self
            .gate
            .ratchet
            .best
            .as_ref()
            .map(|best| best.verdict.clone());
        if best_before.is_some_and(|best| trend(&best, verdict) == Trend::Better) {
            self.restarts.in_vain = 0;
        }
        self.gate.verified(now);
        self.turn.gate_runs += 1;
        self.wind_down_to(WindDown::Measured);
    }

    fn secured(&mut self) {
        if let Some(now) = self.waypoint() {
            self.gate.secure(now);
        }
    }

    fn unshelved(&mut self) {
        self.unshelve();
        self.turn.reverted = false;
    }

    fn reverted(&mut self) {
        self.return_to_target();
        self.turn.reverted = true;
        self.wind_down_to(WindDown::Restored);
    }

    fn wind_down_to(&mut self, phase: WindDown) {
        if let Some(stopping) = &mut self.stopping {
            stopping.reach(phase);
        }
    }

    fn told(&mut self, speaker: Speaker) {
        if speaker == Speaker::Person {
            self.unread_message = true;
            // New instructions can make an old call worth making again.
            self.stall = Stall::default();
            self.restarts.in_vain = 0;
        }
    }

    fn answered(&mut self, answer: &Answer) {
        let is_yes = matches!(answer, Answer::Yes | Answer::Always);
        match self.question.take() {
            Some(Question::Shell(_)) if is_yes => {
                self.shell_allowed |= *answer == Answer::Always;
                self.turn.call_is_approved = true;
            }
            Some(Question::Tool { name, .. }) if is_yes => {
                if *answer == Answer::Always {
                    self.servers.allowed_tools.insert(name);
                }
                self.turn.call_is_approved = true;
            }
            Some(Question::Protected(path)) if is_yes => {
                self.released.push(path);
                self.turn.call_is_approved = true;
            }
            Some(Question::Doubt(doubt)) if !is_yes => self.gate.refused = Some(doubt),
            _ => {}
        }
    }

    fn assigned(&mut self, task: &Task) {
        self.task = Some(TaskState {
            task: Arc::new(task.clone()),
            first_step: self.step + 1,
            report: None,
        });
        self.stall = Stall::default();
        self.summary.clear();
        self.exchanges = 0;
        self.gate.heard = Heard::default();
        self.gate.begin_new_work();
    }

    /// A task winds down as a run does, but its report takes the place of the ending.
    fn reported(&mut self, report: TaskReport) {
        if let Some(current) = &mut self.task {
            current.report = Some(report);
        }
        self.stopping = None;
    }
}
