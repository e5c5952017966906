//! Runs that go on without the command that started them.

use serde_json::Value;

use crate::support::{Project, Reason, TODO, shell, todo};

#[test]
fn a_detached_run_outlives_its_command() {
    let project = Project::todo("a\n");
    let replies = [shell("until test -e ../go; do sleep 0.01; done"), todo("")];
    let run = project.run_script(&replies).gate(TODO).unconfined();

    let started: Value = run.flags("--detach").json();

    let id = started["run"].as_str().unwrap();
    assert_eq!(project.runs()[0].reason, None);
    project.write("../go", "");
    project.wait_for_event("ended");
    assert!(project.replay(id).done);
}

#[test]
fn bad_input_is_refused_before_anything_is_left_going() {
    let project = Project::empty();

    project
        .run_model("nobody:m")
        .flags("--detach")
        .gets_refused(&["nobody"]);
}

#[test]
fn with_several_live_runs_a_bare_command_has_to_be_told_which() {
    let project = Project::with(&[("one/x", ""), ("two/x", "")]);
    let live_run = |folder: &str| {
        let hang = shell(&format!("echo $$ > ../../{folder}.pid; sleep 999"));
        let run = project.run_script(&[hang]).unconfined();
        let running = run.option("--workdir", folder).spawn();
        project.wait_for_pid(&format!("../{folder}.pid"));
        running
    };
    let _running = [live_run("one"), live_run("two")];
    let [newer, older] = [0, 1].map(|place| project.runs().remove(place).run);

    for command in ["cancel", "attach"] {
        project
            .spinloop(command)
            .gets_refused(&["2 runs are live", &newer, &older]);
    }

    project.spinloop("cancel").arg(newer).succeeds();
    project
        .spinloop("cancel")
        .gets_refused(&["live below this folder"]);
    project.spinloop("cancel --workdir one").succeeds();
    assert_eq!(project.replay(&older).reason, Some(Reason::Cancelled));
}
