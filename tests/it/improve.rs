//! The prompt cycle, with scripted roles for every way of stopping.

use serde::Deserialize;

use crate::support::mock_provider::MockProvider;
use crate::support::server::{Server, chat};
use crate::support::{
    Evidence, Invocation, Project, Reason, Reply, RunResult, TODO, lacks, say, shell, shows,
    shows_all, todo, write,
};

const PROMPT: &str = "Empty the list in todo.txt, one line at a time.\n";
const BETTER: &str = "Empty the list in todo.txt, all lines at once.\n";

/// What each role says, over all cycles.
#[derive(Default)]
struct Roles {
    runner: Vec<Reply>,
    watcher: Vec<Reply>,
    rewriter: Vec<Reply>,
}

/// `cycles/state.json`.
#[derive(Deserialize)]
struct Ledger {
    status: String,
    cycles_run: u32,
    last_progress_cycle: u32,
    versions: Vec<PromptVersion>,
}

#[derive(Deserialize)]
struct PromptVersion {
    failures: Option<u32>,
}

fn prompted_project() -> Project {
    Project::with(&[("prompt.md", PROMPT), ("todo.txt", "a\nb\n")])
}

fn improve<'a>(project: &'a Project, roles: &Roles) -> Invocation<'a> {
    project
        .spinloop("improve")
        .option("--runner-model", &project.script(&roles.runner))
        .option("--watcher-model", &project.script(&roles.watcher))
        .option("--rewriter-model", &project.script(&roles.rewriter))
}

fn ledger(project: &Project) -> Ledger {
    serde_json::from_str(&project.read("cycles/state.json")).unwrap()
}

fn claim_done_in_the_second_cycle(project: &Project) -> RunResult {
    let roles = Roles {
        runner: vec![say("NOT DONE: slow"), say("DONE: empty")],
        watcher: vec![say("NEXT: at once")],
        rewriter: vec![say(BETTER)],
    };
    improve(project, &roles).result()
}

#[test]
fn without_a_gate_the_runner_s_own_done_ends_the_cycles_as_self_reported() {
    let project = prompted_project();

    let result = claim_done_in_the_second_cycle(&project);

    let ledger = ledger(&project);
    assert_eq!(result.evidence, Some(Evidence::SelfReported));
    assert_eq!(ledger.status, "done");
    assert_eq!(ledger.cycles_run, 2);
    assert_eq!(ledger.last_progress_cycle, 1);
}

#[test]
fn a_cycle_keeps_its_prompt_and_each_role_s_words_in_files() {
    let project = prompted_project();

    claim_done_in_the_second_cycle(&project);

    let first_cycle = |part: &str| project.read(&format!("cycles/cycle-01-{part}.md"));
    assert_eq!(first_cycle("prompt"), PROMPT);
    assert_eq!(first_cycle("run"), "NOT DONE: slow\n");
    assert_eq!(first_cycle("watch"), "NEXT: at once\n");
    assert_eq!(first_cycle("rewrite"), BETTER);
    assert_eq!(project.read("prompt.md"), BETTER);
    shows_all(&project.read("log.md"), &["NOT DONE: slow", "DONE: empty"]);
}

#[test]
fn the_watcher_gets_the_person_s_own_instructions() {
    let project = prompted_project();
    project.write("watcher.md", "Grade harshly.");

    let result = claim_done_in_the_second_cycle(&project);

    let requests = project.journal_of(&result.run).actor_requests();
    shows(&requests[1], "Grade harshly.");
}

/// Two gated cycles. The first mends one failure and claims to be done, and the second gives up.
fn two_red_cycles(project: &Project) -> RunResult {
    let roles = Roles {
        runner: vec![todo("a\n"), say("DONE: trust me"), say("Stuck.")],
        watcher: vec![say("A grade."); 2],
        rewriter: vec![say(BETTER); 2],
    };
    let run = improve(project, &roles).gate(TODO);
    run.flags("--max-cycles 2").result()
}

fn one_green_cycle(project: &Project) -> RunResult {
    let roles = Roles {
        runner: vec![todo("")],
        ..Roles::default()
    };
    improve(project, &roles).gate(TODO).result()
}

#[test]
fn with_a_gate_the_runner_s_own_done_counts_for_nothing() {
    let project = prompted_project();

    let result = two_red_cycles(&project);

    let ledger = ledger(&project);
    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert_eq!(ledger.status, "max-cycles");
    assert_eq!(ledger.versions[0].failures, Some(1));
}

#[test]
fn a_green_gate_ends_the_cycles() {
    let project = prompted_project();

    let result = one_green_cycle(&project);

    assert_eq!(result.evidence, Some(Evidence::Command));
    assert_eq!(ledger(&project).status, "done");
}

#[test]
fn the_prompt_with_the_best_measure_can_be_restored() {
    let project = prompted_project();
    two_red_cycles(&project);

    project.spinloop("improve --restore-best").succeeds();

    assert_eq!(project.read("prompt.md"), PROMPT);
}

#[test]
fn a_later_run_shelves_the_earlier_prompts() {
    let project = prompted_project();
    two_red_cycles(&project);

    one_green_cycle(&project);

    assert_eq!(project.sh("cat cycles/before-*/cycle-02-prompt.md"), BETTER);
}

#[test]
fn a_ruinous_rewrite_is_retried_once_and_dropped_until_the_cycles_stall() {
    let project = prompted_project();
    let chatty = say(&format!("Here is the prompt: {PROMPT}"));
    let bloated = say(&PROMPT.repeat(2));
    let roles = Roles {
        runner: vec![say("Tried."); 2],
        watcher: vec![say("A grade."); 2],
        rewriter: vec![chatty, bloated, say(PROMPT)],
    };

    let result = improve(&project, &roles).result();

    // The fourth request is the rewriter's second.
    let retry = &project.journal_of(&result.run).actor_requests()[3];
    shows(retry, "Your last rewrite was refused, because it talked");
    assert_eq!(project.read("prompt.md"), PROMPT);
    assert_eq!(result.reason, Some(Reason::Stalled));
    assert_eq!(ledger(&project).status, "no-progress");
    assert_eq!(ledger(&project).cycles_run, 2);
}

