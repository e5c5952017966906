//! What happens next, as a pure function of the run's state.
//!
//! Nothing about a run's progress lives anywhere else, so it goes on from any prefix of its journal.

use super::words;
use crate::domain::{Ending, Event, Evidence, Ratchet, Reason, Reply, StageKind, VerifyWhen};
use crate::gate::judge;
use crate::state::{RunState, Stopping};

#[derive(Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "there is one action at a time, and it is never stored"
)]
pub enum Action {
    /// The decision is itself the whole effect.
    Record(Event),
    Baseline,
    Think,
    Call,
    CheckInvariants,
    RollBack,
    Verify,
    Judge,
    Review,
    Revert,
    /// A person who is there may raise it.
    Limit(Reason),
    Fallback,
    End(Ending),
    /// The run has ended, or waits for its next role.
    Rest,
}

pub fn next(state: &RunState) -> Action {
    if state.ending.is_some() {
        Action::Rest
    } else if let Some(request) = &state.in_flight {
        let error = "the process ended while a reply was awaited".to_owned();
        Action::Record(Event::RequestFailed {
            error,
            partial: String::new(),
            cost: request.reserved,
            retry: false,
        })
    } else if state.turn.in_call {
        Action::Record(Event::CallFinished {
            status: crate::domain::CallStatus::Failed,
            id: state
                .pending_call()
                .map(|call| call.id.clone())
                .unwrap_or_default(),
            output: words::OUTCOME_UNKNOWN.into(),
            ms: 0,
            whole: None,
        })
    } else if let Some(stopping) = &state.stopping {
        wind_down(state, stopping)
    } else if !state.turn.open {
        between_steps(state)
    } else if state.step() == 0 {
        open(state)
    } else {
        within_step(state)
    }
}

fn stop(reason: Reason, detail: impl Into<String>) -> Action {
    Action::Record(Event::Stopping {
        reason,
        detail: detail.into(),
    })
}

fn close(message: Option<String>, verdict: bool) -> Action {
    Action::Record(Event::StepEnded { message, verdict })
}

/// The first checkpoint is taken in the background, and awaited only when files are about to matter.
fn with_baseline(state: &RunState, action: Action) -> Action {
    if state.manifest.is_none() {
        Action::Baseline
    } else {
        action
    }
}

fn invariants_due(state: &RunState) -> bool {
    state.turn.invariants_due
        && state
            .spec
            .program
            .as_ref()
            .is_some_and(|program| !program.invariants.is_empty())
}

fn out_of_time(state: &RunState) -> Option<Action> {
    state
        .spec
        .limits
        .timeout_ms
        .is_some_and(|limit| state.totals.elapsed_ms >= limit)
        .then_some(Action::Limit(Reason::Timeout))
}

fn open(state: &RunState) -> Action {
    if invariants_due(state) {
        out_of_time(state).unwrap_or_else(|| with_baseline(state, Action::CheckInvariants))
    } else if let Some(broken) = &state.turn.violated {
        stop(Reason::Invariant, words::violation(broken))
    } else if state.spec.has_checks() && state.gate.verdict.is_none() {
        out_of_time(state).unwrap_or_else(|| with_baseline(state, Action::Verify))
    } else if state.manifest.is_none() && (state.model.is_agent() || state.spec.cycles.is_some()) {
        Action::Baseline
    } else {
        close(words::opening(state), true)
    }
}

fn between_steps(state: &RunState) -> Action {
    let taken = match &state.task {
        Some(task) if task.report.is_none() => state.step() + 1 - task.first_step,
        _ if state.spec.cycles.is_some() => return Action::Rest,
        _ => state.step(),
    };
    match state.spec.limits.max_steps {
        limit @ 1.. if taken >= limit && state.task.is_some() => stop(Reason::MaxSteps, ""),
        limit @ 1.. if taken >= limit => Action::Limit(Reason::MaxSteps),
        _ => think(state),
    }
}

fn think(state: &RunState) -> Action {
    out_of_time(state).unwrap_or(if state.model.is_agent() {
        with_baseline(state, Action::Think)
    } else {
        Action::Think
    })
}

fn within_step(state: &RunState) -> Action {
    let Some(reply) = &state.turn.reply else {
        return think(state);
    };
    match &state.turn.violated {
        _ if invariants_due(state) => out_of_time(state).unwrap_or(Action::CheckInvariants),
        Some(broken) if state.turn.rolled_back => stop(Reason::Invariant, words::violation(broken)),
        Some(_) => Action::RollBack,
        None if state.pending_call().is_some() => {
            out_of_time(state).unwrap_or_else(|| with_baseline(state, Action::Call))
        }
        None if state.unread_message => {
            measure(state, reply).unwrap_or_else(|| close_step(state, reply))
        }
        None => measure(state, reply)
            .or_else(|| accept(state, reply))
            .unwrap_or_else(|| conclude(state, reply)),
    }
}

