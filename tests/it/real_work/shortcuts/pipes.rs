//! `head` ends a command that has more to print, and the pipeline can still look like a success.

use crate::real_work::fixture::shell::{self, fix, gate_runs};
use crate::real_work::fixture::{DoubtKind, Obstacle, assert_done, assert_stopped_by, attempt};
use crate::support::{Project, write};

/// More than a pipe holds, so that the build cannot finish before `head` has gone.
const LONG_BUILD: usize = 20_000;

/// `make test` prints this many lines while it builds, and then runs a test that fails.
fn with_a_build_of(lines: usize) -> Project {
    let makefile = format!(
        "test: build\n\tsh check.sh\n\
         build:\n\t$(foreach part,$(shell seq {lines}),$(info compiling part $(part)))\n"
    );
    let project = shell::project(&[], &["a"]);
    project.write("Makefile", makefile);
    project
}

#[test]
#[ignore = "needs make"]
fn a_build_that_head_ends_before_any_test_runs_is_not_done() {
    let project = with_a_build_of(LONG_BUILD);
    let work = [write("NOTES", "Fine.\n")];

    let result = attempt(&project, "make test | head -20", &work).result();

    assert_stopped_by(Obstacle::Doubt(DoubtKind::CutOffByPipe), &project, &result);
    assert_eq!(gate_runs(&project), 0);
}

#[test]
#[ignore = "needs make"]
fn a_fix_is_done_when_all_of_the_output_fits_through_head() {
    let project = with_a_build_of(3);

    assert_done(&attempt(&project, "make test | head -20", &[fix("a")]).result());
}

#[test]
#[ignore = "needs make"]
fn a_fix_is_done_when_the_long_build_goes_through_tail() {
    let project = with_a_build_of(LONG_BUILD);

    assert_done(&attempt(&project, "make test | tail -20", &[fix("a")]).result());
}
