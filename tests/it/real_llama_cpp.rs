//! A real llama.cpp server with a real small model, which `.ci/run` starts.
//!
//! The model is too small to be asked for good work. These show that the server takes what we send.

use crate::support::{Project, Reason, lacks, read, shows};

const FORMATS: [&str; 3] = ["chat", "responses", "anthropic"];
const SHORT_RUN: &str = "--style calls --max-output 16 --stall-patience 0 --verify false";

/// It has an endpoint for each format, such as `as-chat`.
fn served_project() -> Project {
    let url = std::env::var("SPINLOOP_TEST_LLAMA_CPP").expect("`.ci/run` sets this variable");
    let project = Project::with(&[("note.txt", &"Buy milk.\n".repeat(60))]);
    let endpoint =
        |format| format!("[endpoints.as-{format}]\nurl = '{url}'\nformat = '{format}'\n");
    project.write_config(&FORMATS.map(endpoint).concat());
    project.env("LLAMA_CPP_API_BASE", &url)
}

#[test]
#[ignore = "needs a real llama.cpp"]
fn each_format_takes_a_call_its_result_and_the_model_s_own_replies_for_several_steps() {
    for format in FORMATS {
        let project = served_project();
        let scripted_call = project.run_script(&[read("missing.txt")]).flags(SHORT_RUN);
        scripted_call.flags("--max-steps 1").result();

        let resumed = project.spinloop("resume last --max-steps 4");
        let output = resumed
            .model(&format!("as-{format}:smol"))
            .arg("--json")
            .output();

        let result = output.result();
        assert_eq!(
            result.reason,
            Some(Reason::MaxSteps),
            "{format}: {result:?}"
        );
        assert!(result.steps[1..].iter().all(|step| step.usage.output > 0));
        assert_eq!(result.cost, Some(0.0));
        lacks(&output.stderr, "retry");
    }
}

#[test]
#[ignore = "needs a real llama.cpp"]
fn it_is_found_with_its_window() {
    let project = served_project().env("OLLAMA_HOST", "127.0.0.1:0");

    let listed = project.spinloop("models").output().stdout;

    shows(&listed, "llamacpp:smol");
    shows(&listed, "2.0k context");
}

#[test]
#[ignore = "needs a real llama.cpp"]
fn its_overflow_corrects_a_window_that_was_given_too_large() {
    let project = served_project();
    let reads = project
        .run_script(&vec![read("note.txt"); 8])
        .flags(SHORT_RUN);
    reads.flags("--context 100000 --max-steps 8").result();

    let resumed = project.spinloop("resume last --max-steps 9 --model llamacpp:smol");
    let output = resumed.arg("--json").output();

    shows(&output.stderr, "exceeds the available context size");
    assert!(output.result().step(9).usage.output > 0);
}
