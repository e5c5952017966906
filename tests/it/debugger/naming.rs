//! A run, a step or a workdir that cannot be found is refused, and nothing changes.

use crate::support::{Project, say, todo};

/// The id of a run of two steps in the folder `sub`, which wrote "1" to `todo.txt` there.
fn run_in_subfolder(project: &Project) -> String {
    project.write("sub/todo.txt", "0");
    let run = project.run_script(&[todo("1"), say("Done.")]);
    run.flags("--workdir sub").result().run
}

#[test]
fn a_step_that_the_run_never_took_is_refused_with_the_range() {
    let project = Project::empty();
    let run = run_in_subfolder(&project);

    let restore = project.spinloop("restore --at 9").arg(run);

    restore.gets_refused(&["no step 9", "0 to 2"]);
    assert_eq!(project.read("sub/todo.txt"), "1");
}

#[test]
fn a_prefix_that_fits_two_runs_is_refused() {
    let project = Project::empty();
    let run = run_in_subfolder(&project);
    let prefix = &run[..4];
    project.sh(&format!("cp -r ../data/runs/{run} ../data/runs/{prefix}x"));

    let replay = project.spinloop("replay").arg(prefix);

    replay.gets_refused(&["ambiguous"]);
}

#[test]
fn a_workdir_that_has_moved_is_neither_changed_nor_made_again() {
    let project = Project::empty();
    let run = run_in_subfolder(&project);
    project.sh("mv sub moved");

    for line in ["restore --at 0", "fork --at 0", "resume"] {
        project
            .spinloop(line)
            .arg(&run)
            .gets_refused(&["has moved"]);
    }

    assert_eq!(project.read("moved/todo.txt"), "1");
    assert!(!project.has("sub"));
}
