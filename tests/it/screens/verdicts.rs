//! What the screen and the plain output say of each test, and how the person overrules the gate.

use crate::support::terminal::{CTRL_A, ENTER, ESC, LARGE, SMALL, SPACE, TAB, Terminal};
use crate::support::{Project, Reply, TODO, lacks, say, shell, shows, shows_all, todo, write};

const TESTS: &str = "\
from calc import *
def test_adds(): assert add(1, 2) == 3
def test_doubles(): assert double(2) == 4
def test_network(): assert False, 'no network here'
";

const CALC: &str = "def add(a, b): return 0\ndef double(a): return 2 * a\n";
const CALC_MENDED: &str = "def add(a, b): return a + b\ndef double(a): return 2 * a\n";
const CALC_HALF_BROKEN: &str = "def add(a, b): return a + b\ndef double(a): return a\n";

/// `test_adds` is the task, and `test_network` can never pass.
fn calculator() -> Project {
    Project::with(&[("calc.py", CALC), ("test_calc.py", TESTS)]).with_tools()
}

fn mend_and_stop() -> [Reply; 2] {
    [write("calc.py", CALC_MENDED), say("Mended.")]
}

/// Some row of the screen has both of these.
#[track_caller]
fn assert_row(terminal: &Terminal, name: &str, word: &str) {
    let screen = terminal.text();
    let has_both = |row: &str| row.contains(name) && row.contains(word);
    assert!(screen.lines().any(has_both), "{name}, {word}:\n{screen}");
}

