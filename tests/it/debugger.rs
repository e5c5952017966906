//! Resume, fork, compare, cancel and worktrees, without a screen.

use serde_json::json;

use crate::support::*;

#[test]
fn a_question_ends_a_headless_run_and_a_message_answers_it() {
    let project = Project::todo("a\n");
    let asked = project.run(
        &[call("ask_human", json!({"question": "Which?"})), todo("")],
        &["--verify", TODO, "--notify", "cat >> ../notified"],
    );
    shows(project.read("../notified"), r#""reason":"needs_human""#);
    let resumed = project.json(&["resume", &id(&asked)[..5], "--message", "The first."]);
    assert_eq!((id(&resumed), &resumed["done"]), (id(&asked), &json!(true)));
    shows(&resumed["steps"][0]["observations"], "The first.");
}

#[test]
fn a_fork_takes_files_and_conversation_back_and_leaves_the_original_whole() {
    let project = Project::todo("a\nb\n");
    let original = project.run(
        &[todo("a\n"), write("wrong", "turn"), say("Stuck.")],
        &["--verify", TODO, "--max-steps", "3"],
    );
    let (journal, better) = (
        project.journal(&original),
        project.script(&[write("right", "turn"), todo("")]),
    );

    let fork = project.json(&[
        "fork",
        "last",
        "--at",
        "1",
        "-m",
        &better,
        "--message",
        "Try this.",
    ]);
    assert_eq!(
        (each(&fork, "tool_calls/0/arguments/path"), &fork["done"]),
        (
            vec![json!("todo.txt"), json!("right"), json!("todo.txt")],
            &json!(true)
        )
    );
    assert!(
        !project.has("wrong")
            && !project.journal(&fork).contains("Stuck.")
            && project.journal(&original) == journal
    );

    let table = project.cli(&["compare", id(&original), id(&fork)]).out;
    [
        "they part after step 1",
        "max_steps",
        "goal_met",
        "+++ b/right",
        "-a",
    ]
    .iter()
    .for_each(|words| shows(&table, words));
    shows(project.cli(&["runs"]).out, &format!("└ {} @1", id(&fork)));
    project.cli(&["restore", id(&original), "--at", "3"]);
    assert_eq!(project.sh("ls; cat todo.txt"), "todo.txt\nwrong\na\n");
}

#[test]
fn a_fork_into_an_empty_folder_runs_beside_the_original() {
    let project = Project::with(&[("todo.txt", "a\nb\n"), ("src/kept", "k")]);
    project.run(
        &[todo("a\n"), todo("z\n"), todo("")],
        &["--verify", TODO, "--max-steps", "2"],
    );
    project
        .cli(&["fork", "last", "--at", "1", "--workdir", "src"])
        .refused(&["not empty"]);
    let fork = project.json(&[
        "fork",
        "last",
        "--at",
        "1",
        "--workdir",
        "../beside",
        "--max-steps",
        "9",
    ]);
    assert_eq!(fork["done"], true);
    assert_eq!(
        ["todo.txt", "../beside/todo.txt", "../beside/src/kept"].map(|file| project.read(file)),
        ["z\n", "", "k"]
    );
}

#[test]
fn a_live_run_is_not_disturbed_and_can_be_cancelled_from_elsewhere() {
    let project = Project::todo("a\n");
    let script = project.script(&[todo("b\n"), shell("echo $$ > ../pid; sleep 999")]);
    let live = project.spawn(&[&["run", "Go.", "-m", &script, "--json"], &UNCONFINED[..]].concat());
    until("the command's start", || {
        project.read("../pid").ends_with('\n')
    });
    let run = project.json(&["runs"])[0].clone();

    for refused in [
        &["run", "Go.", "-m", &script][..],
        &["resume", "last"],
        &["fork", "last", "--at", "0"],
        &["restore", "last", "--at", "0"],
    ] {
        project.cli(refused).refused(&[id(&run), "still live"]);
    }
    assert_eq!(project.cli(&["cancel"]).code, 0);
    assert_eq!(
        (
            live.wait_with_output().unwrap().status.code(),
            project.read("todo.txt")
        ),
        (Some(130), "b\n".into())
    );
    until("the end of the command", || {
        !is_alive(&project.read("../pid"))
    });
}

#[test]
fn a_wrong_step_an_ambiguous_prefix_and_a_moved_workdir_change_nothing() {
    let project = Project::with(&[("sub/todo.txt", "0")]);
    let run = project.run(&[todo("1"), say("Done.")], &["--workdir", "sub"]);
    project
        .cli(&["restore", id(&run), "--at", "9"])
        .refused(&["no step 9", "0 to 2"]);
    project.sh(&format!(
        "cp -r ../data/runs/{0} ../data/runs/{1}x; mv sub moved",
        id(&run),
        &id(&run)[..4]
    ));
    project
        .cli(&["replay", &id(&run)[..4]])
        .refused(&["ambiguous"]);
    for command in [
        &["restore", id(&run), "--at", "0"][..],
        &["fork", id(&run), "--at", "0"],
        &["resume", id(&run)],
    ] {
        project.cli(command).refused(&["has moved"]);
    }
    assert!(project.read("moved/todo.txt") == "1" && !project.has("sub"));
}

#[test]
fn a_worktree_keeps_the_work_on_its_own_branch_until_it_is_merged() {
    let project = Project::todo("a\n");
    let script = project.script(&[todo("")]);
    let args = ["run", "Go.", "-m", &script, "--verify", TODO, "--worktree"];
    project.cli(&args).refused(&["git repository"]);
    project.commit_all();
    let ran = project.cli(&args);
    assert_eq!(
        (
            ran.code,
            project.read("todo.txt"),
            project.sh("git status --short")
        ),
        (0, "a\n".into(), String::new())
    );

    let command = |purpose: &str| {
        ran.out
            .lines()
            .find_map(|line| line.trim().strip_prefix(purpose))
            .unwrap()
            .to_owned()
    };
    project.sh("git config user.name t; git config user.email t@example.com; git config core.editor 'echo work >'");
    project.sh(&format!("{} && {}", command("merge"), command("drop")));
    assert_eq!(
        (
            project.read("todo.txt"),
            project.sh("git branch").lines().count()
        ),
        (String::new(), 1)
    );
}