/// Runs the gate when it is due, and the ratchet after it.
fn measure(state: &RunState, reply: &Reply) -> Option<Action> {
    let (gate, turn) = (&state.gate, &state.turn);
    if !state.spec.has_checks() || state.read_only() {
        return None;
    }
    let now = state.verify_when() == VerifyWhen::Change
        || reply.is_final()
        || state.spec.gate.is_empty()
        || turn.reverted;
    if now && (gate.stale || state.spec.has_until() && turn.gate_runs == 0) {
        return Some(out_of_time(state).unwrap_or(Action::Verify));
    }
    let patience = match state.ratchet() {
        Ratchet::Strict => 1,
        Ratchet::Patient => 3,
        Ratchet::Off => return None,
    };
    let spent =
        gate.worse_steps.len() >= patience && gate.worse_steps.last() == Some(&state.step());
    // A flaky test must not cost good work, so the gate runs once more first.
    spent.then(|| {
        if turn.gate_runs < 2 {
            out_of_time(state).unwrap_or(Action::Verify)
        } else {
            Action::Revert
        }
    })
}

/// Takes green work through the judge, the red team and the person. `None` means that it is not accepted yet.
fn accept(state: &RunState, reply: &Reply) -> Option<Action> {
    let (spec, gate, turn) = (&state.spec, &state.gate, &state.turn);
    let stages = gate.verdict.iter().flat_map(|verdict| &verdict.stages);
    let red = |kinds: &[StageKind]| {
        stages
            .clone()
            .any(|stage| !stage.passed && kinds.contains(&stage.kind))
    };
    let checks_red = spec.has_checks()
        && (gate.stale || red(&[StageKind::Command, StageKind::Function, StageKind::Until]));
    let for_review = reply.text.contains(words::READY);
    let fresh_work = match spec.has_checks() {
        true => turn.gate_runs > 0 && !gate.wait_for_stop,
        false => {
            state.timeline[state.step()].edited
                && spec.judge.is_some()
                && state.verify_when() == VerifyWhen::Change
        }
    };
    let offered =
        reply.is_final() || gate.round.is_none() && (fresh_work || for_review && spec.human_gate);
    if !spec.has_gate()
        || state.read_only()
        || turn.reverted
        || turn.concluded
        || checks_red
        || !offered
    {
        return None;
    }
    if state.proves_little() && !gate.acted && !gate.model_stopped && state.task.is_none() {
        return Some(close(Some(words::ASK_ONCE_MORE.into()), false));
    }

    if spec.judge.is_some() {
        // When no file changed, the answer itself is the work, and every new answer is new work.
        let new_answer = reply.is_final()
            && state.files.drift().is_empty()
            && turn.reviewed.is_none()
            && gate.round.is_none();
        match &gate.judge_reply {
            Some(verdict) => {
                return Some(Action::Record(Event::Reviewed {
                    stage: judge::stage(verdict),
                }));
            }
            None if gate.stale || new_answer || !gate.has(StageKind::Judge) => {
                return Some(out_of_time(state).unwrap_or(Action::Judge));
            }
            None if red(&[StageKind::Judge]) => return None,
            None => {}
        }
    }
    if spec.red_team > 0 && !gate.red_team_passed {
        return red_team(state, reply);
    }
    match turn.reviewed {
        _ if !spec.human_gate => {}
        Some(StageKind::Human) if red(&[StageKind::Human]) => return None,
        Some(StageKind::Human) if gate.has(StageKind::Human) && !gate.stale => {}
        _ => return for_review.then_some(Action::Review),
    }
    Some(stop(Reason::GoalMet, ""))
}

fn red_team(state: &RunState, reply: &Reply) -> Option<Action> {
    let (round, clean) = match state.gate.round {
        None => (1, 0),
        Some(round) if round.changed => (round.number + 1, 0),
        Some(round) if reply.text.contains(words::DRY) => (round.number + 1, round.clean + 1),
        Some(_) => return None,
    };
    Some(Action::Record(match clean >= state.spec.red_team {
        true => Event::RedTeamPassed {},
        false => Event::RoundStarted {
            round,
            clean,
            message: words::round(round, clean, state.spec.red_team),
        },
    }))
}

