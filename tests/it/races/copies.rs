//! What a working copy holds, what it never touches, and how copies are cleared away.

use serde_json::{Value, json};

use crate::support::{Invocation, Project, TODO, call, shell, shows, todo};

/// A repository with an ignored dependency, whose launcher and link both name the project's place.
fn with_dependencies() -> Project {
    let project = Project::with(&[
        ("todo.txt", "a\n"),
        ("packages/own/index", "own\n"),
        (".gitignore", "node_modules\n.env\n"),
        (".env", "TOKEN=1\n"),
        ("node_modules/left-pad/index", "pad\n"),
    ]);
    project.sh(r#"
        ln -s "$PWD/packages/own" node_modules/own
        mkdir node_modules/.bin
        echo "cat $PWD/todo.txt" > node_modules/.bin/list
    "#);
    project.commit_all();
    project
}

/// Each way to get a copy, with a model that changes a linked package and a dependency there.
fn in_every_kind_of_copy(gate: &str, check: impl Fn(&Project, Invocation)) {
    let work = [
        shell("echo changed > packages/own/index; echo x >> node_modules/left-pad/index"),
        todo(""),
    ];
    let gate = format!("{gate} && {TODO}");

    let project = with_dependencies();
    check(&project, project.race(&[&work]).gate(&gate).unconfined());

    let project = with_dependencies();
    let run = project.run_script(&work).gate(&gate).unconfined();
    check(&project, run.flags("--worktree"));

    let project = with_dependencies();
    project.run_script(&[]).gate(&gate).unconfined().result();
    check(
        &project,
        project
            .spinloop("fork last --at 0 --workdir ../fork")
            .replies(&work),
    );
}

#[test]
fn a_copy_has_dependencies_of_its_own_that_lead_to_its_own_code() {
    let gate =
        r#"grep -q changed node_modules/own/index && test -z "$(sh node_modules/.bin/list)""#;
    in_every_kind_of_copy(gate, |project, run| {
        run.succeeds();

        assert_eq!(project.read("node_modules/left-pad/index"), "pad\n");
        assert_eq!(project.sh("git status --short"), "");
    });
}

#[test]
fn a_copy_gets_what_is_carried_and_is_set_up_once() {
    in_every_kind_of_copy(
        r#"test "$(cat node_modules/made)" = TOKEN=1"#,
        |project, run| {
            let run = run.option("--setup", "cat .env >> node_modules/made");
            run.flags("--carry .env").succeeds();

            assert!(!project.has("node_modules/made"));
        },
    );
}

#[test]
fn a_set_up_that_fails_is_refused_and_leaves_no_copy() {
    in_every_kind_of_copy("true", |project, run| {
        run.option("--setup", "cat .env")
            .gets_refused(&["--setup failed", ".env", "--carry"]);

        assert_eq!(statuses(project), Vec::<String>::new());
        assert!(!project.has("../fork/todo.txt"));
    });
}

#[test]
fn git_works_in_a_copy() {
    in_every_kind_of_copy("git diff --name-only | grep -q todo.txt", |_, run| {
        run.succeeds();
    });
}

#[test]
fn a_race_starts_from_uncommitted_work_and_its_commits_stay_in_the_copy() {
    let project = with_dependencies();
    project.write("packages/own/index", "edited\n");
    project.write("untracked", "new\n");
    let gate = format!("grep -q edited packages/own/index && test -e untracked && {TODO}");
    let work = [todo(""), shell("git commit -qam work")];

    project.race(&[&work]).gate(&gate).unconfined().succeeds();

    assert_eq!(project.sh("git log --all --format=%s"), "first\n");
}

#[test]
fn a_gate_that_names_the_project_s_folder_tests_the_copy() {
    let project = Project::todo("a\n");
    let gate = format!("cd {} && {TODO}", project.path("").display());

    project.race(&[&[todo("")]]).gate(&gate).succeeds();
}

#[test]
fn a_race_in_a_part_of_a_repository_has_the_rest_around_it() {
    let project = Project::with(&[("part/todo.txt", "a\n"), ("shared", "")]);
    project.commit_all();
    let race = project
        .race(&[&[todo("")]])
        .gate(&format!("test -e ../shared && {TODO}"));

    let winner = race.flags("--workdir part").race_result().winner.unwrap();

    project.spinloop("apply --commit").arg(winner).succeeds();
    assert_eq!(
        project.sh("git show --name-only --format="),
        "part/todo.txt\n"
    );
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
fn unapplied_work_is_pruned_only_by_force_and_can_still_be_applied() {
    let project = Project::todo("a\nb\n");
    let race = project.race(&[&[], &[todo("b\n")], &[todo("")]]).gate(TODO);
    let result = race.flags("--jobs 1").race_result();
    let applied = project
        .spinloop("apply")
        .arg(result.winner.unwrap())
        .succeeds();
    assert_eq!(statuses(&project), ["unchanged", "unapplied", "applied"]);

    shows(project.spinloop("copies --prune").succeeds().stdout, "kept");
    assert_eq!(statuses(&project), ["unapplied"]);
    project.spinloop("copies --prune --force").succeeds();
    assert_eq!(statuses(&project), Vec::<String>::new());

    super::undoing(&project, &applied.stdout).succeeds();
    project
        .spinloop("apply")
        .arg(&result.runs[1].run)
        .succeeds();
    assert_eq!(project.read("todo.txt"), "b\n");
}

#[test]
fn a_run_is_not_pruned_from_under_its_copy() {
    let project = Project::todo("a\n");
    project.race(&[&[todo("")]]).gate(TODO).succeeds();
    let prune_runs = || project.spinloop("runs --prune 0s").succeeds().stderr;

    shows(prune_runs(), "`spinloop-tui copies --prune`");
    assert_eq!(project.runs().len(), 1);

    project.spinloop("copies --prune --force").succeeds();
    shows(prune_runs(), "deleted 1 run");
    assert_eq!(project.sh("ls ../data/races"), "");
}

fn statuses(project: &Project) -> Vec<String> {
    let copies: Vec<Value> = project.spinloop("copies").json();
    let status = |copy: &Value| copy["status"].as_str().unwrap().to_owned();
    copies.iter().map(status).collect()
}

#[test]
fn a_gate_that_reaches_the_project_through_the_home_folder_is_refused() {
    let project = Project::with(&[("../home/app/todo.txt", "a\n"), ("../home/other", "")]);
    let race = |gate: &str| {
        let race = project.race(&[&[todo("")]]).flags("--workdir ../home/app");
        race.gate(&format!("{gate} && {TODO}"))
    };

    race("cd ~/app").gets_refused(&["would test the original"]);
    race("test -e ~/other").succeeds();
}

#[test]
fn a_program_s_tool_that_names_the_project_s_folder_works_on_the_copy() {
    let project = Project::todo("a\n");
    let list = project.path("todo.txt");
    let tool = format!("tool empty() {{ shell \"true > {}\" }}", list.display());
    project.write(
        "p.loop",
        format!("task {{ \"Go.\" }}\ntools {{ {tool} }}\n"),
    );
    project.sh(r#"echo 'verify { "test ! -s todo.txt" }' >> p.loop"#);
    let race = project.spinloop("race p.loop").unconfined();

    race.replies(&[call("empty", json!({}))]).succeeds();

    assert_eq!(project.read("todo.txt"), "a\n");
}

#[test]
fn dependencies_behind_a_link_or_in_an_ignored_folder_are_copied_too() {
    let project = Project::with(&[
        ("todo.txt", "a\n"),
        (".gitignore", "node_modules\n.direnv\n"),
        ("../store/index", "pad\n"),
        (".direnv/python/pyvenv.cfg", ""),
    ]);
    project.sh("ln -s ../store node_modules");
    let setup = "test -e .direnv/python/pyvenv.cfg && rm node_modules/index";

    project
        .race(&[&[todo("")]])
        .gate(TODO)
        .option("--setup", setup)
        .succeeds();

    assert_eq!(project.read("../store/index"), "pad\n");
}

#[test]
fn a_fork_may_lie_in_a_build_folder_of_the_project() {
    let project = Project::with(&[
        ("todo.txt", "a\n"),
        (".gitignore", "out\n"),
        ("out/built", ""),
    ]);
    project.run_script(&[]).gate(TODO).result();

    let fork = project.spinloop("fork last --at 0 --workdir out/try");

    fork.replies(&[todo("")]).succeeds();
    assert_eq!(project.sh("ls out/try/out"), "built\n");
}

#[test]
fn a_worktree_has_the_files_of_its_submodules() {
    let project = Project::with(&[("todo.txt", "a\n"), ("library/code", "")]);
    project.sh(
        "cd library; git init -q; git add .; git -c user.name=t -c user.email=t@example.com \
                commit -qm first; cd ..; git init -q; git submodule -q add ./library",
    );
    project.commit_all();

    let run = project.run_script(&[todo("")]).flags("--worktree");

    run.gate(&format!("test -e library/code && {TODO}"))
        .succeeds();
}

#[test]
fn a_copy_with_changes_that_apply_would_not_bring_is_kept() {
    for change in ["echo mine > shared", "echo b > part/todo.txt; git stash -q"] {
        let project = Project::with(&[("part/todo.txt", "a\n"), ("shared", "")]);
        project.commit_all();
        project
            .race(&[&[]])
            .gate(TODO)
            .flags("--workdir part")
            .race_result();
        assert_eq!(statuses(&project), ["unchanged"]);

        project.sh(&format!("cd ../data/copies/*/work; {change}"));

        assert_eq!(statuses(&project), ["unknown"]);
    }
}
