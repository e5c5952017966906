//! The buttons and forms that steer a live run. Their fields are those of an
//! [`Order`](crate::web::control::Order).

use maud::{Markup, html};

use super::{Medium, RunPage};
use crate::app::view::card::{self, AnswerChoice, AnswerKind, QuestionCard};
use crate::app::view::inspector::{InspectorTab, RequestForm};
use crate::domain::{Limits, Question, Usd, units};
use crate::web::address::RunView;
use crate::web::page::parts::Text;

impl RunPage<'_> {
    pub(super) fn controls(&self) -> Markup {
        let Some(target) = self.control_address() else {
            return html! {};
        };
        let state = self.viewpoint.state;
        let is_watched = state.spec.is_watched();
        let warning = if is_watched {
            "Cancel this run? That ends its agent."
        } else {
            "Cancel this run? It can be resumed."
        };
        html! {
            div #controls .controls {
                // An agent in its own process can be neither paused nor stepped.
                @if state.question.is_none() && !state.actor_is_outside() {
                    form #pace data-post=(target) {
                        @if state.paused.is_some() {
                            button.primary name="action" value="continue" { "Continue" }
                            button name="action" value="step" { "Step" }
                        } @else {
                            button name="action" value="pause" { "Pause" }
                        }
                    }
                }
                @if !is_watched {
                    details #message .menu name="menu" {
                        summary.button { "Message" }
                        form.card data-post=(target) {
                            textarea name="text" rows="4" required
                                aria-label="A message for the model"
                                placeholder="The model reads this at its next step." {}
                            button.primary name="action" value="message" { "Send" }
                        }
                    }
                }
                details #limits .menu name="menu" {
                    summary.button { "Limits" }
                    form.card data-post=(target) {
                        (limit_fields(state.spec.limits))
                        button.primary name="action" value="limits" { "Set the limits" }
                    }
                }
                form #cancel data-post=(target) data-confirm=(warning) {
                    button.danger name="action" value="cancel" { "Cancel" }
                }
            }
        }
    }

    pub(super) fn question(&self) -> Markup {
        let (Some(question), Some(card)) =
            (self.viewpoint.question(), QuestionCard::of(self.latest()))
        else {
            return html! {};
        };
        let state = self.viewpoint.state;
        let all_of_it = RunView::Steps {
            step: None,
            tab: Some((InspectorTab::Calls, RequestForm::Outline)),
        };
        // With an id of its own, it keeps neither the focus nor the words of the question before.
        html! {
            section.banner.question.warn id={ "question-" (state.questions_asked) } role="alert" {
                h2 { (card.title) }
                pre.prose[!question.is_about_a_call()] { (Text(&card.words)) }
                @if card::is_cut_short(question) {
                    p { strong { "There is more. " } a href=(self.link(&all_of_it)) { "Read it" } }
                }
                @if let Some(target) = self.control_address() {
                    form data-post=(target) {
                        input type="hidden" name="question" value=(state.questions_asked);
                        (answer_fields(question, state.spec.limits))
                        @for choice in &card.choices { (answer_button(question, choice)) }
                    }
                    @if matches!(question, Question::Shell(_))
                        && state.spec.sandbox.container.is_none() {
                        p.dim {
                            "As you, it has all of your rights. "
                            "With “always”, later commands run unasked, in the sandbox."
                        }
                    }
                } @else {
                    p.dim {
                        "Answer in " code { "spinloop-tui attach " (Text(&state.id)) }
                        ", or start the dashboard with " code { "--control" } "."
                    }
                }
            }
        }
    }

    /// `None` unless this page can steer the run now.
    fn control_address(&self) -> Option<String> {
        match self.medium {
            Medium::Dashboard { id, can_control } if can_control && self.viewpoint.is_live => {
                Some(format!("/api/runs/{id}/control"))
            }
            _ => None,
        }
    }
}

/// These are areas and not inputs, because Enter in an input would press the first button, and so
/// approve what a note was written to refuse.
fn answer_fields(question: &Question, limits: Limits) -> Markup {
    let hint = match question {
        Question::Limit(reached) => return limit_fields(card::raised_limits(limits, *reached)),
        Question::Revert(_) => return html! {},
        Question::Model(_) => "Your answer",
        _ => "A note for the model, if you refuse",
    };
    html! { textarea name="text" rows="1" placeholder=(hint) aria-label=(hint) {} }
}

fn answer_button(question: &Question, choice: &AnswerChoice) -> Markup {
    let action = match (choice.kind, question) {
        (AnswerKind::Yes, Question::Limit(_)) => "raise",
        (AnswerKind::Yes, _) => "yes",
        (AnswerKind::Always, _) => "always",
        (AnswerKind::No, _) => "no",
        (AnswerKind::Text, _) => "text",
    };
    // Where a yes gives the model more than it has, no answer is suggested.
    let is_primary = action == "text" || action == "raise";
    html! { button.answer.primary[is_primary] name="action" value=(action) { (choice.label) } }
}

fn limit_fields(limits: Limits) -> Markup {
    html! {
        label {
            "Steps"
            input name="max_steps" value=(limits.max_steps) inputmode="numeric" required;
        }
        label {
            "Budget, $"
            input name="budget" value=[limits.budget.map(Usd::exact)] placeholder="none"
                inputmode="decimal";
        }
        label {
            "Time"
            input name="timeout" value=[limits.timeout_ms.map(units::exact_duration)]
                placeholder="none";
        }
    }
}
