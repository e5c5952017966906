//! `ask_human`: the model's question for the person.

use super::BuiltIn;
use crate::domain::{Answer, Type};
use crate::tools::arguments::Arguments;
use crate::tools::tool::Behaviour;

pub fn tool() -> BuiltIn {
    let description = "Ask the person, when the goal is unclear or cannot honestly be met.";
    BuiltIn::new("ask_human", description, Behaviour::Asks(question))
        .known_elsewhere_as(&["ask_user", "ask", "ask_followup_question"])
        .required("question", Type::String)
        .or_given_as(&["message", "prompt"])
}

fn question(arguments: &Arguments) -> String {
    arguments.text("question")
}

/// What the model is told of the person's answer to its question.
pub fn answer_observation(answer: &Answer) -> String {
    match answer {
        Answer::Text(words) => format!("The person answers: {words}"),
        Answer::Yes | Answer::Always => "The person answers: yes".to_owned(),
        Answer::No(remark) => format!("The person gives no answer. {remark}"),
    }
}
