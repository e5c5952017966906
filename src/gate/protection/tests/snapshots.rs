//! Snapshot files, as the real tools wrote them.

use super::work;

const JEST: &str = include_str!("samples/jest.txt");
const SYRUPY: &str = include_str!("samples/syrupy.txt");
const INSTA: &str = "---\nsource: src/lib.rs\nexpression: f()\n---\nhello\n";

const JEST_PATH: &str = "__snapshots__/a.test.js.snap";
const SYRUPY_PATH: &str = "__snapshots__/test_a.ambr";
const INSTA_PATH: &str = "src/snapshots/c__tests__greets.snap";

const SAMPLES: &[(&str, &str)] = &[
    (JEST_PATH, JEST),
    (SYRUPY_PATH, SYRUPY),
    (INSTA_PATH, INSTA),
];

const NEW_ENTRIES: [(&str, &str, &str); 2] = [
    (JEST_PATH, JEST, "\nexports[`new 1`] = `1`;\n"),
    (SYRUPY_PATH, SYRUPY, "# name: test_new\n  1\n# ---\n"),
];

#[test]
fn a_snapshot_may_not_even_gain_a_line() {
    let work = work("make", SAMPLES)
        .replace(JEST_PATH, "    2,\n", "    2,\n    3,\n")
        .replace(SYRUPY_PATH, "  you\n", "  you\n  too\n")
        .append(INSTA_PATH, "you\n");

    let refused = [
        "the snapshot `lists 1`",
        "the snapshot `test_greets`",
        INSTA_PATH,
    ];
    assert_eq!(work.refused(), refused);
}

#[test]
fn an_entry_may_be_added_and_is_left_out_of_the_original_run() {
    for (path, sample, entry) in NEW_ENTRIES {
        let work = work("make", SAMPLES).append(path, entry);

        work.assert_swapped(path, sample);
    }
}

#[test]
fn a_changed_entry_is_put_back_and_an_added_one_stays() {
    for (path, sample, entry) in NEW_ENTRIES {
        let work = work("make", SAMPLES)
            .append(path, entry)
            .replace(path, "hello", "bye");

        assert_eq!(work.put_back(path), format!("{sample}{entry}"));
    }
}

#[test]
fn neither_a_second_entry_nor_code_can_override_a_snapshot() {
    for more in ["exports[`lists 1`] = `0`;", "delete exports['lists 1'];"] {
        let work = work("make", SAMPLES).append(JEST_PATH, more);

        assert_eq!(work.put_back(JEST_PATH), JEST);
    }
}

#[test]
fn a_header_and_line_ends_may_change() {
    let work = work("make", SAMPLES)
        .write(SYRUPY_PATH, &SYRUPY.replace('\n', "\r\n"))
        .replace(JEST_PATH, "https://jestjs.io", "https://goo.gl")
        .replace(INSTA_PATH, "f()\n", "f()\nassertion_line: 3\n");

    assert!(work.refused().is_empty());
}

#[test]
fn a_snapshot_may_move_with_its_module_but_not_change_on_the_way() {
    let path = "src/snapshots/c__a__tests__greets.snap";
    let moving = |text: &str| work("make", SAMPLES).remove(INSTA_PATH).write(path, text);

    moving(&INSTA.replace("lib.rs", "a.rs")).assert_free();
    let changed = moving(&INSTA.replace("hello", "bye"));
    assert_eq!(changed.refused(), [INSTA_PATH]);
}
