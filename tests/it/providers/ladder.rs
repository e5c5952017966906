//! `--next-model`: who takes over, when, and with what.

use serde_json::json;

use crate::blocks::{GATE, SMALL, add_with, calculator};
use crate::support::server::{Server, chat, status};
use crate::support::{Project, Reason, TODO, lacks, read, say, shows, todo};

fn finisher(project: &Project) -> String {
    project.script(&[todo(""), say("Done.")])
}

#[test]
fn after_a_stall_the_next_model_goes_on_from_the_best_files_and_the_timeline_says_why() {
    let project = Project::todo("a\nb\n");
    let stuck = [vec![todo("best\n")], vec![read("missing"); 30]].concat();
    let next = finisher(&project);

    let run = project.run_script(&stuck).gate(TODO);
    let output = run.option("--next-model", &next).succeeds();

    shows(&output.stderr, "takes over, because");
    let result = project.replay("last");
    assert_eq!(result.model, next);
    let request = project.journal_of(&result.run).last_actor_request();
    shows(&request, "SPINLOOP_FAILS=1");
    lacks(&request, "missing");
}

#[test]
fn a_small_model_s_failed_attempt_is_undone_before_a_larger_one_takes_over_with_tools() {
    let server = Server::with_a_model_of(SMALL, &vec![add_with("*"); 6]);
    let project = calculator().served_by(&server);
    let next = project.script(&[read("calc.sh")]);

    let run = project
        .run_model("ollama:m")
        .gate(GATE)
        .flags("--max-steps 7");
    let result = run.option("--next-model", &next).result();

    shows(result.step(7).observation(), "$1 - $2");
}

#[test]
fn an_outage_or_a_lack_of_credit_hands_over_and_a_bad_request_does_not() {
    for (code, reason) in [
        (529, Reason::GoalMet),
        (402, Reason::GoalMet),
        (400, Reason::Error),
    ] {
        let server = Server::new(move |_| status(code, "", "No."));
        let project = Project::todo("a\n").served_by(&server);

        let run = project
            .run_model("litellm:m")
            .gate(TODO)
            .flags("--retry-for 0");
        let result = run.option("--next-model", &finisher(&project)).result();

        assert_eq!(result.reason, Some(reason), "{code}");
    }
}

#[test]
fn every_rung_is_tried_in_turn_under_one_budget() {
    let server = Server::new(|request| match request.body["model"].as_str() {
        Some("gpt-4o") => chat(&todo("")),
        _ => status(503, "", &json!({"error": "Down."}).to_string()),
    });
    let project = Project::todo("a\n").served_by(&server);
    let run_with = |budget| {
        project.write("todo.txt", "a\n");
        let run = project
            .run_model("litellm:a")
            .gate(TODO)
            .option("--budget", budget);
        let ladder = "--next-model litellm:gpt-4o-mini --next-model litellm:gpt-4o";
        run.flags("--price 0,0 --retry-for 0 --stop-at green")
            .flags(ladder)
            .result()
    };

    assert_eq!(run_with("1").cost, Some(0.0035));
    assert_eq!(run_with("0.001").reason, Some(Reason::Budget));
}

#[test]
fn a_next_model_that_cannot_be_used_is_refused_before_anything_runs() {
    let project = Project::todo("a\n");

    let run = project.run_script(&[]).flags("--next-model anthropic:m");

    run.gets_refused(&["ANTHROPIC_API_KEY"]);
}

#[test]
fn a_server_that_breaks_down_after_a_good_step_hands_over() {
    let server = Server::answering([chat(&read("todo.txt")), status(400, "", "It has crashed.")]);
    let project = Project::todo("a\n").served_by(&server);

    let run = project.run_model("litellm:m").gate(TODO);

    assert!(
        run.option("--next-model", &finisher(&project))
            .result()
            .done
    );
}

#[test]
fn that_the_first_model_is_free_says_nothing_of_the_next() {
    let server = Server::answering([chat(&say("Done."))]);
    let project = Project::empty().served_by(&server);
    let run = || {
        let run = project.run_model("litellm:own");
        run.flags("--price 0,0 --budget 1 --next-model litellm:paid")
    };

    run().gets_refused(&["`litellm:paid`", "[prices."]);
    project.write_config("[prices.\"litellm:paid\"]\ninput = 3\noutput = 15");
    assert_eq!(run().result().summary, "Done.");
}

#[test]
fn a_resumed_run_takes_a_next_model_and_other_settings() {
    let server = Server::new(|_| status(529, "", "No."));
    let project = Project::todo("a\n").served_by(&server);
    let run = project.run_model("litellm:m").gate(TODO);
    assert!(!run.flags("--retry-for 0").result().done);

    let resume = project.spinloop("resume last --max-output 2000");
    let result = resume.option("--next-model", &finisher(&project)).result();

    assert!(result.done);
    assert_eq!(server.asked()[1].body["max_tokens"], 2000);
}
