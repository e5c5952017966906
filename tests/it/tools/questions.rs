//! With nobody attending, asking is no way out for a model that has tried nothing.

use crate::support::{Project, Reason, Reply, RunResult, TODO, ask_human, say, shows, todo};

const QUESTION: &str = "Which file?";

fn run(project: &Project, replies: &[Reply]) -> RunResult {
    project.run_script(replies).gate(TODO).result()
}

#[test]
fn a_model_that_is_sent_back_can_do_the_work() {
    let replies = [ask_human(QUESTION), todo(""), say("Done.")];

    let result = run(&Project::todo("a\n"), &replies);

    assert!(result.done);
    shows(result.step(1).observation(), "Nobody is there");
}

#[test]
fn any_reply_but_an_attempt_ends_the_run_with_the_question() {
    for next in [ask_human("Well?"), say("I cannot."), say("")] {
        let result = run(&Project::todo("a\n"), &[ask_human(QUESTION), next]);

        assert_eq!(result.reason, Some(Reason::NeedsHuman));
        assert_eq!(result.steps.len(), 2);
        shows(&result.detail, QUESTION);
    }
}

#[test]
fn the_run_then_goes_on_with_the_person_s_answer() {
    let project = Project::todo("a\n");
    run(&project, &[ask_human(QUESTION), say("I cannot."), todo("")]);

    let result = project.spinloop("resume last --message todo.txt").result();

    assert!(result.done);
}

#[test]
fn a_question_after_an_attempt_is_not_sent_back() {
    let result = run(
        &Project::todo("a\nb\n"),
        &[todo("a\n"), ask_human(QUESTION)],
    );

    assert_eq!(result.reason, Some(Reason::NeedsHuman));
    assert_eq!(result.steps.len(), 2);
}
