//! `runs` picks runs by project, outcome and age, and adds them up by model.

use serde_json::{Value, json};

use crate::support::server::{Server, chat};
use crate::support::{ListedRun, Project, TODO, shows, todo};

#[test]
fn runs_are_filtered_and_totalled() {
    let server = Server::answering(["b\n", "", ""].map(|lines| chat(&todo(lines))));
    let project = Project::todo("a\n").served_by(&server);
    project.write("../other/todo.txt", "a\n");
    let run = |line: &str| {
        project
            .spinloop(line)
            .gate(TODO)
            .flags("--max-steps 1")
            .output()
    };
    run("run Go. -m litellm:gpt-4o");
    run("race Go. -m litellm:gpt-4o");
    run("run Go. -m litellm:gpt-4o-mini --workdir ../other");
    let count = |flags| {
        project
            .spinloop("runs")
            .flags(flags)
            .json::<Vec<ListedRun>>()
            .len()
    };

    assert_eq!(count("--since 1h"), 3);
    assert_eq!(count("--since 0s"), 0);
    assert_eq!(count("--project ."), 2);
    assert_eq!(count("--project ../other"), 1);
    assert_eq!(count("--project . --outcome done"), 1);
    assert_eq!(count("--outcome not-done"), 1);
    assert_eq!(
        project
            .spinloop("runs --totals --project .")
            .json::<Value>(),
        json!([{
            "model": "litellm:gpt-4o", "runs": 2, "done": 1, "cost": 0.007, "unpriced_runs": 0,
        }])
    );
    let table = project.spinloop("runs --totals").succeeds().stdout;
    shows(table, "litellm:gpt-4o           2      1    $0.0070");
}
