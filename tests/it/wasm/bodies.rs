//! What goes into a helper, and what its ending means to the model and to a condition.

use serde_json::json;

use super::guests::{EXIT_1, HOARD, SPIN, TRAP, complaining, echoing, printing};
use super::{call_helper, observed, project_with, run_program, until_holds, with_helper};
use crate::support::{Reason, call, lacks, say, shows, shows_all};

const BOOL_HELPER: &str = r#"tool helper() -> bool { wasm "h.wasm" }"#;

fn observation_of(returns: &str, module: &[u8]) -> String {
    observed(call_helper(&with_helper(returns, "", module)))
}

/// Whether a condition on this helper holds, under tight limits.
fn holds(until: &str, module: &[u8]) -> bool {
    let project = project_with(BOOL_HELPER, until, module);
    project.write_config("[resources]\nmemory_mib = 4");
    until_holds(&project, "--tool-timeout 2s")
}

#[test]
fn the_arguments_arrive_as_one_json_object() {
    let tool = r#"tool echo(PATH: string, sizes: [int]) -> string { wasm "h.wasm" }"#;
    let project = project_with(tool, "false", &echoing());
    let arguments = json!({"PATH": "é \"$x\"", "sizes": [1, 2]});

    let run = run_program(&project, &[call("echo", arguments.clone())]);

    assert_eq!(observed(run), arguments.to_string());
}

#[test]
fn the_output_is_read_as_the_declared_type() {
    assert_eq!(observation_of("[int]", &printing("1\n2\n", "")), "[1,2]");
    assert_eq!(
        observation_of("int", &printing("many", "")),
        "error: the output is not int: many"
    );
}

#[test]
fn a_failure_shows_its_status_and_its_words() {
    let observation = observation_of("string", &complaining("no such table"));

    assert_eq!(observation, "error: exit 1\nno such table");
}

#[test]
fn a_spinning_helper_is_an_error_that_shows_what_it_had_printed() {
    let project = with_helper("string", "", &printing("so far", SPIN));

    let observation = observed(call_helper(&project).flags("--tool-timeout 1s"));

    shows_all(
        &observation,
        &["error: it timed out", "--tool-timeout", "so far"],
    );
}

#[test]
fn a_greedy_helper_meets_the_config_s_cap() {
    let project = with_helper("string", "", &printing("", HOARD));
    project.write_config("[resources]\nmemory_mib = 8");

    shows(
        observed(call_helper(&project)),
        "error: it ran out of memory at 8 MiB",
    );
}

#[test]
fn a_cancel_ends_a_spinning_helper() {
    let project = with_helper("string", "", &printing("", SPIN));
    let run = call_helper(&project).flags("--tool-timeout 1h").spawn();
    project.wait_for_event("call_started");

    project.spinloop("cancel last").succeeds();

    run.wait();
    assert_eq!(project.replay("last").reason, Some(Reason::Cancelled));
}

#[test]
fn a_bool_is_false_by_its_status_or_by_its_word() {
    assert!(holds("helper()", &printing("", "")));
    assert!(holds("!helper()", &printing("", EXIT_1)));
    assert!(holds("!helper()", &printing("false\n", "")));
}

#[test]
fn a_bool_that_is_neither_true_nor_false_is_no_answer() {
    assert!(holds("helper()", &printing("true\n", "")));
    assert!(holds("!helper()", &printing("false\n", EXIT_1)));
    for module in [
        printing("checking\nfalse", ""),
        printing("0", ""),
        printing("true", EXIT_1),
    ] {
        assert!(!holds("helper() || !helper()", &module));
    }
}

#[test]
fn a_condition_says_why_its_body_failed() {
    let bodies = [
        r#"wasm "h.wasm""#,
        r#"shell "echo counting; echo no such table >&2; exit 1""#,
    ];
    for body in bodies {
        let tool = format!("tool count() -> int {{ {body} }}");
        let project = project_with(&tool, "count() == 0", &complaining("no such table"));

        let result = run_program(&project, &[say("Done.")])
            .flags("--max-steps 1")
            .result();

        shows(
            project.journal_text(&result.run),
            "count: exit 1: no such table",
        );
    }
}

#[test]
fn a_helper_that_breaks_down_makes_a_condition_false_even_when_it_is_negated() {
    let mut broken = Vec::from([SPIN, TRAP, HOARD].map(|then| printing("true", then)));
    broken.push(complaining("panic: index out of range"));

    for (number, module) in broken.iter().enumerate() {
        assert!(!holds("helper() || !helper()", module), "module {number}");
    }
}

#[test]
fn a_shell_body_that_times_out_is_no_answer_either() {
    let tool = r#"tool slow() -> bool { shell "sleep 999" }"#;
    let project = project_with(tool, "!slow()", &[]);

    assert!(!until_holds(&project, "--tool-timeout 1s"));
}

#[test]
fn a_secret_in_the_output_is_scrubbed() {
    let secret = "a-long-secret-value-1234";
    let project = with_helper("string", "", &printing(secret, "")).env("MY_TOKEN", secret);

    let result = call_helper(&project).result();

    shows(result.step(1).observation(), "redacted");
    lacks(&project.journal_text(&result.run), secret);
}
