//! The two things that are put before the person: a question that waits, and how the run ended.

use super::{StepName, Viewpoint, explanation};
use crate::app::report::{Conclusion, NextCommand, NextKind, Report, confirmed_proof};
use crate::domain::{Doubt, Limits, Question, Reason, Usd, text, units};
use crate::engine::READY;
use crate::explain::Finding;
use crate::state::{RunState, describe_limit};

/// More than fits on any screen. The inspector has the whole of a command or a question.
const MAX_QUESTION_BYTES: usize = 8000;
const MAX_SUMMARY_CHARS: usize = 300;

/// The card is a glance. The lines that stay in the terminal afterwards say more.
const MAX_FINDINGS: usize = 3;
const MAX_CHANGED_FILES: usize = 5;
const MAX_NEXT_COMMANDS: usize = 2;

/// Twice a budget of nothing would still be nothing.
const SMALLEST_RAISED_BUDGET: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestionCard {
    pub title: &'static str,
    pub words: String,
    pub choices: Vec<AnswerChoice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnswerChoice {
    pub kind: AnswerKind,
    pub label: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerKind {
    Yes,
    Always,
    No,
    Text,
}

impl AnswerKind {
    fn labelled(self, label: &'static str) -> AnswerChoice {
        AnswerChoice { kind: self, label }
    }
}

impl QuestionCard {
    pub fn of(viewpoint: Viewpoint) -> Option<Self> {
        Some(match viewpoint.question()? {
            Question::Shell(command) => Self::shell(viewpoint.state, command),
            Question::Tool { name, arguments } => Self::tool(name, arguments),
            Question::Protected(path) => Self::protected(path),
            Question::Model(question) => Self::from_the_model(question),
            Question::Review => Self::review(viewpoint.state),
            Question::Doubt(doubt) => Self::doubt(doubt),
            Question::Revert(paths) => Self::revert(viewpoint.state, paths),
            Question::Limit(reason) => Self::limit(viewpoint.state, *reason),
        })
    }

    fn shell(state: &RunState, command: &str) -> Self {
        let (once, always) = match state.spec.sandbox.container {
            Some(_) => ("once, in the container", "always"),
            None => ("once, as you", "always, sandboxed"),
        };
        Self {
            title: "Run this command?",
            words: with_every_character_visible(text::head(command, MAX_QUESTION_BYTES)),
            choices: vec![
                AnswerKind::Yes.labelled(once),
                AnswerKind::Always.labelled(always),
                AnswerKind::No.labelled("no"),
            ],
        }
    }

    fn tool(name: &str, arguments: &str) -> Self {
        let arguments = with_every_character_visible(text::head(arguments, MAX_QUESTION_BYTES));
        Self {
            title: "Call this tool of an MCP server?",
            words: format!("{name}\n{arguments}").trim_end().to_owned(),
            choices: vec![
                AnswerKind::Yes.labelled("once"),
                AnswerKind::Always.labelled("this tool always"),
                AnswerKind::No.labelled("no"),
            ],
        }
    }

    fn protected(path: &str) -> Self {
        Self {
            title: "Change a protected file?",
            words: format!(
                "{path} checks the model's work. Allow this only if changing it is the task; \
                 --unprotect does so in advance."
            ),
            choices: vec![
                AnswerKind::Yes.labelled("allow changes to it"),
                AnswerKind::No.labelled("refuse"),
            ],
        }
    }

    fn from_the_model(question: &str) -> Self {
        Self {
            title: "The model asks",
            words: text::head(question, MAX_QUESTION_BYTES).to_owned(),
            choices: vec![AnswerKind::Text.labelled("answer")],
        }
    }

    fn review(state: &RunState) -> Self {
        let summary = state.summary.replace(READY, "");
        let mut words = text::headline(&summary, MAX_SUMMARY_CHARS);
        if let Some(proof) = confirmed_proof(state) {
            words += &format!("\nproof: {proof}");
        }
        Self {
            title: "Ready for your review",
            words,
            choices: vec![
                AnswerKind::Yes.labelled("approve"),
                AnswerKind::No.labelled("reject, with a note"),
            ],
        }
    }

    fn doubt(doubt: &Doubt) -> Self {
        Self {
            title: "The model has stopped. Accept a doubted verdict?",
            words: explain_doubt(doubt),
            choices: vec![
                AnswerKind::Yes.labelled("take it as green"),
                AnswerKind::No.labelled("no, with a note"),
            ],
        }
    }

    fn revert(state: &RunState, paths: &[String]) -> Self {
        let paths = text::some_of(paths, MAX_CHANGED_FILES);
        let mut words = format!("You approved changes to {paths}.");
        if let (Some(target), Some(now)) = (state.revert_target(), &state.gate.verdict) {
            words += &format!(
                " The files would go back from now ({}) to how they were at {} ({}).",
                now.summary(),
                StepName(target.step),
                target.verdict.summary()
            );
        }
        Self {
            title: "Revert work that you approved?",
            words,
            choices: vec![
                AnswerKind::Yes.labelled("revert"),
                AnswerKind::No.labelled("keep the files as they are"),
            ],
        }
    }

    fn limit(state: &RunState, reason: Reason) -> Self {
        let stop = if state.gate.secured.exists() {
            "stop, on the last green files"
        } else {
            "stop here"
        };
        Self {
            title: "A limit is reached",
            words: describe_limit(state, reason),
            choices: vec![
                AnswerKind::Yes.labelled("raise it and go on"),
                AnswerKind::No.labelled(stop),
            ],
        }
    }
}

/// Whether a card has only the beginning of this question. Nobody may approve a command without
/// knowing that a part of it is out of sight.
pub fn is_cut_short(question: &Question) -> bool {
    match question {
        Question::Shell(words) | Question::Model(words) => words.len() > MAX_QUESTION_BYTES,
        Question::Tool { arguments, .. } => arguments.len() > MAX_QUESTION_BYTES,
        _ => false,
    }
}

/// Why a verdict is doubted, and on a second line what would settle it.
pub fn explain_doubt(doubt: &Doubt) -> String {
    format!("doubted: {doubt}\n{}", remedy(doubt))
}

pub fn remedy(doubt: &Doubt) -> String {
    format!("to settle it: {}", doubt.remedy_for_person())
}

/// The person has to see all of what they allow, so whatever cleaning the text would drop or
/// change is written as an escape.
fn with_every_character_visible(command: &str) -> String {
    let mut visible = String::new();
    for character in command.chars() {
        let alone = character.to_string();
        if text::plain(&alone) == alone {
            visible.push(character);
        } else {
            visible.extend(character.escape_default());
        }
    }
    visible
}

/// What is offered to a person who wants to go on past a limit: twice as much of it.
pub fn raised_limits(mut limits: Limits, reached: Reason) -> Limits {
    match reached {
        Reason::Budget => {
            let least = Usd::try_from(SMALLEST_RAISED_BUDGET).unwrap_or_default();
            limits.budget = limits.budget.map(|budget| budget.times(2).max(least));
        }
        Reason::Timeout => limits.timeout_ms = limits.timeout_ms.map(|ms| ms.saturating_mul(2)),
        _ => limits.max_steps = limits.max_steps.saturating_mul(2),
    }
    limits
}

fn finding_lines(findings: &[Finding]) -> Vec<String> {
    let gravest = explanation::gravest(findings, MAX_FINDINGS).into_iter();
    let mut lines: Vec<String> = gravest.map(explanation::finding_line).collect();
    if findings.len() > MAX_FINDINGS {
        lines.push(format!(
            "and {}",
            units::plural(findings.len() - MAX_FINDINGS, "more finding")
        ));
    }
    lines
}

pub struct EndingCard {
    pub conclusion: Conclusion,
    /// The gravest few, and a count of the rest.
    pub findings: Vec<String>,
    pub totals: String,
    /// The first few files that the run changed, in words. Empty if it changed none.
    pub changed: String,
    pub losses: Vec<String>,
    /// They work only where the run is stored.
    pub next: Vec<NextCommand>,
}

impl EndingCard {
    /// `None` until the run has ended, and while the person looks at an earlier step.
    pub fn of(viewpoint: Viewpoint) -> Option<Self> {
        if viewpoint.state.ending.is_none() || !viewpoint.cursor.is_following() {
            return None;
        }
        let mut report = Report::of(viewpoint.state);
        // Whoever sees this card is looking at the run already.
        report.next.retain(|next| next.kind != NextKind::Replay);
        let rescue = report
            .next
            .iter()
            .position(|it| it.kind == NextKind::Rescue);
        let through_the_rescue = rescue.map_or(0, |position| position + 1);
        report
            .next
            .truncate(MAX_NEXT_COMMANDS.max(through_the_rescue));

        let changed = text::some_of(&report.changed, MAX_CHANGED_FILES);
        Some(Self {
            conclusion: report.conclusion,
            findings: finding_lines(viewpoint.findings),
            totals: report.totals,
            changed,
            losses: report.losses,
            next: report.next,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::{Sketch, usd};
    use crate::domain::Event;

    fn card_for(sketch: Sketch, question: Question) -> QuestionCard {
        QuestionCard::of(sketch.then(Event::Asked { question }).live()).unwrap()
    }

    #[test]
    fn a_command_cannot_hide_a_part_of_itself() {
        let command = Question::Shell("rm -r data\rls\n\x1b[2Jé".into());

        let card = card_for(Sketch::new().step(), command);
        assert_eq!(card.words, "rm -r data\\rls\n\\u{1b}[2Jé");
    }

    #[test]
    fn a_review_shows_the_model_s_words_without_their_marker() {
        let said = format!("{}\nThe parser is fixed.", READY);

        let card = card_for(Sketch::new().step().said(&said), Question::Review);
        assert_eq!(card.words, "The parser is fixed.");
    }

    #[test]
    fn only_the_limit_that_was_reached_is_doubled() {
        let limits = Limits {
            max_steps: 10,
            budget: Some(usd("0.50")),
            timeout_ms: Some(1000),
        };

        let expected = Limits {
            budget: Some(usd("1")),
            ..limits
        };
        assert_eq!(raised_limits(limits, Reason::Budget), expected);
    }

    #[test]
    fn a_budget_of_nothing_is_raised_to_a_cent() {
        let limits = Limits {
            budget: Some(Usd::ZERO),
            ..Limits::default()
        };

        let raised = raised_limits(limits, Reason::Budget);
        assert_eq!(raised.budget, Some(usd("0.01")));
    }

    #[test]
    fn the_ending_gives_way_to_an_earlier_step() {
        let sketch = Sketch::new().step().step().ended(Reason::GoalMet);

        assert!(EndingCard::of(sketch.replayed()).is_some());
        assert!(EndingCard::of(sketch.at(1)).is_none());
    }

    #[test]
    fn the_ending_offers_to_go_on_but_not_to_replay() {
        let sketch = Sketch::new().step().ended(Reason::Budget);

        let card = EndingCard::of(sketch.replayed()).unwrap();
        let kinds: Vec<NextKind> = card.next.iter().map(|next| next.kind).collect();
        assert_eq!(kinds, [NextKind::GoOn]);
    }
}
