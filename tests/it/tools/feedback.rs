//! What the model hears of a red gate.

use crate::support::{Project, Reply, RunResult, lacks, read, shows, write};

const TESTS: &str = "\
import pytest
import calc

@pytest.mark.parametrize('n', range(101, 119))
def test_doubles(n):
    print('a line of noise')
    assert calc.double(n) == n * 2

def test_halves(): assert calc.half(4) == 2
def test_negates(): assert calc.negate(4) == -4
";

fn calc(half: &str, negate: &str) -> String {
    format!("double = abs\nhalf = lambda n: {half}\nnegate = lambda n: {negate}\n")
}

/// The result, and what the model was told at the start and after each step.
fn run(replies: &[Reply]) -> (RunResult, Vec<Option<String>>) {
    let project = Project::with(&[("calc.py", &calc("n", "-n")), ("test_calc.py", TESTS)]);
    let project = project.with_tools();
    let run = project.run_script(replies).gate("pytest -q");
    let result = run.flags("--max-steps 1 --ratchet off").result();
    let told = project
        .journal_of(&result.run)
        .fields("step_ended", "message");
    (result, told)
}

#[test]
#[ignore = "needs pytest"]
fn eighteen_cases_are_all_told_with_their_values_in_under_3_kb_and_the_log_has_the_rest() {
    let (result, told) = run(&[read("@gate.log")]);

    let opening = told[0].as_deref().unwrap();
    assert!(opening.len() < 3000, "{opening}");
    for n in 101..119 {
        shows(opening, &format!("assert {n} == ({n} * 2)"));
    }
    assert_eq!(opening.matches("At test_calc.py:7:").count(), 1);
    shows(opening, "read_file @gate.log");
    let log = result.step(1).observation();
    assert_eq!(log.matches("\na line of noise").count(), 18);
}

#[test]
#[ignore = "needs pytest"]
fn after_a_step_the_model_hears_what_changed_and_no_traceback_twice() {
    let (_, told) = run(&[write("calc.py", &calc("n // 2", "n"))]);

    let news = told[1].as_deref().unwrap();
    shows(news, "The gate is red.");
    shows(news, "Fixed: test_calc.py::test_halves\n");
    shows(news, "Newly failing: test_calc.py::test_negates\n");
    shows(news, "assert 4 == -4");
    shows(
        news,
        "Still failing as before: test_calc.py::test_doubles[101]",
    );
    lacks(news, "calc.double(n)");
}
