//! Where the person comes in: the one control point between actions, and questions put to them.
//!
//! Pausing, stepping and breakpoints all happen at the control point, so no action has to know of
//! them. Whatever a person changes is an event, after which `next` simply decides again.

use std::ops::ControlFlow;

use serde_json::Value;

use super::action::{accept_doubt, excuse, refuse_call};
use super::actor::check_price_is_known;
use super::control::Pace;
use super::next::Action;
use super::notifier::notify_in_background;
use super::workbench::Workbench;
use super::{Breakpoint, words};
use crate::domain::{
    Answer, Author, Directive, Error, Event, Limits, PauseCause, Question, Reason, Result, Speaker,
};
use crate::model;

/// Lets the action that is due go ahead, or breaks because it has to be decided again.
pub async fn control_point(bench: &mut Workbench, due: &Action) -> Result<ControlFlow<()>> {
    if *due == Action::Think {
        // Whoever has sent a message has been told that the next request carries it.
        bench.control.read_inbox();
    }
    if let Some(directive) = bench.control.poll() {
        obey(bench, directive).await?;
    } else if cancel_is_due(bench) {
        bench.recorder.stop(Reason::Cancelled, "")?;
    } else if let Some(cause) = cause_to_pause(bench, due) {
        pause(bench, cause)?;
        let directive = bench.control.receive().await;
        obey(bench, directive).await?;
    } else {
        return Ok(ControlFlow::Continue(()));
    }
    Ok(ControlFlow::Break(()))
}

/// A cancel comes too late for work that has been accepted.
fn cancel_is_due(bench: &Workbench) -> bool {
    let stopping_for = bench.state().stopping.as_ref().map(|it| it.reason);
    bench.control.cancelled && !matches!(stopping_for, Some(Reason::Cancelled | Reason::GoalMet))
}

fn cause_to_pause(bench: &mut Workbench, due: &Action) -> Option<PauseCause> {
    let state = bench.recorder.state();
    let control = &mut bench.control;
    let before = due.activity(state)?;
    // This comes first, so that a breakpoint which holds for a released activity is used up.
    let breakpoint = control.hits.first_new(state, due);
    let is_released = std::mem::take(&mut control.released);
    if is_released || state.stopping.is_some() {
        return None;
    }
    let pace_pauses = match control.pace {
        Pace::Run => false,
        Pace::Step => !state.step_is_open(),
        Pace::Pause => true,
    };
    if !pace_pauses && breakpoint.is_none() {
        return None;
    }
    Some(PauseCause { before, breakpoint })
}

pub fn pause(bench: &mut Workbench, cause: PauseCause) -> Result<()> {
    bench.control.pace = Pace::Pause;
    // A paused run comes by here again after each directive, and that is still the same pause.
    let paused_before = bench.state().paused.as_ref().map(|paused| paused.before);
    if paused_before == Some(cause.before) {
        return Ok(());
    }
    let is_breakpoint = cause.breakpoint.is_some();
    bench.account.stand_back(bench.recorder.state());
    bench.record(Event::paused(cause))?;
    if is_breakpoint {
        notify_in_background(bench);
    }
    Ok(())
}

/// Puts a question to the person. `None` means that nobody answered, and the run is on its way out.
pub async fn ask(bench: &mut Workbench, question: Question) -> Result<Option<Answer>> {
    bench.record(Event::Asked {
        question: question.clone(),
    })?;
    let brought = if question.outlasts_the_process() {
        bench.control.brought_answer.take()
    } else {
        None
    };
    let answer = match brought {
        Some(answer) => Some(answer),
        None if bench.control.attendance.is_attended() => await_answer(bench).await?,
        None => {
            let detail = match question {
                Question::Model(question) => question,
                Question::Doubt(_) => {
                    "the model has stopped, and `resume --approve` accepts its work".to_owned()
                }
                _ => "the work waits for a review".to_owned(),
            };
            bench.recorder.stop(Reason::NeedsHuman, detail)?;
            None
        }
    };
    if let Some(answer) = answer.clone() {
        bench.record(Event::Answered { answer })?;
    }
    Ok(answer)
}

