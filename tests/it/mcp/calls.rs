//! A call is bounded and checkpointed as a command is, and a lost server is started again.

use serde_json::{Value, json};

use super::{allowed, list, mock, mock_call, with_the_mock};
use crate::support::{is_alive, lacks, read, say, shows, shows_all, until};

#[test]
fn one_server_serves_the_whole_run_with_the_tools_of_all_its_pages() {
    let project = with_the_mock();
    let calls = ["count-calls", "refuse", "count-calls"].map(mock_call);

    let result = allowed(&project, &calls).result();

    assert_eq!(result.step(1).observation(), "1");
    assert_eq!(result.step(2).observation(), "error: not like that");
    assert_eq!(result.step(3).observation(), "3");
    shows(project.journal_of(&result.run).notes(), "mock has 7 tools");
}

#[test]
fn what_it_writes_is_checkpointed_and_going_back_says_what_it_cannot_undo() {
    let project = with_the_mock();
    let run = allowed(&project, &[mock_call("write")]).result().run;
    assert_eq!(project.read("note.txt"), "hello\n");
    let caveat = "cannot undo what the MCP server `mock` did outside the workdir";
    let restore = |step| project.spinloop(&format!("restore {run} --at {step}"));

    shows(restore(0).succeeds().stderr, caveat);
    assert!(!project.has("note.txt"));
    lacks(&restore(1).succeeds().stderr, caveat);

    let fork = project.spinloop(&format!("fork {run} --at 0")).result();
    shows(project.journal_of(&fork.run).notes(), caveat);
    shows(fork.step(1).observation(), "wrote hello");
}

#[test]
fn one_that_dies_is_an_error_with_its_own_words_and_is_started_again() {
    let project = with_the_mock();

    let result = allowed(&project, &["die", "count-calls"].map(mock_call)).result();

    let death = result.step(1).observation();
    shows_all(death, &["error: ", "exited with 3", "out of cheese"]);
    shows_all(result.step(2).observation(), &["started again", "]\n1"]);
}

#[test]
fn one_that_hangs_is_ended_at_the_time_limit_and_started_again() {
    let project = with_the_mock();
    let run = allowed(&project, &["hang", "count-calls"].map(mock_call));

    let result = run.flags("--tool-timeout 2s").result();

    shows(result.step(1).observation(), "did not answer within 2");
    shows(result.step(2).observation(), "started again");
    assert!(!is_alive(&project.wait_for_pid("hung.pid")));
}

#[test]
fn neither_a_cancel_nor_a_kill_leaves_it_running() {
    for is_killed in [false, true] {
        let project = with_the_mock();
        let running = allowed(&project, &[mock_call("hang")]).spawn();
        let server = project.wait_for_pid("hung.pid");

        if is_killed {
            running.kill();
        } else {
            project.spinloop("cancel last").succeeds();
            assert_eq!(running.wait(), Some(130));
        }

        until("the server's end", || !is_alive(&server));
    }
}

#[test]
fn a_long_result_is_cut_for_the_model() {
    let project = with_the_mock();

    let result = allowed(&project, &[mock_call("flood")]).result();

    let observation = result.step(1).observation();
    shows_all(observation, &["1 2 3 ", " 99999 100000"]);
    assert!(observation.len() < 50_000, "{}", observation.len());
}

#[test]
fn it_gets_no_key_of_the_model_s_and_its_own_is_never_stored() {
    let project = with_the_mock().env("OPENAI_API_KEY", "the-model-s-key-1234");
    let mut entry = mock();
    entry["env"]["SERVICE_TOKEN"] = json!("written-in-the-file-5678");
    list(&project, json!({"mock": entry}));

    let result = allowed(&project, &[mock_call("tell"), read("servers.json")]).result();

    let expected = "the key is [redacted secret], and the model's is []";
    assert_eq!(result.step(1).observation(), expected);
    lacks(&project.journal_text(&result.run), "written-in-the-file");
}

#[test]
fn in_a_working_copy_a_path_to_the_project_leads_to_the_copy() {
    let project = with_the_mock();
    let mut entry = mock();
    entry["env"]["FOLDER"] = json!(project.root().join("work"));
    list(&project, json!({"mock": entry}));
    let race = project.race(&[&[mock_call("write"), say("Done.")], &[say("No.")]]);

    let race = race.flags("--mcp servers.json --allow-tool '*'");
    let result = race.gate("test -f note.txt").race_result();

    assert_eq!(result.winning_lane(), Some(0));
    assert!(!project.has("note.txt"));
}

#[test]
fn the_profile_charges_each_server_for_its_definitions() {
    let project = with_the_mock();
    list(&project, json!({"one": mock(), "other": mock()}));
    allowed(&project, &[]).result();

    let explanation: Value = project.spinloop("explain last").json();

    let tokens_of = |source: &str| {
        let mut charges = explanation["tokens"].as_array().unwrap().iter();
        let charge = charges.find(|charge| charge["source"] == source);
        charge.unwrap()["tokens"].as_u64().unwrap()
    };
    let one = tokens_of("tool definitions of the MCP server one");
    assert!((100..400).contains(&one), "{one}");
    assert!(tokens_of("tool definitions of the MCP server other") > one);
    assert!(tokens_of("tool definitions") > 100);
}

#[test]
fn a_program_declares_them_and_its_conditions_may_call_them() {
    let project = with_the_mock();
    let program = |tool: &str| {
        let source = format!(
            "task {{ \"Count.\" }}\ntools {{ tool {tool}() -> int }}\nuntil {{ {tool}() >= 10 }}"
        );
        project.write("count.loop", source);
        let mut replies = vec![mock_call("count_calls"); 10];
        replies[0] = mock_call("write");
        let run = project.spinloop("run count.loop --allow-tool 'mcp__mock__count-*'");
        run.replies(&replies)
    };

    let slip = program("mcp__mock__count_call").flags("--mcp servers.json");
    slip.gets_refused(&["did you mean `mcp__mock__count_calls`?"]);
    program("mcp__mock__count_calls").gets_refused(&["no MCP server has", "--mcp FILE"]);

    let run = program("mcp__mock__count_calls").flags("--mcp servers.json");
    let result = run.result();
    assert!(result.done);
    shows(result.step(1).observation(), "there is no tool");
    // The condition has had its turns before the model.
    assert!(result.step(2).observation().parse::<u32>().unwrap() > 1);
}

#[test]
fn a_program_in_an_ignored_folder_is_run_from_the_original() {
    let project = with_the_mock();
    project
        .sh("mkdir private; cp server.sh private; chmod +x private/*; echo private > .gitignore");
    list(
        &project,
        json!({"mock": {"command": project.path("private/server.sh")}}),
    );
    project.commit_all();

    let run = allowed(&project, &[mock_call("count-calls")]);

    assert_eq!(run.flags("--worktree").result().step(1).observation(), "1");
}
