use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::*;

fn replace(before: impl AsRef<[u8]>, old: &str, new: &str) -> Result<String, String> {
    edit("f", before.as_ref(), old, new).map(|edited| edited.text)
}

#[test]
fn the_mark_the_line_ends_and_the_final_line_end_are_kept() {
    let after = replace("\u{feff}a\r\nb\r\n", "a\nb\n", "x\ny").unwrap();

    assert_eq!(after, "\u{feff}x\r\ny\r\n");
}

#[test]
fn added_lines_end_as_the_others_do() {
    let after = replace("a\r\nb\r\n", "b", "b\nc").unwrap();

    assert_eq!(after, "a\r\nb\r\nc\r\n");
}

#[test]
fn a_file_without_a_final_line_end_gains_none() {
    assert_eq!(replace("a\nb", "a", "x").unwrap(), "x\nb");
}

#[test]
fn a_line_between_two_changes_keeps_its_own_look_alikes() {
    let after = replace("1\n“a”\n2\n", "1\n\"a\"\n2", "3\n\"a\"\n4").unwrap();

    assert_eq!(after, "3\n“a”\n4\n");
}

#[test]
fn text_that_occurs_twice_is_refused_with_both_places() {
    let refusal = replace("x = 1\ny\nx = 1\n", "x = 1", "").unwrap_err();

    assert!(refusal.contains("1: x = 1") && refusal.contains("3: x = 1"));
}

#[test]
fn occurrences_that_overlap_count_as_two() {
    let refusal = replace("aaa", "aa", "").unwrap_err();

    assert!(refusal.contains("more than once"));
}

#[test]
fn text_that_does_not_occur_is_answered_with_the_nearest_lines() {
    let refusal = replace("a\nb\nc\nreturn a + b\n", "return a+b", "").unwrap_err();

    assert!(refusal.contains("4: return a + b"));
}

#[test]
fn a_file_in_another_encoding_is_refused() {
    assert_eq!(replace(b"caf\xe9", "caf", "x"), Err(not_utf8("f")));
}

const METHOD: &str = "class A:\n    def f(self):  \n        return 1\n";

#[test]
fn spaces_at_the_end_of_a_line_need_not_match_and_stay_where_nothing_changes() {
    let old = "    def f(self):\n        return 1";

    let after = replace(METHOD, old, &old.replace('1', "2")).unwrap();

    assert_eq!(after, METHOD.replace('1', "2"));
}

#[test]
fn a_block_in_another_indent_gets_the_file_s() {
    let new = "def f(self):\n    x = 2\n\n    return x\n";

    let after = replace(METHOD, "def f(self):\n    return 1\n", new).unwrap();

    let body = "        x = 2\n\n        return x\n";
    assert_eq!(after, METHOD.replace("        return 1\n", body));
}

#[test]
fn a_block_whose_lines_are_indented_differently_among_themselves_is_refused() {
    assert!(replace(METHOD, "def f(self):\nreturn 1", "pass").is_err());
}

#[test]
fn look_alikes_in_the_call_do_not_get_into_the_file() {
    let after = replace("x = say(\"a b\")\n", "(“a\u{a0}b”)", "(“a\u{a0}c”)").unwrap();

    assert_eq!(after, "x = say(\"a c\")\n");
}

#[test]
fn look_alikes_in_the_file_are_matched_by_plain_characters() {
    let after = replace("# It’s\r\nx = 1\r\n", "# It's\nx = 1", "# It's\nx = 2").unwrap();

    assert_eq!(after, "# It’s\r\nx = 2\r\n");
}

#[test]
fn a_near_miss_of_two_places_changes_neither() {
    let refusal = replace("  x = 1\n    x = 1\n", "x = 1 ", "x = 2").unwrap_err();

    assert!(refusal.contains("more than once"));
}

#[test]
fn the_result_is_shown_and_only_a_near_miss_is_called_one() {
    let shown = |old| edit("f", b"a\nb\nc\nd\n", old, "x").unwrap().shown;

    assert_eq!(shown("b"), "1: a\n2: x\n3: c");
    assert_eq!(shown("b "), format!("{WAS_A_NEAR_MISS}\n1: a\n2: x\n3: c"));
}

#[test]
fn the_nearest_block_is_the_one_most_like_all_of_the_text() {
    let file = "if ready:\n    start()\n\n\n\nif ready :\n    total += price * count\n";

    let refusal = replace(file, "if ready:\n    total += price * amount", "").unwrap_err();

    assert!(refusal.contains("7:     total") && !refusal.contains("start"));
}

#[test]
fn an_edit_that_has_been_made_is_called_so() {
    let refusal = |new| replace("return a + b\n", "return a - b", new).unwrap_err();

    assert!(refusal("return a + b").contains("already applied"));
    assert!(!refusal("return a * b").contains("already applied"));
}

#[test]
fn an_edit_changes_nothing_outside_its_target() {
    let lines = || prop::collection::vec("[ \t]{0,3}[ab“\"' ]{0,4}\r?\n", 0..4);
    let slips = ("[ \t]{0,3}", "[ \t]{0,3}", " {0,2}", "[ a“\n]{0,12}");
    let config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);

    let outcome = TestRunner::new_with_rng(config, seeded).run(
        &(lines(), slips, lines()),
        |(above, (indent, old_indent, trailing, new), below)| {
            let (above, below) = (above.concat(), below.concat());
            let file = format!("{above}{indent}if 'x':\n{indent}  y\n{below}");
            let old = format!("{old_indent}if ‘x’:{trailing}\n{old_indent}  y\n");

            let Ok(after) = replace(&file, &old, &format!("{old_indent}{new}")) else {
                // Only a line that stands further out than the block can have no place.
                prop_assert!(new.contains('\n') && !old_indent.is_empty());
                return Ok(());
            };

            let rest = after.strip_prefix(&above);
            prop_assert!(rest.is_some_and(|rest| rest.ends_with(&below)));
            Ok(())
        },
    );

    outcome.unwrap();
}
