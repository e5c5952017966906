//! Every dialog of the run screen, with its words and the text that it starts from.

use crate::app::BranchKind;
use crate::app::race::{TERMS_SYNTAX, usual_terms};
use crate::app::view::branch::BranchPreview;
use crate::app::view::card::{explain_doubt, raised_limits};
use crate::domain::{Change, Doubt, LAST_OUTPUT, Question, Reason, text};
use crate::state::RunState;
use crate::tui::run::dialog::{Dialog, DialogKind};
use crate::tui::run::watched::WatchedRun;

/// The dialog covers the card, so it repeats the question, as far as leaves room for the answer.
const MAX_QUESTION_BYTES: usize = 800;

pub fn message(run: &WatchedRun) -> Dialog {
    let dialog = Dialog::new(DialogKind::Message, "Message");
    if run.feed.is_live() {
        return dialog;
    }
    dialog.about("The run has ended. A message resumes it.")
}

pub fn answer(run: &WatchedRun) -> Dialog {
    let dialog = Dialog::new(DialogKind::Answer, "Answer");
    match run.question() {
        Some(Question::Model(question)) => dialog.about(text::head(question, MAX_QUESTION_BYTES)),
        _ => dialog,
    }
}

pub fn refuse() -> Dialog {
    Dialog::new(DialogKind::Refuse, "No")
}

pub fn accept_doubt(doubt: &Doubt) -> Dialog {
    let about = format!(
        "{}\n\nOnce accepted, this doubt no longer keeps the run from being done.",
        explain_doubt(doubt)
    );
    Dialog::new(DialogKind::AcceptDoubt(doubt.clone()), "Take it as green?").about(&about)
}

pub fn edit_call(state: &RunState) -> Dialog {
    let call = state.pending_call().cloned().unwrap_or_default();
    Dialog::new(DialogKind::EditCall, "Edit the call")
        .about(&call.name)
        .holding(&format!("{:#}", call.arguments))
}

pub fn skip_call(state: &RunState) -> Dialog {
    let call = state.pending_call().cloned().unwrap_or_default();
    Dialog::new(DialogKind::SkipCall, "Skip the call").about(&call.title())
}

pub fn edit_state(state: &RunState) -> Dialog {
    let mut vars = (*state.vars).clone();
    // The engine sets this field after every call, so it is not the person's to edit.
    if let Some(fields) = vars.as_object_mut() {
        fields.shift_remove(LAST_OUTPUT);
    }
    Dialog::new(DialogKind::EditState, "Edit the state").holding(&format!("{vars:#}"))
}

pub fn breakpoints(run: &WatchedRun) -> Dialog {
    let syntax = "tool:NAME  path:GLOB  step:N  cost:X  error  regression\n\
                  or a .loop expression on a line of its own";
    Dialog::new(DialogKind::Breakpoints, "Breakpoints")
        .about(syntax)
        .holding(&run.breakpoints().join("\n"))
}

pub fn limits(run: &WatchedRun) -> Dialog {
    Dialog::new(DialogKind::Limits, "Limits")
        .about("max_steps:N  budget:X  timeout:30m")
        .holding(&run.limits().conditions())
}

pub fn raise_limit(state: &RunState, reached: Reason) -> Dialog {
    Dialog::new(DialogKind::Limits, "Raise the limit")
        .about("Limits count from the start of the run.")
        .holding(&raised_limits(state.spec.limits, reached).conditions())
}

pub fn branch(state: &RunState, step: usize, kind: BranchKind, changes: &[Change]) -> Dialog {
    let preview = BranchPreview::of(state, step, kind, changes);
    let mut lines = vec![preview.promise];
    lines.extend(preview.caveat);
    lines.extend(preview.spend);
    lines.push(String::new());
    lines.extend(preview.files.iter().map(|file| format!("  {file}")));
    Dialog::new(DialogKind::Branch { step, kind }, &preview.title).about(&lines.join("\n"))
}

pub fn race(run: &WatchedRun, step: usize) -> Dialog {
    let stops = if run.feed.is_live() && run.feed.is_own() {
        "stops, and "
    } else {
        ""
    };
    let about = format!(
        "Each attempt goes on from after step {step}, in a copy of its own, under one budget. \
         This run {stops}stays whole.\n\n{TERMS_SYNTAX}"
    );
    Dialog::new(DialogKind::Race { step }, &format!("Race from step {step}"))
        .about(&about)
        .holding(&usual_terms(run.state(), step))
}

pub fn search_the_run() -> Dialog {
    Dialog::new(DialogKind::Search, "Search the run")
}

pub fn search_the_page() -> Dialog {
    Dialog::new(DialogKind::Search, "Search this page")
}

pub fn export(state: &RunState) -> Dialog {
    // The id of another tool's trace may hold a slash.
    let file_name = format!("spinloop-{}.json", state.id.replace('/', "-"));
    Dialog::new(DialogKind::Export, "Export the trace").holding(&file_name)
}

pub fn quit(can_be_left_going: bool) -> Dialog {
    let mut about = "The run is still live. \
                     If you cancel it, its files stay, and it can be resumed."
        .to_owned();
    if can_be_left_going {
        about += " If you leave it going, a request in flight is paid for and sent again, \
                  and it ends where it would ask you something.";
    }
    Dialog::new(DialogKind::Quit { can_be_left_going }, "Quit?").about(&about)
}
