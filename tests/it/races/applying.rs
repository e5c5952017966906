//! `apply` merges a copy's work into the person's files, all of it or none.

use super::undoing;
use crate::support::{Project, TODO, lacks, shell, shows, shows_all, todo, write};

const LINES: &str = "1\n2\n3\n4\n5\n";

/// A repository, and a finished race whose winner has changed, made and deleted a file.
fn raced() -> Project {
    let project = Project::with(&[("todo.txt", "a\n"), ("code", LINES), ("old", "old\n")]);
    project.commit_all();
    let work = [
        write("code", "one\n2\n3\n4\n5\n"),
        shell("rm old; mkdir bin; echo true > bin/new; chmod +x bin/new"),
        todo(""),
    ];
    project.race(&[&work]).gate(TODO).unconfined().succeeds();
    project
}

#[test]
fn work_is_merged_with_later_edits_and_can_be_undone() {
    let project = raced();
    project.write("code", "1\n2\n3\n4\nfive\n");

    let printed = project.spinloop("apply last").succeeds().stdout;

    assert_eq!(project.read("code"), "one\n2\n3\n4\nfive\n");
    project.sh("./bin/new; test ! -e old");
    undoing(&project, &printed).succeeds();
    assert_eq!(project.sh("git status --short"), " M code\n");
    assert_eq!(project.read("code"), "1\n2\n3\n4\nfive\n");
}

#[test]
fn last_is_the_winner_although_a_loser_has_ended_after_it() {
    let project = Project::todo("a\n");
    let branches: [&[_]; 2] = [&[todo("")], &[write("junk", "")]];
    let race = project.race(&branches).gate(TODO);
    race.flags("--jobs 1 --pick smallest --max-steps 2")
        .succeeds();

    project.spinloop("apply last").succeeds();

    assert_eq!(project.read("todo.txt"), "");
    assert!(!project.has("junk"));
}

#[test]
fn a_conflict_is_named_and_changes_nothing() {
    let project = raced();
    project.write("code", "uno\n2\n3\n4\n5\n");
    project.write("old", "still needed\n");

    let output = project.spinloop("apply last").output();

    assert_eq!(output.status, 1);
    shows_all(
        &output.stderr,
        &[
            "code: you have changed the same lines",
            "old: the run deletes it",
        ],
    );
    assert_eq!(project.sh("git status --short"), " M code\n M old\n");
}

#[test]
fn a_file_where_the_work_needs_a_folder_is_a_conflict() {
    let project = raced();
    project.write("bin", "mine\n");

    let output = project.spinloop("apply last").output();

    assert_eq!(output.status, 1, "{}", output.stderr);
    assert_eq!(project.sh("git status --short"), "?? bin\n");
}

#[test]
fn applying_twice_changes_nothing_more() {
    let project = raced();
    let apply = || {
        project
            .spinloop("apply")
            .arg(project.latest_race())
            .succeeds()
    };
    apply();

    shows(apply().stdout, "already");
}

#[test]
fn a_commit_holds_the_work_and_nothing_that_the_person_has_staged_or_edited() {
    let project = raced();
    project.write("code", "1\n2\n3\n4\nfive\n");
    project.write("staged", "mine\n");
    project.sh("git add staged");

    project.spinloop("apply last --commit").succeeds();

    let changed = project.sh("git show --name-status --format=");
    assert_eq!(changed, "A\tbin/new\nM\tcode\nD\told\nM\ttodo.txt\n");
    assert_eq!(project.sh("git show HEAD:code"), "one\n2\n3\n4\n5\n");
    assert_eq!(project.sh("git status --short"), " M code\nA  staged\n");
    let message = project.sh("git log -1 --format=%B");
    shows_all(&message, &["Do it.\n\n", "verified by a command"]);
}

#[test]
fn work_that_builds_on_uncommitted_work_is_applied_but_not_committed() {
    let project = Project::todo("a\n");
    project.commit_all();
    project.write("todo.txt", "b\n");
    project.race(&[&[todo("")]]).gate(TODO).succeeds();

    project
        .spinloop("apply last --commit")
        .gets_refused(&["not committed"]);

    assert_eq!(project.read("todo.txt"), "b\n");
    project.spinloop("apply last").succeeds();
    assert_eq!(project.read("todo.txt"), "");
}

#[test]
fn a_worktree_s_and_a_fork_s_work_is_applied_alike() {
    let project = Project::todo("a\n");
    project.commit_all();
    let run = project.run_script(&[todo("")]).gate(TODO);
    let first = run.flags("--worktree").result().run;
    let fork = project.spinloop(&format!("fork {first} --at 0 --workdir ../fork"));
    let second = fork.replies(&[write("more", "x"), todo("")]).result().run;

    project.spinloop("apply").arg(first).succeeds();
    assert_eq!(project.sh("git status --short"), " M todo.txt\n");
    project.spinloop("apply").arg(second).succeeds();
    assert_eq!(project.read("more"), "x");
}

#[test]
fn what_the_gate_leaves_in_a_copy_stays_there() {
    let project = Project::todo("a\n");
    let gate = format!("date > gate.log; {TODO}");
    project.race(&[&[todo("")]]).gate(&gate).succeeds();

    let printed = project.spinloop("apply last").succeeds().stdout;

    lacks(&printed, "gate.log");
}

#[test]
fn a_run_in_the_person_s_own_folder_has_nothing_to_apply() {
    let project = Project::todo("a\n");
    project.run_script(&[todo("")]).gate(TODO).succeeds();

    project
        .spinloop("apply last")
        .gets_refused(&["not in a copy"]);
}

#[test]
fn line_ends_are_committed_as_git_would() {
    let project = Project::with(&[("todo.txt", "a\n"), (".gitattributes", "*.bat eol=crlf\n")]);
    project.write("old.bat", "1\r\n2\r\n");
    project.commit_all();
    let work = shell(r"printf '1\r\ntwo\r\n' > old.bat; printf 'new\r\n' > new.bat; : > todo.txt");
    project.race(&[&[work]]).gate(TODO).unconfined().succeeds();

    project.spinloop("apply last --commit").succeeds();

    assert_eq!(
        project.sh("git show HEAD:old.bat HEAD:new.bat"),
        "1\ntwo\nnew\n"
    );
    assert_eq!(project.read("old.bat"), "1\r\ntwo\r\n");
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
fn a_commit_that_cannot_be_made_rightly_changes_nothing() {
    for (obstacle, words) in [
        (
            "echo 'code filter=crypt' > .git/info/attributes",
            "has a git filter",
        ),
        ("touch .git/$(git symbolic-ref HEAD).lock", "cannot commit"),
        ("touch .git/index.lock", "cannot commit"),
    ] {
        let project = raced();
        project.sh(obstacle);

        let output = project.spinloop("apply last --commit").output();

        shows(output.stderr, words);
        assert_eq!(
            project.sh("git status --short; git log --format=%s"),
            "first\n"
        );
    }
}
