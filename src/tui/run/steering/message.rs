//! What a typed message does: it goes to the model, resumes a run, or is a slash command.

use super::reaction::Reaction;
use crate::app::App;
use crate::domain::{Directive, Error, Result, Spec};
use crate::tui::request::{ModelUse, ScreenRequest};
use crate::tui::run::dialog::Urgency;
use crate::tui::run::watched::WatchedRun;
use crate::tui::slash::{self, Slash};

pub fn send_message(
    app: &App,
    run: &WatchedRun,
    text: String,
    urgency: Urgency,
) -> Result<Reaction> {
    if let Some(command) = slash::parse(app, &text) {
        return run_command(app, run, command?, urgency);
    }
    if text.is_empty() {
        return Ok(Reaction::Nothing);
    }
    if !run.feed.is_live() {
        let launch = run.feed.resume().with_message(text);
        return Ok(ScreenRequest::Launch(Box::new(launch)).into());
    }
    tell_the_model(run, text, urgency)
}

fn run_command(app: &App, run: &WatchedRun, command: Slash, urgency: Urgency) -> Result<Reaction> {
    match command {
        Slash::Menu => Err(Error::input(
            "type one of these names after a slash, and then the task",
        )),
        Slash::Utility { model, task } if run.feed.is_live() => {
            // The utility's model cannot be reached, so the person picks another.
            if model.is_empty() {
                run.feed.send(Directive::Message(task))?;
                return Ok(ScreenRequest::ChooseModel(ModelUse::Switch).into());
            }
            run.feed.send(Directive::SwitchModel(model))?;
            tell_the_model(run, task, urgency)
        }
        command => start_another_run(app, run, command),
    }
}

fn tell_the_model(run: &WatchedRun, text: String, urgency: Urgency) -> Result<Reaction> {
    run.feed.send(Directive::Message(text))?;
    // Interrupting a command or the gate would only delay the message.
    if urgency == Urgency::Now && run.state().in_flight.is_some() {
        run.feed.send(Directive::Interrupt)?;
    } else if run.is_running() {
        let words = "the model gets it at its next step";
        return Ok(Reaction::Toast(words.to_owned()));
    }
    Ok(Reaction::Nothing)
}

/// The other run keeps this one's workdir, model, gate and limits, and nothing of its task.
fn start_another_run(app: &App, run: &WatchedRun, command: Slash) -> Result<Reaction> {
    run.feed.check_can_branch()?;
    let state = run.state();
    let spec = Spec {
        model: state.model.spec.to_string(),
        program: None,
        session: None,
        cycles: None,
        ..state.spec.clone()
    };
    Ok(match slash::launch(app, command, spec)? {
        Some(launch) => ScreenRequest::Launch(Box::new(launch)).into(),
        None => Reaction::Nothing,
    })
}
