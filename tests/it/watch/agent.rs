//! The agent keeps its terminal, its output and its exit status.

use crate::support::terminal::{CTRL_C, SMALL, Terminal};
use crate::support::{Project, Reason, is_alive, shows, shows_all};

#[test]
fn its_output_and_its_status_are_passed_on_whatever_the_gate_says() {
    for (gate, script, status) in [
        ("true", "exit 7", 7),
        ("false", "", 0),
        ("true", "kill $$", 143),
    ] {
        let project = Project::empty();

        let watch = project.spinloop("watch").gate(gate).flags("-- sh -c");
        let output = watch.arg(format!("cat; {script}")).stdin("typed").output();

        assert_eq!((output.status, &*output.stdout), (status, "typed"));
    }
}

#[test]
fn a_run_without_a_call_says_so_and_can_still_be_undone() {
    let project = Project::empty();

    let output = project.spinloop("watch -- touch a.txt").succeeds();
    project.spinloop("restore last --at 0").succeeds();

    shows_all(
        &output.stderr,
        &["no model call came through", "OPENAI_BASE_URL"],
    );
    assert!(!project.has("a.txt"));
}

#[test]
fn an_agent_that_cannot_be_started_is_refused_before_there_is_a_run() {
    let project = Project::with(&[("agent.sh", "")]);

    project
        .spinloop("watch -- cluade")
        .gets_refused(&["`cluade` cannot be started", "PATH"]);
    project
        .spinloop("watch -- ./agent.sh")
        .gets_refused(&["executable"]);
    project
        .spinloop("watch -- 'sh -c true'")
        .gets_refused(&["separate words"]);

    assert!(project.runs().is_empty());
}

#[test]
fn its_arguments_are_not_stored_since_they_may_hold_a_key() {
    let project = Project::empty();

    project
        .spinloop("watch -- true --api-key hunter2hunter2")
        .succeeds();

    assert_eq!(project.sh("grep -rl hunter2 ../data || true"), "");
}

#[test]
fn ctrl_c_is_the_agent_s_to_answer() {
    let project = Project::empty();
    let script = "trap 'echo caught > ../caught' INT; test -t 0 && echo $$ > ../pid; \
                  until test -f ../caught; do read -r _; done; exit 5";
    let mut terminal = Terminal::open(&project, SMALL, &["watch", "--", "sh", "-c", script]);
    project.wait_for_pid("../pid");

    terminal.press(CTRL_C).submit("");

    assert_eq!(terminal.exits(), 5);
    assert_eq!(project.replay("last").reason, Some(Reason::ModelFinished));
}

#[test]
fn a_signal_to_end_reaches_the_agent_and_the_run_is_still_recorded() {
    let project = Project::empty();
    let watch = project.spinloop("watch -- sh -c 'touch a; echo $$ > ../pid; exec sleep 600'");
    let watch = watch.spawn();
    let agent = project.wait_for_pid("../pid");

    project.sh(&format!("kill {}", watch.child.id()));

    assert_eq!(watch.wait(), Some(143));
    assert!(!is_alive(&agent));
    let result = project.replay("last");
    assert_eq!(result.reason, Some(Reason::Cancelled));
    shows(&project.journal_of(&result.run).changes()[0].path, "a");
}

#[test]
fn a_flag_after_the_command_is_never_taken_for_the_agent_s() {
    let project = Project::empty();

    let watch = project.spinloop("watch true --budget 1");

    watch.gets_refused(&["-- <COMMAND>"]);
}

#[test]
fn an_agent_that_is_cancelled_has_time_to_tidy_up_and_the_terminal_is_restored_if_it_does_not() {
    let project = Project::empty();
    let script = r"trap 'sleep 0.5; touch tidied; exit 9' TERM; stty raw; printf '\033[?1049h'
                   echo $$ > ../pid; while true; do sleep 0.05; done";
    let mut terminal = Terminal::open(&project, SMALL, &["watch", "--", "sh", "-c", script]);
    project.wait_for_pid("../pid");

    project.spinloop("cancel").succeeds();

    assert_eq!(terminal.exits(), 9);
    assert!(project.has("tidied") && terminal.is_as_it_was());
}

#[test]
fn an_agent_that_will_not_end_is_killed_after_one_signal_to_us() {
    let project = Project::empty();
    let script = "trap '' TERM; echo $$ > ../pid; exec sleep 600";
    let watch = project.spinloop("watch -- sh -c").arg(script).spawn();
    project.wait_for_pid("../pid");

    project.sh(&format!("kill {}", watch.child.id()));

    assert_eq!(watch.wait(), Some(137));
}
