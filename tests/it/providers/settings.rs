//! `--effort`, `--temperature` and `--max-output`. Each format's terms are tested in its codec.

use serde_json::json;

use crate::support::server::{Server, chat, status};
use crate::support::{Project, say, shows};

#[test]
fn the_flags_reach_the_server_and_win_over_the_config() {
    let server = Server::answering([chat(&say("Done."))]);
    let project = Project::empty().served_by(&server);
    project.write_config("effort = 'low'\ntemperature = 1\nmax_output = 30000\n");

    project
        .run_model("litellm:m")
        .flags("--temperature 0.25")
        .result();

    let body = &server.asked()[0].body;
    let sent = ["reasoning_effort", "temperature", "max_tokens"].map(|field| body[field].clone());
    assert_eq!(sent, [json!("low"), json!(0.25), json!(30_000)]);
}

#[test]
fn a_setting_that_a_model_refuses_is_left_out_and_the_person_is_told() {
    let error = json!({"error": {"message": "Unsupported parameter: 'temperature'."}});
    let server = Server::answering([status(400, "", &error.to_string()), chat(&say("Done."))]);
    let project = Project::empty().served_by(&server);

    let output = project
        .run_model("litellm:m")
        .flags("--temperature 0")
        .output();

    shows(&output.stderr, "`temperature` is left out");
    assert!(server.asked()[1].body.get("temperature").is_none());
    assert_eq!(project.replay("last").summary, "Done.");
}

#[test]
fn a_setting_that_a_provider_does_not_have_is_named_at_the_start() {
    let project = Project::empty().served_by(&Server::answering([]));

    let run = project.run_model("anthropic:claude-sonnet-5-5");

    shows(
        run.flags("--temperature 0").output().stderr,
        "no setting for --temperature",
    );
}

#[test]
fn a_setting_out_of_range_is_refused() {
    let project = Project::empty();
    for (flags, fix) in [
        ("--temperature 3", "from 0 to 2"),
        ("--max-output 1", "at least 16"),
    ] {
        project.run_script(&[]).flags(flags).gets_refused(&[fix]);
    }
}
