//! A model that is stuck starts afresh, a few times.

use crate::blocks::{GATE, SMALL, add_with, calculator};
use crate::support::server::Server;
use crate::support::{Project, Reason, Reply, RunResult, TODO, lacks, read, say, shows, todo};

fn run_small_model(replies: &[Reply], flags: &str) -> (Project, RunResult) {
    let server = Server::with_a_model_of(SMALL, replies);
    let project = calculator().served_by(&server);
    let run = project.spinloop("run 'Fix add in calc.sh.' --model ollama:m");
    let result = run.gate(GATE).flags(flags).result();
    (project, result)
}

#[test]
fn a_small_model_s_next_attempt_sees_nothing_of_its_wrong_answer() {
    let (project, result) = run_small_model(&[add_with("*"), add_with("+"), say("done")], "");

    assert!(result.done);
    assert_eq!(result.reverted_steps(), [1]);
    let second_request = &project.journal_of(&result.run).actor_requests()[1];
    shows(second_request, "$1 - $2");
    lacks(second_request, "$1 * $2");
}

#[test]
fn with_the_ratchet_off_it_starts_from_the_files_as_it_left_them() {
    let replies = [add_with("*"), add_with("+"), say("done")];

    let (project, result) = run_small_model(&replies, "--ratchet off");

    assert!(result.reverted_steps().is_empty());
    let second_request = &project.journal_of(&result.run).actor_requests()[1];
    shows(second_request, "$1 * $2");
    lacks(second_request, "Like this:");
}

#[test]
fn its_next_attempt_has_what_it_asked_to_see_and_why_its_last_reply_was_not_tried() {
    let diff = say("```diff\n-a\n+b\n```");
    let replies = [say("show notes.md"), diff, add_with("+"), say("done")];
    let server = Server::with_a_model_of(SMALL, &replies);
    let project = calculator().served_by(&server);
    project.write("notes.md", "Sums are signed.\n");

    let run = project.spinloop("run 'Fix add.' --model ollama:m");
    let result = run.gate(GATE).result();

    let requests = project.journal_of(&result.run).actor_requests();
    lacks(&requests[0], "Sums are signed.");
    lacks(&requests[2], "show notes.md");
    shows(&requests[2], "Sums are signed.");
    shows(&requests[2], "A diff cannot be applied.");
}

#[test]
fn a_hopeless_run_ends_stalled_with_every_attempt_counted_and_none_left_behind() {
    let (project, result) = run_small_model(&vec![add_with("*"); 20], "");

    shows(project.read("calc.sh"), "$1 - $2");
    assert_eq!(result.reason, Some(Reason::Stalled));
    assert_eq!(result.steps.len(), 6);
    assert_eq!(result.usage.output, 6 * result.step(1).usage.output);
}

#[test]
fn a_step_limit_counts_across_restarts() {
    let (_, result) = run_small_model(&vec![add_with("*"); 20], "--max-steps 3");

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert_eq!(result.steps.len(), 3);
}

#[test]
fn a_larger_model_that_stalls_goes_on_from_its_best_files_with_a_note() {
    let project = Project::todo("a\nb\n");
    let mut replies = vec![todo("best\n")];
    replies.extend(vec![read("missing.txt"); 6]);
    replies.extend([todo(""), say("Done.")]);

    let output = project.run_script(&replies).gate(TODO).output();

    shows(&output.stderr, "starts afresh");
    assert_eq!(output.status, 0);
    let request = &project.journal_of(&project.runs()[0].run).actor_requests()[7];
    shows(request, "It changed todo.txt");
    shows(request, "- read_file missing.txt");
    lacks(request, "tool_calls");
}
