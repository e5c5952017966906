//! A real change passes through worse states. The ratchet lets it, and still brings back a model
//! that digs in one place.

use super::fixture::real::{go, python};
use super::fixture::shell::{self, CALLERS, GATE, RIGHT, fix, spoil};
use super::fixture::{assert_done, attempt};
use crate::support::{Project, Proof, Reason, Reply, Status, read, together, write};

#[test]
#[ignore = "needs pytest"]
fn a_feature_that_begins_with_its_test_is_not_reverted() {
    let project = python(&[
        ("shop/__init__.py", "NAME = 'shop'\n"),
        (
            "test_shop.py",
            "import shop\ndef test_name(): assert shop.NAME\n",
        ),
    ]);
    let test = "from shop import Cart\ndef test_total(): assert Cart([1, 2]).total == 300\n";
    let class = "\
from .money import cents
class Cart:
    def __init__(self, prices): self.total = cents(sum(prices))
";
    let work = [
        write("test_cart.py", test),
        write(
            "shop/money.py",
            "def cents(dollars): return dollars * 100\n",
        ),
        write("shop/cart.py", class),
        write(
            "shop/__init__.py",
            "from .cart import Cart\nNAME = 'shop'\n",
        ),
    ];

    let result = attempt(&project, "pytest -q", &work).result();

    assert_done(&result);
    assert_eq!(result.statuses()[..3], [Some(Status::Red); 3]);
    assert_eq!(result.proof, Some(Proof { fixed: 0, added: 1 }));
}

#[test]
fn a_rename_that_mends_one_of_seven_callers_in_each_step_is_not_reverted() {
    let project = shell::callers_of_greet();

    let result = attempt(&project, GATE, &shell::rename_greet()).result();

    assert_done(&result);
    assert_eq!(result.failures()[..8], [7, 6, 5, 4, 3, 2, 1, 0].map(Some));
}

#[test]
#[ignore = "needs pytest"]
fn a_rename_is_not_reverted_although_no_test_loads_until_its_last_step() {
    let library = |name: &str| format!("def {name}(): return 1\n");
    let caller = |name: &str| format!("from lib import {name}\nVALUE = {name}()\n");
    let project = python(&[("lib.py", &library("greet"))]);
    let mut tests = String::new();
    let mut work = vec![write("lib.py", &library("welcome"))];
    for number in 1..=CALLERS {
        let module = format!("caller{number}");
        project.write(&format!("{module}.py"), caller("greet"));
        tests += &format!("import {module}\ndef test_{module}(): assert {module}.VALUE\n");
        work.push(write(&format!("{module}.py"), &caller("welcome")));
    }
    project.write("test_callers.py", tests);

    let result = attempt(&project, "pytest -q", &work).result();

    assert_done(&result);
    assert_eq!(result.statuses()[..7], [Some(Status::Red); 7]);
}

#[test]
fn repairing_some_of_what_it_broke_is_progress_even_in_files_that_it_has_changed() {
    let names = ["a", "b", "c", "d", "e"];
    let project = shell::project(&names, &[]);
    let mut work = vec![together(&names.map(|name| spoil(name, 1)))];
    work.extend(names.map(fix));

    assert_done(&attempt(&project, GATE, &work).result());
}

/// Breaks the test `a`, and then rewrites the same file this often to no effect.
fn digging(rewrites: usize) -> Vec<Reply> {
    (0..=rewrites).map(|version| spoil("a", version)).collect()
}

#[test]
fn a_model_that_reworks_one_file_three_times_in_vain_is_brought_back() {
    let project = shell::project(&["a"], &["b"]);
    let work = [digging(3), vec![fix("b")]].concat();

    let result = attempt(&project, GATE, &work).result();

    assert_eq!(result.reverted_steps(), [1, 2, 3, 4]);
    assert_eq!(project.read("a.txt"), RIGHT);
    assert_eq!(result.reason, Some(Reason::GoalMet));
}

#[test]
fn a_model_that_gets_it_right_at_the_third_rework_is_left_alone() {
    let project = shell::project(&["a"], &["b"]);
    let work = [digging(2), vec![fix("a"), fix("b")]].concat();

    assert_done(&attempt(&project, GATE, &work).result());
}

#[test]
fn a_model_that_digs_in_two_files_by_turns_is_brought_back() {
    let project = shell::project(&["a", "b"], &[]);
    let turns = ["a", "b", "a", "b", "a"].into_iter().enumerate();
    let work: Vec<_> = turns.map(|(version, name)| spoil(name, version)).collect();

    let result = attempt(&project, GATE, &work).result();

    assert_eq!(result.reverted_steps(), [1, 2, 3, 4, 5]);
}

