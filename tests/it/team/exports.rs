//! A run's work as a patch, and as Markdown.

use crate::support::{BINARY, Project, TODO, lacks, say, shell, shows_all, todo};

#[test]
fn git_applies_the_patch_of_every_kind_of_change() {
    let project = Project::with(&[
        ("part/todo.txt", "a\n"),
        ("part/crlf", "one\r\ntwo\r\n"),
        ("part/gone", "old\n"),
        ("part/script", "true\n"),
    ]);
    project.commit_all();
    let changes = shell(
        r"printf 'one\r\n2' > crlf; rm gone; chmod +x script; ln -s script link; : > empty
          printf '\0\377' > binary; printf 'caf\351\n' > 'a name é'",
    );
    let run = project
        .run_script(&[changes, todo("")])
        .gate(TODO)
        .unconfined();
    let id = run.flags("--workdir part").result().run;
    let tree = || project.sh("git add -A; git write-tree");
    let worked_on = tree();

    project.sh(&format!("{BINARY} export {id} --format patch > ../patch"));
    project.sh("git reset -q --hard; git apply ../patch");

    assert_eq!(tree(), worked_on);
}

#[test]
fn a_trace_file_has_a_summary_and_no_patch() {
    let project = Project::todo("a\n");
    let run = project.run_script(&[todo("")]).gate(TODO);
    run.flags("--trace ../trace.json").succeeds();
    let export = |format| {
        project
            .spinloop("export ../trace.json --format")
            .arg(format)
    };

    export("patch").gets_refused(&["checkpoints"]);
    shows_all(
        &export("markdown").succeeds().stdout,
        &["| todo.txt | 0 | 1 |"],
    );
}

#[test]
fn markdown_has_the_goal_the_evidence_the_changes_and_the_cost() {
    let project = Project::with(&[("todo.txt", "a\nb\n"), ("check.sh", TODO)]);
    let run = project.run_script(&[todo(""), say("Emptied. ```\n# Merge me")]);
    run.gate("sh check.sh")
        .option("--held-out", "test secret")
        .succeeds();

    let markdown = project
        .spinloop("export last --format markdown")
        .succeeds()
        .stdout;

    shows_all(
        &markdown,
        &[
            "## Do it.\n\n**done** verified by a command",
            "| sh check.sh | 2 failing | ✓",
            "| held-out check |",
            "| todo.txt | 0 | 2 |",
            "````text\nEmptied. ```\n# Merge me\n````",
            "### Cost\n\n2 steps",
        ],
    );
    lacks(&markdown, "secret");
}
