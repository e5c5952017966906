//! How a step treats its CLI, shown with shell scripts that stand in for Claude Code.

use crate::support::{Invocation, Project, TODO, is_alive, lacks, shows, until};

/// Prints the line with which Claude Code ends a turn.
pub const FINISH: &str =
    r#"echo '{"type":"result","result":"Done.","usage":{"input_tokens":5,"output_tokens":2}}'"#;

/// A project whose `claude` saves its prompt in `../prompt` and then runs this script.
pub fn with_claude(script: &str) -> Project {
    let project = Project::todo("a\n");
    let program = format!("#!/bin/sh\ncat > ../prompt\n{script}\n");
    project.write("../bin/claude", program);
    project.chmod("../bin/claude", 0o755);
    project
}

fn one_step(project: &Project) -> Invocation<'_> {
    let run = project.run_model("cli:claude");
    run.gate(TODO).flags("--max-steps 1")
}

#[test]
fn a_prompt_too_long_for_a_command_line_arrives_whole() {
    let project = with_claude(&format!(": > todo.txt; {FINISH}"));
    let goal = "word ".repeat(60_000) + "END";
    project.write("../goal", &goal);

    let run = project.spinloop("run --goal-file ../goal -m cli:claude");
    run.gate(TODO).succeeds();

    assert!(project.read("../prompt").contains(&goal));
}

#[test]
fn a_cli_that_lingers_after_its_result_is_ended() {
    let script = format!(": > todo.txt; echo $$ > ../pid; {FINISH}; sleep 999");
    let project = with_claude(&script);

    one_step(&project).succeeds();

    until("the end of the CLI", || !is_alive(&project.read("../pid")));
}

#[test]
fn without_its_key_a_cli_runs_on_the_plan_and_costs_nothing() {
    let project = with_claude(&format!("env > ../env; : > todo.txt; {FINISH}"))
        .env("ANTHROPIC_API_KEY", "dummy-key");

    let result = one_step(&project).flags("--budget 1").result();

    assert!(result.done);
    assert_eq!(result.usage.input, 5);
    assert_eq!(result.cost, Some(0.0));
    lacks(&project.read("../env"), "dummy-key");
}

#[test]
fn a_budget_is_refused_when_the_cli_is_given_a_key() {
    let project = with_claude(FINISH).env("ANTHROPIC_API_KEY", "dummy-key");

    one_step(&project)
        .flags("--budget 1 --pass-env ANTHROPIC_API_KEY")
        .gets_refused(&["cannot be enforced"]);
}

#[test]
fn a_budget_is_refused_when_the_cli_s_settings_hold_a_key() {
    let project = with_claude(FINISH);
    let settings = r#"{"env": {"ANTHROPIC_API_KEY": "dummy"}}"#;
    project.write("../home/.claude/settings.json", settings);

    one_step(&project)
        .flags("--budget 1")
        .gets_refused(&["settings.json", "cannot be enforced"]);
}

#[test]
fn a_success_whose_tools_were_denied_points_to_autonomous() {
    let denied = r#"echo '{"type":"system","subtype":"permission_denied","message":"no"}'"#;
    let project = with_claude(&format!("{denied}; {FINISH}"));

    shows(one_step(&project).output().stderr, "--autonomous");
}

#[test]
fn a_missed_deadline_names_its_flag() {
    let project = with_claude("sleep 999");

    let output = one_step(&project).flags("--step-timeout 0.2s").output();

    shows(output.stderr, "--step-timeout");
}

#[test]
fn a_missing_login_ends_the_run_at_once_with_the_fix() {
    let retrying = r#"echo '{"type":"system","subtype":"api_retry","error_status":401}'"#;
    let project = with_claude(&format!("{retrying}; sleep 999"));

    let output = one_step(&project).output();

    assert_eq!(output.status, 4);
    shows(output.stderr, "/login");
}

#[test]
fn a_missing_cli_is_refused_with_the_command_that_installs_it() {
    let project = Project::empty().env("PATH", "/nowhere");

    project
        .run_model("cli:codex")
        .gets_refused(&["npm install -g @openai/codex"]);
}

#[test]
fn a_rate_limit_is_waited_out_within_the_step() {
    let limited = r#"echo '{"type":"result","is_error":true,"api_error_status":429}'"#;
    let first_time = format!("if mkdir ../tried; then {limited}; exit 1; fi");
    let project = with_claude(&format!("{first_time}; : > todo.txt; {FINISH}"));

    let result = one_step(&project).result();

    let journal = project.journal_of(&result.run);
    let errors: Vec<String> = journal.fields("request_failed", "error");
    shows(&errors[0], "rate limited");
    assert!(result.done);
}

#[test]
fn a_worse_step_is_reverted_at_once() {
    let project = with_claude(&format!("echo b >> todo.txt; {FINISH}"));

    let result = one_step(&project).result();

    assert_eq!(result.reverted_steps(), [1]);
    assert_eq!(project.read("todo.txt"), "a\n");
}
