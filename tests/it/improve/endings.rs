//! Each way in which the cycles end.

use super::{
    BETTER, PROMPT, Roles, claim_done_in_the_second_cycle, improve, ledger, one_green_cycle,
    prompted_project, two_red_cycles,
};
use crate::support::server::{Server, chat};
use crate::support::{Evidence, Project, Reason, RunResult, say, shows};

#[test]
fn without_a_gate_the_runner_s_own_done_ends_the_cycles_as_self_reported() {
    let project = prompted_project();

    let result = claim_done_in_the_second_cycle(&project);

    let ledger = ledger(&project);
    assert_eq!(result.evidence, Some(Evidence::SelfReported));
    assert_eq!(ledger.status, "done");
    assert_eq!(ledger.cycles_run, 2);
    assert_eq!(ledger.last_progress_cycle, 1);
}

#[test]
fn with_a_gate_the_runner_s_own_done_counts_for_nothing() {
    let project = prompted_project();

    let result = two_red_cycles(&project);

    let ledger = ledger(&project);
    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert_eq!(ledger.status, "max-cycles");
    assert_eq!(ledger.versions[0].failures, Some(1));
}

#[test]
fn a_green_gate_ends_the_cycles() {
    let project = prompted_project();

    let result = one_green_cycle(&project);

    assert_eq!(result.evidence, Some(Evidence::Command));
    assert_eq!(ledger(&project).status, "done");
}

#[test]
fn a_ruinous_rewrite_is_retried_once_and_dropped_until_the_cycles_stall() {
    let project = prompted_project();
    let chatty = say(&format!("Here is the prompt: {PROMPT}"));
    let bloated = say(&PROMPT.repeat(2));
    let roles = Roles {
        runner: vec![say("Tried."); 2],
        watcher: vec![say("A grade."); 2],
        rewriter: vec![chatty, bloated, say(PROMPT)],
    };

    let result = improve(&project, &roles).result();

    // The fourth request is the rewriter's second.
    let retry = &project.journal_of(&result.run).actor_requests()[3];
    shows(retry, "Your last rewrite was refused, because it talked");
    assert_eq!(project.read("prompt.md"), PROMPT);
    assert_eq!(result.reason, Some(Reason::Stalled));
    assert_eq!(ledger(&project).status, "no-progress");
    assert_eq!(ledger(&project).cycles_run, 2);
}

/// The server has a reply for each role, and the budget pays for only two of them.
fn run_out_of_money(project: &Project) -> RunResult {
    project
        .spinloop("improve -m litellm:gpt-4o --budget 0.022")
        .result()
}

fn serve_one_cycle() -> Server {
    Server::answering(["Tried.", "g", BETTER].map(|words| chat(&say(words))))
}

#[test]
fn one_budget_covers_all_roles() {
    let server = serve_one_cycle();
    let project = prompted_project().served_by(&server);

    let result = run_out_of_money(&project);

    assert_eq!(result.reason, Some(Reason::Budget));
    assert_eq!(result.cost, Some(0.007));
    assert_eq!(server.asked().len(), 2);
    assert_eq!(ledger(&project).status, "budget");
}

#[test]
fn nothing_follows_the_end_in_the_journal_when_a_limit_cuts_a_cycle_short() {
    let project = prompted_project().served_by(&serve_one_cycle());

    let result = run_out_of_money(&project);

    let journal = project.journal_of(&result.run);
    assert_eq!(journal.kinds().last(), Some(&"ended"));
}

#[test]
fn nothing_follows_the_end_in_the_journal_when_the_cycles_finish() {
    let project = prompted_project();

    let result = one_green_cycle(&project);

    let journal = project.journal_of(&result.run);
    assert_eq!(journal.kinds().last(), Some(&"ended"));
}
