//! What the text of a confirmed dialog does.
//!
//! The text is checked here, before it is sent, so that a mistake comes back as an error while
//! the dialog is still open and can be mended there.

use std::path::Path;

use serde_json::Value;

use super::message::send_message;
use super::reaction::Reaction;
use crate::app::{self, App, race};
use crate::domain::{Answer, Context, Directive, Doubt, Error, Question, Result, units};
use crate::tui::request::ScreenRequest;
use crate::tui::run::dialog::{DialogKind, Submission};
use crate::tui::run::watched::WatchedRun;

pub fn submit(app: &App, run: &mut WatchedRun, submission: Submission) -> Result<Reaction> {
    let text = submission.text;
    match submission.kind {
        DialogKind::Message => send_message(app, run, text, submission.urgency),
        DialogKind::Answer => send(run, Directive::Answer(Answer::Text(text))),
        DialogKind::Refuse => send(run, Directive::Answer(Answer::No(text))),
        DialogKind::SkipCall => send(run, Directive::SkipCall(text)),
        DialogKind::EditCall => send(run, Directive::EditCall(json(&text)?)),
        DialogKind::EditState => set_state(run, json(&text)?),
        DialogKind::Breakpoints => set_breakpoints(run, &text),
        DialogKind::Limits => set_limits(run, &text),
        DialogKind::Search => Ok(Reaction::Search(text)),
        DialogKind::Export => export(run, &text),
        DialogKind::Branch { step, kind } => {
            let launch = run.feed.branch(step, kind).with_message(text).paused();
            Ok(ScreenRequest::Launch(Box::new(launch)).into())
        }
        DialogKind::AcceptDoubt(shown) => accept_doubt(run, &shown),
        DialogKind::Race { step } => {
            let race = app.enter_race(race::race_from(run.state(), step, &text)?)?;
            Ok(ScreenRequest::Race(Box::new(race)).into())
        }
        DialogKind::Quit { .. } => Ok(ScreenRequest::Quit.into()),
    }
}

fn send(run: &WatchedRun, directive: Directive) -> Result<Reaction> {
    run.feed.send(directive)?;
    Ok(Reaction::Nothing)
}

/// The run goes on behind the dialog, and nobody may accept a doubt that they have not read.
fn accept_doubt(run: &WatchedRun, shown: &Doubt) -> Result<Reaction> {
    if !run.feed.is_live() || run.state().gate.doubt() != Some(shown) {
        let words = "the run has moved on, so nothing was accepted";
        return Ok(Reaction::Toast(words.to_owned()));
    }
    send(run, Directive::AcceptDoubt)
}

fn json(text: &str) -> Result<Value> {
    serde_json::from_str(text).or_input("that is not JSON")
}

fn set_state(run: &WatchedRun, fields: Value) -> Result<Reaction> {
    let state = run.state();
    if let Some(program) = &state.spec.program {
        program.update(&state.vars, &fields).map_err(Error::input)?;
    }
    send(run, Directive::SetState(fields))
}

fn set_breakpoints(run: &mut WatchedRun, text: &str) -> Result<Reaction> {
    let breakpoints = app::breakpoints::parse(text, &run.state().spec)?;
    let count = units::plural(breakpoints.len(), "breakpoint");
    run.set_breakpoints(breakpoints)?;
    Ok(Reaction::Toast(format!("{count} set")))
}

fn set_limits(run: &mut WatchedRun, text: &str) -> Result<Reaction> {
    let limits = app::parse_limits(text, &run.state().spec)?;
    run.set_limits(limits)?;
    if matches!(run.question(), Some(Question::Limit(_))) {
        return send(run, Directive::Answer(Answer::Yes));
    }
    if run.is_running() {
        let words = "the new limits apply when the phase in flight ends";
        return Ok(Reaction::Toast(words.to_owned()));
    }
    Ok(Reaction::Nothing)
}

fn export(run: &WatchedRun, file_name: &str) -> Result<Reaction> {
    let path = Path::new(file_name);
    if path.exists() {
        return Err(Error::input("that file exists; choose another name"));
    }
    run.feed.save_trace(path)?;
    Ok(Reaction::Toast(format!("wrote {file_name}")))
}