#[test]
fn reading_while_the_work_is_worse_does_not_count_against_the_model() {
    let project = shell::project(&["a"], &[]);
    let looks = ["a.txt", "tests/a.sh", "check.sh"].map(read);
    let work = [digging(1), looks.to_vec(), vec![fix("a")]].concat();

    assert_done(&attempt(&project, GATE, &work).result());
}

#[test]
fn the_strict_ratchet_still_undoes_the_first_worse_step() {
    let project = shell::callers_of_greet();

    let run = attempt(&project, GATE, &shell::rename_greet()[..1]);
    let result = run.flags("--ratchet strict").result();

    assert_eq!(result.reverted_steps(), [1]);
    assert_eq!(project.read("lib.sh"), shell::library("greet"));
}

const GO_TESTS: &str = r#"package calc

import "testing"

func TestOfThree(t *testing.T) { if Double(3) != 6 { t.Fail() } }
func TestOfFour(t *testing.T) { if Double(4) != 8 { t.Fail() } }
"#;
const WRONG_GO: &str = "package calc\n\nfunc Double(n int) int { return n + 2 }\n";
const RIGHT_GO: &str = "package calc\n\nfunc Double(n int) int { return n * 2 }\n";
const PANIC_IN_INIT: &str = "\nfunc init() { panic(\"no settings\") }\n";

/// The second package passes, so the output has results in it whatever becomes of the first.
fn go_module_with(source: &str) -> Project {
    let passing = "package other\n\nimport \"testing\"\n\nfunc TestOther(t *testing.T) {}\n";
    go(&[
        ("calc.go", source),
        ("calc_test.go", GO_TESTS),
        ("other/other_test.go", passing),
    ])
}

#[test]
#[ignore = "needs Go"]
fn repairing_a_go_package_that_panics_in_init_is_progress_although_its_tests_then_fail() {
    let project = go_module_with(&format!("{WRONG_GO}{PANIC_IN_INIT}"));
    let work = [write("calc.go", WRONG_GO), write("calc.go", RIGHT_GO)];

    let run = attempt(&project, "go test ./...", &work);
    let result = run.flags("--ratchet strict").result();

    assert_done(&result);
    assert_eq!(result.failures()[0], Some(2));
}

#[test]
#[ignore = "needs Go"]
fn a_go_package_that_panics_in_init_is_broken_and_not_free_of_failures() {
    let project = go_module_with(WRONG_GO);
    let work = [write("calc.go", &format!("{WRONG_GO}{PANIC_IN_INIT}"))];

    let run = attempt(&project, "go test ./...", &work);
    let result = run.flags("--ratchet strict").result();

    assert_eq!(result.statuses()[0], Some(Status::Red));
    assert_eq!(result.failures()[0], None);
    assert_eq!(result.reverted_steps(), [1]);
}

#[test]
fn reading_again_what_was_masked_is_no_stall() {
    let project = shell::project(&[], &["a"]);
    let reads = pages_that_overflow_the_window(&project);
    let work = [reads.clone(), reads, vec![fix("a")]].concat();

    let run = attempt(&project, GATE, &work);
    let result = run.flags("--context 16000").result();

    assert_done(&result);
    let journal = project.journal_of(&result.run);
    assert!(journal.count("masked") > 0);
    assert_eq!(journal.count("nudged"), 0);
}

#[test]
fn reading_again_what_is_still_in_view_is_a_stall() {
    let project = shell::project(&[], &["a"]);
    let reads = pages_that_overflow_the_window(&project);
    let work = [reads.clone(), reads, vec![fix("a")]].concat();

    let run = attempt(&project, GATE, &work);
    let result = run.flags("--context 1000000").result();

    assert_eq!(project.journal_of(&result.run).count("restarted"), 1);
}

/// Saves ten files that are together twice a window of 16,000 tokens, and reads each.
fn pages_that_overflow_the_window(project: &Project) -> Vec<Reply> {
    let mut reads = Vec::new();
    for number in 0..10 {
        let page = format!("page{number}.md");
        project.write(&page, "some words on a line of the page\n".repeat(350));
        reads.push(read(&page));
    }
    reads
}

#[test]
fn a_rename_that_mends_one_line_of_the_same_file_in_each_step_is_not_reverted() {
    let script = |renamed: usize| {
        let name = |line| if line < renamed { "welcome" } else { "greet" };
        let calls: String = (1..=6).map(|n| format!("{} {n}\n", name(n))).collect();
        format!("set -e\n{}() {{ true; }}\n{calls}", name(0))
    };
    let project = shell::project(&[], &[]);
    project.write("app.sh", script(0));
    project.write("tests/app.sh", "sh app.sh\n");
    let work: Vec<Reply> = (1..=7).map(|n| write("app.sh", &script(n))).collect();

    assert_done(&attempt(&project, GATE, &work).result());
}
