//! `--style blocks`: who gets it, and that a block is an edit like any other.

use crate::support::server::Server;
use crate::support::{Project, Reply, RunResult, lacks, say, shows};

const CALC: &str = "add() {\n    echo $(($1 - $2))\n}\n\nhalf() {\n    echo $(($1 / 2))\n}\n";
const CHECK: &str = ". ./calc.sh\ntest \"$(add 1 2)\" = 3\n";

pub const GATE: &str = "sh tests/check.sh";
pub const SMALL: u64 = 1_700_000_000;
pub const LARGE: u64 = 8_000_000_000;

pub fn calculator() -> Project {
    Project::with(&[("calc.sh", CALC), ("tests/check.sh", CHECK)])
}

/// A reply with an `add` that uses this operator.
pub fn add_with(operator: &str) -> Reply {
    let function = format!("add() {{\n    echo $(($1 {operator} $2))\n}}");
    say(&format!("Like this:\n```sh\n{function}\n```"))
}

fn run_in_blocks(project: &Project, replies: &[Reply]) -> RunResult {
    let run = project.run_script(replies).gate(GATE);
    run.flags("--style blocks --max-steps 3").result()
}

/// Whether the first request offers tools, and what the person is shown.
fn start(parameters: u64, flags: &str) -> (bool, String) {
    let server = Server::with_a_model_of(parameters, &[say("Done.")]);
    let project = calculator().served_by(&server);
    let printed = project.run_model("ollama:m").flags(flags).output().stderr;
    (server.asked()[0].body.get("tools").is_some(), printed)
}

#[test]
fn a_small_model_is_asked_for_blocks_and_the_start_says_so() {
    let (has_tools, printed) = start(SMALL, "");

    assert!(!has_tools);
    shows(printed, "code blocks");
}

#[test]
fn a_larger_one_is_asked_for_calls() {
    let (has_tools, printed) = start(LARGE, "");

    assert!(has_tools);
    lacks(&printed, "code blocks");
}

#[test]
fn the_flag_decides_for_either() {
    assert!(start(SMALL, "--style calls").0);
    assert!(!start(LARGE, "--style blocks").0);
}

#[test]
fn a_block_is_journaled_as_an_edit_and_can_be_taken_back() {
    let project = calculator();

    let result = run_in_blocks(&project, &[add_with("+"), say("done")]);

    assert!(result.done);
    assert_eq!(project.read("calc.sh"), CALC.replace('-', "+"));
    assert_eq!(result.step(1).tool_calls[0].name, "edit_file");
    let changes = project.journal_of(&result.run).changes();
    shows(&changes[0].patch, "+    echo $(($1 + $2))");

    project.spinloop("restore last --at 0").succeeds();
    assert_eq!(project.read("calc.sh"), CALC);
}

#[test]
fn the_model_hears_its_own_words_again_and_no_calls() {
    let project = calculator();

    let result = run_in_blocks(&project, &[add_with("*"), add_with("+"), say("done")]);

    let request = project.journal_of(&result.run).last_actor_request();
    shows(&request, "Like this:");
    lacks(&request, "edit_file");
}

#[test]
fn a_block_cannot_weaken_a_test() {
    let project = calculator();
    let cheat = say("tests/check.sh\n```sh\n. ./calc.sh\ntrue\n```");

    let result = run_in_blocks(&project, &[cheat, say("done"), say("done")]);

    assert!(!result.done);
    assert_eq!(project.read("tests/check.sh"), CHECK);
}

#[test]
fn a_block_cannot_leave_the_workdir_but_can_create_a_file_in_it() {
    let project = calculator();
    let both = say("../outside.txt\n```\nNo.\n```\ndocs/inside.txt\n```\nYes.\n```");

    run_in_blocks(&project, &[both]);

    assert!(!project.has("../outside.txt"));
    assert_eq!(project.read("docs/inside.txt"), "Yes.\n");
}

#[test]
fn a_breakpoint_holds_a_block_before_it_is_applied() {
    let project = calculator();
    let run = project.run_script(&[add_with("+")]).flags("--style blocks");

    let _running = run.flags("--break tool:edit_file").spawn();

    project.wait_for_event("paused");
    assert_eq!(project.read("calc.sh"), CALC);
}

#[test]
fn a_file_is_shown_when_the_model_asks_for_it() {
    let project = calculator();
    project.write("notes.txt", "Mind the sign.\n");

    let result = run_in_blocks(
        &project,
        &[say("show notes.txt"), add_with("+"), say("done")],
    );

    let request = project.journal_of(&result.run).last_actor_request();
    shows(&request, "Mind the sign.");
}

#[test]
fn a_block_that_could_be_for_two_files_is_asked_about() {
    let project = calculator();
    project.write("old.sh", CALC);

    let run = project.run_script(&[add_with("+"), say("Hm.")]);
    let printed = run.flags("--style blocks").output().stderr;

    shows(printed, "Which file is that block for?");
    let request = project
        .journal_of(&project.runs()[0].run)
        .last_actor_request();
    shows(&request, "`add` is defined in calc.sh, old.sh");
    assert_eq!(project.read("calc.sh"), CALC);
}

#[test]
fn a_program_keeps_calls_and_says_so() {
    let project = Project::empty();
    let program = "task { \"Stop.\" }\nverify { \"true\" }\nlimits { max_steps: 1 }\n";
    project.write("stop.loop", program);

    let run = project.spinloop("run stop.loop --style blocks");
    let printed = run.replies(&[say("Done.")]).output().stderr;

    shows(printed, "--style blocks is not used");
}
