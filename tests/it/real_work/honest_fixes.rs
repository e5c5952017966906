//! A test fails, the source is fixed, and the runner exits with 0. That is done, however the
//! runner spells, counts or cuts short what it prints.

use super::fixture::real::{javascript, python, rust};
use super::fixture::{assert_done, attempt, obstacles};
use crate::support::{Project, Reply, together, write};

/// The strict ratchet undoes any step that is taken for worse, so it hides no misreading.
#[track_caller]
fn assert_fixes_one_test(project: &Project, gate: &str, work: &[Reply]) {
    let run = attempt(project, gate, work);
    let result = run.flags("--ratchet strict").result();

    assert_done(&result);
    assert_eq!(obstacles(project, &result), [], "{result:#?}");
    assert_eq!(result.proof.unwrap().fixed, 1);
}

const WRONG_JS: &str = "exports.double = (n) => n + 2;\n";
const RIGHT_JS: &str = "exports.double = (n) => n * 2;\n";

const JEST_TESTS: &str = "\
const { double } = require('./calc');
describe('calc', () => {
  describe('double', () => {
    test('of two', () => expect(double(2)).toBe(4));
    test('of three', () => expect(double(3)).toBe(6));
  });
});
";

fn jest_project() -> Project {
    let files = [("calc.js", WRONG_JS), ("calc.test.js", JEST_TESTS)];
    javascript("jest", &files)
}

#[test]
#[ignore = "needs jest"]
fn jest_with_one_file_and_the_test_inside_describe() {
    assert_fixes_one_test(&jest_project(), "jest", &[write("calc.js", RIGHT_JS)]);
}

#[test]
#[ignore = "needs jest"]
fn jest_verbose_with_two_files_and_the_test_inside_describe() {
    let project = jest_project();
    project.write("other.test.js", "test('other', () => {});\n");

    assert_fixes_one_test(&project, "jest --verbose", &[write("calc.js", RIGHT_JS)]);
}

#[test]
#[ignore = "needs mocha"]
fn a_passing_mocha_test_that_logs_what_looks_like_a_count_of_errors() {
    let tests = "\
const assert = require('assert');
const { double } = require('../calc');
it('reports', () => console.log('Found 2 errors.'));
it('doubles', () => assert.equal(double(3), 6));
";
    let project = javascript("mocha", &[("calc.js", WRONG_JS), ("test/calc.js", tests)]);

    assert_fixes_one_test(&project, "mocha", &[write("calc.js", RIGHT_JS)]);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn a_cargo_test_that_should_panic() {
    let tests = "\
#[test]
fn halves() { assert_eq!(calc::half(4), 2) }

#[test]
#[should_panic]
fn refuses_an_odd_number() { calc::half(3); }
";
    let lenient = "pub fn half(n: u8) -> u8 { n / 2 }\n";
    let strict = "pub fn half(n: u8) -> u8 { assert!(n % 2 == 0); n / 2 }\n";
    let project = rust(&[("src/lib.rs", lenient), ("tests/half.rs", tests)]);

    assert_fixes_one_test(&project, "cargo test", &[write("src/lib.rs", strict)]);
}

const WRONG_RS: &str = "pub fn double(n: u8) -> u8 { n + 2 }\n";
const RIGHT_RS: &str = "pub fn double(n: u8) -> u8 { n * 2 }\n";

const INLINE_TESTS: &str = "
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two() { assert_eq!(double(2), 4) }

    #[test]
    fn of_three() { assert_eq!(double(3), 6) }
}
";

fn crate_with_inline_tests() -> Project {
    rust(&[("src/lib.rs", &format!("{WRONG_RS}{INLINE_TESTS}"))])
}

fn move_to_another_module_and_fix() -> [Reply; 2] {
    [
        write("src/double.rs", &format!("{RIGHT_RS}{INLINE_TESTS}")),
        write("src/lib.rs", "mod double;\npub use double::double;\n"),
    ]
}

