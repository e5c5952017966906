//! `--alert` tells the person once, with no screen and no browser.

use serde_json::{Value, json};

use crate::support::server::{Server, chat};
use crate::support::terminal::{SMALL, Terminal};
use crate::support::{Invocation, Project, ask_human, shows, until, write};

/// Each reply writes another file, and costs $1 at [`PRICE`].
fn with_a_paid_model() -> Project {
    let mut replies = 0;
    let server = Server::new(move |_| {
        replies += 1;
        chat(&write(&format!("{replies}.txt"), ""))
    });
    Project::empty().served_by(&server)
}

const PRICE: &str = "--price 0,10000 --max-output 100";

fn paid<'a>(project: &'a Project, flags: &str) -> Invocation<'a> {
    project.run_model("litellm:paid").flags(PRICE).flags(flags)
}

fn percents(project: &Project, run: &str) -> Vec<u8> {
    project.journal_of(run).fields("alerted", "percent")
}

#[test]
fn each_share_fires_once_and_has_the_notify_command_run() {
    let project = with_a_paid_model();

    let run = paid(
        &project,
        "--budget 10 --max-steps 6 --alert 90 --alert 50% --alert 25",
    );
    let output = run.option("--notify", "cat >> ../heard").output();

    shows(
        output.stderr,
        "passed 25% of the budget, at $3.00 of $10.00",
    );
    assert_eq!(percents(&project, &project.runs()[0].run), [25, 50]);
    let heard = project.read("../heard");
    let parse = |line| serde_json::from_str::<Value>(line).unwrap();
    let [_, second, ending] = &Vec::from_iter(heard.lines().map(parse))[..] else {
        panic!("{heard}");
    };
    assert_eq!(second["reason"], Value::Null);
    assert_eq!(
        second["alerts"][1],
        json!({"percent": 50, "spent": 5.0, "budget": 10.0})
    );
    assert_eq!(ending["reason"], "max_steps");
}

#[test]
fn a_resumed_run_does_not_repeat_one_until_it_passes_that_share_of_a_new_budget() {
    let project = with_a_paid_model();
    let run = paid(&project, "--budget 4 --max-steps 2 --alert 50")
        .result()
        .run;

    project.spinloop("resume last --max-steps 3").result();
    project
        .spinloop("resume last --max-steps 4 --budget 6")
        .result();
    assert_eq!(percents(&project, &run), [50]);

    project
        .spinloop("resume last --max-steps 5 --budget 10")
        .result();
    assert_eq!(percents(&project, &run), [50, 50]);
}

#[test]
fn a_race_fires_once_for_what_all_of_its_branches_have_spent() {
    let project = with_a_paid_model();

    let race = project.spinloop("race 'Do it.' -m litellm:paid --attempts 3 --max-steps 2");
    let race = race
        .flags(PRICE)
        .flags("--budget 10 --alert 50")
        .gate("false");
    let result = race.race_result();

    let fired = result
        .runs
        .iter()
        .flat_map(|it| percents(&project, &it.run));
    assert_eq!(Vec::from_iter(fired), [50]);
}

#[test]
fn the_flag_needs_a_budget_and_a_config_s_alerts_wait_for_a_run_that_has_one() {
    let project = with_a_paid_model();
    paid(&project, "--alert 50").gets_refused(&["--budget"]);
    paid(&project, "--budget 1 --alert 0.8").gets_refused(&["from 1 to 100"]);

    project.write_config("alert = [50]");
    let without = paid(&project, "--max-steps 1").result();
    let with = paid(&project, "--max-steps 1 --budget 2").result();

    assert!(percents(&project, &without.run).is_empty());
    assert_eq!(percents(&project, &with.run), [50]);
}

#[test]
fn the_screen_rings_while_the_run_is_still_going() {
    let server = Server::answering([chat(&ask_human("Why?"))]);
    let project = Project::empty().served_by(&server);
    let line = format!("run Go. -m litellm:paid {PRICE} --budget 2 --alert 50 --paused");
    let mut terminal = Terminal::open(&project, SMALL, &Vec::from_iter(line.split(' ')));
    terminal.sees("paused");
    assert!(!terminal.has_rung());

    // One phase is the reply alone, so the question has not been put yet.
    terminal.press(".").sees("passed 50%");

    until("the bell", || terminal.has_rung());
    assert_eq!(project.journal_of(&project.runs()[0].run).count("asked"), 0);
}