/// Other directives are followed meanwhile. That is how a limit is raised before saying "go on".
async fn await_answer(bench: &mut Workbench) -> Result<Option<Answer>> {
    notify_in_background(bench);
    loop {
        let is_about_a_doubt = matches!(bench.state().question, Some(Question::Doubt(_)));
        match bench.control.receive().await {
            Directive::Answer(answer) => return Ok(Some(answer)),
            Directive::AcceptDoubt if is_about_a_doubt => return Ok(Some(Answer::Yes)),
            // These would pull the call away from under its own question.
            Directive::EditCall(_) | Directive::SkipCall(_) => {}
            directive => obey(bench, directive).await?,
        }
        if bench.control.cancelled {
            return Ok(None);
        }
    }
}

/// A directive that cannot be followed gets a remark, and the run goes on.
pub async fn obey(bench: &mut Workbench, directive: Directive) -> Result<()> {
    match try_to_obey(bench, directive).await {
        Err(error) if error.is_bad_input() => bench.recorder.remark(error.to_string()),
        result => result,
    }
}

async fn try_to_obey(bench: &mut Workbench, directive: Directive) -> Result<()> {
    let has_pending_call = bench.state().pending_call().is_some();
    match directive {
        Directive::Pause => {
            bench.control.pace = Pace::Pause;
            bench.control.released = false;
        }
        Directive::Continue => proceed(bench, Pace::Run)?,
        Directive::Step => proceed(bench, Pace::Step)?,
        Directive::Phase => proceed(bench, Pace::Pause)?,
        Directive::Cancel => bench.control.cancelled = true,
        Directive::Message(text) => bench.recorder.tell(Speaker::Person, text)?,
        Directive::SwitchModel(name) => switch_model(bench, &name).await?,
        Directive::SetLimits(limits) => set_limits(bench, limits)?,
        Directive::SetState(fields) => set_state(bench, &fields)?,
        Directive::SetBreakpoints(breakpoints) => {
            Breakpoint::check_all(&breakpoints, &bench.state().spec)?;
            bench.record(Event::BreakpointsSet { breakpoints })?;
        }
        Directive::EditCall(arguments) if has_pending_call => {
            let news = words::call_edited(&arguments);
            bench.record(Event::CallEdited { arguments })?;
            bench.recorder.tell(Speaker::Engine, news)?;
        }
        Directive::SkipCall(note) if has_pending_call => {
            refuse_call(bench, &words::call_skipped(&note))?;
        }
        Directive::Excuse(tests) => excuse(bench, Vec::new(), tests)?,
        Directive::AcceptDoubt => accept_doubt(bench)?,
        // What these were meant for is over.
        Directive::EditCall(_)
        | Directive::SkipCall(_)
        | Directive::Interrupt
        | Directive::Answer(_) => {}
    }
    Ok(())
}

fn proceed(bench: &mut Workbench, pace: Pace) -> Result<()> {
    bench.control.pace = pace;
    if bench.state().paused.is_none() {
        return Ok(());
    }
    bench.control.released = true;
    // This comes first, so that the person's edits show while the run still reads as paused.
    bench.checkpoint(Author::Person)?;
    bench.record(Event::Continued {})
}

async fn switch_model(bench: &mut Workbench, name: &str) -> Result<()> {
    let name = model::located(name);
    let spec = &bench.recorder.state().spec;
    let model = bench.actors.reopen(&name, spec, &bench.launcher).await?;
    bench.record(Event::ModelChosen { model, fresh: true })
}

fn set_limits(bench: &mut Workbench, limits: Limits) -> Result<()> {
    let mut spec = bench.state().spec.clone();
    spec.limits = limits;
    spec.validate()?;
    check_price_is_known(&bench.state().model, &limits)?;
    bench.record(Event::LimitsSet { limits })
}

fn set_state(bench: &mut Workbench, fields: &Value) -> Result<()> {
    let Some(program) = &bench.state().spec.program else {
        return Err(Error::input("only a .loop program has state"));
    };
    let updated = program.update(&bench.state().vars, fields);
    let state = updated.map_err(Error::input)?;
    let news = words::state_edited(&state);
    bench.record(Event::StateSet {
        state,
        by: Author::Person,
    })?;
    bench.recorder.tell(Speaker::Engine, news)
}
