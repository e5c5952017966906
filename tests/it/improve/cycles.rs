//! What a cycle writes, and what each of its roles may touch.

use super::{
    BETTER, PROMPT, Roles, claim_done_in_the_second_cycle, improve, one_green_cycle,
    prompted_project, two_red_cycles,
};
use crate::support::mock_provider::MockProvider;
use crate::support::{Reason, lacks, say, shell, shows, shows_all, todo, write};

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
