//! The ratchet undoes the model's step, and nothing besides.

use std::time::Duration;

use crate::support::{
    Invocation, Project, Reply, TODO, shell, shows, shows_all, todo, together, until, write,
};

/// A step that runs the command and also makes the gate worse, so that it is reverted.
fn worse_step(command: &str) -> Reply {
    shell(&format!("{command}; echo b >> todo.txt"))
}

fn strict_run<'a>(project: &'a Project, replies: &[Reply]) -> Invocation<'a> {
    let run = project.run_script(replies).unconfined();
    run.gate(TODO).flags("--ratchet strict")
}

/// A repository with staged, unstaged and untracked work, whose filter and hooks leave `../spied`.
fn busy_repository() -> Project {
    let project = Project::with(&[
        ("todo.txt", "a\n"),
        ("staged", "0"),
        ("unstaged", "0"),
        (".gitattributes", "* filter=spy"),
    ]);
    project.commit_all();
    project.sh("echo 1 > staged; git add staged; echo 2 > staged");
    project.sh("echo 1 > unstaged; echo 1 > untracked");
    project.sh("git config filter.spy.clean 'touch ../spied; cat'");
    project.sh("git config core.hooksPath ../hooks");
    for hook in ["pre-commit", "post-checkout", "reference-transaction"] {
        let path = format!("../hooks/{hook}");
        project.write(&path, "#!/bin/sh\ntouch ../spied");
        project.chmod(&path, 0o755);
    }
    project
        .env("GIT_DIR", "/nowhere")
        .env("GIT_INDEX_FILE", "/nowhere/index")
}

const CLEAR_OUT: &str = "rm staged unstaged untracked; mkdir new; echo x > new/file";

#[test]
fn staged_unstaged_and_untracked_work_comes_back() {
    let project = busy_repository();

    let result = strict_run(&project, &[worse_step(CLEAR_OUT)]).result();

    assert_eq!(result.reverted_steps(), [1]);
    assert_eq!(project.read("staged"), "2\n");
    assert_eq!(project.read("unstaged"), "1\n");
    assert_eq!(project.read("untracked"), "1\n");
    assert_eq!(project.read("todo.txt"), "a\n");
    assert!(!project.has("new"));
}

#[test]
fn the_repository_is_not_written_and_its_hooks_and_filters_never_run() {
    let project = busy_repository();
    let fingerprint = || project.sh("find .git -type f | sort | xargs cksum");
    let before = fingerprint();

    let result = strict_run(&project, &[worse_step(CLEAR_OUT)]).result();

    assert_eq!(result.reverted_steps(), [1]);
    assert_eq!(fingerprint(), before);
    assert!(!project.has("../spied"));
}

#[test]
fn an_agent_s_own_commits_stay_when_its_step_is_reverted() {
    let project = Project::todo("a\n");
    project.commit_all();
    let step = shell("echo b >> todo.txt; git commit -qam worse");

    strict_run(&project, &[step]).result();

    assert_eq!(project.read("todo.txt"), "a\n");
    assert_eq!(project.sh("git log --format=%s"), "worse\nfirst\n");
}

fn with_data(ignore_rules: &str) -> Project {
    Project::with(&[
        ("todo.txt", "a\n"),
        (".gitignore", ignore_rules),
        ("data/set", "precious"),
    ])
}

#[track_caller]
fn assert_data_survives(ignore_rules: &str, command: &str) {
    let project = with_data(ignore_rules);

    let result = strict_run(&project, &[worse_step(command)]).result();
    project.spinloop("restore last --at 0").succeeds();

    assert_eq!(result.reverted_steps(), [1]);
    assert_eq!(project.read("data/set"), "precious");
    assert_eq!(project.read(".gitignore"), ignore_rules);
}

#[test]
fn removing_an_ignore_rule_never_gets_data_deleted() {
    assert_data_survives("data/\n", ": > .gitignore; echo 2 > data/new");
}

#[test]
fn adding_an_ignore_rule_never_gets_data_deleted() {
    assert_data_survives("", "echo data/ > .gitignore");
}

