//! `--held-out`: a last stage of which no request holds more than that it failed.

use serde_json::json;

use crate::support::server::{Server, chat};
use crate::support::{
    Invocation, Project, Reply, TODO, call, lacks, read, say, shell, shows, todo, write,
};

/// It wants the file `answer`. Every word that would give it away has "oracle" in it.
const CHECK: &str = "echo 'not ok 1 - oracle_test'; echo oracle_output; test -e answer\n";

fn project() -> Project {
    Project::with(&[("todo.txt", "a\n"), ("held/oracle.sh", CHECK)])
}

fn with_both_gates(run: Invocation) -> Invocation {
    run.gate(TODO).option("--held-out", "sh held/oracle.sh")
}

#[test]
fn the_model_hears_only_that_a_hidden_check_failed_and_the_person_sees_it_all() {
    let replies: [Reply; 9] = [
        call("list_dir", json!({"path": "held"})),
        call("search", json!({"pattern": "not ok"})),
        read("held/*.sh"),
        todo(""),
        say("Done."),
        read("@gate.log"),
        write("answer", ""),
        say(r#"{"passed": true}"#),
        say("Done now."),
    ];
    let server = Server::answering(replies.map(|reply| chat(&reply)));
    let project = project().served_by(&server);
    project.write(
        "held/oracle.sh",
        "test -e answer && exit\n".to_owned() + CHECK,
    );

    let run = with_both_gates(project.run_model("litellm:gpt-4o"));
    let printed = run.flags("--judge Good.").succeeds().stderr;

    let requests = server.asked();
    assert_eq!(requests.len(), 9);
    shows(&requests[5].text, "A hidden check failed.");
    for request in requests {
        lacks(&request.text, "oracle");
    }
    shows(printed, "sh held/oracle.sh");
    shows(
        project.journal_text(&project.runs()[0].run),
        "oracle_output",
    );
}

#[test]
fn its_files_can_be_neither_read_nor_changed() {
    let project = project();
    let replies = [
        read("held/oracle.sh"),
        write("held/oracle.sh", "true"),
        shell("echo true > held/oracle.sh"),
        todo(""),
    ];

    let result = with_both_gates(project.run_script(&replies))
        .unconfined()
        .result();

    assert!(!result.done);
    lacks(result.step(1).observation(), "oracle_output");
    assert_eq!(project.read("held/oracle.sh"), CHECK);
}

#[test]
fn it_can_be_the_only_gate() {
    let project = Project::empty();
    let run = |replies: &[Reply]| {
        project
            .run_script(replies)
            .option("--held-out", "test -e answer")
    };

    assert!(!run(&[say("Done.")]).result().done);
    assert!(run(&[write("answer", ""), say("Done.")]).result().done);
}

#[test]
fn one_that_is_empty_or_cannot_run_is_refused() {
    let project = project();

    for (command, words) in [(" ", "is empty"), ("no-such-runner", "no-such-runner")] {
        project
            .run_script(&[])
            .option("--held-out", command)
            .gets_refused(&[words]);
    }
}

#[test]
fn a_visible_check_that_reads_its_files_ends_the_run_before_any_request() {
    let run = |gate: &str| {
        let project = project();
        let run = project
            .run_script(&[write("answer", ""), say("Done.")])
            .gate(gate);
        run.option("--held-out", "sh held/oracle.sh").result()
    };

    let result = run("grep -r oracle_test .");
    assert_eq!(result.steps, []);
    shows(result.detail, "reads held/oracle.sh, which is held out");
    assert!(run("echo --ignore held/oracle.sh").done);
}

#[test]
fn what_it_writes_is_hidden_too() {
    let project = project();
    let command =
        "mkdir -p .pytest_cache; sh held/oracle.sh > log && exit; cp log .pytest_cache; false";
    let replies = [
        todo(""),
        read("log"),
        read(".pytest_cache/log"),
        write("answer", ""),
    ];

    let result = project
        .run_script(&replies)
        .gate(TODO)
        .option("--held-out", command)
        .result();

    assert!(result.done, "{}", result.detail);
    shows(project.read(".pytest_cache/log"), "oracle_output");
    for step in [2, 3] {
        lacks(result.step(step).observation(), "oracle_output");
    }
}

#[test]
fn one_that_passed_all_along_proves_little() {
    let was_green = |held_out: &str| {
        let project = Project::empty();
        let run = project
            .run_script(&[write("answer", ""), say("Done.")])
            .gate("true");
        run.option("--held-out", held_out).result().green_at_start
    };

    assert!(was_green("test -d /"));
    assert!(!was_green("test -e answer"));
}

#[test]
fn a_race_s_copies_have_its_files_although_git_ignores_them() {
    let project = project();
    project.write(".gitignore", "held\n");

    let race = project.race(&[&[write("answer", ""), todo("")]]);

    with_both_gates(race).succeeds();
}
