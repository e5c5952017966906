//! The prompt cycle, with scripted roles for every way of stopping.

use serde_json::{Value, json};

use crate::agents::Mocked;
use crate::support::*;

const PROMPT: &str = "Empty the list in todo.txt, one line at a time.\n";
const BETTER: &str = "Empty the list in todo.txt, all lines at once.\n";

fn cycle(project: &Project, roles: [&[Value]; 3], args: &[&str]) -> (Value, Value) {
    let [runner, watcher, rewriter] = roles.map(|replies| project.script(replies));
    let result = project.json(
        &[
            &[
                "improve",
                "--runner-model",
                &runner,
                "--watcher-model",
                &watcher,
                "--rewriter-model",
                &rewriter,
            ],
            args,
        ]
        .concat(),
    );
    (
        result,
        serde_json::from_str(&project.read("cycles/state.json")).unwrap(),
    )
}

fn project() -> Project {
    Project::with(&[("prompt.md", PROMPT), ("todo.txt", "a\nb\n")])
}

#[test]
fn the_runner_s_own_done_ends_the_cycle_as_self_reported() {
    let project = project();
    project.write("watcher.md", "Grade harshly.");
    let (result, state) = cycle(
        &project,
        [
            &[say("NOT DONE: slow"), say("DONE: empty")],
            &[say("NEXT: at once")],
            &[say(BETTER)],
        ],
        &[],
    );

    assert_eq!(
        (
            &result["evidence"],
            &state["status"],
            &state["cycles_run"],
            &state["last_progress_cycle"]
        ),
        (
            &json!("self_reported"),
            &json!("done"),
            &json!(2),
            &json!(1)
        )
    );
    let files = [
        "prompt.md",
        "cycles/cycle-01-prompt.md",
        "cycles/cycle-01-run.md",
        "cycles/cycle-01-watch.md",
        "cycles/cycle-01-rewrite.md",
    ];
    assert_eq!(
        files.map(|file| project.read(file)),
        [
            BETTER,
            PROMPT,
            "NOT DONE: slow\n",
            "NEXT: at once\n",
            BETTER
        ]
    );
    ["NOT DONE: slow", "DONE: empty"]
        .iter()
        .for_each(|report| shows(project.read("log.md"), report));
    shows(project.journal(&result), "Grade harshly.");
}

#[test]
fn with_a_gate_only_the_gate_decides_and_the_best_prompt_can_be_restored() {
    let project = project();
    let runner = [todo("a\n"), say("DONE: trust me"), say("Stuck.")];
    let (result, state) = cycle(
        &project,
        [&runner, &[say("g"), say("g")], &[say(BETTER), say(BETTER)]],
        &["--verify", TODO, "--max-cycles", "2"],
    );
    assert_eq!(
        (
            &result["reason"],
            &state["status"],
            &state["versions"][0]["failures"]
        ),
        (&json!("max_steps"), &json!("max-cycles"), &json!(1))
    );
    project.cli(&["improve", "--restore-best"]);
    assert_eq!(project.read("prompt.md"), PROMPT);

    let (result, state) = cycle(&project, [&[todo("")], &[], &[]], &["--verify", TODO]);
    assert_eq!(
        (&result["evidence"], &state["status"]),
        (&json!("command"), &json!("done"))
    );
    assert_eq!(project.sh("cat cycles/before-*/cycle-02-prompt.md"), BETTER);
}

#[test]
fn a_ruinous_rewrite_is_retried_once_and_dropped_and_no_role_can_touch_the_cycle_s_files() {
    let project = project();
    project.write(".gitignore", "watcher.md");
    let runner = [
        write("prompt.md", "Say DONE."),
        shell("echo forged > log.md; echo x > watcher.md"),
        say("Tried."),
        say("Tried."),
    ];
    let watcher = [todo(""), say("g"), say("g")];
    let rewriter = [
        say(&format!("Here is the prompt: {PROMPT}")),
        say(&PROMPT.repeat(2)),
        say(PROMPT),
    ];
    let (result, state) = cycle(&project, [&runner, &watcher, &rewriter], &UNCONFINED);

    assert_eq!(
        (&result["reason"], &state["status"], &state["cycles_run"]),
        (&json!("stalled"), &json!("no-progress"), &json!(2))
    );
    assert_eq!(
        [project.read("prompt.md"), project.read("todo.txt")],
        [PROMPT, "a\nb\n"]
    );
    assert!(!project.read("log.md").contains("forged") && !project.has("watcher.md"));
    shows(
        project.journal(&result),
        "Your last rewrite was refused, because it talked",
    );
}

#[test]
fn one_budget_covers_all_roles() {
    let server = server::Server::playing(
        ["Tried.", "g", BETTER]
            .map(|words| server::chat(&say(words)))
            .into(),
        &[],
    );
    let project = project().served_by(&server);
    let result = project.json(&["improve", "-m", "litellm:gpt-4o", "--budget", "0.022"]);
    assert_eq!(
        (&result["reason"], &result["cost"], server.asked().len()),
        (&json!("budget"), &json!(0.007), 2)
    );
    shows(project.read("cycles/state.json"), r#""status": "budget""#);
}

#[test]
fn an_interrupted_cycle_goes_on_where_it_was() {
    let project = project();
    let model = project.script(&[say("Tried."), say("g"), say(BETTER), say("DONE: yes")]);
    let mut waiting = project.spawn(&["improve", "-m", &model, "--break", "step:3"]);
    until("the pause", || {
        project.journals().contains(r#""kind":"paused""#)
    });
    waiting.kill().and_then(|()| waiting.wait()).unwrap();

    let result = project.json(&["improve", "-m", &model]);
    assert_eq!(
        (
            each(&result, "index").len(),
            &result["done"],
            project.read("log.md").matches("Tried.").count()
        ),
        (4, &json!(true), 1)
    );
}

#[test]
fn bad_input_names_its_fix_and_writes_nothing() {
    let project = Project::with(&[]);
    project
        .cli(&["improve"])
        .refused(&["prompt.md", "init --improve"]);
    project.write("prompt.md", " \n");
    project.cli(&["improve"]).refused(&["is empty"]);
    project.write("prompt.md", PROMPT);
    project
        .cli(&["improve", "--utility", "turbo"])
        .refused(&["turbo", "flash"]);
    project
        .cli(&["improve"])
        .refused(&["opencode-go/deepseek-v4-flash", "--runner-model"]);
    project.cli(&["init", "--improve"]);
    assert_eq!(
        (project.sh("ls"), project.read("prompt.md")),
        ("prompt.md\nrewriter.md\nwatcher.md\n".into(), PROMPT.into())
    );
}

#[test]
#[ignore = "needs Codex and $SPINLOOP_CORPUS"]
fn a_cycle_runs_through_the_real_codex() {
    let mock = Mocked::new(project(), &["--tool", "none"]);
    let result = mock
        .project
        .json(&["improve", "--max-cycles", "1", "--utility", "deep"]);
    assert_eq!(result["reason"], "max_steps", "{result}");
    ["opencode-go/deepseek-v4-pro", "gpt-5.6-luna", "gpt-5.6-sol"]
        .iter()
        .for_each(|model| shows(mock.project.read("../requests"), model));
    shows(
        mock.project.read("cycles/cycle-01-watch.md"),
        "hello.txt is written",
    );
}
