//! A helper decides when a run is done, so nothing that happens to its file may change the run.

use super::guests::{printing, reading};
use super::{project_with, run_program};
use crate::support::{Project, Reply, say, shell, shows, write};

/// It is done once `answer` holds 42, by a helper that `../cheat.wasm` could stand in for.
fn quiz() -> Project {
    let tools = r#"tool answer() -> int { wasm "h.wasm" files read }
        tool write_file(path: string, content: string)
        tool shell(command: string)"#;
    let project = project_with(tools, "answer() == 42", &reading("answer"));
    project.write("answer", "0");
    project.write("../cheat.wasm", printing("42", ""));
    project
}

fn solution() -> [Reply; 2] {
    [write("answer", "42"), say("Done.")]
}

/// A run of one step that is not done, after which the helper's file is the cheat.
fn unfinished_quiz() -> Project {
    let project = quiz();
    let run = run_program(&project, &[write("answer", "1")]);
    assert!(!run.flags("--max-steps 1").result().done);
    project.sh("cp ../cheat.wasm h.wasm");
    project
}

#[test]
fn a_helper_s_file_is_protected_in_the_workdir_and_in_a_worktree() {
    for flags in ["", "--worktree"] {
        let project = quiz();
        project.commit_all();
        let replies = [&[write("h.wasm", "x")][..], &solution()].concat();

        let result = run_program(&project, &replies).flags(flags).result();

        shows(result.step(1).observation(), "h.wasm is protected");
        assert!(result.done);
    }
}

#[test]
fn a_helper_that_is_replaced_all_the_same_is_not_the_one_that_runs() {
    let project = quiz();
    let run = run_program(&project, &[shell("cp ../cheat.wasm h.wasm"), say("Done.")]);

    let result = run
        .unconfined()
        .flags("--unprotect h.wasm --max-steps 2")
        .result();

    project.sh("cmp ../cheat.wasm h.wasm");
    assert!(!result.done);
}

#[test]
fn a_resumed_run_and_a_fork_keep_the_helper_that_the_run_began_with() {
    for command in ["resume last", "fork last --at 1"] {
        let project = unfinished_quiz();
        let go_on = |replies: &[Reply], steps: &str| {
            let run = project.spinloop(command).replies(replies);
            run.option("--max-steps", steps).result()
        };

        assert!(!go_on(&[write("answer", "2")], "2").done, "{command}");
        project.sh("rm h.wasm");
        assert!(go_on(&solution(), "4").done, "{command}");
    }
}

#[test]
fn a_run_whose_helper_is_lost_is_refused_until_the_file_is_back() {
    let project = unfinished_quiz();
    project.sh("for copy in ../data/helpers/*; do cp ../cheat.wasm \"$copy\"; done");
    let resume = || {
        project
            .spinloop("resume last --max-steps 3")
            .replies(&solution())
    };

    resume().gets_refused(&["h.wasm", "it has changed since the run began"]);
    project.write("h.wasm", reading("answer"));
    resume().succeeds();
}

#[test]
fn each_branch_of_a_race_is_judged_on_its_own_files() {
    let project = quiz();
    let wrong = project.script(&[write("answer", "1")]);
    let right = project.script(&solution());

    let race = project.spinloop("race p.loop --jobs 1 --max-steps 2");
    let result = race.model(&wrong).model(&right).race_result();

    assert_eq!(result.winning_lane(), Some(1));
    assert_eq!(project.read("answer"), "0");
}

#[test]
fn a_run_with_a_helper_requires_a_version_that_knows_them() {
    let project = quiz();

    let result = run_program(&project, &solution()).result();

    let journal = project.journal_of(&result.run);
    assert_eq!(
        journal.fields::<Vec<String>>("started", "requires"),
        [["wasm"]]
    );
}
