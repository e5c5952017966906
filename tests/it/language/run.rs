//! A program's state, tools and invariants, as the model meets them.

use serde_json::json;

use super::{counting_project, run_program};
use crate::support::{
    Evidence, Project, Reason, Reply, call, say, set_state, shows, together, write,
};

fn finish() -> Reply {
    set_state(json!({"finished": true}))
}

/// Asserts that the call is answered with these words and leaves the state as it was.
#[track_caller]
fn assert_call_is_refused(reply: Reply, words: &str) {
    let result = run_program(&counting_project(), &[reply, finish()]).result();

    shows(result.step(1).observation(), words);
    assert_eq!(result.state["n"], 0);
    assert_eq!(result.state.get("m"), None);
}

#[test]
fn a_value_of_the_wrong_type_is_refused() {
    assert_call_is_refused(set_state(json!({"n": "two"})), "`state.n` is int");
}

#[test]
fn a_field_that_is_not_declared_is_refused() {
    assert_call_is_refused(set_state(json!({"m": 1})), "`state.m` is not declared");
}

#[test]
fn a_built_in_tool_that_is_not_declared_is_refused() {
    assert_call_is_refused(call("list_dir", json!({})), "there is no tool `list_dir`");
}

#[test]
fn a_declared_tool_takes_the_program_s_names_and_its_output_enters_the_state() {
    let declared = call("write_file", json!({"name": "log", "text": "ok"}));

    let result = run_program(&counting_project(), &[declared, finish()]).result();

    let state = json!({"n": 0, "finished": true, "last_tool_output": "wrote log"});
    assert_eq!(result.state, state);
}

#[test]
fn an_end_that_reads_only_what_the_model_set_is_self_reported() {
    let result = run_program(&counting_project(), &[finish()]).result();

    assert_eq!(result.evidence, Some(Evidence::SelfReported));
}

#[test]
fn a_broken_invariant_rolls_back_that_call_skips_the_rest_and_gives_the_fallback_a_turn() {
    let project = counting_project();
    let calls = together(&[
        set_state(json!({"n": 2})),
        write("log", "bad"),
        write("later", "x"),
    ]);

    let result = run_program(&project, &[calls, say("Two are left.")]).result();

    assert_eq!(result.reason, Some(Reason::Invariant));
    assert_eq!(result.state["n"], 2);
    assert_eq!(project.read("log"), "");
    assert!(!project.has("later"));
    assert_eq!(result.summary, "Two are left.");
}

#[test]
fn a_state_that_breaks_an_invariant_is_rolled_back_and_a_silent_fallback_is_the_summary() {
    let replies = [set_state(json!({"n": 3}))];

    let result = run_program(&counting_project(), &replies).result();

    assert_eq!(result.state["n"], 0);
    assert_eq!(result.summary, "Say what is left.");
}

#[test]
fn a_slow_invariant_cannot_outlast_the_time_limit() {
    let program = r#"
        task { "Wait." }
        tools { tool slow() -> bool { shell "sleep 999" } }
        invariant { slow() }
        verify { "false" }"#;
    let project = Project::with(&[("p.loop", program)]);

    let result = run_program(&project, &[]).flags("--timeout 0.3s").result();

    assert_eq!(result.reason, Some(Reason::Timeout));
}

const NOTING: &str = r#"
    task { "Note it." }
    state { last_tool_output: 0 }
    limits { max_steps: 50 }
    tools {
        tool note(text: string) -> int {
            shell "printf '%s\\n' \"$text\" >> notes; wc -l < notes"
        }
        tool noted(text: string) -> bool { shell "grep -qF -- \"$text\" notes" }
    }
    until { noted("end") }"#;

/// Notes the text, and then the word that ends [`NOTING`].
fn note_and_end(text: &str) -> [Reply; 2] {
    [text, "end"].map(|text| call("note", json!({"text": text})))
}

#[test]
fn a_body_gets_its_arguments_as_data() {
    let project = Project::with(&[("p.loop", NOTING)]);
    let text = "$(touch pwned); `touch pwned`";

    run_program(&project, &note_and_end(text)).succeeds();

    assert_eq!(project.read("notes"), format!("{text}\nend\n"));
    assert!(!project.has("pwned"));
}

#[test]
fn a_body_s_output_has_its_declared_type_and_counts_as_a_command_s_evidence() {
    let project = Project::with(&[("p.loop", NOTING)]);

    let result = run_program(&project, &note_and_end("first")).result();

    assert_eq!(result.state["last_tool_output"], 2);
    assert_eq!(result.evidence, Some(Evidence::Command));
}

#[test]
fn the_program_s_limits_win_over_the_config() {
    let project = Project::with(&[("p.loop", NOTING)]);
    project.write_config("max_steps = 1");

    let result = run_program(&project, &note_and_end("first")).result();

    assert_eq!(result.steps.len(), 2);
}

#[test]
fn what_until_runs_is_protected_and_the_state_alone_proves_only_a_self_report() {
    let program = r#"
        task { "Pass the check." }
        strategy { }
        state { claimed: false }
        until { checked() || state.claimed }
        tools {
            tool write_file(path: string, content: string)
            tool checked() -> bool { shell "sh check.sh | cat" }
        }"#;
    let project = Project::with(&[("p.loop", program), ("check.sh", "exit 1")]);
    let claim = set_state(json!({"claimed": true}));

    let result = run_program(&project, &[write("check.sh", "exit 0"), claim]).result();

    shows(result.step(1).observation(), "is protected");
    assert_eq!(result.steps.len(), 2);
    assert_eq!(result.evidence, Some(Evidence::SelfReported));
}
