//! A race that starts from a step of an earlier run.

use super::undoing;
use crate::support::server::{Server, chat};
use crate::support::{Project, Reason, TODO, lacks, say, shows, todo, together, write};

/// Step 1 is progress. Step 2 is a wrong turn on the same line, which stays in the person's files.
fn went_astray() -> Project {
    let project = Project::with(&[("todo.txt", "a\nb\n"), ("notes", "1\n2\n3\n4\n5\n")]);
    let wrong_turn = together(&[todo("c\n"), write("notes", "wrong\n2\n3\n4\n5\n")]);
    let run = project.run_script(&[todo("b\n"), wrong_turn]).gate(TODO);
    run.flags("--ratchet off --max-steps 2").result();
    project
}

#[test]
fn each_branch_gets_that_step_s_files_and_conversation() {
    let project = went_astray();
    let race = project.spinloop("race 'Try emptying it.' --from last --at 1 --max-steps 9");

    let result = race
        .replies(&[say("")])
        .replies(&[todo("")])
        .flags("--jobs 1")
        .race_result();

    assert_eq!(result.winning_lane(), Some(1));
    for branch in &result.runs {
        assert_eq!(branch.step(1).argument("content"), "b\n");
        let journal = project.journal_of(&branch.run);
        shows(journal.told().concat(), "Try emptying it.");
        lacks(&project.journal_text(&branch.run), "wrong");
    }
    assert_eq!(project.read("todo.txt"), "c\n");
}

#[test]
fn the_winner_replaces_the_wrong_turn_and_keeps_the_person_s_edits() {
    let project = went_astray();
    let race = project.spinloop("race --from last --at 1 --max-steps 9");
    race.replies(&[todo("")]).succeeds();
    project.write("notes", "wrong\n2\n3\n4\nmine\n");

    let printed = project.spinloop("apply last").succeeds().stdout;

    assert_eq!(project.read("todo.txt"), "");
    assert_eq!(project.read("notes"), "1\n2\n3\n4\nmine\n");
    undoing(&project, &printed).succeeds();
    assert_eq!(project.read("todo.txt"), "c\n");
    assert_eq!(project.read("notes"), "wrong\n2\n3\n4\nmine\n");
}

#[test]
fn the_winner_applies_whole_after_the_person_has_undone_the_first_run() {
    let project = went_astray();
    let first = project.runs().remove(0).run;
    let race = project.spinloop("race --from last --at 1 --max-steps 9");
    let winner = race.replies(&[todo("")]).race_result().winner.unwrap();
    project
        .spinloop(&format!("restore {first} --at 0"))
        .succeeds();

    project.spinloop("apply").arg(winner).succeeds();

    assert_eq!(project.read("todo.txt"), "");
}

#[test]
fn branches_keep_the_gate_and_need_steps_to_take() {
    let project = went_astray();
    let race = |flags| project.spinloop("race --from last").flags(flags);

    race("--at 1 --verify true").gets_refused(&["keep the gate"]);
    race("--at 2").gets_refused(&["leaves none after step 2"]);
    race("--at 3").gets_refused(&["step 3"]);
}

#[test]
fn a_stall_offers_a_race_on_a_budget_of_its_own() {
    let stuck = Server::new(|_| chat(&todo("b\n")));
    let project = Project::todo("a\nb\n").served_by(&stuck);
    let stalled = project.run_model("litellm:gpt-4o").gate(TODO).output();
    assert_eq!(project.runs()[0].reason, Some(Reason::Stalled));

    let luckier = Server::answering([chat(&todo("")), chat(&say("Done."))]);
    let project = project.served_by(&luckier);
    let (_, offered) = stalled.stdout.split_once("spinloop-tui race").unwrap();
    let race = project
        .spinloop("race")
        .flags(offered.lines().next().unwrap());
    let result = race.flags("--jobs 1 --budget 0.2").race_result();

    assert!(result.done);
    assert_eq!(result.cost, Some(0.007));
}

#[test]
fn later_work_that_the_person_has_committed_stays() {
    let project = went_astray();
    project.write("todo.txt", "a\nb\n");
    project.commit_all();
    let race = project.spinloop("race --from last --at 1 --max-steps 9");
    race.replies(&[todo("")]).succeeds();

    project.spinloop("apply last").succeeds();

    assert_eq!(project.sh("git status --short"), " M todo.txt\n");
}

#[test]
fn a_branch_in_a_part_of_a_repository_has_the_rest_around_it() {
    let project = Project::with(&[("part/todo.txt", "a\n"), ("check.sh", TODO)]);
    project.commit_all();
    let run = project.run_script(&[]).gate("sh ../check.sh");
    let first = run.flags("--workdir part").result().run;

    let race = project.spinloop(&format!("race --from {first} --at 0"));

    race.replies(&[todo("")]).succeeds();
}
