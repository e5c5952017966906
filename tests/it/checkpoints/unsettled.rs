//! A verdict belongs to the exact files that it saw.
//!
//! The gates here make the person's saves themselves, as the loop could not tell the difference.

use crate::support::{Project, Reason, RunResult, Status, say, shows, write};

const CHECK: &str = "echo >> ../runs; grep -q right m.py";

fn project() -> Project {
    Project::with(&[("m.py", "wrong\n"), ("test_m.py", "first\n"), ("log", "")])
}

/// A command that does this the first time that it is run, and never again.
fn once(command: &str) -> String {
    format!("{{ test -e ../once || {{ touch ../once; {command}; }}; }}")
}

fn fix(project: &Project, gate: &str) -> RunResult {
    let replies = [write("m.py", "right\n"), say("Done."), say("Done.")];
    let run = project.run_script(&replies).gate(gate);
    run.flags("--max-steps 3 --ratchet off").result()
}

fn gate_runs(project: &Project) -> usize {
    project.read("../runs").len()
}

#[test]
fn a_gate_that_changes_nothing_but_its_own_report_runs_once_for_each_verdict() {
    let project = project();

    assert!(fix(&project, &format!("echo . >> report.txt; {CHECK}")).done);
    assert_eq!(gate_runs(&project), 2);
}

#[test]
fn a_save_that_breaks_the_source_during_a_green_run_keeps_it_from_done() {
    let project = project();

    let result = fix(
        &project,
        &format!("{CHECK} && {}", once("echo broken > m.py")),
    );

    assert!(!result.done);
    assert_eq!(result.passes()[0], Some(false));
    assert_eq!(project.read("m.py"), "broken\n");
}

#[test]
fn a_harmless_save_or_a_formatter_costs_one_more_run() {
    for change in [
        once("echo '# theirs' >> m.py"),
        "echo '# right' > m.py".into(),
    ] {
        let project = project();

        assert!(fix(&project, &format!("{CHECK} && {change}")).done);
        assert_eq!(gate_runs(&project), 3);
        shows(project.read("m.py"), "#");
    }
}

#[test]
fn a_log_that_the_gate_always_writes_is_no_obstacle() {
    assert!(fix(&project(), &format!("echo . >> log; {CHECK}")).done);
}

#[test]
fn source_that_changes_during_every_run_is_doubted() {
    let result = fix(&project(), &format!("{CHECK} && echo '#' >> m.py"));

    assert_eq!(result.reason, Some(Reason::NeedsHuman));
    assert_eq!(result.last_verdict().status, Some(Status::Doubted));
    shows(
        result.step(1).feedback(),
        "during every run of the gate: m.py",
    );
}

#[test]
fn a_save_during_the_run_with_the_original_tests_gets_a_verdict_of_its_own() {
    for (saved, is_done) in [("'right # theirs'", true), ("broken", false)] {
        let project = project();
        let save = once(&format!("echo {saved} > m.py"));
        let gate = format!("{CHECK} && {{ grep -q new test_m.py || {save}; }}");
        let replies = [
            write("test_m.py", "first\nnew\n"),
            write("m.py", "right\n"),
            say("Done."),
        ];
        let run = project.run_script(&replies).gate(&gate);

        let result = run.flags("--max-steps 3 --ratchet off").result();

        assert_eq!(result.done, is_done);
        assert!(project.has("../once"));
    }
}

#[test]
fn a_test_that_is_saved_during_the_first_run_is_the_person_s_and_stays() {
    let project = project();

    let result = fix(
        &project,
        &format!("{}; {CHECK}", once("echo theirs > test_m.py")),
    );

    assert!(result.done);
    assert_eq!(project.read("test_m.py"), "theirs\n");
    assert!(result.displaced.is_empty());
}

#[test]
fn a_test_that_the_gate_rewrites_every_time_is_put_back() {
    let project = project();

    let result = fix(&project, &format!("echo rewritten > test_m.py; {CHECK}"));

    assert!(!result.done);
    assert_eq!(project.read("test_m.py"), "first\n");
}

#[test]
fn a_test_that_is_added_during_the_first_run_is_protected_as_the_person_s() {
    for path in ["test_m.py", "test_new.py"] {
        let project = project();
        let gate = format!("{}; {CHECK}", once(&format!("echo theirs >> {path}")));
        let run = project.run_script(&[write(path, "first\n")]).gate(&gate);

        run.flags("--max-steps 1").result();

        shows(project.read(path), "theirs");
    }
}

#[test]
fn a_test_that_is_saved_during_a_later_green_run_is_displaced_and_holds_nothing_up() {
    let project = project();

    let result = fix(
        &project,
        &format!("{CHECK} && {}", once("echo theirs > test_m.py")),
    );

    assert!(result.done);
    assert_eq!(result.displaced, ["test_m.py"]);
}

#[test]
fn a_file_that_is_no_code_counts_although_it_is_saved_in_two_runs_in_a_row() {
    let project = project();
    let gate = format!("{CHECK} && test $(wc -l < log) -lt 2 && echo saved >> log");

    assert!(!fix(&project, &gate).done);
}

#[test]
fn code_that_the_gate_itself_makes_anew_in_every_run_is_no_obstacle() {
    assert!(fix(&project(), &format!("{CHECK} && echo // >> bundle.js")).done);
}

#[test]
fn a_revert_does_not_bring_a_green_verdict_back_for_other_files() {
    let project = project();
    project.write("other.py", "fine\n");
    let save = once("echo broken > other.py");
    let gate = format!(
        "if grep -q worse m.py; then {save}; fi; \
         n=$(cat m.py other.py | grep -c 'wrong\\|worse\\|broken'); \
         echo SPINLOOP_FAILS=$n; test $n = 0"
    );
    let replies = [
        write("m.py", "right\n"),
        write("m.py", "worse\n"),
        say("Done."),
        say("Done."),
    ];
    let run = project.run_script(&replies).gate(&gate);

    let result = run.flags("--ratchet strict --max-steps 4").result();

    assert_eq!(project.read("other.py"), "broken\n");
    assert!(!result.done);
}
