//! Asking for JavaScript, and finding QuickJS. A stand-in does for it, since no script runs here.

use serde_json::json;

use super::guests::printing;
use super::{observed, project_with, run_program};
use crate::support::{Invocation, Project, Reply, call, lacks, say, shows};

const HOW_TO_BUILD: &str = "`spinloop-tui build-quickjs` builds it";

fn with_stand_in(project: Project) -> Project {
    project.write("../data/quickjs.wasm", printing("ran", ""));
    project
}

fn any_code() -> [Reply; 1] {
    [call("run_javascript", json!({"code": ""}))]
}

fn notes_of(project: &Project, run: Invocation) -> String {
    project.journal_of(&run.result().run).notes()
}

#[test]
fn without_quickjs_a_run_that_needs_it_is_refused_before_it_begins() {
    let project = project_with(r#"tool t() { script "h.js" }"#, "false", &[]);
    project.write("h.js", "print(1)");

    project
        .run_script(&[])
        .flags("--scripts")
        .gets_refused(&[HOW_TO_BUILD]);
    run_program(&project, &[]).gets_refused(&[HOW_TO_BUILD]);

    assert!(project.runs().is_empty());
}

#[test]
fn a_broken_quickjs_troubles_only_a_run_that_needs_it() {
    let project = Project::with(&[("../data/quickjs.wasm", "<html>")]);
    let run = || project.run_script(&any_code());

    run()
        .flags("--scripts")
        .gets_refused(&["it is text", HOW_TO_BUILD]);
    shows(observed(run()), "there is no tool `run_javascript`");
}

#[test]
fn the_config_can_turn_scripts_on_and_name_the_module() {
    for (named, place) in [("q.wasm", "../data/q.wasm"), ("~/q.wasm", "../home/q.wasm")] {
        let project = Project::empty();
        project.write(place, printing("ran", ""));
        project.write_config(&format!("scripts = true\nquickjs = '{named}'"));

        assert_eq!(observed(project.run_script(&any_code())), "ran");
    }
}

#[test]
fn a_project_can_turn_scripts_on_and_cannot_name_the_module() {
    let project = with_stand_in(Project::with(&[("spinloop.toml", "scripts = true")]));
    let run = || project.run_script(&any_code()).flags("--trust-project");

    assert_eq!(observed(run()), "ran");
    project.write("spinloop.toml", "quickjs = 'q.wasm'");
    run().gets_refused(&["a project cannot set `quickjs`"]);
}

#[test]
fn a_program_gets_the_tool_by_declaring_it_and_not_by_the_flag() {
    let declaring = with_stand_in(project_with(
        "tool run_javascript(js: string)",
        "false",
        &[],
    ));
    let other = project_with("", "false", &[]);

    let notes = notes_of(&other, run_program(&other, &[]).flags("--scripts"));

    assert_eq!(observed(run_program(&declaring, &any_code())), "ran");
    shows(
        notes,
        "--scripts is not used: a program has the tools that it declares",
    );
}

#[test]
fn a_model_that_answers_in_blocks_is_said_to_have_no_scripts() {
    let project = with_stand_in(Project::empty());
    let run = || project.run_script(&[say("Done.")]).flags("--scripts");

    shows(
        notes_of(&project, run().flags("--style blocks")),
        "--scripts is not used",
    );
    lacks(&notes_of(&project, run()), "--scripts is not used");
}

#[test]
fn building_quickjs_without_cargo_says_so_and_leaves_nothing() {
    let project = Project::empty().env("PATH", "/nowhere");

    let output = project.spinloop("build-quickjs").output();

    assert_ne!(output.status, 0);
    shows(output.stderr, "cargo is not on PATH");
    assert!(!project.has("../data/quickjs.wasm"));
}
