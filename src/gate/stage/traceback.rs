//! A failed test's traceback, without the lines that say nothing about the failure.
//!
//! Of what `node --test` prints for one assertion, that is two lines in three.

/// How a line begins that is the runner's own bookkeeping or advice.
const IDLE_PREFIXES: &[&str] = &[
    "_ _ _",
    "duration_ms:",
    "failureType:",
    "generatedMessage:",
    "type: 'test'",
    "code: 'ERR_ASSERTION'",
    "name: 'AssertionError'",
    "operator: '",
    "note: run with `RUST_BACKTRACE",
    "ImportError while importing test module",
    "Hint: make sure your test modules/packages",
    "return _bootstrap._gcd_import(",
];
/// What stands on both sides of its headings.
const PYTEST_RULES: &[&str] = &["___", "===", "!!!"];
const PYTEST_ADVICE: &[&str] = &["Use -v to get more diff", "Use -v to get the full diff"];

/// `root` is the workdir. Paths in it become relative, which is how the model has to give them.
pub fn tidied(trace: &str, root: &str) -> String {
    let mut trace = trace.to_owned();
    if root.len() > "/".len() {
        trace = trace.replace(&format!("file://{root}/"), "");
        trace = trace.replace(&format!("{root}/"), "");
    }
    // A TAP report names the line at which the test begins, and its stack the one that failed.
    let has_a_stack = trace.contains("stack:");
    let is_worth_telling = |line: &&str| {
        let line = line.trim_start();
        !(is_idle(line) || is_the_runner_s_frame(line) || (has_a_stack && is_tap_framing(line)))
    };
    let lines = trace.lines().map(str::trim_end).filter(is_worth_telling);
    Vec::from_iter(lines).join("\n")
}

fn is_idle(line: &str) -> bool {
    let is_between = |rule: &&str| line.starts_with(rule) && line.ends_with(rule);
    line.is_empty()
        || PYTEST_RULES.iter().any(is_between)
        || IDLE_PREFIXES.iter().any(|prefix| line.starts_with(prefix))
        || PYTEST_ADVICE.iter().any(|advice| line.ends_with(advice))
}

fn is_the_runner_s_frame(line: &str) -> bool {
    line.contains(" (node:")
        || line.trim_start_matches("at ").starts_with("node:")
        || line.contains("/importlib/__init__.py:")
}

fn is_tap_framing(line: &str) -> bool {
    line == "---" || line == "..." || line.starts_with("location:")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_under_node_keeps_its_values_and_the_project_s_frames() {
        let trace = "not ok 1 - adds\n  ---\n  duration_ms: 0.7\n  location: '/w/a.test.js:5:1'\n  \
                     error: |-\n    1 !== 2\n    \n  code: 'ERR_ASSERTION'\n  stack: |-\n    \
                     add (/w/a.js:6:9)\n    Test.run (node:internal/test:796:25)\n    \
                     node:internal/harness:255:12\n  ...\n";

        let expected = "not ok 1 - adds\n  error: |-\n    1 !== 2\n  stack: |-\n    add (a.js:6:9)";
        assert_eq!(tidied(trace, "/w"), expected);
    }

    #[test]
    fn a_module_that_pytest_cannot_import_keeps_its_line_and_its_error() {
        let output = "===== ERRORS =====\n_____ ERROR collecting t.py _____\n\
                      ImportError while importing test module '/w/t.py'.\n\
                      /usr/lib/python3.11/importlib/__init__.py:126: in import_module\n    \
                      return _bootstrap._gcd_import(name[level:], package, level)\n\
                      t.py:1: in <module>\nE   ImportError: no 'f' in 'a' (/w/a.py)\n\
                      !!!!! Interrupted: 1 error during collection !!!!!\n";

        let expected = "t.py:1: in <module>\nE   ImportError: no 'f' in 'a' (a.py)";
        assert_eq!(tidied(output, "/w"), expected);
    }

    #[test]
    fn a_path_outside_the_workdir_and_a_diff_s_dashes_stay() {
        let trace = "/www/a.py:3: in f\n---\nE   Use -v to get more diff\n";

        assert_eq!(tidied(trace, "/w"), "/www/a.py:3: in f\n---");
    }
}
