//! Checkpoints ignore what git ignores, however the repository is laid out.

use crate::support::{Project, say, shell};

/// The files that a command, which changes each of `paths`, is recorded to have changed.
fn recorded_of(project: &Project, paths: &str) -> Vec<String> {
    let command = format!("for path in {paths}; do echo more >> $path; done");
    let run = project.run_script(&[shell(&command), say("Done.")]);
    let changes = project.journal_of(&run.unconfined().result().run).changes();
    changes.into_iter().map(|change| change.path).collect()
}

fn repository() -> Project {
    let project = Project::with(&[("source", "")]);
    project.commit_all();
    project
}

#[test]
fn the_person_s_global_excludes_count_wherever_git_finds_them() {
    for setup in [
        "mkdir -p ~/.config/git; echo '*.swp' > ~/.config/git/ignore",
        "echo '*.swp' > ~/rules; git config --global core.excludesFile '~/rules'",
        "echo '*.swp' > ~/rules; git config core.excludesFile ~/rules",
    ] {
        let project = repository();
        project.sh(setup);

        assert_eq!(recorded_of(&project, "source a.swp"), ["source"], "{setup}");
    }
}

#[test]
fn a_repository_s_own_rule_wins_over_a_global_one() {
    let project = repository();
    project.write("../home/.config/git/ignore", "*.swp");
    project.write(".gitignore", "!a.swp");

    assert_eq!(recorded_of(&project, "a.swp b.swp"), ["a.swp"]);
}

#[test]
fn a_linked_worktree_has_its_repository_s_excludes() {
    let project = repository();
    project.sh("echo scratch > .git/info/exclude; cd ..; mv work main; \
                git -C main worktree add -q ../work");

    assert_eq!(recorded_of(&project, "source scratch"), ["source"]);
}

#[test]
fn a_tracked_file_that_a_rule_ignores_is_recorded_in_any_kind_of_index() {
    for (init, afterwards) in [
        ("", ":"),
        ("", "git update-index --split-index"),
        ("", "git sparse-checkout set --cone --sparse-index near"),
        ("--object-format=sha256", ":"),
    ] {
        let project = Project::with(&[("kept.gen", ""), ("near/a", ""), ("far/a", "")]);
        project.sh(&format!("git init -q {init} ."));
        project.commit_all();
        project.write(".gitignore", "*.gen");
        project.sh(afterwards);

        let recorded = recorded_of(&project, "kept.gen new.gen");

        assert_eq!(recorded, ["kept.gen"], "{init}{afterwards}");
    }
}
