//! Whatever is overwritten without our being sure whose it was is named, and can be brought back.
//!
//! To the loop, a save by the person during a command is the same as a write by that command. So
//! the commands here make those saves themselves.

use crate::support::{Project, Reply, TODO, lacks, say, shell, shows, shows_all, todo, write};

const RESCUE: &str = "restore last --displaced";

fn with_notes() -> Project {
    Project::with(&[("todo.txt", "a\n"), ("notes", "first\n")])
}

/// What a run prints in which every worse step is reverted.
fn strict_run(project: &Project, replies: &[Reply]) -> String {
    let run = project.run_script(replies).unconfined().gate(TODO);
    let run = run.flags("--ratchet strict --max-steps");
    let output = run.arg(replies.len().to_string()).output();
    output.stderr + &output.stdout
}

fn worse_with_a_save(text: &str) -> Reply {
    shell(&format!("echo b >> todo.txt; echo {text} > notes"))
}

#[test]
fn a_save_that_a_revert_takes_along_is_named_at_the_end_and_comes_back() {
    let project = with_notes();

    let printed = strict_run(&project, &[worse_with_a_save("theirs")]);

    assert_eq!(project.read("notes"), "first\n");
    shows_all(&printed, &["saved there: notes, todo.txt", "--displaced"]);
    project.spinloop(RESCUE).succeeds();
    assert_eq!(project.read("notes"), "theirs\n");
    shows(project.spinloop(RESCUE).succeeds().stdout, "nothing");
}

#[test]
fn a_revert_of_the_model_s_own_edits_displaces_nothing() {
    let project = with_notes();

    let printed = strict_run(&project, &[todo("a\nb\n")]);

    shows(&printed, "reverted");
    lacks(&printed, "displaced");
    shows(project.spinloop(RESCUE).succeeds().stdout, "nothing");
}

#[test]
fn of_several_versions_the_latest_takes_its_place_and_the_others_lie_beside_it() {
    let project = with_notes();
    strict_run(
        &project,
        &[worse_with_a_save("one"), worse_with_a_save("two")],
    );

    project.spinloop(RESCUE).succeeds();

    assert_eq!(project.read("notes"), "two\n");
    assert_eq!(project.read("notes.displaced-1"), "one\n");
}

#[test]
fn a_file_that_the_person_has_written_since_stays_as_it_is() {
    let project = with_notes();
    strict_run(&project, &[worse_with_a_save("theirs")]);
    project.write("notes", "newer");

    project.spinloop(RESCUE).succeeds();

    assert_eq!(project.read("notes"), "newer");
    assert_eq!(project.read("notes.displaced-1"), "theirs\n");
}

#[test]
fn a_test_that_is_saved_during_a_command_or_a_later_gate_is_put_back_and_can_be_rescued() {
    let save = "echo theirs > test_m.py";
    let in_a_later_gate = format!("if [ -e later ]; then {save}; fi; false");
    for (reply, gate) in [
        (shell(save), "false"),
        (write("later", ""), &in_a_later_gate),
    ] {
        let project = Project::with(&[("test_m.py", "first\n")]);
        let run = project.run_script(&[reply]).unconfined().gate(gate);

        let result = run.flags("--max-steps 1").result();

        assert_eq!(project.read("test_m.py"), "first\n");
        assert_eq!(result.displaced, ["test_m.py"]);
        project.spinloop(RESCUE).succeeds();
        assert_eq!(project.read("test_m.py"), "theirs\n");
    }
}

#[test]
fn a_save_over_a_file_that_is_swapped_out_can_be_rescued() {
    let project = Project::with(&[("test_m.py", "old\n"), ("m.py", "0\n")]);
    let gate = "if grep -q new test_m.py && grep -q 0 m.py; then echo theirs > m.py; fi; \
                grep -q 1 m.py";
    let replies = [
        write("m.py", "1\n"),
        write("test_m.py", "old\nnew\n"),
        say("Done."),
    ];

    let result = project.run_script(&replies).gate(gate).result();

    assert!(result.done);
    assert_eq!(project.read("m.py"), "1\n");
    project.spinloop(RESCUE).succeeds();
    assert_eq!(project.read("m.py"), "theirs\n");
}

#[test]
fn a_command_displaces_the_person_s_edit_only_if_it_drops_their_lines() {
    let displaced_by = |command: &str| {
        let project = with_notes();
        let run = project.run_script(&[todo(""), shell(command)]);
        run.unconfined().flags("--max-steps 1").result();
        project.write("notes", "first\ntheirs\n");
        project
            .spinloop("resume last --max-steps 2")
            .result()
            .displaced
    };

    assert_eq!(displaced_by("echo first > notes"), ["notes"]);
    assert!(displaced_by("echo more >> notes").is_empty());
}

#[test]
fn what_a_restore_overwrites_of_later_work_is_named_and_can_be_rescued() {
    let project = with_notes();
    project.run_script(&[write("notes", "second")]).result();
    project.write("notes", "theirs");

    let restored = project.spinloop("restore last --at 0").succeeds();

    shows(restored.stderr, "may be yours, in notes");
    project.spinloop(RESCUE).succeeds();
    assert_eq!(project.read("notes"), "theirs");
}

#[test]
fn a_restore_takes_a_step_or_the_displaced_files_and_not_both() {
    let project = with_notes();

    project.spinloop("restore last").gets_refused(&["--at"]);
    let both = project.spinloop(RESCUE).flags("--at 0");
    both.gets_refused(&["cannot be used with"]);
}

#[test]
fn one_file_can_be_rescued_without_the_model_s_failed_work() {
    let project = with_notes();
    strict_run(&project, &[worse_with_a_save("theirs")]);

    project
        .spinloop(RESCUE)
        .arg("other")
        .gets_refused(&["no file called other"]);
    project.spinloop(RESCUE).arg("notes").succeeds();

    assert_eq!(
        [project.read("notes"), project.read("todo.txt")],
        ["theirs\n", "a\n"]
    );
}

#[test]
fn a_rescue_never_overwrites_an_earlier_one() {
    let project = with_notes();
    strict_run(&project, &[worse_with_a_save("theirs")]);
    project.write("notes", "newer");
    project.write("notes.displaced-1", "earlier");

    project.spinloop(RESCUE).succeeds();

    assert_eq!(project.sh("cat notes.*"), "earliertheirs\n");
}

#[test]
fn an_edit_from_the_middle_of_the_run_is_named_when_a_restore_or_a_fork_drops_it() {
    for going_back in ["restore last --at 0", "fork last --at 0 --max-steps 1"] {
        let project = with_notes();
        let run = project.run_script(&[write("notes", "second\n")]);
        run.flags("--max-steps 1").result();
        project.write("notes", "second\ntheirs\n");
        project.spinloop("resume last --max-steps 2").result();

        project.spinloop(going_back).output();

        lacks(&project.read("notes"), "theirs");
        project.spinloop(RESCUE).succeeds();
        assert_eq!(project.read("notes"), "second\ntheirs\n");
    }
}

#[test]
fn a_save_during_the_gate_is_named_when_a_command_wipes_it_and_the_gate_s_report_is_not() {
    let project = with_notes();
    let gate = "date +%N >> report; if [ -e later ]; then echo theirs >> notes; fi; false";
    let replies = [
        write("later", ""),
        shell("rm later report; echo first > notes"),
    ];
    let run = project.run_script(&replies).unconfined().gate(gate);

    assert_eq!(run.flags("--max-steps 2").result().displaced, ["notes"]);
}