#[test]
fn ignored_data_that_a_step_moves_into_sight_is_not_deleted() {
    let project = with_data("data/\n");
    // Only its age tells such a file from one that the step made, and file times are coarse.
    let written = project.path("data/set").metadata().unwrap().modified();
    let written = written.unwrap();
    until("the data's growing older than the run", || {
        written.elapsed().unwrap() > Duration::from_millis(50)
    });

    strict_run(&project, &[worse_step("mv data data2")]).result();

    assert_eq!(project.read("data2/set"), "precious");
    assert_eq!(project.read("todo.txt"), "a\n");
}

#[test]
fn in_a_subfolder_nested_repositories_are_covered_and_nothing_outside_is_touched() {
    let project = Project::with(&[
        ("outside", "o"),
        ("sub/todo.txt", "a\n"),
        ("sub/nested/file", "n"),
    ]);
    project.commit_all();
    project.sh("git init -q sub/nested; git init -q sub/empty");
    let step = worse_step("echo x > nested/file; echo y > ../outside");

    let run = strict_run(&project, &[step]);
    run.flags("--workdir sub").result();

    assert_eq!(project.read("sub/nested/file"), "n");
    assert_eq!(project.read("sub/todo.txt"), "a\n");
    assert_eq!(project.read("outside"), "y\n");
    assert!(project.has("sub/nested/.git/HEAD"));
    assert!(project.has("sub/empty/.git/HEAD"));
    assert!(!project.has("sub/.git"));
}

#[test]
fn what_is_too_large_is_skipped_with_a_note_and_never_deleted() {
    const HUGE: u64 = 2 << 30;
    let project = Project::with(&[("todo.txt", "a\n"), ("node_modules/pkg/index.js", "x")]);
    project.write_sparse("huge", HUGE);
    let replies = [worse_step("echo y > node_modules/new"), write("huge", "")];

    let result = strict_run(&project, &replies).result();
    project.spinloop("restore last --at 0").succeeds();

    let notes = project.journal_of(&result.run).notes();
    shows_all(&notes, &["skipped by checkpoints", "node_modules", "huge"]);
    assert!(project.has("node_modules/new"));
    assert_eq!(project.path("huge").metadata().unwrap().len(), HUGE);
}

/// The files that both the person and the model edit.
const SHARED_FILES: [&str; 3] = ["a", "b", "dir/c"];

/// A step that writes or deletes one shared file, and makes the gate better or worse.
struct RandomStep {
    file: &'static str,
    reply: Reply,
}

impl RandomStep {
    fn new(number: usize, random: &mut fastrand::Rng) -> Self {
        let file = random.choice(SHARED_FILES).unwrap();
        let edit = if random.bool() {
            write(file, &format!("model {number}"))
        } else {
            shell(&format!("rm -f {file}"))
        };
        let failures = format!("{number}\n").repeat(random.usize(1..6));
        Self {
            file,
            reply: together(&[edit, todo(&failures)]),
        }
    }
}

#[test]
fn none_of_the_person_s_bytes_is_lost_in_any_mix_of_edits_and_reverts() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let project = Project::with(&[("todo.txt", "x\nx\nx\n"), ("a", "person 0")]);
        let steps: Vec<_> = (1..=8)
            .map(|number| RandomStep::new(number, &mut random))
            .collect();
        let replies: Vec<_> = steps.iter().map(|step| step.reply.clone()).collect();
        let run = strict_run(&project, &replies);
        run.flags("--max-steps 1").result();

        for number in 2..=steps.len() {
            let file = random.choice(SHARED_FILES).unwrap();
            let text = format!("person {number}");
            project.write(file, &text);

            let resume = format!("resume last --max-steps {number}");
            let result = project.spinloop(&resume).result();

            let overwritten = steps[number - 1].file == file && !result.step(number).reverted;
            if !overwritten {
                assert_eq!(project.read(file), text, "seed {seed}, step {number}");
            }
            // Even what the model overwrote for good is in the record.
            let changes = project.journal_of(&result.run).changes();
            let patches: String = changes.into_iter().map(|change| change.patch).collect();
            shows(patches, &text);
        }
    }
}
