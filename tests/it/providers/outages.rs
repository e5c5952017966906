//! A server that fails is waited for. How long, in each case, is tested beside the rule.

use crate::support::server::{Server, chat, status};
use crate::support::{Project, Reason, TODO, read, say, todo};

fn overloaded() -> String {
    status(529, "retry-after-ms: 1\r\n", "Overloaded")
}

fn down_for_good() -> Project {
    Project::todo("a\n").served_by(&Server::new(|_| status(529, "", "Overloaded")))
}

#[test]
fn a_server_that_has_answered_once_gets_more_tries_than_one_that_never_has() {
    let outage_and_work = [
        vec![overloaded(); 6],
        vec![chat(&todo("")), chat(&say("Done."))],
    ]
    .concat();
    let ending_of = |responses: Vec<String>| {
        let project = Project::todo("a\n").served_by(&Server::answering(responses));
        let run = project
            .run_model("litellm:m")
            .gate(TODO)
            .flags("--timeout 2s");
        run.result().reason
    };

    let after_a_reply = [vec![chat(&read("todo.txt"))], outage_and_work.clone()].concat();
    // The sixth wait is longer than the run's time, which shows that it was still waiting.
    assert_eq!(ending_of(after_a_reply), Some(Reason::Timeout));
    assert_eq!(ending_of(outage_and_work), Some(Reason::Error));
}

#[test]
fn the_person_s_time_ends_the_wait_and_nothing_is_charged_for_it() {
    let project = down_for_good();

    let result = project
        .run_model("litellm:gpt-4o")
        .flags("--retry-for 1s")
        .result();

    assert_eq!(
        (result.reason, result.cost),
        (Some(Reason::Error), Some(0.0))
    );
}

#[test]
fn the_run_s_timeout_still_binds() {
    let project = down_for_good();

    let result = project
        .run_model("litellm:m")
        .flags("--retry-for 1h --timeout 1s")
        .result();

    assert_eq!(result.reason, Some(Reason::Timeout));
}

#[test]
fn no_request_is_sent_once_the_time_has_run_out_during_a_wait() {
    let server = Server::new(|_| status(429, "retry-after: 600\r\n", "Later."));
    let project = Project::empty().served_by(&server);

    let result = project
        .run_model("litellm:gpt-4o")
        .flags("--timeout 1s")
        .result();

    assert_eq!(
        (result.reason, result.cost),
        (Some(Reason::Timeout), Some(0.0))
    );
    let journal = project.journal_of(&result.run);
    assert!(journal.count("requested") <= 1);
}
