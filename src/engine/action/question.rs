//! Puts the model's question to the person, unless asking is only its easy way out.

use super::call::answer_at_once;
use crate::domain::{Author, Call, CallStatus, Event, Question, Result};
use crate::engine::workbench::Workbench;
use crate::engine::{steering, words};
use crate::tools;

pub async fn relay_question(bench: &mut Workbench, call: &Call, question: String) -> Result<()> {
    if comes_too_soon(bench) {
        bench.record(Event::QuestionReturned { question })?;
        let output = words::TRY_FIRST.to_owned();
        return answer_at_once(bench, call.id.clone(), CallStatus::Succeeded, output);
    }
    // The person never saw the first one, and the model may only say "as I asked".
    let question = match bench.state().question_without_an_attempt() {
        Some(first) if first != question => format!("{first}\n{question}"),
        _ => question,
    };
    let Some(answer) = steering::ask(bench, Question::Model(question)).await? else {
        return Ok(());
    };
    let output = tools::answer_observation(&answer);
    answer_at_once(bench, call.id.clone(), CallStatus::Succeeded, output)?;
    // The person may have answered by changing the files as well.
    bench.checkpoint(Author::Person)
}

/// Whether the question would end a run in which the model has tried nothing, and still could.
fn comes_too_soon(bench: &Workbench) -> bool {
    let state = bench.state();
    let can_be_answered =
        bench.control.attendance.is_attended() || bench.control.brought_answer.is_some();
    !can_be_answered
        && !state.gate.acted
        && !state.has_returned_a_question
        && !state.spec.limits.steps_are_spent(state.step())
}
