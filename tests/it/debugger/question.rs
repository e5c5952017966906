//! A question ends a headless run, and `resume` answers it.

use crate::support::{Invocation, Project, Reason, RunResult, TODO, ask_human, shows, todo};

fn asking_run(project: &Project) -> Invocation<'_> {
    // The first question of a model that has tried nothing is sent back.
    let replies = [ask_human("Which?"), ask_human("Which?"), todo("")];
    project.run_script(&replies).gate(TODO)
}

#[test]
fn a_message_answers_the_question_that_ended_a_headless_run() {
    let project = Project::todo("a\n");
    let asked = asking_run(&project).result();

    let prefix = &asked.run[..5];
    let resume = project.spinloop("resume --message 'The first.'");
    let resumed = resume.arg(prefix).result();

    assert_eq!(resumed.run, asked.run);
    assert!(resumed.done);
    shows(resumed.step(2).observation(), "The first.");
}

#[test]
fn the_notify_command_gets_the_result_when_a_person_is_needed() {
    let project = Project::todo("a\n");

    let run = asking_run(&project);
    run.option("--notify", "cat >> ../notified").result();

    let notified: RunResult = serde_json::from_str(&project.read("../notified")).unwrap();
    assert_eq!(notified.reason, Some(Reason::NeedsHuman));
}
