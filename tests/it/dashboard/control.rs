//! Steering from the page needs `--control`, and cannot start anything.

use serde_json::json;

use super::Dashboard;
use crate::support::{Background, Project, Reason, say, shell, shows, until, write};

/// A run without a screen that asks whether it may run two commands, and its address for orders.
fn asking(project: &Project) -> (Background, String) {
    let replies = [shell("touch first"), shell("touch second"), say("Done.")];
    let running = project.run_script(&replies).flags("--attended").spawn();
    project.wait_for_event("asked");
    (
        running,
        format!("/api/runs/{}/control", project.runs()[0].run),
    )
}

#[test]
fn without_control_a_change_is_refused() {
    let project = Project::empty();
    let (_running, control) = asking(&project);
    let dashboard = Dashboard::start(&project, "--no-open");

    let response = dashboard
        .post(&control, &json!({"action": "cancel"}))
        .send();

    assert_eq!(response.status, 403);
    shows(response.body, "--control");
    assert_eq!(project.sh("cat ../data/runs/*/inbox"), "");
}

#[test]
fn only_a_small_json_post_with_the_token_changes_anything() {
    let project = Project::empty();
    let (running, control) = asking(&project);
    let dashboard = Dashboard::start(&project, "--no-open --control");
    let cancel = || dashboard.post(&control, &json!({"action": "cancel"}));
    let huge = json!({"action": "message", "text": "x".repeat(70_000)});

    for (request, status) in [
        (cancel().without("Authorization"), 401),
        (cancel().with("Content-Type", "text/plain"), 415),
        (dashboard.get(&format!("{control}?action=cancel")), 405),
        (
            dashboard.post(&control, &json!({"action": "switch_model"})),
            422,
        ),
        (dashboard.post(&control, &huge), 413),
    ] {
        assert_eq!(request.send().status, status);
    }
    assert_eq!(project.sh("cat ../data/runs/*/inbox"), "");

    assert_eq!(cancel().send().status, 200);
    assert_eq!(running.wait(), Some(130));
}

#[test]
fn an_answer_counts_only_once_and_only_for_the_question_that_was_shown() {
    let project = Project::empty();
    let (running, control) = asking(&project);
    let dashboard = Dashboard::start(&project, "--no-open --control");
    let answer = |action: &str, question: &str| {
        let order = json!({"action": action, "question": question, "text": "Not that."});
        dashboard.post(&control, &order).send().status
    };

    assert_eq!(answer("text", "1"), 400);
    assert_eq!([answer("yes", "1"), answer("yes", "1")], [200, 400]);
    let run = project.runs().remove(0).run;
    until("the second question", || {
        project.journal_of(&run).count("asked") == 2
    });
    assert_eq!([answer("yes", "1"), answer("no", "2")], [400, 200]);

    running.wait();
    assert_eq!(project.sh("ls"), "first\n");
}

#[test]
fn a_run_that_has_ended_is_not_started_again() {
    let project = Project::empty();
    let run = project.run_script(&[say("Done.")]).result().run;
    let journal = project.journal_text(&run);
    let dashboard = Dashboard::start(&project, "--no-open --control");

    let message = json!({"action": "message", "text": "Go on."});
    let response = dashboard
        .post(&format!("/api/runs/{run}/control"), &message)
        .send();

    shows(response.body, "spinloop-tui resume");
    assert_eq!(project.journal_text(&run), journal);
}

#[test]
fn going_on_past_a_limit_takes_a_higher_one() {
    let project = Project::empty();
    let replies = [write("a", ""), write("b", ""), say("Done.")];
    let run = project.run_script(&replies);
    let running = run.flags("--attended --max-steps 2").spawn();
    project.wait_for_event("asked");
    let control = format!("/api/runs/{}/control", project.runs()[0].run);
    let dashboard = Dashboard::start(&project, "--no-open --control");
    let raise = |steps: &str, budget: &str| {
        let order = json!({
            "action": "raise", "question": "1", "max_steps": steps, "budget": budget, "timeout": "",
        });
        dashboard.post(&control, &order).send().body
    };

    shows(raise("2", "5"), "does not raise the limit");
    shows(raise("3", "abc"), "`abc` is not a sum in dollars");
    shows(raise("3", ""), "your answer is sent");

    running.wait();
    assert_eq!(project.replay("last").steps.len(), 3);
}

#[test]
fn a_race_is_cancelled_as_a_whole_and_only_with_control() {
    let project = Project::empty();
    let hangs = [shell("sleep 600")];
    let race = project.race(&[&hangs, &hangs]).gate("false");
    let running = race.unconfined().spawn();
    until("both branches", || project.runs().len() == 2);
    let cancel = format!("/api/races/{}/cancel", project.latest_race());
    let status_with = |flags| {
        let dashboard = Dashboard::start(&project, flags);
        dashboard.post(&cancel, &json!({})).send().status
    };

    assert_eq!(status_with("--no-open"), 403);
    assert_eq!(status_with("--no-open --control"), 200);

    running.wait();
    let reasons = Vec::from_iter(project.runs().into_iter().map(|run| run.reason));
    assert_eq!(reasons, [Some(Reason::Cancelled); 2]);
}

#[test]
fn a_detached_run_can_wait_at_a_breakpoint_only_if_it_is_attended() {
    let project = Project::empty();
    let paused = || {
        project
            .run_script(&[say("Done.")])
            .flags("--detach --paused")
    };
    paused().gets_refused(&["--attended"]);

    paused().flags("--attended").succeeds();
    project.wait_for_event("paused");
    let control = format!("/api/runs/{}/control", project.runs()[0].run);
    let dashboard = Dashboard::start(&project, "--no-open --control");
    let order = json!({"action": "continue"});
    assert_eq!(dashboard.post(&control, &order).send().status, 200);

    project.wait_for_event("ended");
}