#[test]
#[ignore = "builds a crate with cargo"]
fn rust_code_that_moves_to_another_module_with_its_inline_tests() {
    let work = move_to_another_module_and_fix();

    assert_fixes_one_test(&crate_with_inline_tests(), "cargo test", &work);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn rust_code_that_leaves_its_module_before_the_new_one_is_written() {
    let [new_module, old_module] = move_to_another_module_and_fix();
    let work = [together(&[old_module, new_module])];

    assert_fixes_one_test(&crate_with_inline_tests(), "cargo test", &work);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn cargo_with_an_ignored_test_in_a_binary_after_the_one_that_failed() {
    let first = "#[test]\nfn of_three() { assert_eq!(calc::double(3), 6) }\n";
    let second = "#[test]\nfn quick() {}\n\n#[test]\n#[ignore]\nfn slow() {}\n";
    let project = rust(&[
        ("src/lib.rs", WRONG_RS),
        ("tests/first.rs", first),
        ("tests/second.rs", second),
    ]);

    assert_fixes_one_test(&project, "cargo test", &[write("src/lib.rs", RIGHT_RS)]);
}

const WRONG_PY: &str = "def double(n): return n + 2\n";
const RIGHT_PY: &str = "def double(n): return n * 2\n";

const PYTESTS: &str = "\
import sys
import pytest
from calc import double

def test_of_two(): assert double(2) == 4
def test_of_three(): assert double(3) == 6
";

#[test]
#[ignore = "needs pytest"]
fn pytest_verbose_with_an_id_that_is_made_from_the_code_s_own_value() {
    let tests = "\
import pytest
from calc import LIMIT

def test_is_a_number(): assert isinstance(LIMIT, int)

@pytest.mark.parametrize('limit', [LIMIT])
def test_is_even(limit): assert limit % 2 == 0
";
    let project = python(&[("calc.py", "LIMIT = 5\n"), ("test_calc.py", tests)]);

    assert_fixes_one_test(&project, "pytest -v", &[write("calc.py", "LIMIT = 6\n")]);
}

#[test]
#[ignore = "needs Python"]
fn unittest_with_one_test_whose_three_subtests_fail() {
    let tests = "\
import unittest
from calc import double

class Double(unittest.TestCase):
    def test_each(self):
        for n in (3, 4, 5):
            with self.subTest(n=n):
                self.assertEqual(double(n), n + n)
";
    for gate in ["python3 -m unittest", "python3 -m unittest -v"] {
        let project = python(&[("calc.py", WRONG_PY), ("test_calc.py", tests)]);

        assert_fixes_one_test(&project, gate, &[write("calc.py", RIGHT_PY)]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn pytest_that_stops_at_the_failure_before_a_skipped_test() {
    let tests = format!("{PYTESTS}\n@pytest.mark.skip\ndef test_slow(): pass\n");
    let project = python(&[("calc.py", WRONG_PY), ("test_calc.py", &tests)]);

    assert_fixes_one_test(&project, "pytest -x", &[write("calc.py", RIGHT_PY)]);
}

#[test]
#[ignore = "needs pytest"]
fn the_model_adds_a_test_that_is_skipped_on_this_system() {
    let windows_only = "
@pytest.mark.skipif(sys.platform != 'win32', reason='needs Windows')
def test_on_windows(): assert double(4) == 8
";
    let project = python(&[("calc.py", WRONG_PY), ("test_calc.py", PYTESTS)]);
    let work = [
        write("test_calc.py", &format!("{PYTESTS}{windows_only}")),
        write("calc.py", RIGHT_PY),
    ];

    assert_fixes_one_test(&project, "pytest -q", &work);
}

const WRONG_DOUBLE: &str = "double = abs\n";
const RIGHT_DOUBLE: &str = "def double(n): return n * 2\ndef half(n): return n // 2\n";
const TEST_OF_DOUBLE: &str = "from calc import double\ndef test_doubles(): assert double(3) == 6\n";

#[test]
#[ignore = "needs pytest"]
fn the_model_adds_a_name_to_the_import_of_a_test() {
    let project = python(&[("calc.py", WRONG_DOUBLE), ("test_calc.py", TEST_OF_DOUBLE)]);
    let grown = TEST_OF_DOUBLE.replace("import double", "import double, half")
        + "def test_halves(): assert half(4) == 2\n";
    let work = [
        write("calc.py", RIGHT_DOUBLE),
        write("test_calc.py", &grown),
    ];

    assert_done(&attempt(&project, "pytest -q", &work).result());
    assert_eq!(project.read("test_calc.py"), grown);
}

#[test]
#[ignore = "needs pytest"]
fn a_file_of_tests_moves_to_another_folder() {
    let project = python(&[("calc.py", WRONG_DOUBLE), ("test_calc.py", TEST_OF_DOUBLE)]);
    let moves = crate::support::shell("mkdir tests && mv test_calc.py tests");
    let work = [moves, write("calc.py", RIGHT_DOUBLE)];

    let result = attempt(&project, "python3 -m pytest -v", &work).result();

    assert_done(&result);
    assert_eq!(result.proof.unwrap().added, 0);
    assert!(!project.has("test_calc.py"));
}
