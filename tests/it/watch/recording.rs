//! Each call is a step, in the right order and with the right files, however calls overlap.

use serde_json::{Value, json};

use super::stage::{Stage, after_a_call, prompt, request, side_call, user};
use crate::support::server::{chat, status};
use crate::support::{Project, Reason, call, say, shell, shows, shows_all};

#[test]
fn a_call_is_a_step_with_its_exact_request_its_result_and_its_cost() {
    let stage = Stage::open("--price 1,10");
    let requests = [prompt("Fix it."), after_a_call("Fix it.", "a.txt")];

    stage.call(&requests[0], &shell("ls"));
    stage.call(&requests[1], &say("Fixed."));
    let ended = stage.end();

    let result = &ended.result;
    assert_eq!(result.step(1).argument("command"), "ls");
    assert_eq!(result.step(1).observation(), "a.txt");
    assert_eq!(result.summary, "Fixed.");
    assert_eq!((result.usage.input, result.cost), (2000, Some(0.004)));
    assert_eq!(result.model, "openai:m");
    assert_eq!(
        (result.done, result.reason),
        (false, Some(Reason::ModelFinished))
    );
    assert_eq!(
        ended.journal.actor_requests(),
        requests.map(|it| it.to_string())
    );
    shows(ended.project.spinloop("runs").succeeds().stdout, "Fix it.");
}

#[test]
fn the_files_can_be_put_back_to_any_step() {
    let stage = Stage::open_in(Project::with(&[("a.txt", "0")]), "");
    stage.call(&prompt("Fix it."), &shell("one"));
    stage.project.write("a.txt", "1");
    stage.call(&after_a_call("Fix it.", ""), &say("Now the edit."));
    stage.project.write("a.txt", "2");
    let project = stage.end().project;

    for step in ["1", "0", "2"] {
        project.spinloop("restore last --at").arg(step).succeeds();

        assert_eq!(project.read("a.txt"), step);
    }
}

#[test]
fn a_side_call_is_marked_and_never_takes_a_tool_s_changes() {
    let stage = Stage::open("");

    stage.call(&prompt("Fix it."), &shell("touch a.txt"));
    stage.call(&side_call(), &say("A title"));
    stage.project.write("a.txt", "");
    stage.call(&after_a_call("Fix it.", "made"), &say("Fixed."));
    stage.call(&side_call(), &say("A better title"));
    let ended = stage.end();

    let marks = Vec::from_iter(ended.result.steps.iter().map(|it| it.side_call));
    assert_eq!(marks, [false, true, false, true]);
    assert_eq!(ended.result.step(1).observation(), "made");
    assert_eq!(
        (&*ended.result.summary, &*ended.result.model),
        ("Fixed.", "openai:m")
    );
    ended.project.spinloop("restore last --at 1").succeeds();
    assert!(ended.project.has("a.txt"));
}

#[test]
fn a_sub_agent_is_marked_and_its_report_reaches_the_step_that_started_it() {
    let stage = Stage::open("");

    stage.call(
        &prompt("Fix it."),
        &call("Agent", json!({"prompt": "Look."})),
    );
    stage.call(&prompt("Look."), &say("It is in a.txt."));
    stage.call(&after_a_call("Fix it.", "the report"), &say("Fixed."));
    let ended = stage.end();

    let marks = Vec::from_iter(ended.result.steps.iter().map(|it| it.sub_agent));
    assert_eq!(marks, [false, true, false]);
    assert_eq!(ended.result.step(1).observation(), "the report");
    assert_eq!(ended.prompts(), ["Fix it."]);
    let explanation = ended.project.spinloop("explain last").succeeds().stdout;
    shows_all(&explanation, &["sub-agents", "Agent prompt"]);
}

#[test]
fn a_new_conversation_is_no_sub_agent_s_while_only_a_command_is_awaited() {
    let stage = Stage::open("");

    stage.call(&prompt("Fix it."), &shell("sleep 99"));
    stage.call(&prompt("Never mind."), &say("Fine."));

    assert!(!stage.end().result.step(2).sub_agent);
}

#[test]
fn calls_that_overlap_do_not_wait_for_each_other() {
    let stage = Stage::open("");
    let slow = stage.send(&prompt("Think hard."));
    let thinking = stage.asked();

    stage.call(&prompt("Be quick."), &say("quick"));
    thinking.answer(&chat(&say("slow")));
    slow.response();

    let result = stage.end().result;
    let thoughts = Vec::from_iter(result.steps.iter().map(|it| &it.thought));
    assert_eq!(thoughts, ["quick", "slow"]);
}