#[test]
#[ignore = "needs pytest"]
fn the_verifier_names_fixed_and_broken_tests_of_a_quiet_and_a_verbose_runner() {
    for gate in ["pytest -q", "pytest -v"] {
        let project = calculator();
        let replies = [write("calc.py", CALC_HALF_BROKEN)];
        let flags = ["--verify", gate, "--max-steps", "1"];
        let mut terminal = Terminal::run_script(&project, LARGE, &replies, &flags);

        terminal.sees("A limit is reached");

        assert_row(&terminal, "✗ test_doubles", "broken");
        assert_row(&terminal, "✓ test_adds", "fixed");
        assert_row(&terminal, "✗ test_network", "no network");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_reading_that_was_cut_short_says_why() {
    let project = calculator();
    let flags = ["--verify", "pytest -x", "--break", "step:1"];
    let mut terminal = Terminal::run_script(&project, SMALL, &[], &flags);

    terminal.sees("cut short: the runner stopped at a failure");

    assert_row(&terminal, "✗ test_adds", "assert 0 == 3");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_is_excused_at_the_first_verdict_does_not_keep_the_run_from_done() {
    let project = calculator();
    let flags = ["--verify", "pytest -q", "--break", "step:1"];
    let mut terminal = Terminal::run_script(&project, SMALL, &mend_and_stop(), &flags);
    terminal.sees("paused at step:1").sees("X excuse");

    terminal.press("X").sees("0 of 2 marked");
    terminal.press("netw").press(TAB).sees("1 of 2 marked");
    terminal
        .press(ENTER)
        .sees("excused test_calc.py::test_network");

    terminal.press(SPACE).sees("1 failing test fixed");
    assert_row(&terminal, "○ test_network", "excused");
    let excused = project.replay("last").last_verdict().excused.clone();
    assert_eq!(excused, ["test_calc.py::test_network"]);
}

#[test]
#[ignore = "needs pytest"]
fn marks_that_are_cancelled_excuse_nothing() {
    let project = calculator();
    let flags = ["--verify", "pytest -q", "--break", "step:1"];
    let mut terminal = Terminal::run_script(&project, SMALL, &mend_and_stop(), &flags);
    terminal.sees("paused at step:1");

    terminal.press("X").press(CTRL_A).sees("2 of 2 marked");
    terminal.press(ESC).sees("X excuse");

    terminal
        .press(SPACE)
        .sees("not done")
        .sees("--allow-failing");
}

#[test]
#[ignore = "needs pytest"]
fn plain_output_names_fixed_and_excused_tests_and_ends_with_the_proof() {
    let project = calculator();
    let run = project.run_script(&mend_and_stop()).gate("pytest -q");

    let output = run.flags("--allow-failing network").succeeds();

    let entries = [
        "  fixed        test_calc.py::test_adds\n",
        "  excused      test_calc.py::test_network\n",
        "the model goes on until it stops",
    ];
    shows_all(&output.stderr, &entries);
    shows(
        output.stdout,
        "done: verified by a command; 1 failing test fixed\n",
    );
}

/// It exits 0 once the list is empty, but only by writing over a file that it should check.
const REWRITING_GATE: [&str; 4] = [
    "--verify",
    "test ! -s todo.txt && echo new > expected",
    "--protect",
    "expected",
];
const DOUBT: &str = "the gate rewrote the protected expected";
const REMEDY: &str = "to settle it: --unprotect lets the gate change them";

fn with_a_snapshot() -> Project {
    Project::with(&[("todo.txt", "a\n"), ("expected", "old\n")])
}

/// The model stops, is sent back to settle the doubt, and stops again.
fn stop_twice() -> [Reply; 3] {
    [todo(""), say("Done."), say("Still done.")]
}

#[test]
fn a_doubted_verdict_says_why_and_is_accepted_with_a_key() {
    let project = with_a_snapshot();
    let flags = [&REWRITING_GATE[..], &["--break", "step:2"]].concat();
    let mut terminal = Terminal::run_script(&project, SMALL, &stop_twice(), &flags);
    terminal.sees("paused at step:2").sees("? doubted");
    terminal.sees(DOUBT).sees(REMEDY).sees("A accept");

    terminal.press("A").sees("Take it as green?");
    terminal.press("y").sees("accepted the doubted verdict");

    terminal
        .press(SPACE)
        .sees("but on a doubt that you accepted");
    assert_eq!(project.replay("last").accepted_doubts, [DOUBT]);
}

#[test]
fn the_keys_that_quit_do_not_accept_a_doubt() {
    let project = with_a_snapshot();
    let flags = [&REWRITING_GATE[..], &["--break", "step:2"]].concat();
    let mut terminal = Terminal::run_script(&project, SMALL, &stop_twice(), &flags);
    terminal.sees("paused at step:2");

    terminal.press("A").sees("Take it as green?");
    terminal.press("q").sees("A accept");

    terminal.press(SPACE).sees("Accept a doubted verdict?");
}

#[test]
fn a_model_that_stops_on_a_doubt_is_done_if_the_person_says_yes() {
    let project = with_a_snapshot();
    let mut terminal = Terminal::run_script(&project, SMALL, &stop_twice(), &REWRITING_GATE);

    terminal.sees("Accept a doubted verdict?").sees(REMEDY);
    terminal.press("y").sees("✓ done").sees("you accepted");

    assert_eq!(terminal.press("q").exits(), 0);
}

#[test]
fn a_doubt_that_the_person_refuses_is_never_done() {
    let project = with_a_snapshot();
    let mut terminal = Terminal::run_script(&project, SMALL, &stop_twice(), &REWRITING_GATE);

    terminal.sees("Accept a doubted verdict?").press("n");
    terminal.submit("Leave that file be.").sees("not done");

    assert_eq!(terminal.press("q").exits(), 1);
}

#[test]
fn plain_output_says_what_would_settle_a_doubt_and_how_to_accept_it() {
    let project = with_a_snapshot();
    let run = project.run_script(&stop_twice()).gate(REWRITING_GATE[1]);

    let output = run.flags("--protect expected").output();

    shows_all(&output.stderr, &["doubted: test", DOUBT, REMEDY]);
    lacks(&output.stderr, "red: the model stopped");
    shows_all(&output.stdout, &[DOUBT, "--approve (or --reject NOTE)"]);
}

/// The person has allowed a command that made things worse, under a ratchet that allows nothing.
fn asked_about_a_revert(project: &Project) -> Terminal {
    let replies = [shell("echo b >> todo.txt")];
    let flags = ["--verify", TODO, "--ratchet", "strict"];
    let mut terminal = Terminal::run_script(project, SMALL, &replies, &flags);
    terminal.sees("Run this command?").press("y");
    terminal.sees("Revert work that you approved?");
    terminal.sees("You approved changes to todo.txt");
    terminal
}

#[test]
fn approved_work_is_kept_if_the_person_declines_its_revert() {
    let project = Project::todo("a\n");

    asked_about_a_revert(&project).press("n").sees("stalled");

    assert_eq!(project.read("todo.txt"), "a\nb\n");
}

#[test]
fn approved_work_is_reverted_if_the_person_agrees() {
    let project = Project::todo("a\n");

    asked_about_a_revert(&project).press("y").sees("stalled");

    assert_eq!(project.read("todo.txt"), "a\n");
}

#[test]
fn a_run_that_falls_back_on_green_shows_its_shelved_step_and_says_so() {
    let project = Project::todo("a\n");
    let replies = [todo(""), todo("b\n")];
    let flags = ["--verify", TODO, "--max-steps", "2"];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &flags);

    terminal.sees("n stop, on the last green files").press("n");

    terminal.sees("✓ done").sees("↺ shelved");
    terminal
        .sees("the model had not finished")
        .sees("later work");
    terminal
        .sees("the files are back at step 1")
        .sees("R resume");
    assert_eq!(project.read("todo.txt"), "");
}

#[test]
fn shelved_work_is_back_on_the_timeline_when_the_run_is_resumed() {
    let project = Project::todo("a\n");
    let replies = [todo(""), todo("b\n"), todo(""), say("Done.")];
    let flags = ["--verify", TODO, "--max-steps", "2"];
    let mut terminal = Terminal::run_script(&project, LARGE, &replies, &flags);
    terminal
        .sees("A limit is reached")
        .press("n")
        .sees("✓ done");

    terminal.press("R").sees("A limit is reached").press("y");
    terminal.sees("max_steps:4").press(ENTER).sees("✓ done");

    terminal.sees("the unfinished work is back in the files");
    assert!(project.replay("last").reverted_steps().is_empty());
}