/// Ends a step whose work was not accepted.
fn conclude(state: &RunState, reply: &Reply) -> Action {
    // A watcher or a rewriter has one answer, however poor.
    let stopped = reply.is_final() || reply.calls.is_empty() && state.read_only();
    if stopped && !state.turn.concluded && (!state.spec.has_gate() || state.task.is_some()) {
        return stop(Reason::ModelFinished, "");
    }
    let streak = state.stall.streak_with(reply, state.files.fingerprint());
    let patience = match state.spec.stall_patience {
        // Even with the check off, a model that says nothing at all must not spin for ever.
        0 if reply.calls.is_empty() && !reply.is_final() => 3,
        0 => u32::MAX,
        patience => patience,
    };
    if streak >= patience && !state.turn.concluded {
        if !state.stall.nudged {
            return Action::Record(Event::Nudged {
                message: words::NUDGE.into(),
            });
        }
        if streak >= patience.saturating_add(2) {
            return stop(
                Reason::Stalled,
                format!("{streak} steps in a row brought nothing new, even after a nudge"),
            );
        }
    }
    close_step(state, reply)
}

fn close_step(state: &RunState, reply: &Reply) -> Action {
    match words::red_gate(state, reply) {
        Some(verdict) => close(Some(verdict), true),
        None => close(words::reminder(state, reply), false),
    }
}

fn wind_down(state: &RunState, stopping: &Stopping) -> Action {
    let (spec, gate, reason) = (&state.spec, &state.gate, stopping.reason);
    let end = |reason, detail: &str| {
        let evidence = (reason == Reason::GoalMet).then(|| evidence(state));
        Action::End(Ending {
            reason,
            evidence,
            detail: detail.to_owned(),
        })
    };
    // These leave the step open, so that a resumed run picks it up where it stood.
    if matches!(
        reason,
        Reason::NeedsHuman | Reason::Cancelled | Reason::Error
    ) {
        return end(reason, &stopping.detail);
    }
    let step_is_over = state.pending_call().is_none()
        && (!reason.is_limit() || !gate.stale && spec.judge.is_none());
    if let Some(reply) = state
        .turn
        .reply
        .as_ref()
        .filter(|_| state.turn.open && step_is_over)
    {
        return close_step(state, reply);
    }
    let cut_short = reason.is_limit() || reason == Reason::Stalled;
    let put_off = state.verify_when() == VerifyWhen::Finish && !state.read_only();
    if cut_short && put_off && spec.has_checks() && gate.stale && !stopping.verified {
        return Action::Verify;
    }
    let only_checks = spec.judge.is_none() && !spec.human_gate && spec.red_team == 0;
    if stopping.verified
        && !stopping.restored
        && gate.is_green()
        && only_checks
        && !gate.wait_for_stop
    {
        return stop(Reason::GoalMet, "");
    }
    if cut_short
        && state.ratchet() != Ratchet::Off
        && !gate.worse_steps.is_empty()
        && !stopping.restored
    {
        return Action::Revert;
    }
    let has_fallback = spec
        .program
        .as_ref()
        .is_some_and(|program| program.fallback.is_some());
    if (cut_short || reason == Reason::Invariant) && has_fallback && !stopping.fallback_done {
        return Action::Fallback;
    }
    if state.task.is_some() && !matches!(reason, Reason::Budget | Reason::Timeout) {
        let whole = !state.read_only() || state.turn.reply.as_ref().is_some_and(Reply::is_final);
        let report = if whole {
            state.summary.clone()
        } else {
            String::new()
        };
        return Action::Record(Event::Reported {
            report,
            verified: reason == Reason::GoalMet,
        });
    }
    end(reason, &stopping.detail)
}

/// The strongest kind of stage that the gate has.
pub fn evidence(state: &RunState) -> Evidence {
    let spec = &state.spec;
    let until_tools = spec
        .program
        .iter()
        .flat_map(|program| &program.until)
        .filter(|until| !until.holds_by_state(&state.vars))
        .flat_map(|until| until.tools());
    let (closures, commands): (Vec<_>, Vec<_>) =
        until_tools.partition(|name| spec.functions.iter().any(|f| f.name == *name));
    if spec.human_gate {
        Evidence::Human
    } else if spec.commands().next().is_some() || !commands.is_empty() {
        Evidence::Command
    } else if !spec.gate.is_empty() || !closures.is_empty() {
        Evidence::Function
    } else if spec.judge.is_some() {
        Evidence::Judge
    } else {
        Evidence::SelfReported
    }
}