#[test]
fn a_request_that_is_sent_again_after_an_error_is_the_same_step_and_costs_once() {
    let stage = Stage::open("--price 1,10");
    let refused = stage.send(&prompt("Fix it."));
    stage
        .asked()
        .answer(&status(429, "retry-after: 1\r\n", "slow down"));
    shows_all(
        &refused.response(),
        &[" 429 ", "retry-after: 1", "slow down"],
    );

    stage.call(&prompt("Fix it."), &say("Fixed."));
    let ended = stage.end();

    assert_eq!(ended.journal.count("step_started"), 1);
    assert_eq!(ended.prompts(), ["Fix it."]);
    assert_eq!(ended.result.cost, Some(0.002));
}

#[test]
fn what_changes_between_an_answer_and_the_next_prompt_is_the_person_s() {
    let stage = Stage::open_as("claude", Project::empty(), "");
    stage.call(&prompt("Look."), &say("Seen."));
    stage.wait_for(1, "replied");

    stage.project.write("mine.txt", "");
    stage.call(&side_call(), &say("A title"));
    let again = request(&[user("Look."), json!({"role": "assistant"}), user("Fix it.")]);
    stage.call(&again, &shell("touch its.txt"));
    stage.project.write("its.txt", "");
    let ended = stage.end();

    let changes = ended.journal.ended().unwrap().changes;
    assert_eq!(
        Vec::from_iter(changes.iter().map(|it| &it.path)),
        ["its.txt"]
    );
    assert_eq!(ended.prompts(), ["Look.", "Fix it."]);
}

#[test]
fn an_agent_that_we_do_not_know_may_act_on_a_bare_answer() {
    let stage = Stage::open("");
    stage.call(&prompt("Write it."), &say("Here it is."));
    stage.wait_for(1, "replied");

    stage.project.write("its.txt", "");
    stage.call(&prompt("Check it."), &say("Fine."));

    let authors: Vec<String> = stage.end().journal.fields("changed", "by");
    assert_eq!(authors, ["model"]);
}

#[test]
fn an_undo_spares_what_the_person_wrote_after_a_known_agent_s_last_answer() {
    let stage = Stage::open_as("claude", Project::empty(), "");
    stage.call(&prompt("Left behind."), &shell("never answered"));
    stage.call(&prompt("Fix it."), &shell("touch its.txt"));
    stage.project.write("its.txt", "");
    stage.call(&after_a_call("Fix it.", ""), &say("Fixed."));
    stage.wait_for(3, "replied");

    stage.project.write("mine.txt", "");
    let project = stage.end().project;
    project.spinloop("restore last --at 0").succeeds();

    assert!(project.has("mine.txt") && !project.has("its.txt"));
}

#[test]
fn an_interrupted_reply_keeps_its_words_and_the_next_prompt_is_a_step_of_its_own() {
    let stage = Stage::open_as("claude", Project::empty(), "");
    let mut client = stage.send(&prompt("Fix it."));
    let mut asked = stage.asked();
    let response = chat(&say("I will"));
    asked.write(&response[..response.find("\n\ndata").unwrap() + 2]);
    client.receives("I will");

    client.hang_up();
    stage.wait_for(1, "request_failed");
    stage.project.write("mine.txt", "");
    stage.call(
        &request(&[user("Fix it."), user("No, wait.")]),
        &say("Waiting."),
    );
    let journal = stage.end().journal;

    let failure = |field| journal.fields::<String>("request_failed", field).remove(0);
    assert_eq!(failure("error"), "the agent interrupted the call");
    assert_eq!(failure("partial"), "I will");
    assert_eq!(journal.count("step_started"), 2);
    assert_eq!(journal.fields::<String>("changed", "by"), ["person"]);
}

#[test]
fn an_agent_that_ends_on_its_provider_s_error_has_that_in_its_ending() {
    let stage = Stage::open("");
    let client = stage.send(&prompt("Fix it."));
    stage.asked().answer(&status(500, "", "on fire"));
    client.response();

    shows_all(
        &stage.end().result.detail,
        &["its last call failed", "500", "on fire"],
    );
}

#[test]
fn a_long_conversation_is_stored_once_although_it_is_in_the_middle_of_each_request() {
    let stage = Stage::open("");
    let mut turns = vec![user(&"a".repeat(50_000))];
    let mut sent = Vec::new();

    for _ in 0..10 {
        let mut request = request(&turns);
        request["system"] = Value::from("b".repeat(50_000));
        sent.push(stage.call(&request, &shell("ls")).text);
        sent.push(stage.call(&side_call(), &say("Safe.")).text);
        turns.push(json!({"role": "assistant"}));
    }
    let ended = stage.end();

    assert_eq!(ended.journal.actor_requests(), sent);
    assert!(ended.project.journal_text(&ended.result.run).len() < 200_000);
}

#[test]
fn a_watched_run_cannot_go_on_and_says_what_can_be_done() {
    let stage = Stage::open("--verify false");
    stage.call(&prompt("Fix it."), &say("Fixed."));
    let project = stage.end().project;

    for command in ["resume last", "fork last --at 1", "race --from last --at 1"] {
        project
            .spinloop(command)
            .gets_refused(&["only watched sh", "restore"]);
    }
}