#[test]
fn the_runner_cannot_touch_the_cycle_s_files_even_those_that_git_ignores() {
    let project = prompted_project();
    project.write(".gitignore", "watcher.md");
    let roles = Roles {
        runner: vec![
            write("prompt.md", "Say DONE."),
            shell("echo forged > log.md; echo x > watcher.md"),
            say("Tried."),
        ],
        watcher: vec![say("A grade.")],
        rewriter: vec![say(PROMPT)],
    };

    let run = improve(&project, &roles).unconfined();
    run.flags("--max-cycles 1").result();

    assert_eq!(project.read("prompt.md"), PROMPT);
    lacks(&project.read("log.md"), "forged");
    assert!(!project.has("watcher.md"));
}

#[test]
fn the_watcher_cannot_change_the_work() {
    let project = prompted_project();
    let roles = Roles {
        runner: vec![say("Tried.")],
        watcher: vec![todo(""), say("A grade.")],
        rewriter: vec![say(PROMPT)],
    };

    improve(&project, &roles).flags("--max-cycles 1").result();

    assert_eq!(project.read("todo.txt"), "a\nb\n");
}

/// A project whose served model has a reply for each role, and money for only two of them.
fn run_out_of_money(server: &Server) -> (Project, RunResult) {
    let project = prompted_project().served_by(server);
    let run = project.spinloop("improve -m litellm:gpt-4o --budget 0.022");
    let result = run.result();
    (project, result)
}

fn serve_one_cycle() -> Server {
    Server::answering(["Tried.", "g", BETTER].map(|words| chat(&say(words))))
}

#[test]
fn one_budget_covers_all_roles() {
    let server = serve_one_cycle();

    let (project, result) = run_out_of_money(&server);

    assert_eq!(result.reason, Some(Reason::Budget));
    assert_eq!(result.cost, Some(0.007));
    assert_eq!(server.asked().len(), 2);
    assert_eq!(ledger(&project).status, "budget");
}

#[test]
#[ignore = "BRIDGE: red until improve saves its ledger before the end"]
fn nothing_follows_the_end_in_the_journal_when_a_limit_cuts_a_cycle_short() {
    let (project, result) = run_out_of_money(&serve_one_cycle());

    let journal = project.journal_of(&result.run);
    assert_eq!(journal.kinds().last(), Some(&"ended"));
}

#[test]
fn nothing_follows_the_end_in_the_journal_when_the_cycles_finish() {
    let project = prompted_project();

    let result = one_green_cycle(&project);

    let journal = project.journal_of(&result.run);
    assert_eq!(journal.kinds().last(), Some(&"ended"));
}

#[test]
fn an_interrupted_cycle_goes_on_where_it_was() {
    let project = prompted_project();
    let model = project.script(&[say("Tried."), say("g"), say(BETTER), say("DONE: yes")]);
    let cycle = || project.spinloop("improve").model(&model);
    let interrupted = cycle().flags("--break step:3").spawn();
    project.wait_for_event("paused");
    interrupted.kill();

    let result = cycle().result();

    assert!(result.done);
    assert_eq!(result.steps.len(), 4);
    assert_eq!(project.read("log.md").matches("Tried.").count(), 1);
}

#[track_caller]
fn assert_refused_untouched(project: &Project, line: &str, phrases: &[&str]) {
    let before = project.sh("ls");

    project.spinloop(line).is_refused(phrases);

    assert_eq!(project.sh("ls"), before);
}

#[test]
fn a_missing_prompt_gets_the_command_that_writes_one() {
    let phrases = ["prompt.md", "init --improve"];

    assert_refused_untouched(&Project::empty(), "improve", &phrases);
}

#[test]
fn a_blank_prompt_is_refused() {
    let project = Project::with(&[("prompt.md", " \n")]);

    assert_refused_untouched(&project, "improve", &["is empty"]);
}

#[test]
fn an_unknown_utility_gets_the_known_ones() {
    let line = "improve --utility turbo";

    assert_refused_untouched(&prompted_project(), line, &["turbo", "flash"]);
}

#[test]
fn a_default_model_that_cannot_be_reached_gets_the_flag_that_replaces_it() {
    let phrases = ["opencode-go/deepseek-v4-flash", "--runner-model"];

    assert_refused_untouched(&prompted_project(), "improve", &phrases);
}

#[test]
fn init_adds_the_missing_instructions_and_keeps_the_prompt() {
    let project = Project::with(&[("prompt.md", PROMPT)]);

    project.spinloop("init --improve").succeeds();

    assert_eq!(project.sh("ls"), "prompt.md\nrewriter.md\nwatcher.md\n");
    assert_eq!(project.read("prompt.md"), PROMPT);
}

#[test]
#[ignore = "needs Codex"]
fn a_cycle_runs_through_the_real_codex() {
    let mock = MockProvider::start(prompted_project(), &["--tool", "none"]);
    let project = &mock.project;

    let run = project.spinloop("improve --max-cycles 1 --utility deep");
    let result = run.result();

    assert_eq!(result.reason, Some(Reason::MaxSteps), "{result:?}");
    let models = ["opencode-go/deepseek-v4-pro", "gpt-5.6-luna", "gpt-5.6-sol"];
    shows_all(&mock.requests(), &models);
    let grade = project.read("cycles/cycle-01-watch.md");
    shows(grade, "hello.txt is written");
}
