use serde_json::json;

use super::*;
use crate::app::view::sketch::Sketch;
use crate::domain::{Author, Change, Event};

const PYTEST: &str = "========= short test summary info =========\n\
                      FAILED test_a.py::test_one - assert 1 == 2\n\
                      FAILED test_a.py::test_two - assert 3 == 4\n\
                      ========= 2 failed, 1 passed in 0.02s =========\n";

fn gist(tool: &str, status: CallStatus, output: &str) -> Gist {
    Gist::of(&Call::new("", tool, json!({})), status, output)
}

fn summary(tool: &str, output: &str) -> String {
    gist(tool, CallStatus::Succeeded, output).summary
}

#[test]
fn a_read_counts_the_file_s_lines_and_not_the_tool_s() {
    let cases = [
        ("read_file", "\"\"\"\nDocs.\n\"\"\"\n", "3 lines"),
        ("read_file", "1: a\nb\n[1, 2]", "3 lines"),
        ("read_file", "a\n\n[more follows]", "2 lines · more follows"),
        ("Read", "  1→a\n  2→b\n\n<note>\nhm\n</note>", "2 lines"),
        ("open", "[File: a.py (1 lines total)]\r\n1:a\r\n", "1 line"),
    ];
    for (tool, output, expected) in cases {
        assert_eq!(summary(tool, output), expected, "{output}");
    }
}

#[test]
fn a_search_counts_matches_and_files_without_their_context() {
    let cases = [
        (
            "search",
            "a:1: x\na-2- at 1:2:3\na:3: x\nb:9: x",
            "3 matches in 2 files",
        ),
        ("search", "a:1: x", "1 match in 1 file"),
        ("search", "no matches", "no matches"),
        ("Grep", "Found 2 files\na\nb", "2 files"),
        (
            "find_file",
            "Found 1 matches for \"a\" in /:\r\n/a",
            "1 match",
        ),
        ("Glob", "No files found", "no entries"),
        ("list_dir", "a\nb/", "2 entries"),
    ];
    for (tool, output, expected) in cases {
        assert_eq!(summary(tool, output), expected, "{output}");
    }
}

#[test]
fn each_agent_s_way_of_stating_an_exit_code_is_read() {
    let recorded = [
        "error: exit 3\nhm",
        "error: Exit code 3\nhm",
        "Exit code: 3\nWall time: 0.1 seconds\nOutput:\nhm\n",
        "Chunk ID: 1\nProcess exited with code 3\nOutput:\nhm",
        "<returncode>3</returncode>\n<output>\nhm\n</output>",
        "{\n \"returncode\": 3,\n \"output\": \"hm\"\n}",
        "Done\n{\"exit_code\":3,\"output\":\"hm\\n\"}",
        "hm\n<exited with exit code 3>",
        "hm\n<shellId: 0 completed with exit code 3>",
        "Command: x\nOutput: hm\nError: (none)\nExit Code: 3",
        "<untrusted_context>\nOutput: hm\nExit Code: 3\nProcess Group PGID: 7",
    ];
    for output in recorded {
        let gist = gist("bash", CallStatus::Failed, output);
        assert_eq!((&*gist.summary, gist.excerpt.trim()), ("exit 3", "hm"));
    }
}

#[test]
fn the_lines_of_an_output_with_a_gap_are_only_the_least_that_it_had() {
    let whole = "abc\n".repeat(10);

    assert_eq!(summary("shell", &whole), "10 lines");
    assert_eq!(summary("shell", &text::clip(&whole, 36)), "9+ lines");
}

#[test]
fn a_test_run_is_counted_and_its_failures_are_named() {
    let output = format!("error: exit 1\n{PYTEST}");

    let gist = gist("shell", CallStatus::Failed, &output);
    assert_eq!(gist.summary, "exit 1 · 2 failed");
    assert!(gist.excerpt.starts_with("test_a.py::test_one"), "{gist:?}");
}

#[test]
fn no_exit_code_is_made_up_and_failing_tests_are_a_failure_without_one() {
    let gist = gist("Bash", CallStatus::Succeeded, PYTEST);

    assert_eq!(gist.summary, "2 failed");
    assert!(gist.failed);
}

#[test]
fn a_command_that_was_never_run_has_no_exit_code() {
    let recorded = r#"{"returncode": -1, "output": ""}"#;

    assert_eq!(summary("bash", recorded), "no output");
}

#[test]
fn an_error_and_an_unknown_tool_speak_for_themselves() {
    let failed = gist("read_file", CallStatus::Failed, "error: gone");
    let unknown = gist("weather", CallStatus::Succeeded, "rain");

    assert_eq!((&*failed.summary, &*failed.excerpt), ("", "error: gone"));
    assert_eq!((&*unknown.summary, &*unknown.excerpt), ("", "rain"));
}

#[test]
fn two_edits_of_one_file_each_have_their_own_size() {
    let edit = || Call::new("", "edit_file", json!({"path": "./f"}));
    let mut sketch = Sketch::new().step().called(vec![edit(), edit()]);
    for (old, new) in [("a\n", "b\nc\n"), ("b\nc\n", "c\n")] {
        let changed = Event::Changed {
            by: Author::Model,
            changes: vec![Change::between("f", old, new)],
        };
        sketch = sketch.then(changed);
        sketch = sketch.call_ended(CallStatus::Succeeded, "edited f");
    }

    let gists = Gist::of_calls(sketch.replayed().detail(1).unwrap(), 9);
    let summaries: Vec<_> = gists.into_iter().flatten().map(|it| it.summary).collect();
    assert_eq!(summaries, ["+2 −1", "+0 −1"]);
}
