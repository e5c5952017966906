//! Confirming the work swaps files, and nobody's version may be lost to that.

use super::fixture::shell::{self, GATE, RIGHT, WRONG, add_test, fix};
use super::fixture::{FINAL_ANSWER, assert_done, attempt};
use crate::support::{Project, Reason, say, shell, shows, write};

#[test]
fn a_swap_that_the_disk_refuses_costs_the_proof_and_not_the_work() {
    let project = shell::project(&[], &["a"]);
    project.write("util", "a file\n");

    let too_large = "dd if=/dev/null of=util/large bs=1 seek=20000000";
    let to_a_folder = shell(&format!(
        "rm util; mkdir util; touch util/new.sh; {too_large}"
    ));
    let work = [to_a_folder, fix("a"), fix("b"), add_test("b")];

    let result = attempt(&project, GATE, &work).result();

    assert_done(&result);
    assert_eq!(project.read("a.txt"), RIGHT);
    assert!(project.has("util/new.sh") && project.has("util/large"));
    shows(
        project.journal_of(&result.run).notes(),
        "proof may be too low",
    );
}

/// Kills a run while the model's new test runs on the original source.
fn killed_during_a_swap() -> Project {
    let project = shell::project(&[], &["a", "b"]);
    let waits_there = "if grep -q wrong a.txt && [ ! -e ../pid ]; then\n\
                       echo $$ > ../pid; while [ ! -e ../go-on ]; do sleep 0.05; done\n\
                       fi\n";
    let new_test = write("tests/new.sh", waits_there);
    let replies = [fix("a"), fix("b"), new_test, say(FINAL_ANSWER)];
    let run = project.run_script(&replies).gate(GATE).spawn();
    project.wait_for_pid("../pid");
    run.kill();
    project.write("../go-on", "");
    assert_eq!(project.read("a.txt"), WRONG);
    project
}

#[test]
fn the_model_s_files_come_back_when_a_run_that_died_in_a_swap_is_resumed() {
    let project = killed_during_a_swap();

    let result = project.spinloop("resume last").result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(project.read("a.txt"), RIGHT);
}

#[test]
fn a_file_that_the_person_has_edited_meanwhile_stays_theirs() {
    let project = killed_during_a_swap();
    project.write("a.txt", "right\nby hand\n");

    let result = project.spinloop("resume last").result();

    assert_eq!(project.read("a.txt"), "right\nby hand\n");
    assert_eq!(project.read("b.txt"), RIGHT);
    shows(project.journal_of(&result.run).notes(), "stay in a.txt");
}
