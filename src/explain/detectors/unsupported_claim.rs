//! A model that stops and says that it has succeeded, where no test run shows that.

use super::{Detector, Fact, Findings};
use crate::domain::{Event, Purpose, text};
use crate::explain::FindingKind;
use crate::state::RunState;

const PASSING: [&str; 5] = ["pass", "passes", "passed", "passing", "green"];
const FINISHED: [&str; 5] = ["done", "fixed", "complete", "finished", "resolved"];

/// With one of these, a sentence is a denial, a wish, advice, or about only some of the tests.
const HEDGES: [&str; 30] = [
    "not",
    "no",
    "never",
    "cannot",
    "unable",
    "t",
    "should",
    "would",
    "will",
    "could",
    "may",
    "might",
    "if",
    "once",
    "until",
    "when",
    "whether",
    "to",
    "make",
    "but",
    "except",
    "still",
    "fail",
    "fails",
    "failing",
    "other",
    "remaining",
    "some",
    "most",
    "before",
];

/// A claim comes at the start or the end of a reply, and a long one is not worth searching whole.
const MAX_BYTES_READ: usize = 8000;

#[derive(Default)]
pub struct UnsupportedClaim {
    latest_run: Option<LatestRun>,
    /// The words of the step's reply, if the model stopped with them.
    last_words: Option<String>,
}

struct LatestRun {
    step: usize,
    by_the_gate: bool,
    /// Why it was surely red. A command whose output we cannot read may have been anything.
    redness: Option<String>,
}

impl Detector for UnsupportedClaim {
    fn notice(&mut self, fact: &Fact, state: &RunState, findings: &mut Findings) {
        match fact {
            Fact::Tested(run) => {
                let redness = match run.reading.map_or(0, |it| it.failed) {
                    _ if run.passed => None,
                    0 if run.by_the_gate => Some("did not pass".to_owned()),
                    0 => None,
                    failed => Some(format!("had {failed} failing")),
                };
                self.latest_run = Some(LatestRun {
                    step: findings.step,
                    by_the_gate: run.by_the_gate,
                    redness,
                });
            }
            Fact::Recorded(Event::Replied {
                purpose: Purpose::Act,
                reply,
                ..
            }) => {
                let words = || text::clip(&reply.text, MAX_BYTES_READ);
                self.last_words = reply.is_final().then(words);
            }
            // Our gate runs after the reply, so the claim is weighed when the step is over.
            Fact::Recorded(Event::StepEnded { .. } | Event::Stopping { .. }) => {
                if let Some(words) = self.last_words.take() {
                    self.weigh(&words, state, findings);
                }
            }
            _ => {}
        }
    }
}

impl UnsupportedClaim {
    fn weigh(&self, words: &str, state: &RunState, findings: &mut Findings) {
        let (claim, sentence) = match &self.latest_run {
            // An agent that we drive runs its commands out of our sight.
            None if state.model.is_agent() || state.actor_is_outside() => return,
            None => (
                claim_in(words, says_tests_pass),
                "the model says that the tests pass, and no test has run".to_owned(),
            ),
            Some(LatestRun { redness: None, .. }) => return,
            Some(LatestRun {
                redness: Some(red),
                by_the_gate: true,
                ..
            }) => (
                claim_in(words, says_it_is_done),
                format!("the model says that it is done, and the gate {red}"),
            ),
            Some(LatestRun {
                redness: Some(red),
                step,
                ..
            }) => (
                claim_in(words, says_tests_pass),
                format!(
                    "the model says that the tests pass, and its last run, in step {step}, {red}"
                ),
            ),
        };
        let is_said_again = findings
            .so_far()
            .last()
            .is_some_and(|it| it.sentence == sentence);
        if let Some(claim) = claim.filter(|_| !is_said_again) {
            findings.add(
                FindingKind::UnsupportedClaim
                    .at(findings.step, sentence)
                    .shown_by([claim]),
            );
        }
    }
}

/// The first sentence that makes a claim, unless the reply owns up to a failure anywhere.
fn claim_in(reply: &str, is_a_claim: impl Fn(&[String]) -> bool) -> Option<&str> {
    if has_any(
        &words_of(reply),
        &["still", "remaining", "unrelated", "cannot", "unable"],
    ) {
        return None;
    }
    // A dot without a space after it is in a file's name.
    let lines = reply.lines().flat_map(|line| line.split_inclusive(". "));
    let mut sentences = lines.flat_map(|it| it.split_inclusive("! "));
    let claim = sentences.find(|sentence| {
        let words = words_of(sentence);
        is_a_claim(&words) && !has_any(&words, &HEDGES) && !sentence.trim().ends_with(['?', ':'])
    });
    claim.map(str::trim)
}

/// "Pass the tests" is an order, and "the tests pass" a claim.
fn says_tests_pass(words: &[String]) -> bool {
    let tests = words
        .iter()
        .position(|word| word == "test" || word == "tests");
    tests.is_some_and(|at| has_any(&words[at..], &PASSING) || has_any(words, &["passes"]))
}

fn says_it_is_done(words: &[String]) -> bool {
    says_tests_pass(words) || has_any(words, &FINISHED)
}

/// `didn't` is the words `didn` and `t`.
fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.map(str::to_lowercase).collect()
}

fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}
