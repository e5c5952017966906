//! What the page may ask of a run. All of it goes through the run's inbox, and none starts a run.

use serde::Deserialize;

use super::address::Id;
use super::library::{Library, OpenRun, lock};
use crate::app::view::card::{AnswerKind, QuestionCard};
use crate::app::view::details::DetailCache;
use crate::app::view::{Cursor, Viewpoint};
use crate::app::{Feed, parse_limits, race};
use crate::domain::{Answer, Directive, Error, Limits, Question, Reason, Result, StopCondition};
use crate::state::RunState;

/// The fields of one of the page's forms, which are all text.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Order {
    Pause,
    Step,
    Continue,
    Cancel,
    Message {
        text: String,
    },
    Limits(TypedLimits),
    Yes(Reply),
    Always(Reply),
    No(Reply),
    Text(Reply),
    /// The answer to a limit that is reached.
    Raise {
        question: String,
        #[serde(flatten)]
        limits: TypedLimits,
    },
}

#[derive(Deserialize)]
pub struct Reply {
    /// The number of the question that the person was looking at.
    question: String,
    #[serde(default)]
    text: String,
}

/// What is left empty is lifted.
#[derive(Deserialize)]
pub struct TypedLimits {
    max_steps: String,
    budget: String,
    timeout: String,
}

/// Returns what the person is told.
pub fn obey(library: &Library, id: &Id, order: Order) -> Result<&'static str> {
    let run = library.run(id)?;
    let mut run = lock(&run);
    run.feed.poll()?;
    if !run.feed.inner.is_live() {
        return Err(
            Error::input("the run is not live, and this page cannot start one")
                .help(format!("`spinloop-tui resume {id}` goes on with it")),
        );
    }

    let (directive, words) = match order {
        Order::Pause => (Directive::Pause, "it pauses when the phase in flight ends"),
        Order::Step => (Directive::Step, "it takes one step"),
        Order::Continue => (Directive::Continue, "it goes on"),
        Order::Cancel => (Directive::Cancel, "it is being cancelled"),
        Order::Message { text } => {
            let message = Directive::Message(not_blank(text)?);
            (message, "the model gets it at its next step")
        }
        Order::Limits(typed) => {
            let limits = typed.read(&run.feed.inner)?;
            (Directive::SetLimits(limits), "the limits are sent")
        }
        Order::Yes(reply) => answer(&mut run, &reply.question, Answer::Yes)?,
        Order::Always(reply) => answer(&mut run, &reply.question, Answer::Always)?,
        Order::No(reply) => answer(&mut run, &reply.question, Answer::No(reply.text))?,
        Order::Text(reply) => {
            let words = Answer::Text(not_blank(reply.text)?);
            answer(&mut run, &reply.question, words)?
        }
        Order::Raise { question, limits } => {
            let limits = limits.read(&run.feed.inner)?;
            check_is_raised(run.feed.inner.state(), limits)?;
            let go_on = answer(&mut run, &question, Answer::Yes)?;
            run.feed.inner.send(Directive::SetLimits(limits))?;
            go_on
        }
    };
    run.feed.inner.send(directive)?;
    Ok(words)
}

pub fn cancel_race(library: &Library, id: &Id) -> Result<&'static str> {
    if !race::is_a_race(id.as_str()) {
        return Err(Error::input(format!("there is no race {id}")));
    }
    race::cancel(&library.dirs, id.as_str())?;
    Ok("the race has ended")
}

/// The inbox gives an answer to whichever question is open. So one that is late, or comes twice,
/// must not be sent: it could approve a command that nobody has read.
fn answer(run: &mut OpenRun, question: &str, answer: Answer) -> Result<(Directive, &'static str)> {
    let feed = &run.feed.inner;
    let open = feed.state().questions_asked;
    let details = DetailCache::default();
    let card = QuestionCard::of(Viewpoint::of(feed, &details, Cursor::Following));
    let Some(card) = card.filter(|_| question == open.to_string() && run.answered != open) else {
        return Err(Error::input("that question has been answered already"));
    };

    let kind = match answer {
        Answer::Yes => AnswerKind::Yes,
        Answer::Always => AnswerKind::Always,
        Answer::No(_) => AnswerKind::No,
        Answer::Text(_) => AnswerKind::Text,
    };
    if card.choices.iter().all(|choice| choice.kind != kind) {
        return Err(Error::input("that is no answer to this question"));
    }
    run.answered = open;
    Ok((Directive::Answer(answer), "your answer is sent"))
}

/// The run would otherwise only ask again.
fn check_is_raised(state: &RunState, new: Limits) -> Result<()> {
    let old = state.spec.limits;
    let is_raised = match state.question {
        Some(Question::Limit(Reason::Budget)) => new.budget.is_none() || new.budget > old.budget,
        Some(Question::Limit(Reason::Timeout)) => {
            new.timeout_ms.is_none() || new.timeout_ms > old.timeout_ms
        }
        _ => new.max_steps == 0 || new.max_steps > old.max_steps,
    };
    if is_raised {
        return Ok(());
    }
    Err(Error::input(
        "that does not raise the limit which is reached",
    ))
}

fn not_blank(text: String) -> Result<String> {
    if text.trim().is_empty() {
        return Err(Error::input("write something first"));
    }
    Ok(text)
}

impl TypedLimits {
    fn read(&self, feed: &Feed) -> Result<Limits> {
        let mut conditions = Vec::new();
        for (name, typed, wanted) in [
            ("max_steps", &self.max_steps, "a number of steps"),
            ("budget", &self.budget, "a sum in dollars, such as 0.50"),
            ("timeout", &self.timeout, "a time, such as 30m or 2h"),
        ] {
            let typed: String = typed.split_whitespace().collect();
            if typed.is_empty() {
                continue;
            }
            let condition = format!("{name}:{typed}");
            // The parser's own advice is for a command line.
            if condition.parse::<StopCondition>().is_err() {
                return Err(Error::input(format!("`{typed}` is not {wanted}")));
            }
            conditions.push(condition);
        }
        parse_limits(&conditions.join(" "), &feed.state().spec)
    }
}
