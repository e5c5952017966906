//! A race that is cut short, and goes on.

use serde_json::Value;

use super::hang;
use crate::support::server::{Server, chat};
use crate::support::{Project, Reason, TODO, say, todo, until};

#[test]
fn a_cancelled_race_starts_no_further_branch_and_can_be_resumed() {
    let project = Project::todo("a\n");
    let race = project.race(&[&[hang(&project, "../pid")], &[todo("")]]);
    let running = race.gate(TODO).unconfined().flags("--jobs 1").spawn();
    project.wait_for_pid("../pid");
    let id = project.latest_race();
    project
        .spinloop("resume")
        .arg(&id)
        .gets_refused(&["still going"]);

    project.spinloop("cancel").succeeds();

    assert_eq!(running.wait(), Some(130));
    assert_eq!(project.runs().len(), 1);
    let resumed = project.spinloop("resume").arg(&id).race_result();
    assert_eq!(resumed.reasons(), [Reason::Stalled, Reason::GoalMet]);
    assert_eq!(project.spinloop("replay").arg(&id).race_result(), resumed);
}

#[test]
fn stopping_one_branch_lets_the_next_start_from_the_files_of_the_start() {
    let project = Project::todo("a\n");
    let race = project.race(&[&[hang(&project, "../pid")], &[todo("")]]);
    let gate = format!("test ! -e later && {TODO}");
    let running = race.gate(&gate).unconfined().flags("--jobs 1").spawn();
    project.wait_for_pid("../pid");
    project.write("later", "");

    project.spinloop("cancel last").succeeds();

    assert_eq!(running.wait(), Some(0));
}

#[test]
fn branches_that_reached_a_limit_go_on_only_under_a_new_one() {
    let project = Project::todo("a\nb\n");
    let race = project.race(&[&[todo("b\n"), todo("")]]).gate(TODO);
    race.flags("--max-steps 1").race_result();
    let resume = || project.spinloop("resume").arg(project.latest_race());

    assert_eq!(resume().race_result().reasons(), [Reason::MaxSteps]);
    assert!(resume().flags("--max-steps 5").race_result().done);
}

#[test]
fn a_detached_race_is_followed_by_its_id() {
    let project = Project::todo("a\n");
    let race = project.race(&[&[todo("")]]).gate(TODO);

    let started: Value = race.flags("--detach").json();

    let id = started["race"].as_str().unwrap();
    project.spinloop("attach").arg(id).succeeds();
    project.spinloop("apply").arg(id).succeeds();
    assert_eq!(project.read("todo.txt"), "");
}

#[test]
fn a_paused_branch_that_is_ahead_keeps_no_money_from_the_others() {
    let replies = [todo("b\n"), say("Waiting."), todo(""), say("Done.")];
    let server = Server::answering(replies.map(|reply| chat(&reply)));
    let project = Project::todo("a\nb\n").served_by(&server);
    // The budget pays for the worst case of one request, and not of two.
    let race = project.spinloop("race Go. -m litellm:m --price 0,100 --max-output 1000");
    let race = race
        .flags("--budget 0.19 --attempts 2 --jobs 1 --max-steps 1")
        .gate(TODO);
    let result = race.race_result();
    let (ahead, behind) = (&result.runs[0].run, &result.runs[1].run);
    let resume = |run: &str| project.spinloop("resume --max-steps 9").arg(run);
    let _paused = resume(ahead).flags("--paused").spawn();
    until("the pause", || {
        project.journal_of(ahead).count("paused") > 0
    });

    assert!(resume(behind).flags("--timeout 1m").result().done);
}
