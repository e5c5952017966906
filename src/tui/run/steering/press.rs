//! What each steering key does: it sends a directive, opens a dialog, or asks for another screen.

use super::forms;
use super::reaction::Reaction;
use crate::app::{App, BranchKind};
use crate::domain::{Answer, Directive, Question, Result, units};
use crate::tui::request::{ModelUse, ScreenRequest};
use crate::tui::run::bindings::Steering;
use crate::tui::run::excuse_list::ExcuseList;
use crate::tui::run::watched::WatchedRun;

/// `selected` is the step from which a branch would start.
pub fn steer(
    app: &App,
    run: &mut WatchedRun,
    steering: Steering,
    selected: usize,
) -> Result<Reaction> {
    Ok(match steering {
        Steering::Allow => allow(run),
        Steering::AllowAlways => send(run, Directive::Answer(Answer::Always)),
        Steering::Refuse => refuse(run),
        Steering::Reply => forms::answer(run).into(),
        Steering::Pause => send(run, Directive::Pause),
        Steering::Continue => send(run, Directive::Continue),
        Steering::Step => send(run, Directive::Step),
        Steering::Phase => send(run, Directive::Phase),
        Steering::EditCall => forms::edit_call(run.state()).into(),
        Steering::SkipCall => forms::skip_call(run.state()).into(),
        Steering::AcceptDoubt => match run.state().gate.doubt() {
            Some(doubt) => forms::accept_doubt(doubt).into(),
            None => Reaction::Nothing,
        },
        Steering::Excuse => Reaction::PickExcuses(Box::new(ExcuseList::of(run.state()))),
        Steering::Message => forms::message(run).into(),
        Steering::Breakpoints => forms::breakpoints(run).into(),
        Steering::Limits => forms::limits(run).into(),
        Steering::EditState => forms::edit_state(run.state()).into(),
        Steering::Rewind => offer_branch(run, selected, BranchKind::Rewind)?,
        Steering::Fork => offer_branch(run, selected, BranchKind::Fork)?,
        Steering::Race => offer_race(run, selected)?,
        Steering::Resume => ScreenRequest::Launch(Box::new(run.feed.resume())).into(),
        Steering::SwitchModel => switch_model(run),
        Steering::Compare => compare_with_parent(run),
        Steering::Export => forms::export(run.state()).into(),
        Steering::Quit => quit(app, run),
    })
}

/// Abandons whatever is in flight, and leaves the run paused.
pub fn interrupt(run: &mut WatchedRun) -> Reaction {
    // The pause goes first, or the run would simply try again.
    match send(run, Directive::Pause) {
        Reaction::Nothing => send(run, Directive::Interrupt),
        refusal => refusal,
    }
}

pub fn excuse(run: &WatchedRun, tests: Vec<String>) -> Reaction {
    if !run.feed.is_live() {
        let words = "the run has ended meanwhile; resume it with --allow-failing";
        return Reaction::Toast(words.to_owned());
    }
    let count = units::plural(tests.len(), "test");
    Reaction::Toast(match run.feed.send(Directive::Excuse(tests)) {
        Ok(()) => format!("{count} excused, from the next verdict on"),
        Err(error) => error.to_string(),
    })
}

/// A directive that the run cannot take is worth a line, and no more.
fn send(run: &mut WatchedRun, directive: Directive) -> Reaction {
    match run.set_pace(directive) {
        Ok(()) => Reaction::Nothing,
        Err(error) => Reaction::Toast(error.to_string()),
    }
}

fn allow(run: &mut WatchedRun) -> Reaction {
    match run.question() {
        Some(Question::Limit(reached)) => forms::raise_limit(run.state(), *reached).into(),
        _ => send(run, Directive::Answer(Answer::Yes)),
    }
}

fn refuse(run: &mut WatchedRun) -> Reaction {
    match run.question() {
        // Neither answer is for the model, so it would read no note.
        Some(Question::Limit(_) | Question::Revert(_)) => {
            send(run, Directive::Answer(Answer::No(String::new())))
        }
        _ => forms::refuse().into(),
    }
}

fn offer_branch(run: &mut WatchedRun, step: usize, kind: BranchKind) -> Result<Reaction> {
    // The preview would be out of date if the run went on while the person reads it.
    if run.is_running() {
        run.set_pace(Directive::Pause)?;
    }
    let changes = run.feed.preview_restore(step)?;
    Ok(forms::branch(run.state(), step, kind, &changes).into())
}

fn offer_race(run: &mut WatchedRun, step: usize) -> Result<Reaction> {
    // A run of ours would spend what the race is about to be offered.
    if run.is_running() && run.feed.is_own() {
        run.set_pace(Directive::Pause)?;
    }
    Ok(forms::race(run, step).into())
}

fn switch_model(run: &WatchedRun) -> Reaction {
    let model_use = if run.feed.is_live() {
        ModelUse::Switch
    } else {
        ModelUse::Launch(Box::new(run.feed.resume().paused()))
    };
    ScreenRequest::ChooseModel(model_use).into()
}

fn compare_with_parent(run: &WatchedRun) -> Reaction {
    let state = run.state();
    let Some(parent) = &state.parent else {
        return Reaction::Nothing;
    };
    Reaction::Request(ScreenRequest::Compare {
        left: parent.run.clone(),
        right: state.id.clone(),
    })
}

/// Quitting ends a run of our own, and leaves one that another process drives.
fn quit(app: &App, run: &WatchedRun) -> Reaction {
    if run.feed.is_live() && run.feed.is_own() {
        let can_go_on_elsewhere = run.state().spec.can_go_on_elsewhere() && !run.is_over_a_race;
        forms::quit(can_go_on_elsewhere && app.can_leave_work_going()).into()
    } else {
        ScreenRequest::Quit.into()
    }
}
