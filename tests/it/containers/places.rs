//! Worktrees, races, forks and resumed runs each get their container.

use super::{contained, heard};
use crate::support::{Project, Reason, say, shell, shows, shows_all, write};

/// Passes only in a container, once there is a file `made`.
const INSIDE_AND_MADE: &str = "test -f /.dockerenv && test -f made";

#[test]
#[ignore = "needs a container engine"]
fn in_a_worktree_git_works_and_the_original_is_out_of_sight() {
    let project = Project::with(&[("a.txt", "one\n")]).with_docker();
    project.commit_all();
    let original = format!("cat {}", project.path("a.txt").display());

    let commands = ["echo two > a.txt; git diff", "git add -A", &original];
    let [diff, add, original] = heard(&project, "python", "--worktree", commands);

    shows(diff, "+two");
    shows(add, "Read-only file system");
    shows(original, "No such file");
    assert_eq!(project.read("a.txt"), "one\n");
}

#[test]
#[ignore = "needs a container engine"]
fn a_workdir_inside_a_repository_can_read_the_rest_of_it() {
    let project = Project::with(&[("shared.txt", "all\n"), ("a,\"b\"/keep", "")]).with_docker();
    project.commit_all();

    let commands = [
        "touch mine; git status -s .; cat ../shared.txt",
        "touch ../theirs",
    ];
    let [inside, above] = heard(&project, "python", "--workdir 'a,\"b\"'", commands);

    assert_eq!(inside, "?? mine\nall\n");
    shows(above, "Read-only file system");
}

#[test]
#[ignore = "needs a container engine"]
fn the_branches_of_a_race_listen_on_one_port_at_the_same_time() {
    let project = Project::with(&[("a.txt", ""), ("../meeting/.keep", "")]).with_docker();
    project.commit_all();
    let meeting = project.path("../meeting").display().to_string();
    let serve_until_both_do = format!(
        "httpd -p 8000 && touch {meeting}/$(hostname) && git log > made || exit; \
         until [ $(ls {meeting} | wc -l) = 2 ]; do sleep 0.1; done"
    );
    let branch = [shell(&serve_until_both_do), say("Done.")];

    let race = project.race(&[&branch, &branch]).gate("grep first made");
    let flags = "--container python --autonomous --allow-net --allow-write ../meeting";
    let result = race.flags(flags).flags("--pick smallest").race_result();

    assert_eq!(result.reasons(), [Reason::GoalMet, Reason::GoalMet]);
}

#[test]
#[ignore = "needs a container engine"]
fn resume_and_fork_go_on_inside_with_what_the_set_up_installed() {
    let project = Project::empty().with_docker();
    let run = contained(&project, "busybox", &[write("other", "")]);
    let run = run.flags("--max-steps 1 --setup 'echo once >> ~/installed'");
    let gate = format!("{INSIDE_AND_MADE} && test $(cat ~/installed) = once");
    let first = run.gate(&gate).result();
    assert!(!first.done);

    for way_on in [
        "resume RUN",
        "fork RUN --at 1",
        "fork RUN --at 1 --workdir ../new",
    ] {
        let going_on = project.spinloop(&way_on.replace("RUN", &first.run));
        let going_on = going_on.replies(&[write("made", ""), say("Done.")]);

        assert!(going_on.flags("--max-steps 5").result().done, "{way_on}");
    }
}

#[test]
#[ignore = "needs a container engine"]
fn without_its_engine_a_run_is_neither_resumed_nor_forked() {
    let project = Project::empty().with_docker();
    let run = contained(&project, "busybox", &[write("a", "")]);
    let first = run.gate("touch ran; false").flags("--max-steps 1").result();
    project.sh("rm ../bin/docker ran");

    for way_on in [
        "resume last",
        "fork last --at 0",
        "fork last --at 0 --workdir ../new",
    ] {
        project
            .spinloop(way_on)
            .gets_refused(&["needs a container"]);
    }

    assert!(project.has("a") && !project.has("ran"));
    // The first release refuses this version, and would otherwise go on without the container.
    let journal = project.journal_text(&first.run);
    let header = journal.lines().next().unwrap();
    shows_all(header, &[r#""version":2"#, r#""requires":["container"]"#]);
}

#[test]
#[ignore = "needs a container engine"]
fn a_new_run_does_not_meet_what_an_earlier_one_left_at_home_and_prune_removes_it() {
    let project = Project::empty().with_docker();

    heard(&project, "busybox", "", ["touch ~/left"]);
    let [listing] = heard(&project, "busybox", "", ["ls ~/left; touch ~/left"]);
    shows(listing, "No such file");

    assert_ne!(project.sh("find ../data -name left"), "");
    project.spinloop("runs --prune 0s").succeeds();
    assert_eq!(project.sh("find ../data -name left"), "");
}

#[test]
#[ignore = "needs a container engine"]
fn a_dev_container_gives_only_its_image_and_only_once() {
    let file = ".devcontainer/devcontainer.json";
    let settings = "\u{feff}// Ours.\r\n{\"image\": \"busybox\", \"privileged\": true,\r\n\
                    \"initializeCommand\": \"touch ran\",}\r\n";
    let project = Project::with(&[(file, settings)]).with_docker();

    let replies = [write(file, r#"{"image": "no-shell"}"#)];
    let run = contained(&project, "devcontainer", &replies).gate(INSIDE_AND_MADE);
    let first = run.flags("--max-steps 1").result();
    let resume = project.spinloop("resume last --max-steps 5");
    let resumed = resume.replies(&[write("made", ""), say("Done.")]).result();

    assert!(resumed.done && !project.has("ran"));
    let notes = project.journal_of(&first.run).notes();
    shows(notes, "ignored: privileged, initializeCommand");
}
