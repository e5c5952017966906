//! Bad input is refused with the value at fault and a fix, before anything runs or is stored.

use crate::support::{Project, write};

/// Asserts that a run, which would make a file, is refused because of these flags.
#[track_caller]
fn assert_refused(project: &Project, flags: &str, phrases: &[&str]) {
    let run = project.run_script(&[write("made", "x")]);

    run.flags(flags).gets_refused(phrases);

    assert!(!project.has("made"));
    assert!(!project.has("../data/runs"));
}

#[track_caller]
fn refuses(flags: &str, phrases: &[&str]) {
    assert_refused(&Project::empty(), flags, phrases);
}

#[track_caller]
fn refuses_model(project: &Project, spec: &str, phrases: &[&str]) {
    project.run_model(spec).gets_refused(phrases);

    assert!(!project.has("../data/runs"));
}

#[test]
fn a_misspelt_stop_condition_gets_the_right_forms() {
    refuses("--until max_step:5", &["max_step:5", "max_steps:N"]);
}

#[test]
fn a_budget_that_is_no_amount_gets_an_example() {
    for condition in ["budget:abc", "budget:-1", "budget:NaN"] {
        refuses(&format!("--until {condition}"), &[condition, "budget:0.50"]);
    }
}

/// In double quotes, a shell turns `$0.50` into its own name and `.50`.
#[test]
fn a_budget_that_the_shell_expanded_gets_advice_on_quotes() {
    refuses("--until budget:bash.50", &["bash.50", "single quotes"]);
}

#[test]
fn a_time_that_is_no_duration_gets_an_example() {
    refuses("--timeout soon", &["soon", "30m"]);
}

#[test]
fn an_unknown_choice_gets_the_known_ones() {
    refuses("--ratchet tight", &["tight", "patient"]);
    refuses("--theme neon", &["neon", "colour-blind"]);
    refuses("--break sometimes", &["sometimes", "tool:NAME"]);
}

#[test]
fn a_gate_whose_program_is_missing_is_refused() {
    refuses(
        "--verify 'no-such-tool -q'",
        &["no-such-tool", "install it"],
    );
}

#[test]
fn a_broken_glob_is_refused() {
    refuses("--protect a[", &["a[", "glob"]);
}

#[test]
fn a_loop_that_could_never_stop_is_refused() {
    refuses("--max-steps 0", &["never stop", "--verify"]);
}

#[test]
fn the_root_and_the_home_folder_are_too_wide_for_a_workdir() {
    refuses("--workdir /", &["too wide", "--workdir"]);
    refuses("--workdir ../home", &["too wide", "--workdir"]);
}

#[test]
fn a_misspelt_key_in_the_config_is_named() {
    let project = Project::empty();
    project.write_config("max_stepz = 3");

    assert_refused(&project, "", &["config.toml", "max_stepz"]);
}

#[test]
fn a_misspelt_provider_gets_the_nearest_one() {
    let phrases = ["openai:gpt-4o", "anthropic, gemini"];

    refuses_model(&Project::empty(), "opnai:gpt-4o", &phrases);
}

#[test]
fn a_missing_key_gets_its_variable() {
    refuses_model(&Project::empty(), "openai:gpt-4o", &["OPENAI_API_KEY"]);
}

#[test]
fn a_file_that_is_no_script_gets_the_form_of_one() {
    let project = Project::with(&[("bad.json", "{}")]);

    refuses_model(&project, "script:bad.json", &["not a script", "JSON array"]);
}

#[test]
fn a_run_without_a_model_gets_the_flag() {
    let project = Project::empty();

    project.spinloop("run Go.").gets_refused(&["--model"]);
}

#[test]
fn a_file_that_is_no_trace_is_not_replayed() {
    let project = Project::with(&[("notes", "no trace")]);

    project
        .spinloop("replay notes")
        .gets_refused(&["not a trace"]);
}

#[test]
fn without_a_command_or_a_terminal_the_usage_is_shown() {
    Project::empty().spinloop("").gets_refused(&["Usage"]);
}
